"""Pack episodes for the page's player, and choose those that fit into it."""

import base64
import collections
import json
import math
import zlib
from typing import Any, NamedTuple

import numpy as np
import shapely

from oa_rl_core.arrays import Doubles
from oa_rl_core.playback.recording import Frame, Played
from oa_rl_core.reports.backdrop import backdrop
from oa_rl_core.task.rules import Outcome
from oa_rl_core.worlds.clearance_grid import grown

MOST_CLIPS = 100
MOST_BYTES = 6_000_000
_SUCCESSES_WITH_FAILURES = 2  # So many compete with the failures for room, to compare them with.
_ROUTE_POINTS = 60
_ROUTE_TOLERANCE = 0.03  # Metres.
_MARGIN = 2.0  # Metres around the paths, in the whole view.
_SURROUNDINGS = 6.0  # Metres around that view, in the picture of the world.
_WIDEST = 1.8  # The player's width over its height.


class Clip(NamedTuple):
    """One episode, with every controller's drive in it."""

    episode: int
    outcomes: tuple[Outcome, ...]
    packed: str  # JSON, deflated, in Base64.

    @property
    def has_failed(self) -> bool:
        return set(self.outcomes) != {Outcome.GOAL}


def view_of(played: Played) -> Doubles:
    """The lowest and highest corners around the paths and the goal."""
    points = np.vstack([*(one.path for one in played), played[0].goal])
    return grown(np.array([points.min(axis=0), points.max(axis=0)]), _MARGIN)


def _pictured(view: Doubles) -> Doubles:
    """The corners of what a player of any usual shape shows, even when it follows the robot."""
    width, height = np.ptp(view, axis=0)
    half = np.array([max(width, _WIDEST * height), max(width, height)]) / 2
    return grown(view.mean(axis=0) + np.array([-half, half]), _SURROUNDINGS)


def _hundredths(values: Any) -> Any:
    """Whole numbers are short. What is not finite becomes 0."""
    finite = np.nan_to_num(np.asarray(values, np.float64), posinf=0, neginf=0)
    return np.rint(100 * finite).astype(np.int64).tolist()


def _few_points(route: Doubles) -> Doubles:
    if len(route) > 2:
        line = shapely.simplify(
            shapely.linestrings(route), _ROUTE_TOLERANCE, preserve_topology=False
        )
        route = shapely.get_coordinates(line)
    return np.vstack([route[: -1 : math.ceil(len(route) / _ROUTE_POINTS) or 1], route[-1:]])


def _describe(frame: Frame) -> dict[str, Any]:
    measures = frame._asdict() | {"route": _few_points(frame.route)}
    names = "pose", "laser", "ranges", "route", "moving"
    return {name: _hundredths(measures[name]) for name in names} | {
        "step": frame.step,
        "slowed": math.ceil(100 * frame.slowed),
        "reason": frame.reason,
        "strip": int(frame.strips.argmax()) if frame.strips.any() else None,
        "action": int(frame.values.argmax()) if len(frame.values) else None,
    }


def _pack(played: Played) -> str:
    view = view_of(played)
    described = {
        "view": view.tolist(),
        "goal": played[0].goal,
        "backdrop": backdrop(played[0].world, _pictured(view)),
        "drives": [
            {
                "outcome": one.outcome.label,
                "bearings": one.bearings.round(4).tolist(),
                "frames": [_describe(frame) for frame in one.frames],
            }
            for one in played
        ],
    }
    text = json.dumps(described, separators=(",", ":"))
    return base64.b64encode(zlib.compress(text.encode())).decode()


class ClipLibrary:
    """Holds at most `MOST_CLIPS` in `MOST_BYTES`, however many episodes it is offered.

    Failures push successes out. Each combination of outcomes takes its turn, so that a rare kind
    of failure, or the failure of a good controller, is not lost among the common ones.
    """

    def __init__(self) -> None:
        self._clips: dict[tuple[bool, int, int], Clip] = {}  # By rank; the lowest stay.
        self._offered: collections.Counter[tuple[Outcome, ...]] = collections.Counter()
        self._best_dropped: tuple[bool, int, int] | None = None

    def offer(self, played: Played) -> None:
        clip = Clip(played[0].episode, tuple(one.outcome for one in played), "")
        turn = self._offered[clip.outcomes]
        self._offered[clip.outcomes] += 1
        rank = not clip.has_failed and turn >= _SUCCESSES_WITH_FAILURES, turn, clip.episode
        if self._best_dropped and rank > self._best_dropped:
            return
        self._clips[rank] = clip._replace(packed=_pack(played))
        self.fit_into(MOST_BYTES)

    def fit_into(self, room: int) -> None:
        while self._clips and (len(self._clips) > MOST_CLIPS or self._bytes() > room):
            self._best_dropped = max(self._clips)
            del self._clips[self._best_dropped]

    def failures_first(self) -> list[Clip]:
        return sorted(self._clips.values(), key=lambda clip: (not clip.has_failed, clip.episode))

    def _bytes(self) -> int:
        return sum(len(clip.packed) for clip in self._clips.values())
