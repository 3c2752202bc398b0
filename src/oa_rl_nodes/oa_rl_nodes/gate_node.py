"""The part of the gate's node that both tasks share: the driver, the services and the status."""

import functools
import math
from abc import ABC, abstractmethod
from typing import Any

from geometry_msgs.msg import TwistStamped
from rclpy.clock import Clock, ClockType
from std_srvs.srv import Trigger

from oa_rl_core.errors import InputError
from oa_rl_core.safety.freshness import AGENT, WATCHDOG
from oa_rl_core.safety.latch import Latch, Stop
from oa_rl_nodes import messages, topics
from oa_rl_nodes.base_node import BaseNode
from oa_rl_nodes.driver_link import GATE, CommandSender, DriverCheck
from oa_rl_nodes.gate_inputs import StopInputs, note_heard
from oa_rl_nodes.statuses import GateStatus, gate_message

_SLOW_TICK = 0.2  # Seconds.


class GateNode(BaseNode, ABC):
    """A subclass sets `gate`, listens to its own inputs, and then calls `connect`."""

    gate: Latch

    def __init__(self) -> None:
        super().__init__(GATE)
        self.config, driver = self.run_config(), self.driver()
        if not driver:
            raise InputError("safety_gate: set the parameter driver")
        self.preset = driver
        self.started_at = self._cleared_at = 0
        self._logged: list[str] = []

    @abstractmethod
    def readiness(self) -> str:
        """What the log says of a stopped gate that has no objection."""

    def connect(self, tick: float) -> None:
        driver = self.preset
        self.commands, self.check = CommandSender(self, driver), DriverCheck(self, driver)
        self._announced = self.gate.stopped_by
        self._send_status = self.sender(topics.GATE_STATUS)
        self.listen(topics.PROPOSED_COMMAND, self.propose)
        if driver.needs_watchdog:
            self.listen(topics.WATCHDOG_STATUS, functools.partial(self.heard, WATCHDOG))
        self.stops = StopInputs(self, self.gate, driver)
        self.create_service(Trigger, "start", self._start)
        self.create_service(Trigger, "stop", self._stop)
        self.create_service(Trigger, "clear_memory", self._clear_memory)
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._tick_timer = self.create_timer(tick, self.tick, clock=steady)
        self.create_timer(_SLOW_TICK, self.check_graph, clock=steady)

    def close(self) -> None:
        self.gate.stop(Stop("shutdown"))
        self.commands.send_last_stop()
        self.announce()

    def tick(self) -> None:
        self.send(*self.gate.tick(self.now()))
        if self.gate.stopped_by != self._announced:
            self.announce()

    def send(self, speed: float, turn_rate: float) -> None:
        self.commands.send(speed, turn_rate)

    def propose(self, command: TwistStamped) -> None:
        if messages.nanoseconds_of(command.header.stamp) >= self.started_at:
            self.heard(AGENT, command)
            self.gate.propose(command.twist.linear.x, command.twist.angular.z)
            self.tick()
            self._tick_timer.reset()

    def heard(self, name: str, message: Any) -> bool:
        return note_heard(self, self.gate, name, message)

    def status(self) -> GateStatus:
        return GateStatus(self.started_at, self.gate.stopped_by, cleared_at=self._cleared_at)

    def announce(self) -> None:
        if self.gate.stopped_by != self._announced:
            self._announced = self.gate.stopped_by
            self.say(f"stopped: {self._announced.cause}" if self._announced else "started")
        self._send_status(gate_message(self.stamp(), self.status()))

    def check_graph(self) -> None:
        objection = self.graph_objection()
        self.gate.set_fault("graph", Stop(objection) if objection else None)
        self.announce()
        if self.gate.stopped_by:
            self.log_readiness()

    def log_readiness(self) -> None:
        causes = [stop.cause for stop in self.gate.objections(self.now())]
        line = f"not ready: {'; '.join(causes)}" if causes else self.readiness()
        # After its colon, a cause may hold a number that changes at every tick.
        gist = [cause.partition(":")[0] for cause in causes] or [line]
        if gist != self._logged:
            self.say(line)
            self._logged = gist

    def graph_objection(self) -> str | None:
        # A navigator gives way to other publishers of commands. The thesis's agent cannot.
        objection = self.check.objection(math.inf if self.config.navigates else 1)
        has_agent = self.count_publishers(topics.PROPOSED_COMMAND.name)
        return objection or (None if has_agent else "no agent is running")

    def note_start(self) -> None:
        """Called when the service has succeeded."""

    def _start(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self.check_graph()
        refusals = self.gate.start(self.now())
        response.success = not refusals
        response.message = "; ".join(stop.cause for stop in refusals) or "started"
        if refusals:
            self.get_logger().warning(f"refused to start: {response.message}")
        else:
            self.note_start()
            self.announce()
        return response

    def _stop(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self.gate.stop(Stop("the stop service was called", needs_start=True))
        self.tick()
        self.commands.send(0.0, 0.0)
        response.success, response.message = True, "stopped"
        return response

    def _clear_memory(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        response.success = self.gate.clear_memory()
        response.message = "cleared" if response.success else "stop the robot first"
        if response.success:
            self._cleared_at = self.get_clock().now().nanoseconds
        return response
