"""What Q(lambda) reaches, and what 90% costs it beside Stable-Baselines3's PPO and DQN.

Every score is greedy, from starts that no learner trained on. Scoring is not timed.
"""

import math
import statistics
import sys
import time
from collections.abc import Callable, Iterator

import gymnasium
import numpy as np
import torch
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.env_util import make_vec_env

from oa_rl_core.config.run import load_config
from oa_rl_core.learning.learners import evaluation_config
from oa_rl_core.learning.loops import PythonLoop
from oa_rl_core.task.environment import OaRlEnv
from oa_rl_core.training.agents import build_agent
from oa_rl_core.training.job import EvaluationJob, play

SEEDS = range(5)
MOST_DECISIONS = 60_000
SCORED = [OaRlEnv(actions=6) for _ in range(300)]

Choose = Callable[[np.ndarray], np.ndarray]  # From a batch of states to greedy actions.
Training = Iterator[tuple[int, Choose]]  # After each stretch: the decisions so far, and the policy.


def success(choose: Choose) -> float:
    states = {env: env.reset(seed=10_000 + number)[0] for number, env in enumerate(SCORED)}
    goals = 0
    while states:
        for env, action in zip(list(states), choose(np.array(list(states.values()))), strict=True):
            states[env], _, terminated, truncated, info = env.step(action)
            if terminated or truncated:
                goals += info["outcome"] == "goal"
                del states[env]
    return 100 * goals / len(SCORED)


def qlambda(seed: int) -> Training:
    config = load_config(learner="qlambda", seed=seed)
    loop, decisions = PythonLoop(config, agent := build_agent(config)), 0
    while True:
        decisions += int(loop.play(5, first=agent.policy().episodes).steps.sum())
        values = agent.greedy(config, agent.policy()).values
        yield decisions, lambda states, values=values: [values(s).argmax() for s in states]


def baselines(algorithm: type, environments: int, **settings: int) -> Callable[[int], Training]:
    def train(seed: int) -> Training:
        env = make_vec_env(lambda: gymnasium.make("OaRl-v0", actions=6), environments, seed)
        model = algorithm("MlpPolicy", env, seed=seed, device="cpu", **settings)
        if algorithm is DQN:  # Its own schedule would begin again with each stretch.
            model.exploration_schedule = lambda _: max(0.05, 1 - model.num_timesteps / 15_000)
        while True:
            model.learn(2048, reset_num_timesteps=False)
            yield model.num_timesteps, lambda states: model.predict(states, deterministic=True)[0]

    return train


def cost_of_90(training: Training) -> tuple[float, float]:
    """Decisions and seconds; infinite if it is not reached within the limit."""
    seconds = 0.0
    while True:
        began = time.perf_counter()
        decisions, choose = next(training)
        seconds += time.perf_counter() - began
        if success(choose) >= 90:
            return decisions, seconds
        if decisions >= MOST_DECISIONS:
            return math.inf, math.inf


def race() -> None:
    learners = {
        "qlambda": qlambda,
        "PPO": baselines(PPO, 1),
        "PPO, 8 environments": baselines(PPO, 8, n_steps=256),
        "DQN": baselines(DQN, 1),
    }
    costs = {}
    for name, train in learners.items():
        next(train(0))  # Imports and compiles.
        runs: list[tuple[float, float]] = []
        # Once most seeds have failed, the median is known.
        while len(runs) < len(SEEDS) and 2 * runs.count((math.inf, math.inf)) < len(SEEDS):
            runs.append(cost_of_90(train(SEEDS[len(runs)])))
        decisions, seconds = costs[name] = [statistics.median(c) for c in zip(*runs, strict=True)]
        print(f"{name:<20} reaches 90% in {decisions:,.0f} decisions, {seconds:.2f} s", flush=True)
    ours, theirs = np.array(costs.pop("qlambda")), np.min(list(costs.values()), axis=0)
    print(
        "Against the best of the others: {:.1f}x fewer decisions, {:.1f}x less time".format(
            *theirs / ours
        )
    )


def scenarios() -> None:
    scores: dict[int, list[float]] = {150: [], 500: []}
    decisions = []
    for seed in range(28, 42):
        config = load_config(learner="qlambda", seed=seed)
        loop = PythonLoop(config, agent := build_agent(config))
        for episodes, so_far in scores.items():
            played = agent.policy().episodes
            decisions.append(loop.play(episodes - played, first=played).steps.sum())
            policy = agent.policy()
            scoring = evaluation_config(policy, episodes=1000, seed=1000 + seed)
            play(job := EvaluationJob(scoring, policy))
            so_far.append(job.result()["goal_pct"])
    totals = np.reshape(decisions, (-1, 2)).mean(axis=0).cumsum()
    for (episodes, values), total in zip(scores.items(), totals, strict=True):
        print(
            f"qlambda after {episodes} episodes ({total:,.0f} decisions): "
            f"mean {np.mean(values):.2f}%, worst {min(values):.1f}%",
            flush=True,
        )


if __name__ == "__main__":
    torch.set_num_threads(1)
    for part in (scenarios, race):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
