"""Whether a laser sees well enough to drive by."""

import math

from oa_rl_core.errors import InputError
from oa_rl_core.perception.laser import blind_sectors
from oa_rl_core.perception.mounting import Scan

_WIDEST_GAP = math.radians(6)  # 3 cm, just ahead of the bumper.


def thinnest_seen(scan: Scan, distance: float) -> float:
    """The width in metres of the thinnest obstacle that cannot hide between two beams."""
    return abs(scan.angle_increment) * distance


class LaserCheck:
    def __init__(self, open_ground: bool, thinnest_obstacle: float) -> None:
        self._open_ground, self._thinnest_obstacle = open_ground, thinnest_obstacle
        self._sends_infinity = False

    def fault(self, scan: Scan, sight_distance: float, has_returns: bool) -> str | None:
        """`sight_distance` is how far from the laser an obstacle must be seen to stop for it."""
        # A laser that has once marked open space with +inf means something else by 0 and NaN.
        self._sends_infinity = self._sends_infinity or scan.has_infinity_ahead()
        read = scan if self._sends_infinity else scan.with_open_space()
        try:
            blind = blind_sectors(*read)
        except InputError as error:
            return str(error)
        step, thinnest = abs(scan.angle_increment), thinnest_seen(scan, sight_distance)
        if thinnest > self._thinnest_obstacle:
            return (
                f"the laser is too sparse: with beams {math.degrees(step):.2g} degrees apart it "
                f"can miss an obstacle thinner than {thinnest:.3f} m; if there is none, set "
                "laser.thinnest_obstacle above that"
            )
        if blind or read.widest_gap() > max(_WIDEST_GAP, 1.5 * step):
            return "the laser is blind in part of the half-plane ahead"
        if self._open_ground:
            return None
        if not has_returns:
            return "the laser has no return at all; if that is right, set laser.open_ground"
        if not scan.is_valid[scan.is_ahead].any():
            return "the laser has no return ahead; if it is not covered, set laser.open_ground"
        return None
