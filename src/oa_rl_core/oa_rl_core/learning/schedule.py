"""A rate that falls in steps as episodes pass."""

from typing import NamedTuple

from oa_rl_core.config.learning import AlphaSchedule
from oa_rl_core.config.run import RunConfig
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


def build_schedule(settings: AlphaSchedule, config: RunConfig, source_episodes: int) -> Schedule:
    schedule = Schedule(**settings.model_dump())
    if config.copies_source and config.policy_transfer.schedules == "continue":
        return schedule._replace(start=rate_after(schedule, source_episodes))
    return schedule
