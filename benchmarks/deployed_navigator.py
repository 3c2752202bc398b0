"""The processor time and the latency of a deployed navigator, in the Willow map.

The nodes are processes of their own, as on a robot, and are heard over DDS. Every second a new
goal across the building makes the planner search the whole map.
"""

import itertools
import os
import time
from pathlib import Path

import numpy as np
import psutil
import rclpy
from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Header

from oa_rl.deployment import plan_rehearsal
from oa_rl.graph import rehearsal_graph
from oa_rl.processes import start_node
from oa_rl_core.geometry import Pose
from oa_rl_core.worlds.sampler import episode_world
from oa_rl_nodes import messages, statuses, topics
from oa_rl_nodes.base_node import RELIABLE
from oa_rl_nodes.driver_link import command_topic
from oa_rl_nodes.frames import HAS_TF
from oa_rl_nodes.middleware import configure_middleware

MAP = Path(os.environ.get("OA_RL_DATA", ""), "willow-2010-02-18-0.10.yaml")
SECONDS, SECONDS_FOR_A_GOAL = 90, 1.0
_PLANNING = 0.35  # Seconds after a goal, in which its search runs.


def main() -> None:
    if not (MAP.is_file() and HAS_TF):
        print(f"Left out: it needs tf2_msgs, and {MAP.name} in the folder that OA_RL_DATA names")
        return
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    world = {"map": MAP, "distance": [10, 30]}
    options = {"policy": "navigate-pioneer3dx", "driver": "pioneer_ros2", "sim": "embedded"}
    plan = plan_rehearsal(options | {"world": world})
    graph = rehearsal_graph(plan, results=None)
    processes = {node.name: start_node(node, graph.namespace) for node in graph.nodes}
    configure_middleware()
    rclpy.init()
    node = rclpy.create_node("probe", namespace=graph.namespace)
    heard: dict[str, list] = {}
    watched = topics.SCAN, topics.PROPOSED_COMMAND, topics.GATE_STATUS, command_topic(plan.driver)
    for topic in watched:
        kept, qos = heard.setdefault(topic.name, []), rclpy.qos.qos_profile_sensor_data
        node.create_subscription(topic.message_type, topic.name, kept.append, qos)
    sender = node.create_publisher(PoseStamped, topics.GOAL_POSE.name, RELIABLE)
    scans, proposals, reports, commands = heard.values()

    def listen(seconds: float) -> None:
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            rclpy.spin_once(node, timeout_sec=0.05)

    def stamps(received: list) -> np.ndarray:
        return np.array([messages.nanoseconds_of(one.header.stamp) for one in received]) / 1e9

    try:
        while not reports or statuses.read_gate_status(reports[-1]).refusal:
            listen(1)
        goals = [episode_world(plan.config, 0, number).goal.at for number in range(6)]
        ours = [psutil.Process(processes[name].pid) for name in ("safety_gate", "control_agent")]
        used, began, sent_at = [sum(one.cpu_times()[:2]) for one in ours], time.time(), []
        for x, y in itertools.islice(itertools.cycle(goals), round(SECONDS / SECONDS_FOR_A_GOAL)):
            header = Header(stamp=node.get_clock().now().to_msg(), frame_id="map")
            sender.publish(messages.pose_message(header, Pose(x, y, 0.0)))
            sent_at.append(time.time())
            listen(SECONDS_FOR_A_GOAL)
        elapsed = time.time() - began
        shares = [
            (sum(one.cpu_times()[:2]) - t) / elapsed for one, t in zip(ours, used, strict=True)
        ]
    finally:
        for process in processes.values():
            process.terminate()
            process.wait()
        graph.close()
        rclpy.shutdown()

    # From a scan's stamp to that of the gate's first command after the agent's answer to it.
    scanned, proposed, commanded = map(stamps, (scans, proposals, commands))
    scanned = scanned[(scanned > began + 0.2) & (scanned < began + elapsed - 0.5)]
    answered = commanded[np.searchsorted(commanded, proposed[np.searchsorted(proposed, scanned)])]
    milliseconds = 1000 * (answered - scanned)
    is_planning = scanned - np.array(sent_at)[np.searchsorted(sent_at, scanned) - 1] < _PLANNING
    print(
        f"Share of one core: gate {shares[0]:.1%}, agent {shares[1]:.1%}, in all {sum(shares):.1%}"
    )
    for name, sample in (("all", milliseconds), ("while planning", milliseconds[is_planning])):
        median, worst = np.percentile(sample, (50, 99))
        print(f"Scan to command, {name} ({len(sample)}): {median:.1f} ms; 99%: {worst:.1f} ms")


if __name__ == "__main__":
    main()
