"""Train Stable-Baselines3's SAC on the navigate task, and score it as `oa-rl eval` would.

Usage: python examples/navigate_sac.py [--steps N] [--world NAME|FILE] [--episodes N] [--out FILE]
"""

import argparse

from stable_baselines3 import SAC
from stable_baselines3.common.env_util import make_vec_env

from oa_rl.scoring import evaluate

ROBOT = "jackal"


def train(steps: int, world: str) -> SAC:
    settings = {"robot": ROBOT, "world": world}
    environments = make_vec_env("oa_rl_core:Navigate-v0", n_envs=16, seed=0, env_kwargs=settings)
    # One update for each step of all 16 robots, since simulating costs far less than learning.
    model = SAC(
        "MlpPolicy",
        environments,
        learning_rate=0.001,
        batch_size=128,
        gamma=0.95,
        n_steps=5,
        ent_coef="auto_0.003",  # A step's reward is small, and the default would drown it.
        policy_kwargs={"net_arch": [64, 64]},
        seed=0,
        device="cpu",
    )
    return model.learn(steps)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--steps", type=int, default=64_000)
    parser.add_argument("--world", default="generated")
    parser.add_argument("--episodes", type=int, default=50)
    parser.add_argument("--out", help="Where to save the model.")
    options = parser.parse_args()

    model = train(options.steps, options.world)
    if options.out:
        model.save(options.out)
    result = evaluate(
        lambda observation: model.predict(observation, deterministic=True)[0],
        robot=ROBOT,
        world=options.world,
        episodes=options.episodes,
    )
    print(f"goal_pct {result['goal_pct']:.1f}")


if __name__ == "__main__":
    main()
