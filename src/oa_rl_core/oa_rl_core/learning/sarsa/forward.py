"""The Q-network's forward pass, compiled. Everything is in single precision."""

from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Singles
from oa_rl_core.jit import compiled


class Layers(NamedTuple):
    """One value for each of a network's weights: all in a row, and the same memory by layer."""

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
    """Within 3e-7 of the real thing. Unlike the C library's, it vectorises.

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
