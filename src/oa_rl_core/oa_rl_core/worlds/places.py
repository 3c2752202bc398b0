"""Draw a start, a goal or both in a fixed world, with a way for the robot between them."""

import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oa_rl_core.arrays import Doubles
from oa_rl_core.config.world import World
from oa_rl_core.errors import InputError
from oa_rl_core.jit import compiled
from oa_rl_core.streams import Stream, Streams, below, between
from oa_rl_core.worlds.floor import Floor, build_floor, centre_of, extent, flood, grown
from oa_rl_core.worlds.needs import Needs

MAX_AREA = 90_000  # Square metres.
_CELL = 0.1
_TRIES_FOR_AN_END = 20


class Places(NamedTuple):
    floor: Floor
    is_roomy: NDArray[np.bool_]  # The cells that a start or a goal can be drawn on.
    roomy: NDArray[np.int32]
    draws_goal: bool


def _area(world: World, needs: Needs) -> Doubles:
    if world.area:
        return np.sort(np.array(world.area), axis=0)
    corners = extent(world)
    # Obstacles that span too little for a whole episode stand in the open, and enclose nothing.
    is_small = math.dist(*corners) < needs.nearest + 2 * needs.turning_room
    return grown(corners, needs.nearest if is_small else 0.0)


@functools.lru_cache(maxsize=2)
def _survey(world: World, needs: Needs) -> Places:
    if not world.changes or world.random:
        floor = Floor(0.0, 0.0, _CELL, 1, *(np.zeros(0, t) for t in (np.float32, np.int32, bool)))
        return Places(floor, floor.is_reached, floor.reached, False)
    area = _area(world, needs)
    points = np.vstack([area, *world.starts, *filter(None, [world.goal.at])])
    rim = needs.turning_room + needs.passage
    corners = grown(np.array([points.min(axis=0), points.max(axis=0)]), rim)
    if np.ptp(corners, axis=0).prod() > MAX_AREA:
        raise InputError(
            f"area: starts and goals are drawn in at most {MAX_AREA:,} square metres; "
            "give a smaller area, or give starts and goal.at"
        )
    floor = build_floor(world, corners, _CELL, needs.turning_room + _CELL)
    rows, columns = np.divmod(np.arange(len(floor.gaps), dtype=np.int32), floor.columns)
    x, y = floor.x + _CELL * columns, floor.y + _CELL * rows
    is_roomy = floor.gaps >= needs.turning_room
    is_roomy &= (area[0, 0] <= x) & (x <= area[1, 0]) & (area[0, 1] <= y) & (y <= area[1, 1])
    return Places(floor, is_roomy, np.flatnonzero(is_roomy).astype(np.int32), not world.goal.at)


def build_places(world: World, needs: Needs) -> Places:
    places = _survey(world, needs)
    reached, is_reached = places.floor.reached.copy(), places.floor.is_reached.copy()
    return places._replace(floor=places.floor._replace(reached=reached, is_reached=is_reached))


@compiled
def _other_end(
    places: Places, needs: Needs, disc: tuple[float, float, float], streams: Streams
) -> tuple[float, float]:
    floor, way = places.floor, between(streams, Stream.WORLD, needs.nearest, needs.farthest)
    first, end = flood(floor, disc, needs.passage, (needs.nearest - 2 * floor.cell, way))
    for _ in range(_TRIES_FOR_AN_END if first < end else 0):
        index = floor.reached[first + below(streams, Stream.WORLD, end - first)]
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
