"""An evaluation's table of episodes and its page, gathered while the episodes are played."""

import collections
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from oa_rl_core.config.run import RunConfig
from oa_rl_core.perception.state import strip_edges
from oa_rl_core.playback.recording import Played, Recording
from oa_rl_core.reports import failure_maps, page
from oa_rl_core.reports.clips import ClipLibrary
from oa_rl_core.reports.curves import OUTCOME_COLOURS
from oa_rl_core.reports.evaluation_folder import EvaluationFolder, digest
from oa_rl_core.reports.failure_maps import FailedPath, Failure
from oa_rl_core.reports.maps import goal_radii
from oa_rl_core.runs.tables import write_rows

_MOST_BYTES = 9_500_000  # Of pictures and episodes, which leaves the page under 10 MB.


def _printable(name: str) -> str:
    """A file's name may hold a line break, which would start a new cell, or bytes of no text."""
    return "".join(letter if letter.isprintable() else "?" for letter in name)


def _row(name: str, config: RunConfig, one: Recording) -> dict[str, Any]:
    start, end = one.frames[0], one.frames[-1]
    places = {"start": start.pose, "goal": one.goal, "end": end.pose}
    return {
        "episode": one.episode,
        "controller": _printable(name),
        "world": _printable(config.world.name),
        "robot": _printable(config.robot.name),
        "outcome": one.outcome.label,
        "steps": end.step,
        "seconds": end.step * config.period,
        "length": one.length,
        **{f"{key}_{axis}": at[n] for key, at in places.items() for n, axis in enumerate("xy")},
        **one.figures,
    }


class EvaluationReport:
    """Apart from a row of the table, what it keeps does not grow with the episodes."""

    def __init__(self, configs: Mapping[str, RunConfig], has_map: bool) -> None:
        self._configs, self._has_map = configs, has_map
        self._shared = next(iter(configs.values()))
        self._rows: list[dict[str, Any]] = []
        self._clips = ClipLibrary()
        self._marks: dict[str, list[Failure]] = {name: [] for name in configs}
        self._paths: list[FailedPath] = []
        self._failed_episodes = 0
        self._failed: collections.Counter[str] = collections.Counter()
        self._failed_alone: collections.Counter[str] = collections.Counter()

    def add(self, played: Played) -> None:
        named = dict(zip(self._configs, played, strict=True))
        self._rows += [_row(name, self._configs[name], one) for name, one in named.items()]
        self._clips.offer(played)
        failed = {name: one for name, one in named.items() if one.has_failed}
        self._failed_episodes += bool(failed)
        for name, one in failed.items():
            self._failed[name] += 1
            self._failed_alone[name] += len(failed) == 1
            if len(self._marks[name]) < failure_maps.MOST_MARKS // len(named):
                self._marks[name].append(failure_maps.failure_of(self._shared, one))
            if len(self._paths) < failure_maps.MOST_PATHS:
                self._paths.append(FailedPath(_printable(name), one.episode, one.outcome, one.path))

    def write(
        self, folder: EvaluationFolder, scores: Mapping[str, Any], remarks: Sequence[str]
    ) -> None:
        config, clips = self._shared, self._clips.failures_first()
        has_one_map, failure_map, failed_paths = failure_maps.has_one_map(config), None, None
        if self._failed_episodes:
            marks = [(_printable(name), own) for name, own in self._marks.items()]
            failure_map = failure_maps.failure_map(config, marks, {c.episode for c in clips})
            if not has_one_map:
                failed_paths = failure_maps.failed_paths(config, self._paths, len(scores) > 1)
        self._clips.fit_into(_MOST_BYTES - len(failure_map or "") - len(failed_paths or ""))
        controllers = [
            {"name": _printable(name), "alone": self._failed_alone[name], **score}
            for name, score in scores.items()
        ]
        folder.claim()  # Again, since a file may have come while the episodes were played.
        write_rows(folder.table, self._rows)
        page.write_page(
            folder.page,
            "evaluation.html.jinja",
            table_digest=digest(folder.table),
            config=config,
            has_map=self._has_map,
            remarks=[_printable(remark) for remark in remarks],
            controllers=controllers,
            failed_episodes=self._failed_episodes,
            failures=self._failed.total(),
            marked=sum(map(len, self._marks.values())),
            has_one_map=has_one_map,
            failure_map=failure_map,
            failed_paths=failed_paths,
            clips=self._clips.failures_first(),
            settings=self._player_settings(),
            script=page.read_script("player.js"),
        )

    def _player_settings(self) -> dict[str, Any]:
        config = self._shared
        colours = {outcome.label: colour for outcome, colour in OUTCOME_COLOURS.items()}
        colours |= {"target": page.GOAL, "robot": page.ROBOT, "moving": page.MOVING}
        colours |= {"scan": page.SCAN, "route": page.ROUTE, "gate": page.GATE}
        return {
            "navigates": config.navigates,
            "period": config.period,
            "outline": config.robot.outline,
            "goalRadii": goal_radii(config),
            "colours": colours | {"obstacle": page.OBSTACLE},
            "controllers": [
                {}
                if own.navigates
                else {"strips": np.radians(strip_edges(own)).tolist(), "actions": own.actions}
                for own in self._configs.values()
            ],
        }
