"""Time things and print the comparisons."""

import statistics
import time
from collections.abc import Callable

ROUNDS = 3


def rate(work: Callable[[], float]) -> float:
    """What `work` says it did, per second."""
    began = time.perf_counter()
    done = work()
    return done / (time.perf_counter() - began)


def compare(name: str, ours: Callable[[], float], theirs: Callable[[], float], unit: str) -> None:
    """Take turns, so that both sides meet the same machine, and print the medians."""
    rounds = [(ours(), theirs()) for _ in range(ROUNDS)]
    first, second = (statistics.median(rates) for rates in zip(*rounds, strict=True))
    figures = f"{first:>12,.1f} against {second:>10,.1f} {unit}"
    print(f"{name:<56}{figures}: {first / second:,.2f}x", flush=True)
