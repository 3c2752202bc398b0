"""cmd_vel, reset_pose -> scan, image, bumper, odom

Each message that arrives advances the simulation by one decision, and each reading carries the
simulated time at its end.
"""

from collections.abc import Callable

from geometry_msgs.msg import PoseStamped, TwistStamped
from std_msgs.msg import Header

from oa_rl_core.config.run import RunConfig
from oa_rl_core.simulation.interface import Episode, Readings, Simulator, View
from oa_rl_nodes import messages, topics
from oa_rl_nodes.base_node import BaseNode


class SimulatorNode(BaseNode):
    def __init__(self, open_simulator: Callable[[RunConfig, View], Simulator]) -> None:
        super().__init__("simulator")
        config = self.run_config()
        view = {
            "gui": self.setting("gui", False, "Open Gazebo's window."),
            "speed": self.setting("speed", 0.0, "1 is real time; 0 is unthrottled."),
        }
        self._laser = config.robot.laser
        self._period = round(config.rules.decision_period * 1e9)
        self._now = 0
        self._seed = config.seed
        self._episode = self.setting("first_episode", 0, "How many episodes of the run are over.")
        self._send_scan = self.sender(topics.SCAN)
        self._send_image = self.sender(topics.IMAGE)
        self._send_bumper = self.sender(topics.BUMPER)
        self._send_odometry = self.sender(topics.ODOMETRY)
        self.listen(topics.COMMAND, self._step)
        self.listen(topics.RESET_POSE, self._reset)
        self._simulator = open_simulator(config, View.parse(view))

    def close(self) -> None:
        self._simulator.close()

    def _step(self, command: TwistStamped) -> None:
        self._publish(self._simulator.step(command.twist.linear.x, command.twist.angular.z))

    def _reset(self, start: PoseStamped) -> None:
        episode, self._episode = Episode(self._seed, self._episode), self._episode + 1
        self._publish(self._simulator.reset(messages.read_pose(start.pose), episode))

    def _publish(self, readings: Readings) -> None:
        self._now += self._period
        stamp, laser = messages.stamp_at(self._now), self._laser

        def header(frame: str) -> Header:
            return Header(stamp=stamp, frame_id=frame)

        self._send_image(messages.image_message(header(messages.CAMERA_FRAME), readings.image))
        scan = messages.laser_message(header(messages.LASER_FRAME), readings.ranges, laser)
        self._send_scan(scan)
        self._send_bumper(messages.bumper_message(header(messages.BASE_FRAME), readings.bumped))
        self._send_odometry(messages.odometry_message(header(messages.MAP_FRAME), readings.pose))
