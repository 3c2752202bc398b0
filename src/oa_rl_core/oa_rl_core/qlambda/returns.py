"""Peng and Williams's Q(lambda) returns."""

from oa_rl_core.arrays import Singles
from oa_rl_core.jit import compiled
from oa_rl_core.qlambda.store import CUT_SHORT, TERMINAL, Steps


@compiled
def fill_returns(
    steps: Steps, next_values: Singles, gamma: float, trace_decay: float, returns: Singles
) -> None:
    """G = r + gamma * ((1 - lambda) * V(s') + lambda * G'), from the last step back."""
    later = 0.0
    for row in range(len(returns) - 1, -1, -1):
        if steps.endings[row] == TERMINAL:
            later = 0.0
        elif steps.endings[row] == CUT_SHORT:
            later = next_values[row]
        else:
            later = (1 - trace_decay) * next_values[row] + trace_decay * later
        later = steps.rewards[row] + gamma * later
        returns[row] = later
