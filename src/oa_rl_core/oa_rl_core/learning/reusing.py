"""Policy reuse around any learner, from a source of any kind."""

import numpy as np

from oa_rl_core.arrays import Singles
from oa_rl_core.config.run import RunConfig
from oa_rl_core.learning.advising import AdvisedAgent
from oa_rl_core.learning.agent import Agent, Snapshot
from oa_rl_core.learning.reuse import TARGET, build_tally, choose_driver, count_episode
from oa_rl_core.task.rules import Outcome


class ReusingAgent(AdvisedAgent):
    """The source drives greedily, in the episodes that the thesis's selection rule gives it."""

    def __init__(self, config: RunConfig, learner: Agent, source: Agent | None) -> None:
        super().__init__(config, learner, source.policy() if source else None)
        self._source = source
        self.tally = build_tally(config)
        self.task_actions = np.arange(len(config.actions))

    def act(self, state: Singles, advised: int | None = None) -> int:
        if self._driver is None:
            self._driver = choose_driver(self.tally, self._streams)
        if self._source and self.follows_source and advised is None:
            advised = self._advice(self._source, state)
        return int(self.task_actions[self._learner.act(state, advised)])

    def end_episode(self, outcome: Outcome) -> None:
        self._learner.end_episode(outcome)
        count_episode(self.tally, self._driver or TARGET, outcome == Outcome.GOAL)
        self.abandon_episode()

    def abandon_episode(self) -> None:
        super().abandon_episode()
        if self._source:
            self._source.abandon_episode()

    def _changing_arrays(self) -> Snapshot:
        return self.tally.changing_arrays()
