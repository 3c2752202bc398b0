"""The commands that compare experiments."""

from typing import Annotated

import typer

from oa_rl.cli.common import Json, print_result


def study(
    name: Annotated[
        str,
        typer.Argument(metavar="NAME|FILE", help="thesis, abstraction, a sweep or a YAML file."),
    ],
    out: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="Give it again to go on after a stop.")
    ] = None,
    scenarios: Annotated[
        str | None, typer.Option(metavar="N", help="Overrides the file's.")
    ] = None,
    workers: Annotated[str | None, typer.Option(metavar="N", help="Default: all cores.")] = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Run experiments over paired scenarios, and write their statistics and a report."""
    from oa_rl import study_commands

    print_result(*study_commands.study(name, out, scenarios, workers, cluster), as_json)


def compare(
    runs: Annotated[
        list[str], typer.Argument(help="Runs, or folders of runs; the baseline first.")
    ],
    out: Annotated[str | None, typer.Option(metavar="FOLDER", help="Also write a report.")] = None,
    threshold: Annotated[str, typer.Option(metavar="PCT", help="The success to reach.")] = "70",
    as_json: Json = False,
) -> None:
    """Apply a study's statistics to finished runs, paired by their seeds."""
    from oa_rl import compare_commands

    print_result(*compare_commands.compare(runs, out, threshold), as_json)
