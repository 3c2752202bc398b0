"""What the thesis task's `info` tells a reward wrapper, found in the same call as the step."""

import math

from oa_rl_core.arrays import Singles
from oa_rl_core.geometry import Pose
from oa_rl_core.jit import compiled
from oa_rl_core.simulation.motion import CONTACT_GAP, Footprint, clearance
from oa_rl_core.simulation.scene import GOAL, Scene
from oa_rl_core.streams import Streams
from oa_rl_core.task.compiled_step import Simulation, take_action
from oa_rl_core.task.physics import RobotState

MOST_CLEARANCE = 1.0  # Metres. Looking farther would slow each step.


@compiled
def capped_clearance(scene: Scene, footprint: Footprint, pose: Pose) -> float:
    """The gap around the outline, from 0 at a contact to MOST_CLEARANCE."""
    gap = clearance(scene, footprint, pose, MOST_CLEARANCE)
    return gap if gap > CONTACT_GAP else 0.0


@compiled
def measure(scene: Scene, footprint: Footprint, pose: Pose) -> tuple[float, float]:
    """The distance to the goal, and the clearance."""
    dx, dy = scene.circles[GOAL, 0] - pose.x, scene.circles[GOAL, 1] - pose.y
    return math.sqrt(dx * dx + dy * dy), capped_clearance(scene, footprint, pose)


@compiled
def take_measured_action(
    simulation: Simulation,
    robot: RobotState,
    pose: Pose,
    action: int,
    steps: int,
    streams: Streams,
    state: Singles,
) -> tuple[tuple[float, float, float], int, float, float, float]:
    """What `take_action` returns, and then what `measure` does.

    The pose is a plain tuple, because Numba is slow to hand a named one to Python.
    """
    pose, outcome, reward = take_action(simulation, robot, pose, action, steps, streams, state)
    distance, gap = measure(robot.scene, simulation.physics.footprint, pose)
    return (pose.x, pose.y, pose.heading), outcome, reward, distance, gap
