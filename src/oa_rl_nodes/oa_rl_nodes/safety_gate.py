"""proposed_cmd_vel and the sensors -> the driver's command topic, gate_status

The thesis task's gate. It offers the services `start`, `stop` and `clear_memory`.
"""

import functools

from diagnostic_msgs.msg import DiagnosticArray
from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan

from oa_rl_core.perception.mounting import mounted
from oa_rl_core.safety.freshness import CAMERA, ODOMETRY, SCAN, SECTORS
from oa_rl_core.safety.gate import SafetyGate, Stop
from oa_rl_core.task.rules import Outcome
from oa_rl_nodes import messages, topics
from oa_rl_nodes.base_node import run_node
from oa_rl_nodes.driver_link import reporters
from oa_rl_nodes.gate_node import GateNode

_TICK = 0.02  # Seconds.


class SafetyGateNode(GateNode):
    gate: SafetyGate

    def __init__(self) -> None:
        super().__init__()
        robot, laser = self.config.robot, self.preset.laser
        self.gate = SafetyGate(
            robot,
            reporters(self.preset),
            laser.open_ground,
            laser.position_on(robot),
            laser.thinnest_obstacle,
        )
        self._has_described_laser = False
        self.listen(topics.SCAN, self.see)
        self.listen(topics.EPISODE_STATUS, self._follow_episode)
        # Sectors and strips carry their sensor's stamp, so they show that sensor and node work.
        self.listen(topics.SECTORS, functools.partial(self.heard, SECTORS))
        self.listen(topics.GOAL_STRIPS, functools.partial(self.heard, CAMERA))
        self.listen(topics.ODOMETRY, self._locate)
        self.connect(_TICK)

    def see(self, message: LaserScan) -> None:
        if not self.heard(SCAN, message):
            return
        scan = mounted(message, self.preset.laser)
        self.gate.see(scan)
        if not self._has_described_laser and (description := self.gate.describe_laser(scan)):
            self.say(description)
            self._has_described_laser = True

    def graph_objection(self) -> str | None:
        has_supervisor = self.count_publishers(topics.EPISODE_STATUS.name)
        return super().graph_objection() or (None if has_supervisor else "no supervisor is running")

    def readiness(self) -> str:
        return "ready: call start"

    def note_start(self) -> None:
        self.started_at = self.get_clock().now().nanoseconds

    def _locate(self, odometry: Odometry) -> None:
        if self.heard(ODOMETRY, odometry):
            self.gate.locate(messages.read_pose(odometry.pose.pose), self.now())

    def _follow_episode(self, report: DiagnosticArray) -> None:
        outcome = messages.read_status(report).outcome
        is_current = messages.nanoseconds_of(report.header.stamp) >= self.started_at
        if outcome != Outcome.RUNNING and is_current:
            self.gate.stop(Stop(outcome.label))


def main() -> None:
    run_node(SafetyGateNode)


if __name__ == "__main__":
    main()
