"""PPO's network: a Gaussian policy and a value that share two hidden layers."""

import math

import torch
from torch import Tensor, nn

from oa_rl_core.config.navigation import LAYOUT, RISKS

_FIRST_DEVIATION = 0.5
_FIRST_FORWARD = 0.3  # A new policy leans forward, so that it meets the world sooner.


class ActorCritic(nn.Module):
    def __init__(self, units: int) -> None:
        super().__init__()
        self.first, self.second = nn.Linear(LAYOUT.size, units), nn.Linear(units, units)
        self.output = nn.Linear(units, 3)  # The two means, and the value.
        self.log_deviation = nn.Parameter(torch.full((2,), math.log(_FIRST_DEVIATION)))
        with torch.no_grad():
            # These inputs are 0 in still worlds, so a policy that never met them ignores them.
            self.first.weight[:, RISKS] = 0
            self.output.weight *= 0.05
            self.output.bias[:] = torch.tensor([_FIRST_FORWARD, 0, 0])

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """Return the actions' means, and the values."""
        outputs = self.output(self.second(self.first(observations).relu_()).relu_())
        return outputs[..., :2], outputs[..., 2]

    def log_probability(self, means: Tensor, actions: Tensor) -> Tensor:
        """Up to a constant, which a ratio of two probabilities cancels."""
        deviations = (actions - means) * (-self.log_deviation).exp()
        return -(0.5 * deviations.square() + self.log_deviation).sum(-1)
