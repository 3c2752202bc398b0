"""A real robot's scans and odometry, which come at their own times, brought to one moment."""

import math

import numpy as np

from oa_rl_core.config.driver import LaserMounting
from oa_rl_core.config.robot import Robot
from oa_rl_core.geometry import STILL, Pose, Velocity, along_arc
from oa_rl_core.perception.mounting import Scan
from oa_rl_core.safety.obstacles import Track

_LONGEST_GUESS = 0.5  # Seconds for which the last velocity is taken to hold.
_INVALID = -1.0


class Senses:
    """Its `scan` is for a reader that takes 0 and NaN as open space."""

    def __init__(self, robot: Robot, laser: LaserMounting) -> None:
        assert robot.gate
        self._track = Track(robot.gate.max_speed, math.radians(robot.gate.max_turn_rate))
        self._open_ground, self._sends_infinity = laser.open_ground, laser.no_return == "inf"
        self.velocity, self._scanned_at = STILL, 0.0
        self.scan: Scan | None = None

    @property
    def is_located(self) -> bool:
        return bool(self._track.poses)

    @property
    def scanned(self) -> tuple[Pose, float]:
        """Where and when the scan was taken."""
        return self.pose_at(self._scanned_at), self._scanned_at

    def locate(self, pose: Pose, velocity: Velocity, taken_at: float) -> bool:
        """Return whether the pose follows on from the last."""
        self.velocity = velocity
        return self._track.add(pose, taken_at)

    def see(self, scan: Scan, stamped_at: float, now: float, sweep_seconds: float) -> None:
        """A driver may stamp a sweep's start or its end. The scan counts as from its middle."""
        half = sweep_seconds / 2 if 0 < sweep_seconds < _LONGEST_GUESS else 0.0
        self._scanned_at = min(stamped_at + half, now - half)
        # A laser that marks open space with +inf means something else by 0 and NaN.
        self._sends_infinity = self._sends_infinity or scan.has_infinity_ahead()
        is_nothing = (scan.ranges == 0) | np.isnan(scan.ranges)
        if self._sends_infinity:
            scan.ranges[is_nothing] = _INVALID
        elif self._open_ground:
            scan.ranges[is_nothing & scan.is_ahead] = math.inf
        self.scan = scan

    def pose_at(self, time: float) -> Pose:
        last_at, last = self._track.poses[-1]
        if time <= last_at:
            return self._track.pose_at(time)
        return along_arc(last, *self.velocity, min(time - last_at, _LONGEST_GUESS))
