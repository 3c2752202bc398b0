import re

import numpy as np
import pytest

from oa_rl_core.abstraction.codebook import Codebook
from oa_rl_core.abstraction.features import features_of
from oa_rl_core.abstraction.rollouts import roll_out
from oa_rl_core.abstraction.rules import greedy_in_own_task
from oa_rl_core.abstraction.wording import COVERAGE, conditions
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.learning.policy import load_policy

TASK = TaskConfig()
# What a reader takes each phrase to mean, in strips and sectors from the left. -1 is no strip.
STRIPS = {
    "goal out of view": [-1],
    "goal far left": range(3),
    "goal slightly left": [3, 4],
    "goal straight ahead": [5],
    "goal slightly right": [6, 7],
    "goal far right": range(8, 11),
    "goal on the left": range(5),
    "goal on the right": range(6, 11),
    "goal ahead or slightly left": range(3, 6),
    "goal ahead or slightly right": range(5, 8),
    "goal ahead or on the left": range(6),
    "goal ahead or on the right": range(5, 11),
    "goal roughly ahead": range(3, 8),
    "goal in view but not far right": range(8),
    "goal in view but not far left": range(3, 11),
    "goal in view": range(11),
    "no goal in view on the left": [-1, *range(5, 11)],
    "no goal in view on the right": range(-1, 6),
}
SECTORS = {
    "on the left": [0, 1],
    "ahead on the left": [2, 3],
    "ahead": [4, 5, 6],
    "ahead on the right": [7, 8],
    "on the right": [9, 10],
}


def is_true(clause, states):
    strips, (left, right) = states[:, 11:22], states[:, 22:].T
    if clause in STRIPS:
        return np.isin(np.where(strips.any(axis=1), strips.argmax(axis=1), -1), STRIPS[clause])
    if found := re.fullmatch(r"(something|nothing) within ([\d.]+) m (.+)", clause):
        is_near = 8 * states[:, SECTORS[found[3]]].min(axis=1) < float(found[2])
        return is_near == (found[1] == "something")
    return {
        "anywhere": np.ones(len(states), bool),
        "while turning left": right > left,
        "while turning right": right < left,
        "while not turning": right == left,
        "while not turning left": right <= left,
        "while not turning right": right >= left,
        "at high speed": left + right > 0.25,
        "at low speed": left + right < 0.25,
    }[clause]


@pytest.fixture(scope="module")
def states(trained):
    return roll_out([TASK], greedy_in_own_task(load_policy(trained.path)), 100, 0).states


@pytest.mark.parametrize("rules", [2, 6, 24, 60])
@pytest.mark.parametrize("seed", range(5))
def test_each_rule_has_its_own_true_sentence(states, rules, seed):
    rng, features = np.random.default_rng(seed), features_of(TASK, states)
    prototypes = rng.choice(np.unique(features, axis=0), rules, replace=False)
    relevances = rng.dirichlet(np.ones(features.shape[1])).astype(np.float32)
    winners = Codebook(prototypes, np.zeros(rules, np.int64), relevances).winners(features)
    texts = conditions(TASK, states, winners)
    assert len(set(texts)) == rules
    for rule, text in enumerate(texts):
        assert "case" not in text
        holds = [is_true(clause, states[winners == rule]) for clause in text.split(", ")]
        assert np.all(holds, axis=0).mean() >= COVERAGE, text


def test_rules_that_no_clause_tells_apart_are_numbered(states):
    texts = conditions(TASK, states[[0, 0]], np.arange(2))
    assert texts == ["anywhere (case 1 of 2)", "anywhere (case 2 of 2)"]


def test_rules_that_would_read_the_same_get_a_finer_clause():
    states = np.array([[1.0] * 11 + [0.0] * 13] * 3, np.float32)
    states[:2, 5], states[:2, 16] = (1.15 / 8, 1.25 / 8), 1
    assert conditions(TASK, states, np.arange(3)) == [
        "goal straight ahead, something within 1.2 m ahead",
        "goal straight ahead, nothing within 1.2 m ahead",
        "goal out of view",
    ]
