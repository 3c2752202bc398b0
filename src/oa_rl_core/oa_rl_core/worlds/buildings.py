"""Tell the inside of a closed building from the ground around it."""

import math

import numpy as np
from numpy.typing import NDArray

from oa_rl_core.config.grid import Grid
from oa_rl_core.worlds.floor import Floor, cell_centres

Mask = NDArray[np.bool_]


def _near_map_edge(floor: Floor, grid: Grid, margin: float) -> Mask:
    x, y = cell_centres(floor)
    x, y, yaw = x - grid.at[0], y - grid.at[1], math.radians(grid.yaw)
    along, across = x * math.cos(yaw) + y * math.sin(yaw), y * math.cos(yaw) - x * math.sin(yaw)
    width, height = grid.columns * grid.resolution, grid.rows * grid.resolution
    to_edge = np.minimum(np.minimum(along, width - along), np.minimum(across, height - across))
    return np.asarray(to_edge < margin).reshape(-1, floor.columns)


def indoor_cells(floor: Floor, grid: Grid | None, clearance: float) -> Mask:
    """The cells that a robot which needs `clearance` cannot leave the building from.

    There are none if most of the walls face open ground: a shed does not make a yard a building.
    """
    from scipy import ndimage  # noqa: PLC0415  SciPy is slow to import.

    gaps, neighbours = floor.gaps.reshape(-1, floor.columns), np.ones((3, 3))
    is_free, beside_a_wall = gaps >= clearance, gaps < clearance + floor.cell
    regions, _ = ndimage.label(is_free, neighbours)
    at_edge = np.pad(np.zeros(np.subtract(gaps.shape, 4), np.bool_), 2, constant_values=True)
    if grid:
        at_edge |= _near_map_edge(floor, grid, clearance + 1.5 * floor.cell)
    outdoors = is_free & np.isin(regions, regions[at_edge])
    indoors = is_free & ~outdoors
    if 2 * np.sum(indoors & beside_a_wall) < np.sum(outdoors & beside_a_wall & ~at_edge):
        return np.zeros(gaps.size, np.bool_)
    # A region that another surrounds and does not open onto is a courtyard, or a shaft.
    footprints, _ = ndimage.label(ndimage.binary_fill_holes(indoors), neighbours)
    _, first_cells = np.unique(footprints, return_index=True)
    return np.asarray(indoors & np.isin(regions, regions.flat[first_cells])).ravel()
