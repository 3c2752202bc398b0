"""A real laser's scan, turned to the robot's heading."""

import math
from typing import Any, NamedTuple

import numpy as np

from oa_rl_core.arrays import Doubles, Singles
from oa_rl_core.config.driver import LaserMounting


class Scan(NamedTuple):
    """In the order of `sector_ranges`' arguments."""

    ranges: Singles
    angle_min: float
    angle_increment: float
    range_min: float
    range_max: float

    def returns(self) -> tuple[Doubles, Doubles]:
        """The bearing and distance of each beam that met something in the half-plane ahead."""
        bearings = self.angle_min + self.angle_increment * np.arange(len(self.ranges))
        too_close = self.ranges == -math.inf
        in_range = (self.ranges >= max(self.range_min, 1e-9)) & (self.ranges <= self.range_max)
        kept = (too_close | (in_range & np.isfinite(self.ranges))) & (np.cos(bearings) >= -1e-4)
        return bearings[kept], np.where(too_close, 0.0, self.ranges)[kept].astype(np.float64)


def mounted(message: Any, mounting: LaserMounting) -> Scan:
    """From anything with a LaserScan's fields."""
    ranges, sign = np.array(message.ranges, np.float32), -1 if mounting.upside_down else 1
    for code in mounting.error_ranges:
        ranges[np.abs(ranges - code) < 5e-4] = np.nan
    angle_min = math.radians(mounting.yaw) + sign * message.angle_min
    return Scan(
        ranges, angle_min, sign * message.angle_increment, message.range_min, message.range_max
    )
