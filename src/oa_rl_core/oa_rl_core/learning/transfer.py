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


def check_source(config: RunConfig, source: Policy) -> None:
    """Refuse a source that does not fit the task. Its world and robot may differ."""
    network = QNetwork.from_policy(source)
    check_source_actions(config, source.task.actions)
    pairs = {
        f"perception.{key}": (getattr(source.task.perception, key), getattr(config.perception, key))
        for key in ("sectors", "max_range", "strips")
    }
    if config.copies_source:
        pairs["sarsa.hidden_units"] = (len(network.hidden_bias), config.sarsa.hidden_units)
        pairs["sarsa.gain"] = (f"{network.gain.item():.5g}", f"{config.sarsa.gain:.5g}")
    for key, (theirs, ours) in pairs.items():
        if theirs != ours:
            raise InputError(f"the source was trained with {key} {theirs}, but the task has {ours}")


@torch.no_grad()
def transfer_weights(config: RunConfig, source: Policy, target: QNetwork) -> None:
    """Copy the source into `target`, whose own weights stay where new actions are to be random."""
    settings, network = config.policy_transfer, QNetwork.from_policy(source)
    target.hidden_weight.copy_(network.hidden_weight)
    target.hidden_bias.copy_(network.hidden_bias)
    mapping = settings.mapping or map_actions(config.actions, source.task.actions)
    inherited = map_actions(source.task.actions, config.actions)
    for action, mapped in enumerate(mapping):
        for ours, theirs in (
            (target.output_weight, network.output_weight),
            (target.output_bias, network.output_bias),
        ):
            if settings.new_actions == "copy" or action in inherited:
                ours[action] = theirs[mapped]
            elif settings.new_actions == "mean":
                ours[action] = theirs.double().mean(0)
