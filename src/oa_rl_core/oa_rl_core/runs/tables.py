"""Write and read a run's CSV tables."""

import csv
import io
import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oa_rl_core.arrays import Doubles, Integers
from oa_rl_core.errors import InputError
from oa_rl_core.files import write_atomically
from oa_rl_core.runs.folder import RunFolder
from oa_rl_core.task.rules import Outcome

OUTCOMES = [outcome.label for outcome in Outcome]
ACTING_POLICIES = ("target", "source")
_HISTORY_COLUMNS = ("episode", "outcome", "steps", "policy", "reward")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


class History(NamedTuple):
    """One value for each episode of a run."""

    outcomes: Integers
    steps: Integers
    by_source: NDArray[np.bool_]
    rewards: Doubles


def _cell(value: object) -> object:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.6g}"
    if isinstance(value, str) and value[:1] in tuple("=+-@\t\r") and not _NUMBER.fullmatch(value):
        return f"'{value}"  # A spreadsheet would run it as a formula.
    return value


def write_rows(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    text = io.StringIO()
    columns = list(dict.fromkeys(column for row in rows for column in row))
    cells = ([_cell(row.get(column)) for column in columns] for row in rows)
    csv.writer(text, lineterminator="\n").writerows([columns, *cells])
    write_atomically(path, text.getvalue().encode())


@contextmanager
def reading_table(path: Path) -> Iterator[Iterator[str]]:
    """Yield a table's non-empty lines. A parsing error in the block becomes an InputError."""
    try:
        with path.open(newline="", encoding="utf-8-sig") as file:
            heading = next(lines := (line for line in file if line.strip(", \r\n")), "")
            if "," not in heading:
                raise ValueError("its first line has no commas")
            yield itertools.chain([heading], lines)
    except (ValueError, TypeError, KeyError, csv.Error) as error:
        raise InputError(
            f"{path}: {str(error).rstrip('.'):.100}; save it as UTF-8 with commas, "
            "with the rows and columns that it had"
        ) from None


def read_rows(path: Path) -> list[dict[str, str]]:
    with reading_table(path) as lines:
        return list(csv.DictReader(lines))


def read_history(episodes_table: Path) -> History:
    """Read a run's episodes table, whose rows and columns may be in any order."""
    with reading_table(episodes_table) as lines:
        names = next(csv.reader(lines))
        if missing := [name for name in _HISTORY_COLUMNS if name not in names]:
            raise ValueError(f"it has no column {missing[0]}")
        if not (first := next(lines, "")):
            raise ValueError("it has no rows")
        table = np.loadtxt(
            itertools.chain([first], lines),
            delimiter=",",
            quotechar='"',
            usecols=[names.index(name) for name in _HISTORY_COLUMNS],
            converters={
                names.index("outcome"): OUTCOMES.index,
                names.index("policy"): ACTING_POLICIES.index,
            },
            ndmin=2,
        )
        order = table[:, 0].argsort(kind="stable")
        if (table[order, 0] != np.arange(1, len(table) + 1)).any():
            raise ValueError("an episode is missing, or given twice")
    outcomes, steps, acting = (table[order, column].astype(np.int64) for column in (1, 2, 3))
    return History(outcomes, steps, acting == 1, table[order, 4])


def read_paths(folder: RunFolder) -> dict[int, Doubles]:
    """Rows of x, y and heading, by episode number."""
    table = np.loadtxt(folder.paths, delimiter=",", skiprows=1, ndmin=2)
    return {int(episode): table[table[:, 0] == episode, 2:] for episode in np.unique(table[:, 0])}
