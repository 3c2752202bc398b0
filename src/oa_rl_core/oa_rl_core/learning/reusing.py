"""Policy reuse around any learner, from a source of any kind."""

import numpy as np

from oa_rl_core.arrays import Singles
from oa_rl_core.config.run import RunConfig
from oa_rl_core.learning.agent import Agent, Snapshot, nest, unnest
from oa_rl_core.learning.mapping import map_actions
from oa_rl_core.learning.policy import Policy
from oa_rl_core.learning.resizing import state_map
from oa_rl_core.learning.reuse import SOURCE, TARGET, build_tally, choose_driver, count_episode
from oa_rl_core.streams import seed_streams
from oa_rl_core.task.rules import Outcome


class ReusingAgent(Agent):
    """In the episodes that the source drives, greedily, the learner takes its advice."""

    def __init__(self, config: RunConfig, learner: Agent, source: Agent | None) -> None:
        self._learner, self._source = learner, source
        self.tally = build_tally(config)
        self.task_actions = np.arange(len(config.actions))
        self._streams = seed_streams(config.seed)
        self._driver: int | None = None  # None between episodes.
        self._source_episodes = 0
        if source:
            policy = source.policy()
            self._to_source = state_map(config.perception, policy.task.perception)
            self._target_actions = map_actions(policy.task.actions, config.actions)
            self._source_episodes = 0 if config.copies_source else policy.episodes

    @property
    def follows_source(self) -> bool:
        return self._driver == SOURCE

    @property
    def updates(self) -> int:
        return self._learner.updates

    def act(self, state: Singles, advised: int | None = None) -> int:
        if self._driver is None:
            self._driver = choose_driver(self.tally, self._streams)
        if self._source and self._driver == SOURCE and advised is None:
            advised = self._target_actions[self._source.act(state @ self._to_source)]
        return int(self.task_actions[self._learner.act(state, advised)])

    def observe(self, reward: float, state: Singles) -> None:
        self._learner.observe(reward, state)

    def end_episode(self, outcome: Outcome) -> None:
        self._learner.end_episode(outcome)
        count_episode(self.tally, self._driver or TARGET, outcome == Outcome.GOAL)
        self.abandon_episode()

    def abandon_episode(self) -> None:
        self._learner.abandon_episode()
        if self._source:
            self._source.abandon_episode()
        self._driver = None

    def values(self, state: Singles) -> Singles:
        return self._learner.values(state)

    def policy(self) -> Policy:
        return self._learner.policy().charged(self._source_episodes)

    def save(self) -> Snapshot:
        own = {name: array.copy() for name, array in self._changing_arrays().items()}
        return own | nest("learner", self._learner.save())

    def restore(self, snapshot: Snapshot) -> None:
        self._learner.restore(unnest("learner", snapshot))
        for name, array in self._changing_arrays().items():
            array[...] = snapshot[name]

    def _changing_arrays(self) -> Snapshot:
        return self.tally.changing_arrays() | {"streams": self._streams}
