"""A robot profile as URDF, for RViz. Its joints are fixed, so it needs no joint states."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element

from oa_rl_core.config.robot import Robot
from oa_rl_core.description import pioneer
from oa_rl_core.description.markup import document, tag


def _visual(solid: pioneer.Solid) -> Element:
    origin = tag("origin", xyz=solid.position, rpy=solid.rotation)
    geometry = tag("geometry", tag(solid.kind, **solid.dimensions))
    colour = tag("color", rgba=pioneer.rgba(solid.colour))
    material = tag("material", colour, name=bytes(solid.colour).hex())
    return tag("visual", origin, geometry, material, name=solid.name)


def _link(name: str, solids: Iterable[pioneer.Solid]) -> Element:
    return tag("link", *map(_visual, solids), name=name)


def _mounted(link: Element, position: tuple[float, float, float]) -> tuple[Element, Element]:
    name = link.attrib["name"]
    ends = tag("parent", link=pioneer.BASE), tag("child", link=name), tag("origin", xyz=position)
    return link, tag("joint", *ends, name=f"{name}_joint", type="fixed")


def mountings(robot: Robot) -> dict[str, tuple[float, float, float]]:
    """Where each link is on the base."""
    return {wheel: pioneer.wheel_position(robot, wheel) for wheel in pioneer.WHEELS} | {
        name: (sensor.x, 0.0, sensor.height) for name, sensor in robot.sensors.items()
    }


def robot_urdf(robot: Robot) -> str:
    parts = [_link(pioneer.BASE, pioneer.body_solids(robot))]
    for name, position in mountings(robot).items():
        solids = pioneer.wheel_solids(robot) if name in pioneer.WHEELS else []
        parts += _mounted(_link(name, solids), position)
    return document(tag("robot", *parts, name=robot.name))
