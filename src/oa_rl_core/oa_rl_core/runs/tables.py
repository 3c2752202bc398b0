"""Write and read a run's CSV tables."""

import csv
import io
import math
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oa_rl_core.arrays import Doubles, Integers, Singles
from oa_rl_core.runs.folder import RunFolder, write_atomically
from oa_rl_core.task.rules import Outcome
from oa_rl_core.training.episodes import Episodes

PATHS_KEPT = 50  # At each end of a run.
_COLUMNS = "episode,outcome,steps,policy,reward,start_x,start_y,start_heading,actions"
_OUTCOMES = [outcome.label for outcome in Outcome]
_DRIVERS = ("target", "source")
_NUMERALS = [str(action) for action in range(256)]


class History(NamedTuple):
    """One value for each episode of a run."""

    outcomes: Integers
    steps: Integers
    by_source: NDArray[np.bool_]
    rewards: Doubles


def _cell(value: object) -> object:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.6g}"
    # A spreadsheet would run a user's text as a formula.
    return f"'{value}" if isinstance(value, str) and value[:1] in tuple("=+-@\t\r") else value


def write_rows(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    text = io.StringIO()
    columns = list(dict.fromkeys(column for row in rows for column in row))
    cells = ([_cell(row.get(column)) for column in columns] for row in rows)
    csv.writer(text, lineterminator="\n").writerows([columns, *cells])
    write_atomically(path, text.getvalue().encode())


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


class EpisodeWriter:
    """Appends every episode to a table, and keeps the first and last paths."""

    def __init__(self, table: Path) -> None:
        self._file = table.open("x", encoding="utf-8")
        self._file.write(_COLUMNS + "\n")
        self._written = 0
        self._first_paths: list[tuple[int, Singles]] = []
        self._last_paths: deque[tuple[int, Singles]] = deque(maxlen=PATHS_KEPT)

    def write(self, episodes: Episodes) -> None:
        columns = (*episodes[:4], episodes.poses[:, 0])
        lines = []
        for row, (outcome, steps, by_source, reward, (x, y, heading)) in enumerate(
            zip(*(column.tolist() for column in columns), strict=True)
        ):
            actions = " ".join([_NUMERALS[a] for a in episodes.actions[row, :steps].tobytes()])
            lines.append(
                f"{self._written + row + 1},{_OUTCOMES[outcome]},{steps},{_DRIVERS[by_source]},"
                f"{reward:g},{x:.3f},{y:.3f},{heading:.3f},{actions}\n"
            )
        self._file.write("".join(lines))
        self._file.flush()
        self._keep_paths(episodes)
        self._written += len(lines)

    def close(self) -> None:
        self._file.close()

    def write_paths(self, table: Path) -> None:
        paths = dict([*self._first_paths, *self._last_paths])
        lines = [
            f"{episode},{step},{x:.3f},{y:.3f},{heading:.3f}\n"
            for episode, poses in paths.items()
            for step, (x, y, heading) in enumerate(poses.tolist())
        ]
        write_atomically(table, "".join(["episode,step,x,y,heading\n", *lines]).encode())

    def _keep_paths(self, episodes: Episodes) -> None:
        def path(row: int) -> tuple[int, Singles]:
            return self._written + row + 1, episodes.poses[row, : episodes.steps[row] + 1].copy()

        rows = range(len(episodes.steps))
        self._first_paths += map(path, rows[: PATHS_KEPT - len(self._first_paths)])
        self._last_paths += map(path, rows[-PATHS_KEPT:])


def read_history(episodes_table: Path) -> History:
    table = np.loadtxt(
        episodes_table,
        delimiter=",",
        skiprows=1,
        usecols=(1, 2, 3, 4),
        converters={1: _OUTCOMES.index, 3: _DRIVERS.index},
        ndmin=2,
    )
    outcomes, steps, drivers = table[:, :3].T.astype(np.int64)
    return History(outcomes, steps, drivers == 1, table[:, 3])


def read_paths(folder: RunFolder) -> dict[int, Doubles]:
    """Rows of x, y and heading, by episode number."""
    table = np.loadtxt(folder.paths, delimiter=",", skiprows=1, ndmin=2)
    return {int(episode): table[table[:, 0] == episode, 2:] for episode in np.unique(table[:, 0])}
