"""proposed_cmd_vel and the sensors -> the driver's command topic, gate_status

Offers the services `start`, `stop` and `clear_memory`. It begins stopped.
"""

import functools
import time
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from rclpy.clock import Clock, ClockType
from rclpy.event_handler import SubscriptionEventCallbacks
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from oa_rl_core.config.driver import Bumper
from oa_rl_core.errors import InputError
from oa_rl_core.perception.mounting import mounted
from oa_rl_core.safety.freshness import AGENT, CAMERA, ODOMETRY, SCAN, SECTORS
from oa_rl_core.safety.gate import SafetyGate, Stop
from oa_rl_core.task.rules import Outcome
from oa_rl_nodes import messages, topics
from oa_rl_nodes.base_node import KEPT, NEWEST_ONLY, RELIABLE, BaseNode, run_node
from oa_rl_nodes.driver_link import DriverLink, bumper_fault, bumper_topic

_TICK = 0.02  # Seconds.
_SLOW_TICK = 0.2  # Seconds.


class SafetyGateNode(BaseNode):
    def __init__(self) -> None:
        super().__init__("safety_gate")
        robot, driver = self.run_config().robot, self.driver()
        if not driver:
            raise InputError("safety_gate: set the parameter driver")
        self._mounting = driver.laser
        self.gate = SafetyGate(
            robot,
            [bumper.topic for bumper in driver.bumpers],
            driver.laser.open_ground,
            driver.laser.position_on(robot),
            driver.laser.thinnest_obstacle,
        )
        self._has_described_laser = False
        self._link = DriverLink(self, driver)
        self._started_at = 0
        self._announced = self.gate.stopped_by
        self._readiness = ""
        self._send_status = self.sender(topics.GATE_STATUS)

        self.listen(topics.SCAN, self.see)
        self.listen(topics.PROPOSED_COMMAND, self.propose)
        self.listen(topics.EPISODE_STATUS, self._follow_episode)
        # Sectors and strips carry their sensor's stamp, so they show that sensor and node work.
        self.listen(topics.SECTORS, functools.partial(self._heard, SECTORS))
        self.listen(topics.GOAL_STRIPS, functools.partial(self._heard, CAMERA))
        self.listen(topics.ODOMETRY, self._locate)
        for bumper in driver.bumpers:
            self.listen(bumper_topic(bumper), functools.partial(self._note_bumper, bumper))
        # No single QoS matches best-effort, reliable and latched buttons, so all three are used.
        quiet = SubscriptionEventCallbacks(use_default_callbacks=False)
        for qos in (NEWEST_ONLY, RELIABLE, KEPT):
            name = topics.EMERGENCY_STOP.name
            self.create_subscription(Bool, name, self._emergency_stop, qos, event_callbacks=quiet)

        self.create_service(Trigger, "start", self._start)
        self.create_service(Trigger, "stop", self._stop)
        self.create_service(Trigger, "clear_memory", self._clear_memory)
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(_TICK, self.tick, clock=steady)
        self.create_timer(_SLOW_TICK, self._check_graph, clock=steady)

    def close(self) -> None:
        self.gate.stop(Stop("shutdown"))
        self._link.send_last_stop()
        self._announce()

    def tick(self) -> None:
        self._link.send(*self.gate.tick(time.monotonic()))
        if self.gate.stopped_by != self._announced:
            self._announce()

    def see(self, message: LaserScan) -> None:
        if not self._heard(SCAN, message):
            return
        scan = mounted(message, self._mounting)
        self.gate.see(scan)
        if not self._has_described_laser and (description := self.gate.describe_laser(scan)):
            self.say(description)
            self._has_described_laser = True

    def propose(self, command: TwistStamped) -> None:
        if messages.nanoseconds_of(command.header.stamp) >= self._started_at:
            self._heard(AGENT, command)
            self.gate.propose(command.twist.linear.x, command.twist.angular.z)
            self.tick()

    def _heard(self, name: str, message: Any) -> bool:
        now = time.monotonic()
        if hasattr(message, "header"):
            stamp = messages.nanoseconds_of(message.header.stamp)
            return self.gate.heard(name, stamp, self.age_of(message), now)
        return self.gate.heard(name, now, 0.0, now)

    def _note_bumper(self, bumper: Bumper, message: Any) -> None:
        self._heard(bumper.topic, message)
        self.gate.set_fault(bumper.topic, bumper_fault(message, bumper))

    def _locate(self, odometry: Odometry) -> None:
        if self._heard(ODOMETRY, odometry):
            self.gate.locate(messages.read_pose(odometry.pose.pose), time.monotonic())

    def _emergency_stop(self, message: Bool) -> None:
        self.gate.set_fault("emergency", Stop("emergency stop") if message.data else None)

    def _follow_episode(self, report: DiagnosticArray) -> None:
        outcome = messages.read_status(report).outcome
        is_current = messages.nanoseconds_of(report.header.stamp) >= self._started_at
        if outcome != Outcome.RUNNING and is_current:
            self.gate.stop(Stop(outcome.label))

    def _check_graph(self) -> None:
        objection = self._link.objection()
        if not objection and not self.count_publishers(topics.PROPOSED_COMMAND.name):
            objection = "no agent is running"
        if not objection and not self.count_publishers(topics.EPISODE_STATUS.name):
            objection = "no supervisor is running"
        self.gate.set_fault("graph", Stop(objection) if objection else None)
        self._send_status(self._status())
        causes = [stop.cause.partition(":")[0] for stop in self.gate.objections(time.monotonic())]
        readiness = f"not ready: {'; '.join(causes)}" if causes else "ready: call start"
        if self.gate.stopped_by and readiness != self._readiness:
            self.say(readiness)
            self._readiness = readiness

    def _start(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._check_graph()
        refusals = self.gate.start(time.monotonic())
        response.success = not refusals
        response.message = "; ".join(stop.cause for stop in refusals) or "started"
        if refusals:
            self.get_logger().warning(f"refused to start: {response.message}")
        else:
            self._started_at = self.get_clock().now().nanoseconds
            self._announce()
        return response

    def _stop(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self.gate.stop(Stop("the stop service was called"))
        self.tick()
        response.success, response.message = True, "stopped"
        return response

    def _clear_memory(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        response.success = self.gate.clear_memory()
        response.message = "cleared" if response.success else "stop the robot first"
        return response

    def _status(self) -> DiagnosticArray:
        stamp = self.get_clock().now().to_msg()
        return messages.gate_message(stamp, self._started_at, self.gate.stopped_by)

    def _announce(self) -> None:
        self._announced = self.gate.stopped_by
        self._send_status(self._status())
        self.say(f"stopped: {self._announced.cause}" if self._announced else "started")


def main() -> None:
    run_node(SafetyGateNode)


if __name__ == "__main__":
    main()
