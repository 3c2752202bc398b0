"""The graph's topics. Names are relative, so that namespaces and remapping work."""

from enum import Enum, auto
from typing import NamedTuple

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PointStamped, PoseStamped, TwistStamped
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from sensor_msgs.msg import Image, LaserScan, Range
from std_msgs.msg import Bool, Float32MultiArray, String
from visualization_msgs.msg import MarkerArray


class Kind(Enum):
    READING = auto()  # Only the newest matters, except in lock-step.
    EVENT = auto()  # Each one matters.
    VIEW = auto()  # For people, and never worth holding a run up for.
    FIXED = auto()  # Sent once, and kept for late joiners.


class Topic(NamedTuple):
    name: str
    message_type: type
    kind: Kind = Kind.READING


SCAN = Topic("scan", LaserScan)
IMAGE = Topic("image", Image)
BUMPER = Topic("bumper", Range)
ODOMETRY = Topic("odom", Odometry)
SECTORS = Topic("sectors", LaserScan)
GOAL_STRIPS = Topic("goal_strips", Image)
EPISODE_STATUS = Topic("episode_status", DiagnosticArray, Kind.EVENT)
COMMAND = Topic("cmd_vel", TwistStamped)
RESET_POSE = Topic("reset_pose", PoseStamped, Kind.EVENT)

GOAL_POSITION = Topic("goal_position", PointStamped)
PROPOSED_COMMAND = Topic("proposed_cmd_vel", TwistStamped, Kind.EVENT)
GATE_STATUS = Topic("gate_status", DiagnosticArray, Kind.EVENT)
EMERGENCY_STOP = Topic("emergency_stop", Bool)
WATCHDOG_STATUS = Topic("watchdog_status", DiagnosticArray)

GOAL_POSE = Topic("goal_pose", PoseStamped, Kind.EVENT)
GOAL_STATUS = Topic("goal_status", DiagnosticArray, Kind.EVENT)
MAP = Topic("map", OccupancyGrid, Kind.FIXED)
KEEP_OUT = Topic("keepout_filter_mask", OccupancyGrid, Kind.FIXED)
ROUTE = Topic("view/route", Path, Kind.VIEW)
MOVING = Topic("view/moving", MarkerArray, Kind.VIEW)
GRID = Topic("view/grid", OccupancyGrid, Kind.VIEW)

GOAL_IMAGE = Topic("goal_image", Image, Kind.VIEW)
Q_VALUES = Topic("q_values", Float32MultiArray, Kind.VIEW)
REASON = Topic("reason", String, Kind.VIEW)
MARKERS = Topic("view/markers", MarkerArray, Kind.VIEW)
PATH = Topic("view/path", Path, Kind.VIEW)
WORLD = Topic("view/world", MarkerArray, Kind.FIXED)
ROBOT_DESCRIPTION = Topic("view/robot_description", String, Kind.FIXED)
