"""Check each scan that a navigator is given, and tell a new one from a repeated one."""

import functools
import math

import numpy as np

from oa_rl_core.geometry import Pose
from oa_rl_core.perception.mounting import Scan
from oa_rl_core.perception.surroundings import LaserView, beam_directions

_LONGEST_PERIOD = 0.29  # Seconds for which a slow laser's scan may be given again.
_FROZEN_AFTER, _FROZEN_TRAVEL = 0.55, 0.05  # Seconds, and metres or radians.
_WIDEST_BLIND_ANGLE = math.radians(20)
_FEWEST_OPEN_BEAMS = 3

_directions = functools.lru_cache(maxsize=4)(beam_directions)


class ScanReader:
    def __init__(self) -> None:
        self._ranges = np.zeros(0, np.float32)
        self._first_seen, self._fault = (Pose(0.0, 0.0, 0.0), -math.inf), ""
        self._sends_infinity = False

    def read(self, scan: Scan, pose: Pose, now: float) -> tuple[LaserView | None, str]:
        """Return the scan if it is new and sound, and what is wrong with the laser, if anything."""
        ranges = np.array(scan.ranges, np.float32).reshape(-1)
        if ranges.tobytes() != self._ranges.tobytes():
            self._ranges, self._first_seen = ranges, (pose, now)
        elif 0 < (age := now - self._first_seen[1]) < _LONGEST_PERIOD:
            return None, self._fault
        elif age > _FROZEN_AFTER and self._should_have_changed(pose, scan.range_max):
            return None, "the laser is frozen: its scan stays the same while the robot moves"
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
        is_valid, is_ahead = scan.is_valid, scan.is_ahead
        if not (is_valid & is_ahead).any():
            return scan, "the laser is blind: the scan has no valid beam ahead"
        self._sends_infinity = self._sends_infinity or scan.has_infinity_ahead()
        if not self._sends_infinity and not is_valid.all():
            # This driver may give open space as 0 or NaN. A beam that fails, fails alone.
            kernel = np.ones(_FEWEST_OPEN_BEAMS)
            is_amid = np.convolve(~is_valid, kernel, "same") == _FEWEST_OPEN_BEAMS
            if is_amid.any():
                is_open = np.convolve(is_amid, kernel, "same") > 0
                ranges = np.where(is_open, scan.with_open_space().ranges, scan.ranges)
                scan = scan._replace(ranges=ranges)
        if scan.widest_gap() > _WIDEST_BLIND_ANGLE:
            return scan, "the laser is blind in part of the half-plane ahead"
        return scan, ""
