"""Steer Fast DDS, ROS 2's default middleware, around two faults. Other middlewares ignore this.

Its lookup of message types can leave two nodes that start together unconnected for good, so it is
off. Its shared memory stalls a sender for a third of a second as other nodes come and go, so only
a node that carries camera images, which UDP would lose, uses it.
"""

import os
from pathlib import Path

_FOLDER = Path(__file__).parent
_VARIABLE, _JAZZY_VARIABLE = "FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"


def configure_middleware(carries_images: bool = False) -> None:
    """Call this before `rclpy.init`. It changes nothing if the user has named a profile."""
    named = [Path(file) for name in (_VARIABLE, _JAZZY_VARIABLE) if (file := os.environ.get(name))]
    if any(file.parent != _FOLDER for file in named):
        return
    profile = _FOLDER / ("fastdds_images.xml" if carries_images else "fastdds_deadlines.xml")
    os.environ[_JAZZY_VARIABLE if os.environ.get("ROS_DISTRO") == "jazzy" else _VARIABLE] = str(
        profile
    )
    if not carries_images:
        os.environ.setdefault("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4")
