"""A world as compiled code sees it: upright circles and wall segments."""

from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Doubles
from oa_rl_core.config.outlines import edges
from oa_rl_core.config.world import Cylinder, World
from oa_rl_core.geometry import Frame, to_local
from oa_rl_core.jit import compiled

GOAL = 0  # The goal object's index among the circles.


class Scene(NamedTuple):
    circles: Doubles  # Rows of x, y, radius, height.
    walls: Doubles  # Rows of ax, ay, bx, by, height. The solid lies to the left of a to b.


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


def build_scene(world: World) -> Scene:
    circles, walls = [], []
    for shape in world.shapes:
        if isinstance(shape, Cylinder):
            circles.append((*shape.at, shape.radius, shape.height))
        else:
            walls += [(*a, *b, shape.height) for a, b in edges(shape.outline)]
    return Scene(np.array(circles, np.float64), np.array(walls, np.float64).reshape(-1, 5))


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
