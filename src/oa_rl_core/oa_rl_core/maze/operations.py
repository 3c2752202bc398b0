"""Abstraction, the common policy and adaptation in the maze. Guidance is in the table's loop."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from oa_rl_core.abstraction.codebook import Codebook, Examples, agreed, joined, labelled
from oa_rl_core.abstraction.lvq import fit, regret, with_prototype
from oa_rl_core.arrays import Doubles, Integers
from oa_rl_core.maze.layouts import ACTIONS, AT_GOAL, MAX_STEPS, Maze, steps_to_goal

_STATES_PER_PROTOTYPE = 4
_LVQ_ROUNDS = 100
_MOST_ATTEMPTS, _ATTEMPTS_PER_START = 60, 3
_ADAPTATION_EPSILON = 0.2
_HABIT = 0.2
_EPISODES_PER_LESSON, _LESSON_ROUNDS = 20, 5


def _most_prototypes(maze: Maze) -> int:
    return len(maze.views) // _STATES_PER_PROTOTYPE


def _lost_views(maze: Maze, book: Codebook, arrives: NDArray[np.bool_]) -> Integers:
    """The view from each pose that the table arrives from, and the rules do not."""
    return maze.state_of[arrives & np.isinf(steps_to_goal(maze, book.decide(maze.views)))]


def _repair(maze: Maze, book: Codebook, examples: Examples, arrives: NDArray[np.bool_]) -> Codebook:
    """Add prototypes at the wrong turns of failing starts, which training may never separate."""
    while len(book.actions) < _most_prototypes(maze):
        lost = _lost_views(maze, book, arrives)
        if not len(wrong := lost[regret(book, examples)[lost] > 0]):
            break
        book = with_prototype(book, maze.views[wrong[0]], int(examples.regrets[wrong[0]].argmin()))
    return book


def abstract_table(maze: Maze, actions: Integers, rng: np.random.Generator) -> Codebook:
    """Fit rules to a table's best actions, until they arrive from every start that it does.

    Any action is as right as the table's if the table arrives sooner from where it leads.
    """
    steps = steps_to_goal(maze, actions)
    arrives, sooner = np.isfinite(steps), np.append(steps, 0)[maze.moves] < steps[:, None]
    regrets = np.zeros((len(maze.views), len(ACTIONS)), np.float32)
    np.maximum.at(regrets, maze.state_of[arrives], ~sooner[arrives])
    examples, attempts = Examples(maze.views, regrets), list[Codebook]()
    for attempt in range(_MOST_ATTEMPTS):
        start = attempts[-1] if attempt % _ATTEMPTS_PER_START else None
        book = fit(examples, _most_prototypes(maze), _LVQ_ROUNDS, rng, start)
        if not len(_lost_views(maze, book, arrives)):
            return book
        attempts.append(book)
    repaired = [_repair(maze, book, examples, arrives) for book in attempts]
    return min(
        repaired, key=lambda book: (len(_lost_views(maze, book, arrives)), len(book.actions))
    )


def common_rules(
    mazes: Sequence[Maze], books: Sequence[Codebook], rng: np.random.Generator
) -> Codebook:
    """Rules for the views, of all those mazes, at which most of their codebooks agree."""
    views = np.concatenate([maze.views for maze in mazes])
    examples = agreed(views, np.array([book.decide(views) for book in books]), len(ACTIONS))
    return fit(examples, min(map(_most_prototypes, mazes)), _LVQ_ROUNDS, rng)


def sharpened(rewards: Doubles) -> Doubles:
    """The non-linear transform: it shrinks small rewards toward 0, and leaves 1 unchanged."""
    return np.asarray(rewards**8)


def _explore(maze: Maze, actions: Integers, rng: np.random.Generator) -> tuple[Integers, Integers]:
    """Return one exploring episode's states and actions, or empty arrays if it never arrives."""
    pose, taken = rng.integers(len(maze.poses)), []
    explores = rng.random(MAX_STEPS) < _ADAPTATION_EPSILON
    for other in np.where(explores, rng.integers(len(ACTIONS), size=MAX_STEPS), -1).tolist():
        state = maze.state_of[pose]
        taken.append((state, actions[state] if other < 0 else other))
        if (pose := maze.moves[pose, taken[-1][1]]) == AT_GOAL:
            break
    states, chosen = np.array(taken if pose == AT_GOAL else [], np.int64).reshape(-1, 2).T
    return states, chosen


def adapt(
    maze: Maze,
    book: Codebook,
    episodes: int,
    transform: Callable[[Doubles], Doubles] | None,
    rng: np.random.Generator,
) -> Codebook:
    """Let the rules act, with some exploration, and go on learning from their own rewards.

    A step's reward is the fewest steps that the agent has ever needed from that view, over the
    steps that it needed this time. It sets how strongly the step's action is taught.
    """
    record = np.full(len(maze.views), np.inf)
    for first in range(0, episodes, _EPISODES_PER_LESSON):
        actions, count = book.decide(maze.views), min(_EPISODES_PER_LESSON, episodes - first)
        walks = [_explore(maze, actions, rng) for _ in range(count)]
        states, taken = map(np.concatenate, zip(*walks, strict=True))
        if not len(states):
            continue
        needed = np.concatenate([np.arange(len(walk), 0, -1) for walk, _ in walks])
        np.minimum.at(record, states, needed)
        rewards = record[states] / needed
        weights = transform(rewards) if transform else rewards
        lesson = labelled(maze.views[states], taken, weights, len(ACTIONS))
        # Its current actions get a small weight, so that a lesson does not erase unvisited rules.
        habit = labelled(maze.views, actions, np.full(len(actions), _HABIT), len(ACTIONS))
        book = fit(joined(lesson, habit), _most_prototypes(maze), _LESSON_ROUNDS, rng, book)
    return book
