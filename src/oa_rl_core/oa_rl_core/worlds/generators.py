"""Generate the worlds that a navigator trains in: some still, and some with moving obstacles."""

import itertools
import math
from collections.abc import Callable, Iterator

import numpy as np

from oa_rl_core.config.robot import Robot
from oa_rl_core.config.world import Box, Cylinder, MovingGroup, World

Shapes = list[Box | Cylinder]
Random = np.random.Generator

_HEIGHT = 2.0
_WALL = 0.1  # Its thickness, in metres.
_DOOR = 0.8


def _box(x: float, y: float, length: float, width: float, yaw: float = 0.0) -> Box:
    return Box.model_construct(at=(x, y), size=(length, width), yaw=yaw, height=_HEIGHT)


def _post(x: float, y: float, radius: float) -> Cylinder:
    return Cylinder.model_construct(at=(x, y), radius=radius, height=_HEIGHT)


def _wall(ax: float, ay: float, bx: float, by: float) -> Box:
    """Along x or along y."""
    return _box((ax + bx) / 2, (ay + by) / 2, abs(bx - ax) + _WALL, abs(by - ay) + _WALL)


def _outer_walls(width: float, depth: float) -> Shapes:
    corners = [(0.0, 0.0), (width, 0.0), (width, depth), (0.0, depth), (0.0, 0.0)]
    return [_wall(*a, *b) for a, b in itertools.pairwise(corners)]


def _wall_with_door(a: np.ndarray, b: np.ndarray, door: float, rng: Random) -> Shapes:
    length, opening = math.dist(a, b), door + _WALL
    before, along = rng.uniform(0.1, max(0.1, length - opening - 0.1)), (b - a) / length
    parts = (a, a + before * along), (a + min(before + opening, length) * along, b)
    return [_wall(*first.tolist(), *last.tolist()) for first, last in parts]


def _furniture(x: float, y: float, rng: Random) -> Iterator[Box | Cylinder]:
    kind, yaw = rng.integers(4), rng.uniform(0, math.pi)
    if kind == 0:
        yield _box(x, y, rng.uniform(0.3, 1.4), rng.uniform(0.3, 0.7), math.degrees(yaw))
    elif kind == 1:
        yield _post(x, y, rng.uniform(0.05, 0.3))
    else:  # A table or a chair, of which a laser sees the legs.
        length, width = (rng.uniform(0.8, 1.5), rng.uniform(0.5, 0.8)) if kind == 2 else (0.4, 0.4)
        radius, cos, sin = rng.uniform(0.015, 0.035), math.cos(yaw), math.sin(yaw)
        for u, v in itertools.product((-length / 2, length / 2), (-width / 2, width / 2)):
            yield _post(x + cos * u - sin * v, y + sin * u + cos * v, radius)


def _furnish(width: float, depth: float, per_square_metre: float, rng: Random) -> Shapes:
    places = rng.uniform(
        (0.5, 0.5), (width - 0.5, depth - 0.5), (round(width * depth * per_square_metre), 2)
    )
    return [shape for x, y in places.tolist() for shape in _furniture(x, y, rng)]


def _lattice(
    xs: np.ndarray, ys: np.ndarray, extra_share: float, rng: Random
) -> Iterator[tuple[np.ndarray, np.ndarray, bool]]:
    """The ends of each wall between two cells, and whether it is open. All cells are joined."""
    cells = list(itertools.product(range(len(xs) - 1), range(len(ys) - 1)))
    pairs = [((i, j), n) for i, j in cells for n in ((i + 1, j), (i, j + 1)) if n in cells]
    region = {cell: index for index, cell in enumerate(cells)}
    for index in rng.permutation(len(pairs)):
        (i, j), (k, m) = one, other = pairs[index]
        kept, joined = region[one], region[other]
        region = {cell: kept if old == joined else old for cell, old in region.items()}
        is_open = kept != joined or rng.random() < extra_share
        yield np.array([xs[k], ys[m]]), np.array([xs[i + 1], ys[j + 1]]), is_open


def _edges(count: int, least: float, most: float, rng: Random) -> np.ndarray:
    return np.cumsum([0, *rng.uniform(least, most, count)])


def flat(rng: Random, scale: float) -> Shapes:
    """Nine or twelve furnished rooms, joined by doors."""
    xs = _edges(int(rng.integers(3, 5)), 2.2 * scale, 4.2 * scale, rng)
    ys = _edges(3, 2.2 * scale, 4.2 * scale, rng)
    shapes = _outer_walls(xs[-1], ys[-1]) + _furnish(
        xs[-1], ys[-1], rng.uniform(0.03, 0.15) / scale, rng
    )
    for a, b, is_open in _lattice(xs, ys, 0.3, rng):
        shapes += _wall_with_door(a, b, _DOOR * scale, rng) if is_open else [_wall(*a, *b)]
    return shapes


def corridors(rng: Random, scale: float) -> Shapes:
    """A maze of passages of mixed widths, with some things left standing in them."""
    xs, ys = (_edges(7, 0.85 * scale, 2.0 * scale, rng) for _ in range(2))
    shapes = _outer_walls(xs[-1], ys[-1]) + _furnish(xs[-1], ys[-1], 0.03, rng)
    return shapes + [_wall(*a, *b) for a, b, is_open in _lattice(xs, ys, 0.35, rng) if not is_open]


def hall(rng: Random, scale: float) -> Shapes:
    """One large room, from nearly empty to crowded with furniture."""
    width, depth = rng.uniform(8, 14, 2) * scale
    return _outer_walls(width, depth) + _furnish(
        width, depth, rng.uniform(0.03, 0.45) / scale**2, rng
    )


def cave(rng: Random, scale: float) -> Shapes:
    """Clumps of posts, grown by a cellular automaton from random cells."""
    cell, (rows, columns) = rng.uniform(0.13, 0.18) * scale, rng.integers(30, 56, 2)
    filled = rng.random((rows, columns)) < rng.uniform(0.13, 0.3)
    for _ in range(rng.integers(2, 5)):
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(filled, 1), (3, 3))
        neighbours = windows.sum(axis=(2, 3)) - filled
        filled = (neighbours >= 5) | (filled & (neighbours > 1))
    posts = [
        _post(cell * (c + 0.5), cell * (r + 0.5), cell / 2) for r, c in np.argwhere(filled).tolist()
    ]
    return [*_outer_walls(cell * columns, cell * rows), *posts]


def office(rng: Random, scale: float) -> Shapes:
    """A flat, a maze or a hall, made roomy enough for people to pass the robot."""
    return (flat, corridors, hall)[rng.integers(3)](rng, 1.3 * scale)


def square(rng: Random, scale: float) -> Shapes:
    """A large room that is nearly empty."""
    width, depth = rng.uniform(14, 21, 2) * scale
    return _outer_walls(width, depth) + _furnish(width, depth, rng.uniform(0, 0.008), rng)


def _moving(kind: str, rng: Random, top_speed: float) -> tuple[MovingGroup, ...]:
    if kind == "offices":
        return (MovingGroup(count=(3, 12), radius=(0.18, 0.3), speed=(0.4, 1.6)),)
    if kind != "crowds":
        return ()
    # No robot could dodge what is both blind and far faster than itself.
    fastest, radius = min(max(1.05 * top_speed, 0.1), 2.5), rng.uniform(0.3, 0.58)
    speed = 0.2 * fastest + 0.03, fastest
    return (MovingGroup(kind="blind", count=(6, 22), radius=(radius, radius), speed=speed),)


GENERATORS: dict[str, Callable[[Random, float], Shapes]] = {
    "caves": cave,
    "flats": flat,
    "corridors": corridors,
    "halls": hall,
    "offices": office,
    "crowds": square,
}


def generate(world: World, robot: Robot, *seeds: int) -> World:
    """One of the worlds that `world.generate` names. They grow to fit a robot over 0.5 m wide."""
    rng = np.random.default_rng(seeds)
    kind = world.generate[rng.integers(len(world.generate))]
    shapes = GENERATORS[kind](rng, max(1.0, (robot.half_width + 0.15) / 0.4))
    moving = world.moving or _moving(kind, rng, robot.gate.max_speed if robot.gate else 0.0)
    return world.model_copy(update={"obstacles": tuple(shapes), "generate": (), "moving": moving})
