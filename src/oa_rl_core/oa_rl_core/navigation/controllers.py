"""The part of a navigator that chooses a velocity: a policy, a classical planner or a function."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from oa_rl_core.arrays import Singles
from oa_rl_core.config.navigation import LAYOUT
from oa_rl_core.config.settings import lower_case
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.errors import InputError, naming
from oa_rl_core.geometry import Velocity
from oa_rl_core.jit import entry_point
from oa_rl_core.learning.mean_action import MeanAction
from oa_rl_core.learning.policy import PPO, Policy, load_policy
from oa_rl_core.navigation.dwa import DwaController
from oa_rl_core.navigation.mppi import MppiController
from oa_rl_core.navigation.odometry_reader import Odometry
from oa_rl_core.planning.route import RouteMap
from oa_rl_core.task.navigate.pilot import Pilot, PilotState, action_velocity, observe

ActionFunction = Callable[[Singles], Any]  # From an observation of Navigate-v0 to its action.
AnyController = str | Path | Policy | ActionFunction


class LocalController(Protocol):
    def reset(self) -> None: ...

    def velocity(self, state: PilotState, routes: RouteMap, odometry: Odometry) -> Velocity:
        """The velocity that it wants. The gate's rule is applied afterwards."""


CLASSICAL: dict[str, Callable[[TaskConfig, Pilot], LocalController]] = {
    "dwa": DwaController,
    "mppi": MppiController,
}


def _checked(function: ActionFunction) -> Callable[[Singles], tuple[float, float]]:
    def act(observation: Singles) -> tuple[float, float]:
        returned = function(observation.copy())  # It may keep the array.
        with contextlib.suppress(TypeError, ValueError, RuntimeError):
            action = np.asarray(returned)
            if action.shape == (2,) and action.dtype.kind in "fiu" and np.isfinite(action).all():
                return float(action[0]), float(action[1])
        shown = " ".join(repr(returned).split())
        raise InputError(f"controller: it must return two finite numbers; got {shown:.80}")

    return act


class PolicyController:
    """PPO's mean action, or what a user's function returns."""

    def __init__(self, pilot: Pilot, policy: Policy | ActionFunction) -> None:
        self._pilot, self._observation = pilot, np.zeros(LAYOUT.size, np.float32)
        self.action = MeanAction(policy) if isinstance(policy, Policy) else _checked(policy)
        self._forget = getattr(policy, "reset", None)
        self._calls: tuple[Callable[..., float], Callable[..., Velocity]] | None = None

    def __getstate__(self) -> dict[str, Any]:
        """Entry points cannot be pickled, and are found again when needed."""
        return vars(self) | {"_calls": None}

    def reset(self) -> None:
        if self._forget:
            self._forget()

    def velocity(self, state: PilotState, routes: RouteMap, odometry: Odometry) -> Velocity:
        observed = self._pilot, state, *odometry, self._observation
        fill_observation, velocity_of = self._calls = self._calls or (
            entry_point(observe, *observed),
            entry_point(action_velocity, self._pilot, state, 0.0, 0.0),
        )
        fill_observation(*observed)
        return velocity_of(self._pilot, state, *self.action(self._observation))


def is_classical(controller: object) -> bool:
    return isinstance(controller, str) and controller.lower() in CLASSICAL


def navigator_policy(controller: str | Path | Policy) -> Policy:
    policy = controller if isinstance(controller, Policy) else load_policy(controller)
    if policy.kind != PPO or not policy.task.navigates:
        raise InputError(f"{controller}: it is for the thesis task; train with --task navigate")
    return policy


def stored_policy(controller: AnyController, robot: object) -> Policy | None:
    """None for a classical planner, and for a function, which cannot say what robot it is for."""
    if callable(controller):
        if robot is None:
            raise InputError("robot: name the one that the function is for, as in robot='jackal'")
        return None
    if not isinstance(controller, str | Path | Policy):
        kind = type(controller).__name__
        raise InputError(f"controller: give a name, a path or a function; got a {kind} object")
    return None if is_classical(controller) else navigator_policy(controller)


def check_robot(policy: Policy, task: TaskConfig) -> None:
    ours, theirs = task.robot.model_dump(), policy.task.robot.model_dump()
    for part in ("outline", "laser", "drive", "gate"):
        if ours[part] != theirs[part]:
            raise InputError(
                f"the policy is for the robot {theirs['name']}, and the {part} of {ours['name']} "
                "differs; carry it over with --transfer pt --source POLICY"
            )


def build_controller(controller: AnyController, task: TaskConfig, pilot: Pilot) -> LocalController:
    if isinstance(controller, Policy):
        with naming("robot"):
            check_robot(controller, task)
    if isinstance(controller, Policy) or callable(controller):
        return PolicyController(pilot, controller)
    return CLASSICAL[lower_case(controller)](task, pilot)
