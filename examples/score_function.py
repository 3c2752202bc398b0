"""Score a function from observation to action, as `oa-rl eval` and `oa-rl barn` score a policy.

Usage: python examples/score_function.py [--world NAME|FILE] [--episodes N] [--barn CLONE]
"""

import argparse
import json
import math

from oa_rl.scoring import barn, evaluate
from oa_rl_core.arrays import Singles
from oa_rl_core.config.navigation import LAYOUT


def follow_route(observation: Singles) -> tuple[float, float]:
    """Steer for the route's second point, and slow down while it lies to one side."""
    ahead, left = observation[LAYOUT["route_ahead"]], observation[LAYOUT["route_left"]]
    bearing = math.atan2(left[1], ahead[1])
    return max(0.0, 1 - 2 * abs(bearing)), 1.5 * bearing


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--world", default="generated")
    parser.add_argument("--episodes", type=int, default=50)
    parser.add_argument("--barn", metavar="CLONE", help="A clone of the-barn-challenge.")
    parser.add_argument("--every", type=int, default=1, help="Play only every Nth world of BARN.")
    options = parser.parse_args()

    results = {
        "eval": evaluate(follow_route, "jackal", episodes=options.episodes, world=options.world)
    }
    if options.barn:
        results["barn"] = barn(follow_route, options.barn, every=options.every)
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
