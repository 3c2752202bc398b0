"""A rate that falls in steps as episodes pass."""

from typing import NamedTuple

from oa_rl_core.jit import compiled


class Schedule(NamedTuple):
    start: float
    drop: float
    every: int
    floor: float


@compiled
def rate_after(schedule: Schedule, episodes: int) -> float:
    """A rate that starts below its floor stays where it starts."""
    fallen = schedule.start - schedule.drop * (episodes // schedule.every)
    return max(fallen, min(schedule.floor, schedule.start))
