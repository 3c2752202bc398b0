"""Slow a simulation to a multiple of real time."""

import time

_MAX_CATCH_UP = 0.25  # Seconds. After a longer pause, go on from now and do not race.


class Pacer:
    def __init__(self, speed: float) -> None:
        self._speed = speed
        self._due = 0.0

    def wait(self, simulated_seconds: float) -> None:
        """Return when that much more simulated time is due; at once if the speed is 0."""
        if not self._speed:
            return
        now = time.monotonic()
        if self._due < now - _MAX_CATCH_UP:
            self._due = now
        self._due += simulated_seconds / self._speed
        time.sleep(max(0.0, self._due - now))
