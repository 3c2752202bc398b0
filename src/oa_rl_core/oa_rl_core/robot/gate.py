"""The safety gate's decisions. It knows no ROS: its node feeds it readings and the time."""

import math
from typing import NamedTuple

import numpy as np

from oa_rl_core.config.outlines import edges
from oa_rl_core.config.robot import Robot
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import Pose
from oa_rl_core.perception.laser import blind_sectors
from oa_rl_core.perception.mounting import Scan
from oa_rl_core.robot.sweep import build_sweep, is_blocked
from oa_rl_core.simulation.extremes import build_extremes, follow_command
from oa_rl_core.simulation.scene import loose_scene

Velocity = tuple[float, float]
STILL: Velocity = (0.0, 0.0)

AGENT, SCAN = "agent", "scan"
# Seconds for which each input stays good.
DEADLINES = {SCAN: 0.3, "sectors": 0.3, "camera": 0.5, "odometry": 0.5, AGENT: 0.75}
BUMPER_DEADLINE = 0.5
_LONGEST_TICK = 0.3
_CLOCK_TOLERANCE = 0.1
_WIDEST_GAP = math.radians(6)  # 3 cm, just ahead of the bumper.
_LEAST_MOVE = 0.01  # Metres or radians, in this many seconds of being told to move:
_SECONDS_TO_OBEY = 1.5
_AXLE, _NO_WALLS = Pose(0.0, 0.0, 0.0), np.zeros((0, 5))


class Stop(NamedTuple):
    cause: str
    is_collision: bool = False


class SafetyGate:
    """Passes the agent's command between a `start` and the first cause to stop."""

    def __init__(self, robot: Robot, bumpers: list[str], open_ground: bool = False) -> None:
        if not (robot.gate and robot.drive):
            raise InputError(f"robot: the profile {robot.name!r} has no gate settings")
        self._robot, self._open_ground = robot, open_ground
        self._pose, self._obeyed_at = _AXLE, -math.inf
        self._is_touching = False
        self._limits = robot.gate.max_speed, math.radians(robot.gate.max_turn_rate)
        self._sweep = build_sweep(robot)
        self._deadlines = DEADLINES | dict.fromkeys(bumpers, BUMPER_DEADLINE)
        self._taken_at: dict[str, float] = {}
        self._stamps: dict[str, float] = {}
        self._faults: dict[str, Stop] = {}
        self._scene = loose_scene(np.zeros((0, 4)), _NO_WALLS)
        self._extremes = build_extremes(robot.drive, DEADLINES[SCAN])
        self._command = self._sent = STILL
        self._ticked_at = -math.inf
        self.stopped_by: Stop | None = Stop("not started")
        self._obstacle(STILL, 0.0)  # Compiles now, and not while driving.

    def heard(self, name: str, stamp: float, age: float, now: float) -> None:
        """Note a message that is `age` seconds old. One with a repeated stamp is not news."""
        ahead = Stop(f"{name} is stamped in the future: set the computers' clocks alike")
        self.set_fault(f"clock of {name}", ahead if age < -_CLOCK_TOLERANCE else None)
        if stamp != self._stamps.get(name):
            self._stamps[name], self._taken_at[name] = stamp, now - max(age, 0.0)

    def set_fault(self, name: str, fault: Stop | None) -> None:
        """A fault stops the robot at once, and forbids a start until it is cleared."""
        if fault:
            self._faults[name] = fault
            self.stop(fault)
        else:
            self._faults.pop(name, None)

    def see(self, scan: Scan) -> None:
        try:
            blind = blind_sectors(*scan)
        except InputError as error:
            self.set_fault(SCAN, Stop(str(error)))
            return
        bearings, distances = scan.returns()
        fault = None
        if blind or scan.widest_gap() > _WIDEST_GAP:
            fault = Stop("the laser is blind in part of the half-plane ahead")
        elif not (len(distances) or self._open_ground):
            fault = Stop("the laser has no return at all; if that is right, set laser.open_ground")
        self.set_fault(SCAN, fault)
        points = np.zeros((len(bearings), 4))
        x = points[:, 0] = self._robot.laser.x + distances * np.cos(bearings)
        y = points[:, 1] = distances * np.sin(bearings)
        sides = edges(self._robot.outline)
        inside = np.all(
            [(bx - ax) * (y - ay) >= (by - ay) * (x - ax) for (ax, ay), (bx, by) in sides], 0
        )
        # Behind the laser, what is inside the outline is the robot itself.
        self._is_touching = bool((inside & (np.cos(bearings) >= -1e-4)).any())
        self._scene = loose_scene(points[~inside], _NO_WALLS)

    def locate(self, pose: Pose, now: float) -> None:
        """Note where odometry puts the robot."""
        turned = abs(math.remainder(pose.heading - self._pose.heading, math.tau))
        if math.dist(pose[:2], self._pose[:2]) > _LEAST_MOVE or turned > _LEAST_MOVE:
            self._pose, self._obeyed_at = pose, now

    def propose(self, speed: float, turn_rate: float) -> None:
        if not (math.isfinite(speed) and math.isfinite(turn_rate)):
            self.stop(Stop("the command is not finite"))
        elif speed < 0:
            self.stop(Stop("the command reverses, where the laser cannot see"))
        elif not self.stopped_by:
            # Both are scaled alike, which keeps the arc.
            excess = max(1.0, speed / self._limits[0], abs(turn_rate) / self._limits[1])
            self._command = speed / excess, turn_rate / excess

    def objections(self, now: float) -> list[Stop]:
        """All that forbids driving, whatever the command."""
        found = list(self._faults.values())
        for name, deadline in self._deadlines.items():
            if name == AGENT and self.stopped_by:
                continue
            if name not in self._taken_at:
                found.append(Stop(f"nothing from {name}"))
            elif (age := now - self._taken_at[name]) > deadline:
                found.append(Stop(f"{name} is stale: {age:.2f} s old, over {deadline:g} s"))
        return found

    def start(self, now: float) -> list[Stop]:
        """Begin to pass commands; or return why not."""
        if not self.stopped_by:
            return [Stop("already started")]
        refusals = self.objections(now) or list(filter(None, [self._obstacle(STILL, 0.0)]))
        if not refusals:
            self.stopped_by, self._taken_at[AGENT], self._obeyed_at = None, now, now
        return refusals

    def stop(self, reason: Stop) -> None:
        """The first cause is the one that is kept."""
        self.stopped_by, self._command = self.stopped_by or reason, STILL

    def tick(self, now: float) -> Velocity:
        """The command for the driver. Call it many times a decision."""
        elapsed, self._ticked_at = now - self._ticked_at, now
        follow_command(self._extremes, self._sent, min(elapsed, 60.0))
        if self._command == STILL:
            self._obeyed_at = now
        elif now - self._obeyed_at > _SECONDS_TO_OBEY:
            # Or it would set off by itself when its motors are enabled again.
            self.stop(Stop("the robot does not move; are its motors off?"))
        if not self.stopped_by:
            if elapsed > _LONGEST_TICK:
                self.stop(Stop(f"the gate itself stalled for {elapsed:.2f} s"))
            for objection in self.objections(now):
                self.stop(objection)
        if not self.stopped_by and (
            stop := self._obstacle(self._command, now - self._taken_at[SCAN])
        ):
            self.stop(stop)
        self._sent = self._command
        return self._command

    def _obstacle(self, command: Velocity, scan_age: float) -> Stop | None:
        ages = scan_age, scan_age
        blocked = is_blocked(self._sweep, self._scene, _AXLE, self._extremes, command, ages)
        return Stop("an obstacle is in the way", True) if blocked or self._is_touching else None
