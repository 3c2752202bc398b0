"""The navigate task for many robots at once, compiled. They share the worlds and the routes."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oa_rl_core.arrays import Doubles, Integers, Singles
from oa_rl_core.batches import row_of
from oa_rl_core.config.navigation import PERIOD
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.geometry import Pose, frame_at
from oa_rl_core.jit import compiled, compiled_for_threads, uncompiled
from oa_rl_core.perception.surroundings import LaserView
from oa_rl_core.perception.tracking import TRACKED_RANGE
from oa_rl_core.planning.route import follow_route
from oa_rl_core.simulation.crowd import (
    COUNT,
    Crowd,
    crowd_scene,
    empty_crowd,
    gap_to_crowd,
    has_blind_group,
    place_crowd,
)
from oa_rl_core.simulation.drivetrain import (
    Drivetrain,
    DrivetrainState,
    build_drivetrain,
    drivetrain_at_rest,
    reset_drivetrain,
    respond,
    ticks_in,
)
from oa_rl_core.simulation.laser import Beams, build_beams, scan
from oa_rl_core.simulation.motion import Footprint, build_footprint, drive
from oa_rl_core.simulation.sensor_errors import (
    SensorErrors,
    add_rough_noise,
    build_sensor_errors,
    drop_beams,
    estimated_pose,
    has_new_scan,
)
from oa_rl_core.simulation.walking import move_crowd
from oa_rl_core.streams import Stream, Streams, below, between, seed_streams, seek_episode, uniform
from oa_rl_core.task.navigate.pilot import (
    Pilot,
    PilotState,
    action_velocity,
    aim,
    build_pilot,
    build_pilot_state,
    keep_safe,
    look_along_route,
    observe,
    perceive,
    record_command,
    reset_pilot,
)
from oa_rl_core.task.navigate.risks import present_risk
from oa_rl_core.task.navigate.rules import (
    PERSONAL_SPACE,
    Dangers,
    Weights,
    has_arrived,
    navigation_outcome,
    step_limit,
    step_reward,
)
from oa_rl_core.task.rules import Outcome
from oa_rl_core.worlds.route_pool import (
    RoutePool,
    build_route_pool,
    crowd_plan_of,
    other_goal,
    routes_of,
    sample_start,
    scene_of,
)
from oa_rl_core.worlds.sampler import sample_heading

_FINEST_BEAMS = math.radians(1.5)  # More beams than this cost time, and teach a policy nothing.
_SHARE_AT_TOP_SPEED = 0.5
_STALL_STEPS, _STALL_METRES = 200, 0.3  # An episode that stays this near to one place is cut short.
_NEW_GOALS_PER_METRE = 0.07
_LONGEST_NEW_ROUTE = 15.0
_TICKS = ticks_in(PERIOD)

# A robot's numbers, and what a step reports about it.
EPISODE, GOAL, STEPS, STEP_LIMIT, STALLED = range(5)
TRUE, ESTIMATED, START, ANCHOR = range(4)  # The rows of its poses.
REPORTED = ("outcome", "reward", "steps", "total_reward", "start_x", "start_y", "start_heading")


class Simulation(NamedTuple):
    """What is constant."""

    pool: RoutePool
    pilot: Pilot
    footprint: Footprint
    drivetrain: Drivetrain
    beams: Beams
    errors: SensorErrors
    weights: Weights
    slowest_limit: float
    new_goals_per_metre: float
    goal_within: float


class Robots(NamedTuple):
    """One robot's state, or a batch of them."""

    pilot: PilotState
    drivetrain: DrivetrainState
    crowd: Crowd
    origins: Streams
    streams: Streams
    numbers: Integers
    poses: Doubles  # The true one, the estimated one, the start, and the last place of note.
    drift: Doubles
    total_reward: Doubles  # One value.
    ranges: Singles


def build_simulation(task: TaskConfig) -> Simulation:
    robot, laser = task.robot, task.robot.laser
    beams = min(laser.beams, 1 + round(math.radians(laser.field_of_view) / _FINEST_BEAMS))
    range_max = max(min(laser.range_max, TRACKED_RANGE), 2 * laser.range_min)
    return Simulation(
        pool=build_route_pool(task.task_alone()),
        pilot=build_pilot(task),
        footprint=build_footprint(robot),
        drivetrain=build_drivetrain(robot.drive, PERIOD / _TICKS),
        beams=build_beams(laser.with_changes(beams=beams, range_max=range_max)),
        errors=build_sensor_errors(task),
        weights=Weights(**task.navigation.rewards.model_dump()),
        slowest_limit=task.navigation.slowest_limit,
        new_goals_per_metre=_NEW_GOALS_PER_METRE if task.world.generate else 0.0,
        goal_within=task.world.goal.within or 0.0,
    )


def build_robot(task: TaskConfig, simulation: Simulation) -> Robots:
    beams = len(simulation.beams.bins)
    goals = range(len(simulation.pool.spans))
    plans = (uncompiled(crowd_plan_of)(simulation.pool, goal) for goal in goals)
    return Robots(
        crowd=empty_crowd(int(max(plan.groups[:, COUNT + 1].sum() for plan in plans))),
        pilot=build_pilot_state(task, beams),
        drivetrain=drivetrain_at_rest(simulation.drivetrain),
        origins=seed_streams(0),
        streams=seed_streams(0),
        numbers=np.zeros(5, np.int64),
        poses=np.zeros((4, 3)),
        drift=np.zeros(3),
        total_reward=np.zeros(1),
        ranges=np.zeros(beams, np.float32),
    )


@compiled
def _pose(robot: Robots, which: int) -> Pose:
    return Pose(robot.poses[which, 0], robot.poses[which, 1], robot.poses[which, 2])


@compiled
def _set_pose(robot: Robots, which: int, pose: Pose) -> None:
    robot.poses[which, 0], robot.poses[which, 1], robot.poses[which, 2] = pose


@compiled
def _sense(simulation: Simulation, robot: Robots, travelled: float, observation: Singles) -> float:
    """Return the least gap that the robot sees around itself."""
    pose = _pose(robot, TRUE)
    goal = robot.numbers[GOAL]
    beams = simulation.beams
    pilot = simulation.pilot
    now = robot.numbers[STEPS] * PERIOD
    estimate = estimated_pose(simulation.errors, robot.drift, pose, travelled, robot.streams)
    _set_pose(robot, ESTIMATED, estimate)
    if has_new_scan(simulation.errors, robot.numbers[STEPS]):
        robot.ranges[:] = np.inf
        scene = scene_of(simulation.pool, goal)
        for part in (crowd_scene(robot.crowd, scene), scene):
            scan(part, beams, frame_at(pose), robot.ranges)
        add_rough_noise(beams, robot.ranges, robot.streams)
        drop_beams(simulation.errors, robot.ranges, robot.streams)
        angles, limits = (beams.angle_min, 1 / beams.per_radian), (beams.range_min, beams.range_max)
        view = LaserView(robot.ranges, beams.directions, angles[0], angles[1], limits[0], limits[1])
        perceive(pilot, robot.pilot, view, estimate, now)
    look_along_route(pilot, robot.pilot, routes_of(simulation.pool, goal), estimate)
    velocity = robot.drivetrain.velocity[0], robot.drivetrain.velocity[1]
    return observe(pilot, robot.pilot, estimate, velocity, now, observation)


@compiled
def _begin_episode(simulation: Simulation, robot: Robots, observation: Singles) -> None:
    pool, pilot, streams, numbers = simulation.pool, simulation.pilot, robot.streams, robot.numbers
    seek_episode(streams, robot.origins, numbers[EPISODE])
    goal = below(streams, Stream.WORLD, len(pool.spans))
    start = sample_start(pool, goal, streams)
    pose = Pose(start[0], start[1], sample_heading(streams))
    for which in range(len(robot.poses)):
        _set_pose(robot, which, pose)
    share = between(streams, Stream.WORLD, simulation.slowest_limit, 1.0)
    plan, scene = crowd_plan_of(pool, goal), scene_of(pool, goal)
    # Among blind obstacles, a robot that is held back has no chance, and so learns nothing.
    is_unlimited = uniform(streams, Stream.WORLD) < _SHARE_AT_TOP_SPEED or has_blind_group(plan)
    limit = pilot.max_speed * (1.0 if is_unlimited else share)
    length = follow_route(
        routes_of(pool, goal), pose.x, pose.y, pilot.lookaheads, robot.pilot.route, math.inf
    )
    numbers[GOAL], numbers[STEPS], numbers[STALLED] = goal, 0, 0
    numbers[STEP_LIMIT] = step_limit(length if length < math.inf else 0.0, limit)
    robot.pilot.speed_limit[0], robot.drift[:], robot.total_reward[0] = limit, 0, 0
    reset_drivetrain(simulation.drivetrain, robot.drivetrain, streams)
    reset_pilot(pilot, robot.pilot, pose)
    episode = numbers[EPISODE]
    place_crowd(plan, scene, robot.crowd, robot.origins, episode, simulation.footprint, pose)
    _sense(simulation, robot, 0.0, observation)


@compiled
def _switch_goal(simulation: Simulation, robot: Robots) -> None:
    """A navigator without a map finds its route changed at full speed, and must learn to cope."""
    numbers, pose = robot.numbers, _pose(robot, TRUE)
    goal = other_goal(simulation.pool, numbers[GOAL])
    routes = routes_of(simulation.pool, goal)
    lookaheads, points = simulation.pilot.lookaheads, robot.pilot.route
    length = follow_route(routes, pose.x, pose.y, lookaheads, points, math.inf)
    if length < _LONGEST_NEW_ROUTE:
        numbers[GOAL] = goal
        numbers[STEP_LIMIT] = numbers[STEPS] + step_limit(length, robot.pilot.speed_limit[0])


@compiled
def _step(
    simulation: Simulation, robot: Robots, action: Singles, observation: Singles
) -> tuple[int, float]:
    pilot, state, numbers, goal = simulation.pilot, robot.pilot, robot.numbers, robot.numbers[GOAL]
    before = _pose(robot, TRUE)
    estimate = _pose(robot, ESTIMATED)
    target = state.route[1, 0], state.route[1, 1]
    wanted = action_velocity(pilot, state, float(action[0]), float(action[1]))
    command = keep_safe(pilot, state, estimate, *aim(pilot, state, estimate, wanted))
    record_command(state, command)
    scene, pose, bumped = scene_of(simulation.pool, goal), before, False
    plan, speed = crowd_plan_of(simulation.pool, goal), robot.drivetrain.velocity[0]
    move_crowd(plan, scene, robot.crowd, simulation.footprint, before, speed, PERIOD)
    for _ in range(_TICKS):
        if not bumped:
            velocity = respond(simulation.drivetrain, robot.drivetrain, *command)
            pose, bumped = drive(scene, simulation.footprint, pose, *velocity, PERIOD / _TICKS)
    _set_pose(robot, TRUE, pose)
    crowd_gap = gap_to_crowd(robot.crowd, simulation.footprint, before, pose, PERSONAL_SPACE)
    dx, dy = pose.x - before.x, pose.y - before.y
    numbers[STEPS], numbers[STALLED] = numbers[STEPS] + 1, numbers[STALLED] + 1
    if math.hypot(pose.x - robot.poses[ANCHOR, 0], pose.y - robot.poses[ANCHOR, 1]) > _STALL_METRES:
        _set_pose(robot, ANCHOR, pose)
        numbers[STALLED] = 0
    if uniform(robot.streams, Stream.WORLD) < simulation.new_goals_per_metre * math.hypot(dx, dy):
        _switch_goal(simulation, robot)
    gap = _sense(simulation, robot, math.hypot(dx, dy), observation)

    routes = routes_of(simulation.pool, numbers[GOAL])
    velocity = robot.drivetrain.velocity[0], robot.drivetrain.velocity[1]
    distance = math.hypot(routes.goal_x - pose.x, routes.goal_y - pose.y)
    is_there = has_arrived(distance, velocity, pilot.tolerance, simulation.goal_within)
    is_late = numbers[STEPS] >= numbers[STEP_LIMIT] or numbers[STALLED] >= _STALL_STEPS
    outcome = navigation_outcome(bumped or not crowd_gap, is_there, is_late)
    to_x, to_y = target[0] - estimate.x, target[1] - estimate.y
    progress = math.hypot(to_x, to_y) - math.hypot(to_x - dx, to_y - dy)
    risk = present_risk(pilot.trials, robot.crowd, pose, velocity[0], PERIOD)
    dangers = Dangers(gap, crowd_gap, risk)
    return outcome, step_reward(simulation.weights, pilot, state, outcome, progress, dangers)


@compiled
def begin_episodes(
    simulation: Simulation, robots: Robots, chosen: NDArray[np.bool_], observations: Singles
) -> None:
    for row in range(len(chosen)):
        if chosen[row]:
            _begin_episode(simulation, row_of(robots, row), observations[row])


@compiled_for_threads
def step_robots(
    simulation: Simulation,
    robots: Robots,
    rows: tuple[int, int],
    actions: Singles,
    observations: Singles,
    reports: Doubles,
) -> None:
    """Step a range of rows, and fill in their observations and what is REPORTED."""
    for row in range(*rows):
        robot, report = row_of(robots, row), reports[row]
        if report[0] == Outcome.RUNNING.value:
            outcome, reward = _step(simulation, robot, actions[row], observations[row])
            robot.total_reward[0] += reward
            report[0], report[1], report[2] = outcome, reward, robot.numbers[STEPS]
            report[3] = robot.total_reward[0]
            report[4], report[5], report[6] = _pose(robot, START)
