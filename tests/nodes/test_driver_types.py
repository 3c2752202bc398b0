"""The drivers' own message types, and the tree of frames."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from oa_rl_core.config.driver import Bumper, LaserMounting, load_driver
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import Pose

pytestmark = pytest.mark.ros
CLEAR, PRESSED = [False] * 5, [False, False, False, True, False]


@pytest.mark.messages
def test_both_drivers_bumper_states_convert():
    from rclpy.serialization import deserialize_message, serialize_message

    from oa_rl_nodes.driver_link import bumper_fault, bumper_topic

    def fault_of(bumper, **fields):
        kind = bumper_topic(bumper).message_type
        return bumper_fault(deserialize_message(serialize_message(kind(**fields)), kind), bumper)

    (both,) = load_driver("rosaria2").bumpers
    assert fault_of(both, front_bumpers=CLEAR, rear_bumpers=CLEAR) is None
    assert fault_of(both, front_bumpers=PRESSED, rear_bumpers=CLEAR).is_collision
    assert fault_of(both, front_bumpers=CLEAR, rear_bumpers=PRESSED).is_collision
    front, rear = load_driver("pioneer_ros2").bumpers
    for end in (front, rear):
        assert fault_of(end, bumpers=CLEAR) is None
        assert fault_of(end, bumpers=PRESSED).is_collision
    for bumper in (both, front, rear):
        assert "no bumper segments" in fault_of(bumper).cause


def test_a_bumper_type_is_loaded_by_name():
    from std_msgs.msg import Bool

    from oa_rl_nodes.driver_link import bumper_topic

    assert (
        bumper_topic(Bumper(topic="b", type="std_msgs/msg/Bool", fields=["data"])).message_type
        is Bool
    )
    with pytest.raises(InputError, match="no field 'bumpers'"):
        bumper_topic(Bumper(topic="b", type="std_msgs/msg/Bool", fields=["bumpers"]))
    with pytest.raises(InputError, match="source the driver's workspace"):
        bumper_topic(Bumper(topic="b", type="absent/msg/BumperState", fields=["bumpers"]))


@pytest.mark.parametrize("scan_frame", ["laser_frame", "laser"])
@pytest.mark.parametrize(
    ("mounting", "expected"),
    [
        ({}, (0, 3.02)),
        ({"upside_down": True}, (2, 3.02)),
        ({"yaw": 90}, (0, 1.02)),
        ({"yaw": 90, "upside_down": True}, (0, 3.02)),
    ],
)
def test_the_tree_takes_a_laser_point_to_the_map(scan_frame, mounting, expected):
    from std_msgs.msg import Header

    from oa_rl_nodes.messages import odometry_message
    from oa_rl_nodes.tf_broadcaster import fixed_transforms, moving_transform

    odometry = odometry_message(Header(frame_id="odom"), Pose(1.0, 2.0, np.pi / 2))
    fixed = fixed_transforms(
        TaskConfig(robot="pioneer3dx").robot, LaserMounting(**mounting), "odom", scan_frame
    )
    links = {link.child_frame_id: link for link in [*fixed, moving_transform(odometry)]}
    assert len(links) == len(fixed) + 1
    assert {"left_wheel", "right_wheel", "camera", "laser"} < set(links)
    point, frame = np.array([1.0, 1.0, 0.0]), scan_frame
    while frame != "map":
        q, t = links[frame].transform.rotation, links[frame].transform.translation
        point = Rotation.from_quat([q.x, q.y, q.z, q.w]).apply(point) + np.array([t.x, t.y, t.z])
        frame = links[frame].header.frame_id
    assert point == pytest.approx([*expected, 0.3])
