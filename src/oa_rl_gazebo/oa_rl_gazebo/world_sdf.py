"""A task's world, with its robot in it, as SDF."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from oa_rl_core.config.grid import Grid
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.config.world import (
    GOAL_RGB,
    GROUND_RGB,
    MOVING_HEIGHT,
    MOVING_RGB,
    OBSTACLE_RGB,
    SKY_RGB,
    Box,
    Cylinder,
    Polygon,
    World,
)
from oa_rl_core.description.markup import document, group, leaves, tag
from oa_rl_core.description.pioneer import Rgb, Solid, fence, rgba
from oa_rl_core.simulation.crowd import member_radius
from oa_rl_core.simulation.drivetrain import ticks_in
from oa_rl_core.worlds.clearance_grid import extent
from oa_rl_core.worlds.sampler import episode_world
from oa_rl_core.worlds.scatter import shape_pool
from oa_rl_gazebo.robot_sdf import GRIP, robot_model
from oa_rl_gazebo.sdf_parts import Layer, collision, material, surface, visual

GOAL_MODEL = "goal"
MAP_MESH = "map.stl"  # Beside the world's file.


def pool_model(index: int) -> str:
    return f"pool_{index}"


def moving_model(index: int) -> str:
    return f"moving_{index}"


def moving_radii(world: World) -> list[float]:
    """The radius of each model that can stand for a moving obstacle."""
    return [
        member_radius(*group.radius, n) for group in world.moving for n in range(group.count[1])
    ]


def parking_place(index: int) -> tuple[float, float, float]:
    """For a shape of the pool that is not in use: past the range of both sensors."""
    return 20.0 * index, 0.0, -5000.0


class Timing(NamedTuple):
    """How finely a decision is simulated."""

    physics_steps: int
    sensor_frames: int = 1

    @classmethod
    def fastest(cls, task: TaskConfig) -> "Timing":
        """The longest step that keeps to exact arcs, and one frame for each decision."""
        return cls(ticks_in(task.period))


def sdf_document(content: Element) -> str:
    return document(tag("sdf", content, version="1.10"))


def _system(library: str, name: str, **settings: str) -> Element:
    filename = f"gz-sim-{library}-system"
    return tag("plugin", *leaves(**settings), filename=filename, name=f"gz::sim::systems::{name}")


def _shape_parts(name: str, shape: Cylinder | Box | Polygon, colour: Rgb) -> list[Element]:
    if isinstance(shape, Polygon):
        points = [leaves(point=corner)[0] for corner in shape.corners]
        prism = tag("geometry", tag("polyline", *points, *leaves(height=shape.height)))
        looks = material(colour), *leaves(visibility_flags=Layer.OBSTACLES.value)
        walls = fence(name, shape.corners, 0.004, 0.0, shape.height)
        return [
            tag("visual", prism, *looks, name=name),
            *(collision(wall, Layer.OBSTACLES) for wall in walls),
        ]
    centre = (*shape.at, shape.height / 2)
    if isinstance(shape, Box):
        turned = (0.0, 0.0, math.radians(shape.yaw))
        solid = Solid(name, "box", (*shape.size, shape.height), centre, colour, turned)
    else:
        solid = Solid(name, "cylinder", (shape.radius, shape.height), centre, colour)
    # The goal glows a little, so that its shaded side is still pink.
    glow = 0.3 if colour == GOAL_RGB else 0.0
    return [visual(solid, Layer.OBSTACLES, glow), collision(solid, Layer.OBSTACLES)]


_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("unused", "<u2")])


def map_stl(grid: Grid) -> bytes:
    """Return the walls as one binary STL mesh, which Gazebo handles far faster than many boxes."""
    ax, ay, bx, by = grid.walls().T
    ground, top = np.zeros_like(ax), np.full_like(ax, grid.height)
    length = np.hypot(bx - ax, by - ay)
    corners = [(ax, ay, ground), (bx, by, ground), (bx, by, top), (ax, ay, top)]
    quads = np.transpose(corners, (2, 0, 1))
    # Each wall is two triangles, which face its free side.
    facets = np.zeros(2 * len(quads), _FACET)
    facets["corners"] = quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, 3)
    normals = np.column_stack([(by - ay) / length, (ax - bx) / length, ground])
    facets["normal"] = normals.repeat(2, axis=0)
    return bytes(80) + len(facets).to_bytes(4, "little") + facets.tobytes()


def _map_parts() -> list[Element]:
    mesh = tag("geometry", group("mesh", uri=MAP_MESH))
    looks = material(OBSTACLE_RGB), *leaves(visibility_flags=Layer.OBSTACLES.value)
    return [
        tag("visual", mesh, *looks, name="map"),
        tag("collision", mesh, surface(Layer.OBSTACLES, 0.0), name="map"),
    ]


def _static_model(name: str, parts: list[Element], at: Sequence[float] = (0, 0, 0)) -> Element:
    placing = leaves(static=True, pose=(*at, 0, 0, 0))
    return tag("model", *placing, tag("link", *parts, name="link"), name=name)


def _moving_models(world: World) -> Iterator[Element]:
    """They have no collisions: a model that is teleported into the robot would throw it about."""
    for index, radius in enumerate(moving_radii(world)):
        size, centre = (radius, MOVING_HEIGHT), (0, 0, MOVING_HEIGHT / 2)
        looks = visual(Solid("body", "cylinder", size, centre, MOVING_RGB), Layer.OBSTACLES)
        yield _static_model(moving_model(index), [looks], parking_place(index))


def _ground(world: World) -> Element:
    side = 2 * float(abs(extent(world)).max() + world.is_sampled * world.longest_path) + 60
    plane = tag("geometry", group("plane", normal=(0, 0, 1), size=(side, side)))
    looks = material(GROUND_RGB), *leaves(visibility_flags=Layer.GROUND.value)
    parts = [
        tag("visual", plane, *looks, name="ground"),
        tag("collision", plane, surface(Layer.GROUND, GRIP), name="ground"),
    ]
    return _static_model("ground", parts)


def world_sdf(task: TaskConfig, timing: Timing, *, real_time: bool, for_gui: bool) -> str:
    world, period = task.world, task.period
    physics = leaves(max_step_size=period / timing.physics_steps, real_time_factor=int(real_time))
    systems = [
        _system("physics", "Physics"),
        _system("contact", "Contact"),
        _system("sensors", "Sensors", render_engine="ogre2"),
    ]
    if for_gui:
        systems.append(_system("scene-broadcaster", "SceneBroadcaster"))
    sun = leaves(direction=(-0.5, 0.3, -0.9), diffuse=(0.8, 0.8, 0.8, 1), cast_shadows=False)
    obstacles = [
        part
        for index, shape in enumerate(world.obstacles)
        for part in _shape_parts(f"obstacle_{index}", shape, OBSTACLE_RGB)
    ]
    pool = [
        _static_model(pool_model(i), _shape_parts("shape", shape, OBSTACLE_RGB), parking_place(i))
        for i, shape in enumerate(shape_pool(world.random))
    ]
    first = episode_world(task, 0, 0)
    assert first.goal.at
    goal = Cylinder(at=(0, 0), radius=world.goal.radius, height=world.goal.height)
    goal_model = _static_model(
        GOAL_MODEL, _shape_parts("goal", goal, GOAL_RGB), (*first.goal.at, 0)
    )
    # A navigator needs no images, and rendering them would take most of each step.
    robot = task.robot.model_copy(update={"fitted_camera": None}) if task.navigates else task.robot
    return sdf_document(
        tag(
            "world",
            tag("physics", *physics, name="lockstep", type="dart"),
            *systems,
            group("scene", ambient=(0.6, 0.6, 0.6, 1), background=rgba(SKY_RGB), shadows=False),
            tag("light", *sun, name="sun", type="directional"),
            _ground(world),
            *([] if task.navigates else [goal_model]),
            _static_model("obstacles", obstacles + (_map_parts() if world.map else [])),
            *pool,
            *_moving_models(world),
            robot_model(robot, timing.sensor_frames / period, first.starts[0]),
            name="oa_rl",
        )
    )
