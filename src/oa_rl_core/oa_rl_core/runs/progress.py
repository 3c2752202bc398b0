"""Show the success rate and the time left: as a bar on a terminal, and as lines elsewhere."""

import datetime
import sys
import time
from collections.abc import Callable
from typing import Protocol

import numpy as np
import rich.console
import rich.progress

from oa_rl_core.compile_cache import announce_compiling
from oa_rl_core.task.rules import percent

_RECENT_EPISODES = 100
_SECONDS_BETWEEN_LINES = 5.0

Steps = tuple[int, int] | None


class Progress(Protocol):
    def update(self, outcomes: np.ndarray, total: int | None, steps: Steps = None) -> None:
        """No `total` means a source task, whose length is not known in advance.

        A run that trains by steps gives how many it has done, and is to do.
        """

    def close(self) -> None: ...


def _success(outcomes: np.ndarray) -> str:
    recent = outcomes[-_RECENT_EPISODES:]
    return f"success {percent(recent):.0f}% of the last {len(recent)}"


class Countdown:
    """Says when another line is due, and how long is left."""

    def __init__(self) -> None:
        self._first: tuple[float, int] | None = None
        self._last_line = time.monotonic()

    def due(self, done: int, total: int | None) -> str | None:
        now = time.monotonic()
        # The pace is measured from the first report on, which leaves the start-up out of it.
        began, done_then = self._first or (now, done)
        self._first = (began, done_then) if total else None
        is_early = now - self._last_line < _SECONDS_BETWEEN_LINES or (total and done == done_then)
        if is_early and done != total:
            return None
        self._last_line = now
        if not total:
            return "still in the source task"
        seconds = (total - done) * (now - began) / max(1, done - done_then)
        return f"{datetime.timedelta(0, round(seconds))} left"


class ProgressLines:
    def __init__(self, say: Callable[[str], object]) -> None:
        self._say = say
        self._countdown = Countdown()

    def update(self, outcomes: np.ndarray, total: int | None, steps: Steps = None) -> None:
        unit, (done, total) = "step" if steps else "episode", steps or (len(outcomes), total)
        if left := self._countdown.due(done, total):
            self._say(f"{unit} {done}/{total or '?'}, {_success(outcomes)}, {left}")

    def close(self) -> None:
        """Lines need no cleaning up."""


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
        self._task = self._bar.add_task("", total=None)

    def update(self, outcomes: np.ndarray, total: int | None, steps: Steps = None) -> None:
        text = _success(outcomes) if total else f"source task, {_success(outcomes)}"
        done, total = steps or (len(outcomes), total)
        self._bar.update(self._task, completed=done, total=total, description=text)
        self._bar.start()

    def close(self) -> None:
        self._bar.stop()


def to_stderr(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def show_progress(say: Callable[[str], object] = to_stderr) -> Progress:
    announce_compiling()
    return ProgressBar() if sys.stderr.isatty() else ProgressLines(say)
