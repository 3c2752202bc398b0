"""Say in words when a rule fires.

A prototype may lie where no state does, so the words come from the states that it wins: a few
clauses that hold together in most of them, chosen to rule out the states of the other rules.
Rules that would then read the same get more or finer clauses, chosen to rule out each other's.
"""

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
_SUBJECTS = ("goal", *_ZONES, "turn", "speed")  # In the order of a sentence.
_METRES = (0.5, 0.75, 1, 1.5, 2, 3, 4)
_FINER_METRES = tuple(tenths / 10 for tenths in (*range(2, 40), *range(40, 80, 5)))
# By the first and last of five directions, from the left. Narrow spans come first, and win ties.
_GOAL_SPANS = {
    (0, 0): "far left",
    (1, 1): "slightly left",
    (2, 2): "straight ahead",
    (3, 3): "slightly right",
    (4, 4): "far right",
    (0, 1): "on the left",
    (1, 2): "ahead or slightly left",
    (2, 3): "ahead or slightly right",
    (3, 4): "on the right",
    (0, 2): "ahead or on the left",
    (1, 3): "roughly ahead",
    (2, 4): "ahead or on the right",
    (0, 3): "in view but not far right",
    (1, 4): "in view but not far left",
    (0, 4): "in view",
}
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


def _goal_clauses(task: TaskConfig, states: Singles) -> Iterator[_Clause]:
    features = features_of(task, states)
    seen = features[:, SEEN] > 0
    directions = np.digitize(features[:, BEARING], _DIRECTION_EDGES)
    yield _Clause("goal", "goal out of view", ~seen)
    for (first, last), span in _GOAL_SPANS.items():
        # Odometry knows where the goal is, whether or not it is in view.
        words = span.removeprefix("in view but ") if task.perception.uses_odometry else span
        yield _Clause("goal", f"goal {words}", seen & (first <= directions) & (directions <= last))
    yield _Clause("goal", "no goal in view on the left", ~seen | (directions >= 2))
    yield _Clause("goal", "no goal in view on the right", ~seen | (directions <= 2))


def _laser_clauses(
    task: TaskConfig, states: Singles, limits: tuple[float, ...]
) -> Iterator[_Clause]:
    perception, edges = task.perception, sector_edges(task)
    ranges = states[:, perception.layout["sectors"]] * perception.max_range
    middles = (edges[1:] + edges[:-1]) / 2
    for zone, (right, left) in _ZONES.items():
        if (inside := (right < middles) & (middles <= left)).any():
            least = ranges[:, inside].min(axis=1)
            for metres in limits[: np.searchsorted(limits, perception.max_range)]:
                yield _Clause(zone, f"something within {metres:g} m {zone}", least < metres)
                yield _Clause(zone, f"nothing within {metres:g} m {zone}", least >= metres)


def _motion_clauses(task: TaskConfig, states: Singles) -> Iterator[_Clause]:
    left, right = states[:, task.perception.layout["powers"]].T
    yield _Clause("turn", "while turning left", right > left)
    yield _Clause("turn", "while turning right", right < left)
    yield _Clause("turn", "while not turning", right == left)
    yield _Clause("turn", "while not turning left", right <= left)
    yield _Clause("turn", "while not turning right", right >= left)
    if len(task.actions) > 3:
        fast = left + right > np.median(np.sum(task.actions, axis=1)) + 1e-6
        yield _Clause("speed", "at high speed", fast)
        yield _Clause("speed", "at low speed", ~fast)


def _summarise(clauses: list[_Clause], fires: NDArray[np.bool_]) -> list[_Clause]:
    """Choose the clauses that best set a rule's firings apart from all other states."""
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
    return [clauses[index] for index in chosen]


def _holds(sentence: list[_Clause]) -> NDArray[np.bool_]:
    return np.asarray(np.all([clause.holds for clause in sentence], axis=0))


def _sharpen(
    sentence: list[_Clause],
    clauses: list[_Clause],
    fires: NDArray[np.bool_],
    rival_fires: NDArray[np.bool_],
) -> list[_Clause]:
    """Add or replace the clause that rules out most of the rivals' firings, if any does."""
    best, fewest = sentence, (_holds(sentence) & rival_fires).sum()
    for clause in clauses:
        changed = [*(kept for kept in sentence if kept.subject != clause.subject), clause]
        holds = _holds(changed)
        confused = (holds & rival_fires).sum()
        if confused < fewest and (holds & fires).sum() >= COVERAGE * fires.sum():
            best, fewest = changed, confused
    return best


def _words(sentence: list[_Clause]) -> str:
    ordered = sorted(sentence, key=lambda clause: _SUBJECTS.index(clause.subject))
    return ", ".join(clause.words for clause in ordered) or "anywhere"


def _number_repeats(texts: list[str]) -> list[str]:
    """The last resort, for rules whose firings no clause tells apart."""
    return [
        f"{text} (case {texts[: rule + 1].count(text)} of {texts.count(text)})"
        if texts.count(text) > 1
        else text
        for rule, text in enumerate(texts)
    ]


def conditions(task: TaskConfig, states: Singles, winners: Integers) -> list[str]:
    """Describe when each rule fires, such as "goal slightly left, nothing within 1 m ahead".

    No two of the descriptions are the same.
    """
    clauses = [
        *_goal_clauses(task, states),
        *_laser_clauses(task, states, _METRES),
        *_motion_clauses(task, states),
    ]
    firings = [winners == rule for rule in range(winners.max() + 1)]
    sentences = [_summarise(clauses, fires) for fires in firings]
    finer = [*clauses, *_laser_clauses(task, states, _FINER_METRES)]
    for choices in (clauses, finer, finer):  # Round distances are tried first.
        texts = np.array([_words(sentence) for sentence in sentences])
        for rule, fires in enumerate(firings):
            # A sentence without a clause is true of every other rule too.
            rivals = (texts == texts[rule]) | (not sentences[rule])
            rival_fires = rivals[winners] & ~fires
            if rival_fires.any():
                sentences[rule] = _sharpen(sentences[rule], choices, fires, rival_fires)
    return _number_repeats([_words(sentence) for sentence in sentences])
