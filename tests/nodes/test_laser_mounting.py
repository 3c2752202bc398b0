"""What the gate and the doctor make of a robot whose laser faces backwards, in a namespace."""

import math

import numpy as np
import pytest
from support import wait_until

from oa_rl_core.config.driver import load_driver
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import Pose

pytestmark = pytest.mark.ros
RANGES = np.full(720, 2, np.float32)


@pytest.fixture
def examine():
    """The doctor feeds a gate as the gate's node does. Here it also plays the robot."""
    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from std_msgs.msg import Header

    from oa_rl_nodes import messages, topics
    from oa_rl_nodes.doctor import Doctor
    from oa_rl_nodes.frames import tf_topics
    from oa_rl_nodes.middleware import configure_middleware
    from oa_rl_nodes.tf_broadcaster import planar_transform

    configure_middleware()
    rclpy.init(args=["--ros-args", "-r", "__ns:=/mounting_test"])
    executor = SingleThreadedExecutor()

    def examine(scan_frame="laser", base="base_link", published_on=None, **changes):
        driver = load_driver("rosaria2").with_changes(bumpers=[], **changes)
        executor.add_node(node := Doctor(TaskConfig(task="navigate", robot="jackal"), driver))
        if published_on:
            _, fixed = tf_topics(driver.with_changes(tf=published_on))
            link = planar_transform(Header(frame_id=base), "laser", Pose(0.1, 0.0, math.pi))
            node.sender(fixed)(fixed.message_type(transforms=[link]))
        send_scan, send_odometry = node.sender(topics.SCAN), node.sender(topics.ODOMETRY)
        node.begin()

        def findings():
            header = Header(stamp=node.stamp(), frame_id="odom")
            odometry = messages.odometry_message(header, Pose(0.0, 0.0, 0.0))
            odometry.child_frame_id = base
            send_odometry(odometry)
            header.frame_id = scan_frame
            send_scan(messages.scan_message(header, RANGES, 0.0, math.tau / 720, (0.1, 9.0)))
            for _ in range(20):
                executor.spin_once(0)
            found = node.findings()
            return found if found["topics"][0]["messages"] > 5 else None

        found = wait_until(findings, every=0.01)
        return found["laser"].get("mounting"), "\n".join(found["blockers"])

    yield examine
    for node in executor.get_nodes():
        node.destroy_node()
    executor.shutdown()
    rclpy.shutdown()


@pytest.mark.parametrize(
    ("robot", "reason"),
    [
        ({}, "source a ROS 2 with tf2_msgs, or give laser.x"),
        ({"base": "", "scan_frame": ""}, "send its child_frame_id, or give laser.x"),
    ],
)
def test_a_mounting_that_cannot_be_looked_up_blocks_a_start(examine, monkeypatch, robot, reason):
    monkeypatch.setattr("oa_rl_nodes.frames.HAS_TF", False)
    mounting, blockers = examine(**robot)
    assert mounting is None
    assert reason in blockers
    assert "nothing from scan" not in blockers


@pytest.mark.parametrize(
    ("robot", "source"),
    [({"laser": {"yaw": 180}}, "the preset"), ({"scan_frame": "base_link"}, "the robot's profile")],
)
def test_a_mounting_that_needs_no_transform(examine, monkeypatch, robot, source):
    monkeypatch.setattr("oa_rl_nodes.frames.HAS_TF", False)
    mounting, blockers = examine(**robot)
    assert mounting["from"] == source
    assert "laser" not in blockers


@pytest.mark.messages
def test_a_transform_that_is_not_heard_blocks_a_start(examine):
    mounting, blockers = examine(published_on="elsewhere")
    assert mounting is None
    assert "/mounting_test/tf_static does not join 'laser' to 'base_link'" in blockers


@pytest.mark.messages
@pytest.mark.parametrize("tf", ["tf", "/tf"])
def test_global_transforms_block_a_start_until_the_preset_names_them(examine, tf):
    mounting, blockers = examine(published_on="/tf", tf=tf)
    assert (mounting["yaw"], mounting["from"]) == (180, "TF")
    assert ("nothing publishes tf; the preset below has /tf" in blockers) == (tf == "tf")


def test_the_doctor_logs_nothing_of_the_mounting(examine, capfd):
    assert examine(laser={"yaw": 180})[0]
    assert "laser: at x" not in "".join(capfd.readouterr())
