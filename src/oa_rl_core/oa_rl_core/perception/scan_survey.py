"""Describe a real laser from a few of its scans."""

import math
from typing import Any

import numpy as np

from oa_rl_core.perception.mounting import Scan

_SHORTEST_RUN = 3  # Beams. A beam that fails, fails alone.


def _no_return_value(scans: list[Scan]) -> str | None:
    """What it gives for open space; None if no scan holds any."""
    ranges = np.concatenate([scan.ranges for scan in scans])
    if (ranges > scans[-1].range_max).any():
        return "inf"
    runs = np.lib.stride_tricks.sliding_window_view(
        np.pad(ranges, 1, constant_values=1), _SHORTEST_RUN
    )
    counts = {"0": (runs == 0).all(axis=1).sum(), "nan": np.isnan(runs).all(axis=1).sum()}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None


def survey_scans(scans: list[Scan]) -> dict[str, Any]:
    last = scans[-1]
    return {
        "beams": len(last.ranges),
        "sweep_degrees": round(math.degrees(abs(last.angle_increment)) * (len(last.ranges) - 1), 1),
        "first_beam_degrees": round(math.degrees(last.angle_min), 1),
        "range": [round(last.range_min, 3), round(last.range_max, 3)],
        "no_return": _no_return_value(scans) if len(last.ranges) else None,
    }
