import numpy as np
import pytest
from support import train

from oa_rl_core.config.run import load_config
from oa_rl_core.learning.loops import CompiledLoop, PythonLoop
from oa_rl_core.learning.policy import load_policy
from oa_rl_core.runs.tables import read_rows
from oa_rl_core.training.agents import build_agent


def first_decline(rows, window):
    goals = np.array([row["outcome"] == "goal" for row in rows])
    totals = goals[: len(goals) // window * window].reshape(-1, window).sum(axis=1)
    return window * (2 + np.flatnonzero(np.diff(totals) < 0)[0])


def test_each_switch_comes_at_the_first_decline_and_is_marked(tmp_path):
    run = train(load_config(transfer="adaptive", episodes=1500), tmp_path / "adaptive")
    source, target = read_rows(run.source_episodes), read_rows(run.episodes)
    transfer, reuse = read_rows(run.switches)
    assert len(source) == int(transfer["source_episodes"]) == first_decline(source, 150)
    assert len(target) == 1500
    switched = int(reuse["episode"])
    assert switched == first_decline(target, 150)
    assert {row["policy"] for row in target[:switched]} == {"target"}
    assert {row["policy"] for row in target[switched:]} == {"source", "target"}
    assert "policy transferred" in run.report.read_text()
    assert "reuse switched on" in run.report.read_text()
    assert load_policy(run.policy).episodes == len(source) + 1500

    plain = train(load_config(actions=3, transfer="r", episodes=len(source)), tmp_path / "r")
    assert read_rows(plain.episodes) == source
    np.testing.assert_equal(load_policy(run.source).tensors, load_policy(plain.policy).tensors)


def test_with_a_source_it_is_policy_transfer_until_the_decline(trained, tmp_path):
    adaptive, pt = (
        train(load_config(transfer=name, source=trained.source, episodes=200), tmp_path / name)
        for name in ("adaptive", "pt")
    )
    assert read_rows(adaptive.episodes) == read_rows(pt.episodes)
    assert not adaptive.source_episodes.exists()


def test_a_source_task_that_never_declines_ends_at_its_limit(tmp_path):
    settings = {"rules": {"max_steps": 2}, "adaptive": {"window": 10, "max_source_episodes": 35}}
    run = train(load_config(transfer="adaptive", episodes=30, **settings), tmp_path)
    assert len(read_rows(run.source_episodes)) == 35
    assert "reached its limit" in run.report.read_text()


@pytest.mark.parametrize("actions", [6, [[0.2, 0.2], [0.1, 0], [0.1, 0.1], [0, 0.1]]])
def test_both_loops_agree(actions):
    config = load_config(transfer="adaptive", actions=actions, adaptive={"window": 7})
    agents = build_agent(config), build_agent(config)
    compiled, python = (
        CompiledLoop(config, agents[0]).play(120),
        PythonLoop(config, agents[1]).play(120),
    )
    np.testing.assert_equal(compiled, python)
    assert len(agents[0].transfer_switches) == 2
    assert agents[0].transfer_switches == agents[1].transfer_switches


@pytest.mark.parametrize("saved_at", [10, 45, 110])
def test_a_restored_agent_goes_on_as_if_nothing_had_happened(saved_at):
    config = load_config(transfer="adaptive", adaptive={"window": 15})
    whole = CompiledLoop(config, build_agent(config)).play(150)
    loop = CompiledLoop(config, agent := build_agent(config))
    loop.play(saved_at)
    snapshot = agent.save()
    CompiledLoop(config, agent).play(100)
    agent.restore(snapshot)
    np.testing.assert_array_equal(
        loop.play(150 - saved_at, first=saved_at).actions, whole.actions[saved_at:]
    )
