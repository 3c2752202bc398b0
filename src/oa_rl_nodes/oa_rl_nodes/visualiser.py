"""odom, sectors, q_values, episode_status -> view/markers, view/path, view/world"""

import functools
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry, Path
from std_msgs.msg import Header, String
from visualization_msgs.msg import Marker, MarkerArray

from oa_rl_core.description.urdf import robot_urdf
from oa_rl_core.geometry import STILL
from oa_rl_core.safety.limit import build_limiter, stopping_seconds
from oa_rl_core.worlds.sampler import episode_world
from oa_rl_nodes import markers, messages, topics
from oa_rl_nodes.base_node import BaseNode, run_node
from oa_rl_nodes.driver_link import read_command
from oa_rl_nodes.statuses import GateStatus, read_gate_status, read_goal_status

_FRAME_PERIOD = 0.1  # Seconds.
_LONGEST_PATH = 1000
_SHOWN = (topics.SECTORS, topics.Q_VALUES, topics.REASON, topics.GOAL_POSITION, topics.GATE_STATUS)


class Visualiser(BaseNode):
    def __init__(self) -> None:
        super().__init__("visualiser")
        self._config = self.run_config()
        self._newest: dict[str, Any] = {}
        self._path = Path(header=Header(frame_id=messages.MAP_FRAME))
        self._episode, self._status = 0, "waiting"
        self._send_markers, self._send_path = self.sender(topics.MARKERS), self.sender(topics.PATH)
        self.sender(topics.ROBOT_DESCRIPTION)(String(data=robot_urdf(self._config.robot)))
        # A robot's surroundings are known only through its sensors.
        self._knows_world, self._world_shown = not self.driver(), 0
        self._send_world = self.sender(topics.WORLD)
        if not (self._knows_world or self._config.navigates):  # Its stand-in may show the world.
            self._send_world(MarkerArray())
        elif self._knows_world and not self._config.world.is_sampled:
            self._draw_world(1)
        for topic in _SHOWN:
            self.listen(topic, functools.partial(self._newest.__setitem__, topic.name))
        self.listen(topics.ODOMETRY, self._extend_path)
        self.listen(topics.EPISODE_STATUS, self._note_status)
        if self._config.navigates:
            self._limiter = build_limiter(self._config.robot)
            self.listen(topics.GOAL_STATUS, self._note_goal)
            name = topics.PROPOSED_COMMAND.name
            self.listen(topics.PROPOSED_COMMAND, functools.partial(self._newest.__setitem__, name))
        self.create_timer(_FRAME_PERIOD, self._draw)

    def _extend_path(self, odometry: Odometry) -> None:
        self._path.header.frame_id = odometry.header.frame_id
        pose = PoseStamped(header=self._path.header, pose=odometry.pose.pose)
        self._path.poses = [*self._path.poses[-_LONGEST_PATH:], pose]

    def _note_status(self, report: DiagnosticArray) -> None:
        status = messages.read_status(report)
        if status.episode != self._episode:
            self._episode, self._path.poses = status.episode, []
        self._status = f"episode {status.episode}, step {status.step}: {status.outcome.label}"

    def _note_goal(self, report: DiagnosticArray) -> None:
        status = read_goal_status(report)
        if status.began_at != self._episode:
            self._episode, self._path.poses = status.began_at, []
        self._status = ": ".join(filter(None, ("goal", status.state, status.reason)))

    def _draw_world(self, episode: int) -> None:
        config, self._world_shown = self._config, episode
        world = episode_world(config, config.seed, episode - 1)
        self._send_world(MarkerArray(markers=markers.world_markers(config, world)))

    def _draw(self) -> None:
        if (
            self._knows_world
            and self._config.world.is_sampled
            and self._episode != self._world_shown
        ):
            self._draw_world(self._episode)
        newest, text, shown = self._newest.get, self._status, []
        gate = newest(topics.GATE_STATUS.name)
        _, stop, refusal, _ = read_gate_status(gate) if gate else GateStatus(0, None)
        if stop:
            text += f"\nstopped: {refusal or stop.cause}"
        if proposed := newest(topics.PROPOSED_COMMAND.name):
            command = STILL if stop else read_command(proposed)
            seconds = stopping_seconds(self._limiter, command)
            shown.append(markers.swept_outline(self._config.robot, command, seconds))
        if reason := newest(topics.REASON.name):
            text += f"\n{reason.data}"
        if sectors := newest(topics.SECTORS.name):
            shown.append(markers.sector_marker(sectors.ranges, self._config.robot.laser))
        if values := newest(topics.Q_VALUES.name):
            shown += markers.value_markers(values.data)
        if position := newest(topics.GOAL_POSITION.name):
            is_seen = messages.read_sighting(position) is not None
            at = (position.point.x, position.point.y, -self._config.robot.camera.height)
            at = at if is_seen else (0, 0, 0)
            region = markers.goal_region(self._config, messages.CAMERA_FRAME, at)
            region.action = Marker.ADD if is_seen else Marker.DELETE
            shown.append(region)
        self._send_markers(MarkerArray(markers=[*shown, markers.status_marker(text)]))
        self._send_path(self._path)


def main() -> None:
    run_node(Visualiser)


if __name__ == "__main__":
    main()
