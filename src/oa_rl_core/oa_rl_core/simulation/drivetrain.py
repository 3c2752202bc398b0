"""How a real robot answers a command: late, gradually, and a little differently each episode."""

import math
from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Doubles
from oa_rl_core.config.robot import Drive
from oa_rl_core.jit import compiled
from oa_rl_core.streams import Stream, Streams, uniform

IDEAL_DRIVE = Drive(acceleration=1, turn_acceleration=1)  # Its figures are never used.
_LONGEST_TICK = 0.05
_SPEED_GAIN, _TURN_GAIN, _ACCELERATION_GAIN, _DELAY = range(4)


class Drivetrain(NamedTuple):
    is_ideal: bool
    tick: float
    acceleration: float
    turn_acceleration: float
    delay: float
    variation: float
    delay_variation: float


class DrivetrainState(NamedTuple):
    sampled: Doubles  # This episode's gains and delay.
    commands: Doubles  # The last ticks' speeds and turn rates, newest first.
    velocity: Doubles


def ticks_in(period: float) -> int:
    """The number of physics ticks in a decision of `period` seconds."""
    return max(2, math.ceil(round(period / _LONGEST_TICK, 6)))


def build_drivetrain(drive: Drive | None, tick: float) -> Drivetrain:
    limits = drive or IDEAL_DRIVE
    return Drivetrain(
        is_ideal=drive is None,
        tick=tick,
        acceleration=limits.acceleration,
        turn_acceleration=math.radians(limits.turn_acceleration),
        delay=limits.delay,
        variation=limits.variation,
        delay_variation=limits.delay_variation,
    )


def drivetrain_at_rest(drivetrain: Drivetrain) -> DrivetrainState:
    longest_delay = drivetrain.delay + drivetrain.delay_variation
    commands = np.zeros((2 + math.ceil(longest_delay / drivetrain.tick), 2))
    return DrivetrainState(np.array([1.0, 1.0, 1.0, drivetrain.delay]), commands, np.zeros(2))


@compiled
def reset_drivetrain(drivetrain: Drivetrain, state: DrivetrainState, streams: Streams) -> None:
    """Come to rest, as a new robot sampled from the profile's variation."""
    if drivetrain.is_ideal:
        return
    state.commands[:] = 0
    state.velocity[:] = 0
    for gain in (_SPEED_GAIN, _TURN_GAIN, _ACCELERATION_GAIN):
        state.sampled[gain] = 1 + drivetrain.variation * (2 * uniform(streams, Stream.ROBOT) - 1)
    lateness = drivetrain.delay_variation * (2 * uniform(streams, Stream.ROBOT) - 1)
    state.sampled[_DELAY] = max(0.0, drivetrain.delay + lateness)


@compiled
def approach(value: float, target: float, max_change: float) -> float:
    return value + min(max(target - value, -max_change), max_change)


@compiled
def respond(
    drivetrain: Drivetrain, state: DrivetrainState, speed: float, turn_rate: float
) -> tuple[float, float]:
    """Take one tick's command, and return the mean velocity over that tick."""
    if drivetrain.is_ideal:
        return speed, turn_rate
    sampled, commands, velocity = state
    for age in range(len(commands) - 1, 0, -1):
        commands[age, 0], commands[age, 1] = commands[age - 1, 0], commands[age - 1, 1]
    commands[0, 0], commands[0, 1] = speed, turn_rate
    delayed = commands[int(sampled[_DELAY] / drivetrain.tick + 0.5)]
    effort, before = sampled[_ACCELERATION_GAIN] * drivetrain.tick, (velocity[0], velocity[1])
    target = delayed[0] * sampled[_SPEED_GAIN], delayed[1] * sampled[_TURN_GAIN]
    velocity[0] = approach(before[0], target[0], effort * drivetrain.acceleration)
    velocity[1] = approach(before[1], target[1], effort * drivetrain.turn_acceleration)
    return (before[0] + velocity[0]) / 2, (before[1] + velocity[1]) / 2
