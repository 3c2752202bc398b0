"""Reward shaping: a bonus for progress along the path, and a penalty for passing too close."""

import functools
import math

import numpy as np

from oa_rl_core.config.run import RunConfig
from oa_rl_core.config.world import World
from oa_rl_core.geometry import Pose
from oa_rl_core.planning.distance_field import build_field, compute_distances, distance_at
from oa_rl_core.task.controller import Step
from oa_rl_core.task.rules import Outcome
from oa_rl_core.worlds.clearance_grid import ClearanceGrid, build_clearance_grid, extent, grown
from oa_rl_core.worlds.clearances import Clearances, clearances_of
from oa_rl_core.worlds.sampler import UNTIL_IT_FITS, build_sampler, sample_episode

_FINEST_CELL, _MOST_CELLS = 0.05, 4_000_000
_SURROUNDINGS = 3.0  # Metres around the world in which progress still counts.
_CROWDED_COST, _TOO_TIGHT_COST = 3.0, 300.0  # Per metre, so that the path prefers wide gaps.


@functools.lru_cache(maxsize=2)
def _grid_of(world: World, clearances: Clearances) -> ClearanceGrid:
    corners = grown(extent(world), _SURROUNDINGS + world.is_sampled * clearances.nearest)
    finest = _FINEST_CELL if world.goal.at else 2 * _FINEST_CELL  # It is searched every episode.
    cell = max(finest, math.sqrt(np.ptp(corners, axis=0).prod() / _MOST_CELLS))
    return build_clearance_grid(world, corners, cell, 2 * clearances.passage)


class PathToGoal:
    """How far the goal is from any place. Among random obstacles it is the straight distance."""

    def __init__(self, config: RunConfig) -> None:
        self._sampler, self._field = build_sampler(config, config.seed), None
        self._goal_is_given, clearances = bool(config.world.goal.at), clearances_of(config)
        self._farthest = 2 * clearances.farthest
        if not config.world.random:
            grid = _grid_of(config.world, clearances)
            limits = clearances.narrowest, 1.5 * clearances.passage
            costs = np.interp(grid.gaps, limits, (_CROWDED_COST, 1.0)).astype(np.float32)
            costs[grid.gaps < clearances.narrowest] = _TOO_TIGHT_COST
            costs[grid.gaps < 0.75 * grid.cell] = np.inf  # So that no step crosses a wall.
            self._field = build_field(grid.x, grid.y, grid.cell, grid.columns, costs)
            if config.world.goal.at:
                compute_distances(self._field, *config.world.goal.at, math.inf)

    def begin_episode(self, episode: int) -> None:
        if not self._goal_is_given:
            sample_episode(self._sampler, episode, UNTIL_IT_FITS)
            x, y = self._sampler.goal
            if self._field:
                compute_distances(self._field, x, y, self._farthest)

    def length_from(self, pose: Pose) -> float:
        if self._field:
            return distance_at(self._field, pose.x, pose.y)
        return math.dist(pose[:2], self._sampler.goal)


class RewardShaping:
    """The reward that Q(lambda) learns from. Other learners, and a run's table, get the task's."""

    def __init__(self, config: RunConfig) -> None:
        self._config, self._is_on = config, config.learner == "qlambda"
        # A physical robot does not know where it is, so it cannot measure its progress.
        rewards_progress = self._is_on and config.qlambda.progress and config.sim != "robot"
        self._path = PathToGoal(config) if rewards_progress else None
        self._sectors, self._reach = config.perception.layout["sectors"], config.robot.reach
        self._pose, self._length = Pose(0.0, 0.0, 0.0), math.inf

    def begin_episode(self, episode: int, start: Pose) -> None:
        if self._path:
            self._path.begin_episode(episode)
            self._pose, self._length = start, self._path.length_from(start)

    def reward(self, step: Step) -> float:
        if not self._is_on:
            return step.reward
        reward = step.reward + self._config.qlambda.progress * self._progress_to(step.pose)
        if step.outcome == Outcome.TIMEOUT:
            # The state holds no step count, so a time-out is bootstrapped and not punished.
            reward = self._config.rules.rewards.step
        # Passing close costs a little, since collisions are too few to learn from.
        nearest = step.readings[self._sectors].min() * self._config.perception.max_range
        crowding = np.float32(min(max(1.5 - nearest / self._reach, 0), 1))
        return reward - float(self._config.qlambda.caution * crowding)

    def _progress_to(self, pose: Pose) -> float:
        if not self._path:
            return 0.0
        length, driven = self._path.length_from(pose), math.dist(pose[:2], self._pose[:2])
        gained, self._pose, self._length = self._length - length, pose, length
        # The path's length counts a crowded metre as several, and the reward must not.
        return min(max(gained, -driven), driven) if math.isfinite(gained) else 0.0
