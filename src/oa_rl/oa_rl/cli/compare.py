"""The command that compares finished runs."""

from typing import Annotated, Any

import typer
from pydantic import Field

from oa_rl.cli.common import Json, print_result
from oa_rl.cli.printed_tables import describe_summary, for_json
from oa_rl_core.config.files import user_path
from oa_rl_core.config.settings import Settings
from oa_rl_core.studies.analysis import analyse
from oa_rl_core.studies.finished_runs import read_experiments
from oa_rl_core.studies.folder import check_empty


class _Options(Settings):
    threshold: float = Field(70.0, gt=0, le=100)


def _describe_comparison(row: dict[str, Any]) -> str:
    phase = row["phase"] + (", charged" if row["charged"] else "")
    gain = f"  {phase:<17}{row['difference']:+6.1f}"
    if row["significant"] is None:
        return f"{gain} points, {row['answer']}"
    is_decided = row["significant_holm"] is not None
    holm = f"Holm {row['p_holm']:.2g}" if is_decided else f"Holm: {row['answer']}"
    return (
        f"{gain} ({row['difference_low']:+.1f} to {row['difference_high']:+.1f}) points, "
        f"{row['test']} p {row['p_one_sided']:.2g}, {holm}"
    )


def compare(
    runs: Annotated[
        list[str],
        typer.Argument(
            metavar="RUN",
            help="Runs, or folders of runs. The first is the baseline for the others.",
        ),
    ],
    out: Annotated[
        str | None,
        typer.Option(metavar="FOLDER", help="Also write a report to this new or empty folder."),
    ] = None,
    threshold: Annotated[
        str,
        typer.Option(
            metavar="PCT", help="Report how many episodes it takes to reach this success rate."
        ),
    ] = "70",
    as_json: Json = False,
) -> None:
    threshold_pct = _Options.parse({"threshold": threshold}).threshold
    if out:
        check_empty(user_path(out))
    results = read_experiments(runs)
    tables = analyse(results, threshold_pct)
    result = for_json(tables, "summary", "comparisons", "transfer_measures")
    lines = describe_summary(tables)
    for row in tables["transfer_measures"]:
        tests = [test for test in tables["comparisons"] if test["a"] == row["a"]]
        lines += ["", f"Is {row['a']} above {row['b']}? Paired seeds: {tests[0]['scenarios']}"]
        lines += map(_describe_comparison, tests)
        needed = row["a_to_threshold_charged"], row["b_to_threshold_charged"]
        a, b = (f"{episodes:.0f}".replace("nan", "never") for episodes in needed)
        lines.append(
            f"  total reward {row['total_reward']:+.0f}, "
            f"transfer ratio {row['transfer_ratio']:.2f}, "
            f"episodes to {threshold_pct:g}% (charged) {a} against {b}"
        )
    if out:
        from oa_rl_core.studies.report import write_study_report

        folder = user_path(out)
        write_study_report(folder, "Comparison of runs", results, tables, threshold_pct)
        result["report"] = str(folder / "report.html")
        lines.append(f"Report: {result['report']}")
    print_result(result, lines, as_json)
