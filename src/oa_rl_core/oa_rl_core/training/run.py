"""A training run: check it, give it a folder and a source, and record it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from oa_rl_core.config.run import RunConfig
from oa_rl_core.errors import naming
from oa_rl_core.learning.adaptive import AdaptiveAgent
from oa_rl_core.learning.learners import build_agent, find_learner
from oa_rl_core.learning.policy import Policy, load_policy
from oa_rl_core.learning.source_task import source_actions, source_config
from oa_rl_core.learning.transfer import check_source_actions
from oa_rl_core.runs.folder import RunFolder, write_atomically
from oa_rl_core.runs.measures import describe_run, summarise
from oa_rl_core.runs.progress import Progress
from oa_rl_core.runs.tables import EpisodeWriter, write_rows
from oa_rl_core.training.episodes import Episodes
from oa_rl_core.training.job import Job
from oa_rl_core.training.source import candidate_plans, choose_source, train_candidate


def checked_source(config: RunConfig) -> Policy | None:
    """Load the source, if one is given. Refuse a transfer that could not work."""
    find_learner(config.learner)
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
    folder = RunFolder.unused(out, f"{len(config.actions)}-{config.algorithm}")
    source = checked_source(config)
    folder.create(config.with_changes(source=folder.source.name) if source else config)
    if source:
        write_atomically(folder.source, source.to_bytes())
    elif config.needs_source_trained:
        try:
            _train_source(config, folder, say)
        except KeyboardInterrupt:
            folder.config.unlink()  # No run has begun, so the same command may use the folder.
            raise
    return folder


def _train_source(config: RunConfig, folder: RunFolder, say: Callable[[str], object]) -> None:
    task, seeds = source_config(config), config.source_training.seeds
    say(
        f"No source given: training one on the embedded simulator ({len(task.actions)} actions "
        f"with replay, best of {seeds} seeds x {task.episodes:,} episodes)"
    )
    best = choose_source([train_candidate(*plan) for plan in candidate_plans(config)], folder)
    discarded = (seeds - 1) * task.episodes
    say(f"The source reaches the goal in {best.goal_pct:.0f}%; {discarded:,} episodes discarded")


class TrainingJob(Job):
    """Trains as a prepared folder says, and writes the results there."""

    def __init__(self, folder: RunFolder, progress: Progress | None = None) -> None:
        config = folder.read_config()
        has_source = config.source or config.needs_source_trained
        agent = build_agent(config, load_policy(folder.source) if has_source else None)
        super().__init__(config, agent, progress)
        self.folder = folder
        self._writer = EpisodeWriter(folder.episodes)
        self._source_writer = EpisodeWriter(folder.source_episodes) if self.in_source_task else None

    def record(self, episodes: Episodes) -> None:
        in_source_task = self._source_writer if self.in_source_task else None
        (in_source_task or self._writer).write(episodes)
        if self.config.sim != "embedded":  # Such episodes are too dear to lose to a power cut.
            write_atomically(self.folder.policy, self.agent.policy().to_bytes())

    def finish(self) -> None:
        if self.played or len(self.source_outcomes):  # Untrained weights are not a policy.
            write_atomically(self.folder.policy, self.agent.policy().to_bytes())
        self._writer.close()
        self._writer.write_paths(self.folder.paths)
        if self._source_writer:
            self._source_writer.close()
        if isinstance(self.agent, AdaptiveAgent) and self.agent.source:
            write_atomically(self.folder.source, self.agent.source.to_bytes())
            write_rows(self.folder.switches, [switch._asdict() for switch in self.agent.switches])
        super().finish()
        if self.played:
            from oa_rl_core.reports.run_report import write_report  # noqa: PLC0415  Slow to import.

            write_report(self.folder)

    def result(self) -> dict[str, Any]:
        return summarise(self.folder)

    def describe(self) -> list[str]:
        return describe_run(self.result())
