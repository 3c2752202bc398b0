"""When an episode of the navigate task ends, and what each step pays."""

import math
from typing import NamedTuple

from oa_rl_core.config.navigation import PERIOD
from oa_rl_core.geometry import Velocity
from oa_rl_core.jit import compiled
from oa_rl_core.task.navigate.pilot import Pilot, PilotState, is_at_rest
from oa_rl_core.task.rules import Outcome

_CROWDED_WITHIN = 0.15  # Metres.
PERSONAL_SPACE = 0.6


class Weights(NamedTuple):
    """The fields of `NavigationRewards`."""

    progress: float
    step: float
    goal: float
    collision: float
    crowding: float
    intrusion: float
    risk: float
    slowed: float
    jerk: float


@compiled
def step_limit(route_length: float, speed_limit: float) -> int:
    """Five times the route at full speed, and a minute more."""
    return math.ceil((5 * route_length / speed_limit + 60) / PERIOD)


@compiled
def has_arrived(distance: float, velocity: Velocity, tolerance: float, within: float) -> bool:
    """`within` is the world's `goal.within`, or 0."""
    return distance <= within or (distance <= tolerance and is_at_rest(velocity))


@compiled
def navigation_outcome(bumped: bool, has_arrived: bool, is_late: bool) -> int:
    if bumped:
        return Outcome.COLLISION.value
    if has_arrived:
        return Outcome.GOAL.value
    return Outcome.TIMEOUT.value if is_late else Outcome.RUNNING.value


@compiled
def step_reward(
    weights: Weights,
    pilot: Pilot,
    state: PilotState,
    outcome: int,
    progress: float,
    gaps: tuple[float, float, float],
) -> float:
    """`progress` is the metres gained along the route, and `gaps` holds the least from the
    outline to anything seen, and to anything that moves.
    """
    jerk = abs(state.commands[0, 1] - state.commands[1, 1]) / pilot.max_turn_rate
    return float(
        weights.step
        + weights.progress * progress / (state.speed_limit[0] * PERIOD)
        + weights.crowding * max(0.0, 1 - gaps[0] / _CROWDED_WITHIN)
        + weights.intrusion * max(0.0, 1 - gaps[1] / PERSONAL_SPACE) ** 2
        + weights.risk * gaps[2]
        + weights.slowed * state.slowed[0]
        + weights.jerk * jerk
        + weights.goal * (outcome == Outcome.GOAL.value)
        + weights.collision * (outcome == Outcome.COLLISION.value)
    )
