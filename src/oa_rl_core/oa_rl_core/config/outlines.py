"""The polygons that worlds and robots are described with."""

import math
from collections.abc import Sequence

import shapely

from oa_rl_core.config.settings import Point


def edges(corners: Sequence[Point]) -> list[tuple[Point, Point]]:
    return list(zip(corners, [*corners[1:], corners[0]], strict=True))


def counter_clockwise(corners: tuple[Point, ...]) -> tuple[Point, ...]:
    """Return the corners in standard order. An outline may touch itself, but not cross itself."""
    corners = corners[:-1] if corners[0] == corners[-1] else corners
    polygon = shapely.Polygon([*corners, *corners[:1] * 2])
    area = shapely.make_valid(polygon).area
    if len(set(corners)) < len(corners) or not math.isclose(polygon.area, area, abs_tol=1e-9):
        raise ValueError("the outline meets itself; list each corner once, in order")
    if area < 5e-10:
        raise ValueError("the outline encloses no area")
    return corners if polygon.exterior.is_ccw else corners[::-1]


def contains(corners: Sequence[Point], point: Point) -> bool:
    return bool(shapely.intersects_xy(shapely.Polygon(corners), *point))
