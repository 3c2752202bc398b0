"""Describe an exported network's inputs and outputs, for whoever has only the ONNX file."""

import json
from typing import Any

from oa_rl_core.abstraction.wording import action_names
from oa_rl_core.actor import Actor
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.task.controller import table_commands
from oa_rl_core.task.navigate.pilot import action_velocity, build_pilot, build_pilot_state

_UNITS = "Speeds are in m/s, and turn rates in rad/s to the left."
_MEMORY = "Give zeros at an episode's first decision, and after that the last next_memory."


def _table_action(task: TaskConfig) -> dict[str, Any]:
    return {
        "meaning": f"A row of the table, counted from 0. Powers are left and right. {_UNITS}",
        "table": [
            {"name": name, "powers": row.powers, "speed": row.speed, "turn_rate": row.turn_rate}
            for name, row in zip(action_names(task.actions), table_commands(task), strict=True)
        ],
    }


def _continuous_action(task: TaskConfig) -> dict[str, Any]:
    pilot, state = build_pilot(task), build_pilot_state(task, task.robot.laser.beams)
    speed, turn_rate = action_velocity(pilot, state, 1.0, 1.0)
    return {
        "meaning": "The speed and the turn rate, each as a share of its limit from -1 to 1. "
        f"A negative speed is a share of max_reverse_speed. {_UNITS} "
        "The safety gate's rule, which slowed these commands in training, is not in this file.",
        "max_speed": speed,
        "max_reverse_speed": -action_velocity(pilot, state, -1.0, 0.0)[0],
        "max_turn_rate": turn_rate,
    }


def describe(actor: Actor, memory_size: int) -> dict[str, str]:
    """ONNX's metadata is text, so all values but the names are JSON."""
    task = actor.task
    values: dict[str, Any] = {
        "period": task.period,
        "observation": actor.layout.describe(),
        "action": _continuous_action(task) if task.navigates else _table_action(task),
    }
    if not task.navigates:
        values["perception"] = task.perception.model_dump(mode="json")
    if memory_size:
        values["memory"] = {"size": memory_size, "meaning": _MEMORY}
    names = {"kind": actor.policy.kind, "task": task.task, "robot": task.robot.name}
    return names | {key: json.dumps(value) for key, value in values.items()}
