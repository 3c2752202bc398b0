"""The navigate task's caves and Jackal, in the forms that other simulators take."""

import numpy as np
import shapely

from oa_rl_core.config.robot import Robot
from oa_rl_core.config.run import load_config
from oa_rl_core.config.world import Cylinder, World
from oa_rl_core.task.navigate.batch import build_simulation
from oa_rl_core.worlds.sampler import episode_world

SETTINGS = {"robot": "jackal", "world": {"generate": ["caves"]}}
TASK = load_config(task="navigate", **SETTINGS)


def training_robot() -> Robot:
    """With the beams that training casts, which are fewer and shorter than the profile's."""
    beams = build_simulation(TASK).beams
    laser = TASK.robot.laser.with_changes(beams=len(beams.bins), range_max=float(beams.range_max))
    return TASK.robot.model_copy(update={"laser": laser})


def caves(count: int) -> list[World]:
    """Each has one start and one goal."""
    return [episode_world(TASK, 0, number) for number in range(count)]


def clumps(cave: World) -> list[shapely.Polygon]:
    """The walls, and the posts as squares that merge, which leaves a peer few edges to test."""
    posts = [shape for shape in cave.obstacles if isinstance(shape, Cylinder)]
    walls = [shapely.Polygon(s.outline) for s in cave.obstacles if not isinstance(s, Cylinder)]
    squares = [shapely.Point(p.at).buffer(1.001 * p.radius, cap_style="square") for p in posts]
    return [*walls, *shapely.get_parts(shapely.union_all(squares).simplify(0.005))]


def irsim_obstacles(cave: World) -> list[dict]:
    """As one object, which IR-SIM steps faster than many."""
    outlines = (shapely.get_coordinates(clump.exterior)[:-1].tolist() for clump in clumps(cave))
    parts = [{"name": "polygon", "vertices": outline} for outline in outlines]
    return [{"shape": {"name": "compound", "parts": parts}, "state": [0, 0, 0]}]


def grids(worlds: list[World], cell: float) -> np.ndarray:
    """Occupancy by world, row and column, in squares that hold the largest world."""
    solids = [shapely.union_all(clumps(cave)) for cave in worlds]
    centres = np.arange(cell / 2, shapely.total_bounds(solids).max() + cell, cell)
    x, y = np.meshgrid(centres, centres)
    # A wall is thinner than a cell, and could pass between the centres.
    return np.array([shapely.contains_xy(solid.buffer(cell / 4), x, y) for solid in solids])
