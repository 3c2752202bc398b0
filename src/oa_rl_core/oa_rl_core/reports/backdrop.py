"""A part of a world's fixed obstacles as a picture, whose size no world can raise."""

import base64
import io
import math
from typing import Any

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from oa_rl_core.arrays import Doubles
from oa_rl_core.config.grid import Grid
from oa_rl_core.config.world import Cylinder, World
from oa_rl_core.geometry import Pose, frame_at, to_local
from oa_rl_core.reports.page import OBSTACLE

_MOST_PIXELS = 2000  # Along a side. At one bit each, they take at most 0.5 MB.
_FINEST = 0.01  # Metres a pixel.


def _cells(grid: Grid, size: tuple[int, int], left: float, top: float, pixel: float) -> Image.Image:
    yaw, scale = math.radians(grid.yaw), pixel / grid.resolution
    x, y = to_local(frame_at(Pose(*grid.at, yaw)), left, top)
    cos, sin = scale * math.cos(yaw), scale * math.sin(yaw)
    to_cell = cos, -sin, x / grid.resolution, -sin, -cos, y / grid.resolution
    cells = Image.fromarray(grid.solid().astype(np.uint8))
    return cells.transform(size, Image.Transform.AFFINE, to_cell, fillcolor=1)


def backdrop(world: World, corners: Doubles) -> dict[str, Any]:
    """Return a PNG as a data address, with its left, top, width and height in metres."""
    spans = np.ptp(corners, axis=0)
    pixel, left, top = max(_FINEST, spans.max() / _MOST_PIXELS), corners[0, 0], corners[1, 1]
    size = math.ceil(spans[0] / pixel), math.ceil(spans[1] / pixel)
    image = _cells(world.map, size, left, top, pixel) if world.map else Image.new("L", size)
    pen = ImageDraw.Draw(image)

    def in_pixels(points: Any) -> Any:
        return ((np.array(points) - (left, top)) / (pixel, -pixel)).ravel().tolist()

    for shape in world.obstacles:
        if isinstance(shape, Cylinder):
            (x, y), radius = shape.at, shape.radius
            pen.ellipse(in_pixels([(x - radius, y + radius), (x + radius, y - radius)]), 1)
        else:
            pen.polygon(in_pixels(shape.outline), 1)
    image.putpalette([255, 255, 255, *ImageColor.getrgb(OBSTACLE)])
    image.save(png := io.BytesIO(), "PNG", bits=1)
    address = "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
    return {"address": address, "place": [left, top, size[0] * pixel, size[1] * pixel]}
