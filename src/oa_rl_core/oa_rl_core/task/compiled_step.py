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
from oa_rl_core.simulation.camera import CameraModel, build_camera_model, look
from oa_rl_core.simulation.drivetrain import reset_drivetrain
from oa_rl_core.simulation.laser import Beams, add_noise, build_beams, scan
from oa_rl_core.simulation.scene import Scene
from oa_rl_core.streams import Streams
from oa_rl_core.task.physics import Physics, advance, build_physics
from oa_rl_core.task.rules import EpisodeRules, build_rules, outcome_and_reward
from oa_rl_core.worlds.sampler import UNTIL_IT_FITS, EpisodeSampler, place_obstacles, sample_episode

AT_REST = (0.0, 0.0)


class Sensors(NamedTuple):
    beams: Beams
    sector_of: Integers
    camera: CameraModel
    max_range: float
    strips: int
    min_goal_pixels: int
    uses_odometry: bool
    # Scratch.
    ranges: Singles
    sectors: Singles
    valid_lead: Integers
    column_counts: Integers


class Simulation(NamedTuple):
    physics: Physics
    sensors: Sensors
    rules: EpisodeRules
    actions: Doubles  # Rows of left power, right power, speed, turn rate.


def build_simulation(task: TaskConfig, goal: Doubles | None = None) -> Simulation:
    robot, perception, laser = task.robot, task.perception, task.robot.laser
    sector_of = beam_sectors(
        laser.beams, laser.angle_min, laser.angle_increment, perception.sectors
    )
    sensors = Sensors(
        build_beams(laser, None if laser.noise else sector_of),
        sector_of,
        build_camera_model(robot.camera),
        perception.max_range,
        perception.strips,
        perception.min_goal_pixels,
        perception.uses_odometry,
        np.zeros(laser.beams, np.float32),
        np.zeros(perception.sectors, np.float32),
        np.zeros(perception.sectors, np.int64),
        np.zeros(robot.camera.columns, np.int64),
    )
    actions = np.array([(*powers, *robot.velocity(*powers)) for powers in task.actions], np.float64)
    return Simulation(build_physics(task), sensors, build_rules(task, goal), actions)


@compiled
def _scan_sectors(scene: Scene, sensors: Sensors, frame: Frame, streams: Streams) -> None:
    beams = sensors.beams
    sensors.sectors[:] = sensors.max_range
    if beams.noise:
        sensors.ranges[:] = np.inf
    scan(scene, beams, frame, sensors.ranges if beams.noise else sensors.sectors)
    if beams.noise:
        add_noise(beams, sensors.ranges, streams)
        limits = np.float32(beams.range_min), np.float32(beams.range_max)
        reduce_scan(sensors.ranges, sensors.sector_of, limits, sensors.sectors, sensors.valid_lead)


@compiled
def sense(
    simulation: Simulation,
    pose: Pose,
    powers: tuple[float, float],
    streams: Streams,
    state: Singles,
) -> None:
    scene, sensors, frame = simulation.physics.scene, simulation.sensors, frame_at(pose)
    _scan_sectors(scene, sensors, frame, streams)
    strip = NOT_SEEN
    if sensors.uses_odometry:
        strip = bearing_strip(pose, simulation.rules.goal, sensors.strips)
    elif look(scene, sensors.camera, frame, sensors.column_counts):
        strip = goal_strip(sensors.column_counts, sensors.strips, sensors.min_goal_pixels)
    fill_state(state, sensors.sectors, sensors.max_range, strip, powers)


@compiled
def begin_episode(
    simulation: Simulation, sampler: EpisodeSampler, episode: int, state: Singles
) -> Pose:
    """Fill `state`, and return the start. The arena must have been built with the dealer's goal."""
    pose = sample_episode(sampler, episode, UNTIL_IT_FITS)
    place_obstacles(simulation.physics.scene, sampler)
    reset_drivetrain(simulation.physics.drivetrain, sampler.streams)
    sense(simulation, pose, AT_REST, sampler.streams, state)
    return pose


@compiled
def take_action(
    simulation: Simulation, pose: Pose, action: int, steps: int, streams: Streams, state: Singles
) -> tuple[Pose, int, float]:
    """Take an episode's action number `steps`: fill `state`; return pose, outcome and reward."""
    row = simulation.actions[action]
    pose, bumped = advance(simulation.physics, pose, row[2], row[3])
    sense(simulation, pose, (row[0], row[1]), streams, state)
    outcome, reward = outcome_and_reward(
        simulation.rules, simulation.physics.scene, pose, bumped, steps
    )
    return pose, outcome, reward
