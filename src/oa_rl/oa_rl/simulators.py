"""Choose the simulator that a run asks for. Run as a module, this is the simulator node."""

import contextlib
from collections.abc import Iterator

from oa_rl_core.config.run import RunConfig
from oa_rl_core.errors import InputError
from oa_rl_core.simulation.interface import Simulator, View
from oa_rl_core.task.embedded import EmbeddedSimulator


def check_simulator(config: RunConfig, view: View) -> None:
    """Refuse now what would fail once started."""
    if config.sim == "robot":
        raise InputError("sim: use embedded or gazebo; only deploy.launch.py drives a robot")
    if config.sim == "gazebo":
        try:
            from oa_rl_gazebo.bindings import find_gazebo
            from oa_rl_gazebo.server import check_window_can_open
        except ModuleNotFoundError:
            raise InputError("sim: build oa_rl_gazebo too, or set sim to embedded") from None
        find_gazebo()
        if view.gui:
            check_window_can_open()
    elif view.gui:
        raise InputError("gui: only Gazebo has a window; set sim to gazebo")


def open_simulator(config: RunConfig, view: View) -> Simulator:
    check_simulator(config, view)
    if config.sim == "embedded":
        return EmbeddedSimulator(config, view.speed, config.seed)
    from oa_rl_gazebo.simulator import GazeboSimulator

    return GazeboSimulator(config, view, seed=config.seed)


@contextlib.contextmanager
def simulator_unless_compiled(config: RunConfig, view: View) -> Iterator[Simulator | None]:
    """Yield None where the compiled steps, which are faster, can stand in for a simulator."""
    if config.sim == "embedded" and not view.speed:
        yield None
        return
    with contextlib.closing(open_simulator(config, view)) as simulator:
        yield simulator


if __name__ == "__main__":
    from oa_rl_nodes.base_node import run_node
    from oa_rl_nodes.simulator import SimulatorNode

    run_node(lambda: SimulatorNode(open_simulator), carries_images=True)
