"""Policy reuse: whether the source or the target policy drives an episode."""

import math
from typing import NamedTuple

from oa_rl_core.arrays import Integers
from oa_rl_core.jit import compiled
from oa_rl_core.learning.forward import Network

TARGET, SOURCE = 0, 1


class Reuse(NamedTuple):
    is_on: bool
    source: Network
    target_actions: Integers  # The target's action for each of the source's.
    episodes: Integers  # Driven by the target and by the source.
    goals: Integers
    is_boltzmann: bool
    temperature: float


@compiled
def _success_rate(reuse: Reuse, driver: int) -> float:
    """Laplace's estimate: a half before any episode, and never 0, so neither policy is shut out."""
    return float((reuse.goals[driver] + 1) / (reuse.episodes[driver] + 2))


@compiled
def source_probability(reuse: Reuse) -> float:
    source, target = _success_rate(reuse, SOURCE), _success_rate(reuse, TARGET)
    if reuse.is_boltzmann:
        return 1 / (1 + math.exp(reuse.temperature * (target - source)))  # Miriti's equation 4.29.
    return (source / (source + target)) ** 2  # Equations 4.32 to 4.35.
