"""The ROS graph of a simulated run, described once for the launch files and for `--ros`."""

import importlib.util
import tempfile
import uuid
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from oa_rl.plans import EvaluationPlan, TrainingPlan
from oa_rl_core.errors import InputError

AGENT = "control_agent"
PATIENCE = 120.0  # Seconds without a message, after which the agent gives a run up.
SECONDS_TO_STOP = 30  # For a node that has been asked to; the agent still writes its report.

_MODULES = {
    "simulator": "oa_rl.simulators",
    "laser_downsampler": "oa_rl_nodes.laser_downsampler",
    "goal_detector": "oa_rl_nodes.goal_detector",
    "episode_supervisor": "oa_rl_nodes.episode_supervisor",
    AGENT: "oa_rl_nodes.control_agent",
}


class NodeSpec(NamedTuple):
    name: str
    python_arguments: list[str]
    parameters_file: Path


def check_ros_is_installed() -> None:
    if not importlib.util.find_spec("rclpy"):
        raise InputError("ros: rclpy is not installed; source ROS 2, or `pip install '.[ros]'`")


class Graph:
    """The run is over when the agent's process ends; any other ending first is a failure."""

    def __init__(self, plan: TrainingPlan | EvaluationPlan, prints_result: bool = True) -> None:
        # A namespace of its own keeps a simulation from any robot, and from other simulations.
        self.namespace = f"/oa_rl/sim_{uuid.uuid4().hex[:12]}"
        self._scratch = tempfile.TemporaryDirectory(prefix="oa_rl_")
        config, view = plan.config, plan.view
        if isinstance(plan, TrainingPlan):
            config_file, job = plan.folder.config, {"run": plan.folder.path}
        else:
            config_file = self._write("config.yaml", config.to_yaml())
            job = {"policy": plan.policy, "config": config_file}
        perception = config.perception.model_dump(mode="json")
        laser = {name: perception.pop(name) for name in ("sectors", "max_range")}
        patience = PATIENCE + (2 * config.rules.decision_period / view.speed if view.speed else 0)
        parameters: dict[str, dict[str, Any]] = {
            "simulator": {"config": config_file, **view.model_dump()},
            "laser_downsampler": laser,
            "goal_detector": perception,
            "episode_supervisor": {"config": config_file},
            AGENT: {**job, "patience": patience, "prints_result": prints_result},
        }
        # The others wait longer, so that the agent names a stall; but they never wait for ever.
        common = {"lockstep": True, "patience": 2 * patience}
        self.nodes = [self._node(name, common | own) for name, own in parameters.items()]

    def close(self) -> None:
        self._scratch.cleanup()

    def _node(self, name: str, parameters: dict[str, Any]) -> NodeSpec:
        plain = {k: str(v.absolute()) if isinstance(v, Path) else v for k, v in parameters.items()}
        text = yaml.safe_dump({"/**": {"ros__parameters": plain}}, allow_unicode=True)
        # -P: a file in the working folder must not be able to shadow a module.
        return NodeSpec(name, ["-P", "-m", _MODULES[name]], self._write(f"{name}.yaml", text))

    def _write(self, name: str, text: str) -> Path:
        path = Path(self._scratch.name, name)
        path.write_text(text, encoding="utf-8")
        return path
