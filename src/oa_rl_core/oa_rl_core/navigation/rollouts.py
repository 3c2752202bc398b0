"""Predict where sequences of commands would take the robot, and give each sequence a cost."""

import math
from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Doubles
from oa_rl_core.config.navigation import PERIOD
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import Frame, Pose, Velocity, ahead, frame_at, rough_bearing, to_local
from oa_rl_core.jit import compiled
from oa_rl_core.navigation.local_map import LocalMap, build_local_map, gap_at, update_local_map
from oa_rl_core.perception.surroundings import Surroundings
from oa_rl_core.planning.route import RouteMap, follow_route
from oa_rl_core.safety.limit import speed_to_stop_within, stays_in_seen_space
from oa_rl_core.task.navigate.pilot import STOPPING_SHARE, Pilot, PilotState, action_velocity

STEP = 0.05  # Seconds for which each command of a sequence lasts.
STEPS_PER_PERIOD = round(PERIOD / STEP)
_ROUTE_SPACING = 0.05  # Metres.
_TURN_PLACES = 16  # At which a turn on the spot is checked.
_PROGRESS = 0.6  # Metres from where it was, at which the robot has made progress.
_PATIENCE = 3.0  # Seconds by which progress may be late, before the cost of crowding fades.
_FADING, _FAINTEST = 1.5, 0.05  # Its half-life in seconds, and the share at which it starts anew.
_SLACK = 0.005  # Metres by which a robot within the gate's margin may come closer.


class Weights(NamedTuple):
    """A cost is in seconds: the time still needed to reach the goal, averaged over a rollout."""

    lookahead: float  # Metres to the point of the route that a rollout heads for.
    heading: float  # For each second that turning toward that point would take.
    crowding: float  # For having no gap at all.
    room: float  # Metres beyond the gate's margin from which a gap costs nothing, at rest.
    room_per_speed: float  # Seconds. The gate slows a fast robot that passes close to things.
    collision: float  # For each second of a rollout that is left when it reaches the margin.


class Model(NamedTuple):
    acceleration: float
    turn_acceleration: float
    delay: float


class Motion(NamedTuple):
    frame: Frame
    speed: float
    turn_rate: float


@compiled
def _moved(frame: Frame, travel: float, turn: float) -> Frame:
    # The turn is small, so a few terms of each series stand in for the cosine and the sine.
    squared = turn * turn
    cos, sin = 1 - squared * (1 / 2 - squared * (1 / 24)), turn * (1 - squared * (1 / 6))
    at = ahead(frame, travel / 2)
    turned = Frame(at.x, at.y, at.cos * cos - at.sin * sin, at.sin * cos + at.cos * sin)
    return ahead(turned, travel / 2)


@compiled
def _advance(model: Model, motion: Motion, command: Velocity, seconds: float) -> Motion:
    most, most_turn = model.acceleration * seconds, model.turn_acceleration * seconds
    speed = motion.speed + min(max(command[0] - motion.speed, -most), most)
    turn_rate = motion.turn_rate + min(max(command[1] - motion.turn_rate, -most_turn), most_turn)
    travel = (motion.speed + speed) * seconds / 2
    turn = (motion.turn_rate + turn_rate) * seconds / 2
    return Motion(_moved(motion.frame, travel, turn), speed, turn_rate)


@compiled
def _after_delay(model: Model, commands: Doubles, pose: Pose, measured: Velocity) -> Motion:
    """The commands that were sent last go on acting until a new one takes hold."""
    motion, steps = Motion(frame_at(pose), *measured), math.ceil(model.delay / STEP)
    for step in range(steps):
        age = min(int(model.delay * (1 - (step + 0.5) / steps) / PERIOD), len(commands) - 1)
        motion = _advance(model, motion, (commands[age, 0], commands[age, 1]), model.delay / steps)
    return motion


@compiled
def _fill_costs(
    pilot: Pilot,
    model: Model,
    weights: Weights,
    local: LocalMap,
    around: Surroundings,
    route: Doubles,
    length: float,
    start: Motion,
    speeds: tuple[float, float],
    facing: float,
    commands: Doubles,
    costs: Doubles,
) -> None:
    """`facing` is 1 if the robot should face along the route, and -1 if it should back along it."""
    margin, periods = pilot.limiter.footprint.margin, commands.shape[1] // STEPS_PER_PERIOD
    least_gap = min(margin, gap_at(local, around, start.frame) - _SLACK)
    last = min(math.ceil(length / _ROUTE_SPACING), len(route) - 1)
    for sample in range(len(commands)):
        motion, target, total, to_go = start, 0, 0.0, length
        for period in range(periods):
            # The pilot brakes for the goal, whatever a controller wants.
            top = min(speeds[1], speed_to_stop_within(pilot.limiter, to_go))
            for step in range(period * STEPS_PER_PERIOD, (period + 1) * STEPS_PER_PERIOD):
                speed = min(max(commands[sample, step, 0], speeds[0]), top)
                turn_rate = commands[sample, step, 1]
                turn_rate = min(max(turn_rate, -pilot.max_turn_rate), pilot.max_turn_rate)
                motion = _advance(model, motion, (speed, turn_rate), STEP)

            x, y = to_local(motion.frame, route[target, 0], route[target, 1])
            while target < last and x * x + y * y < weights.lookahead**2:
                target += 1
                x, y = to_local(motion.frame, route[target, 0], route[target, 1])
            to_go = math.sqrt(x * x + y * y) + max(length - target * _ROUTE_SPACING, 0.0)
            if to_go < STOPPING_SHARE * pilot.tolerance:
                break
            cost = to_go / speeds[1]
            cost += weights.heading * abs(rough_bearing(facing * x, y)) / pilot.max_turn_rate

            gap = gap_at(local, around, motion.frame)
            room = margin + weights.room + weights.room_per_speed * abs(motion.speed)
            cost += weights.crowding * max(1 - gap / room, 0.0) ** 2
            if gap < least_gap:  # The rollout stays here, so its cost goes on to the end.
                total += (periods - period) * (cost + weights.collision * periods * PERIOD)
                break
            total += cost
        costs[sample] = total / periods


class Rollouts:
    """Call `look` once a period, and then `costs`."""

    def __init__(self, task: TaskConfig, pilot: Pilot, weights: Weights, steps: int) -> None:
        drive = task.robot.drive
        assert drive
        self.model = Model(drive.acceleration, math.radians(drive.turn_acceleration), drive.delay)
        self._pilot, self._weights = pilot, weights
        farthest = pilot.max_speed * (steps * STEP + drive.delay)
        self._local = build_local_map(pilot.body, farthest)
        # The route reaches so far that no rollout takes its end for the goal and brakes.
        braking = pilot.max_speed**2 / pilot.limiter.braking
        self._lookaheads = np.arange(0, farthest + braking + 2 * weights.lookahead, _ROUTE_SPACING)
        self._route = np.zeros((len(self._lookaheads), 2))
        self.reset()

    def reset(self) -> None:
        self._progress_at, self._waited = (math.inf, math.inf), 0.0

    def look(self, state: PilotState, routes: RouteMap, pose: Pose, measured: Velocity) -> None:
        """Set `start`, the motion when a new command takes hold, and the range of `speeds`."""
        pilot, self._around = self._pilot, state.around
        update_local_map(self._local, state.around, pose.x, pose.y)
        self._length = follow_route(
            routes, pose.x, pose.y, self._lookaheads, self._route, self._lookaheads[-1] + 1e-6
        )
        self._fade_crowding(pose)
        self.start = _after_delay(self.model, state.commands, pose, measured)
        backward = action_velocity(pilot, state, -1.0, 0.0)
        can_reverse = stays_in_seen_space(pilot.limiter, state.around, pilot.body, pose, backward)
        self.speeds = backward[0] if can_reverse else 0.0, float(state.speed_limit[0])
        self._facing = -1.0 if can_reverse and self._must_back_out(state, pose) else 1.0

    def _fade_crowding(self, pose: Pose) -> None:
        """Waiting before a tight gap can cost less than passing it, so a late robot gets bolder."""
        self._waited += PERIOD
        late = self._waited - _PATIENCE - _PROGRESS / self._pilot.max_speed
        share = 0.5 ** (max(late, 0.0) / _FADING)
        if math.dist(pose[:2], self._progress_at) > _PROGRESS or share < _FAINTEST:
            self._progress_at, self._waited = (pose.x, pose.y), 0.0
        self._faded = self._weights._replace(crowding=share * self._weights.crowding)

    def _must_back_out(self, state: PilotState, pose: Pose) -> bool:
        """Whether the route leads behind the robot, which has no room to turn toward it."""
        x, y = to_local(frame_at(pose), *state.route[1].tolist())
        if x > -abs(y) / 2:
            return False
        headings = pose.heading + np.linspace(0, math.atan2(y, x), _TURN_PLACES)[1:]
        frames = (frame_at(pose._replace(heading=heading)) for heading in headings.tolist())
        gap = min(gap_at(self._local, state.around, frame) for frame in frames)
        return gap < self._pilot.limiter.footprint.margin

    def window(self, seconds: float) -> Doubles:
        """The lowest and the highest velocity that the robot can reach in that time."""
        present, turn = np.array(self.start[1:]), self._pilot.max_turn_rate
        change = seconds * np.array([self.model.acceleration, self.model.turn_acceleration])
        lowest, highest = (self.speeds[0], -turn), (self.speeds[1], turn)
        return np.array([present - change, present + change]).clip(lowest, highest)

    def costs(self, commands: Doubles) -> Doubles:
        """`commands` holds a speed and a turn rate for each sample and step."""
        costs = np.empty(len(commands))
        _fill_costs(
            self._pilot,
            self.model,
            self._faded,
            self._local,
            self._around,
            self._route,
            self._length,
            self.start,
            self.speeds,
            self._facing,
            commands,
            costs,
        )
        return costs
