"""A study's folder. Each trial is stored as it finishes, so that a study can go on."""

import hashlib
import json
from pathlib import Path
from typing import Any

from oa_rl_core.config.files import user_path
from oa_rl_core.config.study import Study
from oa_rl_core.errors import InputError
from oa_rl_core.files import write_atomically
from oa_rl_core.learning.policy import Policy
from oa_rl_core.runs.folder import RunFolder

STUDY_FORMAT = 1


def fingerprint() -> str:
    """A digest of this package's sources."""
    sources = (path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    return hashlib.sha256(b"".join(sources)).hexdigest()[:16]


class StudyFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = user_path(path)
        self.manifest = self.path / "study.json"

    def trial(self, experiment: int, seed: int) -> Path:
        return self.path / "trials" / str(experiment + 1) / f"{seed}.npz"

    def source(self, number: int) -> RunFolder:
        return RunFolder(self.path / "sources" / str(number + 1))

    def check(self, study: Study, given_sources: list[Policy | None]) -> bytes:
        """Return the study's manifest; refuse a folder that holds anything but this same study."""
        experiments = [
            {
                "name": experiment.name,
                "config": experiment.config.model_dump(mode="json", exclude={"source"}),
                "source_sha256": source and hashlib.sha256(source.to_bytes()).hexdigest(),
            }
            for experiment, source in zip(study.experiments, given_sources, strict=True)
        ]
        return self.check_settings({"experiments": experiments})

    def check_settings(self, settings: dict[str, Any]) -> bytes:
        """Return the manifest for `settings`; refuse a folder that holds anything else."""
        content = {"format_version": STUDY_FORMAT, "code": fingerprint(), **settings}
        manifest = json.dumps(content).encode()
        if self.manifest.exists() and self.manifest.read_bytes() != manifest:
            raise InputError(
                f"out: {self.path} holds a study with other settings, or by another version of "
                "oa_rl; choose a new folder"
            )
        if not self.manifest.exists():
            check_empty(self.path)
        return manifest

    def create(self, manifest: bytes) -> None:
        write_atomically(self.manifest, manifest)


def check_empty(path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"out: {path} is not an empty folder; choose a new one")
