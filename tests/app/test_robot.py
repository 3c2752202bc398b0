"""The robot's graph as separate processes, in real time, against a stand-in driver."""

import functools
import json
import math
import signal
import time

import pytest
from robot_bench import bench_for
from support import OA_RL, ROOT, run, wait_until, with_joy_bumpers

from oa_rl.deployment import plan_deployment, plan_rehearsal
from oa_rl_core.learning.policy import load_policy
from oa_rl_core.runs.tables import read_rows
from oa_rl_core.training.run import prepare_run

pytestmark = [pytest.mark.ros, pytest.mark.realtime]
NO_OBSTACLES = {"goal": {"at": [0, 0], "radius": 0.2}, "starts": [[-7, 0]]}


@pytest.fixture(scope="module")
def policy():
    """A SARSA policy for the `pioneer3dx` profile."""
    return ROOT / "tests/data/pioneer3dx.safetensors"


@pytest.mark.deadlines
class TestFaults:
    """One graph serves all, in any order: each test leaves every node running."""

    @pytest.fixture(scope="class")
    @classmethod
    def bench(cls, policy):
        options = {
            "policy": policy,
            "driver": "pioneer_ros2",
            "sim": "embedded",
            "world": NO_OBSTACLES,
        }
        with bench_for(plan_rehearsal(options)) as bench:
            count_agents = functools.partial(bench.probe.node.count_publishers, "proposed_cmd_vel")
            wait_until(lambda: len(bench.inputs["camera"]) > 20 and count_agents())
            bench.before_any_start = len(bench.commands), bench.moves(), bench.cause()
            yield bench

    def test_the_robot_never_moves_before_a_start(self, bench):
        commands, moves, cause = bench.before_any_start
        assert commands > 20
        assert not moves
        assert cause != "driving"

    @pytest.mark.parametrize("how", ["silent", "frozen"])
    @pytest.mark.parametrize(
        ("topic", "name", "deadline"),
        [
            ("scan", "scan", 0.3),
            ("image", "camera", 0.5),
            ("odom", "odometry", 0.5),
            ("front_bumper", "front_bumper", 0.5),
            ("rear_bumper", "rear_bumper", 0.5),
        ],
    )
    def test_a_sensor_that_dies_or_freezes(self, bench, topic, name, deadline, how):
        bench.drive()
        bench.probe.set_parameter("aria", how, topic)
        try:
            halted = bench.halted_at()
            assert f"{name} is stale" in bench.cause()
            assert f"{name} is stale" in bench.refusal()
        finally:
            bench.probe.set_parameter("aria", how, "")
        lateness = halted - bench.last_stamp(name, halted) - deadline
        print(f"{topic} {how}: zero {1000 * lateness:.0f} ms after the deadline")
        assert lateness < 0.1

    @pytest.mark.parametrize("how", [signal.SIGSTOP, signal.SIGKILL], ids=["frozen", "killed"])
    @pytest.mark.parametrize(
        ("node", "name", "deadline"),
        [
            ("laser_downsampler", "sectors", 0.3),
            ("goal_detector", "camera", 0.5),
            ("control_agent", "agent", 0.75),
            ("robot_supervisor", "agent", 0.75),
        ],
    )
    def test_a_node_that_dies_or_freezes(self, bench, node, name, deadline, how):
        bench.drive()
        bench.processes[node].send_signal(how)
        try:
            halted = bench.halted_at()
            assert f"{name} is stale" in bench.cause()
        finally:
            if how == signal.SIGKILL:
                bench.restart(node)
            else:
                bench.processes[node].send_signal(signal.SIGCONT)
        lateness = halted - bench.last_stamp(name, halted) - deadline
        print(f"{node} {how.name}: zero {1000 * lateness:.0f} ms after the deadline")
        assert lateness < 0.1
        time.sleep(0.6)
        assert not bench.moves(halted)

    def test_the_emergency_stop_latches_and_ends_the_episode(self, bench):
        from rclpy.event_handler import PublisherEventCallbacks
        from std_msgs.msg import Bool

        quiet = PublisherEventCallbacks(use_default_callbacks=False)
        button = bench.probe.node.create_publisher(Bool, "emergency_stop", 1, event_callbacks=quiet)
        wait_until(button.get_subscription_count)
        bench.drive()
        button.publish(Bool(data=True))
        pressed = time.time()
        try:
            assert bench.halted_at() - pressed < 0.1
            assert bench.refusal() == bench.cause() == "emergency stop"
        finally:
            button.publish(Bool(data=False))
        time.sleep(0.7)
        assert not bench.moves(pressed + 0.1)
        assert bench.episodes[-1][1].status[0].message == "stopped"

    def test_a_command_that_is_not_finite(self, bench):
        from oa_rl_nodes import topics
        from oa_rl_nodes.messages import command_message

        node = bench.probe.node
        faulty = node.create_publisher(
            topics.PROPOSED_COMMAND.message_type, topics.PROPOSED_COMMAND.name, 1
        )
        bench.drive()
        faulty.publish(command_message(node.get_clock().now().to_msg(), math.nan, 0.0))
        bench.halted_at()
        node.destroy_publisher(faulty)
        assert bench.cause() == "the command is not finite"
        assert all(math.isfinite(command.twist.linear.x) for _, command in bench.commands)

    def test_preflight_refuses_a_second_commander_and_a_long_time_out(self, bench):
        from geometry_msgs.msg import TwistStamped

        bench.drive()
        rival = bench.probe.node.create_publisher(TwistStamped, "cmd_vel", 1)
        bench.halted_at()
        assert "more than one node publishes" in bench.refusal()
        bench.probe.node.destroy_publisher(rival)
        bench.probe.set_parameter("aria", "drive.velocity_timeout", 50_000)
        try:
            time.sleep(1.2)  # Asking for a start any sooner could be granted.
            assert "time-out is 50 s" in bench.refusal()
        finally:
            bench.probe.set_parameter("aria", "drive.velocity_timeout", 500)

    def test_a_frozen_gate_is_covered_by_the_driver_and_does_not_drive_on(self, bench):
        bench.drive()
        bench.processes["safety_gate"].send_signal(signal.SIGSTOP)
        time.sleep(2.2)
        first, last = (odometry.pose.pose for _, odometry in bench.inputs["odometry"][-2:])
        frozen_until = time.time()
        bench.processes["safety_gate"].send_signal(signal.SIGCONT)
        assert first == last
        bench.halted_at()
        assert not bench.moves(frozen_until)

    def test_shutdown_stops_the_robot_and_a_restarted_gate_begins_stopped(self, bench):
        bench.drive()
        bench.processes["safety_gate"].terminate()
        asked = time.time()
        assert bench.halted_at() - asked < 0.1
        assert bench.cause() == "shutdown"
        bench.restart("safety_gate")
        restarted = time.time()
        wait_until(lambda: sum(at > restarted for at, _ in bench.commands) > 50)
        assert not bench.moves(asked + 0.1)

    def test_a_killed_gate_is_covered_by_the_driver(self, bench):
        bench.drive()
        bench.processes["safety_gate"].kill()
        time.sleep(2.2)
        first, last = (odometry.pose.pose for _, odometry in bench.inputs["odometry"][-2:])
        bench.restart("safety_gate")
        assert first == last


def test_learning_on_the_robot_saves_to_a_new_run(policy, tmp_path):
    options = {
        "policy": policy,
        "driver": with_joy_bumpers(tmp_path),
        "learn": "true",
        "out": tmp_path / "run",
    }
    plan, namespace = plan_deployment(options, print)
    assert (namespace, plan.config.sim) == ("/", "robot")
    near = NO_OBSTACLES | {"starts": [[-1.6, 0]]}
    config = plan.config.with_changes(sim="embedded", world=near, episodes=1)
    plan = plan._replace(config=config, folder=prepare_run(config, tmp_path / "simulated"))
    with bench_for(plan) as bench:
        bench.drive()
        assert bench.processes["control_agent"].wait(60) == 0
        assert bench.cause() == "goal"
    assert [row["outcome"] for row in read_rows(plan.folder.episodes)] == ["goal"]
    before, after = (
        load_policy(file).tensors["output_bias"] for file in (policy, plan.folder.policy)
    )
    assert 0 < abs(after - before).max() < 0.05


@pytest.mark.gazebo
@pytest.mark.parametrize("driver", ["rosaria2", "pioneer_ros2"])
def test_a_short_rehearsal_in_gazebo(driver):
    options = ["--driver", driver, "--world", "thesis", "--episodes", 1, "--json"]
    done = run([*OA_RL, "rehearse", "pioneer3dx", *options])
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert (result["goals"], result["contacts"]) == (1, 0), result
