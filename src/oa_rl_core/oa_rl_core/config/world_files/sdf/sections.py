"""What a mesh covers, seen from above: at one height, and between two."""

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from oa_rl_core.arrays import Doubles

_GRID = 1e-5  # Metres. Ends that are nearer than this meet.
_SHEET = 0.01  # The thickness given to a surface that has none, in metres.
_SMALLEST_ROOM = 0.04  # Square metres. No robot fits into a smaller hollow, so it is filled.


def body_tops(triangles: Doubles) -> Doubles:
    """For each triangle, the highest point of the connected body that it belongs to."""
    vertices, corners = np.unique(triangles.reshape(-1, 3), axis=0, return_inverse=True)
    corners = corners.reshape(-1, 3)
    links = corners[:, :2].ravel(), corners[:, 1:].ravel()
    graph = coo_array((np.ones(len(links[0])), links), shape=(len(vertices),) * 2)
    count, bodies = connected_components(graph, directed=False)
    tops = np.full(count, -np.inf)
    np.maximum.at(tops, bodies, vertices[:, 2])
    return np.asarray(tops[bodies[corners[:, 0]]])


def _edges(triangles: Doubles) -> tuple[Doubles, Doubles]:
    """Each edge's lower and upper end. In that order, neighbours find the same point on it."""
    following = np.roll(triangles, -1, axis=1)
    rises = triangles[..., 2:] <= following[..., 2:]
    return np.where(rises, triangles, following), np.where(rises, following, triangles)


def _point_at(lower: Doubles, upper: Doubles, height: float) -> Doubles:
    """The x and y at which each edge is nearest to that height."""
    share = (height - lower[..., 2:]) / np.maximum(upper[..., 2:] - lower[..., 2:], 1e-12)
    return np.asarray((lower + share.clip(0, 1) * (upper - lower))[..., :2])


def _winding(triangles: Doubles, point: Doubles) -> float:
    """The generalised winding number: about 1 inside a mesh, even one with gaps, and 0 outside."""
    rays = triangles - point
    a, b, c = (rays / np.linalg.norm(rays, axis=2, keepdims=True).clip(1e-12)).transpose(1, 0, 2)
    sine, cosine = (a * np.cross(b, c)).sum(axis=1), 1 + (a * b + b * c + c * a).sum(axis=1)
    return float(np.arctan2(sine, cosine).sum() / (2 * np.pi))


def _with_lines(area: shapely.Geometry, lines: shapely.Geometry) -> shapely.Geometry:
    """Add the lines that lie outside the area, as thin walls."""
    loose = shapely.get_parts(shapely.line_merge(lines.difference(area.buffer(10 * _GRID))))
    walls = shapely.buffer(loose, _SHEET / 2, cap_style="square", join_style="mitre", mitre_limit=2)
    return shapely.union_all([area, *walls])


def section(triangles: Doubles, height: float) -> shapely.Geometry:
    """What is solid at one height. The rooms of a hollow mesh are not."""
    lower, upper = _edges(triangles)
    crosses = (lower[..., 2] <= height) & (height < upper[..., 2])
    ends = _point_at(lower[crosses], upper[crosses], height).reshape(-1, 2, 2)
    if not len(ends):
        return shapely.Polygon()
    lines = shapely.union_all(shapely.linestrings(ends), grid_size=_GRID)
    tree = shapely.STRtree(shapely.linestrings(triangles[..., :2]))

    def is_solid(cell: shapely.Polygon) -> bool:
        # Just above the height, because a face may lie at it.
        point = np.array([*cell.point_on_surface().coords[0], height + _GRID])
        near = triangles[tree.query(cell.envelope.buffer(_SHEET))]  # Far quicker, and often enough.
        return _winding(near, point) > 0.9 or _winding(triangles, point) > 0.5

    cells = shapely.polygonize([lines]).geoms
    solid = [cell for cell in cells if cell.area < _SMALLEST_ROOM or is_solid(cell)]
    return _with_lines(shapely.union_all(solid), lines)


def shadow(
    triangles: Doubles, low: float, high: float, known: shapely.Geometry
) -> shapely.Geometry:
    """What the faces between two heights cover, together with the area that is `known`."""
    heights = triangles[..., 2]
    lower, upper = _edges(triangles[(heights.max(axis=1) > low) & (heights.min(axis=1) <= high)])
    is_level = lower[..., 2:] == upper[..., 2:]
    last = np.where(is_level, upper[..., :2], _point_at(lower, upper, high))
    # Rounded, because a convex hull can lose a corner beside two points that nearly coincide.
    ends = np.stack([_point_at(lower, upper, low), last], axis=2).round(6)
    face, edge = np.nonzero((upper[..., 2] >= low) & (lower[..., 2] <= high))
    corners = shapely.linestrings(ends[face, edge].reshape(-1, 2), indices=face.repeat(2))
    faces, around = shapely.convex_hull(corners), known.buffer(10 * _GRID)
    shapely.prepare(around)
    faces = faces[~shapely.covers(around, faces)]
    is_flat = shapely.area(faces) <= _GRID * shapely.length(faces)  # As an upright face is.
    area = shapely.union_all([known, *faces[~is_flat]], grid_size=_GRID)
    flat = faces[is_flat & (shapely.length(faces) > 0)]
    rims = np.where(shapely.get_dimensions(flat) == 2, shapely.boundary(flat), flat)
    return _with_lines(area, shapely.union_all(rims, grid_size=_GRID))
