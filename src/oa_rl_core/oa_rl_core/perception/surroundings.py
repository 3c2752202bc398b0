"""What a navigator knows of the space right around it: the returns, and where it has looked."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oa_rl_core.arrays import Doubles, Integers, Singles
from oa_rl_core.config.robot import Robot
from oa_rl_core.geometry import Frame, rough_bearing, to_local, to_world
from oa_rl_core.jit import compiled
from oa_rl_core.perception.laser import is_valid_reading
from oa_rl_core.perception.mounting import is_inside

SIGHT = 5.0  # Metres. Farther returns matter only to the route.
MOST_REMEMBERED = 256
RETURNS, TOUCHING = range(2)  # The two counts.
_WIDEST_UNSEEN_ANGLE = math.radians(15)  # Dropped beams leave less, and a masked mast more.
_REMEMBERED_BEYOND_REACH = 0.8  # Metres.
_REMEMBERED_AHEAD = 2.0  # So that one dropped beam does not hide a thin leg from a fast robot.
_LOOKED_BEYOND_REACH = 0.4
_SAME_SURFACE = 0.06  # Metres by which a new return may lie nearer than an old one, and replace it.
_SMOOTHED_ANGLE = math.radians(1.2)  # To each side.
_SIDE = 64  # Cells along each side of the grid of seen space, which wraps around.


class LaserView(NamedTuple):
    """A scan as compiled code takes it."""

    ranges: Singles
    directions: Doubles  # For each beam, the cosine and sine of its bearing.
    angle_min: float
    angle_increment: float
    range_min: float
    range_max: float


def beam_directions(beams: int, angle_min: float, angle_increment: float) -> Doubles:
    bearings = angle_min + angle_increment * np.arange(beams)
    return np.column_stack([np.cos(bearings), np.sin(bearings)])


@compiled
def sweeps_all_round(view: LaserView) -> bool:
    return (len(view.ranges) + 0.5) * abs(view.angle_increment) >= math.tau


@compiled
def beam_toward(view: LaserView, bearing: float) -> int:
    """The beam that points nearest to a bearing, which may be past the end of the sweep."""
    step = abs(view.angle_increment)
    swept = (bearing - view.angle_min) * math.copysign(1.0, view.angle_increment)
    swept += step / 2
    return int((swept - math.tau * math.floor(swept / math.tau)) / step)


@compiled
def beam_at(view: LaserView, x: float, y: float) -> int:
    return beam_toward(view, rough_bearing(x, y))


@compiled
def reading_of(view: LaserView, beam: int) -> float:
    """A beam's range: +inf for open space, and NaN if it is invalid or outside the sweep."""
    if not 0 <= beam < len(view.ranges):
        if not sweeps_all_round(view):
            return math.nan
        beam %= len(view.ranges)
    reading = float(view.ranges[beam])
    if reading == -math.inf:  # Too close to measure.
        return view.range_min
    if not is_valid_reading(reading, view.range_min):
        return math.nan
    return reading if reading <= view.range_max else math.inf


class Body(NamedTuple):
    """What perception needs to know of a robot."""

    outline: Doubles
    reach: float
    laser_x: float
    laser_y: float
    cell: float  # Of the grid of seen space, in metres.


def build_body(robot: Robot) -> Body:
    cell = max(0.04, (robot.reach + _LOOKED_BEYOND_REACH) / (_SIDE / 2 - 4))
    return Body(np.array(robot.outline), robot.reach, float(robot.laser.x), 0.0, cell)


@compiled
def laser_frame(body: Body, robot: Frame) -> Frame:
    x, y = to_world(robot, body.laser_x, body.laser_y)
    return Frame(x, y, robot.cos, robot.sin)


class Surroundings(NamedTuple):
    """In the frame of the poses."""

    returns: Doubles  # Rows of x, y and two zeros, so that they can stand as a scene's circles.
    counts: Integers  # How many returns there are, and how many of them touch the robot's front.
    seen: NDArray[np.bool_]  # The cells that the laser has shown to be free.
    centre: Integers  # The row and column of the robot's cell, before wrapping.


def empty_surroundings(beams: int) -> Surroundings:
    returns, seen = np.zeros((beams + MOST_REMEMBERED, 4)), np.zeros((_SIDE, _SIDE), np.bool_)
    return Surroundings(returns, np.zeros(2, np.int64), seen, np.zeros(2, np.int64))


@compiled
def is_seen(around: Surroundings, body: Body, x: float, y: float) -> bool:
    return bool(around.seen[round(y / body.cell) % _SIDE, round(x / body.cell) % _SIDE])


@compiled
def reset_surroundings(around: Surroundings, body: Body, robot: Frame) -> None:
    """Forget all but that the robot's own place is free."""
    around.counts[:], around.seen[:] = 0, False
    row, column = round(robot.y / body.cell), round(robot.x / body.cell)
    around.centre[0], around.centre[1], cells = row, column, math.ceil(body.reach / body.cell) + 1
    for r in range(row - cells, row + cells + 1):
        for c in range(column - cells, column + cells + 1):
            x, y = to_local(robot, c * body.cell, r * body.cell)
            inward = max(0.0, 1 - body.cell / max(math.hypot(x, y), 1e-9))
            around.seen[r % _SIDE, c % _SIDE] = is_inside(body.outline, inward * x, inward * y)


@compiled
def _mark_seen(around: Surroundings, body: Body, view: LaserView, robot: Frame) -> None:
    row = round(robot.y / body.cell)
    column = round(robot.x / body.cell)
    laser = laser_frame(body, robot)
    # The rows and columns that fall off one side come back on the other, where they are unseen.
    for moved in range(min(abs(row - around.centre[0]), _SIDE)):
        around.seen[(min(row, around.centre[0]) + moved + _SIDE // 2) % _SIDE, :] = False
    for moved in range(min(abs(column - around.centre[1]), _SIDE)):
        around.seen[:, (min(column, around.centre[1]) + moved + _SIDE // 2) % _SIDE] = False
    around.centre[0], around.centre[1] = row, column
    cells = math.ceil((body.reach + _LOOKED_BEYOND_REACH) / body.cell)
    for r in range(row - cells, row + cells + 1):
        seen, half_row = around.seen[r & (_SIDE - 1)], int(math.sqrt(cells**2 - (r - row) ** 2))
        for c in range(column - half_row, column + half_row + 1):
            if not seen[c & (_SIDE - 1)]:
                x, y = to_local(laser, c * body.cell, r * body.cell)
                reading = reading_of(view, beam_at(view, x, y))
                seen[c & (_SIDE - 1)] = (reading + body.cell) ** 2 > x * x + y * y


@compiled
def _unsee_around(around: Surroundings, body: Body, x: float, y: float) -> None:
    """Space beside a return that is forgotten no longer counts as seen. The patch is as wide as
    the gaps between the points of the outline that are checked, so that it cannot slip between two.
    """
    row, column = round(y / body.cell), round(x / body.cell)
    cells, half = math.ceil(body.reach / 2 / body.cell), _SIDE // 2
    rows, columns = around.centre[0], around.centre[1]
    for r in range(max(row - cells, rows - half), min(row + cells + 1, rows + half)):
        for c in range(
            max(column - cells, columns - half), min(column + cells + 1, columns + half)
        ):
            around.seen[r & (_SIDE - 1), c & (_SIDE - 1)] = False


@compiled
def _keep_hidden_returns(around: Surroundings, body: Body, view: LaserView, laser: Frame) -> int:
    """Keep the near returns that the new scan cannot confirm or rule out."""
    returns, kept = around.returns, 0
    for index in range(around.counts[RETURNS]):
        x, y = to_local(laser, returns[index, 0], returns[index, 1])
        distance = math.sqrt(x * x + y * y)
        farthest = body.reach + (_REMEMBERED_AHEAD if x > abs(y) else _REMEMBERED_BEYOND_REACH)
        if distance > max(farthest, 0.8 * _SIDE * body.cell):  # Beyond the grid's corners.
            continue
        reading = reading_of(view, beam_at(view, x, y))
        if distance > view.range_min and reading > distance - _SAME_SURFACE:
            continue
        if distance <= farthest and kept < MOST_REMEMBERED:
            returns[kept, 0], returns[kept, 1] = returns[index, 0], returns[index, 1]
            kept += 1
        else:
            _unsee_around(around, body, returns[index, 0], returns[index, 1])
    return kept


@compiled
def _smoothed(view: LaserView, beam: int, reading: float) -> float:
    """Average a reading with those close beside it on one surface. Without this, the noisiest of
    a dense laser's many returns would make every gap seem narrower than it is.
    """
    total, count = reading, 1
    for aside in range(1, 1 + int(_SMOOTHED_ANGLE / abs(view.angle_increment))):
        one, other = reading_of(view, beam - aside), reading_of(view, beam + aside)
        if abs(one - reading) < _SAME_SURFACE and abs(other - reading) < _SAME_SURFACE:
            total, count = total + one + other, count + 2
    return total / count


@compiled
def _sees_all_round(view: LaserView) -> bool:
    if not sweeps_all_round(view):
        return False
    most, invalid = int(_WIDEST_UNSEEN_ANGLE / abs(view.angle_increment)), 0
    for beam in range(-most, len(view.ranges)):
        invalid = invalid + 1 if math.isnan(reading_of(view, beam)) else 0
        if invalid > most:
            return False
    return True


@compiled
def take_in_scan(around: Surroundings, body: Body, view: LaserView, robot: Frame) -> None:
    laser = laser_frame(body, robot)
    count, touching = _keep_hidden_returns(around, body, view, laser), 0
    if _sees_all_round(view):
        around.seen[:] = True
    else:
        _mark_seen(around, body, view, robot)
    last_x, last_y = math.inf, math.inf
    for beam in range(len(view.ranges)):
        reading = reading_of(view, beam)
        if not reading < SIGHT:
            continue
        reading = _smoothed(view, beam, reading)
        x, y = reading * view.directions[beam, 0], reading * view.directions[beam, 1]
        is_near = reading < body.reach + abs(body.laser_x) + abs(body.laser_y)
        if is_near and is_inside(body.outline, x + body.laser_x, y + body.laser_y):
            touching += x >= 0  # Behind the laser, what is inside the outline is the robot itself.
        elif (x - last_x) ** 2 + (y - last_y) ** 2 > (0.01 + 0.02 * reading) ** 2:
            around.returns[count, 0], around.returns[count, 1] = to_world(laser, x, y)
            count, last_x, last_y = count + 1, x, y
    around.counts[RETURNS], around.counts[TOUCHING] = count, touching
