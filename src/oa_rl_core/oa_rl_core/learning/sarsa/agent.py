"""Miriti's SARSA(lambda) agent, which wraps the compiled steps in the `Learner` contract."""

from typing import Any

import numpy as np
import torch

from oa_rl_core.arrays import Integers, Singles
from oa_rl_core.config.run import RunConfig
from oa_rl_core.errors import InputError, RunError
from oa_rl_core.learning.agent import Learner, Snapshot
from oa_rl_core.learning.mapping import map_actions
from oa_rl_core.learning.policy import Policy
from oa_rl_core.learning.reuse import SOURCE, ReuseStatistics, build_reuse
from oa_rl_core.learning.sarsa import decisions
from oa_rl_core.learning.sarsa.kernels import TracedNetwork
from oa_rl_core.learning.sarsa.lessons import AdviceBuffer, teach
from oa_rl_core.learning.sarsa.network import KIND, QNetwork
from oa_rl_core.learning.sarsa.replay import CURRENT, build_memory
from oa_rl_core.learning.schedule import Schedule, build_schedule
from oa_rl_core.learning.transfer import check_same
from oa_rl_core.learning.weights import as_arrays, copy_outputs
from oa_rl_core.streams import Streams, seed_streams
from oa_rl_core.task.compiled_step import CompiledTask
from oa_rl_core.task.episodes import Episodes
from oa_rl_core.task.rules import Outcome

_NEVER = Schedule(start=0.0, drop=0.0, every=1, floor=0.0)


class SarsaAgent(Learner):
    """SARSA(lambda), with whichever of replay, transfer and reuse `config` asks for."""

    is_compiled = takes_lessons = True

    def __init__(self, config: RunConfig, source: Policy | None = None) -> None:
        super().__init__(config)
        self._source_episodes = source.episodes if source else 0
        sarsa, streams = config.sarsa, seed_streams(config.seed)
        inputs, actions = config.perception.state_size, len(config.actions)
        self.network = QNetwork(inputs, sarsa.hidden_units, actions, sarsa.gain)
        self.network.randomise(streams)
        if source and config.copies_source:
            transfer_weights(config, source, self.network)
        reused = source or Policy(KIND, config, as_arrays(self.network.state_dict()))
        self.sarsa = decisions.SarsaState(
            learner=_build_learner(config, self.network),
            learns=True,
            alpha=build_schedule(sarsa.alpha, config, self._source_episodes),
            epsilon=build_schedule(sarsa.epsilon, config, self._source_episodes),
            memory=build_memory(config),
            reuse=build_reuse(config),
            source=QNetwork.from_policy(reused, config.perception).view(),
            target_actions=np.array(map_actions(reused.task.actions, config.actions), np.int64),
            task_actions=np.arange(actions),
            streams=streams,
            episodes=np.zeros(1, np.int64),
            acting=np.zeros(1, np.int64),
        )

    @classmethod
    def greedy(cls, config: RunConfig, policy: Policy) -> "SarsaAgent":
        """An agent that follows `policy`, and neither explores nor learns."""
        agent = cls(config)
        agent.network = QNetwork.from_policy(policy)
        learner = _build_learner(config, agent.network)
        agent.sarsa = agent.sarsa._replace(learner=learner, learns=False, epsilon=_NEVER)
        return agent

    @classmethod
    def gentle_settings(cls, policy: Policy) -> dict[str, Any]:
        units, gain = len(policy.tensors["hidden_bias"]), round(float(policy.tensors["gain"]), 6)
        return {"sarsa": {"hidden_units": units, "gain": gain, "alpha": 0.003, "epsilon": 0.02}}

    @property
    def follows_source(self) -> bool:
        return bool(self.sarsa.acting[0] == SOURCE)

    @property
    def updates(self) -> int:
        return int(self.sarsa.learner.updates[0])

    @property
    def reuse(self) -> ReuseStatistics:
        return self.sarsa.reuse

    @property
    def task_actions(self) -> Integers:
        return self.sarsa.task_actions

    def act(self, state: Singles, advised: int | None = None) -> int:
        # Compiled code checks no bounds.
        _, max_steps, inputs = self.sarsa.memory.states.shape
        if np.shape(state) != (inputs,):
            raise InputError(f"a state must have {inputs} values; got shape {np.shape(state)}")
        if self.sarsa.memory.lengths[CURRENT] == max_steps:
            raise RunError(f"the episode has passed its {max_steps} steps; call end_episode()")
        if advised is not None and not 0 <= advised < len(self.task_actions):
            raise InputError(f"an action must be 0 to {len(self.task_actions) - 1}; got {advised}")
        advice = decisions.UNADVISED if advised is None else int(advised)
        return decisions.act(self.sarsa, np.ascontiguousarray(state, np.float32), advice)

    def observe(self, reward: float, state: Singles) -> None:
        decisions.observe(self.sarsa.memory, float(reward))

    def end_episode(self, outcome: Outcome) -> None:
        if self.sarsa.memory.lengths[CURRENT]:
            decisions.end_episode(self.sarsa, outcome == Outcome.GOAL)

    def abandon_episode(self) -> None:
        self.sarsa.memory.lengths[CURRENT] = 0

    def play_compiled(self, task: CompiledTask, first: int, episodes: Episodes) -> None:
        state = np.zeros(self.config.perception.state_size, np.float32)
        decisions.play_episodes(task, self.sarsa, first, state, episodes)

    def take_lessons(self, advice: AdviceBuffer, lessons: int, streams: Streams) -> None:
        teach(self.sarsa, advice, lessons, streams)

    def values(self, state: Singles) -> Singles:
        return np.array(self.network(torch.from_numpy(state)).tolist(), np.float32)

    def policy(self) -> Policy:
        episodes = self._source_episodes + int(self.sarsa.episodes[0])
        return Policy(KIND, self.config, as_arrays(self.network.state_dict()), episodes)

    def save(self) -> Snapshot:
        return {name: array.copy() for name, array in self._changing_arrays().items()}

    def restore(self, snapshot: Snapshot) -> None:
        for name, array in self._changing_arrays().items():
            array[...] = snapshot[name]

    def _changing_arrays(self) -> Snapshot:
        sarsa = self.sarsa
        return {
            "weights": sarsa.learner.network.weights.flat,
            "updates": sarsa.learner.updates,
            "streams": sarsa.streams,
            "episodes": sarsa.episodes,
            **sarsa.reuse.changing_arrays(),
            "replay_states": sarsa.memory.states,
            "replay_actions": sarsa.memory.actions,
            "replay_rewards": sarsa.memory.rewards,
            "replay_lengths": sarsa.memory.lengths,
        }


def _build_learner(config: RunConfig, network: QNetwork) -> TracedNetwork:
    sarsa = config.sarsa
    traces, updates = network.zero_traces(), np.zeros(1, np.int64)
    return TracedNetwork(network.view(), traces, sarsa.gamma, sarsa.trace_decay, updates)


@torch.no_grad()
def transfer_weights(config: RunConfig, source: Policy, target: QNetwork) -> None:
    network = QNetwork.from_policy(source, config.perception)
    check_same("sarsa.hidden_units", len(network.hidden_bias), config.sarsa.hidden_units)
    check_same("sarsa.gain", f"{network.gain.item():.5g}", f"{config.sarsa.gain:.5g}")
    target.hidden_weight.copy_(network.hidden_weight)
    target.hidden_bias.copy_(network.hidden_bias)
    weights = target.output_weight, network.output_weight
    copy_outputs(config, source, weights, (target.output_bias, network.output_bias))
