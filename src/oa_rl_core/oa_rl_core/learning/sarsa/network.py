"""The Q-network: a torch module that owns the weights, and compiled code's view of them."""

import numpy as np
import torch
from torch import Tensor, nn

from oa_rl_core.arrays import Singles
from oa_rl_core.config.task import Perception
from oa_rl_core.errors import InputError
from oa_rl_core.learning.policy import Policy
from oa_rl_core.learning.resizing import state_map
from oa_rl_core.learning.sarsa.kernels import Layers, Network
from oa_rl_core.learning.weights import as_tensors, refusing_wrong_shapes
from oa_rl_core.streams import Stream, Streams, uniform

KIND = "sarsa"


class QNetwork(nn.Module):
    """One hidden layer and one output for each action, with tanh(gain * x) after both."""

    gain: Tensor

    def __init__(self, inputs: int, hidden_units: int, actions: int, gain: float) -> None:
        super().__init__()
        # Inputs by units, so that compiled code adds whole rows and skips the inputs that are 0.
        self.hidden_weight = nn.Parameter(torch.zeros(inputs, hidden_units))
        self.hidden_bias = nn.Parameter(torch.zeros(hidden_units))
        self.output_weight = nn.Parameter(torch.zeros(actions, hidden_units))
        self.output_bias = nn.Parameter(torch.zeros(actions))
        self.register_buffer("gain", torch.tensor(gain))
        self._theta = nn.utils.parameters_to_vector(self.parameters()).detach()
        nn.utils.vector_to_parameters(self._theta, self.parameters())

    def net_inputs(self, state: Tensor) -> Tensor:
        """What each output unit receives. Q rises with it."""
        hidden = torch.tanh(self.gain * (state @ self.hidden_weight + self.hidden_bias))
        return hidden @ self.output_weight.T + self.output_bias

    def forward(self, state: Tensor) -> Tensor:
        return torch.tanh(self.gain * self.net_inputs(state))

    @classmethod
    def from_policy(cls, policy: Policy, perception: Perception | None = None) -> "QNetwork":
        """With a `perception`, the network takes that one's states."""
        theirs, ours = policy.task.perception, perception or policy.task.perception
        if policy.kind != KIND:
            raise InputError(f"a policy of kind {policy.kind!r} is not a {KIND} network")
        with refusing_wrong_shapes():
            units = len(policy.tensors["hidden_bias"])
            network = cls(ours.state_size, units, len(policy.task.actions), 1.0)
            first = {"hidden_weight": state_map(ours, theirs) @ policy.tensors["hidden_weight"]}
            network.load_state_dict(as_tensors(policy.tensors | first))
        return network

    def randomise(self, streams: Streams) -> None:
        """Sample every weight uniformly from (-1, 1)."""
        weights = self._theta.numpy()
        weights[:] = [2 * uniform(streams, Stream.WEIGHTS) - 1 for _ in weights]

    def view(self) -> Network:
        """Return views of the weights, for compiled code to read and update in place."""
        hidden = np.zeros(len(self.hidden_bias), np.float32)
        return Network(self._split(self._theta.numpy()), np.float32(self.gain.item()), hidden)

    def zero_traces(self) -> Layers:
        return self._split(np.zeros(len(self._theta), np.float32))

    def _split(self, flat: Singles) -> Layers:
        shapes = [parameter.shape for parameter in self.parameters()]
        parts = np.split(flat, np.cumsum([shape.numel() for shape in shapes])[:-1])
        return Layers(flat, *(part.reshape(s) for part, s in zip(parts, shapes, strict=True)))
