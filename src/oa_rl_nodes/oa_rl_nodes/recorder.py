"""Write the graph's topics to an MCAP bag."""

import functools
import time
from types import SimpleNamespace
from typing import Any

from geometry_msgs.msg import TransformStamped
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rosbags.interfaces import (
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from oa_rl_nodes import topics
from oa_rl_nodes.base_node import BaseNode, run_node
from oa_rl_nodes.tf_broadcaster import FIXED, follow_tree
from oa_rl_nodes.topics import Kind

# A bag plays back in a namespace where no robot listens.
REPLAY_NAMESPACE = "/oa_rl/replay"
_TF_TYPE = "tf2_msgs/msg/TFMessage"
_RECORDED = (
    *(topics.SCAN, topics.ODOMETRY, topics.SECTORS, topics.GOAL_STRIPS, topics.EPISODE_STATUS),
    *(topics.GOAL_IMAGE, topics.Q_VALUES, topics.MARKERS, topics.PATH),
    *(topics.WORLD, topics.ROBOT_DESCRIPTION),
)
_IN_SIMULATION = (topics.BUMPER, topics.COMMAND, topics.RESET_POSE)
_ON_A_ROBOT = (topics.PROPOSED_COMMAND, topics.GATE_STATUS, topics.GOAL_POSITION)
_NAVIGATING = (topics.GOAL_STATUS, topics.MAP, topics.ROUTE, topics.GRID, topics.MOVING)


def _offered(is_fixed: bool) -> Qos:
    unlimited = QosTime(0, 0)
    durability = QosDurability.TRANSIENT_LOCAL if is_fixed else QosDurability.VOLATILE
    delivery = QosHistory.KEEP_LAST, 10, QosReliability.RELIABLE, durability
    return Qos(*delivery, unlimited, unlimited, QosLiveliness.AUTOMATIC, unlimited, False)


class Recorder(BaseNode):
    def __init__(self) -> None:
        super().__init__("recorder")
        own = _ON_A_ROBOT if self.driver() else _IN_SIMULATION
        self._types = get_typestore(Stores.ROS2_JAZZY)
        self._connections: dict[str, Any] = {}
        folder = self.setting("bag", "bag", "The bag's folder, which must not exist.")
        self._bag = Writer(folder, version=8, storage_plugin=StoragePlugin.MCAP)
        self._bag.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        self._bag.open()
        # The gate's command is not recorded: the gate would take this subscriber for a driver.
        for topic in (*_RECORDED, *own, *_NAVIGATING * self.run_config().navigates):
            kind, is_fixed = topic.message_type, topic.kind is Kind.FIXED
            qos = QoSProfile(depth=1000, reliability=ReliabilityPolicy.RELIABLE)
            if is_fixed or (self.lockstep and topic.kind is not Kind.VIEW):
                qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
            elif topic.kind is Kind.READING:
                qos.reliability = ReliabilityPolicy.BEST_EFFORT
            type_name = f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"
            write = functools.partial(self._write, topic.name, type_name, is_fixed)
            self.create_subscription(kind, topic.name, write, qos, raw=True)
        follow_tree(self, self._write_transforms)

    def close(self) -> None:
        self._bag.close()

    def _write_transforms(self, topic: str, links: list[TransformStamped]) -> None:
        data = self._types.serialize_cdr(SimpleNamespace(transforms=links), _TF_TYPE)
        self._write(topic, _TF_TYPE, topic == FIXED, bytes(data))

    def _write(self, topic: str, type_name: str, is_fixed: bool, data: bytes) -> None:
        if topic not in self._connections:
            self._connections[topic] = self._bag.add_connection(
                f"{REPLAY_NAMESPACE}/{topic}",
                type_name,
                typestore=self._types,
                offered_qos_profiles=[_offered(is_fixed)],
            )
        self._bag.write(self._connections[topic], time.time_ns(), data)


def main() -> None:
    run_node(Recorder, carries_images=True)


if __name__ == "__main__":
    main()
