"""Read a mesh file's triangles as Gazebo does: a DAE's unit counts, and its up axis does not."""

import io
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import collada
import numpy as np
import trimesh

from oa_rl_core.arrays import Doubles
from oa_rl_core.errors import InputError, suggest

MAX_MESH_BYTES = 50_000_000
_LOOKS = re.compile(r"(bind|library|instance)_(material|effect|image|light|camera|animation)")
Submesh = tuple[str, Doubles]  # A name, and triangles as an array of n by 3 corners by x, y, z.


def _node_submeshes(node: Any, place: Doubles, name: str) -> Iterator[Submesh]:
    """Gazebo names a submesh after the nearest node above it that has a name."""
    if isinstance(node, collada.scene.GeometryNode | collada.scene.ControllerNode):
        for primitive in getattr(node, "controller", node).geometry.primitives:
            faces = primitive.triangleset() if hasattr(primitive, "triangleset") else primitive
            if isinstance(faces, collada.triangleset.TriangleSet) and len(faces):
                yield name, placed(faces.vertex[faces.vertex_index], place)
    elif isinstance(node, collada.scene.Node):
        for child in node.children:
            yield from _node_submeshes(child, place @ node.matrix, node.xmlnode.get("name", name))


def _dae_submeshes(content: bytes) -> list[Submesh]:
    # Faults in materials and textures are common, and must not cost the shape.
    root = ElementTree.fromstring(content)
    for parent in root.iter():
        parent[:] = [child for child in parent if not _LOOKS.search(child.tag)]
    document = collada.Collada(io.BytesIO(ElementTree.tostring(root)))
    unit = np.diag([document.assetInfo.unitmeter or 1.0] * 3 + [1.0])
    return [part for node in document.scene.nodes for part in _node_submeshes(node, unit, "")]


def _scene_submeshes(scene: trimesh.Scene) -> list[Submesh]:
    meshes = scene.geometry.items()
    return [(name, mesh.triangles) for name, mesh in meshes if isinstance(mesh, trimesh.Trimesh)]


def _stl_submeshes(content: bytes) -> list[Submesh]:
    return _scene_submeshes(trimesh.load_scene(io.BytesIO(content), "stl", process=False))


def _obj_submeshes(content: bytes) -> list[Submesh]:
    # To Gazebo a group is an object, and a change of material does not end either.
    text = re.sub(r"(?m)^g[ \t]", "o ", content.decode("utf-8-sig", "replace"))
    file = io.StringIO(re.sub(r"(?m)^(usemtl|mtllib)\b.*", "", text))
    return _scene_submeshes(trimesh.load_scene(file, "obj", process=False, split_objects=True))


_READERS = {".dae": _dae_submeshes, ".obj": _obj_submeshes, ".stl": _stl_submeshes}


def placed(triangles: Doubles, place: Doubles) -> Doubles:
    """Apply a 4 by 4 transform. One that mirrors must not turn the faces inside out."""
    moved: Doubles = np.asarray(triangles) @ place[:3, :3].T + place[:3, 3]
    return moved[:, ::-1] if np.linalg.det(place[:3, :3]) < 0 else moved


def read_submeshes(file: Path) -> list[Submesh]:
    if not (reader := _READERS.get(file.suffix.lower())):
        raise InputError("save the mesh as STL, OBJ or DAE, or list the model's name under ignore")
    if file.stat().st_size > MAX_MESH_BYTES:
        raise InputError(f"larger than the limit of {MAX_MESH_BYTES:,} bytes; simplify it")
    content = file.read_bytes()
    try:
        with warnings.catch_warnings(action="ignore"):
            submeshes = reader(content)
    except Exception:  # The libraries report a damaged file with errors of every kind.
        submeshes = []
    if not any(len(triangles) for _, triangles in submeshes):
        raise InputError("it is damaged or holds no triangles; export it again")
    return submeshes


def select(submeshes: list[Submesh], name: str, centred: bool) -> Doubles:
    """The triangles of the submesh with that name, or of them all if it is empty."""
    if not (chosen := [triangles for own, triangles in submeshes if name in ("", own)]):
        advice = suggest(name, [own for own, _ in submeshes])
        raise InputError(f"it has no submesh {name!r:.60}; {advice:.200}")
    triangles = np.concatenate(chosen)
    middle = (triangles.min(axis=(0, 1)) + triangles.max(axis=(0, 1))) / 2
    return triangles - middle if name and centred else triangles
