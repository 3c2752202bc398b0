import math
import os

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from navigation_support import EXACT, ROBOTS, TWO_ROOMS, box

from oa_rl_core.config.navigation import LAYOUT
from oa_rl_core.config.run import load_config
from oa_rl_core.errors import InputError
from oa_rl_core.learning.policy import Policy, load_policy
from oa_rl_core.navigation import Navigator
from oa_rl_core.navigation.controllers import PolicyController
from oa_rl_core.navigation.evaluation import drives
from oa_rl_core.safety.limit import FIRST_TURN_RATE
from oa_rl_core.task.navigate.environments import RobotBatch
from oa_rl_core.task.navigate.pilot import build_pilot

ID = "oa_rl_core:Navigate-v0"
SAMPLED = {"obstacles": TWO_ROOMS["obstacles"], "goal": TWO_ROOMS["goal"]}


def test_gymnasium_accepts_it():
    check_env(gymnasium.make(ID, world=SAMPLED).unwrapped)


@pytest.mark.parametrize("action", [[math.nan, 0], [1], [1, 0, 0]])
def test_a_wrong_action_is_refused(action):
    (env := gymnasium.make(ID, world=SAMPLED)).reset()
    with pytest.raises(InputError, match="two finite numbers"):
        env.step(action)


def test_a_batch_plays_the_episodes_of_single_environments_on_any_number_of_cores(monkeypatch):
    actions = np.random.default_rng(0).uniform(-1, 1, (230, 48, 2)).astype(np.float32)
    actions[:, 7] = 0  # This robot stalls, and so begins a second episode.
    played = []
    for cores in (1, 3):
        monkeypatch.setattr(os, "sched_getaffinity", lambda _, cores=cores: range(cores))
        batch = gymnasium.make_vec(ID, num_envs=48, robot="jackal", world=SAMPLED)
        batch.reset(seed=4)
        played.append([batch.step(row)[:4] for row in actions])
    np.testing.assert_equal(*played)
    single = gymnasium.make(ID, robot="jackal", world=SAMPLED)
    single.reset(seed=4, options={"episode": 5})
    for row, (observations, rewards, *_) in zip(actions[:50], played[0], strict=False):
        np.testing.assert_equal(single.step(row[5])[:2], (observations[5], rewards[5]))
    assert all(batch.observation_space.contains(step[0]) for step in played[0])


def test_the_vector_environment_resets_at_the_step_after_an_ending():
    batch = gymnasium.make_vec(ID, num_envs=1, world=SAMPLED)
    batch.reset(seed=1)
    while not any(batch.step(np.array([[0, 1]]))[2:4]):
        pass
    observations, rewards, terminated, truncated, _ = batch.step(np.zeros((1, 2)))
    expected, _ = gymnasium.make(ID, world=SAMPLED).reset(seed=1, options={"episode": 1})
    np.testing.assert_array_equal(observations[0], expected)
    assert (rewards[0], terminated[0], truncated[0]) == (0, False, False)


def test_a_navigator_with_the_map_drives_the_episode_that_training_does():
    shipped = load_policy("navigate-jackal")
    robot = shipped.task.robot.model_dump()
    robot["laser"] |= {"noise": 0, "beams": 181, "range_max": 5}
    config = load_config(
        task="navigate", robot=robot, world=TWO_ROOMS, navigation=EXACT, episodes=1
    )
    policy = Policy(shipped.kind, config, shipped.tensors)
    (driven,) = drives(config, Navigator(policy), has_map=True)
    env = gymnasium.make(ID, robot=robot, world=TWO_ROOMS, navigation=EXACT)
    act, (observation, info) = (
        PolicyController(build_pilot(config), policy).action,
        env.reset(seed=0),
    )
    poses = [info["pose"]]
    while info["outcome"] == "running":
        observation, *_, info = env.step(act(observation))
        poses.append(info["pose"])
    assert info["outcome"] == "goal"
    np.testing.assert_allclose(poses, driven.poses, atol=1e-5)


@pytest.mark.parametrize("robot", ROBOTS)
def test_reckless_actions_come_close_to_things_and_touch_none(robot):
    posts = [{"shape": "cylinder", "at": [x, 0], "radius": 0.04} for x in (-2.6, -1.2, 1.3, 2.5)]
    world = SAMPLED | {"obstacles": SAMPLED["obstacles"] + posts}
    batch = RobotBatch(load_config(task="navigate", robot=robot, world=world), 32)
    batch.reset(0)
    rng, nearest = np.random.default_rng(0), np.zeros(32)
    for step in range(400):
        if step % 10 == 0:
            actions = rng.uniform((-0.6, -1), (1.6, 1), (32, 2))
        batch.step(actions)
        assert 2 not in batch.reports[:, 0]
        nearest = np.maximum(nearest, batch.observations[:, LAYOUT["sectors"]].max(axis=1))
        batch.begin_next_episodes(batch.reports[:, 0] > 0)
    assert np.median(nearest) > 0.35 / (0.35 + 0.15)  # Within 15 cm.


def pioneer_in_the_open():
    world = {"obstacles": [box(9, 9, 1, 1)], "starts": [[0, 0]], "goal": {"at": [6, 6]}}
    env = gymnasium.make(ID, world=world, navigation=EXACT)
    return env, env.reset(seed=0)[1]["pose"]


def test_it_reverses_only_where_it_has_seen():
    env, start = pioneer_in_the_open()

    def ahead_after(steps, action):
        x, y, _ = [env.step(action)[-1]["pose"] for _ in range(steps)][-1]
        return x * math.cos(start.heading) + y * math.sin(start.heading)

    assert ahead_after(14, [-1, 0]) > -0.01
    turned_back_at = ahead_after(40, [1, 0])
    assert 0 < ahead_after(45, [-1, 0]) < turned_back_at - 0.2


def test_the_first_turn_is_slow_until_the_robot_has_looked_around():
    env, _ = pioneer_in_the_open()
    headings = np.unwrap([env.step([0, 1])[-1]["pose"].heading for _ in range(120)])
    rates = np.diff(headings) / 0.1
    assert 0.4 < rates[:20].max() <= 1.1 * FIRST_TURN_RATE
    assert rates[-10:].min() > 0.9


def test_a_reset_mask_resets_only_the_chosen_robots():
    many, one = gymnasium.make_vec(ID, 3, world=SAMPLED), gymnasium.make(ID, world=SAMPLED)
    with pytest.raises(InputError, match="after a whole reset"):
        many.reset(options={"reset_mask": [True] * 3})
    many.reset(seed=0)
    before = [many.step(np.ones((3, 2)))[0] for _ in range(5)][-1]
    after, _ = many.reset(options={"reset_mask": np.array([False, True, False])})
    assert np.array_equal(after[::2], before[::2])
    assert np.array_equal(after[1], one.reset(seed=0, options={"episode": 4})[0])


def test_each_environment_takes_a_whole_task_of_its_own_kind_and_names_the_other():
    navigate = load_config(task="navigate", robot="jackal", world=SAMPLED).task_alone()
    assert gymnasium.make(ID, task=navigate).unwrapped.task == navigate
    for name, task in ((ID, "thesis"), ("oa_rl_core:OaRl-v0", navigate)):
        with pytest.raises(InputError, match="OaRl-v0 is for thesis, and Navigate-v0 for"):
            gymnasium.make(name, task=task)
