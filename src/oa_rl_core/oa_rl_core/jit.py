"""How this package compiles its inner loops."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

import numba
import platformdirs

Function = TypeVar("Function", bound=Callable[..., object])


def fingerprint(containing: bytes = b"") -> str:
    """A digest of this package's sources, or of those that contain a text."""
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    return hashlib.sha256(b"".join(s for s in sources if containing in s)).hexdigest()[:16]


# A cache for each version of the compiled sources: Numba misses an edit to a callee's file.
_CACHE = str(
    Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("oa_rl"), fingerprint(b"@compiled"))
)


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
