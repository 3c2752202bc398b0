"""The gate between a simulated robot and its sensors, on a clock that the test turns."""

import collections
import math
from typing import NamedTuple

import numpy as np

from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import Pose, along_arc, frame_at, to_world
from oa_rl_core.perception.mounting import Scan
from oa_rl_core.safety.gate import SafetyGate
from oa_rl_core.simulation.drivetrain import build_drivetrain, drivetrain_at_rest, respond
from oa_rl_core.simulation.laser import build_beams, scan
from oa_rl_core.simulation.motion import build_footprint, clearance, drive
from oa_rl_core.simulation.scene import unindexed_scene

ROBOT = TaskConfig(robot="pioneer3dx").robot
BODY = build_footprint(ROBOT)
TICK = 0.02
ODOMETRY_PERIOD = 0.1
_PARTS = 4  # Of a sweep, each taken from the pose of its own moment.


class Hardware(NamedTuple):
    """By default the robot that is hardest to stop, with the profile's laser at 10 Hz."""

    speed_gain: float = 1.1
    turn_gain: float = 1.1
    braking_gain: float = 0.9
    delay: float = 0.24
    rate: float = 10
    stamps_start: bool = True
    beams: int = 361
    field_of_view: float = 180
    laser: tuple[float, float] = (ROBOT.laser.x, 0.0)
    open_space: float = math.inf
    dropout: float = 0.0
    odometry_gain: float = 1.0


def scene_of(walls=(), legs=()):
    """From rows of ax, ay, bx, by, which face to their right, and of x, y, radius."""
    circles = np.array([(*leg, 1.0) for leg in legs], float).reshape(-1, 4)
    return unindexed_scene(
        circles, np.array([(*wall, 1.0) for wall in walls], float).reshape(-1, 5)
    )


def room(back, front, right, left):
    corners = [(back, right), (back, left), (front, left), (front, right)]
    return [(*corners[i - 1], *corners[i]) for i in range(4)]


class Drive:
    def __init__(self, scene, hardware, rng, **settings):
        self.scene, self.hardware, self.rng = scene, hardware, rng
        self.gate = SafetyGate(ROBOT, [], laser=hardware.laser, **settings)
        self.pose = self._odometry = Pose(0.0, 0.0, 0.0)
        self.now, self.metres, self.touched = 0.0, 0.0, False
        self.least_gap = math.inf
        self._drivetrain = build_drivetrain(ROBOT.drive.with_changes(delay=hardware.delay), TICK)
        self._motion = drivetrain_at_rest(self._drivetrain)
        self._motion.sampled[:] = hardware[:4]
        self._laser = ROBOT.laser.with_changes(
            x=0, beams=hardware.beams, field_of_view=hardware.field_of_view
        )
        beams = np.arange(hardware.beams)
        parts = [np.where(beams * _PARTS // len(beams) == n, beams, -1) for n in range(_PARTS)]
        self._parts = [build_beams(self._laser, bins) for bins in parts][:: rng.choice([1, -1])]
        self._poses = collections.deque([self.pose] * 20, maxlen=20)
        self._next_scan = rng.uniform(0, 1 / hardware.rate)
        self._next_odometry = rng.uniform(0, ODOMETRY_PERIOD)
        self.run(2.1 / hardware.rate + ODOMETRY_PERIOD)

    @property
    def gap(self):
        return clearance(self.scene, BODY, self.pose, 10.0)

    def run(self, seconds):
        for _ in range(round(seconds / TICK)):
            self.tick()

    def come_to_rest(self):
        self.run(0.3)
        while self._motion.velocity.any():
            self.tick()

    def tick(self):
        self._sense()
        speed, turn_rate = respond(self._drivetrain, self._motion, *self.gate.tick(self.now))
        self.pose, bumped = drive(self.scene, BODY, self.pose, speed, turn_rate, TICK)
        self._odometry = along_arc(
            self._odometry, speed, turn_rate, TICK * self.hardware.odometry_gain
        )
        self.metres, self.least_gap = self.metres + speed * TICK, min(self.least_gap, self.gap)
        self._poses.appendleft(self.pose)
        self.now, self.touched = self.now + TICK, self.touched or bumped

    def _sense(self):
        gate, now, period = self.gate, self.now, 1 / self.hardware.rate
        for name in ("sectors", "camera", "agent"):
            gate.heard(name, now, 0.0, now)
        if now >= self._next_odometry:
            self._next_odometry += ODOMETRY_PERIOD
            gate.heard("odometry", now, 0.0, now)
            gate.locate(self._odometry, now)
        if now >= self._next_scan:
            stamp = self._next_scan - period * self.hardware.stamps_start
            gate.heard("scan", stamp, now - stamp, now)
            gate.see(self._sweep(now - self._next_scan, period))
            self._next_scan += period

    def _sweep(self, age, period):
        hardware, laser = self.hardware, self._laser
        ranges = np.full(laser.beams, np.inf, np.float32)
        for part, beams in enumerate(self._parts):
            frame = frame_at(self._poses[round((age + period * part / (_PARTS - 1)) / TICK)])
            x, y = to_world(frame, *hardware.laser)
            scan(self.scene, beams, frame._replace(x=x, y=y), ranges)
        ranges += laser.noise * self.rng.standard_normal(laser.beams, np.float32)
        ranges[ranges == np.inf] = hardware.open_space
        if hardware.dropout:
            failed = 0 if hardware.open_space == 0 else math.nan
            ranges[self.rng.random(laser.beams) < hardware.dropout] = failed
        return Scan(ranges, laser.angle_min, laser.angle_increment, 0.05, laser.range_max)
