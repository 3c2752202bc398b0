"""Mapping, route planning, a controller and the gate's rule for obstacles, in one object."""

import functools
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from oa_rl_core.arrays import Doubles
from oa_rl_core.compile_cache import announce_compiling
from oa_rl_core.config.navigation import PERIOD
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.config.world import World
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import STILL, Pose, Velocity, compose, frame_at, turn_between
from oa_rl_core.navigation.approach import ARRIVED, Approach
from oa_rl_core.navigation.background_planner import PLANNING, BackgroundPlanner
from oa_rl_core.navigation.controllers import AnyController, build_controller, stored_policy
from oa_rl_core.navigation.floor_plan import FloorPlan
from oa_rl_core.navigation.odometry_reader import (
    LONGEST_GAP,
    Odometry,
    OdometryReader,
    implausibility,
    scan_misfit,
)
from oa_rl_core.navigation.pilot_calls import PilotCalls
from oa_rl_core.navigation.route_planner import (
    GOAL_MAPPED_OUT,
    TOO_FAR,
    RoutePlanner,
    Sighting,
)
from oa_rl_core.navigation.scan_reader import ScanReader
from oa_rl_core.navigation.warm_up import drive_nowhere
from oa_rl_core.perception.mounting import Scan
from oa_rl_core.perception.surroundings import LaserView, laser_frame
from oa_rl_core.perception.tracking import moving_discs
from oa_rl_core.planning.cell_map import CellMap
from oa_rl_core.planning.route import follow_route
from oa_rl_core.task.navigate import pilot as on_board

NO_GOAL = "there is no goal"
IN_THE_WAY = "an obstacle is in the way"
_KEPT_OUT = "the robot is inside a keep-out zone"
_MISPLACED = 1.0  # Metres. After a smaller correction, the next scans clear what is misplaced.
_TYPICAL_RANGE = 3.0
_warm_controllers: set[tuple[type, type]] = set()


def _forward(_: object) -> tuple[float, float]:
    return 1.0, 0.0


class Navigator:
    """Call `command` every `period` seconds. Whenever it holds the robot still, `reason` says why.

    `controller` is a shipped policy's name, a policy file, a run, "dwa" or "mppi". The speed limit
    is the robot profile's, unless `max_speed` is lower. `invalid_is_open` is for a laser whose
    driver gives open space as 0 or NaN; a partly covered laser then goes unnoticed. If it
    `plans_in_background`, no command waits for a search, but drives do not repeat exactly.
    """

    period = PERIOD

    def __init__(
        self,
        controller: AnyController,
        robot: Any = None,
        max_speed: float | None = None,
        goal_tolerance: float | None = None,
        invalid_is_open: bool = False,
        plans_in_background: bool = False,
    ) -> None:
        """`controller` may also be a function from an observation of Navigate-v0 to its action."""
        policy = stored_policy(controller, robot)
        settings = {"max_speed": max_speed, "goal_tolerance": goal_tolerance}
        robot = policy.task.robot if policy and robot is None else robot
        self.task = TaskConfig.parse({"task": "navigate", "robot": robot, "navigation": settings})
        self.pilot = on_board.build_pilot(self.task)
        self.state = on_board.build_pilot_state(self.task, self.task.robot.laser.beams)
        self._controller = build_controller(policy or controller, self.task, self.pilot)
        # A user's function must not see the warm-up's made-up scans.
        self._stand_in = _forward if callable(controller) else policy or controller
        # Time enough to turn round and to set off.
        self._patience = 1 + math.pi / self.pilot.max_turn_rate + 1.2 / self.pilot.max_speed
        planner = RoutePlanner(self.task.robot, self._patience)
        self.planner = BackgroundPlanner(planner) if plans_in_background else planner
        self._invalid_is_open, self._floor_plan = invalid_is_open, FloorPlan()
        self._localisation = self._pose = Pose(0.0, 0.0, 0.0)
        self.reset()

    @property
    def has_arrived(self) -> bool:
        return self.reason == ARRIVED

    @property
    def has_failed(self) -> bool:
        """Whether waiting cannot help, and only a new goal can."""
        return bool(self._fault) or self.reason in (TOO_FAR, GOAL_MAPPED_OUT, _KEPT_OUT)

    def warm_up(self) -> None:
        """Compile all that a drive may call, so that the compiler cannot stall a moving robot.

        The first `set_goal` calls this. The constructor does not, so that it refuses at once.
        """
        if (kind := (type(self._controller), type(self._stand_in))) not in _warm_controllers:
            _warm_controllers.add(kind)
            announce_compiling()
            drive_nowhere(Navigator(self._stand_in, self.task.robot))

    def reset(self) -> None:
        """Forget the goal and all that has been seen. A map that was given stays."""
        self.planner.forget()
        self._scans, self._odometry = ScanReader(self._invalid_is_open), OdometryReader()
        self.cancel_goal()

    def cancel_goal(self) -> None:
        self._goal: tuple[float, float] | None = None
        self._is_goal_new, self._has_route = False, False
        self._fault, self.reason = "", NO_GOAL

    def set_goal(self, x: float, y: float, heading: float | None = None) -> None:
        """In the map's frame, which is that of the poses unless `set_localisation` is called."""
        if not math.isfinite(x + y + (heading or 0.0)):
            raise InputError(f"a goal must be finite; got {x}, {y} and a heading of {heading}")
        self.warm_up()
        self._goal, self._heading, self._fault, self.reason = (float(x), float(y)), heading, "", ""
        self._is_goal_new, self._approach = True, Approach(self.pilot, self._patience)
        self.planner.set_goal(self._goal)
        self._controller.reset()

    def set_map(
        self,
        world: str | Path | World | ArrayLike | None,
        resolution: float | None = None,
        origin: Sequence[float] = (0.0, 0.0, 0.0),
        explores: bool = False,
    ) -> None:
        """Give a world's file or name; or the rows of a ROS occupancy grid, in which only 0 is
        free, with its resolution and the x, y and yaw of its origin. None removes the map. If it
        `explores`, it crosses unknown cells, which are negative, when there is no other way.
        """
        known: World | CellMap | None = None
        open_map = None
        if resolution is not None:
            cells = np.asarray(world)
            known = CellMap(cells != 0, resolution, origin, is_outside_solid=True)
            if explores:
                open_map = CellMap(cells > 0, resolution, origin, is_outside_solid=False)
        elif isinstance(world, str | Path | World):
            known = self.task.with_changes(world=world).world
            if known.generate or known.random:
                raise InputError(f"map: {known.name} is a different world in each episode")
        elif world is not None:
            raise InputError("map: give its resolution beside an array of cells")
        self._floor_plan = self._floor_plan._replace(map=known, open_map=open_map)
        self.planner.set_floor_plan(self._floor_plan)

    def set_keep_out(
        self, cells: ArrayLike, resolution: float, origin: Sequence[float] = (0.0, 0.0, 0.0)
    ) -> None:
        """Give the rows of a mask, placed as a map's are. Each positive cell acts as a wall."""
        mask = CellMap(np.asarray(cells) > 0, resolution, origin, is_outside_solid=False)
        self._floor_plan = self._floor_plan._replace(keep_out=mask)
        self.planner.set_floor_plan(self._floor_plan)

    def set_localisation(self, odometry_in_map: Sequence[float]) -> None:
        """Give the x, y and heading of the poses' frame in the map's. It may jump."""
        if not math.isfinite(sum(odometry_in_map)):
            raise InputError(f"a localisation must be finite; got {odometry_in_map}")
        before, self._localisation = self._localisation, Pose(*map(float, odometry_in_map))
        was, now = compose(before, self._pose), compose(self._localisation, self._pose)
        if math.dist(was[:2], now[:2]) + _TYPICAL_RANGE * abs(turn_between(was, now)) > _MISPLACED:
            self.planner.forget()

    def set_laser_position(self, x: float, y: float) -> None:
        """Ahead of and to the left of the axle's middle, if that is not as in the profile."""
        if not math.isfinite(x + y):
            raise InputError(f"a laser's position must be finite; got {x}, {y}")
        self.pilot = on_board.with_laser_at(self.pilot, x, y)

    def route(self, spacing: float = 0.2, longest: float = 200.0) -> Doubles:
        """Points from the last pose to the goal, in the map's frame. Empty without a route."""
        distances = np.arange(0, longest, spacing)
        points = np.zeros((len(distances), 2))
        if not self._has_route:
            return points[:0]
        x, y, _ = compose(self._localisation, self._pose)
        length = follow_route(self.planner.routes, x, y, distances, points, longest)
        return points[: math.ceil(length / spacing) + 1]

    def command(
        self,
        scan: Scan,
        pose: Sequence[float],
        velocity: Sequence[float],
        now: float,
        scanned: tuple[Sequence[float], float] | None = None,
    ) -> Velocity:
        """Return the speed in m/s and the turn rate in rad/s.

        `pose` is the x, y and heading of the axle's middle, `velocity` is the measured speed and
        turn rate, and `now` is any clock in seconds. The scan counts as taken there and then,
        unless `scanned` gives its own pose and time.
        """
        place, measured = Pose(*map(float, pose)), (float(velocity[0]), float(velocity[1]))
        odometry, command = Odometry(place, measured, float(now)), STILL
        self._has_route = False
        taken = (Pose(*map(float, scanned[0])), float(scanned[1])) if scanned else None
        self.reason = self._take_in(scan, odometry, taken)
        if not self.reason:
            command = self._calls.keep_safe(self.pilot, self.state, place, *self._wanted(odometry))
            self.reason = IN_THE_WAY if command == STILL and self.state.slowed[0] else ""
        self._calls.record_command(self.state, command)
        return command

    def __getstate__(self) -> dict[str, Any]:
        """Entry points cannot be pickled, and are found again when needed."""
        return {name: value for name, value in vars(self).items() if name != "_calls"}

    @functools.cached_property
    def _calls(self) -> PilotCalls:
        return PilotCalls(self.pilot, self.state)

    def _wanted(self, odometry: Odometry) -> tuple[Velocity, float]:
        if self._approach.turn_rate is not None:
            return (0.0, self._approach.turn_rate), 0.0
        if self._approach.is_creeping:
            wanted = self._approach.creep(odometry.pose, self.state.route[0])
        else:
            wanted = self._controller.velocity(self.state, self._routes, odometry)
        aimed: tuple[Velocity, float] = self._calls.aim(
            self.pilot, self.state, odometry.pose, wanted
        )
        return aimed

    def _take_in(self, scan: Scan, odometry: Odometry, scanned: tuple[Pose, float] | None) -> str:
        """Update all that is known. Return why the robot must stand still, or nothing."""
        if fault := implausibility(self.task.robot, odometry):
            return fault
        self._follow(odometry)
        if scanned and (fault := scan_misfit(self.task.robot, odometry, *scanned)):
            return self._fault or fault
        view, fault = self._scans.read(scan, odometry.pose, odometry.now)
        sighting = view and self._perceive(view, *(scanned or (odometry.pose, odometry.now)))
        if fault or self._fault or not self._goal:
            return self._fault or fault or NO_GOAL
        if self._odometry.is_late:
            return f"the last command was not within the last {LONGEST_GAP} s"
        in_map, keep_out = compose(self._localisation, odometry.pose), self._floor_plan.keep_out
        if keep_out and keep_out.holds(in_map.x, in_map.y):
            return _KEPT_OUT
        if failure := self._plan(sighting, in_map, odometry.now):
            self._approach.restart()
            return failure
        turn = None if self._heading is None else turn_between(in_map, Pose(0, 0, self._heading))
        reason = self._approach.follow(self.state.route_length[0], turn, *odometry[1:])
        self._fault = self._approach.failure
        return reason

    def _perceive(self, view: LaserView, pose: Pose, time: float) -> Sighting:
        if view.range_max != self.pilot.laser_range:
            self.pilot = self.pilot._replace(laser_range=view.range_max)
        laser = laser_frame(self.pilot.body, frame_at(compose(self._localisation, pose)))
        keep_out = self._floor_plan.keep_out
        self.state = on_board.with_room_for(self.state, len(view.ranges))
        walled = keep_out.shown_in(view, laser) if keep_out else view
        self._calls.perceive(self.pilot, self.state, walled, pose, time)
        return Sighting(view, laser, moving_discs(self.state.tracker, self._localisation))

    def _plan(self, sighting: Sighting | None, in_map: Pose, now: float) -> str:
        if failure := self.planner.update(sighting, in_map, now):
            return failure
        self._routes = self.planner.routes._replace(poses=frame_at(self._localisation))
        self._has_route = self._calls.look_along_route(
            self.pilot, self.state, self._routes, self._pose
        )
        return "" if self._has_route else PLANNING

    def _follow(self, odometry: Odometry) -> None:
        doubt = self._odometry.read(odometry, tuple(self.state.commands[0].tolist()))
        if doubt:
            self.planner.forget()
            if self._goal and not self._is_goal_new:  # Its place is in doubt too.
                self._fault = f"{doubt}; set the goal again"
        if doubt or self._odometry.is_first:
            on_board.reset_pilot(self.pilot, self.state, odometry.pose)
        self._is_goal_new, self._pose = False, odometry.pose
        self._calls.allow_for_velocity(self.pilot, self.state, odometry.velocity)
