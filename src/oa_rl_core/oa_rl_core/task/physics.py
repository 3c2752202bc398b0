"""A robot profile in a scene: its drivetrain, and the gate's rule counted as a collision."""

from typing import NamedTuple

from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import Pose
from oa_rl_core.jit import compiled
from oa_rl_core.safety.stopping import (
    TRAINING_MARGIN,
    TRAINING_SCAN_AGE,
    StoppingRule,
    build_stopping_rule,
    is_blocked,
)
from oa_rl_core.simulation.drivetrain import Drivetrain, build_drivetrain, respond, ticks_in
from oa_rl_core.simulation.motion import Footprint, build_footprint, drive
from oa_rl_core.simulation.scene import Scene, build_scene


class Physics(NamedTuple):
    scene: Scene
    footprint: Footprint
    drivetrain: Drivetrain
    stopping: StoppingRule
    period: float
    ticks: int


def build_physics(task: TaskConfig, ticks: int | None = None) -> Physics:
    robot, period = task.robot, task.rules.decision_period
    ticks = ticks or ticks_in(period)
    drivetrain = build_drivetrain(robot.drive, period / ticks, TRAINING_SCAN_AGE)
    stopping = build_stopping_rule(robot, TRAINING_MARGIN)
    return Physics(
        build_scene(task.world), build_footprint(robot), drivetrain, stopping, period, ticks
    )


def without_gate(physics: Physics) -> Physics:
    return physics._replace(stopping=physics.stopping._replace(is_on=False))


@compiled
def gate_would_stop(physics: Physics, pose: Pose, speed: float, turn_rate: float) -> bool:
    extremes, scan_ages = physics.drivetrain.extremes, (0.0, TRAINING_SCAN_AGE)
    return physics.stopping.is_on and is_blocked(
        physics.stopping, physics.scene, pose, extremes, (speed, turn_rate), scan_ages
    )


@compiled
def advance(physics: Physics, pose: Pose, speed: float, turn_rate: float) -> tuple[Pose, bool]:
    """Hold a command for one decision. Return the pose, and whether it ended in a collision."""
    ticks = 1 if physics.drivetrain.is_ideal else physics.ticks
    for _ in range(ticks):
        if gate_would_stop(physics, pose, speed, turn_rate):
            return pose, True
        velocity = respond(physics.drivetrain, speed, turn_rate)
        pose, bumped = drive(
            physics.scene, physics.footprint, pose, *velocity, physics.period / ticks
        )
        if bumped:
            return pose, True
    return pose, False
