"""Start episodes as an operator would, and score each from the simulator's ground truth."""

import json
import math
import time
from collections.abc import Callable, Generator, Iterator
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Range
from std_msgs.msg import Header, UInt32
from std_srvs.srv import Trigger

from oa_rl_core.config.files import user_path
from oa_rl_core.errors import RunError
from oa_rl_core.geometry import Pose, turn_between
from oa_rl_core.navigation.approach import HEADING_TOLERANCE
from oa_rl_core.safety.latch import Stop
from oa_rl_core.simulation.scene import build_scene
from oa_rl_core.task.rules import build_rules, is_near_goal
from oa_rl_core.worlds.sampler import EpisodeSampler, build_sampler, place_obstacles
from oa_rl_nodes import messages, topics
from oa_rl_nodes.base_node import BaseNode, run_node
from oa_rl_nodes.stand_in_driver import (
    NEXT_EPISODE,
    TRUE_CONTACT,
    TRUE_EPISODE,
    TRUE_POSE,
    sample_start,
)
from oa_rl_nodes.statuses import (
    ARRIVED,
    FAILED,
    REFUSED,
    RUNNING,
    GateStatus,
    GoalStatus,
    read_gate_status,
    read_goal_status,
)

_SECONDS_TO_ANSWER = 3.0  # A message is lost if it is sent before its receiver is discovered.
_SECONDS_TO_BRAKE = 1.5
_SECONDS_TO_SETTLE = 0.5  # For readings from the new start to reach every node.
_Drive = Generator[None, None, tuple[str, bool]]  # It gives why it ended, and whether it arrived.


class Rehearser(BaseNode):
    def __init__(self) -> None:
        super().__init__("rehearser")
        self._config = self.run_config()
        self._results_file = user_path(self.setting("results", "rehearsal.json", "Where to write."))
        self._results: list[dict[str, Any]] = []
        self._pose, self._touched = Pose(math.inf, math.inf, 0.0), False
        self._gate = GateStatus(0, Stop("not started"), "the gate does not answer")
        self._goal = GoalStatus(0, FAILED)
        self._seconds_to_start = self.setting(
            "seconds_to_start", 120.0, "How long to go on trying to start an episode."
        )
        self._placed_in: int | None = None
        self._send_episode = self.sender(NEXT_EPISODE)
        self._start = self.create_client(Trigger, "start")
        self.listen(TRUE_EPISODE, self._note_episode)
        self.listen(TRUE_POSE, self._note_pose)
        self.listen(TRUE_CONTACT, self._note_contact)
        self.listen(topics.GATE_STATUS, self._note_gate)
        if self._config.navigates:
            self._send_goal = self.sender(topics.GOAL_POSE)
            self.listen(topics.GOAL_STATUS, self._note_goal)
        self._script = self._rehearse()
        self.create_timer(0.05, lambda: next(self._script, None))

    def _note_episode(self, number: UInt32) -> None:
        self._placed_in = number.data

    def _note_pose(self, odometry: Odometry) -> None:
        self._pose = messages.read_pose(odometry.pose.pose)

    def _note_contact(self, contact: Range) -> None:
        self._touched |= messages.read_bumped(contact)

    def _note_gate(self, report: DiagnosticArray) -> None:
        self._gate = read_gate_status(report)

    def _note_goal(self, report: DiagnosticArray) -> None:
        self._goal = read_goal_status(report)

    def _rehearse(self) -> Iterator[None]:
        """Run all the episodes. Each `yield` lets the node handle messages."""
        world, sampler = self._config.world, build_sampler(self._config, self._config.seed)
        play = self._drive_to_place if self._config.navigates else self._drive_to_cylinder
        for episode in range(self._config.episodes):
            start = sample_start(world, sampler, episode)
            deadline = time.monotonic() + self._seconds_to_start
            yield from self._place_robot(episode, deadline)
            cause, has_arrived = yield from play(sampler, episode, deadline)
            distance = math.dist(self._pose[:2], sampler.goal)
            yield from _pause(_SECONDS_TO_BRAKE)
            result = {"start": start, "stopped_by": cause, "goal_distance": round(distance, 3)}
            result |= {"contact": self._touched, "success": has_arrived and not self._touched}
            self._results.append(result)
            self.say(f"rehearsal {episode + 1}: {cause}, {distance:.2f} m from the goal")
        self._results_file.write_text(json.dumps(self._results))
        self.is_done = True

    def _drive_to_cylinder(self, sampler: EpisodeSampler, episode: int, deadline: float) -> _Drive:
        yield from self._start_gate(episode, deadline)
        while not (stop := self._gate.stop):
            yield
        place_obstacles(scene := build_scene(self._config.world), sampler)
        is_near = is_near_goal(build_rules(self._config), scene, self._pose)
        return stop.cause, stop.cause == "goal" and is_near

    def _drive_to_place(self, sampler: EpisodeSampler, episode: int, deadline: float) -> _Drive:
        """The goal's heading differs from one episode to the next."""
        goal, earlier = Pose(sampler.goal[0], sampler.goal[1], 2.4 * episode), self._goal.began_at
        yield from _pause(2 * _SECONDS_TO_SETTLE)
        while self._goal.began_at == earlier or self._goal.reason.startswith(REFUSED):
            if time.monotonic() > deadline:
                raise _not_started(episode, self._gate.refusal or self._goal.reason)
            if self._gate.stop and self._gate.stop.needs_start and self._start.service_is_ready():
                self._start.call_async(Trigger.Request())
            elif not self._gate.refusal:
                self._touched, header = (
                    False,
                    Header(stamp=self.stamp(), frame_id=messages.MAP_FRAME),
                )
                self._send_goal(messages.pose_message(header, goal))
            yield from _pause(_SECONDS_TO_SETTLE)
        while self._goal.state == RUNNING:
            yield
        is_near = math.dist(self._pose[:2], goal[:2]) <= self._config.navigation.goal_tolerance
        is_aligned = abs(turn_between(self._pose, goal)) <= HEADING_TOLERANCE
        has_arrived = self._goal.state == ARRIVED
        return "goal" if has_arrived else self._goal.reason, has_arrived and is_near and is_aligned

    def _place_robot(self, episode: int, deadline: float) -> Iterator[None]:
        while self._placed_in != episode:
            if time.monotonic() > deadline:
                raise _not_started(episode, "the stand-in driver is silent")
            self._send_episode(UInt32(data=episode))
            yield from _pause(_SECONDS_TO_ANSWER, lambda: self._placed_in == episode)

    def _start_gate(self, episode: int, deadline: float) -> Iterator[None]:
        """The gate's status shows that it has started, even if its answer is lost."""
        earlier_start, reason = self._gate.started_at, "the gate does not answer"
        yield from _pause(_SECONDS_TO_SETTLE)
        while self._gate.started_at == earlier_start:
            if time.monotonic() > deadline:
                raise _not_started(episode, reason)
            if self._start.service_is_ready():
                self._touched, answer = False, self._start.call_async(Trigger.Request())
                yield from _pause(_SECONDS_TO_ANSWER, answer.done)
                if answer.done() and not answer.result().success:
                    reason = f"the gate refused: {answer.result().message}"
            yield from _pause(_SECONDS_TO_SETTLE, lambda: self._gate.started_at != earlier_start)


def _not_started(episode: int, reason: str) -> RunError:
    return RunError(f"could not start rehearsal {episode + 1}: {reason}")


def _pause(seconds: float, is_over: Callable[[], bool] = lambda: False) -> Iterator[None]:
    until = time.monotonic() + seconds
    while time.monotonic() < until and not is_over():
        yield


def main() -> None:
    run_node(Rehearser)


if __name__ == "__main__":
    main()
