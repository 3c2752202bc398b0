"""The `pioneer3dx` profile in the embedded simulator."""

import math

import numpy as np
import pytest

from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import Pose
from oa_rl_core.task.embedded import EmbeddedSimulator

TASK = TaskConfig(robot="pioneer3dx")
ROBOT = TASK.robot


def test_the_profile_answers_late_and_gradually():
    exact = ROBOT.drive.with_changes(variation=0, delay_variation=0)
    simulator = EmbeddedSimulator(TASK.with_changes(robot=ROBOT.with_changes(drive=exact)))
    simulator.reset(Pose(5, 5, 0))
    travelled = [simulator.step(0.3, 0).pose.x - 5 for _ in range(4)]
    assert travelled == pytest.approx([0.15 * 0.35**2, 0.15 * 0.85**2, 0.15 + 0.105, 0.15 + 0.255])


def test_each_episode_draws_another_robot_and_the_laser_is_noisy():
    simulator, travelled = EmbeddedSimulator(TASK), []
    for _ in range(20):
        simulator.reset(Pose(5, 5, 0))
        travelled.append([simulator.step(0.3, 0).pose.x - 5 for _ in range(10)][-1])
    assert 0.02 < np.std(travelled) < 0.15
    ahead = [simulator.reset(Pose(-3, 0, 0)).ranges[180] for _ in range(300)]
    assert (np.mean(ahead), np.std(ahead)) == pytest.approx((2.78, 0.01), abs=0.002)


def test_training_counts_the_gate_s_stop_as_a_collision():
    gaps = []
    for robot in (ROBOT, ROBOT.with_changes(gate=None)):
        simulator = EmbeddedSimulator(TASK.with_changes(robot=robot))
        simulator.reset(Pose(0, 4, -math.pi / 2))
        steps = [simulator.step(0.32, 0) for _ in range(30)]
        readings = next(step for step in steps if step.bumped)
        gaps.append(readings.pose.y - 2.13 - 0.21)
    assert gaps == [pytest.approx(0.4, abs=0.08), pytest.approx(0, abs=0.001)]
