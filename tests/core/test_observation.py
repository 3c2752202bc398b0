import numpy as np

from oa_rl_core.observation import Layout, Part


def test_a_mirror_reverses_and_negates_only_the_parts_that_ask_for_it():
    layout = Layout(
        Part("speed", 1, 0, 1),
        Part("sectors", 3, 0, 1, mirror_reverses=True),
        Part("leftward", 2, -1, 1, mirror_negates=True),
    )
    columns, signs = layout.mirror()
    assert (np.arange(1, 7)[columns] * signs).tolist() == [1, 4, 3, 2, -5, -6]
    assert layout["sectors"] == slice(1, 4)
    assert layout.bounds()[0].tolist() == [0, 0, 0, 0, -1, -1]
