"""From a real camera's frame to the image that a policy was trained on."""

import math
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from oa_rl_core.arrays import Pixels
from oa_rl_core.config.robot import Camera
from oa_rl_core.errors import InputError

# Bytes for each pixel, and the conversion to RGB. ROS's "yuv422" is UYVY.
_ENCODINGS = {
    "rgb8": (3, None),
    "bgr8": (3, cv2.COLOR_BGR2RGB),
    "rgba8": (4, cv2.COLOR_RGBA2RGB),
    "bgra8": (4, cv2.COLOR_BGRA2RGB),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2RGB_YUY2),
    "yuyv": (2, cv2.COLOR_YUV2RGB_YUY2),
    "yuv422": (2, cv2.COLOR_YUV2RGB_UYVY),
    "uyvy": (2, cv2.COLOR_YUV2RGB_UYVY),
}
# The focal lengths in usb_cam's config/camera_info.yaml, which it loads for any camera.
_USB_CAM_SAMPLE = (438.783367, 437.302876)


def calibrated_field_of_view(width: int, matrix: Sequence[float]) -> float:
    """The horizontal field of view in degrees, from a CameraInfo's `width` and `k`."""
    if not (width and 0 < matrix[0] < math.inf):  # An uncalibrated camera sends zeros.
        raise InputError("holds no calibration")
    if np.allclose((matrix[0], matrix[4]), _USB_CAM_SAMPLE, rtol=0, atol=1e-3):
        raise InputError("holds usb_cam's sample calibration, which is not this camera's")
    return math.degrees(2 * math.atan(width / 2 / matrix[0]))


def decode(data: Any, width: int, height: int, step: int, encoding: str) -> Pixels:
    """An Image message's fields, as RGB."""
    if encoding not in _ENCODINGS:
        raise InputError(f"image encoding {encoding!r} is not one of {', '.join(_ENCODINGS)}")
    depth, conversion = _ENCODINGS[encoding]
    fits = width and height and step >= width * depth and len(data) == height * step
    if not fits or (depth == 2 and width % 2):
        raise InputError(f"{len(data)} bytes are not a {width}x{height} {encoding} image")
    rows = np.frombuffer(data, np.uint8).reshape(height, step)
    pixels = rows[:, : width * depth].reshape(height, width, depth)
    return pixels if conversion is None else np.asarray(cv2.cvtColor(pixels, conversion), np.uint8)


def as_seen_by(camera: Camera, rgb: Pixels, field_of_view: float) -> Pixels:
    """Crop and scale an image `field_of_view` degrees wide to match the columns of `camera`.

    What the real camera does not cover is black.
    """
    height, width, _ = rgb.shape
    scale = camera.focal_length / (width / 2 / math.tan(math.radians(field_of_view) / 2))
    rows, columns = min(camera.rows, height * scale), min(camera.columns, width * scale)
    top, left = round((height - rows / scale) / 2), round((width - columns / scale) / 2)
    shared = rgb[top : max(top + 1, height - top), left : max(left + 1, width - left)]
    size = max(1, round(columns)), max(1, round(rows))
    view = np.zeros((camera.rows, camera.columns, 3), np.uint8)
    top, left = (camera.rows - size[1]) // 2, (camera.columns - size[0]) // 2
    resized = cv2.resize(shared, size, interpolation=cv2.INTER_AREA)
    view[top : top + size[1], left : left + size[0]] = resized
    return view
