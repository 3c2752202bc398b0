"""Many robots' states at once: a named tuple of arrays, each with a first axis for the robot."""

from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
from numba import types
from numba.extending import overload
from numpy.typing import NDArray

State = TypeVar("State")


def repeated(state: Any, count: int) -> Any:
    """A batch of `count` copies of one robot's state."""
    if isinstance(state, np.ndarray):
        return np.repeat(state[None], count, axis=0)
    return state._make(repeated(part, count) for part in state)


def named_arrays(state: Any, name: str) -> Iterator[tuple[str, NDArray[Any]]]:
    if isinstance(state, np.ndarray):
        yield name, state
    else:
        for field, part in state._asdict().items():
            yield from named_arrays(part, f"{name}.{field}")


def row_of(batch: State, row: int) -> State:
    """One robot's state, as views into the batch. Only compiled code can call this."""
    raise NotImplementedError


@overload(row_of, jit_options={"_nrt": False, "forceinline": True})
def _row_of(batch, row):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
    # Compiled code cannot loop over a tuple of mixed types, so the indexing is written out.
    kinds: dict[str, type] = {}

    def expression(kind: Any, name: str) -> str:
        if isinstance(kind, types.Array):
            return f"{name}[row]"
        kinds[kind.instance_class.__name__] = kind.instance_class
        fields = (expression(part, f"{name}[{index}]") for index, part in enumerate(kind))
        return f"{kind.instance_class.__name__}({', '.join(fields)})"

    return eval(f"lambda batch, row: {expression(batch, 'batch')}", kinds)
