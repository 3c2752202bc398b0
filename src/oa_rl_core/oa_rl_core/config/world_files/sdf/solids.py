"""The solids of an SDF world in three dimensions, before they are cut to a robot's heights."""

from typing import NamedTuple

import shapely

from oa_rl_core.arrays import Doubles
from oa_rl_core.config.world import Box, Cylinder

MAX_BUMP = 0.02  # Metres. A robot drives over what is no higher, and a smaller gap is no gap.


class Upright(NamedTuple):
    """A box or cylinder with the same outline at every height."""

    shape: Box | Cylinder  # Its own height is not used.
    bottom: float
    top: float

    def footprint(self) -> shapely.Polygon:
        if isinstance(self.shape, Cylinder):
            return shapely.Point(self.shape.at).buffer(self.shape.radius)
        return shapely.Polygon(self.shape.outline)


class Mesh(NamedTuple):
    """Any other solid."""

    triangles: Doubles  # An array of n by 3 corners by x, y, z, counter-clockwise from outside.


class Plane(NamedTuple):
    """Level ground without an end."""

    height: float


Solid = Upright | Mesh | Plane


def tidy(value: float) -> float:
    """Without rounding noise, and without a negative zero."""
    return round(float(value), 6) + 0.0
