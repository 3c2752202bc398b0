"""The stand-in driver's node, over whichever simulator the rehearsal asks for."""

from oa_rl.simulators import open_simulator
from oa_rl_nodes.base_node import run_node
from oa_rl_nodes.stand_in_driver import StandInDriver

if __name__ == "__main__":
    run_node(lambda: StandInDriver(open_simulator))
