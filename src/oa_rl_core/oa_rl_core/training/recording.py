"""A job that is recorded in a run's folder, and goes on from its last checkpoint."""

import contextlib
import hashlib
import logging
import time
from typing import Any

import numpy as np

from oa_rl_core.errors import InputError
from oa_rl_core.files import write_atomically
from oa_rl_core.learning.agent import nest, unnest
from oa_rl_core.learning.policy import load_policy
from oa_rl_core.runs.checkpoint import (
    Checkpoint,
    read_checkpoint,
    settings_digest,
    write_checkpoint,
)
from oa_rl_core.runs.curve_log import CurveLog
from oa_rl_core.runs.episode_writer import EpisodeWriter
from oa_rl_core.runs.folder import RunFolder
from oa_rl_core.runs.measures import describe_run, summarise
from oa_rl_core.runs.progress import Progress
from oa_rl_core.runs.tables import write_rows
from oa_rl_core.task.episodes import Episodes
from oa_rl_core.training.agents import build_agent
from oa_rl_core.training.greedy_score import write_greedy_score
from oa_rl_core.training.job import Job

_PLAYING_PER_SAVING = 50  # Checkpoints then take about 2% of the time.
_LONGEST_GAP = 60.0  # Seconds.
_SOURCE_DIGEST = "source_sha256"  # Optional in a checkpoint.


class TrainingJob(Job):
    """It holds the folder's lock from when it is made until it is finished.

    It logs curves for TensorBoard if the run has a folder for them.
    """

    def __init__(self, folder: RunFolder, progress: Progress | None = None) -> None:
        config = folder.read_config()
        has_source = config.source or config.needs_source_trained
        agent = build_agent(config, load_policy(folder.source) if has_source else None)
        super().__init__(config, agent, progress)
        self.folder, self._digest, self._checkpoint_due = folder, settings_digest(folder), 0.0
        source = folder.source.read_bytes() if has_source else b""
        self._source_digest = np.frombuffer(hashlib.sha256(source).digest(), np.uint8)
        self._writer = EpisodeWriter(folder.episodes)
        self._source_writer = EpisodeWriter(folder.source_episodes)
        self._logs: dict[bool, CurveLog] = {}  # By whether they are of the source task.
        with contextlib.ExitStack() as held:
            held.enter_context(folder.lock())
            folder.remove_partial_files()
            if checkpoint := read_checkpoint(folder):
                self._restore(checkpoint)
            else:
                self.checkpoint()
            if folder.tensorboard.is_dir():
                self._open_logs(held)
            self._held = held.pop_all()

    def record(self, episodes: Episodes) -> None:
        (self._source_writer if self.in_source_task else self._writer).write(episodes)
        if self._logs:
            self._logs[self.in_source_task].write(episodes)

    def add(self, episodes: Episodes) -> None:
        super().add(episodes)
        if not self.remaining or time.monotonic() >= self._checkpoint_due:
            self.checkpoint()

    def checkpoint(self) -> None:
        began = time.monotonic()
        for log in self._logs.values():
            log.flush()
        arrays = nest("agent", self.agent.save()) | {_SOURCE_DIGEST: self._source_digest}
        arrays |= nest("table", self._writer.save()) | nest("source", self._source_writer.save())
        checkpoint = Checkpoint(self.played, len(self.source_outcomes), arrays)
        write_checkpoint(self.folder, checkpoint, self._digest)
        self._write_policy()
        now = time.monotonic()
        self._checkpoint_due = now + min(_PLAYING_PER_SAVING * (now - began), _LONGEST_GAP)

    def finish(self) -> None:
        with self._held:
            super().finish()
            self._write_policy()
            if source := self.agent.learned_source:
                if not self.config.source:
                    write_atomically(self.folder.source, source.to_bytes())
                switches = [switch._asdict() for switch in self.agent.transfer_switches]
                write_rows(self.folder.switches, switches)
            if self.played:
                from oa_rl_core.reports.run_report import write_report  # noqa: PLC0415  Slow.

                if not self.config.navigates:  # A batch of robots keeps no paths.
                    self._writer.write_paths(self.folder.paths)
                drives = write_greedy_score(self.folder, self.config, not self.remaining)
                write_report(self.folder, drives)

    def result(self) -> dict[str, Any]:
        return summarise(self.folder)

    def describe(self) -> list[str]:
        return describe_run(self.result())

    def _open_logs(self, held: contextlib.ExitStack) -> None:
        folder = self.folder
        places = {False: (folder.tensorboard, folder.episodes)}
        if self.in_source_task or len(self.source_outcomes):
            places[True] = folder.tensorboard / "source_task", folder.source_episodes
        try:
            for is_source, place in places.items():
                self._logs[is_source] = held.enter_context(contextlib.closing(CurveLog(*place)))
        except InputError as error:  # The run may have been moved to another machine.
            logging.getLogger(__name__).warning("No curves are logged: %s", error)

    def _write_policy(self) -> None:
        """Write the policy, unless it is untrained or its weights have diverged."""
        if self.all_played and (policy := self.agent.policy()).is_finite:
            write_atomically(self.folder.policy, policy.to_bytes(), durable=True)

    def _restore(self, checkpoint: Checkpoint) -> None:
        digest = checkpoint.arrays.get(_SOURCE_DIGEST, self._source_digest)
        if not np.array_equal(digest, self._source_digest):
            raise InputError(f"{self.folder.source}: replaced since the run began; put it back")
        try:
            self.agent.restore(unnest("agent", checkpoint.arrays))
        except (KeyError, ValueError, RuntimeError):
            raise InputError(f"{self.folder.checkpoint}: not this learner's state") from None
        source_outcomes = self._source_writer.restore(unnest("source", checkpoint.arrays))
        self.resume_from(self._writer.restore(unnest("table", checkpoint.arrays)), source_outcomes)
