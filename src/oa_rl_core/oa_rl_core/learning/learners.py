"""From a learner's name to an agent, and from a policy to the agent that follows it."""

from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from oa_rl_core.config.run import RunConfig
from oa_rl_core.errors import InputError, suggest
from oa_rl_core.learning.adaptive import AdaptiveAgent
from oa_rl_core.learning.advising import ReusingAgent
from oa_rl_core.learning.agent import Agent, Learner
from oa_rl_core.learning.policy import RULES, Policy, load_policy
from oa_rl_core.learning.sarsa.agent import SarsaAgent
from oa_rl_core.learning.sarsa.network import KIND as SARSA
from oa_rl_core.learning.transfer import check_source

ENTRY_POINTS = "oa_rl.learners"
_SHIPPED = {
    SARSA: "oa_rl_core.learning.sarsa.agent:SarsaAgent",
    "qlambda": "oa_rl_core.learning.qlambda.agent:QLambdaAgent",
}


def find_learner(name: str) -> type[Learner]:
    """Only an installed package can add one, so that no name in a file makes code run."""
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
    return learner


def greedy_agent(config: RunConfig, policy: Policy) -> Agent:
    """An agent that follows `policy`, and neither explores nor learns."""
    if policy.kind == RULES:
        from oa_rl_core.abstraction.rules import RuleAgent  # noqa: PLC0415  Seldom needed.

        return RuleAgent(policy)
    return find_learner(policy.kind).greedy(config, policy)


def greedy_in_own_task(policy: Policy) -> Agent:
    """The same, in the task that the policy was trained for."""
    return greedy_agent(RunConfig.parse(policy.task_settings()), policy)


def fine_tuning_config(config: RunConfig, policy_file: Path) -> RunConfig:
    """The settings with which a policy's own learner goes on from it, gently."""
    policy = load_policy(policy_file)
    if policy.kind == RULES:
        raise InputError("learn: rules do not learn on a robot; deploy the policy they came from")
    settings = find_learner(policy.kind).gentle_settings(policy)
    return config.with_changes(learner=policy.kind, transfer="pt", source=policy_file, **settings)


def _reusing(config: RunConfig, source: Policy | None) -> SarsaAgent | ReusingAgent:
    """The thesis's learner has reuse compiled in, for a source of its own kind."""
    if config.learner == SARSA and (source is None or source.kind == SARSA):
        return SarsaAgent(config, source)
    learner = find_learner(config.learner)(config, source if config.copies_source else None)
    return ReusingAgent(config, learner, greedy_in_own_task(source) if source else None)


def build_agent(config: RunConfig, source: Policy | None = None) -> Agent:
    """The learner, with the transfer that `config` asks for. Refuses a source that does not fit."""
    if source:
        check_source(config, source)
    elif config.transfer not in ("none", "adaptive"):
        raise InputError(f"transfer {config.transfer} needs a source policy")
    if config.transfer == "adaptive":
        return AdaptiveAgent(config, source, _reusing)
    if source and config.transfer == "abstract":
        from oa_rl_core.abstraction.guidance import GuidedAgent  # noqa: PLC0415  Circular.

        return GuidedAgent(config, find_learner(config.learner)(config), source)
    if config.reuses_source:
        return _reusing(config, source)
    return find_learner(config.learner)(config, source)
