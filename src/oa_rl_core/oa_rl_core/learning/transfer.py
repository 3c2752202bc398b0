"""Policy transfer: start the target network from the source's."""

import torch

from oa_rl_core.config.run import RunConfig
from oa_rl_core.config.task import WheelPowers
from oa_rl_core.errors import InputError
from oa_rl_core.learning.mapping import map_actions
from oa_rl_core.learning.network import QNetwork
from oa_rl_core.learning.policy import Policy


def check_source_actions(config: RunConfig, source_actions: WheelPowers) -> None:
    count, mapping = len(source_actions), config.policy_transfer.mapping
    if count > len(config.actions):
        raise InputError(
            f"the source has {count} actions, more than the task's {len(config.actions)}"
        )
    if mapping is not None and (len(mapping) != len(config.actions) or max(mapping) >= count):
        raise InputError(
            f"policy_transfer.mapping: give a source action from 0 to {count - 1} "
            f"for each of the task's {len(config.actions)} actions"
        )


def check_same(key: str, theirs: object, ours: object) -> None:
    if theirs != ours:
        raise InputError(
            f"the source was trained with {key} {theirs}, but the task has {ours}; set the same"
        )


def check_source(config: RunConfig, source: Policy) -> None:
    """Refuse a source that does not fit. Its world, robot, sectors and strips may differ."""
    check_source_actions(config, source.task.actions)
    for key in ("max_range", "goal_from"):  # They change what the state's values mean.
        theirs, ours = (getattr(task.perception, key) for task in (source.task, config))
        check_same(f"perception.{key}", theirs, ours)
    if config.copies_source:
        check_same("learner", source.kind, config.learner)


@torch.no_grad()
def copy_outputs(
    config: RunConfig, source: Policy, *pairs: tuple[torch.Tensor, torch.Tensor]
) -> None:
    """Fill each of the target's tensors, a row for each action, from the source's beside it.

    The target's own rows stay where new actions are to be random.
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


@torch.no_grad()
def transfer_weights(config: RunConfig, source: Policy, target: QNetwork) -> None:
    network = QNetwork.from_policy(source, config.perception)
    check_same("sarsa.hidden_units", len(network.hidden_bias), config.sarsa.hidden_units)
    check_same("sarsa.gain", f"{network.gain.item():.5g}", f"{config.sarsa.gain:.5g}")
    target.hidden_weight.copy_(network.hidden_weight)
    target.hidden_bias.copy_(network.hidden_bias)
    weights = target.output_weight, network.output_weight
    copy_outputs(config, source, weights, (target.output_bias, network.output_bias))
