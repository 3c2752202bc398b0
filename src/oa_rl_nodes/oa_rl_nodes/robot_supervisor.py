"""gate_status, scan, goal_position, odom -> episode_status

Paces a robot's episode from the gate's start, and decides when it has arrived.
"""

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PointStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan

from oa_rl_core.config.driver import LaserMounting
from oa_rl_core.geometry import Pose
from oa_rl_core.perception.blob import Sighting
from oa_rl_core.perception.mounting import mounted
from oa_rl_core.safety.arrival import has_arrived
from oa_rl_core.task.rules import Outcome, build_rules
from oa_rl_nodes import messages, topics
from oa_rl_nodes.base_node import BaseNode, run_node
from oa_rl_nodes.statuses import read_gate_status


class RobotSupervisor(BaseNode):
    def __init__(self) -> None:
        super().__init__("robot_supervisor")
        self._config, driver = self.run_config(), self.driver()
        self._mounting = driver.laser if driver else LaserMounting()
        self._laser = self._mounting.position_on(self._config.robot)
        self._rewards = build_rules(self._config).rewards
        self._episode, self._steps, self._is_running = 0, 0, False
        self._started_at: int | None = None
        self._pose = Pose(0.0, 0.0, 0.0)
        self._sighting: Sighting | None = None
        self._send = self.sender(topics.EPISODE_STATUS)
        self._decision_timer = self.create_timer(self._config.rules.decision_period, self._step)
        self.listen(topics.GATE_STATUS, self._follow_gate)
        self.listen(topics.SCAN, self._check_arrival)
        self.listen(topics.GOAL_POSITION, self._note_sighting)
        self.listen(topics.ODOMETRY, self._note_pose)

    def _note_pose(self, odometry: Odometry) -> None:
        self._pose = messages.read_pose(odometry.pose.pose)

    def _note_sighting(self, position: PointStamped) -> None:
        self._sighting = messages.read_sighting(position)

    def _follow_gate(self, report: DiagnosticArray) -> None:
        started_at, stop, *_ = read_gate_status(report)
        if stop and self._is_running:
            self._report(Outcome.COLLISION if stop.is_collision else Outcome.STOPPED)
        elif not stop and started_at != self._started_at:
            self._started_at, self._is_running = started_at, True
            self._episode, self._steps = self._episode + 1, 0
            self._decision_timer.reset()
            self._report(Outcome.RUNNING)

    def _check_arrival(self, scan: LaserScan) -> None:
        if self._is_running and has_arrived(
            self._config, mounted(scan, self._mounting), self._sighting, self._laser
        ):
            self._report(Outcome.GOAL)

    def _step(self) -> None:
        if self._is_running:
            is_last = self._steps >= self._config.rules.max_steps
            self._report(Outcome.TIMEOUT if is_last else Outcome.RUNNING)

    def _report(self, outcome: Outcome) -> None:
        reward = self._rewards[outcome] if self._steps and outcome != Outcome.STOPPED else 0.0
        status = messages.Status(self._episode, self._steps, outcome, reward, self._pose)
        self._send(messages.status_message(self.get_clock().now().to_msg(), status))
        self._steps, self._is_running = self._steps + 1, outcome == Outcome.RUNNING
        if not self._is_running:
            self.say(f"episode {self._episode}: {outcome.label} after {status.step} actions")


def main() -> None:
    run_node(RobotSupervisor)


if __name__ == "__main__":
    main()
