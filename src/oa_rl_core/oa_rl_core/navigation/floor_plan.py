"""What a navigator is told of its surroundings beforehand: a map, and where it must keep out."""

from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Doubles
from oa_rl_core.config.world import World
from oa_rl_core.planning.cell_map import CellMap
from oa_rl_core.planning.occupancy import Occupancy, build_occupancy
from oa_rl_core.planning.route import CostRule
from oa_rl_core.worlds.clearance_grid import extent
from oa_rl_core.worlds.route_pool import mapped_gaps


class FloorPlan(NamedTuple):
    map: World | CellMap | None = None
    # The same map with its unknown cells free, for a goal to which the known ones do not lead.
    open_map: CellMap | None = None
    keep_out: CellMap | None = None

    def corners(self) -> list[Doubles]:
        if isinstance(self.map, World):
            return [extent(self.map)]
        return [self.map.corners()] if self.map else []

    def build_grid(self, rule: CostRule, corners: Doubles, explores: bool) -> Occupancy:
        chosen = self.open_map if explores else self.map
        world = chosen if isinstance(chosen, World) else None
        mapped = mapped_gaps(world, rule, *map(tuple, corners.tolist()))
        gaps = mapped.gaps.reshape(-1, mapped.columns)
        for cells in (chosen, self.keep_out):
            if isinstance(cells, CellMap):
                gaps = np.minimum(gaps, cells.gaps_on(mapped.x, mapped.y, gaps.shape))
        return build_occupancy(mapped.x, mapped.y, rule, gaps)
