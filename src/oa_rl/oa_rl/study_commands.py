"""What `oa-rl study` and `oa-rl compare` do."""

import math
from typing import Any

from pydantic import Field

from oa_rl.simulators import check_simulator, open_simulator
from oa_rl_core.config.files import user_path
from oa_rl_core.config.settings import Settings
from oa_rl_core.config.study import load_study
from oa_rl_core.errors import InputError
from oa_rl_core.runs.folder import new_folder_name
from oa_rl_core.runs.progress import to_stderr
from oa_rl_core.signals import interrupt_once
from oa_rl_core.simulation.interface import View
from oa_rl_core.studies.analysis import Tables, analyse
from oa_rl_core.studies.finished_runs import read_experiments
from oa_rl_core.studies.folder import StudyFolder, check_empty
from oa_rl_core.studies.reproduction import add_reproduction, check_is_reproduction, distance
from oa_rl_core.studies.workers import cluster_workers, local_workers

Printed = tuple[dict[str, Any], list[str]]  # For --json, and for a person.


class _Numbers(Settings):
    workers: int | None = Field(None, ge=1, le=1024)
    threshold: float = Field(70.0, gt=0, le=100)


def _for_json(tables: Tables, *names: str) -> dict[str, Any]:
    """JSON has no NaN."""
    return {
        name: [
            {key: None if isinstance(v, float) and math.isnan(v) else v for key, v in row.items()}
            for row in tables[name]
        ]
        for name in names
        if name in tables
    }


def _describe_summary(tables: Tables) -> list[str]:
    width = max(len(row["experiment"]) for row in tables["summary"])
    return [f"{'':<{width}}  initial   final  scenarios"] + [
        f"{row['experiment']:<{width}}{row['initial_pct']:8.1f}%{row['final_pct']:7.1f}%"
        f"{row['scenarios']:11}"
        for row in tables["summary"]
    ]


def study(
    name: str, out: str | None, scenarios: str | None, workers: str | None, cluster: str | None
) -> Printed:
    count = _Numbers.parse({"workers": workers}).workers
    if count and cluster:
        raise InputError("workers: a cluster has its own; drop --workers or --cluster")
    plan = load_study(name, scenarios)
    if plan.published:
        check_is_reproduction(plan)
    for experiment in [] if cluster else plan.experiments:
        check_simulator(experiment.config, View())

    from oa_rl_core.reports.study_report import write_study_report
    from oa_rl_core.studies.running import StudyRun

    folder = StudyFolder(out or new_folder_name("study"))
    run = StudyRun(plan, folder, to_stderr)
    pool = cluster_workers(cluster, to_stderr) if cluster else local_workers(count)
    try:
        with interrupt_once():
            results, sources = run.complete(pool, open_simulator)
    except KeyboardInterrupt:
        to_stderr(f"Stopped. To go on, give the same command with --out {folder.path}")
        raise
    tables = analyse(results, plan.threshold_pct) | {"sources": sources}
    if plan.published:
        tables = add_reproduction(tables, results)
    write_study_report(folder.path, plan.name, results, tables, plan.threshold_pct)

    report = folder.path / "report.html"
    result = _for_json(tables, "summary", "verdicts") | {"report": str(report)}
    lines = _describe_summary(tables)
    if plan.published:
        result["distance"] = distance(tables["summary"])
        lines.append(f"Mean distance from the published figures: {result['distance']:.1f} points")
        lines += [f"{row['text']} The thesis is {row['verdict']}." for row in tables["verdicts"]]
    return result, [*lines, f"Report: {report}"]


def _describe_comparison(row: dict[str, Any]) -> str:
    interval = f" ({row['difference_low']:+.1f} to {row['difference_high']:+.1f})"
    return (
        f"  {row['phase'] + (', charged' if row['charged'] else ''):<17}{row['difference']:+6.1f}"
        f"{'' if math.isnan(row['difference_low']) else interval} points, "
        f"{row['test']} p {row['p_one_sided']:.2g}, Holm {row['p_holm']:.2g}"
    )


def compare(runs: list[str], out: str | None, threshold: str) -> Printed:
    threshold_pct = _Numbers.parse({"threshold": threshold}).threshold
    if out:
        check_empty(user_path(out))
    results = read_experiments(runs)
    tables = analyse(results, threshold_pct)
    result = _for_json(tables, "summary", "comparisons", "transfer_measures")
    lines = _describe_summary(tables)
    for row in tables["transfer_measures"]:
        tests = [test for test in tables["comparisons"] if test["a"] == row["a"]]
        lines += ["", f"Is {row['a']} above {row['b']}? Paired seeds: {tests[0]['scenarios']}"]
        lines += map(_describe_comparison, tests)
        a, b = (
            f"{row[f'{side}_to_threshold_charged']:.0f}".replace("nan", "never") for side in "ab"
        )
        lines.append(
            f"  total reward {row['total_reward']:+.0f}, "
            f"transfer ratio {row['transfer_ratio']:.2f}, "
            f"episodes to {threshold_pct:g}% (charged) {a} against {b}"
        )
    if out:
        from oa_rl_core.reports.study_report import write_study_report

        folder = user_path(out)
        write_study_report(folder, "Comparison of runs", results, tables, threshold_pct)
        result["report"] = str(folder / "report.html")
        lines.append(f"Report: {result['report']}")
    return result, lines
