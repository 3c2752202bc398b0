"""The cost of the cheapest path from each cell of a grid to a goal, by Dijkstra's algorithm."""

import math
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from oa_rl_core.arrays import Integers, Singles
from oa_rl_core.jit import compiled, compiled_for_threads

# A search may use the first 8 moves, or all 16, which keeps its lengths within 3% of the truth.
MOVES = (
    *((0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)),
    *((1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1)),
)
AT_GOAL = -1
_STEPS, _LENGTHS = np.array(MOVES), np.array([math.hypot(*move) for move in MOVES])
_SETTLED = -1
_GOAL_RADIUS = 0.15  # Metres within which a cell may lead straight to the goal.
_SLACK = 2.5  # How much dearer a path may be than the target's, and still be searched.

Target = tuple[float, float]
EVERYWHERE = (math.nan, math.nan)


class DistanceField(NamedTuple):
    """Cells are numbered row by row."""

    x: float  # Of the first cell's centre.
    y: float
    cell: float
    columns: int
    costs: Singles  # The cost per metre in each cell. Infinite where blocked, and along the border.
    distances: Singles  # From each cell to the goal. Infinite where the search has not been.
    moves: NDArray[np.int8]  # By which the search reached each cell.
    # The search's own state.
    priorities: Singles
    heap: NDArray[np.int32]
    heap_places: NDArray[np.int32]
    visited: NDArray[np.int32]
    visited_count: Integers  # One value.


def build_field(x: float, y: float, cell: float, columns: int, costs: Singles) -> DistanceField:
    heap, heap_places, visited = np.zeros((3, len(costs)), np.int32)
    distances, count = np.full(len(costs), np.inf, np.float32), np.zeros(1, np.int64)
    moves, priorities = np.zeros(len(costs), np.int8), np.zeros(len(costs), np.float32)
    state = priorities, heap, heap_places, visited, count
    return DistanceField(x, y, cell, columns, costs, distances, moves, *state)


@compiled
def _sift_up(field: DistanceField, index: int, place: int) -> None:
    """Move a cell up the heap, from `place` to where its priority belongs."""
    heap, priorities = field.heap, field.priorities
    while place and priorities[heap[(place - 1) // 2]] > priorities[index]:
        heap[place] = heap[(place - 1) // 2]
        field.heap_places[heap[place]], place = place, (place - 1) // 2
    heap[place], field.heap_places[index] = index, place


@compiled
def _remove_nearest(field: DistanceField, size: int) -> None:
    heap, priorities, place = field.heap, field.priorities, 0
    while 2 * place + 2 < size:
        child = 2 * place + 1
        child += priorities[heap[child + 1]] < priorities[heap[child]]
        heap[place] = heap[child]
        field.heap_places[heap[place]], place = place, child
    if place != size - 1:
        _sift_up(field, heap[size - 1], place)


@compiled
def _relax(
    field: DistanceField, index: int, move: int, distance: float, target: Target, size: int
) -> int:
    """Keep a path to a cell if it is the best so far. Return the heap's size."""
    known = field.distances[index]
    if not np.float32(distance) < known or (known < math.inf and is_settled(field, index)):
        return size
    field.distances[index], field.moves[index] = distance, move
    to_go = 0.0 if math.isnan(target[0]) else _to_centre(field, index, *target)
    field.priorities[index] = distance + to_go
    if known < math.inf:
        _sift_up(field, index, field.heap_places[index])
        return size
    field.visited[field.visited_count[0]] = index
    field.visited_count[0] += 1
    _sift_up(field, index, size)
    return size + 1


@compiled
def is_settled(field: DistanceField, index: int) -> bool:
    """Whether the path from a cell that the search has reached is known to be the best."""
    return bool(field.heap_places[index] == _SETTLED)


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
    dx, dy = field.x + column * field.cell - x, field.y + row * field.cell - y
    return math.sqrt(dx * dx + dy * dy)


@compiled
def _clear(field: DistanceField) -> None:
    for index in field.visited[: field.visited_count[0]]:
        field.distances[index] = math.inf
    field.visited_count[0] = 0


@compiled
def _move_from(field: DistanceField, index: int, move: int, distance: float) -> tuple[int, float]:
    """The cell that a move leads to, and its distance by that move."""
    other = index + _STEPS[move, 0] * field.columns + _STEPS[move, 1]
    return other, distance + field.cell * _LENGTHS[move] * field.costs[np.uint64(other)]


@compiled
def _spread(field: DistanceField, size: int, moves: int, target: Target, farthest: float) -> None:
    while size and field.priorities[field.heap[0]] <= farthest:
        index = field.heap[0]
        _remove_nearest(field, size)
        field.heap_places[index], size, distance = _SETTLED, size - 1, field.distances[index]
        if field.priorities[index] - distance < 3 * field.cell and not math.isnan(target[0]):
            farthest = min(farthest, field.priorities[index] + _SLACK)
        # A bit for each move that shortens a path. A branch for each would often be mispredicted.
        better = 0
        for move in range(moves):
            other, onward = _move_from(field, index, move, distance)
            better |= int(np.float32(onward) < field.distances[other]) << move
        while better:
            move, better = trailing_zeros(better), better & (better - 1)
            other, onward = _move_from(field, index, move, distance)
            size = _relax(field, other, move, onward, target, size)


@compiled
def compute_distances(field: DistanceField, x: float, y: float, farthest: float) -> None:
    """Fill in the distances to a goal at (x, y), as far out as `farthest`, with 8 moves."""
    _clear(field)
    size, corner = 0, _corner_of(field, x, y)
    for step in (0, 1, field.columns, field.columns + 1):
        if corner >= 0 and field.costs[corner + step] < math.inf:
            distance = _to_centre(field, corner + step, x, y)
            size = _relax(field, corner + step, AT_GOAL, distance, EVERYWHERE, size)
    _spread(field, size, 8, EVERYWHERE, farthest)


@compiled_for_threads
def search(field: DistanceField, goal: tuple[float, float], target: Target) -> bool:
    """Search from the goal with 16 moves: EVERYWHERE, or by A* only as far as a target.

    The two outer rings of cells must be blocked. Return False if the goal itself is.
    """
    _clear(field)
    size, corner, cells = 0, _corner_of(field, *goal), math.ceil(_GOAL_RADIUS / field.cell)
    for row in range(-cells, cells + 2):
        for column in range(-cells, cells + 2):
            index = corner + row * field.columns + column
            if corner >= 0 and 0 <= index < len(field.costs) and field.costs[index] < math.inf:
                distance = _to_centre(field, index, *goal)
                if distance <= _GOAL_RADIUS:
                    size = _relax(field, index, AT_GOAL, distance, target, size)
    _spread(field, size, 16, target, math.inf)
    return size > 0


@compiled
def distance_at(field: DistanceField, x: float, y: float) -> float:
    """From any point to the goal; infinite if no cell around it has been reached."""
    best, corner = math.inf, _corner_of(field, x, y)
    for step in (0, 1, field.columns, field.columns + 1):
        if corner >= 0:
            index = corner + step
            best = min(best, field.distances[index] + _to_centre(field, index, x, y))
    return best
