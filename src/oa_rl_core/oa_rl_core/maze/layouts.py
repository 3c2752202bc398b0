"""Three related mazes: the same room and goal, with the blocks in other places."""

import functools
from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Doubles, Integers, Singles
from oa_rl_core.errors import InputError, suggest
from oa_rl_core.jit import compiled
from oa_rl_core.maze.camera import view

ACTIONS = ("forward", "left", "right")
AT_GOAL = -1
MAX_STEPS = 1000
_GOAL_REWARD, _STEP_REWARD, _BUMP_REWARD = 1.0, -0.01, -0.1
_HEADINGS = ((0, 1), (-1, 0), (0, -1), (1, 0))  # As rows and columns, turning left from the east.

# A "#" is a block and "G" is the goal. Walls surround the room.
LAYOUTS = {
    "a": (
        "..........",
        "......#.G.",
        "..##..#...",
        "..........",
        "....#...##",
        ".#..#.....",
        ".#.....#..",
        "..........",
    ),
    "b": (
        "...#......",
        "...#....G.",
        "..........",
        ".#...##.#.",
        ".#........",
        "....#.....",
        "....#..##.",
        "..........",
    ),
    "c": (
        "..........",
        ".#...#..G.",
        ".....#....",
        "..#....##.",
        "..#.......",
        ".....##...",
        ".##.......",
        "..........",
    ),
}


class Maze(NamedTuple):
    """Every pose is numbered, so that a step is a look-up."""

    poses: Integers  # Rows of row, column and quarter turns left of east.
    moves: Integers  # The pose that each action leads to, or AT_GOAL.
    views: Singles  # The distinct things that the camera sees: the agent's states.
    state_of: Integers  # The view from each pose.


@functools.cache
def build_maze(layout: str) -> Maze:
    if layout not in LAYOUTS:
        raise InputError(f"layout: no maze {layout!r}; {suggest(layout, list(LAYOUTS))}")
    cells = np.array([list(row) for row in LAYOUTS[layout]])
    poses = [(*cell, turns) for cell in np.argwhere(cells == ".").tolist() for turns in range(4)]
    numbers = {pose: number for number, pose in enumerate(poses)}
    numbers |= {(*np.argwhere(cells == "G")[0].tolist(), turns): AT_GOAL for turns in range(4)}
    moves = [
        [
            numbers.get((row + _HEADINGS[turns][0], column + _HEADINGS[turns][1], turns), number),
            numbers[row, column, (turns + 1) % 4],
            numbers[row, column, (turns - 1) % 4],
        ]
        for number, (row, column, turns) in enumerate(poses)
    ]
    seen = np.array([view(cells, *pose) for pose in poses])
    views, state_of = np.unique(seen, axis=0, return_inverse=True)
    return Maze(np.array(poses), np.array(moves), views, state_of.ravel())


@compiled
def move(maze: Maze, pose: int, action: int) -> tuple[int, float]:
    """The next pose and the reward."""
    after = maze.moves[pose, action]
    reward = _GOAL_REWARD if after == AT_GOAL else _BUMP_REWARD if after == pose else _STEP_REWARD
    return after, reward


def steps_to_goal(maze: Maze, actions: Integers) -> Doubles:
    """From each pose, by taking the action given for each view. Infinite if it never arrives."""
    after = maze.moves[np.arange(len(maze.poses)), actions[maze.state_of]]
    steps = np.append(np.full(len(after), np.inf), 0)  # The last stands for AT_GOAL.
    while not np.array_equal(further := 1 + steps[after], steps[:-1]):
        steps[:-1] = further
    return steps[:-1]
