"""Whether a robot that does not know where it is has arrived."""

import math

import numpy as np

from oa_rl_core.config.settings import Point
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.perception.blob import Sighting
from oa_rl_core.perception.mounting import Scan

_AGREEMENT = 0.25  # The share by which the two distances may differ.
_ARRIVAL_MARGIN = 0.02  # Metres inside the goal region.


def has_arrived(
    task: TaskConfig, scan: Scan, sighting: Sighting | None, laser: Point | None = None
) -> bool:
    """The laser must put the goal within reach, and the goal must look that near.

    The laser alone would take an obstacle on the goal's bearing for the goal. `laser` is its x
    and y from the axle, if it is not in the profile's place.
    """
    if sighting is None:
        return False
    radius, robot = task.world.goal.radius, task.robot
    laser_x, laser_y = laser or (robot.laser.x, 0.0)
    x = robot.camera.x - laser_x + sighting.distance * math.cos(sighting.bearing)
    y = sighting.distance * math.sin(sighting.bearing) - laser_y
    seen_at, bearing = math.hypot(x, y), math.atan2(y, x)
    bearings, distances = scan.returns()
    on_goal = distances[np.cos(bearings - bearing) >= math.cos(radius / seen_at / 2)]
    if len(on_goal) < 2:
        return False
    measured = float(np.median(on_goal)) + radius
    goal = laser_x + measured * math.cos(bearing), laser_y + measured * math.sin(bearing)
    agrees = abs(seen_at - measured) <= _AGREEMENT * measured
    return agrees and math.hypot(*goal) <= task.rules.goal_distance - _ARRIVAL_MARGIN
