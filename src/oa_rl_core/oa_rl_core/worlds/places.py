"""Draw a start, a goal or both in a fixed world, with a way for the robot between them."""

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
from oa_rl_core.worlds.floor import (
    Cells,
    Floor,
    arrival_cells,
    build_floor,
    cell_centres,
    cells_around,
    centre_of,
    drain,
    extent,
    flood,
    flood_scratch,
    grown,
)
from oa_rl_core.worlds.needs import Needs, needs_of

MAX_AREA = 90_000  # Square metres.
_CELL = 0.1
_TRIES_FOR_AN_END = 20
_SMALL_ROOM_SHARE = 2 / 3  # Of its longest path: the shortest episode in a small room.
_NO_CELLS = np.zeros(0, np.int32)


class Places(NamedTuple):
    floor: Floor
    is_roomy: NDArray[np.bool_]  # The cells that a start or a goal can be drawn on.
    roomy: Cells
    goal_cells: Cells  # Where the robot has arrived, if the goal is given.
    draws_goal: bool
    nearest: float  # The shortest path between a start and a goal, fitted to a small room.
    longest: float  # About the longest that there is, or a length past any that is sampled.


def _area(world: World, needs: Needs) -> Doubles:
    if world.area:
        return np.sort(np.array(world.area), axis=0)
    corners = extent(world)
    # Obstacles that span too little for a whole episode are driven around, and not among.
    is_small = math.dist(*corners) < needs.nearest + 2 * needs.turning_room
    return grown(corners, needs.nearest if is_small else 0.0)


def _floor_around(world: World, needs: Needs, area: Doubles) -> Floor:
    """It covers the whole world where it can, since a part may not show what is indoors."""
    given = np.vstack([area, *world.starts, *filter(None, [world.goal.at])])
    for points in (np.vstack([given, extent(world)]), given):
        corners = np.array([points.min(axis=0), points.max(axis=0)])
        corners = grown(corners, needs.turning_room + needs.passage)
        if np.ptp(corners, axis=0).prod() <= MAX_AREA:
            return build_floor(world, corners, _CELL, needs.turning_room + _CELL)
    raise InputError(
        f"area: starts and goals are drawn in at most {MAX_AREA:,} square metres; "
        "give a smaller area, or give starts and goal.at"
    )


def _farthest(places: Places, needs: Needs, sources: Cells) -> tuple[int, float]:
    """The roomy cell with the longest path from `sources`, and that path's length."""
    floor = places.floor
    count = flood(floor, sources, needs.passage, math.ceil(2 * needs.farthest / floor.cell))
    roomy = floor.reached[:count][places.is_roomy[floor.reached[:count]]]
    found = (int(roomy[-1]), floor.cell * int(floor.rings[roomy[-1]])) if len(roomy) else (0, 0.0)
    drain(floor, count)
    return found


def _longest_paths(places: Places, world: World, needs: Needs) -> list[float]:
    """From each given start, from a given goal, or else across the largest room."""
    floor = places.floor
    if world.goal.at:
        return [needs.goal_distance + _farthest(places, needs, places.goal_cells)[1]]
    if world.starts:
        discs = (floor.reached[: cells_around(floor, *at, needs.passage)] for at in world.starts)
        return [needs.passage + _farthest(places, needs, disc)[1] for disc in discs]
    if not len(places.roomy):
        return [0.0]
    # The cell farthest from any other is one end of the longest path, or nearly so.
    tried = places.roomy[np.linspace(0, len(places.roomy) - 1, 7).astype(int)[1::2]]
    end, _ = max((_farthest(places, needs, cell) for cell in tried[:, None]), key=lambda f: f[1])
    return [_farthest(places, needs, np.array([end], np.int32))[1]]


@functools.lru_cache(maxsize=2)
def survey(world: World, needs: Needs) -> Places:
    if not world.changes or world.random:
        floor = Floor(0.0, 0.0, _CELL, 1, np.zeros(0, np.float32), *flood_scratch(0))
        return Places(floor, np.zeros(0, np.bool_), _NO_CELLS, _NO_CELLS, False, needs.nearest, 0.0)
    area = _area(world, needs)
    floor = _floor_around(world, needs, area)
    x, y = cell_centres(floor)
    is_roomy = floor.gaps >= needs.turning_room
    is_roomy &= (area[0, 0] <= x) & (x <= area[1, 0]) & (area[0, 1] <= y) & (y <= area[1, 1])
    if not (world.starts or world.goal.at):  # A given end already says which side is meant.
        from oa_rl_core.worlds.buildings import indoor_cells  # noqa: PLC0415  SciPy is slow.

        indoors = is_roomy & indoor_cells(floor, world.map, needs)
        is_roomy = indoors if indoors.any() else is_roomy
    at = world.goal.at
    goal_cells = arrival_cells(floor, world, needs, needs.goal_distance) if at else _NO_CELLS
    roomy = np.flatnonzero(is_roomy).astype(np.int32)
    places = Places(floor, is_roomy, roomy, goal_cells, not at, needs.nearest, 0.0)
    lengths = _longest_paths(places, world, needs)
    fitted = max(_SMALL_ROOM_SHARE * min(lengths), needs.goal_distance + _CELL)
    nearest = needs.nearest if world.distance else min(needs.nearest, fitted)
    return places._replace(nearest=nearest, longest=max(lengths))


def sampled_distances(task: TaskConfig) -> tuple[float, float]:
    """The range of path lengths in a world whose starts or goals are sampled."""
    needs = needs_of(task)
    places = survey(task.world, needs)
    longest = needs.farthest if task.world.random else min(needs.farthest, places.longest)
    return round(places.nearest, 2), round(max(places.nearest, longest), 2)


def build_places(world: World, needs: Needs) -> Places:
    places = survey(world, needs)
    reached, rings = flood_scratch(len(places.floor.gaps))
    return places._replace(floor=places.floor._replace(reached=reached, rings=rings))


@compiled
def _other_end(
    places: Places, needs: Needs, disc: tuple[float, float, float], streams: Streams
) -> tuple[float, float]:
    floor, way = places.floor, between(streams, Stream.WORLD, places.nearest, needs.farthest)
    sources = (
        floor.reached[: cells_around(floor, *disc)] if places.draws_goal else places.goal_cells
    )
    count = flood(floor, sources, needs.passage, math.floor((way - disc[2]) / floor.cell))
    first, shortest = 0, places.nearest - 2 * floor.cell
    while first < count and disc[2] + floor.rings[floor.reached[first]] * floor.cell < shortest:
        first += 1
    drain(floor, count)
    for _ in range(_TRIES_FOR_AN_END if first < count else 0):
        index = floor.reached[first + below(streams, Stream.WORLD, count - first)]
        x, y = centre_of(floor, index)
        apart = math.hypot(x - disc[0], y - disc[1])
        if places.is_roomy[index] and apart > max(
            needs.goal_distance, needs.goal_radius + needs.turning_room
        ):
            return x, y
    return math.nan, math.nan


@compiled
def draw_places(
    places: Places, needs: Needs, starts: Doubles, goal: Doubles, streams: Streams, tries: int
) -> tuple[float, float]:
    """Draw what is not given, and return the start; NaN if that many tries found no way."""
    for _ in range(tries if len(places.roomy) else 0):
        if not places.draws_goal:
            disc = goal[0], goal[1], needs.goal_distance
        elif len(starts):
            start = starts[below(streams, Stream.WORLD, len(starts))]
            disc = start[0], start[1], needs.passage
        else:
            index = places.roomy[below(streams, Stream.WORLD, len(places.roomy))]
            x, y = centre_of(places.floor, index)
            disc = x, y, needs.passage
        x, y = _other_end(places, needs, disc, streams)
        if math.isnan(x):
            continue
        if not places.draws_goal:
            return x, y
        goal[0], goal[1] = x, y
        return disc[0], disc[1]
    return math.nan, math.nan
