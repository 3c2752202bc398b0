"""What every controller, and every learner, must do."""

import itertools
import math

import numpy as np
import pytest
from navigation_support import TWO_ROOMS
from support import ROOT

from oa_rl_core.abstraction.rules import greedy_agent
from oa_rl_core.config.run import load_config
from oa_rl_core.learning.learners import evaluation_config
from oa_rl_core.learning.loops import AgentController, PythonLoop, fastest_loop
from oa_rl_core.learning.policy import load_policy
from oa_rl_core.navigation import Navigator
from oa_rl_core.navigation.evaluation import NavigatorController
from oa_rl_core.simulation.interface import Episode
from oa_rl_core.task.controller import play_episode
from oa_rl_core.task.embedded import EmbeddedSimulator
from oa_rl_core.task.environment import OaRlEnv
from oa_rl_core.task.navigate.driving import NavigationEnvironment
from oa_rl_core.task.rules import Outcome
from oa_rl_core.training.agents import build_agent

STORED = ROOT / "tests/data/format1"
CONTROLLERS = {
    "sarsa": STORED / "sarsa",
    "qlambda": "pioneer3dx",
    "rules": STORED / "rules.safetensors",
}


NAVIGATORS = ["navigate-jackal", "dwa", "mppi"]


def environment_and_controller(name):
    if name in NAVIGATORS:
        config = load_config(task="navigate", robot="jackal", world=TWO_ROOMS)
        environment = NavigationEnvironment(config, EmbeddedSimulator(config))
        return environment, NavigatorController(Navigator(name, "jackal"), has_map=False)
    policy = load_policy(CONTROLLERS[name])
    config = evaluation_config(policy)
    return OaRlEnv(config), AgentController(config, greedy_agent(config, policy))


@pytest.mark.parametrize("name", [*CONTROLLERS, *NAVIGATORS])
def test_a_controller_arrives_and_carries_nothing_from_one_episode_to_the_next(name):
    environment, controller = environment_and_controller(name)

    def play(number):
        return list(play_episode(environment, controller, Episode(5, number)))

    episodes = [play(number) for number in range(4)]
    assert Outcome.GOAL in [steps[-1].outcome for steps in episodes]
    assert all(math.isfinite(sum(step.command[:2])) for steps in episodes for step in steps[1:])
    abandoned = play_episode(environment, controller, Episode(5, 9))
    for _ in range(3):
        next(abandoned)
    assert [step[1:] for step in play(0)] == [step[1:] for step in episodes[0]]


@pytest.mark.parametrize(
    ("learner", "transfer"),
    [
        *itertools.product(["sarsa", "qlambda"], ["none", "pr", "adaptive", "abstract"]),
        ("ppo", "pt"),
    ],
)
def test_a_learner_learns_and_goes_on_exactly_from_a_snapshot(learner, transfer):
    sources = {
        "pr": STORED / "sarsa",
        "abstract": STORED / "rules.safetensors",
        "pt": "navigate-jackal",
    }
    source = load_policy(sources[transfer]) if transfer in sources else None
    navigate = {"task": "navigate", "world": TWO_ROOMS, "source": "given", "ppo": {"robots": 8}}
    config = load_config(
        learner=learner, transfer=transfer, seed=2, **navigate if learner == "ppo" else {}
    )
    agent, restored = build_agent(config, source), build_agent(config, source)
    untrained, loop = agent.policy(), fastest_loop(config, agent)
    loop.play(3)
    restored.restore(agent.save())
    other_loop = (fastest_loop if config.navigates else PythonLoop)(config, restored)
    ours, theirs = loop.play(3, first=3), other_loop.play(3, first=3)
    np.testing.assert_array_equal(ours.poses, theirs.poses)
    assert agent.policy().to_bytes() == restored.policy().to_bytes()
    assert agent.policy().kind == learner
    assert any((agent.policy().tensors[k] != v).any() for k, v in untrained.tensors.items())
