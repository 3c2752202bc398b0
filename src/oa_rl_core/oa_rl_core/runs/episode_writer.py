"""Append episodes to a run's table, in a way that a checkpoint can take back."""

import os
from collections import deque
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from oa_rl_core.arrays import Integers, Singles
from oa_rl_core.errors import InputError
from oa_rl_core.jit import compiled
from oa_rl_core.learning.agent import Snapshot
from oa_rl_core.runs.folder import write_atomically
from oa_rl_core.runs.tables import DRIVERS, OUTCOMES, read_history
from oa_rl_core.training.episodes import Episodes

PATHS_KEPT = 50  # At each end of a run.
_HEADING = b"episode,outcome,steps,policy,reward,start_x,start_y,start_heading,actions\n"
_ROW = "%d,%s,%d,%s,%g,%.3f,%.3f,%.3f,%s\n"
_ZERO, _SPACE, _NEWLINE = b"0 \n"


@compiled
def _spell_actions(actions: NDArray[np.uint8], steps: Integers, text: NDArray[np.uint8]) -> int:
    """A line for each episode, of numbers below 100. Return the text's length."""
    length = 0
    for row in range(len(steps)):
        for step in range(steps[row]):
            if actions[row, step] >= 10:
                text[length] = _ZERO + actions[row, step] // 10
                length += 1
            text[length], text[length + 1] = _ZERO + actions[row, step] % 10, _SPACE
            length += 2
        length -= steps[row] > 0
        text[length] = _NEWLINE
        length += 1
    return length


class EpisodeWriter:
    """It also keeps the first and the last paths."""

    def __init__(self, table: Path) -> None:
        self._table = table
        self._written = self._bytes = 0
        self._first_paths: list[tuple[int, Singles]] = []
        self._last_paths: deque[tuple[int, Singles]] = deque(maxlen=PATHS_KEPT)

    def write(self, episodes: Episodes) -> None:
        count, text = len(episodes.steps), np.empty(3 * episodes.actions.size + 1, np.uint8)
        length = _spell_actions(episodes.actions, episodes.steps, text)
        rows = zip(
            range(self._written + 1, self._written + count + 1),
            map(OUTCOMES.__getitem__, episodes.outcomes.tolist()),
            episodes.steps.tolist(),
            map(DRIVERS.__getitem__, episodes.by_source.tolist()),
            episodes.rewards.tolist(),
            *episodes.poses[:, 0, :3].T.tolist(),
            text[:length].tobytes().decode().splitlines(),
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
            for episode, poses in self._paths().items()
            for step, (x, y, heading) in enumerate(poses.tolist())
        ]
        write_atomically(table, "".join(["episode,step,x,y,heading\n", *lines]).encode())

    def save(self) -> Snapshot:
        """The rows that it counts are on the disk by the time this returns."""
        if self._bytes:
            with self._table.open("ab") as file:
                os.fsync(file.fileno())
        paths = self._paths()
        return {
            "sizes": np.array([self._written, self._bytes]),
            "paths": np.array([(n, len(poses)) for n, poses in paths.items()], np.int64),
            "poses": np.concatenate([np.zeros((0, 3), np.float32), *paths.values()]),
        }

    def restore(self, snapshot: Snapshot) -> Integers:
        """Drop the rows written since the snapshot, and return the outcomes of the others."""
        self._written, self._bytes = snapshot["sizes"].tolist()
        first = 0
        for episode, length in snapshot["paths"].tolist():
            path, first = (episode, snapshot["poses"][first : first + length]), first + length
            self._first_paths += [path] if episode <= PATHS_KEPT else []
            self._last_paths.append(path)
        if self._bytes and not self._is_intact():
            raise InputError(f"{self._table}: changed since the last checkpoint; put it back")
        self._cut_back()
        return read_history(self._table).outcomes if self._bytes else np.zeros(0, np.int64)

    def _is_intact(self) -> bool:
        content = self._table.read_bytes()[: self._bytes] if self._table.exists() else b""
        rows = content.count(b"\n") - 1
        return (len(content), rows, content[-1:]) == (self._bytes, self._written, b"\n")

    def _cut_back(self) -> None:
        if self._bytes:
            os.truncate(self._table, self._bytes)
        else:
            self._table.unlink(missing_ok=True)

    def _paths(self) -> dict[int, Singles]:
        return dict([*self._first_paths, *self._last_paths])

    def _keep_paths(self, episodes: Episodes) -> None:
        def path(row: int) -> tuple[int, Singles]:
            return self._written + row + 1, episodes.poses[row, : episodes.steps[row] + 1].copy()

        rows = range(len(episodes.steps))
        self._first_paths += map(path, rows[: PATHS_KEPT - len(self._first_paths)])
        self._last_paths += map(path, rows[-PATHS_KEPT:])
