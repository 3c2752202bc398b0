"""A study's folder. Each trial is stored as it finishes, so that a study can go on."""

import hashlib
import json
from pathlib import Path
from typing import Any

from oa_rl_core.config.files import user_path
from oa_rl_core.config.run import RunConfig
from oa_rl_core.config.study import Study
from oa_rl_core.errors import InputError
from oa_rl_core.files import MALFORMED, write_atomically
from oa_rl_core.learning.policy import Policy
from oa_rl_core.runs.folder import RunFolder
from oa_rl_core.studies.code_digests import fingerprint, learner_digests

STUDY_FORMAT = 1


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
        return self.check_settings({"experiments": experiments}, study.configs)

    def check_settings(self, settings: dict[str, Any], configs: list[RunConfig]) -> bytes:
        """Return the manifest for `settings`; refuse a folder that holds anything else."""
        content = {"format_version": STUDY_FORMAT, "code": fingerprint(), **settings}
        learners = learner_digests(configs)
        if self.manifest.exists():
            self._check_is_same(content, learners)
        else:
            check_empty(self.path)
        return json.dumps(content | {"learners": learners}).encode()

    def create(self, manifest: bytes) -> None:
        write_atomically(self.manifest, manifest)

    def _check_is_same(self, content: dict[str, Any], learners: dict[str, str]) -> None:
        try:
            stored = dict(json.loads(self.manifest.read_bytes()))
            digests = dict(stored.pop("learners", {}))
        except MALFORMED:
            stored, digests = {}, {}
        if json.dumps(stored) != json.dumps(content):
            raise InputError(
                f"out: {self.path} holds a study with other settings, or by another version of "
                "oa_rl; choose a new folder"
            )
        for name, digest in digests.items():
            if learners.get(name) != digest:
                raise InputError(
                    f"out: the code of the learner {name!r} has changed since the study in "
                    f"{self.path} began; choose a new folder"
                )


def check_empty(path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"out: {path} is not an empty folder; choose a new one")
