"""A PPO policy's mean action. It needs no torch, so that driving never waits for that to load."""

import numpy as np

from oa_rl_core.arrays import Singles
from oa_rl_core.config.navigation import LAYOUT
from oa_rl_core.errors import InputError
from oa_rl_core.jit import compiled
from oa_rl_core.learning.policy import Policy

_LAYERS = "first", "second", "output"
_OUTPUTS = 3  # The two means, and the value.


class MeanAction:
    """Call it on an observation for the shares of the speed and turn limits, not yet clipped."""

    def __init__(self, policy: Policy) -> None:
        empty, self._layers = np.zeros(0), list[Singles]()
        width = len(policy.tensors.get("first.bias", empty))
        sizes = (width, LAYOUT.size), (width, width), (_OUTPUTS, width)
        for name, size in zip(_LAYERS, sizes, strict=True):
            weight, bias = (policy.tensors.get(f"{name}.{p}", empty) for p in ("weight", "bias"))
            if (weight.shape, bias.shape) != (size, size[:1]):
                raise InputError("the policy's weights do not match its own description")
            self._layers.append(np.ascontiguousarray(np.vstack([weight.T, bias]), np.float32))

    def __call__(self, observation: Singles) -> tuple[float, float]:
        first, second, output = self._layers
        scratch = np.empty((3, max(first.shape[1], _OUTPUTS)), np.float32)
        inputs = np.array(observation, np.float32).reshape(LAYOUT.size)
        return _mean_action(first, second, output, inputs, scratch)


@compiled
def _apply(layer: Singles, inputs: Singles, outputs: Singles, least: float) -> None:
    """A layer has a row for each input, and then its biases. BLAS would add in an order that
    depends on the processor, and a drive among people magnifies the last bit.
    """
    for unit in range(layer.shape[1]):
        outputs[unit] = layer[-1, unit]
    for row in range(len(layer) - 1):
        value = inputs[row]
        if value <= least:
            continue
        for unit in range(layer.shape[1]):
            outputs[unit] += value * layer[row, unit]


@compiled
def _mean_action(
    first: Singles, second: Singles, output: Singles, observation: Singles, scratch: Singles
) -> tuple[float, float]:
    _apply(first, observation, scratch[0], -np.inf)
    _apply(second, scratch[0], scratch[1], 0.0)  # Leaving out what is below 0 is the ReLU.
    _apply(output, scratch[1], scratch[2], 0.0)
    return float(scratch[2, 0]), float(scratch[2, 1])
