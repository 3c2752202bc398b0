"""A navigator's graph against the stand-in driver, with a probe that acts as its operator."""

import contextlib
import math
import time

from robot_bench import Bench
from support import wait_until

from oa_rl.deployment import plan_rehearsal
from oa_rl.graph import rehearsal_graph
from oa_rl_core.geometry import Pose

STAND_IN = "stand_in_driver"


class NavigatorBench(Bench):
    def __init__(self, graph, processes, probe, driver):
        from geometry_msgs.msg import PoseStamped

        from oa_rl_nodes import topics
        from oa_rl_nodes.base_node import RELIABLE
        from oa_rl_nodes.stand_in_driver import NEXT_EPISODE, TRUE_CONTACT, TRUE_POSE

        super().__init__(graph, processes, probe, driver)
        self.goals = probe.watch(topics.GOAL_STATUS, RELIABLE)
        self.poses, self.contacts = probe.watch(TRUE_POSE), probe.watch(TRUE_CONTACT)
        self.inputs["watchdog"] = probe.watch(topics.WATCHDOG_STATUS)
        self._goal = probe.node.create_publisher(PoseStamped, "goal_pose", 1)
        self._episode = probe.node.create_publisher(NEXT_EPISODE.message_type, NEXT_EPISODE.name, 1)

    @property
    def gate(self):
        from oa_rl_nodes.statuses import read_gate_status

        return read_gate_status(self.statuses[-1][1])

    @property
    def goal(self):
        from oa_rl_nodes.statuses import GoalStatus, read_goal_status

        return read_goal_status(self.goals[-1][1]) if self.goals else GoalStatus(0, "none")

    @property
    def pose(self):
        from oa_rl_nodes.messages import read_pose

        return read_pose(self.poses[-1][1].pose.pose)

    def goal_message(self, x, y, heading=0.0, frame="map"):
        from std_msgs.msg import Header

        from oa_rl_nodes.messages import pose_message

        header = Header(stamp=self.probe.node.get_clock().now().to_msg(), frame_id=frame)
        return pose_message(header, Pose(float(x), float(y), heading))

    def send_goal(self, *place, **more):
        """Return the agent's first answer, or None if a restarted one has not been found yet."""
        earlier, deadline = self.goal.began_at, time.time() + 0.5
        self._goal.publish(self.goal_message(*place, **more))
        wait_until(lambda: self.goal.began_at != earlier or time.time() > deadline, every=0.01)
        return self.goal if self.goal.began_at != earlier else None

    def make_ready(self):
        def is_ready():
            is_current = self.statuses and self.statuses[-1][0] > asked
            if is_current and self.gate.refusal.endswith("call start"):
                self.probe.call("start")
            return is_current and not self.gate.refusal and self._goal.get_subscription_count()

        asked = time.time()
        wait_until(is_ready, 90)

    def go_to_start(self):
        self.probe.call("stop")
        self._episode.publish(self._episode.msg_type(data=0))
        time.sleep(0.5)
        self.make_ready()

    def drive(self, x=60, y=0, heading=0.0):
        def is_driving():
            self.make_ready()
            began = time.time()
            if (answer := self.send_goal(x, y, heading)) and answer.state == "running":
                wait_until(lambda: len(self.moves(began)) > 3 or time.time() > began + 3)
            # The probe may find a restarted watchdog later than the gate does.
            beats = self.inputs["watchdog"]
            is_watched = "watchdog" not in self.processes or (beats and beats[-1][0] > began)
            return self.goal.state == "running" and len(self.moves(began)) > 3 and is_watched

        wait_until(is_driving, 60)

    def ending(self):
        wait_until(lambda: self.goal.state != "running", 90)
        assert all(contact.range == math.inf for _, contact in self.contacts)
        return self.goal


@contextlib.contextmanager
def navigator_bench(robot, driver, world, has_map=True, **options):
    from ros_support import probing, processes_of

    given = {"policy": f"navigate-{robot}", "driver": driver, "world": world, "sim": "embedded"}
    plan = plan_rehearsal(given | options)
    graph = rehearsal_graph(plan, results=None)
    graph.nodes.pop()
    graph.add(STAND_IN, "oa_rl.navigation_stand_in", has_map=has_map)
    with processes_of(graph) as processes, probing(graph.namespace) as probe:
        yield NavigatorBench(graph, processes, probe, plan.driver)
