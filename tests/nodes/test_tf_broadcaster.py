"""The broadcaster as a process of its own, heard over DDS."""

import math

import pytest
from support import wait_until

from oa_rl.graph import Graph
from oa_rl.plans import plan_evaluation
from oa_rl_core.geometry import Pose

pytestmark = [pytest.mark.ros, pytest.mark.messages]


def test_the_process_publishes_one_tree_and_keeps_the_fixed_links_for_late_joiners():
    from builtin_interfaces.msg import Time
    from ros_support import probing, processes_of
    from sensor_msgs.msg import LaserScan
    from std_msgs.msg import Header
    from tf2_msgs.msg import TFMessage

    from oa_rl_nodes import topics
    from oa_rl_nodes.base_node import KEPT
    from oa_rl_nodes.messages import odometry_message

    graph = Graph(plan_evaluation({"policy": "pioneer3dx"}))
    graph.add("tf_broadcaster")
    header = Header(frame_id="odom", stamp=Time(sec=7))
    readings = {
        topics.ODOMETRY: odometry_message(header, Pose(1.0, 2.0, math.pi / 2)),
        topics.SCAN: LaserScan(header=Header(frame_id="laser_frame")),
    }
    with processes_of(graph), probing(graph.namespace) as probe:
        moving = probe.watch(topics.Topic("view/tf", TFMessage))
        senders = {t: probe.node.create_publisher(t.message_type, t.name, KEPT) for t in readings}

        def send_and_hear():
            for topic, reading in readings.items():
                senders[topic].publish(reading)
            return moving

        wait_until(send_and_hear)
        fixed = wait_until(probe.watch(topics.Topic("view/tf_static", TFMessage), KEPT).copy)

    ((_, tree),), (pose,) = fixed, moving[-1][1].transforms
    links = [(link.header.frame_id, link.child_frame_id) for link in [pose, *tree.transforms]]
    parts = [("base_link", part) for part in ("camera", "laser", "left_wheel", "right_wheel")]
    assert sorted(links) == [
        *parts,
        ("laser", "laser_frame"),
        ("map", "odom"),
        ("odom", "base_link"),
    ]
    at, turn = pose.transform.translation, pose.transform.rotation
    assert pose.header.stamp.sec == 7
    assert (at.x, at.y, turn.z, turn.w) == pytest.approx((1, 2, 0.5**0.5, 0.5**0.5))
