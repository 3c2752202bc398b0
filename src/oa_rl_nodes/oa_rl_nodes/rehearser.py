"""Start episodes as an operator would, and score each from the simulator's ground truth."""

import json
import math
import time
from collections.abc import Callable, Iterator
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Range
from std_msgs.msg import UInt32
from std_srvs.srv import Trigger

from oa_rl_core.config.files import user_path
from oa_rl_core.errors import RunError
from oa_rl_core.geometry import Pose
from oa_rl_core.safety.gate import Stop
from oa_rl_core.simulation.scene import build_scene
from oa_rl_core.task.rules import build_rules, is_near_goal
from oa_rl_core.worlds.sampler import build_sampler, place_obstacles
from oa_rl_nodes import messages, topics
from oa_rl_nodes.base_node import BaseNode, run_node
from oa_rl_nodes.stand_in_driver import (
    NEXT_EPISODE,
    TRUE_CONTACT,
    TRUE_EPISODE,
    TRUE_POSE,
    sample_start,
)

_SECONDS_TO_ANSWER = 3.0  # A message is lost if it is sent before its receiver is discovered.
_SECONDS_TO_BRAKE = 1.5
_SECONDS_TO_SETTLE = 0.5  # For readings from the new start to reach every node.


class Rehearser(BaseNode):
    def __init__(self) -> None:
        super().__init__("rehearser")
        self._config = self.run_config()
        self._results_file = user_path(self.setting("results", "rehearsal.json", "Where to write."))
        self._results: list[dict[str, Any]] = []
        self._pose, self._touched = Pose(math.inf, math.inf, 0.0), False
        self._gate: tuple[int, Stop | None] = (0, Stop("not started"))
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
        self._script = self._rehearse()
        self.create_timer(0.05, lambda: next(self._script, None))

    def _note_episode(self, number: UInt32) -> None:
        self._placed_in = number.data

    def _note_pose(self, odometry: Odometry) -> None:
        self._pose = messages.read_pose(odometry.pose.pose)

    def _note_contact(self, contact: Range) -> None:
        self._touched |= messages.read_bumped(contact)

    def _note_gate(self, report: DiagnosticArray) -> None:
        self._gate = messages.read_gate_status(report)

    def _rehearse(self) -> Iterator[None]:
        """Run all the episodes. Each `yield` lets the node handle messages."""
        world, sampler = self._config.world, build_sampler(self._config, self._config.seed)
        scene, rules = build_scene(world), build_rules(self._config)
        for episode in range(self._config.episodes):
            start = sample_start(world, sampler, episode)
            deadline = time.monotonic() + self._seconds_to_start
            yield from self._place_robot(episode, deadline)
            yield from self._start_gate(episode, deadline)
            while not (stop := self._gate[1]):
                yield
            distance = math.dist(self._pose[:2], sampler.goal)
            place_obstacles(scene, sampler)
            arrived = stop.cause == "goal" and is_near_goal(rules, scene, self._pose)
            yield from _pause(_SECONDS_TO_BRAKE)
            result = {"start": start, "stopped_by": stop.cause, "goal_distance": round(distance, 3)}
            result |= {"contact": self._touched, "success": arrived and not self._touched}
            self._results.append(result)
            self.say(f"rehearsal {episode + 1}: {stop.cause}, {distance:.2f} m from the goal")
        self._results_file.write_text(json.dumps(self._results))
        self.is_done = True

    def _place_robot(self, episode: int, deadline: float) -> Iterator[None]:
        while self._placed_in != episode:
            if time.monotonic() > deadline:
                raise _not_started(episode, "the stand-in driver is silent")
            self._send_episode(UInt32(data=episode))
            yield from _pause(_SECONDS_TO_ANSWER, lambda: self._placed_in == episode)

    def _start_gate(self, episode: int, deadline: float) -> Iterator[None]:
        """The gate's status shows that it has started, even if its answer is lost."""
        earlier_start, reason = self._gate[0], "the gate does not answer"
        yield from _pause(_SECONDS_TO_SETTLE)
        while self._gate[0] == earlier_start:
            if time.monotonic() > deadline:
                raise _not_started(episode, reason)
            if self._start.service_is_ready():
                self._touched, answer = False, self._start.call_async(Trigger.Request())
                yield from _pause(_SECONDS_TO_ANSWER, answer.done)
                if answer.done() and not answer.result().success:
                    reason = f"the gate refused: {answer.result().message}"
            yield from _pause(_SECONDS_TO_SETTLE, lambda: self._gate[0] != earlier_start)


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
