"""A run's folder and the names of its files."""

import contextlib
import fcntl
import os
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

from oa_rl_core.config.files import user_path
from oa_rl_core.config.run import RunConfig, load_config
from oa_rl_core.errors import InputError
from oa_rl_core.files import write_atomically
from oa_rl_core.learning.policy import POLICY_FILE, Policy


class RunFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = user_path(path)
        self.config = self.path / "config.yaml"
        self.episodes = self.path / "episodes.csv"
        self.paths = self.path / "paths.csv"
        self.policy = self.path / POLICY_FILE
        self.checkpoint = self.path / "checkpoint.safetensors"
        self.report = self.path / "report.html"
        self.greedy_score = self.path / "greedy_score.json"
        self.tensorboard = self.path / "tensorboard"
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
        (folder := cls(out))._check_unused()
        return folder

    def create(self, config: RunConfig, source: Policy | None = None) -> None:
        """The settings are written last: a folder that has them can be resumed."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            with self.lock():
                self._check_unused()
                if source:
                    write_atomically(self.source, source.to_bytes(), durable=True)
                    config = config.with_changes(source=self.source.name)
                write_atomically(self.config, config.to_yaml().encode(), durable=True)
        except OSError as error:
            raise InputError(f"out: cannot create {error.filename}: {error.strerror}") from None

    def read_config(self) -> RunConfig:
        if not self.config.is_file():
            raise InputError(f"{self.path}: not a run's folder; it has no {self.config.name}")
        return load_config(self.config)

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        """One process writes a run at a time. The lock ends with its process, however that ends."""
        descriptor = os.open(self.path, os.O_RDONLY)
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(f"{self.path}: another process is running this run") from None
            yield
        finally:
            os.close(descriptor)

    def remove_partial_files(self) -> None:
        for file in self.path.glob(".*.partial"):
            file.unlink()

    def _check_unused(self) -> None:
        for file in vars(self).values():
            if file != self.path and file.exists():
                raise InputError(
                    f"out: {self.path} already holds a run's {file.name}; "
                    "choose a new folder, or resume that run"
                )


def new_folder_name(label: str) -> Path:
    """Unique even among runs started in the same second, as a shell loop starts them."""
    stem = f"runs/{time.strftime('%Y%m%d-%H%M%S')}-{label}"
    return Path(f"{stem}-{uuid.uuid4().hex[:4]}")
