"""Group finished runs into experiments: those that differ in their seed alone."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from oa_rl_core.config.files import user_path
from oa_rl_core.config.run import RunConfig
from oa_rl_core.config.study import as_text, flatten, name_changes
from oa_rl_core.errors import InputError
from oa_rl_core.learning.policy import load_policy
from oa_rl_core.runs.checkpoint import read_checkpoint
from oa_rl_core.runs.folder import RunFolder
from oa_rl_core.runs.tables import read_history
from oa_rl_core.studies.results import Results, Trial, comparable


class _Run(NamedTuple):
    folder: RunFolder
    config: RunConfig
    trial: Trial


def _folders_in(path: Path) -> list[RunFolder]:
    if RunFolder(path).episodes.is_file():
        return [RunFolder(path)]
    inner = [RunFolder(child) for child in sorted(path.iterdir())] if path.is_dir() else []
    if runs := [folder for folder in inner if folder.episodes.is_file()]:
        return runs
    raise InputError(f"{path}: not a run's folder, nor a folder of runs")


def played_steps(folder: RunFolder) -> int:
    checkpoint = read_checkpoint(folder)
    return int(checkpoint.arrays["agent.steps"][0]) if checkpoint else 0


def _read(folder: RunFolder) -> _Run:
    config = folder.read_config()
    history = read_history(folder.episodes)
    if config.navigates and played_steps(folder) < config.steps:
        raise InputError(f"{folder.path}: this run has not finished its {config.steps} steps")
    if not config.navigates and len(history.outcomes) != config.episodes:
        raise InputError(f"{folder.path}: this run has not finished its {config.episodes} episodes")
    source_episodes = 0 if config.transfer == "none" else load_policy(folder.source).episodes
    return _Run(folder, config, Trial(comparable(config, history), source_episodes))


def _settings(run: _Run, with_source: bool) -> dict[str, Any]:
    config = run.config
    settings = flatten(config.model_dump(mode="json", exclude={"seed", "source", "replay"}))
    settings["transfer"] = config.algorithm
    if with_source and config.transfer != "none":
        settings["source"] = hashlib.sha256(run.folder.source.read_bytes()).hexdigest()[:6]
    return {key: as_text(value) for key, value in settings.items()}


def _group(runs: list[_Run], with_source: bool) -> dict[tuple[Any, ...], list[_Run]]:
    groups: dict[tuple[Any, ...], list[_Run]] = {}
    for run in runs:
        groups.setdefault(tuple(_settings(run, with_source).items()), []).append(run)
    return groups


def _repeat_in(groups: dict[tuple[Any, ...], list[_Run]]) -> _Run | None:
    for runs in groups.values():
        for index, run in enumerate(runs):
            if run.config.seed in [earlier.config.seed for earlier in runs[:index]]:
                return run
    return None


def _differences(settings: list[dict[str, str]], configs: list[RunConfig]) -> list[dict[str, str]]:
    """Each experiment's values of the settings that vary, in few words."""
    keys = list(dict.fromkeys(key for values in settings for key in values))
    varied = [key for key in keys if len({values.get(key) for values in settings}) > 1]
    for part in ("world", "robot", "actions"):
        brief = [len(c.actions) if part == "actions" else getattr(c, part).name for c in configs]
        if len(set(brief)) == len({getattr(config, part) for config in configs}) > 1:
            varied = [part, *(key for key in varied if key.partition(".")[0] != part)]
            settings = [values | {part: str(b)} for values, b in zip(settings, brief, strict=True)]
    return [{key: values[key] for key in varied if key in values} for values in settings]


def read_experiments(paths: Sequence[str | Path]) -> list[Results]:
    """Group runs into experiments, in the order in which they are first given."""
    runs = [_read(folder) for path in paths for folder in _folders_in(user_path(path))]
    groups = _group(runs, with_source=False)
    if _repeat_in(groups):
        groups = _group(runs, with_source=True)
    if repeat := _repeat_in(groups):
        raise InputError(f"{repeat.folder.path}: another of these runs has its settings and seed")
    if len(groups) < 2:
        raise InputError("these runs differ in their seeds alone; give runs of two experiments")
    configs = [members[0].config for members in groups.values()]
    differences = _differences(list(map(dict, groups)), configs)
    return [
        Results(name_changes(changes), config, changes, {r.config.seed: r.trial for r in members})
        for changes, config, members in zip(differences, configs, groups.values(), strict=True)
    ]
