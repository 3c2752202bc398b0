"""How risky each of a fixed set of trial moves is, if all that moves keeps its velocity."""

import math
from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Doubles, Singles
from oa_rl_core.config.navigation import TRIAL_HEADINGS
from oa_rl_core.config.robot import Robot
from oa_rl_core.geometry import Frame, Pose, to_local
from oa_rl_core.jit import compiled
from oa_rl_core.perception.tracking import RADIUS, VX, VY, Tracker, X, Y, is_moving, track_count
from oa_rl_core.simulation.crowd import LAST_X, LAST_Y, Crowd, crowd_size

_HORIZON = 3.5  # Seconds.
_HALVED_AFTER = 1.5  # Seconds. A meeting that is so far off counts half.
_COMFORTABLE_GAP = 1.1  # Metres. A narrower miss is a risk, since whatever moves may turn.
_GAIN = 1.25  # So that a risk of 1 is a contact, and need not be a hit in the very middle.


class Trials(NamedTuple):
    moves: Doubles  # Rows of velocity ahead and to the left, share of the limit, seconds to turn.
    radius: float  # Of a disc that stands for the robot.
    delay: float
    acceleration: float


def build_trials(robot: Robot, max_turn_rate: float) -> Trials:
    assert robot.drive
    shares, degrees = np.array([(s, h) for s, row in TRIAL_HEADINGS.items() for h in row]).T
    headings, turn_acceleration = np.radians(degrees), math.radians(robot.drive.turn_acceleration)
    turning = np.abs(headings) / max_turn_rate + max_turn_rate / turn_acceleration * (degrees != 0)
    moves = np.column_stack([shares * np.cos(headings), shares * np.sin(headings), shares, turning])
    radius = (robot.reach + robot.half_width) / 2
    return Trials(moves, radius, robot.drive.delay, robot.drive.acceleration)


@compiled
def _risk(
    x: float, y: float, vx: float, vy: float, times: tuple[float, float], reach: float
) -> float:
    """For something that has this place and velocity from the robot, between two times."""
    seconds = min(max(-(x * vx + y * vy) / max(vx * vx + vy * vy, 1e-9), 0.0), times[1] - times[0])
    nearest = math.sqrt((x + vx * seconds) ** 2 + (y + vy * seconds) ** 2)
    return (1 - nearest / reach) * _HALVED_AFTER / (_HALVED_AFTER + times[0] + seconds)


@compiled
def fill_risks(
    trials: Trials,
    tracker: Tracker,
    now: float,
    robot: Frame,
    speed: float,
    limit: float,
    out: Singles,
) -> None:
    """`out` begins as zeros."""
    axes = Frame(0.0, 0.0, robot.cos, robot.sin)
    age = now - tracker.scanned_at[0]
    for track in tracker.tracks[: track_count(tracker)]:
        if not is_moving(track):
            continue
        x, y = to_local(robot, track[X] + age * track[VX], track[Y] + age * track[VY])
        vx, vy = to_local(axes, track[VX], track[VY])
        reach = trials.radius + track[RADIUS] + _COMFORTABLE_GAP
        for index in range(len(trials.moves)):
            move = trials.moves[index]
            # A gradual change of velocity is taken as a sudden one, half way through it.
            change = max(abs(limit * move[2] - speed) / trials.acceleration, move[3])
            lag = min(trials.delay + change / 2, _HORIZON)
            before = _risk(x, y, vx - speed, vy, (0.0, lag), reach)
            then_x, then_y = x + (vx - speed) * lag, y + vy * lag
            closing_x, closing_y = vx - limit * move[0], vy - limit * move[1]
            after = _risk(then_x, then_y, closing_x, closing_y, (lag, _HORIZON), reach)
            out[index] = max(out[index], min(_GAIN * max(before, after), 1.0))


@compiled
def present_risk(trials: Trials, crowd: Crowd, pose: Pose, speed: float, seconds: float) -> float:
    """The true risk of going straight on, by the crowd's last step. Only a reward may use it."""
    own_x, own_y, risk = speed * math.cos(pose.heading), speed * math.sin(pose.heading), 0.0
    for index in range(crowd_size(crowd)):
        circle, walker = crowd.circles[index], crowd.walkers[index]
        vx, vy = (circle[0] - walker[LAST_X]) / seconds, (circle[1] - walker[LAST_Y]) / seconds
        x, y, reach = (
            circle[0] - pose.x,
            circle[1] - pose.y,
            trials.radius + circle[2] + _COMFORTABLE_GAP,
        )
        risk = max(risk, _risk(x, y, vx - own_x, vy - own_y, (0.0, _HORIZON), reach))
    return min(_GAIN * risk, 1.0) ** 2
