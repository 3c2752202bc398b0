"""Between torch's tensors and the arrays that policies and checkpoints hold."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import torch

from oa_rl_core.arrays import Singles
from oa_rl_core.errors import InputError


def as_arrays(tensors: Mapping[str, torch.Tensor]) -> dict[str, Singles]:
    return {name: tensor.numpy().copy() for name, tensor in tensors.items()}


def as_tensors(arrays: Mapping[str, Singles]) -> dict[str, torch.Tensor]:
    return {name: torch.tensor(array) for name, array in arrays.items()}


@contextmanager
def refusing_misfits() -> Iterator[None]:
    """Around the building of a network from a policy, whose arrays may be of any shape."""
    try:
        yield
    except (KeyError, TypeError, ValueError, RuntimeError):
        raise InputError("the policy's weights do not match its own description") from None
