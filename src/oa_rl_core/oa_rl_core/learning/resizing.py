"""Read a policy's inputs from a state with another number of sectors or strips."""

import numpy as np

from oa_rl_core.arrays import Doubles, Singles
from oa_rl_core.config.task import Perception


def _overlaps(ours: int, theirs: int) -> Doubles:
    """How much of a unit span each of our equal parts shares with each of theirs."""
    our_edges, their_edges = np.linspace(0, 1, ours + 1)[:, None], np.linspace(0, 1, theirs + 1)
    ends = np.minimum(our_edges[1:], their_edges[1:])
    return np.asarray((ends - np.maximum(our_edges[:-1], their_edges[:-1])).clip(0).round(12))


def state_map(ours: Perception, theirs: Perception) -> Singles:
    """The matrix by which one of our states becomes one of theirs: `state @ matrix`.

    Each of their sectors is the mean of ours over its angle, and the goal's 1 is shared among the
    strips that ours overlaps. Being linear, it can be folded into a network's first layer.
    """
    matrix = np.zeros((ours.state_size, theirs.state_size), np.float32)
    sectors, strips = _overlaps(ours.sectors, theirs.sectors), _overlaps(ours.strips, theirs.strips)
    rows, columns = ours.layout, theirs.layout
    matrix[rows["sectors"], columns["sectors"]] = sectors / sectors.sum(axis=0)
    matrix[rows["strips"], columns["strips"]] = strips / strips.sum(axis=1, keepdims=True)
    matrix[rows["powers"], columns["powers"]] = np.eye(2)
    return matrix
