"""A PPO policy's mean action. It runs on NumPy, so that driving never waits for torch to load."""

import numpy as np

from oa_rl_core.arrays import Singles
from oa_rl_core.config.navigation import LAYOUT
from oa_rl_core.errors import InputError
from oa_rl_core.learning.policy import Policy


class MeanAction:
    """Call it on an observation for the shares of the speed and turn limits, not yet clipped."""

    def __init__(self, policy: Policy) -> None:
        try:
            names = "first", "second", "output"
            self._layers = [
                (policy.tensors[f"{n}.weight"], policy.tensors[f"{n}.bias"]) for n in names
            ]
            self(np.zeros(LAYOUT.size, np.float32))
        except (KeyError, ValueError):
            raise InputError("the policy's weights do not match its own description") from None

    def __call__(self, observation: Singles) -> tuple[float, float]:
        *hidden, (weight, bias) = self._layers
        for hidden_weight, hidden_bias in hidden:
            observation = np.maximum(hidden_weight @ observation + hidden_bias, 0)
        forward, turn, _ = (weight @ observation + bias).tolist()
        return forward, turn
