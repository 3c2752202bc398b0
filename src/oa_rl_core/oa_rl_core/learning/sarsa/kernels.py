"""The Q-network's compiled forward pass and SARSA(lambda) update, in single precision."""

from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Integers, Singles
from oa_rl_core.jit import compiled


class Layers(NamedTuple):
    """One value for each weight, as a flat array and as views of it by layer."""

    flat: Singles
    hidden_weight: Singles
    hidden_bias: Singles
    output_weight: Singles
    output_bias: Singles


class Network(NamedTuple):
    weights: Layers
    gain: np.float32
    hidden: Singles  # The hidden layer's output for the state last given to `activate`.


@compiled
def tanh(x: np.float32) -> np.float32:
    """Approximate tanh to within 3e-7. Unlike the C library's, this one vectorises.

    Lambert's continued fraction gives tanh(x / 4) as p / q, which is then doubled twice.
    """
    single = np.float32
    y = min(max(x, single(-10)), single(10)) * single(0.25)
    s = y * y
    p = y * (single(1) + s * (single(5 / 39) + s * (single(2 / 715) + s * single(1 / 135135))))
    q = single(1) + s * (single(6 / 13) + s * (single(10 / 429) + s * single(4 / 19305)))
    p, q = single(2) * p * q, p * p + q * q
    return single(2) * p * q / (p * p + q * q)


@compiled
def add_scaled(total: Singles, scale: np.float32, values: Singles) -> None:
    for index in range(len(total)):
        total[index] += scale * values[index]


@compiled
def activate(network: Network, state: Singles) -> None:
    weights, gain, hidden = network
    hidden[:] = 0
    for index in range(len(state)):
        if state[index] != 0:
            add_scaled(hidden, state[index], weights.hidden_weight[index])
    for unit in range(len(hidden)):
        hidden[unit] = tanh(gain * (hidden[unit] + weights.hidden_bias[unit]))


@compiled
def _net_input(network: Network, action: int) -> np.float32:
    weights, _, hidden = network
    total, row = weights.output_bias[action], weights.output_weight[action]
    for unit in range(len(hidden)):
        total += row[unit] * hidden[unit]
    return np.float32(total)


@compiled
def q_value(network: Network, action: int) -> np.float32:
    """Q of an action in the state last activated."""
    return tanh(network.gain * _net_input(network, action))


@compiled
def greedy_action(network: Network) -> int:
    """The best action in the state last activated. A tie goes to the lowest index."""
    best, best_value = 0, np.float32(-np.inf)
    for action in range(len(network.weights.output_bias)):
        value = _net_input(network, action)  # Q rises with it.
        if value > best_value:
            best, best_value = action, value
    return best


class TracedNetwork(NamedTuple):
    network: Network
    traces: Layers  # Held already decayed for the next step, which saves a pass over them.
    gamma: float
    trace_decay: float
    updates: Integers  # One value: how many have been made.


@compiled
def _add_gradient(
    network: Network, state: Singles, action: int, value: np.float32, traces: Layers
) -> None:
    """Add grad Q(state, action) to the traces. This overwrites the network's activations."""
    weights, gain, hidden = network
    one = np.float32(1)
    output_slope = gain * (one - value * value)
    traces.output_bias[action] += output_slope
    add_scaled(traces.output_weight[action], output_slope, hidden)

    hidden_slopes, row = hidden, weights.output_weight[action]
    for unit in range(len(hidden)):
        hidden_slopes[unit] = output_slope * row[unit] * gain * (one - hidden[unit] * hidden[unit])
    add_scaled(traces.hidden_bias, one, hidden_slopes)
    for index in range(len(state)):
        if state[index] != 0:
            add_scaled(traces.hidden_weight[index], state[index], hidden_slopes)


@compiled
def update(
    learner: TracedNetwork,
    state: Singles,
    action: int,
    reward: float,
    next_value: float,
    alpha: float,
) -> None:
    """Learn from one transition: Miriti's Algorithm 1, lines 9 to 13.

    `next_value` is Q(s', a'), or 0 at the end of an episode.
    """
    network = learner.network
    learner.updates[0] += 1
    activate(network, state)
    value = q_value(network, action)
    delta = reward + learner.gamma * next_value - value
    _add_gradient(network, state, action, value, learner.traces)

    theta, traces = network.weights.flat, learner.traces.flat
    step, decay = np.float32(alpha * delta), np.float32(learner.gamma * learner.trace_decay)
    for index in range(len(theta)):
        theta[index] += step * traces[index]
        traces[index] *= decay
