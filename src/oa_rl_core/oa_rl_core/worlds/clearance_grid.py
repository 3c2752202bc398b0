"""A world's free space as a raster: where the robot fits, and where it can get to from there."""

import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oa_rl_core.arrays import Doubles, Singles
from oa_rl_core.config.settings import Point
from oa_rl_core.config.world import World
from oa_rl_core.geometry import Pose
from oa_rl_core.jit import compiled, compiled_for_threads
from oa_rl_core.simulation.clear_path import has_clear_path
from oa_rl_core.simulation.motion import gap_around
from oa_rl_core.simulation.scene import GOAL, Scene, build_scene
from oa_rl_core.worlds.clearances import Clearances

Cells = NDArray[np.int32]  # Cells' numbers.

OVERESTIMATE = 1.12  # The most by which a flood overstates a path's length.
_UNREACHED = -1
_MAP_MARGIN = 2.0  # Metres.


class ClearanceGrid(NamedTuple):
    """Cells are numbered row by row. Those at the rim are blocked."""

    x: float  # Of the first cell's centre.
    y: float
    cell: float
    columns: int
    gaps: Singles  # From each centre to the nearest obstacle, up to a horizon; 0 or less inside.
    # Scratch.
    reached: Cells  # In the order in which a flood reached them.
    rings: NDArray[np.int32]  # For each cell, the ring of that flood which holds it.


@compiled
def count_solids(walls: Doubles, x: float, y: float, cell: float, counts: Singles) -> None:
    """Add to each grid point the walls entered minus those left, along a ray coming from -x."""
    rows, columns = counts.shape
    for wall in walls:
        ax, ay, bx, by = wall[0], wall[1], wall[2], wall[3]
        first, end = math.ceil((min(ay, by) - y) / cell), math.ceil((max(ay, by) - y) / cell)
        for row in range(max(first, 0), min(end, rows)):
            crossing = ax + (bx - ax) * (y + row * cell - ay) / (by - ay)
            column = max(math.ceil((crossing - x) / cell), 0)
            if column < columns:
                counts[row, column] += 1 if by < ay else -1
    for row in range(rows):
        for column in range(1, columns):
            counts[row, column] += counts[row, column - 1]


@compiled_for_threads
def _measure(scene: Scene, first: Point, cell: float, horizon: float, gaps: Singles) -> None:
    """Fill `gaps`. On entry, its first column counts the solids that enclose the whole grid."""
    count_solids(scene.walls, first[0], first[1], cell, gaps)
    for row in range(gaps.shape[0]):
        for column in range(gaps.shape[1]):
            x, y = first[0] + column * cell, first[1] + row * cell
            is_inside = gaps[row, column] > 0
            gaps[row, column] = 0 if is_inside else gap_around(scene, x, y, horizon)


def _gaps(
    world: World, first: Point, cell: float, shape: tuple[int, int], horizon: float
) -> Singles:
    gaps = np.zeros(shape, np.float32)
    gaps[:, 0] = world.map is not None
    _measure(obstacle_scene(world), first, cell, horizon, gaps)
    return gaps


@functools.lru_cache(maxsize=1)
def obstacle_scene(world: World) -> Scene:
    return build_scene(world, has_goal_object=False)


def gap_at(world: World, x: float, y: float, horizon: float) -> float:
    """Metres to the nearest obstacle, or `horizon` if that is less; 0 inside one."""
    return max(0.0, float(_gaps(world, (x, y), 1.0, (1, 1), horizon)[0, 0]))


def extent(world: World) -> Doubles:
    """The lowest and highest corners of a rectangle around all fixed shapes and points."""
    scene = obstacle_scene(world)
    centres, radii = scene.circles[GOAL + 1 :, :2], scene.circles[GOAL + 1 :, 2:3]
    given = [*world.starts, *filter(None, [world.goal.at]), *(world.area or ())]
    points = np.vstack([centres - radii, centres + radii, scene.walls[:, :2], *given])
    return np.array([points.min(axis=0), points.max(axis=0)]) if len(points) else np.zeros((2, 2))


def grown(corners: Doubles, margin: float) -> Doubles:
    return np.array([corners[0] - margin, corners[1] + margin])


def build_clearance_grid(
    world: World, corners: Doubles, cell: float, horizon: float
) -> ClearanceGrid:
    (x, y), (columns, rows) = corners[0].tolist(), np.ceil(np.ptp(corners, axis=0) / cell) + 1
    gaps = _gaps(world, (x, y), cell, (int(rows), int(columns)), horizon)
    gaps[[0, -1]] = gaps[:, [0, -1]] = -math.inf
    return ClearanceGrid(x, y, cell, int(columns), gaps.ravel(), *flood_scratch(gaps.size))


def flood_scratch(cells: int) -> tuple[Cells, NDArray[np.int32]]:
    return np.zeros(cells, np.int32), np.full(cells, _UNREACHED, np.int32)


@compiled
def centre_of(grid: ClearanceGrid, index: int) -> tuple[float, float]:
    row, column = divmod(index, grid.columns)
    return grid.x + column * grid.cell, grid.y + row * grid.cell


@compiled
def cell_at(grid: ClearanceGrid, x: float, y: float) -> int:
    row, column = round((y - grid.y) / grid.cell), round((x - grid.x) / grid.cell)
    return row * grid.columns + column


def cell_centres(grid: ClearanceGrid) -> tuple[Doubles, Doubles]:
    rows, columns = np.divmod(np.arange(len(grid.gaps), dtype=np.int32), grid.columns)
    return grid.x + grid.cell * columns, grid.y + grid.cell * rows


def arrives_at(world: World, clearances: Clearances, place: Point) -> bool:
    """Whether a place that is near enough to the world's goal has a clear path to it."""
    assert world.goal.at
    scene, width = obstacle_scene(world), 2 * clearances.half_width
    return has_clear_path(scene, place, world.goal.at, clearances.goal_radius, width)


@compiled
def _drop_hidden(
    grid: ClearanceGrid, scene: Scene, goal: Point, clearances: Clearances, cells: Cells
) -> int:
    kept = 0
    for index in cells:
        centre = centre_of(grid, index)
        if has_clear_path(scene, centre, goal, clearances.goal_radius, 2 * clearances.half_width):
            cells[kept], kept = index, kept + 1
    return kept


def arrival_cells(
    grid: ClearanceGrid, world: World, clearances: Clearances, radius: float
) -> Cells:
    """The cells within `radius` of the world's goal that have a clear path to it."""
    assert world.goal.at
    cells = grid.reached[: cells_around(grid, *world.goal.at, radius)].copy()
    return cells[: _drop_hidden(grid, obstacle_scene(world), world.goal.at, clearances, cells)]


@compiled
def cells_around(grid: ClearanceGrid, x: float, y: float, radius: float) -> int:
    """List the cells of a disc in `grid.reached`, and return how many there are."""
    middle, cells, count = cell_at(grid, x, y), math.ceil(radius / grid.cell), 0
    for row in range(-cells, cells + 1):
        for column in range(-cells, cells + 1):
            index = middle + row * grid.columns + column
            if 0 <= index < len(grid.gaps) and count < len(grid.reached):
                cell_x, cell_y = centre_of(grid, index)
                if (cell_x - x) ** 2 + (cell_y - y) ** 2 <= radius**2:
                    grid.reached[count], count = index, count + 1
    return count


@compiled
def _visit(grid: ClearanceGrid, index: int, least_gap: float, ring: int, count: int) -> int:
    if grid.rings[index] != _UNREACHED or grid.gaps[index] < least_gap:
        return count
    grid.rings[index], grid.reached[count] = ring, index
    return count + 1


@compiled
def flood(grid: ClearanceGrid, sources: Cells, least_gap: float, last_ring: int) -> int:
    """Spread from `sources`, a ring of cells at a time, over cells with at least that gap.

    Fills `grid.reached` and `grid.rings`, and returns how many cells were reached. Diagonal
    steps in every second ring make the rings octagons, within 12% of the true length.
    """
    count, ring, ring_start = 0, 0, 0
    for index in sources:
        count = _visit(grid, index, least_gap, ring, count)
    while ring_start < count and ring < last_ring:
        ring_cells, ring_start, ring = grid.reached[ring_start:count], count, ring + 1
        for index in ring_cells:
            for step in (-grid.columns, -1, 1, grid.columns):
                count = _visit(grid, index + step, least_gap, ring, count)
            if ring % 2 == 0:
                for step in (grid.columns - 1, grid.columns + 1):
                    count = _visit(grid, index + step, least_gap, ring, count)
                    count = _visit(grid, index - step, least_gap, ring, count)
    return count


@compiled
def reset_flood(grid: ClearanceGrid, count: int) -> None:
    """Undo a flood that reached `count` cells, so that the next can begin."""
    for index in grid.reached[:count]:
        grid.rings[index] = _UNREACHED


def path_lengths(grid: ClearanceGrid, sources: Cells, least_gap: float) -> Doubles:
    """From the nearest of `sources` to each cell, in metres; infinite where there is no path."""
    count = flood(grid, sources, least_gap, len(grid.gaps))
    lengths = np.where(grid.rings == _UNREACHED, np.inf, grid.cell * grid.rings)
    reset_flood(grid, count)
    return lengths


def rasterise(world: World, resolution: float) -> tuple[NDArray[np.bool_], Pose]:
    """A world as a map: the cells that an obstacle reaches into, and the first one's corner."""
    grid = build_clearance_grid(world, grown(extent(world), _MAP_MARGIN), resolution, resolution)
    corner = Pose(grid.x - resolution / 2, grid.y - resolution / 2, 0.0)
    return grid.gaps.reshape(-1, grid.columns) < 0.45 * resolution, corner
