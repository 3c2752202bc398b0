"""Rules guide any learner's early episodes on the Pioneer."""

import functools

from oa_rl_core.abstraction.distillation import abstract
from oa_rl_core.abstraction.lessons import blank_notebook, teach
from oa_rl_core.abstraction.rules import RuleAgent
from oa_rl_core.abstraction.trust import build_trust, draw_driver, note_score, rules_share
from oa_rl_core.arrays import Singles
from oa_rl_core.config.run import RunConfig
from oa_rl_core.learning.advising import AdvisedAgent
from oa_rl_core.learning.agent import Agent, Snapshot, nest
from oa_rl_core.learning.learners import own_follower
from oa_rl_core.learning.policy import RULES, Policy
from oa_rl_core.learning.reuse import SOURCE
from oa_rl_core.learning.sarsa import SarsaAgent
from oa_rl_core.task.rules import Outcome

_CHANCE = 0.3  # About the success of a learner's first episodes.


class GuidedAgent(AdvisedAgent):
    """In the episodes that the rules drive, the learner takes their advice and learns from it.

    The thesis's learner also gets lessons from them between episodes.
    """

    def __init__(self, config: RunConfig, learner: Agent, source: Policy) -> None:
        own_follower(source)  # Refuses a damaged source now, long before it is needed.
        super().__init__(config, learner, source)
        self._config, self._source = config, source
        self._trust = build_trust(config.abstraction.half_life, _CHANCE, best=1.0)
        self._notebook = blank_notebook(config.perception.state_size)
        self._met: list[tuple[Singles, int]] = []  # In the episode under way.

    @functools.cached_property
    def rules(self) -> RuleAgent:
        """Drawn when first needed: an agent is also built merely to check a run's settings."""
        policy = self._source
        if policy.kind != RULES:
            policy = abstract([policy], self._config.abstraction, self._config.seed)
        return RuleAgent(policy)

    def act(self, state: Singles, advised: int | None = None) -> int:
        if self._driver is None:
            self._driver = draw_driver(self._trust, self._streams)
        advice = self._advice(self.rules, state)
        self._met.append((state.copy(), advice))
        return self._learner.act(
            state, advice if self.follows_source and advised is None else advised
        )

    def end_episode(self, outcome: Outcome) -> None:
        self._learner.end_episode(outcome)
        if self._driver is not None:
            note_score(self._trust, self._driver, float(outcome == Outcome.GOAL))
            self._give_lessons()
        self.abandon_episode()

    def abandon_episode(self) -> None:
        super().abandon_episode()
        self._met = []

    def reason(self, state: Singles) -> str:
        if self.follows_source:
            return self.rules.reason(state @ self._to_source)
        return self._learner.reason(state)

    def _give_lessons(self) -> None:
        """They fade with the guidance, and bad rules give few."""
        merit = rules_share(self._trust) * self._trust.scores[SOURCE]
        lessons = int(self._config.abstraction.lessons * merit)
        if lessons and self._met and isinstance(self._learner, SarsaAgent):
            for state, advice in self._met:
                self._notebook.write(state, advice)
            teach(self._learner.mind, self._notebook, lessons, self._streams)

    def _changing_arrays(self) -> Snapshot:
        trust = {"scores": self._trust.scores, "episodes": self._trust.episodes}
        return trust | nest("notebook", self._notebook._asdict())
