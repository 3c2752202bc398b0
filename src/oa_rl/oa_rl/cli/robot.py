"""The commands that prepare for a physical robot."""

import json
import tempfile
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import typer

from oa_rl.cli.common import (
    Episodes,
    Gui,
    Json,
    Policy,
    Robot,
    Seed,
    World,
    given_options,
    option,
    print_result,
)
from oa_rl.deployment import plan_rehearsal
from oa_rl.graph import rehearsal_graph
from oa_rl.plans import check_ros_is_installed
from oa_rl.processes import run_graph
from oa_rl_core.config.files import user_path
from oa_rl_core.errors import InputError, RunError, naming
from oa_rl_core.perception.blob import pick_colour
from oa_rl_core.perception.goal import colour_mask
from oa_rl_core.signals import interrupt_once


def rehearse(
    policy: Policy,
    driver: Annotated[str, option("driver", "NAME|FILE")],
    episodes: Episodes = "20",
    seed: Seed = None,
    sim: Annotated[
        str, typer.Option(metavar="NAME", help="The simulator: gazebo or embedded.")
    ] = "gazebo",
    world: World = None,
    robot: Robot = None,
    max_speed: Annotated[str | None, option("max_speed", "M/S")] = None,
    keepout: Annotated[str | None, option("keepout", "FILE")] = None,
    gui: Gui = False,
    as_json: Json = False,
) -> None:
    options = given_options(locals())
    check_ros_is_installed()
    with interrupt_once(), tempfile.TemporaryDirectory() as scratch:
        results = Path(scratch, "results.json")
        run_graph(rehearsal_graph(plan_rehearsal(options), results))
        if not results.exists():
            raise RunError("the rehearsal was stopped before its end")
        episodes = json.loads(results.read_text())
    goals, contacts = (sum(episode[key] for episode in episodes) for key in ("success", "contact"))
    line = f"Reached the goal in {goals} of {len(episodes)} episodes, with {contacts} contacts"
    print_result({"goals": goals, "contacts": contacts, "episodes": episodes}, [line], as_json)


def colour(
    photo: Annotated[
        str,
        typer.Argument(
            metavar="PHOTO", help="A JPEG or PNG photo with the goal object in its middle."
        ),
    ],
    as_json: Json = False,
) -> None:
    with naming(photo):
        data = np.fromfile(path, np.uint8) if (path := user_path(photo)).is_file() else None
        bgr = cv2.imdecode(data, cv2.IMREAD_COLOR) if data is not None and len(data) else None
        if bgr is None:
            raise InputError("no such file" if data is None else "not a JPEG or PNG image")
        rgb = np.ascontiguousarray(bgr[..., ::-1], np.uint8)
        low, high = pick_colour(rgb)
    share = 100 * float(np.mean(colour_mask(rgb, low, high) > 0))
    lines = [
        f"# For your driver preset. It selects {share:.0f}% of the photo.",
        f"goal: {{hsv_low: {low}, hsv_high: {high}}}",
    ]
    print_result({"hsv_low": low, "hsv_high": high, "selected_pct": share}, lines, as_json)
