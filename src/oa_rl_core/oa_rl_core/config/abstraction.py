"""The settings of policy abstraction."""

from oa_rl_core.config.settings import Settings


class AbstractionSettings(Settings):
    """How rules are drawn from a policy, and how they guide a learner."""
