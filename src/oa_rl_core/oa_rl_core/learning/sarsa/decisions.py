"""What the SARSA(lambda) agent does at each decision and after each episode, compiled."""

from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Integers, Singles
from oa_rl_core.jit import compiled
from oa_rl_core.learning.reuse import SOURCE, ReuseStatistics, choose_acting_policy, count_episode
from oa_rl_core.learning.sarsa.kernels import (
    Network,
    TracedNetwork,
    activate,
    greedy_action,
    q_value,
)
from oa_rl_core.learning.sarsa.replay import (
    CURRENT,
    Memory,
    learn_step,
    replay,
    store_episode,
    write_step,
)
from oa_rl_core.learning.schedule import Schedule, rate_after
from oa_rl_core.streams import Stream, Streams, below, uniform
from oa_rl_core.task.compiled_step import CompiledTask, begin_episode, take_action
from oa_rl_core.task.episodes import Episodes, record_pose, record_step
from oa_rl_core.task.rules import Outcome

UNADVISED = -1


class SarsaState(NamedTuple):
    learner: TracedNetwork
    learns: bool
    alpha: Schedule
    epsilon: Schedule
    memory: Memory
    reuse: ReuseStatistics
    source: Network
    target_actions: Integers  # The target's action for each of the source's.
    task_actions: Integers  # The task's action for each of the network's outputs.
    streams: Streams
    episodes: Integers  # One value: how many have ended.
    acting: Integers  # One value: TARGET or SOURCE.


@compiled
def _begin_episode(sarsa: SarsaState) -> None:
    sarsa.learner.traces.flat[:] = 0
    sarsa.acting[0] = choose_acting_policy(sarsa.reuse, sarsa.streams)


@compiled
def _epsilon_greedy(sarsa: SarsaState, network: Network) -> int:
    if uniform(sarsa.streams, Stream.EXPLORE) < rate_after(sarsa.epsilon, sarsa.episodes[0]):
        return below(sarsa.streams, Stream.RANDOM_ACTION, len(network.weights.output_bias))
    return greedy_action(network)


@compiled
def act(sarsa: SarsaState, state: Singles, advised: int = UNADVISED) -> int:
    """Choose an action, and use it as a' to learn from the previous step."""
    memory, network = sarsa.memory, sarsa.learner.network
    step = memory.lengths[CURRENT]
    if step == 0:
        _begin_episode(sarsa)
    activate(network, state)
    if advised != UNADVISED:
        action = advised
    elif sarsa.acting[0] == SOURCE:
        activate(sarsa.source, state)
        action = sarsa.target_actions[_epsilon_greedy(sarsa, sarsa.source)]
    else:
        action = _epsilon_greedy(sarsa, network)
    if sarsa.learns and step > 0:
        next_value = np.float64(q_value(network, action))
        alpha = rate_after(sarsa.alpha, sarsa.episodes[0])
        learn_step(sarsa.learner, memory, CURRENT, step - 1, next_value, alpha)
    write_step(memory, CURRENT, step, state, action)
    return int(sarsa.task_actions[action])


@compiled
def observe(memory: Memory, reward: float) -> None:
    memory.rewards[CURRENT, memory.lengths[CURRENT] - 1] = reward


@compiled
def end_episode(sarsa: SarsaState, reached_goal: bool) -> None:
    """Every ending is terminal, a time-out included."""
    memory, episodes = sarsa.memory, sarsa.episodes[0]
    if sarsa.learns:
        alpha = rate_after(sarsa.alpha, episodes)
        learn_step(sarsa.learner, memory, CURRENT, memory.lengths[CURRENT] - 1, 0.0, alpha)
        if len(memory.order) > 0:
            store_episode(memory, episodes, sarsa.streams)
            if (episodes + 1) % memory.every == 0:
                replay(sarsa.learner, memory, episodes + 1, alpha, sarsa.streams)
    count_episode(sarsa.reuse, sarsa.acting[0], reached_goal)
    sarsa.episodes[0] += 1
    memory.lengths[CURRENT] = 0


@compiled
def play_episodes(
    task: CompiledTask, sarsa: SarsaState, first: int, state: Singles, episodes: Episodes
) -> None:
    """Play whole episodes on the embedded simulator. `state` is scratch."""
    simulation, robot, sampler = task
    streams = sampler.streams
    for row in range(len(episodes.outcomes)):
        pose = begin_episode(simulation, robot, sampler, first + row, state)
        outcome = Outcome.RUNNING.value
        record_pose(episodes, row, pose)
        while outcome == Outcome.RUNNING.value:
            action = act(sarsa, state)
            steps = episodes.steps[row] + 1
            pose, outcome, reward = take_action(
                simulation, robot, pose, action, steps, streams, state
            )
            observe(sarsa.memory, reward)
            record_step(episodes, row, action, reward, pose)
        episodes.outcomes[row] = outcome
        episodes.by_source[row] = sarsa.acting[0] == SOURCE
        end_episode(sarsa, outcome == Outcome.GOAL.value)
