"""Judge a robot's meetings with what moves: how near they were, and who caused a contact."""

import math

import numpy as np

from oa_rl_core.arrays import Doubles, Singles
from oa_rl_core.config.navigation import PERIOD
from oa_rl_core.config.robot import Robot
from oa_rl_core.geometry import Pose, along_arc, frame_at, to_local, turn_between
from oa_rl_core.jit import compiled
from oa_rl_core.simulation.interface import Readings
from oa_rl_core.simulation.laser import Beams, build_beams
from oa_rl_core.simulation.motion import Footprint, build_footprint, distance_to_outline

_LEAST_APPROACH = 0.05  # Metres a second. A robot that comes no faster causes no contact.
_ON_ITS_SURFACE = 0.06  # Metres, which allows for the laser's noise.
_LONGEST_BLINK = 0.35  # Seconds out of view, after which the time in view begins anew.
_INSTANT, _TOUCHING = 1e-3, 0.015  # Seconds, and metres.


@compiled
def _measure_gaps(footprint: Footprint, pose: Pose, discs: Doubles, gaps: Doubles) -> None:
    for index in range(len(discs)):
        x, y = to_local(frame_at(pose), discs[index, 0], discs[index, 1])
        gaps[index] = distance_to_outline(footprint, x, y) - discs[index, 2]


@compiled
def _note_in_view(
    beams: Beams, ranges: Singles, pose: Pose, discs: Doubles, now: float, seen: Doubles
) -> None:
    """Each row of `seen` holds since when one has been in view, and when it last was."""
    for index in range(len(discs)):
        x, y = to_local(frame_at(pose), discs[index, 0], discs[index, 1])
        for beam in range(len(ranges)):
            dx = beams.x + ranges[beam] * beams.directions[beam, 0] - x
            dy = ranges[beam] * beams.directions[beam, 1] - y
            if dx * dx + dy * dy < (discs[index, 2] + _ON_ITS_SURFACE) ** 2:
                is_anew = now - seen[index, 1] > _LONGEST_BLINK
                seen[index, 0], seen[index, 1] = now if is_anew else seen[index, 0], now
                break


class Encounters:
    """`least_distance` and `has_caused_contact` describe the episode so far."""

    def __init__(self, robot: Robot) -> None:
        assert robot.drive
        self._drive, self._footprint = robot.drive, build_footprint(robot)
        self._beams = build_beams(robot.laser)

    def begin(self, start: Readings) -> None:
        self._seen, self._now = np.full((len(start.moving), 2), -math.inf), 0.0
        self.least_distance, self.has_caused_contact = math.inf, False
        self._look(start)

    def follow(self, true: Readings) -> None:
        self._now += PERIOD
        if not true.bumped:
            self._look(true)
            return
        before = self._before  # One who brushed past is a little way off again by now.
        turned = turn_between(before.pose, true.pose)
        move = np.array([true.pose.x - before.pose.x, true.pose.y - before.pose.y, turned])
        on_the_way = [
            self._gaps(
                Pose(*np.add(before.pose, share * move).tolist()),
                before.moving + share * (true.moving - before.moving),
            )
            for share in np.linspace(0, 1, 30)
        ]
        touched = np.flatnonzero(np.min(on_the_way, axis=0) < _TOUCHING).tolist()
        self.has_caused_contact = not touched or any(map(self._drove_into, touched))
        if touched:
            self.least_distance = 0.0

    def _look(self, true: Readings) -> None:
        self._before = true
        if len(true.moving):
            _note_in_view(self._beams, true.ranges, true.pose, true.moving, self._now, self._seen)
            self.least_distance = min(self.least_distance, self._gaps(true.pose, true.moving).min())

    def _gaps(self, pose: Pose, discs: Doubles) -> Doubles:
        gaps = np.zeros(len(discs))
        if len(discs):
            _measure_gaps(self._footprint, pose, discs, gaps)
        return gaps

    def _drove_into(self, index: int) -> bool:
        """By its motion as the last step began, toward one who was in view in time to stop."""
        pose, velocity, disc = (
            self._before.pose,
            self._before.velocity,
            self._before.moving[[index]],
        )
        closing = self._gaps(pose, disc) - self._gaps(along_arc(pose, *velocity, _INSTANT), disc)
        stopping_time = self._drive.delay + abs(velocity[0]) / self._drive.acceleration
        since, last = self._seen[index].tolist()
        was_in_view = self._now - last <= _LONGEST_BLINK and self._now - since >= stopping_time
        return bool(was_in_view and closing[0] / _INSTANT > _LEAST_APPROACH)
