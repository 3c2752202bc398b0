"""An SDF world's upright boxes and cylinders. Any other shape is refused by name."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from oa_rl_core.arrays import Doubles
from oa_rl_core.config.world import MAX_OBSTACLES, Box, Cylinder
from oa_rl_core.errors import InputError, naming
from oa_rl_core.worlds.sdf.document import Reader, text_of
from oa_rl_core.worlds.sdf.frames import Frames, numbers

_UPRIGHT = math.cos(math.radians(0.5))  # Allows for 1.57, and for a model that has settled.
_LARGEST_GAP = 0.02  # Metres under a shape that still stands on the ground.
_FLUSH = 0.001  # Metres above the ground that still are the ground.
_ADVICE = "use upright boxes and cylinders on the ground, or list the model's name under ignore"


def _tidy(*values: float) -> tuple[float, ...]:
    return tuple(round(float(value), 6) + 0.0 for value in values)


def _top(place: Doubles, length: float) -> float:
    if (gap := place[2, 3] - length / 2) > _LARGEST_GAP:
        raise InputError(f"it floats {gap:.2f} m above the ground; {_ADVICE}")
    return _tidy(place[2, 3] + length / 2)[0]


def _sizes(shape: Element, field: str, count: int) -> list[float]:
    sizes = numbers(text_of(shape, field), count, field)
    if min(sizes) <= 0:
        raise InputError(f"{field}: must be above 0; got {text_of(shape, field)!r:.60}")
    return sizes


def _box(shape: Element, place: Doubles) -> Box | None:
    size, up = _sizes(shape, "size", 3), int(np.abs(place[2, :3]).argmax())
    if abs(place[2, up]) < _UPRIGHT:
        raise InputError(f"the box is tilted; {_ADVICE}")
    along, across = (axis for axis in range(3) if axis != up)
    box = {
        "at": _tidy(*place[:2, 3]),
        "size": _tidy(size[along], size[across]),
        "yaw": _tidy(math.degrees(math.atan2(place[1, along], place[0, along])))[0],
    }
    height = _top(place, size[up])
    return Box.parse(box | {"height": height}) if height > _FLUSH else None


def _cylinder(shape: Element, place: Doubles) -> Cylinder | None:
    if abs(place[2, 2]) < _UPRIGHT:
        raise InputError(f"the cylinder is tilted; {_ADVICE}")
    (radius,), (length,) = _sizes(shape, "radius", 1), _sizes(shape, "length", 1)
    cylinder = {"at": _tidy(*place[:2, 3]), "radius": radius, "height": _top(place, length)}
    return Cylinder.parse(cylinder) if _top(place, length) > _FLUSH else None


def _obstacle(part: Element, place: Doubles) -> Box | Cylinder | None:
    """None for what is the ground, or nothing at all."""
    shapes = part.findall("geometry/*")
    if len(shapes) != 1:
        raise InputError(f"geometry: expected one shape; found {len(shapes)}")
    (shape,) = shapes
    if shape.tag == "box":
        return _box(shape, place)
    if shape.tag == "cylinder":
        return _cylinder(shape, place)
    if shape.tag == "plane":
        normal = place[:3, :3] @ numbers(text_of(shape, "normal") or "0 0 1", 3, "normal")
        if normal[2] < _UPRIGHT * np.linalg.norm(normal) or abs(place[2, 3]) > _LARGEST_GAP:
            raise InputError(f"this plane is not level ground at height 0; {_ADVICE}")
    elif shape.tag != "empty":
        raise InputError(f"a {shape.tag:.60} cannot be represented; {_ADVICE}")
    return None


def _parts(scope: Element, path: str) -> Iterator[tuple[str, Element]]:
    """Each link's collisions, named; or if it has none its visuals, which a laser would see."""
    for child in scope:
        name = path + child.get("name", "")[:60]
        if child.tag == "model":
            yield from _parts(child, f"{name}::")
        elif child.tag == "link":
            for part in child.findall("collision") or child.findall("visual"):
                yield f"{part.tag} {name + '::' + part.get('name', '')[:60]!r}", part
        elif child.tag in ("actor", "population"):
            raise InputError(f"{child.tag} {name!r}: it cannot be represented; {_ADVICE}")


def read_obstacles(file: Path, ignore: Sequence[str] = ()) -> list[Box | Cylinder]:
    with naming(file):
        reader = Reader(frozenset(ignore))
        try:
            world = reader.read_world(file)
        except OSError as error:
            raise InputError(f"{error.filename!s:.200}: {error.strerror}") from None
        if unused := sorted(set(ignore) - reader.left_out):
            raise InputError(f"ignore: it has no model named {unused[0]!r}; remove that name")
        frames, obstacles = Frames(world), []
        for name, part in _parts(world, ""):
            with naming(name):
                if obstacle := _obstacle(part, frames.place(part)):
                    obstacles.append(obstacle)
            if len(obstacles) > MAX_OBSTACLES:
                raise InputError(f"more than the limit of {MAX_OBSTACLES:,} obstacles")
        return obstacles
