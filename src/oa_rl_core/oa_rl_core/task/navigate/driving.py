"""The navigate task for a whole navigator, which gets only scans, odometry and the goal."""

import math
from typing import NamedTuple

import numpy as np

from oa_rl_core.config.navigation import PERIOD
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.config.world import World
from oa_rl_core.geometry import Pose, Velocity
from oa_rl_core.perception.mounting import Scan
from oa_rl_core.planning.distance_field import EVERYWHERE, build_field, distance_at, search
from oa_rl_core.planning.route import CELL, cost_rule
from oa_rl_core.simulation.interface import Episode, Readings, Simulator
from oa_rl_core.simulation.sensor_errors import (
    build_sensor_errors,
    drop_beams,
    estimated_pose,
    has_new_scan,
)
from oa_rl_core.streams import seed_streams, seek_episode
from oa_rl_core.task.controller import Command, Step
from oa_rl_core.task.navigate.encounters import Encounters
from oa_rl_core.task.navigate.rules import has_arrived, navigation_outcome, step_limit
from oa_rl_core.task.physics import EpisodeSetup
from oa_rl_core.task.rules import Outcome
from oa_rl_core.worlds.route_pool import corners_around, mapped_gaps
from oa_rl_core.worlds.sampler import episode_world

_ERRORS_SEED = 2**63  # Added to the seed, so that these errors are independent of a laser's noise.


class NavigationReadings(NamedTuple):
    """The arguments of `Navigator.command`, and what the navigator is told at the start."""

    scan: Scan
    pose: Pose
    velocity: Velocity
    now: float
    goal: tuple[float, float]
    world: World


def shortest_path(task: TaskConfig, world: World, start: Pose, goal: tuple[float, float]) -> float:
    """The length of the shortest path that keeps half the robot's width from every obstacle."""
    rule = cost_rule(task.robot)
    grid = mapped_gaps(world, rule, *corners_around(world, start[:2], goal))
    costs = np.where(grid.gaps >= rule.least_gap, 1, np.inf).astype(np.float32)
    field = build_field(grid.x, grid.y, CELL, grid.columns, costs)
    search(field, goal, EVERYWHERE)
    length = distance_at(field, start.x, start.y)
    return length if length < math.inf else math.dist(start[:2], goal)


class NavigationEnvironment:
    """One world on one simulator.

    `shortest` is the episode's shortest path, and `moving` has the moving obstacles' true places.
    """

    def __init__(self, task: TaskConfig, simulator: Simulator) -> None:
        self._task, self._simulator = task, simulator
        self._setup, self._errors = EpisodeSetup(task, 0), build_sensor_errors(task)
        self._streams, self._drift = seed_streams(0), np.zeros(3)
        self.encounters = Encounters(task.robot)
        simulator.switch_off_gate_rule()  # The navigator applies the rule itself, as a limit.

    def start_of(self, episode: Episode) -> Pose:
        return self._setup.begin_episode(episode)

    def begin_episode(self, episode: Episode) -> Step:
        task, start = self._task, self.start_of(episode)
        x, y = self._setup.sampler.goal.tolist()
        self._goal = x, y
        self._world = episode_world(task, *episode) if task.world.random else task.world
        self.shortest = shortest_path(task, self._world, start, self._goal)
        self._step_limit, self._steps = step_limit(self.shortest, task.speed_limit), 0
        seek_episode(self._streams, seed_streams(_ERRORS_SEED + episode.seed), episode.number)
        self._drift[:], self._pose = 0, start
        self.encounters.begin(true := self._simulator.reset(start, episode))
        return Step(self._sense(true), self._pose)

    def advance(self, command: Command) -> Step:
        self._steps += 1
        true = self._simulator.step(command.speed, command.turn_rate)
        self.encounters.follow(true)
        return Step(self._sense(true), true.pose, 0.0, self.outcome(true), command)

    def outcome(self, true: Readings) -> Outcome:
        limits = self._task.navigation.goal_tolerance, self._task.world.goal.within or 0.0
        is_there = has_arrived(math.dist(true.pose[:2], self._goal), true.velocity, *limits)
        return Outcome(navigation_outcome(true.bumped, is_there, self._steps >= self._step_limit))

    def _sense(self, true: Readings) -> NavigationReadings:
        self.moving = true.moving
        travelled, self._pose = math.dist(true.pose[:2], self._pose[:2]), true.pose
        estimate = estimated_pose(self._errors, self._drift, true.pose, travelled, self._streams)
        if has_new_scan(self._errors, self._steps):
            laser = self._task.robot.laser
            drop_beams(self._errors, true.ranges, self._streams)
            limits = laser.range_min, laser.range_max
            self._scan = Scan(true.ranges, laser.angle_min, laser.angle_increment, *limits)
        now = self._steps * PERIOD
        return NavigationReadings(self._scan, estimate, true.velocity, now, self._goal, self._world)
