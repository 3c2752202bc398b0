import math

import numpy as np
import pytest
from scipy.sparse import csgraph, lil_array

from oa_rl_core.planning.distance_field import EVERYWHERE, MOVES, build_field, search
from oa_rl_core.planning.occupancy import block_rim
from oa_rl_core.planning.route import CELL, follow_route, route_map_of


def field_over(costs):
    gaps = np.ones(costs.shape)
    block_rim(gaps)
    costs = np.where(gaps > 0, costs, np.inf).astype(np.float32)
    return build_field(0.0, 0.0, CELL, costs.shape[1], costs.ravel())


@pytest.mark.parametrize("seed", range(3))
def test_the_search_agrees_with_scipy_and_a_star_with_it(seed):
    rng = np.random.default_rng(seed)
    field = field_over(np.where(rng.random((30, 30)) < 0.2, np.inf, rng.uniform(1, 4, (30, 30))))
    target, goal = 25 * 30 + 24, (0.5, 0.6)
    field.costs[target] = 1
    assert search(field, goal, EVERYWHERE)
    found, graph = field.distances.copy(), lil_array((901, 901))
    for cell in np.flatnonzero(np.isfinite(field.costs)):
        if (aside := math.dist(CELL * np.array(divmod(cell, 30))[::-1], goal)) <= 0.15:
            graph[900, cell] = aside + 1e-12
        for rows, columns in MOVES:
            other = cell + 30 * rows + columns
            graph[cell, other] = CELL * math.hypot(rows, columns) * field.costs[other]
    np.testing.assert_allclose(found, csgraph.dijkstra(graph, indices=900)[:900], atol=1e-4)
    search(field, goal, (2.4, 2.5))
    assert field.distances[target] == pytest.approx(found[target])


@pytest.mark.parametrize("bearing", np.radians(range(0, 91, 9)))
def test_a_route_across_open_floor_is_within_three_percent_of_straight(bearing):
    field, goal = field_over(np.ones((80, 80))), (1.0, 1.0)
    search(field, goal, EVERYWHERE)
    x, y, points = 1 + 6 * math.cos(bearing), 1 + 6 * math.sin(bearing), np.zeros((2, 2))
    length = follow_route(route_map_of(field, goal), x, y, np.array([1.0, 9]), points, math.inf)
    assert 6 - 1e-9 <= length < 6.18
    assert math.dist(points[0], (x, y)) == pytest.approx(1, abs=0.03)
    assert points[1] == pytest.approx(goal)
