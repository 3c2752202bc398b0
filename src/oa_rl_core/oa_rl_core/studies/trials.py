"""The trials that workers run. They touch no file, so a worker needs no shared disk."""

import contextlib
import threading
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from oa_rl_core.config.run import RunConfig
from oa_rl_core.errors import RunError
from oa_rl_core.learning.policy import Policy
from oa_rl_core.runs.tables import History
from oa_rl_core.simulation.interface import Simulator, View
from oa_rl_core.studies.code_digests import fingerprint
from oa_rl_core.studies.results import NEVER, Trial, comparable
from oa_rl_core.task.episodes import Episodes
from oa_rl_core.training.agents import build_agent
from oa_rl_core.training.job import Job, play

OpenSimulator = Callable[[RunConfig, View], Simulator]
Result = TypeVar("Result")

FINGERPRINT = fingerprint()  # Results of two versions must never be mixed.
_ONE_SIMULATOR = threading.Lock()  # A worker may have many threads, but a process has one Gazebo.
_COMPACT_TYPES = (np.int8, np.int16, np.bool_, np.float32)


class _TrialJob(Job):
    def __init__(self, config: RunConfig, source: Policy | None) -> None:
        self.learner = build_agent(config, source)
        super().__init__(config, self.learner)
        self.batches: list[tuple[np.ndarray, ...]] = []

    def record(self, episodes: Episodes) -> None:
        if not self.in_source_task:
            self.batches.append(episodes[: len(History._fields)])


def run_trial(
    config: RunConfig, source: Policy | None, open_simulator: OpenSimulator
) -> tuple[Trial, Policy]:
    job = _TrialJob(config, source)
    if config.sim == "embedded":
        play(job)
    else:
        with _ONE_SIMULATOR, contextlib.closing(open_simulator(config, View())) as simulator:
            play(job, simulator)
    columns = zip(zip(*job.batches, strict=True), _COMPACT_TYPES, strict=True)
    history = History(*(np.concatenate(parts).astype(kind) for parts, kind in columns))
    agent, policy = job.learner, job.learner.policy()
    trial = Trial(comparable(config, history), policy.episodes - job.played, agent.updates)
    if agent.transfer_switches:
        transfer, *reuse = agent.transfer_switches
        reuse_from = reuse[0].episode if reuse else NEVER
        trial = trial._replace(source_pct=transfer.recent_pct, reuse_from=reuse_from)
    return trial, policy


def on_same_version(expected: str, work: Callable[..., Result], *arguments: Any) -> Result:
    if expected != FINGERPRINT:
        raise RunError("a worker has another version of oa_rl; install the same one on all")
    return work(*arguments)
