"""The newest decisions, kept in the order in which they were made."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oa_rl_core.arrays import Integers, Singles
from oa_rl_core.learning.agent import Snapshot

CONTINUES, TERMINAL, TRUNCATED = range(3)


class Transitions(NamedTuple):
    """A row for each decision."""

    states: Singles
    actions: Integers
    rewards: Singles
    next_states: Singles
    endings: NDArray[np.int8]


class ReplayBuffer:
    def __init__(self, capacity: int, *state_shape: int) -> None:
        self._ring = Transitions(
            states=np.zeros((capacity, *state_shape), np.float32),
            actions=np.zeros(capacity, np.int64),
            rewards=np.zeros(capacity, np.float32),
            next_states=np.zeros((capacity, *state_shape), np.float32),
            endings=np.zeros(capacity, np.int8),
        )
        self._capacity = capacity
        self.added = 0  # The total ever added, including those since overwritten.

    def __len__(self) -> int:
        return min(self.added, self._capacity)

    def add(self, episode: Transitions) -> None:
        rows = (self.added + np.arange(len(episode.actions))) % self._capacity
        for name, kept in self._ring._asdict().items():
            kept[rows] = getattr(episode, name)
        self.added += len(rows)

    def sample(self, runs: int, length: int, random: np.random.Generator) -> Transitions:
        """Runs of consecutive decisions, each cut short where it stops within an episode.

        A run may pass from the newest decision to the oldest, so that each is as likely as any
        other; the newest always ends an episode.
        """
        rows = random.integers(len(self), size=(runs, 1)) + np.arange(length)
        steps = Transitions._make(column[rows.ravel() % len(self)] for column in self._ring)
        last = steps.endings[length - 1 :: length]
        last[last == CONTINUES] = TRUNCATED
        return steps

    def save(self) -> Snapshot:
        columns = {name: kept[: len(self)].copy() for name, kept in self._ring._asdict().items()}
        return columns | {"added": np.array([self.added])}

    def restore(self, snapshot: Snapshot) -> None:
        self.added = int(snapshot["added"][0])
        for name, kept in self._ring._asdict().items():
            kept[: len(self)] = snapshot[name]
