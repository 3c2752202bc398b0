"""An occupancy grid, packed small enough to stand in a run's settings and in a policy file."""

import base64
import math
import zlib
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from oa_rl_core.arrays import Doubles
from oa_rl_core.config.settings import Length, Point, Settings

Cells = NDArray[np.bool_]
MAX_CELLS = 25_000_000
MAX_CORNERS = 300_000
OCCUPIED = 65  # The least value of an occupied cell in a ROS occupancy grid, of 100.


def pack(solid: Cells) -> str:
    return base64.b64encode(zlib.compress(np.packbits(solid).tobytes(), 9)).decode()


def _runs(marked: Cells) -> Doubles:
    """The stretches along each row, as rows of first column, row, end column, row."""
    rows, columns = np.nonzero(np.diff(marked, prepend=False, append=False))
    return np.column_stack([columns, rows]).reshape(-1, 4).astype(np.float64)


class Grid(Settings):
    """An occupancy grid. Everything outside it counts as solid."""

    at: Point  # The outer corner of the first cell.
    yaw: float = 0.0
    resolution: float = Field(ge=0.001, le=10)
    columns: int = Field(ge=1)
    rows: int = Field(ge=1)
    height: Length = 1.0
    cells: str  # One bit per cell, set if solid, row by row along y; deflated, then Base64.

    def solid(self) -> Cells:
        count = self.rows * self.columns
        size = math.ceil(count / 8)
        try:
            packed = zlib.decompressobj().decompress(base64.b64decode(self.cells), size + 1)
        except (ValueError, zlib.error):
            packed = b""
        if len(packed) != size:
            raise ValueError("cells: damaged, or not of this size; give the map's file again")
        bits = np.unpackbits(np.frombuffer(packed, np.uint8), count=count)
        return bits.reshape(self.rows, self.columns).astype(np.bool_)

    def walls(self) -> Doubles:
        """Rows of ax, ay, bx, by between free and solid, with the solid to the left of a to b."""
        solid = np.pad(self.solid(), 1, constant_values=True)
        above, below = solid[1:, 1:-1], solid[:-1, 1:-1]
        right, left = solid[1:-1, 1:].T, solid[1:-1, :-1].T
        if np.abs(np.diff(np.diff(solid.view(np.int8), axis=0), axis=1)).sum() > MAX_CORNERS:
            raise ValueError(f"more than the limit of {MAX_CORNERS:,} corners; clean or crop it")
        along_x = _runs(above & ~below), _runs(below & ~above)[:, [2, 3, 0, 1]]
        along_y = _runs(left & ~right)[:, [1, 0, 3, 2]], _runs(right & ~left)[:, [3, 2, 1, 0]]
        corners = np.vstack([*along_x, *along_y])
        if not len(corners):
            raise ValueError("no cell is free; check negate and free_thresh")
        cos, sin = math.cos(math.radians(self.yaw)), math.sin(math.radians(self.yaw))
        x, y = self.resolution * corners.reshape(-1, 2).T
        placed = self.at[0] + cos * x - sin * y, self.at[1] + sin * x + cos * y
        return np.column_stack(placed).reshape(-1, 4)

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if self.rows * self.columns > MAX_CELLS:
            raise ValueError(f"more than the limit of {MAX_CELLS:,} cells; crop it")
        if np.abs(self.walls()).max() > 1000:
            raise ValueError("it reaches past the limit of 1,000 m; check resolution and origin")
        return self
