"""Wrap each learner's network in a module that takes observations and returns actions."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from oa_rl_core.learning.policy import PPO, Policy
from oa_rl_core.learning.ppo.network import ActorCritic
from oa_rl_core.learning.qlambda.network import KIND as QLAMBDA
from oa_rl_core.learning.qlambda.network import NearnessNetwork
from oa_rl_core.learning.sarsa.network import KIND as SARSA
from oa_rl_core.learning.sarsa.network import QNetwork
from oa_rl_core.learning.weights import as_tensors, refusing_wrong_shapes


class ActingNetwork(nn.Module):
    memory_size = 0  # If it is not 0, `forward` also takes a memory and returns the next one.


class _Sarsa(ActingNetwork):
    def __init__(self, policy: Policy) -> None:
        super().__init__()
        self.network = QNetwork.from_policy(policy)

    def forward(self, observation: Tensor) -> Tensor:
        # Before the last tanh, which can round several actions' values to 1.
        return self.network.net_inputs(observation).argmax(-1)


class _QLambda(ActingNetwork):
    """A row of memory is the fading averages and then a 1, so that zeros mean a new episode."""

    def __init__(self, policy: Policy) -> None:
        super().__init__()
        self.network = NearnessNetwork.from_policy(policy, policy.task.perception)
        if averages := len(self.network.memory):
            self.memory_size = averages * policy.task.perception.state_size + 1

    def forward(
        self, observation: Tensor, memory: Tensor | None = None
    ) -> Tensor | tuple[Tensor, Tensor]:
        now = observation[:, None]
        if memory is None:
            return self._best(now)
        decays, has_begun = self.network.memory[:, None], memory[:, -1:]
        stored = torch.unflatten(memory[:, :-1], 1, (len(decays), -1))
        earlier = torch.where(has_begun[:, None] > 0, stored, now)
        averages = decays * earlier + (1 - decays) * now
        next_memory = torch.cat([averages.flatten(1), torch.ones_like(has_begun)], 1)
        return self._best(torch.cat([now, averages], 1)), next_memory

    def _best(self, rows: Tensor) -> Tensor:
        return self.network.forward(rows).argmax(-1)


class _Ppo(ActingNetwork):
    def __init__(self, policy: Policy) -> None:
        super().__init__()
        with refusing_wrong_shapes():
            self.network = ActorCritic(len(policy.tensors["first.bias"]))
            self.network.load_state_dict(as_tensors(policy.tensors))

    def forward(self, observation: Tensor) -> Tensor:
        means, _ = self.network.forward(observation)
        return means.clamp(-1, 1)


NETWORKS: dict[str, Callable[[Policy], ActingNetwork]] = {
    SARSA: _Sarsa,
    QLAMBDA: _QLambda,
    PPO: _Ppo,
}
