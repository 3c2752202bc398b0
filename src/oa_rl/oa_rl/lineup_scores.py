"""Score a lineup, and write its page and table, for `oa-rl eval` and for Python."""

import contextlib
import functools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from oa_rl.lineup import Lineup
from oa_rl.simulators import open_simulator, simulator_unless_compiled
from oa_rl_core.navigation.evaluation import Drive, drives, score_drives
from oa_rl_core.playback.recording import Played
from oa_rl_core.runs.measures import score
from oa_rl_core.runs.progress import show_progress, to_stderr
from oa_rl_core.signals import deferred_signals, interrupt_once
from oa_rl_core.task.rules import Outcome

Scores = dict[str, dict[str, Any]]  # By controller.
# Takes the episodes, their count, and how to find one's outcome. It passes the episodes on.
Progress = Callable[[Iterable[Any], int, Callable[[Any], Outcome]], Iterable[Any]]


def _score(lineup: Lineup, name: str, progress: Progress) -> dict[str, Any]:
    """Record nothing, and take the fastest loop."""
    config = lineup.configs[name]
    if config.navigates:
        opener = functools.partial(open_simulator, view=lineup.view)
        played = drives(config, lineup.navigators[name], lineup.has_map, opener)
        return score_drives(list(progress(played, config.episodes, lambda one: one.outcome)))
    with interrupt_once(), simulator_unless_compiled(config, lineup.view) as simulator:
        from oa_rl_core.training.job import EvaluationJob, play

        play(job := EvaluationJob(config, lineup.policies[name], show_progress()), simulator)
    return job.result()


def _score_while_recording(
    lineup: Lineup, add: Callable[[Played], None], progress: Progress
) -> Scores:
    total, outcomes = lineup.config.episodes, []
    driven: list[list[Drive]] = []
    with contextlib.closing(lineup.record(range(total), driven.append)) as episodes:
        for played in progress(episodes, total, lambda played: played[0].outcome):
            outcomes.append([one.outcome for one in played])
            add(played)
    if lineup.navigators:
        scores = [score_drives(list(own)) for own in zip(*driven, strict=True)]
    else:
        scores = [score(own) for own in np.transpose(outcomes)]
    return dict(zip(lineup.configs, scores, strict=True))


def score_lineup(
    lineup: Lineup,
    out: str | Path | None,
    progress: Progress = lambda played, *_: played,
    show: Callable[[Scores], object] = len,
) -> Scores:
    """`show` is given the scores before the page is written, so a full disk cannot lose them."""
    for remark in lineup.remarks:
        to_stderr(remark)
    if not out:
        show(scores := {name: _score(lineup, name, progress) for name in lineup.configs})
        return scores
    from oa_rl_core.reports.evaluation_folder import EvaluationFolder
    from oa_rl_core.reports.evaluation_report import EvaluationReport

    (folder := EvaluationFolder(out)).claim()
    report = EvaluationReport(lineup.configs, lineup.has_map)
    show(scores := _score_while_recording(lineup, report.add, progress))
    with deferred_signals():  # The page vouches for the table, so neither is written alone.
        report.write(folder, scores, lineup.remarks)
    to_stderr(f"Report: {folder.page}")
    return scores
