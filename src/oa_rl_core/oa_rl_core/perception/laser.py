"""Reduce a scan to the nearest obstacle in each sector of the half-plane ahead."""

import functools
import math
from typing import Any

import numpy as np
from numba.extending import register_jitable
from numpy.typing import ArrayLike

from oa_rl_core.arrays import Integers, Singles
from oa_rl_core.errors import InputError
from oa_rl_core.jit import compiled

OUTSIDE = -1
_EDGE_TOLERANCE = 1e-4  # Radians: keeps the beams at 90 degrees, whichever way they were rounded.


@functools.lru_cache(maxsize=16)
def beam_sectors(beams: int, angle_min: float, angle_increment: float, sectors: int) -> Integers:
    """Each beam's sector, counted from the left, or OUTSIDE."""
    if not (math.isfinite(angle_min) and math.isfinite(angle_increment)):
        raise InputError(f"a scan's angles must be finite; got {angle_min} and {angle_increment}")
    # Single precision, as in a LaserScan, so that a message and a direct call agree.
    first, step = float(np.float32(angle_min)), float(np.float32(angle_increment))
    bearings = (first + step * np.arange(beams) + math.pi) % math.tau - math.pi
    from_left = np.floor((math.pi / 2 - bearings) / math.pi * sectors).astype(np.int64)
    is_ahead = np.abs(bearings) <= math.pi / 2 + _EDGE_TOLERANCE
    return np.where(is_ahead, from_left.clip(0, sectors - 1), OUTSIDE)


@register_jitable  # type: ignore[untyped-decorator]
def is_valid_reading(reading: Any, range_min: Any) -> Any:
    """Test one range or an array. NaN and 0 are invalid; -inf means too close (REP 117)."""
    return ((reading > 0) & (reading >= range_min)) | (reading == -math.inf)


@compiled
def reduce_scan(
    ranges: Singles,
    sector_of: Integers,
    limits: tuple[np.float32, np.float32],
    nearest: Singles,
    valid_minus_invalid: Integers,
) -> None:
    """Lower `nearest` to each sector's returns, and add valid minus invalid beams to its lead."""
    range_min, range_max = limits
    for beam, sector in enumerate(sector_of):
        if sector == OUTSIDE:
            continue
        reading = ranges[beam]
        too_close, is_valid = reading == -math.inf, is_valid_reading(reading, range_min)
        valid_minus_invalid[sector] += 1 if is_valid else -1
        if is_valid and reading <= range_max:
            nearest[sector] = min(nearest[sector], range_min if too_close else reading)


def _tally(
    ranges: ArrayLike,
    angle_min: float,
    angle_increment: float,
    range_min: float,
    range_max: float,
    sectors: int,
) -> tuple[Singles, Integers]:
    readings = np.ascontiguousarray(ranges, np.float32).reshape(-1)
    if not range_min < range_max:
        raise InputError(f"a scan's range_min {range_min} must be below its range_max {range_max}")
    sector_of = beam_sectors(len(readings), angle_min, angle_increment, sectors)
    nearest = np.full(sectors, np.inf, np.float32)
    valid_minus_invalid = np.zeros(sectors, np.int64)
    limits = np.float32(max(range_min, 0)), np.float32(range_max)
    reduce_scan(readings, sector_of, limits, nearest, valid_minus_invalid)
    return nearest, valid_minus_invalid


def blind_sectors(
    ranges: ArrayLike, angle_min: float, angle_increment: float, range_min: float, range_max: float
) -> int:
    """Count the sectors, of 11, in which at most half of the beams are valid."""
    _, valid_minus_invalid = _tally(ranges, angle_min, angle_increment, range_min, range_max, 11)
    return int((valid_minus_invalid <= 0).sum())


def sector_ranges(
    ranges: ArrayLike,
    angle_min: float,
    angle_increment: float,
    range_min: float,
    range_max: float,
    *,
    sectors: int = 11,
    max_range: float = 8.0,
) -> Singles:
    """Return each sector's nearest reading in metres, leftmost first, clipped to `max_range`.

    The first five arguments are a LaserScan's fields. A reading above `range_max` is no return,
    and -inf is an obstacle at `range_min` (REP 117). NaN, zero and other readings below
    `range_min` are invalid and ignored, but a sector without a return is free only if most of its
    beams are valid: otherwise it reads 0.
    """
    nearest, valid_minus_invalid = _tally(
        ranges, angle_min, angle_increment, range_min, range_max, sectors
    )
    nearest[(nearest >= max_range) & (valid_minus_invalid <= 0)] = 0
    return np.minimum(nearest, np.float32(max_range))
