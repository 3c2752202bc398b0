"""One episode of one controller, in a number of frames that does not grow with its length."""

import collections
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from oa_rl_core.arrays import Doubles, Singles
from oa_rl_core.config.world import World
from oa_rl_core.geometry import Pose
from oa_rl_core.simulation.interface import NOBODY
from oa_rl_core.task.rules import Outcome

SPREAD_FRAMES = 300  # The most that are spread evenly over an episode.
LAST_FRAMES = 30  # These are all kept, since they show why it ended.

_NO_POINTS, _NO_VALUES = np.zeros((0, 2)), np.zeros(0, np.float32)


class Frame(NamedTuple):
    """The start of an episode, or the moment after a command."""

    step: int
    pose: Pose  # The true one.
    laser: Pose  # Where the laser was when it took the scan.
    ranges: Singles  # Of the beams or the sectors, in metres. Not finite where nothing was seen.
    # A navigator's.
    route: Doubles = _NO_POINTS
    moving: Doubles = NOBODY
    slowed: float = 0.0  # The greatest share that the gate took away since the frame before.
    reason: str = ""  # Why the robot is held.
    # The thesis task's.
    strips: Singles = _NO_VALUES
    values: Singles = _NO_VALUES


class Recording(NamedTuple):
    episode: int  # From 1, as in the tables.
    world: World  # With this episode's fixed obstacles.
    goal: tuple[float, float]
    bearings: Doubles  # Of the beams, or of the sectors' edges, in radians.
    frames: list[Frame]
    outcome: Outcome
    length: float  # Of the path that was driven.
    figures: dict[str, Any]  # The task's own columns of the table of episodes.

    @property
    def has_failed(self) -> bool:
        return self.outcome != Outcome.GOAL

    @property
    def path(self) -> Doubles:
        return np.array([frame.pose[:2] for frame in self.frames])


# Each controller's recording of one episode.
Played = Sequence[Recording]


def _with_gate_of(dropped: Frame | None, kept: Frame) -> Frame:
    """An intervention of the gate stays visible even if its own frame is dropped."""
    return (
        kept._replace(slowed=dropped.slowed) if dropped and dropped.slowed > kept.slowed else kept
    )


class Recorder:
    """Keeps every frame of a short episode. Whenever it is full, it drops every second one."""

    def __init__(self) -> None:
        self._spread: list[Frame] = []
        self._last: collections.deque[Frame] = collections.deque()
        self._dropped: Frame | None = None
        self._stride = 1
        self.length = 0.0
        self.steps = 0  # The step of the next frame.

    def add(self, frame: Frame) -> None:
        if self._last:
            self.length += math.dist(frame.pose[:2], self._last[-1].pose[:2])
        self._last.append(frame)
        self.steps += 1
        if len(self._last) > LAST_FRAMES:
            self._spread_out(_with_gate_of(self._dropped, self._last.popleft()))

    def frames(self) -> list[Frame]:
        first, *rest = self._last
        return [*self._spread, _with_gate_of(self._dropped, first), *rest]

    def _spread_out(self, frame: Frame) -> None:
        if frame.step % self._stride:
            self._dropped = frame
            return
        self._spread.append(frame)
        self._dropped = None
        if len(self._spread) > SPREAD_FRAMES:
            first, dropped, kept = self._spread[0], self._spread[1::2], self._spread[2::2]
            self._spread = [first, *map(_with_gate_of, dropped, kept)]
            self._stride *= 2
