"""A training run: check it, give it a folder and a source, and record it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from oa_rl_core.config.run import RunConfig
from oa_rl_core.errors import naming
from oa_rl_core.learning.policy import load_policy
from oa_rl_core.learning.sarsa import SarsaAgent
from oa_rl_core.learning.transfer import check_source, check_source_actions
from oa_rl_core.runs.folder import RunFolder, write_atomically
from oa_rl_core.runs.measures import describe_run, summarise
from oa_rl_core.runs.progress import Progress
from oa_rl_core.runs.tables import EpisodeWriter, write_rows
from oa_rl_core.training.episodes import Episodes
from oa_rl_core.training.job import Job
from oa_rl_core.training.source import (
    SCORING_EPISODES,
    best_of,
    source_actions,
    source_config,
    train_candidates,
)


def prepare_run(
    config: RunConfig, out: str | Path | None = None, say: Callable[[str], object] = print
) -> RunFolder:
    """Make the folder that a run starts from. Whatever is refused leaves nothing behind."""
    folder = RunFolder.unused(out, f"{len(config.actions)}-{config.algorithm}")
    if config.source:
        source = load_policy(config.source)
        with naming(config.source):
            check_source(config, source)
        folder.create(config.with_changes(source=folder.source.name))
        write_atomically(folder.source, source.to_bytes())
    elif config.transfer != "none":
        check_source_actions(config, source_actions(config))
        folder.create(config)
        _train_source(config, folder, say)
    else:
        folder.create(config)
    return folder


def _train_source(config: RunConfig, folder: RunFolder, say: Callable[[str], object]) -> None:
    task = source_config(config)
    say(
        f"No source given: training one on the embedded simulator ({len(task.actions)} actions "
        f"with replay, best of {config.source_training.seeds} seeds x {task.episodes:,} episodes)"
    )
    candidates = train_candidates(config)
    best = best_of(candidates)
    write_atomically(folder.source, best.policy.to_bytes())
    write_rows(
        folder.source_candidates,
        ("seed", "training_episodes", "scoring_episodes", "goal_pct", "chosen"),
        [
            (c.seed, c.training_episodes, SCORING_EPISODES, c.goal_pct, int(c is best))
            for c in candidates
        ],
    )
    discarded = (len(candidates) - 1) * task.episodes
    say(f"The source reaches the goal in {best.goal_pct:.0f}%; {discarded:,} episodes discarded")


class TrainingJob(Job):
    """Trains as a prepared folder says, and writes the results there."""

    def __init__(self, folder: RunFolder, progress: Progress | None = None) -> None:
        config = folder.read_config()
        source = load_policy(folder.source) if config.transfer != "none" else None
        super().__init__(config, SarsaAgent(config, source), progress)
        self.folder = folder
        self._writer = EpisodeWriter(folder)

    def add(self, episodes: Episodes) -> None:
        self._writer.write(episodes)
        super().add(episodes)

    def finish(self) -> None:
        write_atomically(self.folder.policy, self.agent.policy().to_bytes())
        self._writer.close()
        super().finish()
        if self.played:
            from oa_rl_core.reports.run_report import write_report  # noqa: PLC0415  Slow to import.

            write_report(self.folder)

    def result(self) -> dict[str, Any]:
        return summarise(self.folder)

    def describe(self) -> list[str]:
        return describe_run(self.result())
