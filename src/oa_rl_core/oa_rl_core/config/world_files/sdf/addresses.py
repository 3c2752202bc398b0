"""Where on this machine the models and meshes that an SDF file names may be."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from oa_rl_core.config.files import user_path

NOT_FOUND = (
    "not found on this machine, and nothing is downloaded; put the model beside the "
    "world or on GZ_SIM_RESOURCE_PATH, or list its name under ignore"
)
_SEARCH_PATHS = ("GZ_SIM_RESOURCE_PATH", "GAZEBO_MODEL_PATH", "SDF_PATH")
_FUEL_ADDRESS = re.compile(
    r"https?://.*?/(?P<owner>[^/]+)/models/(?P<model>[^/]+)"
    r"(/(?P<version>\d+|tip))?(/files/(?P<file>.+))?/?",
    re.IGNORECASE,
)


def _listed(variable: str) -> list[Path]:
    return [user_path(entry) for entry in os.environ.get(variable, "").split(os.pathsep) if entry]


def _model_folders(chain: tuple[Path, ...]) -> list[Path]:
    here, top = chain[-1].parent, chain[0].parent
    return [
        *(here, here.parent, top, top / "models", top.parent / "models"),
        *(folder for variable in _SEARCH_PATHS for folder in _listed(variable)),
        user_path("~/.gazebo/models"),
        *(prefix / "share" for prefix in _listed("AMENT_PREFIX_PATH")),
    ]


def _named(folder: Path, name: str) -> list[Path]:
    """Fuel's names are the same in any letter case, and with %20 for a space."""
    return [path for path in sorted(folder.glob("*")) if unquote(path.name).lower() == name.lower()]


def _fuel_copies(owner: str, model: str, version: str, folders: list[Path]) -> Iterator[Path]:
    """Those in the Fuel cache, newest first, and then those among the user's own models."""
    caches = *_listed("GZ_FUEL_CACHE_PATH"), user_path("~/.gz/fuel"), user_path("~/.ignition/fuel")
    cached = [
        copy
        for cache in caches
        for server in sorted(cache.glob("*"))
        for of_owner in _named(server, owner)
        for of_model in _named(of_owner / "models", model)
        for copy in of_model.glob(version if version.isdecimal() else "*")
        if copy.name.isdecimal()
    ]
    yield from sorted(cached, key=lambda copy: -int(copy.name))
    for folder in folders:
        yield from _named(folder, model)


def candidates(uri: str, chain: tuple[Path, ...]) -> Iterator[Path]:
    """The paths to try, in order. `chain` holds the files that lead to the address."""
    folders = _model_folders(chain)
    scheme, _, name = unquote(uri).rpartition("://")
    if fuel := _FUEL_ADDRESS.fullmatch(unquote(uri)):
        for copy in _fuel_copies(fuel["owner"], fuel["model"], fuel["version"] or "", folders):
            yield copy / (fuel["file"] or "")
    elif scheme.lower() in ("", "file", "model", "package") and name:
        yield from (folder / name for folder in folders)
        # The model's folder may have been renamed, so also try beside this file.
        if scheme.lower() == "model" and (inside := name.strip("/").partition("/")[2]):
            yield chain[-1].parent / inside
