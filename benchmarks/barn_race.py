"""The wall time in which `ppo`, and Stable-Baselines3's PPO, learn to cross 95% of BARN's test set.

Both learn on the same compiled robots in generated worlds, never on BARN. The clock covers building
those worlds and learning, but no imports, compiling or scoring. Snapshots are a third apart in
time, so a figure may be that much late.

Both rates fall to zero over a run, so fitting one side's run to its finish would favour that side.
Both therefore get the default run's length, and are stopped early in it, near their first rate.

Stable-Baselines3's settings were tuned to arrive soonest in generated caves, and `ppo`'s defaults
for the end of a run. `ppo` begins with weights that steer for the route, so Stable-Baselines3 races
twice: with its own first weights, and with those.
"""

import functools
import math
import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from benchmarks.sb3_navigate import begin_as_ours, tuned_ppo
from oa_rl.scoring import TEST_SET_STRIDE, barn
from oa_rl_core.config.run import RunConfig, load_config
from oa_rl_core.navigation.controllers import AnyController
from oa_rl_core.navigation.evaluation import Drive
from oa_rl_core.task.rules import Outcome
from oa_rl_core.training.agents import build_agent
from oa_rl_core.worlds.route_pool import build_route_pool

AIM_PCT = 95
FIRST_SNAPSHOT, SNAPSHOT_GROWTH, MOST_SECONDS = 0.25, 4 / 3, 45.0  # Of learning.
TUNED = {"robots": 128, "batch": 512, "hidden_units": 64, "gamma": 0.95, "rate": 0.001}

Training = Iterator[tuple[int, AnyController]]  # After each rollout: the steps so far, the policy.


class Finish(NamedTuple):
    seconds: float  # Infinite if the aim was not reached.
    account: str


class TooManyFailuresError(Exception):
    pass


def ours(config: RunConfig) -> Training:
    agent = build_agent(config)
    while True:
        agent.play()
        yield agent.steps, agent.policy()


def theirs(config: RunConfig, begins_as_ours: bool = False) -> Training:
    model = tuned_ppo(config)
    if begins_as_ours:
        begin_as_ours(model)
    while True:
        model.learn(1, reset_num_timesteps=False)
        yield model.num_timesteps, lambda seen: model.predict(seen, deterministic=True)[0]


def while_it_can_pass(crossings: Iterable[Drive], count: int) -> Iterator[Drive]:
    """A failure lasts 100 simulated seconds, so scoring ends once the aim is out of reach."""
    failures = 0
    for crossing in crossings:
        failures += crossing.outcome != Outcome.GOAL
        if 100 * (count - failures) < AIM_PCT * count:
            raise TooManyFailuresError
        yield crossing


def finish(train: Callable[[RunConfig], Training], config: RunConfig, clone: str) -> Finish:
    build_route_pool.cache_clear()  # Or only the first entrant would pay for the worlds.
    began = time.perf_counter()
    build_route_pool(config.task_alone())
    building = time.perf_counter() - began
    training, learning, due = train(config), 0.0, FIRST_SNAPSHOT
    while learning < MOST_SECONDS:
        while learning < due:
            began = time.perf_counter()
            steps, controller = next(training)
            learning += time.perf_counter() - began
        due = min(SNAPSHOT_GROWTH * learning, MOST_SECONDS)
        try:
            result = barn(controller, clone, every=TEST_SET_STRIDE, progress=while_it_can_pass)
        except TooManyFailuresError:
            continue
        reached = f"{result['goal_pct']:.0f}% of {result['episodes']} after {steps:,} steps"
        times = f"{building:.1f} s for the worlds and {learning:.1f} s of learning"
        return Finish(building + learning, f"{reached}: {times}")
    return Finish(math.inf, f"under {AIM_PCT}% after {steps:,} steps, in {learning:.0f} s")


def race(clone: str, seeds: list[int]) -> None:
    entrants = {
        "ppo as shipped": (ours, {}),
        "Stable-Baselines3, tuned": (theirs, TUNED),
        "The same, from ppo's first policy": (
            functools.partial(theirs, begins_as_ours=True),
            TUNED,
        ),
    }
    untrained = build_agent(load_config(task="navigate", robot="jackal", seed=seeds[0])).policy()
    print(
        f"Untrained, ppo crosses {barn(untrained, clone, every=TEST_SET_STRIDE)['goal_pct']:.0f}%"
    )
    medians = {}
    for name, (train, settings) in entrants.items():
        configs = [
            load_config(task="navigate", robot="jackal", ppo=settings, seed=seed) for seed in seeds
        ]
        next(train(configs[0]))  # Imports and compiles.
        seconds = []
        for config in configs:
            result = finish(train, config, clone)
            print(f"{name}, seed {config.seed}: {result.account}", flush=True)
            seconds.append(result.seconds)
        medians[name] = statistics.median(seconds)
    own = medians.pop("ppo as shipped")
    for name, other in medians.items():
        ratio = f"{other / own:.2f}x as fast" if math.isfinite(own + other) else "no ratio"
        times = (f"{s:.1f} s" if s < math.inf else f"over {MOST_SECONDS:g} s" for s in (own, other))
        print(f"To {AIM_PCT}% on BARN, ppo against {name}: {' against '.join(times)}: {ratio}")
