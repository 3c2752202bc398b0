"""A robot profile as URDF, for RViz. Its joints are fixed, so it needs no joint states."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element

from oa_rl_core.config.robot import Robot
from oa_rl_core.description.markup import document, tag
from oa_rl_core.description.pioneer import (
    BASE,
    WHEELS,
    Solid,
    body_solids,
    rgba,
    wheel_position,
    wheel_solids,
)


def _link(name: str, solids: Iterable[Solid] = ()) -> Element:
    visuals = [
        tag(
            "visual",
            tag("origin", xyz=solid.position, rpy=solid.rotation),
            tag("geometry", tag(solid.kind, **solid.dimensions)),
            tag("material", tag("color", rgba=rgba(solid.colour)), name=bytes(solid.colour).hex()),
            name=solid.name,
        )
        for solid in solids
    ]
    return tag("link", *visuals, name=name)


def _mounted(link: Element, position: tuple[float, float, float]) -> tuple[Element, Element]:
    name = link.attrib["name"]
    ends = tag("parent", link=BASE), tag("child", link=name), tag("origin", xyz=position)
    return link, tag("joint", *ends, name=f"{name}_joint", type="fixed")


def mountings(robot: Robot) -> dict[str, tuple[float, float, float]]:
    """Where each link is on the base."""
    return {wheel: wheel_position(robot, wheel) for wheel in WHEELS} | {
        "laser": (robot.laser.x, 0.0, robot.laser.height),
        "camera": (robot.camera.x, 0.0, robot.camera.height),
    }


def robot_urdf(robot: Robot) -> str:
    mounted = [
        _mounted(_link(name, wheel_solids(robot) if name in WHEELS else ()), position)
        for name, position in mountings(robot).items()
    ]
    parts = [part for pair in mounted for part in pair]
    return document(tag("robot", _link(BASE, body_solids(robot)), *parts, name=robot.name))
