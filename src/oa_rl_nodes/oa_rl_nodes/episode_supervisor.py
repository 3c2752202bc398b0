"""bumper, odom -> episode_status, reset_pose; and with odometry for the goal, goal_strips

The only node that knows how far away the goal is.
"""

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Range
from std_msgs.msg import Header

from oa_rl_core.perception.goal import bearing_strip
from oa_rl_core.simulation.interface import Episode
from oa_rl_core.task.physics import EpisodeSetup
from oa_rl_core.task.rules import Outcome, build_rules, outcome_and_reward
from oa_rl_core.worlds.checks import check_world
from oa_rl_nodes import topics
from oa_rl_nodes.base_node import BaseNode, run_node
from oa_rl_nodes.messages import (
    MAP_FRAME,
    Status,
    read_bumped,
    read_pose,
    status_message,
    strips_message,
    write_pose,
)


class EpisodeSupervisor(BaseNode):
    def __init__(self) -> None:
        super().__init__("episode_supervisor")
        config = self.run_config()
        check_world(config)
        self._setup, self._rules = EpisodeSetup(config, config.seed), build_rules(config)
        self._seed, self._scene = config.seed, self._setup.robot.scene
        self._episode = self.setting("first_episode", 0, "How many episodes of the run are over.")
        self._steps = 0
        self._send_status = self.sender(topics.EPISODE_STATUS)
        self._strips, uses_odometry = config.perception.strips, config.perception.uses_odometry
        self._send_strips = self.sender(topics.GOAL_STRIPS) if uses_odometry else None
        self._resets = self.publisher_of(topics.RESET_POSE)
        self.listen_together([topics.BUMPER, topics.ODOMETRY], self._supervise)
        self._listeners = self.setting("listeners", 0, "Wait for this many on reset_pose to begin.")
        self._start_timer = self.create_timer(0.05, self._begin_when_heard)

    def _begin_when_heard(self) -> None:
        if self._resets.get_subscription_count() >= self._listeners:
            self._start_timer.cancel()
            self._start_episode(Header(frame_id=MAP_FRAME))

    def _start_episode(self, header: Header) -> None:
        start = PoseStamped(header=header)
        write_pose(start.pose, self._setup.begin_episode(Episode(self._seed, self._episode)))
        self._episode, self._steps = self._episode + 1, 0
        self._resets.publish(start)

    def _supervise(self, bumper: Range, odometry: Odometry) -> None:
        pose, outcome, reward = read_pose(odometry.pose.pose), Outcome.RUNNING.value, 0.0
        if self._steps:
            hit = read_bumped(bumper)
            outcome, reward = outcome_and_reward(self._rules, self._scene, pose, hit, self._steps)
        if self._send_strips:
            strip = bearing_strip(pose, self._setup.sampler.goal, self._strips)
            self._send_strips(strips_message(odometry.header, strip, self._strips))
        status = Status(self._episode, self._steps, Outcome(outcome), reward, pose)
        self._send_status(status_message(odometry.header.stamp, status))
        self._steps += 1
        if outcome != Outcome.RUNNING:
            self._start_episode(odometry.header)


def main() -> None:
    run_node(EpisodeSupervisor)


if __name__ == "__main__":
    main()
