"""Refuse a world in which a task's robot cannot start, or cannot arrive."""

import math
from typing import TYPE_CHECKING

from oa_rl_core.errors import InputError
from oa_rl_core.worlds.dealer import build_dealer, deal

if TYPE_CHECKING:
    from oa_rl_core.config.task import TaskConfig

_SAMPLES, _TRIES = 20, 200


def _check_starts(task: "TaskConfig") -> None:
    world = task.world
    for start in world.starts:
        if world.goal.at and math.dist(start, world.goal.at) <= task.rules.goal_distance:
            raise InputError(f"starts: {list(start)} is already at the goal; move it farther off")
        gap = min(shape.distance_to(start) for shape in world.shapes)
        if gap <= task.robot.reach:
            raise InputError(
                f"starts: {list(start)} is {gap:.2f} m from an obstacle; "
                f"the robot needs {task.robot.reach:.2f} m to face every way"
            )


def _check_draws(task: "TaskConfig") -> None:
    if task.world.distance[0] <= task.rules.goal_distance:
        raise InputError(f"distance: must exceed rules.goal_distance, {task.rules.goal_distance:g}")
    dealer = build_dealer(task, 0)
    # The fullest worlds are the hardest to fit.
    dealer = dealer._replace(scatterer=dealer.scatterer._replace(fewest=dealer.scatterer.most))
    if any(math.isnan(deal(dealer, episode, _TRIES).x) for episode in range(_SAMPLES)):
        raise InputError(
            "random: these obstacles leave the robot no way through; "
            "lower count, size or in_the_way, or raise spread or distance"
        )


def check_world(task: "TaskConfig") -> None:
    _check_starts(task)
    if task.world.changes:
        _check_draws(task)
