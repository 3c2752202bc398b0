"""Cut solids to the heights that a robot occupies, as obstacles that stand on the floor.

Whatever the robot would touch is an obstacle. A laser sees the obstacles that are higher than it,
so an overhang that is wholly above the laser becomes an obstacle that is lower than the laser.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import shapely

from oa_rl_core.arrays import Doubles
from oa_rl_core.config.robot import Robot
from oa_rl_core.config.world import Box, Cylinder, Polygon, ValidHeights
from oa_rl_core.config.world_files.sdf.polygons import pieces, polygons
from oa_rl_core.config.world_files.sdf.sections import body_tops, section, shadow
from oa_rl_core.config.world_files.sdf.solids import MAX_BUMP, Mesh, Solid, Upright, tidy

_LEAST_OVERHANG = 0.005  # Metres by which a part must stick out to count.
_HIDDEN_SHARE = 0.75  # An overhang gets this share of the laser's height, so the laser misses it.


def extend_to_floor(solids: Sequence[Solid], floor: float) -> list[Solid]:
    """Extend to the floor each upright solid that rests wholly on others, as a wall on its sill."""
    result = list(solids)
    uprights = [(i, s) for i, s in enumerate(solids) if isinstance(s, Upright)]
    uprights = sorted(
        (u for u in uprights if u[1].top > floor + MAX_BUMP), key=lambda u: u[1].bottom
    )
    footprints = np.array([solid.footprint() for _, solid in uprights], object)
    tree, solid_up_to = shapely.STRtree(footprints), np.full(len(uprights), -np.inf)
    for rank, (index, solid) in enumerate(uprights):
        if solid.bottom > floor + MAX_BUMP:
            near = tree.query(footprints[rank])
            support = shapely.union_all(
                footprints[near[solid_up_to[near] >= solid.bottom - MAX_BUMP]]
            )
            if not support.buffer(_LEAST_OVERHANG).covers(footprints[rank]):
                continue
            result[index] = solid._replace(bottom=floor)
        solid_up_to[rank] = solid.top
    return result


def _unchanged_around(height: float, changes: Doubles) -> tuple[float, float]:
    """The heights around this one that give the same cross-section.

    Each row of `changes` is a range of heights in which some outline changes.
    """
    begun = changes[:, 0] <= height
    if (low := changes[begun, 1].max(initial=0)) > height:
        return height, height
    return tidy(low), max(height, tidy(changes[~begun, 0].min(initial=1000) - 0.001))


class Cutter:
    """Cuts for one robot, and notes which other robots would get the same obstacles."""

    def __init__(self, robot: Robot, floor: float) -> None:
        self._laser, self._top, self._floor = robot.laser.height, robot.top, floor
        self._changes: list[Doubles] = []  # Ranges of height in which some outline changes.

    def obstacles(self, solid: Solid) -> Iterator[Box | Cylinder | Polygon]:
        if isinstance(solid, Upright):
            yield from self._of_upright(solid)
        elif isinstance(solid, Mesh):
            yield from self._of_mesh((solid.triangles - (0, 0, self._floor)).round(6))

    def valid_heights(self) -> ValidHeights | None:
        """None if every robot gets the same obstacles."""
        if not self._changes:
            return None
        changes = np.vstack(self._changes)
        laser, top = (_unchanged_around(height, changes) for height in (self._laser, self._top))
        return ValidHeights(laser=laser, top=top)

    def _below_laser(self, top: float) -> float:
        if top <= self._laser:
            return top
        self._changes.append(np.full((1, 2), self._laser))  # A lower laser might see it.
        return tidy(_HIDDEN_SHARE * self._laser)

    def _of_upright(self, solid: Upright) -> Iterator[Box | Cylinder]:
        bottom, top = tidy(solid.bottom - self._floor), tidy(solid.top - self._floor)
        if bottom > MAX_BUMP:
            self._changes.append(np.full((1, 2), bottom))
        if top > MAX_BUMP and bottom <= self._top:
            is_overhang = bottom > max(self._laser, MAX_BUMP)
            yield solid.shape.with_changes(height=self._below_laser(top) if is_overhang else top)

    def _of_mesh(self, triangles: Doubles) -> Iterator[Polygon]:
        lows, highs = triangles[..., 2].min(axis=1), triangles[..., 2].max(axis=1)
        if highs.max() <= MAX_BUMP:
            return
        normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        slopes = np.abs(normals[:, 2]) > 1e-4 * np.linalg.norm(normals, axis=1)
        self._changes.append(np.column_stack([lows, highs])[slopes])
        self._changes.append(np.unique(triangles[..., 2]).repeat(2).reshape(-1, 2))
        if not (is_near := (highs > MAX_BUMP) & (lows <= self._top)).any():
            return
        tops = body_tops(triangles)
        seen = section(triangles, self._laser)
        crosses = (lows <= self._laser) & (self._laser < highs)
        for piece, top in _with_tops(pieces(seen), triangles[crosses], tops[crosses]):
            yield from polygons(piece, top)
        around = seen.buffer(_LEAST_OVERHANG)
        touched = pieces(shadow(triangles, MAX_BUMP, self._top, seen))
        unseen = [piece for piece in touched if not around.covers(piece)]
        for piece, top in _with_tops(unseen, triangles[is_near], tops[is_near]):
            yield from polygons(piece, self._below_laser(top))


def _with_tops(
    areas: list[shapely.Polygon], triangles: Doubles, tops: Doubles
) -> Iterator[tuple[shapely.Polygon, float]]:
    """Each area with the highest of the `tops` of the triangles over it."""
    tree = shapely.STRtree(shapely.convex_hull(shapely.linestrings(triangles[..., :2])))
    for area in areas:
        over = tree.query(area, "dwithin", _LEAST_OVERHANG)
        yield area, tidy(tops[over].max() if len(over) else tops.max())
