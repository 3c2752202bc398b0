"""The compiled learner against torch autograd and the textbook's forward view."""

import copy

import numpy as np
import pytest
import torch
from torch.nn.utils import parameters_to_vector

from benchmarks.autograd_agent import AutogradAgent
from oa_rl_core.config.run import load_config
from oa_rl_core.errors import InputError, RunError
from oa_rl_core.learning.loops import CompiledLoop, PythonLoop
from oa_rl_core.learning.sarsa.agent import SarsaAgent
from oa_rl_core.learning.sarsa.kernels import activate, q_value, tanh
from oa_rl_core.learning.schedule import rate_after
from oa_rl_core.learning.weights import as_arrays
from oa_rl_core.task.rules import Outcome


def weights(agent):
    return parameters_to_vector(agent.network.parameters()).detach().numpy().copy()


def random_states(count):
    rng = np.random.default_rng(0)
    return (rng.uniform(-1, 1, (count, 24)) * (rng.random((count, 24)) < 0.6)).astype(np.float32)


def test_tanh_is_accurate():
    xs = np.concatenate([np.linspace(-12, 12, 20_001), [-1e30, 1e30, 1e-20]]).astype(np.float32)
    np.testing.assert_allclose([tanh(x) for x in xs], np.tanh(xs.astype(float)), rtol=0, atol=3e-7)


def test_the_network_is_the_thesis_s():
    agent = SarsaAgent(load_config(actions=3))
    network, view = agent.network, agent.sarsa.learner.network
    assert weights(agent).size == 25 * 24 + 25 * 3
    assert -1 < weights(agent).min() < -0.98
    assert 0.98 < weights(agent).max() < 1
    tensors = as_arrays(network.state_dict())
    for state in random_states(5):
        hidden = np.tanh(0.2 * (state @ tensors["hidden_weight"] + tensors["hidden_bias"]))
        expected = np.tanh(0.2 * (tensors["output_weight"] @ hidden + tensors["output_bias"]))
        activate(view, state)
        assert [q_value(view, action) for action in range(3)] == pytest.approx(expected, abs=1e-6)
        assert network(torch.from_numpy(state)).tolist() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    "settings",
    [
        {"sarsa": {"epsilon": 0}},
        {"sarsa": {"epsilon": 0, "gamma": 0.8, "lambda": 0.5, "hidden_units": 37}},
        {"sarsa": {"epsilon": 0, "gain": 0.5, "alpha": 0.02}},
        {"sarsa": {"epsilon": 0}, "replay": True, "experience_replay": {"capacity": 1, "every": 2}},
    ],
)
def test_whole_episodes_of_updates_match_autograd(settings):
    config = load_config(**settings)
    ours, oracle = SarsaAgent(config), AutogradAgent(config)
    before = weights(ours)
    played, expected = CompiledLoop(config, ours).play(12), PythonLoop(config, oracle).play(12)
    np.testing.assert_array_equal(played.actions, expected.actions)
    np.testing.assert_allclose(weights(ours), weights(oracle), atol=2e-5)
    assert np.abs(weights(ours) - before).max() > 0.05


@pytest.mark.parametrize(("gamma", "decay"), [(1, 0.9), (0.9, 0.6), (0.95, 0), (1, 1)])
def test_traces_match_the_forward_view(gamma, decay):
    """The views differ in the order of alpha squared, so a small alpha shows them equal."""
    alpha, states, rewards = 1e-3, random_states(12), np.linspace(-0.3, 0.8, 12)
    agent = SarsaAgent(load_config(sarsa={"gamma": gamma, "lambda": decay, "alpha": alpha}))
    frozen, before, actions = copy.deepcopy(agent.network).double(), weights(agent), []
    for state, reward in zip(states, rewards, strict=True):
        actions.append(agent.act(state))
        agent.observe(reward, state)
    agent.end_episode(Outcome.GOAL)

    values = frozen(torch.from_numpy(states).double())[range(12), actions]

    def n_step_return(t, n):
        earned = sum(gamma**k * rewards[t + k] for k in range(n))
        return earned + (gamma**n * values[t + n].item() if t + n < 12 else 0)

    def lambda_return(t):
        cut = sum((1 - decay) * decay ** (n - 1) * n_step_return(t, n) for n in range(1, 12 - t))
        return cut + decay ** (12 - t - 1) * n_step_return(t, 12 - t)

    errors = torch.tensor([lambda_return(t) for t in range(12)]) - values.detach()
    expected = alpha * parameters_to_vector(
        torch.autograd.grad(values, frozen.parameters(), errors)
    )
    assert np.linalg.norm(weights(agent) - before - expected.numpy()) < 0.01 * expected.norm()


def test_alpha_and_epsilon_follow_their_schedules():
    sarsa = SarsaAgent(load_config(sarsa={"epsilon": {"start": 0.3}})).sarsa
    episodes = (0, 9, 10, 25, 1400, 7000)
    assert [rate_after(sarsa.alpha, n) for n in episodes] == pytest.approx(
        [0.15, 0.15, 0.149, 0.148, 0.01, 0.01]
    )
    assert [rate_after(sarsa.epsilon, n) for n in episodes] == pytest.approx(
        [0.3, 0.3, 0.295, 0.29, 0.1, 0.1]
    )
    assert rate_after(SarsaAgent(load_config(sarsa={"alpha": 0.002})).sarsa.alpha, 500) == 0.002


def test_ties_go_to_the_lowest_action_and_a_tenth_of_actions_explore():
    agent = SarsaAgent(load_config(sarsa={"alpha": 0}, rules={"max_steps": 6000}))
    with torch.no_grad():
        agent.network.output_weight.zero_()
        agent.network.output_bias.copy_(torch.tensor([0, 0, 1, 0, 1, 1]))
    shares = np.bincount([agent.act(state) for state in random_states(6000)]) / 6000
    assert shares == pytest.approx(0.1 / 6 + 0.9 * (np.arange(6) == 2), abs=0.008)


def test_a_greedy_agent_does_not_learn():
    config = load_config()
    agent = SarsaAgent.greedy(config, SarsaAgent(config.with_changes(seed=5)).policy())
    before = weights(agent)
    CompiledLoop(config, agent).play(20)
    np.testing.assert_array_equal(weights(agent), before)


def test_the_agent_guards_its_memory():
    agent = SarsaAgent(load_config(rules={"max_steps": 1}))
    with pytest.raises(InputError, match="24 values"):
        agent.act(np.zeros(25, np.float32))
    agent.act(np.zeros(24, np.float32))
    with pytest.raises(RunError, match="end_episode"):
        agent.act(np.zeros(24, np.float32))
