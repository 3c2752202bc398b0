"""Write and read a run's CSV tables."""

import csv
import io
from collections import deque
from collections.abc import Iterable, Sequence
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


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *rows])
    write_atomically(path, text.getvalue().encode())


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


class EpisodeWriter:
    """Appends every episode to `episodes.csv`, and keeps the first and last paths."""

    def __init__(self, folder: RunFolder) -> None:
        self._folder = folder
        self._file = folder.episodes.open("x", encoding="utf-8")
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
        paths = dict([*self._first_paths, *self._last_paths])
        rows = [
            (episode, step, *(f"{value:.3f}" for value in pose))
            for episode, poses in paths.items()
            for step, pose in enumerate(poses.tolist())
        ]
        write_rows(self._folder.paths, ("episode", "step", "x", "y", "heading"), rows)

    def _keep_paths(self, episodes: Episodes) -> None:
        def path(row: int) -> tuple[int, Singles]:
            return self._written + row + 1, episodes.poses[row, : episodes.steps[row] + 1].copy()

        rows = range(len(episodes.steps))
        self._first_paths += map(path, rows[: PATHS_KEPT - len(self._first_paths)])
        self._last_paths += map(path, rows[-PATHS_KEPT:])


def read_history(folder: RunFolder) -> History:
    table = np.loadtxt(
        folder.episodes,
        np.int64,
        delimiter=",",
        skiprows=1,
        usecols=(1, 2, 3),
        converters={1: _OUTCOMES.index, 3: _DRIVERS.index},
        ndmin=2,
    )
    return History(table[:, 0], table[:, 1], table[:, 2] == 1)


def read_paths(folder: RunFolder) -> dict[int, Doubles]:
    """Rows of x, y and heading, by episode number."""
    table = np.loadtxt(folder.paths, delimiter=",", skiprows=1, ndmin=2)
    return {int(episode): table[table[:, 0] == episode, 2:] for episode in np.unique(table[:, 0])}
