"""From a laser scan and a camera image to the state that an agent sees."""

from oa_rl_core.perception.goal import NOT_SEEN, count_goal_pixels, goal_strip
from oa_rl_core.perception.laser import sector_ranges
from oa_rl_core.perception.mounting import Scan
from oa_rl_core.perception.state import fill_state

__all__ = ["NOT_SEEN", "Scan", "count_goal_pixels", "fill_state", "goal_strip", "sector_ranges"]
