"""Which strip holds the goal: from a camera image, or from the robot's pose."""

import math
from collections.abc import Sequence

import numpy as np

from oa_rl_core.arrays import Doubles, Integers, Pixels
from oa_rl_core.geometry import Pose
from oa_rl_core.jit import compiled

NOT_SEEN = -1


def colour_mask(rgb: Pixels, hsv_low: Sequence[int], hsv_high: Sequence[int]) -> Pixels:
    """Mark the pixels in an OpenCV HSV range with 255. A falling hue range wraps through red."""
    import cv2  # noqa: PLC0415  The compiled loop needs no images, and OpenCV is slow to import.

    hsv = cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV)
    (first, *least), (last, *most) = hsv_low, hsv_high
    mask = np.zeros(rgb.shape[:2], np.uint8)
    for low, high in [(first, last)] if first <= last else [(first, 179), (0, last)]:
        bounds = np.array([low, *least], np.uint8), np.array([high, *most], np.uint8)
        mask |= np.asarray(cv2.inRange(hsv, *bounds), np.uint8)
    return mask


def count_columns(mask: Pixels) -> Integers:
    return np.asarray(mask.sum(axis=0, dtype=np.int32) // 255, np.int64)


def count_goal_pixels(rgb: Pixels, hsv_low: Sequence[int], hsv_high: Sequence[int]) -> Integers:
    return count_columns(colour_mask(rgb, hsv_low, hsv_high))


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


@compiled
def goal_bearing(pose: Pose, goal: Doubles) -> float:
    """The goal's bearing from the robot, from -pi to pi, positive to the left."""
    heading = np.float64(np.float32(pose.heading))  # Rounded as in a ROS message.
    bearing = math.atan2(goal[1] - pose.y, goal[0] - pose.x) - heading
    return bearing - 2 * math.pi * math.floor(bearing / (2 * math.pi) + 0.5)


@compiled
def bearing_strip(pose: Pose, goal: Doubles, strips: int) -> int:
    """The strips cover the whole circle, leftmost first, and are narrowest straight ahead."""
    from_left = (1 - math.sin(goal_bearing(pose, goal) / 2)) / 2
    return min(int(from_left * strips), strips - 1)
