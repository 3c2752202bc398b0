"""A world as compiled code sees it: upright circles and wall segments, in groups."""

import functools
from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Doubles, Integers
from oa_rl_core.config.outlines import edges
from oa_rl_core.config.world import Cylinder, World
from oa_rl_core.geometry import Frame, to_local
from oa_rl_core.jit import compiled
from oa_rl_core.simulation.groups import UNINDEXED, group_shapes

GOAL = 0  # The goal object's index among the circles.
_MOST_UNINDEXED = 16  # So few shapes are quicker to test one by one.


class Scene(NamedTuple):
    circles: Doubles  # Rows of x, y, radius, height.
    walls: Doubles  # Rows of ax, ay, bx, by, height. The solid lies to the left of a to b.
    bounds: Doubles  # For each group: x, y, radius.
    members: Integers  # For each group: the start and end of its circles, then of its walls.


class Circle(NamedTuple):
    x: float
    y: float
    radius: float
    height: float


class Wall(NamedTuple):
    ax: float
    ay: float
    bx: float
    by: float
    height: float


def unindexed_scene(circles: Doubles, walls: Doubles) -> Scene:
    """Build a scene without a spatial index, which is quick to do."""
    members = np.array([[0, len(circles), 0, len(walls)]], np.int64)
    return Scene(circles, walls, np.zeros((1, 3)), members)


def _indexed_scene(goal: Doubles, circles: Doubles, walls: Doubles) -> Scene:
    ends = np.vstack([circles[:, [0, 1, 0, 1]], walls[:, :4]]).reshape(-1, 2, 2)
    order, leaf_edges, bounds = group_shapes(ends, np.append(circles[:, 2], np.zeros(len(walls))))
    is_circle = order < len(circles)
    circles_before = np.append(0, np.cumsum(is_circle))[leaf_edges]
    circle_edges, wall_edges = GOAL + 1 + circles_before, leaf_edges - circles_before
    leaves = np.column_stack([circle_edges[:-1], circle_edges[1:], wall_edges[:-1], wall_edges[1:]])
    return Scene(
        np.vstack([goal, circles[order[is_circle]]]),
        walls[order[~is_circle] - len(circles)],
        np.vstack([np.zeros(3), bounds]),
        np.vstack([(GOAL, GOAL + 1, 0, 0), np.zeros((len(leaves) - 1, 4), np.int64), leaves]),
    )


@functools.lru_cache(maxsize=4)
def _fixed_scene(world: World) -> Scene:
    goal = np.array([*(world.goal.at or (0, 0)), world.goal.radius, world.goal.height])
    round_rows, wall_rows = [], []
    for shape in world.obstacles:
        if isinstance(shape, Cylinder):
            round_rows.append((*shape.at, shape.radius, shape.height))
        else:
            wall_rows += [(*a, *b, shape.height) for a, b in edges(shape.outline)]
    circles = np.array(round_rows, np.float64).reshape(-1, 4)
    walls = np.array(wall_rows, np.float64).reshape(-1, 5)
    if world.map:
        walls = np.vstack([walls, np.insert(world.map.walls(), 4, world.map.height, axis=1)])
    if len(circles) + len(walls) > _MOST_UNINDEXED:
        return _indexed_scene(goal, circles, walls)
    return unindexed_scene(np.vstack([goal, circles]), walls)


def build_scene(world: World, has_goal_object: bool = True) -> Scene:
    """The walls of a fixed world are shared. A random one gets empty rows for its obstacles."""
    circles, walls, bounds, members = _fixed_scene(world)
    spare = world.random.count[1] if world.random else 0
    walls = np.zeros((4 * spare, 5)) if spare else walls
    members = members.copy()
    members[UNINDEXED, 0] = GOAL if has_goal_object else GOAL + 1
    return Scene(np.pad(circles, ((0, spare), (0, 0))), walls, bounds, members)


@compiled
def bound_from(frame: Frame, scene: Scene, group: int) -> tuple[float, float, float]:
    """The centre, in the coordinates of `frame`, and radius of a circle around a group."""
    x, y = to_local(frame, scene.bounds[group, 0], scene.bounds[group, 1])
    return x, y, scene.bounds[group, 2]


@compiled
def circles_in(scene: Scene, group: int) -> range:
    return range(scene.members[group, 0], scene.members[group, 1])


@compiled
def walls_in(scene: Scene, group: int) -> range:
    return range(scene.members[group, 2], scene.members[group, 3])


@compiled
def circle_from(frame: Frame, scene: Scene, index: int) -> Circle:
    """A circle in the coordinates of `frame`."""
    row = scene.circles[index]
    x, y = to_local(frame, row[0], row[1])
    return Circle(x, y, row[2], row[3])


@compiled
def wall_from(frame: Frame, scene: Scene, index: int) -> Wall:
    """A wall in the coordinates of `frame`."""
    row = scene.walls[index]
    ax, ay = to_local(frame, row[0], row[1])
    bx, by = to_local(frame, row[2], row[3])
    return Wall(ax, ay, bx, by, row[4])
