"""odom, scan -> view/tf, view/tf_static

The tree is map -> (odom ->) base_link -> wheels, camera, laser (-> the scan's frame).
It has topics of its own, so that it never competes with a driver's. This is the only node
that cannot do without tf2_msgs.
"""

import contextlib
import math
from collections.abc import Callable

from geometry_msgs.msg import Quaternion, TransformStamped, Vector3
from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header

from oa_rl_core.config.driver import LaserMounting
from oa_rl_core.config.robot import Robot
from oa_rl_core.description.urdf import mountings
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import Pose
from oa_rl_nodes import topics
from oa_rl_nodes.base_node import BaseNode, run_node
from oa_rl_nodes.frames import Frames
from oa_rl_nodes.messages import BASE_FRAME, LASER_FRAME, MAP_FRAME
from oa_rl_nodes.topics import Kind, Topic

MOVING, FIXED = "view/tf", "view/tf_static"


def _fixed(parent: str, child: str, at: tuple[float, float, float] = (0, 0, 0)) -> TransformStamped:
    link = TransformStamped(header=Header(frame_id=parent), child_frame_id=child)
    link.transform.translation = Vector3(x=float(at[0]), y=float(at[1]), z=float(at[2]))
    return link


def planar_transform(header: Header, child: str, pose: Pose) -> TransformStamped:
    link = _fixed("", child, (pose.x, pose.y, 0))
    link.header = header
    link.transform.rotation = Quaternion(z=math.sin(pose.heading / 2), w=math.cos(pose.heading / 2))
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


def follow_tree(node: BaseNode, emit: Callable[[str, list[TransformStamped]], None]) -> None:
    """Emit each pose, and the fixed links as soon as both sensors' frames are known."""
    config, driver = node.run_config(), node.driver()
    frames = Frames(node, config.robot, driver, True) if driver and config.navigates else None
    laser, odometry_frame = driver.laser if driver else LaserMounting(), ""
    emitted: object = None

    def on_odometry(odometry: Odometry) -> None:
        nonlocal odometry_frame
        odometry_frame, links = odometry.header.frame_id, [moving_transform(odometry)]
        if frames and odometry_frame != frames.map:
            frames.note_odometry(odometry)
            header = Header(stamp=odometry.header.stamp, frame_id=frames.map)
            localisation = frames.localisation() or Pose(0.0, 0.0, 0.0)
            links.append(planar_transform(header, odometry_frame, localisation))
        emit(MOVING, links)

    def on_scan(scan: LaserScan) -> None:
        nonlocal emitted
        with contextlib.suppress(InputError):  # The gate reports a mounting that cannot be.
            mounting = frames.mounting(scan)[0] if frames else laser
            # A navigator's link from the map is not fixed.
            tree = mounting, MAP_FRAME if frames else odometry_frame, scan.header.frame_id
            if odometry_frame and tree != emitted:
                emit(FIXED, fixed_transforms(config.robot, *tree))
                emitted = tree

    node.listen(topics.ODOMETRY, on_odometry)
    node.listen(topics.SCAN, on_scan)


class TfBroadcaster(BaseNode):
    def __init__(self) -> None:
        from tf2_msgs.msg import TFMessage  # noqa: PLC0415  The recorder does without it.

        super().__init__("tf_broadcaster")
        kinds = {MOVING: Kind.VIEW, FIXED: Kind.FIXED}
        send = {name: self.sender(Topic(name, TFMessage, kind)) for name, kind in kinds.items()}
        follow_tree(self, lambda name, links: send[name](TFMessage(transforms=links)))


def main() -> None:
    run_node(TfBroadcaster)


if __name__ == "__main__":
    main()
