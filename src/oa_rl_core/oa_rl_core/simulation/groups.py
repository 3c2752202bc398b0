"""A spatial index: shapes are halved into ever smaller groups, each bounded by a circle.

Group 1 holds all that never moves, and group n splits into 2n and 2n + 1. Only the smallest groups
list their shapes. Group 0 is outside that tree: it lists the shapes that every query looks at.
"""

import math
from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Doubles, Integers
from oa_rl_core.geometry import Frame
from oa_rl_core.jit import compiled

UNINDEXED, DONE = 0, -1
_ROOT = 1
_LARGEST_LEAF = 12
_ROUNDING = 1e-6  # Metres by which a bound is widened.


class Grouping(NamedTuple):
    order: Integers  # The shapes' indices, sorted so that each group is contiguous.
    leaf_edges: Integers  # Where the smallest groups' runs begin and end.
    bounds: Doubles  # For each group from the root on: x, y, radius.


def group_shapes(ends: Doubles, radii: Doubles) -> Grouping:
    """Each shape is all that lies within its radius of the segment between its two `ends`."""
    count, bounds = len(radii), []
    order = np.arange(count)
    for level in range(max(0, math.ceil(math.log2(count / _LARGEST_LEAF))) + 1):
        edges = np.arange(2**level + 1) * count // 2**level
        firsts, group = edges[:-1], np.repeat(np.arange(2**level), np.diff(edges))
        points, radius = ends[order], radii[order]
        low = np.minimum.reduceat(points.min(axis=1) - radius[:, None], firsts)
        high = np.maximum.reduceat(points.max(axis=1) + radius[:, None], firsts)
        centres = (low + high) / 2
        reach = np.linalg.norm(points - centres[group, None], axis=2).max(axis=1) + radius
        bounds.append(np.column_stack([centres, np.maximum.reduceat(reach, firsts) + _ROUNDING]))
        longer_axis = (high - low).argmax(axis=1)[group]
        order = order[np.lexsort((points.sum(axis=1)[np.arange(count), longer_axis], group))]
    return Grouping(order, edges, np.vstack(bounds))


class Walk(NamedTuple):
    """A place in a depth-first walk, which begins at `Walk(UNINDEXED, 0)`."""

    group: int
    siblings_left: int  # A bit for each level above, set where the other half is still to come.


@compiled
def _distance_squared(bounds: Doubles, group: int, origin: Frame) -> float:
    return float((bounds[group, 0] - origin.x) ** 2 + (bounds[group, 1] - origin.y) ** 2)


@compiled
def next_group(bounds: Doubles, origin: Frame, walk: Walk, enter: bool) -> Walk:
    """Enter the current group, nearer half first, or skip it. The walk ends at group DONE."""
    group, siblings_left = walk
    if group == UNINDEXED:
        return Walk(_ROOT if len(bounds) > _ROOT else DONE, 0)
    half = 2 * group
    if enter and half < len(bounds):
        other = _distance_squared(bounds, half + 1, origin)
        return Walk(half + (other < _distance_squared(bounds, half, origin)), 2 * siblings_left + 1)
    if not siblings_left:
        return Walk(DONE, 0)
    while not siblings_left & 1:
        group, siblings_left = group >> 1, siblings_left >> 1
    return Walk(group ^ 1, siblings_left ^ 1)
