"""The gate's side of a driver: its command topic, its bumper types and its command time-out."""

import importlib
import time
from typing import Any

import numpy as np
from geometry_msgs.msg import Twist, TwistStamped
from rcl_interfaces.srv import GetParameters
from rclpy.duration import Duration

from oa_rl_core.config.driver import Bumper, Driver
from oa_rl_core.errors import InputError
from oa_rl_core.safety.gate import Stop
from oa_rl_nodes.base_node import BaseNode
from oa_rl_nodes.messages import command_message
from oa_rl_nodes.topics import Topic

LONGEST_TIMEOUT = 1.0  # Seconds. Only the driver can stop the robot if the gate dies.
_ANSWER_LIFETIME = 3.0  # Seconds.


def bumper_topic(bumper: Bumper) -> Topic:
    """Load the driver's own message type, by its name."""
    package, _, name = bumper.type.split("/")
    try:
        message_type = getattr(importlib.import_module(f"{package}.msg"), name)
    except (ImportError, AttributeError):
        raise InputError(f"driver: no type {bumper.type}; source the driver's workspace") from None
    if missing := set(bumper.fields) - set(message_type.get_fields_and_field_types()):
        raise InputError(f"driver: {bumper.type} has no field {missing.pop()!r}")
    return Topic(bumper.topic, message_type)


def bumper_fault(message: Any, bumper: Bumper) -> Stop | None:
    segments = np.concatenate([np.ravel(getattr(message, field)) for field in bumper.fields])
    if not len(segments):  # As the drivers publish for a robot that is set up without bumpers.
        return Stop(f"{bumper.topic} has no bumper segments")
    return Stop(f"a bumper is pressed ({bumper.topic})", True) if segments.any() else None


def command_topic(driver: Driver) -> Topic:
    return Topic(driver.command.topic, TwistStamped if driver.command.stamped else Twist)


class DriverLink:
    def __init__(self, node: BaseNode, driver: Driver) -> None:
        self._node, self._driver = node, driver
        self._publisher = node.publisher_of(command_topic(driver))
        self._timeout, self._answered_at = driver.command_timeout.seconds, 0.0
        if owner := driver.command_timeout.node:
            self._client = node.create_client(GetParameters, f"{owner}/get_parameters")
            self._question: Any = None
            node.create_timer(0.5, self._ask_for_timeout)

    def send(self, speed: float, turn_rate: float) -> None:
        message = command_message(self._node.get_clock().now().to_msg(), speed, turn_rate)
        self._publisher.publish(message if self._driver.command.stamped else message.twist)

    def send_last_stop(self) -> None:
        self.send(0.0, 0.0)
        self._publisher.wait_for_all_acked(Duration(seconds=0.5))

    def objection(self) -> str | None:
        """Return why this driver cannot be trusted with a command, or None if it can."""
        topic, kind = self._publisher.topic_name, self._publisher.msg_type.__name__
        publishers = [info.node_name for info in self._node.get_publishers_info_by_topic(topic)]
        if len(publishers) > 1:
            return f"more than one node publishes on {topic}: {', '.join(sorted(publishers))}"
        if not self._publisher.get_subscription_count():
            return f"no driver listens for a {kind} on {topic}"
        source = self._driver.command_timeout
        is_outdated = source.node and time.monotonic() - self._answered_at > _ANSWER_LIFETIME
        if self._timeout is None or is_outdated:
            return f"cannot read the command time-out, {source.parameter_ms} of node {source.node}"
        if not 0 < self._timeout <= LONGEST_TIMEOUT:
            return (
                f"the driver's command time-out is {self._timeout:g} s; "
                f"set it above 0 and to at most {LONGEST_TIMEOUT:g} s"
            )
        return None

    def _ask_for_timeout(self) -> None:
        if self._question and not self._question.done():
            self._client.remove_pending_request(self._question)
        if self._client.service_is_ready():
            names = [self._driver.command_timeout.parameter_ms]
            self._question = self._client.call_async(GetParameters.Request(names=names))
            self._question.add_done_callback(self._note_timeout)

    def _note_timeout(self, question: Any) -> None:
        values = [value for value in question.result().values if value.type]
        milliseconds = (values[0].integer_value or values[0].double_value) if values else None
        self._timeout = None if milliseconds is None else milliseconds / 1000
        self._answered_at = time.monotonic()
