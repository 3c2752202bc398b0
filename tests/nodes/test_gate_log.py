from types import SimpleNamespace

import pytest

from oa_rl_core.safety.latch import Stop

pytestmark = pytest.mark.ros


def test_whole_reasons_are_logged_but_not_again_for_a_new_figure():
    from oa_rl_nodes.gate_node import GateNode

    log, stale = [], "scan is stale: {} s old, over 0.3 s".format
    node = SimpleNamespace(now=float, say=log.append, readiness=lambda: "ready", _logged=[])
    for causes in ([stale(1)], [stale(2)], [stale(3), "emergency stop"], [], []):
        node.gate = SimpleNamespace(objections=lambda _, causes=causes: list(map(Stop, causes)))
        GateNode.log_readiness(node)
    assert log == [f"not ready: {stale(1)}", f"not ready: {stale(3)}; emergency stop", "ready"]
