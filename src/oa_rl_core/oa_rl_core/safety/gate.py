"""The gate's decisions in the thesis task. Its node feeds it readings and the time."""

import math

import numpy as np

from oa_rl_core.config.driver import THINNEST_OBSTACLE
from oa_rl_core.config.robot import Robot
from oa_rl_core.config.settings import Point
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import STILL, Pose, Velocity, turn_between
from oa_rl_core.perception.laser import blind_sectors
from oa_rl_core.perception.mounting import Scan, place_returns
from oa_rl_core.safety.freshness import AGENT, DEADLINES, ODOMETRY, SCAN
from oa_rl_core.safety.latch import LEAST_MOVE, NOT_OBEYED, SECONDS_TO_OBEY, Latch, Stop
from oa_rl_core.safety.obstacles import Obstacles

__all__ = ["AGENT", "DEADLINES", "SCAN", "STILL", "SafetyGate", "Stop"]


_WIDEST_GAP = math.radians(6)  # Between valid beams: 3 cm, just ahead of the bumper.


_SEEN = Stop("an obstacle is in the way", True)
_REMEMBERED = Stop("an obstacle seen earlier is in the way; if it is gone, call clear_memory", True)


def thinnest_seen(scan: Scan, distance: float) -> float:
    """The width in metres of the thinnest obstacle that cannot hide between two beams."""
    return abs(scan.angle_increment) * distance


def sparseness(scan: Scan, sight_distance: float, thinnest_obstacle: float) -> str | None:
    """Why the beams are too far apart, if they are."""
    if (thinnest := thinnest_seen(scan, sight_distance)) <= thinnest_obstacle:
        return None
    return (
        f"the laser is too sparse: with beams {math.degrees(abs(scan.angle_increment)):.2g} "
        f"degrees apart it can miss an obstacle thinner than {thinnest:.3f} m; if there is none, "
        "set laser.thinnest_obstacle above that"
    )


class LaserCheck:
    """Checks that a laser sees well enough to drive by."""

    def __init__(self, open_ground: bool, thinnest_obstacle: float) -> None:
        self._open_ground, self._thinnest_obstacle = open_ground, thinnest_obstacle
        self._sends_infinity = False

    def fault(self, scan: Scan, sight_distance: float, has_returns: bool) -> str | None:
        """`sight_distance` is how far from the laser an obstacle must be seen to stop for it."""
        # A laser that has once marked open space with +inf means something else by 0 and NaN.
        self._sends_infinity = self._sends_infinity or scan.has_infinity_ahead()
        read = scan if self._sends_infinity else scan.with_open_space()
        try:
            blind = blind_sectors(*read)
        except InputError as error:
            return str(error)
        if fault := sparseness(scan, sight_distance, self._thinnest_obstacle):
            return fault
        step = abs(scan.angle_increment)
        if blind or read.widest_gap() > max(_WIDEST_GAP, 1.5 * step):
            return "the laser is blind in part of the half-plane ahead"
        if self._open_ground:
            return None
        if not has_returns:
            return "the laser has no return at all; if that is right, set laser.open_ground"
        if not scan.is_valid[scan.is_ahead].any():
            return "the laser has no return ahead; if it is not covered, set laser.open_ground"
        return None


def _compile_kernels(robot: Robot, laser: Point) -> None:
    """Compile every kernel now, so that compilation cannot stall the gate while driving."""
    scan, obstacles = Scan(np.ones(2, np.float32), 0.0, 1.0, 0.1, 8.0), Obstacles(robot, laser)
    LaserCheck(False, THINNEST_OBSTACLE).fault(scan, 1.0, True)
    obstacles.follow(STILL, 0.0)
    obstacles.locate(Pose(0.0, 0.0, 0.0), 0.0)
    for _ in range(2):
        obstacles.see(scan, place_returns(scan, robot, laser), (0.0, 0.0), True)
    obstacles.memory_blocks(STILL, 0.0)
    obstacles.clear_memory()


class SafetyGate(Latch):
    """Passes the agent's command between a `start` and the first cause to stop."""

    def __init__(
        self,
        robot: Robot,
        bumpers: list[str],
        open_ground: bool = False,
        laser: Point | None = None,
        thinnest_obstacle: float = THINNEST_OBSTACLE,
    ) -> None:
        """`laser` is the laser's x and y from the axle, if it is not in the profile's place."""
        if not robot.gate:
            raise InputError(f"robot: the profile {robot.name!r} has no gate settings")
        self._robot, self._laser = robot, laser or (robot.laser.x, 0.0)
        self._limits = robot.gate.max_speed, math.radians(robot.gate.max_turn_rate)
        super().__init__(DEADLINES, bumpers)
        self._laser_check = LaserCheck(open_ground, thinnest_obstacle)
        self._obstacles = Obstacles(robot, self._laser)
        self._pose, self._obeyed_at = Pose(0.0, 0.0, 0.0), -math.inf
        self._sent = STILL
        _compile_kernels(robot, self._laser)

    def see(self, scan: Scan) -> None:
        """Take the scan that was last `heard`."""
        returns = place_returns(scan, self._robot, self._laser)
        has_returns = len(returns.points) > 0 or returns.is_touching
        fault = self._laser_check.fault(scan, self._sight_distance(), has_returns)
        self.set_fault(SCAN, Stop(fault) if fault else None)
        self._obstacles.see(scan, returns, self.freshness.sweep, is_trusted=not fault)

    def describe_laser(self, scan: Scan) -> str | None:
        """What the laser is sure to see; or None until its rate has been measured."""
        if not self.freshness.knows_scan_period:
            return None
        thinnest = np.ceil(1000 * thinnest_seen(scan, self._sight_distance()))
        return (
            f"laser: {1 / self.freshness.scan_period:.0f} Hz, at x {self._laser[0]:g} and y "
            f"{self._laser[1]:g} m; sure to see an obstacle {thinnest:.0f} mm thick in time to stop"
        )

    def locate(self, pose: Pose, now: float) -> None:
        """Take the pose in the odometry that was last `heard`."""
        is_finite = math.isfinite(sum(pose))
        self.set_fault(ODOMETRY, None if is_finite else Stop("the odometry is not finite"))
        if not is_finite:
            return
        self._obstacles.locate(pose, self.freshness.taken_at.get(ODOMETRY, now))
        turned = abs(turn_between(self._pose, pose))
        if math.dist(pose[:2], self._pose[:2]) > LEAST_MOVE or turned > LEAST_MOVE:
            self._pose, self._obeyed_at = pose, now

    def clear_memory(self) -> bool:
        if self.stopped_by:
            self._obstacles.clear_memory()
        return bool(self.stopped_by)

    def propose(self, speed: float, turn_rate: float) -> None:
        if not (math.isfinite(speed) and math.isfinite(turn_rate)):
            self.stop(Stop("the command is not finite"))
        elif speed < 0:
            self.stop(Stop("the command reverses, where the laser cannot see"))
        elif not self.stopped_by:
            # Both are scaled alike, which keeps the arc.
            excess = max(1.0, speed / self._limits[0], abs(turn_rate) / self._limits[1])
            self._command = speed / excess, turn_rate / excess

    def start(self, now: float) -> list[Stop]:
        """Begin to pass commands; or return why not."""
        if not self.stopped_by:
            return [Stop("already started")]
        refusals = self.objections(now) or list(filter(None, [self._obstacle(STILL, now)]))
        if not refusals:
            self._release(now)
            self._obeyed_at = now
        return refusals

    def tick(self, now: float) -> Velocity:
        self._obstacles.follow(self._sent, max(now - self._ticked_at, 0.0))
        if self._command == STILL:
            self._obeyed_at = now
        elif now - self._obeyed_at > SECONDS_TO_OBEY:
            # Otherwise it would set off by itself when its motors are enabled again.
            self.stop(NOT_OBEYED)
        self._stop_for_objections(now)
        if not self.stopped_by and (stop := self._obstacle(self._command, now)):
            self.stop(stop)
        self._sent = self._command
        return self._command

    def _sight_distance(self) -> float:
        return self._obstacles.sight_distance(self.freshness.deadlines[SCAN])

    def _obstacle(self, command: Velocity, now: float) -> Stop | None:
        began, ended = self.freshness.sweep
        if self._obstacles.scan_blocks(command, (max(now - ended, 0.0), now - began)):
            return _SEEN
        return _REMEMBERED if self._obstacles.memory_blocks(command, now) else None
