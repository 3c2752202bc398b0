"""One step of gradient-descent SARSA(lambda): Miriti's Algorithm 1, lines 9 to 13."""

from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Integers, Singles
from oa_rl_core.jit import compiled
from oa_rl_core.learning.sarsa.forward import Layers, Network, activate, add_scaled, q_value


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
    """traces += grad Q(state, action). Uses up the network's activations."""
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
    """Learn from one transition. `next_value` is Q(s', a'), or 0 at the end of an episode."""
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
