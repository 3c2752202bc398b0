"""Read a world from any of its three kinds of file: our YAML, a ROS map, or SDF."""

from pathlib import Path
from typing import Any

from oa_rl_core.config.files import find_description, read_yaml, user_path
from oa_rl_core.config.robot import Robot
from oa_rl_core.config.settings import Coordinate, Name, Settings, lower_case_keys
from oa_rl_core.config.world import World
from oa_rl_core.errors import InputError, naming

_SDF_SUFFIXES = (".sdf", ".world", ".model", ".xacro", ".xml")
_IMAGE_SUFFIXES = (".pgm", ".png", ".bmp", ".jpg", ".jpeg")


class _SdfSource(Settings):
    sdf: Path
    ignore: tuple[Name, ...] = ()
    floor_height: Coordinate | None = None


def _existing(folder: Path, name: str | Path, field: str) -> Path:
    if not (path := folder / user_path(name)).is_file():
        raise InputError(f"{field}: no file {str(path)!r}")
    return path


def _map_of(file: Path) -> Any:
    from oa_rl_core.config.world_files.ros_map import read_map  # noqa: PLC0415  Pillow is slow to import.

    if file.suffix.lower() in _IMAGE_SUFFIXES:
        raise InputError(f"{file}: an image has no scale; give the map's YAML file")
    return read_map(read_yaml(file), file)


def _read_sdf(source: _SdfSource, file: Path, robot: Robot | None) -> dict[str, Any]:
    from oa_rl_core.config.world_files.sdf.obstacles import read_obstacles  # noqa: PLC0415  trimesh is slow to import.

    robot = robot or Robot.parse(read_yaml(find_description("thesis", "models")))
    obstacles, cut = read_obstacles(file, robot, source.ignore, source.floor_height)
    return {"obstacles": obstacles, "cut": cut}


def with_files_read(
    values: dict[str, Any], folder: Path, robot: Robot | None = None
) -> dict[str, Any]:
    """Replace the names of a map and of an SDF file, relative to `folder`, by what they hold."""
    values, read = lower_case_keys(values), dict[str, Any]()
    if isinstance(values.get("map"), str | Path):
        read["map"] = _map_of(_existing(folder, values["map"], "map"))
    given = {key: values.pop(key) for key in _SdfSource.model_fields if key in values}
    if any(given.values()):
        source, listed = _SdfSource.parse(given), values.get("obstacles") or []
        read |= _read_sdf(source, _existing(folder, source.sdf, "sdf"), robot)
        found = read["obstacles"]
        read["obstacles"] = [*listed, *found] if isinstance(listed, list | tuple) else listed
    if read and values.get("goal_in_view") is None:
        read["goal_in_view"] = False
    return values | read


def load_world(file: Path, robot: Robot | None = None) -> World:
    """An SDF file is cut to the heights of `robot`, which by default is the thesis's."""
    name = {"name": file.stem[:100]}
    if file.suffix.lower() in _SDF_SUFFIXES:
        found = _read_sdf(_SdfSource(sdf=file), file, robot)
        return World.parse(name | found | {"goal_in_view": False}, file)
    if file.suffix.lower() in _IMAGE_SUFFIXES or "image" in (values := read_yaml(file)):
        return World.parse(name | {"map": _map_of(file), "goal_in_view": False}, file)
    with naming(file):
        return World.parse(name | with_files_read(values, file.parent, robot))
