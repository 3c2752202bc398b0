"""A study file: experiments, crossed with a grid of options, each run in every scenario."""

import collections
import contextlib
import itertools
import math
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BeforeValidator, Field, TypeAdapter, field_validator

from oa_rl_core.config.abstraction import MazeStudySettings
from oa_rl_core.config.files import find_description, read_yaml
from oa_rl_core.config.run import RunConfig, anchor_paths
from oa_rl_core.config.settings import AnyCase, Name, Settings, Whole, lower_case, lower_case_keys
from oa_rl_core.config.task import DESCRIPTIONS, TaskConfig
from oa_rl_core.errors import InputError, naming

MAX_EXPERIMENTS = 1000
MAX_SCENARIOS = 1000
MAX_EPISODES = 200_000_000  # In all trials together: their records are held in memory.

Changes = dict[str, Any]  # By key; a dotted key reaches into a section.
Seed = Annotated[Whole, Field(ge=0, lt=2**63)]


def _count_to_seeds(scenarios: Any) -> Any:
    if isinstance(scenarios, list | tuple):
        return scenarios
    with contextlib.suppress(ValueError):
        if 1 <= (count := TypeAdapter(Whole).validate_python(scenarios)) <= MAX_SCENARIOS:
            return list(range(count))
    raise ValueError(f"use a count from 1 to {MAX_SCENARIOS}, or a list of seeds")


class Scenarios(Settings):
    scenarios: Annotated[
        tuple[Seed, ...],
        Field(min_length=1, max_length=MAX_SCENARIOS),
        BeforeValidator(_count_to_seeds),
    ] = tuple(range(14))

    @field_validator("scenarios")
    @classmethod
    def _check_distinct(cls, seeds: tuple[int, ...]) -> tuple[int, ...]:
        if len(set(seeds)) < len(seeds):
            raise ValueError("a seed is given twice")
        return seeds


class StudyFile(Scenarios):
    name: Name
    base: Changes = Field(default_factory=dict)
    experiments: tuple[Changes, ...] = Field(({},), min_length=1)
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(default_factory=dict)
    threshold_pct: float = Field(70.0, gt=0, le=100)
    source_seed: Seed = 0
    published: Annotated[Literal["miriti"] | None, AnyCase] = None


class _Tasks(Settings):
    source: Changes = Field(default_factory=dict)
    target: Changes = Field(default_factory=dict)


class AbstractionFile(Scenarios):
    name: Name
    protocol: Annotated[Literal["abstraction"], AnyCase]
    pioneer: _Tasks = Field(default_factory=_Tasks)
    maze: MazeStudySettings = Field(default_factory=MazeStudySettings)
    threshold_pct: float = Field(80.0, gt=0, le=100)


class AbstractionStudy(NamedTuple):
    name: str
    scenarios: tuple[int, ...]
    source: RunConfig
    target: RunConfig
    maze: MazeStudySettings
    threshold_pct: float

    @property
    def configs(self) -> list[RunConfig]:
        return [self.source, self.target]


class Experiment(NamedTuple):
    name: str
    config: RunConfig  # With the seed that its source is trained from.
    scenarios: tuple[int, ...]
    changes: dict[str, str]  # What sets it apart, as text.


class Study(NamedTuple):
    name: str
    experiments: list[Experiment]
    threshold_pct: float
    published: str | None

    @property
    def configs(self) -> list[RunConfig]:
        return [experiment.config for experiment in self.experiments]


def flatten(values: Changes, prefix: str = "") -> Changes:
    """Turn nested sections into dotted keys."""
    flat: Changes = {}
    for key, value in values.items():
        is_section = isinstance(value, dict) and value
        name = f"{prefix}{lower_case(key)}"
        leaves = flatten(value, f"{name}.") if is_section else {name: value}
        if twice := flat.keys() & leaves.keys():
            raise InputError(f"{twice.pop()} is given twice")
        flat |= leaves
    return flat


def as_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(as_text, value))}]"
    return str(value)


def name_changes(changes: dict[str, str]) -> str:
    return ", ".join(f"{key}={value}" for key, value in changes.items()) or "base settings"


def _assign(values: Changes, dotted: str, value: Any) -> None:
    *path, last = dotted.split(".")
    for key in path:
        section = {} if values.get(key) is None else values[key]
        if not isinstance(section, dict):
            raise InputError(f"{dotted}: {key} is set to {section!r:.40}, which has no parts")
        values[key] = lower_case_keys(section)
        values = values[key]
    values[last] = value


def _build_config(layers: list[Changes], file: Path, seed: int) -> RunConfig:
    layers = [anchor_paths(layer, file) for layer in layers]
    # Use the last complete world and robot; then apply each change that no later layer overrides.
    values = {key: layer[key] for layer in layers for key in DESCRIPTIONS if key in layer}
    for index, layer in enumerate(layers):
        flatten(layer)  # Refuses a key that is given both dotted and nested.
        parts = {key: value for key, value in sorted(layer.items()) if key not in DESCRIPTIONS}
        later = {key for other in layers[index + 1 :] for key in flatten(other)}
        for dotted, leaf in flatten(parts).items():
            if (part := dotted.partition(".")[0]) in DESCRIPTIONS and dotted in later:
                continue
            if part in DESCRIPTIONS and not isinstance(values.get(part), dict):
                # The robot comes too, because an SDF world is cut to its heights.
                task = next((other["task"] for other in layers[::-1] if "task" in other), None)
                whole = TaskConfig.parse(
                    {"task": task, "robot": values.get("robot"), part: values.get(part)}
                )
                values[part] = getattr(whole, part).model_dump()
            _assign(values, dotted, leaf)
    if "seed" in values:
        raise InputError("seed: list the seeds under scenarios")
    return RunConfig.parse(values | {"seed": seed})


def _refuse_unused_changes(experiments: list[Experiment]) -> None:
    """Equal results would say that the setting does not matter."""
    unused = [experiment.config.unused_sections for experiment in experiments]
    for key in dict.fromkeys(key for experiment in experiments for key in experiment.changes):
        used_by = [sections.get(key.partition(".")[0]) for sections in unused]
        if all(used_by) and len({e.changes.get(key) for e in experiments}) > 1:
            raise InputError(f"{key}: no experiment uses it; it is for {used_by[0]}")


def _expand(settings: StudyFile, file: Path, scenarios: tuple[int, ...] | None) -> list[Experiment]:
    grid = lower_case_keys(settings.grid)
    if len(settings.experiments) * math.prod(map(len, grid.values())) > MAX_EXPERIMENTS:
        raise InputError(f"grid: more than the limit of {MAX_EXPERIMENTS:,} experiments")
    experiments = []
    for listed, point in itertools.product(settings.experiments, itertools.product(*grid.values())):
        own, varied = lower_case_keys(listed), dict(zip(grid, point, strict=True))
        seeds = Scenarios.parse({"scenarios": own.pop("scenarios", settings.scenarios)}).scenarios
        changes = {key: as_text(value) for key, value in flatten(own | varied).items()}
        layers = [lower_case_keys(settings.base), own, varied]
        with naming(name := name_changes(changes)):
            config = _build_config(layers, file, settings.source_seed)
        experiments.append(Experiment(name, config, scenarios or seeds, changes))
    return experiments


def _abstraction_study(
    values: Changes, file: Path, seeds: tuple[int, ...] | None
) -> AbstractionStudy:
    settings, configs = AbstractionFile.parse(values, file), []
    for part, changes in settings.pioneer:
        with naming(f"{file}: pioneer.{part}"):
            configs.append(config := _build_config([lower_case_keys(changes)], file, 0))
            if config.transfer != "none":
                raise InputError("transfer: this study sets it; leave it out")
    (source, target), seeds = configs, seeds or settings.scenarios
    maze, threshold_pct = settings.maze, settings.threshold_pct
    return AbstractionStudy(settings.name, seeds, source, target, maze, threshold_pct)


def load_study(name_or_file: str | Path, scenarios: Any = None) -> Study | AbstractionStudy:
    """Read a shipped study or a user's file, and check every experiment in it."""
    file = find_description(name_or_file, "studies")
    values = read_yaml(file)
    values["name"] = values.get("name") or file.stem[:100]
    seeds = None if scenarios is None else Scenarios.parse({"scenarios": scenarios}).scenarios
    if "protocol" in values:
        return _abstraction_study(values, file, seeds)
    settings = StudyFile.parse(values, file)
    if not (settings.base or settings.grid or any(settings.experiments)):
        raise InputError(f"{file}: nothing to study; give base, experiments or grid")
    with naming(file):
        experiments = _expand(settings, file, seeds)
        name, count = collections.Counter(e.name for e in experiments).most_common(1)[0]
        if count > 1:
            raise InputError(f"the experiment {name!r} is given twice")
        _refuse_unused_changes(experiments)
        if sum(e.config.compared_episodes * len(e.scenarios) for e in experiments) > MAX_EPISODES:
            raise InputError(f"more than the limit of {MAX_EPISODES:,} episodes in all")
    return Study(settings.name, experiments, settings.threshold_pct, settings.published)
