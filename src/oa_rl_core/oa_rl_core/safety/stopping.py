"""The gate's rule for obstacles. The gate applies it to laser returns, and training to the scene.

A command is safe if the robot could obey it until the gate's next decision and then brake to a
stop, without its outline meeting anything. That must hold at every extreme of the variation.
"""

from typing import NamedTuple

from oa_rl_core.config.robot import Robot
from oa_rl_core.geometry import Pose, Velocity, along_arc
from oa_rl_core.jit import compiled
from oa_rl_core.simulation.extremes import Extremes, intervals_within, mean_travel, ramp
from oa_rl_core.simulation.motion import CONTACT_GAP, Footprint, build_footprint, clearance
from oa_rl_core.simulation.scene import Scene

# Training is stricter than the gate, by the age that a scan will have on the robot.
TRAINING_SCAN_AGE = 0.15

_REACTION = 0.04  # Seconds until the gate decides again, if it misses one tick.
_BRAKING_STEP = 0.1  # Seconds of braking that are taken as one arc.
_RESOLUTION = 0.005  # Metres. It bounds the work on a path that grazes an obstacle.
_LOOK_AHEAD = 0.5  # Metres. Gaps are measured no farther, which skips most shapes.
_BLOCKED = -1.0


class StoppingRule(NamedTuple):
    is_on: bool
    footprint: Footprint  # Grown by the margin.
    shortest_delay: float
    longest_delay: float


def build_stopping_rule(robot: Robot, extra_margin: float = 0.0) -> StoppingRule:
    if not (robot.gate and robot.drive):
        return StoppingRule(False, build_footprint(robot), 0.0, 0.0)
    footprint = build_footprint(robot, robot.gate.margin + extra_margin)
    return StoppingRule(True, footprint, robot.drive.shortest_delay, robot.drive.longest_delay)


@compiled
def free_travel(scene: Scene, footprint: Footprint, pose: Pose) -> float:
    """How far any point of the outline may move before the next check, or _BLOCKED."""
    gap = clearance(scene, footprint, pose, _LOOK_AHEAD)
    return gap + _RESOLUTION if gap > CONTACT_GAP else _BLOCKED


@compiled
def _clear_length(
    scene: Scene, footprint: Footprint, start: Pose, free: float, distance: float, turn: float
) -> tuple[float, float]:
    """Follow an arc, of which `free` metres are known clear. Return the outline's travel along it,
    and how much of that is clear, which may reach past its end.
    """
    length = abs(distance) + abs(turn) * footprint.reach
    while 0 <= free < length:
        gained = free_travel(scene, footprint, along_arc(start, distance, turn, free / length))
        if gained == _BLOCKED:
            break
        free += gained
    return length, free


@compiled
def free_share_of_arc(
    scene: Scene, footprint: Footprint, start: Pose, free: float, distance: float, turn: float
) -> float:
    length, free = _clear_length(scene, footprint, start, free, distance, turn)
    return 1.0 if free >= length else max(free - 2 * _RESOLUTION, 0.0) / max(length, _RESOLUTION)


@compiled
def _sweep_arc(
    scene: Scene, footprint: Footprint, start: Pose, free: float, distance: float, turn: float
) -> tuple[Pose, float]:
    """Return an arc's end, and the metres known clear there or _BLOCKED."""
    length, free = _clear_length(scene, footprint, start, free, distance, turn)
    return along_arc(start, distance, turn, 1.0), free - length if free >= length else _BLOCKED


@compiled
def stopping_arc(extremes: Extremes, command: Velocity, lag: float) -> tuple[float, float]:
    """The distance and turn in which a robot that had reached the command would stop."""
    gain, braking_time = 0.0, 0.0
    for robot in range(len(extremes.gains)):
        for axis in range(2):
            velocity = abs(command[axis]) * extremes.gains[robot, axis]
            gain = max(gain, extremes.gains[robot, axis])
            braking_time = max(braking_time, velocity / extremes.accelerations[robot, axis])
    # Braking covers as much of the arc as holding the velocity for half the braking time.
    seconds = lag + _REACTION + braking_time / 2
    return command[0] * gain * seconds, command[1] * gain * seconds


@compiled
def _travel_bounds(
    extremes: Extremes, command: Velocity, lag: float, axis: int
) -> tuple[float, float]:
    """The most that any of the robots can drive or turn before it stops: forwards, backwards."""
    oldest, share = intervals_within(extremes, lag)
    most_forwards, most_backwards = 0.0, 0.0
    for robot in range(len(extremes.gains)):
        rate, before = extremes.accelerations[robot, axis], extremes.velocities[robot, axis]
        after, _ = ramp(before, command[axis] * extremes.gains[robot, axis], rate, _REACTION)
        highest, lowest = max(before, after, 0.0), min(before, after, 0.0)
        forwards = highest * _REACTION + highest**2 / (2 * rate)
        backwards = -lowest * _REACTION + lowest**2 / (2 * rate)
        for row in range(oldest + 1):
            covered = extremes.travel[row, robot, axis] * (share if row == oldest else 1.0)
            forwards, backwards = forwards + max(covered, 0.0), backwards + max(-covered, 0.0)
        most_forwards, most_backwards = max(most_forwards, forwards), max(most_backwards, backwards)
    return most_forwards, most_backwards


@compiled
def stops_in_time(
    scene: Scene,
    footprint: Footprint,
    pose: Pose,
    free: float,
    extremes: Extremes,
    robot: int,
    command: Velocity,
    times: tuple[float, float],
) -> bool:
    """Follow one robot through its recent travel, the command and its braking.

    `times` holds the seconds of that travel, and for how long the command is obeyed.
    """
    (row, share), seconds = intervals_within(extremes, times[0]), times[1]
    speed, turn_rate = extremes.velocities[robot, 0], extremes.velocities[robot, 1]
    target = command[0] * extremes.gains[robot, 0], command[1] * extremes.gains[robot, 1]
    braking, turn_braking = extremes.accelerations[robot, 0], extremes.accelerations[robot, 1]
    while free >= 0 and seconds > 0:
        if row >= 0:
            distance = extremes.travel[row, robot, 0] * share
            turn = extremes.travel[row, robot, 1] * share
            row, share = row - 1, 1.0
        else:
            speed, distance = ramp(speed, target[0], braking, seconds)
            turn_rate, turn = ramp(turn_rate, target[1], turn_braking, seconds)
            # Once the speed or the turn has reached zero, the rest is a single line or spin.
            rest = max(abs(speed) / braking, abs(turn_rate) / turn_braking)
            target, seconds = (0.0, 0.0), _BRAKING_STEP if speed and turn_rate else rest
        pose, free = _sweep_arc(scene, footprint, pose, free, distance, turn)
    return free >= 0


@compiled
def is_blocked(
    stopping: StoppingRule,
    scene: Scene,
    pose: Pose,
    extremes: Extremes,
    command: Velocity,
    scan_ages: tuple[float, float],
) -> bool:
    """Whether the command leaves too little room to stop.

    `pose` is where the robot was when it saw the scene. `scan_ages` holds the least and the most
    seconds that may have passed since, which differ because a laser takes time to sweep.
    """
    footprint = stopping.footprint
    lags = scan_ages[0] + stopping.shortest_delay, scan_ages[1] + stopping.longest_delay
    free = free_travel(scene, footprint, pose)

    # A command is judged as if it took hold at once, so a bad one is refused before it moves.
    end, free_at_end = pose, free
    commanded = stopping_arc(extremes, command, lags[1] - scan_ages[0])
    for distance, turn in (mean_travel(extremes, scan_ages[0]), commanded):
        end, free_at_end = _sweep_arc(scene, footprint, end, free_at_end, distance, turn)
    if free_at_end < 0:
        return True

    # Every path stays near one straight line. Usually that band is empty, and settles it quickly.
    forwards, backwards = _travel_bounds(extremes, command, lags[1], 0)
    left, right = _travel_bounds(extremes, command, lags[1], 1)
    spread = backwards + max(left, right) * (footprint.reach + forwards + backwards)
    band = Footprint(footprint.sides, footprint.reach, footprint.margin + spread)
    if free > spread and _sweep_arc(scene, band, pose, free - spread, forwards, 0.0)[1] >= 0:
        return False

    # A short delay is no safer than a long one: the turn ends sooner, and the path runs wide.
    for robot in range(len(extremes.gains)):
        for lag in lags:
            if not stops_in_time(
                scene, footprint, pose, free, extremes, robot, command, (lag, _REACTION)
            ):
                return True
    return False
