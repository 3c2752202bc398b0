"""An LVQ that adds a prototype where it errs, and deletes those that it can spare."""

import numpy as np

from oa_rl_core.abstraction.codebook import Codebook, Examples, learn
from oa_rl_core.arrays import Doubles, Singles

_RATE = 0.1
_MOST_UPDATES = 8000  # In a round.
_UPDATES_PER_EXAMPLE = 10


def regret(book: Codebook, examples: Examples) -> Doubles:
    """Return the regret of the codebook's action at each example."""
    chosen = book.decide(examples.inputs)
    return examples.regrets[np.arange(len(chosen)), chosen].astype(np.float64)


def seed_codebook(examples: Examples) -> Codebook:
    """One prototype for each action that is ever best, at the mean of its examples."""
    best = examples.regrets.argmin(axis=1)
    actions, features = np.unique(best), examples.inputs.shape[1]
    means = np.array([examples.inputs[best == action].mean(axis=0) for action in actions])
    return Codebook(means, actions, np.full(features, 1 / features, np.float32))


def with_prototype(book: Codebook, place: Singles, action: int) -> Codebook:
    prototypes = np.vstack([book.prototypes, place])
    return Codebook(prototypes, np.append(book.actions, action), book.relevances.copy())


def add(book: Codebook, examples: Examples, rng: np.random.Generator) -> Codebook:
    """Sample an error in proportion to its regret, and add a prototype among similar errors."""
    winners, best = book.winners(examples.inputs), examples.regrets.argmin(axis=1)
    costs = examples.regrets[np.arange(len(best)), book.actions[winners]].astype(np.float64)
    if not costs.any():
        return book.copy()
    sampled = rng.choice(len(costs), p=costs / costs.sum())
    alike = (winners == winners[sampled]) & (best == best[sampled]) & (costs > 0)
    # Half-way to the sampled error, as the mean of scattered errors may lie among other examples.
    place = (examples.inputs[alike].mean(axis=0) + examples.inputs[sampled]) / 2
    return with_prototype(book, place, best[sampled])


def delete(book: Codebook, examples: Examples, most: int) -> Codebook:
    """Delete the prototype that saves least regret, while it saves none or there are too many."""
    distances, kept = book.distances(examples.inputs), np.arange(len(book.actions))
    costs, rows = examples.regrets[:, book.actions], np.arange(len(examples.inputs))
    while len(kept) > 1:
        winners, others = distances.argmin(axis=1), distances.copy()
        others[rows, winners] = np.inf
        saved = costs[rows, others.argmin(axis=1)] - costs[rows, winners]
        savings = np.bincount(winners, saved, len(book.actions))[kept]
        if len(kept) <= most and savings.min() > 0:
            break
        distances[:, kept[savings.argmin()]] = np.inf
        kept = np.delete(kept, savings.argmin())
    return book.select(kept)


def fit(
    examples: Examples,
    most: int,
    rounds: int,
    rng: np.random.Generator,
    start: Codebook | None = None,
) -> Codebook:
    """Add, move and delete prototypes. Return the smallest codebook with the least regret."""
    book = best = delete(start or seed_codebook(examples), examples, most)
    costs, attention = regret(book, examples), np.ones(len(examples.inputs))
    least, updates = costs.sum(), min(_MOST_UPDATES, _UPDATES_PER_EXAMPLE * len(costs))
    for _ in range(rounds):
        # Without this, the many easy examples drag a new prototype away from the few hard ones.
        attention += costs > 0
        book = add(book, examples, rng)
        learn(book, examples, rng.choice(len(costs), updates, p=attention / attention.sum()), _RATE)
        book = delete(book, examples, most)
        costs = regret(book, examples)
        if (costs.sum(), len(book.actions)) < (least, len(best.actions)):
            best, least = book, costs.sum()
    return best
