"""Policy reuse: choose whether the source or the target policy acts in an episode."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oa_rl_core.arrays import Integers
from oa_rl_core.config.run import RunConfig
from oa_rl_core.jit import compiled
from oa_rl_core.streams import Stream, Streams, uniform

TARGET, SOURCE = 0, 1


class ReuseStatistics(NamedTuple):
    is_on: NDArray[np.bool_]  # One value: whether the source may act.
    episodes: Integers  # How many the target and the source have each acted in.
    goals: Integers
    is_boltzmann: bool
    temperature: float

    def changing_arrays(self) -> dict[str, NDArray[Any]]:
        return {"reuse_on": self.is_on, "reuse_episodes": self.episodes, "reuse_goals": self.goals}


def build_reuse(config: RunConfig) -> ReuseStatistics:
    return ReuseStatistics(
        is_on=np.array([config.reuses_source]),
        episodes=np.zeros(2, np.int64),
        goals=np.zeros(2, np.int64),
        is_boltzmann=config.policy_reuse.rule == "boltzmann",
        temperature=config.policy_reuse.temperature,
    )


@compiled
def _success_rate(reuse: ReuseStatistics, acting: int) -> float:
    """Laplace's estimate: a half before any episode, and never 0, so neither policy is shut out."""
    return float((reuse.goals[acting] + 1) / (reuse.episodes[acting] + 2))


@compiled
def source_probability(reuse: ReuseStatistics) -> float:
    source, target = _success_rate(reuse, SOURCE), _success_rate(reuse, TARGET)
    if reuse.is_boltzmann:
        return 1 / (1 + math.exp(reuse.temperature * (target - source)))  # Miriti's equation 4.29.
    return (source / (source + target)) ** 2  # Equations 4.32 to 4.35.


@compiled
def choose_acting_policy(reuse: ReuseStatistics, streams: Streams) -> int:
    reused = reuse.is_on[0] and uniform(streams, Stream.REUSE_CHOICE) < source_probability(reuse)
    return SOURCE if reused else TARGET


@compiled
def count_episode(reuse: ReuseStatistics, acting: int, reached_goal: bool) -> None:
    reuse.episodes[acting] += 1
    reuse.goals[acting] += reached_goal
