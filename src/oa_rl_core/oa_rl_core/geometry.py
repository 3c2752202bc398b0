"""Plane geometry in metres and radians: x forward, y left, angles counter-clockwise."""

import math
from typing import NamedTuple

from oa_rl_core.jit import compiled

Velocity = tuple[float, float]  # The speed in m/s, and the turn rate in rad/s.
STILL: Velocity = (0.0, 0.0)


class Pose(NamedTuple):
    x: float
    y: float
    heading: float


class Frame(NamedTuple):
    """A pose with its heading's cosine and sine worked out."""

    x: float
    y: float
    cos: float
    sin: float


SAME_FRAME = Frame(0.0, 0.0, 1.0, 0.0)


def compose(frame: Pose, pose: Pose) -> Pose:
    """A pose that is given in a frame, as seen from where that frame is given."""
    cos, sin = math.cos(frame.heading), math.sin(frame.heading)
    x, y = frame.x + cos * pose.x - sin * pose.y, frame.y + sin * pose.x + cos * pose.y
    return Pose(x, y, frame.heading + pose.heading)


def inverse(frame: Pose) -> Pose:
    return compose(Pose(0.0, 0.0, -frame.heading), Pose(-frame.x, -frame.y, 0.0))


def turn_between(first: Pose, last: Pose) -> float:
    return math.remainder(last.heading - first.heading, math.tau)


@compiled
def frame_at(pose: Pose) -> Frame:
    return Frame(pose.x, pose.y, math.cos(pose.heading), math.sin(pose.heading))


@compiled
def ahead(frame: Frame, distance: float) -> Frame:
    x, y = frame.x + distance * frame.cos, frame.y + distance * frame.sin
    return Frame(x, y, frame.cos, frame.sin)


@compiled
def to_local(frame: Frame, x: float, y: float) -> tuple[float, float]:
    dx, dy = x - frame.x, y - frame.y
    return frame.cos * dx + frame.sin * dy, frame.cos * dy - frame.sin * dx


@compiled
def to_world(frame: Frame, x: float, y: float) -> tuple[float, float]:
    return frame.x + frame.cos * x - frame.sin * y, frame.y + frame.sin * x + frame.cos * y


BEARING_ERROR = 0.004  # The largest error of `rough_bearing`, in radians.


@compiled
def rough_bearing(x: float, y: float) -> float:
    """atan2(y, x) to within BEARING_ERROR, at a fraction of its cost."""
    ratio = min(abs(x), abs(y)) / max(abs(x), abs(y), 1e-300)
    angle = ratio * (math.pi / 4 + 0.273 * (1 - ratio))
    angle = math.pi / 2 - angle if abs(y) > abs(x) else angle
    return math.copysign(math.pi - angle if x < 0 else angle, y)


@compiled
def along_arc(pose: Pose, speed: float, turn_rate: float, duration: float) -> Pose:
    """Move at a constant velocity, exactly: the chord of an arc bisects its turn."""
    half_turn = turn_rate * duration / 2
    chord = speed * duration * (math.sin(half_turn) / half_turn if half_turn else 1.0)
    bearing = pose.heading + half_turn
    x, y = pose.x + chord * math.cos(bearing), pose.y + chord * math.sin(bearing)
    heading = bearing + half_turn
    return Pose(x, y, heading - 2 * math.pi * math.floor(heading / (2 * math.pi) + 0.5))


@compiled
def distance_to_segment(x: float, y: float, ax: float, ay: float, bx: float, by: float) -> float:
    dx, dy = bx - ax, by - ay
    share = min(1.0, max(0.0, ((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy)))
    return math.sqrt((x - ax - share * dx) ** 2 + (y - ay - share * dy) ** 2)


@compiled
def ray_to_circle(cos: float, sin: float, x: float, y: float, radius: float) -> tuple[float, float]:
    """How far a ray from the origin runs to enter and to leave a circle; infinite if it misses."""
    along, aside = cos * x + sin * y, cos * y - sin * x
    half_chord_squared = radius * radius - aside * aside
    if half_chord_squared < 0 or along < 0:
        return math.inf, math.inf
    half_chord = math.sqrt(half_chord_squared)
    return along - half_chord, along + half_chord


@compiled
def ray_to_segment(cos: float, sin: float, ax: float, ay: float, bx: float, by: float) -> float:
    """How far a ray from the origin runs to meet a segment; infinite if it misses."""
    a_aside, b_aside = cos * ay - sin * ax, cos * by - sin * bx
    if a_aside * b_aside > 0 or a_aside == b_aside:
        return math.inf
    distance = (ax * by - ay * bx) / (b_aside - a_aside)
    return distance if distance >= 0 else math.inf
