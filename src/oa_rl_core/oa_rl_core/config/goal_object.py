"""The part of a driver preset that describes the real goal."""

from typing import Self

from pydantic import model_validator

from oa_rl_core.config.settings import Length, Settings
from oa_rl_core.config.task import Hsv


class GoalObject(Settings):
    """Where the real goal differs from the one in training."""

    radius: Length | None = None
    hsv_low: Hsv = (145, 60, 20)
    hsv_high: Hsv = (176, 255, 255)

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.hsv_low[1] > self.hsv_high[1] or self.hsv_low[2] > self.hsv_high[2]:
            raise ValueError("hsv_low must not exceed hsv_high, except in hue")
        return self
