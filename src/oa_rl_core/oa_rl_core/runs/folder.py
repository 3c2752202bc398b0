"""A run's folder and the names of its files."""

import os
import time
import uuid
from pathlib import Path

from oa_rl_core.config.files import user_path
from oa_rl_core.config.run import RunConfig, load_config
from oa_rl_core.errors import InputError
from oa_rl_core.learning.policy import POLICY_FILE


def write_atomically(path: Path, content: bytes) -> None:
    """A reader finds the old file or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    partial.write_bytes(content)
    partial.replace(path)


class RunFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = user_path(path)
        self.config = self.path / "config.yaml"
        self.episodes = self.path / "episodes.csv"
        self.paths = self.path / "paths.csv"
        self.policy = self.path / POLICY_FILE
        self.report = self.path / "report.html"
        self.bag = self.path / "bag"
        self.source = self.path / "source.safetensors"
        self.source_episodes = self.path / "source_episodes.csv"
        self.switches = self.path / "switches.csv"
        self.source_candidates = self.path / "source_candidates.csv"

    @classmethod
    def unused(cls, out: str | Path | None, label: str) -> "RunFolder":
        """The folder `out`, if it holds no run; by default a new one under `runs/`."""
        if out is None:
            return cls(new_folder_name(label))
        folder = cls(out)
        for file in vars(folder).values():
            if file != folder.path and file.exists():
                raise InputError(
                    f"out: {out} already holds a run's {file.name}; choose a new folder"
                )
        return folder

    def create(self, config: RunConfig) -> None:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            # Exclusive, so that of two runs started at once only one gets the folder.
            with self.config.open("x", encoding="utf-8") as file:
                file.write(config.to_yaml())
        except OSError as error:
            raise InputError(f"out: cannot create {error.filename}: {error.strerror}") from None

    def read_config(self) -> RunConfig:
        return load_config(self.config)


def new_folder_name(label: str) -> Path:
    """Unique even among runs started in the same second, as a shell loop starts them."""
    stem = f"runs/{time.strftime('%Y%m%d-%H%M%S')}-{label}"
    return Path(f"{stem}-{uuid.uuid4().hex[:4]}")
