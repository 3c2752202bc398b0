"""The task as a Gymnasium environment, over the embedded simulator or any other."""

import functools
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np

from oa_rl_core.arrays import Doubles, Singles
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import Pose
from oa_rl_core.jit import entry_point
from oa_rl_core.perception import count_goal_pixels, goal_strip, sector_ranges
from oa_rl_core.perception.goal import bearing_strip
from oa_rl_core.perception.state import AT_REST, build_state
from oa_rl_core.simulation.interface import Episode, Readings, Simulator
from oa_rl_core.task.compiled_step import begin_episode, build_simulation, take_action
from oa_rl_core.task.controller import Command, Step
from oa_rl_core.task.physics import EpisodeSetup
from oa_rl_core.task.rules import Outcome, outcome_and_reward
from oa_rl_core.worlds.checks import check_world

_OUTCOMES = {outcome.label: outcome for outcome in Outcome}
_LABELS = tuple(_OUTCOMES)
_RUNNING, _TIMEOUT = Outcome.RUNNING.value, Outcome.TIMEOUT.value
_LAST_EPISODE = 2**32 - 1


def asked_episode(options: dict[str, Any] | None) -> int | None:
    episode = (options or {}).get("episode")
    if episode is None:
        return None
    if not (isinstance(episode, int | np.integer) and 0 <= episode <= _LAST_EPISODE):
        raise InputError(f"episode must be a whole number, 0 to {_LAST_EPISODE}; got {episode!r}")
    return int(episode)


def perceive(
    task: TaskConfig, readings: Readings, powers: tuple[float, float], goal: Doubles | None = None
) -> Singles:
    """The state, from a full scan and an image; or with odometry, from the episode's `goal`."""
    laser, perception = task.robot.laser, task.perception
    scan = readings.ranges, laser.angle_min, laser.angle_increment, laser.range_min, laser.range_max
    sectors = sector_ranges(*scan, sectors=perception.sectors, max_range=perception.max_range)
    if perception.uses_odometry:
        goal = np.array(task.world.goal.at, np.float64).reshape(2) if goal is None else goal
        strip = bearing_strip(readings.pose, goal, perception.strips)
    else:
        colours = perception.goal_hsv_low, perception.goal_hsv_high
        counts = count_goal_pixels(readings.image, *colours)
        strip = goal_strip(counts, perception.strips, perception.min_goal_pixels)
    return build_state(perception, sectors, strip, powers)


class OaRlEnv(gymnasium.Env[Singles, np.int64]):
    """Reach the goal past the obstacles.

    Give a whole `task`, or its settings by name (`actions=6`, `world="room.yaml"`). Without a
    `simulator`, steps run in compiled code on the embedded one. A goal or a collision terminates an
    episode and a time-out truncates it; `info` holds the `outcome` and the true `pose`.

    An episode depends on the seed and its number alone. Numbers count from 0 after a seed, and
    `reset(options={"episode": n})` goes to any.
    """

    def __init__(
        self,
        task: TaskConfig | None = None,
        simulator: Simulator | None = None,
        render_mode: None = None,
        **settings: Any,
    ) -> None:
        if render_mode is not None:
            raise InputError(f"the environment does not render; got render_mode={render_mode!r}")
        self.task = task.with_changes(**settings) if task else TaskConfig.parse(settings)
        check_world(self.task, settings.get("world"))
        self._simulator = simulator
        self._setup, self._simulation = EpisodeSetup(self.task, 0), build_simulation(self.task)
        self._robot, self._sampler = self._setup.robot, self._setup.sampler
        self._state_size = self.task.perception.state_size
        self._action_count = len(self.task.actions)
        self._next: Episode | None = None
        self._pose = Pose(0.0, 0.0, 0.0)
        self._steps: int | None = None  # None between episodes.

        self.observation_space = gymnasium.spaces.Box(*self.task.perception.layout.bounds())
        self.action_space = gymnasium.spaces.Discrete(len(self.task.actions))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Singles, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None or self._next is None:
            seed = int(self.np_random.integers(2**63)) if seed is None else seed
            self._next = Episode(seed, 0)
            self._setup.use_seed(seed)
        asked = asked_episode(options)
        episode = self._next if asked is None else Episode(self._next.seed, asked)
        self._next, self._steps = Episode(episode.seed, episode.number + 1), 0
        if self._simulator:
            readings = self._simulator.reset(self._setup.begin_episode(episode), episode)
            self._pose = readings.pose
            state = perceive(self.task, readings, AT_REST, self._sampler.goal)
        else:
            state = np.empty(self._state_size, np.float32)
            self._pose = self._begin_episode(
                self._simulation, self._robot, self._sampler, episode.number, state
            )
        return state, {"outcome": _LABELS[_RUNNING], "pose": self._pose}

    def step(self, action: int | np.int64) -> tuple[Singles, float, bool, bool, dict[str, Any]]:
        if self._steps is None:
            raise gymnasium.error.ResetNeeded("no episode is under way; call reset()")
        index, steps = int(action), self._steps + 1
        if index != action or not 0 <= index < self._action_count:
            raise InputError(f"action must be 0 to {self._action_count - 1}; got {action}")
        simulation, robot = self._simulation, self._robot
        if self._simulator:
            powers = self.task.actions[index]
            readings = self._simulator.step(*self.task.robot.velocity(*powers))
            pose, state = readings.pose, perceive(self.task, readings, powers, self._sampler.goal)
            rules = simulation.rules
            outcome, reward = outcome_and_reward(rules, robot.scene, pose, readings.bumped, steps)
        else:
            state, streams = np.empty(self._state_size, np.float32), self._sampler.streams
            pose, outcome, reward = self._take_action(
                simulation, robot, self._pose, index, steps, streams, state
            )
        has_ended, timed_out = outcome != _RUNNING, outcome == _TIMEOUT
        self._pose, self._steps = pose, None if has_ended else steps
        info = {"outcome": _LABELS[outcome], "pose": pose}
        return state, reward, has_ended and not timed_out, timed_out, info

    def begin_episode(self, episode: Episode) -> Step:
        is_new_seed = not self._next or self._next.seed != episode.seed
        seed, options = episode.seed if is_new_seed else None, {"episode": episode.number}
        return Step(self.reset(seed=seed, options=options)[0], self._pose)

    def advance(self, command: Command) -> Step:
        state, reward, _, _, info = self.step(command.action)
        return Step(state, self._pose, reward, _OUTCOMES[info["outcome"]], command)

    def close(self) -> None:
        if self._simulator:
            self._simulator.close()

    def __getstate__(self) -> dict[str, Any]:
        """Entry points cannot be pickled, and are found again when needed."""
        return {k: v for k, v in vars(self).items() if k not in ("_begin_episode", "_take_action")}

    @functools.cached_property
    def _begin_episode(self) -> Callable[..., Pose]:
        state = np.zeros(1, np.float32)
        return entry_point(begin_episode, self._simulation, self._robot, self._sampler, 0, state)

    @functools.cached_property
    def _take_action(self) -> Callable[..., tuple[Pose, int, float]]:
        streams, state = self._sampler.streams, np.zeros(1, np.float32)
        return entry_point(
            take_action, self._simulation, self._robot, self._pose, 0, 0, streams, state
        )
