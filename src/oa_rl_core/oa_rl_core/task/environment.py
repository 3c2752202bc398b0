"""The task as a Gymnasium environment, over the embedded simulator or any other."""

import functools
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np

from oa_rl_core.arrays import Doubles, Pixels, Singles
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import Pose, frame_at
from oa_rl_core.jit import entry_point
from oa_rl_core.perception import count_goal_pixels, goal_strip, sector_ranges
from oa_rl_core.perception.goal import bearing_strip
from oa_rl_core.perception.state import AT_REST, build_state
from oa_rl_core.simulation.interface import Episode, Readings, Simulator
from oa_rl_core.simulation.laser import Beams, build_beams, scan
from oa_rl_core.task.compiled_step import begin_episode, build_simulation
from oa_rl_core.task.controller import Command, Step
from oa_rl_core.task.measures import measure, take_measured_action
from oa_rl_core.task.physics import EpisodeSetup
from oa_rl_core.task.rules import Outcome, outcome_and_reward
from oa_rl_core.task.top_view import RENDER_MODES, Moment, checked_render_mode, draw_top_view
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


def task_of(name: str, task: TaskConfig | str | None, settings: dict[str, Any]) -> TaskConfig:
    """An environment's checked task, from a whole one, from settings, or from both."""
    given = task.task if isinstance(task, TaskConfig) else task or name
    if given != name:
        raise InputError(
            f"task: this environment is for {name}; got {given}. "
            "OaRl-v0 is for thesis, and Navigate-v0 for navigate"
        )
    if isinstance(task, TaskConfig):
        parsed = task.with_changes(**settings)
    else:
        parsed = TaskConfig.parse({"task": name} | settings)
    check_world(parsed, settings.get("world"))
    return parsed


def beam_angles(beams: Beams) -> Doubles:
    return np.asarray(beams.angle_min + np.arange(len(beams.bins)) / beams.per_radian)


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
    episode and a time-out truncates it. `info` holds the `outcome`, the true `pose`, the `goal`,
    the `route_length`, which is straight in this task, the `clearance`, and on request the `scan`.

    An episode depends on the seed and its number alone. Numbers count from 0 after a seed, and
    `reset(options={"episode": n})` goes to any.
    """

    metadata: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 2}  # noqa: RUF012

    def __init__(
        self,
        task: TaskConfig | None = None,
        simulator: Simulator | None = None,
        render_mode: str | None = None,
        include_scan: bool = False,
        **settings: Any,
    ) -> None:
        self.render_mode, self._includes_scan = checked_render_mode(render_mode), include_scan
        self.task = task_of("thesis", task, settings)
        self.metadata = self.metadata | {"render_fps": 1 / self.task.period}
        self._simulator, self._beams = simulator, build_beams(self.task.robot.laser)
        self.scan_angles = beam_angles(self._beams)
        self._setup, self._simulation = EpisodeSetup(self.task, 0), build_simulation(self.task)
        self._robot, self._sampler = self._setup.robot, self._setup.sampler
        self._state_size = self.task.perception.state_size
        self._action_count = len(self.task.actions)
        self._next: Episode | None = None
        self._start = self._pose = Pose(0.0, 0.0, 0.0)
        self._goal = 0.0, 0.0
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
            self._pose, self._ranges = readings.pose, readings.ranges
            state = perceive(self.task, readings, AT_REST, self._sampler.goal)
        else:
            state = np.empty(self._state_size, np.float32)
            self._pose = self._begin_episode(
                self._simulation, self._robot, self._sampler, episode.number, state
            )
        self._start, self._goal = self._pose, tuple(self._sampler.goal.tolist())
        distance, gap = self._measure(self._robot.scene, self._setup.physics.footprint, self._pose)
        return state, self._info(_RUNNING, distance, gap)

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
            distance, gap = self._measure(robot.scene, simulation.physics.footprint, pose)
            self._ranges = readings.ranges
        else:
            state, streams = np.empty(self._state_size, np.float32), self._sampler.streams
            place, outcome, reward, distance, gap = self._take_action(
                simulation, robot, self._pose, index, steps, streams, state
            )
            pose = tuple.__new__(Pose, place)  # Twice as quick as `Pose(*place)`.
        has_ended, timed_out = outcome != _RUNNING, outcome == _TIMEOUT
        self._pose, self._steps = pose, None if has_ended else steps
        info = self._info(outcome, distance, gap)
        return state, reward, has_ended and not timed_out, timed_out, info

    def render(self) -> Pixels | None:
        if not self.render_mode:
            return None
        if not self._next:
            raise gymnasium.error.ResetNeeded("there is nothing to render; call reset()")
        robot = self._setup.physics.footprint, self._start, self._pose, self._beams, self._scan()
        goal = self._goal, self.task.world.goal.radius, self.task.rules.goal_distance
        return draw_top_view(Moment(self._robot.scene, *robot, *goal))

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
        entry_points = "_begin_episode", "_take_action", "_measure"
        return {k: v for k, v in vars(self).items() if k not in entry_points}

    def _info(self, outcome: int, distance: float, gap: float) -> dict[str, Any]:
        info = {
            "outcome": _LABELS[outcome],
            "pose": self._pose,
            "goal": self._goal,
            "route_length": distance,
            "clearance": gap,
        }
        if self._includes_scan:
            info["scan"] = self._scan()
        return info

    def _scan(self) -> Singles:
        """The scan that the state was made from. It draws no random numbers."""
        if self._simulator:
            return self._ranges.copy()
        if self._beams.noise:
            return self._simulation.sensors.ranges.copy()
        # Without noise, the compiled step scans straight into the sectors.
        ranges = np.full(len(self._beams.bins), np.inf, np.float32)
        scan(self._robot.scene, self._beams, frame_at(self._pose), ranges)
        return ranges

    @functools.cached_property
    def _measure(self) -> Callable[..., tuple[float, float]]:
        return entry_point(measure, self._robot.scene, self._setup.physics.footprint, self._pose)

    @functools.cached_property
    def _begin_episode(self) -> Callable[..., Pose]:
        state = np.zeros(1, np.float32)
        return entry_point(begin_episode, self._simulation, self._robot, self._sampler, 0, state)

    @functools.cached_property
    def _take_action(self) -> Callable[..., tuple[tuple[float, ...], int, float, float, float]]:
        streams, state = self._sampler.streams, np.zeros(1, np.float32)
        return entry_point(
            take_measured_action, self._simulation, self._robot, self._pose, 0, 0, streams, state
        )
