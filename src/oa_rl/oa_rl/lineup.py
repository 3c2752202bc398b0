"""From options to the controllers that play the same episodes, checked."""

import contextlib
import functools
from collections.abc import Callable, Generator, Sequence
from typing import NamedTuple

from oa_rl.navigator_plans import is_navigator, navigator_and_config
from oa_rl.plans import Options, plan_evaluation, take_view
from oa_rl.simulators import check_simulator, open_simulator, simulator_unless_compiled
from oa_rl_core.config.run import RunConfig
from oa_rl_core.errors import InputError
from oa_rl_core.learning.policy import Policy, load_policy
from oa_rl_core.navigation import Navigator
from oa_rl_core.navigation.controllers import is_classical
from oa_rl_core.navigation.evaluation import Drive
from oa_rl_core.playback.navigators import record_navigators
from oa_rl_core.playback.recording import Played
from oa_rl_core.playback.sharing import check_sharing
from oa_rl_core.runs.progress import to_stderr
from oa_rl_core.simulation.interface import View
from oa_rl_core.worlds.checks import check_world

MOST_CONTROLLERS = 8  # The page's player has room for the longest episode of so many.


class Lineup(NamedTuple):
    """Controllers by name. It has `navigators` or the thesis task's `policies`, never both."""

    configs: dict[str, RunConfig]
    navigators: dict[str, Navigator]
    policies: dict[str, Policy]
    view: View
    has_map: bool
    remarks: list[str]

    @property
    def config(self) -> RunConfig:
        """The first controller's, for what all have in common."""
        return next(iter(self.configs.values()))

    def record(
        self, numbers: range, keep: Callable[[list[Drive]], object] = len
    ) -> Generator[Played, None, None]:
        """Play those episodes, counted from 0. `keep` is given the navigators' drives in each."""
        if self.navigators:
            entrants = [(self.configs[name], one) for name, one in self.navigators.items()]
            opener = functools.partial(open_simulator, view=self.view)
            episodes = record_navigators(entrants, numbers, self.has_map, opener)
            with contextlib.closing(episodes):
                for played, driven in episodes:
                    keep(driven)
                    yield played
            return
        from oa_rl_core.playback.thesis import record_policies

        policies = [(self.configs[name], policy) for name, policy in self.policies.items()]
        with simulator_unless_compiled(self.config, self.view) as simulator:
            yield from record_policies(policies, numbers, simulator)


def _check_names(names: Sequence[str]) -> None:
    if len(names) > MOST_CONTROLLERS:
        raise InputError(f"give at most {MOST_CONTROLLERS} controllers; got {len(names)}")
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{twice[0]}: it is given twice")
    if len(tasks := {is_navigator(name): name for name in names}) > 1:
        raise InputError(
            f"{tasks[False]} and {tasks[True]} cannot share episodes: "
            "the first is for the thesis task, and the second is a navigator; score them apart"
        )


def _plan_navigators(
    names: Sequence[str], flags: Options
) -> dict[str, tuple[Navigator, RunConfig]]:
    """A classical planner has no task of its own, so it takes that of the first policy."""
    planned = {
        name: navigator_and_config(name, **flags) for name in names if not is_classical(name)
    }
    if planned:
        _, first = next(iter(planned.values()))
        flags = flags | {"world": first.world, "robot": first.robot, "navigation": first.navigation}
    return {name: planned.get(name) or navigator_and_config(name, **flags) for name in names}


def plan_lineup(names: Sequence[str], options: Options, has_map: bool) -> Lineup:
    _check_names(names)
    flags, navigators, policies = dict(options), {}, {}
    view = take_view(flags)
    if is_navigator(names[0]):
        planned = _plan_navigators(names, flags)
        navigators = {name: navigator for name, (navigator, _) in planned.items()}
        configs = {name: config for name, (_, config) in planned.items()}
        check_simulator(configs[names[0]], view)
        for remark in check_world(configs[names[0]], flags.get("world")):
            to_stderr(remark)
    elif has_map:
        configs = {name: plan_evaluation(options | {"policy": name}).config for name in names}
        policies = {name: load_policy(name) for name in names}
    else:
        raise InputError("no-map: only a navigator takes a map; leave it out")
    return Lineup(configs, navigators, policies, view, has_map, check_sharing(configs))
