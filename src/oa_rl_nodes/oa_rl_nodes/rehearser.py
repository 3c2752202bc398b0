"""Starts episode after episode, as an operator would, and scores each from the truth."""

import json
import math
import time
from collections.abc import Iterator
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Range
from std_srvs.srv import Trigger

from oa_rl_core.config.files import user_path
from oa_rl_core.errors import RunError
from oa_rl_core.geometry import Pose
from oa_rl_core.robot.gate import Stop
from oa_rl_core.worlds.dealer import UNTIL_IT_FITS, build_dealer, deal
from oa_rl_nodes import messages, topics
from oa_rl_nodes.shell import Shell, run_node
from oa_rl_nodes.stand_in_driver import TRUE_CONTACT, TRUE_POSE

_SECONDS_TO_START = 120
_SECONDS_TO_BRAKE = 1.5
_SECONDS_TO_SETTLE = 0.5  # For readings from the new start to reach every node.


class Rehearser(Shell):
    def __init__(self) -> None:
        super().__init__("rehearser")
        self._config = self.run_config()
        self._results_file = user_path(self.setting("results", "rehearsal.json", "Where to write."))
        self._results: list[dict[str, Any]] = []
        self._pose, self._touched = Pose(math.inf, math.inf, 0.0), False
        self._gate: tuple[int, Stop | None] = (0, Stop("not started"))
        self._send_reset = self.sender(topics.RESET_POSE)
        self._start = self.create_client(Trigger, "start")
        self.listen(TRUE_POSE, self._note_pose)
        self.listen(TRUE_CONTACT, self._note_contact)
        self.listen(topics.GATE_STATUS, self._note_gate)
        self._script = self._rehearse()
        self.create_timer(0.05, lambda: next(self._script, None))

    def _note_pose(self, odometry: Odometry) -> None:
        self._pose = messages.read_pose(odometry.pose.pose)

    def _note_contact(self, contact: Range) -> None:
        self._touched |= messages.read_bumped(contact)

    def _note_gate(self, report: DiagnosticArray) -> None:
        self._gate = messages.read_gate_status(report)

    def _rehearse(self) -> Iterator[None]:
        """Each `yield` lets messages in."""
        world, dealer = self._config.world, build_dealer(self._config, self._config.seed)
        for episode in range(self._config.episodes):
            start = deal(dealer, episode, UNTIL_IT_FITS)
            if not world.changes:
                start = Pose(*world.starts[episode % len(world.starts)], start.heading)
            earlier_start = self._gate[0]
            yield from self._begin_at(start)
            while self._gate[0] == earlier_start or not (stop := self._gate[1]):
                yield
            distance = math.dist(self._pose[:2], dealer.goal)
            yield from _pause(_SECONDS_TO_BRAKE)
            arrived = stop.cause == "goal" and distance <= self._config.rules.goal_distance
            result = {"start": start, "stopped_by": stop.cause, "goal_distance": round(distance, 3)}
            result |= {"contact": self._touched, "success": arrived and not self._touched}
            self._results.append(result)
            self.say(f"rehearsal {episode + 1}: {stop.cause}, {distance:.2f} m from the goal")
        self._results_file.write_text(json.dumps(self._results))
        self.is_done = True

    def _begin_at(self, start: Pose) -> Iterator[None]:
        reset, refusal = PoseStamped(), "the stand-in driver is silent"
        messages.write_pose(reset.pose, start)
        deadline = time.monotonic() + _SECONDS_TO_START
        while time.monotonic() < deadline:
            is_placed = math.dist(self._pose[:2], start[:2]) < 0.01
            if not is_placed:
                self._send_reset(reset)
            yield from _pause(_SECONDS_TO_SETTLE)
            if is_placed and self._start.service_is_ready():
                self._touched, answer = False, self._start.call_async(Trigger.Request())
                while not answer.done() and time.monotonic() < deadline:
                    yield
                if answer.done() and answer.result().success:
                    return
                refusal = answer.result().message if answer.done() else "the gate does not answer"
        raise RunError(f"could not start: {refusal}")


def _pause(seconds: float) -> Iterator[None]:
    until = time.monotonic() + seconds
    while time.monotonic() < until:
        yield


def main() -> None:
    run_node(Rehearser)


if __name__ == "__main__":
    main()
