"""Keep track of a navigator's one goal: take it or refuse it, ask the gate, and end it."""

import math
import time
from collections.abc import Callable

from diagnostic_msgs.msg import DiagnosticArray

from oa_rl_core.errors import InputError
from oa_rl_core.geometry import Pose
from oa_rl_core.navigation import Navigator
from oa_rl_nodes import messages, statuses, topics
from oa_rl_nodes.base_node import DISCOVERY_TIME, BaseNode
from oa_rl_nodes.goal_sources import GoalRequest, listen_for_goals
from oa_rl_nodes.map_link import MapLink
from oa_rl_nodes.statuses import ARRIVED, CANCELLED, FAILED, FAULT, RUNNING, GateStatus, GoalStatus

_GATE_DEADLINE = 1.0
_PROGRESS = 0.3  # Metres.
_CIRCLING = 10  # Time-outs for which the robot may drive only where it has been already.


def _content(request: GoalRequest) -> str:
    return f"{request.pose.header.frame_id} {request.pose.pose}"


class GoalKeeper:
    """`locate` gives the robot's pose by odometry, or None before it has one."""

    def __init__(
        self, node: BaseNode, navigator: Navigator, maps: MapLink, locate: Callable[[], Pose | None]
    ) -> None:
        self._node, self._navigator, self._maps, self._locate = node, navigator, maps, locate
        self._timeout = node.setting("progress_timeout", 30.0, "Seconds, after which a goal fails.")
        self.request: GoalRequest | None = None
        self._status, self.began_at = GoalStatus(0, FAILED), 0.0
        self._progress = Pose(0.0, 0.0, 0.0), 0.0  # Where and when it was last made.
        self._visited: dict[tuple[int, int], float] = {}  # When it first reached each m².
        self._gate, self._gate_heard_at = GateStatus(0, None), -math.inf
        self._launched_at, self._launch_stamp = time.monotonic(), node.get_clock().now().nanoseconds
        self._early_goals: set[str] = set()
        self._send = node.sender(topics.GOAL_STATUS)
        node.listen(topics.GATE_STATUS, self._follow_gate)
        listen_for_goals(node, self._take)

    @property
    def has_settled(self) -> bool:
        """Whether a sender that was waiting for this node has had time to deliver its goal."""
        return time.monotonic() - self._launched_at > DISCOVERY_TIME

    def follow(self, pose: Pose, now: float) -> None:
        """Call it after each of the navigator's commands."""
        if not self.request:
            return
        navigator = self._navigator
        if math.dist(pose[:2], self._progress[0][:2]) > _PROGRESS:
            self._progress = pose, now
        self._visited.setdefault((round(pose.x), round(pose.y)), now)
        has_answered = self._gate.started_at == self._status.began_at
        if now - (self._gate_heard_at if has_answered else self.began_at) > _GATE_DEADLINE:
            self.end(FAILED, "the gate does not answer")
        elif fault := self._maps.fault():
            self.end(FAULT, fault)
        elif self.request.is_cancelled:
            self.end(CANCELLED)
        elif navigator.has_arrived:
            self.end(ARRIVED)
        elif navigator.has_failed:
            self.end(FAILED, navigator.reason)
        elif now - self._progress[1] > self._timeout:
            stalled = f"no progress for {self._timeout:g} s"
            self.end(FAILED, f"{stalled}: {navigator.reason}" if navigator.reason else stalled)
        elif now - next(reversed(self._visited.values())) > _CIRCLING * self._timeout:
            self.end(FAILED, f"no progress for {_CIRCLING * self._timeout:g} s: it goes to and fro")
        elif navigator.reason != self._status.reason:
            self._report(self._status._replace(reason=navigator.reason))

    def end(self, state: str, reason: str = "") -> None:
        if self.request:
            self._report(self._status._replace(state=state, reason=reason))
            self._node.say(f"goal: {state}: {reason}" if reason else f"goal: {state}")
            self.request.finish(state, reason)
            self.request = None
            self._navigator.cancel_goal()

    def _take(self, request: GoalRequest) -> None:
        began_at = max(self._node.get_clock().now().nanoseconds, self._status.began_at + 1)
        try:
            pose = self._check_ready(request)
            x, y, heading = self._maps.place(request.pose, pose)
        except InputError as error:
            # Whoever sent it no longer wants the last goal, so the robot stops.
            self.end(CANCELLED, "a new goal was sent")
            self.request, self._status = request, GoalStatus(began_at, RUNNING)
            self.end(FAILED, f"{statuses.REFUSED}: {error}")
            return
        if self.request:
            self.request.finish(CANCELLED, "a new goal was sent")
        self.request, self.began_at = request, self._node.now()
        self._progress, self._visited = (pose, self.began_at), {}
        self._navigator.set_goal(x, y, heading)
        self._report(GoalStatus(began_at, RUNNING))
        self._node.say(f"goal: ({x:.2f}, {y:.2f}), {self._maps.describe()}")

    def _check_ready(self, request: GoalRequest) -> Pose:
        if not self.has_settled:
            self._early_goals.add(_content(request))
        stamp = messages.nanoseconds_of(request.pose.header.stamp)
        is_repeated = not stamp and _content(request) in self._early_goals
        if not self.has_settled or is_repeated or 0 < stamp < self._launch_stamp:
            raise InputError("it dates from before the robot was ready; send it with a new stamp")
        if self._node.now() - self._gate_heard_at > _GATE_DEADLINE:
            raise InputError("the gate is not running")
        if refusal := self._gate.refusal or self._maps.fault():
            raise InputError(refusal)
        if not (pose := self._locate()):
            raise InputError("nothing from odometry")
        return pose

    def _follow_gate(self, report: DiagnosticArray) -> None:
        before, self._gate = self._gate, statuses.read_gate_status(report)
        self._gate_heard_at = self._node.now() - max(self._node.age_of(report), 0.0)
        if self._gate.stop and self._gate.started_at == self._status.began_at:
            stop = self._gate.stop
            self.end(FAILED, stop.cause if stop.needs_start else self._gate.refusal or stop.cause)
        if self._gate.cleared_at != before.cleared_at and not self.request:
            self._navigator.reset()

    def _report(self, status: GoalStatus) -> None:
        self._status = status
        self._send(statuses.goal_message(self._node.stamp(), status))
