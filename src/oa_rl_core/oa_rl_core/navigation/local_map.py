"""The gap between the robot's outline and the returns, fast enough to ask at every rollout step."""

import math
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from oa_rl_core.arrays import Doubles, Singles
from oa_rl_core.geometry import Frame, to_local, to_world
from oa_rl_core.jit import compiled
from oa_rl_core.perception.surroundings import RETURNS, SIGHT, Body, Surroundings

WIDEST_GAP = 0.35  # Metres. Any wider gap reads as this.
_CELL, _BODY_CELL = 0.05, 0.005  # Metres.
_PROBE_SHARE = 0.75  # Of the distance from the axle to each corner of the outline's box.


class LocalMap(NamedTuple):
    """Two grids: one names the return nearest to a place, and one measures a return's gap."""

    corner: Doubles  # The x and y at which the grid of returns begins.
    nearest: NDArray[np.int32]  # For each cell, a row of the returns, or -1 if none is in range.
    squared_distances: Singles  # To that return.
    body_gaps: Singles  # To the outline, in the robot's frame. Negative inside it.
    probes: Doubles  # Points of the body. The return nearest to the outline is nearest to one.
    range: float  # From the axle. No farther return can narrow the gap.


def build_local_map(body: Body, farthest: float) -> LocalMap:
    """For poses up to `farthest` metres from the robot."""
    within = body.reach + WIDEST_GAP
    side = 2 * math.ceil((min(farthest, SIGHT) + within) / _CELL)
    centres = np.arange(-within, within + _BODY_CELL, _BODY_CELL) + _BODY_CELL / 2
    x, y = np.meshgrid(centres, centres)
    outline = shapely.Polygon(body.outline)
    gaps = shapely.distance(outline.exterior, shapely.points(x, y))
    gaps[shapely.contains_xy(outline, x, y)] *= -1
    corners = np.array(outline.envelope.exterior.coords[:4])
    return LocalMap(
        corner=np.zeros(2),
        nearest=np.zeros((side, side), np.int32),
        squared_distances=np.zeros((side, side), np.float32),
        body_gaps=gaps.astype(np.float32),
        probes=np.vstack([(0.0, 0.0), _PROBE_SHARE * corners]),
        range=within,
    )


@compiled
def update_local_map(local: LocalMap, around: Surroundings, x: float, y: float) -> None:
    """Centre the map on (x, y), and fill it from the returns."""
    side, cells = len(local.nearest), math.ceil(local.range / _CELL)
    local.corner[0], local.corner[1] = x - side * _CELL / 2, y - side * _CELL / 2
    local.nearest[:], local.squared_distances[:] = -1, cells**2
    for index in range(around.counts[RETURNS]):
        column = (around.returns[index, 0] - local.corner[0]) / _CELL - 0.5
        row = (around.returns[index, 1] - local.corner[1]) / _CELL - 0.5
        for r in range(max(round(row) - cells, 0), min(round(row) + cells + 1, side)):
            for c in range(max(round(column) - cells, 0), min(round(column) + cells + 1, side)):
                squared = (r - row) ** 2 + (c - column) ** 2
                if squared < local.squared_distances[r, c]:
                    local.squared_distances[r, c], local.nearest[r, c] = squared, index


@compiled
def _nearest_return(local: LocalMap, x: float, y: float) -> int:
    column, row = (x - local.corner[0]) * (1 / _CELL), (y - local.corner[1]) * (1 / _CELL)
    if min(column, row) < 0 or max(column, row) >= len(local.nearest):
        return -1
    return int(local.nearest[int(row), int(column)])


@compiled
def gap_at(local: LocalMap, around: Surroundings, robot: Frame) -> float:
    """From the outline to the nearest return, in metres. It is negative if they overlap."""
    gap = WIDEST_GAP
    if _nearest_return(local, robot.x, robot.y) < 0:
        return gap
    for probe in range(len(local.probes)):
        x, y = to_world(robot, local.probes[probe, 0], local.probes[probe, 1])
        index = _nearest_return(local, x, y)
        if index >= 0:
            x, y = to_local(robot, around.returns[index, 0], around.returns[index, 1])
            if max(abs(x), abs(y)) < local.range:
                row = int((y + local.range) * (1 / _BODY_CELL))
                column = int((x + local.range) * (1 / _BODY_CELL))
                gap = min(gap, local.body_gaps[row, column])
    return gap
