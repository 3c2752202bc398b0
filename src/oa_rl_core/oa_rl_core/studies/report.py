"""The report of a study or a comparison, with its figures as SVG and its tables as CSV."""

import math
from collections.abc import Iterator
from pathlib import Path

from markupsafe import Markup

from oa_rl_core.config.study import name_changes
from oa_rl_core.reports.page import write_page, write_parts
from oa_rl_core.studies.analysis import Tables, too_few_note
from oa_rl_core.studies.figures import MeanCurve, curves_figure, mean_curve, published_figure
from oa_rl_core.studies.reproduction import distance
from oa_rl_core.studies.results import NEVER, Results

_MOST_CURVES = 5  # On one figure. More bands than this hide each other.


def _label(experiment: Results, group: list[Results]) -> str:
    """Return the experiment's name, without what all of a figure's experiments share."""
    changes = experiment.changes.items()
    own = {key: value for key, value in changes if any(e.changes.get(key) != value for e in group)}
    if set(own) == {"transfer"} or len(group) == 1:
        return experiment.config.algorithm
    return name_changes(own) if own else experiment.name


def _figure_groups(title: str, task: list[Results]) -> Iterator[tuple[str, list[Results]]]:
    """Split a task's experiments by replay and then evenly, if they are too many for one figure."""
    groups = {title: task}
    if len(task) > _MOST_CURVES and len({experiment.config.replay for experiment in task}) > 1:
        groups = {
            f"{title}, {words} replay": [e for e in task if e.config.replay == replay]
            for words, replay in (("without", False), ("with", True))
        }
    for name, group in groups.items():
        parts = math.ceil(len(group) / _MOST_CURVES)
        for part in range(parts):
            members = group[part * len(group) // parts : (part + 1) * len(group) // parts]
            yield name + (f", part {part + 1} of {parts}" if parts > 1 else ""), members


def _curve_figures(results: list[Results], curves: dict[str, MeanCurve]) -> dict[str, Markup]:
    figures, tasks = {}, dict[str, list[Results]]()
    for experiment in sorted(results, key=lambda experiment: experiment.actions):
        name = "Navigate" if experiment.config.navigates else f"{experiment.actions} actions"
        tasks.setdefault(name, []).append(experiment)
    for name, task in tasks.items():
        for number, (title, group) in enumerate(_figure_groups(name, task), 1):
            labelled = {_label(experiment, task): experiment for experiment in group}
            marks = {
                label: [t.reuse_from for t in experiment.trials.values() if t.reuse_from != NEVER]
                for label, experiment in labelled.items()
            }
            shown = {label: curves[experiment.name] for label, experiment in labelled.items()}
            file = "curves_" + name.lower().replace(" ", "_") + (f"_{number}" if number > 1 else "")
            figures[file] = curves_figure(title, shown, marks)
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
