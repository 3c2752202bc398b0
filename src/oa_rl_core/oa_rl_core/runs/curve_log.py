"""Log a run's curves for TensorBoard as its episodes end."""

from pathlib import Path
from typing import Any

import numpy as np

from oa_rl_core.errors import needing_extra
from oa_rl_core.runs.tables import History, read_history
from oa_rl_core.task.episodes import Episodes
from oa_rl_core.task.rules import ENDINGS

_WINDOW = 100  # Episodes, as in the progress line.
_TAGS = (*(f"training/{end.label}_pct" for end in ENDINGS), "training/reward", "training/steps")
_SECONDS_BETWEEN_FLUSHES = 2


def import_writer() -> Any:
    with needing_extra("tensorboard"):
        from torch.utils.tensorboard import SummaryWriter  # noqa: PLC0415  Optional.
    return SummaryWriter


def _measures(episodes: Episodes | History) -> np.ndarray:
    """A row for each episode, and a column for each tag."""
    endings = (100 * (episodes.outcomes == ending) for ending in ENDINGS)
    return np.column_stack([*endings, episodes.rewards, episodes.steps])


def _is_logged(numbers: np.ndarray) -> np.ndarray:
    """Each episode up to 1,000, each tenth up to 10,000 and so on, so a long run stays fast."""
    return np.asarray(numbers % 10 ** np.maximum(np.log10(numbers).astype(np.int64) - 2, 0) == 0)


class CurveLog:
    """Logs moving averages to `folder`, going on from the episodes that `table` holds."""

    def __init__(self, folder: Path, table: Path) -> None:
        earlier = _measures(read_history(table)) if table.exists() else np.zeros((0, len(_TAGS)))
        # A log that begins at a resume catches up with the run.
        self._played = self._logged = len(earlier) if any(folder.glob("*tfevents*")) else 0
        self._recent = earlier[: self._played][-_WINDOW:]
        # A killed run has logged past its checkpoint, and TensorBoard is told to drop those points.
        self._writer = import_writer()(
            folder.absolute(), purge_step=self._played + 1, flush_secs=_SECONDS_BETWEEN_FLUSHES
        )
        self._extend(earlier[self._played :])

    def write(self, episodes: Episodes) -> None:
        self._extend(_measures(episodes))

    def flush(self) -> None:
        self._writer.flush()

    def close(self) -> None:
        if self._logged < self._played:
            self._log(self._played, self._recent)
        self._writer.close()

    def _extend(self, new: np.ndarray) -> None:
        rows, numbers = np.vstack([self._recent, new]), self._played + 1 + np.arange(len(new))
        for index in np.flatnonzero(_is_logged(numbers)):
            self._log(int(numbers[index]), rows[: len(self._recent) + index + 1])
        self._played, self._recent = self._played + len(new), rows[-_WINDOW:]

    def _log(self, episode: int, rows: np.ndarray) -> None:
        for tag, mean in zip(_TAGS, rows[-_WINDOW:].mean(axis=0).tolist(), strict=True):
            self._writer.add_scalar(tag, mean, episode)
        self._logged = episode
