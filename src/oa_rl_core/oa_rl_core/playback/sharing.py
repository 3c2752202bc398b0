"""Whether several controllers can play the same episodes."""

from collections.abc import Mapping
from typing import Any

from oa_rl_core.config.task import TaskConfig
from oa_rl_core.errors import InputError
from oa_rl_core.worlds.clearances import clearances_of

_APART = "score them apart"


def _conditions(task: TaskConfig) -> dict[str, tuple[Any, str]]:
    """What fixes an episode, each with what to do if it differs."""
    shared: dict[str, tuple[Any, str]] = {
        "worlds": (task.world.model_dump(exclude={"name"}), "give one with --world"),
        "robots": (task.robot.model_dump(exclude={"name"}), _APART),
    }
    if task.navigates:
        errors = {"dropped_beams", "position_error", "heading_error"}
        shared["sensor errors"] = task.navigation.model_dump(include=errors), _APART
        shared["goal tolerances"] = task.navigation.goal_tolerance, _APART
        return shared
    shared["robots"] = shared["robots"][0], "give one with --robot"
    shared["decision periods"] = task.period, _APART
    shared["goal distances"] = task.rules.goal_distance, _APART
    if task.world.is_sampled:
        advice = "give a world with fixed starts and goal"
        shared["tightest turns, which decide where starts are sampled,"] = (
            clearances_of(task),
            advice,
        )
    return shared


def check_sharing(tasks: Mapping[str, TaskConfig]) -> list[str]:
    """Refuse tasks whose episodes differ. Return remarks on the limits that each keeps."""
    (first_name, first), *others = tasks.items()
    for name, task in others:
        theirs = _conditions(task)
        for what, (value, advice) in _conditions(first).items():
            if theirs[what][0] != value:
                raise InputError(
                    f"{first_name} and {name} cannot share episodes: their {what} differ; {advice}"
                )
    limits = {
        name: f"{task.speed_limit:g} m/s" if task.navigates else f"{task.rules.max_steps} steps"
        for name, task in tasks.items()
    }
    if len(set(limits.values())) == 1:
        return []
    listed = ", ".join(f"{limit} for {name}" for name, limit in limits.items())
    return [f"Each keeps its own limit: {listed}."]
