"""The shipped navigators among moving obstacles, beside DWA and MPPI."""

from benchmarks.navigation import report

SEED = 9100
EPISODES, BASELINE_EPISODES = 1000, 200


def main() -> None:
    for world, robot in (("crowd", "jackal"), ("office", "pioneer3dx"), ("office", "turtlebot4")):
        report(f"navigate-{robot}", robot, world, world, EPISODES, [True], SEED)
        for controller in ("dwa", "mppi") if world == "crowd" else ("dwa",):
            report(controller, robot, world, world, BASELINE_EPISODES, [True], SEED)


if __name__ == "__main__":
    main()
