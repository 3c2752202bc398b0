"""What `oa-rl world` does."""

import io
from pathlib import Path

from oa_rl.cli.common import Printed
from oa_rl_core.config.files import user_path
from oa_rl_core.config.run import load_config
from oa_rl_core.errors import InputError
from oa_rl_core.reports.maps import world_figure
from oa_rl_core.runs.folder import write_atomically

_FORMATS = ("png", "svg", "pdf")
_CREATOR = "oa-rl world"  # Marks the pictures that may be replaced.


def draw(world: str, out: str | None, robot: str | None, seed: str | None) -> Printed:
    # Never plain NAME.png, which is often a map's own image.
    target = user_path(out) if out else Path(f"{Path(world).stem}.world.png")
    if (kind := target.suffix[1:].lower()) not in _FORMATS:
        raise InputError(f"out: give a file that ends in .png, .svg or .pdf; got {out!r}")
    if out and target.is_file() and _CREATOR.encode() not in target.read_bytes():
        raise InputError(f"out: {target} exists, and may be a map; delete it, or choose another")
    config, picture = load_config(world=world, robot=robot, seed=seed), io.BytesIO()
    world_figure(config).savefig(picture, format=kind, dpi=130, metadata={"Creator": _CREATOR})
    write_atomically(target, picture.getvalue())
    found = config.world
    result = {
        "obstacles": list(found.random.count) if found.random else len(found.obstacles),
        "map_cells": found.map and [found.map.columns, found.map.rows],
        "starts": len(found.starts) or "drawn",
        "goal": list(found.goal.at) if found.goal.at else "drawn",
        "goal_from": config.perception.goal_from,
        "max_steps": config.rules.max_steps,
        "picture": str(target),
    }
    return result, [f"{key}: {value}" for key, value in result.items() if value is not None]
