"""Drive the robot's outline along an arc until it touches something."""

import math
from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Doubles
from oa_rl_core.config.outlines import edges
from oa_rl_core.config.robot import Robot
from oa_rl_core.geometry import Frame, Pose, along_arc, distance_to_segment, frame_at
from oa_rl_core.jit import compiled
from oa_rl_core.simulation.groups import DONE, UNINDEXED, Walk, next_group
from oa_rl_core.simulation.scene import (
    Scene,
    Wall,
    bound_from,
    circle_from,
    circles_in,
    wall_from,
    walls_in,
)

CONTACT_GAP = 1e-4  # Metres. Anything nearer is touching.
_ROUNDING = 1e-9
_SIDES_OF_A_POINT = np.array([[0.0, 0.0, 1e-9, 0.0, 0.0, 1.0]])


class Footprint(NamedTuple):
    sides: Doubles  # Around the outline, rows of ax, ay, bx, by and the outward normal.
    reach: float
    margin: float  # Metres by which the outline is grown.


def build_footprint(robot: Robot, margin: float = 0.0) -> Footprint:
    ends = np.array([(*a, *b) for a, b in edges(robot.outline)], np.float64)
    outward = np.column_stack([ends[:, 3] - ends[:, 1], ends[:, 0] - ends[:, 2]])
    sides = np.hstack([ends, outward / np.linalg.norm(outward, axis=1, keepdims=True)])
    return Footprint(sides, robot.reach, margin)


@compiled
def distance_to_outline(footprint: Footprint, x: float, y: float) -> float:
    nearest = math.inf
    for side in footprint.sides:
        nearest = min(nearest, distance_to_segment(x, y, side[0], side[1], side[2], side[3]))
    return nearest


@compiled
def _beyond_the_sides(footprint: Footprint, x: float, y: float) -> float:
    """No more than the distance to the outline, and far cheaper."""
    beyond = -math.inf
    for side in footprint.sides:
        beyond = max(beyond, (x - side[0]) * side[4] + (y - side[1]) * side[5])
    return beyond


@compiled
def _lies_beyond_a_side(footprint: Footprint, wall: Wall, gap: float) -> bool:
    for side in footprint.sides:
        a = (wall.ax - side[0]) * side[4] + (wall.ay - side[1]) * side[5]
        b = (wall.bx - side[0]) * side[4] + (wall.by - side[1]) * side[5]
        if min(a, b) > gap:
            return True
    return False


@compiled
def _gap_to_group(
    scene: Scene, group: int, footprint: Footprint, frame: Frame, gap: float
) -> float:
    for index in circles_in(scene, group):
        x, y, radius, _ = circle_from(frame, scene, index)
        is_near = x * x + y * y < (gap + radius + footprint.reach) ** 2
        if is_near and _beyond_the_sides(footprint, x, y) < gap + radius + _ROUNDING:
            gap = min(gap, distance_to_outline(footprint, x, y) - radius)
    for index in walls_in(scene, group):
        ax, ay, bx, by, _ = wall = wall_from(frame, scene, index)
        limit = gap + footprint.reach
        if max(min(ax, bx), min(ay, by), -max(ax, bx), -max(ay, by)) > limit:
            continue
        if not _lies_beyond_a_side(footprint, wall, gap):
            gap = min(gap, distance_to_outline(footprint, ax, ay))
            gap = min(gap, distance_to_outline(footprint, bx, by))
            for side in footprint.sides:
                gap = min(gap, distance_to_segment(side[0], side[1], ax, ay, bx, by))
    return gap


@compiled
def clearance(scene: Scene, footprint: Footprint, pose: Pose, horizon: float) -> float:
    """The gap around an outline that overlaps nothing, or `horizon` if that is less."""
    frame, gap, walk = frame_at(pose), horizon + footprint.margin, Walk(UNINDEXED, 0)
    while walk.group != DONE:
        group = walk.group
        x, y, radius = bound_from(frame, scene, group)
        is_near = group == UNINDEXED or x * x + y * y < (gap + radius + footprint.reach) ** 2
        if is_near:
            gap = _gap_to_group(scene, group, footprint, frame, gap)
        walk = next_group(scene.bounds, frame, walk, is_near)
    return gap - footprint.margin


@compiled
def gap_around(scene: Scene, x: float, y: float, horizon: float) -> float:
    """The clearance of a point."""
    return clearance(scene, Footprint(_SIDES_OF_A_POINT, 0.0, 0.0), Pose(x, y, 0.0), horizon)


@compiled
def drive(
    scene: Scene, footprint: Footprint, start: Pose, speed: float, turn_rate: float, duration: float
) -> tuple[Pose, bool]:
    """Return where the robot stops, and whether a contact stopped it.

    Each advance is too short for the outline's fastest point to cross the gap around it, so
    nothing is tunnelled through, however thin it is and however fast the robot.
    """
    fastest = abs(speed) + abs(turn_rate) * footprint.reach
    pose, elapsed = start, 0.0
    while True:
        horizon = fastest * (duration - elapsed) + 2 * CONTACT_GAP
        gap = clearance(scene, footprint, pose, horizon)
        if gap <= CONTACT_GAP:
            return pose, True
        if gap >= horizon - CONTACT_GAP:
            return along_arc(start, speed, turn_rate, duration), False
        # Stopping half a contact gap short means that no shape is ever crossed by rounding.
        elapsed = min(duration, elapsed + (gap - CONTACT_GAP / 2) / fastest)
        pose = along_arc(start, speed, turn_rate, elapsed)
