"""The embedded simulator, perception and rules fused into one compiled step.

Its one shortcut is to scan straight into the sectors, and to paint no image.
"""

from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Doubles, Integers, Singles
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import Pose, frame_at
from oa_rl_core.jit import compiled
from oa_rl_core.perception import NOT_SEEN, fill_state, goal_strip
from oa_rl_core.perception.laser import beam_sectors
from oa_rl_core.simulation.camera import Lens, build_lens, look
from oa_rl_core.simulation.laser import Beams, build_beams, scan
from oa_rl_core.simulation.motion import Body, build_body, drive
from oa_rl_core.simulation.scene import Scene, build_scene
from oa_rl_core.task.rules import Referee, build_referee, judge


class Senses(NamedTuple):
    beams: Beams
    lens: Lens
    max_range: float
    strips: int
    min_goal_pixels: int
    sectors: Singles  # Scratch.
    column_counts: Integers  # Scratch.


class Arena(NamedTuple):
    scene: Scene
    body: Body
    senses: Senses
    referee: Referee
    actions: Doubles  # Rows of left power, right power, speed, turn rate.
    period: float


def build_arena(task: TaskConfig) -> Arena:
    robot, perception, laser = task.robot, task.perception, task.robot.laser
    sector_of = beam_sectors(
        laser.beams, laser.angle_min, laser.angle_increment, perception.sectors
    )
    senses = Senses(
        build_beams(laser, sector_of),
        build_lens(robot.camera),
        perception.max_range,
        perception.strips,
        perception.min_goal_pixels,
        np.zeros(perception.sectors, np.float32),
        np.zeros(robot.camera.columns, np.int64),
    )
    return Arena(
        build_scene(task.world),
        build_body(robot),
        senses,
        build_referee(task),
        np.array([(*powers, *robot.velocity(*powers)) for powers in task.actions], np.float64),
        task.rules.decision_period,
    )


@compiled
def sense(arena: Arena, pose: Pose, powers: tuple[float, float], state: Singles) -> None:
    senses, frame = arena.senses, frame_at(pose)
    senses.sectors[:] = senses.max_range
    scan(arena.scene, senses.beams, frame, senses.sectors)
    strip = NOT_SEEN
    if look(arena.scene, senses.lens, frame, senses.column_counts):
        strip = goal_strip(senses.column_counts, senses.strips, senses.min_goal_pixels)
    fill_state(state, senses.sectors, senses.max_range, strip, powers)


@compiled
def take_action(
    arena: Arena, pose: Pose, action: int, steps: int, state: Singles
) -> tuple[Pose, int, float]:
    """Take an episode's action number `steps`: fill `state`; return pose, outcome and reward."""
    row = arena.actions[action]
    pose, bumped = drive(arena.scene, arena.body, pose, row[2], row[3], arena.period)
    sense(arena, pose, (row[0], row[1]), state)
    outcome, reward = judge(arena.referee, pose, bumped, steps)
    return pose, outcome, reward
