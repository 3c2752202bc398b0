"""Gazebo's Python modules, under whichever release's names they are installed."""

import importlib
import importlib.util
from types import ModuleType
from typing import NamedTuple

from oa_rl_core.errors import InputError

# Module suffixes for sim, transport, msgs and math.
_RELEASES = {
    "Jetty": ("", "", "", ""),
    "Ionic": ("9", "14", "11", "8"),
    "Harmonic": ("8", "13", "10", "7"),
}
_LIBRARIES = ("sim", "transport", "msgs", "math")


class Bindings(NamedTuple):
    sim: ModuleType
    transport: ModuleType
    msgs: ModuleType
    math: ModuleType

    def message(self, module: str, name: str) -> type:
        message: type = getattr(importlib.import_module(f"{self.msgs.__name__}.{module}_pb2"), name)
        return message


def find_gazebo() -> list[str]:
    """Name the installed modules without loading them."""
    if importlib.util.find_spec("gz"):
        for suffixes in _RELEASES.values():
            names = [f"gz.{name}{end}" for name, end in zip(_LIBRARIES, suffixes, strict=True)]
            if all(importlib.util.find_spec(name) for name in names):
                return names
    raise InputError(
        "sim: Gazebo's Python bindings are not installed here; "
        "run `make gazebo` and activate .gazebo, or set sim to embedded"
    )


def load_gazebo() -> Bindings:
    return Bindings(*map(importlib.import_module, find_gazebo()))
