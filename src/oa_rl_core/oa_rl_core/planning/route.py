"""A route: the path that a distance field gives, from where the robot is to the goal."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oa_rl_core.arrays import Doubles, Singles
from oa_rl_core.config.robot import Robot
from oa_rl_core.geometry import SAME_FRAME, Frame, to_local, to_world
from oa_rl_core.jit import compiled
from oa_rl_core.planning.distance_field import AT_GOAL, MOVES, DistanceField

CELL = 0.1  # Metres.
_LEAST_GAP = 0.125  # With any less, a step of the search could jump a thin wall.
_TIGHT_BAND, _TIGHT_COST = 0.1, 40.0
_COMFORTABLE_BAND, _CROWDED_COST = 0.45, 2.0
_SEARCHED_CELLS = 4  # To each side, for a robot that stands where no route may pass.


class CostRule(NamedTuple):
    least_gap: float  # From the route to an obstacle, in metres.
    horizon: float  # The gap from which a metre costs 1.


def cost_rule(robot: Robot) -> CostRule:
    least_gap = max(robot.half_width + 0.01, _LEAST_GAP)
    return CostRule(least_gap, least_gap + _COMFORTABLE_BAND)


@compiled
def cost_of(rule: CostRule, gap: float) -> float:
    """The cost of a metre at that gap from obstacles. It keeps a route to the middle of a door."""
    spare = gap - rule.least_gap
    if spare < 0:
        return math.inf
    crowded, tight = max(0.0, 1 - spare / _COMFORTABLE_BAND), max(0.0, 1 - spare / _TIGHT_BAND)
    return 1 + _CROWDED_COST * crowded**2 + _TIGHT_COST * tight


@compiled
def fill_costs(rule: CostRule, gaps: Singles, costs: Singles) -> None:
    for index in range(len(gaps)):
        costs[index] = cost_of(rule, gaps[index])


class RouteMap(NamedTuple):
    """The result of a search, which is all that following it needs."""

    x: float  # Of the first cell's centre.
    y: float
    columns: int
    distances: Singles
    moves: NDArray[np.int8]  # The move by which the search reached each cell.
    goal_x: float
    goal_y: float
    poses: Frame  # On this grid, the frame in which `follow_route` takes and gives places.


def route_map_of(field: DistanceField, goal: tuple[float, float]) -> RouteMap:
    return RouteMap(
        field.x, field.y, field.columns, field.distances, field.moves, *goal, SAME_FRAME
    )


@compiled
def centre_of(routes: RouteMap, index: int) -> tuple[float, float]:
    row, column = divmod(index, routes.columns)
    return routes.x + column * CELL, routes.y + row * CELL


@compiled
def entry_cell(routes: RouteMap, x: float, y: float) -> int:
    """The cell at which a robot joins its route, or -1 if the search reached none near it."""
    column, row = math.floor((x - routes.x) / CELL), math.floor((y - routes.y) / CELL)
    best, least, rows = -1, math.inf, len(routes.distances) // routes.columns
    for ring in range(_SEARCHED_CELLS):
        for r in range(max(row - ring, 0), min(row + ring + 2, rows)):
            for c in range(max(column - ring, 0), min(column + ring + 2, routes.columns)):
                aside = math.sqrt((routes.x + c * CELL - x) ** 2 + (routes.y + r * CELL - y) ** 2)
                distance = routes.distances[r * routes.columns + c] + aside
                # Farther out the nearest wins, because a better cell may lie behind a wall.
                cost = aside if ring and distance < math.inf else distance
                if cost < least:
                    best, least = r * routes.columns + c, cost
        if best >= 0:
            break
    return best


@compiled
def next_cell(routes: RouteMap, index: int) -> int:
    """One move nearer to the goal, or -1 from the last cell."""
    if routes.moves[index] == AT_GOAL:
        return -1
    rows, columns = MOVES[routes.moves[index]]
    return index - rows * routes.columns - columns


@compiled
def follow_route(
    routes: RouteMap, x: float, y: float, lookaheads: Doubles, points: Doubles, most: float
) -> float:
    """Fill `points` with the route's x and y at each lookahead, or with the goal past its end.

    Return the route's length, measured no farther than `most`; infinite if there is no route.
    """
    x, y = to_world(routes.poses, x, y)
    index = entry_cell(routes, x, y)
    if index < 0:
        return math.inf
    length, filled, has_ended = 0.0, 0, False
    while not has_ended and length < most:
        index = next_cell(routes, index)
        has_ended = index < 0
        to_x, to_y = (routes.goal_x, routes.goal_y) if has_ended else centre_of(routes, index)
        step = math.sqrt((to_x - x) ** 2 + (to_y - y) ** 2)
        while filled < len(lookaheads) and (has_ended or lookaheads[filled] < length + step):
            share = min(1.0, (lookaheads[filled] - length) / max(step, 1e-9))
            point = to_local(routes.poses, x + share * (to_x - x), y + share * (to_y - y))
            points[filled, 0], points[filled, 1] = point
            filled += 1
        x, y, length = to_x, to_y, length + step
    return min(length, most)


@compiled
def added_cost(routes: RouteMap, costs: Singles, x: float, y: float, most: float) -> float:
    """How much dearer the route has become since it was planned, within `most` of its cost."""
    index, added = entry_cell(routes, x, y), 0.0
    if index < 0:
        return math.inf
    least = routes.distances[index] - most
    while routes.moves[index] != AT_GOAL and routes.distances[index] > least:
        rows, columns = MOVES[routes.moves[index]]
        after = next_cell(routes, index)
        planned = routes.distances[index] - routes.distances[after]
        added += CELL * math.hypot(rows, columns) * costs[index] - planned
        index = after
    return added
