"""Say in words when a rule fires.

A prototype may lie where no state does, so the words come from the states that it wins: a few
clauses that hold together in most of them, chosen to rule out the states of the other rules.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oa_rl_core.abstraction.features import BEARING, SEEN, features_of
from oa_rl_core.arrays import Integers, Singles
from oa_rl_core.config.task import TaskConfig, WheelPowers
from oa_rl_core.perception.state import sector_edges

COVERAGE = 0.8  # The least share of a rule's firings in which its whole sentence is true.
_MOST_CLAUSES = 4
_LEAST_GAIN = 0.15  # The share of the other rules' remaining states that a clause must rule out.
_ZONES = {  # In degrees to the left.
    "ahead": (-25, 25),
    "ahead on the left": (25, 58),
    "on the left": (58, 90),
    "ahead on the right": (-58, -25),
    "on the right": (-90, -58),
}
_METRES = (0.5, 0.75, 1, 1.5, 2, 3, 4)
_DIRECTIONS = ("left", "slightly left", "ahead", "slightly right", "right")
_DIRECTION_EDGES = (0.5, 0.1, -0.1, -0.5)  # As shares of half the image.


class _Clause(NamedTuple):
    subject: str  # A sentence has at most one clause about each subject.
    words: str
    holds: NDArray[np.bool_]  # In each state.


def action_names(actions: WheelPowers) -> list[str]:
    """Name each action by its direction. All but the slowest in a direction are called fast."""
    turns = [int(np.sign(right - left)) for left, right in actions]
    speeds = [left + right for left, right in actions]
    names = []
    for turn, speed in zip(turns, speeds, strict=True):
        peers = [s for t, s in zip(turns, speeds, strict=True) if t == turn and s > 0]
        pace = "reverse " if speed < 0 else "fast " if peers and speed > min(peers) else ""
        names.append(pace + ("straight", "left", "right")[turn] if speed or turn else "stop")
    return [
        name if names.count(name) == 1 else f"{name} ({left:g}, {right:g})"
        for name, (left, right) in zip(names, actions, strict=True)
    ]


def _goal_clauses(features: Singles) -> Iterator[_Clause]:
    seen = features[:, SEEN] > 0
    directions = np.digitize(features[:, BEARING], _DIRECTION_EDGES)
    yield _Clause("goal", "goal out of view", ~seen)
    spans = itertools.combinations_with_replacement(range(len(_DIRECTIONS)), 2)
    for first, last in sorted(spans, key=lambda span: span[1] - span[0]):  # Narrow ones win ties.
        words = " to ".join(dict.fromkeys([_DIRECTIONS[first], _DIRECTIONS[last]]))
        words = "in view" if last - first + 1 == len(_DIRECTIONS) else words
        yield _Clause("goal", f"goal {words}", seen & (first <= directions) & (directions <= last))
    ahead = _DIRECTIONS.index("ahead")
    yield _Clause("goal", "goal not on the left", ~seen | (directions >= ahead))
    yield _Clause("goal", "goal not on the right", ~seen | (directions <= ahead))


def _laser_clauses(task: TaskConfig, states: Singles) -> Iterator[_Clause]:
    perception, edges = task.perception, sector_edges(task)
    ranges = states[:, perception.layout["sectors"]] * perception.max_range
    middles = (edges[1:] + edges[:-1]) / 2
    for zone, (right, left) in _ZONES.items():
        if (inside := (right < middles) & (middles <= left)).any():
            least = ranges[:, inside].min(axis=1)
            for metres in _METRES[: np.searchsorted(_METRES, perception.max_range)]:
                yield _Clause(zone, f"something within {metres:g} m {zone}", least < metres)
                yield _Clause(zone, f"nothing within {metres:g} m {zone}", least >= metres)


def _motion_clauses(task: TaskConfig, states: Singles) -> Iterator[_Clause]:
    left, right = states[:, task.perception.layout["powers"]].T
    yield _Clause("turn", "after a left turn", right > left)
    yield _Clause("turn", "after a right turn", right < left)
    yield _Clause("turn", "after no turn", right == left)
    yield _Clause("turn", "after no left turn", right <= left)
    yield _Clause("turn", "after no right turn", right >= left)
    if len(task.actions) > 3:
        fast = left + right > np.median(np.sum(task.actions, axis=1)) + 1e-6
        yield _Clause("speed", "going fast", fast)
        yield _Clause("speed", "going slowly", ~fast)


def _describe(clauses: list[_Clause], fires: NDArray[np.bool_]) -> str:
    truth = np.array([clause.holds for clause in clauses])
    own, others, chosen = truth[:, fires], truth[:, ~fires], list[int]()
    is_open = np.ones(len(clauses), np.bool_)
    about_goal = np.array([clause.subject == "goal" for clause in clauses])
    while len(chosen) < _MOST_CLAUSES:
        is_open &= own.sum(axis=1) >= COVERAGE * fires.sum()
        gains = np.where(is_open, (~others).sum(axis=1), 0)
        if gains[about_goal].any():  # A reader looks for the goal first.
            gains[~about_goal] = 0
        elif gains.max() <= _LEAST_GAIN * others.shape[1]:
            break
        chosen.append(best := int(gains.argmax()))
        own, others = own[:, own[best]], others[:, others[best]]
        is_open &= [clause.subject != clauses[best].subject for clause in clauses]
    return ", ".join(clauses[index].words for index in sorted(chosen)) or "otherwise"


def conditions(task: TaskConfig, states: Singles, winners: Integers) -> list[str]:
    """Describe when each rule fires, such as "goal slightly left, nothing within 1 m ahead"."""
    clauses = [
        *_goal_clauses(features_of(task, states)),
        *_laser_clauses(task, states),
        *_motion_clauses(task, states),
    ]
    return [_describe(clauses, winners == rule) for rule in range(winners.max() + 1)]
