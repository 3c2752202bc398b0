"""Keep Ctrl-C and SIGTERM out of code that must not be cut short."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# A closed terminal is a request to stop too, except under nohup.
_HANG_UP = () if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN else (signal.SIGHUP,)
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, *_HANG_UP)
_PARENT, _FIRST_PARENT = "OA_RL_PARENT", os.getppid()


def parent_environment(parent: int | None = None) -> dict[str, str]:
    """Return the variables that let a child notice that its parent (default: us) has died."""
    return {_PARENT: str(parent or os.getpid())}


def is_orphaned() -> bool:
    """Whether the process that gave this one its `parent_environment` has gone."""
    if _PARENT not in os.environ:
        return False
    try:
        os.kill(int(os.environ[_PARENT]), 0)  # It may have gone before this module was imported.
    except OSError:
        return True
    return os.getppid() != _FIRST_PARENT


@contextmanager
def _handled_by(handler: Callable[[int], None]) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = {n: signal.signal(n, lambda number, _: handler(number)) for n in STOP_SIGNALS}
    try:
        yield
    finally:
        for number, earlier_handler in previous.items():
            signal.signal(number, earlier_handler)


@contextmanager
def deferred_signals() -> Iterator[None]:
    """Deliver a stop signal after the block, and undo any handler that the block installs."""
    received: list[int] = []
    try:
        with _handled_by(received.append):
            yield
    finally:
        if received:
            signal.raise_signal(received[0])


@contextmanager
def interrupt_once() -> Iterator[None]:
    """Make the first stop signal a KeyboardInterrupt; a second cannot cut the saving short."""
    received: list[int] = []

    def interrupt(number: int) -> None:
        received.append(number)
        if len(received) == 1:
            raise KeyboardInterrupt

    with _handled_by(interrupt):
        yield
