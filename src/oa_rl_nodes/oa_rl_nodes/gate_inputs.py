"""Feed a gate from a robot's topics. The gate's node and the doctor both listen through these."""

import functools
from typing import Any

from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool

from oa_rl_core.config.driver import Bumper, Driver, LaserMounting
from oa_rl_core.config.robot import Robot
from oa_rl_core.errors import InputError
from oa_rl_core.navigation.gate import NavigatorGate
from oa_rl_core.perception.mounting import mounted
from oa_rl_core.safety.freshness import ODOMETRY, SCAN
from oa_rl_core.safety.latch import Latch, Stop
from oa_rl_nodes import messages, topics
from oa_rl_nodes.base_node import BaseNode
from oa_rl_nodes.driver_link import bumper_fault, bumper_topic
from oa_rl_nodes.frames import Frames


def note_heard(node: BaseNode, gate: Latch, name: str, message: Any) -> bool:
    """Return whether the message is a new one."""
    now = node.now()
    if hasattr(message, "header"):
        stamp = messages.nanoseconds_of(message.header.stamp)
        return gate.heard(name, stamp, node.age_of(message), now)
    return gate.heard(name, now, 0.0, now)


class StopInputs:
    """The bumpers and the emergency stops."""

    def __init__(self, node: BaseNode, gate: Latch, driver: Driver) -> None:
        self._node, self._gate = node, gate
        self.pressed_buttons: set[str] = set()
        for bumper in driver.bumpers:
            listen = node.listen if bumper.continual else node.listen_with_any_qos
            listen(bumper_topic(bumper), functools.partial(self._note_bumper, bumper))
        for name in filter(None, {topics.EMERGENCY_STOP.name, driver.emergency_stop}):
            button = topics.EMERGENCY_STOP._replace(name=name)
            node.listen_with_any_qos(button, functools.partial(self._note_button, name))

    def _note_bumper(self, bumper: Bumper, message: Any) -> None:
        if bumper.continual:
            note_heard(self._node, self._gate, bumper.topic, message)
        self._gate.set_fault(bumper.topic, bumper_fault(message, bumper))

    def _note_button(self, name: str, message: Bool) -> None:
        (self.pressed_buttons.add if message.data else self.pressed_buttons.discard)(name)
        fault = Stop("emergency stop", needs_start=True)
        self._gate.set_fault("emergency", fault if self.pressed_buttons else None)


class NavigationInputs:
    """The laser, its mounting and the odometry. `source` says where the mounting comes from."""

    def __init__(self, node: BaseNode, gate: NavigatorGate, robot: Robot, driver: Driver) -> None:
        self._node, self._gate, self._robot = node, gate, robot
        self._frames = Frames(node, robot, driver, localises=False)
        self.mounting: LaserMounting | None = None
        self.source = ""

    def listen(self, scan: str = topics.SCAN.name, odometry: str = topics.ODOMETRY.name) -> None:
        self._node.listen(topics.SCAN._replace(name=scan), self._see)
        self._node.listen(topics.ODOMETRY._replace(name=odometry), self._locate)

    def _see(self, message: LaserScan) -> None:
        node, gate = self._node, self._gate
        is_new = note_heard(node, gate, SCAN, message)
        try:
            mounting, self.source = self._frames.mounting(message)
        except InputError as error:
            gate.set_fault("mounting", Stop(str(error)))
            return
        gate.set_fault("mounting", None)
        if mounting != self.mounting:
            self.mounting, (x, y) = mounting, mounting.position_on(self._robot)
            gate.set_laser_position((x, y))
            node.say(
                f"laser: at x {x:g} and y {y:g} m, turned {mounting.yaw:.0f}°, from {self.source}"
            )
        if is_new:
            gate.see(mounted(message, mounting), messages.sweep_seconds(message), node.now())

    def _locate(self, odometry: Odometry) -> None:
        self._frames.note_odometry(odometry)
        if note_heard(self._node, self._gate, ODOMETRY, odometry):
            pose = messages.read_pose(odometry.pose.pose)
            self._gate.locate(pose, messages.read_velocity(odometry), self._node.now())
