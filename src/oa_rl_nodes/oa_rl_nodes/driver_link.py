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
from oa_rl_core.geometry import Velocity
from oa_rl_core.safety.freshness import WATCHDOG
from oa_rl_core.safety.latch import Stop
from oa_rl_nodes.base_node import BaseNode
from oa_rl_nodes.messages import command_message
from oa_rl_nodes.topics import Topic

GATE = "safety_gate"
LONGEST_TIMEOUT = 1.0  # Seconds. Only the driver can stop the robot if the gate dies.
_ANSWER_LIFETIME = 3.0  # Seconds.


def message_type(name: str) -> Any:
    """Load a driver's own message type, such as `rosaria2/msg/BumperState`."""
    package, *_, short_name = name.split("/")
    try:
        return getattr(importlib.import_module(f"{package}.msg"), short_name)
    except (ImportError, AttributeError):
        raise InputError(f"driver: no type {name}; source the driver's workspace") from None


def bumper_topic(bumper: Bumper) -> Topic:
    kind = message_type(bumper.type)
    types = kind.get_fields_and_field_types()
    if missing := set(bumper.fields) - set(types):
        raise InputError(f"driver: {bumper.type} has no field {missing.pop()!r}")
    if any(("/" in types[field]) != bool(bumper.hazards) for field in bumper.fields):
        raise InputError(f"driver: {bumper.topic}: give hazards for a list of them, and only then")
    return Topic(bumper.topic, kind)


def bumper_fault(message: Any, bumper: Bumper) -> Stop | None:
    if bumper.hazards:
        kinds = [hazard.type for field in bumper.fields for hazard in getattr(message, field)]
        causes = [bumper.hazards[kind] for kind in kinds if kind in bumper.hazards]
    else:
        segments = np.concatenate([np.ravel(getattr(message, field)) for field in bumper.fields])
        if not len(segments):  # As the drivers publish for a robot that is set up without bumpers.
            return Stop(f"{bumper.topic} has no bumper segments")
        causes = ["a bumper is pressed"] if segments.any() else []
    return Stop(f"{causes[0]} ({bumper.topic})", True, needs_start=True) if causes else None


def reporters(driver: Driver) -> list[str]:
    """The inputs that must be heard continually, besides the laser and the odometry."""
    bumpers = [bumper.topic for bumper in driver.bumpers if bumper.continual]
    return [*bumpers, WATCHDOG] if driver.needs_watchdog else bumpers


def read_command(message: Any) -> Velocity:
    twist = getattr(message, "twist", message)
    return twist.linear.x, twist.angular.z


def command_topic(driver: Driver) -> Topic:
    return Topic(driver.command.topic, TwistStamped if driver.command.stamped else Twist)


class CommandSender:
    def __init__(self, node: BaseNode, driver: Driver) -> None:
        self._node, self._is_stamped = node, driver.command.stamped
        self._publisher = node.publisher_of(command_topic(driver))

    def send(self, speed: float, turn_rate: float) -> None:
        message = command_message(self._node.stamp(), speed, turn_rate)
        self._publisher.publish(message if self._is_stamped else message.twist)

    def send_last_stop(self) -> None:
        self.send(0.0, 0.0)
        self._publisher.wait_for_all_acked(Duration(seconds=0.5))


class DriverCheck:
    """It only asks and listens."""

    def __init__(self, node: BaseNode, driver: Driver) -> None:
        self._node, self._driver = node, driver
        self._topic = node.resolve_topic_name(driver.command.topic)
        self._timeout, self._answered_at = driver.command_timeout.seconds, 0.0
        if owner := driver.command_timeout.node:
            self._client = node.create_client(GetParameters, f"{owner}/get_parameters")
            self._question: Any = None
            node.create_timer(0.5, self._ask_for_timeout)

    def commanders(self) -> list[str]:
        """The nodes that can publish commands, apart from a watchdog."""
        names = (info.node_name for info in self._node.get_publishers_info_by_topic(self._topic))
        return sorted(name for name in names if name != WATCHDOG)

    def objection(self, most_commanders: float) -> str | None:
        """Return why this driver cannot be trusted with a command, or None if it can."""
        topic, kind = self._topic, command_topic(self._driver).message_type.__name__
        commanders = self.commanders()
        if len(commanders) > most_commanders or commanders.count(GATE) > 1:
            return f"more than one node publishes on {topic}: {', '.join(commanders)}"
        if not any(
            info.node_name not in (GATE, WATCHDOG) and info.topic_type.endswith(f"/{kind}")
            for info in self._node.get_subscriptions_info_by_topic(topic)
        ):
            return f"no driver listens for a {kind} on {topic}"
        for bumper in self._driver.bumpers:
            name = self._node.resolve_topic_name(bumper.topic)
            if not (bumper.continual or self._node.count_publishers(name)):
                return f"nothing publishes {name}"
        return None if self._driver.needs_watchdog else self._timeout_objection()

    def _timeout_objection(self) -> str | None:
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
