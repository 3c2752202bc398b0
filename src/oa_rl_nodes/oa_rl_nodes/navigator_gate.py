"""proposed_cmd_vel, goal_status and the sensors -> the driver's command topic, gate_status

The navigate task's gate. A goal starts it, and after a fault so must the service `start`.
"""

import collections
import math
import time

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.qos import qos_profile_sensor_data

from oa_rl_core.geometry import STILL, Velocity
from oa_rl_core.navigation.gate import NavigatorGate
from oa_rl_core.navigation.warm_up import warm_up_gate
from oa_rl_core.safety.latch import Stop
from oa_rl_nodes import statuses, topics
from oa_rl_nodes.base_node import run_node
from oa_rl_nodes.driver_link import command_topic, read_command, reporters
from oa_rl_nodes.gate_inputs import NavigationInputs
from oa_rl_nodes.gate_node import GateNode

_TICK = 0.028  # Seconds. The rule is applied again at every second one.
_ECHO = 0.3  # Seconds after one of its own zeros, in which a zero may be that, or the watchdog's.
_OLDEST_GOAL = 0.5  # Seconds. An older request has waited in a queue, and is not obeyed.


class NavigatorGateNode(GateNode):
    gate: NavigatorGate

    def __init__(self) -> None:
        super().__init__()
        warm_up_gate(self.config)
        driver = self.preset
        self.gate = NavigatorGate(self.config, reporters(driver), driver.laser)
        self._own_commands: collections.deque[Velocity] = collections.deque(maxlen=50)
        NavigationInputs(self, self.gate, self.config.robot, driver).listen()
        self.listen(topics.GOAL_STATUS, self._follow_goal)
        for name in driver.joysticks:
            self.listen(command_topic(driver)._replace(name=name), self._give_way)
        self._hears_commands, self._sent_zero_at = False, math.inf
        self.connect(_TICK)

    def send(self, speed: float, turn_rate: float) -> None:
        if self.stops.pressed_buttons or not self.gate.is_yielding:
            self._own_commands.append((speed, turn_rate))
            self._sent_zero_at = self._sent_zero_at if speed or turn_rate else time.monotonic()
            super().send(speed, turn_rate)

    def status(self) -> statuses.GateStatus:
        return super().status()._replace(refusal=self.gate.refusal(self.now()))

    def readiness(self) -> str:
        return "ready: call start" if self.gate.refusal(self.now()) else "ready: send a goal"

    def check_graph(self) -> None:
        if not self._hears_commands and len(self.check.commanders()) > 1:
            self._hears_commands = True
            topic = command_topic(self.preset)
            self.create_subscription(
                topic.message_type, topic.name, self._note_command, qos_profile_sensor_data
            )
        super().check_graph()

    def _note_command(self, message: object) -> None:
        command = read_command(message)
        if command == STILL:  # As from a keyboard's stop key.
            is_foreign = not self.gate.stopped_by and time.monotonic() - self._sent_zero_at > _ECHO
        else:
            is_foreign = command not in self._own_commands
        if is_foreign:
            self._give_way(message)

    def _give_way(self, _: object) -> None:
        self.send(*STILL)  # Or the driver might keep a command of ours.
        self.gate.take_over(self.now())
        self.tick()

    def _follow_goal(self, report: DiagnosticArray) -> None:
        status = statuses.read_goal_status(report)
        if status.began_at != self.started_at:
            if status.state == statuses.RUNNING and self.age_of(report) < _OLDEST_GOAL:
                self.started_at = status.began_at
                self.gate.begin_goal(self.now())
                self.announce()
        elif status.state == statuses.FAULT:
            self.gate.stop(Stop(status.reason))
        elif status.state != statuses.RUNNING:
            self.gate.end_goal()
        self.tick()


def main() -> None:
    run_node(NavigatorGateNode)


if __name__ == "__main__":
    main()
