"""Q(lambda) in plain torch, behind the agent contract."""

from typing import Any

import numpy as np
import torch

from oa_rl_core.arrays import Singles
from oa_rl_core.config.run import RunConfig
from oa_rl_core.learning.agent import Agent, Learner, Snapshot, nest, unnest
from oa_rl_core.learning.policy import Policy
from oa_rl_core.learning.qlambda.fitting import Fitter
from oa_rl_core.learning.qlambda.network import (
    KIND,
    GreedyAgent,
    NearnessNetwork,
    StateHistory,
    values_of,
)
from oa_rl_core.learning.qlambda.replay import (
    CONTINUES,
    TERMINAL,
    TRUNCATED,
    ReplayBuffer,
    Transitions,
)
from oa_rl_core.learning.schedule import build_schedule, rate_after
from oa_rl_core.learning.transfer import check_same
from oa_rl_core.learning.weights import as_arrays, copy_outputs
from oa_rl_core.streams import Stream, below, seed_streams, uniform
from oa_rl_core.task.rules import Outcome

_ENOUGH_DECISIONS = 5000


class QLambdaAgent(Learner):
    """It only acts during an episode, and learns between episodes."""

    torch_threads = 1  # More are slower at this size.

    def __init__(self, config: RunConfig, source: Policy | None = None) -> None:
        super().__init__(config)
        settings, self._streams = config.qlambda, seed_streams(config.seed)
        with torch.random.fork_rng([]):
            torch.manual_seed(below(self._streams, Stream.WEIGHTS, 2**53))
            shape = settings.hidden_units, settings.reach, settings.memory
            network = NearnessNetwork(config.perception, len(config.actions), *shape)
        if source:
            _inherit(config, source, network)
        self._source_episodes = source.episodes if source else 0
        self._epsilon = build_schedule(settings.epsilon, config, self._source_episodes)
        self._rate = build_schedule(settings.rate, config, self._source_episodes)
        self._fitter = Fitter(config, network)
        state_shape = 1 + len(settings.memory), config.perception.state_size
        self._buffer = ReplayBuffer(settings.capacity, *state_shape)
        self._history = StateHistory(network.memory.numpy())
        self._episodes = 0
        self.abandon_episode()

    @classmethod
    def greedy(cls, config: RunConfig, policy: Policy) -> Agent:
        return GreedyAgent(policy, NearnessNetwork.from_policy(policy, config.perception))

    @classmethod
    def gentle_settings(cls, policy: Policy) -> dict[str, Any]:
        shape = {key: policy.tensors[key].tolist() for key in ("reach", "memory")}
        units = len(policy.tensors["first.bias"])
        return {"qlambda": shape | {"hidden_units": units, "rate": 0.0001, "epsilon": 0.02}}

    @property
    def updates(self) -> int:
        return self._fitter.updates

    def values(self, state: Singles) -> Singles:
        return values_of(self._fitter.network, self._history.after(state))

    def act(self, state: Singles, advised: int | None = None) -> int:
        epsilon = rate_after(self._epsilon, self._episodes)
        explores = uniform(self._streams, Stream.EXPLORE) < epsilon
        if advised is None and explores:
            advised = below(self._streams, Stream.RANDOM_ACTION, len(self.config.actions))
        self._action = super().act(state, advised)
        self._seen = self._history.record(state)
        return self._action

    def observe(self, reward: float, state: Singles) -> None:
        next_rows = self._history.after(state)
        self._transitions.append([self._seen, self._action, reward, next_rows, CONTINUES])

    def end_episode(self, outcome: Outcome) -> None:
        if not self._transitions:
            return
        episode = Transitions._make(map(np.array, zip(*self._transitions, strict=True)))
        episode.endings[-1] = TRUNCATED if outcome == Outcome.TIMEOUT else TERMINAL
        self._buffer.add(episode)
        random = np.random.default_rng(below(self._streams, Stream.REPLAY_CHOICE, 2**53))
        rate = rate_after(self._rate, self._episodes)
        if self._source_episodes:  # Fitting a few episodes hard would undo what was inherited.
            rate *= min(1, self._buffer.added / _ENOUGH_DECISIONS)
        self._fitter.fit(self._buffer, rate, random)
        self._episodes += 1
        self.abandon_episode()

    def abandon_episode(self) -> None:
        self._transitions: list[list[object]] = []
        self._history.clear()

    def policy(self) -> Policy:
        episodes = self._source_episodes + self._episodes
        return Policy(KIND, self.config, as_arrays(self._fitter.average.state_dict()), episodes)

    def save(self) -> Snapshot:
        own: Snapshot = {"streams": self._streams.copy(), "episodes": np.array([self._episodes])}
        return own | nest("fitter", self._fitter.save()) | nest("store", self._buffer.save())

    def restore(self, snapshot: Snapshot) -> None:
        self._streams[:], self._episodes = snapshot["streams"], int(snapshot["episodes"][0])
        self._fitter.restore(unnest("fitter", snapshot))
        self._buffer.restore(unnest("store", snapshot))


def _inherit(config: RunConfig, source: Policy, network: NearnessNetwork) -> None:
    theirs = NearnessNetwork.from_policy(source, config.perception)
    check_same("qlambda.hidden_units", theirs.first.out_features, config.qlambda.hidden_units)
    for key in ("reach", "memory"):
        check_same(f"qlambda.{key}", *(str(getattr(n, key).numpy()) for n in (theirs, network)))
    shared = {k: v for k, v in theirs.state_dict().items() if not k.startswith("output.")}
    network.load_state_dict(shared, strict=False)
    weights = network.output.weight, theirs.output.weight
    copy_outputs(config, source, weights, (network.output.bias, theirs.output.bias))
