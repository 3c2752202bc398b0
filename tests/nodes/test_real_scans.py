"""Scans that real Pioneers recorded, through the downsampler's own process.

The logs are from Radish, the Robotics Data Set Repository (Howard and Roy), and are not shipped.
"""

import gzip
import math

import numpy as np
import pytest
from support import outside_file, wait_until

from oa_rl.graph import Graph
from oa_rl.plans import Plan
from oa_rl_core.config.run import load_config
from oa_rl_core.simulation.interface import View

pytestmark = pytest.mark.ros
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


@pytest.mark.parametrize("name", ["freiburg-101", "belgioioso"])
def test_every_scan_in_every_encoding_matches_an_independent_calculation(name):
    log = outside_file(f"{name}.carmen.gz")
    from ros_support import probing, processes_of
    from std_msgs.msg import Header

    from oa_rl_nodes import topics
    from oa_rl_nodes.messages import scan_message
    from oa_rl_nodes.shell import KEPT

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
