"""The space that a task's robot needs, in metres from the middle of its axle."""

import math
from typing import NamedTuple

from oa_rl_core.config.outlines import edges
from oa_rl_core.config.robot import TRAINING_MARGIN
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.config.world import USUAL_DISTANCE
from oa_rl_core.geometry import distance_to_segment

WIDEST_DOOR = 1.7  # Metres. Walls with a wider opening do not make a building.
_SPARE_ROOM = 0.1  # Metres that a navigator has around it at a start, and on each side in a gap.
_WIDEST_TURN = 1.0  # Actions that turn less tightly than this radius get no more room for it.


class Clearances(NamedTuple):
    half_width: float  # The radius of the largest circle inside the outline.
    reach: float  # The radius of the smallest circle around the outline.
    narrowest: float  # Half the narrowest gap that the robot fits through, with the gate's margin.
    passage: float  # The clearance that it needs at any heading, with the gate's margin.
    turning_room: float  # The clearance needed to drive its tightest circle from any heading.
    goal_radius: float
    goal_distance: float
    nearest: float  # The range of path lengths from start to goal, used when either is sampled.
    farthest: float


def clearances_of(task: TaskConfig) -> Clearances:
    robot, world = task.robot, task.world
    if task.navigates:
        assert robot.gate
        # It turns on the spot, its goal is only a place, and it lines up with a gap to pass it.
        narrowest, turning_room = robot.half_width + robot.gate.margin, robot.reach + _SPARE_ROOM
        sizes = (
            robot.half_width,
            robot.reach,
            narrowest,
            robot.half_width + _SPARE_ROOM,
            turning_room,
        )
        tolerance = task.navigation.goal_tolerance
        return Clearances(*sizes, 0.0, tolerance, *(world.distance or USUAL_DISTANCE))
    margin = robot.gate.margin + TRAINING_MARGIN if robot.gate else 0.0
    velocities = [robot.velocity(*powers) for powers in task.actions]
    radius = min([_WIDEST_TURN, *(abs(speed / turn) for speed, turn in velocities if turn)])
    swing = max(math.hypot(x, abs(y) + radius) for x, y in robot.outline)
    half_width = min(distance_to_segment(0.0, 0.0, *a, *b) for a, b in edges(robot.outline))
    return Clearances(
        half_width,
        robot.reach,
        half_width + margin,
        robot.reach + margin,
        radius + swing + margin,
        world.goal.radius,
        task.rules.goal_distance,
        *(world.distance or USUAL_DISTANCE),
    )
