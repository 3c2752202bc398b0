"""The navigate task as Gymnasium environments: a compiled batch on all cores, and a single one."""

import itertools
import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from oa_rl_core.arrays import Singles
from oa_rl_core.batches import named_arrays, repeated
from oa_rl_core.config.navigation import LAYOUT
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import Pose
from oa_rl_core.jit import entry_point
from oa_rl_core.streams import seed_streams
from oa_rl_core.task.environment import asked_episode
from oa_rl_core.task.navigate.batch import (
    EPISODE,
    REPORTED,
    TRUE,
    begin_episodes,
    build_robot,
    build_simulation,
    step_robots,
)
from oa_rl_core.task.rules import Outcome
from oa_rl_core.worlds.checks import check_world

_LABELS = np.array([outcome.label for outcome in Outcome], object)
_FEWEST_FOR_A_THREAD = 16  # Robots. With fewer, handing over costs more than it saves.


class RobotBatch:
    """Robot i of n plays episodes i, i + n, i + 2n and so on, whatever the number of cores."""

    def __init__(self, task: TaskConfig, count: int) -> None:
        self._simulation = build_simulation(task)
        self.robots = repeated(build_robot(task, self._simulation), count)
        self.observations = np.zeros((count, LAYOUT.size), np.float32)
        self.reports = np.zeros((count, len(REPORTED)))
        cores = len(os.sched_getaffinity(0))
        threads = max(1, min(cores, count // _FEWEST_FOR_A_THREAD))
        edges = np.linspace(0, count, threads + 1).astype(int).tolist()
        self._shares = list(itertools.pairwise(edges))
        self._threads = ThreadPoolExecutor(threads)
        state, ended = (self._simulation, self.robots), self.reports[:, 0] > 0
        self._begin = entry_point(begin_episodes, *state, ended, self.observations)
        outputs = self.observations, self.reports
        self._step = entry_point(
            step_robots, *state, (0, 0), np.zeros((1, 2), np.float32), *outputs
        )

    def reset(self, seed: int, first_episode: int = 0) -> None:
        self.robots.origins[:] = seed_streams(seed)
        self.robots.numbers[:, EPISODE] = first_episode + np.arange(len(self.reports))
        self._begin_episodes(np.ones(len(self.reports), np.bool_))

    def step(self, actions: Any) -> None:
        """Step the robots whose episodes are running, and leave the others as they are."""
        actions = np.ascontiguousarray(actions, np.float32)
        if actions.shape != (len(self.reports), 2) or not np.isfinite(actions).all():
            raise InputError("each robot's action must be two finite numbers, from -1 to 1")
        state, outputs = (self._simulation, self.robots), (self.observations, self.reports)
        own, *others = self._shares
        running = [
            self._threads.submit(self._step, *state, rows, actions, *outputs) for rows in others
        ]
        self._step(*state, own, actions, *outputs)
        for share in running:
            share.result()

    def begin_next_episodes(self, chosen: NDArray[np.bool_]) -> None:
        if chosen.any():
            self.robots.numbers[chosen, EPISODE] += len(chosen)
            self._begin_episodes(chosen)

    def arrays(self) -> dict[str, NDArray[Any]]:
        """All that changes, for a checkpoint."""
        own: dict[str, NDArray[Any]] = {"observations": self.observations, "reports": self.reports}
        return dict(named_arrays(self.robots, "robots")) | own

    def _begin_episodes(self, chosen: NDArray[np.bool_]) -> None:
        self._begin(self._simulation, self.robots, chosen, self.observations)
        self.reports[chosen] = 0


def _task_from(settings: dict[str, Any], render_mode: None) -> TaskConfig:
    if render_mode is not None:
        raise InputError(f"the environment does not render; got render_mode={render_mode!r}")
    task = TaskConfig.parse({"task": "navigate"} | settings)
    check_world(task, settings.get("world"))
    return task


def _spaces() -> tuple[gymnasium.Space[Any], gymnasium.Space[Any]]:
    return gymnasium.spaces.Box(*LAYOUT.bounds()), gymnasium.spaces.Box(-1, 1, (2,), np.float32)


class NavigateVectorEnv(VectorEnv[Singles, Singles, NDArray[Any]]):
    """As Gymnasium's own do, it resets a robot at the step after its episode has ended."""

    metadata: ClassVar[dict[str, Any]] = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # type: ignore[misc]

    def __init__(self, num_envs: int = 1, render_mode: None = None, **settings: Any) -> None:
        self.task, self.num_envs = _task_from(settings, render_mode), num_envs
        self.single_observation_space, self.single_action_space = _spaces()
        self.observation_space, self.action_space = (batch_space(s, num_envs) for s in _spaces())
        self._batch, self._is_reset = RobotBatch(self.task, num_envs), False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Singles, dict[str, Any]]:
        super().reset(seed=seed)
        seed = int(self.np_random.integers(2**63)) if seed is None else seed
        self._batch.reset(seed, asked_episode(options) or 0)
        self._is_reset = True
        return self._batch.observations.copy(), self._info()

    def step(self, actions: Singles) -> tuple[Singles, Any, Any, Any, dict[str, Any]]:
        if not self._is_reset:
            raise gymnasium.error.ResetNeeded("no episode is under way; call reset()")
        batch = self._batch
        had_ended = batch.reports[:, 0] != Outcome.RUNNING
        batch.step(actions)
        batch.begin_next_episodes(had_ended)
        outcomes, rewards = batch.reports[:, 0], batch.reports[:, 1].copy()
        truncated = outcomes == Outcome.TIMEOUT
        terminated = (outcomes != Outcome.RUNNING) & ~truncated
        return batch.observations.copy(), rewards, terminated, truncated, self._info()

    def _info(self) -> dict[str, Any]:
        outcomes, has_it = self._batch.reports[:, 0].astype(int), np.ones(self.num_envs, np.bool_)
        poses = self._batch.robots.poses[:, TRUE].copy()
        return {"outcome": _LABELS[outcomes], "_outcome": has_it, "pose": poses, "_pose": has_it}


class NavigateEnv(gymnasium.Env[Singles, Singles]):
    """Follow a route to its goal. Give settings by name, such as `robot` and `world`.

    An action is the speed and the turn rate as shares of their limits. The gate's rule slows it.
    An episode depends on the seed and its number alone, as in the thesis task.
    """

    def __init__(self, render_mode: None = None, **settings: Any) -> None:
        self.task = _task_from(settings, render_mode)
        self.observation_space, self.action_space = _spaces()
        self._batch, self._seed, self._next_episode = RobotBatch(self.task, 1), -1, 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Singles, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None or self._seed < 0:
            self._seed = int(self.np_random.integers(2**63)) if seed is None else seed
            self._next_episode = 0
        asked = asked_episode(options)
        episode = self._next_episode if asked is None else asked
        self._batch.reset(self._seed, episode)
        self._next_episode = episode + 1
        return self._batch.observations[0].copy(), self._info()

    def step(self, action: Singles) -> tuple[Singles, float, bool, bool, dict[str, Any]]:
        if self._seed < 0 or self._batch.reports[0, 0] != Outcome.RUNNING:
            raise gymnasium.error.ResetNeeded("no episode is under way; call reset()")
        self._batch.step([action])
        outcome, reward = self._batch.reports[0, :2].tolist()
        truncated = outcome == Outcome.TIMEOUT
        terminated = outcome != Outcome.RUNNING and not truncated
        return self._batch.observations[0].copy(), reward, terminated, truncated, self._info()

    def _info(self) -> dict[str, Any]:
        pose = Pose(*self._batch.robots.poses[0, TRUE].tolist())
        return {"outcome": _LABELS[int(self._batch.reports[0, 0])], "pose": pose}
