"""What TF says of a robot: how its laser is mounted, and where its odometry lies in the map."""

import functools
import importlib.util
import math
from typing import Any

from oa_rl_core.config.driver import Driver, LaserMounting
from oa_rl_core.config.robot import Robot
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import Pose
from oa_rl_core.perception.transforms import TransformTree, mounted_at, planar
from oa_rl_nodes.base_node import BaseNode
from oa_rl_nodes.messages import nanoseconds_of
from oa_rl_nodes.topics import Kind, Topic

HAS_TF = bool(importlib.util.find_spec("tf2_msgs"))
LOCALISATION_DEADLINE = 1.0  # Seconds without a new stamp.
_OR_PRESET = "or give laser.x and laser.yaw in the preset"


def tf_topics(driver: Driver) -> tuple[Topic, Topic]:
    """The moving transforms and the fixed ones. Each message holds only some, so each matters."""
    from tf2_msgs.msg import TFMessage  # noqa: PLC0415  The wheels lack it.

    return Topic(driver.tf, TFMessage, Kind.EVENT), Topic(
        f"{driver.tf}_static", TFMessage, Kind.FIXED
    )


class Frames:
    """Without tf2_msgs it hears nothing. Give it each odometry message, for the frames' names."""

    def __init__(self, node: BaseNode, robot: Robot, driver: Driver, localises: bool) -> None:
        self._node, self._robot, self._driver, self._tree = node, robot, driver, TransformTree()
        self.map, self.odometry, self.base = driver.map_frame, "", ""
        self._mountings: dict[tuple[str, str], tuple[LaserMounting, str]] = {}
        self._localised_at, self._stamp = math.inf, -1
        if HAS_TF:
            moving, fixed = tf_topics(driver)
            node.listen(fixed, functools.partial(self._hear, True))
            if localises:
                node.listen(moving, functools.partial(self._hear, False))

    def note_odometry(self, odometry: Any) -> None:
        self.odometry = odometry.header.frame_id.lstrip("/")
        self.base = odometry.child_frame_id.lstrip("/")

    def mounting(self, scan: Any) -> tuple[LaserMounting, str]:
        """The laser's mounting, and where that comes from. Raises InputError if none is valid."""
        key = self.base, scan.header.frame_id.lstrip("/")
        if key not in self._mountings:
            found = self._find_mounting(*key)
            found[0].position_on(self._robot)
            self._mountings[key] = found
        return self._mountings[key]

    def localisation(self) -> Pose | None:
        """The odometry's frame in the map's, as last heard."""
        matrix = self._tree.between(self.map, self.odometry)
        return None if matrix is None else planar(matrix)

    def localisation_fault(self) -> str:
        age = self._node.now() - self._localised_at
        if age <= LOCALISATION_DEADLINE:
            return ""
        return f"TF is lost: no new transform from {self.map} to {self.odometry} for {age:.1f} s"

    def _find_mounting(self, base: str, scan_frame: str) -> tuple[LaserMounting, str]:
        """Never a guess: a laser that is turned or upside down would misplace every obstacle."""
        laser = self._driver.laser
        if laser.is_given:
            return laser, "the preset"
        if not base:
            raise InputError(
                f"no odometry has named the robot's frame; send its child_frame_id, {_OR_PRESET}"
            )
        if scan_frame == base:
            return laser, "the robot's profile"
        if not HAS_TF:
            raise InputError(
                f"the laser's transform cannot be read; source a ROS 2 with tf2_msgs, {_OR_PRESET}"
            )
        if (matrix := self._tree.between(base, scan_frame)) is None:
            topic = self._node.resolve_topic_name(tf_topics(self._driver)[1].name)
            raise InputError(
                f"{topic} does not join {scan_frame!r} to {base!r}; publish that transform, "
                f"correct tf in the preset, {_OR_PRESET}"
            )
        return mounted_at(laser, matrix), "TF"

    def _hear(self, is_fixed: bool, message: Any) -> None:
        if is_fixed:
            self._mountings = {}
        for link in message.transforms:
            parent, child = link.header.frame_id.lstrip("/"), link.child_frame_id.lstrip("/")
            if is_fixed or child == self.odometry:
                at, q = link.transform.translation, link.transform.rotation
                is_valid = self._tree.add(parent, child, (at.x, at.y, at.z), (q.x, q.y, q.z, q.w))
                stamp = nanoseconds_of(link.header.stamp)
                if is_valid and not is_fixed and stamp != self._stamp:
                    self._localised_at, self._stamp = self._node.now(), stamp
