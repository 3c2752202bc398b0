"""Before a run plays: check it, and give it a folder and a source."""

import contextlib
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path

from oa_rl_core.abstraction.distillation import abstract
from oa_rl_core.config.run import MAX_EPISODES, RunConfig
from oa_rl_core.errors import InputError, naming
from oa_rl_core.files import write_atomically
from oa_rl_core.learning.learners import find_learner
from oa_rl_core.learning.policy import RULES, Policy, load_policy
from oa_rl_core.learning.transfer import check_source_actions, source_actions, source_config
from oa_rl_core.runs.checkpoint import read_checkpoint
from oa_rl_core.runs.folder import RunFolder
from oa_rl_core.training.agents import build_agent
from oa_rl_core.training.source import candidate_plans, choose_source, train_candidate
from oa_rl_core.worlds.checks import check_world


def checked_source(config: RunConfig) -> Policy | None:
    """Load the source, if one is given. Refuse a world or a transfer that could not work."""
    if config.navigates and config.episodes != MAX_EPISODES:
        raise InputError("episodes: a navigator trains for a number of steps; give steps instead")
    if config.navigates and config.sim != "embedded":
        raise InputError("sim: a navigator trains on the embedded simulator; eval takes Gazebo")
    if config.sim != "robot":
        check_world(config)
    kind = find_learner(config.learner)(config).policy().kind
    if kind != config.learner:
        raise InputError(
            f"learner: {config.learner!r} must give its policies that kind, not {kind!r}"
        )
    if config.source:
        source = load_policy(config.source)
        with naming(config.source):
            build_agent(config, source)
        return source
    if config.transfer != "none":
        check_source_actions(config, source_actions(config))
    return None


def prepare_run(
    config: RunConfig, out: str | Path | None = None, say: Callable[[str], object] = print
) -> RunFolder:
    """Make the folder that a run starts from. Whatever is refused leaves nothing behind."""
    label = "navigate" if config.navigates else f"{len(config.actions)}-{config.algorithm}"
    folder = RunFolder.unused(out, label)
    source = checked_source(config)
    folder.create(config, source)
    for section, need in config.unused_sections.items():
        default = RunConfig.model_fields[section].get_default(call_default_factory=True)
        if getattr(config, section) != default:
            say(f"The settings under {section} go unused: they are for {need}")
    with folder.lock(), stopping(folder, say):
        _complete_source(config, folder, say)
    return folder


def prepare_to_resume(folder: RunFolder, say: Callable[[str], object] = print) -> tuple[int, int]:
    """Return how many episodes the checkpoint holds of the task, and of its source task."""
    config = folder.read_config()
    find_learner(config.learner)
    with folder.lock(), stopping(folder, say):
        if not (checkpoint := read_checkpoint(folder)):
            check_world(config)
            _complete_source(config, folder, say)
            return 0, 0
    if checkpoint.played > config.episodes:
        raise InputError(f"{folder.config}: episodes: {checkpoint.played} have been played already")
    if checkpoint.played < config.episodes:
        check_world(config)
    return checkpoint.played, checkpoint.source_played


@contextlib.contextmanager
def stopping(folder: RunFolder, say: Callable[[str], object]) -> Iterator[None]:
    """Say how to go on, if the block is interrupted."""
    try:
        yield
    except KeyboardInterrupt:
        say(f"Stopped. To go on: oa-rl resume {shlex.quote(str(folder.path))}")
        raise


def _complete_source(config: RunConfig, folder: RunFolder, say: Callable[[str], object]) -> None:
    if config.needs_source_trained and not folder.source.exists():
        _train_source(config, folder, say)
    if config.transfer == "abstract" and (source := load_policy(folder.source)).kind != RULES:
        say("Drawing rules from the source")
        rules = abstract([source], config.abstraction, config.seed)
        write_atomically(folder.source, rules.to_bytes(), durable=True)


def _train_source(config: RunConfig, folder: RunFolder, say: Callable[[str], object]) -> None:
    task, seeds = source_config(config), config.source_training.seeds
    say(
        f"No source given: training one on the embedded simulator ({len(task.actions)} actions "
        f"with replay, best of {seeds} seeds x {task.episodes:,} episodes)"
    )
    best = choose_source([train_candidate(*plan) for plan in candidate_plans(config)], folder)
    discarded = (seeds - 1) * task.episodes
    say(f"The source reaches the goal in {best.goal_pct:.0f}%; {discarded:,} episodes discarded")
