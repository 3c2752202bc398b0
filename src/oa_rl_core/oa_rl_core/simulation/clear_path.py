"""Whether a straight path is clear: it meets no obstacle, and passes through no narrow gap."""

import math

from oa_rl_core.config.settings import Point
from oa_rl_core.geometry import Frame, distance_to_segment
from oa_rl_core.jit import compiled
from oa_rl_core.simulation.groups import DONE, UNINDEXED, Walk, next_group
from oa_rl_core.simulation.scene import (
    GOAL,
    Circle,
    Scene,
    Wall,
    bound_from,
    circle_from,
    circles_in,
    wall_from,
    walls_in,
)

Span = tuple[float, float]  # The least and the greatest y, where the path runs along the x axis.


@compiled
def _circle_span(circle: Circle, length: float) -> Span:
    beyond_the_ends = max(0.0, -circle.x, circle.x - length)
    if beyond_the_ends >= circle.radius:
        return math.inf, math.inf
    half_chord = math.sqrt(circle.radius**2 - beyond_the_ends**2)
    return circle.y - half_chord, circle.y + half_chord


@compiled
def _wall_span(wall: Wall, length: float) -> Span:
    ax, ay, bx, by, _ = wall
    if max(ax, bx) < 0 or min(ax, bx) > length:
        return math.inf, math.inf
    if ax != bx:
        slope = (by - ay) / (bx - ax)
        ay += slope * (min(max(ax, 0.0), length) - ax)
        by += slope * (min(max(bx, 0.0), length) - bx)
    return min(ay, by), max(ay, by)


@compiled
def _narrowed(free: Span, solid: Span) -> Span:
    """What remains of the free span around the path. Nothing does if the solid crosses it."""
    if solid[0] > 0:
        return free[0], min(free[1], solid[0])
    if solid[1] < 0:
        return max(free[0], solid[1]), free[1]
    return 0.0, 0.0


@compiled
def _is_clear(scene: Scene, start: Point, end: Point, stop_before: float, width: float) -> bool:
    dx, dy = end[0] - start[0], end[1] - start[1]
    distance = math.hypot(dx, dy)
    if distance <= stop_before:
        return True
    frame, length = Frame(start[0], start[1], dx / distance, dy / distance), distance - stop_before
    free, walk = (-width, width), Walk(UNINDEXED, 0)
    while walk.group != DONE:
        group = walk.group
        x, y, radius = bound_from(frame, scene, group)
        is_near = group == UNINDEXED or distance_to_segment(x, y, 0, 0, length, 0) < radius + width
        if is_near:
            for index in circles_in(scene, group):
                if index != GOAL:
                    free = _narrowed(free, _circle_span(circle_from(frame, scene, index), length))
            for index in walls_in(scene, group):
                free = _narrowed(free, _wall_span(wall_from(frame, scene, index), length))
        walk = next_group(scene.bounds, frame, walk, is_near)
    return free[1] - free[0] >= width


@compiled
def has_clear_path(scene: Scene, start: Point, goal: Point, radius: float, width: float) -> bool:
    """No obstacle of any height may cross the line to the goal's centre. Up to the goal's surface,
    those on the line's left must also be at least `width` from those on its right.
    """
    return _is_clear(scene, start, goal, 0.0, 1e-9) and _is_clear(scene, start, goal, radius, width)
