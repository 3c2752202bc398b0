"""Policy reuse around any learner: a source policy acts in some episodes, by advising it."""

from abc import abstractmethod

import numpy as np

from oa_rl_core.arrays import Singles
from oa_rl_core.config.run import RunConfig
from oa_rl_core.learning.agent import Agent, Snapshot, nest, unnest
from oa_rl_core.learning.mapping import map_actions
from oa_rl_core.learning.policy import Policy
from oa_rl_core.learning.resizing import state_map
from oa_rl_core.learning.reuse import (
    SOURCE,
    TARGET,
    build_reuse,
    choose_acting_policy,
    count_episode,
)
from oa_rl_core.streams import seed_streams
from oa_rl_core.task.rules import Outcome


class AdvisedAgent(Agent):
    """A subclass chooses the acting policy. The source's actions and inputs may differ."""

    def __init__(self, config: RunConfig, learner: Agent, source: Policy | None) -> None:
        self._learner = learner
        self._streams = seed_streams(config.seed)
        self._acting: int | None = None  # None between episodes.
        task = source.task if source else config
        self._to_source = state_map(config.perception, task.perception)
        self._own_actions = map_actions(task.actions, config.actions)
        # A learner that began from the source's weights has counted its episodes already.
        self._source_episodes = source.episodes if source and not config.copies_source else 0

    @property
    def follows_source(self) -> bool:
        return self._acting == SOURCE

    @property
    def updates(self) -> int:
        return self._learner.updates

    def observe(self, reward: float, state: Singles) -> None:
        self._learner.observe(reward, state)

    def abandon_episode(self) -> None:
        self._learner.abandon_episode()
        self._acting = None

    def values(self, state: Singles) -> Singles:
        return self._learner.values(state)

    def policy(self) -> Policy:
        return self._learner.policy().plus_episodes(self._source_episodes)

    def save(self) -> Snapshot:
        own = {name: array.copy() for name, array in self._changing_arrays().items()}
        return own | {"streams": self._streams.copy()} | nest("learner", self._learner.save())

    def restore(self, snapshot: Snapshot) -> None:
        self._learner.restore(unnest("learner", snapshot))
        for name, array in (self._changing_arrays() | {"streams": self._streams}).items():
            array[...] = snapshot[name]

    def _advice(self, source: Agent, state: Singles) -> int:
        return self._own_actions[source.act(state @ self._to_source)]

    @abstractmethod
    def _changing_arrays(self) -> Snapshot:
        """Return the subclass's arrays that a checkpoint must hold."""


class ReusingAgent(AdvisedAgent):
    """The source acts greedily, in the episodes that the thesis's selection rule gives it."""

    def __init__(self, config: RunConfig, learner: Agent, source: Agent | None) -> None:
        super().__init__(config, learner, source.policy() if source else None)
        self._source = source
        self.reuse = build_reuse(config)
        self.task_actions = np.arange(len(config.actions))

    def act(self, state: Singles, advised: int | None = None) -> int:
        if self._acting is None:
            self._acting = choose_acting_policy(self.reuse, self._streams)
        if self._source and self.follows_source and advised is None:
            advised = self._advice(self._source, state)
        return int(self.task_actions[self._learner.act(state, advised)])

    def end_episode(self, outcome: Outcome) -> None:
        self._learner.end_episode(outcome)
        count_episode(self.reuse, self._acting or TARGET, outcome == Outcome.GOAL)
        self.abandon_episode()

    def abandon_episode(self) -> None:
        super().abandon_episode()
        if self._source:
            self._source.abandon_episode()

    def _changing_arrays(self) -> Snapshot:
        return self.reuse.changing_arrays()
