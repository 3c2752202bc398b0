"""Find the goal in a real image, which has noise and other pink things in it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from oa_rl_core.arrays import Integers, Pixels
from oa_rl_core.config.robot import Camera
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.errors import InputError
from oa_rl_core.perception.goal import colour_mask

_FARTHEST_GOAL = 8.0  # Metres.
_KERNEL = np.ones((3, 3), np.uint8)


class Sighting(NamedTuple):
    """The goal's centre from the camera, in radians and metres, judged by its apparent width."""

    bearing: float
    distance: float


def _smallest_goal(task: TaskConfig) -> float:
    """The goal's area in pixels at its farthest. Anything smaller is not the goal."""
    goal, scale = task.world.goal, task.robot.camera.focal_length / _FARTHEST_GOAL
    return 2 * goal.radius * goal.height * scale**2


def goal_blob(rgb: Pixels, low: Sequence[int], high: Sequence[int], task: TaskConfig) -> Pixels:
    """A mask of the largest patch of the goal's colour, if it could be the goal."""
    mask = colour_mask(np.asarray(cv2.blur(rgb, (3, 3)), np.uint8), low, high)
    despeckled = cv2.morphologyEx(mask, cv2.MORPH_OPEN, _KERNEL)
    solid = cv2.morphologyEx(despeckled, cv2.MORPH_CLOSE, _KERNEL)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(solid)
    areas = stats[1:, cv2.CC_STAT_AREA]
    if task.world.goal.height > task.robot.camera.height:
        # A goal that is taller than the camera crosses the horizon, give or take a tilt.
        tops, rows = stats[1:, cv2.CC_STAT_TOP], len(rgb)
        bottoms = tops + stats[1:, cv2.CC_STAT_HEIGHT]
        areas = areas * ((tops < 0.6 * rows) & (bottoms > 0.4 * rows))
    if not len(areas) or areas.max() < _smallest_goal(task):
        return np.zeros_like(mask)
    return np.asarray(labels == 1 + areas.argmax(), np.uint8) * np.uint8(255)


def sight(column_counts: Integers, camera: Camera, goal_radius: float) -> Sighting | None:
    """Locate the goal. One that is partly hidden or out of frame seems farther than it is."""
    if not column_counts.any():
        return None
    columns = np.flatnonzero(column_counts >= column_counts.max() / 4)
    edges = (columns[0], columns[-1] + 1)
    left, right = (math.atan((camera.columns / 2 - edge) / camera.focal_length) for edge in edges)
    return Sighting((left + right) / 2, goal_radius / math.sin((left - right) / 2))


def pick_colour(rgb: Pixels) -> tuple[list[int], list[int]]:
    """An HSV range for the colour in the middle of a photo, with room for dimmer light."""
    height, width, _ = rgb.shape
    middle = rgb[height * 2 // 5 : height * 3 // 5 + 1, width * 2 // 5 : width * 3 // 5 + 1]
    hue, saturation, value = cv2.cvtColor(middle, cv2.COLOR_RGB2HSV).reshape(-1, 3).T.astype(float)
    centre = np.angle(np.exp(2j * np.radians(hue)).mean(), deg=True) / 2  # Hue is a circle.
    spread = np.percentile(np.abs((hue - centre + 90) % 180 - 90), 90)
    if np.percentile(saturation, 10) < 50 or np.median(value) < 30 or spread > 15:
        raise InputError(
            "its middle fifth is not one strong colour; centre the goal, and go closer"
        )
    reach = spread + 10
    least = round(0.55 * np.percentile(saturation, 10)), round(0.15 * np.median(value))
    # The upper limit keeps a pale goal apart from deeper colours of its hue.
    most = min(255, round(np.percentile(saturation, 90)) + 30)
    return [round(centre - reach) % 180, *least], [round(centre + reach) % 180, most, 255]
