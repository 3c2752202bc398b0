"""PPO in plain torch: play a batch of robots for a few steps, then learn from those steps."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from oa_rl_core.config.navigation import LAYOUT
from oa_rl_core.config.run import RunConfig
from oa_rl_core.learning.agent import BatchLearner, Snapshot, nest, unnest
from oa_rl_core.learning.policy import PPO, Policy
from oa_rl_core.learning.ppo.network import ActorCritic
from oa_rl_core.learning.transfer import check_same
from oa_rl_core.learning.weights import (
    as_arrays,
    as_tensors,
    refusing_wrong_shapes,
    restore_adam,
    save_adam,
)
from oa_rl_core.streams import Stream
from oa_rl_core.task.episodes import Episodes, empty_episodes
from oa_rl_core.task.navigate.environments import RobotBatch
from oa_rl_core.task.rules import Outcome

# Each batch is cut into this many parts, a thread for each. Torch's own threads would make the
# result depend on the number of cores.
_SHARDS = 2
_VALUE_WEIGHT, _BOUND_WEIGHT, _LONGEST_GRADIENT = 1.0, 0.02, 1.0
# The least deviation of an action, at the start and at the end. Left to itself it shrinks before
# the rare hard places have been learned.
_FIRST_LEAST_DEVIATION, _LAST_LEAST_DEVIATION = 0.3, 0.12
# The rate rises over this share of a run, so that an unlearned value cannot undo the policy.
_WARM_UP_SHARE = 0.03
_TRANSFER_RATE_SHARE = 0.4
_ADDED_SINCE_0_3 = "robots.crowd.", "robots.pilot.tracker."  # As zeros, they hold nobody.


class Rollout(NamedTuple):
    """A row for each step of each robot."""

    observations: Tensor
    actions: Tensor
    log_probabilities: Tensor
    advantages: Tensor
    returns: Tensor


def _mirrored(rollout: Rollout) -> Rollout:
    """The same steps with left and right exchanged, which a symmetric robot could have taken."""
    columns, signs = map(torch.from_numpy, LAYOUT.mirror())
    return rollout._replace(
        observations=rollout.observations[:, columns] * signs,
        actions=rollout.actions * torch.tensor([1, -1]),
    )


class PpoAgent(BatchLearner):
    torch_threads = 1

    def __init__(self, config: RunConfig, source: Policy | None = None) -> None:
        super().__init__(config)
        self._settings, self._source = config.ppo, source
        with torch.random.fork_rng([]):
            torch.manual_seed(config.seed)
            self.network = ActorCritic(config.ppo.hidden_units)
        if source:
            self._inherit(source)
        self._optimiser = torch.optim.Adam(self.network.parameters(), eps=1e-5, fused=True)
        self._threads = ThreadPoolExecutor(_SHARDS)
        self._robots: RobotBatch | None = None
        self._iterations = self._episodes = 0

    @property
    def steps(self) -> int:
        return self._iterations * self._settings.robots * self._settings.rollout

    @property
    def steps_done(self) -> tuple[int, int]:
        # A run of very few steps goes on until it has an episode to report.
        return min(self.steps, self.config.steps - (not self._episodes)), self.config.steps

    @property
    def updates(self) -> int:
        return self._iterations

    @property
    def robots(self) -> RobotBatch:
        """They are built when first needed, since an agent is also made just to check settings."""
        if not self._robots:
            self._robots = RobotBatch(self.config, self._settings.robots)
            self._robots.reset(self.config.seed)
        return self._robots

    def play(self, count: int = 1, first: int = 0) -> Episodes:
        random = np.random.default_rng([self.config.seed, Stream.EXPLORE, self._iterations])
        rollout, ended = self._collect(random)
        self._learn(rollout, random)
        self._iterations, self._episodes = self._iterations + 1, self._episodes + len(ended)
        episodes = empty_episodes(len(ended), 0)
        episodes.outcomes[:], _, episodes.steps[:], episodes.rewards[:] = ended.T[:4]
        episodes.poses[:, 0] = ended[:, 4:]
        return episodes

    @torch.no_grad()
    def _collect(self, random: np.random.Generator) -> tuple[Rollout, np.ndarray]:
        """Return the steps, and the report of each episode that ended."""
        settings, robots, ended = self._settings, self.robots, []
        shape = settings.rollout, settings.robots
        now = torch.from_numpy(robots.observations)
        observations, means = torch.empty(*shape, LAYOUT.size), torch.empty(*shape, 2)
        values, rewards, continues = torch.empty(3, *shape)
        noise = torch.from_numpy(random.standard_normal((*shape, 2), np.float32))
        actions = noise * self.network.log_deviation.exp()
        for step in range(settings.rollout):
            observations[step], (means[step], values[step]) = now, self.network(now)
            actions[step] += means[step]
            robots.step(actions[step].numpy())
            outcomes, rewards[step] = robots.reports[:, 0], torch.from_numpy(robots.reports[:, 1])
            has_ended = outcomes != Outcome.RUNNING
            continues[step] = torch.from_numpy(~has_ended)
            # The observation holds no clock, so a time-out is bootstrapped and not punished.
            if len(late := np.flatnonzero(outcomes == Outcome.TIMEOUT)):
                rewards[step, late] += settings.gamma * self.network(now[late])[1]
            ended.append(robots.reports[has_ended])
            robots.begin_next_episodes(has_ended)

        # Generalised advantage estimation (Schulman et al., 2016).
        advantages, advantage, later = torch.empty(shape), torch.zeros(()), self.network(now)[1]
        for step in reversed(range(settings.rollout)):
            discount = settings.gamma * continues[step]
            delta = rewards[step] + discount * later - values[step]
            advantages[step] = advantage = delta + discount * settings.gae_lambda * advantage
            later = values[step]
        scaled = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        log_probabilities = self.network.log_probability(means, actions)
        columns = observations, actions, log_probabilities, scaled, advantages + values
        return Rollout._make(column.flatten(0, 1) for column in columns), np.concatenate(ended)

    def _learn(self, rollout: Rollout, random: np.random.Generator) -> None:
        settings, parameters = self._settings, list(self.network.parameters())
        share_left = max(0.0, 1 - self.steps / self.config.steps)
        warmth = min(1, (self.steps + len(rollout.actions)) / (_WARM_UP_SHARE * self.config.steps))
        share = share_left * warmth * (_TRANSFER_RATE_SHARE if self._source else 1)
        self._optimiser.param_groups[0]["lr"] = share * settings.rate

        def gradients(rows: Tensor) -> tuple[Tensor, ...]:
            shard = Rollout._make(column.index_select(0, rows) for column in rollout)
            return torch.autograd.grad(self._loss(shard) / _SHARDS, parameters)

        for epoch in range(settings.epochs):
            rollout = _mirrored(rollout) if epoch else rollout
            order = torch.from_numpy(random.permutation(len(rollout.actions)))
            for batch in order.tensor_split(max(1, len(order) // settings.batch)):
                shards = self._threads.map(gradients, batch.tensor_split(_SHARDS))
                for parameter, parts in zip(parameters, zip(*shards, strict=True), strict=True):
                    parameter.grad = sum(parts[1:], parts[0])
                torch.nn.utils.clip_grad_norm_(parameters, _LONGEST_GRADIENT, foreach=True)
                self._optimiser.step()
        least = np.interp(share_left, (0, 1), (_LAST_LEAST_DEVIATION, _FIRST_LEAST_DEVIATION))
        self.network.log_deviation.data.clamp_(min=np.log(least))

    def _loss(self, steps: Rollout) -> Tensor:
        means, values = self.network(steps.observations)
        ratio = (self.network.log_probability(means, steps.actions) - steps.log_probabilities).exp()
        clipped = ratio.clamp(1 - self._settings.clip, 1 + self._settings.clip)
        surrogate = torch.minimum(ratio * steps.advantages, clipped * steps.advantages)
        value_error = (values - steps.returns).square()
        # Actions are clipped to 1, so a mean far past it would stop exploring.
        past_bounds = (means.abs() - 1.1).relu().square().sum(-1)
        loss: Tensor = _VALUE_WEIGHT * value_error + _BOUND_WEIGHT * past_bounds - surrogate
        return loss.mean()

    def _inherit(self, source: Policy) -> None:
        """The observation has the same meaning for every robot and laser, so the weights fit."""
        with refusing_wrong_shapes():
            units = len(source.tensors["first.bias"])
        check_same("ppo.hidden_units", units, self._settings.hidden_units)
        with refusing_wrong_shapes():
            self.network.load_state_dict(as_tensors(source.tensors))

    def policy(self) -> Policy:
        episodes = self._episodes + (self._source.episodes if self._source else 0)
        return Policy(PPO, self.config, as_arrays(self.network.state_dict()), episodes)

    def save(self) -> Snapshot:
        snapshot = nest("network", as_arrays(self.network.state_dict())) | save_adam(
            self._optimiser
        )
        if self._iterations:
            snapshot |= nest(
                "batch", {k: array.copy() for k, array in self.robots.arrays().items()}
            )
        return snapshot | {
            "counts": np.array([self._iterations, self._episodes]),
            "steps": np.array([self.steps]),
        }

    def restore(self, snapshot: Snapshot) -> None:
        self._iterations, self._episodes = snapshot["counts"].tolist()
        self.network.load_state_dict(as_tensors(unnest("network", snapshot)))
        restore_adam(self._optimiser, snapshot, has_stepped=self._iterations > 0)
        self._robots = None
        for name, array in self.robots.arrays().items() if self._iterations else ():
            is_added = name.startswith(_ADDED_SINCE_0_3) and f"batch.{name}" not in snapshot
            array[...] = 0 if is_added else snapshot[f"batch.{name}"]
