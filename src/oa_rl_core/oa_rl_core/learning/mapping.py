"""Match actions across two tables of wheel powers by how they move the robot."""

import math

from oa_rl_core.config.task import WheelPowers


def _motion(powers: tuple[float, float]) -> tuple[float, float]:
    left, right = powers
    return (left + right) / 2, right - left


def most_alike(powers: tuple[float, float], table: WheelPowers) -> int:
    """The action nearest in mean power and power difference; of equals, the first.

    Where the table cannot turn that way at all, the mirror image is matched: a robot that only
    turns left does so wherever another would turn right.
    """
    forward, turn = _motion(powers)
    motions = [_motion(row) for row in table]
    if not any(turn * other_turn > 0 for _, other_turn in motions):
        turn = -turn
    distances = [round(math.dist((forward, turn), motion), 9) for motion in motions]
    return distances.index(min(distances))


def map_actions(actions: WheelPowers, onto: WheelPowers) -> tuple[int, ...]:
    return tuple(most_alike(powers, onto) for powers in actions)
