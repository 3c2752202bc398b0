"""The driver's command topic -> the same topic, watchdog_status

Gives a driver the command time-out that it lacks. Run it on the robot's own computer: from another
one it cannot stop the robot when that computer or the network fails.
"""

import time

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.clock import Clock, ClockType

from oa_rl_core.errors import InputError
from oa_rl_core.geometry import STILL
from oa_rl_core.safety.freshness import WATCHDOG
from oa_rl_nodes import topics
from oa_rl_nodes.base_node import DISCOVERY_TIME, BaseNode, run_node
from oa_rl_nodes.driver_link import GATE, CommandSender, command_topic, read_command
from oa_rl_nodes.statuses import report

TIMEOUT = 0.5  # Seconds.
_TICK, _HEARTBEAT = 0.05, 0.15
_STOPS_SENT = 10  # In case one is lost.


class Watchdog(BaseNode):
    def __init__(self) -> None:
        super().__init__(WATCHDOG)
        if not (driver := self.driver()):
            raise InputError("watchdog: set the parameter driver")
        self._commands, self._topic = CommandSender(self, driver), command_topic(driver)
        self._send_status = self.sender(topics.WATCHDOG_STATUS)
        self._moved_at, self._stops_left = time.monotonic(), _STOPS_SENT
        self._beat_at = self._moved_at + DISCOVERY_TIME  # Until then the driver may not hear it.
        self.listen(self._topic, self._note_command)
        self.create_timer(_TICK, self._tick, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def close(self) -> None:
        self._commands.send_last_stop()

    def _note_command(self, message: object) -> None:
        if read_command(message) != STILL:
            self._moved_at, self._stops_left = time.monotonic(), _STOPS_SENT

    def _tick(self) -> None:
        now = time.monotonic()
        if self._stops_left and now - self._moved_at > TIMEOUT:
            self._commands.send(*STILL)
            self._stops_left -= 1
        if now - self._beat_at > _HEARTBEAT:
            self._beat_at = now
            commanders = self.get_publishers_info_by_topic(
                self.resolve_topic_name(self._topic.name)
            )
            # A watchdog on some other topic must not satisfy the gate.
            if any(info.node_name == GATE for info in commanders):
                self._send_status(report(self.stamp(), WATCHDOG, DiagnosticStatus.OK, "watching"))


def main() -> None:
    run_node(Watchdog)


if __name__ == "__main__":
    main()
