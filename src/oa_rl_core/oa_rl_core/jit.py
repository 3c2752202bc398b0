"""How this package compiles its inner loops."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core.registry import CPUDispatcher

from oa_rl_core.compile_cache import CompileCache

Function = TypeVar("Function", bound=Callable[..., object])

_OPTIONS = {"_nrt": False, "forceinline": True, "no_cfunc_wrapper": True, "error_model": "numpy"}


def compiled(function: Function) -> Function:
    """Use as `@compiled` on a function that allocates nothing and checks no bounds.

    Reference counting is off, which makes tuples of arrays free to pass. So is fast-math: the
    result must not depend on the vector width or on where a function was inlined.
    """
    return _compile(function, _OPTIONS)


def compiled_for_threads(function: Function) -> Function:
    """The same, for a long function that lets other threads run meanwhile."""
    return _compile(function, _OPTIONS | {"nogil": True})


class _Dispatcher(CPUDispatcher):
    """Compiled callers get a twin that Python cannot call, which is quicker to compile."""

    twin: CPUDispatcher

    @property
    def _numba_type_(self) -> numba.types.Dispatcher:
        return self.twin._numba_type_


def _cached(kind: type, function: Callable[..., object], options: dict[str, Any]) -> Any:
    dispatcher = kind(function, targetoptions=options | {"nopython": True})
    dispatcher._cache = CompileCache(function, options)
    return dispatcher


def _compile(function: Function, options: dict[str, Any]) -> Function:
    if numba.config.DISABLE_JIT:
        return function
    dispatcher = _cached(_Dispatcher, function, options)
    dispatcher.twin = _cached(CPUDispatcher, function, _OPTIONS | {"no_cpython_wrapper": True})
    return cast(Function, dispatcher)


def uncompiled(function: Function) -> Function:
    """A compiled function as plain Python. Call one that returns a slice only through this.

    Without reference counts, Numba hands Python the whole array in place of the slice.
    """
    return cast(Function, inspect.unwrap(function))


def entry_point(function: Any, *example: Any) -> Callable[..., Any]:
    """Compile a function for the example's types, so that each call skips Numba's dispatch."""
    entry_point: Callable[..., Any] = function.compile(tuple(map(numba.typeof, example)))
    return entry_point
