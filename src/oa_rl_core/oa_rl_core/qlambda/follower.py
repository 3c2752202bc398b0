"""Follow a Q(lambda) network's best actions."""

import torch

from oa_rl_core.arrays import Singles
from oa_rl_core.learning.agent import Agent
from oa_rl_core.learning.policy import Policy
from oa_rl_core.qlambda.network import NearnessNetwork
from oa_rl_core.qlambda.recall import Recall
from oa_rl_core.task.rules import Outcome


@torch.inference_mode()
def values_of(network: NearnessNetwork, recalled: Singles) -> Singles:
    values: Singles = network.forward(torch.from_numpy(recalled)).numpy()
    return values


class Follower(Agent):
    def __init__(self, policy: Policy, network: NearnessNetwork) -> None:
        self._policy, self._network = policy, network
        self._recall = Recall(network.memory.numpy())

    def values(self, state: Singles) -> Singles:
        return values_of(self._network, self._recall.after(state))

    def act(self, state: Singles, advised: int | None = None) -> int:
        recalled = self._recall.take_in(state)
        return int(values_of(self._network, recalled).argmax()) if advised is None else advised

    def end_episode(self, outcome: Outcome) -> None:
        self._recall.clear()

    def abandon_episode(self) -> None:
        self._recall.clear()

    def policy(self) -> Policy:
        return self._policy
