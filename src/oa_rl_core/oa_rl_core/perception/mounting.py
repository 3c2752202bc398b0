"""A real laser's scan, turned to the robot's heading."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oa_rl_core.arrays import Doubles, Singles
from oa_rl_core.config.driver import LaserMounting


class Scan(NamedTuple):
    """In the order of `sector_ranges`' arguments."""

    ranges: Singles
    angle_min: float
    angle_increment: float
    range_min: float
    range_max: float

    @property
    def bearings(self) -> Doubles:
        return np.asarray(self.angle_min + self.angle_increment * np.arange(len(self.ranges)))

    @property
    def is_valid(self) -> NDArray[np.bool_]:
        return np.asarray((self.ranges >= max(self.range_min, 1e-9)) | (self.ranges == -math.inf))

    def returns(self) -> tuple[Doubles, Doubles]:
        """The bearing and distance of each beam that met something. Too close counts as 0."""
        kept = self.is_valid & (self.ranges <= self.range_max) & (self.ranges < math.inf)
        return self.bearings[kept], np.maximum(self.ranges[kept], 0).astype(np.float64)

    def widest_gap(self) -> float:
        """The widest angle in the half-plane ahead that holds no valid beam."""
        bearings = (self.bearings[self.is_valid] + math.pi) % math.tau - math.pi
        ahead = np.sort(bearings[np.abs(bearings) <= math.pi / 2])
        return float(np.diff(ahead, prepend=-math.pi / 2, append=math.pi / 2).max())


def mounted(message: Any, mounting: LaserMounting) -> Scan:
    """From anything with a LaserScan's fields."""
    ranges, sign = np.array(message.ranges, np.float32), -1 if mounting.upside_down else 1
    for code in mounting.error_ranges:
        ranges[np.abs(ranges - code) < 5e-4] = np.nan
    angle_min = math.radians(mounting.yaw) + sign * message.angle_min
    return Scan(
        ranges, angle_min, sign * message.angle_increment, message.range_min, message.range_max
    )
