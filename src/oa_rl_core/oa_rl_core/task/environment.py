"""The task as a Gymnasium environment, over the embedded simulator or any other."""

from typing import Any

import gymnasium
import numpy as np

from oa_rl_core.arrays import Singles
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import Pose
from oa_rl_core.perception import count_goal_pixels, fill_state, goal_strip, sector_ranges
from oa_rl_core.simulation.interface import Readings, Simulator
from oa_rl_core.streams import Streams, seed_streams
from oa_rl_core.task.arena import AT_REST, build_arena, place, take_action
from oa_rl_core.task.rules import Outcome, draw_start, judge

_LABELS = tuple(outcome.label for outcome in Outcome)


def perceive(task: TaskConfig, readings: Readings, powers: tuple[float, float]) -> Singles:
    """The state, from a full scan and an image."""
    laser, perception = task.robot.laser, task.perception
    sectors = sector_ranges(
        readings.ranges,
        laser.angle_min,
        laser.angle_increment,
        laser.range_min,
        laser.range_max,
        sectors=perception.sectors,
        max_range=perception.max_range,
    )
    counts = count_goal_pixels(readings.image, perception.goal_hsv_low, perception.goal_hsv_high)
    strip = goal_strip(counts, perception.strips, perception.min_goal_pixels)
    state = np.empty(perception.state_size, np.float32)
    fill_state(state, sectors, perception.max_range, strip, powers)
    return state


class OaRlEnv(gymnasium.Env[Singles, np.int64]):
    """Reach the goal past the obstacles.

    Give a whole `task`, or its settings by name (`actions=6`, `world="room.yaml"`). Without a
    `simulator`, steps run in compiled code on the embedded one. A goal or a collision terminates an
    episode and a time-out truncates it; `info` holds the `outcome` and the true `pose`.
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
        self._simulator = simulator
        self._arena = build_arena(self.task)
        self._state_size = self.task.perception.state_size
        self._streams: Streams | None = None
        self._pose = Pose(0.0, 0.0, 0.0)
        self._steps: int | None = None  # None between episodes.

        low = np.zeros(self._state_size, np.float32)
        low[-2:] = -1
        self.observation_space = gymnasium.spaces.Box(low, np.ones_like(low))
        self.action_space = gymnasium.spaces.Discrete(len(self.task.actions))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Singles, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None or self._streams is None:
            seed = int(self.np_random.integers(2**63)) if seed is None else seed
            self._streams = seed_streams(seed)
        self._pose, self._steps = draw_start(self._arena.referee, self._streams), 0
        if self._simulator:
            readings = self._simulator.reset(self._pose)
            self._pose, state = readings.pose, perceive(self.task, readings, AT_REST)
        else:
            state = np.empty(self._state_size, np.float32)
            place(self._arena, self._pose, self._streams, state)
        return state, {"outcome": _LABELS[Outcome.RUNNING], "pose": self._pose}

    def step(self, action: int | np.int64) -> tuple[Singles, float, bool, bool, dict[str, Any]]:
        if self._steps is None or self._streams is None:
            raise gymnasium.error.ResetNeeded("no episode is under way; call reset()")
        index, steps = int(action), self._steps + 1
        if index != action or not 0 <= index < len(self.task.actions):
            raise InputError(f"action must be 0 to {len(self.task.actions) - 1}; got {action}")
        if self._simulator:
            powers = self.task.actions[index]
            readings = self._simulator.step(*self.task.robot.velocity(*powers))
            pose, state = readings.pose, perceive(self.task, readings, powers)
            outcome, reward = judge(self._arena.referee, pose, readings.bumped, steps)
        else:
            state = np.empty(self._state_size, np.float32)
            pose, outcome, reward = take_action(
                self._arena, self._pose, index, steps, self._streams, state
            )
        has_ended, timed_out = outcome != Outcome.RUNNING, outcome == Outcome.TIMEOUT
        self._pose, self._steps = pose, None if has_ended else steps
        info = {"outcome": _LABELS[outcome], "pose": pose}
        return state, reward, has_ended and not timed_out, timed_out, info

    def close(self) -> None:
        if self._simulator:
            self._simulator.close()
