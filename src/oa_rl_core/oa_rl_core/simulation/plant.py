"""A robot profile in a scene: its drivetrain, and the gate's rule counted as a collision."""

from typing import NamedTuple

from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import Pose
from oa_rl_core.jit import compiled
from oa_rl_core.robot.sweep import (
    TRAINING_MARGIN,
    TRAINING_SCAN_AGE,
    Sweep,
    build_sweep,
    is_blocked,
)
from oa_rl_core.simulation.drivetrain import Drivetrain, build_drivetrain, respond, ticks_in
from oa_rl_core.simulation.motion import Body, build_body, drive
from oa_rl_core.simulation.scene import Scene, build_scene


class Plant(NamedTuple):
    scene: Scene
    body: Body
    drivetrain: Drivetrain
    sweep: Sweep
    period: float
    ticks: int


def build_plant(task: TaskConfig, ticks: int | None = None) -> Plant:
    robot, period = task.robot, task.rules.decision_period
    ticks = ticks or ticks_in(period)
    drivetrain = build_drivetrain(robot.drive, period / ticks, TRAINING_SCAN_AGE)
    sweep = build_sweep(robot, TRAINING_MARGIN)
    return Plant(build_scene(task.world), build_body(robot), drivetrain, sweep, period, ticks)


def without_gate(plant: Plant) -> Plant:
    return plant._replace(sweep=plant.sweep._replace(is_on=False))


@compiled
def gate_would_stop(plant: Plant, pose: Pose, speed: float, turn_rate: float) -> bool:
    extremes, scan_ages = plant.drivetrain.extremes, (0.0, TRAINING_SCAN_AGE)
    return plant.sweep.is_on and is_blocked(
        plant.sweep, plant.scene, pose, extremes, (speed, turn_rate), scan_ages
    )


@compiled
def advance(plant: Plant, pose: Pose, speed: float, turn_rate: float) -> tuple[Pose, bool]:
    """Hold a command for one decision. Return the pose, and whether it ended in a collision."""
    ticks = 1 if plant.drivetrain.is_ideal else plant.ticks
    for _ in range(ticks):
        if gate_would_stop(plant, pose, speed, turn_rate):
            return pose, True
        velocity = respond(plant.drivetrain, speed, turn_rate)
        pose, bumped = drive(plant.scene, plant.body, pose, *velocity, plant.period / ticks)
        if bumped:
            return pose, True
    return pose, False
