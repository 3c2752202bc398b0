"""Miriti's agent behind the agent contract."""

from typing import Any

import numpy as np
import torch

from oa_rl_core.arrays import Integers, Singles
from oa_rl_core.config.run import RunConfig
from oa_rl_core.errors import InputError, RunError
from oa_rl_core.learning import decisions
from oa_rl_core.learning.agent import Learner, Snapshot
from oa_rl_core.learning.mapping import map_actions
from oa_rl_core.learning.network import KIND, QNetwork
from oa_rl_core.learning.policy import Policy
from oa_rl_core.learning.replay import CURRENT, build_memory
from oa_rl_core.learning.reuse import SOURCE, Tally, build_tally
from oa_rl_core.learning.schedule import Schedule, build_schedule
from oa_rl_core.learning.transfer import transfer_weights
from oa_rl_core.learning.update import TracedNetwork
from oa_rl_core.learning.weights import as_arrays
from oa_rl_core.streams import seed_streams
from oa_rl_core.task.rules import Outcome

_NEVER = Schedule(start=0.0, drop=0.0, every=1, floor=0.0)


class SarsaAgent(Learner):
    """SARSA(lambda), with whichever of replay, transfer and reuse `config` asks for."""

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
        self.mind = decisions.Mind(
            learner=_build_learner(config, self.network),
            learns=True,
            alpha=build_schedule(sarsa.alpha, config, self._source_episodes),
            epsilon=build_schedule(sarsa.epsilon, config, self._source_episodes),
            memory=build_memory(config),
            tally=build_tally(config),
            source=QNetwork.from_policy(reused, config.perception).view(),
            target_actions=np.array(map_actions(reused.task.actions, config.actions), np.int64),
            task_actions=np.arange(actions),
            streams=streams,
            episodes=np.zeros(1, np.int64),
            driver=np.zeros(1, np.int64),
        )

    @classmethod
    def greedy(cls, config: RunConfig, policy: Policy) -> "SarsaAgent":
        """An agent that follows `policy`, and neither explores nor learns."""
        agent = cls(config)
        agent.network = QNetwork.from_policy(policy)
        learner = _build_learner(config, agent.network)
        agent.mind = agent.mind._replace(learner=learner, learns=False, epsilon=_NEVER)
        return agent

    @classmethod
    def gentle_settings(cls, policy: Policy) -> dict[str, Any]:
        units, gain = len(policy.tensors["hidden_bias"]), round(float(policy.tensors["gain"]), 6)
        return {"sarsa": {"hidden_units": units, "gain": gain, "alpha": 0.003, "epsilon": 0.02}}

    @property
    def follows_source(self) -> bool:
        return bool(self.mind.driver[0] == SOURCE)

    @property
    def updates(self) -> int:
        return int(self.mind.learner.updates[0])

    @property
    def tally(self) -> Tally:
        return self.mind.tally

    @property
    def task_actions(self) -> Integers:
        return self.mind.task_actions

    def act(self, state: Singles, advised: int | None = None) -> int:
        # Compiled code checks no bounds.
        _, max_steps, inputs = self.mind.memory.states.shape
        if np.shape(state) != (inputs,):
            raise InputError(f"a state must have {inputs} values; got shape {np.shape(state)}")
        if self.mind.memory.lengths[CURRENT] == max_steps:
            raise RunError(f"the episode has passed its {max_steps} steps; call end_episode()")
        if advised is not None and not 0 <= advised < len(self.task_actions):
            raise InputError(f"an action must be 0 to {len(self.task_actions) - 1}; got {advised}")
        advice = decisions.UNADVISED if advised is None else int(advised)
        return decisions.act(self.mind, np.ascontiguousarray(state, np.float32), advice)

    def observe(self, reward: float, state: Singles) -> None:
        decisions.observe(self.mind.memory, float(reward))

    def end_episode(self, outcome: Outcome) -> None:
        if self.mind.memory.lengths[CURRENT]:
            decisions.end_episode(self.mind, outcome == Outcome.GOAL)

    def abandon_episode(self) -> None:
        self.mind.memory.lengths[CURRENT] = 0

    def values(self, state: Singles) -> Singles:
        return np.array(self.network(torch.from_numpy(state)).tolist(), np.float32)

    def policy(self) -> Policy:
        episodes = self._source_episodes + int(self.mind.episodes[0])
        return Policy(KIND, self.config, as_arrays(self.network.state_dict()), episodes)

    def save(self) -> Snapshot:
        return {name: array.copy() for name, array in self._changing_arrays().items()}

    def restore(self, snapshot: Snapshot) -> None:
        for name, array in self._changing_arrays().items():
            array[...] = snapshot[name]

    def _changing_arrays(self) -> Snapshot:
        mind = self.mind
        return {
            "weights": mind.learner.network.weights.flat,
            "updates": mind.learner.updates,
            "streams": mind.streams,
            "episodes": mind.episodes,
            **mind.tally.changing_arrays(),
            "replay_states": mind.memory.states,
            "replay_actions": mind.memory.actions,
            "replay_rewards": mind.memory.rewards,
            "replay_lengths": mind.memory.lengths,
        }


def _build_learner(config: RunConfig, network: QNetwork) -> TracedNetwork:
    sarsa = config.sarsa
    traces, updates = network.zero_traces(), np.zeros(1, np.int64)
    return TracedNetwork(network.view(), traces, sarsa.gamma, sarsa.trace_decay, updates)
