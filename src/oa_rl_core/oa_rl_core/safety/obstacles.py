"""What is in a robot's way, from its scans, its odometry and the commands that it was sent."""

import math

from oa_rl_core.config.robot import Robot
from oa_rl_core.config.settings import Point
from oa_rl_core.geometry import Pose, Velocity
from oa_rl_core.perception.mounting import Returns, Scan
from oa_rl_core.safety.freshness import LONGEST_SCAN_PERIOD, scan_deadline
from oa_rl_core.safety.memory import LIFETIME, build_memory, clear_memory, forget, remember
from oa_rl_core.safety.odometry import Track, turn_between
from oa_rl_core.safety.stopping import build_stopping_rule, is_blocked, stopping_arc
from oa_rl_core.simulation.extremes import build_extremes, follow_command
from oa_rl_core.simulation.scene import unindexed_scene

_AXLE = Pose(0.0, 0.0, 0.0)
_CAPACITY = 8192
_LONGEST_SCAN_AGE = scan_deadline(LONGEST_SCAN_PERIOD) + LONGEST_SCAN_PERIOD
_LONGEST_WAIT = 60.0  # Seconds. Any robot has reached its command by then.


class Obstacles:
    """It latches nothing. The newest scan is judged without odometry, which may be wrong."""

    def __init__(self, robot: Robot, laser: Point) -> None:
        assert robot.gate
        assert robot.drive
        self._laser, self._max_speed = laser, robot.gate.max_speed
        self._stopping = build_stopping_rule(robot)
        self._extremes = build_extremes(robot.drive, _LONGEST_SCAN_AGE)
        self._track = Track(self._max_speed, math.radians(robot.gate.max_turn_rate))
        front = max(math.dist(laser, corner) for corner in robot.outline if corner[0] > 0)
        self._to_front = front + robot.gate.margin
        farthest = robot.reach + self.sight_distance(_LONGEST_SCAN_AGE) + LIFETIME * self._max_speed
        self._memory = build_memory(robot.reach, farthest, _CAPACITY)
        self._no_walls = self._memory.scene.walls
        self._newest = unindexed_scene(self._memory.scene.circles[:0], self._no_walls)
        self._newest_sweep: tuple[float, float] | None = None  # None if it cannot be placed.
        self._is_touching = False

    def sight_distance(self, scan_age: float) -> float:
        """How far from the laser an obstacle must be seen, to stop for it from the top speed."""
        lag = scan_age + self._stopping.longest_delay
        return self._to_front + stopping_arc(self._extremes, (self._max_speed, 0.0), lag)[0]

    def follow(self, command: Velocity, seconds: float) -> None:
        """Note that the driver has had this command for that long."""
        follow_command(self._extremes, command, min(seconds, _LONGEST_WAIT))

    def locate(self, pose: Pose, taken_at: float) -> None:
        if not self._track.add(pose, taken_at):
            self.clear_memory()

    def clear_memory(self) -> None:
        clear_memory(self._memory)
        self._newest_sweep = None

    def see(
        self, scan: Scan, returns: Returns, stopping: tuple[float, float], is_trusted: bool
    ) -> None:
        """Take a scan that was swept between two times. One that is not trusted clears nothing."""
        pose_at = self._track.pose_at
        if self._newest_sweep and self._track.poses:
            # A scan is remembered one scan late, when the odometry of its sweep has arrived.
            began, ended = self._newest_sweep
            remember(self._memory, self._newest.circles, pose_at(began), pose_at(ended), ended)
        if is_trusted and self._track.poses:
            began, ended = stopping
            turned = abs(turn_between(pose_at(began), pose_at(ended)))
            forget(self._memory, scan, self._laser, pose_at((began + ended) / 2), turned, ended)
        self._newest = unindexed_scene(returns.within(self._memory.farthest), self._no_walls)
        self._newest_sweep, self._is_touching = stopping, returns.is_touching

    def scan_blocks(self, command: Velocity, ages: tuple[float, float]) -> bool:
        """`ages` holds the seconds since the newest scan's sweep ended, and since it began."""
        blocked = is_blocked(self._stopping, self._newest, _AXLE, self._extremes, command, ages)
        return blocked or self._is_touching

    def memory_blocks(self, command: Velocity, now: float) -> bool:
        if not self._track.poses:
            return False
        taken_at, pose = self._track.poses[-1]
        age = max(now - taken_at, 0.0)
        return is_blocked(
            self._stopping, self._memory.scene, pose, self._extremes, command, (age, age)
        )
