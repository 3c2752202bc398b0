"""Check the poses, velocities and times that a navigator is given, each against the last."""

import math
from typing import NamedTuple

from oa_rl_core.config.navigation import PERIOD
from oa_rl_core.config.robot import Robot
from oa_rl_core.geometry import Pose, Velocity, turn_between

LONGEST_GAP = 0.25  # Seconds between two commands. The gate's rule counts on the next one.
_JUMP = 0.5  # Metres or radians by which a pose may outrun the robot, as a localiser's do.
_FROZEN_TRAVEL = 0.15  # Metres that the velocities may add up to while the pose stays the same.
_FASTEST_TURN = 20.0  # Radians a second.
_OLDEST_SCAN = 1.0  # Seconds.


class Odometry(NamedTuple):
    pose: Pose
    velocity: Velocity
    now: float


def implausibility(robot: Robot, reading: Odometry) -> str:
    """Why a reading cannot be true, or nothing."""
    pose, (speed, turn_rate), now = reading
    if not math.isfinite(sum(pose) + speed + turn_rate + now):
        return "the pose, the velocity or the time is not finite"
    if abs(speed) > 2 * robot.full_speed + 0.5 or abs(turn_rate) > _FASTEST_TURN:
        return "the measured velocity is more than the robot can do; give m/s and rad/s"
    return ""


def scan_misfit(robot: Robot, reading: Odometry, pose: Pose, time: float) -> str:
    """Why a scan cannot have been taken at that pose and time, or nothing."""
    age = reading.now - time
    fits = (
        math.isfinite(sum(pose))
        and -LONGEST_GAP <= age <= _OLDEST_SCAN
        and math.dist(pose[:2], reading.pose[:2]) <= _JUMP + 1.5 * robot.full_speed * abs(age)
        and abs(turn_between(pose, reading.pose)) <= _JUMP + _FASTEST_TURN * abs(age)
    )
    return "" if fits else "the scan's pose or time does not fit the present one"


class OdometryReader:
    """After `read`, `is_first` and `is_late` describe that reading."""

    def __init__(self) -> None:
        self._last: Odometry | None = None
        self._unseen_travel = 0.0
        self.is_first, self.is_late = True, False

    def read(self, reading: Odometry, held_command: Velocity) -> str:
        """Return why the robot's place is now in doubt, or nothing."""
        last, self._last = self._last, reading
        self.is_first = last is None
        if last is None:
            return ""
        self.is_late = not 0 <= reading.now - last.now <= LONGEST_GAP
        seconds = max(reading.now - last.now, PERIOD)
        velocities = reading.velocity, last.velocity, held_command
        speed, turn_rate = (max(map(abs, values)) for values in zip(*velocities, strict=True))
        moved = math.dist(reading.pose[:2], last.pose[:2])
        turned = abs(turn_between(last.pose, reading.pose))
        if moved > _JUMP + 1.5 * speed * seconds:
            return f"the odometry jumped by {moved:.1f} m"
        if turned > _JUMP + 1.5 * turn_rate * seconds:
            return f"the odometry jumped by {math.degrees(turned):.0f} degrees"
        self._unseen_travel += abs(reading.velocity[0]) * (reading.now - last.now)
        if reading.pose != last.pose:
            self._unseen_travel = 0.0
        elif self._unseen_travel > _FROZEN_TRAVEL + speed * LONGEST_GAP:
            self._unseen_travel = 0.0
            return "the pose stays the same while the robot moves"
        return ""
