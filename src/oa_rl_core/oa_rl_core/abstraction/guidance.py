"""Rules guide any learner's early episodes on the Pioneer."""

import functools

from oa_rl_core.abstraction.distillation import abstract
from oa_rl_core.abstraction.lessons import blank_notebook, teach
from oa_rl_core.abstraction.rules import KIND, RuleAgent
from oa_rl_core.abstraction.trust import build_trust, draw_driver, note_score, rules_share
from oa_rl_core.arrays import Singles
from oa_rl_core.config.run import RunConfig
from oa_rl_core.learning.agent import Agent, Snapshot, nest, unnest
from oa_rl_core.learning.learners import own_follower
from oa_rl_core.learning.mapping import map_actions
from oa_rl_core.learning.policy import Policy
from oa_rl_core.learning.resizing import state_map
from oa_rl_core.learning.reuse import SOURCE
from oa_rl_core.learning.sarsa import SarsaAgent
from oa_rl_core.streams import seed_streams
from oa_rl_core.task.rules import Outcome

_CHANCE = 0.3  # About the success of a learner's first episodes.


class GuidedAgent(Agent):
    """In the episodes that the rules drive, the learner takes their advice and learns from it.

    The thesis's learner also gets lessons from them between episodes.
    """

    def __init__(self, config: RunConfig, learner: Agent, source: Policy) -> None:
        own_follower(source)  # Refuses a damaged source now, long before it is needed.
        self._config, self._learner, self._source = config, learner, source
        self._to_source = state_map(config.perception, source.task.perception)
        self._own_actions = map_actions(source.task.actions, config.actions)
        self._trust = build_trust(config.abstraction.half_life, _CHANCE, best=1.0)
        self._streams = seed_streams(config.seed)
        self._notebook = blank_notebook(config.perception.state_size)
        self._met: list[tuple[Singles, int]] = []  # In the episode under way.
        self._driver: int | None = None  # None between episodes.

    @functools.cached_property
    def rules(self) -> RuleAgent:
        """Drawn when first needed: an agent is also built merely to check a run's settings."""
        policy = self._source
        if policy.kind != KIND:
            policy = abstract([policy], self._config.abstraction, self._config.seed)
        return RuleAgent(policy.task, policy)

    @property
    def follows_source(self) -> bool:
        return self._driver == SOURCE

    @property
    def updates(self) -> int:
        return self._learner.updates

    def act(self, state: Singles, advised: int | None = None) -> int:
        if self._driver is None:
            self._driver = draw_driver(self._trust, self._streams)
        advice = self._own_actions[self.rules.act(state @ self._to_source)]
        self._met.append((state.copy(), advice))
        return self._learner.act(
            state, advice if self.follows_source and advised is None else advised
        )

    def observe(self, reward: float, state: Singles) -> None:
        self._learner.observe(reward, state)

    def end_episode(self, outcome: Outcome) -> None:
        self._learner.end_episode(outcome)
        if self._driver is not None:
            note_score(self._trust, self._driver, float(outcome == Outcome.GOAL))
            self._give_lessons()
        self._driver, self._met = None, []

    def abandon_episode(self) -> None:
        self._learner.abandon_episode()
        self._driver, self._met = None, []

    def values(self, state: Singles) -> Singles:
        return self._learner.values(state)

    def reason(self, state: Singles) -> str:
        if self.follows_source:
            return self.rules.reason(state @ self._to_source)
        return self._learner.reason(state)

    def policy(self) -> Policy:
        return self._learner.policy().charged(self._source.episodes)

    def save(self) -> Snapshot:
        own = {name: array.copy() for name, array in self._changing_arrays().items()}
        return own | nest("learner", self._learner.save())

    def restore(self, snapshot: Snapshot) -> None:
        self._learner.restore(unnest("learner", snapshot))
        for name, array in self._changing_arrays().items():
            array[...] = snapshot[name]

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
        return trust | nest("notebook", self._notebook._asdict()) | {"streams": self._streams}


def guided(config: RunConfig, learner: Agent, source: Policy) -> Agent:
    return GuidedAgent(config, learner, source)
