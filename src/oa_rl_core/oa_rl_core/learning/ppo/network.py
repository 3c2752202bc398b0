"""PPO's network: a Gaussian policy and a value that share two hidden layers."""

import math

import torch
from torch import Tensor, nn

from oa_rl_core.config.navigation import LAYOUT, RISKS

_FIRST_DEVIATION = 0.5
_PURSUED, _PURSUIT_SPEED = 1, 0.6  # Which point of the route, and a share of the speed limit.
_PURSUIT_UNITS = 3


class ActorCritic(nn.Module):
    def __init__(self, units: int) -> None:
        super().__init__()
        self.first, self.second = nn.Linear(LAYOUT.size, units), nn.Linear(units, units)
        self.output = nn.Linear(units, 3)  # The two means, and the value.
        self.log_deviation = nn.Parameter(torch.full((2,), math.log(_FIRST_DEVIATION)))
        with torch.no_grad():
            for layer in (self.first, self.second):
                nn.init.kaiming_normal_(layer.weight)
                layer.bias.zero_()
            # These inputs are 0 in still worlds, so a policy that never met them ignores them.
            self.first.weight[:, RISKS] = 0
            self.output.weight *= 0.05
            self.output.bias.zero_()
            if units >= _PURSUIT_UNITS:
                self._begin_as_pursuit()

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """Return the actions' means, and the values."""
        outputs = self.output(self.second(self.first(observations).relu_()).relu_())
        return outputs[..., :2], outputs[..., 2]

    def _begin_as_pursuit(self) -> None:
        """Wire three units to steer for the route. They learn like any other afterwards.

        From random weights alone, the first million steps teach a robot only to keep still.
        """
        ahead, left = (LAYOUT[part].start + _PURSUED for part in ("route_ahead", "route_left"))
        wired = slice(_PURSUIT_UNITS)
        self.first.weight[wired], self.second.weight[wired] = 0, 0
        self.first.weight[wired, [ahead, left]] = torch.tensor([[1.0, 0], [0, 1], [0, -1]])
        self.second.weight[wired, wired] = torch.eye(_PURSUIT_UNITS)
        self.output.weight[:2, wired] = torch.tensor([[_PURSUIT_SPEED, 0, 0], [0, 1, -1]])

    def log_probability(self, means: Tensor, actions: Tensor) -> Tensor:
        """Up to a constant, which a ratio of two probabilities cancels."""
        deviations = (actions - means) * (-self.log_deviation).exp()
        return -(0.5 * deviations.square() + self.log_deviation).sum(-1)
