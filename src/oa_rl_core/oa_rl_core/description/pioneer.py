"""The solids that make a robot profile look like a Pioneer 3-DX, for both SDF and URDF."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from oa_rl_core.config.outlines import edges
from oa_rl_core.config.robot import Robot
from oa_rl_core.config.settings import Point

Rgb = tuple[int, int, int]
RED, BLACK, GREY = (190, 25, 20), (30, 30, 32), (150, 150, 155)
YELLOW, BLUE = (235, 190, 30), (25, 110, 200)

BASE = "base_link"
WHEELS = {"left_wheel": 1, "right_wheel": -1}  # The side of the robot that each is on.
CASTER_RADIUS = 0.035
_SONAR_SIZE = (0.017, 0.006)
_ON_ITS_SIDE = math.pi / 2


class Solid(NamedTuple):
    name: str
    kind: Literal["box", "cylinder", "sphere"]
    size: tuple[float, ...]  # A box's three sides; a cylinder's radius and length; a radius.
    position: tuple[float, float, float]
    colour: Rgb = BLACK
    rotation: tuple[float, float, float] = (0, 0, 0)

    @property
    def dimensions(self) -> dict[str, float | tuple[float, ...]]:
        """The sizes, under the names that SDF and URDF share."""
        if self.kind == "box":
            return {"size": self.size}
        return dict(zip(("radius", "length"), self.size, strict=False))


def rgba(colour: Rgb, brightness: float = 1.0) -> tuple[float, ...]:
    return (*(round(brightness * channel / 255, 3) for channel in colour), 1)


def fence(
    name: str, outline: Sequence[Point], thickness: float, bottom: float, top: float
) -> Iterator[Solid]:
    """A box along the inside of each edge of a counter-clockwise outline."""
    for index, (a, b) in enumerate(edges(outline)):
        yaw = math.atan2(b[1] - a[1], b[0] - a[0])
        x = (a[0] + b[0] - thickness * math.sin(yaw)) / 2
        y = (a[1] + b[1] + thickness * math.cos(yaw)) / 2
        size = (math.dist(a, b), thickness, top - bottom)
        yield Solid(f"{name}_{index}", "box", size, (x, y, (bottom + top) / 2), BLACK, (0, 0, yaw))


def wheel_position(robot: Robot, wheel: str) -> tuple[float, float, float]:
    return 0.0, WHEELS[wheel] * robot.wheel_separation / 2, robot.wheel_radius


def wheel_solids(robot: Robot) -> list[Solid]:
    radius, upright = robot.wheel_radius, (_ON_ITS_SIDE, 0, 0)
    return [
        Solid("tyre", "cylinder", (radius, 0.045), (0, 0, 0), BLACK, upright),
        Solid("hub", "cylinder", (radius * 0.55, 0.05), (0, 0, 0), YELLOW, upright),
    ]


def caster(robot: Robot) -> Solid:
    rear = min(x for x, _ in robot.outline)
    return Solid("caster", "sphere", (CASTER_RADIUS,), (rear * 0.7, 0, CASTER_RADIUS), GREY)


def body_solids(robot: Robot) -> list[Solid]:
    """A robot with a camera is shown as a Pioneer, and any other as a plain shell."""
    if robot.fitted_camera:
        return _pioneer_solids(robot)
    shell = fence("shell", robot.outline, 0.01, 0.01, robot.height)
    place = robot.laser.x, 0, robot.laser.height
    laser = Solid("laser_housing", "cylinder", (0.03, 0.04), place, BLUE)
    return [*(side._replace(colour=GREY) for side in shell), laser, caster(robot)]


def _pioneer_solids(robot: Robot) -> list[Solid]:
    """Return the body's solids. The origin is on the ground, under the middle of the axle."""
    front, rear = max(x for x, _ in robot.outline), min(x for x, _ in robot.outline)
    half_width = max(y for _, y in robot.outline)
    top, laser, camera = robot.height, robot.laser, robot.camera
    hull, deck = robot.wheel_separation * 0.41, half_width * 0.92
    nose, tail = front * 0.88 - hull, rear * 0.9 + hull
    level, depth = top * 0.62, top * 0.7
    sonars = []
    for index, bearing in enumerate(map(math.radians, range(-70, 71, 20))):
        position = (nose + hull * math.cos(bearing), hull * math.sin(bearing), top * 0.83)
        outward = (0, _ON_ITS_SIDE, bearing)
        sonars.append(Solid(f"sonar_{index}", "cylinder", _SONAR_SIZE, position, YELLOW, outward))
    bumpers = [
        segment
        for segment in fence("bumper", robot.outline, 0.02, top * 0.2, top * 0.42)
        if abs(math.sin(segment.rotation[2])) > 0.3  # The sides are open, for the wheels.
    ]
    laser_top = laser.height + 0.07
    hull_size = (abs(nose - tail), 2 * hull, depth)
    case_position = (laser.x - 0.04, 0, laser_top - 0.065)
    mast_position = (camera.x - 0.04, 0, (camera.height + top) / 2)
    lens_position = (camera.x - 0.006, 0, camera.height)
    return [
        Solid("hull", "box", hull_size, ((nose + tail) / 2, 0, level), RED),
        Solid("nose", "cylinder", (hull, depth), (nose, 0, level), RED),
        Solid("tail", "cylinder", (hull, depth), (tail, 0, level), RED),
        Solid("deck_front", "cylinder", (deck, 0.008), (front - half_width, 0, top - 0.004)),
        Solid("deck_rear", "cylinder", (deck, 0.008), (rear + half_width, 0, top - 0.004)),
        Solid("laser_case", "box", (0.08, 0.155, 0.13), case_position, BLUE),
        Solid("laser_window", "cylinder", (0.055, 0.06), (laser.x, 0, laser.height)),
        Solid("laser_cap", "cylinder", (0.07, 0.04), (laser.x, 0, laser_top - 0.021), BLUE),
        Solid("mast", "cylinder", (0.01, max(0.01, camera.height - top)), mast_position, GREY),
        Solid("webcam", "box", (0.05, 0.07, 0.04), (camera.x - 0.035, 0, camera.height)),
        Solid("lens", "cylinder", (0.013, 0.012), lens_position, GREY, (0, _ON_ITS_SIDE, 0)),
        caster(robot),
        *sonars,
        *bumpers,
    ]
