"""The folder of an evaluation's page and table, in which it replaces only its own files."""

import hashlib
import re
import tempfile
from pathlib import Path

from oa_rl_core.errors import InputError
from oa_rl_core.runs.folder import RunFolder

# The page's head says who made it, and has a digest of the table that was written with it.
_SIGNATURE = re.compile(rb'<meta name="generator" content="oa-rl eval" data-table="(\w+)">')
_HEAD_BYTES = 1000


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class EvaluationFolder:
    def __init__(self, path: str | Path) -> None:
        self._run = RunFolder(path)
        self.path, self.table, self.page = self._run.path, self._run.episodes, self._run.report

    def claim(self) -> None:
        """Create the folder. Refuse a run's, and one in which a file of another's would be lost."""
        try:
            self._check_nothing_is_lost()
            self.path.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self.path).close()
        except OSError as error:
            raise InputError(f"out: cannot write in {self.path}: {error.strerror}") from None

    def _check_nothing_is_lost(self) -> None:
        for file in (self._run.config, self._run.policy, self._run.checkpoint):
            if file.exists():
                raise InputError(
                    f"out: {self.path} holds a run's {file.name}; "
                    f"choose another folder, such as {self.path / 'eval'}"
                )
        signed = self._signed_digest()
        is_own_table = signed and self.table.is_file() and digest(self.table) == signed
        for file, is_own in ((self.page, signed), (self.table, is_own_table)):
            if file.is_symlink() or (file.exists() and not is_own):
                raise InputError(
                    f"out: {file} is not as oa-rl eval wrote it; move it, or choose another folder"
                )

    def _signed_digest(self) -> str | None:
        if not self.page.is_file():
            return None
        with self.page.open("rb") as file:
            found = _SIGNATURE.search(file.read(_HEAD_BYTES))
        return found[1].decode() if found else None
