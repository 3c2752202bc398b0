"""Robots at the extremes of a profile's variation, each driven by the commands that were sent.

The gate cannot measure which robot it has, so it allows for all of these. They are simulated
without delay, so a real robot with a delay has yet to make the last part of their travel.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Doubles
from oa_rl_core.config.robot import Drive
from oa_rl_core.jit import compiled

_SHORTEST_INTERVAL = 0.08  # Seconds.


class Extremes(NamedTuple):
    """The last axis of each table holds a value for driving and a value for turning."""

    gains: Doubles  # For each robot, its velocity over the commanded one.
    accelerations: Doubles  # For each robot.
    velocities: Doubles  # For each robot.
    intervals: Doubles  # The recent past in seconds, newest first.
    travel: Doubles  # For each interval and robot, in metres and radians.


def build_extremes(drive: Drive, longest_scan_age: float) -> Extremes:
    """Robots at rest, with room for their travel over the longest delay and scan age."""
    shares = sorted({1 - drive.variation, 1 + drive.variation})
    corners = np.array(list(itertools.product(shares, repeat=3)), np.float64)
    rows = 2 + math.ceil((drive.longest_delay + longest_scan_age) / _SHORTEST_INTERVAL)
    return Extremes(
        gains=corners[:, :2].copy(),
        accelerations=corners[:, 2:] * (drive.acceleration, math.radians(drive.turn_acceleration)),
        velocities=np.zeros((len(corners), 2)),
        intervals=np.zeros(rows),
        travel=np.zeros((rows, len(corners), 2)),
    )


@compiled
def reset_extremes(extremes: Extremes) -> None:
    extremes.velocities[:] = 0
    extremes.intervals[:] = 0
    extremes.travel[:] = 0


@compiled
def ramp(value: float, target: float, rate: float, duration: float) -> tuple[float, float]:
    """Move a velocity towards `target`. Return its new value and the distance covered."""
    needed = abs(target - value) / rate
    if needed <= duration:
        return target, target * duration + (value - target) * needed / 2
    reached = value + math.copysign(rate * duration, target - value)
    return reached, (value + reached) / 2 * duration


@compiled
def follow_command(extremes: Extremes, command: tuple[float, float], duration: float) -> None:
    """Note that the driver has had this speed and turn rate for `duration` seconds."""
    gains, accelerations, velocities, intervals, travel = extremes
    if intervals[0] >= _SHORTEST_INTERVAL:
        for row in range(len(intervals) - 1, 0, -1):
            intervals[row] = intervals[row - 1]
            for robot in range(len(gains)):
                for axis in range(2):
                    travel[row, robot, axis] = travel[row - 1, robot, axis]
        intervals[0] = 0
        travel[0] = 0
    intervals[0] += duration
    for robot in range(len(gains)):
        for axis in range(2):
            target = command[axis] * gains[robot, axis]
            velocity, rate = velocities[robot, axis], accelerations[robot, axis]
            velocities[robot, axis], covered = ramp(velocity, target, rate, duration)
            travel[0, robot, axis] += covered


@compiled
def intervals_within(extremes: Extremes, seconds: float) -> tuple[int, float]:
    """The oldest interval that the last `seconds` reach into, and the share of it they cover."""
    for row, interval in enumerate(extremes.intervals):
        if seconds < interval:
            return row, seconds / interval
        seconds -= interval
    return len(extremes.intervals) - 1, 1.0


@compiled
def mean_travel(extremes: Extremes, seconds: float) -> tuple[float, float]:
    """The robots' mean distance and turn over the last `seconds`."""
    oldest, share = intervals_within(extremes, seconds)
    distance, turn = 0.0, 0.0
    for row in range(oldest + 1):
        weight = (share if row == oldest else 1.0) / len(extremes.gains)
        for robot in range(len(extremes.gains)):
            distance += weight * extremes.travel[row, robot, 0]
            turn += weight * extremes.travel[row, robot, 1]
    return distance, turn
