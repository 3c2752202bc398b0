"""Time things and print the comparisons."""

import contextlib
import os
import platform
import re
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path

ROUNDS = 3


def rate(work: Callable[[], float]) -> float:
    """What `work` says it did, per second."""
    began = time.perf_counter()
    done = work()
    return done / (time.perf_counter() - began)


def steady_rate(work: Callable[[], float], seconds: float) -> float:
    """The same, over as many whole calls as fill `seconds`."""
    began, done = time.perf_counter(), 0.0
    while (passed := time.perf_counter() - began) < seconds:
        done += work()
    return done / passed


@contextlib.contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Confine this thread, and the threads and processes that it starts meanwhile."""
    allowed = os.sched_getaffinity(0)
    if len(allowed) < count:
        raise SystemExit(f"This benchmark needs {count} cores")
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def processor() -> str:
    named = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    return named[1] if named else platform.machine()


def show(name: str, ours: float, theirs: float, unit: str) -> None:
    figures = f"{ours:>12,.1f} against {theirs:>10,.1f} {unit}"
    print(f"{name:<56}{figures}: {ours / theirs:,.2f}x", flush=True)


def compare(name: str, ours: Callable[[], float], theirs: Callable[[], float], unit: str) -> None:
    """Take turns, so that both sides meet the same machine, and print the medians."""
    rounds = [(ours(), theirs()) for _ in range(ROUNDS)]
    first, second = (statistics.median(rates) for rates in zip(*rounds, strict=True))
    show(name, first, second, unit)
