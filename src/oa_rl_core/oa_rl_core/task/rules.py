"""When an episode ends and what reward each step gives."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import Pose
from oa_rl_core.jit import compiled
from oa_rl_core.perception.goal import goal_bearing
from oa_rl_core.simulation.clear_path import has_clear_path
from oa_rl_core.simulation.scene import GOAL, Scene
from oa_rl_core.worlds.clearances import clearances_of


class Outcome(IntEnum):
    RUNNING = 0
    GOAL = 1
    COLLISION = 2
    TIMEOUT = 3
    STOPPED = 4  # An operator or a fault stopped the robot. Nothing is learned or recorded.

    @property
    def label(self) -> str:
        return self.name.lower()


ENDINGS = (Outcome.GOAL, Outcome.COLLISION, Outcome.TIMEOUT)


class EpisodeRules(NamedTuple):
    goal_distance: float
    goal_radius: float
    width: float  # The narrowest gap that the robot fits through, in metres.
    widest_bearing: float  # The most by which the robot may face away from the goal on arriving.
    max_steps: int
    rewards: tuple[float, float, float, float]  # Indexed by outcome.


def _widest_bearing(task: TaskConfig) -> float:
    """A physical robot knows that it has arrived only with the whole goal in view."""
    if not task.robot.gate or task.perception.uses_odometry:
        return math.inf
    half_goal = math.asin(task.world.goal.radius / task.rules.goal_distance)
    return max(math.radians(task.robot.camera.field_of_view) / 2 - half_goal, math.radians(5))


def build_rules(task: TaskConfig) -> EpisodeRules:
    rewards = task.rules.rewards
    return EpisodeRules(
        task.rules.goal_distance,
        task.world.goal.radius,
        2 * clearances_of(task).half_width,
        _widest_bearing(task),
        task.rules.max_steps,
        (rewards.step, rewards.goal, rewards.collision, rewards.timeout),
    )


@compiled
def is_near_goal(rules: EpisodeRules, scene: Scene, pose: Pose) -> bool:
    """Whether the robot is in the goal region, and has a clear path to the goal itself."""
    goal = scene.circles[GOAL, 0], scene.circles[GOAL, 1]
    dx, dy = goal[0] - pose.x, goal[1] - pose.y
    if dx * dx + dy * dy > rules.goal_distance**2:
        return False
    return has_clear_path(scene, (pose.x, pose.y), goal, rules.goal_radius, rules.width)


@compiled
def _faces_goal(rules: EpisodeRules, scene: Scene, pose: Pose) -> bool:
    return abs(goal_bearing(pose, scene.circles[GOAL])) <= rules.widest_bearing


@compiled
def outcome_and_reward(
    rules: EpisodeRules, scene: Scene, pose: Pose, bumped: bool, steps: int
) -> tuple[int, float]:
    """The outcome and reward after `steps` actions. A collision outranks an arrival."""
    if bumped:
        outcome = Outcome.COLLISION.value
    elif is_near_goal(rules, scene, pose) and _faces_goal(rules, scene, pose):
        outcome = Outcome.GOAL.value
    elif steps >= rules.max_steps:
        outcome = Outcome.TIMEOUT.value
    else:
        outcome = Outcome.RUNNING.value
    return outcome, rules.rewards[outcome]


def percent(outcomes: np.ndarray, ending: Outcome = Outcome.GOAL) -> float:
    return 100 * float(np.mean(outcomes == ending))
