"""A real laser's scan, turned to the robot's heading and placed where the laser is mounted."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oa_rl_core.arrays import Doubles, Integers, Singles
from oa_rl_core.config.driver import LaserMounting
from oa_rl_core.config.robot import Robot
from oa_rl_core.config.settings import Point
from oa_rl_core.jit import compiled
from oa_rl_core.perception.laser import is_valid_reading, sector_ranges

_INVALID = -1.0  # Unlike 0 and NaN, no driver means open space by it.
_RESAMPLED_BEAMS = 1441


@functools.lru_cache(maxsize=16)
def _bearings(beams: int, angle_min: float, angle_increment: float) -> Doubles:
    if not math.isfinite(angle_min + angle_increment):
        return np.full(beams, math.nan)
    return np.asarray(
        (angle_min + angle_increment * np.arange(beams) + math.pi) % math.tau - math.pi
    )


@functools.lru_cache(maxsize=16)
def _beams_ahead(beams: int, angle_min: float, angle_increment: float) -> tuple[Integers, Doubles]:
    """Those in the half-plane ahead, from right to left, and their bearings."""
    bearings = _bearings(beams, angle_min, angle_increment)
    order = np.argsort(bearings)
    order = order[np.abs(bearings[order]) <= math.pi / 2]
    return order, bearings[order]


@compiled
def _widest_gap(ranges: Singles, beams: Integers, bearings: Doubles, range_min: float) -> float:
    last, widest = -math.pi / 2, 0.0
    for index, beam in enumerate(beams):
        if is_valid_reading(ranges[beam], np.float32(range_min)):
            last, widest = bearings[index], max(widest, bearings[index] - last)
    return max(widest, math.pi / 2 - last)


class Scan(NamedTuple):
    """A laser scan. Its fields are in the order of `sector_ranges`' arguments."""

    ranges: Singles
    angle_min: float
    angle_increment: float
    range_min: float
    range_max: float

    @property
    def bearings(self) -> Doubles:
        """Each beam's bearing, from -pi to pi."""
        return _bearings(len(self.ranges), self.angle_min, self.angle_increment)

    @property
    def is_ahead(self) -> NDArray[np.bool_]:
        return np.abs(self.bearings) <= math.pi / 2

    @property
    def is_valid(self) -> NDArray[np.bool_]:
        return np.asarray(is_valid_reading(self.ranges, max(self.range_min, 1e-9)))

    def returns(self) -> tuple[Doubles, Doubles]:
        """The bearing and distance of each beam that met something. Too close counts as 0."""
        kept = self.is_valid & (self.ranges <= self.range_max) & (self.ranges < math.inf)
        return self.bearings[kept], np.maximum(self.ranges[kept], 0).astype(np.float64)

    def widest_gap(self) -> float:
        """The widest angle in the half-plane ahead that holds no valid beam."""
        beams = len(self.ranges), self.angle_min, self.angle_increment
        return _widest_gap(self.ranges, *_beams_ahead(*beams), float(self.range_min))

    def has_infinity_ahead(self) -> bool:
        """Whether this laser marks open space as REP 117 asks."""
        return bool((self.ranges[self.is_ahead] == math.inf).any())

    def with_open_space(self) -> "Scan":
        """Replace each 0 and NaN by +inf, since many drivers mean open space by them."""
        ranges = self.ranges.copy()
        ranges[(ranges == 0) | np.isnan(ranges)] = math.inf
        return self._replace(ranges=ranges)


class Returns(NamedTuple):
    points: Doubles  # Rows of x and y from the axle, for those outside the outline.
    is_touching: bool  # Whether something is inside it.

    def within(self, distance: float) -> Doubles:
        """The points within `distance` metres of the axle, as rows of a scene's circles."""
        near = self.points[np.hypot(self.points[:, 0], self.points[:, 1]) <= distance]
        circles = np.zeros((len(near), 4))
        circles[:, :2] = near
        return circles


def mounted(message: Any, mounting: LaserMounting) -> Scan:
    """Convert anything with a LaserScan's fields to a scan relative to the robot's heading."""
    ranges, sign = np.array(message.ranges, np.float32), -1 if mounting.upside_down else 1
    for code in mounting.error_ranges:
        ranges[np.abs(ranges - code) < 5e-4] = _INVALID
    angle_min = math.radians(mounting.yaw) + sign * message.angle_min
    limits = float(message.range_min), float(message.range_max)
    return Scan(ranges, angle_min, float(sign * message.angle_increment), *limits)


@compiled
def is_inside(outline: Doubles, x: float, y: float) -> bool:
    for corner in range(len(outline)):
        ax, ay = outline[corner - 1, 0], outline[corner - 1, 1]
        if (outline[corner, 0] - ax) * (y - ay) < (outline[corner, 1] - ay) * (x - ax):
            return False
    return True


@compiled
def _place(
    bearings: Doubles, distances: Doubles, laser: Point, outline: Doubles, points: Doubles
) -> tuple[int, bool]:
    count, is_touching = 0, False
    for beam in range(len(bearings)):
        cos, sin = math.cos(bearings[beam]), math.sin(bearings[beam])
        x, y = laser[0] + distances[beam] * cos, laser[1] + distances[beam] * sin
        if not is_inside(outline, x, y):
            points[count, 0], points[count, 1] = x, y
            count += 1
        elif cos >= -1e-4:  # Behind the laser, what is inside the outline is the robot itself.
            is_touching = True
    return count, is_touching


def place_returns(scan: Scan, robot: Robot, laser: Point) -> Returns:
    """The returns of a laser that is at `laser` from the axle, less those from the robot itself."""
    bearings, distances = scan.returns()
    points = np.empty((len(bearings), 2))
    count, is_touching = _place(bearings, distances, laser, np.array(robot.outline), points)
    return Returns(points[:count], is_touching)


def _seen_from_profile(scan: Scan, robot: Robot, laser: Point) -> Scan:
    x, y = (place_returns(scan, robot, laser).points - (robot.laser.x, 0.0)).T
    step, ahead = math.pi / (_RESAMPLED_BEAMS - 1), x >= 0
    beams = np.rint((np.arctan2(y, x)[ahead] + math.pi / 2) / step).astype(np.int64)
    ranges = np.full(_RESAMPLED_BEAMS, np.inf, np.float32)
    np.minimum.at(ranges, beams, np.hypot(x, y)[ahead].clip(robot.laser.range_min))
    return Scan(ranges, -math.pi / 2, step, 0.0, math.inf)


def policy_sectors(
    scan: Scan, robot: Robot, laser: Point, sectors: int, max_range: float
) -> Singles:
    """The sectors as the laser that a policy was trained with would give them."""
    if not scan.has_infinity_ahead():
        scan = scan.with_open_space()
    own = sector_ranges(*scan, sectors=sectors, max_range=max_range)
    if laser == (robot.laser.x, 0.0):
        return own
    moved = _seen_from_profile(scan, robot, laser)
    # A sector in which the laser is blind stays blind.
    return np.where(own == 0, own, sector_ranges(*moved, sectors=sectors, max_range=max_range))
