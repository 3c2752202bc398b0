"""The layout of the state vector."""

import numpy as np

from oa_rl_core.arrays import Singles
from oa_rl_core.jit import compiled


@compiled
def fill_state(
    state: Singles, sectors: Singles, max_range: float, strip: int, powers: tuple[float, float]
) -> None:
    """Write the sectors over `max_range`, a 1 for the goal's strip, and the two wheel powers."""
    for sector in range(len(sectors)):
        state[sector] = sectors[sector] / np.float32(max_range)
    strips = state[len(sectors) : -2]
    for index in range(len(strips)):
        strips[index] = index == strip
    state[-2], state[-1] = powers
