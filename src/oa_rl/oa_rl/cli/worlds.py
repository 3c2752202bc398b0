"""The command that shows a world."""

import io
from pathlib import Path
from typing import Annotated, Any

import typer

from oa_rl.cli.common import Json, Robot, Seed, Task, print_result
from oa_rl.options import HELP
from oa_rl_core.config.files import user_path
from oa_rl_core.config.run import RunConfig, load_config
from oa_rl_core.config.world import MovingGroup
from oa_rl_core.errors import InputError
from oa_rl_core.files import write_atomically
from oa_rl_core.reports.maps import world_figure
from oa_rl_core.worlds.checks import check_world
from oa_rl_core.worlds.places import sampled_distances

_FORMATS = ("png", "svg", "pdf")
_CREATOR = "oa-rl world"  # Marks the pictures that may be replaced.
_MOVING_LABELS = {"person": "people", "blind": "moving obstacles that never give way"}


def world(
    world: Annotated[str, typer.Argument(help=HELP["world"], metavar="NAME|FILE")],
    out: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="The picture to write: PNG, SVG or PDF. Default: NAME.world.png."
        ),
    ] = None,
    task: Task = None,
    robot: Robot = None,
    seed: Seed = None,
    as_json: Json = False,
) -> None:
    target = user_path(out) if out else Path(f"{Path(world).stem}.world.png")
    if (kind := target.suffix[1:].lower()) not in _FORMATS:
        raise InputError(f"out: give a file that ends in .png, .svg or .pdf; got {out!r}")
    if out and target.is_file() and _CREATOR.encode() not in target.read_bytes():
        raise InputError(f"out: {target} exists, and may be a map; delete it, or choose another")
    config, picture = load_config(task=task, world=world, robot=robot, seed=seed), io.BytesIO()
    remarks = check_world(config, world)
    world_figure(config).savefig(picture, format=kind, dpi=130, metadata={"Creator": _CREATOR})
    write_atomically(target, picture.getvalue())
    result = _summary(config) | {"picture": str(target), "remarks": remarks}
    print_result(result, [*_describe(config), f"picture: {target}", *remarks], as_json)


def _summary(config: RunConfig) -> dict[str, Any]:
    world = config.world
    return {
        "obstacles": list(world.random.count)
        if world.random
        else len(world.obstacles)
        if not world.generate
        else "generated",
        "map_cells": world.map and [world.map.columns, world.map.rows],
        "starts": len(world.starts) or "drawn",
        "goal": list(world.goal.at) if world.goal.at else "drawn",
        "distance": list(sampled_distances(config))
        if world.is_sampled and not world.generate
        else None,
        "goal_from": None if config.navigates else config.perception.goal_from,
        "max_steps": None if config.navigates else config.rules.max_steps,
    }


def _count(groups: list[MovingGroup]) -> str:
    least, most = (sum(group.count[end] for group in groups) for end in (0, 1))
    return str(most) if least == most else f"{least} to {most}"


def _describe(config: RunConfig) -> list[str]:
    shown, grid = _summary(config) | {"map_cells": None}, config.world.map
    shown |= {key: "sampled" for key, value in shown.items() if value == "drawn"}
    for kind, label in _MOVING_LABELS.items():
        if groups := [group for group in config.world.moving if group.kind == kind]:
            shown[label] = _count(groups)
    if distance := shown["distance"]:
        shown["distance"] = "{:.1f} to {:.1f} m from start to goal".format(*distance)
    if grid:
        width, height = grid.columns * grid.resolution, grid.rows * grid.resolution
        free = (~grid.solid()).sum() * grid.resolution**2
        size = f"{width:g} x {height:g} m in cells of {grid.resolution:g} m, {free:,.0f} m² free"
        shown = {"map": size} | shown | {"obstacles": shown["obstacles"] or None}
    return [f"{key}: {value}" for key, value in shown.items() if value is not None]
