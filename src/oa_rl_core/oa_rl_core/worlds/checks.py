"""Refuse a world in which the robot cannot start or arrive, before any episode is played in it."""

import functools
import math
from pathlib import Path

import numpy as np

from oa_rl_core.config.task import Rules, TaskConfig
from oa_rl_core.config.world import World
from oa_rl_core.errors import InputError, naming
from oa_rl_core.geometry import Pose
from oa_rl_core.simulation.crowd import crowd_size, empty_crowd, place_crowd
from oa_rl_core.simulation.motion import build_footprint
from oa_rl_core.streams import seed_streams
from oa_rl_core.worlds import clearance_grid as grids
from oa_rl_core.worlds.clearances import Clearances, clearances_of
from oa_rl_core.worlds.crowd_plans import plan_crowd
from oa_rl_core.worlds.places import MAX_AREA, find_sampling_area
from oa_rl_core.worlds.sampler import check_sampling, episode_world

_CELLS = 250_000
_COARSEST_CELL = 0.1  # Metres. A coarser raster would let a path slip through a thin wall.


def _check_given_places(world: World, clearances: Clearances) -> None:
    goal = world.goal.at
    if goal and not grids.gap_at(world, *goal, 1.0):
        raise InputError(f"goal.at: {list(goal)} is inside an obstacle; move it into free space")
    for start in world.starts:
        to_goal = math.dist(start, goal) if goal else math.inf
        to_obstacle = grids.gap_at(world, *start, 2 * clearances.reach)
        gap = min(to_obstacle, to_goal - clearances.goal_radius)
        is_near = to_goal <= clearances.goal_distance
        if is_near and grids.arrives_at(world, clearances, start):
            raise InputError(f"starts: {list(start)} is already at the goal; move it farther off")
        if gap <= clearances.reach:
            raise InputError(
                f"starts: {list(start)} is {gap:.2f} m from an obstacle; "
                f"move it to where the robot has {clearances.reach:.2f} m to face every way"
            )


def _longest_given_path(world: World, clearances: Clearances) -> float:
    """A lower bound on the path length from the farthest start, so no valid world is refused."""
    assert world.goal.at
    straight = world.longest_path - clearances.goal_distance
    corners = grids.grown(grids.extent(world), clearances.goal_distance + 2 * clearances.passage)
    area = np.ptp(corners, axis=0).prod()
    cell = max(min(math.sqrt(area / _CELLS), _COARSEST_CELL), math.sqrt(area / MAX_AREA) / 10)
    slack = cell / math.sqrt(2)
    if slack >= clearances.narrowest:
        return straight
    grid = grids.build_clearance_grid(world, corners, cell, clearances.narrowest)
    goal_cells = grids.arrival_cells(grid, world, clearances, clearances.goal_distance + slack)
    lengths = grids.path_lengths(grid, goal_cells, clearances.narrowest - slack)
    for start in world.starts:
        if math.isinf(length := float(lengths[grids.cell_at(grid, *start)])):
            raise InputError(
                f"goal.at: there is no way to the goal: {list(world.goal.at)} cannot be reached "
                f"from the start {list(start)}; move one of them, or open a way over "
                f"{2 * clearances.narrowest:.2f} m wide"
            )
        straight = max(straight, length / grids.OVERESTIMATE - slack)
    return straight


@functools.lru_cache(maxsize=32)
def _longest_path(world: World, clearances: Clearances) -> float:
    """How far the robot must drive in the longest episode. Refuses a world that has no path."""
    _check_given_places(world, clearances)
    if not world.is_sampled:
        return _longest_given_path(world, clearances)
    check_sampling(world, clearances)
    surveyed = math.inf if world.random else find_sampling_area(world, clearances).longest
    longest = surveyed / grids.OVERESTIMATE
    return min(longest, clearances.farthest) - clearances.goal_distance


def _check_steps_suffice(task: TaskConfig, path_length: float) -> list[str]:
    """A limit below the default cuts episodes short on purpose, so it is only remarked on."""
    top_speed = max(abs(task.robot.velocity(*powers)[0]) for powers in task.actions)
    stride, steps = top_speed * task.rules.decision_period, task.rules.max_steps
    if path_length <= stride * steps:
        return []
    fault = (
        f"rules.max_steps: {steps} actions take this robot at most {stride * steps:.1f} m, and it "
        f"must drive {path_length:.1f} m to arrive; raise it, or bring start and goal closer"
    )
    if path_length > stride * Rules().max_steps:
        raise InputError(fault)
    return [fault]


def _unseen_obstacles(task: TaskConfig) -> list[str]:
    world, laser_height = task.world, task.robot.laser.height
    low = sum(obstacle.height <= laser_height for obstacle in world.obstacles)
    unseen = [f"{low} of the {len(world.obstacles)} obstacles"] if low else []
    if world.map and world.map.height <= laser_height:
        unseen.append("the map's walls")
    if world.random and world.random.height[0] <= laser_height:
        unseen.append("the lowest random obstacles")
    cause = f"they are no higher than its mounting, {laser_height:g} m"
    return [f"The laser cannot see {' or '.join(unseen)}: {cause}"] if unseen else []


def _left_out(task: TaskConfig) -> list[str]:
    """Refuse moving obstacles that cannot move, and remark on those that have no place to start."""
    if not task.world.moving:
        return []
    world, footprint = episode_world(task, 0, 0), build_footprint(task.robot)
    plan, crowd = (
        plan_crowd(world if task.world.generate else task.world),
        empty_crowd(world.most_moving),
    )
    start, scene = Pose(*world.starts[0], 0.0), grids.obstacle_scene(world)
    place_crowd(plan, scene, crowd, seed_streams(0), 0, footprint, start)
    missing = sum(group.count[0] for group in world.moving) - crowd_size(crowd)
    cause = "they have no place to start that is clear of each other and of the robot"
    return [f"{missing} of the moving obstacles are left out: {cause}"] if missing > 0 else []


def check_world(task: TaskConfig, given_as: object = None) -> list[str]:
    """Return warnings for the user. Errors name the world's file, if it was `given_as` one."""
    with naming(f"world: {given_as if isinstance(given_as, str | Path) else task.world.name}"):
        world = episode_world(task, 0, 0) if task.world.generate else task.world
        longest = _longest_path(world, clearances_of(task))
        remarks = _left_out(task) if task.navigates else _check_steps_suffice(task, longest)
    return remarks + _unseen_obstacles(task)
