"""The report of one run, made from the files in its folder."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from oa_rl_core.config.run import RunConfig
from oa_rl_core.navigation.evaluation import Drive
from oa_rl_core.reports.curves import learning_curve, outcome_shares, reuse_shares, window_for
from oa_rl_core.reports.maps import paths_driven
from oa_rl_core.reports.page import write_page
from oa_rl_core.runs.folder import RunFolder
from oa_rl_core.runs.measures import FINAL_EPISODES, INITIAL_EPISODES, summarise
from oa_rl_core.runs.tables import read_history, read_paths, read_rows

_SWITCH_LABELS = {"transfer": "policy transferred", "reuse": "reuse switched on"}
_DRIVES_SHOWN = 8


def _greedy_paths(config: RunConfig, seed: int, drives: Sequence[Drive]) -> Markup:
    shown = drives[:_DRIVES_SHOWN]
    paths = {number: one.poses for number, one in enumerate(shown, 1)}
    scored = config.model_copy(update={"seed": seed})
    return paths_driven(scored, paths, np.array([one.outcome for one in shown]))


def write_report(folder: RunFolder, drives: Sequence[Drive] = ()) -> None:
    """A navigator's training keeps no paths, so the `drives` of its greedy score are plotted."""
    config, history = folder.read_config(), read_history(folder.episodes)
    episodes = len(history.outcomes)
    source_task = read_history(folder.source_episodes) if folder.source_episodes.exists() else None
    episodes_before = len(source_task.outcomes) if source_task else 0
    switches = read_rows(folder.switches) if folder.switches.exists() else []
    marks = {_SWITCH_LABELS[row["switch"]]: int(row["episode"]) for row in switches}
    has_reuse = history.by_source.any() or config.reuses_source
    summary, paths = summarise(folder), None
    if not config.navigates:
        paths = paths_driven(config, read_paths(folder), history.outcomes, episodes_before)
    elif drives:
        paths = _greedy_paths(config, summary["greedy"]["seed"], drives)
    write_page(
        folder.report,
        "run.html.jinja",
        config=config,
        config_text=folder.config.read_text(encoding="utf-8", errors="replace"),
        summary=summary,
        initial_episodes=min(episodes, INITIAL_EPISODES),
        final_episodes=min(episodes, FINAL_EPISODES),
        window=window_for(episodes),
        learning_curve=learning_curve(history, source_task, marks),
        switches=switches,
        outcome_shares=outcome_shares(history),
        reuse_shares=reuse_shares(history) if has_reuse else None,
        paths=paths,
        candidates=read_rows(folder.source_candidates) if folder.source_candidates.exists() else [],
    )
