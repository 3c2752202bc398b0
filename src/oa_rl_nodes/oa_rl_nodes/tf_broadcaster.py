"""odom, scan -> view/tf, view/tf_static

The tree has topics of its own, so that it never competes with a driver's. This is the only node
that needs tf2_msgs.
"""

from collections.abc import Callable

from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan

from oa_rl_core.config.driver import LaserMounting
from oa_rl_core.config.robot import Robot
from oa_rl_nodes import topics
from oa_rl_nodes.base_node import BaseNode, run_node
from oa_rl_nodes.topics import Kind, Topic
from oa_rl_nodes.transforms import fixed_transforms, moving_transform

MOVING, FIXED = "view/tf", "view/tf_static"


def follow_tree(
    node: BaseNode,
    robot: Robot,
    laser: LaserMounting,
    emit: Callable[[str, list[TransformStamped]], None],
) -> None:
    """Emit each pose, and the fixed links as soon as both sensors' frames are known."""
    frames: dict[str, str] = {}

    def note_frame(sensor: str, frame: str) -> None:
        if frames.get(sensor) != frame:
            frames[sensor] = frame
            if len(frames) == 2:
                emit(FIXED, fixed_transforms(robot, laser, frames["odometry"], frames["scan"]))

    def on_odometry(odometry: Odometry) -> None:
        note_frame("odometry", odometry.header.frame_id)
        emit(MOVING, [moving_transform(odometry)])

    def on_scan(scan: LaserScan) -> None:
        note_frame("scan", scan.header.frame_id)

    node.listen(topics.ODOMETRY, on_odometry)
    node.listen(topics.SCAN, on_scan)


class TfBroadcaster(BaseNode):
    def __init__(self) -> None:
        from tf2_msgs.msg import TFMessage  # noqa: PLC0415  The recorder does without it.

        super().__init__("tf_broadcaster")
        robot, driver = self.run_config().robot, self.driver()
        kinds = {MOVING: Kind.VIEW, FIXED: Kind.FIXED}
        send = {name: self.sender(Topic(name, TFMessage, kind)) for name, kind in kinds.items()}
        laser = driver.laser if driver else LaserMounting()
        follow_tree(self, robot, laser, lambda name, links: send[name](TFMessage(transforms=links)))


def main() -> None:
    run_node(TfBroadcaster)


if __name__ == "__main__":
    main()
