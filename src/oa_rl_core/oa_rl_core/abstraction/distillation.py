"""Distil rules from one or more of the Pioneer's policies.

Rules fitted only to the states that a policy visits stray from its paths, and are then lost. So the
rules act as well, and the policy is asked what it would have done, above all before a failure.
"""

import math
from collections.abc import Sequence

import numpy as np

from oa_rl_core.abstraction.codebook import Codebook, Examples, agreed, joined
from oa_rl_core.abstraction.features import features_of
from oa_rl_core.abstraction.lvq import fit
from oa_rl_core.abstraction.rollouts import Rollouts, goal_pct, roll_out
from oa_rl_core.abstraction.rules import RuleAgent, greedy_agent, rule_policy
from oa_rl_core.abstraction.wording import conditions
from oa_rl_core.arrays import Integers, Singles
from oa_rl_core.config.abstraction import AbstractionSettings
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.errors import InputError
from oa_rl_core.learning.agent import Agent
from oa_rl_core.learning.learners import evaluation_config
from oa_rl_core.learning.mapping import map_actions
from oa_rl_core.learning.policy import Policy
from oa_rl_core.task.rules import Outcome, percent

_PRACTICE_EPISODES = 100
_VALIDATION_EPISODES = 600
_FIRST_EXAMPLES, _NEW_EXAMPLES = 4000, 500
_FIRST_LVQ_ROUNDS, _LVQ_ROUNDS = 16, 4
_STEPS_BEFORE_FAILURE = 20
_MARGIN = 0.2  # Aim this share of the sources' failures higher: a best score is partly luck.


def check_alike(first: Policy, other: Policy) -> None:
    """Rules that several policies share must mean the same to each."""
    ours, theirs = first.task, other.task
    for name, is_same in (
        ("robot", ours.robot == theirs.robot),
        ("perception", ours.perception == theirs.perception),
        ("rules.decision_period", ours.rules.decision_period == theirs.rules.decision_period),
    ):
        if not is_same:
            raise InputError(f"its {name} differs from that of the first policy")


def _labels(agent: Agent, rollouts: Rollouts) -> Integers:
    """Return the agent's action in each state. The order matters, as it may have memory."""
    labels = []
    agent.abandon_episode()
    for state, steps_left in zip(rollouts.states, rollouts.steps_left, strict=True):
        labels.append(agent.act(state))
        if steps_left == 1:
            agent.abandon_episode()
    return np.array(labels, np.int64)


class _Teachers:
    """The source policies. Their advice is mapped onto the smallest of their action tables."""

    def __init__(self, sources: Sequence[Policy], rng: np.random.Generator) -> None:
        tasks = [TaskConfig.parse(source.task_settings()) for source in sources]
        self.task = min(tasks, key=lambda task: len(task.actions))
        self.tasks = list(dict.fromkeys(t.with_changes(actions=self.task.actions) for t in tasks))
        self._own_tasks, self._rng = tasks, rng
        # Each agent must accept the longest episode of any task.
        longest = max((task.rules for task in tasks), key=lambda rules: rules.max_steps)
        self._agents = [greedy_agent(evaluation_config(s, rules=longest), s) for s in sources]
        self._actions = [map_actions(task.actions, self.task.actions) for task in tasks]

    def roll_out_sources(self, seed: int) -> Rollouts:
        episodes = math.ceil(_PRACTICE_EPISODES / len(self._agents))
        parts = [
            roll_out([task], agent, episodes, seed)
            for agent, task in zip(self._agents, self._own_tasks, strict=True)
        ]
        return Rollouts._make(map(np.concatenate, zip(*parts, strict=True)))

    def label(self, rollouts: Rollouts, most: int, *subsets: np.ndarray) -> Examples:
        """Label up to `most` sampled states, and as many again from each subset of them."""
        advice = zip(self._agents, self._actions, strict=True)
        opinions = np.array(
            [np.take(actions, _labels(agent, rollouts)) for agent, actions in advice]
        )
        pools = np.arange(len(rollouts.states)), *map(np.flatnonzero, subsets)
        asked = np.concatenate([self._rng.permutation(pool)[:most] for pool in pools])
        features = features_of(self.task, rollouts.states[asked])
        return agreed(features, opinions[:, asked], len(self.task.actions))

    def roll_out_rules(self, book: Codebook, episodes: int, seed: int) -> Rollouts:
        each = math.ceil(episodes / len(self.tasks))
        rules = RuleAgent(rule_policy(self.task, book, ["any"] * len(book.actions), 0))
        return roll_out(self.tasks, rules, each, seed)


def _finish(task: TaskConfig, book: Codebook, states: Singles, episodes: int) -> Policy:
    """Order the rules by how often they fire, and leave out those that never do."""
    features = features_of(task, states)
    firings = np.bincount(book.winners(features))
    book = book.select(np.argsort(-firings, kind="stable")[: np.count_nonzero(firings)])
    return rule_policy(task, book, conditions(task, states, book.winners(features)), episodes)


def abstract(sources: Sequence[Policy], settings: AbstractionSettings, seed: int) -> Policy:
    """Fit rules to what most sources agree on, and refine them until they do as well."""
    rng = np.random.default_rng(seed)
    teachers = _Teachers(sources, rng)
    seeds = rng.integers(2**32, 2**62, size=settings.rounds + 2).tolist()
    validation_seed, first_seed, *practice_seeds = seeds
    aim = np.mean([goal_pct(source, _VALIDATION_EPISODES, validation_seed) for source in sources])
    aim += _MARGIN * (100 - aim)
    examples = teachers.label(teachers.roll_out_sources(first_seed), _FIRST_EXAMPLES)
    if not len(examples.inputs):
        raise InputError("the policies agree on nothing, so they have no rule in common")
    book = best = fit(examples, settings.prototypes, _FIRST_LVQ_ROUNDS, rng)
    best_run = teachers.roll_out_rules(book, _VALIDATION_EPISODES, validation_seed)
    for practice_seed in practice_seeds:
        if percent(best_run.outcomes) >= aim:
            break
        practice = teachers.roll_out_rules(book, _PRACTICE_EPISODES, practice_seed)
        # Validation is slow, so only rules that may be the best so far are validated.
        if book is not best and percent(practice.outcomes) > percent(best_run.outcomes):
            validation = teachers.roll_out_rules(book, _VALIDATION_EPISODES, validation_seed)
            if percent(validation.outcomes) > percent(best_run.outcomes):
                best, best_run = book, validation
        failing = (practice.endings != Outcome.GOAL) & (
            practice.steps_left <= _STEPS_BEFORE_FAILURE
        )
        examples = joined(examples, teachers.label(practice, _NEW_EXAMPLES, failing))
        book = fit(examples, settings.prototypes, _LVQ_ROUNDS, rng, book)
    episodes = sum(source.episodes for source in sources)
    return _finish(teachers.task, best, best_run.states, episodes)
