"""The stand-in driver's node for a navigator, over the simulator that is asked for."""

from oa_rl.simulators import open_simulator
from oa_rl_nodes.base_node import run_node
from oa_rl_nodes.navigation_stand_in import NavigationStandIn

if __name__ == "__main__":
    run_node(lambda: NavigationStandIn(open_simulator))
