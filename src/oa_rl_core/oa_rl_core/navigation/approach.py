"""The end of a drive: decide when the robot has arrived, and turn it to the goal's heading."""

import math

from oa_rl_core.arrays import Doubles
from oa_rl_core.geometry import Pose, Velocity, frame_at, to_local
from oa_rl_core.navigation.route_planner import GOAL_BLOCKED
from oa_rl_core.task.navigate.pilot import STOPPING_SHARE, Pilot, is_at_rest

ARRIVED = "arrived"
NO_ROOM_TO_TURN = "the robot is at the goal, but has no room to turn to its heading"
HEADING_TOLERANCE = 0.25  # Radians, as Nav2 has it.
_CLOSE = 0.5  # Metres of route beyond the tolerance, from which the last approach is timed.
_LONGEST_APPROACH = 4  # In units of the robot's patience.
_EDGE, _CREEP = 1.2, 0.1  # In units of the tolerance, and metres a second.
_TURN_GAIN = 1.2  # Radians a second, for each radian left.


class Approach:
    """For one goal. `turn_rate` is set while the robot should only turn, and `failure` for good.

    It `is_creeping` once the controller has stopped short, at the edge of the tolerance.
    """

    def __init__(self, pilot: Pilot, patience: float) -> None:
        self._pilot, self._patience = pilot, patience
        self.turn_rate: float | None = None
        self.failure = ""
        self.restart()

    def restart(self) -> None:
        self._close_since = self._turning_since = math.inf
        self.is_creeping = False

    def follow(self, left: float, turn_left: float | None, velocity: Velocity, now: float) -> str:
        """Given the metres and radians still to go, return why to stand still, or nothing."""
        self.turn_rate = None
        if left > self._pilot.tolerance:  # As after a localiser's correction.
            self._turning_since = math.inf
        if self._turning_since == math.inf:
            reason = self._reach_place(left, velocity, now)
            if reason != ARRIVED or turn_left is None:
                return reason
            self._turning_since = now
        return self._turn(turn_left or 0.0, velocity, now)

    def creep(self, pose: Pose, goal: Doubles) -> Velocity:
        ahead, left = to_local(frame_at(pose), goal[0], goal[1])
        bearing = math.atan2(left, ahead)
        return _CREEP * max(math.cos(bearing), 0.0) ** 2, self._turn_rate_for(bearing)

    def _reach_place(self, left: float, velocity: Velocity, now: float) -> str:
        """It aims well inside the tolerance, but beside an obstacle it may have to take less."""
        tolerance = self._pilot.tolerance
        self._close_since = min(self._close_since, now) if left <= tolerance + _CLOSE else math.inf
        waited = (now - self._close_since) / self._patience
        has_stopped = left <= _EDGE * tolerance and is_at_rest(velocity)
        self.is_creeping = (self.is_creeping or has_stopped) and 0 < waited < _LONGEST_APPROACH / 2
        if left <= STOPPING_SHARE * tolerance:
            return ARRIVED if is_at_rest(velocity) else ""
        if left <= tolerance and waited > _LONGEST_APPROACH / 2:
            return ARRIVED if is_at_rest(velocity) else "it is as near to the goal as it can get"
        if waited > _LONGEST_APPROACH:
            self.failure = GOAL_BLOCKED
        return self.failure

    def _turn(self, turn_left: float, velocity: Velocity, now: float) -> str:
        is_late = now - self._turning_since > _LONGEST_APPROACH * self._patience
        if abs(turn_left) <= HEADING_TOLERANCE * (1 if is_late else STOPPING_SHARE):
            self.turn_rate = 0.0
            return ARRIVED if is_at_rest(velocity) else ""
        if is_late:
            self.failure = NO_ROOM_TO_TURN
        self.turn_rate = self._turn_rate_for(turn_left)
        return self.failure

    def _turn_rate_for(self, angle: float) -> float:
        braking = math.sqrt(self._pilot.limiter.turn_braking * abs(angle) / 2)
        return math.copysign(min(_TURN_GAIN * abs(angle), braking), angle)
