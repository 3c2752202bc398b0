"""Join several topics' messages that carry the same stamp."""

from collections.abc import Callable, Sequence
from typing import Any

from oa_rl_nodes.messages import nanoseconds_of


class StampJoiner:
    """Calls back with one message of each name, in that order, as soon as a stamp has them all."""

    def __init__(self, names: Sequence[str], callback: Callable[..., None]) -> None:
        self._names = names
        self._callback = callback
        self._pending: dict[int, dict[str, Any]] = {}

    def add(self, name: str, message: Any) -> None:
        stamp = nanoseconds_of(message.header.stamp)
        messages = self._pending.setdefault(stamp, {})
        messages[name] = message
        if len(messages) == len(self._names):
            self._pending = {key: held for key, held in self._pending.items() if key > stamp}
            self._callback(*(messages[name] for name in self._names))

    def missing(self) -> list[str]:
        """The names that the oldest unfinished stamp lacks."""
        oldest = self._pending[min(self._pending)] if self._pending else {}
        return [name for name in self._names if name not in oldest]
