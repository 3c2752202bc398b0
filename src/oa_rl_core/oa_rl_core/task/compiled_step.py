"""The embedded simulator, perception and rules fused into one compiled step.

Its shortcuts: it paints no image, and a laser without noise scans straight into the sectors.
"""

from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Doubles, Integers, Singles
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import Frame, Pose, frame_at
from oa_rl_core.jit import compiled
from oa_rl_core.perception import NOT_SEEN, fill_state, goal_strip
from oa_rl_core.perception.goal import bearing_strip
from oa_rl_core.perception.laser import beam_sectors, reduce_scan
from oa_rl_core.perception.state import AT_REST, Powers, StateFormat, state_format
from oa_rl_core.simulation.camera import CameraModel, build_camera_model, render_goal
from oa_rl_core.simulation.laser import Beams, add_noise, build_beams, scan
from oa_rl_core.simulation.scene import GOAL, Scene
from oa_rl_core.streams import Streams
from oa_rl_core.task.controller import table_commands
from oa_rl_core.task.physics import Physics, RobotState, advance, build_physics, reset_robot
from oa_rl_core.task.rules import EpisodeRules, build_rules, outcome_and_reward
from oa_rl_core.worlds.sampler import UNTIL_IT_FITS, EpisodeSampler, sample_episode


class Sensors(NamedTuple):
    beams: Beams
    sector_of: Integers
    camera: CameraModel
    state_format: StateFormat
    min_goal_pixels: int
    uses_odometry: bool
    # Workspace, which holds nothing from one step to the next.
    ranges: Singles
    sectors: Singles
    valid_minus_invalid: Integers
    column_counts: Integers


class Simulation(NamedTuple):
    """What is constant in a task. Each robot's own state is in a `RobotState`."""

    physics: Physics
    sensors: Sensors
    rules: EpisodeRules
    actions: Doubles  # Rows of left power, right power, speed, turn rate.


CompiledTask = tuple[Simulation, RobotState, EpisodeSampler]


def build_simulation(task: TaskConfig) -> Simulation:
    robot, perception, laser = task.robot, task.perception, task.robot.laser
    angles = laser.angle_min, laser.angle_increment
    sector_of = beam_sectors(laser.beams, *angles, perception.sectors)
    sensors = Sensors(
        build_beams(laser, None if laser.noise else sector_of),
        sector_of,
        build_camera_model(robot.camera),
        state_format(perception),
        perception.min_goal_pixels,
        perception.uses_odometry,
        np.zeros(laser.beams, np.float32),
        np.zeros(perception.sectors, np.float32),
        np.zeros(perception.sectors, np.int64),
        np.zeros(robot.camera.columns, np.int64),
    )
    rows = [(*row.powers, row.speed, row.turn_rate) for row in table_commands(task)]
    return Simulation(build_physics(task), sensors, build_rules(task), np.array(rows, np.float64))


@compiled
def _scan_sectors(scene: Scene, sensors: Sensors, frame: Frame, streams: Streams) -> None:
    beams = sensors.beams
    sensors.sectors[:] = sensors.state_format.max_range
    if beams.noise:
        sensors.ranges[:] = np.inf
    scan(scene, beams, frame, sensors.ranges if beams.noise else sensors.sectors)
    if beams.noise:
        add_noise(beams, sensors.ranges, streams)
        limits = np.float32(beams.range_min), np.float32(beams.range_max)
        reduce_scan(
            sensors.ranges, sensors.sector_of, limits, sensors.sectors, sensors.valid_minus_invalid
        )


@compiled
def sense(
    sensors: Sensors, scene: Scene, pose: Pose, powers: Powers, streams: Streams, state: Singles
) -> None:
    frame, strip, strips = frame_at(pose), NOT_SEEN, sensors.state_format.strips
    _scan_sectors(scene, sensors, frame, streams)
    if sensors.uses_odometry:
        strip = bearing_strip(pose, scene.circles[GOAL], strips)
    elif render_goal(scene, sensors.camera, frame, sensors.column_counts):
        strip = goal_strip(sensors.column_counts, strips, sensors.min_goal_pixels)
    fill_state(state, sensors.state_format, sensors.sectors, strip, powers)


@compiled
def begin_episode(
    simulation: Simulation, robot: RobotState, sampler: EpisodeSampler, episode: int, state: Singles
) -> Pose:
    """Fill `state`, and return the start."""
    pose = sample_episode(sampler, episode, UNTIL_IT_FITS)
    reset_robot(simulation.physics, robot, sampler)
    sense(simulation.sensors, robot.scene, pose, AT_REST, sampler.streams, state)
    return pose


@compiled
def take_action(
    simulation: Simulation,
    robot: RobotState,
    pose: Pose,
    action: int,
    steps: int,
    streams: Streams,
    state: Singles,
) -> tuple[Pose, int, float]:
    """Take an episode's action number `steps`: fill `state`; return pose, outcome and reward."""
    row = simulation.actions[action]
    pose, bumped = advance(simulation.physics, robot, pose, (row[2], row[3]))
    sense(simulation.sensors, robot.scene, pose, (row[0], row[1]), streams, state)
    outcome, reward = outcome_and_reward(simulation.rules, robot.scene, pose, bumped, steps)
    return pose, outcome, reward
