"""scan, odom, map, tf and goals -> proposed_cmd_vel, goal_status

The navigate task's agent: a `Navigator`, whose route is planned on a second thread.
"""

import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header

from oa_rl_core.config.driver import LaserMounting
from oa_rl_core.config.navigation import PERIOD
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import Pose, compose
from oa_rl_core.navigation import Navigator
from oa_rl_core.navigation.senses import Senses
from oa_rl_core.perception.mounting import mounted
from oa_rl_core.safety.freshness import SCAN, Freshness
from oa_rl_nodes import messages, statuses, topics
from oa_rl_nodes.base_node import BaseNode, run_node
from oa_rl_nodes.frames import Frames
from oa_rl_nodes.goal_keeper import GoalKeeper
from oa_rl_nodes.map_link import MapLink
from oa_rl_nodes.route_view import RouteView

_VIEW_PERIOD = 0.5  # Seconds.
_ROUTE_SPACING = 0.2
_LONGEST_TURN_OF_A_THREAD = 0.0005  # Seconds, so that the planner's Python delays no command.


class NavigatorAgent(BaseNode):
    """It decides as each scan arrives, at about 10 Hz; and between the scans of a slower laser."""

    def __init__(self) -> None:
        super().__init__("control_agent")
        config, driver = self.run_config(), self.driver()
        controller = self.setting("policy", "", "A navigate policy's name or file, dwa or mppi.")
        if not (driver and controller):
            raise InputError("control_agent: set the parameters driver and policy")
        settings = config.robot, config.navigation.max_speed, config.navigation.goal_tolerance
        self._navigator = Navigator(
            controller, *settings, invalid_is_open=True, plans_in_background=True
        )
        self._navigator.warm_up()
        sys.setswitchinterval(_LONGEST_TURN_OF_A_THREAD)
        self._senses, self._freshness = (
            Senses(config.robot, driver.laser),
            Freshness({}),
        )
        self._mounting: LaserMounting | None = None
        self._decided_at = self._shown_at = -math.inf
        self._frames = Frames(self, config.robot, driver, localises=True)
        self._maps = MapLink(self, self._navigator, self._frames)
        self._goals = GoalKeeper(self, self._navigator, self._maps, self._pose)
        self._view = RouteView(self, driver.map_frame)
        self._send: Callable[[Any], None] | None = None
        self._timer = self.create_timer(PERIOD, self._decide)
        self.listen(topics.ODOMETRY, self._locate)
        self.listen(topics.SCAN, self._see)

    def close(self) -> None:
        self._goals.end(statuses.FAILED, "shutdown")
        for _ in range(20):  # So that a client of the action gets its result.
            self.executor.spin_once(0.01)

    def _pose(self) -> Pose | None:
        return self._senses.pose_at(self.now()) if self._senses.is_located else None

    def _locate(self, odometry: Odometry) -> None:
        self._frames.note_odometry(odometry)
        pose, velocity = messages.read_pose(odometry.pose.pose), messages.read_velocity(odometry)
        if math.isfinite(sum(pose) + sum(velocity)):  # Or else the gate stops the robot.
            self._senses.locate(pose, velocity, self.now() - max(self.age_of(odometry), 0.0))

    def _see(self, message: LaserScan) -> None:
        now, stamp = self.now(), messages.nanoseconds_of(message.header.stamp)
        try:
            mounting, _ = self._frames.mounting(message)
        except InputError:
            return  # The gate reports it.
        if mounting != self._mounting:
            self._goals.end(statuses.FAULT, "the laser's mounting has changed")
            self._navigator.reset()
            self._navigator.set_laser_position(*mounting.position_on(self._navigator.task.robot))
            self._mounting = mounting
        if not self._freshness.note(SCAN, stamp, self.age_of(message), now, True):
            return
        times = self._freshness.taken_at[SCAN], now, messages.sweep_seconds(message)
        self._senses.see(mounted(message, mounting), *times)
        if now - self._decided_at > PERIOD - min(self._freshness.scan_period, PERIOD) / 2:
            self._decide()

    def _decide(self) -> None:
        now = self._decided_at = self.now()
        is_next_scan_due = self._freshness.scan_period < 1.2 * PERIOD
        self._timer.timer_period_ns = 1e9 * PERIOD * (1.5 if is_next_scan_due else 1.0)
        self._timer.reset()
        if not self._send and self._goals.has_settled:
            # The gate is ready only once it sees this publisher.
            self._send = self.sender(topics.PROPOSED_COMMAND)
        senses, pose = self._senses, self._pose()
        if not (senses.scan and pose):
            return
        if self._maps.update():
            self._goals.end(statuses.FAILED, "the robot has just been localised; send it again")
        command = self._navigator.command(senses.scan, pose, senses.velocity, now, senses.scanned)
        if self._send and self._goals.request:
            self._send(messages.command_message(self.stamp(), *command))
        self._goals.follow(pose, now)
        if not 0 <= now - self._shown_at < _VIEW_PERIOD:
            self._show_progress(compose(self._maps.localisation, pose), now)

    def _show_progress(self, in_map: Pose, now: float) -> None:
        self._shown_at, route = now, self._navigator.route(_ROUTE_SPACING)
        self._view.show(route, self._navigator.planner.grid, in_map)
        if request := self._goals.request:
            frame = self._frames.map if self._maps.is_localised else self._frames.odometry
            pose = messages.pose_message(Header(stamp=self.stamp(), frame_id=frame), in_map)
            metres = float(np.linalg.norm(np.diff(route, axis=0), axis=1).sum())
            seconds = max(now - self._goals.began_at, 0.0)
            if len(route):
                request.report_progress(pose, seconds, metres, self._navigator.pilot.max_speed)


def main() -> None:
    run_node(NavigatorAgent)


if __name__ == "__main__":
    main()
