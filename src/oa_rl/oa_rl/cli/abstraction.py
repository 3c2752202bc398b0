"""The command that turns policies into rules."""


def abstract() -> None:
    """Turn trained policies into a few rules."""
    raise NotImplementedError
