"""Gazebo in this process, advanced one decision at a time."""

import contextlib
import tempfile
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from oa_rl_core.config.task import TaskConfig
from oa_rl_core.description.pioneer import BASE, WHEELS
from oa_rl_core.errors import RunError
from oa_rl_core.geometry import Pose
from oa_rl_core.signals import deferred_signals
from oa_rl_core.simulation.interface import NO_IMAGE, Episode, Pacer, Readings, View, check_velocity
from oa_rl_core.simulation.laser import add_noise, build_beams
from oa_rl_core.task.moving_obstacles import MovingObstacles
from oa_rl_core.task.physics import EpisodeSetup, apply_command, gate_would_stop
from oa_rl_gazebo.bindings import load_gazebo
from oa_rl_gazebo.inbox import Inbox
from oa_rl_gazebo.placing import Placer
from oa_rl_gazebo.robot_sdf import IMAGE, MODEL, REST_HEIGHT, SCAN
from oa_rl_gazebo.server import PATIENCE, Server, Window
from oa_rl_gazebo.world_sdf import (
    MAP_MESH,
    Timing,
    map_stl,
    world_sdf,
)

_LOADING_PATIENCE = 600.0  # Seconds. The first steps build the world's physics and its scene.
_START_ATTEMPTS = 120


class GazeboSimulator:
    def __init__(
        self,
        task: TaskConfig,
        view: View | None = None,
        timing: Timing | None = None,
        seed: int = 0,
    ) -> None:
        view, timing = view or View(), timing or Timing.fastest(task)
        self._gz = load_gazebo()
        cv2.setNumThreads(0)  # Its idle threads spin, and take a core from the renderer.
        self._robot = task.robot
        self._physics_steps = timing.physics_steps
        self._physics_step = task.period / timing.physics_steps
        self._pacer = Pacer(0.0)
        self._patience = PATIENCE + view.seconds_for(task.period)
        self._setup = EpisodeSetup(task, seed, timing.physics_steps)
        self._moving = MovingObstacles(task, self._setup)
        self._placer, self._needs_placing = Placer(self._gz, task, self._setup.sampler), False
        self._beams = build_beams(task.robot.laser)
        self._command = (0.0, 0.0)
        self._has_collided = False  # With something that moves, or by the gate's rule.
        self._teleport: Pose | None = None
        # The server's entities, found at the first physics step.
        self._ecm: Any = None
        self._model: Any = None
        self._base: Any = None
        self._joints: list[Any] = []
        self._now = self._reset_at = 0

        with contextlib.ExitStack() as parts:
            # A mesh is read late, and by the window too.
            files = Path(parts.enter_context(tempfile.TemporaryDirectory()))
            if task.world.map:
                (files / MAP_MESH).write_bytes(map_stl(task.world.map))
            world = files / "world.sdf"
            world.write_text(world_sdf(task, timing, real_time=False, for_gui=view.gui), "utf-8")
            with deferred_signals():
                self._server = Server(self._gz, world, self._before_physics_step)
                parts.callback(self._server.close)
                self._inbox = Inbox(self._gz, has_camera=not task.navigates)
                parts.callback(self._release_server)
                if view.gui:
                    parts.callback(Window().close)
            self._wait_for_renderer()
            self._parts = parts.pop_all()
        self._pacer = Pacer(view.speed)
        self._gate_would_stop()  # It compiles now, outside of any step.

    def reset(self, pose: Pose, episode: Episode | None = None) -> Readings:
        self._teleport, self._command, self._has_collided = pose, (0.0, 0.0), False
        self._setup.begin_episode(episode)
        self._moving.place(Pose(*map(float, pose)))
        self._needs_placing = True
        self._server.run(self._physics_steps, self._patience)
        self._teleport, self._reset_at = None, self._now
        return self._read()

    def step(self, speed: float, turn_rate: float) -> Readings:
        check_velocity(speed, turn_rate)
        self._command = float(speed), float(turn_rate)
        self._moving.move(before := self._pose())
        self._needs_placing = len(self._moving.discs) > 0
        self._server.run(self._physics_steps, self._patience)
        self._has_collided |= self._moving.touched(before, self._pose())
        return self._read()

    def switch_off_gate_rule(self) -> None:
        self._setup.switch_off_gate_rule()

    def close(self) -> None:
        with deferred_signals():
            self._parts.close()

    def _release_server(self) -> None:
        self._pacer = Pacer(0.0)  # A step that was interrupted need not keep time.
        if self._server.settle():
            self._inbox.close()
            self._ecm = None

    def _wait_for_renderer(self) -> None:
        """It starts on a thread of its own, and skips the frames that fall due meanwhile."""
        frames = 0
        for _ in range(_START_ATTEMPTS):
            self._server.run(self._physics_steps, _LOADING_PATIENCE)
            missing = self._inbox.missing(self._now, self._reset_at, PATIENCE / _START_ATTEMPTS)
            frames = 0 if missing else frames + 1
            if frames == 2:
                return
        raise RunError(f"Gazebo rendered nothing in {PATIENCE:.0f} s; are EGL and Mesa installed?")

    def _before_physics_step(self, info: Any, ecm: Any) -> None:
        self._pacer.wait(self._physics_step)
        if self._ecm is None:
            self._find_entities(ecm)
        self._now = round(info.sim_time.total_seconds() * 1e6) * 1000
        if self._needs_placing:
            self._placer.place(ecm, self._moving.discs)
            self._needs_placing = False
        if self._teleport:  # At every step of a reset, until a crash's momentum has died.
            x, y, heading = self._teleport
            pose = self._gz.math.Pose3d(x, y, REST_HEIGHT, 0, 0, heading)
            self._model.set_world_pose_cmd(ecm, pose)
        elif self._setup.physics.stopping.is_on and any(self._command):
            self._has_collided |= self._gate_would_stop()
        velocity = apply_command(self._setup.physics, self._setup.robot, self._command)
        rates = self._robot.wheel_rates(*velocity)
        for joint, rate in zip(self._joints, rates, strict=True):
            joint.set_velocity(ecm, [rate])

    def _gate_would_stop(self) -> bool:
        return gate_would_stop(self._setup.physics, self._setup.robot, self._pose(), self._command)

    def _find_entities(self, ecm: Any) -> None:
        sim = self._gz.sim
        model = sim.Model(sim.World(sim.world_entity(ecm)).model_by_name(ecm, MODEL))
        self._joints = [sim.Joint(model.joint_by_name(ecm, f"{wheel}_joint")) for wheel in WHEELS]
        self._ecm, self._model, self._base = ecm, model, sim.Link(model.link_by_name(ecm, BASE))

    def _pose(self) -> Pose:
        pose = self._base.world_pose(self._ecm)
        return Pose(pose.x(), pose.y(), pose.yaw())

    def _read(self) -> Readings:
        if missing := self._inbox.missing(self._now, self._reset_at, PATIENCE):
            raise RunError(f"Gazebo sent nothing on {', '.join(missing)} for {PATIENCE:.0f} s")
        scan, frame = self._inbox.newest[SCAN], self._inbox.newest.get(IMAGE)
        image = NO_IMAGE
        if frame is not None:
            image = np.frombuffer(frame.data, np.uint8).reshape(frame.height, frame.width, 3)
        ranges = np.array(scan.ranges, np.float32)
        add_noise(self._beams, ranges, self._setup.sampler.streams)
        return Readings(
            self._pose(),
            self._has_collided or self._inbox.last_bump > self._reset_at,
            ranges,
            image,
            self._setup.velocity,
            self._moving.discs,
        )
