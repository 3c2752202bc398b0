"""Find the vertical strip of an image that holds most of the goal."""

from collections.abc import Sequence

import numpy as np

from oa_rl_core.arrays import Integers, Pixels
from oa_rl_core.jit import compiled

NOT_SEEN = -1


def count_goal_pixels(rgb: Pixels, hsv_low: Sequence[int], hsv_high: Sequence[int]) -> Integers:
    """Count each column's pixels within a colour range, given on OpenCV's HSV scale."""
    import cv2  # noqa: PLC0415  The compiled loop needs no images, and OpenCV is slow to import.

    hsv = cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV)
    mask = cv2.inRange(hsv, np.array(hsv_low, np.uint8), np.array(hsv_high, np.uint8))
    return np.asarray(cv2.reduce(mask, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S)[0] // 255, np.int64)


@compiled
def goal_strip(column_counts: Integers, strips: int, min_pixels: int) -> int:
    """Return the fullest strip, counted from the left, or NOT_SEEN. A tie goes to the left."""
    columns = len(column_counts)
    best, most = NOT_SEEN, min_pixels - 1
    for strip in range(strips):
        pixels = column_counts[strip * columns // strips : (strip + 1) * columns // strips].sum()
        if pixels > most:
            best, most = strip, pixels
    return best
