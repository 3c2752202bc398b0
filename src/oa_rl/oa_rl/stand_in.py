"""The stand-in driver's node for the thesis task, over the simulator that a rehearsal asks for."""

from oa_rl.simulators import open_simulator
from oa_rl_nodes.base_node import run_node
from oa_rl_nodes.stand_in_driver import CameraStandIn

if __name__ == "__main__":
    run_node(lambda: CameraStandIn(open_simulator), carries_images=True)
