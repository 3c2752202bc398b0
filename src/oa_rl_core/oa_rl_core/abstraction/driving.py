"""Drive on the embedded simulator, and keep every state met."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Doubles, Integers, Singles
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.task.environment import OaRlEnv
from oa_rl_core.task.rules import Outcome


class Drive(NamedTuple):
    outcomes: Integers  # Of each episode. The others have a row for each decision.
    states: Singles
    poses: Doubles
    endings: Integers  # How the decision's episode ended,
    steps_left: Integers  # and after how many more.


def drive(
    tasks: list[TaskConfig],
    choose: Callable[[Singles], int],
    episodes: int,
    seed: int,
    after_episode: Callable[[], None] = lambda: None,
) -> Drive:
    """In each task, the episodes that an evaluation with that seed would play."""
    states: list[Singles] = []
    outcomes, lengths, poses = [], [], []
    for environment in map(OaRlEnv, tasks):
        for episode in range(episodes):
            state, info = environment.reset(seed=None if episode else seed)
            first, terminated, truncated = len(states), False, False
            while not (terminated or truncated):
                states.append(state)
                poses.append(info["pose"])
                state, _, terminated, truncated, info = environment.step(choose(state))
            after_episode()
            outcomes.append(Outcome[info["outcome"].upper()].value)
            lengths.append(len(states) - first)
    steps_left = np.repeat(np.cumsum(lengths), lengths) - np.arange(len(states))
    endings = np.repeat(outcomes, lengths)
    return Drive(np.array(outcomes), np.array(states), np.array(poses), endings, steps_left)
