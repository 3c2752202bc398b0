"""Teach the thesis's network to prefer the rules' actions.

SARSA(lambda) learns only the values of the actions that it takes. Following good advice is
therefore not enough: it must also learn that the other actions are worse.
"""

from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Integers, Singles
from oa_rl_core.jit import compiled
from oa_rl_core.learning.sarsa.decisions import SarsaState
from oa_rl_core.learning.sarsa.kernels import TracedNetwork, activate, q_value, update
from oa_rl_core.learning.schedule import rate_after
from oa_rl_core.streams import Stream, Streams, below

_CAPACITY = 4000
_MARGIN = 0.5  # The advised action's value is trained to lead the others by this much.


class AdviceBuffer(NamedTuple):
    """The latest states met, each with the rules' action."""

    states: Singles
    advice: Integers
    written: Integers  # One value: how many rows have ever been written.

    def write(self, state: Singles, advice: int) -> None:
        row = self.written[0] % _CAPACITY
        self.states[row], self.advice[row] = state, advice
        self.written[0] += 1


def empty_advice_buffer(state_size: int) -> AdviceBuffer:
    states = np.zeros((_CAPACITY, state_size), np.float32)
    return AdviceBuffer(states, np.zeros(_CAPACITY, np.int64), np.zeros(1, np.int64))


@compiled
def _move_value(
    learner: TracedNetwork, state: Singles, action: int, target: float, alpha: float
) -> None:
    learner.traces.flat[:] = 0
    update(learner, state, action, target, 0.0, alpha)


@compiled
def _teach_one(learner: TracedNetwork, state: Singles, advised: int, alpha: float) -> None:
    network = learner.network
    activate(network, state)
    ours, rival, theirs = float(q_value(network, advised)), advised, -np.inf
    for action in range(len(network.weights.output_bias)):
        if action != advised and q_value(network, action) > theirs:
            rival, theirs = action, float(q_value(network, action))
    if ours < theirs + _MARGIN:
        _move_value(learner, state, rival, ours - _MARGIN, alpha)
        _move_value(learner, state, advised, theirs + _MARGIN, alpha)


@compiled
def teach(sarsa: SarsaState, advice_buffer: AdviceBuffer, lessons: int, streams: Streams) -> None:
    """Train on states sampled from the buffer, which must not be empty. Call between episodes."""
    alpha = rate_after(sarsa.alpha, sarsa.episodes[0])
    rows = min(advice_buffer.written[0], _CAPACITY)
    for _ in range(lessons):
        row = below(streams, Stream.REPLAY_CHOICE, rows)
        _teach_one(sarsa.learner, advice_buffer.states[row], advice_buffer.advice[row], alpha)
