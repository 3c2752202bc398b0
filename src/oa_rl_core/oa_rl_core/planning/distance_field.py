"""The cost of the cheapest path from each cell of a grid to a goal, by Dijkstra's algorithm."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oa_rl_core.arrays import Integers, Singles
from oa_rl_core.jit import compiled

_DIAGONAL = math.sqrt(2)
_NEIGHBOURS = ((0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1))


class DistanceField(NamedTuple):
    """Cells are numbered row by row."""

    x: float  # Of the first cell's centre.
    y: float
    cell: float
    columns: int
    costs: Singles  # The cost per metre in each cell. Infinite where blocked, and along the border.
    distances: Singles  # From each cell to the goal. Infinite where the search has not been.
    # The search's own state.
    heap: NDArray[np.int32]
    heap_places: NDArray[np.int32]
    visited: NDArray[np.int32]
    visited_count: Integers  # One value.


def build_field(x: float, y: float, cell: float, columns: int, costs: Singles) -> DistanceField:
    heap, heap_places, visited = np.zeros((3, len(costs)), np.int32)
    distances, count = np.full(len(costs), np.inf, np.float32), np.zeros(1, np.int64)
    return DistanceField(x, y, cell, columns, costs, distances, heap, heap_places, visited, count)


@compiled
def _sift_up(field: DistanceField, index: int, place: int) -> None:
    """Move a cell up the heap, from `place` to where its distance belongs."""
    heap, distances = field.heap, field.distances
    while place and distances[heap[(place - 1) // 2]] > distances[index]:
        heap[place] = heap[(place - 1) // 2]
        field.heap_places[heap[place]], place = place, (place - 1) // 2
    heap[place], field.heap_places[index] = index, place


@compiled
def _remove_nearest(field: DistanceField, size: int) -> None:
    heap, distances, place = field.heap, field.distances, 0
    while 2 * place + 2 < size:
        child = 2 * place + 1
        child += distances[heap[child + 1]] < distances[heap[child]]
        heap[place] = heap[child]
        field.heap_places[heap[place]], place = place, child
    if place != size - 1:
        _sift_up(field, heap[size - 1], place)


@compiled
def _relax(field: DistanceField, index: int, distance: float, size: int) -> int:
    """Keep a path to a cell if it is the best so far. Return the heap's size."""
    known = field.distances[index]
    if not np.float32(distance) < known:
        return size
    field.distances[index] = distance
    if known < math.inf:
        _sift_up(field, index, field.heap_places[index])
        return size
    field.visited[field.visited_count[0]] = index
    field.visited_count[0] += 1
    _sift_up(field, index, size)
    return size + 1


@compiled
def _corner_of(field: DistanceField, x: float, y: float) -> int:
    """The lowest of the four cells around a point, or -1 outside the grid."""
    column, row = (x - field.x) / field.cell, (y - field.y) / field.cell
    if not (0 <= column < field.columns - 1 and 0 <= row < len(field.costs) // field.columns - 1):
        return -1
    return int(row) * field.columns + int(column)


@compiled
def _to_centre(field: DistanceField, index: int, x: float, y: float) -> float:
    row, column = divmod(index, field.columns)
    return math.hypot(field.x + column * field.cell - x, field.y + row * field.cell - y)


@compiled
def compute_distances(field: DistanceField, x: float, y: float, farthest: float) -> None:
    """Fill in the distances to a goal at (x, y), as far out as `farthest`."""
    for index in field.visited[: field.visited_count[0]]:
        field.distances[index] = math.inf
    field.visited_count[0], size, corner = 0, 0, _corner_of(field, x, y)
    for step in (0, 1, field.columns, field.columns + 1):
        if corner >= 0 and field.costs[corner + step] < math.inf:
            size = _relax(field, corner + step, _to_centre(field, corner + step, x, y), size)
    while size and field.distances[field.heap[0]] <= farthest:
        index = field.heap[0]
        _remove_nearest(field, size)
        size -= 1
        for rows, columns in _NEIGHBOURS:
            other = index + rows * field.columns + columns
            length = field.cell * (_DIAGONAL if rows and columns else 1.0)
            size = _relax(field, other, field.distances[index] + length * field.costs[other], size)


@compiled
def distance_at(field: DistanceField, x: float, y: float) -> float:
    """From any point to the goal; infinite if no cell around it has been reached."""
    best, corner = math.inf, _corner_of(field, x, y)
    for step in (0, 1, field.columns, field.columns + 1):
        if corner >= 0:
            index = corner + step
            best = min(best, field.distances[index] + _to_centre(field, index, x, y))
    return best
