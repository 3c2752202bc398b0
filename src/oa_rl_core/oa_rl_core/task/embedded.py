"""The embedded simulator behind the common interface, with its full scan and a painted image."""

import numpy as np

from oa_rl_core.arrays import Pixels
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import Frame, Pose, frame_at
from oa_rl_core.simulation.camera import build_camera_model, paint, render_goal
from oa_rl_core.simulation.interface import NO_IMAGE, Episode, Pacer, Readings, check_velocity
from oa_rl_core.simulation.laser import add_noise, build_beams, scan
from oa_rl_core.task.moving_obstacles import MovingObstacles
from oa_rl_core.task.physics import EpisodeSetup, advance


class EmbeddedSimulator:
    def __init__(self, task: TaskConfig, speed: float = 0.0, seed: int = 0) -> None:
        self._setup = EpisodeSetup(task, seed)
        self._moving = MovingObstacles(task, self._setup)
        self._period = task.period
        self._pacer = Pacer(speed)
        self._beams = build_beams(task.robot.laser)
        self._camera = None if task.navigates else build_camera_model(task.robot.camera)
        self._pose = self._setup.start
        self._bumped = False

    def reset(self, pose: Pose, episode: Episode | None = None) -> Readings:
        self._pose = Pose(*map(float, pose))
        self._bumped = False
        self._setup.begin_episode(episode)
        self._moving.place(self._pose)
        return self._read()

    def step(self, speed: float, turn_rate: float) -> Readings:
        check_velocity(speed, turn_rate)
        self._moving.move(before := self._pose)
        if not self._bumped:
            setup, command = self._setup, (float(speed), float(turn_rate))
            self._pose, self._bumped = advance(setup.physics, setup.robot, self._pose, command)
            self._bumped |= self._moving.touched(before, self._pose)
        return self._read()

    def switch_off_gate_rule(self) -> None:
        self._setup.switch_off_gate_rule()

    def close(self) -> None:
        """There are no resources to release."""

    def _read(self) -> Readings:
        self._pacer.wait(self._period)
        frame = frame_at(self._pose)
        ranges = np.full(len(self._beams.bins), np.inf, np.float32)
        scan(self._setup.robot.scene, self._beams, frame, ranges)
        self._moving.add_to_scan(self._beams, self._pose, ranges)
        add_noise(self._beams, ranges, self._setup.sampler.streams)
        image, velocity = self._image(frame), self._setup.velocity
        return Readings(self._pose, self._bumped, ranges, image, velocity, self._moving.discs)

    def _image(self, frame: Frame) -> Pixels:
        if not self._camera:
            return NO_IMAGE
        column_counts = np.empty(len(self._camera.cos), np.int64)
        render_goal(self._setup.robot.scene, self._camera, frame, column_counts)
        return paint(column_counts, self._camera.rows)
