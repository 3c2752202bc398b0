"""The laser's recent returns, kept in the odometry's frame so that they outlast its view."""

import math
from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Doubles
from oa_rl_core.geometry import Frame, Pose, frame_at, to_local, to_world
from oa_rl_core.jit import compiled
from oa_rl_core.perception.laser import is_valid_reading
from oa_rl_core.perception.mounting import Scan
from oa_rl_core.simulation.scene import Scene, unindexed_scene

LIFETIME = 2.0  # Seconds for which a return that is not near the robot is kept.
_NEAR = 0.25  # Metres beyond the outline's reach.
_THINNEST = 0.015  # Metres. Beams farther apart than this could pass either side of a chair's leg.
_POSITION_ERROR = 0.05  # Metres by which odometry and a scan's timing may misplace a return.
_SPACING = 0.04  # Metres between the places at which one return is kept.
_MOST_PLACES = 8
_DROPOUT = 0.5  # Seconds. Some drivers send +inf for a failed beam, so one proves little.


class Memory(NamedTuple):
    scene: Scene  # The returns are its circles, of no radius; `members[0, 1]` counts them.
    seen_at: Doubles
    near: float  # Metres from the axle within which a return never expires.
    farthest: float  # Metres from the axle beyond which none is kept.


def build_memory(reach: float, farthest: float, capacity: int) -> Memory:
    scene = unindexed_scene(np.zeros((capacity, 4)), np.zeros((0, 5)))
    scene.members[0, 1] = 0
    return Memory(scene, np.zeros(capacity), reach + _NEAR, farthest)


@compiled
def clear_memory(memory: Memory) -> None:
    memory.scene.members[0, 1] = 0


@compiled
def _store(memory: Memory, row: int, x: float, y: float, seen_at: float) -> None:
    memory.scene.circles[row, 0], memory.scene.circles[row, 1] = x, y
    memory.seen_at[row] = seen_at


@compiled
def _add(memory: Memory, x: float, y: float, seen_at: float, pose: Pose) -> None:
    """A full memory gives up its farthest returns."""
    points, count, limit = memory.scene.circles, memory.scene.members[0, 1], memory.farthest
    while count == len(points):
        count, limit = 0, 0.8 * limit
        for row in range(len(points)):
            if (points[row, 0] - pose.x) ** 2 + (points[row, 1] - pose.y) ** 2 < limit**2:
                _store(memory, count, points[row, 0], points[row, 1], memory.seen_at[row])
                count += 1
    _store(memory, count, x, y, seen_at)
    memory.scene.members[0, 1] = count + 1


@compiled
def remember(memory: Memory, returns: Doubles, first: Pose, last: Pose, now: float) -> None:
    """Keep a scan's returns, given as rows of x and y from the axle.

    The robot moved from `first` to `last` during the sweep. Drivers do not say reliably when each
    beam was taken, so a return is kept at several places along that move.
    """
    start, end = frame_at(first), frame_at(last)
    for row in range(len(returns)):
        ax, ay = to_world(start, returns[row, 0], returns[row, 1])
        bx, by = to_world(end, returns[row, 0], returns[row, 1])
        moved = math.sqrt((bx - ax) ** 2 + (by - ay) ** 2)
        places = min(1 + math.ceil(moved / _SPACING - 0.25), _MOST_PLACES)
        for place in range(places):
            share = place / (places - 1) if places > 1 else 0.5
            _add(memory, ax + share * (bx - ax), ay + share * (by - ay), now, last)


@compiled
def _reading(scan: Scan, beam: int) -> float:
    """A beam's range: +inf for open space, and NaN if it is invalid, masked or out of the sweep."""
    beams = len(scan.ranges)
    if not 0 <= beam < beams:
        if (beams + 0.5) * abs(scan.angle_increment) < math.tau:
            return math.nan
        beam %= beams
    reading = float(scan.ranges[beam])
    is_masked = abs(reading - scan.range_max - 1) < 1e-3  # As laser_filters marks a beam.
    if is_masked or reading == -math.inf or not is_valid_reading(reading, scan.range_min):
        return math.nan
    return reading if reading <= scan.range_max else math.inf


@compiled
def _is_outdated(scan: Scan, x: float, y: float, age: float, turned: float) -> bool:
    """Whether the scan replaces or disproves a remembered point, given in the laser's frame."""
    distance, step = math.sqrt(x * x + y * y), abs(scan.angle_increment)
    if distance <= scan.range_min:
        return False
    swept = (math.atan2(y, x) - scan.angle_min) * math.copysign(1.0, scan.angle_increment)
    # The small addition keeps a point that lies on the first beam from wrapping round.
    index = (swept + 1e-9) % math.tau / step
    before, after = math.floor(index), math.ceil(index - 1e-4)
    one, other = _reading(scan, before), _reading(scan, after)
    if math.isnan(one) or math.isnan(other):
        return False
    for reading, beam in ((one, before), (other, after)):
        if (reading - distance) ** 2 + ((index - beam) * step * distance) ** 2 < _THINNEST**2:
            return True  # A new return takes its place.
    if min(one, other) < distance or step * distance > _THINNEST:
        return False

    # The beams pass it. The obstacle may be a little to one side, so that must be in view too.
    aside = math.ceil(min(_POSITION_ERROR / distance + turned, math.pi) / step)
    is_confirmed, gap = age > _DROPOUT or max(one, other) < math.inf, 1
    for beam in range(before - aside, after + aside + 1):
        reading = _reading(scan, beam)
        gap = gap + 1 if math.isnan(reading) else 1
        if gap * step * distance > _THINNEST:
            return False
        is_confirmed |= abs(reading - distance) < _POSITION_ERROR
    return is_confirmed


@compiled
def forget(
    memory: Memory, scan: Scan, laser: tuple[float, float], pose: Pose, turned: float, now: float
) -> None:
    """Drop the returns that have expired, and those that a new scan makes out of date.

    The laser is at `laser` from the axle. The robot was at `pose` in the middle of the sweep, and
    turned by `turned` radians during it.
    """
    points, axle, count = memory.scene.circles, frame_at(pose), 0
    laser_x, laser_y = to_world(axle, laser[0], laser[1])
    frame = Frame(laser_x, laser_y, axle.cos, axle.sin)
    for row in range(memory.scene.members[0, 1]):
        x, y, seen_at = points[row, 0], points[row, 1], memory.seen_at[row]
        limit = memory.farthest if now - seen_at <= LIFETIME else memory.near
        if (x - pose.x) ** 2 + (y - pose.y) ** 2 > limit**2:
            continue
        ahead, left = to_local(frame, x, y)
        if not _is_outdated(scan, ahead, left, now - seen_at, turned):
            _store(memory, count, x, y, seen_at)
            count += 1
    memory.scene.members[0, 1] = count
