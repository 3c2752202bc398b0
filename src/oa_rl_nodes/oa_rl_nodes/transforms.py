"""The TF tree: map -> (odom ->) base_link -> wheels, camera, laser (-> the scan's frame)."""

import math

from geometry_msgs.msg import Quaternion, TransformStamped, Vector3
from nav_msgs.msg import Odometry
from std_msgs.msg import Header

from oa_rl_core.config.driver import LaserMounting
from oa_rl_core.config.robot import Robot
from oa_rl_core.description.urdf import mountings
from oa_rl_nodes.messages import BASE_FRAME, LASER_FRAME, MAP_FRAME


def _fixed(parent: str, child: str, at: tuple[float, float, float] = (0, 0, 0)) -> TransformStamped:
    link = TransformStamped(header=Header(frame_id=parent), child_frame_id=child)
    link.transform.translation = Vector3(x=float(at[0]), y=float(at[1]), z=float(at[2]))
    return link


def moving_transform(odometry: Odometry) -> TransformStamped:
    pose = odometry.pose.pose
    link = _fixed("", BASE_FRAME, (pose.position.x, pose.position.y, 0))
    link.header, link.transform.rotation = odometry.header, pose.orientation
    return link


def fixed_transforms(
    robot: Robot, laser: LaserMounting, odometry_frame: str, scan_frame: str
) -> list[TransformStamped]:
    links = {name: _fixed(BASE_FRAME, name, at) for name, at in mountings(robot).items()}
    if odometry_frame != MAP_FRAME:
        links[odometry_frame] = _fixed(MAP_FRAME, odometry_frame)
    # A driver may call its frame "laser" too; then that link itself is moved and turned.
    scan_link = links.setdefault(scan_frame, _fixed(LASER_FRAME, scan_frame))
    x, y = laser.position_on(robot)
    scan_link.transform.translation.x += x - robot.laser.x
    scan_link.transform.translation.y += y
    cos, sin = math.cos(math.radians(laser.yaw) / 2), math.sin(math.radians(laser.yaw) / 2)
    rolled = Quaternion(x=cos, y=sin, z=0.0, w=0.0)
    scan_link.transform.rotation = rolled if laser.upside_down else Quaternion(z=sin, w=cos)
    return list(links.values())
