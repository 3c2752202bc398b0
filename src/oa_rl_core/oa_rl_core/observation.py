"""The observation contract: one flat vector, made of named parts."""

import itertools
from typing import Any, NamedTuple

import numpy as np

from oa_rl_core.arrays import Integers, Singles


class Part(NamedTuple):
    """The last two fields say what a left-right mirror does to the part's values."""

    name: str
    size: int
    low: float
    high: float
    mirror_reverses: bool = False
    mirror_negates: bool = False


class Layout:
    """Says where each part is: `state[layout["sectors"]]` is the part of that name."""

    def __init__(self, *parts: Part) -> None:
        self.parts = parts
        edges = [0, *itertools.accumulate(part.size for part in parts)]
        self._slices = {part.name: slice(*edges[n : n + 2]) for n, part in enumerate(parts)}
        self.size = edges[-1]

    def __getitem__(self, name: str) -> slice:
        return self._slices[name]

    def describe(self) -> list[dict[str, Any]]:
        return [part._asdict() for part in self.parts]

    def bounds(self) -> tuple[Singles, Singles]:
        lows, highs = [part.low for part in self.parts], [part.high for part in self.parts]
        return self._repeat_per_value(lows), self._repeat_per_value(highs)

    def mirror(self) -> tuple[Integers, Singles]:
        """Return columns and signs, such that `state[columns] * signs` is the mirror image."""
        columns = np.arange(self.size)
        for part in self.parts:
            if part.mirror_reverses:
                columns[self[part.name]] = columns[self[part.name]][::-1]
        return columns, self._repeat_per_value([-1 if p.mirror_negates else 1 for p in self.parts])

    def _repeat_per_value(self, per_part: list[float]) -> Singles:
        return np.repeat(np.array(per_part, np.float32), [part.size for part in self.parts])
