"""Turn a world's moving obstacles into the plan that moves them, and check that they fit."""

import functools
import math

import numpy as np

from oa_rl_core.arrays import Doubles
from oa_rl_core.config.outlines import edges
from oa_rl_core.config.world import MovingGroup, World
from oa_rl_core.errors import InputError, naming
from oa_rl_core.simulation.crowd import GROUP_COLUMNS, WALL_GAP, CrowdPlan, free_share
from oa_rl_core.worlds import clearance_grid as grids

_PLACES = 400  # At which a group's members may start.
_CELL, _MOST_CELLS = 0.3, 100_000
_OPEN_GROUND = 2.0  # Metres around the starts and the goal, in a world that has nothing else.


def _area(world: World, group: MovingGroup) -> Doubles:
    if corners := group.area or world.area:
        return np.sort(np.array(corners), axis=0)
    is_bare = not (world.obstacles or world.map)
    return grids.grown(grids.extent(world), _OPEN_GROUND * is_bare)


def _free_places(world: World, area: Doubles, radius: float) -> Doubles:
    cell = max(_CELL, math.sqrt(np.ptp(area, axis=0).prod() / _MOST_CELLS))
    grid = grids.build_clearance_grid(world, grids.grown(area, cell), cell, radius + 0.2)
    centres = np.column_stack(grids.cell_centres(grid))
    places = centres[(grid.gaps > radius + 2 * WALL_GAP) & (centres <= area[1] + 1e-9).all(axis=1)]
    if not len(places):
        raise InputError(f"no place has room for a radius of {radius:g} m; lower it, or give area")
    return np.random.default_rng(0).permutation(places)[:_PLACES]


def _checked_waypoints(world: World, group: MovingGroup) -> Doubles:
    scene, radius = grids.obstacle_scene(world), group.radius[1]
    for start, end in edges(group.waypoints):
        if not grids.gap_at(world, *start, 1.0) or free_share(scene, start, end, radius) < 1:
            raise InputError(
                f"waypoints: the line from {list(start)} to {list(end)} passes within "
                f"{radius + WALL_GAP:g} m of an obstacle; move a waypoint, or add one between them"
            )
    return np.array(group.waypoints)


@functools.lru_cache(maxsize=2)
def plan_crowd(world: World) -> CrowdPlan:
    groups, points = [], np.zeros((0, 2))
    for number, group in enumerate(world.moving):
        area = _area(world, group)
        with naming(f"moving.{number}"):
            if group.waypoints:
                own = _checked_waypoints(world, group)
            else:
                own = _free_places(world, area, group.radius[1])
        flags, rows = (group.kind == "person", bool(group.waypoints)), len(points)
        limits = *group.count, *group.radius, *group.speed, *area.T.flat
        groups.append((*flags, *limits, rows, rows + len(own)))
        points = np.vstack([points, own])
    return CrowdPlan(np.array(groups, np.float64).reshape(-1, GROUP_COLUMNS), points)
