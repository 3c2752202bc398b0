"""Model predictive path integral control (Williams et al., 2017), with Nav2's default budget."""

import math

import numpy as np

from oa_rl_core.arrays import Doubles
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import Velocity
from oa_rl_core.jit import compiled
from oa_rl_core.navigation.odometry_reader import Odometry
from oa_rl_core.navigation.rollouts import STEP, STEPS_PER_PERIOD, Rollouts, Weights
from oa_rl_core.planning.route import RouteMap
from oa_rl_core.task.navigate.pilot import Pilot, PilotState

_SAMPLES, _STEPS = 2000, 56
_TEMPERATURE = 0.03  # Seconds of cost.
_SPEED_NOISE, _TURN_NOISE = 0.3, 0.35  # Standard deviations, as shares of the limits.
_NOISE_SECONDS = 0.4  # Its correlation time. The robot's inertia would average white noise away.
_WINDOW = 0.4  # Seconds. The gate judges a command as if it took hold at once, so keep it near.
_OVERSHOOT = 1.2  # Of the limits. A plan that may pass them can stay at full speed despite noise.
_WEIGHTS = Weights(
    lookahead=0.6, heading=0.3, crowding=4.0, room=0.06, room_per_speed=0.13, collision=0.2
)


@compiled
def _correlate(noise: Doubles, kept: float) -> None:
    """Make each row depend on the one before, and keep the variance."""
    for row in range(1, len(noise)):
        for axis in range(2):
            fresh = math.sqrt(1 - kept * kept) * noise[row, axis]
            noise[row, axis] = kept * noise[row - 1, axis] + fresh


class MppiController:
    """The paper's control cost is left out (its alpha is 1), since only time and room matter."""

    def __init__(self, task: TaskConfig, pilot: Pilot) -> None:
        self._rollouts = Rollouts(task, pilot, _WEIGHTS, _STEPS)
        self._limits = np.array([pilot.max_speed, pilot.max_turn_rate])
        # Fresh noise would cost as much as the rollouts, so each period takes a part of this.
        self._noise = np.random.default_rng(0).standard_normal((2 * _SAMPLES * _STEPS, 2))
        _correlate(self._noise, math.exp(-STEP / _NOISE_SECONDS))
        self._noise *= self._limits * (_SPEED_NOISE, _TURN_NOISE)
        self._samples = np.zeros((_SAMPLES, _STEPS, 2))
        self.reset()

    def reset(self) -> None:
        self._rollouts.reset()
        self._random = np.random.default_rng(1)
        self._plan = np.zeros((_STEPS, 2))

    def velocity(self, state: PilotState, routes: RouteMap, odometry: Odometry) -> Velocity:
        self._rollouts.look(state, routes, odometry.pose, odometry.velocity)
        samples, first = self._samples, self._random.integers(_SAMPLES * _STEPS)
        noise = self._noise[first : first + _SAMPLES * _STEPS].reshape(samples.shape)
        np.add(self._plan, noise, out=samples)
        # Keeping to the plan and stopping are always among the choices.
        samples[0], samples[1] = self._plan, 0
        costs = self._rollouts.costs(samples)
        weights = np.exp((costs.min() - costs) / _TEMPERATURE)
        plan = np.einsum("k,kta->ta", weights / weights.sum(), samples)

        (slowest, fastest), turn = self._rollouts.speeds, self._limits[1]
        limits = np.array([(slowest, -turn), (fastest, turn)])
        plan = np.clip(plan, *_OVERSHOOT * limits)
        self._plan[:-STEPS_PER_PERIOD] = plan[STEPS_PER_PERIOD:]
        self._plan[-STEPS_PER_PERIOD:] = plan[-1]
        command = plan[:STEPS_PER_PERIOD].mean(axis=0)
        speed, turn_rate = np.clip(command, *self._rollouts.window(_WINDOW)).tolist()
        return speed, turn_rate
