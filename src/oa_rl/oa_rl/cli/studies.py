"""The command that runs a study."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import AbstractContextManager, contextmanager
from typing import Annotated

import typer
from pydantic import Field

from oa_rl.cli.common import Json, Printed, print_result
from oa_rl.cli.printed_tables import describe_summary, describe_too_few, for_json
from oa_rl.simulators import check_simulator, open_simulator
from oa_rl_core.config.settings import Settings
from oa_rl_core.config.study import AbstractionStudy, Study, load_study
from oa_rl_core.errors import InputError
from oa_rl_core.runs.folder import new_folder_name
from oa_rl_core.runs.progress import to_stderr
from oa_rl_core.signals import interrupt_once
from oa_rl_core.simulation.interface import View
from oa_rl_core.studies.analysis import analyse
from oa_rl_core.studies.comparisons import Row
from oa_rl_core.studies.folder import StudyFolder
from oa_rl_core.studies.reproduction import add_reproduction, check_is_reproduction, distance
from oa_rl_core.studies.workers import cluster_workers, local_workers


class _Options(Settings):
    workers: int | None = Field(None, ge=1, le=1024)


def study(
    name: Annotated[
        str,
        typer.Argument(
            metavar="NAME|FILE",
            help="A shipped study, such as thesis, abstraction or sweep_alpha, or a YAML file.",
        ),
    ],
    out: Annotated[
        str | None,
        typer.Option(
            metavar="FOLDER",
            help="The folder to write to. Give it again to continue a stopped study. "
            "Default: a new one under runs/.",
        ),
    ] = None,
    scenarios: Annotated[
        str | None,
        typer.Option(
            metavar="N",
            help="How many seeds each experiment is run with. Default: as the study says.",
        ),
    ] = None,
    workers: Annotated[
        str | None,
        typer.Option(metavar="N", help="How many processes train at once. Default: one per core."),
    ] = None,
    cluster: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS", help="Train on the Dask cluster whose scheduler has this address."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    count = _Options.parse({"workers": workers}).workers
    if count and cluster:
        raise InputError("workers: a cluster has its own; drop --workers or --cluster")
    plan = load_study(name, scenarios)
    for config in [] if cluster else plan.configs:
        check_simulator(config, View())
    folder = StudyFolder(out or new_folder_name("study"))
    pool = cluster_workers(cluster, to_stderr) if cluster else local_workers(count)
    if isinstance(plan, Study):
        printed = _run_experiments(plan, folder, pool)
    else:
        printed = _run_abstraction(plan, folder, pool)
    print_result(*printed, as_json)


@contextmanager
def _resumable(folder: StudyFolder) -> Iterator[None]:
    try:
        with interrupt_once():
            yield
    except KeyboardInterrupt:
        to_stderr(f"Stopped. To go on, give the same command with --out {folder.path}")
        raise


def _describe_target(row: Row) -> str:
    verdict = {True: " Met.", False: " Missed.", None: ""}[row["met"]]
    return f"{row['task']:<9}{row['target']}: {row['value']:.3g}, limit {row['limit']:g}.{verdict}"


def _describe_answer(row: Row) -> str:
    p = "" if row["significant_holm"] is None else f", Holm p {row['p_holm']:.2g}"
    return (
        f"{row['task']:<9}{row['question']} {row['answer'].capitalize()}: "
        f"{row['a_mean']:.1f} against {row['b_mean']:.1f}{p}."
    )


def _describe_verdict(row: Row) -> str:
    subject = "There are" if row["agreeing"] is None else "The thesis is"
    return f"{row['text']} {subject} {row['verdict']}."


def _run_abstraction(
    plan: AbstractionStudy, folder: StudyFolder, pool: AbstractContextManager[Executor]
) -> Printed:
    from oa_rl_core.studies.abstraction.questions import analyse_abstraction
    from oa_rl_core.studies.abstraction.report import write_abstraction_report
    from oa_rl_core.studies.abstraction.trials import AbstractionRun

    run = AbstractionRun(plan, folder, to_stderr)
    with _resumable(folder):
        scenarios = run.complete(pool, open_simulator)
    tables, report = analyse_abstraction(plan, scenarios), folder.path / "report.html"
    write_abstraction_report(report, plan, scenarios, tables)
    lines = [
        *map(_describe_target, tables["targets"]),
        *map(_describe_answer, tables["comparisons"]),
        *describe_too_few(tables),
    ]
    result = for_json(tables, "summary", "targets", "comparisons") | {"report": str(report)}
    return result, [*lines, f"Report: {report}"]


def _run_experiments(
    plan: Study, folder: StudyFolder, pool: AbstractContextManager[Executor]
) -> Printed:
    if plan.published:
        check_is_reproduction(plan)

    from oa_rl_core.studies.report import write_study_report
    from oa_rl_core.studies.running import StudyRun

    run = StudyRun(plan, folder, to_stderr)
    with _resumable(folder):
        results, sources = run.complete(pool, open_simulator)
    tables = analyse(results, plan.threshold_pct) | {"sources": sources}
    if plan.published:
        tables = add_reproduction(tables, results)
    write_study_report(folder.path, plan.name, results, tables, plan.threshold_pct)

    report = folder.path / "report.html"
    result = for_json(tables, "summary", "verdicts") | {"report": str(report)}
    lines = describe_summary(tables)
    if plan.published:
        result["distance"] = distance(tables["summary"])
        lines.append(f"Mean distance from the published figures: {result['distance']:.1f} points")
        lines += map(_describe_verdict, tables["verdicts"])
    return result, [*lines, f"Report: {report}"]
