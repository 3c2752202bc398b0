"""Keep a route to the goal up to date, over a given map or over what the laser has seen."""

import math
from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Doubles
from oa_rl_core.config.robot import Robot
from oa_rl_core.geometry import Frame, Pose
from oa_rl_core.navigation.floor_plan import FloorPlan
from oa_rl_core.perception.surroundings import LaserView
from oa_rl_core.planning import occupancy
from oa_rl_core.planning.distance_field import EVERYWHERE, build_field, is_settled, search
from oa_rl_core.planning.route import (
    CELL,
    added_cost,
    cost_rule,
    entry_cell,
    follow_route,
    route_map_of,
)
from oa_rl_core.worlds.clearance_grid import grown
from oa_rl_core.worlds.places import MAX_AREA
from oa_rl_core.worlds.route_pool import SURROUNDINGS

GOAL_BLOCKED = "the goal is inside an obstacle, or too close to one"
GOAL_MAPPED_OUT = (
    "on the map, the goal is inside an obstacle or a keep-out zone, or too close to one"
)
NO_WAY = "there is no way to the goal"
TOO_FAR = f"the goal is too far: the planning area would pass its limit of {MAX_AREA:,} m²"

_UNMAPPED_MARGIN = 20.0  # Metres around the robot and the goal in which a detour may run.
_NEAR_COST = 3.0  # The first part of the route, where a small detour already pays.
_DEARER_NEARBY, _DEARER_IN_ALL = 0.3, 1.5  # By how much, before the route is planned again.
_SOONEST, _RETRY, _AFTER_CLEARING = 0.3, 1.0, 3.0  # Seconds between two searches.
_HEADWAY = 0.5  # Metres.
_PENALTY, _PENALTY_RADIUS = 15.0, 0.25
_FIRST_DOUBT = 8.0  # Seconds without a way, after which what barred it may have gone unseen.


class Sighting(NamedTuple):
    """A new scan, in the map's frame."""

    view: LaserView
    laser: Frame
    moving: Doubles  # Rows of x, y and radius.


class RoutePlanner:
    def __init__(self, robot: Robot, patience: float) -> None:
        """After `patience` seconds without headway, it looks for another way."""
        self._patience = patience
        self._rule = cost_rule(robot)
        self._plan, self._goal, self._is_goal_new = FloorPlan(), (0.0, 0.0), True
        self._explores, self._doubt_after = False, _FIRST_DOUBT
        self.forget()
        self._allocate(np.array([[0.0, 0.0], [1.0, 1.0]]))

    def forget(self) -> None:
        """Drop what the laser has seen, and keep the floor plan."""
        self._covered: Doubles | None = None
        self._headway: tuple[Pose, float] | None = None  # Where and when it was last made.
        self._planned_at, self._has_cleared, self._failure = -math.inf, False, ""
        self._is_grid_outdated, self._failed_at = True, math.inf

    def set_floor_plan(self, plan: FloorPlan) -> None:
        self._plan, self._explores, self._is_grid_outdated = plan, False, True

    def set_goal(self, goal: tuple[float, float]) -> None:
        if self._failure or self._explores:  # What barred the way may have gone while out of sight.
            self.forget()
        self._goal, self._planned_at, self._headway = goal, -math.inf, None
        self._is_goal_new, self._explores, self._doubt_after = True, False, _FIRST_DOUBT

    def update(self, sighting: Sighting | None, pose: Pose, now: float) -> str:
        """Take in a scan, if there is a new one. Return why there is no route, or nothing."""
        if now - self._failed_at > self._doubt_after:
            self.forget()
            self._doubt_after *= 2
        if not self._cover(pose):
            return TOO_FAR
        if sighting:
            self._has_cleared |= occupancy.clear_returns(self.grid, *sighting) > 0
            occupancy.add_returns(self.grid, *sighting)
        if self._is_outdated(pose, now - self._planned_at) | self._penalise_hold_up(pose, now):
            self._search(pose, now)
            if self._failure and self._plan.open_map and not self._explores:
                self._explores = self._is_grid_outdated = True
                return self.update(None, pose, now)
        return self._failure

    def _search(self, pose: Pose, now: float) -> None:
        # A first search of a map covers all of it, so that straying from the route is free.
        is_first = self._plan.map and self._is_goal_new and not self._explores
        is_goal_free = search(self._field, self._goal, EVERYWHERE if is_first else pose[:2])
        self.routes = route_map_of(self._field, self._goal)
        if entry_cell(self.routes, pose.x, pose.y) >= 0:
            self._failure, self._failed_at = "", math.inf
        else:
            self._failure = NO_WAY if is_goal_free else self._why_goal_is_blocked()
            self._failed_at = min(self._failed_at, now)
        self._planned_at, self._has_cleared, self._is_goal_new = now, False, False

    def _why_goal_is_blocked(self) -> str:
        row, column = (
            round(cells) for cells in np.subtract(self._goal, self.grid[:2])[::-1] / CELL
        )
        is_mapped = self.grid.mapped_gaps[row, column] < self._rule.least_gap
        return GOAL_MAPPED_OUT if is_mapped else GOAL_BLOCKED

    def _penalise_hold_up(self, pose: Pose, now: float) -> bool:
        """Make the place just ahead dearer if the robot cannot get past it, and return whether."""
        is_moving_on = not self._headway or math.dist(pose[:2], self._headway[0][:2]) > _HEADWAY
        is_waiting = self._failure or math.dist(pose[:2], self._goal) < 2 * _HEADWAY
        if not self._headway or is_moving_on or is_waiting:
            self._headway = pose, now
        if now - self._headway[1] < self._patience:
            return False
        self._headway, just_ahead = (pose, now), np.array([pose[:2]])
        follow_route(self.routes, pose.x, pose.y, np.array([_HEADWAY]), just_ahead, math.inf)
        x, y = just_ahead[0].tolist()
        occupancy.penalise(self.grid, x, y, _PENALTY_RADIUS, _PENALTY)
        return True

    def _is_outdated(self, pose: Pose, age: float) -> bool:
        if self._failure or age == math.inf:
            return age >= _RETRY
        entry = entry_cell(self.routes, pose.x, pose.y)
        if entry < 0 or not is_settled(self._field, entry):
            return True
        nearby = added_cost(self.routes, self._field.costs, pose.x, pose.y, _NEAR_COST)
        if age < _SOONEST:
            return nearby == math.inf
        if nearby > _DEARER_NEARBY or (self._has_cleared and age >= _AFTER_CLEARING):
            return True
        return added_cost(self.routes, self._field.costs, pose.x, pose.y, math.inf) > _DEARER_IN_ALL

    def _cover(self, pose: Pose) -> bool:
        """Grow the grid until it holds the robot and the goal. Return False if it cannot."""
        if self._covered is not None and not self._is_grid_outdated:
            (left, bottom), (right, top) = self._covered.tolist()
            if all(left <= x <= right and bottom <= y <= top for x, y in (pose[:2], self._goal)):
                return True
        covered = [] if self._covered is None or self._is_grid_outdated else [self._covered]
        points = np.vstack([pose[:2], self._goal, *self._plan.corners(), *covered])
        margin = SURROUNDINGS if self._plan.map and not self._explores else _UNMAPPED_MARGIN
        corners = grown(np.array([points.min(axis=0), points.max(axis=0)]), margin)
        if np.ptp(corners, axis=0).prod() > MAX_AREA:
            return False
        self._allocate(corners)
        self._covered, self._planned_at = grown(corners, -margin / 2), -math.inf
        self._is_grid_outdated = False
        return True

    def _allocate(self, corners: Doubles) -> None:
        grid = self._plan.build_grid(self._rule, corners, self._explores)
        if self._covered is not None:
            occupancy.copy_returns(grid, self.grid)
        self.grid: occupancy.Occupancy = grid
        self._field = build_field(grid.x, grid.y, CELL, grid.gaps.shape[1], grid.costs.ravel())
        self.routes = route_map_of(self._field, self._goal)
