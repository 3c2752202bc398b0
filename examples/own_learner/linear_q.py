"""A learner of your own: Q-learning on a linear function of the state."""

import numpy as np

from oa_rl_core.arrays import Singles
from oa_rl_core.config.run import RunConfig
from oa_rl_core.learning.agent import Learner, Snapshot
from oa_rl_core.learning.mapping import map_actions
from oa_rl_core.learning.policy import Policy
from oa_rl_core.learning.resizing import state_map
from oa_rl_core.streams import Stream, below, seed_streams, uniform
from oa_rl_core.task.rules import Outcome

GAMMA, EPSILON = 0.95, 0.1


class LinearQ(Learner):
    def __init__(self, config: RunConfig, source: Policy | None = None) -> None:
        super().__init__(config)
        self.alpha = config.own.get("alpha", 0.01)
        self.streams = seed_streams(config.seed)
        self.weights = np.zeros((config.perception.state_size, len(config.actions)), np.float32)
        self.episodes = np.array([source.episodes if source else 0])
        if source:
            columns = source.tensors["weights"][:, map_actions(config.actions, source.task.actions)]
            self.weights[:] = state_map(config.perception, source.task.perception) @ columns
        self.abandon_episode()

    def values(self, state: Singles) -> Singles:
        return state @ self.weights

    def act(self, state: Singles, advised: int | None = None) -> int:
        self.learn(float(self.values(state).max()))
        if advised is None and uniform(self.streams, Stream.EXPLORE) < EPSILON:
            advised = below(self.streams, Stream.RANDOM_ACTION, len(self.config.actions))
        self.state, self.action = state, super().act(state, advised)
        return self.action

    def observe(self, reward: float, state: Singles) -> None:
        self.reward = reward

    def end_episode(self, outcome: Outcome) -> None:
        self.learn(next_value=0.0)
        self.episodes += 1

    def abandon_episode(self) -> None:
        self.reward: float | None = None

    def learn(self, next_value: float) -> None:
        if self.reward is not None:
            error = self.reward + GAMMA * next_value - self.values(self.state)[self.action]
            self.weights[:, self.action] += self.alpha * error * self.state
        self.reward = None

    def policy(self) -> Policy:
        tensors = {"weights": self.weights.copy()}
        return Policy("linear", self.config, tensors, int(self.episodes[0]))

    def save(self) -> Snapshot:
        return {name: getattr(self, name).copy() for name in ("weights", "streams", "episodes")}

    def restore(self, snapshot: Snapshot) -> None:
        for name, array in snapshot.items():
            getattr(self, name)[...] = array
