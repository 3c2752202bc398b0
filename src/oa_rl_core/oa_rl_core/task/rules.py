"""Where an episode starts, when it ends and what it pays."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Doubles
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import Pose
from oa_rl_core.jit import compiled
from oa_rl_core.streams import Stream, Streams, below, uniform


class Outcome(IntEnum):
    RUNNING = 0
    GOAL = 1
    COLLISION = 2
    TIMEOUT = 3
    STOPPED = 4  # A robot, by its operator or a fault. Nothing is learned or recorded.

    @property
    def label(self) -> str:
        return self.name.lower()


ENDINGS = (Outcome.GOAL, Outcome.COLLISION, Outcome.TIMEOUT)


class Referee(NamedTuple):
    starts: Doubles
    goal_x: float
    goal_y: float
    goal_distance: float
    max_steps: int
    rewards: tuple[float, float, float, float]  # Indexed by outcome.


def build_referee(task: TaskConfig) -> Referee:
    rewards = task.rules.rewards
    return Referee(
        np.array(task.world.starts, np.float64),
        *task.world.goal.at,
        task.rules.goal_distance,
        task.rules.max_steps,
        (rewards.step, rewards.goal, rewards.collision, rewards.timeout),
    )


@compiled
def draw_start(referee: Referee, streams: Streams) -> Pose:
    start = referee.starts[below(streams, Stream.START, len(referee.starts))]
    # A heading in single precision survives the trip through a quaternion unchanged.
    heading = np.float32((2 * uniform(streams, Stream.HEADING) - 1) * math.pi)
    return Pose(start[0], start[1], np.float64(heading))


@compiled
def judge(referee: Referee, pose: Pose, bumped: bool, steps: int) -> tuple[int, float]:
    """The outcome and reward after `steps` actions. A collision outranks an arrival."""
    if bumped:
        outcome = Outcome.COLLISION.value
    elif (pose.x - referee.goal_x) ** 2 + (
        pose.y - referee.goal_y
    ) ** 2 <= referee.goal_distance**2:
        outcome = Outcome.GOAL.value
    elif steps >= referee.max_steps:
        outcome = Outcome.TIMEOUT.value
    else:
        outcome = Outcome.RUNNING.value
    return outcome, referee.rewards[outcome]
