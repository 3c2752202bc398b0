"""The newest transform between each two frames of a robot, as TF gives them."""

import math
from collections.abc import Sequence

import numpy as np

from oa_rl_core.arrays import Doubles
from oa_rl_core.config.driver import LaserMounting
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import Pose

_MOST_TILT = math.radians(10)
_DEEPEST = 100  # A faulty tree may hold a loop.


def _matrix(translation: Sequence[float], quaternion: Sequence[float]) -> Doubles:
    x, y, z, w = quaternion
    cross, matrix = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]]), np.eye(4)
    matrix[:3, :3] += 2 * (w * cross + cross @ cross) / (x * x + y * y + z * z + w * w)
    matrix[:3, 3] = translation
    return matrix


def planar(matrix: Doubles) -> Pose:
    return Pose(float(matrix[0, 3]), float(matrix[1, 3]), math.atan2(matrix[1, 0], matrix[0, 0]))


def mounted_at(laser: LaserMounting, matrix: Doubles) -> LaserMounting:
    """The preset's laser, placed by its transform from the robot's base."""
    if abs(matrix[2, 2]) < math.cos(_MOST_TILT):
        raise InputError("by TF, the laser is not level")
    x, y, yaw = (round(value, 4) for value in planar(matrix))
    return laser.with_changes(x=x, y=y, yaw=math.degrees(yaw), upside_down=matrix[2, 2] < 0)


class TransformTree:
    def __init__(self) -> None:
        self._links: dict[str, tuple[str, Sequence[float], Sequence[float]]] = {}

    def add(
        self, parent: str, child: str, translation: Sequence[float], quaternion: Sequence[float]
    ) -> bool:
        """Return whether it is a valid transform. One that is not is left out."""
        is_valid = math.isfinite(sum(translation)) and 0.5 < math.hypot(*quaternion) < 2
        if is_valid:
            self._links[child] = parent, translation, quaternion
        return is_valid

    def between(self, parent: str, child: str) -> Doubles | None:
        """The matrix that takes a point from `child` to `parent`, if the two are joined."""
        (one_root, one), (other_root, other) = self._to_root(parent), self._to_root(child)
        return np.asarray(np.linalg.solve(one, other)) if one_root == other_root else None

    def _to_root(self, frame: str) -> tuple[str, Doubles]:
        matrix = np.eye(4)
        for _ in range(_DEEPEST):
            if frame not in self._links:
                break
            frame, translation, quaternion = self._links[frame]
            matrix = _matrix(translation, quaternion) @ matrix
        return frame, matrix
