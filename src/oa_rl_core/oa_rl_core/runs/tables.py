"""Write and read a run's CSV tables."""

import csv
import io
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oa_rl_core.arrays import Doubles, Integers
from oa_rl_core.runs.folder import RunFolder, write_atomically
from oa_rl_core.task.rules import Outcome

OUTCOMES = [outcome.label for outcome in Outcome]
DRIVERS = ("target", "source")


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


def read_history(episodes_table: Path) -> History:
    table = np.loadtxt(
        episodes_table,
        delimiter=",",
        skiprows=1,
        usecols=(1, 2, 3, 4),
        converters={1: OUTCOMES.index, 3: DRIVERS.index},
        ndmin=2,
    )
    outcomes, steps, drivers = table[:, :3].T.astype(np.int64)
    return History(outcomes, steps, drivers == 1, table[:, 3])


def read_paths(folder: RunFolder) -> dict[int, Doubles]:
    """Rows of x, y and heading, by episode number."""
    table = np.loadtxt(folder.paths, delimiter=",", skiprows=1, ndmin=2)
    return {int(episode): table[table[:, 0] == episode, 2:] for episode in np.unique(table[:, 0])}
