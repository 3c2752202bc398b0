"""The drivers' packages need ROS to build; the fields here are those of their .msg files."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from oa_rl_core.config.driver import Bumper, LaserMounting, load_driver
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import Pose

pytestmark = pytest.mark.ros
CLEAR, PRESSED = [False] * 5, [False, False, False, True, False]


def test_both_drivers_bumper_states_convert():
    from oa_rl_nodes.driver_link import bumper_fault

    def is_pressed(message, bumper):
        fault = bumper_fault(message, bumper)
        return bool(fault and fault.is_collision)

    (both,) = load_driver("rosaria2").bumpers
    states = [(CLEAR, CLEAR), (PRESSED, CLEAR), (CLEAR, PRESSED)]
    messages = [SimpleNamespace(front_bumpers=front, rear_bumpers=rear) for front, rear in states]
    assert [is_pressed(message, both) for message in messages] == [False, True, True]
    for end in load_driver("pioneer_ros2").bumpers:
        assert [is_pressed(SimpleNamespace(bumpers=s), end) for s in (CLEAR, PRESSED)] == [
            False,
            True,
        ]
        assert "no bumper segments" in bumper_fault(SimpleNamespace(bumpers=[]), end).cause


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
