"""A map or a keep-out mask, given as cells: how far each place is from the solid ones."""

import functools
import math
from collections.abc import Sequence

import cv2
import numpy as np

from oa_rl_core.arrays import Doubles, Singles
from oa_rl_core.config.grid import MAX_CELLS, Cells
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import Frame, Pose, compose, frame_at, inverse, to_local, to_world
from oa_rl_core.jit import compiled
from oa_rl_core.perception.surroundings import SIGHT, LaserView, reading_of
from oa_rl_core.planning.route import CELL

_BORDER = 1.5  # Metres around the cells in which gaps are still measured.


class CellMap:
    """`solid` has a row for each step along y. `origin` is the first cell's outer corner."""

    def __init__(
        self, solid: Cells, resolution: float, origin: Sequence[float], is_outside_solid: bool
    ) -> None:
        if solid.ndim != 2:
            raise InputError("map: give its cells as rows; reshape them to (height, width)")
        if not 0 < solid.size <= MAX_CELLS:
            raise InputError(f"map: it must have from 1 to {MAX_CELLS:,} cells")
        if not (0.001 <= resolution <= 10 and math.isfinite(sum(origin))):
            raise InputError("map: give a finite origin, and a resolution of 0.001 to 10 m")
        # A map is often mostly margin, which is no different from its outside.
        column, row, columns, rows = cv2.boundingRect((solid != is_outside_solid).view(np.uint8))
        self._solid = solid[row : row + max(rows, 1), column : column + max(columns, 1)]
        self._resolution, self._is_outside_solid = resolution, is_outside_solid
        corner = Pose(float(origin[0]), float(origin[1]), float(sum(origin[2:])))
        self._origin = compose(corner, Pose(column * resolution, row * resolution, 0.0))
        self._padding = 1 if is_outside_solid else min(math.ceil(_BORDER / resolution), 200)
        inset = (0.5 - self._padding) * resolution
        self._first_centre = compose(self._origin, Pose(inset, inset, 0.0))

    @functools.cached_property
    def _gaps(self) -> Singles:
        is_free = ~np.pad(self._solid, self._padding, constant_values=self._is_outside_solid)
        cells = cv2.distanceTransform(is_free.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        return np.asarray(np.minimum((cells - 0.5) * self._resolution, SIGHT), np.float32)

    def corners(self) -> Doubles:
        """Of a rectangle around it."""
        depth, width = (self._resolution * cells for cells in self._solid.shape)
        ends = [compose(self._origin, Pose(x, y, 0.0))[:2] for x in (0, width) for y in (0, depth)]
        return np.array([np.min(ends, axis=0), np.max(ends, axis=0)])

    def gaps_on(self, x: float, y: float, shape: tuple[int, ...]) -> Singles:
        """On a planner's grid, whose first cell's centre is at (x, y). 0 or less inside."""
        first = compose(inverse(self._first_centre), Pose(x, y, 0.0))
        cos, sin = CELL * math.cos(first.heading), CELL * math.sin(first.heading)
        to_cells = np.array([[cos, -sin, first.x], [sin, cos, first.y]]) / self._resolution
        flags, outside = (
            cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            SIGHT * (not self._is_outside_solid),
        )
        gaps = cv2.warpAffine(self._gaps, to_cells, shape[::-1], flags=flags, borderValue=[outside])
        return np.asarray(gaps, np.float32)

    def holds(self, x: float, y: float) -> bool:
        return bool(self.gaps_on(x, y, (1, 1))[0, 0] <= 0)

    def shown_in(self, view: LaserView, laser: Frame) -> LaserView:
        """The scan as it would be if the solid cells were walls."""
        ranges, first = view.ranges.copy(), frame_at(self._first_centre)
        _cast(self._gaps, first, float(self._resolution), view, laser, ranges)
        return view._replace(ranges=ranges)


@compiled
def _cast(
    gaps: Singles, first: Frame, resolution: float, view: LaserView, laser: Frame, ranges: Singles
) -> None:
    for beam in range(len(ranges)):
        reading, distance = reading_of(view, beam), 0.0
        while distance < (SIGHT if math.isnan(reading) else min(reading, SIGHT)):
            ahead, left = distance * view.directions[beam, 0], distance * view.directions[beam, 1]
            x, y = to_local(first, *to_world(laser, ahead, left))
            row, column = round(y / resolution), round(x / resolution)
            is_inside = 0 <= row < gaps.shape[0] and 0 <= column < gaps.shape[1]
            gap = gaps[row, column] if is_inside else 2 * CELL
            if gap <= 0:
                is_too_close = distance <= view.range_min
                ranges[beam] = -math.inf if is_too_close else min(distance, view.range_max)
                break
            distance += max(gap - resolution, resolution / 4)
