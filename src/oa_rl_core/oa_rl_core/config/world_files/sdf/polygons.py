"""Divide any area into the polygons that a world holds, which have no holes and few corners."""

from collections.abc import Iterator

import numpy as np
import shapely

from oa_rl_core.config.world import Polygon

_MOST_CORNERS = 60  # Well under a world's limit for one polygon.
_TOLERANCE = 0.002  # Metres by which an outline may move, to lose corners.
_GRID = 0.0001


def pieces(area: shapely.Geometry) -> list[shapely.Polygon]:
    """Its connected parts."""
    parts = shapely.get_parts(area)
    return [part for part in parts if isinstance(part, shapely.Polygon) and part.area > 1e-6]


def _divided(area: shapely.Geometry) -> Iterator[shapely.Polygon]:
    for piece in pieces(area):
        corners = shapely.get_coordinates(piece)
        if not piece.interiors and len(corners) <= _MOST_CORNERS:
            yield piece
            continue
        if piece.interiors:  # A cut through a hole opens it.
            corners = shapely.get_coordinates(piece.interiors[len(piece.interiors) // 2])
        axis = np.ptp(corners, axis=0).argmax()
        middle = (corners[:, axis].min() + corners[:, axis].max()) / 2
        for side in (axis, axis + 2):
            half = np.add(piece.bounds, (-1, -1, 1, 1))
            half[side] = middle
            yield from _divided(shapely.intersection(piece, shapely.box(*half), grid_size=_GRID))


def polygons(area: shapely.Geometry, height: float) -> Iterator[Polygon]:
    # Growing and shrinking closes the cracks between faces, which would each count as a hole.
    closed = area.buffer(_TOLERANCE, join_style="mitre").buffer(-_TOLERANCE, join_style="mitre")
    simple = shapely.make_valid(closed.simplify(_TOLERANCE), method="structure")
    for piece in _divided(shapely.set_precision(simple, _GRID)):
        corners = shapely.get_coordinates(piece.normalize()).round(4) + 0.0
        yield Polygon.parse({"corners": corners.tolist(), "height": height})
