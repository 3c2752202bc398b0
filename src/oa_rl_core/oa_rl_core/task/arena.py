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
from oa_rl_core.perception.bearing import bearing_strip
from oa_rl_core.perception.laser import beam_sectors, reduce_scan
from oa_rl_core.simulation.camera import Lens, build_lens, look
from oa_rl_core.simulation.drivetrain import come_to_rest
from oa_rl_core.simulation.laser import Beams, add_noise, build_beams, scan
from oa_rl_core.simulation.plant import Plant, advance, build_plant
from oa_rl_core.simulation.scene import Scene
from oa_rl_core.streams import Streams
from oa_rl_core.task.rules import Referee, build_referee, judge
from oa_rl_core.worlds.dealer import UNTIL_IT_FITS, Dealer, deal, furnish

AT_REST = (0.0, 0.0)


class Senses(NamedTuple):
    beams: Beams
    sector_of: Integers
    lens: Lens
    max_range: float
    strips: int
    min_goal_pixels: int
    uses_odometry: bool
    # Scratch.
    ranges: Singles
    sectors: Singles
    valid_lead: Integers
    column_counts: Integers


class Arena(NamedTuple):
    plant: Plant
    senses: Senses
    referee: Referee
    actions: Doubles  # Rows of left power, right power, speed, turn rate.


def build_arena(task: TaskConfig, goal: Doubles | None = None) -> Arena:
    robot, perception, laser = task.robot, task.perception, task.robot.laser
    sector_of = beam_sectors(
        laser.beams, laser.angle_min, laser.angle_increment, perception.sectors
    )
    senses = Senses(
        build_beams(laser, None if laser.noise else sector_of),
        sector_of,
        build_lens(robot.camera),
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
    return Arena(build_plant(task), senses, build_referee(task, goal), actions)


@compiled
def _scan_sectors(scene: Scene, senses: Senses, frame: Frame, streams: Streams) -> None:
    beams = senses.beams
    senses.sectors[:] = senses.max_range
    if beams.noise:
        senses.ranges[:] = np.inf
    scan(scene, beams, frame, senses.ranges if beams.noise else senses.sectors)
    if beams.noise:
        add_noise(beams, senses.ranges, streams)
        limits = np.float32(beams.range_min), np.float32(beams.range_max)
        reduce_scan(senses.ranges, senses.sector_of, limits, senses.sectors, senses.valid_lead)


@compiled
def sense(
    arena: Arena, pose: Pose, powers: tuple[float, float], streams: Streams, state: Singles
) -> None:
    scene, senses, frame = arena.plant.scene, arena.senses, frame_at(pose)
    _scan_sectors(scene, senses, frame, streams)
    strip = NOT_SEEN
    if senses.uses_odometry:
        strip = bearing_strip(pose, arena.referee.goal, senses.strips)
    elif look(scene, senses.lens, frame, senses.column_counts):
        strip = goal_strip(senses.column_counts, senses.strips, senses.min_goal_pixels)
    fill_state(state, senses.sectors, senses.max_range, strip, powers)


@compiled
def begin_episode(arena: Arena, dealer: Dealer, episode: int, state: Singles) -> Pose:
    """Fill `state`, and return the start. The arena must have been built with the dealer's goal."""
    pose = deal(dealer, episode, UNTIL_IT_FITS)
    furnish(arena.plant.scene, dealer)
    come_to_rest(arena.plant.drivetrain, dealer.streams)
    sense(arena, pose, AT_REST, dealer.streams, state)
    return pose


@compiled
def take_action(
    arena: Arena, pose: Pose, action: int, steps: int, streams: Streams, state: Singles
) -> tuple[Pose, int, float]:
    """Take an episode's action number `steps`: fill `state`; return pose, outcome and reward."""
    row = arena.actions[action]
    pose, bumped = advance(arena.plant, pose, row[2], row[3])
    sense(arena, pose, (row[0], row[1]), streams, state)
    outcome, reward = judge(arena.referee, arena.plant.scene, pose, bumped, steps)
    return pose, outcome, reward
