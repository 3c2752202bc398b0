"""The gate's rule for obstacles. The gate applies it to a scan, and training to the true scene."""

import math
from typing import NamedTuple

from oa_rl_core.config.robot import Robot
from oa_rl_core.geometry import Pose
from oa_rl_core.jit import compiled
from oa_rl_core.simulation.motion import Body, build_body, drive
from oa_rl_core.simulation.scene import Scene

# Training is stricter than the gate, by what laser noise and a scan's age will add on the robot.
TRAINING_MARGIN = 0.03
TRAINING_SCAN_AGE = 0.15


class Sweep(NamedTuple):
    is_on: bool
    body: Body  # Grown by the margin.
    delay: float
    braking: float  # The least that the profile's variation allows.
    turn_braking: float


def build_sweep(robot: Robot, extra_margin: float = 0.0) -> Sweep:
    if not (robot.gate and robot.drive):
        return Sweep(False, build_body(robot), 0.0, 1.0, 1.0)
    weakest = 1 - robot.drive.variation
    return Sweep(
        is_on=True,
        body=build_body(robot, robot.gate.margin + extra_margin),
        delay=robot.drive.longest_delay,
        braking=weakest * robot.drive.acceleration,
        turn_braking=weakest * math.radians(robot.drive.turn_acceleration),
    )


@compiled
def _blocks(
    sweep: Sweep, scene: Scene, pose: Pose, velocity: tuple[float, float], age: float
) -> bool:
    speed, turn_rate = velocity
    # Braking covers as much of the arc as holding the velocity for half the braking time.
    to_stop, to_straighten = abs(speed) / sweep.braking, abs(turn_rate) / sweep.turn_braking
    horizon = age + sweep.delay + max(to_stop, to_straighten) / 2
    if drive(scene, sweep.body, pose, speed, turn_rate, horizon)[1]:
        return True
    # The turn can die before the speed does, and then the robot leaves its arc on the outside.
    share = (age + sweep.delay + to_straighten / 2) / max(horizon, 1e-9)
    return share < 1 and drive(scene, sweep.body, pose, speed, turn_rate * share, horizon)[1]


@compiled
def is_blocked(
    sweep: Sweep,
    scene: Scene,
    pose: Pose,
    command: tuple[float, float],
    velocity: tuple[float, float],
    scan_age: float,
) -> bool:
    """Whether it is too late to stop short of the scene, on the commanded or the present arc."""
    return _blocks(sweep, scene, pose, command, scan_age) or _blocks(
        sweep, scene, pose, velocity, scan_age
    )
