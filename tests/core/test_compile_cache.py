"""A compiled function is loaded from disk unless it has changed or its entry is damaged."""

import importlib
import os
import subprocess
import sys

import pytest

from oa_rl_core import compile_cache

SOURCES = {
    "cached_constants": """
import enum, typing, numpy
BY_NAME = 1
BY_MODULE = 20
TABLE = numpy.array([300])
UNUSED = 7
class Kind(enum.IntEnum):
    ONLY = 4000
class Pair(typing.NamedTuple):
    first: int; second: int
""",
    "cached_callee": """
import cached_constants
from cached_constants import BY_NAME, TABLE, Kind
from oa_rl_core.jit import compiled
@compiled
def constants():
    return BY_NAME + cached_constants.BY_MODULE + TABLE[0] + Kind.ONLY.value + 50000
""",
    "cached_caller": """
from cached_callee import constants
from oa_rl_core.jit import compiled
@compiled
def total(pair):
    return constants() + pair.first
""",
}


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Import the sources afresh, with one edit. Return the total and whether it was loaded."""
    monkeypatch.setattr(compile_cache, "_FOLDERS", (tmp_path / "cache", tmp_path / "spare"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)

    def start(old="", new=""):
        for name, source in SOURCES.items():
            (tmp_path / f"{name}.py").write_text(source.replace(old, new))
            sys.modules.pop(name, None)
        importlib.invalidate_caches()
        total = importlib.import_module("cached_caller").total
        pair = sys.modules["cached_constants"].Pair(0, 600000)
        return total(pair), bool(total.stats.cache_hits)

    return start


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("UNUSED = 7", "UNUSED = 8", (54321, True)),
        ("BY_NAME = 1", "BY_NAME = 2", (54322, False)),
        ("BY_MODULE = 20", "BY_MODULE = 30", (54331, False)),
        ("[300]", "[400]", (54421, False)),
        ("ONLY = 4000", "ONLY = 5000", (55321, False)),
        ("50000", "60000", (64321, False)),
        ("first: int; second: int", "second: int; first: int", (654321, False)),
    ],
)
def test_an_edit_to_another_file_recompiles_only_if_it_is_compiled_in(start, old, new, expected):
    assert start() == (54321, False)
    assert start(old, new) == expected


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: b"garbage" * 100,
        lambda content: content[:500] + bytes(200) + content[700:],
    ],
)
def test_a_damaged_entry_is_rebuilt(start, tmp_path, damage):
    start()
    for entry in (tmp_path / "cache").iterdir():
        entry.write_bytes(damage(entry.read_bytes()))
    assert start() == (54321, False)
    assert start() == (54321, True)


def test_a_folder_that_cannot_be_made_is_passed_over(start, tmp_path):
    (tmp_path / "cache").touch()
    assert start() == (54321, False)
    assert start() == (54321, True)


def test_compiling_is_announced_once_and_only_when_it_happens(tmp_path):
    script = (
        "from oa_rl_core import geometry; from oa_rl_core.runs.progress import show_progress; "
        "show_progress(); geometry.rough_bearing(1.0, 2.0); "
        "show_progress(); geometry.ray_to_circle(1.0, 0.0, 3.0, 0.0, 1.0)"
    )
    options = {"env": os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, "capture_output": True}
    cold, warm = (
        subprocess.run([sys.executable, "-c", script], check=True, **options) for _ in range(2)
    )
    assert (cold.stderr.count(b"Compiling for this computer"), warm.stderr) == (1, b"")
