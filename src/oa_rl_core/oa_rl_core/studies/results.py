"""What is kept of a trial, and the trials of one experiment."""

import io
from pathlib import Path
from typing import NamedTuple

import numpy as np

from oa_rl_core.config.run import RunConfig
from oa_rl_core.errors import InputError
from oa_rl_core.runs.tables import History

NEVER = -1


class Trial(NamedTuple):
    history: History
    source_episodes: int  # What the source cost, which a fair comparison charges.
    updates: int = 0
    source_pct: float = float("nan")  # Adaptive: success in the source task's last window.
    reuse_from: int = NEVER  # Adaptive: the episode after which reuse was on.

    def to_bytes(self) -> bytes:
        content, fields = io.BytesIO(), self._asdict()
        np.savez_compressed(content, **fields.pop("history")._asdict(), **fields)
        return content.getvalue()


def damaged(trial: Path) -> InputError:
    return InputError(f"{trial}: damaged; delete it, and the trial will be run again")


def read_trial(path: Path) -> Trial:
    try:
        with np.load(io.BytesIO(path.read_bytes())) as file:
            history = History(*(file[name] for name in History._fields))
            return Trial(history, *(file[name].item() for name in Trial._fields[1:]))
    except Exception:  # Zip, zlib and NumPy each raise their own errors for a damaged file.
        raise damaged(path) from None


class Results(NamedTuple):
    name: str
    config: RunConfig
    changes: dict[str, str]
    trials: dict[int, Trial]  # By seed.

    @property
    def actions(self) -> int:
        return len(self.config.actions)


def comparable(config: RunConfig, history: History) -> History:
    """Navigators play as many steps as each other, but not as many episodes. So take the episode
    that ends next after each equal share of the steps.
    """
    if not config.navigates:
        return history
    elapsed = np.cumsum(history.steps, dtype=np.int64)
    marks = np.arange(config.compared_episodes) * elapsed[-1] / config.compared_episodes
    rows = np.minimum(np.searchsorted(elapsed, marks) + (marks > 0), len(elapsed) - 1)
    return History._make(column[rows] for column in history)
