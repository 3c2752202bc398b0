"""Find the height of the floor that the robot drives on."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import shapely

from oa_rl_core.config.world_files.sdf.solids import MAX_BUMP, Mesh, Solid, Upright

_THICKEST_SLAB = 0.5  # Metres.
_SMALLEST_SLAB = 9.0  # Square metres. Anything smaller is a pallet or a platform.


def floor_height(solids: Sequence[Solid]) -> float:
    """The top of a low slab that lies under most of the world, or else 0."""
    areas, points, highest = Counter[float](), [], 0.0
    for solid in solids:
        if isinstance(solid, Upright):
            footprint = solid.footprint()
            areas[round(solid.top, 3)] += footprint.area
            points.append(shapely.get_coordinates(footprint) if solid.top > MAX_BUMP else [])
            highest = max(highest, solid.top)
        elif isinstance(solid, Mesh):
            heights = solid.triangles[..., 2].round(3)
            level = solid.triangles[np.ptp(heights, axis=1) == 0]
            upward = np.cross(level[:, 1] - level[:, 0], level[:, 2] - level[:, 0])[:, 2] / 2
            for height, area in zip(level[:, 0, 2].round(3).tolist(), upward.tolist(), strict=True):
                areas[height] += max(area, 0)
            points.append(solid.triangles[heights > MAX_BUMP][:, :2])
            highest = max(highest, heights.max())
    # The tallest solid must be over twice as high as a slab, so that low walls are not one.
    slabs = {
        height: area
        for height, area in areas.items()
        if MAX_BUMP < height <= _THICKEST_SLAB and area >= _SMALLEST_SLAB and highest > 2 * height
    }
    if not slabs:
        return 0.0
    whole = shapely.LineString(np.vstack([part for part in points if len(part)])).convex_hull.area
    return max((height for height, area in slabs.items() if area > whole / 2), default=0.0)
