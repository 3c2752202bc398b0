"""The ROS graphs, described once for the launch files and for `oa-rl`."""

import contextlib
import shutil
import sys
import tempfile
import uuid
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from oa_rl.plans import Plan
from oa_rl_core.config.files import DATA
from oa_rl_core.files import write_atomically

AGENT = "control_agent"
PATIENCE = 120.0  # Seconds without a message, after which the agent gives a simulation up.
SECONDS_TO_STOP = 30  # How long a node may take to stop; the agent still writes its report.
RVIZ_CONFIGS = {"thesis": DATA / "rviz/oa_rl.rviz", "navigate": DATA / "rviz/navigate.rviz"}


class NodeSpec(NamedTuple):
    name: str
    command: list[str]
    parameters_file: Path
    remappings: dict[str, str]
    is_optional: bool = False  # The run goes on without it.


class Graph:
    """The run is over when the leader's process ends; any other ending first is a failure."""

    def __init__(
        self, plan: Plan, namespace: str | None = None, folder: Path | None = None
    ) -> None:
        """The nodes' files last until `close`, unless they are given a `folder`."""
        # A namespace of its own keeps a simulation from any robot, and from other simulations.
        self.namespace = namespace or f"/oa_rl/sim_{uuid.uuid4().hex[:12]}"
        self.leader = AGENT
        self.nodes: list[NodeSpec] = []
        self._scratch = contextlib.ExitStack()
        self._folder = folder or Path(
            self._scratch.enter_context(tempfile.TemporaryDirectory(prefix="oa_rl_"))
        )
        self._remappings: dict[str, str] = {}
        folder_config = plan.folder.config if plan.folder else None
        config = folder_config or self.file("config.yaml", plan.config.to_yaml())
        self._common: dict[str, Any] = {"config": config}
        self._task, self._clock = plan.config.task, {"use_sim_time": plan.wiring.use_sim_time}
        self._map_frame = plan.driver.map_frame if plan.driver and plan.config.navigates else "map"
        if driver := plan.driver:
            text = yaml.safe_dump(driver.model_dump(mode="json"))
            self._common["driver"] = self.file("driver.yaml", text)
            theirs = driver.laser.topic, driver.camera.topic, driver.odometry
            self._remappings = dict(zip(("scan", "image", "odom"), theirs, strict=True))
        else:
            self._common["lockstep"] = True

    def add(self, name: str, module: str = "", is_optional: bool = False, **own: Any) -> None:
        # -P: a file in the working folder must not be able to shadow a module.
        command = [sys.executable, "-P", "-m", module or f"oa_rl_nodes.{name}"]
        parameters = self._parameters(name, self._common | self._clock | own)
        self.nodes.append(NodeSpec(name, command, parameters, self._remappings, is_optional))

    def add_rviz(self) -> None:
        command = [shutil.which("rviz2") or "rviz2", "-d", str(RVIZ_CONFIGS[self._task])]
        command += ["-f", self._map_frame]
        tree = {"/tf": "view/tf", "/tf_static": "view/tf_static"}
        parameters = self._parameters("rviz", self._clock)
        self.nodes.append(NodeSpec("rviz", command, parameters, self._remappings | tree, True))

    def file(self, name: str, text: str) -> Path:
        write_atomically(path := self._folder / name, text.encode())
        return path

    def close(self) -> None:
        self._scratch.close()

    def _parameters(self, node: str, values: dict[str, Any]) -> Path:
        plain = {k: str(v.absolute()) if isinstance(v, Path) else v for k, v in values.items()}
        text = yaml.safe_dump({"/**": {"ros__parameters": plain}}, allow_unicode=True)
        return self.file(f"{node}.parameters.yaml", text)


def _job(plan: Plan) -> dict[str, Any]:
    return {"run": plan.folder.path} if plan.folder else {"policy": plan.policy}


def _add_observers(graph: Graph, plan: Plan, **common: Any) -> Graph:
    if plan.view.rviz or plan.bag:
        graph.add("visualiser", is_optional=True, **common)
    if plan.bag:
        graph.add("recorder", bag=plan.bag, **common)
    if plan.view.rviz:
        graph.add("tf_broadcaster", is_optional=True, **common)
        graph.add_rviz()
    return graph


def simulation_graph(plan: Plan, prints_result: bool = True, folder: Path | None = None) -> Graph:
    graph, view, period = Graph(plan, folder=folder), plan.view, plan.config.rules.decision_period
    patience = PATIENCE + view.seconds_for(2 * period)
    # The others wait longer, so that the agent names a stall; but they never wait for ever.
    longer: dict[str, Any] = {"patience": 2 * patience}
    from_episode: dict[str, Any] = longer | {"first_episode": plan.played}
    graph.add("simulator", "oa_rl.simulators", gui=view.gui, speed=view.speed, **from_episode)
    graph.add("laser_downsampler", **longer)
    if not plan.config.perception.uses_odometry:  # Or else the supervisor gives the strips.
        graph.add("goal_detector", **longer)
    # The simulator and the recorder: a bag should begin with the first decision.
    graph.add("episode_supervisor", listeners=2 if plan.bag else 0, **from_episode)
    graph.add(AGENT, patience=patience, prints_result=prints_result, **_job(plan))
    return _add_observers(graph, plan, **longer)


def robot_graph(
    plan: Plan, namespace: str | None, prints_result: bool = True, folder: Path | None = None
) -> Graph:
    graph = Graph(plan, namespace, folder)
    assert plan.driver
    if plan.config.navigates:
        own = {
            "keepout": plan.wiring.keepout or "",
            "progress_timeout": plan.wiring.progress_timeout,
        }
        graph.add("safety_gate", "oa_rl_nodes.navigator_gate")
        graph.add(AGENT, "oa_rl_nodes.navigator_agent", False, **own, **_job(plan))
    else:
        for name in ("safety_gate", "laser_downsampler", "goal_detector", "robot_supervisor"):
            graph.add(name)
        graph.add(AGENT, prints_result=prints_result, **_job(plan))
    if plan.driver.needs_watchdog and plan.wiring.watchdog:
        graph.add("watchdog")
    return _add_observers(graph, plan)


def rehearsal_graph(plan: Plan, results: Path | None, folder: Path | None = None) -> Graph:
    """Build the robot's graph on a simulator. With `results`, a node acts as the operator."""
    assert plan.driver
    # The agent has episodes to spare, so that the operator decides when the rehearsal is over.
    endless = plan._replace(config=plan.config.with_changes(episodes=10**6))
    graph = robot_graph(endless, namespace=None, prints_result=False, folder=folder)
    name = plan.driver.command_timeout.node or "stand_in_driver"
    module = "oa_rl.navigation_stand_in" if plan.config.navigates else "oa_rl.stand_in"
    graph.add(name, module, gui=plan.view.gui)
    if results:
        config = graph.file("rehearsal.yaml", plan.config.to_yaml())
        graph.add("rehearser", results=results, config=config)
        graph.leader = "rehearser"
    return graph
