"""Labelled prototypes, and the compiled steps of generalised relevance LVQ.

The prototype nearest to an input decides its action. Distances are squared, and weigh each feature
by a learned relevance.
"""

import math
from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Integers, Singles
from oa_rl_core.jit import compiled

_NONE = -1
_STEEPNESS = 6.0  # Of the sigmoid that confines learning to inputs near a border.
_RELEVANCE_RATE = 0.3  # As a share of the prototypes' rate.
_LEAST_RELEVANCE = 1e-4


class Codebook(NamedTuple):
    prototypes: Singles  # A row of features each.
    actions: Integers
    relevances: Singles  # Of each feature; they sum to 1.

    def distances(self, inputs: Singles) -> Singles:
        """Return the distance from each input (rows) to each prototype (columns)."""
        table = np.empty((len(inputs), len(self.actions)), np.float32)
        _fill_distances(self.prototypes, self.relevances, inputs, table)
        return table

    def winners(self, inputs: Singles) -> Integers:
        return np.asarray(self.distances(inputs).argmin(axis=1))

    def decide(self, inputs: Singles) -> Integers:
        return self.actions[self.winners(inputs)]

    def select(self, rows: Integers) -> "Codebook":
        """A copy with those prototypes, in that order."""
        return Codebook(self.prototypes[rows], self.actions[rows], self.relevances.copy())

    def copy(self) -> "Codebook":
        return self.select(np.arange(len(self.actions)))


class Examples(NamedTuple):
    """The regret of each action at each input. An action with no regret is correct."""

    inputs: Singles
    regrets: Singles


def labelled(inputs: Singles, actions: Integers, weights: np.ndarray, count: int) -> Examples:
    """Examples with one right action each, out of `count`."""
    wrong = np.arange(count) != actions[:, None]
    return Examples(inputs, (wrong * weights[:, None]).astype(np.float32))


def agreed(inputs: Singles, opinions: Integers, count: int) -> Examples:
    """The inputs at which most policies take one action. `opinions` has a row for each policy."""
    votes = (opinions[..., None] == np.arange(count)).sum(axis=0)
    common = 2 * votes.max(axis=1) > len(opinions)
    return labelled(inputs[common], votes[common].argmax(axis=1), np.ones(common.sum()), count)


def joined(*parts: Examples) -> Examples:
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


@compiled
def _distance(prototype: Singles, relevances: Singles, features: Singles) -> float:
    total = np.float32(0)
    for index in range(len(features)):
        gap = features[index] - prototype[index]
        total += relevances[index] * gap * gap
    return float(total)


@compiled
def nearest(prototypes: Singles, relevances: Singles, features: Singles) -> int:
    """Return the index of the nearest prototype. A tie goes to the first."""
    best, least = 0, math.inf
    for row in range(len(prototypes)):
        distance = _distance(prototypes[row], relevances, features)
        if distance < least:
            best, least = row, distance
    return best


@compiled
def _fill_distances(
    prototypes: Singles, relevances: Singles, inputs: Singles, table: Singles
) -> None:
    for example in range(len(inputs)):
        for row in range(len(prototypes)):
            table[example, row] = _distance(prototypes[row], relevances, inputs[example])


@compiled
def _learn_example(book: Codebook, features: Singles, regrets: Singles, rate: float) -> None:
    """Lower (near - far) / (near + far): attract the best correct prototype, repel the wrong."""
    right, near, wrong, far = _NONE, math.inf, _NONE, math.inf
    for row in range(len(book.actions)):
        distance = _distance(book.prototypes[row], book.relevances, features)
        if regrets[book.actions[row]] == 0:
            if distance < near:
                right, near = row, distance
        elif distance < far:
            wrong, far = row, distance
    both = near + far
    if right == _NONE or wrong == _NONE or both == 0:
        return
    error = 1 / (1 + math.exp(_STEEPNESS * (far - near) / both))
    step = rate * regrets[book.actions[wrong]] * 4 * error * (1 - error)
    pull, push, total = step * far / both, step * near / both, 0.0
    for index in range(len(features)):
        to_right = features[index] - book.prototypes[right, index]
        to_wrong = features[index] - book.prototypes[wrong, index]
        book.prototypes[right, index] += pull * to_right
        book.prototypes[wrong, index] -= push * to_wrong
        relevance = book.relevances[index]
        gain = relevance * (push * to_wrong**2 - pull * to_right**2) / both
        book.relevances[index] = max(relevance * (1 + _RELEVANCE_RATE * gain), _LEAST_RELEVANCE)
        total += book.relevances[index]
    for index in range(len(features)):
        book.relevances[index] /= total


@compiled
def learn(book: Codebook, examples: Examples, order: Integers, rate: float) -> None:
    """Train `book` on the examples in `order`, at a rate that falls linearly to 0."""
    for position, example in enumerate(order):
        left = 1 - position / len(order)
        _learn_example(book, examples.inputs[example], examples.regrets[example], rate * left)
