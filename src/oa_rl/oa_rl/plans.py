"""From options to a checked plan. Everything that can be refused is refused here."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from oa_rl.simulators import check_simulator
from oa_rl_core.config.files import user_path
from oa_rl_core.config.run import RunConfig, load_config
from oa_rl_core.errors import naming
from oa_rl_core.learning.policy import load_policy
from oa_rl_core.runs.folder import RunFolder
from oa_rl_core.simulation.interface import View

Options = dict[str, Any]  # By the names in `options.HELP`. None is unset.


class TrainingPlan(NamedTuple):
    config: RunConfig
    view: View
    folder: RunFolder


class EvaluationPlan(NamedTuple):
    config: RunConfig
    view: View
    policy: Path


def _take_view(flags: Options) -> View:
    given = {name: flags.pop(name, None) for name in View.model_fields}
    return View.parse({name: value for name, value in given.items() if value is not None})


def plan_training(options: Options, default_sim: str, say: Callable[[str], object]) -> TrainingPlan:
    flags = dict(options)
    view, out, file = _take_view(flags), flags.pop("out", None), flags.pop("config", None)
    config = load_config(file, defaults={"sim": default_sim}, **flags)
    check_simulator(config, view)

    from oa_rl_core.training.run import prepare_run

    return TrainingPlan(config, view, prepare_run(config, out, say))


def plan_evaluation(options: Options) -> EvaluationPlan:
    flags = dict(options)
    view, path = _take_view(flags), user_path(flags.pop("policy"))
    policy = load_policy(path)

    from oa_rl_core.training.evaluation import EvaluationJob, evaluation_config

    config = evaluation_config(policy, **flags)
    check_simulator(config, view)
    with naming(path):
        EvaluationJob(config, policy)
    return EvaluationPlan(config, view, path)
