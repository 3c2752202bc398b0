"""A navigator's graph in real time: goals, maps, masks and the doctor."""

import json
import math
import os
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import yaml
from navigation_support import WALLS, box
from navigator_bench import STAND_IN, navigator_bench
from support import OA_RL, run, wait_until

from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import Pose, turn_between
from oa_rl_core.worlds.clearance_grid import rasterise

pytestmark = [pytest.mark.ros, pytest.mark.realtime]
ISLAND = box(0, 0, 2, 1.6)  # With a corridor to each side.
BLOCKAGE = box(0.6, -1.4, 0.3, 1.2)
ROOM = {"obstacles": [*WALLS, ISLAND, BLOCKAGE], "starts": [[-2.6, 0.3]], "goal": {"at": [2, -1]}}


@pytest.mark.messages
class TestGoals:
    @pytest.fixture(scope="class")
    @classmethod
    def graph(cls):
        options = {"max_speed": 1.2, "progress_timeout": 5}
        with navigator_bench("jackal", "jackal", ROOM, has_map=False, **options) as bench:
            from oa_rl_nodes import topics
            from oa_rl_nodes.base_node import KEPT

            bench.maps = bench.probe.node.create_publisher(topics.MAP.message_type, "map", KEPT)
            bench.routes, bench.grids = map(bench.probe.watch, (topics.ROUTE, topics.GRID))
            bench.make_ready()
            yield bench

    @pytest.fixture
    def bench(self, graph):
        self.send_grid(graph.maps, ROOM["obstacles"])
        graph.go_to_start()
        return graph

    def send_grid(self, sender, obstacles, known_up_to_x=math.inf):
        from std_msgs.msg import Header

        from oa_rl_nodes.messages import grid_message

        solid, corner = rasterise(TaskConfig(world={"obstacles": obstacles}).world, 0.05)
        cells = 100 * solid[1:-1, 1:-1].astype(np.int8)
        cells = cells[:, corner.x + 0.05 * np.arange(cells.shape[1]) < known_up_to_x]
        cells[:, -5:] = -1
        corner = Pose(corner.x + 0.05, corner.y + 0.05, 0.0)
        sender.publish(grid_message(Header(frame_id="map"), cells, 0.05, corner))

    def assert_arrives(self, bench, x, y, heading=0.0):
        assert bench.ending()[1:] == ("arrived", "")
        assert math.dist(bench.pose[:2], (x, y)) < 0.25
        assert abs(turn_between(bench.pose, Pose(x, y, heading))) < 0.25

    def test_a_goal_in_the_map_while_the_localiser_jumps(self, bench):
        bench.probe.set_parameter(STAND_IN, "mislocated_by", 0.3)
        bench.drive(1.5, 1.4, -2.0)
        wait_until(lambda: bench.pose.x > -1.8, 20)
        bench.probe.set_parameter(STAND_IN, "mislocated_by", 0.0)
        self.assert_arrives(bench, 1.5, 1.4, -2.0)

    def test_a_goal_beyond_a_map_that_grows(self, bench):
        self.send_grid(bench.maps, ROOM["obstacles"], -1.5)
        bench.drive(2.3, 1.2)
        while bench.goal.state == "running":
            self.send_grid(bench.maps, ROOM["obstacles"], bench.pose.x + 1.2)
            time.sleep(0.5)
        self.assert_arrives(bench, 2.3, 1.2)

    def test_a_corridor_that_turns_out_to_be_blocked(self, bench):
        self.send_grid(bench.maps, [*WALLS, ISLAND])
        bench.routes.clear()
        bench.drive(2, -1.4)
        self.assert_arrives(bench, 2, -1.4)
        routes = [[pose.pose.position for pose in route.poses] for _, route in bench.routes]
        sides = [np.sign(p.y) for route in routes for p in route if abs(p.x - 0.6) < 0.15]
        assert (sides[0], sides[-1]) == (-1, 1)
        assert {0, 99, 100} < set(bench.grids[-1][1].data)

    def test_the_action_gives_feedback_and_is_replaced_cancelled_and_refused(self, bench):
        from action_msgs.msg import GoalStatus
        from nav2_msgs.action import NavigateToPose
        from rclpy.action import ActionClient

        client, feedback = ActionClient(bench.probe.node, NavigateToPose, "navigate_to_pose"), []
        assert client.wait_for_server(10)
        time.sleep(0.5)  # For the server to discover the client too.

        def answer(future):
            wait_until(future.done, 30)
            return future.result()

        def send(*place, **more):
            goal = NavigateToPose.Goal(pose=bench.goal_message(*place, **more))
            return answer(client.send_goal_async(goal, lambda it: feedback.append(it.feedback)))

        first = send(2.5, 1.3)
        wait_until(lambda: feedback, 10)
        assert 5 < feedback[0].distance_remaining < 7
        assert feedback[0].current_pose.pose.position.x == pytest.approx(-2.6, abs=0.5)
        second = send(2.5, 0)
        assert answer(first.get_result_async()).status == GoalStatus.STATUS_ABORTED
        time.sleep(0.5)
        second.cancel_goal_async()
        cancelled_at = time.time()
        assert answer(second.get_result_async()).status == GoalStatus.STATUS_CANCELED
        assert bench.halted_at() - cancelled_at < 0.25
        assert answer(send(-2.4, 1.2).get_result_async()).status == GoalStatus.STATUS_SUCCEEDED
        for place, frame, why in [
            ((0, 0), "map", "inside an obstacle"),
            ((1, 1), "moon", "give the goal in map"),
            ((math.nan, 1), "map", "not finite"),
        ]:
            failed = answer(send(*place, frame=frame).get_result_async())
            assert failed.status == GoalStatus.STATUS_ABORTED
            assert why in failed.result.error_msg

    def test_the_doctor_finds_the_topics_and_sends_no_command(self, bench):
        names = ["--namespace", bench.graph.namespace, "--robot", "jackal", "--seconds", 1.5]
        done = run([*OA_RL, "doctor", "--driver", "rosaria2", *names, "--json"])
        found = json.loads(done.stdout)
        assert done.returncode == 1
        assert found["preset"] == {
            "extends": "rosaria2",
            "command": {"stamped": True},
            "odometry": "platform/odom/filtered",
            "laser": {"topic": "sensors/lidar2d_0/scan"},
        }
        assert "nothing from bumper_state" in found["blockers"]
        assert found["topics"][0]["rate"] == pytest.approx(40, rel=0.2)
        assert (found["laser"]["sweep_degrees"], found["laser"]["mounting"]["from"]) == (270, "TF")
        assert found["is_localised"]
        assert bench.gate.refusal == ""

    def test_a_keep_out_mask_bars_the_only_way_and_no_progress_ends_the_goal(self, bench):
        from oa_rl_nodes import topics
        from oa_rl_nodes.base_node import KEPT

        masks = bench.probe.node.create_publisher(
            topics.MAP.message_type, topics.KEEP_OUT.name, KEPT
        )
        self.send_grid(masks, [box(-0.5, 1.4, 0.3, 1.3)])
        wait_until(masks.get_subscription_count)
        time.sleep(0.3)
        assert bench.send_goal(2.5, 1.3).state == "running"
        assert "no progress for 5 s: there is no way" in bench.ending().reason
        assert bench.pose.x < -0.9


def test_a_goal_by_odometry_alone_on_a_simulator_s_clock(monkeypatch):
    from rosgraph_msgs.msg import Clock

    from oa_rl_nodes.messages import stamp_at

    monkeypatch.setenv("PYTHONPATH", without_messages())
    with navigator_bench("jackal", "jackal", ROOM, use_sim_time="true") as bench:
        clock, is_over = bench.probe.node.create_publisher(Clock, "/clock", 1), threading.Event()
        began, stamped_by_wall = time.monotonic_ns(), bench.goal_message

        def now():
            return stamp_at(time.monotonic_ns() - began)

        def keep_time():
            while not is_over.wait(0.01):
                clock.publish(Clock(clock=now()))

        def goal_message(*place, **more):
            (goal := stamped_by_wall(*place, **more)).header.stamp = now()
            return goal

        (keeper := threading.Thread(target=keep_time)).start()
        try:
            bench.goal_message = goal_message
            bench.drive(-2.0, 0.9, 0.8)
            assert bench.ending().state == "arrived"
            assert math.dist(bench.pose[:2], (-2.0, 0.9)) < 0.25
            assert bench.commands[-1][1].header.stamp.sec < 300
        finally:
            is_over.set()
            keeper.join()


def without_messages():
    """The path of a machine that has the wheels alone."""
    folders = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    return os.pathsep.join(folder for folder in folders if not Path(folder, "tf2_msgs").is_dir())


@pytest.mark.gazebo
def test_a_short_rehearsal_in_gazebo(tmp_path):
    world = ROOM | {"starts": [[-1.5, 0.9]], "goal": {"at": [-0.5, 1.4]}}
    (file := tmp_path / "room.yaml").write_text(yaml.safe_dump(world))
    options = ["--driver", "turtlebot4", "--world", file, "--episodes", 1, "--json"]
    done = run([*OA_RL, "rehearse", "navigate-turtlebot4", *options])
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert (result["goals"], result["contacts"]) == (1, 0), result
