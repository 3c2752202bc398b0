"""Play episodes on the embedded simulator, and keep every state visited."""

from typing import NamedTuple

import numpy as np

from oa_rl_core.abstraction.rules import greedy_agent
from oa_rl_core.arrays import Doubles, Integers, Singles
from oa_rl_core.config.run import RunConfig
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.learning.agent import Agent
from oa_rl_core.learning.learners import evaluation_config
from oa_rl_core.learning.loops import AgentController, fastest_loop
from oa_rl_core.learning.policy import Policy
from oa_rl_core.simulation.interface import Episode
from oa_rl_core.task.controller import play_episode
from oa_rl_core.task.environment import OaRlEnv
from oa_rl_core.task.rules import percent


class Rollouts(NamedTuple):
    outcomes: Integers  # One for each episode. The other fields have a row for each decision.
    states: Singles
    poses: Doubles
    endings: Integers  # The outcome of the decision's episode.
    steps_left: Integers  # The decisions left in that episode, this one included.


def roll_out(tasks: list[TaskConfig], agent: Agent, episodes: int, seed: int) -> Rollouts:
    """In each task, play the episodes that an evaluation with that seed would."""
    played = []
    for task in tasks:
        keys = {"world", "robot", *TaskConfig.THESIS_KEYS}
        config = RunConfig.parse({key: getattr(task, key) for key in keys})
        environment, controller = OaRlEnv(task), AgentController(config, agent)
        played += [
            list(play_episode(environment, controller, Episode(seed, n))) for n in range(episodes)
        ]
    outcomes, lengths = np.transpose([(steps[-1].outcome, len(steps) - 1) for steps in played])
    states, poses = zip(*(step[:2] for steps in played for step in steps[:-1]), strict=True)
    steps_left = np.repeat(np.cumsum(lengths), lengths) - np.arange(len(states))
    endings = np.repeat(outcomes, lengths)
    return Rollouts(outcomes, np.array(states), np.array(poses), endings, steps_left)


def goal_pct(policy: Policy, episodes: int, seed: int) -> float:
    config = evaluation_config(policy, seed=seed)
    outcomes = fastest_loop(config, greedy_agent(config, policy)).play(episodes).outcomes
    return percent(outcomes)
