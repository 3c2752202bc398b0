"""Scans that real Pioneers recorded, through the downsampler's own process and the gate.

The logs are from Radish, the Robotics Data Set Repository (Howard and Roy), and are not shipped.
"""

import gzip
import math

import numpy as np
import pytest
from support import outside_file, wait_until

from oa_rl.graph import Graph
from oa_rl.plans import Plan
from oa_rl_core.config.driver import LaserMounting, load_driver
from oa_rl_core.config.run import load_config
from oa_rl_core.perception.mounting import Scan
from oa_rl_core.safety.gate import SafetyGate
from oa_rl_core.simulation.interface import View

LOGS = ["freiburg-101", "belgioioso"]
NO_RETURN = 81.0
STEP = math.radians(0.5)


def scans_in(log):
    with gzip.open(log, "rt") as lines:
        rows = [line.split() for line in lines if line.startswith("FLASER")]
    return [np.array(row[2 : 2 + int(row[1])], np.float32) for row in rows]


def expected_sectors(ranges):
    """In whole numbers: beam i is 360 - i half-degrees from the left."""
    sectors = [8.0] * 11
    for beam, reading in enumerate(ranges.tolist()):
        sector = min(10, (360 - beam) * 11 // 360)
        sectors[sector] = min(sectors[sector], reading)
    return sectors


def encodings(ranges):
    """Each as ranges, angle_min, angle_increment, range_min and range_max."""
    right = -math.pi / 2
    yield ranges, right, STEP, 0.01, 80.0
    yield ranges[::-1], right + STEP * (len(ranges) - 1), -STEP, 0.01, 80.0
    yield np.where(ranges > NO_RETURN, np.inf, ranges), right, STEP, 0.01, 80.0  # REP 117
    for no_return in (0, np.nan):
        yield np.where(ranges > NO_RETURN, no_return, ranges), right, STEP, 0.01, 80.0
    # rosaria2: range_min 0, and -1 for a beam that is ignored; here, ones that decide nothing.
    ignored = (np.arange(len(ranges)) % 9 == 0) & ~np.isin(ranges, expected_sectors(ranges))
    yield np.where(ignored, -1, ranges), right, STEP, 0.0, 32.0
    yield (
        np.pad(ranges, 90, constant_values=0.1)[: len(ranges) + 179],
        right - 90 * STEP,
        STEP,
        0.01,
        80.0,
    )
    circle = np.roll(np.pad(ranges, (0, 720 - len(ranges)), constant_values=0.1), -180)
    yield circle, 0.0, STEP, 0.01, 80.0


@pytest.mark.ros
@pytest.mark.parametrize("name", LOGS)
def test_every_scan_in_every_encoding_matches_an_independent_calculation(name):
    log = outside_file(f"{name}.carmen.gz")
    from ros_support import probing, processes_of
    from std_msgs.msg import Header

    from oa_rl_nodes import topics
    from oa_rl_nodes.base_node import KEPT
    from oa_rl_nodes.messages import scan_message

    scans, graph = scans_in(log), Graph(Plan(load_config(), View()))
    assert len(scans) > 250
    graph.add("laser_downsampler")
    with processes_of(graph), probing(graph.namespace) as probe:
        heard = probe.watch(topics.SECTORS, KEPT)
        publisher = probe.node.create_publisher(topics.SCAN.message_type, topics.SCAN.name, KEPT)
        for ranges in scans:
            for readings, first, step, *limits in encodings(ranges):
                heard.clear()
                publisher.publish(
                    scan_message(Header(), readings.astype(np.float32), first, step, limits)
                )
                wait_until(lambda: heard, every=0.0005)
                if (
                    len(readings) > 400 and len(ranges) == 360
                ):  # Its padding has a beam at 90 degrees.
                    assert list(heard[0][1].ranges) == pytest.approx(
                        expected_sectors(np.append(ranges, 0.1))
                    )
                else:
                    assert list(heard[0][1].ranges) == expected_sectors(ranges)


@pytest.mark.parametrize("no_return", [0, math.nan])
@pytest.mark.parametrize("name", LOGS)
def test_no_scan_is_called_blind_when_no_return_is_zero_or_nan(name, no_return):
    gate = SafetyGate(load_config(robot="pioneer3dx").robot, [])
    for ranges in scans_in(outside_file(f"{name}.carmen.gz")):
        rewritten = np.where(ranges > NO_RETURN, np.float32(no_return), ranges)
        gate.see(Scan(rewritten, -math.pi / 2, STEP, 0.01, 80.0))
        assert all(stop.cause.startswith("nothing from") for stop in gate.objections(0))


@pytest.mark.ros
def test_a_preset_s_mounting_reaches_the_sectors_and_open_space_is_no_fault():
    from ros_support import probing, processes_of
    from std_msgs.msg import Header

    from oa_rl_nodes import topics
    from oa_rl_nodes.messages import scan_message

    bumper = {"topic": "bumper", "type": "sensor_msgs/msg/Joy", "fields": ["buttons"]}
    driver = load_driver("rosaria2").with_changes(bumpers=[bumper], laser={"x": 0.15})
    graph = Graph(Plan(load_config(robot="pioneer3dx"), View(), driver=driver))
    graph.add("laser_downsampler")
    graph.add("safety_gate")
    ranges = np.zeros(361, np.float32)
    ranges[180] = 0.1
    with processes_of(graph), probing(graph.namespace) as probe:
        heard = probe.watch(topics.SECTORS)
        publisher = probe.node.create_publisher(topics.SCAN.message_type, topics.SCAN.name, 1)

        def publish():
            header = Header(stamp=probe.node.get_clock().now().to_msg())
            publisher.publish(scan_message(header, ranges, -math.pi / 2, STEP, (0.05, 8.0)))

        wait_until(lambda: publish() or (heard and publisher.get_subscription_count() == 2), 90)
        assert list(heard[-1][1].ranges) == pytest.approx([*[8] * 5, 0.23, *[8] * 5])
        wait_until(lambda: publish() or "from scan" not in probe.call("start").message)
        assert "laser" not in probe.call("start").message
        assert probe.call("clear_memory").success


@pytest.mark.ros
@pytest.mark.parametrize("scan_frame", ["laser_frame", "laser"])
def test_the_tf_tree_puts_the_scan_where_the_preset_says(scan_frame):
    from oa_rl_nodes.tf_broadcaster import fixed_transforms

    robot, mounting = load_config(robot="pioneer3dx").robot, LaserMounting(x=0.15, y=-0.1)
    links = fixed_transforms(robot, mounting, "odom", scan_frame)
    chain = [
        link.transform.translation for link in links if link.child_frame_id.startswith("laser")
    ]
    assert np.sum([(at.x, at.y, at.z) for at in chain], 0) == pytest.approx([0.15, -0.1, 0.3])
