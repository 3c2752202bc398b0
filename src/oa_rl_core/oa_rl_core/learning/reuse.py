"""Policy reuse: whether the source or the target policy drives an episode."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oa_rl_core.arrays import Integers
from oa_rl_core.config.run import RunConfig
from oa_rl_core.jit import compiled
from oa_rl_core.streams import Stream, Streams, uniform

TARGET, SOURCE = 0, 1


class Tally(NamedTuple):
    is_on: NDArray[np.bool_]  # One value: whether the source may drive.
    episodes: Integers  # Driven by the target and by the source.
    goals: Integers
    is_boltzmann: bool
    temperature: float

    def changing_arrays(self) -> dict[str, NDArray[Any]]:
        return {"reuse_on": self.is_on, "reuse_episodes": self.episodes, "reuse_goals": self.goals}


def build_tally(config: RunConfig) -> Tally:
    return Tally(
        is_on=np.array([config.reuses_source]),
        episodes=np.zeros(2, np.int64),
        goals=np.zeros(2, np.int64),
        is_boltzmann=config.policy_reuse.rule == "boltzmann",
        temperature=config.policy_reuse.temperature,
    )


@compiled
def _success_rate(tally: Tally, driver: int) -> float:
    """Laplace's estimate: a half before any episode, and never 0, so neither policy is shut out."""
    return float((tally.goals[driver] + 1) / (tally.episodes[driver] + 2))


@compiled
def source_probability(tally: Tally) -> float:
    source, target = _success_rate(tally, SOURCE), _success_rate(tally, TARGET)
    if tally.is_boltzmann:
        return 1 / (1 + math.exp(tally.temperature * (target - source)))  # Miriti's equation 4.29.
    return (source / (source + target)) ** 2  # Equations 4.32 to 4.35.


@compiled
def choose_driver(tally: Tally, streams: Streams) -> int:
    reused = tally.is_on[0] and uniform(streams, Stream.REUSE_CHOICE) < source_probability(tally)
    return SOURCE if reused else TARGET


@compiled
def count_episode(tally: Tally, driver: int, reached_goal: bool) -> None:
    tally.episodes[driver] += 1
    tally.goals[driver] += reached_goal
