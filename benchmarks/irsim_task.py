"""The least that makes IR-SIM a task like navigate: a laser, a goal, and a reward for progress."""

import math
from typing import Any

import gymnasium
import numpy as np

from benchmarks.irsim_scene import open_irsim
from oa_rl_core.config.navigation import PERIOD, NavigationRewards
from oa_rl_core.config.robot import Robot
from oa_rl_core.config.settings import Point

MOST_STEPS, TOLERANCE = 500, 0.25
REWARDS = NavigationRewards()


class IrsimTask(gymnasium.Env):
    """It keeps one world, start and goal, and has no route, noise or gate."""

    def __init__(self, robot: Robot, start: Point, goal: Point, obstacles: list[dict]) -> None:
        self._simulator, self._goal = open_irsim(robot, start, obstacles, PERIOD), goal
        self._range_max = robot.laser.range_max
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (robot.laser.beams + 3,))
        self.action_space = gymnasium.spaces.Box(-1, 1, (2,))

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[np.ndarray, dict]:
        super().reset(seed=seed)
        self._simulator.reset()
        self._steps = 0
        return self._observe(), {}

    def step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool, dict]:
        before = self._distance
        self._simulator.step(action.reshape(2, 1))
        self._steps += 1
        observation = self._observe()
        has_arrived, has_hit = self._distance <= TOLERANCE, bool(self._simulator.robot.collision)
        reward = REWARDS.step + REWARDS.progress * (before - self._distance) / PERIOD
        reward += REWARDS.goal * has_arrived + REWARDS.collision * has_hit
        return observation, reward, has_arrived or has_hit, self._steps >= MOST_STEPS, {}

    def _observe(self) -> np.ndarray:
        x, y, heading = self._simulator.get_robot_state()[:3, 0]
        self._distance = math.dist((x, y), self._goal)
        bearing = math.atan2(self._goal[1] - y, self._goal[0] - x) - heading
        ranges = self._simulator.get_lidar_scan()["ranges"] / self._range_max
        goal = self._distance / self._range_max, math.cos(bearing), math.sin(bearing)
        return np.append(ranges, goal).astype(np.float32)
