"""The graph's topics. Names are relative, so that namespaces and remapping work."""

from typing import NamedTuple

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, TwistStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Image, LaserScan, Range


class Topic(NamedTuple):
    name: str
    message_type: type


SCAN = Topic("scan", LaserScan)
IMAGE = Topic("image", Image)
BUMPER = Topic("bumper", Range)
ODOMETRY = Topic("odom", Odometry)
SECTORS = Topic("sectors", LaserScan)
GOAL_STRIPS = Topic("goal_strips", Image)
EPISODE_STATUS = Topic("episode_status", DiagnosticArray)
COMMAND = Topic("cmd_vel", TwistStamped)
RESET_POSE = Topic("reset_pose", PoseStamped)
