"""Experience replay: a store of whole episodes, learned from again in order."""

from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Doubles, Integers, Singles
from oa_rl_core.config.run import RunConfig
from oa_rl_core.jit import compiled
from oa_rl_core.learning.sarsa.kernels import TracedNetwork, activate, q_value, update
from oa_rl_core.streams import Stream, Streams, below

CURRENT = 0  # The slot of the episode under way. Stored episodes follow it.


class Memory(NamedTuple):
    """Episodes by slot and step."""

    states: Singles
    actions: Integers
    rewards: Doubles
    lengths: Integers
    order: Integers  # Scratch, one for each episode that can be stored.
    every: int
    replayed: int
    replaces_oldest: bool


def build_memory(config: RunConfig) -> Memory:
    """Without replay, the memory holds the episode under way and no other."""
    settings = config.experience_replay
    capacity = settings.capacity if config.replay else 0
    shape = (1 + capacity, config.rules.max_steps)
    return Memory(
        states=np.zeros((*shape, config.perception.state_size), np.float32),
        actions=np.zeros(shape, np.int64),
        rewards=np.zeros(shape, np.float64),
        lengths=np.zeros(1 + capacity, np.int64),
        order=np.zeros(capacity, np.int64),
        every=settings.every,
        replayed=settings.episodes,
        replaces_oldest=settings.replace == "oldest",
    )


@compiled
def write_step(memory: Memory, slot: int, step: int, state: Singles, action: int) -> None:
    stored = memory.states[slot, step]
    for index in range(len(state)):
        stored[index] = state[index]
    memory.actions[slot, step] = action
    memory.lengths[slot] = step + 1


@compiled
def learn_step(
    learner: TracedNetwork, memory: Memory, slot: int, step: int, next_value: float, alpha: float
) -> None:
    state, action = memory.states[slot, step], memory.actions[slot, step]
    update(learner, state, action, memory.rewards[slot, step], next_value, alpha)


@compiled
def store_episode(memory: Memory, earlier_episodes: int, streams: Streams) -> None:
    capacity = len(memory.order)
    if earlier_episodes < capacity or memory.replaces_oldest:
        slot = 1 + earlier_episodes % capacity
    else:
        slot = 1 + below(streams, Stream.REPLAY_REPLACEMENT, capacity)
    for step in range(memory.lengths[CURRENT]):
        write_step(memory, slot, step, memory.states[CURRENT, step], memory.actions[CURRENT, step])
        memory.rewards[slot, step] = memory.rewards[CURRENT, step]


@compiled
def replay_episode(learner: TracedNetwork, memory: Memory, slot: int, alpha: float) -> None:
    """Learn from an episode's first step on, with fresh traces and its stored next actions."""
    learner.traces.flat[:] = 0
    length = memory.lengths[slot]
    for step in range(length):
        next_value = 0.0
        if step + 1 < length:
            activate(learner.network, memory.states[slot, step + 1])
            next_value = np.float64(q_value(learner.network, memory.actions[slot, step + 1]))
        learn_step(learner, memory, slot, step, next_value, alpha)


@compiled
def replay(
    learner: TracedNetwork, memory: Memory, episodes: int, alpha: float, streams: Streams
) -> None:
    """Replay stored episodes in a random order, none twice."""
    order = memory.order[:episodes]
    for index in range(len(order)):
        order[index] = 1 + index
    for index in range(min(memory.replayed, len(order))):
        sampled = index + below(streams, Stream.REPLAY_CHOICE, len(order) - index)
        order[index], order[sampled] = order[sampled], order[index]
        replay_episode(learner, memory, order[index], alpha)
