"""The command that turns policies into rules."""

import os
from pathlib import Path
from typing import Annotated

import typer

from oa_rl.cli.common import Json, Seed, print_result
from oa_rl_core.config.abstraction import AbstractionSettings
from oa_rl_core.config.files import user_path
from oa_rl_core.config.run import RunConfig
from oa_rl_core.errors import InputError, naming
from oa_rl_core.files import write_atomically
from oa_rl_core.learning.policy import Policy, load_policy
from oa_rl_core.runs.progress import to_stderr
from oa_rl_core.task.rules import percent

_SCORING_EPISODES = 1000
_NOTABLE_LOSS = 3  # Percentage points.


def _load_sources(runs: list[str]) -> list[Policy]:
    from oa_rl_core.abstraction.distillation import check_alike
    from oa_rl_core.abstraction.rules import greedy_in_own_task

    sources = [load_policy(run) for run in runs]
    for run, source in zip(runs, sources, strict=True):
        with naming(run):
            greedy_in_own_task(source)
            check_alike(sources[0], source)
    return sources


def _new_files(first_run: str, out: str | None) -> tuple[Path, Path]:
    """The policy's file and the page's. Neither may exist."""
    first = user_path(first_run)
    beside = first if first.is_dir() else first.parent
    file = user_path(out) if out else beside / "rules.safetensors"
    if file.is_dir() or file.suffix.lower() == ".html":
        raise InputError(f"out: {file} cannot hold a policy; name a file, like rules.safetensors")
    page = file.with_suffix(".html")
    for path in (file, page):
        if os.path.lexists(path):
            raise InputError(f"out: {path} exists; delete it, or choose another --out")
    folder = next(parent for parent in file.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
        raise InputError(f"out: cannot write in {folder}")
    return file, page


def abstract(
    runs: Annotated[
        list[str],
        typer.Argument(
            metavar="POLICY_OR_RUN",
            help="Policy files or runs' folders. With several, the rules follow the majority.",
        ),
    ],
    out: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="The file for the rules. A page that shows them is written beside it. "
            "Default: rules.safetensors, beside the first policy.",
        ),
    ] = None,
    prototypes: Annotated[
        str | None, typer.Option(metavar="N", help="The largest number of rules. Default: 24.")
    ] = None,
    seed: Seed = None,
    as_json: Json = False,
) -> None:
    from oa_rl_core.abstraction import distillation
    from oa_rl_core.abstraction.rollouts import goal_pct, roll_out
    from oa_rl_core.abstraction.rules import RuleAgent
    from oa_rl_core.reports.rules_page import write_rules_page

    settings = AbstractionSettings.parse({"prototypes": prototypes})
    number = RunConfig.parse({"seed": seed}).seed
    sources, (file, page) = _load_sources(runs), _new_files(runs[0], out)

    to_stderr(f"Finding at most {settings.prototypes} rules, on the embedded simulator")
    policy = distillation.abstract(sources, settings, number)
    rules = RuleAgent(policy)
    rollouts = roll_out([policy.task], rules, _SCORING_EPISODES, number)
    theirs = [round(goal_pct(source, _SCORING_EPISODES, number), 4) for source in sources]
    write_atomically(file, policy.to_bytes())
    write_rules_page(page, rules, rollouts, number, list(zip(runs, theirs, strict=True)))

    ours = round(percent(rollouts.outcomes), 4)
    result = {
        "prototypes": len(rules.sentences),
        "episodes": _SCORING_EPISODES,
        "goal_pct": ours,
        "source_goal_pct": theirs,
        "rules": rules.sentences,
        "policy": str(file),
        "page": str(page),
    }
    if ours < min(theirs) - _NOTABLE_LOSS:
        to_stderr("The rules do worse than their source; try another --seed, or deploy the source")
    lines = [f"{rank:>3}. {sentence}" for rank, sentence in enumerate(rules.sentences, 1)]
    lines.append(
        f"{len(lines)} prototypes reach the goal in {ours:.1f}% of {_SCORING_EPISODES:,} episodes; "
        f"their source in {', '.join(f'{pct:.1f}%' for pct in theirs)}"
    )
    print_result(result, [*lines, f"Policy: {file}", f"Page: {page}"], as_json)
