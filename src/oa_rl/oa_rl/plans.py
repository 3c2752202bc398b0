"""From options to a checked plan. Everything that can be refused is refused here."""

import importlib.util
import itertools
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from oa_rl.simulators import check_simulator
from oa_rl.tensorboard_option import take_tensorboard
from oa_rl_core.config.driver import Driver
from oa_rl_core.config.run import RunConfig, load_config
from oa_rl_core.config.settings import Settings
from oa_rl_core.errors import InputError, naming
from oa_rl_core.learning.policy import find_policy, load_policy
from oa_rl_core.runs.folder import RunFolder, new_folder_name
from oa_rl_core.runs.progress import to_stderr
from oa_rl_core.simulation.interface import View, has_display
from oa_rl_core.worlds.checks import check_world

Options = dict[str, Any]  # By the names in `options.HELP`. None is unset.


class Wiring(Settings):
    """How the nodes fit in with a robot's other software."""

    use_sim_time: bool = False
    watchdog: bool = True  # False if it runs on the robot's own computer.
    keepout: Path | None = None
    progress_timeout: float = Field(30.0, ge=1, le=1e6)


class Plan(NamedTuple):
    """A job to train in `folder` or to follow `policy`. With a `driver`, it runs on a robot."""

    config: RunConfig
    view: View
    folder: RunFolder | None = None
    policy: Path | str | None = None  # A file, or the name of a classical planner.
    driver: Driver | None = None
    bag: Path | None = None
    played: int = 0  # Episodes before a resume.
    wiring: Wiring = Wiring()


def check_ros_is_installed() -> None:
    if not importlib.util.find_spec("rclpy"):
        raise InputError("ros: rclpy is not installed; source ROS 2, or `pip install '.[ros]'`")


def _has_rviz() -> bool:
    return bool(shutil.which("rviz2") and importlib.util.find_spec("tf2_msgs"))


def can_open_rviz() -> bool:
    return _has_rviz() and has_display()


def take_view(flags: Options) -> View:
    given = {name: flags.pop(name, None) for name in View.model_fields}
    view = View.parse(given)
    if view.rviz and not _has_rviz():
        raise InputError("rviz: rviz2 is not installed; source a ROS 2 that has it")
    if view.rviz and not has_display():
        raise InputError("rviz: there is no display (DISPLAY is not set); turn rviz off")
    return view


def with_bag(plan: Plan) -> Plan:
    if not plan.view.record:
        return plan
    if plan.folder:
        later = (plan.folder.path / f"bag_{number}" for number in itertools.count(2))
        bags = itertools.chain([plan.folder.bag], later)
        return plan._replace(bag=next(bag for bag in bags if not bag.exists()))
    return plan._replace(bag=new_folder_name("bag"))


def _check_can_train(config: RunConfig, view: View, through_ros: bool) -> None:
    if config.navigates and (through_ros or view != View() or config.sim != "embedded"):
        raise InputError(
            "task: a navigator trains as a batch on the embedded simulator; "
            "run oa-rl train without sim, speed, gui, rviz, record or ros"
        )
    check_simulator(config, view)


def plan_training(
    options: Options, default_sim: str, say: Callable[[str], object], through_ros: bool = True
) -> Plan:
    flags = dict(options)
    view, out, file = take_view(flags), flags.pop("out", None), flags.pop("config", None)
    logs_curves = take_tensorboard(flags)
    config = load_config(file, defaults={"sim": default_sim}, **flags)
    _check_can_train(config, view, through_ros)
    for remark in check_world(config, flags.get("world")):
        say(remark)

    from oa_rl_core.training.run import prepare_run

    folder = prepare_run(config, out, say)
    if logs_curves:
        folder.tensorboard.mkdir()
    return with_bag(Plan(config, view, folder=folder))


def plan_resuming(
    options: Options,
    say: Callable[[str], object],
    announce: Callable[[str], object],
    through_ros: bool = True,
) -> Plan:
    flags = {name: value for name, value in options.items() if value is not None}
    view, folder = take_view(flags), RunFolder(flags.pop("resume"))
    logs_curves = take_tensorboard(flags)
    if flags:
        raise InputError(f"{next(iter(flags))}: a resumed run keeps its own settings; leave it out")
    config = folder.read_config()
    _check_can_train(config, view, through_ros)
    from oa_rl_core.training.run import prepare_to_resume

    played, source_played = prepare_to_resume(folder, say)
    if logs_curves:
        folder.tensorboard.mkdir(exist_ok=True)
    announce(f"resumed at episode {played}")
    return with_bag(Plan(config, view, folder=folder, played=played + source_played))


def plan_evaluation(options: Options, is_simulated: bool = True) -> Plan:
    """A physical robot never meets the policy's world, so only a simulation checks it."""
    flags = dict(options)
    if not flags.get("policy"):
        raise InputError("policy: give policy:=FILE, or a run's folder")
    view, path = take_view(flags), find_policy(flags.pop("policy"))
    policy = load_policy(path)
    if policy.task.navigates:
        raise InputError(f"{path}: it is a navigator, and this command is for the thesis task")

    from oa_rl_core.learning.learners import evaluation_config
    from oa_rl_core.training.job import EvaluationJob

    config = evaluation_config(policy, **flags)
    check_simulator(config, view)
    for remark in check_world(config, flags.get("world")) if is_simulated else []:
        to_stderr(remark)
    with naming(path):
        EvaluationJob(config, policy)
    return with_bag(Plan(config, view, policy=path))
