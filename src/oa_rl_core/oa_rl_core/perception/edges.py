"""Where sectors and strips begin and end, in degrees to the left, from the leftmost."""

import math

import numpy as np

from oa_rl_core.arrays import Doubles
from oa_rl_core.config.task import TaskConfig


def sector_edges(task: TaskConfig) -> Doubles:
    return np.linspace(90.0, -90.0, task.perception.sectors + 1, dtype=np.float64)


def strip_edges(task: TaskConfig) -> Doubles:
    across = np.linspace(1.0, -1.0, task.perception.strips + 1, dtype=np.float64)
    half_image = math.tan(math.radians(task.robot.camera.field_of_view) / 2)
    uses_odometry = task.perception.uses_odometry
    radians = 2 * np.arcsin(across) if uses_odometry else np.arctan(half_image * across)
    return np.asarray(np.degrees(radians))
