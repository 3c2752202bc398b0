"""Check each scan that a navigator is given, and tell a new one from a repeated one."""

import functools
import math

import numpy as np

from oa_rl_core.arrays import Singles
from oa_rl_core.geometry import Pose
from oa_rl_core.jit import compiled
from oa_rl_core.perception.mounting import Scan
from oa_rl_core.perception.surroundings import LaserView, beam_directions

_LONGEST_PERIOD = 0.29  # Seconds for which a slow laser's scan may be given again.
_FROZEN_AFTER, _FROZEN_TRAVEL = 0.55, 0.05  # Seconds, and metres or radians.
_WIDEST_BLIND_ANGLE, _MOST_BLIND_BEAMS = math.radians(6), 3  # Either is allowed.
_FEWEST_OPEN_BEAMS = 3
_FROZEN = "the laser is frozen: its scan stays the same while the robot moves"
_BLIND = "the laser is blind in part of the half-plane ahead"

_directions = functools.lru_cache(maxsize=4)(beam_directions)


class ScanReader:
    def __init__(self, invalid_is_open: bool) -> None:
        self._invalid_is_open = invalid_is_open
        self._ranges = np.zeros(0, np.float32)
        self._first_seen, self._fault = (Pose(0.0, 0.0, 0.0), -math.inf), ""

    def read(self, scan: Scan, pose: Pose, now: float) -> tuple[LaserView | None, str]:
        """Return the scan if it is new and sound, and what is wrong with the laser, if anything."""
        ranges = np.array(scan.ranges, np.float32).reshape(-1)
        if ranges.tobytes() != self._ranges.tobytes():
            self._ranges, self._first_seen = ranges, (pose, now)
        elif 0 < (age := now - self._first_seen[1]) < _LONGEST_PERIOD:
            return None, self._fault
        elif self._should_have_changed(pose, scan.range_max):
            return None, _FROZEN if age > _FROZEN_AFTER else self._fault
        scan, self._fault = self._cleaned(Scan(ranges, *map(float, scan[1:])))
        if self._fault:
            return None, self._fault
        directions = _directions(len(ranges), scan.angle_min, scan.angle_increment)
        return LaserView(scan.ranges, directions, *scan[1:]), ""

    def _should_have_changed(self, pose: Pose, range_max: float) -> bool:
        has_moved = np.abs(np.subtract(pose, self._first_seen[0])).max() > _FROZEN_TRAVEL
        return bool(has_moved and ((self._ranges > 0) & (self._ranges < range_max)).any())

    def _cleaned(self, scan: Scan) -> tuple[Scan, str]:
        has_angles = math.isfinite(scan.angle_min + scan.angle_increment) and scan.angle_increment
        if not (has_angles and 0 <= scan.range_min < scan.range_max):
            return scan, "the scan's angles or range limits are not valid"
        if (gap := scan.widest_gap()) >= math.pi:
            return scan, "the laser is blind: the scan has no valid beam ahead"
        if _is_in_smaller_units(scan.ranges, scan.range_max):
            return scan, "every return lies past range_max; give the ranges in metres"
        if self._invalid_is_open:
            gap = (scan := _with_open_space_ahead(scan)).widest_gap()
        allowed = max(_WIDEST_BLIND_ANGLE, (_MOST_BLIND_BEAMS + 1.5) * abs(scan.angle_increment))
        if gap <= allowed:
            return scan, ""
        advice = "" if self._invalid_is_open else "; if 0 or NaN is open space, set invalid_is_open"
        return scan, _BLIND + advice


@compiled
def _is_in_smaller_units(ranges: Singles, range_max: float) -> bool:
    """A driver's code for no echo may also lie past its range, but is always the same."""
    least, most = math.inf, 0.0
    for reading in ranges:
        if 0 < reading <= range_max:
            return False
        if 0 < reading < math.inf:
            least, most = min(least, reading), max(most, reading)
    return most - least > range_max


def _with_open_space_ahead(scan: Scan) -> Scan:
    """A beam that fails, fails alone. Those behind may be masked, so they prove nothing."""
    kernel = np.ones(_FEWEST_OPEN_BEAMS)
    is_amid = np.convolve(~scan.is_valid, kernel, "same") == _FEWEST_OPEN_BEAMS
    is_open = (np.convolve(is_amid, kernel, "same") > 0) & scan.is_ahead
    return scan._replace(ranges=np.where(is_open, scan.with_open_space().ranges, scan.ranges))
