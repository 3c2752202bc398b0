"""The embedded simulator behind the common interface, with its full scan and a painted image."""

import numpy as np

from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import Pose, frame_at
from oa_rl_core.simulation.camera import build_lens, look, paint
from oa_rl_core.simulation.interface import Readings, check_velocity
from oa_rl_core.simulation.laser import build_beams, scan
from oa_rl_core.simulation.motion import build_body, drive
from oa_rl_core.simulation.pacing import Pacer
from oa_rl_core.simulation.scene import build_scene


class EmbeddedSimulator:
    def __init__(self, task: TaskConfig, speed: float = 0.0) -> None:
        self._period = task.rules.decision_period
        self._pacer = Pacer(speed)
        self._scene = build_scene(task.world)
        self._body = build_body(task.robot)
        self._beams = build_beams(task.robot.laser)
        self._lens = build_lens(task.robot.camera)
        self._pose = Pose(*task.world.starts[0], 0.0)

    def reset(self, pose: Pose) -> Readings:
        self._pose = Pose(*map(float, pose))
        return self._read(bumped=False)

    def step(self, speed: float, turn_rate: float) -> Readings:
        check_velocity(speed, turn_rate)
        self._pose, bumped = drive(
            self._scene, self._body, self._pose, float(speed), float(turn_rate), self._period
        )
        return self._read(bumped)

    def close(self) -> None:
        """Nothing is held."""

    def _read(self, bumped: bool) -> Readings:
        self._pacer.wait(self._period)
        frame = frame_at(self._pose)
        ranges = np.full(len(self._beams.bins), np.inf, np.float32)
        scan(self._scene, self._beams, frame, ranges)
        column_counts = np.empty(len(self._lens.cos), np.int64)
        look(self._scene, self._lens, frame, column_counts)
        return Readings(self._pose, bumped, ranges, paint(column_counts, self._lens.rows))
