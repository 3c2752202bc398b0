"""From options to the controllers that play the same episodes, checked."""

import contextlib
import functools
from collections.abc import Callable, Generator, Mapping, Sequence
from typing import NamedTuple

from oa_rl.navigator_plans import is_navigator, navigator_and_config
from oa_rl.plans import Options, plan_evaluation, take_view
from oa_rl.simulators import check_simulator, open_simulator, simulator_unless_compiled
from oa_rl_core.config.run import RunConfig
from oa_rl_core.errors import InputError
from oa_rl_core.learning.policy import Policy, load_policy
from oa_rl_core.navigation import Navigator
from oa_rl_core.navigation.controllers import AnyController, is_classical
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


def _check_count(count: int) -> None:
    if not count:
        raise InputError("give at least one controller")
    if count > MOST_CONTROLLERS:
        raise InputError(f"give at most {MOST_CONTROLLERS} controllers; got {count}")


def _check_names(names: Sequence[str]) -> None:
    _check_count(len(names))
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{twice[0]}: it is given twice")
    if len(tasks := {is_navigator(name): name for name in names}) > 1:
        raise InputError(
            f"{tasks[False]} and {tasks[True]} cannot share episodes: "
            "the first is for the thesis task, and the second is a navigator; score them apart"
        )


def _plan_navigators(
    controllers: Mapping[str, AnyController], flags: Options
) -> dict[str, tuple[Navigator, RunConfig]]:
    """A classical planner or a function has no task of its own, and takes the first policy's."""
    planned = {
        name: navigator_and_config(controller, **flags)
        for name, controller in controllers.items()
        if not (is_classical(controller) or callable(controller))
    }
    if planned:
        _, first = next(iter(planned.values()))
        flags = flags | {"world": first.world, "robot": first.robot, "navigation": first.navigation}
    return {
        name: planned.get(name) or navigator_and_config(controller, **flags)
        for name, controller in controllers.items()
    }


def navigator_lineup(
    controllers: Mapping[str, AnyController], options: Options, has_map: bool
) -> Lineup:
    _check_count(len(controllers))
    view = take_view(flags := dict(options))
    planned = _plan_navigators(controllers, flags)
    navigators = {name: navigator for name, (navigator, _) in planned.items()}
    configs = {name: config for name, (_, config) in planned.items()}
    check_simulator(first := next(iter(configs.values())), view)
    for remark in check_world(first, flags.get("world")):
        to_stderr(remark)
    return Lineup(configs, navigators, {}, view, has_map, check_sharing(configs))


def plan_lineup(names: Sequence[str], options: Options, has_map: bool) -> Lineup:
    _check_names(names)
    if is_navigator(names[0]):
        return navigator_lineup({name: name for name in names}, options, has_map)
    view = take_view(dict(options))
    if not has_map:
        raise InputError("no-map: only a navigator takes a map; leave it out")
    configs = {name: plan_evaluation(options | {"policy": name}).config for name in names}
    policies = {name: load_policy(name) for name in names}
    return Lineup(configs, {}, policies, view, has_map, check_sharing(configs))
