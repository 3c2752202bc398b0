"""What makes a process that imports torch quicker to start and to end."""

import atexit
import gc


def collect_garbage_seldom() -> None:
    """Imports make a million lasting objects, which the collector would search again and again."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
