"""A robot profile as an SDF model."""

import math
from xml.etree.ElementTree import Element

from oa_rl_core.config.robot import Camera, Laser, Robot
from oa_rl_core.description.markup import group, leaves, tag
from oa_rl_core.description.pioneer import (
    BASE,
    WHEELS,
    Solid,
    body_solids,
    caster,
    fence,
    wheel_position,
    wheel_solids,
)
from oa_rl_gazebo.sdf_parts import Layer, collision, visual

MODEL = "pioneer"
SCAN, IMAGE, CONTACTS = "/scan", "/image", "/contacts"

# The thesis's robot changes speed at once, which no real tyre could do.
GRIP = 100.0
# Wheels placed exactly on the ground fall through it for a long physics step, and skid.
REST_HEIGHT = -0.0001


def _inertial(mass: float, moment: float, centre: tuple[float, float, float]) -> Element:
    inertia = group("inertia", ixx=moment, iyy=moment, izz=moment)
    return tag("inertial", *leaves(pose=(*centre, 0, 0, 0), mass=mass), inertia)


def _laser(laser: Laser, rate: float) -> Element:
    # Gazebo reads beams off the faces of a cube. Turning the cube lets two faces cover the half
    # plane, not three; the nudges keep beams off its edges, where they read the wrong face.
    turn = math.pi / 4 if laser.field_of_view <= 270 else 0.0
    angles = {
        "min_angle": laser.angle_min - turn + 1e-5,
        "max_angle": -laser.angle_min - turn - 7e-5,
    }
    lidar = tag(
        "lidar",
        tag("scan", group("horizontal", samples=laser.beams, **angles)),
        group("range", min=laser.range_min, max=laser.range_max),
        *leaves(visibility_mask=Layer.OBSTACLES.value),
    )
    mounting = leaves(pose=(laser.x, 0, laser.height, 0, 0, turn), topic=SCAN, update_rate=rate)
    return tag("sensor", *mounting, lidar, name="laser", type="gpu_lidar")


def _camera(camera: Camera, rate: float) -> Element:
    optics = tag(
        "camera",
        *leaves(horizontal_fov=math.radians(camera.field_of_view)),
        group("image", width=camera.columns, height=camera.rows, format="R8G8B8", anti_aliasing=0),
        group("clip", near=0.02, far=3000),
        *leaves(visibility_mask=(Layer.OBSTACLES | Layer.GROUND).value),
    )
    mounting = leaves(pose=(camera.x, 0, camera.height, 0, 0, 0), topic=IMAGE, update_rate=rate)
    return tag("sensor", *mounting, optics, name="camera", type="camera")


def _base(robot: Robot, sensor_rate: float) -> Element:
    bumpers = list(fence("bumper", robot.outline, 0.03, 0.0, robot.height))
    support = caster(robot)
    # With the caster in it, the sensor reports at every step, so silence is never ambiguous.
    touched = [leaves(collision=solid.name)[0] for solid in (*bumpers, support)]
    contact = tag("contact", *touched, *leaves(topic=CONTACTS))
    return tag(
        "link",
        # The mass lies low, so that a change of speed within one step cannot tip the robot.
        _inertial(8.0, 0.15, (support.position[0] * 0.3, 0, 0.0)),
        *(visual(solid, Layer.ROBOT) for solid in body_solids(robot)),
        *(collision(bumper, Layer.OBSTACLES) for bumper in bumpers),
        collision(support, Layer.GROUND),
        _laser(robot.laser, sensor_rate),
        *([_camera(robot.camera, sensor_rate)] if robot.fitted_camera else []),
        tag("sensor", contact, name="bumper", type="contact"),
        name=BASE,
    )


def _wheel(robot: Robot, name: str) -> tuple[Element, Element]:
    # A sphere touches the ground at one point; a cylinder's line of contact drags in a turn.
    tread = Solid("tread", "sphere", (robot.wheel_radius,), (0, 0, 0))
    link = tag(
        "link",
        *leaves(pose=(*wheel_position(robot, name), 0, 0, 0)),
        _inertial(0.02, 0.0001, (0, 0, 0)),
        *(visual(solid, Layer.ROBOT) for solid in wheel_solids(robot)),
        collision(tread, Layer.GROUND, GRIP),
        name=name,
    )
    parts = *leaves(parent=BASE, child=name), group("axis", xyz=(0, 1, 0))
    return link, tag("joint", *parts, name=f"{name}_joint", type="revolute")


def robot_model(robot: Robot, sensor_rate: float, at: tuple[float, float] = (0, 0)) -> Element:
    return tag(
        "model",
        *leaves(pose=(*at, REST_HEIGHT, 0, 0, 0)),
        _base(robot, sensor_rate),
        *(part for name in WHEELS for part in _wheel(robot, name)),
        name=MODEL,
    )
