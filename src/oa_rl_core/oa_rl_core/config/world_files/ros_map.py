"""Read a ROS occupancy map. A cell is free where Nav2 reads it as free, unless it is unknown."""

import difflib
import math
import warnings
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from PIL import Image
from pydantic import Field, model_validator

from oa_rl_core.arrays import Doubles
from oa_rl_core.config.files import read_yaml, user_path
from oa_rl_core.config.grid import MAX_CELLS, OCCUPIED, Cells, Grid, pack
from oa_rl_core.config.settings import AnyCase, Coordinate, Fraction, Settings
from oa_rl_core.config.world import World
from oa_rl_core.errors import InputError, naming

_FORMATS = ("PPM", "PNG", "BMP", "JPEG")  # Pillow's name for PGM is PPM.
_UNKNOWN_GREY = 205  # map_saver's grey for unknown, which its own threshold reads as free.


class MapFile(Settings):
    image: str = Field(min_length=1)
    resolution: float = Field(ge=0.001, le=10)
    origin: tuple[Coordinate, Coordinate, float]  # The yaw is in radians.
    negate: bool = False
    occupied_thresh: Fraction = 0.65
    free_thresh: Fraction
    mode: Annotated[Literal["trinary", "scale", "raw"], AnyCase] = "trinary"

    @model_validator(mode="after")
    def _check_thresholds(self) -> Self:
        if self.free_thresh > self.occupied_thresh:
            raise ValueError("free_thresh: must not exceed occupied_thresh")
        return self


def _without_foreign_keys(values: dict[str, Any]) -> dict[str, Any]:
    """Nav2 ignores the keys of other tools. One that the user meant for us must not be lost."""
    known = MapFile.known_keys()
    if misplaced := [key for key in values if key != "name" and key in World.known_keys()]:
        raise InputError(f"{misplaced[0]}: it belongs in a world's file that names this as its map")
    missing = [key for key in known if key not in values]
    return {
        key: value
        for key, value in values.items()
        if key in known or difflib.get_close_matches(str(key), missing, cutoff=0.75)
    }


def _shades(image: Image.Image) -> tuple[Doubles, Cells]:
    """Each pixel's brightness from 0 to 1, and whether it is opaque."""
    if image.mode.startswith("I"):  # 16 bits, which a conversion would clip.
        return np.asarray(image) / 65535, np.ones(image.size[::-1], np.bool_)
    pixels = np.asarray(image.convert("RGBA"))
    return pixels[..., :3].mean(axis=2) / 255, pixels[..., 3] == 255


def _read_image(path: Path) -> tuple[Doubles, Cells]:
    too_large = f"more than the limit of {MAX_CELLS:,} cells; crop it"
    if not path.is_file():
        raise InputError("no such file; a relative path begins at the map's YAML file")
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(path, formats=_FORMATS)
        with image:
            if image.width * image.height <= MAX_CELLS:
                return _shades(image)
    except Image.DecompressionBombError:
        raise InputError(too_large) from None
    except (OSError, ValueError, SyntaxError):
        raise InputError("not a PGM, PNG, BMP or JPEG image, or cut short") from None
    raise InputError(too_large)


def _read_files(values: dict[str, Any], file: Path) -> tuple[MapFile, Doubles, Cells]:
    with naming(file):
        settings = MapFile.parse(_without_foreign_keys(values))
    with naming(f"{file}: image: {settings.image}"):
        shade, is_opaque = _read_image(file.parent / user_path(settings.image))
    return settings, shade, is_opaque


def read_keep_out(file: Path) -> tuple[Cells, float, tuple[float, float, float]]:
    """A keep-out mask's occupied cells, row by row along y, with its resolution and origin."""
    settings, shade, is_opaque = _read_files(read_yaml(file), file)
    if settings.mode == "raw":
        is_occupied = (np.round(shade * 255) >= OCCUPIED) & (np.round(shade * 255) <= 100)
    else:
        is_occupied = (shade if settings.negate else 1 - shade) >= settings.occupied_thresh
        is_occupied &= is_opaque
    if not is_occupied.any():
        raise InputError(f"{file}: no cell is occupied; paint the zones black, and check negate")
    return is_occupied[::-1], settings.resolution, settings.origin


def read_map(values: dict[str, Any], file: Path) -> Grid:
    """From the content of a map's YAML file. What is unknown or see-through counts as solid."""
    settings, shade, is_opaque = _read_files(values, file)
    if settings.mode == "raw":
        is_free = np.round(shade * 255) == 0
    else:
        is_free = is_opaque & ((shade if settings.negate else 1 - shade) < settings.free_thresh)
    if settings.mode == "trinary":
        # A negated map's image may have been inverted, grey and all, or not.
        unknown = (_UNKNOWN_GREY, 255 - _UNKNOWN_GREY) if settings.negate else (_UNKNOWN_GREY,)
        is_free &= ~np.isin(np.round(shade * 255), unknown)
    grid = {
        "at": settings.origin[:2],
        "yaw": math.degrees(settings.origin[2]),
        "resolution": settings.resolution,
        "columns": is_free.shape[1],
        "rows": is_free.shape[0],
        "cells": pack(~is_free[::-1]),  # An image's first row is its top.
    }
    return Grid.parse(grid, file)
