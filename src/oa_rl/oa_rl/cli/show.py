"""The command that animates a controller's episodes."""

import contextlib
import itertools
from typing import Annotated

import typer

from oa_rl.cli.common import NoMap, Policy, Robot, Seed, World
from oa_rl.cli.progress import with_progress
from oa_rl.lineup import plan_lineup
from oa_rl_core.config.files import user_path
from oa_rl_core.config.run import MAX_EPISODES
from oa_rl_core.errors import InputError
from oa_rl_core.files import write_atomically

_SHOWN, _SEARCHED = 5, 100


def show(
    policy: Policy,
    episodes: Annotated[
        str | None,
        typer.Option(
            metavar="N",
            help=f"How many episodes to play. Default: {_SHOWN}, or {_SEARCHED} with --failures.",
        ),
    ] = None,
    episode: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            max=MAX_EPISODES,
            help="Show only the episode with this number in eval's episodes.csv.",
        ),
    ] = None,
    failures: Annotated[
        bool, typer.Option("--failures", help=f"Show only the first {_SHOWN} episodes that fail.")
    ] = False,
    seed: Seed = None,
    world: World = None,
    robot: Robot = None,
    no_map: NoMap = False,
    out: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="The GIF file to write. Default: beside the policy."),
    ] = None,
) -> None:
    if episode and (episodes or failures):
        raise InputError("episode: it picks one episode; leave out --episodes and --failures")
    options = {"seed": seed, "world": world, "robot": robot}
    options["episodes"] = episodes or str(_SEARCHED if failures else _SHOWN)
    lineup = plan_lineup([policy], options, has_map=not no_map)
    given = user_path(policy)  # A shipped policy's animation goes in the working folder.
    beside = given / "animation.gif" if given.is_dir() else given.with_suffix(".gif")
    target = user_path(out) if out else beside
    if target.suffix.lower() != ".gif":
        raise InputError(f"out: give a file that ends in .gif; got {out!r}")
    from oa_rl_core.reports.animation import animate

    numbers = range(episode - 1, episode) if episode else range(lineup.config.episodes)
    with contextlib.closing(lineup.record(numbers)) as played:
        recordings = (one for (one,) in played)
        if failures:
            failed = (one for one in with_progress(recordings, len(numbers)) if one.has_failed)
            shown = list(itertools.islice(failed, _SHOWN))
            failed.close()
        gif = animate(lineup.config, shown if failures else recordings)
    if not gif:
        print(
            f"None of the first {len(numbers):,} episodes fails; raise --episodes to look further"
        )
        return
    write_atomically(target, gif)
    print(f"Animation: {target}")
