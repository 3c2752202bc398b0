"""What runs on board at each step, in training and on a robot alike.

`observe` builds the observation from what the robot has seen. `aim` and `keep_safe` turn the
velocity that a controller wants into a command that is safe.
"""

import math
from typing import NamedTuple

import numpy as np
import shapely

from oa_rl_core.arrays import Doubles, Integers, Singles
from oa_rl_core.config.navigation import LAYOUT, LOOKAHEADS, PERIOD, SECTORS
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import Pose, Velocity, frame_at, rough_bearing, to_local
from oa_rl_core.jit import compiled
from oa_rl_core.perception.surroundings import (
    MOST_REMEMBERED,
    RETURNS,
    SIGHT,
    Body,
    LaserView,
    Surroundings,
    build_body,
    empty_surroundings,
    laser_frame,
    reset_surroundings,
    take_in_scan,
)
from oa_rl_core.perception.tracking import Tracker, empty_tracker, reset_tracker, track_scan
from oa_rl_core.planning.route import RouteMap, follow_route
from oa_rl_core.safety.limit import (
    Limiter,
    build_limiter,
    limit_command,
    limiter_extremes,
    speed_to_stop_within,
)
from oa_rl_core.safety.recovery import RECOVERY_SIZE, escape, is_recovering
from oa_rl_core.simulation.extremes import Extremes, follow_command, reset_extremes
from oa_rl_core.task.navigate.risks import Trials, build_trials, fill_risks

AT_REST_SPEED, AT_REST_TURN_RATE = 0.03, 0.1
HORIZON = 3.0  # Metres of the route whose length is observed.
STOPPING_SHARE = 0.6  # Of the tolerance: the robot stops there, which leaves room for pose errors.
_NEARNESS_METRES = 0.35  # The gap at which a sector reads a half.
_FASTEST_TURN = 2.0  # Radians a second. Faster turns smear a scan, and gain little time.
_FASTEST_REVERSE = 0.25
_TOP_SPEED = 2.0  # Of any profile.
_SURE_SHARE = 0.85  # Of the laser's range. The rest is for the margin, and for the scan's age.
_FIRST_TURN_WITHIN = 0.5  # Metres from the start.
(
    _SECTORS, _RISKS, *_, _AHEAD, _LEFT, _LENGTH, _SPEEDS, _TURN_RATES, _LIMIT, _SLOWED
) = (LAYOUT[part.name].start for part in LAYOUT.parts)  # fmt: skip


class Pilot(NamedTuple):
    """What is constant."""

    body: Body
    limiter: Limiter
    trials: Trials
    outline_radii: Doubles  # From the axle to the outline, in the middle of each sector.
    lookaheads: Doubles
    max_speed: float
    max_turn_rate: float
    tolerance: float
    laser_range: float


class PilotState(NamedTuple):
    around: Surroundings
    tracker: Tracker
    extremes: Extremes
    route: Doubles  # Its x and y at each lookahead.
    route_length: Doubles  # One value, up to HORIZON.
    commands: Doubles  # The last two, newest first.
    speed_limit: Doubles  # One value.
    slowed: Doubles  # One value: the share of the last wanted velocity that the gate took away.
    start: Doubles  # Its x and y. The x is NaN once the robot has left it.
    recovery: Doubles
    workspace: Integers


def build_pilot(task: TaskConfig) -> Pilot:
    robot = task.robot
    assert robot.gate
    bearings = (np.arange(SECTORS) + 0.5) * math.tau / SECTORS - math.pi
    ends = 2 * robot.reach * np.column_stack([np.cos(bearings), np.sin(bearings)])
    rays = shapely.linestrings(np.stack([0 * ends, ends], axis=1))
    max_turn_rate = min(math.radians(robot.gate.max_turn_rate), _FASTEST_TURN)
    return Pilot(
        trials=build_trials(robot, max_turn_rate),
        body=build_body(robot),
        limiter=build_limiter(robot),
        outline_radii=shapely.length(shapely.intersection(rays, shapely.Polygon(robot.outline))),
        lookaheads=np.array(LOOKAHEADS),
        max_speed=task.speed_limit,
        max_turn_rate=max_turn_rate,
        tolerance=task.navigation.goal_tolerance,
        laser_range=float(robot.laser.range_max),
    )


def build_pilot_state(task: TaskConfig, beams: int) -> PilotState:
    return PilotState(
        around=empty_surroundings(beams),
        tracker=empty_tracker(),
        extremes=limiter_extremes(task.robot),
        route=np.zeros((len(LOOKAHEADS), 2)),
        route_length=np.zeros(1),
        commands=np.zeros((2, 2)),
        speed_limit=np.array([task.speed_limit]),
        slowed=np.zeros(1),
        start=np.zeros(2),
        recovery=np.zeros(RECOVERY_SIZE),
        workspace=np.zeros((1, 4), np.int64),
    )


def with_laser_at(pilot: Pilot, x: float, y: float) -> Pilot:
    return pilot._replace(body=pilot.body._replace(laser_x=float(x), laser_y=float(y)))


def with_room_for(state: PilotState, beams: int) -> PilotState:
    """The same state, able to hold a scan of that many beams."""
    missing = beams + MOST_REMEMBERED - len(state.around.returns)
    if missing <= 0:
        return state
    returns = np.pad(state.around.returns, ((0, missing), (0, 0)))
    return state._replace(around=state.around._replace(returns=returns))


@compiled
def allow_for_velocity(pilot: Pilot, state: PilotState, measured: Velocity) -> None:
    """If the robot moves faster than its commands can explain, believe the measurement."""
    velocities, limiter = state.extremes.velocities, pilot.limiter
    for axis, braking in enumerate((limiter.braking, limiter.turn_braking)):
        low, high = math.inf, -math.inf
        for robot in range(len(velocities)):
            low, high = min(low, velocities[robot, axis]), max(high, velocities[robot, axis])
        slack = 2 * limiter.gain**2 * braking * limiter.lag
        if not low - slack <= measured[axis] <= high + slack:
            velocities[:, axis] = measured[axis]
            state.extremes.intervals[0] = limiter.lag
            state.extremes.travel[0, :, axis] = measured[axis] * limiter.lag


@compiled
def reset_pilot(pilot: Pilot, state: PilotState, pose: Pose) -> None:
    reset_surroundings(state.around, pilot.body, frame_at(pose))
    reset_tracker(state.tracker)
    reset_extremes(state.extremes)
    state.commands[:], state.slowed[0], state.recovery[:] = 0, 0, 0
    state.start[0], state.start[1] = pose.x, pose.y


@compiled
def perceive(pilot: Pilot, state: PilotState, view: LaserView, pose: Pose, now: float) -> None:
    """Take in a new scan, which was taken at that pose and time."""
    frame = frame_at(pose)
    take_in_scan(state.around, pilot.body, view, frame)
    track_scan(state.tracker, view, laser_frame(pilot.body, frame), now)


@compiled
def look_along_route(pilot: Pilot, state: PilotState, routes: RouteMap, pose: Pose) -> bool:
    """Return whether there is a route."""
    length = follow_route(routes, pose.x, pose.y, pilot.lookaheads, state.route, HORIZON)
    state.route_length[0] = min(length, HORIZON)
    return length < math.inf


@compiled
def observe(
    pilot: Pilot, state: PilotState, pose: Pose, velocity: Velocity, now: float, out: Singles
) -> float:
    """Fill in the observation, and return the least gap around the outline."""
    frame, returns, least_gap = frame_at(pose), state.around.returns, math.inf
    out[:] = 0
    for index in range(state.around.counts[RETURNS]):
        x, y = to_local(frame, returns[index, 0], returns[index, 1])
        sector = min(int((rough_bearing(x, y) + math.pi) * (SECTORS / math.tau)), SECTORS - 1)
        gap = max(math.sqrt(x * x + y * y) - pilot.outline_radii[sector], 0.0)
        nearness, least_gap = _NEARNESS_METRES / (_NEARNESS_METRES + gap), min(least_gap, gap)
        out[_SECTORS + sector] = max(out[_SECTORS + sector], nearness)
    for index, lookahead in enumerate(pilot.lookaheads):
        x, y = to_local(frame, state.route[index, 0], state.route[index, 1])
        out[_AHEAD + index] = min(max(x / lookahead, -1.0), 1.0)
        out[_LEFT + index] = min(max(y / lookahead, -1.0), 1.0)
    out[_LENGTH], limit = state.route_length[0] / HORIZON, state.speed_limit[0]
    fill_risks(pilot.trials, state.tracker, now, frame, velocity[0], limit, out[_RISKS:])
    for age in range(3):
        speed, turn_rate = (
            velocity if age == 0 else (state.commands[age - 1, 0], state.commands[age - 1, 1])
        )
        out[_SPEEDS + age] = min(max(speed / limit, -2.0), 2.0)
        out[_TURN_RATES + age] = min(max(turn_rate / pilot.max_turn_rate, -2.0), 2.0)
    out[_LIMIT], out[_SLOWED] = limit / _TOP_SPEED, state.slowed[0]
    return least_gap


@compiled
def action_velocity(pilot: Pilot, state: PilotState, forward: float, turn: float) -> Velocity:
    """An action is two shares of the limits, each from -1 to 1."""
    limit = state.speed_limit[0] if forward > 0 else min(state.speed_limit[0], _FASTEST_REVERSE)
    return limit * min(max(forward, -1.0), 1.0), pilot.max_turn_rate * min(max(turn, -1.0), 1.0)


@compiled
def record_command(state: PilotState, command: Velocity) -> None:
    commands = state.commands
    commands[1, 0], commands[1, 1] = commands[0, 0], commands[0, 1]
    commands[0, 0], commands[0, 1] = command
    follow_command(state.extremes, command, PERIOD)


@compiled
def keep_safe(
    pilot: Pilot, state: PilotState, pose: Pose, wanted: Velocity, top: float
) -> Velocity:
    """Keep to the limits, to `top` m/s and to what it can see, and apply the gate's rule."""
    in_sight = _SURE_SHARE * min(pilot.laser_range, SIGHT) + pilot.body.laser_x - pilot.body.reach
    top = min(top, state.speed_limit[0], speed_to_stop_within(pilot.limiter, max(in_sight, 0.0)))
    wanted = (
        min(max(wanted[0], -min(top, _FASTEST_REVERSE)), top),
        min(max(wanted[1], -pilot.max_turn_rate), pilot.max_turn_rate),
    )
    if not math.hypot(pose.x - state.start[0], pose.y - state.start[1]) < _FIRST_TURN_WITHIN:
        state.start[0] = math.nan
    is_first_turn = not math.isnan(state.start[0])
    command = limit_command(
        pilot.limiter,
        pilot.body,
        state.around,
        state.extremes,
        state.workspace,
        pose,
        wanted,
        is_first_turn,
    )
    lost = abs(wanted[0] - command[0]) / state.speed_limit[0]
    state.slowed[0] = min(1.0, lost + abs(wanted[1] - command[1]) / pilot.max_turn_rate)
    return command


@compiled
def aim(pilot: Pilot, state: PilotState, pose: Pose, wanted: Velocity) -> tuple[Velocity, float]:
    """Get unstuck, and brake for the goal. Return the velocity to try, and its top speed."""
    left = state.route_length[0]
    if left <= STOPPING_SHARE * pilot.tolerance:
        wanted = 0.0, 0.0
    elif is_recovering(state.recovery, pilot.body, pose, state.speed_limit[0]):
        toward = state.route[1, 0], state.route[1, 1]
        wanted = escape(pilot.limiter, pilot.body, state.around, pose, toward)
    return wanted, speed_to_stop_within(pilot.limiter, left) if left < HORIZON else math.inf


@compiled
def is_at_rest(velocity: Velocity) -> bool:
    return abs(velocity[0]) <= AT_REST_SPEED and abs(velocity[1]) <= AT_REST_TURN_RATE
