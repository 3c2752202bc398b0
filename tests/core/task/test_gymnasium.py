"""What Gymnasium's users rely on in both tasks: pictures, `info`, and Stable-Baselines3."""

import math

import gymnasium
import numpy as np
import pytest
import shapely
from gymnasium.utils.env_checker import check_env
from navigation_support import EXACT, TWO_ROOMS, WALLS, box
from shapely import affinity

from oa_rl_core.config.navigation import NavigationRewards
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.config.world import GOAL_RGB, MOVING_RGB, OBSTACLE_RGB
from oa_rl_core.errors import InputError
from oa_rl_core.task import top_view
from oa_rl_core.task.embedded import EmbeddedSimulator

THESIS, NAVIGATE = "oa_rl_core:OaRl-v0", "oa_rl_core:Navigate-v0"
AHEAD = {THESIS: 0, NAVIGATE: np.array([1, 0], np.float32)}
ONE_WALKER = [{"kind": "blind", "count": 1, "radius": 0.3, "waypoints": [[-2, 1.4], [-2, -1.4]]}]
both_tasks = pytest.mark.parametrize("name", [THESIS, NAVIGATE])


def make(name, **settings):
    return gymnasium.make(name, **{"world": TWO_ROOMS} | settings)


def places_of(colour, frame):
    """Rows of column and row."""
    return np.argwhere((frame == colour).all(axis=2))[:, ::-1]


@both_tasks
def test_the_checkers_of_both_libraries_accept_it(name):
    from stable_baselines3.common import env_checker

    env = make(name, render_mode="rgb_array", include_scan=True).unwrapped
    check_env(env)
    env_checker.check_env(env, skip_render_check=False)
    assert env.metadata["render_fps"] == 1 / env.task.period


@both_tasks
def test_stable_baselines_makes_it_by_its_id(name, monkeypatch):
    from stable_baselines3 import PPO
    from stable_baselines3.common.env_util import make_vec_env

    # The default world would take seconds to generate.
    monkeypatch.setitem(gymnasium.spec(name.split(":")[1]).kwargs, "world", TWO_ROOMS)
    assert PPO("MlpPolicy", name, n_steps=64, n_epochs=1, device="cpu").learn(64).num_timesteps
    (environments := make_vec_env(name, n_envs=2)).reset()
    assert environments.render().shape == (2 * top_view.SIZE, top_view.SIZE, 3)


@both_tasks
def test_the_picture_shows_each_thing_in_its_place(name):
    (env := make(name, render_mode="rgb_array")).reset(seed=0)
    frame = env.render()
    walls = places_of(OBSTACLE_RGB, frame)
    middle, scale = (walls.min(axis=0) + walls.max(axis=0)) / 2, np.ptp(walls[:, 0]) / 7.1

    def in_metres(colour):
        return (places_of(colour, frame) - middle) / scale * (1, -1)

    assert in_metres(top_view.ROBOT_RGB).mean(axis=0) == pytest.approx((-2, -1), abs=0.1)
    assert np.median(in_metres(GOAL_RGB), axis=0) == pytest.approx((2, -1), abs=0.05)
    returns = shapely.points(in_metres(top_view.RETURN_RGB))
    assert len(returns) > 50
    assert shapely.distance(returns, solids_of(env)).max() < 0.1
    route = in_metres(top_view.ROUTE_RGB)
    assert (len(route) and route[:, 1].max() > 0.6) == (name == NAVIGATE)  # Through the door.


def test_the_route_that_is_drawn_ends_at_this_episode_s_goal():
    env = make(NAVIGATE, render_mode="rgb_array", world={"obstacles": WALLS, "starts": [[-2, -1]]})
    for seed in range(3):
        env.reset(seed=seed)
        goal = places_of(GOAL_RGB, frame := env.render()).mean(axis=0)
        assert np.linalg.norm(places_of(top_view.ROUTE_RGB, frame) - goal, axis=1).min() < 12


def test_the_view_follows_a_robot_through_a_large_world():
    world = {"obstacles": [box(0, 5, 1, 1)], "starts": [[0, 0]], "goal": {"at": [25, 0]}}
    (env := make(NAVIGATE, render_mode="rgb_array", world=world)).reset(seed=0)
    frame = env.render()
    assert len(places_of(top_view.ROBOT_RGB, frame)) > 50
    assert places_of(GOAL_RGB, frame)[:, 0].min() > top_view.SIZE - 10  # At the right edge.


@both_tasks
def test_rendering_needs_its_mode_and_a_reset(name):
    assert make(name).render() is None
    with pytest.raises(gymnasium.error.ResetNeeded):
        make(name, render_mode="rgb_array").render()
    with pytest.raises(InputError, match="must be rgb_array"), pytest.warns(match="ansi"):
        make(name, render_mode="ansi")


@both_tasks
def test_looking_changes_no_episode(name):
    played = []
    for looks in ({}, {"render_mode": "rgb_array", "include_scan": True}):
        (env := make(name, robot="pioneer3dx", **looks)).reset(seed=1)
        played.append([(env.render(), env.step(AHEAD[name]))[1][:4] for _ in range(3)])
    np.testing.assert_equal(*played)


@both_tasks
def test_the_vector_form_shows_what_the_single_one_does(name):
    settings = {"world": TWO_ROOMS, "render_mode": "rgb_array", "include_scan": True}
    many, one = gymnasium.make_vec(name, 2, **settings), gymnasium.make(name, **settings)
    at_reset = many.reset(seed=2)[1], one.reset(seed=2)[1]
    stepped = many.step(np.array([AHEAD[name]] * 2))[-1], one.step(AHEAD[name])[-1]
    for infos, info in (at_reset, stepped):
        assert set(info) == {"outcome", "pose", "goal", "route_length", "clearance", "scan"}
        for key, value in info.items():
            np.testing.assert_array_equal(infos[key][0], value)
            assert infos[f"_{key}"].all()
    first, second = many.render()
    np.testing.assert_array_equal(first, one.render())
    assert (first != second).any()
    assert many.metadata["render_fps"] == one.metadata["render_fps"]


def solids_of(env):
    shapes = env.unwrapped.task.world.obstacles
    return shapely.union_all([shapely.Polygon(shape.outline) for shape in shapes])


def body_of(env, pose):
    outline = shapely.Polygon(env.unwrapped.task.robot.outline)
    turned = affinity.rotate(outline, pose.heading, (0, 0), use_radians=True)
    return affinity.translate(turned, pose.x, pose.y)


@both_tasks
def test_info_has_the_goal_the_route_and_the_clearance(name):
    _, info = (env := make(name)).reset(seed=0)
    through_the_door = 2 * math.hypot(2, 1.8)
    expected = pytest.approx(through_the_door, rel=0.1) if name == NAVIGATE else 4
    assert (info["goal"], info["route_length"], "scan" in info) == ((2, -1), expected, False)
    gaps = []
    while info["outcome"] == "running" and len(gaps) < 60:
        info = env.step(AHEAD[name])[-1]
        gaps.append(gap := body_of(env, info["pose"]).distance(solids_of(env)))
        assert info["clearance"] == pytest.approx(min(gap, 1), abs=2e-4)
        assert info["route_length"] >= math.dist(info["pose"][:2], info["goal"]) - 1e-9
    assert min(gaps) < 1


def test_what_moves_is_drawn_and_counts_for_the_clearance():
    world = TWO_ROOMS | {"moving": ONE_WALKER}
    (env := make(NAVIGATE, world=world, render_mode="rgb_array")).reset(seed=0)
    assert len(places_of(MOVING_RGB, env.render())) > 500
    infos = [env.step([0, 0])[-1]]
    while infos[-1]["outcome"] == "running":
        infos.append(env.step([0, 0])[-1])
    assert infos[-1]["clearance"] == 0 < infos[0]["clearance"]
    assert infos[-1]["outcome"] == "collision"


def test_the_route_length_is_straight_outside_the_planned_area():
    world = {"obstacles": [box(0, 2, 1, 1)], "starts": [[0, 0]], "goal": {"at": [2, 0]}}
    (env := make(NAVIGATE, world=world)).reset(seed=0)
    env.unwrapped._batch.robots.poses[0, 0, :2] = 50, 0
    assert env.step([0, 0])[-1]["route_length"] == pytest.approx(48)


@pytest.mark.parametrize("robot", ["thesis", "pioneer3dx"])
def test_the_thesis_task_s_info_is_the_same_through_a_simulator(robot):
    task, infos = TaskConfig(robot=robot, world="random"), []
    for simulator in (None, EmbeddedSimulator(task)):
        env = gymnasium.make(THESIS, task=task, simulator=simulator, include_scan=True)
        infos.append([env.reset(seed=3)[1], env.step(1)[-1]])
    np.testing.assert_equal(*infos)


@both_tasks
def test_the_scan_ends_on_the_walls(name):
    settings = {"navigation": EXACT | {"dropped_beams": 0.2}} if name == NAVIGATE else {}
    _, info = (env := make(name, include_scan=True, **settings)).reset(seed=0)
    ranges, (x, y, heading) = info["scan"], info["pose"]
    assert (ranges == 0).any() == (name == NAVIGATE)
    hits, ahead = (ranges > 0) & np.isfinite(ranges), env.unwrapped.task.robot.laser.x
    beams = ahead + ranges[hits] * np.exp(1j * env.unwrapped.scan_angles[hits])
    ends = x + 1j * y + beams * np.exp(1j * heading)
    assert shapely.distance(shapely.points(ends.real, ends.imag), solids_of(env)).max() < 0.06


def test_the_reward_weights_can_be_given_to_make():
    weights = dict.fromkeys(NavigationRewards.model_fields, 0) | {"step": -7}
    settings = {"world": TWO_ROOMS, "navigation": {"rewards": weights}}
    one, many = gymnasium.make(NAVIGATE, **settings), gymnasium.make_vec(NAVIGATE, 2, **settings)
    one.reset(seed=0)
    many.reset(seed=0)
    assert [one.step([1, 1])[1], *many.step(np.ones((2, 2)))[1]] == [-7] * 3
    with pytest.raises(InputError, match="stepp"):
        make(NAVIGATE, navigation={"rewards": {"stepp": 1}})
