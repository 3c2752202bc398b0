import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oa_rl_core.geometry import Pose
from oa_rl_core.task.rules import Outcome

pytestmark = pytest.mark.ros


def over_the_wire(message):
    from rclpy.serialization import deserialize_message, serialize_message

    return deserialize_message(serialize_message(message), type(message))


@given(st.floats(-1e3, 1e3), st.floats(-3.14159, 3.14159).filter(lambda angle: abs(angle) > 1e-9))
def test_a_start_survives_its_message_exactly(x, heading):
    from geometry_msgs.msg import Pose as PoseMessage

    from oa_rl_nodes.messages import read_pose, write_pose

    start, message = Pose(x, -x / 3, float(np.float32(heading))), PoseMessage()
    write_pose(message, start)
    assert read_pose(over_the_wire(message)) == start


def test_status_strips_and_bumper_survive_their_messages():
    from std_msgs.msg import Header

    from oa_rl_nodes import messages as m

    status = m.Status(7, 31, Outcome.COLLISION, -1 / 3, Pose(math.e, -0.1, 2.5))
    assert m.read_status(over_the_wire(m.status_message(m.stamp_at(0), status))) == status
    for strip in (-1, 0, 10):
        assert m.read_strip(over_the_wire(m.strips_message(Header(), strip, 11))) == strip
    for bumped in (True, False):
        assert m.read_bumped(over_the_wire(m.bumper_message(Header(), bumped))) is bumped


def test_messages_are_joined_by_stamp_whatever_their_order():
    from oa_rl_nodes.base_node import StampJoiner
    from oa_rl_nodes.messages import command_message, stamp_at

    joined = []
    joiner = StampJoiner(
        ["a", "b"], lambda a, b: joined.append((a.twist.linear.x, b.twist.linear.x))
    )
    for name, stamp, value in [
        ("b", 1, 10.0),
        ("b", 2, 20.0),
        ("a", 1, 1.0),
        ("a", 2, 2.0),
        ("a", 3, 3.0),
    ]:
        joiner.add(name, command_message(stamp_at(stamp), value, 0.0))
    assert joined == [(1, 10), (2, 20)]
    assert joiner.missing() == ["b"]
