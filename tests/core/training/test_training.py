import numpy as np
import pytest
from support import MIXED_WORLD, train

from oa_rl_core.config.run import load_config
from oa_rl_core.learning.loops import CompiledLoop, PythonLoop
from oa_rl_core.learning.policy import load_policy
from oa_rl_core.learning.sarsa.agent import SarsaAgent
from oa_rl_core.runs.measures import summarise
from oa_rl_core.task.embedded import EmbeddedSimulator

ALGORITHMS = ["base", "r", "pt", "pr", "pt_pr", "r_pt", "r_pr", "r_pt_pr"]


def assert_same(left, right):
    for ours, theirs in zip(left, right, strict=True):
        np.testing.assert_array_equal(ours, theirs)


def agent_for(config, trained):
    return SarsaAgent(config, None if config.transfer == "none" else load_policy(trained.source))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_loop_plays_the_same_episodes_and_learns_the_same_weights(algorithm, trained):
    world = MIXED_WORLD if algorithm == "r" else "thesis"
    robot = "pioneer3dx" if algorithm in ("r", "pt") else "thesis"
    config = load_config(transfer=algorithm, seed=3, world=world, robot=robot)
    agents = [agent_for(config, trained) for _ in range(3)]
    expected = CompiledLoop(config, agents[0]).play(22)
    assert_same(PythonLoop(config, agents[1]).play(22), expected)
    assert_same(PythonLoop(config, agents[2], EmbeddedSimulator(config, seed=3)).play(22), expected)
    assert len({agent.policy().to_bytes() for agent in agents}) == 1


def test_the_algorithms_differ_but_meet_the_same_starts(trained):
    configs = [load_config(transfer=algorithm, seed=1) for algorithm in ALGORITHMS]
    runs = [CompiledLoop(config, agent_for(config, trained)).play(60) for config in configs]
    assert len({run.actions.tobytes() for run in runs}) == 8
    assert len({run.poses[:, 0].tobytes() for run in runs}) == 1


def test_chunks_and_a_restored_agent_change_nothing(trained):
    config = load_config(transfer="r_pt_pr")
    whole = CompiledLoop(config, agent_for(config, trained)).play(200)
    loop = CompiledLoop(config, agent := agent_for(config, trained))
    loop.play(133)
    snapshot = agent.save()
    CompiledLoop(config, agent).play(25)
    agent.restore(snapshot)
    assert_same(loop.play(67, first=133), [column[133:] for column in whole])


def test_six_actions_with_pt_pr_succeed_over_five_seeds(tmp_path):
    configs = [load_config(actions=6, transfer="pt_pr", seed=seed) for seed in range(5)]
    runs = [summarise(train(config, tmp_path / str(config.seed))) for config in configs]
    assert np.mean([run["initial_pct"] for run in runs]) >= 70
    assert np.mean([run["final_pct"] for run in runs]) >= 80
