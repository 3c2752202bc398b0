"""A navigator's graph in real time: each sensor and node fails in turn."""

import signal
import time

import pytest
from navigation_support import box
from navigator_bench import STAND_IN, navigator_bench
from support import wait_until

pytestmark = [pytest.mark.ros, pytest.mark.realtime, pytest.mark.deadlines, pytest.mark.messages]
CORRIDOR = {
    "obstacles": [box(32, 1.2, 70, 0.1), box(32, -1.2, 70, 0.1)],
    "starts": [[0, 0]],
    "goal": {"at": [60, 0]},
}
# The Burger's driver has no time-out. This one has a TurtleBot 4's hazards and a bumper as well.
PRESET = """
extends: turtlebot3
joysticks: [joy_vel]
bumpers:
  - {topic: bumper_state, type: rosaria2/msg/BumperState, fields: [front_bumpers]}
  - topic: hazard_detection
    type: irobot_create_msgs/msg/HazardDetectionVector
    fields: [detections]
    hazards: {2: a cliff is detected}
    continual: false
"""


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    (preset := tmp_path_factory.mktemp("preset") / "lab.yaml").write_text(PRESET)
    with navigator_bench("turtlebot3_burger", preset, CORRIDOR) as bench:
        yield bench


def assert_latched(bench, cause):
    assert cause in bench.ending().reason
    wait_until(lambda: bench.gate.refusal.endswith("call start"), 60)
    refused_at = time.time()
    assert wait_until(lambda: bench.send_goal(60, 0), 60).state == "failed"
    assert not bench.moves(refused_at)


def test_a_goal_that_was_waiting_for_the_launch_never_starts_the_robot(bench):
    from builtin_interfaces.msg import Time
    from geometry_msgs.msg import PoseStamped

    from oa_rl_nodes.base_node import KEPT

    sender = bench.probe.node.create_publisher(PoseStamped, "goal_pose", KEPT)
    sender.publish(stamped := bench.goal_message(5, 0))
    (unstamped := bench.goal_message(6, 0)).header.stamp = Time()

    def is_ready():
        sender.publish(unstamped)
        return bench.statuses and not bench.gate.refusal

    wait_until(is_ready, 90)
    for goal in (stamped, unstamped):
        sender.publish(goal)
        time.sleep(0.3)
    bench.probe.node.destroy_publisher(sender)
    assert "before the robot was ready" in bench.goal.reason
    assert len(bench.commands) > 20
    assert not bench.moves()


@pytest.mark.parametrize("how", ["silent", "frozen"])
@pytest.mark.parametrize(
    ("topic", "name", "deadline"),
    [("scan", "scan", 0.5), ("odom", "odometry", 0.5), ("bumper_state", "bumper_state", 0.5)],
)
def test_a_sensor_that_dies_or_freezes(bench, topic, name, deadline, how):
    bench.drive()
    bench.probe.set_parameter(STAND_IN, how, topic)
    try:
        halted = bench.halted_at()
    finally:
        bench.probe.set_parameter(STAND_IN, how, "")
    assert halted - bench.last_stamp(name, halted) - deadline < 0.1
    assert_latched(bench, f"{name} is stale")


@pytest.mark.parametrize("how", ["silent", "frozen"])
def test_a_localiser_that_dies_or_freezes(bench, how):
    bench.drive()
    bench.probe.set_parameter(STAND_IN, how, "tf")
    lost_at = time.time()
    try:
        assert bench.halted_at() - lost_at - 1.0 < 0.1
    finally:
        bench.probe.set_parameter(STAND_IN, how, "")
    assert_latched(bench, "TF is lost")


@pytest.mark.parametrize("how", [signal.SIGSTOP, signal.SIGKILL], ids=["frozen", "killed"])
@pytest.mark.parametrize(
    ("node", "name", "deadline"), [("control_agent", "agent", 0.4), ("watchdog", "watchdog", 0.5)]
)
def test_a_node_that_dies_or_freezes(bench, node, name, deadline, how):
    bench.drive()
    bench.processes[node].send_signal(how)
    try:
        halted = bench.halted_at()
        assert f"{name} is stale" in bench.cause()
    finally:
        bench.restart(node) if how == signal.SIGKILL else bench.processes[node].send_signal(
            signal.SIGCONT
        )
    assert halted - bench.last_stamp(name, halted) - deadline < 0.1
    wait_until(lambda: bench.gate.refusal.endswith("call start"), 60)
    assert not bench.moves(halted)


@pytest.mark.parametrize("how", [signal.SIGSTOP, signal.SIGKILL], ids=["frozen", "killed"])
def test_the_watchdog_stops_the_robot_for_a_gate_that_dies_or_freezes(bench, how):
    bench.drive()
    bench.processes["safety_gate"].send_signal(how)
    try:
        assert "the gate does not answer" in bench.ending().reason
        last_move, stood_at = bench.moves()[-1], bench.pose
        assert next(at for at, _ in bench.commands if at > last_move) - last_move - 0.5 < 0.1
        time.sleep(0.3)
        assert bench.pose == stood_at
    finally:
        bench.restart("safety_gate") if how == signal.SIGKILL else bench.processes[
            "safety_gate"
        ].send_signal(signal.SIGCONT)
    bench.make_ready()
    assert bench.moves()[-1] == last_move


@pytest.mark.parametrize("cause", ["emergency stop", "a cliff is detected"])
def test_an_emergency_stop_and_a_cliff_latch(bench, cause):
    from irobot_create_msgs.msg import HazardDetection, HazardDetectionVector
    from std_msgs.msg import Bool

    from oa_rl_nodes.base_node import KEPT

    hazards = [HazardDetectionVector(detections=[HazardDetection(type=kind)]) for kind in (2, 0)]
    topic, (fault, clear) = {
        "emergency stop": ("emergency_stop", (Bool(data=True), Bool(data=False))),
        "a cliff is detected": ("hazard_detection", hazards),
    }[cause]
    sender = bench.probe.node.create_publisher(type(fault), topic, KEPT)
    wait_until(lambda: sender.get_subscription_count() >= 3)
    bench.drive()
    sender.publish(fault)
    sent_at = time.time()
    try:
        assert bench.halted_at() - sent_at < 0.1
        assert cause in bench.refusal()
    finally:
        sender.publish(clear)
    assert_latched(bench, cause)
    bench.probe.node.destroy_publisher(sender)


@pytest.mark.parametrize(
    ("topic", "speed"), [("cmd_vel", -0.0123), ("cmd_vel", 0.0), ("joy_vel", 0.0)]
)
def test_a_joystick_takes_over_and_the_next_goal_takes_back(bench, topic, speed):
    from oa_rl_nodes.messages import command_message

    command = command_message(bench.probe.node.get_clock().now().to_msg(), speed, 0.0)
    joystick = bench.probe.node.create_publisher(type(command), topic, 1)
    bench.drive()
    time.sleep(0.5)
    assert bench.goal.state == "running"
    for _ in range(6):
        joystick.publish(command)
        time.sleep(0.1)
    assert "joystick" in bench.ending().reason
    others = [c for at, c in bench.commands if at > time.time() - 0.35 and c != command]
    assert all(not c.twist.linear.x for c in others)
    assert not (speed and others)  # The watchdog sends zeros only once nothing moves the robot.
    assert not bench.gate.stop.needs_start
    bench.drive()
    bench.probe.node.destroy_publisher(joystick)
