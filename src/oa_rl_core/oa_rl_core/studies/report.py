"""The report of a study or a comparison, with its figures as SVG and its tables as CSV."""

from pathlib import Path

from markupsafe import Markup

from oa_rl_core.config.study import name_changes
from oa_rl_core.reports.page import PALETTE, write_page, write_parts
from oa_rl_core.studies.analysis import Tables, too_few_note
from oa_rl_core.studies.figures import MeanCurve, curves_figure, mean_curve, published_figure
from oa_rl_core.studies.reproduction import distance
from oa_rl_core.studies.results import NEVER, Results


def _label(experiment: Results, group: list[Results]) -> str:
    """Return the experiment's name, without what all of a figure's experiments share."""
    changes = experiment.changes.items()
    own = {key: value for key, value in changes if any(e.changes.get(key) != value for e in group)}
    if set(own) == {"transfer"} or len(group) == 1:
        return experiment.config.algorithm
    return name_changes(own) if own else experiment.name


def _curve_figures(results: list[Results], curves: dict[str, MeanCurve]) -> dict[str, Markup]:
    """One figure for each task, or more where there are more experiments than colours."""
    figures = {}
    for actions in sorted({experiment.actions for experiment in results}):
        task = [experiment for experiment in results if experiment.actions == actions]
        for first in range(0, len(task), len(PALETTE)):
            group = task[first : first + len(PALETTE)]
            labelled = {_label(experiment, task): experiment for experiment in group}
            marks = {
                label: [t.reuse_from for t in experiment.trials.values() if t.reuse_from != NEVER]
                for label, experiment in labelled.items()
            }
            shown = {label: curves[experiment.name] for label, experiment in labelled.items()}
            name = f"curves_{actions}_actions" + (f"_{first // len(PALETTE) + 1}" if first else "")
            figures[name] = curves_figure(f"{actions} actions", shown, marks)
    return figures


def write_study_report(
    folder: Path, title: str, results: list[Results], tables: Tables, threshold_pct: float
) -> None:
    curves = {experiment.name: mean_curve(experiment) for experiment in results}
    figures = curve_figures = _curve_figures(results, curves)
    distances = None
    if "verdicts" in tables:
        summary = tables["summary"]
        figures = curve_figures | {"against_published": published_figure(summary)}
        distances = {
            "all": distance(summary),
            "without_transfer": distance([row for row in summary if not row["source_episodes"]]),
            "with_transfer": distance([row for row in summary if row["source_episodes"]]),
        }
    points = [
        {"experiment": name, "episode": episode, "mean_pct": mean, "low": low, "high": high}
        for name, curve in curves.items()
        for episode, mean, low, high in zip(*(column.tolist() for column in curve), strict=True)
    ]
    write_parts(folder, tables | {"curves": points}, figures)
    write_page(
        folder / "report.html",
        "study.html.jinja",
        title=title,
        tables=tables,
        note=too_few_note(tables),
        figures=figures,
        curve_figures=curve_figures,
        distances=distances,
        threshold_pct=threshold_pct,
    )
