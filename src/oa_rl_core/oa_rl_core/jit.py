"""How this package compiles its inner loops."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

import numba
import platformdirs

Function = TypeVar("Function", bound=Callable[..., object])


def _fingerprint() -> str:
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    digest = hashlib.sha256(b"".join(text for text in sources if b"@compiled" in text))
    return digest.hexdigest()[:16]


FINGERPRINT = _fingerprint()  # Of the compiled sources, which decide every result.
# A cache for each version of them, because Numba misses an edit to a callee's file.
_CACHE = str(Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("oa_rl"), FINGERPRINT))


def compiled(function: Function) -> Function:
    """Use as `@compiled` on a function that allocates nothing and checks no bounds.

    Reference counting is off, which makes tuples of arrays free to pass. So is fast-math: the
    result must not depend on the vector width or on where a function was inlined.
    """
    settings = vars(numba.config)
    previous, settings["CACHE_DIR"] = settings["CACHE_DIR"], _CACHE
    try:
        options = {"_nrt": False, "forceinline": True, "no_cfunc_wrapper": True}
        return cast(Function, numba.njit(cache=True, error_model="numpy", **options)(function))
    finally:
        settings["CACHE_DIR"] = previous
