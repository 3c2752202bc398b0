"""The embedded camera: a level pinhole that counts the goal's visible pixels in each column.

Every shape stands on the ground, so in one column the goal is a single run of pixels, and whatever
stands in front of it hides that run from the bottom up.
"""

import math
from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Doubles, Integers, Pixels
from oa_rl_core.config.robot import Camera
from oa_rl_core.config.world import GOAL_RGB, GROUND_RGB, SKY_RGB
from oa_rl_core.geometry import Frame, ahead, distance_to_segment, ray_to_circle, ray_to_segment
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


class CameraModel(NamedTuple):
    cos: Doubles  # Of each column's bearing, leftmost first.
    sin: Doubles
    rows: int
    focal_length: float
    x: float
    height: float
    # Scratch, for each column: the distance to the goal, and the slopes between which it shows.
    distance: Doubles
    bottom: Doubles
    top: Doubles


def build_camera_model(camera: Camera) -> CameraModel:
    leftward = (camera.columns / 2 - 0.5 - np.arange(camera.columns)) / camera.focal_length
    cos = 1 / np.sqrt(1 + leftward**2)
    scratch = np.zeros((3, camera.columns))
    return CameraModel(
        cos, leftward * cos, camera.rows, camera.focal_length, camera.x, camera.height, *scratch
    )


@compiled
def _columns_between(camera: CameraModel, left: float, right: float) -> tuple[int, int]:
    """The first and one past the last column between two values of y / x."""
    columns = len(camera.cos)
    first = min(max(columns / 2 - left * camera.focal_length - 1, 0), columns)
    end = min(max(columns / 2 - right * camera.focal_length + 1, 0), columns)
    return int(first), int(end)


@compiled
def _columns_of(camera: CameraModel, circle: Circle) -> tuple[int, int]:
    """The columns between a circle's two tangents."""
    x, y, radius, _ = circle
    if x <= -radius:
        return 0, 0
    spread = radius * math.sqrt(max(0.0, x * x + y * y - radius * radius))
    scale = x * x - radius * radius
    if x > radius:
        return _columns_between(camera, (x * y + spread) / scale, (x * y - spread) / scale)
    # Beside the camera: one tangent points backward, so the span is open on that side.
    inner = (y * y - radius * radius) / (x * y + math.copysign(spread, y))
    if y > 0:
        return _columns_between(camera, math.inf, inner)
    return _columns_between(camera, inner, -math.inf)


@compiled
def _top_slope(camera: CameraModel, height: float, near: float, far: float) -> float:
    """The rise to a shape's top: its near edge from below, its far edge from above."""
    rise = height - camera.height
    return rise / (near if rise > 0 else far)


@compiled
def _hide_behind_circle(camera: CameraModel, circle: Circle, first: int, end: int) -> None:
    x, y, radius, height = circle
    own_first, own_end = _columns_of(camera, circle)
    for column in range(max(first, own_first), min(end, own_end)):
        near, far = ray_to_circle(camera.cos[column], camera.sin[column], x, y, radius)
        if near < camera.distance[column]:
            slope = _top_slope(camera, height, near, min(far, camera.distance[column]))
            camera.bottom[column] = max(camera.bottom[column], slope)


@compiled
def _hide_behind_wall(camera: CameraModel, wall: Wall, first: int, end: int) -> None:
    ax, ay, bx, by, height = wall
    if max(ax, bx) <= 0:
        return
    if min(ax, bx) > 0:
        own_first, own_end = _columns_between(camera, max(ay / ax, by / bx), min(ay / ax, by / bx))
        first, end = max(first, own_first), min(end, own_end)
    for column in range(first, end):
        distance = ray_to_segment(camera.cos[column], camera.sin[column], ax, ay, bx, by)
        if distance < camera.distance[column]:
            slope = _top_slope(camera, height, distance, distance)
            camera.bottom[column] = max(camera.bottom[column], slope)


@compiled
def _hide_behind_scene(
    scene: Scene, camera: CameraModel, frame: Frame, first: int, end: int
) -> None:
    goal, walk = circle_from(frame, scene, GOAL), Walk(UNINDEXED, 0)
    while walk.group != DONE:
        group = walk.group
        x, y, radius = bound_from(frame, scene, group)
        may_hide = group == UNINDEXED or (
            distance_to_segment(x, y, 0.0, 0.0, goal.x, goal.y) <= radius + goal.radius
        )
        if may_hide:
            for index in circles_in(scene, group):
                if index != GOAL:
                    _hide_behind_circle(camera, circle_from(frame, scene, index), first, end)
            for index in walls_in(scene, group):
                _hide_behind_wall(camera, wall_from(frame, scene, index), first, end)
        walk = next_group(scene.bounds, frame, walk, may_hide)


@compiled
def _rows_below(camera: CameraModel, slope: float, cos: float) -> float:
    rows = np.floor(camera.rows / 2 + camera.focal_length * slope / cos + 0.5)
    return min(max(rows, 0), camera.rows)


@compiled
def render_goal(scene: Scene, camera: CameraModel, robot: Frame, column_counts: Integers) -> bool:
    """Fill `column_counts` with the goal's visible pixels. False means that all are 0."""
    frame = ahead(robot, camera.x)
    goal = circle_from(frame, scene, GOAL)
    first, end = _columns_of(camera, goal)
    column_counts[:] = 0
    if first >= end:
        return False
    cos, sin, counts = camera.cos[first:end], camera.sin[first:end], column_counts[first:end]
    distance = camera.distance[first:end]
    bottom, top = camera.bottom[first:end], camera.top[first:end]
    for column in range(len(counts)):
        near, far = ray_to_circle(cos[column], sin[column], goal.x, goal.y, goal.radius)
        distance[column] = near
        bottom[column] = -camera.height / near
        top[column] = _top_slope(camera, goal.height, near, far)
    _hide_behind_scene(scene, camera, frame, first, end)
    for column in range(len(counts)):
        hidden = _rows_below(camera, bottom[column], cos[column])
        shown = _rows_below(camera, top[column], cos[column]) - hidden
        counts[column] = int(max(shown, 0.0)) if distance[column] < math.inf else 0
    return True


def paint(column_counts: Integers, rows: int) -> Pixels:
    """An RGB image with exactly that many goal-coloured pixels in each column."""
    image = np.empty((rows, len(column_counts), 3), np.uint8)
    image[: rows // 2] = np.tile(np.array(SKY_RGB, np.uint8), (len(column_counts), 1))
    image[rows // 2 :] = np.tile(np.array(GROUND_RGB, np.uint8), (len(column_counts), 1))
    for column in np.flatnonzero(column_counts):
        top = (rows - column_counts[column]) // 2
        image[top : top + column_counts[column], column] = GOAL_RGB
    return image
