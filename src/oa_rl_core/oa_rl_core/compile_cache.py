"""Keeps compiled functions on disk.

Numba's own cache misses a change to a callee or a constant in another file, and crashes on a
damaged entry. Here an entry is named by all that is compiled into it, and carries a checksum.
"""

import enum
import functools
import hashlib
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

# The second folder serves a user whose home cannot be written to.
_FOLDERS = (
    Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("oa_rl"), "compiled"),
    Path(__file__).with_name("__pycache__"),
)
_TOOLS = (sys.version, numba.__version__, np.__version__, numba.config.BOUNDSCHECK)
_CHECKSUM_BYTES = hashlib.sha256().digest_size
# Each is called once, when a function first has to be compiled.
on_first_miss: list[Callable[[], object]] = []


@functools.cache
def announce_compiling() -> None:
    """Say so, once, if anything has to be compiled from now on. Call it after the checks."""
    line = "Compiling for this computer, which takes up to a minute and happens once"
    on_first_miss.append(lambda: print(line, file=sys.stderr, flush=True))


class CompileCache(NullCache):
    def __init__(self, function: Callable[..., object], options: dict[str, object]) -> None:
        self._function, self._options = function, options

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Return None, so that Numba compiles the function, unless a sound entry is found."""
        context.refresh()
        for path in self._paths(signature, context.codegen()):
            with suppress(OSError):
                content = path.read_bytes()
                checksum, entry = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
                if checksum == hashlib.sha256(entry).digest():
                    return CompileResult._rebuild(context, *pickle.loads(entry))
        while on_first_miss:
            on_first_miss.pop()()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # It holds addresses in this process.
            return
        entry = dumps(result._reduce())
        for path in self._paths(signature, result.codegen):
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                # The checksum also catches a write that is cut short, or that overlaps another.
                path.write_bytes(hashlib.sha256(entry).digest() + entry)
                return

    def _paths(self, signature: Any, codegen: Any) -> list[Path]:
        contents = list(_describe((self._function, tuple(signature)), set()))
        key = repr((_TOOLS, codegen.magic_tuple(), self._options, contents))
        name = f"{self._function.__name__}-{hashlib.sha256(key.encode()).hexdigest()[:32]}.nbc"
        return [folder / name for folder in _FOLDERS]


def _describe(value: Any, seen: set[FunctionType]) -> Iterator[object]:
    """Yield all that the compiler reads from a value, in a form that every process shares."""
    value = getattr(value, "py_func", value)
    parts: Any = ()
    if isinstance(value, FunctionType):
        yield value.__module__, value.__qualname__
        if value not in seen:
            seen.add(value)
            cells = tuple(cell.cell_contents for cell in value.__closure__ or ())
            read = _look_up(_names_in(value.__code__), value.__globals__, set())
            parts = (value.__code__, value.__defaults__, cells, *read)
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names, value.co_varnames
        parts = value.co_consts
    elif isinstance(value, tuple):
        yield len(value)
        parts = (type(value), *value)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.tobytes()
    elif isinstance(value, enum.EnumType):
        yield repr(value), value.__members__
    elif isinstance(value, type):
        yield repr(value), getattr(value, "_fields", ())
        parts = getattr(value, "_field_defaults", {}).values()
    elif isinstance(value, numba.types.Type):
        # The name of an argument's type leaves out the order of a named tuple's fields.
        yield str(value)
        parts = (getattr(value, "instance_class", None), *getattr(value, "types", ()))
    else:
        yield getattr(value, "__name__", None) or repr(value)
    for part in parts:
        yield from _describe(part, seen)


def _names_in(code: CodeType) -> list[str]:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return [*code.co_names, *(name for nested in inner for name in _names_in(nested))]


def _look_up(names: list[str], scope: dict[str, Any], seen: set[ModuleType]) -> Iterator[object]:
    """What the names stand for in a scope, and in each module that one of them stands for."""
    for value in (scope[name] for name in names if name in scope):
        yield value
        # A library's version stands for its contents, which vary with what has been imported.
        is_library = value is np or value is numba
        if isinstance(value, ModuleType) and value not in seen and not is_library:
            seen.add(value)
            yield from _look_up(names, vars(value), seen)
