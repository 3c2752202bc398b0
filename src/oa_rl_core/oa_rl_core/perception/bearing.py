"""The goal's strip from the robot's pose, for a goal that no camera sees."""

import math

import numpy as np

from oa_rl_core.arrays import Doubles
from oa_rl_core.geometry import Pose
from oa_rl_core.jit import compiled


@compiled
def goal_bearing(pose: Pose, goal: Doubles) -> float:
    """From -pi to pi, positive to the left."""
    heading = np.float64(np.float32(pose.heading))  # As it comes out of a message.
    bearing = math.atan2(goal[1] - pose.y, goal[0] - pose.x) - heading
    return bearing - 2 * math.pi * math.floor(bearing / (2 * math.pi) + 0.5)


@compiled
def bearing_strip(pose: Pose, goal: Doubles, strips: int) -> int:
    """The strips cover the whole circle, leftmost first, and are narrowest straight ahead."""
    from_left = (1 - math.sin(goal_bearing(pose, goal) / 2)) / 2
    return min(int(from_left * strips), strips - 1)
