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


class Dangers(NamedTuple):
    gap: float  # From the outline to the nearest return, in metres.
    gap_to_moving: float
    risk: float  # Of meeting something that moves, from 0 to 1.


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
    dangers: Dangers,
) -> float:
    """`progress` is the metres gained along the route."""
    jerk = abs(state.commands[0, 1] - state.commands[1, 1]) / pilot.max_turn_rate
    return float(
        weights.step
        + weights.progress * progress / (state.speed_limit[0] * PERIOD)
        + weights.crowding * max(0.0, 1 - dangers.gap / _CROWDED_WITHIN)
        + weights.intrusion * max(0.0, 1 - dangers.gap_to_moving / PERSONAL_SPACE) ** 2
        + weights.risk * dangers.risk
        + weights.slowed * state.slowed[0]
        + weights.jerk * jerk
        + weights.goal * (outcome == Outcome.GOAL.value)
        + weights.collision * (outcome == Outcome.COLLISION.value)
    )
