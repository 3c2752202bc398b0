"""Score a policy: greedy, and with no learning."""

from typing import Any

from oa_rl_core.config.run import RunConfig, load_config
from oa_rl_core.learning.learners import follower
from oa_rl_core.learning.policy import Policy
from oa_rl_core.runs.progress import Progress
from oa_rl_core.training.job import Job


def evaluation_config(policy: Policy, **flags: Any) -> RunConfig:
    """The task that the policy was trained for, changed by the flags that are not None."""
    return load_config(defaults=policy.task_settings(), **flags)


class EvaluationJob(Job):
    def __init__(self, config: RunConfig, policy: Policy, progress: Progress | None = None) -> None:
        super().__init__(config, follower(config, policy), progress)
