"""What the maze's agent sees: how tall the walls, the blocks and the goal look in each column."""

import numpy as np

from oa_rl_core.arrays import Doubles, Pixels, Singles
from oa_rl_core.config.world import GOAL_RGB, GROUND_RGB, OBSTACLE_RGB, SKY_RGB

COLUMNS = 7
VIEW_SIZE = 2 * COLUMNS
_BEARINGS = np.radians(np.linspace(90, -90, COLUMNS))  # Leftmost first.
_COLUMN_WIDTH = np.pi / (COLUMNS - 1)


def _free_distances(cells: np.ndarray, centre: Doubles, angles: Doubles) -> Doubles:
    """Return the distance along each ray to the first block or wall, in cells."""
    solid = np.argwhere(np.pad(cells == "#", 1, constant_values=True)) - 1
    rays = np.column_stack([-np.sin(angles), np.cos(angles)])[:, None]
    with np.errstate(divide="ignore"):
        sides = [(solid + side - centre) / rays for side in (-0.5, 0.5)]
    enters, leaves = np.minimum(*sides).max(axis=2), np.maximum(*sides).min(axis=2)
    return np.asarray(np.where((enters > 0) & (enters <= leaves), enters, np.inf).min(axis=1))


def view(cells: np.ndarray, row: int, column: int, turns: int) -> Singles:
    """The height of what is nearest in each column, and then of the goal, which towers over it.

    A height is 1 in the next cell, and falls with the distance.
    """
    centre, heading = np.array([row, column], np.float64), turns * np.pi / 2
    obstacles = 0.5 / _free_distances(cells, centre, heading + _BEARINGS)
    down, across = np.argwhere(cells == "G")[0] - centre
    bearing = (np.arctan2(-down, across) - heading + np.pi) % (2 * np.pi) - np.pi
    coverage = np.clip(1 - np.abs(_BEARINGS - bearing) / _COLUMN_WIDTH, 0, 1)
    goal = coverage / np.hypot(down, across) ** 0.25
    return np.concatenate([obstacles, goal]).round(3).astype(np.float32)


def paint(seen: Singles, size: int = 84) -> Pixels:
    """Render a view as a square picture."""
    obstacles, goal = (part[np.arange(size) * COLUMNS // size] for part in np.split(seen, 2))
    height = np.linspace(1, -1, size)[:, None]
    picture = np.where(height[..., None] > 0, SKY_RGB, GROUND_RGB).repeat(size, axis=1)
    picture[(height > 0) & (height < goal)] = GOAL_RGB
    picture[np.abs(height) < obstacles / 2] = OBSTACLE_RGB
    return picture.astype(np.uint8)
