"""Build the agent that a run asks for: its learner, wrapped in its kind of transfer."""

from oa_rl_core.abstraction.guidance import GuidedAgent
from oa_rl_core.abstraction.rules import greedy_in_own_task
from oa_rl_core.config.run import RunConfig
from oa_rl_core.errors import InputError
from oa_rl_core.learning.adaptive import AdaptiveAgent
from oa_rl_core.learning.advising import ReusingAgent
from oa_rl_core.learning.agent import Agent
from oa_rl_core.learning.learners import find_learner
from oa_rl_core.learning.policy import Policy
from oa_rl_core.learning.sarsa.agent import SarsaAgent
from oa_rl_core.learning.sarsa.network import KIND as SARSA
from oa_rl_core.learning.transfer import check_source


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
        return GuidedAgent(config, find_learner(config.learner)(config), source)
    if config.reuses_source:
        return _reusing(config, source)
    return find_learner(config.learner)(config, source)
