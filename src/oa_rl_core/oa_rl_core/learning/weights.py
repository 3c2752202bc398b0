"""Convert between torch's tensors and stored arrays, and copy weights for a transfer."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import torch

from oa_rl_core.arrays import Singles
from oa_rl_core.config.run import RunConfig
from oa_rl_core.errors import InputError
from oa_rl_core.learning.agent import Snapshot, nest, unnest
from oa_rl_core.learning.mapping import map_actions
from oa_rl_core.learning.policy import Policy


def as_arrays(tensors: Mapping[str, torch.Tensor]) -> dict[str, Singles]:
    return {name: tensor.numpy().copy() for name, tensor in tensors.items()}


def as_tensors(arrays: Mapping[str, Singles]) -> dict[str, torch.Tensor]:
    return {name: torch.tensor(array) for name, array in arrays.items()}


@contextmanager
def refusing_wrong_shapes() -> Iterator[None]:
    """Raise an InputError if the block fails because a policy's arrays have the wrong shapes."""
    try:
        yield
    except (KeyError, TypeError, ValueError, RuntimeError):
        raise InputError("the policy's weights do not match its own description") from None


@torch.no_grad()
def copy_outputs(
    config: RunConfig, source: Policy, *pairs: tuple[torch.Tensor, torch.Tensor]
) -> None:
    """Fill the first tensor of each pair (the target's) from the second (the source's).

    Each has a row for each action. New actions keep their own rows if they are to be random.
    """
    settings = config.policy_transfer
    mapping = settings.mapping or map_actions(config.actions, source.task.actions)
    inherited = map_actions(source.task.actions, config.actions)
    for action, mapped in enumerate(mapping):
        for ours, theirs in pairs:
            if settings.new_actions == "copy" or action in inherited:
                ours[action] = theirs[mapped]
            elif settings.new_actions == "mean":
                ours[action] = theirs.double().mean(0)


def save_adam(optimiser: torch.optim.Adam) -> Snapshot:
    snapshot: Snapshot = {}
    for index, moments in optimiser.state_dict()["state"].items():
        snapshot |= nest(f"adam.{index}", as_arrays(moments))
    return snapshot


def restore_adam(optimiser: torch.optim.Adam, snapshot: Snapshot, has_stepped: bool) -> None:
    stepped = range(len(optimiser.param_groups[0]["params"]) if has_stepped else 0)
    moments = {index: as_tensors(unnest(f"adam.{index}", snapshot)) for index in stepped}
    optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
