"""Sample a start, a goal or both in a fixed world, with a path for the robot between them."""

import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oa_rl_core.arrays import Doubles
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.config.world import World
from oa_rl_core.errors import InputError
from oa_rl_core.jit import compiled
from oa_rl_core.streams import Stream, Streams, below, between
from oa_rl_core.worlds.clearance_grid import (
    Cells,
    ClearanceGrid,
    arrival_cells,
    build_clearance_grid,
    cell_centres,
    cells_around,
    centre_of,
    extent,
    flood,
    flood_scratch,
    grown,
    reset_flood,
)
from oa_rl_core.worlds.clearances import WIDEST_DOOR, Clearances, clearances_of

MAX_AREA = 90_000  # Square metres.
_CELL = 0.1
_TRIES_FOR_AN_END = 20
_SMALL_ROOM_SHARE = 2 / 3  # Of its longest path: the shortest episode in a small room.
_NO_CELLS = np.zeros(0, np.int32)


class SamplingArea(NamedTuple):
    grid: ClearanceGrid
    can_sample: NDArray[np.bool_]  # The cells that a start or a goal can be sampled on.
    sample_cells: Cells
    goal_cells: Cells  # Where the robot has arrived, if the goal is given.
    samples_goal: bool
    nearest: float  # The shortest path between a start and a goal, fitted to a small room.
    longest: float  # Roughly the longest path in the world, or a length beyond any that is sampled.


def _area(world: World, clearances: Clearances) -> Doubles:
    if world.area:
        return np.sort(np.array(world.area), axis=0)
    corners = extent(world)
    # Obstacles that span too little for a whole episode are driven around, and not among.
    is_small = math.dist(*corners) < clearances.nearest + 2 * clearances.turning_room
    return grown(corners, clearances.nearest if is_small else 0.0)


def _grid_around(world: World, clearances: Clearances, area: Doubles) -> ClearanceGrid:
    """Cover the whole world if possible, since a part of it may not show what is indoors."""
    given = np.vstack([area, *world.starts, *filter(None, [world.goal.at])])
    for points in (np.vstack([given, extent(world)]), given):
        corners = np.array([points.min(axis=0), points.max(axis=0)])
        corners = grown(corners, clearances.turning_room + clearances.passage + 4 * _CELL)
        if np.ptp(corners, axis=0).prod() <= MAX_AREA:
            horizon = max(clearances.turning_room, WIDEST_DOOR / 2) + _CELL
            return build_clearance_grid(world, corners, _CELL, horizon)
    raise InputError(
        f"area: starts and goals are sampled in at most {MAX_AREA:,} square metres; "
        "give a smaller area, or give starts and goal.at"
    )


def _farthest(places: SamplingArea, clearances: Clearances, sources: Cells) -> tuple[int, float]:
    """The roomy cell with the longest path from `sources`, and that path's length."""
    grid = places.grid
    count = flood(grid, sources, clearances.passage, math.ceil(2 * clearances.farthest / grid.cell))
    sample_cells = grid.reached[:count][places.can_sample[grid.reached[:count]]]
    found = (
        (int(sample_cells[-1]), grid.cell * int(grid.rings[sample_cells[-1]]))
        if len(sample_cells)
        else (0, 0.0)
    )
    reset_flood(grid, count)
    return found


def _longest_paths(places: SamplingArea, world: World, clearances: Clearances) -> list[float]:
    """The longest path from each given start or the given goal, else across the largest room."""
    grid = places.grid
    if world.goal.at:
        return [clearances.goal_distance + _farthest(places, clearances, places.goal_cells)[1]]
    if world.starts:
        discs = (grid.reached[: cells_around(grid, *at, clearances.passage)] for at in world.starts)
        return [clearances.passage + _farthest(places, clearances, disc)[1] for disc in discs]
    if not len(places.sample_cells):
        return [0.0]
    # The cell farthest from any other is one end of the longest path, or nearly so.
    tried = places.sample_cells[np.linspace(0, len(places.sample_cells) - 1, 7).astype(int)[1::2]]
    ends = [_farthest(places, clearances, cell) for cell in tried[:, None]]
    end, _ = max(ends, key=lambda found: found[1])
    return [_farthest(places, clearances, np.array([end], np.int32))[1]]


@functools.lru_cache(maxsize=2)
def find_sampling_area(world: World, clearances: Clearances) -> SamplingArea:
    if not world.is_sampled or world.random:
        grid = ClearanceGrid(0.0, 0.0, _CELL, 1, np.zeros(0, np.float32), *flood_scratch(0))
        can_sample = np.zeros(0, np.bool_)
        return SamplingArea(grid, can_sample, _NO_CELLS, _NO_CELLS, False, clearances.nearest, 0.0)
    area = _area(world, clearances)
    grid = _grid_around(world, clearances, area)
    x, y = cell_centres(grid)
    in_area = (area[0, 0] <= x) & (x <= area[1, 0]) & (area[0, 1] <= y) & (y <= area[1, 1])
    if not (world.starts or world.goal.at):  # A given end already says which side is meant.
        from oa_rl_core.worlds.buildings import indoor_cells  # noqa: PLC0415  SciPy is slow.

        indoors = in_area & indoor_cells(grid, world.map, clearances)
        in_area = indoors if indoors.any() else in_area
    can_sample = in_area & (grid.gaps >= clearances.turning_room)
    at, radius = world.goal.at, clearances.goal_distance
    goal_cells = arrival_cells(grid, world, clearances, radius) if at else _NO_CELLS
    sample_cells = np.flatnonzero(can_sample).astype(np.int32)
    places = SamplingArea(
        grid, can_sample, sample_cells, goal_cells, not at, clearances.nearest, 0.0
    )
    lengths = _longest_paths(places, world, clearances)
    fitted = max(_SMALL_ROOM_SHARE * min(lengths), clearances.goal_distance + _CELL)
    nearest = clearances.nearest if world.distance else min(clearances.nearest, fitted)
    return places._replace(nearest=nearest, longest=max(lengths))


def sampled_distances(task: TaskConfig) -> tuple[float, float]:
    """The range of path lengths in a world whose starts or goals are sampled."""
    clearances = clearances_of(task)
    places = find_sampling_area(task.world, clearances)
    longest = clearances.farthest if task.world.random else min(clearances.farthest, places.longest)
    return round(places.nearest, 2), round(max(places.nearest, longest), 2)


def build_sampling_area(world: World, clearances: Clearances) -> SamplingArea:
    places = find_sampling_area(world, clearances)
    reached, rings = flood_scratch(len(places.grid.gaps))
    return places._replace(grid=places.grid._replace(reached=reached, rings=rings))


@compiled
def _other_end(
    places: SamplingArea, clearances: Clearances, disc: tuple[float, float, float], streams: Streams
) -> tuple[float, float]:
    grid, sources = places.grid, places.goal_cells
    length = between(streams, Stream.WORLD, places.nearest, clearances.farthest)
    if places.samples_goal:
        sources = grid.reached[: cells_around(grid, *disc)]
    count = flood(grid, sources, clearances.passage, math.floor((length - disc[2]) / grid.cell))
    first, shortest = 0, places.nearest - 2 * grid.cell
    while first < count and disc[2] + grid.rings[grid.reached[first]] * grid.cell < shortest:
        first += 1
    reset_flood(grid, count)
    for _ in range(_TRIES_FOR_AN_END if first < count else 0):
        index = grid.reached[first + below(streams, Stream.WORLD, count - first)]
        x, y = centre_of(grid, index)
        min_apart = max(clearances.goal_distance, clearances.goal_radius + clearances.turning_room)
        if places.can_sample[index] and math.hypot(x - disc[0], y - disc[1]) > min_apart:
            return x, y
    return math.nan, math.nan


@compiled
def sample_places(
    places: SamplingArea,
    clearances: Clearances,
    starts: Doubles,
    goal: Doubles,
    streams: Streams,
    tries: int,
) -> tuple[float, float]:
    """Sample whichever of start and goal is not given. Return the start, or NaN on failure."""
    for _ in range(tries if len(places.sample_cells) else 0):
        if not places.samples_goal:
            disc = goal[0], goal[1], clearances.goal_distance
        elif len(starts):
            start = starts[below(streams, Stream.WORLD, len(starts))]
            disc = start[0], start[1], clearances.passage
        else:
            index = places.sample_cells[below(streams, Stream.WORLD, len(places.sample_cells))]
            x, y = centre_of(places.grid, index)
            disc = x, y, clearances.passage
        x, y = _other_end(places, clearances, disc, streams)
        if math.isnan(x):
            continue
        if not places.samples_goal:
            return x, y
        goal[0], goal[1] = x, y
        return disc[0], disc[1]
    return math.nan, math.nan
