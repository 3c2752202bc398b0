"""Checks on the polygons that worlds and robots are described with."""

import itertools
import math
from collections.abc import Sequence

from oa_rl_core.config.settings import Point

Edge = tuple[Point, Point]


def edges(corners: Sequence[Point]) -> list[Edge]:
    return list(zip(corners, [*corners[1:], corners[0]], strict=True))


def turn(a: Point, b: Point, c: Point) -> float:
    """Twice the area of a triangle: positive if `c` is left of the line from `a` to `b`."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def counter_clockwise(corners: tuple[Point, ...]) -> tuple[Point, ...]:
    """Return a simple polygon in standard form, or refuse one that is not simple."""
    if corners[0] == corners[-1]:
        corners = corners[:-1]
    sides = edges(corners)
    area = sum(turn((0, 0), a, b) for a, b in sides)
    if len(set(corners)) < len(corners) or any(
        turn(a, b, c) * turn(a, b, d) < 0 and turn(c, d, a) * turn(c, d, b) < 0
        for (a, b), (c, d) in itertools.combinations(sides, 2)
    ):
        raise ValueError("the outline meets itself; list each corner once, in order")
    if abs(area) < 1e-9:
        raise ValueError("the outline encloses no area")
    return corners if area > 0 else corners[::-1]


def contains(corners: Sequence[Point], point: Point) -> bool:
    """Whether the outline winds around the point."""
    swept = 0.0
    for a, b in edges(corners):
        along = (a[0] - point[0]) * (b[0] - point[0]) + (a[1] - point[1]) * (b[1] - point[1])
        swept += math.atan2(turn(point, a, b), along)
    return abs(swept) > math.pi
