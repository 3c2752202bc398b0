"""The dynamic window approach (Fox, Burgard and Thrun, 1997), led along the route."""

import math

import numpy as np

from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import Velocity
from oa_rl_core.navigation.odometry_reader import Odometry
from oa_rl_core.navigation.rollouts import STEP, Rollouts, Weights
from oa_rl_core.planning.route import RouteMap
from oa_rl_core.task.navigate.pilot import Pilot, PilotState

_SPEEDS, _TURN_RATES = 15, 31  # Samples across the window.
_WINDOW = 0.2  # Seconds within which the robot must be able to reach a velocity.
_HELD = 0.2  # Seconds for which a velocity is held, before braking.
_WEIGHTS = Weights(
    lookahead=0.45, heading=0.15, crowding=0.8, room=0.07, room_per_speed=0.1, collision=2.0
)


class DwaController:
    """Each velocity is held and then braked along its arc, so one that cannot stop collides."""

    def __init__(self, task: TaskConfig, pilot: Pilot) -> None:
        steps = math.ceil((_HELD + pilot.max_speed / pilot.limiter.braking) / STEP)
        self._rollouts = Rollouts(task, pilot, _WEIGHTS, steps)
        self._seconds_braked = np.maximum(STEP * np.arange(1, steps + 1) - _HELD, 0)

    def reset(self) -> None:
        self._rollouts.reset()

    def velocity(self, state: PilotState, routes: RouteMap, odometry: Odometry) -> Velocity:
        rollouts = self._rollouts
        rollouts.look(state, routes, odometry.pose, odometry.velocity)
        low, high = rollouts.window(_WINDOW)
        speeds = np.linspace(low[0], high[0], _SPEEDS)
        speeds[np.abs(speeds).argmin()] *= not low[0] < 0 < high[0]  # To turn on the spot.
        turn_rates = np.linspace(low[1], high[1], _TURN_RATES)
        window = np.stack(np.meshgrid(speeds, turn_rates), axis=-1).reshape(-1, 2)

        rates = rollouts.model.acceleration, rollouts.model.turn_acceleration
        braking_seconds = np.maximum((np.abs(window) / rates).max(axis=1, keepdims=True), STEP)
        shares = np.maximum(1 - self._seconds_braked / braking_seconds, 0)
        costs = rollouts.costs(shares[:, :, None] * window[:, None, :])
        speed, turn_rate = window[costs.argmin()].tolist()
        return speed, turn_rate
