"""Transfer: the smaller task that a source policy is learned in, and whether a source fits."""

from oa_rl_core.config.run import RunConfig
from oa_rl_core.config.task import THESIS_POWERS, WheelPowers
from oa_rl_core.errors import InputError
from oa_rl_core.learning.mapping import map_actions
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
    check_same("task", source.task.task, config.task)
    check_source_actions(config, source.task.actions)
    for key in ("max_range", "goal_from"):  # They change what the state's values mean.
        theirs, ours = (getattr(task.perception, key) for task in (source.task, config))
        check_same(f"perception.{key}", theirs, ours)
    if config.copies_source:
        check_same("learner", source.kind, config.learner)


def source_actions(config: RunConfig) -> WheelPowers:
    """By default, those of the task's actions that are most like the thesis's source task's."""
    if config.source_training.actions:
        return config.source_training.actions
    model = THESIS_POWERS[: 2 if len(config.actions) <= 3 else 3]
    rows = list(dict.fromkeys(map_actions(model, config.actions)))
    return tuple(config.actions[row] for row in rows) if len(rows) > 1 else config.actions[:2]


def source_config(config: RunConfig) -> RunConfig:
    """Return the source task's settings: fewer actions, learned with replay."""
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
