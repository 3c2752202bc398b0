"""Goals from the topic `goal_pose`, and from Nav2's action `navigate_to_pose` if installed."""

import importlib.util
from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import PoseStamped
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.duration import Duration
from rclpy.task import Future

from oa_rl_nodes import statuses, topics
from oa_rl_nodes.base_node import BaseNode

HAS_NAV2 = bool(importlib.util.find_spec("nav2_msgs"))
_UNKNOWN_ERROR = 100  # Nav2's code for a controller that has failed. The message says why.


class GoalRequest:
    """From the topic, which has no one to answer."""

    def __init__(self, pose: PoseStamped) -> None:
        self.pose = pose

    @property
    def is_cancelled(self) -> bool:
        return False

    def report_progress(
        self, pose: PoseStamped, seconds: float, metres_left: float, speed: float
    ) -> None:
        """`speed` is the one at which the rest will be driven."""

    def finish(self, state: str, reason: str) -> None:
        """Called once."""


class _ActionRequest(GoalRequest):
    def __init__(self, handle: Any, action: Any) -> None:
        super().__init__(handle.request.pose)
        self._handle, self._action, self.result = handle, action, Future()

    @property
    def is_cancelled(self) -> bool:
        return bool(self._handle.is_cancel_requested)

    def report_progress(
        self, pose: PoseStamped, seconds: float, metres_left: float, speed: float
    ) -> None:
        feedback = self._action.Feedback(
            current_pose=pose,
            navigation_time=Duration(seconds=seconds).to_msg(),
            estimated_time_remaining=Duration(seconds=metres_left / speed).to_msg(),
            distance_remaining=metres_left,
        )
        self._handle.publish_feedback(feedback)

    def finish(self, state: str, reason: str) -> None:
        result = self._action.Result()
        if self.is_cancelled:
            self._handle.canceled()
        elif state == statuses.ARRIVED:
            self._handle.succeed()
        else:
            self._handle.abort()
            # Older releases of nav2_msgs lack these fields.
            for field, value in {"error_code": _UNKNOWN_ERROR, "error_msg": reason}.items():
                if hasattr(result, field):
                    setattr(result, field, value)
        self.result.set_result(result)


def listen_for_goals(node: BaseNode, take: Callable[[GoalRequest], None]) -> None:
    node.listen(topics.GOAL_POSE, lambda pose: take(GoalRequest(pose)))
    if not HAS_NAV2:
        return
    from nav2_msgs.action import NavigateToPose  # noqa: PLC0415
    from rclpy.action import ActionServer, CancelResponse  # noqa: PLC0415

    async def execute(handle: Any) -> Any:
        take(request := _ActionRequest(handle, NavigateToPose))
        return await request.result

    ActionServer(
        node,
        NavigateToPose,
        "navigate_to_pose",
        execute,
        cancel_callback=lambda _: CancelResponse.ACCEPT,
        callback_group=ReentrantCallbackGroup(),
    )
