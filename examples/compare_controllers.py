"""Score your own controllers, the shipped Jackal and the baselines on the same episodes.

Usage: python examples/compare_controllers.py [--world NAME|FILE] [--episodes N] [--sac FILE]
                                              [--out FOLDER]
"""

import argparse

from score_function import follow_route

from oa_rl.scoring import evaluate_together
from oa_rl_core.navigation.controllers import ActionFunction, AnyController


def load_sac(file: str) -> ActionFunction:
    from stable_baselines3 import SAC  # noqa: PLC0415  Only this controller needs it.

    # n_steps is for training alone, and Stable-Baselines3 warns about it when it loads.
    model = SAC.load(file, device="cpu", custom_objects={"n_steps": 1})
    return lambda observation: model.predict(observation, deterministic=True)[0]


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--world", default="crowd")
    parser.add_argument("--episodes", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sac", metavar="FILE", help="A model that navigate_sac.py has saved.")
    parser.add_argument("--out", metavar="FOLDER", help="Also write a report and episodes.csv.")
    options = parser.parse_args()

    controllers: dict[str, AnyController] = {
        "navigate-jackal": "navigate-jackal",
        "dwa": "dwa",
        "mppi": "mppi",
        "follow_route": follow_route,
    }
    if options.sac:
        controllers["sac"] = load_sac(options.sac)

    settings = {"world": options.world, "episodes": options.episodes, "seed": options.seed}
    scores = evaluate_together(controllers, robot="jackal", out=options.out, **settings)
    print(f"{'controller':<16}{'goal_pct':>9}{'95% interval':>15}{'spl':>7}{'command_ms':>12}")
    for name, result in scores.items():
        interval = "{:.1f} to {:.1f}".format(*result["goal_ci95"])
        print(
            f"{name:<16}{result['goal_pct']:>9.1f}{interval:>15}"
            f"{result['spl']:>7.2f}{result['command_ms']:>12.2f}"
        )


if __name__ == "__main__":
    main()
