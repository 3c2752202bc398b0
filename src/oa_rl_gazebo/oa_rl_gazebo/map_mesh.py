"""An occupancy grid's walls as one mesh, which Gazebo handles far faster than as many boxes."""

import numpy as np

from oa_rl_core.config.grid import Grid

_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("unused", "<u2")])


def map_stl(grid: Grid) -> bytes:
    """In binary STL: two triangles for each wall, facing the free side."""
    ax, ay, bx, by = grid.walls().T
    ground, top, length = (
        np.zeros_like(ax),
        np.full_like(ax, grid.height),
        np.hypot(bx - ax, by - ay),
    )
    quads = np.transpose(
        [(ax, ay, ground), (bx, by, ground), (bx, by, top), (ax, ay, top)], (2, 0, 1)
    )
    facets = np.zeros(2 * len(quads), _FACET)
    facets["corners"] = quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, 3)
    normals = np.column_stack([(by - ay) / length, (ax - bx) / length, ground])
    facets["normal"] = normals.repeat(2, axis=0)
    return bytes(80) + len(facets).to_bytes(4, "little") + facets.tobytes()
