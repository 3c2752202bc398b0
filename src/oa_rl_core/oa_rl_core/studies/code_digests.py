"""Digests of the code that makes a study's results, so that two versions' are never mixed."""

import hashlib
import sys
from collections.abc import Iterable
from pathlib import Path

from oa_rl_core.config.run import RunConfig

_CORE = __name__.partition(".")[0]


def _sources(package: str) -> list[Path]:
    """The Python files of an imported package, or the one file of a lone module."""
    module = sys.modules[package]
    if folders := getattr(module, "__path__", None):
        files = (file for folder in folders for file in Path(folder).rglob("*.py"))
    else:
        files = (Path(name) for name in [module.__file__] if name)
    return sorted(filter(Path.is_file, files))  # An editor's lock file is a link to nothing.


def _digest(packages: Iterable[str]) -> str:
    sources = (file.read_bytes() for package in sorted(packages) for file in _sources(package))
    return hashlib.sha256(b"".join(sources)).hexdigest()[:16]


def fingerprint() -> str:
    """A digest of this package's sources."""
    return _digest([_CORE])


def learner_digests(configs: Iterable[RunConfig]) -> dict[str, str]:
    """For each learner that is not built in, a digest of its package and those of its bases."""
    # These import torch, which the command's help should not wait for.
    from oa_rl_core.learning.agent import Learner  # noqa: PLC0415
    from oa_rl_core.learning.learners import find_learner  # noqa: PLC0415

    digests = {}
    for name in sorted({config.learner for config in configs}):
        classes = (kind for kind in find_learner(name).__mro__ if issubclass(kind, Learner))
        if packages := {kind.__module__.partition(".")[0] for kind in classes} - {_CORE}:
            digests[name] = _digest(packages)
    return digests
