"""Messages from Gazebo's transport threads, handed over by their time stamps."""

import threading
from typing import Any

from oa_rl_gazebo.bindings import Bindings
from oa_rl_gazebo.robot_sdf import CONTACTS, IMAGE, SCAN

_QUIET = 0.25  # Seconds without a message, after which none is still on its way.
_TYPES = {
    SCAN: ("laserscan", "LaserScan"),
    IMAGE: ("image", "Image"),
    CONTACTS: ("contacts", "Contacts"),
}


def _stamp(message: Any) -> int:
    return int(message.header.stamp.sec * 10**9 + message.header.stamp.nsec)


class Inbox:
    """Keeps each topic's newest message, and the time of the last bump. Times are nanoseconds."""

    def __init__(self, gz: Bindings, has_camera: bool) -> None:
        self._sensors = (SCAN, IMAGE) if has_camera else (SCAN,)
        self.newest: dict[str, Any] = {}
        self.last_bump = -1
        self._arrival = threading.Condition()
        self._node = gz.transport.Node()
        for topic in (*self._sensors, CONTACTS):
            self._node.subscribe(
                gz.message(*_TYPES[topic]),
                topic,
                lambda message, topic=topic: self._receive(topic, message),
            )

    def missing(self, stamp: int, bumps_after: int, patience: float) -> list[str]:
        """Wait for every topic to reach `stamp`, and name those that did not."""

        def behind() -> list[str]:
            # A bump ends the wait for contacts: it can tip the robot and silence that sensor.
            awaited = self._sensors if self.last_bump > bumps_after else (*self._sensors, CONTACTS)
            return [t for t in awaited if t not in self.newest or _stamp(self.newest[t]) < stamp]

        with self._arrival:
            self._arrival.wait_for(lambda: not behind(), patience)
            return behind()

    def close(self) -> None:
        """Gazebo shuts down holding the GIL, and hangs if a callback is waiting for it."""
        self._wait_for_quiet()
        for topic in (*self._sensors, CONTACTS):
            self._node.unsubscribe(topic)
        self._wait_for_quiet()

    def _wait_for_quiet(self) -> None:
        with self._arrival:
            while self._arrival.wait(_QUIET):
                pass

    def _receive(self, topic: str, message: Any) -> None:
        with self._arrival:
            self.newest[topic] = message
            if topic == CONTACTS and any(
                "bumper" in contact.collision1.name + contact.collision2.name
                for contact in message.contact
            ):
                self.last_bump = _stamp(message)
            self._arrival.notify()
