"""Mapping, route planning, a controller and the gate's rule for obstacles, in one object."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from oa_rl_core.config.grid import Grid, pack
from oa_rl_core.config.navigation import PERIOD
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.config.world import World
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import STILL, Pose, Velocity, ahead, frame_at
from oa_rl_core.learning.policy import Policy
from oa_rl_core.navigation.controllers import build_controller, is_classical, navigator_policy
from oa_rl_core.navigation.odometry_reader import (
    LONGEST_GAP,
    Odometry,
    OdometryReader,
    implausibility,
)
from oa_rl_core.navigation.route_planner import GOAL_BLOCKED, RoutePlanner
from oa_rl_core.navigation.scan_reader import ScanReader
from oa_rl_core.perception.mounting import Scan
from oa_rl_core.perception.surroundings import take_in_scan
from oa_rl_core.task.navigate import pilot as on_board

ARRIVED = "arrived"
_CLOSE = 0.5  # Metres of route beyond the tolerance, from which the last approach is timed.
_LONGEST_APPROACH = 4  # In units of the robot's patience.


class Navigator:
    """Call `command` every `period` seconds. Whenever it holds the robot still, `reason` says why.

    `controller` is a shipped policy's name, a policy file, a run, "dwa" or "mppi". The speed limit
    is the robot profile's, unless `max_speed` is lower. `invalid_is_open` is for a laser whose
    driver gives open space as 0 or NaN; a partly covered laser then goes unnoticed.
    """

    period = PERIOD

    def __init__(
        self,
        controller: str | Path | Policy,
        robot: Any = None,
        max_speed: float | None = None,
        goal_tolerance: float | None = None,
        invalid_is_open: bool = False,
    ) -> None:
        policy = None if is_classical(controller) else navigator_policy(controller)
        settings = {"max_speed": max_speed, "goal_tolerance": goal_tolerance}
        robot = policy.task.robot if policy and robot is None else robot
        self.task = TaskConfig.parse({"task": "navigate", "robot": robot, "navigation": settings})
        self._pilot = on_board.build_pilot(self.task)
        self._state = on_board.build_pilot_state(self.task, self.task.robot.laser.beams)
        self._controller = build_controller(policy or str(controller), self.task, self._pilot)
        # Time enough to turn round and to set off.
        self._patience = 1 + math.pi / self._pilot.max_turn_rate + 1.2 / self._pilot.max_speed
        self._planner = RoutePlanner(self.task.robot, self._patience)
        self._invalid_is_open = invalid_is_open
        self.reset()

    @property
    def has_arrived(self) -> bool:
        return self.reason == ARRIVED

    def reset(self) -> None:
        """Forget the goal and all that has been seen. A map that was given stays."""
        self._planner.forget()
        self._scans, self._odometry = ScanReader(self._invalid_is_open), OdometryReader()
        self._goal: tuple[float, float] | None = None
        self._is_goal_new, self._close_since = False, math.inf
        self._fault, self.reason = "", "there is no goal"

    def set_goal(self, x: float, y: float) -> None:
        """In the frame of the poses."""
        if not math.isfinite(x + y):
            raise InputError(f"a goal must be finite; got {x} and {y}")
        self._goal, self._fault, self.reason = (float(x), float(y)), "", ""
        self._is_goal_new, self._close_since = True, math.inf
        self._planner.set_goal(self._goal)
        self._controller.reset()

    def set_map(
        self,
        world: str | Path | World | ArrayLike | None,
        resolution: float | None = None,
        origin: Sequence[float] = (0.0, 0.0, 0.0),
    ) -> None:
        """Give a world's file or name; or the rows of a ROS occupancy grid, in which only 0 is
        free, with its resolution and the x, y and yaw of its origin. None removes the map.
        """
        if resolution is not None:
            solid = np.asarray(world) != 0
            if solid.ndim != 2:
                raise InputError("map: give its cells as rows; reshape them to (height, width)")
            place = {
                "at": origin[:2],
                "yaw": math.degrees(sum(origin[2:])),
                "resolution": resolution,
            }
            cells = {"rows": solid.shape[0], "columns": solid.shape[1], "cells": pack(solid)}
            world = World(map=Grid.parse(place | cells, "map"))
        elif not (world is None or isinstance(world, str | Path | World)):
            raise InputError("map: give its resolution beside an array of cells")
        known = None if world is None else self.task.with_changes(world=world).world
        if known and (known.generate or known.random):
            raise InputError(f"map: {known.name} is a different world in each episode")
        self._planner.set_map(known)

    def command(
        self, scan: Scan, pose: Sequence[float], velocity: Sequence[float], now: float
    ) -> Velocity:
        """Return the speed in m/s and the turn rate in rad/s.

        `pose` is the x, y and heading of the axle's middle when the scan was taken, `velocity` is
        the measured speed and turn rate, and `now` is any clock in seconds.
        """
        place, measured = Pose(*map(float, pose)), (float(velocity[0]), float(velocity[1]))
        self.reason = self._take_in(scan, Odometry(place, measured, float(now)))
        if self.reason:
            on_board.record_command(self._state, STILL)
            return STILL
        wanted = self._controller.velocity(self._state, self._planner.routes, place, measured)
        command = on_board.steer(self._pilot, self._state, place, wanted)
        if command == STILL and self._state.slowed[0]:
            self.reason = "an obstacle is in the way"
        return command

    def _take_in(self, scan: Scan, odometry: Odometry) -> str:
        """Update all that is known. Return why the robot must stand still, or nothing."""
        if fault := implausibility(self.task.robot, odometry):
            return fault
        self._follow(odometry)
        pose, _, now = odometry
        view, fault = self._scans.read(scan, pose, now)
        frame, body = frame_at(pose), self._pilot.body
        if view:
            if view.range_max != self._pilot.laser_range:
                self._pilot = self._pilot._replace(laser_range=view.range_max)
            self._state = on_board.with_room_for(self._state, len(view.ranges))
            take_in_scan(self._state.around, body, view, frame)
        if fault or self._fault or not self._goal:
            return self._fault or fault or "there is no goal"
        if self._odometry.is_late:
            return f"the last command was not within the last {LONGEST_GAP} s"
        if failure := self._planner.update(view, ahead(frame, body.laser_x), pose, now):
            self._close_since = math.inf
            return failure
        on_board.look_along_route(self._pilot, self._state, self._planner.routes, pose)
        return self._end_of_approach(odometry)

    def _follow(self, odometry: Odometry) -> None:
        doubt = self._odometry.read(odometry, tuple(self._state.commands[0].tolist()))
        if doubt:
            self._planner.forget()
            if not self._is_goal_new:  # The goal's place is in doubt too, until it is given again.
                self._fault = f"{doubt}; set the goal again"
        if doubt or self._odometry.is_first:
            on_board.reset_pilot(self._pilot, self._state, odometry.pose)
        self._is_goal_new = False
        on_board.allow_for_velocity(self._pilot, self._state, odometry.velocity)

    def _end_of_approach(self, odometry: Odometry) -> str:
        """It aims well inside the tolerance, but beside an obstacle it may have to take less."""
        left, tolerance = self._state.route_length[0], self._pilot.tolerance
        is_close = left <= tolerance + _CLOSE
        self._close_since = min(self._close_since, odometry.now) if is_close else math.inf
        waited = (odometry.now - self._close_since) / self._patience
        is_at_rest = on_board.is_at_rest(odometry.velocity)
        if left <= on_board.STOPPING_SHARE * tolerance:
            return ARRIVED if is_at_rest else ""
        if left <= tolerance and waited > _LONGEST_APPROACH / 2:
            return ARRIVED if is_at_rest else "it is as near to the goal as it can get"
        if waited > _LONGEST_APPROACH:
            self._fault = GOAL_BLOCKED
        return self._fault
