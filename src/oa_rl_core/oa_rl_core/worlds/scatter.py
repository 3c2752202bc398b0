"""Scatter obstacles between a start and the goal, around a route that is kept clear.

The route is sampled first: from the start to a bend beside the straight line, and on to the goal.
An obstacle is sampled again until it leaves that route, and the robot's first turn, free.
"""

import math
from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Doubles, Integers
from oa_rl_core.config.world import Box, Cylinder, Scatter
from oa_rl_core.geometry import Frame, distance_to_segment, to_world
from oa_rl_core.jit import compiled
from oa_rl_core.streams import Stream, Streams, below, between
from oa_rl_core.worlds.clearances import Clearances

_SMALLEST_POOL = 32
_TRIES_FOR_AN_OBSTACLE = 60
_BEND_ALONG = (0.4, 0.65)  # Fractions of the distance from the goal to the start.
_BEND_ASIDE = (0.25, 0.5)
_BEYOND_THE_ENDS = 0.5  # Metres behind the goal and the start that obstacles also fall on.


def shape_pool(scatter: Scatter | None) -> list[Cylinder | Box]:
    """The shapes that obstacles are picked from. Gazebo can move a model, but not resize it."""
    if not scatter:
        return []
    pool: list[Cylinder | Box] = []
    for index in range(max(_SMALLEST_POOL, 2 * scatter.count[1])):
        # Multiples of irrational numbers fill each range evenly, whatever the pool's size.
        length, width, height = (
            round(low + (high - low) * ((index + 1) * math.sqrt(prime) % 1), 3)
            for prime, (low, high) in ((2, scatter.size), (3, scatter.size), (5, scatter.height))
        )
        if scatter.shapes[index % len(scatter.shapes)] == "box":
            pool.append(Box(at=(0, 0), size=(length, width), height=height))
        else:
            pool.append(Cylinder(at=(0, 0), radius=length / 2, height=height))
    return pool


class ObstacleSampler(NamedTuple):
    fewest: int
    most: int  # 0 in a world that is not random.
    in_the_way: int
    spread: float
    sizes: Doubles  # For each shape of the pool: its bounding radius, length, width and height.
    # This episode's obstacles.
    placed: Integers  # How many.
    picked: Integers  # The pool's indices, those in use first.
    poses: Doubles  # Rows of x, y, yaw.


def build_obstacle_sampler(scatter: Scatter | None) -> ObstacleSampler:
    sizes = [
        (math.hypot(*shape.size) / 2, *shape.size, shape.height)
        if isinstance(shape, Box)
        else (shape.radius, 0, 0, shape.height)
        for shape in shape_pool(scatter)
    ]
    fewest, most = scatter.count if scatter else (0, 0)
    return ObstacleSampler(
        fewest,
        most,
        scatter.in_the_way if scatter else 0,
        scatter.spread if scatter else 0.0,
        np.array(sizes, np.float64).reshape(-1, 4),
        np.zeros(1, np.int64),
        np.arange(len(sizes)),
        np.zeros((most, 3)),
    )


class _Route(NamedTuple):
    """With the goal at the origin and the start on the x axis."""

    length: float
    bend_x: float
    bend_y: float


@compiled
def _leaves_clear(route: _Route, clearances: Clearances, x: float, y: float, radius: float) -> bool:
    length, bend_x, bend_y = route
    to_route = min(
        distance_to_segment(x, y, length, 0.0, bend_x, bend_y),
        distance_to_segment(x, y, bend_x, bend_y, 0.0, 0.0),
    )
    return (
        to_route >= radius + clearances.passage
        and (x - length) ** 2 + y**2 >= (radius + clearances.turning_room) ** 2
        and x**2 + y**2 >= (radius + clearances.goal_radius) ** 2
    )


@compiled
def _overlaps_earlier(
    obstacles: ObstacleSampler, index: int, x: float, y: float, radius: float
) -> bool:
    for other in range(index):
        apart = radius + obstacles.sizes[obstacles.picked[other], 0]
        if (x - obstacles.poses[other, 0]) ** 2 + (y - obstacles.poses[other, 1]) ** 2 < apart**2:
            return True
    return False


@compiled
def _place(
    obstacles: ObstacleSampler, index: int, route: _Route, clearances: Clearances, streams: Streams
) -> bool:
    picked = obstacles.picked
    swap = index + below(streams, Stream.WORLD, len(picked) - index)
    picked[index], picked[swap] = picked[swap], picked[index]
    radius, is_in_the_way = obstacles.sizes[picked[index], 0], index < obstacles.in_the_way
    nearest = clearances.goal_distance if is_in_the_way else -_BEYOND_THE_ENDS
    aside = clearances.half_width if is_in_the_way else obstacles.spread
    for _ in range(_TRIES_FOR_AN_OBSTACLE):
        x = between(streams, Stream.WORLD, nearest, route.length + _BEYOND_THE_ENDS)
        y = between(streams, Stream.WORLD, -aside, aside)
        if is_in_the_way and x > route.length:
            continue
        is_clear = _leaves_clear(route, clearances, x, y, radius)
        if is_clear and not _overlaps_earlier(obstacles, index, x, y, radius):
            obstacles.poses[index, 0], obstacles.poses[index, 1] = x, y
            return True
    return False


@compiled
def _place_all(
    obstacles: ObstacleSampler, length: float, clearances: Clearances, streams: Streams
) -> bool:
    side = 2 * below(streams, Stream.WORLD, 2) - 1
    bend_x = length * between(streams, Stream.WORLD, *_BEND_ALONG)
    route = _Route(length, bend_x, side * length * between(streams, Stream.WORLD, *_BEND_ASIDE))
    for index in range(len(obstacles.picked)):
        obstacles.picked[index] = index
    placed = 0
    while placed < obstacles.placed[0] and _place(obstacles, placed, route, clearances, streams):
        placed += 1
    return bool(placed == obstacles.placed[0])


@compiled
def scatter(
    obstacles: ObstacleSampler, clearances: Clearances, goal: Doubles, streams: Streams, tries: int
) -> tuple[float, float]:
    """Sample the obstacles, and return the start; NaN if they did not fit in that many tries."""
    choices = obstacles.most - obstacles.fewest + 1
    obstacles.placed[0] = obstacles.fewest + below(streams, Stream.WORLD, choices)
    for _ in range(tries):
        length = between(streams, Stream.WORLD, clearances.nearest, clearances.farthest)
        if _place_all(obstacles, length, clearances, streams):
            bearing = between(streams, Stream.WORLD, -math.pi, math.pi)
            toward_start = Frame(goal[0], goal[1], math.cos(bearing), math.sin(bearing))
            for pose in obstacles.poses[: obstacles.placed[0]]:
                pose[0], pose[1] = to_world(toward_start, pose[0], pose[1])
                pose[2] = between(streams, Stream.WORLD, -math.pi, math.pi)
            return to_world(toward_start, length, 0.0)
    return math.nan, math.nan
