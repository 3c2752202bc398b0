"""The command that scores controllers, side by side if there are several."""

import itertools
from typing import Annotated, Any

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
from oa_rl.lineup import plan_lineup
from oa_rl.lineup_scores import Scores, score_lineup
from oa_rl.options import HELP
from oa_rl_core.runs.measures import describe_score, describe_share
from oa_rl_core.task.rules import ENDINGS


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
    print_result(result, describe_score(result, _other_figures(result)), as_json)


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
    score_lineup(lineup, out, with_progress, lambda scores: _print_scores(scores, as_json))
