"""The Q(lambda) learner's network, which takes the task's own states."""

import torch
from torch import Tensor, nn

from oa_rl_core.config.task import Perception
from oa_rl_core.errors import InputError
from oa_rl_core.learning.policy import Policy
from oa_rl_core.learning.resizing import state_map

KIND = "qlambda"
_POWER_GAIN = 5.0  # Brings the usual wheel powers to the size of the other inputs.


class NearnessNetwork(nn.Module):
    """Two normalised hidden layers. A sector's input is exp(-distance / `reach`)."""

    reach: Tensor

    def __init__(self, perception: Perception, units: int, actions: int, reach: float) -> None:
        super().__init__()
        self._perception = perception
        self.first, self.first_norm = nn.Linear(perception.state_size, units), nn.LayerNorm(units)
        self.second, self.second_norm = nn.Linear(units, units), nn.LayerNorm(units)
        self.output = nn.Linear(units, actions)
        self.register_buffer("reach", torch.tensor(reach))

    def inputs(self, states: Tensor) -> Tensor:
        sectors = self._perception.sectors
        nearness = torch.exp(states[..., :sectors] * (-self._perception.max_range / self.reach))
        return torch.cat([nearness, states[..., sectors:-2], states[..., -2:] * _POWER_GAIN], -1)

    def from_inputs(self, inputs: Tensor) -> Tensor:
        hidden = torch.relu(self.first_norm(self.first(inputs)))
        values: Tensor = self.output(torch.relu(self.second_norm(self.second(hidden))))
        return values

    def forward(self, states: Tensor) -> Tensor:
        return self.from_inputs(self.inputs(states))

    @classmethod
    def from_policy(cls, policy: Policy, perception: Perception) -> "NearnessNetwork":
        """The policy's network, made to take the states of `perception`."""
        try:
            units = len(policy.tensors["first.bias"])
            network = cls(perception, units, len(policy.task.actions), 1.0)
            weight = (
                policy.tensors["first.weight"] @ state_map(perception, policy.task.perception).T
            )
            tensors = policy.tensors | {"first.weight": weight}
            network.load_state_dict({key: torch.tensor(array) for key, array in tensors.items()})
        except (KeyError, TypeError, ValueError, RuntimeError):
            raise InputError("the policy's weights do not match its own description") from None
        return network
