"""Load any policy, and act with it on the observations of its Gymnasium environment."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from oa_rl_core.config.navigation import LAYOUT
from oa_rl_core.errors import InputError
from oa_rl_core.learning.mean_action import MeanAction
from oa_rl_core.learning.policy import Policy, load_policy


class Actor:
    """Follows a policy greedily. `policy` is a file, a run's folder or a shipped policy's name."""

    def __init__(self, policy: str | Path | Policy) -> None:
        self.policy = policy if isinstance(policy, Policy) else load_policy(policy)
        self.task = self.policy.task
        self.layout = LAYOUT if self.task.navigates else self.task.perception.layout
        if self.task.navigates:
            self._mean_action = MeanAction(self.policy)
        else:
            from oa_rl_core.abstraction.rules import greedy_in_own_task  # noqa: PLC0415  Torch.

            self._agent = greedy_in_own_task(self.policy)

    def reset(self) -> None:
        """Begin an episode. It matters only to a policy that remembers earlier observations."""
        if not self.task.navigates:
            self._agent.abandon_episode()

    def act(self, observation: ArrayLike) -> Any:
        """Return a row of the table of actions; or for a navigator, two shares from -1 to 1."""
        state = np.array(observation, np.float32)
        if state.shape != (self.layout.size,):
            raise InputError(
                f"an observation must have {self.layout.size} values; got shape {state.shape}"
            )
        if not np.isfinite(state).all():
            raise InputError("an observation's values must be finite")
        if self.task.navigates:
            return np.array(self._mean_action(state), np.float32).clip(-1, 1)
        if self.policy.kind == "sarsa":
            self.reset()  # It has no memory, but it refuses more steps than an episode has.
        return self._agent.act(state)
