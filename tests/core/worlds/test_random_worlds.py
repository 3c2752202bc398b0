"""Episodes by number, and the worlds that they draw."""

import heapq
import math

import numpy as np
import pytest
import shapely
from support import footprint

from oa_rl_core.config.run import load_config
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import Pose
from oa_rl_core.learning.loops import CompiledLoop, PythonLoop
from oa_rl_core.learning.sarsa.agent import SarsaAgent
from oa_rl_core.streams import Stream, below, seed_streams, uniform
from oa_rl_core.task.embedded import EmbeddedSimulator
from oa_rl_core.task.environment import OaRlEnv
from oa_rl_core.task.physics import advance, build_physics, build_robot_state
from oa_rl_core.task.rules import Outcome, build_rules, outcome_and_reward
from oa_rl_core.worlds.sampler import episode_world


def test_given_starts_follow_the_streams_draw_by_draw():
    env, streams = OaRlEnv(), seed_streams(5)
    for episode in range(50):
        start = env.task.world.starts[below(streams, Stream.START, 10)]
        heading = float(np.float32((2 * uniform(streams, Stream.HEADING) - 1) * math.pi))
        assert env.reset(seed=None if episode else 5)[1]["pose"] == (*start, heading)


@pytest.mark.parametrize("world", ["thesis", "random"])
def test_every_loop_can_begin_at_any_episode(world):
    config = load_config(world=world, robot="pioneer3dx", seed=2)
    loop = CompiledLoop(config, agent := SarsaAgent(config))
    loop.play(7)
    snapshot, expected = agent.save(), loop.play(4, first=7)
    for resumed in (
        CompiledLoop(config, agent),
        PythonLoop(config, agent),
        PythonLoop(config, agent, EmbeddedSimulator(config)),
    ):
        agent.restore(snapshot)
        for ours, theirs in zip(resumed.play(4, first=7), expected, strict=True):
            np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("episode", [-1, 1.5, 2**32, "3"])
def test_an_episode_s_number_is_checked(episode):
    with pytest.raises(InputError, match="whole number"):
        OaRlEnv().reset(options={"episode": episode})


def test_the_world_that_is_pictured_is_the_one_that_is_played():
    env = OaRlEnv(world="random")
    for episode in (9, 0, 4000):
        state, info = env.reset(seed=3, options={"episode": episode})
        fixed = TaskConfig(world=episode_world(env.task, 3, episode))
        assert fixed.world.starts == (info["pose"][:2],)
        pictured, _ = OaRlEnv(fixed).reset(seed=3, options={"episode": episode})
        np.testing.assert_allclose(pictured, state, atol=1e-6)


def test_random_worlds_differ_and_bar_the_straight_way():
    task = TaskConfig(world="random")
    worlds = [episode_world(task, 0, episode) for episode in range(150)]
    assert len({world.obstacles for world in worlds}) == len(worlds)
    assert {len(world.obstacles) for world in worlds} == set(range(4, 13))
    assert {shape.shape for world in worlds for shape in world.obstacles} == {"cylinder", "box"}
    for world in worlds:
        (start,), solids = world.starts, [footprint(shape) for shape in world.shapes]
        assert 3 <= math.dist(start, world.goal.at) <= 4
        assert shapely.LineString([start, world.goal.at]).distance(solids[1]) < 0.2
        assert shapely.union_all(solids).area == pytest.approx(sum(s.area for s in solids))


def can_be_driven(task, start):
    """Search the robot's own actions, with its gate and its sluggishness."""
    physics, rules = build_physics(task), build_rules(task)
    robot = build_robot_state(task, physics)
    drivetrain, seen = robot.drivetrain, set()
    frontier = [(0.0, 0, start, drivetrain.commands.tolist(), drivetrain.velocity.tolist())]
    while frontier:
        _, steps, pose, commands, velocity = heapq.heappop(frontier)
        for powers in task.actions:
            drivetrain.commands[:], drivetrain.velocity[:] = commands, velocity
            end, bumped = advance(physics, robot, pose, task.robot.velocity(*powers))
            outcome = outcome_and_reward(rules, robot.scene, end, bumped, steps + 1)[0]
            if outcome == Outcome.GOAL:
                return True
            cell = round(end.x / 0.06), round(end.y / 0.06), round(end.heading / 0.2)
            if outcome == Outcome.RUNNING and (cell, powers) not in seen:
                seen.add((cell, powers))
                motion = drivetrain.commands.tolist(), drivetrain.velocity.tolist()
                promise = math.hypot(end.x, end.y) + 0.02 * steps
                heapq.heappush(frontier, (promise, steps + 1, end, *motion))
    return False


@pytest.mark.parametrize(("robot", "episodes"), [("thesis", 30), ("pioneer3dx", 10)])
def test_random_worlds_can_be_driven_within_the_step_limit(robot, episodes):
    env = OaRlEnv(world="random", robot=robot)
    for episode in range(episodes):
        start = env.reset(seed=1, options={"episode": episode})[1]["pose"]
        task = TaskConfig(world=episode_world(env.task, 1, episode), robot=robot)
        assert can_be_driven(task, Pose(*start))


@pytest.mark.parametrize(
    ("world", "message"),
    [
        ({"random": {"count": 100}, "distance": 3}, "no way through"),
        ({"random": {"count": [9, 4]}}, "random.count: give the least first"),
        ({"random": {}, "distance": 0.5}, "must exceed rules.goal_distance"),
        ({"random": {}, "starts": [[3, 3]]}, "draws its own"),
    ],
)
def test_random_worlds_that_cannot_be_drawn_are_refused(world, message):
    with pytest.raises(InputError, match=message):
        OaRlEnv(world=world)
