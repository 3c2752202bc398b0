"""The complete description of a run, and how a file and flags combine into one."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import Field, TypeAdapter, field_validator, model_validator

from oa_rl_core.config.abstraction import AbstractionSettings
from oa_rl_core.config.files import find_description, read_yaml, shipped_policies, user_path
from oa_rl_core.config.learning import (
    AdaptiveSettings,
    QLambdaSettings,
    ReplaySettings,
    ReuseSettings,
    SarsaSettings,
    SourceSettings,
    TransferSettings,
)
from oa_rl_core.config.navigation import PpoSettings
from oa_rl_core.config.settings import AnyCase, Name, Whole, lower_case, lower_case_keys
from oa_rl_core.config.task import DESCRIPTIONS, TaskConfig
from oa_rl_core.errors import InputError, naming

RUN_FORMAT = 1
MAX_EPISODES = 10_000_000
USUAL_STEPS = 6_000_000
MAX_REPLAY_BYTES = 2 * 10**9

# The thesis's names for algorithms that also settle replay, as (transfer, replay).
THESIS_NAMES = {
    "base": ("none", False),
    "r": ("none", True),
    "r_pt": ("pt", True),
    "r_pr": ("pr", True),
    "r_pt_pr": ("pt_pr", True),
}
TRANSFERS = ("none", "pt", "pr", "pt_pr", "adaptive", "abstract")


def _usual_episodes(known: dict[str, Any]) -> int:
    if known.get("task") == "navigate":
        return MAX_EPISODES  # It trains for a number of steps.
    return 7000 if len(known.get("actions", ())) == 6 else 3900


class RunConfig(TaskConfig):
    format_version: int = RUN_FORMAT
    transfer: str = "none"
    replay: bool = False
    learner: Annotated[Name, AnyCase] = Field(
        default_factory=lambda known: "ppo" if known.get("task") == "navigate" else "sarsa"
    )
    source: Path | None = None
    sim: Annotated[Literal["embedded", "gazebo", "robot"], AnyCase] = "embedded"
    episodes: Whole = Field(default_factory=_usual_episodes, ge=1, le=MAX_EPISODES)
    steps: Whole = Field(USUAL_STEPS, ge=1, le=10**9)
    seed: Whole = Field(0, ge=0, lt=2**63)
    sarsa: SarsaSettings = Field(default_factory=SarsaSettings)
    qlambda: QLambdaSettings = Field(default_factory=QLambdaSettings)
    own: dict[Name, float] = Field(default_factory=dict)  # For a learner of the user's.
    experience_replay: ReplaySettings = Field(default_factory=ReplaySettings)
    policy_transfer: TransferSettings = Field(default_factory=TransferSettings)
    policy_reuse: ReuseSettings = Field(default_factory=ReuseSettings)
    adaptive: AdaptiveSettings = Field(default_factory=AdaptiveSettings)
    abstraction: AbstractionSettings = Field(default_factory=AbstractionSettings)
    source_training: SourceSettings = Field(default_factory=SourceSettings)
    ppo: PpoSettings = Field(default_factory=PpoSettings)

    THESIS_KEYS = TaskConfig.THESIS_KEYS | {
        *("replay", "sarsa", "qlambda", "own", "experience_replay", "policy_transfer"),
        *("policy_reuse", "adaptive", "abstraction", "source_training"),
    }
    NAVIGATE_KEYS = TaskConfig.NAVIGATE_KEYS | {"steps", "ppo"}

    @property
    def compared_episodes(self) -> int:
        """How many of its episodes a study compares: of a navigator's, one in each 1,000 steps."""
        return math.ceil(self.steps / 1000) if self.navigates else self.episodes

    @property
    def copies_source(self) -> bool:
        return self.transfer in ("pt", "pt_pr", "adaptive")

    @property
    def reuses_source(self) -> bool:
        return self.transfer in ("pr", "pt_pr")

    @property
    def needs_source_trained(self) -> bool:
        """Whether a source must be trained before the run. An adaptive run learns its own."""
        return not self.source and self.transfer not in ("none", "adaptive")

    @property
    def algorithm(self) -> str:
        """The thesis's name for this combination."""
        names = {meaning: name for name, meaning in THESIS_NAMES.items()}
        return names.get((self.transfer, self.replay), self.transfer)

    @property
    def unused_sections(self) -> dict[str, str]:
        """The sections that this run never reads, each with the option that would use it."""
        if self.learner not in ("sarsa", "qlambda"):  # The others may read any that they are given.
            return {}
        is_sarsa, is_adaptive = self.learner == "sarsa", self.transfer == "adaptive"
        trains_source = self.transfer != "none" and not self.source
        uses = {
            "sarsa": (is_sarsa, "learner sarsa"),
            "qlambda": (not is_sarsa, "learner qlambda"),
            "own": (False, "a learner of your own"),
            "experience_replay": (is_sarsa and (self.replay or trains_source), "sarsa with replay"),
            "policy_transfer": (self.copies_source, "transfer pt, pt_pr or adaptive"),
            "policy_reuse": (self.reuses_source or is_adaptive, "transfer pr, pt_pr or adaptive"),
            "adaptive": (is_adaptive, "transfer adaptive"),
            "abstraction": (self.transfer == "abstract", "transfer abstract"),
            "source_training": (trains_source, "a transfer without a source"),
        }
        return {name: need for name, (is_used, need) in uses.items() if not is_used}

    @classmethod
    def advise_on(cls, unknown: str) -> str:
        if unknown in ("out", "gui", "speed", "rviz", "record", "ros", "resume"):
            return "give it as an option of the command"
        return super().advise_on(unknown)

    def __hash__(self) -> int:
        return hash(self.model_dump_json())

    def to_yaml(self) -> str:
        """Every setting, the short ones first."""
        values = self.model_dump(mode="json")
        if self.navigates:
            values = {k: v for k, v in values.items() if (k, v) != ("episodes", MAX_EPISODES)}
        elif self.learner != "qlambda" and self.qlambda.progress == QLambdaSettings().progress:
            del values["qlambda"]["progress"]  # So that a thesis run's file stays byte for byte.
        ordered = dict(sorted(values.items(), key=lambda item: isinstance(item[1], dict | list)))
        return yaml.safe_dump(ordered, sort_keys=False, default_flow_style=None, allow_unicode=True)

    @model_validator(mode="before")
    @classmethod
    def _accept_thesis_names(cls, values: Any) -> Any:
        return _expand_thesis_name(values) if isinstance(values, dict) else values

    @field_validator("format_version")
    @classmethod
    def _check_format(cls, version: int) -> int:
        if version != RUN_FORMAT:
            raise ValueError(f"this oa_rl reads version {RUN_FORMAT}, not {version}; upgrade it")
        return version

    @field_validator("transfer")
    @classmethod
    def _check_transfer(cls, transfer: str) -> str:
        if lower_case(transfer) not in TRANSFERS:
            names = ", ".join([*TRANSFERS, *THESIS_NAMES])
            raise ValueError(f"use one of {names}; got {transfer!r:.60}")
        return str(lower_case(transfer))

    @model_validator(mode="after")
    def _check_learner(self) -> Self:
        if self.navigates != (self.learner == "ppo"):
            raise ValueError("learner: ppo is for task navigate, and the others for task thesis")
        if self.navigates and (self.transfer, bool(self.source)) not in (
            ("none", False),
            ("pt", True),
        ):
            raise ValueError("transfer: task navigate takes none, or pt with a source")
        return self

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if self.transfer == "none" and self.source:
            raise ValueError("source: it would go unused; set transfer to pt, pr or pt_pr")
        if self.transfer == "adaptive" and self.replay:
            raise ValueError("replay: an adaptive run decides that itself; leave it off")
        has_source = self.source or self.source_training.actions
        if self.transfer != "none" and len(self.actions) == 2 and not has_source:
            raise ValueError("transfer: two actions have no smaller task; give a source, or use r")
        return self

    @model_validator(mode="after")
    def _check_replay_fits(self) -> Self:
        steps = self.experience_replay.capacity * self.rules.max_steps
        if steps * self.perception.state_size * 4 > MAX_REPLAY_BYTES:
            raise ValueError("experience_replay.capacity: the store would pass its limit of 2 GB")
        rows = self.qlambda.capacity * (1 + len(self.qlambda.memory))
        if rows * self.perception.state_size * 8 > MAX_REPLAY_BYTES:
            raise ValueError("qlambda.capacity: the store would pass its limit of 2 GB")
        return self


def _expand_thesis_name(values: dict[str, Any]) -> dict[str, Any]:
    name = lower_case(str(values.get("transfer")))
    if name not in THESIS_NAMES:
        return values
    transfer, replay = THESIS_NAMES[name]
    try:
        agrees = TypeAdapter(bool).validate_python(values.get("replay", replay)) == replay
    except ValueError:
        return values | {"transfer": transfer}  # The field's own check names the fault.
    if not agrees:
        raise InputError(f"transfer: {name!r} contradicts replay {values['replay']}; drop one")
    return values | {"transfer": transfer, "replay": replay}


def _with_stored_defaults(values: dict[str, Any]) -> dict[str, Any]:
    """A stored run that is older than a setting ran without it, whatever its default is now."""
    settings = values.get("qlambda")
    is_stored = "format_version" in values and isinstance(settings, dict)
    if is_stored and values.get("learner") == "qlambda":
        return values | {"qlambda": {"progress": 0} | lower_case_keys(values["qlambda"])}
    return values


def anchor_paths(values: dict[str, Any], file: Path) -> dict[str, Any]:
    """Make the paths that `file` gives relative to its own folder."""
    anchored = dict(values)
    if isinstance(values.get("source"), str):
        beside = file.parent / user_path(values["source"])
        is_shipped = lower_case(values["source"]) in shipped_policies() and not beside.exists()
        anchored["source"] = values["source"] if is_shipped else beside
    for key, (_, shipped_in) in DESCRIPTIONS.items():
        if isinstance(values.get(key), str):
            with naming(f"{file}: {key}"):
                anchored[key] = find_description(values[key], shipped_in, file.parent)
    return anchored


def load_config(
    file: str | Path | None = None, *, defaults: dict[str, Any] | None = None, **flags: Any
) -> RunConfig:
    """Combine `defaults`, a file and flags, each overriding the last. A flag of None is unset."""
    flags = _expand_thesis_name({key: value for key, value in flags.items() if value is not None})
    path = user_path(file) if file else None
    values = _with_stored_defaults(read_yaml(path)) if path else {}
    if "transfer" in flags:
        values.pop("transfer", None)
        if lower_case(flags["transfer"]) == "none":
            values.pop("source", None)
    if path:
        with naming(path):
            values = _expand_thesis_name(values)
        values = anchor_paths({key: values[key] for key in values if key not in flags}, path)
    try:
        return RunConfig.parse((defaults or {}) | values | flags)
    except InputError as error:
        field = str(error).split(":")[0].split(".")[0]
        if path and field not in flags:
            raise InputError(f"{path}: {error}") from None
        raise
