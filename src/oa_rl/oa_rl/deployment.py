"""Plans for a physical robot, and for rehearsing its graph against a simulator."""

import importlib.util
import math
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator

from oa_rl.navigator_plans import is_navigator, plan_navigator
from oa_rl.options import NAVIGATOR_OPTIONS, PRESETS
from oa_rl.plans import Options, Plan, Wiring, plan_evaluation, with_bag
from oa_rl_core.config.driver import (
    Bumper,
    CameraMounting,
    Driver,
    LaserMounting,
    RosName,
    load_driver,
)
from oa_rl_core.config.files import user_path
from oa_rl_core.config.run import RunConfig
from oa_rl_core.config.settings import Settings
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.config.world_files.ros_map import read_keep_out
from oa_rl_core.errors import InputError, naming
from oa_rl_core.safety.gate import AGENT, DEADLINES

_UNENDING = 1_000_000
_THESIS_ROBOT = "pioneer3dx"


def _below_root(namespace: object) -> str | None:
    return str(namespace).strip("/") or None


Namespace = Annotated[RosName | None, BeforeValidator(_below_root)]


class RobotOptions(Settings):
    learn: bool = False
    namespace: Namespace = None


def _check_fits_robot(config: RunConfig, profile: object) -> None:
    robot = TaskConfig.parse({"robot": profile, "world": config.world, "rules": config.rules}).robot
    if not robot.gate:
        raise InputError(
            f"robot: the profile {robot.name!r} has no gate; it is for simulation only"
        )
    if config.robot != robot:
        field = next(key for key, value in robot if value != getattr(config.robot, key))
        raise InputError(
            f"policy: it was trained for another robot profile ({config.robot.name!r}) than this "
            f"{robot.name!r}, whose {field} differs; train one with --robot {profile}"
        )
    if config.perception.uses_odometry:
        raise InputError(
            "policy: it takes the goal's bearing from odometry, and a robot finds its goal by "
            "camera; train one with perception.goal_from: camera"
        )
    if config.rules.decision_period > DEADLINES[AGENT] - 0.2:
        raise InputError("policy: it decides too seldom for the gate, which would find it silent")
    for powers in config.actions:
        speed, turn_rate = robot.velocity(*powers)
        turns_too_fast = math.degrees(abs(turn_rate)) > robot.gate.max_turn_rate
        if turns_too_fast or not 0 <= speed <= robot.gate.max_speed:
            raise InputError(
                f"policy: its action {list(powers)} reverses, or passes the gate's caps"
            )


def _with_real_goal(config: RunConfig, driver: Driver) -> RunConfig:
    world = config.world
    goal = world.goal.with_changes(radius=driver.goal.radius or world.goal.radius)
    with naming(f"driver: goal.radius of {goal.radius:g} m is too large for this policy"):
        return config.with_changes(world=world.with_changes(goal=goal))


def refuse_navigator_options(flags: Options) -> None:
    for name in NAVIGATOR_OPTIONS:
        if flags.pop(name, None) is not None:
            raise InputError(f"{name}: only a navigator takes it; leave it out")


def _take_wiring(flags: Options) -> Wiring:
    wiring = Wiring.parse({name: flags.pop(name, None) for name in Wiring.model_fields})
    if not wiring.keepout:
        return wiring
    with naming("keepout"):
        read_keep_out(file := user_path(wiring.keepout))
    return wiring.with_changes(keepout=file)


def _plan_on_driver(flags: Options, is_simulated: bool) -> Plan:
    if not flags.get("driver"):
        raise InputError(f"driver: give {PRESETS}")
    driver, navigates = load_driver(flags.pop("driver")), is_navigator(flags.get("policy"))
    if not navigates:
        refuse_navigator_options(flags)
    wiring = _take_wiring(flags)
    if navigates:
        return plan_navigator(flags, driver, is_simulated)._replace(wiring=wiring)
    profile = flags.pop("robot", None)
    if not profile and driver.robot not in (None, _THESIS_ROBOT):
        raise InputError(f"policy: it is no navigator, so give robot:=FILE for a {driver.robot}")
    plan = plan_evaluation(flags, is_simulated)
    _check_fits_robot(plan.config, profile or _THESIS_ROBOT)
    driver.laser.position_on(plan.config.robot)  # Refuses a laser that is outside the outline.
    return plan._replace(driver=driver, wiring=wiring)


def plan_deployment(options: Options, say: Callable[[str], object]) -> tuple[Plan, str]:
    """Return the plan, and the robot's namespace."""
    from oa_rl_nodes.driver_link import bumper_topic

    flags: Options = {"episodes": _UNENDING} | options
    own = RobotOptions.parse({name: flags.pop(name, None) for name in RobotOptions.model_fields})
    out, namespace = flags.pop("out", None), "/" + (own.namespace or "")
    if out and not own.learn:
        raise InputError("out: only learning writes a run; add learn:=true")
    plan = _plan_on_driver(flags, is_simulated=False)
    assert plan.driver
    assert plan.policy
    for bumper in plan.driver.bumpers:
        bumper_topic(bumper)
    if plan.config.navigates:
        if own.learn or "episodes" in options:
            raise InputError("a navigator takes neither learn nor episodes on a robot")
        return plan._replace(config=plan.config.with_changes(sim="robot")), namespace
    config = _with_real_goal(plan.config, plan.driver).with_changes(sim="robot")
    if not own.learn:
        return plan._replace(config=config), namespace
    from oa_rl_core.learning.learners import fine_tuning_config
    from oa_rl_core.training.run import prepare_run

    config = fine_tuning_config(config, Path(plan.policy))
    return with_bag(plan._replace(config=config, folder=prepare_run(config, out, say))), namespace


def _simulated_bumper(bumper: Bumper) -> Bumper:
    """If the driver's package is not installed, a Joy's buttons stand in for its type."""
    bumper = bumper.with_changes(topic=bumper.topic.lstrip("/"))
    if importlib.util.find_spec(bumper.type.partition("/")[0]):
        return bumper
    return bumper.with_changes(type="sensor_msgs/msg/Joy", fields=["buttons"], hazards={})


def _simulated(driver: Driver, task: TaskConfig) -> Driver:
    """The preset as the stand-in plays it, with every name inside the rehearsal's namespace."""
    timeout, laser, navigates = driver.command_timeout, driver.laser, task.navigates
    return Driver(
        command=driver.command.with_changes(topic=driver.command.topic.lstrip("/")),
        command_timeout=timeout.with_changes(node=timeout.node and timeout.node.rpartition("/")[2]),
        bumpers=tuple(map(_simulated_bumper, driver.bumpers)),
        joysticks=tuple(name.lstrip("/") for name in driver.joysticks),
        odometry=driver.odometry.lstrip("/"),
        laser=LaserMounting(
            topic=laser.topic.lstrip("/"),
            x=task.robot.laser.x if navigates else None,  # Without tf2_msgs, nothing else says it.
            yaw=laser.yaw * navigates,
            no_return=laser.no_return,
            open_ground=laser.open_ground or not navigates,
            thinnest_obstacle=laser.thinnest_obstacle,
        ),
        camera=CameraMounting(topic=driver.camera.topic.lstrip("/")),
    )


def plan_rehearsal(options: Options) -> Plan:
    plan = _plan_on_driver(dict(options), is_simulated=True)
    assert plan.driver
    if not plan.config.navigates:
        _with_real_goal(plan.config, plan.driver)  # A rehearsal refuses what a deployment would.
    return plan._replace(driver=_simulated(plan.driver, plan.config))


def plan_simulated_robot(options: Options) -> Plan:
    """A navigator's robot in a simulated building, waiting for the user's goals."""
    if unused := [name for name in ("episodes", "speed") if name in options]:
        raise InputError(
            f"{unused[0]}: a navigator runs in real time until it is stopped; leave it out"
        )
    driver = Driver.parse({"command": {"stamped": True}, "command_timeout": {"seconds": 0.5}})
    wiring = _take_wiring(flags := {"world": "office"} | options)
    plan = plan_navigator(flags, driver, is_simulated=True)
    return plan._replace(driver=_simulated(driver, plan.config), wiring=wiring)
