"""What all nodes share: parameters, delivery, and how a node's process starts and ends."""

import functools
import gc
import signal
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions

from oa_rl_core.compile_cache import announce_compiling
from oa_rl_core.config.driver import Driver, load_driver
from oa_rl_core.config.run import RunConfig, load_config
from oa_rl_core.errors import OaRlError, RunError
from oa_rl_core.signals import STOP_SIGNALS, is_orphaned
from oa_rl_nodes.messages import nanoseconds_of
from oa_rl_nodes.middleware import configure_middleware
from oa_rl_nodes.topics import Kind, Topic


class StampJoiner:
    """Calls back with one message of each name, in that order, as soon as a stamp has them all."""

    def __init__(self, names: Sequence[str], callback: Callable[..., None]) -> None:
        self._names = names
        self._callback = callback
        self._pending: dict[int, dict[str, Any]] = {}

    def add(self, name: str, message: Any) -> None:
        stamp = nanoseconds_of(message.header.stamp)
        messages = self._pending.setdefault(stamp, {})
        messages[name] = message
        if len(messages) == len(self._names):
            self._pending = {key: held for key, held in self._pending.items() if key > stamp}
            self._callback(*(messages[name] for name in self._names))

    def missing(self) -> list[str]:
        """The names that the oldest unfinished stamp lacks."""
        oldest = self._pending[min(self._pending)] if self._pending else {}
        return [name for name in self._names if name not in oldest]


Value = TypeVar("Value")

# Kept for late joiners, so that in lock-step nodes start in any order and none waits for discovery.
KEPT = QoSProfile(
    depth=64, reliability=ReliabilityPolicy.RELIABLE, durability=DurabilityPolicy.TRANSIENT_LOCAL
)
RELIABLE = QoSProfile(depth=10, reliability=ReliabilityPolicy.RELIABLE)
NEWEST_ONLY = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
# Seconds within which other nodes find a new one, even if they miss its first announcements.
DISCOVERY_TIME = 4.0
_SIGNAL_LATENCY = 0.1  # Seconds. Python cannot handle a signal while rclpy waits.


class BaseNode(Node):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.is_done = False
        self.lockstep = self.setting(
            "lockstep", False, "Deliver every message, for a simulator; or only the newest."
        )
        self._patience = self.setting(
            "patience", 0.0, "Fail after this many seconds without a message; 0 waits for ever."
        )
        self._uses_sim_time = self.get_parameter("use_sim_time").value
        self._last_heard = time.monotonic()
        self._awaited: Callable[[], list[str]] = lambda: [s.topic_name for s in self.subscriptions]

    def setting(self, name: str, default: Value, description: str) -> Value:
        if self.has_parameter(name):
            return cast(Value, self.get_parameter(name).value)
        descriptor = ParameterDescriptor(description=description, read_only=True)
        return cast(Value, self.declare_parameter(name, default, descriptor).value)

    def run_config(self) -> RunConfig:
        return load_config(self.setting("config", "", "A run's YAML file; empty for the defaults."))

    def driver(self) -> Driver | None:
        preset = self.setting("driver", "", "A driver preset's name or file; empty in simulation.")
        return load_driver(preset) if preset else None

    def say(self, line: str) -> None:
        self.get_logger().info(line)

    def now(self) -> float:
        """In seconds, on a clock that nobody can set; or the simulator's, with `use_sim_time`."""
        clock = self.get_clock()
        return float(clock.now().nanoseconds / 1e9) if self._uses_sim_time else time.monotonic()

    def stamp(self) -> Any:
        return self.get_clock().now().to_msg()

    def age_of(self, message: Any) -> float:
        """Return a message's age in seconds, by the node's clock."""
        nanoseconds = self.get_clock().now().nanoseconds - nanoseconds_of(message.header.stamp)
        return float(nanoseconds) / 1e9

    def publisher_of(self, topic: Topic) -> Any:
        return self.create_publisher(topic.message_type, topic.name, self._qos(topic, RELIABLE))

    def sender(self, topic: Topic) -> Callable[[Any], None]:
        send: Callable[[Any], None] = self.publisher_of(topic).publish
        return send

    def listen(self, topic: Topic, callback: Callable[[Any], object]) -> None:
        def hear(message: Any) -> None:
            callback(message)
            self._last_heard = time.monotonic()

        qos = self._qos(topic, RELIABLE if topic.kind is Kind.EVENT else NEWEST_ONLY)
        self.create_subscription(topic.message_type, topic.name, hear, qos)

    def listen_with_any_qos(self, topic: Topic, callback: Callable[[Any], object]) -> None:
        """No single QoS matches best-effort, reliable and latched senders, so it uses all three."""
        quiet = SubscriptionEventCallbacks(use_default_callbacks=False)
        for qos in (NEWEST_ONLY, RELIABLE, KEPT):
            self.create_subscription(
                topic.message_type, topic.name, callback, qos, event_callbacks=quiet
            )

    def listen_together(self, topics: list[Topic], callback: Callable[..., None]) -> None:
        """Call back once for each stamp, with a message from each topic."""
        joiner = StampJoiner([topic.name for topic in topics], callback)
        self._awaited = joiner.missing
        for topic in topics:
            self.listen(topic, functools.partial(joiner.add, topic.name))

    def check_patience(self) -> None:
        if self._patience and time.monotonic() - self._last_heard > self._patience:
            raise RunError(f"nothing on {', '.join(self._awaited())} for {self._patience:.0f} s")

    def close(self) -> None:
        """Called once, however the node ends."""

    def _qos(self, topic: Topic, otherwise: QoSProfile) -> QoSProfile:
        is_kept = topic.kind is Kind.FIXED or (self.lockstep and topic.kind is not Kind.VIEW)
        return KEPT if is_kept else otherwise


def run_node(build: Callable[[], BaseNode], carries_images: bool = False) -> None:
    """Spin a node until it is done or is told to stop. A fault is one line and exit status 1."""
    stop_requests: list[int] = []
    for number in STOP_SIGNALS:
        signal.signal(number, lambda number, _: stop_requests.append(number))
    announce_compiling()
    configure_middleware(carries_images)
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    executor = SingleThreadedExecutor()
    try:
        node = build()
        try:
            executor.add_node(node)
            gc.freeze()  # A collection of all that the imports made would stall the node.
            while not (node.is_done or stop_requests or is_orphaned()):
                executor.spin_once(_SIGNAL_LATENCY)
                node.check_patience()
        finally:
            node.close()
            node.destroy_node()
    except (OaRlError, OSError) as error:
        sys.exit(f"error: {error}")
    finally:
        executor.shutdown()  # Left to the garbage collector, it can print a traceback.
        rclpy.shutdown()
        # Python drops its handlers as it exits, and a late signal would look like a crash.
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
