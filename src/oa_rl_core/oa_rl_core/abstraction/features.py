"""The features that rules compare, chosen so that similar situations lie close together.

In the state itself, neighbouring goal strips are as far apart as any, and the difference between
0.5 m and 1 m is as small as that between 7 m and 7.5 m.
"""

import math
from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Singles
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.jit import compiled
from oa_rl_core.perception.state import StateFormat, state_format

# The features are each sector's nearness, and then these.
SEEN, BEARING, TURN, SPEED = -4, -3, -2, -1
NAMES_AFTER_SECTORS = ("goal seen", "goal bearing", "last turn", "last speed")
_NEARNESS_METRES = 1.5  # The distance over which nearness falls by a factor of e.


class Scales(NamedTuple):
    form: StateFormat
    sharpest_turn: float
    top_speed: float

    @property
    def size(self) -> int:
        return self.form.sectors - SEEN


def scales_of(task: TaskConfig) -> Scales:
    return Scales(
        state_format(task.perception),
        max(abs(right - left) for left, right in task.actions) or 1.0,
        max(abs(right + left) for left, right in task.actions) or 1.0,
    )


@compiled
def fill_features(scales: Scales, state: Singles, features: Singles) -> None:
    form = scales.form
    sectors, strips = state[form.sectors_at :], state[form.strips_at : form.strips_at + form.strips]
    left, right = state[form.powers_at], state[form.powers_at + 1]
    for sector in range(form.sectors):
        features[sector] = math.exp(-sectors[sector] * form.max_range / _NEARNESS_METRES)
    features[SEEN], features[BEARING] = 0, 0
    for strip in range(len(strips)):
        features[SEEN] += strips[strip]
        # From 1 at the image's left edge to -1 at its right.
        features[BEARING] += strips[strip] * (1 - (2 * strip + 1) / len(strips))
    # Clipped, because a guided learner may have faster actions than the rules ever met.
    features[TURN] = min(max((right - left) / scales.sharpest_turn, -1), 1)
    features[SPEED] = min(max((right + left) / scales.top_speed, -1), 1)


def features_of(task: TaskConfig, states: Singles) -> Singles:
    scales = scales_of(task)
    features = np.empty((len(states), scales.size), np.float32)
    for state, row in zip(states, features, strict=True):
        fill_features(scales, state, row)
    return features
