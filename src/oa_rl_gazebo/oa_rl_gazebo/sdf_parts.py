"""Visuals and collisions, and the masks that decide what meets and sees what."""

from enum import IntFlag
from xml.etree.ElementTree import Element

from oa_rl_core.description.markup import group, leaves, tag
from oa_rl_core.description.pioneer import Rgb, Solid, rgba


class Layer(IntFlag):
    """Two collisions meet, and a sensor sees a visual, only if they share a layer."""

    GROUND = 1
    OBSTACLES = 2
    ROBOT = 4


def material(colour: Rgb, glow: float = 0.0) -> Element:
    lit = rgba(colour, 1 - glow)
    return group("material", ambient=lit, diffuse=lit, emissive=rgba(colour, glow))


def _placed_geometry(solid: Solid) -> list[Element]:
    geometry = tag("geometry", group(solid.kind, **solid.dimensions))
    return [*leaves(pose=(*solid.position, *solid.rotation)), geometry]


def visual(solid: Solid, layer: Layer, glow: float = 0.0) -> Element:
    looks = material(solid.colour, glow), *leaves(visibility_flags=layer.value)
    return tag("visual", *_placed_geometry(solid), *looks, name=solid.name)


def surface(layer: Layer, friction: float) -> Element:
    grip = tag("friction", group("ode", mu=friction, mu2=friction))
    return tag("surface", grip, group("contact", collide_bitmask=layer.value))


def collision(solid: Solid, layer: Layer, friction: float = 0.0) -> Element:
    return tag("collision", *_placed_geometry(solid), surface(layer, friction), name=solid.name)
