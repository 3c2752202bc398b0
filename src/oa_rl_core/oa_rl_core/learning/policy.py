"""A trained policy and its file: safetensors, with a description of what it was trained for."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from oa_rl_core.arrays import Singles
from oa_rl_core.config.files import shipped_policies, user_path
from oa_rl_core.config.navigation import LAYOUT, RISKS
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.errors import InputError
from oa_rl_core.files import MALFORMED, pack_arrays, read_arrays
from oa_rl_core.observation import Layout, Part

POLICY_FORMAT = 1
RULES = "lvq"  # The only kind of policy that no learner makes.
PPO = "ppo"
POLICY_FILE = "policy.safetensors"


@dataclass(frozen=True)
class Policy:
    kind: str
    task: TaskConfig
    tensors: dict[str, Singles]
    episodes: int = 0  # How many it was learned from, including those of its sources.

    @property
    def is_finite(self) -> bool:
        return all(np.isfinite(tensor).all() for tensor in self.tensors.values())

    def plus_episodes(self, episodes: int) -> "Policy":
        """Return a copy that also counts the episodes of a source."""
        return replace(self, episodes=self.episodes + episodes)

    def task_settings(self) -> dict[str, Any]:
        return self.task.model_dump(mode="json", include=set(TaskConfig.model_fields))

    def to_bytes(self) -> bytes:
        description = {
            "format_version": POLICY_FORMAT,
            "kind": self.kind,
            "episodes": self.episodes,
            "task": self.task_settings(),
        }
        if self.task.navigates:  # The thesis task's layout follows from its settings.
            description["observation"] = LAYOUT.describe()
        return pack_arrays(self.tensors, description)


def find_policy(policy_or_run: str | Path) -> Path:
    """A policy file, the one in a run's folder, or else a shipped one of that name."""
    path, shipped = user_path(policy_or_run), shipped_policies()
    if not path.exists():
        path = shipped.get(str(path).lower(), path)
    if path.is_dir():
        path /= POLICY_FILE
    if not path.is_file():
        names = ", ".join(shipped)
        raise InputError(f"{path}: no such file; give a policy file, a run's folder or {names}")
    return path


def _observations() -> list[list[dict[str, Any]]]:
    """The descriptions that fit. Version 0.3.0 had zeros, with no weight, where the risks are."""
    sectors, *others = (part for part in LAYOUT.parts if not part.name.startswith("risk"))
    zeros = Part("sector_changes", RISKS.stop - RISKS.start, -1, 1, mirror_reverses=True)
    return [LAYOUT.describe(), Layout(sectors, zeros, *others).describe()]


def load_policy(policy_or_run: str | Path) -> Policy:
    path = find_policy(policy_or_run)
    try:
        tensors, description = read_arrays(path)
        version, kind, task = (description[key] for key in ("format_version", "kind", "task"))
        episodes = int(description.get("episodes", 0))
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error}") from None
    except MALFORMED:
        raise InputError(f"{path}: not an oa_rl policy, or cut short") from None
    if version != POLICY_FORMAT:
        raise InputError(
            f"{path}: this oa_rl reads policy format {POLICY_FORMAT}, not {version!r}; upgrade it"
        )
    policy = Policy(str(kind), TaskConfig.parse(task, path), tensors, episodes)
    if policy.task.navigates and description.get("observation") not in _observations():
        raise InputError(f"{path}: it takes another observation than this oa_rl gives; upgrade it")
    if not policy.is_finite:
        raise InputError(f"{path}: its weights are not all finite")
    return policy
