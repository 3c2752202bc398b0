"""From a scan and a 640x480 image to the gate's command, through the nodes' own callbacks.

The nodes share one process here, and each message is serialised between them, so the figure holds
all of the work and none of the waiting for the decision clock or the network.
"""

import os
import time
from array import array
from typing import Any

import cv2
import numpy as np
import rclpy
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from oa_rl.graph import Graph
from oa_rl.plans import Plan
from oa_rl_core.config.driver import Bumper, load_driver
from oa_rl_core.config.run import load_config
from oa_rl_core.geometry import Pose
from oa_rl_core.learning.sarsa.agent import SarsaAgent
from oa_rl_core.simulation.interface import View
from oa_rl_core.task.embedded import EmbeddedSimulator
from oa_rl_core.task.rules import Outcome
from oa_rl_nodes import messages, topics
from oa_rl_nodes.base_node import BaseNode
from oa_rl_nodes.control_agent import ControlAgent
from oa_rl_nodes.goal_detector import GoalDetector
from oa_rl_nodes.laser_downsampler import LaserDownsampler
from oa_rl_nodes.safety_gate import SafetyGateNode

SAMPLES = 2000


def main() -> None:
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    config = load_config(robot="pioneer3dx")
    bumper = Bumper(topic="bumper", type="std_msgs/msg/Bool", fields=("data",))
    driver = load_driver("rosaria2").with_changes(bumpers=[bumper], laser={"open_ground": True})
    graph = Graph(Plan(config, View(), driver=driver))
    policy = graph.file("policy.safetensors", "")
    policy.write_bytes(SarsaAgent(config).policy().to_bytes())
    graph.add("all", policy=policy)
    parameters = str(graph.nodes[0].parameters_file)
    arguments = (
        "-r",
        f"__ns:={graph.namespace}",
        "--params-file",
        parameters,
        "--log-level",
        "error",
    )
    rclpy.init(args=["--ros-args", *arguments])

    wire: dict[str, Any] = {}

    def carry(message: Any) -> Any:
        return deserialize_message(serialize_message(message), type(message))

    BaseNode.sender = lambda _, topic: lambda message: wire.update({topic.name: carry(message)})
    downsampler, detector = LaserDownsampler(), GoalDetector()
    agent, gate = ControlAgent(), SafetyGateNode()

    robot = config.robot.with_changes(
        camera=config.robot.camera.with_changes(columns=640, rows=480)
    )
    simulator, rng = EmbeddedSimulator(config.with_changes(robot=robot)), np.random.default_rng(0)
    seconds = []
    for episode in range(SAMPLES):
        pose = Pose(*config.world.starts[episode % 10], rng.uniform(-np.pi, np.pi))
        readings = simulator.reset(pose)
        noisy = cv2.add(readings.image, rng.integers(0, 12, readings.image.shape, np.uint8))
        header = Header(stamp=gate.get_clock().now().to_msg())
        data = array("B", cv2.cvtColor(noisy, cv2.COLOR_RGB2YUV_YUY2).tobytes())
        image = Image(
            header=header, width=640, height=480, step=1280, encoding="yuv422_yuy2", data=data
        )
        scan = messages.laser_message(header, readings.ranges, robot.laser)
        status = messages.Status(episode, 0, Outcome.RUNNING, 0.0, pose)
        report = messages.status_message(header.stamp, status)
        # A gate that has stopped checks no sweep, and it stops for a robot that does not move.
        gate.gate.stopped_by = None
        gate.gate.locate(Pose(float(episode), 0.0, 0.0), time.monotonic())

        began = time.perf_counter()
        gate.see(carry(scan))
        downsampler.downsample(carry(scan))
        detector.detect(carry(image))
        for topic in (topics.SECTORS, topics.GOAL_STRIPS):
            agent.note_reading(topic.name, wire[topic.name])
        agent.decide(wire[topics.SECTORS.name], wire[topics.GOAL_STRIPS.name], carry(report))
        for name in ("sectors", "camera", "odometry", "bumper"):
            gate.gate.heard(name, episode, 0.0, time.monotonic())
        gate.propose(wire[topics.PROPOSED_COMMAND.name])
        if not gate.gate.stopped_by:
            seconds.append(time.perf_counter() - began)
    if len(seconds) < 0.9 * SAMPLES:
        raise RuntimeError(f"the gate passed only {len(seconds)} of {SAMPLES} commands")
    median, slowest = np.percentile(seconds, [50, 99]) * 1000
    print(f"Readings to command: {median:.1f} ms median, {slowest:.1f} ms at the 99th percentile")
    rclpy.shutdown()
    graph.close()


if __name__ == "__main__":
    main()
