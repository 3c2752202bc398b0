"""The embedded simulator behind the common interface, with its full scan and a painted image."""

import numpy as np

from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import Pose, frame_at
from oa_rl_core.simulation.camera import build_lens, look, paint
from oa_rl_core.simulation.interface import Episode, Readings, check_velocity
from oa_rl_core.simulation.laser import add_noise, build_beams, scan
from oa_rl_core.simulation.pacing import Pacer
from oa_rl_core.simulation.plant import advance, without_gate
from oa_rl_core.simulation.stage import Stage


class EmbeddedSimulator:
    def __init__(self, task: TaskConfig, speed: float = 0.0, seed: int = 0) -> None:
        self._stage = Stage(task, seed)
        self._period = task.rules.decision_period
        self._pacer = Pacer(speed)
        self._plant = self._stage.plant
        self._beams = build_beams(task.robot.laser)
        self._lens = build_lens(task.robot.camera)
        self._pose = self._stage.first_start
        self._bumped = False

    def reset(self, pose: Pose, episode: Episode | None = None) -> Readings:
        self._pose = Pose(*map(float, pose))
        self._bumped = False
        self._stage.set_for(episode)
        return self._read()

    def step(self, speed: float, turn_rate: float) -> Readings:
        check_velocity(speed, turn_rate)
        if not self._bumped:
            command = float(speed), float(turn_rate)
            self._pose, self._bumped = advance(self._plant, self._pose, *command)
        return self._read()

    def switch_off_gate_rule(self) -> None:
        self._plant = without_gate(self._plant)

    def close(self) -> None:
        """Nothing is held."""

    def _read(self) -> Readings:
        self._pacer.wait(self._period)
        frame = frame_at(self._pose)
        ranges = np.full(len(self._beams.bins), np.inf, np.float32)
        scan(self._plant.scene, self._beams, frame, ranges)
        add_noise(self._beams, ranges, self._stage.dealer.streams)
        column_counts = np.empty(len(self._lens.cos), np.int64)
        look(self._plant.scene, self._lens, frame, column_counts)
        return Readings(self._pose, self._bumped, ranges, paint(column_counts, self._lens.rows))
