"""The gate's decisions for a navigator: a goal starts it, an obstacle slows it, a fault latches."""

import math

import numpy as np

from oa_rl_core.config.driver import LaserMounting
from oa_rl_core.config.navigation import PERIOD
from oa_rl_core.config.settings import Point
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import STILL, Pose, Velocity, frame_at, turn_between
from oa_rl_core.navigation.odometry_reader import Odometry, implausibility
from oa_rl_core.navigation.scan_reader import ScanReader
from oa_rl_core.navigation.senses import Senses
from oa_rl_core.perception.mounting import Scan
from oa_rl_core.perception.surroundings import take_in_scan
from oa_rl_core.safety.freshness import AGENT, DEADLINES, ODOMETRY, SCAN
from oa_rl_core.safety.gate import sparseness
from oa_rl_core.safety.latch import LEAST_MOVE, NOT_OBEYED, SECONDS_TO_OBEY, Latch, Stop
from oa_rl_core.safety.limit import stopping_seconds
from oa_rl_core.simulation.extremes import follow_command
from oa_rl_core.task.navigate import pilot as on_board

NAVIGATION_DEADLINES = {SCAN: DEADLINES[SCAN], ODOMETRY: DEADLINES[ODOMETRY], AGENT: 0.4}
WAITING = Stop("waiting for a goal")
TAKEN_OVER = Stop("another node, such as a joystick's, commands the robot")
_TAKEN_OVER_FOR = 1.0  # Seconds after its last command.
_MOST_TURN_IN_A_SWEEP = 0.25  # Radians. More would smear a slow laser's scan.
_OBEYED_WITHIN = 0.15, 0.5  # Metres and radians of commanded motion.


class NavigatorGate(Latch):
    """It applies the navigator's own rule for obstacles again, to its own readings.

    `is_yielding` holds from a joystick's command to the next goal. Send nothing meanwhile.
    """

    def __init__(self, task: TaskConfig, reporters: list[str], laser: LaserMounting) -> None:
        super().__init__(NAVIGATION_DEADLINES, reporters)
        self._task, self._thinnest_obstacle = task, laser.thinnest_obstacle
        self._pilot = on_board.build_pilot(task)
        self._state = on_board.build_pilot_state(task, task.robot.laser.beams)
        self._senses, self._scans = Senses(task.robot, laser), ScanReader(True)
        self._sent, self._decided_at = STILL, -math.inf
        # Where the robot last moved to, the motion commanded since, and when that began.
        self._moved_to, self._unobeyed, self._told_at = Pose(0.0, 0.0, 0.0), np.zeros(2), 0.0
        self._taken_over_at, self.is_yielding = -math.inf, False
        self._has_memory, self.stopped_by = False, WAITING

    def set_laser_position(self, position: Point) -> None:
        self._pilot, self._has_memory = on_board.with_laser_at(self._pilot, *position), False

    def locate(self, pose: Pose, velocity: Velocity, now: float) -> None:
        """Take the odometry that was last `heard`."""
        fault = implausibility(self._task.robot, Odometry(pose, velocity, now))
        self.set_fault(ODOMETRY, Stop(fault) if fault else None)
        if fault:
            return
        if not self._senses.locate(pose, velocity, self.freshness.taken_at[ODOMETRY]):
            self._has_memory = False
            self.stop(Stop("the odometry jumped"))
        last = self._moved_to
        if max(math.dist(pose[:2], last[:2]), abs(turn_between(last, pose))) > LEAST_MOVE:
            self._moved_to, self._unobeyed[:] = pose, 0

    def see(self, scan: Scan, sweep_seconds: float, now: float) -> None:
        """Take the scan that was last `heard`."""
        senses = self._senses
        senses.see(scan, self.freshness.taken_at[SCAN], now, sweep_seconds)
        if not senses.is_located:
            return
        pose, _ = senses.scanned
        if not self._has_memory:
            on_board.reset_pilot(self._pilot, self._state, pose)
            self._scans = ScanReader(True)
        view, fault = self._scans.read(scan, pose, now)
        if "blind" in fault:
            fault += "; if that is open space, see laser.no_return and laser.open_ground"
        fault = fault or sparseness(scan, self._sight_distance(), self._thinnest_obstacle) or ""
        self.set_fault(SCAN, Stop(fault) if fault else None)
        if view:
            self._pilot = self._pilot._replace(laser_range=view.range_max)
            self._state = on_board.with_room_for(self._state, len(view.ranges))
            take_in_scan(self._state.around, self._pilot.body, view, frame_at(pose))
            self._has_memory = True

    def objections(self, now: float) -> list[Stop]:
        found = super().objections(now)
        if now - self._taken_over_at < _TAKEN_OVER_FOR:
            found.append(TAKEN_OVER)
        return found or ([] if self._has_memory else [Stop("no scan has been placed yet")])

    def refusal(self, now: float) -> str:
        """Why a goal would not start the robot, or nothing."""
        causes = [stop.cause for stop in self.objections(now)]
        if self.stopped_by and self.stopped_by.needs_start and not causes:
            return f"{self.stopped_by.cause}; call start"
        return "; ".join(causes)

    def begin_goal(self, now: float) -> None:
        if not self.refusal(now):
            self._release(now)
            self.is_yielding, self._unobeyed[:] = False, 0

    def end_goal(self, reason: Stop = WAITING) -> None:
        super().stop(reason)

    def take_over(self, now: float) -> None:
        self._taken_over_at, self.is_yielding = now, True
        self.end_goal(TAKEN_OVER)

    def stop(self, reason: Stop) -> None:
        """At rest, only a reason that itself needs a start latches: sensors come and go then."""
        if not self.stopped_by or (reason.needs_start and not self.stopped_by.needs_start):
            self.stopped_by, self._command = reason._replace(needs_start=True), STILL

    def start(self, now: float) -> list[Stop]:
        """The robot then waits for a goal."""
        refusals = self.objections(now)
        if self.stopped_by and not refusals:
            self.stopped_by = WAITING
        return refusals

    def clear_memory(self) -> bool:
        self._has_memory = self._has_memory and not self.stopped_by
        return bool(self.stopped_by)

    def propose(self, speed: float, turn_rate: float) -> None:
        if not (math.isfinite(speed) and math.isfinite(turn_rate)):
            self.stop(Stop("the command is not finite"))
        elif not self.stopped_by:
            excess = max(1.0, abs(turn_rate) * self.freshness.scan_period / _MOST_TURN_IN_A_SWEEP)
            self._command, self._decided_at = (speed / excess, turn_rate / excess), -math.inf

    def tick(self, now: float) -> Velocity:
        elapsed = min(max(now - self._ticked_at, 0.0), 1.0)
        follow_command(self._state.extremes, self._sent, elapsed)
        if np.abs(self._unobeyed).max() < LEAST_MOVE:
            self._told_at = now
        self._unobeyed += np.multiply(self._sent, elapsed)
        is_late = now - self._told_at > SECONDS_TO_OBEY
        if is_late and (np.abs(self._unobeyed) > _OBEYED_WITHIN).any():
            self.stop(NOT_OBEYED)
        self._stop_for_objections(now)
        if self.stopped_by:
            self._sent = STILL
        elif now - self._decided_at > PERIOD / 2:  # The rule counts on a decision each period.
            on_board.allow_for_velocity(self._pilot, self._state, self._senses.velocity)
            pose, self._decided_at = self._senses.pose_at(now), now
            self._sent = on_board.keep_safe(self._pilot, self._state, pose, self._command, math.inf)
        return self._sent

    def _sight_distance(self) -> float:
        speed = self._pilot.max_speed
        return self._pilot.body.reach + speed * stopping_seconds(self._pilot.limiter, (speed, 0.0))
