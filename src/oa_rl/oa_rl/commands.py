"""What `oa-rl train`, `resume`, `eval` and `show` do."""

import contextlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from oa_rl.graph import simulation_graph
from oa_rl.plans import (
    Options,
    Plan,
    check_ros_is_installed,
    plan_evaluation,
    plan_resuming,
    plan_training,
)
from oa_rl.processes import run_graph
from oa_rl.simulators import open_simulator
from oa_rl_core.config.files import user_path
from oa_rl_core.errors import InputError, RunError
from oa_rl_core.files import write_atomically
from oa_rl_core.learning.policy import load_policy
from oa_rl_core.runs.measures import summarise
from oa_rl_core.runs.progress import show_progress, to_stderr
from oa_rl_core.signals import interrupt_once

if TYPE_CHECKING:
    from oa_rl_core.training.job import Job


def _play(plan: Plan, build_job: Callable[[], "Job"]) -> dict[str, Any]:
    from oa_rl_core.training.job import play

    with contextlib.ExitStack() as stack:
        simulator = None
        if plan.config.sim != "embedded" or plan.view.speed:
            simulator = open_simulator(plan.config, plan.view)
            stack.callback(simulator.close)
        play(job := build_job(), simulator)
    return job.result()


def train(options: Options, through_ros: bool) -> dict[str, Any]:
    return _learn(options, through_ros, lambda: plan_training(options, "embedded", to_stderr))


def resume(options: Options, through_ros: bool, say: Callable[[str], object]) -> dict[str, Any]:
    return _learn(options, through_ros, lambda: plan_resuming(options, to_stderr, say))


def _learn(options: Options, through_ros: bool, make_plan: Callable[[], Plan]) -> dict[str, Any]:
    through_ros = through_ros or bool(options.get("rviz") or options.get("record"))
    if through_ros:
        check_ros_is_installed()
    with interrupt_once():
        plan = make_plan()
        from oa_rl_core.training.recording import TrainingJob
        from oa_rl_core.training.run import stopping

        folder = plan.folder
        assert folder
        with stopping(folder, to_stderr):
            if not through_ros:
                return _play(plan, lambda: TrainingJob(folder, show_progress()))
            run_graph(simulation_graph(plan, prints_result=False))
    result = summarise(folder) if folder.report.exists() else {"episodes": 0}
    if result["episodes"] < plan.config.episodes:
        raise RunError(f"control_agent was stopped after {result['episodes']} episodes")
    return result


def evaluate(options: Options) -> dict[str, Any]:
    with interrupt_once():
        plan = plan_evaluation(options)
        from oa_rl_core.training.job import EvaluationJob

        return _play(
            plan,
            lambda: EvaluationJob(plan.config, load_policy(options["policy"]), show_progress()),
        )


def show(options: Options) -> str:
    from oa_rl_core.reports.animation import animate

    flags = dict(options)
    out = flags.pop("out")
    plan = plan_evaluation(flags)
    assert plan.policy
    given = user_path(options["policy"])  # A shipped policy's goes in the working folder.
    beside = given / "animation.gif" if given.is_dir() else given.with_suffix(".gif")
    target = user_path(out) if out else beside
    if target.suffix.lower() != ".gif":
        raise InputError(f"out: give a file that ends in .gif; got {out!r}")
    write_atomically(target, animate(plan.config, load_policy(plan.policy)))
    return f"Animation: {target}"
