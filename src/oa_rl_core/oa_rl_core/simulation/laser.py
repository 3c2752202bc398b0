"""The embedded laser. Each shape is tested only against the beams that point at it."""

import math
from typing import NamedTuple

import numpy as np

from oa_rl_core import geometry
from oa_rl_core.arrays import Doubles, Integers, Singles
from oa_rl_core.config.robot import Laser
from oa_rl_core.geometry import Frame
from oa_rl_core.jit import compiled
from oa_rl_core.simulation.groups import DONE, UNINDEXED, Walk, next_group
from oa_rl_core.simulation.scene import (
    Circle,
    Scene,
    Wall,
    bound_from,
    circle_from,
    circles_in,
    wall_from,
    walls_in,
)
from oa_rl_core.streams import Stream, Streams, normal

_ROUNDING = 1e-9  # Radians by which a shape's span is widened, and metres by which it is nearer.


class Beams(NamedTuple):
    directions: Doubles  # Rows of cosine and sine, right to left.
    bins: Integers  # The output that each beam's range goes to.
    bin_ends: Integers  # For each beam, one past the last beam with the same output.
    angle_min: float
    angle_max: float
    per_radian: float
    faces_forward: bool
    x: float
    height: float
    range_min: float
    range_max: float
    noise: float


def build_beams(laser: Laser, bins: Integers | None = None) -> Beams:
    """One output for each beam; or those in `bins`, where a negative one drops its beam."""
    bins = np.arange(laser.beams) if bins is None else bins
    kept = np.flatnonzero(bins >= 0)
    first, last = kept[0], kept[-1]
    bearings = laser.angle_min + laser.angle_increment * np.arange(first, last + 1)
    bins = bins[first : last + 1].copy()
    ends = np.append(np.flatnonzero(np.diff(bins)) + 1, len(bins))
    return Beams(
        directions=np.array([(math.cos(bearing), math.sin(bearing)) for bearing in bearings]),
        bins=bins,
        bin_ends=np.repeat(ends, np.diff(ends, prepend=0)),
        angle_min=float(bearings[0]),
        angle_max=float(bearings[-1]),
        per_radian=1 / laser.angle_increment,
        faces_forward=bool(np.abs(bearings).max() <= math.pi / 2 + _ROUNDING),
        x=laser.x,
        height=laser.height,
        range_min=laser.range_min,
        range_max=laser.range_max,
        noise=laser.noise,
    )


@compiled
def _beams_between(beams: Beams, right: float, left: float) -> tuple[int, int]:
    """The first and one past the last beam between two bearings."""
    if (
        right + math.tau <= beams.angle_max + _ROUNDING
        or left - math.tau >= beams.angle_min - _ROUNDING
    ):
        return 0, len(beams.bins)  # The span wraps around behind the robot, and meets more beams.
    first = math.ceil((right - _ROUNDING - beams.angle_min) * beams.per_radian)
    last = math.floor((left + _ROUNDING - beams.angle_min) * beams.per_radian)
    return max(first, 0), min(last + 1, len(beams.bins))


@compiled
def _record(beams: Beams, beam: int, distance: float, nearest: Singles) -> None:
    if distance <= beams.range_max:
        output = beams.bins[beam]
        nearest[output] = min(nearest[output], np.float32(max(distance, beams.range_min)))


@compiled
def _scan_circle(beams: Beams, circle: Circle, nearest: Singles) -> None:
    x, y, radius, _ = circle
    shares_outputs = len(nearest) < len(beams.bins)  # Only then must the centre be exact.
    bearing = math.atan2(y, x) if shares_outputs else geometry.rough_bearing(x, y)
    # The tangent of the half-width: no less than the angle, and cheaper.
    half_width = min(radius / math.sqrt(max(0.0, x * x + y * y - radius * radius)), math.pi / 2)
    half_width += 0.0 if shares_outputs else geometry.BEARING_ERROR
    first, end = _beams_between(beams, bearing - half_width, bearing + half_width)
    central = math.floor((bearing - beams.angle_min) * beams.per_radian + 0.5)
    while first < end:
        # Of an output's beams, the one nearest the centre is the shortest.
        beam = min(max(central, first), beams.bin_ends[first] - 1)
        first = beams.bin_ends[first]
        cos, sin = beams.directions[beam, 0], beams.directions[beam, 1]
        _record(beams, beam, geometry.ray_to_circle(cos, sin, x, y, radius)[0], nearest)


@compiled
def _scan_wall(beams: Beams, wall: Wall, nearest: Singles) -> None:
    ax, ay, bx, by, _ = wall
    right = geometry.rough_bearing(bx, by) - geometry.BEARING_ERROR
    left = geometry.rough_bearing(ax, ay) + geometry.BEARING_ERROR
    if right > left:  # It passes behind the robot.
        right, left = (right, left + math.tau) if right + left < 0 else (right - math.tau, left)
    first, end = _beams_between(beams, right, left)
    gap = geometry.distance_to_segment(0.0, 0.0, ax, ay, bx, by) - _ROUNDING
    while first < end:
        last, shortest = min(end, beams.bin_ends[first]), math.inf
        if gap < nearest[beams.bins[first]]:
            for beam in range(first, last):
                cos, sin = beams.directions[beam, 0], beams.directions[beam, 1]
                shortest = min(shortest, geometry.ray_to_segment(cos, sin, ax, ay, bx, by))
            _record(beams, first, shortest, nearest)
        first = last


@compiled
def _could_shorten(beams: Beams, bound: tuple[float, float, float], nearest: Singles) -> bool:
    """Whether anything inside a circle could be nearer than what its beams have met so far."""
    x, y, radius = bound
    if beams.faces_forward and x + radius < 0:
        return False
    distance = math.sqrt(x * x + y * y)
    gap = distance - radius
    if gap <= 0 or gap > beams.range_max:
        return gap <= 0
    bearing, sine = geometry.rough_bearing(x, y), radius / distance
    half_width = sine + (math.pi / 2 - 1) * sine**3 + geometry.BEARING_ERROR  # At least asin(sine).
    first, end = _beams_between(beams, bearing - half_width, bearing + half_width)
    while first < end:
        if gap < nearest[beams.bins[first]]:
            return True
        first = beams.bin_ends[first]
    return False


@compiled
def _scan_group(scene: Scene, group: int, beams: Beams, frame: Frame, nearest: Singles) -> None:
    rear = 0.0 if beams.faces_forward else -math.inf
    for index in circles_in(scene, group):
        circle = circle_from(frame, scene, index)
        if circle.height > beams.height and circle.x + circle.radius >= rear:
            _scan_circle(beams, circle, nearest)
    for index in walls_in(scene, group):
        wall = wall_from(frame, scene, index)
        faces_laser = wall.ax * wall.by < wall.ay * wall.bx
        if wall.height > beams.height and faces_laser and max(wall.ax, wall.bx) >= rear:
            _scan_wall(beams, wall, nearest)


@compiled
def scan(scene: Scene, beams: Beams, robot: Frame, nearest: Singles) -> None:
    """Lower each of `nearest` to the shortest return among its beams."""
    frame, walk = geometry.ahead(robot, beams.x), Walk(UNINDEXED, 0)
    while walk.group != DONE:
        group = walk.group
        bound = bound_from(frame, scene, group)
        may_hit = group == UNINDEXED or _could_shorten(beams, bound, nearest)
        if may_hit:
            _scan_group(scene, group, beams, frame, nearest)
        walk = next_group(scene.bounds, frame, walk, may_hit)


@compiled
def add_noise(beams: Beams, ranges: Singles, streams: Streams) -> None:
    if beams.noise == 0:
        return
    for beam in range(len(ranges)):
        if abs(ranges[beam]) < math.inf:
            noisy = ranges[beam] + beams.noise * normal(streams, Stream.NOISE)
            ranges[beam] = max(noisy, beams.range_min)
