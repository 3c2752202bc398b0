"""Train a source policy for a transfer that was given none."""

from typing import NamedTuple

from oa_rl_core.config.run import RunConfig
from oa_rl_core.config.task import THESIS_POWERS, WheelPowers
from oa_rl_core.learning.mapping import map_actions
from oa_rl_core.learning.policy import Policy
from oa_rl_core.learning.sarsa import SarsaAgent
from oa_rl_core.streams import Stream, below, seed_streams
from oa_rl_core.training.evaluation import EvaluationJob, evaluation_config
from oa_rl_core.training.job import Job, play

SCORING_EPISODES = 300


class Candidate(NamedTuple):
    seed: int
    training_episodes: int
    goal_pct: float
    policy: Policy


def source_actions(config: RunConfig) -> WheelPowers:
    """By default, those of the task's actions that are most like the thesis's source task's."""
    if config.source_training.actions:
        return config.source_training.actions
    model = THESIS_POWERS[: 2 if len(config.actions) <= 3 else 3]
    rows = list(dict.fromkeys(map_actions(model, config.actions)))
    return tuple(config.actions[row] for row in rows) if len(rows) > 1 else config.actions[:2]


def source_config(config: RunConfig) -> RunConfig:
    """The source task: fewer actions, learned with replay, for as long as the thesis's was."""
    actions = source_actions(config)
    episodes = config.source_training.episodes or (900 if len(actions) == 2 else 1500)
    return config.with_changes(
        actions=actions,
        episodes=episodes,
        transfer="none",
        replay=True,
        source=None,
        sim="embedded",
    )


def train_candidates(config: RunConfig) -> list[Candidate]:
    """Train one policy for each of a few seeds, and score them all from the same starts."""
    streams, template = seed_streams(config.seed), source_config(config)
    scoring_seed, *seeds = (
        below(streams, Stream.SOURCE_SEEDS, 2**31) for _ in range(1 + config.source_training.seeds)
    )
    candidates = []
    for seed in seeds:
        seeded = template.with_changes(seed=seed)
        training = Job(seeded, SarsaAgent(seeded))
        play(training)
        policy = training.agent.policy()
        scoring = evaluation_config(policy, episodes=SCORING_EPISODES, seed=scoring_seed)
        play(trial := EvaluationJob(scoring, policy))
        candidates.append(Candidate(seed, seeded.episodes, trial.result()["goal_pct"], policy))
    return candidates


def best_of(candidates: list[Candidate]) -> Candidate:
    return max(candidates, key=lambda candidate: candidate.goal_pct)
