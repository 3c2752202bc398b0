"""Show the success rate and the time left: as a bar on a terminal, and as lines elsewhere."""

import datetime
import sys
import time
from collections.abc import Callable
from typing import Protocol

import numpy as np
import rich.console
import rich.progress

from oa_rl_core.runs.measures import percent

_RECENT_EPISODES = 100
_SECONDS_BETWEEN_LINES = 5.0


class Progress(Protocol):
    def update(self, outcomes: np.ndarray, total: int) -> None: ...

    def close(self) -> None: ...


def _success(outcomes: np.ndarray) -> str:
    recent = outcomes[-_RECENT_EPISODES:]
    return f"success {percent(recent):.0f}% of the last {len(recent)}"


class ProgressLines:
    def __init__(self, say: Callable[[str], object]) -> None:
        self._say = say
        self._first: tuple[float, int] | None = None
        self._last_line = time.monotonic()

    def update(self, outcomes: np.ndarray, total: int) -> None:
        now, done = time.monotonic(), len(outcomes)
        # The pace is measured from the first report on, which leaves the start-up out of it.
        began, done_then = self._first = self._first or (now, done)
        if done < total and (done == done_then or now - self._last_line < _SECONDS_BETWEEN_LINES):
            return
        self._last_line = now
        left = datetime.timedelta(
            0, round((total - done) * (now - began) / max(1, done - done_then))
        )
        self._say(f"episode {done}/{total}, {_success(outcomes)}, {left} left")

    def close(self) -> None:
        """Nothing is held."""


class ProgressBar:
    def __init__(self) -> None:
        self._bar = rich.progress.Progress(
            rich.progress.BarColumn(),
            rich.progress.MofNCompleteColumn(),
            "{task.description}",
            rich.progress.TimeRemainingColumn(),
            "left",
            console=rich.console.Console(stderr=True),
            speed_estimate_period=600,
        )
        self._task = self._bar.add_task("")

    def update(self, outcomes: np.ndarray, total: int) -> None:
        self._bar.update(
            self._task, completed=len(outcomes), total=total, description=_success(outcomes)
        )
        self._bar.start()

    def close(self) -> None:
        self._bar.stop()


def to_stderr(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def show_progress(say: Callable[[str], object] = to_stderr) -> Progress:
    return ProgressBar() if sys.stderr.isatty() else ProgressLines(say)
