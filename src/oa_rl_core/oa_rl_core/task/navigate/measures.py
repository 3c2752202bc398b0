"""What the navigate task's `info` tells a reward wrapper. Our own training does without it."""

import math

from oa_rl_core.arrays import Doubles, Integers
from oa_rl_core.batches import row_of
from oa_rl_core.geometry import Pose
from oa_rl_core.jit import compiled_for_threads
from oa_rl_core.planning.route import follow_route
from oa_rl_core.simulation.crowd import Crowd, gap_to_crowd
from oa_rl_core.simulation.motion import Footprint
from oa_rl_core.task.measures import capped_clearance
from oa_rl_core.task.navigate.batch import GOAL, TRUE
from oa_rl_core.worlds.route_pool import RoutePool, routes_of, scene_of

MEASURED = ("goal_x", "goal_y", "route_length", "clearance")


@compiled_for_threads
def measure_robots(
    pool: RoutePool,
    footprint: Footprint,
    numbers: Integers,
    poses: Doubles,
    crowds: Crowd,
    measures: Doubles,
    rows: tuple[int, int],
) -> None:
    """Fill in what is MEASURED, for a range of rows, from the true poses."""
    for row in range(*rows):
        goal, out = numbers[row, GOAL], measures[row]
        pose = Pose(poses[row, TRUE, 0], poses[row, TRUE, 1], poses[row, TRUE, 2])
        routes = routes_of(pool, goal)
        length = follow_route(routes, pose.x, pose.y, out[:0], measures[:0], math.inf)
        if length == math.inf:  # The robot has left the planned area. A reward must stay finite.
            length = math.hypot(routes.goal_x - pose.x, routes.goal_y - pose.y)
        gap = capped_clearance(scene_of(pool, goal), footprint, pose)
        gap = gap_to_crowd(row_of(crowds, row), footprint, pose, pose, gap)
        out[0], out[1], out[2], out[3] = routes.goal_x, routes.goal_y, length, gap
