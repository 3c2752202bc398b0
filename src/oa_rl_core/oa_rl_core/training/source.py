"""Train a source policy for a transfer that was given none."""

from typing import NamedTuple

from oa_rl_core.config.run import RunConfig
from oa_rl_core.files import write_atomically
from oa_rl_core.learning.learners import evaluation_config
from oa_rl_core.learning.policy import Policy
from oa_rl_core.learning.transfer import source_config
from oa_rl_core.runs.folder import RunFolder
from oa_rl_core.runs.tables import write_rows
from oa_rl_core.streams import Stream, below, seed_streams
from oa_rl_core.training.agents import build_agent
from oa_rl_core.training.job import EvaluationJob, Job, play

SCORING_EPISODES = 300


class Candidate(NamedTuple):
    seed: int
    goal_pct: float
    policy: Policy
    updates: int


def candidate_plans(config: RunConfig) -> list[tuple[RunConfig, int]]:
    """The arguments of `train_candidate` for each seed. All are scored from the same starts."""
    streams, template = seed_streams(config.seed), source_config(config)
    count = 1 + config.source_training.seeds
    scoring_seed, *seeds = (below(streams, Stream.SOURCE_SEEDS, 2**31) for _ in range(count))
    return [(template.with_changes(seed=seed), scoring_seed) for seed in seeds]


def train_candidate(config: RunConfig, scoring_seed: int) -> Candidate:
    play(Job(config, agent := build_agent(config)))
    policy = agent.policy()
    scoring = evaluation_config(policy, episodes=SCORING_EPISODES, seed=scoring_seed)
    play(trial := EvaluationJob(scoring, policy))
    return Candidate(config.seed, trial.result()["goal_pct"], policy, agent.updates)


def choose_source(candidates: list[Candidate], folder: RunFolder) -> Candidate:
    """Write the best to the folder, with a table of them all."""
    best = max(candidates, key=lambda candidate: candidate.goal_pct)
    rows = [
        {
            "seed": candidate.seed,
            "training_episodes": candidate.policy.episodes,
            "scoring_episodes": SCORING_EPISODES,
            "updates": candidate.updates,
            "goal_pct": candidate.goal_pct,
            "chosen": int(candidate is best),
        }
        for candidate in candidates
    ]
    write_rows(folder.source_candidates, rows)
    write_atomically(folder.source, best.policy.to_bytes())
    return best
