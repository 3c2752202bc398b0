"""What an episode has shown so far: the state, and fading averages of the states before it.

A state holds neither the robot's true speed nor where the goal went out of view; these do.
"""

import numpy as np

from oa_rl_core.arrays import Singles


class Recall:
    def __init__(self, decays: Singles) -> None:
        self._decays = np.append(np.float32(0), decays)[:, None]
        self._rows: Singles | None = None

    def after(self, state: Singles) -> Singles:
        """The rows that `state` would make: itself, and then one average for each decay."""
        if len(self._decays) == 1:
            return np.array(state, np.float32, ndmin=2)
        earlier = state if self._rows is None else self._rows
        return np.asarray(self._decays * earlier + (1 - self._decays) * state, np.float32)

    def take_in(self, state: Singles) -> Singles:
        self._rows = self.after(state)
        return self._rows

    def clear(self) -> None:
        self._rows = None
