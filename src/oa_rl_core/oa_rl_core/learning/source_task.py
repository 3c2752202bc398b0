"""The smaller task that a source policy is learned in."""

from oa_rl_core.config.run import RunConfig
from oa_rl_core.config.task import THESIS_POWERS, WheelPowers
from oa_rl_core.learning.mapping import map_actions


def source_actions(config: RunConfig) -> WheelPowers:
    """By default, those of the task's actions that are most like the thesis's source task's."""
    if config.source_training.actions:
        return config.source_training.actions
    model = THESIS_POWERS[: 2 if len(config.actions) <= 3 else 3]
    rows = list(dict.fromkeys(map_actions(model, config.actions)))
    return tuple(config.actions[row] for row in rows) if len(rows) > 1 else config.actions[:2]


def source_config(config: RunConfig) -> RunConfig:
    """The source task: fewer actions, learned with replay; by SARSA, for the thesis's length."""
    actions = source_actions(config)
    usual = 150 if config.learner == "qlambda" else 900 if len(actions) == 2 else 1500
    episodes = config.source_training.episodes or usual
    return config.with_changes(
        actions=actions,
        episodes=episodes,
        transfer="none",
        policy_transfer={},
        policy_reuse={},
        adaptive={},
        replay=True,
        source=None,
        sim="embedded",
    )
