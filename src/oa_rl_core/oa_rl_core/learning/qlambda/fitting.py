"""Fit the network to the returns of stored decisions."""

import copy

import numpy as np
import torch
from torch import Tensor, nn

from oa_rl_core.arrays import Singles
from oa_rl_core.config.run import RunConfig
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.jit import compiled
from oa_rl_core.learning.agent import Snapshot, nest, unnest
from oa_rl_core.learning.qlambda.network import NearnessNetwork
from oa_rl_core.learning.qlambda.replay import TERMINAL, TRUNCATED, ReplayBuffer, Transitions
from oa_rl_core.learning.weights import as_arrays, as_tensors, restore_adam, save_adam


class Mirror:
    """Swaps left and right in transitions, unless the robot or its actions are asymmetric."""

    def __init__(self, task: TaskConfig) -> None:
        actions, outline = task.actions, set(task.robot.outline)
        size = task.perception.state_size
        self._columns, self._signs = np.arange(size), np.ones(size, np.float32)
        self._actions = np.arange(len(actions))
        if {(x, -y) for x, y in outline} == outline and all(a[::-1] in actions for a in actions):
            self._columns, self._signs = task.perception.layout.mirror()
            self._actions = np.array([actions.index(powers[::-1]) for powers in actions])

    def reflect(self, steps: Transitions, rows: slice) -> None:
        for states in (steps.states, steps.next_states):
            states[rows] = states[rows][..., self._columns] * self._signs
        steps.actions[rows] = self._actions[steps.actions[rows]]


@compiled
def fill_returns(
    steps: Transitions, next_values: Singles, gamma: float, trace_decay: float, returns: Singles
) -> None:
    """G = r + gamma * ((1 - lambda) * V(s') + lambda * G'), from the last step back."""
    later = 0.0
    for row in range(len(returns) - 1, -1, -1):
        if steps.endings[row] == TERMINAL:
            later = 0.0
        elif steps.endings[row] == TRUNCATED:
            later = next_values[row]
        else:
            later = (1 - trace_decay) * next_values[row] + trace_decay * later
        later = steps.rewards[row] + gamma * later
        returns[row] = later


_RUN_LENGTH = 16  # Decisions, after which a return is bootstrapped.
_FIRST_AVERAGED = 4  # Rounds. The average begins as a short one, and lengthens.


class Fitter:
    """Trains `network`. Its steadier moving `average` gives the returns and is the policy."""

    def __init__(self, config: RunConfig, network: NearnessNetwork) -> None:
        self._settings, self._mirror = config.qlambda, Mirror(config)
        rewards = config.rules.rewards
        # No return can exceed this. Estimates are clamped to it, or they could diverge.
        self._max_return = max(
            rewards.goal, rewards.collision, rewards.step / (1 - self._settings.gamma)
        )
        top_speed = max(abs(config.robot.velocity(*powers)[0]) for powers in config.actions)
        most_progress = self._settings.progress * top_speed * config.rules.decision_period
        self._max_return += most_progress / (1 - self._settings.gamma)
        self.network, self.average = network, copy.deepcopy(network).requires_grad_(False)
        self._optimiser = torch.optim.Adam(network.parameters(), fused=True)
        self.updates = 0

    def fit(self, buffer: ReplayBuffer, rate: float, random: np.random.Generator) -> None:
        """Sample decisions, recompute their returns, and take gradient steps toward them."""
        settings = self._settings
        count = settings.updates * settings.batch
        runs = -(-count // _RUN_LENGTH)
        steps = buffer.sample(runs, _RUN_LENGTH, random)
        self._mirror.reflect(steps, slice(runs // 2 * _RUN_LENGTH))
        inputs = self.network.inputs(torch.from_numpy(steps.states))
        actions = torch.from_numpy(steps.actions)[:, None]
        columns = inputs, actions, self._targets(steps, inputs, actions)
        order = torch.from_numpy(random.permutation(count))
        self._optimiser.param_groups[0]["lr"] = rate
        for batch in zip(*(torch.split(c[order], settings.batch) for c in columns), strict=True):
            self._descend(*batch)
        share = _FIRST_AVERAGED / (_FIRST_AVERAGED + self.updates / settings.updates)
        for slow, fast in zip(self.average.parameters(), self.network.parameters(), strict=True):
            slow.lerp_(fast.detach(), max(settings.averaging, share))

    def save(self) -> Snapshot:
        snapshot = nest("network", as_arrays(self.network.state_dict()))
        snapshot |= nest("average", as_arrays(self.average.state_dict()))
        return snapshot | save_adam(self._optimiser) | {"updates": np.array([self.updates])}

    def restore(self, snapshot: Snapshot) -> None:
        self.updates = int(snapshot["updates"][0])
        self.network.load_state_dict(as_tensors(unnest("network", snapshot)))
        self.average.load_state_dict(as_tensors(unnest("average", snapshot)))
        restore_adam(self._optimiser, snapshot, has_stepped=self.updates > 0)

    def _targets(self, steps: Transitions, inputs: Tensor, actions: Tensor) -> Tensor:
        settings, values = self._settings, self.average.from_inputs(inputs)
        next_states = torch.from_numpy(steps.next_states)
        next_values = self.average(next_states).amax(1).clamp(max=self._max_return)
        returns = torch.empty(len(next_values))
        fill_returns(
            steps, next_values.numpy(), settings.gamma, settings.trace_decay, returns.numpy()
        )
        # Advantage learning: a wider gap below the best action keeps noise from deciding.
        shortfall = values.amax(1, keepdim=True) - values.gather(1, actions)
        return returns[:, None] - settings.action_gap * shortfall

    def _descend(self, inputs: Tensor, actions: Tensor, targets: Tensor) -> None:
        self._optimiser.zero_grad()
        values = self.network.from_inputs(inputs).gather(1, actions)
        torch.autograd.backward(nn.functional.mse_loss(values, targets))
        self._optimiser.step()
        self.updates += 1
