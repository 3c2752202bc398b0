"""Turn an SDF <geometry> into a solid in the world's frame."""

import math
from collections.abc import Callable
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np
import shapely
import trimesh

from oa_rl_core.arrays import Doubles
from oa_rl_core.config.world import Box, Cylinder
from oa_rl_core.config.world_files.sdf.document import is_true, text_of
from oa_rl_core.config.world_files.sdf.frames import numbers
from oa_rl_core.config.world_files.sdf.meshes import Submesh, placed, read_submeshes, select
from oa_rl_core.config.world_files.sdf.solids import Mesh, Plane, Solid, Upright, tidy
from oa_rl_core.errors import InputError, naming

MAX_TRIANGLES = 1_000_000  # With each mesh counted as often as it is used.
LEAVE_OUT = "remove it, or list its name under ignore"
_UPRIGHT = math.cos(math.radians(0.5))  # Allows for 1.57, and for a model that has settled.


def _sizes(shape: Element, field: str, count: int = 1) -> list[float]:
    sizes = numbers(text_of(shape, field), count, field)
    if min(sizes) <= 0:
        raise InputError(f"{field}: must be above 0; got {text_of(shape, field)!r:.60}")
    return sizes


def _upright(shape: Element, place: Doubles) -> Upright | None:
    """None for a tilted box or cylinder, and for every other shape."""
    at, up = tuple(map(tidy, place[:2, 3])), int(np.abs(place[2, :3]).argmax())
    if abs(place[2, up]) < _UPRIGHT:
        return None
    outline: Box | Cylinder
    if shape.tag == "box":
        size = _sizes(shape, "size", 3)
        along, across = (axis for axis in range(3) if axis != up)
        yaw = tidy(math.degrees(math.atan2(place[1, along], place[0, along])))
        outline = Box.parse({"at": at, "size": (tidy(size[along]), tidy(size[across])), "yaw": yaw})
        length = size[up]
    elif shape.tag == "cylinder" and up == 2:
        outline = Cylinder.parse({"at": at, "radius": _sizes(shape, "radius")[0]})
        (length,) = _sizes(shape, "length")
    else:
        return None
    return Upright(outline, tidy(place[2, 3] - length / 2), tidy(place[2, 3] + length / 2))


def _plane(shape: Element, place: Doubles) -> Plane:
    normal = place[:3, :3] @ numbers(text_of(shape, "normal") or "0 0 1", 3, "normal")
    if normal[2] < _UPRIGHT * np.linalg.norm(normal):
        raise InputError(f"this plane is not level ground; {LEAVE_OUT}")
    return Plane(tidy(place[2, 3]))


def _polylines(shapes: list[Element]) -> Doubles:
    """Outlines that are extruded upward together. One inside another is a hole."""
    area, (height,) = shapely.Polygon(), _sizes(shapes[0], "height")
    for shape in shapes:
        points = [numbers(point.text or "", 2, "point") for point in shape.findall("point")]
        if len(points) < 3 or not (outline := shapely.Polygon(points)).is_valid:
            raise InputError("polyline: give three points or more, in an outline that is simple")
        area = area.symmetric_difference(outline)
    corners = shapely.get_coordinates(shapely.constrained_delaunay_triangles(area))
    if not len(corners):
        raise InputError("polyline: the outlines enclose no area")
    corners = corners.reshape(-1, 4, 2)[:, :3].reshape(-1, 2)  # Each repeats its first corner.
    vertices, faces = np.unique(corners, return_inverse=True, axis=0)
    prism = trimesh.creation.extrude_triangulation(vertices, faces.reshape(-1, 3), height)
    return np.asarray(prism.triangles)


def _primitive(shape: Element) -> Doubles:
    """Its triangles, around its middle."""
    if shape.tag == "box":
        return np.asarray(trimesh.creation.box(_sizes(shape, "size", 3)).triangles)
    if shape.tag in ("sphere", "ellipsoid"):
        radii = _sizes(shape, "radius") if shape.tag == "sphere" else _sizes(shape, "radii", 3)
        return np.asarray(trimesh.creation.icosphere().triangles * radii)
    if shape.tag not in ("cylinder", "capsule", "cone"):
        raise InputError(f"a {shape.tag:.60} cannot be represented; {LEAVE_OUT}")
    (radius,), (length,) = _sizes(shape, "radius"), _sizes(shape, "length")
    mesh = getattr(trimesh.creation, shape.tag)(radius=radius, height=length)
    return np.asarray(mesh.triangles - mesh.bounds.mean(axis=0))


class SolidBuilder:
    """Reads each mesh file once, and keeps one world's triangles within the limit."""

    def __init__(self, find_mesh: Callable[[Element], Path]) -> None:
        self._find_mesh = find_mesh
        self._files: dict[Path, list[Submesh]] = {}
        self._triangles = 0

    def build(self, part: Element, place: Doubles) -> Solid | None:
        """The solid of a collision or visual, or None if it is empty."""
        shapes = part.findall("geometry/*")
        if len(shapes) != 1 and {shape.tag for shape in shapes} != {"polyline"}:
            raise InputError(f"geometry: expected one shape; found {len(shapes)}")
        shape = shapes[0]
        if shape.tag == "empty":
            return None
        if shape.tag == "plane":
            return _plane(shape, place)
        if upright := _upright(shape, place):
            return upright
        if shape.tag == "mesh":
            triangles = self._mesh(shape)
        else:
            triangles = _polylines(shapes) if shape.tag == "polyline" else _primitive(shape)
        self._triangles += len(triangles)
        if self._triangles > MAX_TRIANGLES:
            raise InputError(f"more than the limit of {MAX_TRIANGLES:,} triangles in the world")
        triangles = placed(triangles, place)
        if not np.abs(triangles).max() <= 1000:
            raise InputError("it reaches past the limit of 1,000 m; check its unit and scale")
        return Mesh(triangles.round(6))

    def _mesh(self, shape: Element) -> Doubles:
        with naming(f"mesh {text_of(shape, 'uri')!r:.200}"):
            if (file := self._find_mesh(shape)) not in self._files:
                self._files[file] = read_submeshes(file)
            centred = is_true(text_of(shape, "submesh/center"))
            triangles = select(self._files[file], text_of(shape, "submesh/name"), centred)
            scale = numbers(text_of(shape, "scale") or "1 1 1", 3, "scale")
            return placed(triangles, np.diag([*scale, 1.0]))
