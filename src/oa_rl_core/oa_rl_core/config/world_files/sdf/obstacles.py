"""The obstacles that an SDF world holds for a robot."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

from oa_rl_core.config.robot import Robot
from oa_rl_core.config.world import MAX_OBSTACLES, Box, Cylinder, Polygon, ValidHeights
from oa_rl_core.config.world_files.sdf.cut import Cutter, extend_to_floor
from oa_rl_core.config.world_files.sdf.document import Reader
from oa_rl_core.config.world_files.sdf.floor_height import floor_height
from oa_rl_core.config.world_files.sdf.frames import Frames
from oa_rl_core.config.world_files.sdf.geometry import LEAVE_OUT, SolidBuilder
from oa_rl_core.config.world_files.sdf.solids import MAX_BUMP, Plane, Solid
from oa_rl_core.errors import InputError, naming

MAX_SOLIDS = 20_000
MAX_CORNERS = 30_000  # A run's settings hold the world, and must stay within a YAML file's limits.


def _parts(scope: Element, path: str) -> Iterator[tuple[str, Element]]:
    """Each link's collisions, named; or if it has none its visuals, which a laser would see."""
    for child in scope:
        name = path + child.get("name", "")[:60]
        if child.tag == "model":
            yield from _parts(child, f"{name}::")
        elif child.tag == "link":
            for part in child.findall("collision") or child.findall("visual"):
                yield f"{part.tag} {name + '::' + part.get('name', '')[:60]!r}", part
        elif child.tag in ("actor", "population"):
            raise InputError(f"{child.tag} {name!r}: it cannot be represented; {LEAVE_OUT}")


def _read_solids(file: Path, ignore: Sequence[str]) -> Iterator[tuple[str, Solid]]:
    reader = Reader(frozenset(ignore))
    world = reader.read_world(file)
    if unused := sorted(set(ignore) - reader.left_out):
        raise InputError(f"ignore: it has no model named {unused[0]!r}; remove that name")
    if len(parts := list(_parts(world, ""))) > MAX_SOLIDS:
        raise InputError(f"more than the limit of {MAX_SOLIDS:,} shapes")
    frames, builder = Frames(world), SolidBuilder(reader.find_mesh)
    for name, part in parts:
        with naming(name):
            solid = builder.build(part, frames.place(part))
        if solid:
            yield name, solid


def _check_plane(plane: Plane, floor: float, is_given: bool) -> None:
    """If a plane far under the floor is the real ground, the cut would miss the building."""
    if plane.height > floor + MAX_BUMP or (plane.height < -MAX_BUMP and not is_given):
        raise InputError(
            f"this plane is not level ground at height {floor:g}; "
            f"give floor_height: {plane.height:g} to drive on it, or list its name under ignore"
        )


def read_obstacles(
    file: Path, robot: Robot, ignore: Sequence[str] = (), given_floor: float | None = None
) -> tuple[list[Box | Cylinder | Polygon], ValidHeights | None]:
    """The obstacles, and the robots that they are right for."""
    with naming(file):
        try:
            named = list(_read_solids(file, ignore))
        except OSError as error:
            raise InputError(f"{error.filename!s:.200}: {error.strerror}") from None
        solids = [solid for _, solid in named]
        floor = floor_height(solids) if given_floor is None else given_floor
        cutter, obstacles, corners = Cutter(robot, floor), [], 0
        for (name, _), solid in zip(named, extend_to_floor(solids, floor), strict=True):
            with naming(name):
                if isinstance(solid, Plane):
                    _check_plane(solid, floor, given_floor is not None)
                for obstacle in cutter.obstacles(solid):
                    obstacles.append(obstacle)
                    corners += len(obstacle.corners) if isinstance(obstacle, Polygon) else 0
                    if len(obstacles) > MAX_OBSTACLES or corners > MAX_CORNERS:
                        raise InputError(
                            f"the world passes the limit of {MAX_OBSTACLES:,} obstacles "
                            f"or {MAX_CORNERS:,} corners here; simplify it"
                        )
        return obstacles, cutter.valid_heights()
