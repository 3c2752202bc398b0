"""Failures that a user can act on. Each message is one line."""

import difflib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager


class OaRlError(Exception):
    """Reported as its message alone, without a traceback."""


class InputError(OaRlError, ValueError):
    """An option or a file is wrong, or a part that it needs is not installed."""


class RunError(OaRlError, RuntimeError):
    """A run that had started cannot go on."""


@contextmanager
def naming(subject: object) -> Iterator[None]:
    """Say which file or field the block's input errors are about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from None


@contextmanager
def needing_extra(name: str) -> Iterator[None]:
    """Say how to install the extra of that name, if the block fails to import it."""
    try:
        yield
    except ImportError:
        raise InputError(f"{name} is not installed; run `pip install '.[{name}]'`") from None


def suggest(wrong: object, valid: Sequence[str]) -> str:
    close = difflib.get_close_matches(str(wrong), valid, n=1)
    return f"did you mean {close[0]!r}?" if close else f"use {', '.join(valid)}"
