"""The command that turns policies into rules."""

from typing import Annotated

import typer

from oa_rl.cli.common import Json, Seed, print_result


def abstract(
    runs: Annotated[
        list[str],
        typer.Argument(metavar="POLICY_OR_RUN...", help="Of several, what most agree on is kept."),
    ],
    out: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Default: rules.safetensors, beside the first policy."),
    ] = None,
    prototypes: Annotated[
        str | None, typer.Option(metavar="N", help="The most rules. Default: 24.")
    ] = None,
    seed: Seed = None,
    as_json: Json = False,
) -> None:
    """Turn trained policies into a few rules, and write a page that shows them."""
    from oa_rl import abstraction_commands

    print_result(*abstraction_commands.abstract(runs, out, prototypes, seed), as_json)
