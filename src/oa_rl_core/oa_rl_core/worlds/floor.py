"""A world's free space as a raster: where the robot fits, and where it can get to from there."""

import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oa_rl_core.arrays import Doubles, Singles
from oa_rl_core.config.world import World
from oa_rl_core.geometry import Pose
from oa_rl_core.jit import compiled
from oa_rl_core.simulation.clear_path import has_clear_path
from oa_rl_core.simulation.groups import LOOSE
from oa_rl_core.simulation.motion import Body, clearance
from oa_rl_core.simulation.scene import GOAL, Scene, build_scene
from oa_rl_core.worlds.needs import Needs

Cells = NDArray[np.int32]  # Cells' numbers.

OVERESTIMATE = 1.12  # The most by which a flood overstates a path's length.
_UNREACHED = -1
_POINT = Body(np.array([[0.0, 0.0, 1e-9, 0.0, 0.0, 1.0]]), 0.0, 0.0)


class Floor(NamedTuple):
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
def _count_solids(walls: Doubles, x: float, y: float, cell: float, counts: Singles) -> None:
    """Add, to each point of a raster, the walls entered less those left on the way from -x."""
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


@compiled
def _measure(
    scene: Scene,
    point: Body,
    first: tuple[float, float],
    cell: float,
    horizon: float,
    gaps: Singles,
) -> None:
    """`gaps` comes with the number of solids that lie around everything."""
    _count_solids(scene.walls, first[0], first[1], cell, gaps)
    for row in range(gaps.shape[0]):
        for column in range(gaps.shape[1]):
            pose = Pose(first[0] + column * cell, first[1] + row * cell, 0.0)
            is_inside = gaps[row, column] > 0
            gaps[row, column] = 0 if is_inside else clearance(scene, point, pose, horizon)


def _gaps(
    world: World, first: tuple[float, float], cell: float, shape: tuple[int, int], horizon: float
) -> Singles:
    gaps = np.zeros(shape, np.float32)
    gaps[:, 0] = world.map is not None
    _measure(_obstacles_alone(world), _POINT, first, cell, horizon, gaps)
    return gaps


@functools.lru_cache(maxsize=1)
def _obstacles_alone(world: World) -> Scene:
    scene = build_scene(world)
    scene.members[LOOSE, 0] = GOAL + 1
    return scene


def gap_at(world: World, x: float, y: float, horizon: float) -> float:
    """To the nearest obstacle, or `horizon` if that is less; 0 inside one."""
    return max(0.0, float(_gaps(world, (x, y), 1.0, (1, 1), horizon)[0, 0]))


def extent(world: World) -> Doubles:
    """The lowest and the highest corner of a rectangle around all that has a place."""
    scene = _obstacles_alone(world)
    centres, radii = scene.circles[GOAL + 1 :, :2], scene.circles[GOAL + 1 :, 2:3]
    given = [*world.starts, *filter(None, [world.goal.at]), *(world.area or ())]
    points = np.vstack([centres - radii, centres + radii, scene.walls[:, :2], *given])
    return np.array([points.min(axis=0), points.max(axis=0)]) if len(points) else np.zeros((2, 2))


def grown(corners: Doubles, margin: float) -> Doubles:
    return np.array([corners[0] - margin, corners[1] + margin])


def build_floor(world: World, corners: Doubles, cell: float, horizon: float) -> Floor:
    (x, y), (columns, rows) = corners[0].tolist(), np.ceil(np.ptp(corners, axis=0) / cell) + 1
    gaps = _gaps(world, (x, y), cell, (int(rows), int(columns)), horizon)
    gaps[[0, -1]] = gaps[:, [0, -1]] = -math.inf
    return Floor(x, y, cell, int(columns), gaps.ravel(), *flood_scratch(gaps.size))


def flood_scratch(cells: int) -> tuple[Cells, NDArray[np.int32]]:
    return np.zeros(cells, np.int32), np.full(cells, _UNREACHED, np.int32)


@compiled
def centre_of(floor: Floor, index: int) -> tuple[float, float]:
    row, column = divmod(index, floor.columns)
    return floor.x + column * floor.cell, floor.y + row * floor.cell


@compiled
def cell_at(floor: Floor, x: float, y: float) -> int:
    row, column = round((y - floor.y) / floor.cell), round((x - floor.x) / floor.cell)
    return row * floor.columns + column


def cell_centres(floor: Floor) -> tuple[Doubles, Doubles]:
    rows, columns = np.divmod(np.arange(len(floor.gaps), dtype=np.int32), floor.columns)
    return floor.x + floor.cell * columns, floor.y + floor.cell * rows


def arrives_at(world: World, needs: Needs, place: tuple[float, float]) -> bool:
    """Whether a place that is near enough to the world's goal has a clear path to it."""
    assert world.goal.at
    scene, width = _obstacles_alone(world), 2 * needs.half_width
    return has_clear_path(scene, place, world.goal.at, needs.goal_radius, width)


@compiled
def _drop_hidden(
    floor: Floor, scene: Scene, goal: tuple[float, float], needs: Needs, cells: Cells
) -> int:
    kept = 0
    for index in cells:
        centre = centre_of(floor, index)
        if has_clear_path(scene, centre, goal, needs.goal_radius, 2 * needs.half_width):
            cells[kept], kept = index, kept + 1
    return kept


def arrival_cells(floor: Floor, world: World, needs: Needs, radius: float) -> Cells:
    """The cells within `radius` of the world's goal that have a clear path to it."""
    assert world.goal.at
    cells = floor.reached[: cells_around(floor, *world.goal.at, radius)].copy()
    return cells[: _drop_hidden(floor, _obstacles_alone(world), world.goal.at, needs, cells)]


@compiled
def cells_around(floor: Floor, x: float, y: float, radius: float) -> int:
    """List the cells of a disc in `floor.reached`, and return how many there are."""
    middle, cells, count = cell_at(floor, x, y), math.ceil(radius / floor.cell), 0
    for row in range(-cells, cells + 1):
        for column in range(-cells, cells + 1):
            index = middle + row * floor.columns + column
            if 0 <= index < len(floor.gaps) and count < len(floor.reached):
                cell_x, cell_y = centre_of(floor, index)
                if (cell_x - x) ** 2 + (cell_y - y) ** 2 <= radius**2:
                    floor.reached[count], count = index, count + 1
    return count


@compiled
def _reach(floor: Floor, index: int, least_gap: float, ring: int, count: int) -> int:
    if floor.rings[index] != _UNREACHED or floor.gaps[index] < least_gap:
        return count
    floor.rings[index], floor.reached[count] = ring, index
    return count + 1


@compiled
def flood(floor: Floor, sources: Cells, least_gap: float, last_ring: int) -> int:
    """Spread from `sources`, a ring of cells at a time, over cells with at least that gap.

    Fills `floor.reached` and `floor.rings`, and returns how many cells were reached. Diagonal
    steps in every second ring make the rings octagons, within 12% of the true length.
    """
    count, ring, ring_start = 0, 0, 0
    for index in sources:
        count = _reach(floor, index, least_gap, ring, count)
    while ring_start < count and ring < last_ring:
        ring_cells, ring_start, ring = floor.reached[ring_start:count], count, ring + 1
        for index in ring_cells:
            for step in (-floor.columns, -1, 1, floor.columns):
                count = _reach(floor, index + step, least_gap, ring, count)
            if ring % 2 == 0:
                for step in (floor.columns - 1, floor.columns + 1):
                    count = _reach(floor, index + step, least_gap, ring, count)
                    count = _reach(floor, index - step, least_gap, ring, count)
    return count


@compiled
def drain(floor: Floor, count: int) -> None:
    """Undo a flood that reached `count` cells, so that the next can begin."""
    for index in floor.reached[:count]:
        floor.rings[index] = _UNREACHED


def path_lengths(floor: Floor, sources: Cells, least_gap: float) -> Doubles:
    """From the nearest of `sources` to each cell, in metres; infinite where there is no path."""
    count = flood(floor, sources, least_gap, len(floor.gaps))
    lengths = np.where(floor.rings == _UNREACHED, np.inf, floor.cell * floor.rings)
    drain(floor, count)
    return lengths
