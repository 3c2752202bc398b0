"""The command that scores controllers, side by side if there are several."""

import contextlib
import functools
import itertools
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
import typer

from oa_rl.cli.common import (
    Episodes,
    Gui,
    Json,
    NoMap,
    Robot,
    Seed,
    Sim,
    Speed,
    World,
    given_options,
    print_result,
)
from oa_rl.cli.progress import with_progress
from oa_rl.lineup import Lineup, plan_lineup
from oa_rl.options import HELP
from oa_rl.simulators import open_simulator, simulator_unless_compiled
from oa_rl_core.navigation.evaluation import Drive, drives, score_drives
from oa_rl_core.playback.recording import Played
from oa_rl_core.runs.measures import describe_score, describe_share, score
from oa_rl_core.runs.progress import show_progress, to_stderr
from oa_rl_core.signals import deferred_signals, interrupt_once
from oa_rl_core.task.rules import ENDINGS

Scores = dict[str, dict[str, Any]]  # By controller.


def _score(lineup: Lineup, name: str) -> dict[str, Any]:
    """Record nothing, and take the fastest loop."""
    config = lineup.configs[name]
    if config.navigates:
        opener = functools.partial(open_simulator, view=lineup.view)
        played = drives(config, lineup.navigators[name], lineup.has_map, opener)
        return score_drives(list(with_progress(played, config.episodes)))
    with interrupt_once(), simulator_unless_compiled(config, lineup.view) as simulator:
        from oa_rl_core.training.job import EvaluationJob, play

        play(job := EvaluationJob(config, lineup.policies[name], show_progress()), simulator)
    return job.result()


def _score_while_recording(lineup: Lineup, add: Callable[[Played], None]) -> Scores:
    total, outcomes = lineup.config.episodes, []
    driven: list[list[Drive]] = []
    with contextlib.closing(lineup.record(range(total), driven.append)) as episodes:
        for played in with_progress(episodes, total, lambda played: played[0].outcome):
            outcomes.append([one.outcome for one in played])
            add(played)
    if lineup.navigators:
        scores = [score_drives(list(own)) for own in zip(*driven, strict=True)]
    else:
        scores = [score(own) for own in np.transpose(outcomes)]
    return dict(zip(lineup.configs, scores, strict=True))


def _other_figures(result: dict[str, Any]) -> list[str]:
    return list(itertools.dropwhile("spl".__ne__, result))


def _side_by_side(scores: Scores) -> list[str]:
    first = next(iter(scores.values()))
    labels = ["", *(f"{ending.label}_pct" for ending in ENDINGS), *_other_figures(first)]
    columns = [
        [name, *(describe_share(result, ending) for ending in ENDINGS)]
        + [f"{result.get(key)!s:>5}" for key in _other_figures(first)]
        for name, result in scores.items()
    ]
    padded = [[cell.ljust(max(map(len, cells))) for cell in cells] for cells in (labels, *columns)]
    rows = ["   ".join(row).rstrip() for row in zip(*padded, strict=True)]
    return [f"{first['episodes']:,} episodes, the same for each, with 95% intervals", *rows]


def _print_scores(scores: Scores, as_json: bool) -> None:
    if len(scores) > 1:
        print_result(scores, _side_by_side(scores), as_json)
        return
    (result,) = scores.values()
    figures = [f"{key:<13} {result[key]}" for key in _other_figures(result)]
    print_result(result, [*describe_score(result), *figures], as_json)


def evaluate(
    controllers: Annotated[list[str], typer.Argument(metavar="CONTROLLER", help=HELP["policy"])],
    episodes: Episodes = "1000",
    seed: Seed = None,
    sim: Sim = None,
    world: World = None,
    robot: Robot = None,
    gui: Gui = False,
    speed: Speed = None,
    no_map: NoMap = False,
    out: Annotated[
        str | None,
        typer.Option(
            metavar="FOLDER",
            help="Also write episodes.csv, and a report.html that replays episodes.",
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    options = given_options(locals())
    del options["out"]
    lineup = plan_lineup(controllers, options, has_map=not no_map)
    for remark in lineup.remarks:
        to_stderr(remark)
    if not out:
        _print_scores({name: _score(lineup, name) for name in controllers}, as_json)
        return
    from oa_rl_core.reports.evaluation_folder import EvaluationFolder
    from oa_rl_core.reports.evaluation_report import EvaluationReport

    (folder := EvaluationFolder(out)).claim()
    report = EvaluationReport(lineup.configs, lineup.has_map)
    _print_scores(scores := _score_while_recording(lineup, report.add), as_json)
    with deferred_signals():  # The page vouches for the table, so neither is written alone.
        report.write(folder, scores, lineup.remarks)
    to_stderr(f"Report: {folder.page}")
