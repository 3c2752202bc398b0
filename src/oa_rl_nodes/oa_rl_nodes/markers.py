"""Build the markers that RViz shows."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker

from oa_rl_core.arrays import Doubles
from oa_rl_core.config.grid import Grid
from oa_rl_core.config.outlines import edges
from oa_rl_core.config.robot import Laser, Robot
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.config.world import (
    GOAL_RGB,
    MOVING_HEIGHT,
    MOVING_RGB,
    OBSTACLE_RGB,
    Box,
    Cylinder,
    Polygon,
    World,
)
from oa_rl_core.description.pioneer import Rgb, rgba
from oa_rl_core.geometry import Pose, Velocity, along_arc, compose
from oa_rl_nodes.messages import BASE_FRAME, MAP_FRAME

_WHITE, _GREY, _GREEN, _BLUE = (255, 255, 255), (150, 150, 150), (0, 200, 120), (60, 160, 255)
Xyz = Sequence[float]


def _point(x: float, y: float, z: float) -> Point:
    return Point(x=float(x), y=float(y), z=float(z))


def _marker(
    frame: str, name: tuple[str, int], kind: int, at: Xyz, size: Xyz, colour: Rgb, **more: Any
) -> Marker:
    """With no stamp, and locked to its frame, a marker follows the newest transform."""
    red, green, blue, _ = rgba(colour)
    marker = Marker(
        header=Header(frame_id=frame),
        ns=name[0],
        id=name[1],
        type=kind,
        scale=Vector3(x=float(size[0]), y=float(size[1]), z=float(size[2])),
        color=ColorRGBA(r=red, g=green, b=blue, a=more.pop("opacity", 1.0)),
        frame_locked=True,
        **more,
    )
    marker.pose.position = _point(*at)
    return marker


def goal_region(task: TaskConfig, frame: str, at: Xyz) -> Marker:
    size = (2 * task.rules.goal_distance, 2 * task.rules.goal_distance, 0.01)
    return _marker(frame, ("goal region", 0), Marker.CYLINDER, at, size, GOAL_RGB, opacity=0.25)


def _map_marker(grid: Grid, places: Sequence[Xyz], reach: float) -> Marker:
    """The foot of each wall that comes within `reach` of the rectangle around `places`."""
    walls = grid.walls().reshape(-1, 2, 2)
    low, high = np.min(places, axis=0) - reach, np.max(places, axis=0) + reach
    is_near = ((walls.max(axis=1) >= low) & (walls.min(axis=1) <= high)).all(axis=1)
    ends = [_point(x, y, 0) for x, y in walls[is_near].reshape(-1, 2).tolist()]
    shape = Marker.LINE_LIST, (0, 0, 0), (0.03, 0, 0), OBSTACLE_RGB
    return _marker(MAP_FRAME, ("map", 0), *shape, points=ends)


def world_markers(task: TaskConfig, world: World) -> list[Marker]:
    """Return the markers of an episode's world, which replace those of the previous one."""
    assert world.goal.at
    markers = [Marker(action=Marker.DELETEALL)] if task.world.random else []
    markers.append(goal_region(task, MAP_FRAME, (*world.goal.at, 0)))
    if world.map:
        places = [*world.starts, world.goal.at]
        markers.append(_map_marker(world.map, places, task.robot.laser.range_max))
    return markers + _shape_markers(world.shapes, first=0)


def obstacle_markers(world: World) -> list[Marker]:
    walls = [_map_marker(world.map, [(0, 0)], math.inf)] if world.map else []
    return walls + _shape_markers(world.obstacles, first=1)


def moving_markers(discs: Doubles) -> list[Marker]:
    markers = [Marker(action=Marker.DELETEALL)]
    for index, (x, y, radius) in enumerate(discs.tolist()):
        at, size = (x, y, MOVING_HEIGHT / 2), (2 * radius, 2 * radius, MOVING_HEIGHT)
        markers.append(_marker(MAP_FRAME, ("moving", index), Marker.CYLINDER, at, size, MOVING_RGB))
    return markers


def swept_outline(robot: Robot, command: Velocity, seconds: float) -> Marker:
    """The outline at several places along the arc that the robot needs for stopping."""
    poses = [along_arc(Pose(0.0, 0.0, 0.0), *command, time) for time in np.linspace(0, seconds, 5)]
    corners = [Pose(x, y, 0.0) for side in edges(robot.outline) for x, y in side]
    ends = [_point(*compose(pose, corner)[:2], 0.02) for pose in poses for corner in corners]
    shape = Marker.LINE_LIST, (0, 0, 0), (0.01, 0, 0), _BLUE
    return _marker(BASE_FRAME, ("swept outline", 0), *shape, points=ends)


def _shape_markers(shapes: Sequence[Cylinder | Box | Polygon], first: int) -> list[Marker]:
    """Shape number 0 is the goal."""
    markers = []
    for index, shape in enumerate(shapes, first):
        name, colour = (("obstacles", index), OBSTACLE_RGB) if index else (("goal", 0), GOAL_RGB)
        if isinstance(shape, Cylinder):
            at, diameter = (*shape.at, shape.height / 2), 2 * shape.radius
            size = (diameter, diameter, shape.height)
            markers.append(_marker(MAP_FRAME, name, Marker.CYLINDER, at, size, colour))
            continue
        top = shape.height
        walls = [
            _point(*corner, z)
            for a, b in edges(shape.outline)
            for corner, z in ((a, 0), (b, 0), (b, top), (a, 0), (b, top), (a, top))
        ]
        kind = Marker.TRIANGLE_LIST
        markers.append(_marker(MAP_FRAME, name, kind, (0, 0, 0), (1, 1, 1), colour, points=walls))
    return markers


def sector_marker(ranges: Sequence[float], laser: Laser) -> Marker:
    """Show the sectors around the profile's laser position, from which they are measured."""
    width = math.pi / len(ranges)
    wedges = [
        _point(radius * math.cos(angle), radius * math.sin(angle), 0)
        for sector, reach in enumerate(ranges)
        for left in [math.pi / 2 - sector * width]
        for radius, angle in ((0, 0), (reach, left - width), (reach, left))
    ]
    shape = Marker.TRIANGLE_LIST, (laser.x, 0, laser.height), (1, 1, 1), _BLUE
    return _marker(BASE_FRAME, ("sectors", 0), *shape, points=wedges, opacity=0.15)


def value_markers(values: Sequence[float]) -> list[Marker]:
    """A bar for each action above the robot, action 0 on the left; the best is green."""
    markers = []
    for action, value in enumerate(values):
        height, colour = 0.01 + 0.2 * (value + 1), _GREEN if value == max(values) else _GREY
        at = (-0.2, 0.09 * ((len(values) - 1) / 2 - action), 0.6 + height / 2)
        size = (0.06, 0.06, height)
        markers.append(_marker(BASE_FRAME, ("Q", action), Marker.CUBE, at, size, colour))
    return markers


def status_marker(text: str) -> Marker:
    shape = Marker.TEXT_VIEW_FACING, (0, 0, 1.3), (0, 0, 0.16), _WHITE
    return _marker(BASE_FRAME, ("status", 0), *shape, text=text)
