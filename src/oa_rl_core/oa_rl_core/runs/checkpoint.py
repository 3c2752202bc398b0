"""A run's state between two episodes, in one file that is replaced whole."""

import hashlib
import json
from typing import NamedTuple

import numpy as np

from oa_rl_core.config.files import read_yaml
from oa_rl_core.errors import InputError
from oa_rl_core.files import MALFORMED, pack_arrays, read_arrays, write_atomically
from oa_rl_core.learning.agent import Snapshot
from oa_rl_core.runs.folder import RunFolder

CHECKPOINT_FORMAT = 1


class Checkpoint(NamedTuple):
    played: int
    source_played: int  # In an adaptive run's source task.
    arrays: Snapshot


def settings_digest(folder: RunFolder) -> str:
    """Hash the settings that must not change during a run: all but its length."""
    settings = read_yaml(folder.config) | {"episodes": None}
    settings.pop("steps", None)
    return hashlib.sha256(json.dumps(settings, sort_keys=True, default=str).encode()).hexdigest()


def write_checkpoint(folder: RunFolder, checkpoint: Checkpoint, digest: str) -> None:
    description = {
        "format_version": CHECKPOINT_FORMAT,
        "settings": digest,
        "played": checkpoint.played,
        "source_played": checkpoint.source_played,
    }
    arrays = {name: np.asarray(array, order="C") for name, array in checkpoint.arrays.items()}
    write_atomically(folder.checkpoint, pack_arrays(arrays, description), durable=True)


def read_checkpoint(folder: RunFolder) -> Checkpoint | None:
    """Return the last checkpoint, or None if the run stopped before its first episode."""
    path = folder.checkpoint
    if not path.exists():
        if folder.episodes.exists() or folder.policy.exists():
            raise InputError(f"{path}: missing; to go on, start a new run with this one as source")
        return None
    try:
        arrays, description = read_arrays(path)
        version, digest = description["format_version"], description["settings"]
        counts = int(description["played"]), int(description["source_played"])
    except MALFORMED:
        raise InputError(f"{path}: not an oa_rl checkpoint, or cut short") from None
    if version != CHECKPOINT_FORMAT:
        raise InputError(
            f"{path}: this oa_rl reads format {CHECKPOINT_FORMAT}, not {version!r}; upgrade it"
        )
    if digest != settings_digest(folder):
        raise InputError(f"{folder.config}: changed since the run began; only its length may be")
    return Checkpoint(*counts, arrays)
