import dataclasses

import numpy as np
import pytest

from oa_rl_core.abstraction.distillation import abstract
from oa_rl_core.abstraction.features import BEARING, SEEN, features_of
from oa_rl_core.abstraction.rollouts import goal_pct, roll_out
from oa_rl_core.abstraction.rules import RuleAgent, greedy_in_own_task
from oa_rl_core.abstraction.wording import action_names, conditions
from oa_rl_core.config.abstraction import AbstractionSettings
from oa_rl_core.config.run import load_config
from oa_rl_core.config.task import THESIS_POWERS, TaskConfig
from oa_rl_core.errors import InputError
from oa_rl_core.learning.loops import PythonLoop
from oa_rl_core.learning.policy import load_policy
from oa_rl_core.studies.abstraction.trials import misleading
from oa_rl_core.task.rules import percent
from oa_rl_core.training.agents import build_agent

TASK = TaskConfig()
QUICK = AbstractionSettings(rounds=1)


@pytest.fixture(scope="module")
def network(trained):
    return load_policy(trained.source)


@pytest.fixture(scope="module")
def rules(network):
    return abstract([network], AbstractionSettings(), 0)


def state_with(strip=None, metres=None):
    state = np.array([1.0] * 11 + [0.0] * 13, np.float32)
    if strip is not None:
        state[11 + strip] = 1
    for sector, distance in (metres or {}).items():
        state[sector] = distance / 8
    return state


def guided_loop(source, **settings):
    config = load_config(transfer="abstract", world="yard", **settings)
    return PythonLoop(config, agent := build_agent(config, source)), agent


def test_few_rules_score_within_three_points_of_their_network(network, rules):
    assert len(rules.tensors["actions"]) <= 24
    assert goal_pct(rules, 1000, 1) >= goal_pct(network, 1000, 1) - 3
    assert rules.episodes == network.episodes


def test_driving_plays_an_evaluations_episodes_and_the_values_agree(rules):
    agent = greedy_in_own_task(rules)
    rollouts = roll_out([rules.task], agent, 50, 3)
    assert percent(rollouts.outcomes) == goal_pct(rules, 50, 3)
    assert np.sum(rollouts.steps_left == 1) == 50
    for state in rollouts.states[::7]:
        values, action = agent.values(state), agent.act(state)
        assert values.argmax() == action
        assert np.abs(values).max() <= 1
        assert agent.reason(state).endswith(f": {action_names(rules.task.actions)[action]}")


def test_several_policies_share_the_smallest_table_of_actions(network, trained):
    six = load_policy(trained.policy)
    common = abstract([six, network], QUICK, 0)
    assert common.task.actions == network.task.actions
    assert common.episodes == six.episodes + network.episodes
    assert goal_pct(common, 200, 1) > 60


def test_policies_that_never_agree_have_no_rules(rules):
    tensors = rules.tensors | {"actions": (rules.tensors["actions"] + 1) % 3}
    with pytest.raises(InputError, match="agree on nothing"):
        abstract([rules, dataclasses.replace(rules, tensors=tensors)], QUICK, 0)


def test_the_goals_bearing_is_positive_on_the_left():
    features = features_of(TASK, np.array([state_with(strip) for strip in (0, 5, 10, None)]))
    assert features[:, BEARING] == pytest.approx([10 / 11, 0, -10 / 11, 0])
    assert features[:, SEEN].tolist() == [1, 1, 1, 0]


def test_words_say_what_sets_a_rule_apart():
    states = [state_with(3, {5: 1.2}), state_with(3, {5: 0.8}), state_with(10)]
    states += [state_with(metres={0: 0.4}), state_with()]
    assert conditions(TASK, np.array(states), np.arange(5))[:4] == [
        "goal slightly left, nothing within 1 m ahead",
        "goal slightly left, something within 1 m ahead",
        "goal far right",
        "goal out of view, something within 0.5 m on the left",
    ]


def test_actions_have_distinct_names():
    thesis = ["straight", "left", "right", "fast straight", "fast right", "fast left"]
    assert action_names(THESIS_POWERS) == thesis
    others = ((0, 0), (-0.1, -0.1), (0, 0.2), (0.05, 0.15))
    assert action_names(others) == [
        "stop",
        "reverse straight",
        "left (0, 0.2)",
        "left (0.05, 0.15)",
    ]


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("prototypes", lambda array: array[:, 1:]),
        ("prototypes", lambda array: array.astype(np.float16)),
        ("actions", lambda array: array + 3),
        ("actions", lambda array: array + 0.5),
        ("actions", lambda array: array[:0]),
        ("relevances", lambda array: -array),
        ("conditions", lambda array: array * 0),
        ("conditions", lambda array: array[1:]),
    ],
)
def test_inconsistent_rules_are_refused(rules, name, damage):
    tensors = rules.tensors | {name: damage(rules.tensors[name])}
    with pytest.raises(InputError, match="do not match"):
        RuleAgent(dataclasses.replace(rules, tensors=tensors))


def test_a_state_of_another_size_is_refused(rules):
    with pytest.raises(InputError, match="24 values"):
        greedy_in_own_task(rules).act(np.zeros(5, np.float32))


def test_rules_guide_more_actions_and_other_sensors_in_a_new_world(rules):
    loop, agent = guided_loop(rules, perception={"sectors": 22, "strips": 22})
    episodes = loop.play(100)
    assert percent(episodes.outcomes) > 70
    assert episodes.by_source.mean() > 0.9
    assert (agent.policy().kind, agent.policy().episodes) == ("sarsa", rules.episodes + 100)


def test_lessons_make_the_learners_own_policy_good_early(rules):
    scores = []
    for settings in ({"lessons": 0}, {}):
        loop, agent = guided_loop(rules, abstraction=settings)
        loop.play(150)
        scores.append(goal_pct(agent.policy(), 300, 1))
    assert scores[1] > max(70, scores[0] + 30)


def test_bad_guidance_fades(rules):
    by_source = guided_loop(misleading(rules))[0].play(600).by_source
    assert by_source[0]
    assert by_source[400:].mean() < 0.05


@pytest.mark.parametrize("learner", ["sarsa", "qlambda"])
def test_a_restored_guided_agent_repeats_itself(rules, learner):
    settings = {"learner": learner, "abstraction": {"half_life": 4}}
    (loop, agent), (other_loop, other) = (guided_loop(rules, **settings) for _ in range(2))
    loop.play(4)
    other_loop.play(4)
    other.restore(guided_loop(rules, seed=1, **settings)[1].save())
    other.restore(agent.save())
    ours, theirs = loop.play(8), other_loop.play(8)
    assert 0 < ours.by_source.sum() < 8
    assert all(map(np.array_equal, ours, theirs))
    assert agent.policy().to_bytes() == other.policy().to_bytes()


def test_a_network_is_abstracted_from_the_runs_seed(network):
    _, agent = guided_loop(network, seed=5, abstraction={"rounds": 1})
    assert agent.rules.policy().to_bytes() == abstract([network], QUICK, 5).to_bytes()
