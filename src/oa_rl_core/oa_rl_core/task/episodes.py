"""The record of a batch of episodes, which every loop fills in the same way."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oa_rl_core.arrays import Doubles, Integers, Singles
from oa_rl_core.geometry import Pose
from oa_rl_core.jit import compiled
from oa_rl_core.task.controller import Step


class Episodes(NamedTuple):
    """One row for each episode."""

    outcomes: Integers
    steps: Integers
    by_source: NDArray[np.bool_]
    rewards: Doubles
    actions: NDArray[np.uint8]  # The first `steps` of a row count.
    poses: Singles  # The start, and the pose after each action.


def empty_episodes(count: int, max_steps: int) -> Episodes:
    return Episodes(
        outcomes=np.zeros(count, np.int64),
        steps=np.zeros(count, np.int64),
        by_source=np.zeros(count, np.bool_),
        rewards=np.zeros(count, np.float64),
        actions=np.zeros((count, max_steps), np.uint8),
        poses=np.zeros((count, max_steps + 1, 3), np.float32),
    )


@compiled
def record_pose(episodes: Episodes, row: int, pose: Pose) -> None:
    stored = episodes.poses[row, episodes.steps[row]]
    stored[0], stored[1], stored[2] = pose


@compiled
def record_step(episodes: Episodes, row: int, action: int, reward: float, pose: Pose) -> None:
    episodes.actions[row, episodes.steps[row]] = action
    episodes.steps[row] += 1
    episodes.rewards[row] += reward
    record_pose(episodes, row, pose)


def record(episodes: Episodes, row: int, step: Step) -> None:
    """Record an episode's start, or a later step, from a Python loop."""
    if step.command:
        record_step(episodes, row, step.command.action, step.reward, step.pose)
    else:
        record_pose(episodes, row, step.pose)
    episodes.outcomes[row] = step.outcome
