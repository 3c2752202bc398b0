"""Tabular Q-learning in the maze, alone or guided by rules."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oa_rl_core.abstraction.trust import Trust, build_trust, record_score, sample_acting_policy
from oa_rl_core.arrays import Doubles, Integers
from oa_rl_core.config.abstraction import TableSettings
from oa_rl_core.errors import InputError
from oa_rl_core.jit import compiled
from oa_rl_core.learning.reuse import SOURCE, TARGET
from oa_rl_core.maze.layouts import ACTIONS, AT_GOAL, MAX_STEPS, Maze, move
from oa_rl_core.streams import Stream, Streams, below, seed_streams, uniform

_COLDEST = 0.005


class Learning(NamedTuple):
    q: Doubles  # A row for each view. The others have a value for each episode.
    steps: Integers
    by_rules: NDArray[np.bool_]

    @property
    def actions(self) -> Integers:
        return np.asarray(self.q.argmax(axis=1))


class _Method(NamedTuple):
    alpha: float
    gamma: float
    epsilon: float
    is_boltzmann: bool
    temperature: float
    cooling: float
    advice: Integers  # The rules' action at each view; empty for none.
    advised_in: Integers  # Scratch: the last episode in which it was taken.


@compiled
def boltzmann(values: Doubles, temperature: float, streams: Streams) -> int:
    """Sample an action in proportion to exp(value / temperature), by Gumbel's trick."""
    best, most = 0, -math.inf
    for action in range(len(values)):
        noise = -math.log(-math.log(uniform(streams, Stream.RANDOM_ACTION)))
        if values[action] / temperature + noise > most:
            best, most = action, values[action] / temperature + noise
    return best


@compiled
def epsilon_greedy(values: Doubles, epsilon: float, streams: Streams) -> int:
    """Ties are broken at random, or an empty table would walk into the nearest wall."""
    first = below(streams, Stream.RANDOM_ACTION, len(values))
    best = first
    if uniform(streams, Stream.EXPLORE) >= epsilon:
        for offset in range(1, len(values)):
            if values[(first + offset) % len(values)] > values[best]:
                best = (first + offset) % len(values)
    return best


@compiled
def _play_episode(
    maze: Maze, method: _Method, learning: Learning, episode: int, streams: Streams
) -> None:
    q, pose = learning.q, below(streams, Stream.START, len(maze.poses))
    temperature = max(method.temperature * method.cooling**episode, _COLDEST)
    while pose != AT_GOAL and learning.steps[episode] < MAX_STEPS:
        state = maze.state_of[pose]
        # Advice that has led back to the same view would do so again.
        if learning.by_rules[episode] and method.advised_in[state] != episode:
            action, method.advised_in[state] = method.advice[state], episode
        elif method.is_boltzmann:
            action = boltzmann(q[state], temperature, streams)
        else:
            action = epsilon_greedy(q[state], method.epsilon, streams)
        pose, reward = move(maze, pose, action)
        future = 0.0 if pose == AT_GOAL else max(q[maze.state_of[pose]])
        q[state, action] += method.alpha * (reward + method.gamma * future - q[state, action])
        learning.steps[episode] += 1


@compiled
def _play(maze: Maze, method: _Method, trust: Trust, learning: Learning, streams: Streams) -> None:
    for episode in range(len(learning.steps)):
        acting = sample_acting_policy(trust, streams) if len(method.advice) else TARGET
        learning.by_rules[episode] = acting == SOURCE
        _play_episode(maze, method, learning, episode, streams)
        # Nearly every episode arrives in the end, so it is scored by how soon.
        record_score(trust, acting, method.gamma ** learning.steps[episode])


def learn_table(
    maze: Maze, settings: TableSettings, seed: int, advice: Integers | None = None
) -> Learning:
    """`advice` is the action that guiding rules take at each of the maze's views."""
    learning = Learning(
        np.zeros((len(maze.views), len(ACTIONS))),
        np.zeros(settings.episodes, np.int64),
        np.zeros(settings.episodes, np.bool_),
    )
    method = _Method(
        settings.alpha,
        settings.gamma,
        settings.epsilon,
        settings.selection == "boltzmann",
        settings.temperature,
        settings.cooling,
        np.zeros(0, np.int64) if advice is None else _checked(maze, advice),
        np.full(len(maze.views), -1),
    )
    trust = build_trust(settings.half_life, chance=0.0, best=0.5)
    _play(maze, method, trust, learning, seed_streams(seed))
    return learning


def _checked(maze: Maze, advice: Integers) -> Integers:
    if np.shape(advice) != (len(maze.views),) or not np.isin(advice, range(len(ACTIONS))).all():
        raise InputError(f"advice must be an action for each of the {len(maze.views)} views")
    return np.ascontiguousarray(advice, np.int64)
