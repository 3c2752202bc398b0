"""Check the `tensorboard` option, which a launch file gives as text."""

from typing import Any

from oa_rl_core.config.settings import Settings
from oa_rl_core.runs.curve_log import import_writer


class _Option(Settings):
    tensorboard: bool = False


def take_tensorboard(flags: dict[str, Any]) -> bool:
    """Remove the option from `flags`, and return it. It is refused without TensorBoard."""
    is_asked = _Option.parse({"tensorboard": flags.pop("tensorboard", None)}).tensorboard
    if is_asked:
        import_writer()
    return is_asked
