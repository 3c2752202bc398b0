"""Tell the inside of a closed building from the ground around it."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from oa_rl_core.config.grid import Grid
from oa_rl_core.worlds.clearance_grid import ClearanceGrid, cell_centres
from oa_rl_core.worlds.clearances import WIDEST_DOOR, Clearances

Mask = NDArray[np.bool_]

_NEIGHBOURS = np.ones((3, 3))
_MOST_OPEN = 0.15  # The most that a building's doors measure, as a share of its walls' length.


def _near_map_edge(grid: ClearanceGrid, world_map: Grid, margin: float) -> Mask:
    x, y = cell_centres(grid)
    x, y, yaw = x - world_map.at[0], y - world_map.at[1], math.radians(world_map.yaw)
    along, across = x * math.cos(yaw) + y * math.sin(yaw), y * math.cos(yaw) - x * math.sin(yaw)
    width, height = world_map.columns * world_map.resolution, world_map.rows * world_map.resolution
    to_edge = np.minimum(np.minimum(along, width - along), np.minimum(across, height - across))
    return np.asarray(to_edge < margin).reshape(-1, grid.columns)


def _spread(cells: Mask, metres: float, within: Mask, grid: ClearanceGrid) -> Mask:
    steps = math.ceil(metres / grid.cell)
    return np.asarray(ndimage.binary_dilation(cells, _NEIGHBOURS, steps, within))


def _enclosed(grid: ClearanceGrid, world_map: Grid | None, passage: float, widest: float) -> Mask:
    """The cells that the robot fits on, and that a circle of radius `widest` cannot leave.

    There are none if over two thirds of the walls face open ground, because a shed does not make a
    yard a building; or if the walls have many gaps, as clutter has.
    """
    gaps = grid.gaps.reshape(-1, grid.columns)
    regions, _ = ndimage.label(gaps >= widest, _NEIGHBOURS)
    at_edge = np.pad(np.zeros(np.subtract(gaps.shape, 4), np.bool_), 2, constant_values=True)
    if world_map:
        at_edge |= _near_map_edge(grid, world_map, widest + 1.5 * grid.cell)
    is_free = gaps > 0.75 * grid.cell  # No step between two such cells crosses a wall.
    outdoors = _spread((regions > 0) & np.isin(regions, regions[at_edge]), widest, is_free, grid)
    indoors = (gaps >= passage) & ~outdoors
    along_walls = is_free & (gaps <= 1.75 * grid.cell) & ~at_edge
    inner_walls = np.sum(along_walls & _spread(indoors, passage, is_free, grid))
    doors = np.sum(indoors & _spread(outdoors, grid.cell, is_free, grid))
    is_building = (
        2 * inner_walls >= np.sum(along_walls & outdoors) and doors <= _MOST_OPEN * inner_walls
    )
    return np.asarray(indoors & is_building)


def _without_courtyards(indoors: Mask) -> Mask:
    """Drop each region that another surrounds and does not open onto."""
    regions, _ = ndimage.label(indoors, _NEIGHBOURS)
    footprints, _ = ndimage.label(ndimage.binary_fill_holes(indoors), _NEIGHBOURS)
    _, first_cells = np.unique(footprints, return_index=True)
    return np.asarray(indoors & np.isin(regions, regions.flat[first_cells]))


def indoor_cells(grid: ClearanceGrid, world_map: Grid | None, clearances: Clearances) -> Mask:
    """Mark the cells that are indoors. None is marked if the world is not a building."""
    passage = clearances.passage
    if (closed := _enclosed(grid, world_map, passage, passage)).any() or world_map:
        return _without_courtyards(closed).ravel()
    # Try again with every door counted as shut.
    return _enclosed(grid, None, passage, max(passage, WIDEST_DOOR / 2)).ravel()
