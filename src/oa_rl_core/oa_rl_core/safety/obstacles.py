"""What is in a robot's way, from its scans, its odometry and the commands that it was sent."""

import collections
import math

from oa_rl_core.config.robot import Robot
from oa_rl_core.config.settings import Point
from oa_rl_core.geometry import Pose, Velocity, turn_between
from oa_rl_core.perception.mounting import Returns, Scan
from oa_rl_core.safety.freshness import LONGEST_SCAN_PERIOD, scan_deadline
from oa_rl_core.safety.memory import LIFETIME, build_memory, clear_memory, forget, remember
from oa_rl_core.safety.stopping import build_stopping_rule, is_blocked, stopping_arc
from oa_rl_core.simulation.extremes import build_extremes, follow_command
from oa_rl_core.simulation.scene import unindexed_scene

_AXLE = Pose(0.0, 0.0, 0.0)
_CAPACITY = 8192
_LONGEST_SCAN_AGE = scan_deadline(LONGEST_SCAN_PERIOD) + LONGEST_SCAN_PERIOD
_LONGEST_WAIT = 60.0  # Seconds. Any robot has reached its command by then.
_KEPT_SECONDS = 2.0  # How long odometry poses are kept.
_LEAST_JUMP = 0.3  # Metres or radians, beyond twice what the robot's top speeds explain.


class Track:
    """The recent odometry poses, each with its time in seconds."""

    def __init__(self, max_speed: float, max_turn_rate: float) -> None:
        self._max_speed, self._max_turn_rate = max_speed, max_turn_rate
        self.poses: collections.deque[tuple[float, Pose]] = collections.deque()

    def add(self, pose: Pose, taken_at: float) -> bool:
        """Return whether the pose follows on from the last. After a jump the track begins anew."""
        follows_on = True
        if self.poses:
            then, last = self.poses[-1]
            seconds = max(taken_at - then, 0.0)
            follows_on = (
                math.dist(pose[:2], last[:2]) <= _LEAST_JUMP + 2 * self._max_speed * seconds
                and abs(turn_between(last, pose)) <= _LEAST_JUMP + 2 * self._max_turn_rate * seconds
            )
        if not follows_on:
            self.poses.clear()
        self.poses.append((taken_at, pose))
        while self.poses[0][0] < taken_at - _KEPT_SECONDS:
            self.poses.popleft()
        return follows_on

    def pose_at(self, time: float) -> Pose:
        """Between the two nearest poses; or the first or last, for a time outside the track."""
        later_at, later = self.poses[-1]
        if time >= later_at:
            return later
        for taken_at, pose in reversed(self.poses):
            if taken_at <= time:
                share = (time - taken_at) / (later_at - taken_at)
                return Pose(
                    pose.x + share * (later.x - pose.x),
                    pose.y + share * (later.y - pose.y),
                    pose.heading + share * turn_between(pose, later),
                )
            later_at, later = taken_at, pose
        return later


class Obstacles:
    """Checks commands against obstacles. The newest scan needs no odometry, which may be wrong."""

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
        self, scan: Scan, returns: Returns, sweep: tuple[float, float], is_trusted: bool
    ) -> None:
        """Take a scan that was swept between two times. One that is not trusted clears nothing."""
        pose_at = self._track.pose_at
        if self._newest_sweep and self._track.poses:
            # A scan is remembered one scan late, when the odometry of its sweep has arrived.
            began, ended = self._newest_sweep
            remember(self._memory, self._newest.circles, pose_at(began), pose_at(ended), ended)
        if is_trusted and self._track.poses:
            began, ended = sweep
            turned = abs(turn_between(pose_at(began), pose_at(ended)))
            forget(self._memory, scan, self._laser, pose_at((began + ended) / 2), turned, ended)
        self._newest = unindexed_scene(returns.within(self._memory.farthest), self._no_walls)
        self._newest_sweep, self._is_touching = sweep, returns.is_touching

    def scan_blocks(self, command: Velocity, ages: tuple[float, float]) -> bool:
        """`ages` holds the seconds since the newest scan's sweep ended, and since it began."""
        blocked = is_blocked(self._stopping, self._newest, _AXLE, self._extremes, command, ages)
        return blocked or self._is_touching

    def memory_blocks(self, command: Velocity, now: float) -> bool:
        if not self._track.poses:
            return False
        taken_at, pose = self._track.poses[-1]
        age = max(now - taken_at, 0.0)
        scene = self._memory.scene
        return is_blocked(self._stopping, scene, pose, self._extremes, command, (age, age))
