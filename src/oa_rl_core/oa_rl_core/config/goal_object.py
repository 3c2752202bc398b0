"""The part of a driver preset that describes the real goal."""

from typing import Self

from pydantic import field_validator, model_validator

from oa_rl_core.config.settings import Length, Settings
from oa_rl_core.config.task import Hsv

_LARGEST_RADIUS = 2.0  # Metres. Anything larger is taken for a mistake of units.


class GoalObject(Settings):
    """Where the real goal differs from the one in training."""

    radius: Length | None = None
    # Dim or tinted light moves pink's brightness and hue, but hardly its saturation. Crimson,
    # burgundy and deep purple are more saturated, and pale purples are bluer.
    hsv_low: Hsv = (152, 60, 20)
    hsv_high: Hsv = (176, 180, 255)

    @field_validator("radius")
    @classmethod
    def _check_radius(cls, radius: float | None) -> float | None:
        if radius and radius > _LARGEST_RADIUS:
            raise ValueError(f"must be in metres, and at most {_LARGEST_RADIUS:g}")
        return radius

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.hsv_low[1] > self.hsv_high[1] or self.hsv_low[2] > self.hsv_high[2]:
            raise ValueError("hsv_low must not exceed hsv_high, except in hue")
        return self
