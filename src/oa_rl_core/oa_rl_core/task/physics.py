"""A robot profile in a scene: its drivetrain, and the gate's rule counted as a collision."""

from typing import NamedTuple

from oa_rl_core.config.robot import TRAINING_MARGIN
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import Pose, Velocity
from oa_rl_core.jit import compiled
from oa_rl_core.safety.stopping import (
    TRAINING_SCAN_AGE,
    StoppingRule,
    build_stopping_rule,
    is_blocked,
)
from oa_rl_core.simulation.drivetrain import (
    IDEAL_DRIVE,
    Drivetrain,
    DrivetrainState,
    build_drivetrain,
    drivetrain_at_rest,
    reset_drivetrain,
    respond,
    ticks_in,
)
from oa_rl_core.simulation.extremes import Extremes, build_extremes, follow_command, reset_extremes
from oa_rl_core.simulation.interface import Episode
from oa_rl_core.simulation.motion import Footprint, build_footprint, drive
from oa_rl_core.simulation.scene import Scene, build_scene
from oa_rl_core.streams import seed_streams
from oa_rl_core.worlds.sampler import (
    UNTIL_IT_FITS,
    EpisodeSampler,
    build_sampler,
    place_obstacles,
    sample_episode,
)


class Physics(NamedTuple):
    """What is constant about a robot, and can be shared by any number of them."""

    footprint: Footprint
    drivetrain: Drivetrain
    stopping: StoppingRule
    period: float
    ticks: int


class RobotState(NamedTuple):
    scene: Scene  # It has this episode's goal and random obstacles; fixed walls are shared.
    drivetrain: DrivetrainState
    extremes: Extremes  # What the gate, which knows only the commands, must allow for.


def build_physics(task: TaskConfig, ticks: int | None = None) -> Physics:
    robot, period = task.robot, task.period
    ticks = ticks or ticks_in(period)
    drivetrain = build_drivetrain(robot.drive, period / ticks)
    stopping = build_stopping_rule(robot, TRAINING_MARGIN)
    return Physics(build_footprint(robot), drivetrain, stopping, period, ticks)


def build_robot_state(task: TaskConfig, physics: Physics) -> RobotState:
    extremes = build_extremes(task.robot.drive or IDEAL_DRIVE, TRAINING_SCAN_AGE)
    scene = build_scene(task.world, has_goal_object=not task.navigates)
    return RobotState(scene, drivetrain_at_rest(physics.drivetrain), extremes)


@compiled
def reset_robot(physics: Physics, robot: RobotState, sampler: EpisodeSampler) -> None:
    place_obstacles(robot.scene, sampler)
    reset_drivetrain(physics.drivetrain, robot.drivetrain, sampler.streams)
    if physics.stopping.is_on:
        reset_extremes(robot.extremes)


@compiled
def gate_would_stop(physics: Physics, robot: RobotState, pose: Pose, command: Velocity) -> bool:
    rule, scan_ages = physics.stopping, (0.0, TRAINING_SCAN_AGE)
    return rule.is_on and is_blocked(rule, robot.scene, pose, robot.extremes, command, scan_ages)


@compiled
def apply_command(physics: Physics, robot: RobotState, command: Velocity) -> Velocity:
    """Take one tick's command, and return the mean velocity over that tick."""
    if physics.stopping.is_on:
        follow_command(robot.extremes, command, physics.drivetrain.tick)
    return respond(physics.drivetrain, robot.drivetrain, *command)


@compiled
def advance(
    physics: Physics, robot: RobotState, pose: Pose, command: Velocity
) -> tuple[Pose, bool]:
    """Hold a command for one decision. Return the pose, and whether it ended in a collision."""
    ticks = 1 if physics.drivetrain.is_ideal else physics.ticks
    for _ in range(ticks):
        if gate_would_stop(physics, robot, pose, command):
            return pose, True
        velocity, seconds = apply_command(physics, robot, command), physics.period / ticks
        pose, bumped = drive(robot.scene, physics.footprint, pose, *velocity, seconds)
        if bumped:
            return pose, True
    return pose, False


class EpisodeSetup:
    """One robot in its episode's world, as Python code holds it. It begins in the first episode."""

    def __init__(self, task: TaskConfig, seed: int, ticks: int | None = None) -> None:
        self.physics, self.sampler = build_physics(task, ticks), build_sampler(task, seed)
        self.robot, self._seed = build_robot_state(task, self.physics), seed
        self.episode, self.start = 0, sample_episode(self.sampler, 0, UNTIL_IT_FITS)
        place_obstacles(self.robot.scene, self.sampler)

    @property
    def velocity(self) -> Velocity:
        """As the wheels' encoders would give it."""
        speed, turn_rate = self.robot.drivetrain.velocity.tolist()
        return speed, turn_rate

    def use_seed(self, seed: int) -> None:
        if seed != self._seed:
            self._seed, self.sampler.origins[:] = seed, seed_streams(seed)

    def begin_episode(self, episode: Episode | None) -> Pose:
        """Return the start. Without an episode, the world stays as it is."""
        if episode:
            self.use_seed(episode.seed)
            self.episode = episode.number
            self.start = sample_episode(self.sampler, episode.number, UNTIL_IT_FITS)
        reset_robot(self.physics, self.robot, self.sampler)
        return self.start

    def switch_off_gate_rule(self) -> None:
        self.physics = self.physics._replace(stopping=self.physics.stopping._replace(is_on=False))
