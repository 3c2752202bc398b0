"""The maze as a Gymnasium environment."""

from typing import Any, ClassVar

import gymnasium
import numpy as np

from oa_rl_core.arrays import Pixels, Singles
from oa_rl_core.errors import InputError
from oa_rl_core.maze.camera import VIEW_SIZE, paint
from oa_rl_core.maze.layouts import ACTIONS, AT_GOAL, MAX_STEPS, build_maze, move


class MazeEnv(gymnasium.Env[Singles, np.int64]):
    """Step forward, turn left or turn right, until on the goal's cell.

    Episodes start at a random pose, or always at the pose numbered `start`. `info` holds the
    view's number as `state`, for a table. On arrival, the view stays that of the last step.
    """

    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["rgb_array"], "render_fps": 4}  # type: ignore[misc]

    def __init__(
        self, layout: str = "a", start: int | None = None, render_mode: str | None = None
    ) -> None:
        self.maze = build_maze(layout)
        if start is not None and start not in range(len(self.maze.poses)):
            raise InputError(f"start must be 0 to {len(self.maze.poses) - 1}; got {start!r}")
        if render_mode not in (None, "rgb_array"):
            raise InputError(f"render_mode must be rgb_array; got {render_mode!r}")
        self.render_mode, self._start = render_mode, start
        self._pose = 0
        self._steps: int | None = None  # None between episodes.
        self.observation_space = gymnasium.spaces.Box(0, 1, (VIEW_SIZE,), np.float32)
        self.action_space = gymnasium.spaces.Discrete(len(ACTIONS))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Singles, dict[str, Any]]:
        super().reset(seed=seed)
        sampled = self.np_random.integers(len(self.maze.poses))
        self._pose, self._steps = int(sampled if self._start is None else self._start), 0
        return self._view(), self._info()

    def step(self, action: int | np.int64) -> tuple[Singles, float, bool, bool, dict[str, Any]]:
        if self._steps is None:
            raise gymnasium.error.ResetNeeded("no episode is under way; call reset()")
        if action not in range(len(ACTIONS)):
            raise InputError(f"action must be 0 to {len(ACTIONS) - 1}; got {action!r}")
        pose, reward = move(self.maze, self._pose, int(action))
        arrived = pose == AT_GOAL
        timed_out = not arrived and self._steps + 1 == MAX_STEPS
        self._pose = self._pose if arrived else pose
        self._steps = None if arrived or timed_out else self._steps + 1
        return self._view(), reward, arrived, timed_out, self._info()

    def render(self) -> Pixels | None:
        return paint(self._view()) if self.render_mode else None

    def _view(self) -> Singles:
        return np.array(self.maze.views[self.maze.state_of[self._pose]])

    def _info(self) -> dict[str, Any]:
        return {"state": int(self.maze.state_of[self._pose]), "pose": self._pose}
