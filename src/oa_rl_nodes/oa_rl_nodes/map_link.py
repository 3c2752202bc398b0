"""Give a navigator the map, the keep-out mask and the localisation, and place goals in them."""

import contextlib
import math
from collections.abc import Iterator

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid
from numpy.typing import NDArray

from oa_rl_core.config.files import user_path
from oa_rl_core.config.world_files.ros_map import read_keep_out
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import Pose, compose
from oa_rl_core.navigation import Navigator
from oa_rl_nodes import messages, topics
from oa_rl_nodes.base_node import BaseNode
from oa_rl_nodes.frames import HAS_TF, Frames

_ORIGIN = Pose(0.0, 0.0, 0.0)
_ADVICE = "give AMCL its initial pose" if HAS_TF else "source a ROS 2 that has tf2_msgs"


class MapLink:
    """Until the robot is localised, the navigator has no map, and works in the odometry's frame."""

    def __init__(self, node: BaseNode, navigator: Navigator, frames: Frames) -> None:
        self._node, self._navigator, self._frames = node, navigator, frames
        self.is_localised, self.localisation = False, _ORIGIN
        self._map: OccupancyGrid | None = None
        self._faults: dict[str, str] = {}
        file = node.setting("keepout", "", "A keep-out mask's YAML file; empty to use the topic.")
        self._has_mask = bool(file)
        if file:
            navigator.set_keep_out(*read_keep_out(user_path(file)))
        else:
            node.listen(topics.KEEP_OUT, self._take_mask)
        node.listen(topics.MAP, self._take_map)

    def update(self) -> bool:
        """Return whether the robot has just been localised for the first time."""
        localisation = self._frames.localisation()
        is_first = localisation is not None and not self.is_localised
        if localisation is not None:
            self.is_localised, self.localisation = True, localisation
            self._navigator.set_localisation(localisation)
        if is_first:
            self._node.say(f"localised in {self._frames.map}")
            self._take_map(self._map)
        return is_first

    def describe(self) -> str:
        where = "in the map" if self._map and self.is_localised else "with no map"
        return f"{where}, and with {'a' if self._has_mask else 'no'} keep-out mask"

    def fault(self) -> str:
        """Why the robot must not drive, or nothing."""
        if self._has_mask and not self.is_localised:
            return f"a keep-out mask needs the robot to be localised; {_ADVICE}"
        return self._frames.localisation_fault() or next(filter(None, self._faults.values()), "")

    def place(self, goal: PoseStamped, robot: Pose) -> tuple[float, float, float | None]:
        """A goal in the navigator's frame. `robot` is the pose by odometry."""
        frames, frame = self._frames, goal.header.frame_id.lstrip("/")
        if not self._has_mask and self._node.count_publishers(topics.KEEP_OUT.name):
            raise InputError("the keep-out mask has not arrived yet")
        # With no map anywhere, RViz shows the odometry's frame under the map's name.
        has_map = self._map or self._node.count_publishers(topics.MAP.name)
        if frame == frames.map and has_map and not self.is_localised:
            raise InputError(f"the robot is not localised in the map; {_ADVICE}")
        origins = {
            frames.base: compose(self.localisation, robot),
            frames.odometry: self.localisation,
            frames.map: _ORIGIN,
        }
        if frame not in origins:
            raise InputError(
                f"give the goal in {' or '.join(reversed(origins))}; got {frame!r:.60}"
            )
        x, y, heading = compose(origins[frame], messages.read_pose(goal.pose))
        if not math.isfinite(x + y + heading):
            raise InputError("the goal is not finite")
        turn = goal.pose.orientation
        return x, y, heading if any((turn.x, turn.y, turn.z, turn.w)) else None

    def _take_map(self, grid: OccupancyGrid | None) -> None:
        self._map = grid
        if grid and self.is_localised and len(grid.data):  # SLAM begins with an empty one.
            with self._noting_fault(topics.MAP.name):
                self._navigator.set_map(*self._read(grid), explores=True)

    def _take_mask(self, grid: OccupancyGrid) -> None:
        self._has_mask = True
        with self._noting_fault(topics.KEEP_OUT.name):
            self._navigator.set_keep_out(*self._read(grid))

    def _read(self, grid: OccupancyGrid) -> tuple[NDArray[np.int8], float, Pose]:
        if (frame := grid.header.frame_id.lstrip("/")) != self._frames.map:
            raise InputError(f"it is in the frame {frame!r:.60}; set the preset's map_frame")
        return messages.read_grid(grid)

    @contextlib.contextmanager
    def _noting_fault(self, topic: str) -> Iterator[None]:
        self._faults[topic] = ""
        try:
            yield
        except InputError as error:
            self._faults[topic] = f"{topic}: {str(error).removeprefix('map: ')}"
