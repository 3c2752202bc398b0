"""Append episodes to a run's table, which a resumed run cuts back to its checkpoint."""

import csv
import itertools
import logging
import os
from collections import defaultdict
from pathlib import Path

import numpy as np

from oa_rl_core.arrays import Integers, Singles
from oa_rl_core.errors import InputError
from oa_rl_core.files import write_atomically
from oa_rl_core.learning.agent import Snapshot
from oa_rl_core.runs.tables import ACTING_POLICIES, OUTCOMES, read_history, reading_table
from oa_rl_core.task.episodes import Episodes

PATHS_KEPT = 50  # At each end of a run.
_KINDS: dict[str, type] = {
    "episode": int,
    "outcome": str,
    "steps": int,
    "policy": str,
    **dict.fromkeys(("reward", "start_x", "start_y", "start_heading"), float),
    "actions": str,
}
_HEADING = ",".join(_KINDS).encode() + b"\n"
_ROW = "%d,%s,%d,%s,%g,%.3f,%.3f,%.3f,%s\n"
_NUMBERS = np.array(list(map(str, range(256))), object)  # Looking one up beats printing it.


class EpisodeWriter:
    """Writes a row for each episode, and keeps the paths of the first and last episodes."""

    def __init__(self, table: Path) -> None:
        self._table = table
        self._written = self._bytes = 0
        self._paths: dict[int, Singles] = {}  # Poses, by episode number.

    def write(self, episodes: Episodes) -> None:
        count, actions = len(episodes.steps), zip(episodes.actions, episodes.steps, strict=True)
        rows = zip(
            range(self._written + 1, self._written + count + 1),
            map(OUTCOMES.__getitem__, episodes.outcomes.tolist()),
            episodes.steps.tolist(),
            map(ACTING_POLICIES.__getitem__, episodes.by_source.tolist()),
            episodes.rewards.tolist(),
            *episodes.poses[:, 0, :3].T.tolist(),
            (" ".join(_NUMBERS[row[:steps]].tolist()) for row, steps in actions),
            strict=True,
        )
        content = (b"" if self._bytes else _HEADING) + "".join(map(_ROW.__mod__, rows)).encode()
        try:
            with self._table.open("ab") as file:
                file.write(content)
        except OSError as error:
            self._cut_back()  # A full disk must not leave half a row.
            raise OSError(error.errno, error.strerror, str(self._table)) from None
        self._keep_paths(episodes)
        self._written, self._bytes = self._written + count, self._bytes + len(content)

    def write_paths(self, table: Path) -> None:
        lines = [
            f"{episode},{step},{x:.3f},{y:.3f},{heading:.3f}\n"
            for episode, poses in self._paths.items()
            for step, (x, y, heading) in enumerate(poses.tolist())
        ]
        write_atomically(table, "".join(["episode,step,x,y,heading\n", *lines]).encode())

    def save(self) -> Snapshot:
        """Flush the table to the disk, and return its size and the kept paths."""
        if self._bytes:
            with self._table.open("ab") as file:
                os.fsync(file.fileno())
        return {
            "sizes": np.array([self._written, self._bytes]),
            "paths": np.array([(n, len(poses)) for n, poses in self._paths.items()], np.int64),
            "poses": np.concatenate([np.zeros((0, 3), np.float32), *self._paths.values()]),
        }

    def restore(self, snapshot: Snapshot) -> Integers:
        """Drop the rows written since the snapshot, and return the outcomes of the others."""
        self._written, self._bytes = snapshot["sizes"].tolist()
        poses = snapshot["poses"]
        for episode, length in snapshot["paths"].tolist():
            self._paths[episode], poses = poses[:length], poses[length:]
        if self._bytes:
            if not self._table.exists():
                raise InputError(f"{self._table}: missing; put it back")
            self._undo_edits()
        self._cut_back()
        return read_history(self._table).outcomes if self._bytes else np.zeros(0, np.int64)

    def _undo_edits(self) -> None:
        """If someone has edited the table, keep a copy of their version and restore ours."""
        is_intact, has_only_own_rows = self._inspect()
        if is_intact and has_only_own_rows:
            return
        content = None if is_intact else self._written_afresh()
        names = (self._table.with_suffix(f".edited_{n}.csv") for n in itertools.count(1))
        kept = next(name for name in names if not name.exists())
        write_atomically(kept, self._table.read_bytes(), durable=True)
        logging.getLogger(__name__).warning("The table had been changed, and is kept as %s", kept)
        if content:
            write_atomically(self._table, content, durable=True)
            self._bytes = len(content)

    def _inspect(self) -> tuple[bool, bool]:
        """Return whether the checkpoint's rows are intact, and whether all rows are in sequence."""
        with self._table.open("rb") as file:
            has_heading, end = file.readline() == _HEADING, 0
            for number, line in enumerate(file, 1):
                if not (label := b"%d," % number).startswith(line[: len(label)]):
                    return has_heading and end == self._bytes, False
                end = file.tell() if number == self._written else end
        return has_heading and end == self._bytes, True

    def _written_afresh(self) -> bytes:
        with reading_table(self._table) as lines:
            found = defaultdict(list)
            for row in csv.DictReader(lines):
                found[row["episode"]].append(row)
            rows = [_HEADING.decode()]
            for number in map(str, range(1, self._written + 1)):
                if len(found[number]) != 1:
                    raise ValueError(f"episode {number} is missing, or given twice")
                (row,) = found[number]
                rows.append(_ROW % tuple(kind(row[name]) for name, kind in _KINDS.items()))
        return "".join(rows).encode()

    def _cut_back(self) -> None:
        if self._bytes:
            os.truncate(self._table, self._bytes)
        else:
            self._table.unlink(missing_ok=True)

    def _keep_paths(self, episodes: Episodes) -> None:
        rows, first = range(len(episodes.steps)), self._written + 1
        for row in (*rows[: max(0, PATHS_KEPT - self._written)], *rows[-PATHS_KEPT:]):
            self._paths[first + row] = episodes.poses[row, : episodes.steps[row] + 1].copy()
        middle = range(PATHS_KEPT + 1, first + len(rows) - PATHS_KEPT)
        self._paths = {n: poses for n, poses in self._paths.items() if n not in middle}
