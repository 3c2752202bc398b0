"""Drive a robot to a goal: the `Navigator`, the controllers inside it, and their evaluation."""

from oa_rl_core.navigation.navigator import Navigator

__all__ = ["Navigator"]
