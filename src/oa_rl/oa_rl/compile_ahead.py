"""Compile the navigator on a second core, while a first run compiles its training."""

import contextlib
import subprocess
import sys
from collections.abc import Iterator

from oa_rl_core.compile_cache import on_first_miss

_ONE_DRIVE = sys.executable, "-P", "-m", "oa_rl", "eval", "navigate-jackal", "--episodes", "1"


@contextlib.contextmanager
def navigator_compiled_meanwhile() -> Iterator[None]:
    """A run's greedy score needs it. Nothing is started unless something has to be compiled."""
    with contextlib.ExitStack() as stack:

        def start() -> None:
            quiet = subprocess.DEVNULL
            helper = subprocess.Popen(_ONE_DRIVE, stdin=quiet, stdout=quiet, stderr=quiet)
            stack.enter_context(helper)
            stack.callback(helper.kill)

        on_first_miss.append(start)
        try:
            yield
        finally:
            if start in on_first_miss:
                on_first_miss.remove(start)
