"""SARSA(lambda) and replay in plain torch: the benchmark's baseline and the tests' oracle."""

import itertools
import random

import torch

from oa_rl_core.arrays import Singles
from oa_rl_core.config.run import RunConfig
from oa_rl_core.learning.sarsa.agent import SarsaAgent
from oa_rl_core.task.rules import Outcome

Step = tuple[torch.Tensor, int, float]


class AutogradAgent:
    follows_source = False

    def __init__(self, config: RunConfig) -> None:
        self.config = config
        self.network = SarsaAgent(config).network
        self.parameters = list(self.network.parameters())
        self.traces = [torch.zeros_like(parameter) for parameter in self.parameters]
        self.random = random.Random(config.seed)
        self.episode: list[Step] = []
        self.stored: list[list[Step]] = []
        self.episodes = self.updates = 0

    def update(self, step: Step, next_value: float) -> None:
        (state, action, reward), sarsa = step, self.config.sarsa
        fallen = sarsa.alpha.start - sarsa.alpha.drop * (self.episodes // sarsa.alpha.every)
        value = self.network(state)[action]
        change = max(fallen, sarsa.alpha.floor) * (reward + sarsa.gamma * next_value - value.item())
        gradients = torch.autograd.grad(value, self.parameters)
        with torch.no_grad():
            for weight, trace, gradient in zip(
                self.parameters, self.traces, gradients, strict=True
            ):
                trace.mul_(sarsa.gamma * sarsa.trace_decay).add_(gradient)
                weight.add_(trace, alpha=change)
        self.updates += 1

    def abandon_episode(self) -> None:
        self.episode = []

    def act(self, state: Singles) -> int:
        tensor = torch.from_numpy(state)
        with torch.no_grad():
            values = self.network(tensor)
        explores = self.random.random() < self.config.sarsa.epsilon.start
        action = self.random.randrange(len(values)) if explores else int(values.argmax())
        if self.episode:
            self.update(self.episode[-1], values[action].item())
        self.episode.append((tensor, action, 0.0))
        return action

    def observe(self, reward: float, state: Singles) -> None:
        self.episode[-1] = (*self.episode[-1][:2], reward)

    def end_episode(self, outcome: Outcome) -> None:
        self._end_with(self.episode[-1])
        settings = self.config.experience_replay
        if self.config.replay:
            if len(self.stored) == settings.capacity:
                self.stored.pop(self.random.randrange(settings.capacity))
            self.stored.append(self.episode)
            if (self.episodes + 1) % settings.every == 0:
                count = min(settings.episodes, len(self.stored))
                for episode in self.random.sample(self.stored, count):
                    self._replay(episode)
        self.episode = []
        self.episodes += 1

    def _replay(self, episode: list[Step]) -> None:
        for step, (next_state, next_action, _) in itertools.pairwise(episode):
            with torch.no_grad():
                next_value = self.network(next_state)[next_action].item()
            self.update(step, next_value)
        self._end_with(episode[-1])

    def _end_with(self, step: Step) -> None:
        self.update(step, 0.0)
        for trace in self.traces:
            trace.zero_()
