"""The gate's rule as a limit: slow a command to what can still stop, and never end the drive."""

import math
from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Doubles, Integers
from oa_rl_core.config.navigation import PERIOD
from oa_rl_core.config.robot import Robot
from oa_rl_core.geometry import Pose, Velocity, along_arc, frame_at, to_local, to_world
from oa_rl_core.jit import compiled
from oa_rl_core.perception.surroundings import RETURNS, TOUCHING, Body, Surroundings, is_seen
from oa_rl_core.safety.stopping import free_share_of_arc, free_travel, stops_in_time
from oa_rl_core.simulation.extremes import Extremes, build_extremes
from oa_rl_core.simulation.motion import Footprint, build_footprint, clearance, distance_to_outline
from oa_rl_core.simulation.scene import Scene

FIRST_TURN_RATE = 0.5  # Radians a second, while the outline enters space that has not been seen.
_CREEP = 0.12  # Metres a second, for the outline's fastest point while it is within the margin.
_SLACK = 0.004  # Metres by which a move away from an obstacle may first come closer.
_LOOKED_ALONG = 0.3  # Metres of the outline's travel that must have been seen.
_LATENESS = 0.02  # Seconds by which a scan or a command may be late.
_MARGIN_PER_SPEED = 0.03  # Seconds. At speed, paths lie far enough apart to need more margin.
# The robots whose paths bound the others', to within the margin. Each has the most (1) or the
# least (-1) of speed, turn rate, acceleration and delay.
_EXTREMES = np.array(
    [(1, -1, -1, 1), (1, 1, -1, 1), (-1, 1, -1, 1), (1, -1, 1, -1), (1, 1, 1, 1), (-1, 1, 1, -1)]
)


class Limiter(NamedTuple):
    footprint: Footprint  # Grown by the gate's margin.
    delays: Doubles  # For each of the extreme robots.
    lag: float  # Seconds for which a command may go on acting.
    gain: float  # The most by which the robot may exceed a command.
    braking: float  # The weakest, in m/s^2.
    turn_braking: float
    # So that returns can stand as a scene.
    no_walls: Doubles
    no_bounds: Doubles


def limiter_extremes(robot: Robot) -> Extremes:
    assert robot.drive
    whole = build_extremes(robot.drive, _LATENESS)
    shares = 1 + robot.drive.variation * _EXTREMES[:, :3]
    rates = robot.drive.acceleration, math.radians(robot.drive.turn_acceleration)
    velocities = np.zeros((len(shares), 2))
    travel = np.zeros((len(whole.intervals), len(shares), 2))
    return Extremes(
        shares[:, :2].copy(), shares[:, 2:] * rates, velocities, whole.intervals, travel
    )


def build_limiter(robot: Robot) -> Limiter:
    drive = robot.drive
    assert drive
    assert robot.gate
    return Limiter(
        footprint=build_footprint(robot, robot.gate.margin),
        delays=np.where(_EXTREMES[:, 3] > 0, drive.longest_delay + _LATENESS, drive.shortest_delay),
        lag=drive.longest_delay + _LATENESS + PERIOD,
        gain=1 + drive.variation,
        braking=(1 - drive.variation) * drive.acceleration,
        turn_braking=(1 - drive.variation) * math.radians(drive.turn_acceleration),
        no_walls=np.zeros((0, 5)),
        no_bounds=np.zeros((1, 3)),
    )


@compiled
def speed_to_stop_within(limiter: Limiter, distance: float) -> float:
    """The highest command from which the robot is sure to stop within that many metres."""
    coasting = limiter.braking * limiter.lag
    return (math.sqrt(coasting**2 + 2 * limiter.braking * distance) - coasting) / limiter.gain


@compiled
def _braking_seconds(limiter: Limiter, command: Velocity) -> float:
    """Braking covers as much of an arc as holding the velocity for half the braking time."""
    longest = max(abs(command[0]) / limiter.braking, abs(command[1]) / limiter.turn_braking)
    return limiter.gain * longest / 2


@compiled
def stopping_seconds(limiter: Limiter, command: Velocity) -> float:
    """The robot stops within the arc that the command would cover in this time."""
    return limiter.gain * (limiter.lag + _braking_seconds(limiter, command))


@compiled
def stays_in_seen_space(
    limiter: Limiter, around: Surroundings, body: Body, pose: Pose, command: Velocity
) -> bool:
    seconds = stopping_seconds(limiter, command)
    travel = seconds * (abs(command[0]) + abs(command[1]) * body.reach)
    checked = min(travel, _LOOKED_ALONG)
    places = math.ceil(checked / (2 * body.cell))
    for place in range(1, places + 1):
        frame = frame_at(along_arc(pose, *command, seconds * checked / travel * place / places))
        for corner in range(len(body.outline)):
            ax, ay = body.outline[corner, 0], body.outline[corner, 1]
            bx, by = body.outline[corner - 1, 0], body.outline[corner - 1, 1]
            for x, y in ((ax, ay), ((ax + bx) / 2, (ay + by) / 2)):
                # What lies ahead comes into view before the robot gets there.
                if x < body.laser_x and not is_seen(around, body, *to_world(frame, x, y)):
                    return False
    return True


@compiled
def _within_seen_space(
    limiter: Limiter,
    around: Surroundings,
    body: Body,
    pose: Pose,
    command: Velocity,
    is_first: bool,
) -> Velocity:
    speed, turn_rate = command
    if stays_in_seen_space(limiter, around, body, pose, command):
        return command
    if is_first and abs(turn_rate) * body.reach > speed:
        return 0.0, min(max(turn_rate, -FIRST_TURN_RATE), FIRST_TURN_RATE)
    for gentler in ((speed, turn_rate / 3), (speed / 3, turn_rate / 3), (max(speed, 0.0), 0.0)):
        if stays_in_seen_space(limiter, around, body, pose, gentler):
            return gentler
    return max(speed, 0.0), 0.0


@compiled
def _near_returns(
    limiter: Limiter, around: Surroundings, pose: Pose, radius: float, members: Integers
) -> Scene:
    """Move the returns within `radius` to the front, and give them as a scene."""
    returns, near = around.returns, 0
    for index in range(around.counts[RETURNS]):
        x, y = returns[index, 0], returns[index, 1]
        if (x - pose.x) ** 2 + (y - pose.y) ** 2 < radius**2:
            returns[index, 0], returns[index, 1] = returns[near, 0], returns[near, 1]
            returns[near, 0], returns[near, 1], near = x, y, near + 1
    members[0, 1] = near
    return Scene(returns, limiter.no_walls, limiter.no_bounds, members)


@compiled
def _slowed_on_its_arc(
    limiter: Limiter, scene: Scene, footprint: Footprint, pose: Pose, free: float, command: Velocity
) -> Velocity:
    """Judge the command as if it took hold at once. Scaling both parts alike keeps its arc."""
    braking = _braking_seconds(limiter, command)
    seconds = limiter.gain * (limiter.lag + braking)
    share = free_share_of_arc(
        scene, footprint, pose, free, command[0] * seconds, command[1] * seconds
    )
    if share >= 1:
        return command
    # At a scale of s the robot covers s * lag + s * s * braking seconds of the arc.
    allowed = share * (limiter.lag + braking)
    scale = 2 * allowed / (limiter.lag + math.sqrt(limiter.lag**2 + 4 * braking * allowed))
    return command[0] * scale, command[1] * scale


@compiled
def _can_stop(
    limiter: Limiter,
    scene: Scene,
    footprint: Footprint,
    pose: Pose,
    free: float,
    extremes: Extremes,
    command: Velocity,
) -> bool:
    for robot, delay in enumerate(limiter.delays):
        if not stops_in_time(
            scene, footprint, pose, free, extremes, robot, command, (delay, PERIOD)
        ):
            return False
    return True


@compiled
def _comes_closer(footprint: Footprint, scene: Scene, pose: Pose, end: Pose) -> bool:
    """Whether a move ends nearer to any return that is then within the margin."""
    before, after = frame_at(pose), frame_at(end)
    for index in range(scene.members[0, 1]):
        x, y = scene.circles[index, 0], scene.circles[index, 1]
        if (x - end.x) ** 2 + (y - end.y) ** 2 < (footprint.reach + footprint.margin) ** 2:
            gap = distance_to_outline(footprint, *to_local(after, x, y))
            if (
                gap
                < min(footprint.margin, distance_to_outline(footprint, *to_local(before, x, y)))
                - 1e-4
            ):
                return True
    return False


@compiled
def _travel_rate(footprint: Footprint, command: Velocity) -> float:
    """The speed of the outline's fastest point, at most."""
    return abs(command[0]) + abs(command[1]) * footprint.reach


@compiled
def _creep(limiter: Limiter, scene: Scene, pose: Pose, command: Velocity) -> Velocity:
    """Within the margin, the robot may move slowly in any way that does not come closer."""
    scale = min(1.0, _CREEP / max(_travel_rate(limiter.footprint, command), 1e-9))
    slow = command[0] * scale, command[1] * scale
    for seconds in (limiter.lag / 4, limiter.gain * limiter.lag):
        if _comes_closer(limiter.footprint, scene, pose, along_arc(pose, *slow, seconds)):
            return 0.0, 0.0
    return slow


@compiled
def _margin_to_keep(
    limiter: Limiter, scene: Scene, pose: Pose, speed: float
) -> tuple[Footprint, float, bool]:
    """The footprint with that margin, its free travel, and whether the usual margin is broken."""
    usual = limiter.footprint
    free = free_travel(scene, usual, pose)
    if free < 0:
        margin = usual.margin + clearance(scene, usual, pose, 1.0) - _SLACK
        narrower = Footprint(usual.sides, usual.reach, max(margin, 0.0))
        return narrower, free_travel(scene, narrower, pose), True
    extra = min(_MARGIN_PER_SPEED * abs(speed), free / 2)
    return Footprint(usual.sides, usual.reach, usual.margin + extra), free - extra, False


@compiled
def _sensing_radius(limiter: Limiter, body: Body, wanted_speed: float, speed: float) -> float:
    """Returns beyond it cannot be reached before the robot has stopped."""
    fastest = limiter.gain * max(abs(wanted_speed), abs(speed) + limiter.braking * limiter.lag)
    farthest = fastest * limiter.lag + fastest**2 / (2 * limiter.braking)
    return farthest + body.reach + 0.1 + limiter.footprint.margin


@compiled
def limit_command(
    limiter: Limiter,
    body: Body,
    around: Surroundings,
    extremes: Extremes,
    members: Integers,
    pose: Pose,
    wanted: Velocity,
    is_first_turn: bool,
) -> Velocity:
    """The wanted velocity, or a slower one that leaves room to stop. `members` is workspace."""
    if around.counts[TOUCHING]:  # Something is inside the outline, so it may only back away.
        wanted = min(wanted[0], 0.0), 0.0
    present = extremes.velocities[0, 0] / limiter.gain
    radius = _sensing_radius(limiter, body, wanted[0], present)
    scene = _near_returns(limiter, around, pose, radius, members)
    footprint, free, is_within_margin = _margin_to_keep(limiter, scene, pose, present)

    # If its arc is barred, the robot may still be able to make one half of the move.
    command = 0.0, 0.0
    for move in (wanted, (0.0, wanted[1]), (wanted[0], 0.0)):
        move = _within_seen_space(limiter, around, body, pose, move, is_first_turn)
        move = _creep(limiter, scene, pose, move) if is_within_margin else move
        move = _slowed_on_its_arc(limiter, scene, footprint, pose, free, move)
        if _travel_rate(footprint, move) > _travel_rate(footprint, command):
            command = move
        if _travel_rate(footprint, command) >= min(_CREEP, _travel_rate(footprint, wanted)) / 2:
            break

    # With its momentum, the robot may need something gentler than that.
    speed, turn_rate = command
    held = min(speed, max(present, 0.0)) if speed > 0 else max(speed, min(present, 0.0))
    tried = math.nan, math.nan
    for move in (command, (held, turn_rate), (0.0, turn_rate), (0.0, turn_rate / 4)):
        if move != tried and _can_stop(limiter, scene, footprint, pose, free, extremes, move):
            is_seen_move = move == command or stays_in_seen_space(limiter, around, body, pose, move)
            if is_seen_move and (move == command or not is_within_margin):
                return move
        tried = move
    return 0.0, 0.0
