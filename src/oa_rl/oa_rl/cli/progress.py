"""Show progress while episodes are played one by one."""

import operator
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import numpy as np

from oa_rl_core.runs.progress import show_progress
from oa_rl_core.signals import interrupt_once
from oa_rl_core.task.rules import Outcome

Item = TypeVar("Item")
_OWN_OUTCOME = operator.attrgetter("outcome")


def with_progress(
    played: Iterable[Item], total: int, outcome_of: Callable[[Item], Outcome] = _OWN_OUTCOME
) -> Iterator[Item]:
    progress, outcomes = show_progress(), np.zeros(total, np.int8)
    try:
        with interrupt_once():
            for index, one in enumerate(played):
                outcomes[index] = outcome_of(one)
                progress.update(outcomes[: index + 1], total)
                yield one
    finally:
        progress.close()
