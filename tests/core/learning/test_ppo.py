import numpy as np
import pytest
import torch
from navigation_support import TWO_ROOMS
from support import ROOT, assert_same_files, train

from oa_rl_core.config.navigation import LAYOUT, RISKS
from oa_rl_core.config.run import load_config
from oa_rl_core.errors import InputError
from oa_rl_core.learning.policy import load_policy
from oa_rl_core.navigation import Navigator
from oa_rl_core.navigation.controllers import PolicyController
from oa_rl_core.navigation.evaluation import drives, score_drives
from oa_rl_core.task.navigate.pilot import build_pilot
from oa_rl_core.training.agents import build_agent
from oa_rl_core.training.job import Job, play
from oa_rl_core.training.recording import TrainingJob
from oa_rl_core.training.run import prepare_run

WORLD = {"obstacles": TWO_ROOMS["obstacles"], "goal": TWO_ROOMS["goal"], "distance": [3, 7]}
WIDE = {"size": [0.55, 0.5], "max_speed": 1.5, "drive": {"acceleration": 2}}


def config_for(**settings):
    small = {"robot": "jackal", "world": WORLD, "ppo": {"robots": 64, "batch": 512}}
    return load_config(task="navigate", **small | settings)


def mean_seconds(config, policy):
    """With a minute counted for an episode that fails."""
    played = list(drives(config.with_changes(episodes=6, seed=9), Navigator(policy), True))
    result = score_drives(played)
    return (result["mean_seconds"] or 0) * result["goal_pct"] / 100 + 0.6 * (
        100 - result["goal_pct"]
    )


def test_it_crosses_two_rooms_from_the_start_and_learns_to_do_so_sooner():
    config = config_for(steps=60_000)
    agent = build_agent(config)
    assert 7.5 < mean_seconds(config, agent.policy()) < 12
    play(Job(config, agent))
    assert mean_seconds(config, agent.policy()) < 6


@pytest.mark.parametrize("units", [1, 2, 3])
def test_the_smallest_networks_train(units):
    config = config_for(steps=1, ppo={"robots": 4, "hidden_units": units})
    (agent := build_agent(config)).play()
    assert agent.updates == 1
    assert agent.policy().is_finite


def test_a_transfer_drives_another_robot_at_once():
    config = config_for(robot=WIDE, steps=10_000, transfer="pt", source="navigate-jackal")
    play(Job(config, agent := build_agent(config, load_policy("navigate-jackal"))))
    assert mean_seconds(config, agent.policy()) < 15


def test_a_resumed_run_ends_with_the_same_bytes(tmp_path):
    config = config_for(steps=20_000, transfer="pt", source="navigate-jackal")
    folder = prepare_run(config, tmp_path / "stopped")
    job = TrainingJob(folder)
    for _ in range(4):
        job.add(job.agent.play(1))
    job.checkpoint()
    job.add(job.agent.play(1))  # These episodes are in the table, and not in the checkpoint.
    job.finish()
    play(TrainingJob(folder))
    assert_same_files(folder.path, train(config, tmp_path / "whole").path)


def test_the_navigator_s_action_is_the_network_s_mean():
    policy = load_policy("navigate-jackal")
    network = build_agent(config_for(transfer="pt", source="navigate-jackal"), policy).network
    observation = np.random.default_rng(0).random(LAYOUT.size, np.float32)
    means, _ = network(torch.from_numpy(observation))
    controller = PolicyController(build_pilot(policy.task), policy)
    assert controller.action(observation) == pytest.approx(means.tolist(), abs=1e-4)


def test_a_policy_that_has_met_nothing_that_moves_gives_the_risks_no_weight():
    for policy in (
        load_policy(ROOT / "tests/data/format1/ppo"),
        build_agent(config_for()).policy(),
    ):
        assert not policy.tensors["first.weight"][:, RISKS].any()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"task": "navigate", "actions": 3}, "actions: it is for task thesis"),
        ({"steps": 1000}, "steps: it is for task navigate"),
        ({"learner": "ppo"}, "ppo is for task navigate"),
        ({"task": "navigate", "transfer": "pr", "source": "navigate-jackal"}, "takes none, or pt"),
        ({"task": "navigate", "transfer": "pt", "source": "pioneer3dx"}, "task thesis"),
        ({"transfer": "pr", "source": "navigate-jackal"}, "task navigate"),
        ({"task": "navigate", "episodes": 100}, "give steps"),
        ({"robot": "jackal"}, "has no camera"),
        ({"world": "flats"}, "is generated"),
        ({"task": "navigate", "robot": {"size": [1, 1], "radius": 1, "max_speed": 1}}, "either"),
    ],
)
def test_settings_that_do_not_go_together_are_refused(settings, message, tmp_path):
    with pytest.raises(InputError, match=message):
        prepare_run(load_config(**settings), tmp_path / "run")
    assert not (tmp_path / "run").exists()
