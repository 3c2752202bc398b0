"""The Q(lambda) learner's network, and the agent that follows it greedily."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from oa_rl_core.arrays import Singles
from oa_rl_core.config.task import Perception
from oa_rl_core.learning.agent import Agent
from oa_rl_core.learning.policy import Policy
from oa_rl_core.learning.resizing import state_map
from oa_rl_core.learning.weights import as_tensors, refusing_wrong_shapes
from oa_rl_core.task.rules import Outcome


class StateHistory:
    def __init__(self, decays: Singles) -> None:
        self._decays = np.append(np.float32(0), decays)[:, None]
        self._rows: Singles | None = None

    def after(self, state: Singles) -> Singles:
        """Return `state` and its moving average for each decay, without recording it."""
        if len(self._decays) == 1:
            return np.array(state, np.float32, ndmin=2)
        earlier = state if self._rows is None else self._rows
        return np.asarray(self._decays * earlier + (1 - self._decays) * state, np.float32)

    def record(self, state: Singles) -> Singles:
        self._rows = self.after(state)
        return self._rows

    def clear(self) -> None:
        self._rows = None


KIND = "qlambda"
_POWER_GAIN = 5.0  # Brings the usual wheel powers to the size of the other inputs.


class NearnessNetwork(nn.Module):
    """Two normalised hidden layers. A sector's input is exp(-distance / `reach`)."""

    reach: Tensor
    memory: Tensor

    def __init__(
        self,
        perception: Perception,
        actions: int,
        units: int,
        reach: float,
        memory: Sequence[float],
    ) -> None:
        super().__init__()
        inputs = (1 + len(memory)) * perception.state_size
        self.first, self.first_norm = nn.Linear(inputs, units), nn.LayerNorm(units)
        self.second, self.second_norm = nn.Linear(units, units), nn.LayerNorm(units)
        self.output = nn.Linear(units, actions)
        self.register_buffer("reach", torch.tensor(reach))
        self.register_buffer("memory", torch.tensor(memory, dtype=torch.float32))
        self._is_sector = torch.zeros(perception.state_size, dtype=torch.bool)
        self._is_sector[perception.layout["sectors"]] = True
        self._scales = torch.where(self._is_sector, -perception.max_range / self.reach, 1.0)
        self._scales[perception.layout["powers"]] = _POWER_GAIN

    def inputs(self, rows: Tensor) -> Tensor:
        scaled = rows * self._scales
        return torch.where(self._is_sector, scaled.exp(), scaled).flatten(-2)

    def from_inputs(self, inputs: Tensor) -> Tensor:
        # Calling `forward` skips torch's hooks, which cost as much as one state's arithmetic.
        hidden = self.first_norm.forward(self.first.forward(inputs)).relu()
        return self.output.forward(self.second_norm.forward(self.second.forward(hidden)).relu())

    def forward(self, rows: Tensor) -> Tensor:
        return self.from_inputs(self.inputs(rows))

    @classmethod
    def from_policy(cls, policy: Policy, perception: Perception) -> "NearnessNetwork":
        """The policy's network, made to take the states of `perception`."""
        theirs = policy.task.perception
        with refusing_wrong_shapes():
            units, memory = len(policy.tensors["first.bias"]), policy.tensors["memory"].tolist()
            reach = float(policy.tensors["reach"])
            network = cls(perception, len(policy.task.actions), units, reach, memory)
            by_row = policy.tensors["first.weight"].reshape(units, -1, theirs.state_size)
            weight = (by_row @ state_map(perception, theirs).T).reshape(units, -1)
            network.load_state_dict(as_tensors(policy.tensors | {"first.weight": weight}))
        return network


@torch.inference_mode()
def values_of(network: NearnessNetwork, rows: Singles) -> Singles:
    values: Singles = network.forward(torch.from_numpy(rows)).numpy()
    return values


class GreedyAgent(Agent):
    def __init__(self, policy: Policy, network: NearnessNetwork) -> None:
        self._policy, self._network = policy, network
        self._history = StateHistory(network.memory.numpy())

    def values(self, state: Singles) -> Singles:
        return values_of(self._network, self._history.after(state))

    def act(self, state: Singles, advised: int | None = None) -> int:
        rows = self._history.record(state)
        return int(values_of(self._network, rows).argmax()) if advised is None else advised

    def end_episode(self, outcome: Outcome) -> None:
        self._history.clear()

    def abandon_episode(self) -> None:
        self._history.clear()

    def policy(self) -> Policy:
        return self._policy
