"""The settings of policy abstraction."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from oa_rl_core.config.settings import AnyCase, Fraction, Settings, Whole

HalfLife = Annotated[float, Field(ge=1, le=10**9)]  # The half-life of guidance, in episodes.


class AbstractionSettings(Settings):
    """How rules are extracted from a policy, and how they guide a learner."""

    prototypes: Whole = Field(24, ge=2, le=200)
    rounds: Whole = Field(30, ge=1, le=1000)
    lessons: Whole = Field(500, ge=0, le=100_000)  # Updates per episode, at full trust.
    half_life: HalfLife = 400.0


class TableSettings(Settings):
    """Q-learning in the maze."""

    episodes: Whole = Field(3000, ge=1, le=1_000_000)
    alpha: Fraction = 0.3
    gamma: Fraction = 0.95
    selection: Annotated[Literal["epsilon_greedy", "boltzmann"], AnyCase] = "epsilon_greedy"
    epsilon: Fraction = 0.1
    temperature: float = Field(0.1, gt=0, le=1000)
    cooling: Fraction = 0.99  # The temperature's factor after each episode.
    half_life: HalfLife = 400.0


class MazeStudySettings(Settings):
    table: TableSettings = Field(default_factory=TableSettings)
    early_episodes: Whole = Field(50, ge=1, le=1_000_000)
    adaptation_episodes: Whole = Field(200, ge=1, le=1_000_000)

    @model_validator(mode="after")
    def _check_early_episodes(self) -> Self:
        if self.early_episodes > self.table.episodes:
            raise ValueError("early_episodes must not exceed table.episodes")
        return self
