"""Convert to and from standard messages. Nothing is rounded, so a seed gives the same run."""

import math
from array import array
from typing import NamedTuple

import numpy as np
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from geometry_msgs.msg import Point, PointStamped, TwistStamped
from geometry_msgs.msg import Pose as PoseMessage
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Image, LaserScan, Range
from std_msgs.msg import Header

from oa_rl_core.arrays import Pixels, Singles
from oa_rl_core.config.robot import Laser
from oa_rl_core.geometry import Pose
from oa_rl_core.perception import NOT_SEEN
from oa_rl_core.perception.blob import Sighting
from oa_rl_core.safety.gate import Stop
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


def odometry_message(header: Header, pose: Pose) -> Odometry:
    odometry = Odometry(header=header, child_frame_id=BASE_FRAME)
    write_pose(odometry.pose.pose, pose)
    return odometry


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


def gate_message(stamp: Time, started_at: int, stop: Stop | None) -> DiagnosticArray:
    level = DiagnosticStatus.WARN if stop else DiagnosticStatus.OK
    entry = DiagnosticStatus(
        name="safety_gate",
        level=DiagnosticStatus.ERROR if stop and stop.is_collision else level,
        message=stop.cause if stop else "driving",
        values=[KeyValue(key="started_at", value=str(started_at))],
    )
    return DiagnosticArray(header=Header(stamp=stamp), status=[entry])


def read_gate_status(message: DiagnosticArray) -> tuple[int, Stop | None]:
    """When the gate last started, in nanoseconds, and what has stopped it since."""
    (entry,) = message.status
    stop = Stop(entry.message, entry.level == DiagnosticStatus.ERROR)
    return int(entry.values[0].value), None if entry.level == DiagnosticStatus.OK else stop
