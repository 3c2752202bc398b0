"""Real Gazebo against the embedded simulator. Run with -s to see the figures."""

import math
import time

import numpy as np
import pytest
from support import free_poses, mixed_task

from oa_rl_core.config.run import load_config
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.errors import RunError
from oa_rl_core.geometry import Pose
from oa_rl_core.learning.learners import evaluation_config
from oa_rl_core.simulation.interface import View
from oa_rl_core.task.embedded import EmbeddedSimulator
from oa_rl_core.task.environment import perceive
from oa_rl_core.training.agents import build_agent
from oa_rl_core.training.job import EvaluationJob, Job, play
from oa_rl_gazebo.simulator import GazeboSimulator

pytestmark = pytest.mark.gazebo


class WithGazebo:
    @pytest.fixture(scope="class")
    @classmethod
    def gazebo(cls):
        simulator = GazeboSimulator(cls.task)
        yield simulator
        simulator.close()


class TestLearnedPolicy(WithGazebo):
    task = TaskConfig()

    def test_an_embedded_policy_scores_within_5_points_over_300_episodes(self, gazebo):
        config = load_config(learner="qlambda", episodes=500)
        play(Job(config, agent := build_agent(config)))
        policy, scores = agent.policy(), []
        for simulator in (None, gazebo):
            play(
                job := EvaluationJob(evaluation_config(policy, episodes=300, seed=7), policy),
                simulator,
            )
            scores.append(job.result()["goal_pct"])
        print(f"embedded {scores[0]:.1f}%, Gazebo {scores[1]:.1f}%")
        assert abs(scores[0] - scores[1]) <= 5
        assert scores[1] >= 97


class Agreement(WithGazebo):
    def agreement(self, gazebo, poses):
        """By pose: which sectors are within 3 cm, and whether the strip is the same."""
        simulators = gazebo, EmbeddedSimulator(self.task)
        states = np.array(
            [[perceive(self.task, s.reset(p), (0, 0)) for s in simulators] for p in poses]
        )
        gaps = np.abs(states[:, 0] - states[:, 1])
        return gaps[:, :11] * 8 <= 0.03, ~gaps[:, 11:].any(axis=1)

    def test_the_same_strip_is_found_when_facing_the_goal(self, gazebo):
        poses = free_poses(self.task, np.random.default_rng(1), 300, facing_goal=True)
        _, strips = self.agreement(gazebo, poses)
        print(f"same strip: {strips.mean():.1%}")
        assert strips.mean() >= 0.95

    def test_collisions_come_at_the_same_time(self, gazebo):
        rng, lags = np.random.default_rng(2), []
        for pose in free_poses(self.task, rng, 40, facing_goal=True):
            bumped_at = []
            for simulator in (gazebo, EmbeddedSimulator(self.task)):
                assert not simulator.reset(pose).bumped
                steps = (step for step in range(12) if simulator.step(0.32, 0.1).bumped)
                bumped_at.append(next(steps, 12))
            if min(bumped_at) < 12:
                lags.append(bumped_at[0] - bumped_at[1])
        assert len(lags) >= 10
        assert set(lags) <= {0, 1}  # Gazebo reports a contact one physics step late.
        assert np.mean(lags) < 0.35


class TestThesisWorld(Agreement):
    task = TaskConfig()

    def test_all_sectors_agree_in_95_percent_of_poses(self, gazebo):
        sectors, strips = self.agreement(
            gazebo, free_poses(self.task, np.random.default_rng(0), 1000)
        )
        whole = sectors.all(axis=1)
        print(
            f"sectors: {sectors.mean():.1%}, all 11: {whole.mean():.1%}, strip: {strips.mean():.1%}"
        )
        assert (whole & strips).mean() >= 0.95

    def test_motion_keeps_to_exact_arcs(self, gazebo):
        rng, embedded = np.random.default_rng(3), EmbeddedSimulator(self.task)
        for _ in range(3):
            gazebo.reset(start := Pose(15, 15, rng.uniform(-3, 3)))
            embedded.reset(start)
            for action in rng.integers(6, size=100):
                velocity = self.task.robot.velocity(*self.task.actions[action])
                ours, exact = gazebo.step(*velocity).pose, embedded.step(*velocity).pose
                assert math.dist(ours[:2], exact[:2]) < 0.03
                assert abs(math.remainder(ours.heading - exact.heading, math.tau)) < math.radians(
                    0.5
                )

    def test_a_crash_leaves_no_trace_in_the_next_episode(self, gazebo):
        ends = []
        for crash_speed in (0.0, 1.6):
            gazebo.reset(Pose(0, 3, -math.pi / 2))
            assert [gazebo.step(crash_speed, 0).bumped for _ in range(3)][-1] == bool(crash_speed)
            gazebo.reset(Pose(3, 1, 0.5))
            ends.append([gazebo.step(0.24, 0.5).pose for _ in range(10)][-1])
        assert ends[0] == pytest.approx(ends[1], abs=1e-5)

    def test_a_second_gazebo_in_the_process_is_refused(self, gazebo):
        with pytest.raises(RunError, match="one Gazebo at a time"):
            GazeboSimulator(self.task)


class TestBoxesAndPolygons(Agreement):
    task = mixed_task()

    def test_sectors_agree(self, gazebo):
        sectors, _ = self.agreement(gazebo, free_poses(self.task, np.random.default_rng(0), 200))
        print(f"sectors: {sectors.mean():.1%}")
        assert sectors.mean() >= 0.95


def test_speed_1_is_no_faster_than_real_time():
    simulator = GazeboSimulator(TaskConfig(), View(speed=1))
    began = time.monotonic()
    for _ in range(3):
        simulator.step(0, 0)
    elapsed = time.monotonic() - began
    simulator.close()
    assert elapsed >= 1.5
