"""Train Stable-Baselines3's PPO on eight environments, and score it on Gymnasium's vector form.

Usage: python examples/stable_baselines.py [DECISIONS]
"""

import sys

import gymnasium
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

TASK = "oa_rl_core:OaRl-v0"


def train(decisions: int) -> PPO:
    environments = make_vec_env(TASK, n_envs=8, seed=0, env_kwargs={"actions": 6})
    return PPO("MlpPolicy", environments, n_steps=256, seed=0, device="cpu").learn(decisions)


def greedy_success(model: PPO, episodes: int = 200) -> float:
    """One episode in each environment: the first to end would otherwise count for more."""
    environments = gymnasium.make_vec(TASK, num_envs=episodes, actions=6)
    states, _ = environments.reset(seed=1000)
    outcomes: dict[int, str] = {}
    while len(outcomes) < episodes:
        actions, _ = model.predict(states, deterministic=True)
        states, _, terminated, truncated, info = environments.step(actions)
        for index in (terminated | truncated).nonzero()[0]:
            outcomes.setdefault(index, info["outcome"][index])
    return 100 * list(outcomes.values()).count("goal") / episodes


if __name__ == "__main__":
    model = train(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
    print(f"goal_pct {greedy_success(model):.1f}")
