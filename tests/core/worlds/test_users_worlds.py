"""Scores are right in the worlds that users bring: rooms, doors, saved maps and low furniture."""

import math

import numpy as np
import pytest
import shapely
from support import CASES, footprint, train

from oa_rl.cli import main
from oa_rl_core.config.run import load_config
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.config.world import World
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import Pose
from oa_rl_core.learning.learners import evaluation_config
from oa_rl_core.learning.policy import Policy, load_policy
from oa_rl_core.simulation.clear_path import has_clear_path
from oa_rl_core.simulation.scene import build_scene
from oa_rl_core.task.controller import Step
from oa_rl_core.task.embedded import EmbeddedSimulator
from oa_rl_core.task.environment import OaRlEnv
from oa_rl_core.task.rules import Outcome, build_rules, outcome_and_reward
from oa_rl_core.task.shaping import RewardShaping
from oa_rl_core.training.agents import build_agent
from oa_rl_core.training.job import EvaluationJob, Job, play
from oa_rl_core.worlds.checks import check_world
from oa_rl_core.worlds.clearance_grid import gap_at
from oa_rl_core.worlds.sampler import episode_world


def walls(*corners, closed=True):
    ends = zip(corners, [*corners[1:], corners[0]] if closed else corners[1:], strict=False)
    return [
        {
            "shape": "box",
            "at": [(ax + bx) / 2, (ay + by) / 2],
            "size": [math.dist((ax, ay), (bx, by)) + 0.1, 0.1],
            "yaw": math.degrees(math.atan2(by - ay, bx - ax)),
        }
        for (ax, ay), (bx, by) in ends
    ]


def square(low, high):
    return [(low, low), (high, low), (high, high), (low, high)]


def sampled_places(world, episodes=100):
    task = TaskConfig(world=world)
    worlds = [episode_world(task, 0, episode) for episode in range(episodes)]
    return np.array([(world.starts[0], world.goal.at) for world in worlds])


def test_a_clear_path_meets_no_obstacle():
    rng = np.random.default_rng(0)
    obstacles = [
        {"shape": "box", "at": at, "size": [0.6, 0.02], "yaw": 37 * index, "height": 0.1}
        if index % 2
        else {"shape": "cylinder", "at": at, "radius": 0.1}
        for index, at in enumerate(rng.uniform(-3, 3, (40, 2)).tolist())
    ]
    world = World.parse({"obstacles": obstacles})
    solids, scene = shapely.union_all(list(map(footprint, world.obstacles))), build_scene(world)
    answers = []
    for start in rng.uniform(-3, 3, (500, 2)):
        ends = tuple(start), tuple(start + rng.uniform(-1, 1, 2))
        answers.append(has_clear_path(scene, *ends, 0.0, 0.4))
        gap = solids.distance(shapely.LineString(ends))
        assert answers[-1] if gap > 0.2 else gap > 0 or not answers[-1]
    assert 100 < sum(answers) < 400


@pytest.mark.parametrize(
    ("opening", "outcome"), [(0, Outcome.RUNNING), (0.2, Outcome.RUNNING), (0.5, Outcome.GOAL)]
)
def test_the_goal_counts_only_through_a_gap_that_the_robot_fits(opening, outcome):
    halves = [
        {"shape": "box", "at": [0.5, side * (1 + opening / 2)], "size": [0.05, 2]}
        for side in (-1, 1)
    ]
    task = TaskConfig(world={"obstacles": halves, "goal": {"at": [0, 0]}, "starts": [[3, 0]]})
    pose = Pose(0.9, 0.0, math.pi)
    assert (
        outcome_and_reward(build_rules(task), build_scene(task.world), pose, False, 1)[0] == outcome
    )


@pytest.mark.parametrize("through_readings", [False, True])
def test_no_goal_is_scored_through_a_wall(through_readings):
    world = TaskConfig(world=CASES / "office_goal.yaml").world.with_changes(starts=[[5.8, 3.7]])
    task = TaskConfig(world=world)
    env, near = OaRlEnv(task, EmbeddedSimulator(task) if through_readings else None), 0
    for episode in range(4):
        state, info = env.reset(seed=0, options={"episode": episode})
        while info["outcome"] == "running":  # Straight for the goal, whatever is in the way.
            strip = state[11:22].argmax()
            state, *_, info = env.step(0 if strip == 5 else 1 if strip < 5 else 2)
        near += math.dist(info["pose"][:2], task.world.goal.at) < 1
        line = np.linspace(info["pose"][:2], task.world.goal.at, 50)
        assert info["outcome"] != "goal" or all(gap_at(task.world, *at, 1.0) for at in line)
    assert near


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"world": CASES / "sealed.yaml"}, "sealed.yaml: .*no way to the goal"),
        (
            {
                "world": {
                    "obstacles": walls(*square(-3, 0.1)),
                    "goal": {"at": [0, -1]},
                    "starts": [[3, 0]],
                }
            },
            "no way",
        ),
        ({"world": {"obstacles": walls(*square(0, 1.5))}}, "found no start"),
        ({"world": CASES / "too_far.yaml", "robot": "pioneer3dx"}, "rules.max_steps"),
        ({"world": {"goal": {"at": [0, 0]}, "starts": [[0.5, 0]]}}, "already at the goal"),
        ({"world": {"random": {}, "distance": [3, 50]}}, "rules.max_steps"),
        ({"world": {"obstacles": walls(*square(0, 2.5)), "distance": [3, 8]}}, "found no start"),
    ],
)
def test_a_world_that_cannot_be_solved_is_refused_when_it_is_to_be_played(settings, message):
    load_config(**settings)
    with pytest.raises(InputError, match=message):
        OaRlEnv(**settings)


def test_a_sealed_room_is_found_in_a_large_world():
    far = [{"shape": "cylinder", "at": [200, 200], "radius": 1}]
    world = {"obstacles": walls(*square(-1, 1)) + far, "goal": {"at": [0, 0]}, "starts": [[3, 0]]}
    with pytest.raises(InputError, match="no way"):
        check_world(TaskConfig(world=world))


def test_the_steps_allowed_are_measured_along_the_detour():
    long_wall = walls((0, -20), (0, 20), closed=False)
    world = {"obstacles": long_wall, "goal": {"at": [2, 0]}, "starts": [[-2, 0]]}
    with pytest.raises(InputError, match=r"rules\.max_steps"):
        check_world(TaskConfig(world=world))
    assert check_world(TaskConfig(world=world, rules={"max_steps": 300})) == []


def test_a_limit_that_cuts_every_episode_short_is_remarked_on():
    (remark,) = check_world(TaskConfig(rules={"max_steps": 5}))
    assert remark.startswith("rules.max_steps: 5 actions")


def test_a_stored_policy_and_run_open_though_their_world_is_refused(tmp_path, capsys):
    folder = train(load_config(episodes=2), tmp_path / "run")
    trained = load_policy(folder.policy)
    task = trained.task.with_changes(world=CASES / "sealed.yaml")
    (file := tmp_path / "old.safetensors").write_bytes(
        Policy(trained.kind, task, trained.tensors).to_bytes()
    )
    assert load_policy(file).task.world.name == "sealed"
    assert main(["eval", str(file), "--episodes", "1", "--world", "thesis"]) == 0
    assert main(["eval", str(file), "--episodes", "1"]) == 2
    assert "no way to the goal" in capsys.readouterr().err


def test_a_saved_map_gives_the_places_of_the_map_that_it_was_saved_from():
    saved, office = (sampled_places(CASES / name) for name in ("saved.yaml", "office.yaml"))
    np.testing.assert_allclose(saved, office, atol=1e-9)


L_SHAPE = [(0, 0), (10, 0), (10, 3), (3, 3), (3, 10), (0, 10)]
TREES = [{"shape": "cylinder", "at": [20 + 3 * n, 20], "radius": 0.2} for n in range(3)]


@pytest.mark.parametrize(
    ("world", "inside"),
    [
        (CASES / "l_room.yaml", shapely.Polygon(L_SHAPE)),
        ({"obstacles": walls(*L_SHAPE) + TREES}, shapely.Polygon(L_SHAPE)),
        ({"obstacles": walls(*L_SHAPE), "area": [[1, 1], [9, 9]]}, shapely.Polygon(L_SHAPE)),
        ({"obstacles": walls((0, 0), (12, 1), (5, 9))}, shapely.Polygon([(0, 0), (12, 1), (5, 9)])),
        (
            {"obstacles": walls(*square(0, 14)) + walls(*square(2, 12))},
            shapely.Polygon(square(0, 14), [square(2, 12)]),
        ),
        ({"obstacles": walls(*square(0, 2.5))}, shapely.Polygon(square(0, 2.5))),
        (
            {"obstacles": walls((5, 3), *L_SHAPE[3:], *L_SHAPE[:3], (6, 3), closed=False)},
            shapely.Polygon(L_SHAPE),
        ),
    ],
    ids=["L", "trees", "area", "triangle", "courtyard", "small", "front door"],
)
def test_places_are_sampled_inside_a_closed_building(world, inside):
    places = sampled_places(world)
    assert inside.contains(shapely.MultiPoint(places.reshape(-1, 2)))
    assert len(np.unique(places, axis=0)) > 70


@pytest.mark.parametrize("door", [0.9, 1.5])
def test_an_open_door_and_distant_trees_leave_a_building_a_building(door):
    outline = walls((5, 3), *L_SHAPE[3:], *L_SHAPE[:3], (5.1 + door, 3), closed=False)
    places = shapely.MultiPoint(sampled_places({"obstacles": outline + TREES}).reshape(-1, 2))
    assert shapely.Polygon(L_SHAPE).contains(places)


@pytest.mark.parametrize(("side", "robot"), [(2.5, "pioneer3dx"), (2.3, "thesis")])
def test_the_smallest_rooms_are_sampled_inside(side, robot):
    task = TaskConfig(world={"obstacles": walls(*square(0, side))}, robot=robot)
    starts = np.array([episode_world(task, 0, episode).starts for episode in range(30)])
    assert 0 < starts.min() < starts.max() < side


def test_a_building_on_a_white_map_is_sampled_inside(tmp_path):
    pixels = np.full((120, 120), 254, np.uint8)
    pixels[[30, 90], 30:91] = pixels[30:91, [30, 90]] = 0
    (tmp_path / "plan.pgm").write_bytes(b"P5 120 120 255 " + pixels.tobytes())
    (file := tmp_path / "plan.yaml").write_text(
        "{image: plan.pgm, resolution: 0.1, origin: [0, 0, 0], free_thresh: 0.196}"
    )
    places = sampled_places(file)
    assert 3 < places.min() < places.max() < 9


def test_a_shed_does_not_make_a_yard_a_building():
    posts = [
        {"shape": "cylinder", "at": [3 * x, 3 * y], "radius": 0.2} for x, y in np.ndindex(6, 6)
    ]
    places = sampled_places({"obstacles": posts + walls(*square(-5, -2))})
    assert (places > 0).mean() > 0.5


def test_a_map_s_summary_is_clean(tmp_path, capsys):
    assert main(["world", str(CASES / "padded.yaml"), "--out", str(tmp_path / "map.png")]) == 0
    out, err = capsys.readouterr()
    assert out.startswith("map: 20 x 20 m in cells of 0.25 m, 25 m² free\nstarts")
    assert not err


@pytest.mark.parametrize(("world", "lines"), [(CASES / "low.yaml", 1), ("thesis", 0)])
def test_obstacles_that_the_laser_cannot_see_get_a_line(world, lines, capsys):
    assert main(["eval", "pioneer3dx", "--world", str(world), "--episodes", "1"]) == 0
    assert capsys.readouterr().err.count("The laser cannot see 4 of the 4") == lines


def test_progress_is_measured_along_the_path_through_the_door():
    config = load_config(world=CASES / "door.yaml", learner="qlambda", qlambda={"progress": 1})
    shaping, far_from_walls = RewardShaping(config), np.ones(24, np.float32)
    shaping.begin_episode(0, Pose(-0.4, 1.5, 0.0))
    assert shaping.reward(Step(far_from_walls, Pose(-0.6, 0.5, 0.0))) > 0.8
    assert shaping.reward(Step(far_from_walls, Pose(-0.6, 1.5, 0.0))) < -0.8


def test_qlambda_learns_to_pass_a_door():
    config = load_config(world=CASES / "door.yaml", learner="qlambda", episodes=300, seed=1)
    play(job := Job(config, build_agent(config)))
    policy = job.agent.policy()
    play(trial := EvaluationJob(evaluation_config(policy, episodes=200, seed=1000), policy))
    assert trial.result()["goal_pct"] >= 90
