"""Build the thesis task's observation, which the theses call the state."""

import math
from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Doubles, Singles
from oa_rl_core.config.task import Perception, TaskConfig
from oa_rl_core.jit import compiled

Powers = tuple[float, float]  # Of the left and the right wheel.
AT_REST = (0.0, 0.0)


class StateFormat(NamedTuple):
    """A `Layout` as compiled code can take it: where each part begins, and the parts' sizes."""

    sectors_at: int
    strips_at: int
    powers_at: int
    sectors: int
    strips: int
    max_range: float


def state_format(perception: Perception) -> StateFormat:
    at = {f"{part.name}_at": perception.layout[part.name].start for part in perception.layout.parts}
    return StateFormat(**at, **perception.model_dump(include={"sectors", "strips", "max_range"}))


@compiled
def fill_state(
    state: Singles, form: StateFormat, sectors: Singles, strip: int, powers: Powers
) -> None:
    """Write the sectors as shares of the range, a 1 for the goal's strip, and the wheel powers."""
    for sector in range(form.sectors):
        state[form.sectors_at + sector] = sectors[sector] / np.float32(form.max_range)
    for index in range(form.strips):
        state[form.strips_at + index] = index == strip
    state[form.powers_at], state[form.powers_at + 1] = powers


def build_state(perception: Perception, sectors: Singles, strip: int, powers: Powers) -> Singles:
    state = np.empty(perception.state_size, np.float32)
    fill_state(state, state_format(perception), sectors, strip, powers)
    return state


def sector_edges(task: TaskConfig) -> Doubles:
    """Where the sectors begin and end, in degrees to the left, from the leftmost."""
    return np.linspace(90.0, -90.0, task.perception.sectors + 1, dtype=np.float64)


def strip_edges(task: TaskConfig) -> Doubles:
    across = np.linspace(1.0, -1.0, task.perception.strips + 1, dtype=np.float64)
    half_image = math.tan(math.radians(task.robot.camera.field_of_view) / 2)
    uses_odometry = task.perception.uses_odometry
    radians = 2 * np.arcsin(across) if uses_odometry else np.arctan(half_image * across)
    return np.asarray(np.degrees(radians))
