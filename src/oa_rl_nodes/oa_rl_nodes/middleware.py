"""Steer Fast DDS, ROS 2's default middleware, around two faults. Other middlewares ignore this.

Its lookup of message types can leave two nodes that start together unconnected for good, so it is
off. Its shared memory stalls a sender for a third of a second as other nodes come and go, so only
a node that carries camera images, which UDP would lose, uses it.
"""

import os
from pathlib import Path

_FOLDER = Path(__file__).parent
_VARIABLE, _JAZZY_VARIABLE = "FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"
_TRANSPORTS = "FASTDDS_BUILTIN_TRANSPORTS"


def configure_middleware(carries_images: bool = False) -> None:
    """Call this before `rclpy.init`. It changes nothing if the user has named a profile."""
    named = [Path(file) for name in (_VARIABLE, _JAZZY_VARIABLE) if (file := os.environ.get(name))]
    if any(file.parent != _FOLDER for file in named):
        return
    # A node that received by UDP alone would be deaf on any other transport that the user chose.
    has_udp = os.environ.get(_TRANSPORTS, "DEFAULT").partition("?")[0] in ("DEFAULT", "UDPv4")
    is_udp_alone = has_udp and not carries_images
    profile = _FOLDER / ("fastdds_deadlines.xml" if is_udp_alone else "fastdds_images.xml")
    os.environ[_JAZZY_VARIABLE if os.environ.get("ROS_DISTRO") == "jazzy" else _VARIABLE] = str(
        profile
    )
    if is_udp_alone:
        os.environ.setdefault(_TRANSPORTS, "UDPv4")
