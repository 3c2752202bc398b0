"""The robot's graph as separate processes, in real time, against a stand-in driver."""

import contextlib
import json
import math
import signal
import time

import pytest
from support import OA_RL, ROOT, run, wait_until

from oa_rl.deployment import plan_deployment, plan_rehearsal
from oa_rl.graph import rehearsal_graph
from oa_rl.processes import start_node
from oa_rl_core.errors import InputError
from oa_rl_core.learning.policy import load_policy
from oa_rl_core.runs.tables import read_rows
from oa_rl_core.training.run import prepare_run

pytestmark = [pytest.mark.ros, pytest.mark.realtime]
NO_OBSTACLES = {"goal": {"at": [0, 0], "radius": 0.2}, "starts": [[-7, 0]]}


@pytest.fixture(scope="module")
def policy():
    """A SARSA policy for the `pioneer3dx` profile."""
    return ROOT / "tests/data/pioneer3dx.safetensors"


class Bench:
    def __init__(self, graph, processes, probe, driver):
        from oa_rl_nodes import topics
        from oa_rl_nodes.driver_link import command_topic

        self.graph, self.processes, self.probe = graph, processes, probe
        self.commands = probe.watch(command_topic(driver))
        self.statuses = probe.watch(topics.GATE_STATUS)
        self.episodes = probe.watch(topics.EPISODE_STATUS)
        self.inputs = {
            "scan": probe.watch(topics.SCAN),
            "sectors": probe.watch(topics.SECTORS),
            "camera": probe.watch(topics.GOAL_STRIPS),
            "odometry": probe.watch(topics.ODOMETRY),
            "agent": probe.watch(topics.PROPOSED_COMMAND),
        }
        from oa_rl_nodes.driver_link import bumper_topic

        self.inputs |= {
            bumper.topic: probe.watch(bumper_topic(bumper)) for bumper in driver.bumpers
        }

    def moves(self, since=0):
        return [
            at
            for at, command in self.commands
            if at > since and (command.twist.linear.x or command.twist.angular.z)
        ]

    def refusal(self):
        answer = self.probe.call("start")
        assert not answer.success
        return answer.message

    def drive(self):
        """Start until the robot moves: a node that was killed takes a while to come back."""

        def is_driving():
            self.probe.call("stop")
            began, has_started = time.time(), self.probe.call("start").success
            time.sleep(0.3)
            is_watched = self.episodes and self.episodes[-1][0] > began
            return has_started and is_watched and len(self.moves(began)) > 8

        wait_until(is_driving, 60)

    def cause(self):
        return self.statuses[-1][1].status[0].message

    def halted_at(self):
        """When the first zero after the last motion arrived."""
        wait_until(lambda: self.cause() != "driving" and self.commands[-1][0] > self.moves()[-1], 5)
        return next(at for at, _ in self.commands if at > self.moves()[-1])

    def last_stamp(self, name, before):
        stamps = [message.header.stamp for at, message in self.inputs[name] if at < before]
        return stamps[-1].sec + stamps[-1].nanosec / 1e9

    def restart(self, name):
        self.processes[name].wait()
        self.processes[name] = start_node(
            next(n for n in self.graph.nodes if n.name == name), self.graph.namespace
        )


@contextlib.contextmanager
def bench_for(plan):
    from ros_support import probing, processes_of

    graph = rehearsal_graph(plan, results=None)
    with processes_of(graph) as processes, probing(graph.namespace) as probe:
        yield Bench(graph, processes, probe, plan.driver)


class TestFaults:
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
            yield bench

    def test_the_robot_never_moves_before_a_start(self, bench):
        wait_until(
            lambda: (
                len(bench.inputs["camera"]) > 20
                and bench.probe.node.count_publishers("proposed_cmd_vel")
            )
        )
        assert len(bench.commands) > 20
        assert not bench.moves()
        assert bench.cause() != "driving"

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
            bench.restart(node) if how == signal.SIGKILL else bench.processes[node].send_signal(
                signal.SIGCONT
            )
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
        assert bench.halted_at() - pressed < 0.1
        assert bench.refusal() == bench.cause() == "emergency stop"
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
        time.sleep(1.2)
        assert "time-out is 50 s" in bench.refusal()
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
        assert first == last


def with_joy_bumpers(folder):
    bumpers = "bumpers: [{topic: bumper_state, type: sensor_msgs/msg/Joy, fields: [buttons]}]"
    (folder / "lab.yaml").write_text(
        f"{{extends: pioneer_ros2, laser: {{open_ground: true}}, {bumpers}}}"
    )
    return folder / "lab.yaml"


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


def test_deployment_refuses_before_anything_starts(policy, trained, tmp_path):
    lab = with_joy_bumpers(tmp_path)
    for options, message in [
        ({"policy": trained.policy, "driver": lab}, "another robot profile .'thesis'"),
        ({"policy": trained.policy, "driver": lab, "robot": "thesis"}, "simulation only"),
        ({"policy": policy}, "driver: give"),
        ({"policy": policy, "driver": lab, "out": "x"}, "add learn"),
        ({"policy": policy, "driver": lab, "namespace": "my robot"}, "namespace"),
    ]:
        with pytest.raises(InputError, match=message):
            plan_deployment(options, print)


def test_a_rehearsal_keeps_every_name_inside_its_namespace(policy, tmp_path):
    (tmp_path / "lab.yaml").write_text(
        "{extends: rosaria2, command: {topic: /cmd_vel}, odometry: /odom}"
    )
    plan = plan_rehearsal({"policy": policy, "driver": tmp_path / "lab.yaml", "sim": "embedded"})
    assert (plan.driver.command.topic, plan.driver.odometry) == ("cmd_vel", "odom")


@pytest.mark.gazebo
@pytest.mark.parametrize("driver", ["rosaria2", "pioneer_ros2"])
def test_a_short_rehearsal_in_gazebo(policy, driver):
    policy = {"rosaria2": "pioneer3dx", "pioneer_ros2": policy}[driver]
    options = ["--driver", driver, "--world", "thesis", "--episodes", 1, "--json"]
    done = run([*OA_RL, "rehearse", policy, *options])
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert (result["goals"], result["contacts"]) == (1, 0), result
