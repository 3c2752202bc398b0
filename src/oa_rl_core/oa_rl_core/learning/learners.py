"""Find a learner by its name, and the settings with which a policy is scored or tuned."""

from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

import torch

from oa_rl_core.config.run import RunConfig, load_config
from oa_rl_core.errors import InputError, suggest
from oa_rl_core.learning.agent import Learner
from oa_rl_core.learning.policy import RULES, Policy, load_policy

ENTRY_POINTS = "oa_rl.learners"
_SHIPPED = {
    "ppo": "oa_rl_core.learning.ppo.agent:PpoAgent",
    "sarsa": "oa_rl_core.learning.sarsa.agent:SarsaAgent",
    "qlambda": "oa_rl_core.learning.qlambda.agent:QLambdaAgent",
}


def find_learner(name: str) -> type[Learner]:
    """Return the learner's class. Only installed packages add learners, so no file runs code."""
    points = {key: EntryPoint(key, value, ENTRY_POINTS) for key, value in _SHIPPED.items()}
    if name not in points:
        points |= {point.name.lower(): point for point in entry_points(group=ENTRY_POINTS)}
    if name not in points:
        raise InputError(f"learner: {name!r} is not installed; {suggest(name, list(points))}")
    try:
        learner = points[name].load()
    except (ImportError, AttributeError) as error:
        raise InputError(f"learner: {points[name].value} does not load: {error}") from None
    if not (isinstance(learner, type) and issubclass(learner, Learner)):
        raise InputError(f"learner: {points[name].value} must be a subclass of Learner")
    if learner.torch_threads:
        torch.set_num_threads(learner.torch_threads)
    return learner


def fine_tuning_config(config: RunConfig, policy_file: Path) -> RunConfig:
    """Return the settings with which a policy's own learner fine-tunes it."""
    policy = load_policy(policy_file)
    if policy.kind == RULES:
        raise InputError("learn: rules do not learn on a robot; deploy the policy they came from")
    settings = find_learner(policy.kind).gentle_settings(policy)
    return config.with_changes(learner=policy.kind, transfer="pt", source=policy_file, **settings)


def evaluation_config(policy: Policy, **flags: Any) -> RunConfig:
    """The task that the policy was trained for, changed by the flags that are not None."""
    return load_config(defaults=policy.task_settings(), **flags)
