import dataclasses
import math

import numpy as np
import pytest
import torch

from oa_rl_core.config.run import load_config
from oa_rl_core.config.task import THESIS_POWERS
from oa_rl_core.errors import InputError
from oa_rl_core.learning.loops import CompiledLoop
from oa_rl_core.learning.mapping import map_actions
from oa_rl_core.learning.policy import load_policy
from oa_rl_core.learning.reuse import source_probability
from oa_rl_core.learning.sarsa.agent import SarsaAgent
from oa_rl_core.learning.transfer import source_actions
from oa_rl_core.training.agents import build_agent


def source_policy(**settings):
    return SarsaAgent(load_config(**{"actions": 3, "seed": 99} | settings)).policy()


def transferred(**options):
    config = load_config(actions=6, transfer="pt", policy_transfer=options)
    return SarsaAgent(config, source_policy()).policy().tensors


def test_the_thesis_s_tables_get_the_thesis_s_mappings():
    assert map_actions(THESIS_POWERS[:3], THESIS_POWERS[:2]) == (0, 1, 1)
    assert map_actions(THESIS_POWERS, THESIS_POWERS[:3]) == (0, 1, 2, 0, 2, 1)


def test_other_tables_map_by_motion():
    table = ((-0.1, 0.1), (0.3, 0.29), (0.3, 0.0), (0.05, 0.05))
    assert map_actions(table, THESIS_POWERS[:3]) == (1, 0, 2, 0)


def test_a_source_is_trained_with_the_task_s_own_plainest_actions():
    table = [[0.4, 0.4], [0.15, 0], [0.15, 0.15], [0, 0.15]]
    assert source_actions(load_config(actions=table)) == ((0.15, 0.15), (0, 0.15), (0.15, 0))
    assert source_actions(load_config(actions=6)) == THESIS_POWERS[:3]
    assert source_actions(load_config(actions=3)) == THESIS_POWERS[:2]


@pytest.mark.parametrize(
    ("mapping", "rows"), [(None, [0, 1, 2, 0, 2, 1]), ([0, 1, 2, 0, 1, 2], [0, 1, 2, 0, 1, 2])]
)
def test_new_output_units_copy_their_mapped_action(mapping, rows):
    source, target = source_policy().tensors, transferred(mapping=mapping)
    for name in ("hidden_weight", "hidden_bias"):
        np.testing.assert_array_equal(target[name], source[name])
    for name in ("output_weight", "output_bias"):
        np.testing.assert_array_equal(target[name], source[name][rows])


@pytest.mark.parametrize("name", ["output_weight", "output_bias"])
def test_new_output_units_can_be_the_mean_or_random(name):
    source = source_policy().tensors[name]
    mean, random = transferred(new_actions="mean")[name], transferred(new_actions="random")[name]
    np.testing.assert_allclose(mean, [*source, *[source.mean(0)] * 3], atol=1e-7)
    fresh = SarsaAgent(load_config(actions=6)).policy().tensors[name]
    np.testing.assert_array_equal(random, [*source, *fresh[3:]])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"actions": 6}, "6 actions, more than"),
        ({"perception": {"max_range": 4}}, "perception.max_range 4"),
        ({"perception": {"goal_from": "odometry"}}, "goal_from odometry"),
        ({"sarsa": {"hidden_units": 8}}, "hidden_units 8"),
        ({"sarsa": {"gain": 1}}, "gain 1"),
    ],
)
def test_a_source_that_does_not_fit_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        build_agent(load_config(actions=3, transfer="pt"), source_policy(**settings))


@pytest.mark.parametrize(("schedules", "alpha"), [("restart", 0.15), ("continue", 0.06)])
def test_alpha_restarts_or_goes_on_from_the_source_s(schedules, alpha):
    config = load_config(transfer="pt", policy_transfer={"schedules": schedules})
    agent = SarsaAgent(config, dataclasses.replace(source_policy(), episodes=900))
    assert agent.sarsa.alpha.start == pytest.approx(alpha)


def test_a_transfer_never_falls_back_to_random_weights():
    with pytest.raises(InputError, match="needs a source"):
        build_agent(load_config(transfer="pt"))


@pytest.mark.parametrize(
    ("rule", "at_first", "later"),
    [
        ("tppps", 0.25, (0.8 / 1.2) ** 2),
        ("boltzmann", 0.5, 1 / (1 + math.exp(0.8) / math.exp(1.6))),
    ],
)
def test_the_selection_rules(rule, at_first, later):
    config = load_config(transfer="pr", policy_reuse={"rule": rule})
    reuse = SarsaAgent(config, source_policy()).reuse
    assert source_probability(reuse) == at_first
    reuse.episodes[:], reuse.goals[:] = (98, 98), (39, 79)
    assert source_probability(reuse) == pytest.approx(later)


def test_the_source_drives_whole_episodes_and_only_the_target_learns(trained):
    config, source = load_config(actions=6, transfer="pr"), load_policy(trained.source)
    agent = SarsaAgent(config, source)
    frozen = agent.sarsa.source.weights.flat.copy()
    episodes = CompiledLoop(config, agent).play(400)
    assert 0.3 < episodes.by_source.mean() < 0.7
    assert episodes.actions[episodes.by_source].max() == 2
    assert episodes.actions[~episodes.by_source].max() == 5
    assert agent.reuse.episodes.tolist() == np.bincount(episodes.by_source).tolist()
    np.testing.assert_array_equal(agent.sarsa.source.weights.flat, frozen)


def test_under_the_source_the_target_bootstraps_from_its_own_value():
    config = load_config(actions=3, transfer="pr", sarsa={"epsilon": 0, "alpha": 0.1})
    agent, states = SarsaAgent(config, source_policy()), np.eye(24, dtype=np.float32)[:2]
    agent.reuse.episodes[0] = 10**9
    values = agent.network(torch.from_numpy(states)).detach().numpy()
    bias = agent.policy().tensors["output_bias"]
    first, second = map(agent.act, states)
    assert agent.follows_source
    value = values[0, first]
    expected = 0.1 * (values[1, second] - value) * 0.2 * (1 - value**2)
    assert agent.network.output_bias[first].item() - bias[first] == pytest.approx(
        expected, abs=1e-6
    )
