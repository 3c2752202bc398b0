"""Tell the inside of a closed building from the ground around it."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from oa_rl_core.config.grid import Grid
from oa_rl_core.worlds.clearance_grid import ClearanceGrid, cell_centres
from oa_rl_core.worlds.clearances import Clearances

Mask = NDArray[np.bool_]

_NEIGHBOURS = np.ones((3, 3))
_LEAST_SHARE_BEHIND_DOORS = 0.1


def _near_map_edge(grid: ClearanceGrid, world_map: Grid, margin: float) -> Mask:
    x, y = cell_centres(grid)
    x, y, yaw = x - world_map.at[0], y - world_map.at[1], math.radians(world_map.yaw)
    along, across = x * math.cos(yaw) + y * math.sin(yaw), y * math.cos(yaw) - x * math.sin(yaw)
    width, height = world_map.columns * world_map.resolution, world_map.rows * world_map.resolution
    to_edge = np.minimum(np.minimum(along, width - along), np.minimum(across, height - across))
    return np.asarray(to_edge < margin).reshape(-1, grid.columns)


def _enclosed(grid: ClearanceGrid, world_map: Grid | None, clearance: float) -> Mask:
    """The cells from which something that needs `clearance` cannot get out into the open.

    There are none if most of the walls face open ground: a shed does not make a yard a building.
    """
    gaps = grid.gaps.reshape(-1, grid.columns)
    is_free, beside_a_wall = gaps >= clearance, gaps < clearance + 0.99 * grid.cell
    regions, _ = ndimage.label(is_free, _NEIGHBOURS)
    at_edge = np.pad(np.zeros(np.subtract(gaps.shape, 4), np.bool_), 2, constant_values=True)
    if world_map:
        at_edge |= _near_map_edge(grid, world_map, clearance + 1.5 * grid.cell)
    outdoors = is_free & np.isin(regions, regions[at_edge])
    indoors = is_free & ~outdoors
    is_building = 2 * np.sum(indoors & beside_a_wall) >= np.sum(outdoors & beside_a_wall & ~at_edge)
    return np.asarray(indoors & is_building)


def _without_courtyards(indoors: Mask) -> Mask:
    """Drop each region that another surrounds and does not open onto."""
    regions, _ = ndimage.label(indoors, _NEIGHBOURS)
    footprints, _ = ndimage.label(ndimage.binary_fill_holes(indoors), _NEIGHBOURS)
    _, first_cells = np.unique(footprints, return_index=True)
    return np.asarray(indoors & np.isin(regions, regions.flat[first_cells]))


def indoor_cells(grid: ClearanceGrid, world_map: Grid | None, clearances: Clearances) -> Mask:
    """Mark the cells that are indoors. None is marked if the world is not a building."""
    if (closed := _enclosed(grid, world_map, clearances.passage)).any() or world_map:
        return _without_courtyards(closed).ravel()
    # A front door is too narrow to turn in. So are the gaps in clutter, but they enclose little.
    behind_doors = _enclosed(grid, None, clearances.turning_room).ravel()
    return np.asarray(behind_doors & (behind_doors.mean() > _LEAST_SHARE_BEHIND_DOORS))
