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
from oa_rl_core.simulation.groups import LOOSE
from oa_rl_core.simulation.motion import Body, clearance
from oa_rl_core.simulation.scene import GOAL, Scene, build_scene

_POINT = Body(np.array([[0.0, 0.0, 1e-9, 0.0, 0.0, 1.0]]), 0.0, 0.0)


class Floor(NamedTuple):
    """Cells are numbered row by row. Those at the rim are blocked."""

    x: float  # Of the first cell's centre.
    y: float
    cell: float
    columns: int
    gaps: Singles  # From each centre to the nearest obstacle, up to a horizon; 0 or less inside.
    # Scratch.
    reached: NDArray[np.int32]
    is_reached: NDArray[np.bool_]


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
    scratch = np.zeros(gaps.size, np.int32), np.zeros(gaps.size, np.bool_)
    return Floor(x, y, cell, int(columns), gaps.ravel(), *scratch)


@compiled
def centre_of(floor: Floor, index: int) -> tuple[float, float]:
    row, column = divmod(index, floor.columns)
    return floor.x + column * floor.cell, floor.y + row * floor.cell


@compiled
def cell_at(floor: Floor, x: float, y: float) -> int:
    row, column = round((y - floor.y) / floor.cell), round((x - floor.x) / floor.cell)
    return row * floor.columns + column


@compiled
def _reach(floor: Floor, index: int, least_gap: float, count: int) -> int:
    if floor.is_reached[index] or floor.gaps[index] < least_gap:
        return count
    floor.is_reached[index], floor.reached[count] = True, index
    return count + 1


@compiled
def _reach_disc(floor: Floor, x: float, y: float, radius: float, least_gap: float) -> int:
    middle, cells, count = cell_at(floor, x, y), math.ceil(radius / floor.cell), 0
    for row in range(-cells, cells + 1):
        for column in range(-cells, cells + 1):
            index = middle + row * floor.columns + column
            if 0 <= index < len(floor.gaps):
                cell_x, cell_y = centre_of(floor, index)
                if (cell_x - x) ** 2 + (cell_y - y) ** 2 <= radius**2:
                    count = _reach(floor, index, least_gap, count)
    return count


@compiled
def flood(
    floor: Floor, disc: tuple[float, float, float], least_gap: float, way: tuple[float, float]
) -> tuple[int, int]:
    """Spread from a disc over cells with that gap. Return the run of `reached` whose way from the
    disc's centre is within the limits.

    Diagonal steps in every second ring make the rings octagons, within 12% of the true length.
    """
    x, y, radius = disc
    count, ring, ring_start, too_near = _reach_disc(floor, x, y, radius, least_gap), 0, 0, 0
    while ring_start < count and radius + (ring + 1) * floor.cell <= way[1]:
        too_near = count if radius + ring * floor.cell < way[0] else too_near
        ring_cells, ring_start, ring = floor.reached[ring_start:count], count, ring + 1
        for index in ring_cells:
            for step in (-floor.columns, -1, 1, floor.columns):
                count = _reach(floor, index + step, least_gap, count)
            if ring % 2 == 0:
                for step in (floor.columns - 1, floor.columns + 1):
                    count = _reach(floor, index + step, least_gap, count)
                    count = _reach(floor, index - step, least_gap, count)
    for index in floor.reached[:count]:
        floor.is_reached[index] = False
    return too_near, count
