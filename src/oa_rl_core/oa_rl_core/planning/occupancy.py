"""An occupancy grid that is built from scans, over a given map or over nothing."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oa_rl_core.arrays import Doubles, Singles
from oa_rl_core.geometry import Frame, to_local, to_world
from oa_rl_core.jit import compiled, compiled_for_threads
from oa_rl_core.perception.surroundings import LaserView, beam_at, reading_of
from oa_rl_core.planning.route import CELL, CostRule, cost_of

MAPPING_RANGE = 8.0  # Metres. A small error of heading misplaces returns that are farther.
_ON_THE_MAP = 0.17  # Metres. A return that is this near to a mapped obstacle is that obstacle.
_POSITION_ERROR = 0.07  # Metres by which a return may be misplaced.
_SAME_RETURN = 0.03
_RUN = 8
_RIM = 2  # Cells at the edge that stay blocked, so that a search cannot leave the grid.


class Occupancy(NamedTuple):
    """Each table has a value for each cell, by row and column. What is unseen counts as free."""

    x: float  # Of the first cell's centre.
    y: float
    rule: CostRule
    mapped_gaps: Singles  # To the nearest obstacle of the given map.
    returns: Doubles  # The x and y of a return in the cell, or NaN.
    counts: NDArray[np.int8]  # Of the returns in each run of _RUN cells along a row.
    gaps: Singles  # To the nearest obstacle or return.
    penalties: Singles  # Added to the cost where the robot has failed to get through.
    costs: Singles


def block_rim(gaps: Singles) -> None:
    gaps[:_RIM] = gaps[-_RIM:] = gaps[:, :_RIM] = gaps[:, -_RIM:] = -math.inf


def build_occupancy(x: float, y: float, rule: CostRule, mapped_gaps: Singles) -> Occupancy:
    gaps, returns = mapped_gaps.copy(), np.full((*mapped_gaps.shape, 2), np.nan)
    counts = np.zeros((gaps.shape[0], gaps.shape[1] // _RUN + 1), np.int8)
    occupancy = Occupancy(
        x, y, rule, mapped_gaps, returns, counts, gaps, np.zeros_like(gaps), np.empty_like(gaps)
    )
    _reset_cells(occupancy, (0, gaps.shape[0], 0, gaps.shape[1]))
    return occupancy


@compiled
def _window(grid: Occupancy, x: float, y: float, radius: float) -> tuple[int, int, int, int]:
    """The first and one past the last row, and column, of the cells around a point."""
    rows, columns = grid.gaps.shape
    row, column, cells = (y - grid.y) / CELL, (x - grid.x) / CELL, radius / CELL
    return (
        max(math.ceil(row - cells), 0),
        min(math.floor(row + cells) + 1, rows),
        max(math.ceil(column - cells), 0),
        min(math.floor(column + cells) + 1, columns),
    )


@compiled
def _set_gap(grid: Occupancy, row: int, column: int, gap: float) -> None:
    grid.gaps[row, column] = gap
    grid.costs[row, column] = cost_of(grid.rule, gap) + grid.penalties[row, column]


@compiled
def penalise(grid: Occupancy, x: float, y: float, radius: float, cost: float) -> None:
    window = _window(grid, x, y, radius)
    for row in range(window[0], window[1]):
        for column in range(window[2], window[3]):
            grid.penalties[row, column] += cost
            _set_gap(grid, row, column, grid.gaps[row, column])


@compiled_for_threads
def _reset_cells(grid: Occupancy, window: tuple[int, int, int, int]) -> None:
    for row in range(window[0], window[1]):
        for column in range(window[2], window[3]):
            _set_gap(grid, row, column, grid.mapped_gaps[row, column])


@compiled
def _inflate(grid: Occupancy, x: float, y: float) -> None:
    window = _window(grid, x, y, grid.rule.horizon)
    for row in range(window[0], window[1]):
        for column in range(window[2], window[3]):
            gap = math.sqrt((grid.x + column * CELL - x) ** 2 + (grid.y + row * CELL - y) ** 2)
            if gap < grid.gaps[row, column]:
                _set_gap(grid, row, column, gap)


@compiled
def _inflate_returns(grid: Occupancy, x: float, y: float, radius: float) -> None:
    """Lower the gaps around each return that is near a point."""
    window = _window(grid, x, y, radius)
    for row in range(window[0], window[1]):
        for column in range(window[2], window[3]):
            if not math.isnan(grid.returns[row, column, 0]):
                _inflate(grid, grid.returns[row, column, 0], grid.returns[row, column, 1])


@compiled
def _add_return(grid: Occupancy, x: float, y: float) -> None:
    row, column = round((y - grid.y) / CELL), round((x - grid.x) / CELL)
    is_inside = 0 <= row < grid.gaps.shape[0] and 0 <= column < grid.gaps.shape[1]
    if is_inside and grid.mapped_gaps[row, column] > _ON_THE_MAP:
        known = grid.returns[row, column]
        if math.isnan(known[0]):
            known[0], known[1] = x, y
            grid.counts[row, column // _RUN] += 1
            _inflate(grid, x, y)


@compiled_for_threads
def copy_returns(grid: Occupancy, other: Occupancy) -> None:
    for row in other.returns:
        for point in row:
            if not math.isnan(point[0]):
                _add_return(grid, point[0], point[1])


@compiled
def _is_on_one_of(discs: Doubles, x: float, y: float) -> bool:
    for disc in discs:
        if (x - disc[0]) ** 2 + (y - disc[1]) ** 2 < (disc[2] + _POSITION_ERROR) ** 2:
            return True
    return False


@compiled_for_threads
def add_returns(grid: Occupancy, view: LaserView, laser: Frame, moving: Doubles) -> None:
    """Add all but those from the moving discs, which are rows of x, y and radius."""
    for beam in range(len(view.ranges)):
        reading = reading_of(view, beam)
        if reading <= MAPPING_RANGE:
            cos, sin = view.directions[beam, 0], view.directions[beam, 1]
            x, y = to_world(laser, reading * cos, reading * sin)
            if not _is_on_one_of(moving, x, y):
                _add_return(grid, x, y)


@compiled
def _is_seen_through(view: LaserView, x: float, y: float) -> bool:
    """Whether every beam near a point passes it. A wall seen edge-on stops some of them."""
    distance = math.sqrt(x * x + y * y)
    if not view.range_min < distance < min(view.range_max, MAPPING_RANGE) - _POSITION_ERROR:
        return False
    middle = beam_at(view, x, y)
    if not reading_of(view, middle) > distance + _SAME_RETURN:
        return False
    aside = math.ceil(_POSITION_ERROR / distance / abs(view.angle_increment))
    passing = 0
    for beam in range(middle - aside, middle + aside + 1):
        reading = reading_of(view, beam)
        if reading <= distance + _SAME_RETURN:
            return False
        passing += not math.isnan(reading)
    return passing > 1.5 * aside


@compiled
def _drop_return(grid: Occupancy, row: int, column: int) -> None:
    x, y = grid.returns[row, column, 0], grid.returns[row, column, 1]
    grid.returns[row, column, 0] = math.nan
    grid.counts[row, column // _RUN] -= 1
    _reset_cells(grid, _window(grid, x, y, grid.rule.horizon))
    _inflate_returns(grid, x, y, 2 * grid.rule.horizon + CELL)


@compiled_for_threads
def clear_returns(grid: Occupancy, view: LaserView, laser: Frame, moving: Doubles) -> int:
    """Drop what has moved away or is moving, and return how many cells became free."""
    window, cleared = _window(grid, laser.x, laser.y, min(view.range_max, MAPPING_RANGE)), 0
    for row in range(window[0], window[1]):
        for run in range(window[2] // _RUN, (window[3] - 1) // _RUN + 1):
            if not grid.counts[row, run]:
                continue
            for column in range(max(run * _RUN, window[2]), min((run + 1) * _RUN, window[3])):
                x, y = grid.returns[row, column, 0], grid.returns[row, column, 1]
                if math.isnan(x):
                    continue
                if _is_on_one_of(moving, x, y) or _is_seen_through(view, *to_local(laser, x, y)):
                    _drop_return(grid, row, column)
                    cleared += 1
    return cleared
