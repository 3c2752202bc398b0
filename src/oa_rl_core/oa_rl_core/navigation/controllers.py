"""The part of a navigator that chooses a velocity: a learned policy, or a classical planner."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

import numpy as np

from oa_rl_core.config.navigation import LAYOUT
from oa_rl_core.config.settings import lower_case
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.errors import InputError, naming
from oa_rl_core.geometry import Velocity
from oa_rl_core.learning.mean_action import MeanAction
from oa_rl_core.learning.policy import PPO, Policy, load_policy
from oa_rl_core.navigation.dwa import DwaController
from oa_rl_core.navigation.mppi import MppiController
from oa_rl_core.navigation.odometry_reader import Odometry
from oa_rl_core.planning.route import RouteMap
from oa_rl_core.task.navigate.pilot import Pilot, PilotState, action_velocity, observe


class LocalController(Protocol):
    def reset(self) -> None: ...

    def velocity(self, state: PilotState, routes: RouteMap, odometry: Odometry) -> Velocity:
        """The velocity that it wants. The gate's rule is applied afterwards."""


CLASSICAL: dict[str, Callable[[TaskConfig, Pilot], LocalController]] = {
    "dwa": DwaController,
    "mppi": MppiController,
}


class PolicyController:
    """PPO's mean action."""

    def __init__(self, pilot: Pilot, policy: Policy) -> None:
        self._pilot, self._observation = pilot, np.zeros(LAYOUT.size, np.float32)
        self.action = MeanAction(policy)

    def reset(self) -> None:
        """It remembers nothing."""

    def velocity(self, state: PilotState, routes: RouteMap, odometry: Odometry) -> Velocity:
        observe(self._pilot, state, *odometry, self._observation)
        return action_velocity(self._pilot, state, *self.action(self._observation))


def is_classical(controller: object) -> bool:
    return isinstance(controller, str) and controller.lower() in CLASSICAL


def navigator_policy(controller: str | Path | Policy) -> Policy:
    policy = controller if isinstance(controller, Policy) else load_policy(controller)
    if policy.kind != PPO or not policy.task.navigates:
        raise InputError(f"{controller}: it is for the thesis task; train with --task navigate")
    return policy


def check_robot(policy: Policy, task: TaskConfig) -> None:
    ours, theirs = task.robot.model_dump(), policy.task.robot.model_dump()
    for part in ("outline", "laser", "drive", "gate"):
        if ours[part] != theirs[part]:
            raise InputError(
                f"the policy is for the robot {theirs['name']}, and the {part} of {ours['name']} "
                "differs; carry it over with --transfer pt --source POLICY"
            )


def build_controller(controller: str | Policy, task: TaskConfig, pilot: Pilot) -> LocalController:
    if isinstance(controller, Policy):
        with naming("robot"):
            check_robot(controller, task)
        return PolicyController(pilot, controller)
    return CLASSICAL[lower_case(controller)](task, pilot)
