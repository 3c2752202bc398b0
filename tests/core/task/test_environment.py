import collections
import math

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from scipy import stats

from oa_rl_core.config.task import TaskConfig
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import Pose
from oa_rl_core.simulation.scene import build_scene
from oa_rl_core.streams import Stream, seed_streams, uniform
from oa_rl_core.task.rules import Outcome, build_rules, outcome_and_reward

SCENE = build_scene(TaskConfig().world)


def make(**settings):
    return gymnasium.make("oa_rl_core:OaRl-v0", **settings)


@pytest.mark.parametrize("actions", [2, 3, 6])
def test_check_env_passes(actions):
    env = make(actions=actions).unwrapped
    check_env(env)
    assert (env.action_space.n, env.observation_space.shape) == (actions, (24,))


def test_the_state_size_follows_the_settings():
    state, _ = make(perception={"sectors": 5, "strips": 7}).reset(seed=0)
    assert state.shape == (14,)


@pytest.mark.parametrize(
    ("action", "metres", "radians"),
    [
        (0, 0.14, 0),
        (1, 0.07, 0.4473),
        (2, 0.07, -0.4473),
        (3, 0.28, 0),
        (4, 0.21, -0.4473),
        (5, 0.21, 0.4473),
    ],
)
def test_actions_move_as_the_thesis_says(action, metres, radians):
    env = make(actions=6)
    first, before = env.reset(seed=0)
    state, *_, after = env.step(action)
    assert math.dist(before["pose"][:2], after["pose"][:2]) == pytest.approx(metres, rel=0.01)
    turned = math.remainder(after["pose"].heading - before["pose"].heading, math.tau)
    assert turned == pytest.approx(radians, abs=1e-4)
    assert first[-2:].tolist() == [0, 0]
    assert state[-2:] == pytest.approx(env.unwrapped.task.actions[action])


def test_every_ending_pays_its_own_reward():
    rewards = {"goal": 0.5, "collision": -0.7, "timeout": -0.2, "step": -0.01}
    env, endings = make(rules={"rewards": rewards, "max_steps": 30}), set()
    for seed in range(60):
        env.reset(seed=seed)
        for steps in range(1, 31):
            _, reward, terminated, truncated, info = env.step(3)
            assert reward == rewards.get(info["outcome"], rewards["step"])
            assert terminated == (info["outcome"] in ("goal", "collision"))
            assert truncated == (steps == 30 and not terminated)
            if terminated or truncated:
                endings.add(info["outcome"])
                break
    assert endings == {"goal", "collision", "timeout"}


def test_a_collision_outranks_an_arrival_which_outranks_a_timeout():
    rules, inside = build_rules(TaskConfig()), Pose(0.99, 0.0, 0.0)
    assert outcome_and_reward(rules, SCENE, inside, True, 100) == (Outcome.COLLISION, -1)
    assert outcome_and_reward(rules, SCENE, inside, False, 100) == (Outcome.GOAL, 1)
    assert outcome_and_reward(rules, SCENE, Pose(1.01, 0.0, 0.0), False, 100) == (
        Outcome.TIMEOUT,
        -1,
    )


def test_a_physical_robot_must_also_have_the_goal_in_view():
    rules = build_rules(TaskConfig(robot="pioneer3dx"))
    outcomes = [
        outcome_and_reward(rules, SCENE, Pose(-0.9, 0.0, heading), False, 1)[0]
        for heading in (-0.25, 0.35, 3.0)
    ]
    assert outcomes == [Outcome.GOAL, Outcome.RUNNING, Outcome.RUNNING]


def test_starts_and_headings_are_uniform():
    env = make()
    env.reset(seed=0)
    poses = [env.reset()[1]["pose"] for _ in range(2000)]
    counts = collections.Counter(pose[:2] for pose in poses)
    assert set(counts) == set(TaskConfig().world.starts)
    assert stats.chisquare(list(counts.values())).pvalue > 0.01
    assert (
        stats.kstest([p.heading for p in poses], stats.uniform(-math.pi, math.tau).cdf).pvalue
        > 0.01
    )


def test_streams_are_splitmix64_and_do_not_disturb_each_other():
    streams = seed_streams(0)
    streams[Stream.START] = 1234567
    others = np.delete(streams, Stream.START)
    assert uniform(streams, Stream.START) == (6457827717110365317 >> 11) / 2**53
    np.testing.assert_array_equal(np.delete(streams, Stream.START), others)


@pytest.mark.parametrize("action", [-1, 3, 1.5])
def test_an_action_outside_the_table_is_refused(action):
    env = make(actions=3).unwrapped
    env.reset(seed=0)
    with pytest.raises(InputError, match="0 to 2"):
        env.step(action)


def test_a_finished_episode_needs_a_reset():
    env = make(rules={"max_steps": 1})
    env.reset(seed=0)
    env.step(0)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
