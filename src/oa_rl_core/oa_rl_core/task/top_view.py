"""A robot in its world from above: the picture that both tasks' environments render."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oa_rl_core.arrays import Doubles, Pixels, Singles
from oa_rl_core.config.world import GOAL_RGB, MOVING_RGB, OBSTACLE_RGB
from oa_rl_core.description.pioneer import RED
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import Pose, frame_at
from oa_rl_core.simulation.interface import NOBODY
from oa_rl_core.simulation.laser import Beams
from oa_rl_core.simulation.motion import Footprint
from oa_rl_core.simulation.scene import GOAL, Scene
from oa_rl_core.worlds.clearance_grid import count_solids

RENDER_MODES = ["rgb_array"]
SIZE = 512  # Pixels along each side.
FLOOR_RGB, SWEPT_RGB, RETURN_RGB = (255, 255, 255), (255, 246, 205), (20, 20, 20)
ROUTE_RGB, ROBOT_RGB = (0, 158, 115), RED
_WIDEST, _MARGIN = 16.0, 0.8  # Metres. In a wider world the view follows the robot.
_SHIFT = 4  # The bits of a pixel's fraction, with which OpenCV draws smooth motion.


class Moment(NamedTuple):
    """All that a picture shows."""

    scene: Scene
    footprint: Footprint
    start: Pose
    pose: Pose
    beams: Beams
    ranges: Singles
    goal: tuple[float, float]
    goal_radius: float
    arrival_radius: float
    route: Doubles = np.zeros((0, 2))
    moving: Doubles = NOBODY  # Each row begins with an x, a y and a radius.


def checked_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise InputError(f"render_mode must be rgb_array; got {mode!r}")
    return mode


class _Canvas:
    """A square picture that is drawn on in metres, with y upward."""

    def __init__(self, centre: Doubles, width: float) -> None:
        import cv2  # noqa: PLC0415  It is slow to import, and most users never render.

        self._cv2, self.metres_per_pixel = cv2, width / SIZE
        self._low = centre - (width - self.metres_per_pixel) / 2  # The lower left pixel's centre.
        self.image = np.full((SIZE, SIZE, 3), FLOOR_RGB[0], np.uint8)

    def _pixels(self, points: ArrayLike) -> NDArray[np.int32]:
        pixels = (np.asarray(points) - self._low) / self.metres_per_pixel * (1, -1) + (0, SIZE - 1)
        return np.asarray(np.rint(pixels * 2**_SHIFT), np.int32)

    def polygon(self, corners: Doubles, colour: Any) -> None:
        self._cv2.fillPoly(self.image, [self._pixels(corners)], colour, self._cv2.LINE_AA, _SHIFT)

    def lines(self, lines: ArrayLike, colour: Any, thickness: int) -> None:
        style = colour, thickness, self._cv2.LINE_AA, _SHIFT
        self._cv2.polylines(self.image, list(self._pixels(lines)), False, *style)

    def circles(self, rows: ArrayLike, colour: Any, thickness: int = -1) -> None:
        rows, style = np.asarray(rows), (colour, thickness, self._cv2.LINE_AA, _SHIFT)
        radii = np.rint(rows[:, 2] / self.metres_per_pixel * 2**_SHIFT).astype(int).tolist()
        for centre, radius in zip(self._pixels(rows[:, :2]).tolist(), radii, strict=True):
            self._cv2.circle(self.image, centre, radius, *style)

    def solids(self, walls: Doubles, colour: Any) -> None:
        counts = np.zeros((SIZE, SIZE), np.float32)
        count_solids(walls, self._low[0], self._low[1], self.metres_per_pixel, counts)
        # A map is solid outside, so the floor's count is the least and need not be 0.
        is_solid = (counts[::-1] > counts.min()).view(np.uint8)
        self._cv2.subtract(self.image, self.image, self.image, is_solid)
        self._cv2.add(self.image, (*colour, 0), self.image, is_solid)
        self.lines(walls[:, :4].reshape(-1, 2, 2), colour, 1)  # Some are thinner than a pixel.


def _view(moment: Moment, circles: Doubles, walls: Doubles) -> tuple[Doubles, float]:
    """The centre and the width. The width holds for a whole episode, or until its goal changes."""
    goal = [*moment.goal, moment.arrival_radius]
    discs = np.vstack([circles[:, :3], goal, [*moment.start[:2], moment.footprint.reach]])
    points = np.vstack([discs[:, :2] - discs[:, 2:], discs[:, :2] + discs[:, 2:], walls[:, :2]])
    low, high = points.min(axis=0) - _MARGIN, points.max(axis=0) + _MARGIN
    width, robot = min(float((high - low).max()), _WIDEST), np.array(moment.pose[:2])
    middle, play = (low + high) / 2, np.maximum(high - low - width, 0) / 2
    leeway = width / 2 - _MARGIN  # A robot that leaves the world takes the view with it.
    return robot.clip(middle - play, middle + play).clip(robot - leeway, robot + leeway), width


def _around(pose: Pose, points: ArrayLike) -> Doubles:
    """Points in the robot's frame, as places in the world."""
    x, y, cos, sin = frame_at(pose)
    return np.asarray(np.asarray(points) @ ((cos, sin), (-sin, cos)) + np.array((x, y)))


def draw_top_view(moment: Moment) -> Pixels:
    scene, pose, beams, ranges = moment.scene, moment.pose, moment.beams, moment.ranges
    # A random world's scene has spare rows.
    circles = scene.circles[GOAL + 1 : scene.members[:, 1].max()]
    walls = scene.walls[: scene.members[:, 3].max()]
    centre, width = _view(moment, circles, walls)
    canvas = _Canvas(centre, width)

    is_valid, laser = ~np.isnan(ranges), np.array([beams.x, 0.0])
    lengths = np.minimum(ranges[is_valid], beams.range_max)
    ends = _around(pose, laser + beams.directions[is_valid] * lengths[:, None])
    canvas.polygon(np.vstack([_around(pose, laser), ends]), SWEPT_RGB)
    canvas.solids(walls, OBSTACLE_RGB)
    canvas.circles(circles, OBSTACLE_RGB)
    canvas.circles(moment.moving, MOVING_RGB)
    returns = ends[np.isfinite(ranges[is_valid])]
    canvas.lines(np.stack([returns, returns], axis=1), RETURN_RGB, 2)

    canvas.lines([moment.route], ROUTE_RGB, 2)
    canvas.circles([(*moment.goal, moment.arrival_radius)], GOAL_RGB, 1)
    # A goal that is out of view is marked at the edge, in its direction.
    offset = np.array(moment.goal) - centre
    marked = centre + offset / max(1.0, np.abs(offset).max() / (width / 2))
    canvas.circles([(*marked, max(moment.goal_radius, 6 * canvas.metres_per_pixel))], GOAL_RGB)

    outline = moment.footprint.sides[:, :2]
    canvas.polygon(_around(pose, outline), ROBOT_RGB)
    canvas.lines([_around(pose, [(0, 0), (outline[:, 0].max(), 0)])], FLOOR_RGB, 1)
    return canvas.image
