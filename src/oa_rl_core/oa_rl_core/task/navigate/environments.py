"""The navigate task as Gymnasium environments: a compiled batch on all cores, and a single one."""

import functools
import itertools
import math
import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from oa_rl_core.arrays import Pixels, Singles
from oa_rl_core.batches import named_arrays, repeated
from oa_rl_core.compile_cache import announce_compiling
from oa_rl_core.config.navigation import LAYOUT, PERIOD
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import Pose
from oa_rl_core.jit import entry_point, uncompiled
from oa_rl_core.planning.route import CELL, follow_route
from oa_rl_core.streams import seed_streams
from oa_rl_core.task.environment import asked_episode, beam_angles, task_of
from oa_rl_core.task.navigate.batch import (
    EPISODE,
    GOAL,
    REPORTED,
    START,
    TRUE,
    begin_episodes,
    build_robot,
    build_simulation,
    step_robots,
)
from oa_rl_core.task.navigate.measures import MEASURED, measure_robots
from oa_rl_core.task.rules import Outcome
from oa_rl_core.task.top_view import RENDER_MODES, Moment, checked_render_mode, draw_top_view
from oa_rl_core.worlds.route_pool import routes_of, scene_of

_LABELS = np.array([outcome.label for outcome in Outcome], object)
_FEWEST_FOR_A_THREAD = 16  # Robots. With fewer, handing over costs more than it saves.
_RUNNING, _TIMEOUT = Outcome.RUNNING.value, Outcome.TIMEOUT.value  # NumPy is slow with an enum.
_METADATA = {"render_modes": RENDER_MODES, "render_fps": round(1 / PERIOD)}


class RobotBatch:
    """Robot i of n plays episodes i, i + n, i + 2n and so on, whatever the number of cores."""

    def __init__(self, task: TaskConfig, count: int) -> None:
        announce_compiling()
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
        own, *others = self._shares
        running = [self._threads.submit(self._step_rows, rows, actions) for rows in others]
        self._step_rows(own, actions)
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

    def _step_rows(self, rows: tuple[int, int], actions: Singles) -> None:
        self._step(self._simulation, self.robots, rows, actions, self.observations, self.reports)

    def _begin_episodes(self, chosen: NDArray[np.bool_]) -> None:
        self._begin(self._simulation, self.robots, chosen, self.observations)
        self.reports[chosen] = 0


class _WatchedBatch(RobotBatch):
    """A batch that also gives what Gymnasium's users look at: measures, scans and pictures."""

    def __init__(self, task: TaskConfig, count: int) -> None:
        super().__init__(task, count)
        simulation, robots = self._simulation, self.robots
        self.scan_angles = beam_angles(simulation.beams)
        self.measures = np.zeros((count, len(MEASURED)))
        given = simulation.pool, simulation.footprint, robots.numbers, robots.poses, robots.crowd
        measure = entry_point(measure_robots, *given, self.measures, (0, 0))
        self._measure = functools.partial(measure, *given, self.measures)

    def scans(self) -> Singles:
        """A dropped beam reads 0, since NaN would spread through a network or a reward."""
        return np.where(np.isnan(self.robots.ranges), np.float32(0), self.robots.ranges)

    def picture(self, row: int) -> Pixels:
        simulation, robots = self._simulation, self.robots
        pool, goal = simulation.pool, int(robots.numbers[row, GOAL])
        start, pose = (Pose(*robots.poses[row, which].tolist()) for which in (START, TRUE))
        goal_x, goal_y, length, _ = self.measures[row].tolist()
        along = np.arange(0, length + CELL, CELL)
        route = np.full((len(along), 2), pose[:2])  # It stays a point if there is no route.
        follow_route(uncompiled(routes_of)(pool, goal), pose.x, pose.y, along, route, math.inf)
        moment = Moment(
            scene=uncompiled(scene_of)(pool, goal),
            footprint=simulation.footprint,
            start=start,
            pose=pose,
            beams=simulation.beams,
            ranges=robots.ranges[row],
            goal=(goal_x, goal_y),
            goal_radius=0.0,
            arrival_radius=simulation.goal_within or simulation.pilot.tolerance,
            route=route,
            moving=robots.crowd.circles[row, : robots.crowd.members[row, 0, 1]],
        )
        return draw_top_view(moment)

    def _step_rows(self, rows: tuple[int, int], actions: Singles) -> None:
        super()._step_rows(rows, actions)
        self._measure(rows)

    def _begin_episodes(self, chosen: NDArray[np.bool_]) -> None:
        super()._begin_episodes(chosen)
        for row in np.flatnonzero(chosen).tolist():
            self._measure((row, row + 1))


def _spaces() -> tuple[gymnasium.Space[Any], gymnasium.Space[Any]]:
    return gymnasium.spaces.Box(*LAYOUT.bounds()), gymnasium.spaces.Box(-1, 1, (2,), np.float32)


class NavigateVectorEnv(VectorEnv[Singles, Singles, NDArray[Any]]):
    """As Gymnasium's own do, it resets a robot at the step after its episode has ended."""

    metadata: ClassVar[dict[str, Any]] = _METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}  # type: ignore[misc]

    def __init__(
        self,
        num_envs: int = 1,
        render_mode: str | None = None,
        include_scan: bool = False,
        task: TaskConfig | None = None,
        **settings: Any,
    ) -> None:
        self.render_mode, self._includes_scan = checked_render_mode(render_mode), include_scan
        self.task, self.num_envs = task_of("navigate", task, settings), num_envs
        self.single_observation_space, self.single_action_space = _spaces()
        self.observation_space, self.action_space = (batch_space(s, num_envs) for s in _spaces())
        self._batch, self._is_reset = _WatchedBatch(self.task, num_envs), False
        self.scan_angles = self._batch.scan_angles

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Singles, dict[str, Any]]:
        """With `options={"reset_mask": flags}`, only those robots begin their next episodes."""
        super().reset(seed=seed)
        if options and "reset_mask" in options:
            chosen = np.array(options["reset_mask"], np.bool_)
            if chosen.shape != (self.num_envs,):
                raise InputError(f"reset_mask: give a flag for each of {self.num_envs} robots")
            if not self._is_reset or seed is not None or "episode" in options:
                raise InputError("reset_mask: use it after a whole reset, with no seed or episode")
            self._batch.begin_next_episodes(chosen)
        else:
            seed = int(self.np_random.integers(2**63)) if seed is None else seed
            self._batch.reset(seed, asked_episode(options) or 0)
            self._is_reset = True
        return self._batch.observations.copy(), self._info()

    def step(self, actions: Singles) -> tuple[Singles, Any, Any, Any, dict[str, Any]]:
        if not self._is_reset:
            raise gymnasium.error.ResetNeeded("no episode is under way; call reset()")
        batch = self._batch
        had_ended = batch.reports[:, 0] != _RUNNING
        batch.step(actions)
        batch.begin_next_episodes(had_ended)
        outcomes, rewards = batch.reports[:, 0], batch.reports[:, 1].copy()
        truncated = outcomes == _TIMEOUT
        terminated = (outcomes != _RUNNING) & ~truncated
        return batch.observations.copy(), rewards, terminated, truncated, self._info()

    def render(self) -> tuple[Any, ...] | None:
        """A picture for each robot."""
        if not self.render_mode:
            return None
        if not self._is_reset:
            raise gymnasium.error.ResetNeeded("there is nothing to render; call reset()")
        return tuple(map(self._batch.picture, range(self.num_envs)))

    def _info(self) -> dict[str, Any]:
        batch, has_it = self._batch, np.ones(self.num_envs, np.bool_)
        info = {
            "outcome": _LABELS[batch.reports[:, 0].astype(int)],
            "pose": batch.robots.poses[:, TRUE].copy(),
            "goal": batch.measures[:, :2].copy(),
            "route_length": batch.measures[:, 2].copy(),
            "clearance": batch.measures[:, 3].copy(),
        }
        if self._includes_scan:
            info["scan"] = batch.scans()
        return info | {f"_{key}": has_it for key in info}


class NavigateEnv(gymnasium.Env[Singles, Singles]):
    """Follow a route to its goal. Give settings by name, such as `robot` and `world`.

    An action is the speed and the turn rate as shares of their limits. The gate's rule slows it.
    An episode depends on the seed and its number alone, as in the thesis task.
    """

    metadata = _METADATA

    def __init__(
        self,
        render_mode: str | None = None,
        include_scan: bool = False,
        task: TaskConfig | None = None,
        **settings: Any,
    ) -> None:
        self.render_mode, self._includes_scan = checked_render_mode(render_mode), include_scan
        self.task = task_of("navigate", task, settings)
        self.observation_space, self.action_space = _spaces()
        self._batch, self._seed, self._next_episode = _WatchedBatch(self.task, 1), -1, 0
        self.scan_angles = self._batch.scan_angles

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
        if self._seed < 0 or self._batch.reports[0, 0] != _RUNNING:
            raise gymnasium.error.ResetNeeded("no episode is under way; call reset()")
        self._batch.step([action])
        outcome, reward = self._batch.reports[0, :2].tolist()
        truncated = outcome == _TIMEOUT
        terminated = outcome != _RUNNING and not truncated
        return self._batch.observations[0].copy(), reward, terminated, truncated, self._info()

    def render(self) -> Pixels | None:
        if not self.render_mode:
            return None
        if self._seed < 0:
            raise gymnasium.error.ResetNeeded("there is nothing to render; call reset()")
        return self._batch.picture(0)

    def _info(self) -> dict[str, Any]:
        batch = self._batch
        goal_x, goal_y, length, gap = batch.measures[0].tolist()
        info = {
            "outcome": _LABELS[int(batch.reports[0, 0])],
            "pose": Pose(*batch.robots.poses[0, TRUE].tolist()),
            "goal": (goal_x, goal_y),
            "route_length": length,
            "clearance": gap,
        }
        if self._includes_scan:
            info["scan"] = batch.scans()[0]
        return info
