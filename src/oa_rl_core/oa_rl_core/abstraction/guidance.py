"""Rules guide any learner's early episodes on the Pioneer."""

import functools

from oa_rl_core.abstraction.distillation import abstract
from oa_rl_core.abstraction.rules import RuleAgent, greedy_in_own_task
from oa_rl_core.abstraction.trust import (
    build_trust,
    record_score,
    rules_share,
    sample_acting_policy,
)
from oa_rl_core.arrays import Singles
from oa_rl_core.config.run import RunConfig
from oa_rl_core.learning.advising import AdvisedAgent
from oa_rl_core.learning.agent import Agent, Snapshot, nest
from oa_rl_core.learning.policy import RULES, Policy
from oa_rl_core.learning.reuse import SOURCE
from oa_rl_core.learning.sarsa.lessons import empty_advice_buffer
from oa_rl_core.task.rules import Outcome

_CHANCE = 0.3  # About the success of a learner's first episodes.


class GuidedAgent(AdvisedAgent):
    """The learner takes the rules' advice in the episodes where they act, and learns from it.

    The thesis's learner also gets lessons from them between episodes.
    """

    def __init__(self, config: RunConfig, learner: Agent, source: Policy) -> None:
        greedy_in_own_task(source)  # Refuses a damaged source now, long before it is needed.
        super().__init__(config, learner, source)
        self._config, self._source = config, source
        self._trust = build_trust(config.abstraction.half_life, _CHANCE, best=1.0)
        self._advice_buffer = empty_advice_buffer(config.perception.state_size)
        self._visited: list[tuple[Singles, int]] = []  # This episode's states and advice.

    @functools.cached_property
    def rules(self) -> RuleAgent:
        """Distilled on first use, since an agent is also built just to check settings."""
        policy = self._source
        if policy.kind != RULES:
            policy = abstract([policy], self._config.abstraction, self._config.seed)
        return RuleAgent(policy)

    def act(self, state: Singles, advised: int | None = None) -> int:
        if self._acting is None:
            self._acting = sample_acting_policy(self._trust, self._streams)
        advice = self._advice(self.rules, state)
        self._visited.append((state.copy(), advice))
        follows_rules = self.follows_source and advised is None
        return self._learner.act(state, advice if follows_rules else advised)

    def end_episode(self, outcome: Outcome) -> None:
        self._learner.end_episode(outcome)
        if self._acting is not None:
            record_score(self._trust, self._acting, float(outcome == Outcome.GOAL))
            self._give_lessons()
        self.abandon_episode()

    def abandon_episode(self) -> None:
        super().abandon_episode()
        self._visited = []

    def reason(self, state: Singles) -> str:
        if self.follows_source:
            return self.rules.reason(state @ self._to_source)
        return self._learner.reason(state)

    def _give_lessons(self) -> None:
        """Teach the rules' actions. Lessons get fewer as guidance fades, or if the rules fail."""
        merit = rules_share(self._trust) * self._trust.scores[SOURCE]
        lessons = int(self._config.abstraction.lessons * merit)
        if lessons and self._visited and self._learner.takes_lessons:
            for state, advice in self._visited:
                self._advice_buffer.write(state, advice)
            self._learner.take_lessons(self._advice_buffer, lessons, self._streams)

    def _changing_arrays(self) -> Snapshot:
        trust = {"scores": self._trust.scores, "episodes": self._trust.episodes}
        return trust | nest("notebook", self._advice_buffer._asdict())
