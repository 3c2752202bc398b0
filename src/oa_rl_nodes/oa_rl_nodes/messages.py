"""Convert to and from standard messages. Nothing is rounded, so a seed gives the same run."""

import math
from array import array
from typing import NamedTuple

import numpy as np
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from geometry_msgs.msg import Point, PointStamped, PoseStamped, TwistStamped
from geometry_msgs.msg import Pose as PoseMessage
from nav_msgs.msg import OccupancyGrid, Odometry
from numpy.typing import NDArray
from sensor_msgs.msg import Image, LaserScan, Range
from std_msgs.msg import Header

from oa_rl_core.arrays import Pixels, Singles
from oa_rl_core.config.grid import OCCUPIED
from oa_rl_core.config.robot import Laser
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import STILL, Pose, Velocity
from oa_rl_core.perception import NOT_SEEN
from oa_rl_core.perception.blob import Sighting
from oa_rl_core.task.rules import Outcome

MAP_FRAME, BASE_FRAME, LASER_FRAME, CAMERA_FRAME = "map", "base_link", "laser", "camera"


class Status(NamedTuple):
    """Where an episode stands after `step` actions, and what the last of them earned."""

    episode: int
    step: int
    outcome: Outcome
    reward: float
    pose: Pose


def stamp_at(nanoseconds: int) -> Time:
    return Time(sec=nanoseconds // 10**9, nanosec=nanoseconds % 10**9)


def nanoseconds_of(stamp: Time) -> int:
    return int(stamp.sec * 10**9 + stamp.nanosec)


def write_pose(message: PoseMessage, pose: Pose) -> None:
    message.position.x, message.position.y = pose.x, pose.y
    message.orientation.z = math.sin(pose.heading / 2)
    message.orientation.w = math.cos(pose.heading / 2)


def read_pose(message: PoseMessage) -> Pose:
    """The heading comes back in single precision, in which a start's is exact."""
    q = message.orientation
    heading = math.atan2(2 * (q.w * q.z + q.x * q.y), q.w**2 + q.x**2 - q.y**2 - q.z**2)
    return Pose(message.position.x, message.position.y, float(np.float32(heading)))


def scan_message(
    header: Header, ranges: Singles, angle_min: float, increment: float, limits: tuple[float, float]
) -> LaserScan:
    return LaserScan(
        header=header,
        angle_min=angle_min,
        angle_max=angle_min + increment * (len(ranges) - 1),
        angle_increment=increment,
        range_min=limits[0],
        range_max=limits[1],
        ranges=array("f", ranges.tobytes()),
    )


def laser_message(header: Header, ranges: Singles, laser: Laser) -> LaserScan:
    limits = laser.range_min, laser.range_max
    return scan_message(header, ranges, laser.angle_min, laser.angle_increment, limits)


def odometry_message(header: Header, pose: Pose, velocity: Velocity = STILL) -> Odometry:
    odometry = Odometry(header=header, child_frame_id=BASE_FRAME)
    write_pose(odometry.pose.pose, pose)
    odometry.twist.twist.linear.x, odometry.twist.twist.angular.z = velocity
    return odometry


def read_velocity(odometry: Odometry) -> Velocity:
    """pioneer_ros2 puts the turn rate in `angular.x`."""
    twist = odometry.twist.twist
    return twist.linear.x, twist.angular.z or twist.angular.x


def sweep_seconds(scan: LaserScan) -> float:
    return float(abs(scan.time_increment) * len(scan.ranges))


def pose_message(header: Header, pose: Pose) -> PoseStamped:
    message = PoseStamped(header=header)
    write_pose(message.pose, pose)
    return message


def grid_message(
    header: Header, cells: NDArray[np.int8], resolution: float, at: Pose
) -> OccupancyGrid:
    grid = OccupancyGrid(header=header, data=array("b", cells.tobytes()))
    grid.info.resolution, (grid.info.height, grid.info.width) = resolution, cells.shape
    write_pose(grid.info.origin, at)
    return grid


def read_grid(grid: OccupancyGrid) -> tuple[NDArray[np.int8], float, Pose]:
    """Its rows of 1 for occupied, 0 for free and -1 for unknown; its resolution; its origin."""
    values, info = np.asarray(grid.data, np.int8), grid.info
    if len(values) != info.height * info.width:
        raise InputError(f"it has {len(values)} cells, and not {info.width} by {info.height}")
    cells = (values >= OCCUPIED).view(np.int8) - (values < 0).view(np.int8)
    return cells.reshape(info.height, info.width), info.resolution, read_pose(info.origin)


def image_message(header: Header, pixels: Pixels) -> Image:
    """From rows of RGB or of grey pixels."""
    return Image(
        header=header,
        height=pixels.shape[0],
        width=pixels.shape[1],
        encoding="rgb8" if pixels.ndim == 3 else "mono8",
        step=pixels[0].size,
        data=array("B", pixels.tobytes()),
    )


def strips_message(header: Header, strip: int, strips: int) -> Image:
    """One row with a pixel for each strip: white where the goal is."""
    return image_message(header, 255 * (np.arange(strips) == strip).astype(np.uint8)[None])


def read_strip(message: Image) -> int:
    return next((strip for strip, pixel in enumerate(message.data) if pixel), NOT_SEEN)


def bumper_message(header: Header, bumped: bool) -> Range:
    """A binary range sensor, as REP 117 has it: -inf is a contact and +inf is none."""
    return Range(header=header, range=-math.inf if bumped else math.inf)


def read_bumped(message: Range) -> bool:
    return bool(message.range != math.inf)


def command_message(stamp: Time, speed: float, turn_rate: float) -> TwistStamped:
    message = TwistStamped(header=Header(stamp=stamp, frame_id=BASE_FRAME))
    message.twist.linear.x, message.twist.angular.z = speed, turn_rate
    return message


def status_message(stamp: Time, status: Status) -> DiagnosticArray:
    numbers = {"episode": status.episode, "step": status.step, "reward": status.reward}
    values = [KeyValue(key=k, value=str(v)) for k, v in (numbers | status.pose._asdict()).items()]
    entry = DiagnosticStatus(name="episode", message=status.outcome.label, values=values)
    return DiagnosticArray(header=Header(stamp=stamp, frame_id=MAP_FRAME), status=[entry])


def read_status(message: DiagnosticArray) -> Status:
    (entry,) = message.status
    values = {pair.key: float(pair.value) for pair in entry.values}
    return Status(
        int(values["episode"]),
        int(values["step"]),
        Outcome[entry.message.upper()],
        values["reward"],
        Pose(values["x"], values["y"], values["heading"]),
    )


def sighting_message(stamp: Time, sighting: Sighting | None) -> PointStamped:
    """The point is NaN if the goal is not seen."""
    bearing, distance = sighting or (math.nan, math.nan)
    point = Point(x=distance * math.cos(bearing), y=distance * math.sin(bearing))
    return PointStamped(header=Header(stamp=stamp, frame_id=CAMERA_FRAME), point=point)


def read_sighting(message: PointStamped) -> Sighting | None:
    x, y = message.point.x, message.point.y
    return None if math.isnan(x) else Sighting(math.atan2(y, x), math.hypot(x, y))
