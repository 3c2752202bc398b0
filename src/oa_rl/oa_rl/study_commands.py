"""What `oa-rl study` and `oa-rl compare` do."""

import math
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from pydantic import Field

from oa_rl.cli.common import Printed
from oa_rl.simulators import check_simulator, open_simulator
from oa_rl_core.config.files import user_path
from oa_rl_core.config.settings import Settings
from oa_rl_core.config.study import AbstractionStudy, Study, load_study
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
    for config in [] if cluster else plan.configs:
        check_simulator(config, View())
    folder = StudyFolder(out or new_folder_name("study"))
    pool = cluster_workers(cluster, to_stderr) if cluster else local_workers(count)
    if isinstance(plan, Study):
        return _run_experiments(plan, folder, pool)
    return _run_abstraction(plan, folder, pool)


@contextmanager
def _resumable(folder: StudyFolder) -> Iterator[None]:
    try:
        with interrupt_once():
            yield
    except KeyboardInterrupt:
        to_stderr(f"Stopped. To go on, give the same command with --out {folder.path}")
        raise


def _run_abstraction(
    plan: AbstractionStudy, folder: StudyFolder, pool: AbstractContextManager[Executor]
) -> Printed:
    from oa_rl_core.reports.abstraction_report import write_abstraction_report
    from oa_rl_core.studies.abstraction.questions import analyse_abstraction
    from oa_rl_core.studies.abstraction.running import AbstractionRun

    run = AbstractionRun(plan, folder, to_stderr)
    with _resumable(folder):
        scenarios = run.complete(pool, open_simulator)
    tables, report = analyse_abstraction(plan, scenarios), folder.path / "report.html"
    write_abstraction_report(report, plan, scenarios, tables)
    lines = [
        f"{row['task']:<9}{row['target']}: {row['value']:.3g}, limit {row['limit']:g}. "
        f"{'Met' if row['met'] else 'Missed'}."
        for row in tables["targets"]
    ] + [
        f"{row['task']:<9}{row['question']} {'Yes' if row['significant_holm'] else 'Not shown'}: "
        f"{row['a_mean']:.1f} against {row['b_mean']:.1f}, Holm p {row['p_holm']:.2g}."
        for row in tables["comparisons"]
    ]
    result = _for_json(tables, "summary", "targets", "comparisons") | {"report": str(report)}
    return result, [*lines, f"Report: {report}"]


def _run_experiments(
    plan: Study, folder: StudyFolder, pool: AbstractContextManager[Executor]
) -> Printed:
    if plan.published:
        check_is_reproduction(plan)

    from oa_rl_core.reports.study_report import write_study_report
    from oa_rl_core.studies.running import StudyRun

    run = StudyRun(plan, folder, to_stderr)
    with _resumable(folder):
        results, sources = run.complete(pool, open_simulator)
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
