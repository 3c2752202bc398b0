"""The worlds and goals that navigators train with, each searched once and shared by all robots."""

import functools
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oa_rl_core.arrays import Doubles, Integers, Singles
from oa_rl_core.config.settings import Point
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.config.world import World
from oa_rl_core.geometry import Frame
from oa_rl_core.jit import compiled
from oa_rl_core.planning.distance_field import (
    AT_GOAL,
    EVERYWHERE,
    MOVES,
    DistanceField,
    build_field,
    search,
)
from oa_rl_core.planning.occupancy import block_rim
from oa_rl_core.planning.route import CELL, CostRule, RouteMap, cost_rule, fill_costs, route_map_of
from oa_rl_core.simulation.crowd import CrowdPlan
from oa_rl_core.simulation.scene import Scene
from oa_rl_core.streams import Stream, Streams, below
from oa_rl_core.worlds.clearance_grid import (
    ClearanceGrid,
    build_clearance_grid,
    cell_centres,
    extent,
    flood_scratch,
    obstacle_scene,
    path_lengths,
)
from oa_rl_core.worlds.clearances import clearances_of
from oa_rl_core.worlds.crowd_plans import plan_crowd
from oa_rl_core.worlds.generators import generate
from oa_rl_core.worlds.sampler import episode_world

_GENERATED_WORLDS, _GOALS_IN_EACH = 320, 2
_MOST_GOALS, _MOST_CELLS = 256, 60_000_000  # In a given world.
_MOST_STARTS = 1000  # For each goal.
_TRAINING_WORLDS = 2**40  # Seeds them apart from the worlds that an evaluation generates.
_GENERATED_DISTANCE = (0.6, 12.0)
_TIGHTEST_TRAINED = 0.05  # Metres to spare on each side.
_TIGHT, _MOVES_AHEAD, _TIGHT_WEIGHT = 0.13, 16, 6.0
SURROUNDINGS = 2.0  # Metres around a world's obstacles in which a route may run.


class RoutePool(NamedTuple):
    """The arrays of all worlds, end to end. A row of `spans` says which parts a goal uses."""

    circles: Doubles
    walls: Doubles
    bounds: Doubles
    members: Integers
    distances: Singles
    moves: NDArray[np.int8]
    starts: Doubles
    groups: Doubles
    points: Doubles
    spans: Integers  # For each goal and each array above, the first row and one past the last.
    grids: Doubles  # For each goal: the grid's x, y and columns, and the goal's x and y.


@compiled
def scene_of(pool: RoutePool, goal: int) -> Scene:
    span = pool.spans[goal]
    return Scene(
        pool.circles[span[0, 0] : span[0, 1]],
        pool.walls[span[1, 0] : span[1, 1]],
        pool.bounds[span[2, 0] : span[2, 1]],
        pool.members[span[3, 0] : span[3, 1]],
    )


@compiled
def routes_of(pool: RoutePool, goal: int) -> RouteMap:
    first, end, grid = pool.spans[goal, 4, 0], pool.spans[goal, 4, 1], pool.grids[goal]
    distances, moves = pool.distances[first:end], pool.moves[first:end]
    return RouteMap(
        grid[0],
        grid[1],
        int(grid[2]),
        distances,
        moves,
        grid[3],
        grid[4],
        Frame(0.0, 0.0, 1.0, 0.0),
    )


@compiled
def crowd_plan_of(pool: RoutePool, goal: int) -> CrowdPlan:
    span = pool.spans[goal]
    return CrowdPlan(pool.groups[span[7, 0] : span[7, 1]], pool.points[span[8, 0] : span[8, 1]])


@compiled
def other_goal(pool: RoutePool, goal: int) -> int:
    """The other goal in the same generated world, or this one if it has none."""
    for other in (goal - 1, goal + 1):
        if 0 <= other < len(pool.spans) and pool.spans[other, 0, 0] == pool.spans[goal, 0, 0]:
            return other
    return goal


@compiled
def sample_start(pool: RoutePool, goal: int, streams: Streams) -> tuple[float, float]:
    first, end = pool.spans[goal, 6, 0], pool.spans[goal, 6, 1]
    row = first + below(streams, Stream.START, end - first)
    return pool.starts[row, 0], pool.starts[row, 1]


def corners_around(
    world: World, *places: Point, margin: float = SURROUNDINGS
) -> tuple[Point, Point]:
    points = np.vstack([extent(world), *places])
    (left, bottom), (right, top) = points.min(axis=0) - margin, points.max(axis=0) + margin
    return (left, bottom), (right, top)


@functools.lru_cache(maxsize=2)
def mapped_gaps(world: World | None, rule: CostRule, low: Point, high: Point) -> ClearanceGrid:
    """Cells lie at whole multiples of their size, so that all grids of one world agree."""
    corners = CELL * np.array([np.floor(np.divide(low, CELL)), np.ceil(np.divide(high, CELL))])
    if world:
        grid = build_clearance_grid(world, corners, CELL, rule.horizon)
    else:
        columns, rows = np.rint(np.ptp(corners, axis=0) / CELL).astype(int) + 1
        gaps = np.full(rows * columns, rule.horizon, np.float32)
        grid = ClearanceGrid(
            float(corners[0, 0]), float(corners[0, 1]), CELL, int(columns), gaps, *flood_scratch(0)
        )
    block_rim(grid.gaps.reshape(-1, grid.columns))
    return grid


def _field_over(grid: ClearanceGrid, rule: CostRule, prefers_room: bool) -> DistanceField:
    fill_costs(rule, grid.gaps, costs := np.empty_like(grid.gaps))
    if not prefers_room:
        is_passable = grid.gaps >= rule.least_gap + _TIGHTEST_TRAINED
        costs[is_passable] = np.minimum(costs[is_passable], 2)
    return build_field(grid.x, grid.y, CELL, grid.columns, costs)


def _tight_ahead(
    field: DistanceField, is_tight: NDArray[np.bool_], cells: Integers
) -> NDArray[np.bool_]:
    """Whether the route from each of the cells soon passes a tight place."""
    steps, found = np.array(MOVES) @ (field.columns, 1), np.zeros(len(cells), np.bool_)
    for _ in range(_MOVES_AHEAD):
        moves = field.moves[cells]
        cells = np.where(moves == AT_GOAL, cells, cells - steps[moves])
        found |= is_tight[cells]
    return found


def _training_starts(
    field: DistanceField, is_tight: NDArray[np.bool_], cells: Integers, rng: np.random.Generator
) -> Integers:
    """Tight places are rare and are where a navigator fails, so more episodes begin before one."""
    weights = np.where(_tight_ahead(field, is_tight, cells), _TIGHT_WEIGHT, 1.0)
    return rng.choice(cells, _MOST_STARTS, p=weights / weights.sum())


class _Goal(NamedTuple):
    scene: Scene
    routes: RouteMap
    starts: Doubles
    crowd: CrowdPlan


def _goals_in(task: TaskConfig, world: World, rng: np.random.Generator) -> Iterator[_Goal]:
    rule = cost_rule(task.robot)
    clearances = clearances_of(task)
    is_generated = bool(task.world.generate)
    grid = mapped_gaps(
        world, rule, *corners_around(world, margin=0.1 if is_generated else SURROUNDINGS)
    )
    centres = np.column_stack(cell_centres(grid))
    is_roomy = grid.gaps >= min(clearances.turning_room, rule.horizon)
    if is_generated:
        goals = rng.permutation(centres[is_roomy])[:_GOALS_IN_EACH]
        nearest, farthest = _GENERATED_DISTANCE
    else:
        count = 1 if world.goal.at else min(_MOST_GOALS, _MOST_CELLS // len(grid.gaps) + 1)
        sampled = (episode_world(task, _TRAINING_WORLDS, n).goal.at for n in range(count))
        goals = np.array([world.goal.at] if world.goal.at else list(sampled))
        nearest, farthest = _GENERATED_DISTANCE[0], clearances.farthest
    for number, (x, y) in enumerate(goals.tolist()):
        # A navigator without a map meets tight gaps, so half of these routes do not avoid them.
        field = _field_over(grid, rule, prefers_room=not (is_generated and number % 2))
        search(field, (x, y), EVERYWHERE)
        aside = np.maximum(np.abs(centres[:, 0] - x), np.abs(centres[:, 1] - y))
        around_goal = np.flatnonzero(aside <= 3 * CELL).astype(np.int32)
        lengths = path_lengths(grid, around_goal, clearances.passage)
        fits = (
            is_roomy & (nearest <= lengths) & (lengths <= farthest) & np.isfinite(field.distances)
        )
        if not world.starts and fits.sum() < (20 if is_generated else 1):
            continue
        is_tight = grid.gaps < rule.least_gap + _TIGHT
        starts = (
            np.array(world.starts)
            if world.starts
            else centres[_training_starts(field, is_tight, np.flatnonzero(fits), rng)]
        )
        routes = route_map_of(field, (x, y))
        yield _Goal(obstacle_scene(world), routes, starts, plan_crowd(world))


@functools.lru_cache(maxsize=2)
def build_route_pool(task: TaskConfig) -> RoutePool:
    """It does not depend on a run's seed, which chooses among its goals and starts."""
    rng, worlds = np.random.default_rng(_TRAINING_WORLDS), [task.world]
    if task.world.generate:
        numbers = range(_GENERATED_WORLDS)
        worlds = [generate(task.world, task.robot, _TRAINING_WORLDS, n) for n in numbers]
    elif task.world.random:
        worlds = [episode_world(task, _TRAINING_WORLDS, n) for n in range(_GENERATED_WORLDS)]
    goals = list(itertools.chain.from_iterable(_goals_in(task, world, rng) for world in worlds))
    parts = [
        (*goal.scene, goal.routes.distances, goal.routes.moves, goal.starts, *goal.crowd)
        for goal in goals
    ]
    arrays, spans = [], []
    for column in zip(*parts, strict=True):
        distinct = {id(array): array for array in column}  # A world's goals share its scene.
        ends = dict(zip(distinct, itertools.accumulate(map(len, distinct.values())), strict=True))
        arrays.append(np.concatenate(list(distinct.values())))
        spans.append([(ends[id(array)] - len(array), ends[id(array)]) for array in column])
    grids = np.array([(*goal.routes[:3], *goal.routes[-3:-1]) for goal in goals], np.float64)
    return RoutePool._make([*arrays, np.array(spans).transpose(1, 0, 2).copy(), grids])
