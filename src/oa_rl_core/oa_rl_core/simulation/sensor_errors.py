"""What goes wrong with a real robot's readings."""

import math
from typing import NamedTuple

from oa_rl_core.arrays import Doubles, Singles
from oa_rl_core.config.navigation import PERIOD
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import Pose
from oa_rl_core.jit import compiled
from oa_rl_core.simulation.laser import Beams
from oa_rl_core.streams import Stream, Streams, normal, rough_normal, uniform

_CORRECTED_WITHIN = 5.0  # Metres of travel, after which localisation has undone most of a drift.


class SensorErrors(NamedTuple):
    scans_per_step: float
    dropped_beams: float
    position_error: float
    heading_error: float


def build_sensor_errors(task: TaskConfig) -> SensorErrors:
    settings, rate = task.navigation, task.robot.laser.rate
    return SensorErrors(
        min(rate * PERIOD, 1.0),
        settings.dropped_beams,
        settings.position_error,
        math.radians(settings.heading_error),
    )


@compiled
def has_new_scan(errors: SensorErrors, step: int) -> bool:
    now, before = step * errors.scans_per_step, (step - 1) * errors.scans_per_step
    return math.floor(now + 1e-9) > math.floor(before + 1e-9)


@compiled
def add_rough_noise(beams: Beams, ranges: Singles, streams: Streams) -> None:
    """For training, where exactly normal noise would take a tenth of each step."""
    for beam in range(len(ranges)):
        noisy = ranges[beam] + beams.noise * rough_normal(streams, Stream.NOISE)
        ranges[beam] = max(noisy, beams.range_min)


@compiled
def drop_beams(errors: SensorErrors, ranges: Singles, streams: Streams) -> None:
    """Set beams to NaN at random. Sampling the runs between them takes far fewer numbers."""
    beam = -1.0
    while errors.dropped_beams:
        run = math.log(1 - uniform(streams, Stream.NOISE)) / math.log1p(-errors.dropped_beams)
        beam += 1 + run // 1
        if beam >= len(ranges):
            return
        ranges[int(beam)] = math.nan


@compiled
def estimated_pose(
    errors: SensorErrors, drift: Doubles, pose: Pose, travelled: float, streams: Streams
) -> Pose:
    """Odometry drifts as the robot moves, and localisation keeps pulling it back."""
    kept = math.exp(-travelled / _CORRECTED_WITHIN)
    for axis in range(3):
        size = errors.heading_error if axis == 2 else errors.position_error
        drift[axis] = kept * drift[axis] + size * math.sqrt(1 - kept**2) * normal(
            streams, Stream.NOISE
        )
    return Pose(pose.x + drift[0], pose.y + drift[1], pose.heading + drift[2])
