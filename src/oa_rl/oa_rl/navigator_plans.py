"""From options to a navigator and its settings, checked."""

import math
from typing import Any

from oa_rl.plans import Options, Plan, take_view, with_bag
from oa_rl.simulators import check_simulator
from oa_rl_core.config.driver import Driver
from oa_rl_core.config.run import RunConfig, load_config
from oa_rl_core.errors import InputError
from oa_rl_core.learning.policy import find_policy, load_policy
from oa_rl_core.navigation import Navigator
from oa_rl_core.navigation.controllers import AnyController, is_classical, stored_policy
from oa_rl_core.runs.progress import to_stderr
from oa_rl_core.worlds.checks import check_world
from oa_rl_core.worlds.sampler import episode_world

USUAL_MAX_SPEED = 0.5  # Metres a second, on a robot and in what rehearses it.


def is_navigator(policy: str | None) -> bool:
    return bool(policy and (is_classical(policy) or load_policy(policy).task.navigates))


def navigator_and_config(controller: AnyController, **flags: Any) -> tuple[Navigator, RunConfig]:
    policy = stored_policy(controller, flags.get("robot"))
    settings, max_speed = policy.task_settings() if policy else {}, flags.pop("max_speed", None)
    if max_speed is not None:
        settings["navigation"] = settings.get("navigation", {}) | {"max_speed": max_speed}
    config = load_config(defaults=settings | {"task": "navigate"}, **flags)
    limits = config.navigation.max_speed, config.navigation.goal_tolerance
    return Navigator(policy or controller, config.robot, *limits), config


def _one_world(config: RunConfig) -> RunConfig:
    """A simulator that runs free keeps its world, so a generator gives only its first."""
    if not config.world.generate:
        return config
    first = episode_world(config, config.seed, 0)
    return config.with_changes(world=first.with_changes(starts=(), goal={}))


def plan_navigator(options: Options, driver: Driver, is_simulated: bool) -> Plan:
    flags = {name: value for name, value in options.items() if value is not None}
    view, controller = take_view(flags), flags.pop("policy")
    if is_classical(controller):
        flags = {"robot": driver.robot} | flags
    else:
        controller = find_policy(controller)
        trained_limit = load_policy(controller).task.navigation.max_speed or math.inf
        flags = {"max_speed": min(USUAL_MAX_SPEED, trained_limit)} | flags
    _, config = navigator_and_config(controller, **{"max_speed": USUAL_MAX_SPEED} | flags)
    if driver.robot not in (None, config.robot.name) and "robot" not in flags:
        raise InputError(
            f"policy: it is for the robot {config.robot.name!r}, and the driver's preset for "
            f"{driver.robot!r}; choose another policy, or change the preset's robot"
        )
    driver.laser.position_on(config.robot)  # Refuses a laser that is outside the outline.
    if is_simulated:
        check_simulator(config := _one_world(config), view)
        for remark in check_world(config, flags.get("world")):
            to_stderr(remark)
    plan = Plan(config, view, policy=controller, driver=driver)
    return with_bag(plan)
