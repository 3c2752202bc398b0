"""The learners' settings. Except for Q(lambda)'s, the defaults are those of Miriti (2014)."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from oa_rl_core.config.settings import AnyCase, Fraction, Length, Settings, Whole
from oa_rl_core.config.task import ActionTable


class AlphaSchedule(Settings):
    start: Fraction = 0.15
    drop: Fraction = 0.001
    every: Whole = Field(10, ge=1, le=10**9)
    floor: Fraction = 0.01

    @model_validator(mode="before")
    @classmethod
    def _hold_a_number_constant(cls, value: Any) -> Any:
        return {"start": value, "drop": 0} if isinstance(value, str | float | int) else value


class EpsilonSchedule(AlphaSchedule):
    start: Fraction = 0.1
    drop: Fraction = 0.005
    floor: Fraction = 0.1


class SarsaSettings(Settings):
    hidden_units: Whole = Field(24, ge=1, le=4096)
    gain: float = Field(0.2, gt=0, le=100)
    gamma: Fraction = 1.0
    trace_decay: Fraction = Field(0.9, alias="lambda")
    alpha: AlphaSchedule = Field(default_factory=AlphaSchedule)
    epsilon: EpsilonSchedule = Field(default_factory=EpsilonSchedule)


class RateSchedule(AlphaSchedule):
    start: Fraction = 0.002
    drop: Fraction = 0.00004
    floor: Fraction = 0.0005


class FallingEpsilon(AlphaSchedule):
    start: Fraction = 0.4
    drop: Fraction = 0.05
    floor: Fraction = 0.15


class QLambdaSettings(Settings):
    hidden_units: Whole = Field(64, ge=1, le=4096)
    reach: Length = 0.6  # A sector's input is exp(-distance / reach).
    # For each fading average of earlier states, the share that is kept at a decision.
    memory: tuple[Annotated[float, Field(gt=0, lt=1)], ...] = Field((), max_length=8)
    gamma: float = Field(0.97, ge=0, lt=1)
    trace_decay: Fraction = Field(0.6, alias="lambda")
    rate: RateSchedule = Field(default_factory=RateSchedule)
    epsilon: FallingEpsilon = Field(default_factory=FallingEpsilon)
    capacity: Whole = Field(200_000, ge=1, le=10**8, description="In decisions.")
    updates: Whole = Field(32, ge=1, le=1000)
    batch: Whole = Field(128, ge=1, le=4096)
    averaging: float = Field(0.1, gt=0, le=1)  # How far the stored policy follows the network.
    caution: Fraction = 0.1  # The most that passing close to an obstacle costs.
    progress: float = Field(0.3, ge=0, le=100, description="The reward for each metre gained.")
    action_gap: float = Field(0.15, ge=0, lt=1)  # The factor of advantage learning.


class ReplaySettings(Settings):
    capacity: Whole = Field(100, ge=1, le=100_000)
    every: Whole = Field(10, ge=1, le=10**9)
    episodes: Whole = Field(100, ge=1, le=100_000)
    replace: Annotated[Literal["random", "oldest"], AnyCase] = "random"


class TransferSettings(Settings):
    new_actions: Annotated[Literal["copy", "random", "mean"], AnyCase] = "copy"
    schedules: Annotated[Literal["restart", "continue"], AnyCase] = "restart"
    mapping: tuple[Annotated[Whole, Field(ge=0)], ...] | None = None


class ReuseSettings(Settings):
    rule: Annotated[Literal["tppps", "boltzmann"], AnyCase] = "tppps"
    temperature: float = Field(2.0, ge=0, le=500)


class AdaptiveSettings(Settings):
    window: Whole = Field(150, ge=1, le=100_000)
    max_source_episodes: Whole = Field(5000, ge=1, le=10_000_000)


class SourceSettings(Settings):
    """How a source policy is trained when a transfer is given none."""

    seeds: Whole = Field(4, ge=1, le=100)
    actions: ActionTable | None = None
    episodes: Whole | None = Field(None, ge=1, le=10_000_000)
