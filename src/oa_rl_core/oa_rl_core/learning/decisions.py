"""What the SARSA(lambda) agent does at each decision and after each episode, compiled."""

from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Integers, Singles
from oa_rl_core.jit import compiled
from oa_rl_core.learning.forward import Network, activate, greedy_action, q_value
from oa_rl_core.learning.replay import (
    CURRENT,
    Memory,
    learn_step,
    replay,
    store_episode,
    write_step,
)
from oa_rl_core.learning.reuse import SOURCE, Tally, choose_driver, count_episode
from oa_rl_core.learning.schedule import Schedule, rate_after
from oa_rl_core.learning.update import TracedNetwork
from oa_rl_core.streams import Stream, Streams, below, uniform

UNADVISED = -1


class Mind(NamedTuple):
    learner: TracedNetwork
    learns: bool
    alpha: Schedule
    epsilon: Schedule
    memory: Memory
    tally: Tally
    source: Network
    target_actions: Integers  # The target's action for each of the source's.
    task_actions: Integers  # The task's action for each of the network's outputs.
    streams: Streams
    episodes: Integers  # One value: how many have ended.
    driver: Integers  # One value: TARGET or SOURCE.


@compiled
def _begin_episode(mind: Mind) -> None:
    mind.learner.traces.flat[:] = 0
    mind.driver[0] = choose_driver(mind.tally, mind.streams)


@compiled
def _epsilon_greedy(mind: Mind, network: Network) -> int:
    if uniform(mind.streams, Stream.EXPLORE) < rate_after(mind.epsilon, mind.episodes[0]):
        return below(mind.streams, Stream.RANDOM_ACTION, len(network.weights.output_bias))
    return greedy_action(network)


@compiled
def act(mind: Mind, state: Singles, advised: int = UNADVISED) -> int:
    """Choose an action, and then learn from the step before it, whose a' this is."""
    memory, network = mind.memory, mind.learner.network
    step = memory.lengths[CURRENT]
    if step == 0:
        _begin_episode(mind)
    activate(network, state)
    if advised != UNADVISED:
        action = advised
    elif mind.driver[0] == SOURCE:
        activate(mind.source, state)
        action = mind.target_actions[_epsilon_greedy(mind, mind.source)]
    else:
        action = _epsilon_greedy(mind, network)
    if mind.learns and step > 0:
        next_value = np.float64(q_value(network, action))
        alpha = rate_after(mind.alpha, mind.episodes[0])
        learn_step(mind.learner, memory, CURRENT, step - 1, next_value, alpha)
    write_step(memory, CURRENT, step, state, action)
    return int(mind.task_actions[action])


@compiled
def observe(memory: Memory, reward: float) -> None:
    memory.rewards[CURRENT, memory.lengths[CURRENT] - 1] = reward


@compiled
def end_episode(mind: Mind, reached_goal: bool) -> None:
    """Every ending is terminal, a time-out included."""
    memory, episodes = mind.memory, mind.episodes[0]
    if mind.learns:
        alpha = rate_after(mind.alpha, episodes)
        learn_step(mind.learner, memory, CURRENT, memory.lengths[CURRENT] - 1, 0.0, alpha)
        if len(memory.order) > 0:
            store_episode(memory, episodes, mind.streams)
            if (episodes + 1) % memory.every == 0:
                replay(mind.learner, memory, episodes + 1, alpha, mind.streams)
    count_episode(mind.tally, mind.driver[0], reached_goal)
    mind.episodes[0] += 1
    memory.lengths[CURRENT] = 0
