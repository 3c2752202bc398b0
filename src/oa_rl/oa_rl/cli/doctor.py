"""The command that checks a live robot."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer
import yaml
from pydantic import Field

from oa_rl.cli.common import Json, Robot, option, print_result
from oa_rl.deployment import Namespace
from oa_rl.navigator_plans import USUAL_MAX_SPEED
from oa_rl.plans import check_ros_is_installed
from oa_rl_core.config.driver import Driver, load_driver
from oa_rl_core.config.files import DATA, find_description
from oa_rl_core.config.settings import Settings
from oa_rl_core.config.task import TaskConfig

_SECONDS_TO_DISCOVER = 10  # At most. A node that is missed at first announces itself again later.


class _Listening(Settings):
    seconds: float = Field(3.0, ge=1, le=600)
    namespace: Namespace = None
    use_sim_time: bool = False


def _listen(task: TaskConfig, driver: Driver, how: _Listening) -> dict[str, Any]:
    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.signals import SignalHandlerOptions

    from oa_rl_nodes.doctor import Doctor
    from oa_rl_nodes.middleware import configure_middleware

    rules = "-r", f"__ns:=/{how.namespace or ''}", "-p", f"use_sim_time:={how.use_sim_time}".lower()
    configure_middleware(carries_images=True)
    rclpy.init(args=["--ros-args", *rules], signal_handler_options=SignalHandlerOptions.NO)
    executor = SingleThreadedExecutor()

    def spin_for(seconds: float) -> None:
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            executor.spin_once(0.05)

    try:
        executor.add_node(node := Doctor(task, driver))
        for _ in range(_SECONDS_TO_DISCOVER):
            has_found_sensors = node.has_found_sensors()
            spin_for(1.0)  # For the others too.
            if has_found_sensors:
                break
        node.begin()
        spin_for(how.seconds)
        return node.findings()
    finally:
        executor.shutdown()
        rclpy.shutdown()


def _fitting_preset(given: Driver, file: Path, changes: dict[str, Any]) -> dict[str, Any]:
    """A user's own is given whole: saved over that file, it could not extend it."""
    if file.is_relative_to(DATA):
        return {"extends": file.stem} | changes
    values = given.model_dump()
    for key, change in changes.items():
        values[key] = values[key] | change if isinstance(change, dict) else change
    return Driver.parse(values).model_dump(mode="json", exclude_defaults=True)


def _describe_topic(heard: dict[str, Any]) -> str:
    facts = [
        f"{heard['rate']:g} Hz" if heard["rate"] else f"{heard['messages']} messages",
        "" if heard["age"] is None else f"{1000 * heard['age']:.0f} ms old",
        heard["frames"] and f"in {' -> '.join(heard['frames'])}",
        heard["encoding"],
    ]
    return f"{heard['topic']}: {', '.join(filter(None, facts))}"


def _describe(found: dict[str, Any]) -> Iterator[str]:
    yield from map(_describe_topic, found["topics"])
    laser = found["laser"]
    if laser:
        nothing = "every beam met something, so its value for open space is unknown"
        if laser["no_return"]:
            nothing = f"no return is {laser['no_return']}"
        yield (
            "Laser: {beams} beams over {sweep_degrees:g}° from {first_beam_degrees:g}°, "
            "{range[0]:g} to {range[1]:g} m".format(**laser)
            + f"; {nothing}"
        )
    if "mounting" in laser:
        yield "Mounting: x {x:g} m, y {y:g} m, turned {yaw:g}°, from {from}".format(
            **laser["mounting"]
        )
    place = "localised" if found["is_localised"] else "not localised"
    yield f"Map: {'published' if found['has_map'] else 'none'}; the robot is {place}"
    yield f"Keep-out mask: {'published' if found['has_keep_out'] else 'none'}"
    if found["needs_watchdog"]:
        yield "The driver has no command time-out, so the watchdog belongs on the robot's computer"
    yield ""
    yield "A start would be refused:" if found["blockers"] else "Nothing would block a start."
    yield from (f"- {blocker}" for blocker in found["blockers"])
    if not found["changes"]:
        if any(heard["messages"] for heard in found["topics"]):
            yield "\nThe preset fits the topics that were found."
        else:
            yield "\nNo robot was heard. Start its drivers; check --namespace and ROS_DOMAIN_ID."
        return
    yield "\n# A preset that fits. Save it as a YAML file, and give that as the driver."
    if "extends" not in found["preset"]:
        yield f"# It can replace your file, from which it differs in: {', '.join(found['changes'])}"
    yield yaml.safe_dump(found["preset"], sort_keys=False, allow_unicode=True).rstrip()


def doctor(
    driver: Annotated[str, option("driver", "NAME|FILE")],
    robot: Robot = None,
    namespace: Annotated[str | None, option("namespace", "NAME")] = None,
    seconds: Annotated[
        str | None, typer.Option(metavar="N", help="How many seconds to listen for. Default: 3.")
    ] = None,
    use_sim_time: Annotated[bool, option("use_sim_time", "")] = False,
    as_json: Json = False,
) -> None:
    how = _Listening.parse(
        {"seconds": seconds, "namespace": namespace, "use_sim_time": use_sim_time}
    )
    preset, file = load_driver(driver), find_description(driver, "drivers")
    limit = {"max_speed": USUAL_MAX_SPEED}
    task = TaskConfig.parse(
        {"task": "navigate", "robot": robot or preset.robot, "navigation": limit}
    )
    check_ros_is_installed()
    found = _listen(task, preset, how)
    found["preset"] = _fitting_preset(preset, file, found["changes"])
    print_result(found, _describe(found), as_json)
    if found["blockers"]:
        raise typer.Exit(1)
