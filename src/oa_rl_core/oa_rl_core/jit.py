"""How this package compiles its inner loops."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

from oa_rl_core.compile_cache import CompileCache

Function = TypeVar("Function", bound=Callable[..., object])

_OPTIONS = {"_nrt": False, "forceinline": True, "no_cfunc_wrapper": True, "error_model": "numpy"}


def compiled(function: Function) -> Function:
    """Use as `@compiled` on a function that allocates nothing and checks no bounds.

    Reference counting is off, which makes tuples of arrays free to pass. So is fast-math: the
    result must not depend on the vector width or on where a function was inlined.
    """
    dispatcher = numba.njit(**_OPTIONS)(function)
    dispatcher._cache = CompileCache(function, _OPTIONS)
    return cast(Function, dispatcher)
