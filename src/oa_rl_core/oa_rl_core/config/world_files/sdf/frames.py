"""Where each element of an SDF world is, as a 4 by 4 transform from the world's frame."""

import math
from xml.etree.ElementTree import Element

import numpy as np
from scipy.spatial.transform import Rotation

from oa_rl_core.arrays import Doubles
from oa_rl_core.config.world_files.sdf.document import is_true, text_of
from oa_rl_core.errors import InputError, naming

_FRAMES = ("model", "link", "frame", "joint")
_LONGEST_CHAIN = 200


def numbers(text: str, count: int, field: str) -> list[float]:
    try:
        values = [float(word) for word in text.split()]
    except ValueError:
        values = []
    if len(values) != count or not all(map(math.isfinite, values)):
        wanted = "a finite number" if count == 1 else f"{count} finite numbers"
        raise InputError(f"{field}: expected {wanted}; got {text!r:.60}")
    return values


def _transform(pose: Element | None) -> Doubles:
    matrix = np.eye(4)
    if pose is None or not (text := (pose.text or "").strip()):
        return matrix
    form = pose.get("rotation_format", "euler_rpy").lower()
    if form not in ("euler_rpy", "quat_xyzw"):
        raise InputError(
            f"pose: rotation_format should be euler_rpy or quat_xyzw; got {form!r:.60}"
        )
    values = numbers(text, 6 if form == "euler_rpy" else 7, "pose")
    matrix[:3, 3], turn = values[:3], values[3:]
    if form == "quat_xyzw":
        if not 1e-9 < math.hypot(*turn) < 1e9:
            raise InputError("pose: the quaternion should have length 1; no turn is 0 0 0 1")
        matrix[:3, :3] = Rotation.from_quat(turn).as_matrix()
    elif any(turn):
        in_degrees = is_true(pose.get("degrees", ""))
        matrix[:3, :3] = Rotation.from_euler("xyz", turn, degrees=in_degrees).as_matrix()
    return matrix


class Frames:
    def __init__(self, world: Element) -> None:
        self._world = world
        self._parents = {child: parent for parent in world.iter() for child in parent}
        self._names: dict[Element, dict[str, Element]] = {}
        self._known: dict[Element, Doubles] = {world: np.eye(4)}
        for state in world.findall("state"):
            with naming("state"):
                self._restore(state, world)

    def place(self, element: Element, chain: int = 0) -> Doubles:
        if element not in self._known:
            if chain > _LONGEST_CHAIN:
                raise InputError(f"relative_to runs in a circle, or past {_LONGEST_CHAIN} frames")
            base = self.place(self._reference(element), chain + 1)
            if element.get("placement_frame"):
                raise InputError("placement_frame is not supported; give the model's own pose")
            self._known[element] = base @ _transform(element.find("pose"))
        return self._known[element]

    def _reference(self, element: Element) -> Element:
        """The frame that an element's pose is given in."""
        pose, parent = element.find("pose"), self._parents[element]
        name = "" if pose is None else pose.get("relative_to") or pose.get("frame")
        if not name:
            name = (
                text_of(element, "child") if element.tag == "joint" else element.get("attached_to")
            )
        if not name:
            return parent
        frame = self._parents[parent] if parent.tag == "link" else parent
        for part in name.split("::"):
            if part == "world":
                frame = self._world
            elif part != "__model__":
                if part not in self._children(frame):
                    raise InputError(
                        f"pose: there is no frame {name!r:.60} for it to be relative to"
                    )
                frame = self._children(frame)[part]
        return frame

    def _children(self, scope: Element) -> dict[str, Element]:
        if scope not in self._names:
            self._names[scope] = {c.get("name", ""): c for c in scope if c.tag in _FRAMES}
        return self._names[scope]

    def _restore(self, state: Element, scope: Element) -> None:
        """A saved world's state holds the poses that it opens with, in the world's frame."""
        for saved in state:
            if saved.tag in ("insertions", "deletions") and len(saved):
                raise InputError(f"<{saved.tag}> is not supported; edit the world's models instead")
            name = saved.get("name", "")
            element = self._children(scope).get(name)
            if element is None or saved.tag.removesuffix("_state") != element.tag:
                continue
            with naming(f"{element.tag} {name!r:.60}"):
                if not np.allclose(numbers(text_of(saved, "scale") or "1 1 1", 3, "scale"), 1):
                    raise InputError("scale: Gazebo's releases differ on it; resize the geometry")
                if (pose := saved.find("pose")) is not None:
                    self._known[element] = _transform(pose)
                self._restore(saved, element)
