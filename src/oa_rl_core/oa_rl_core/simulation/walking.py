"""Move a crowd. Blind obstacles keep to their lines; people avoid each other and the robot."""

import math
from typing import NamedTuple

from oa_rl_core.geometry import Frame, Pose, frame_at, to_local
from oa_rl_core.jit import compiled
from oa_rl_core.simulation.crowd import (
    FREE,
    GROUP,
    HELD_UP,
    IS_PERSON,
    LAST_X,
    LAST_Y,
    PACE,
    TO_X,
    TO_Y,
    VX,
    VY,
    WALL_GAP,
    Crowd,
    CrowdPlan,
    choose_waypoint,
    crowd_size,
)
from oa_rl_core.simulation.motion import Footprint, distance_to_outline, gap_around
from oa_rl_core.simulation.scene import Scene

_NEAR_ENOUGH = 0.25  # Metres from its waypoint at which a person heads for the next.
_PATIENCE = 1.5  # Seconds for which one who is held up goes on trying.
_ACCELERATION = 3.0
_PERSONAL_SPACE, _WARY_WITHIN = 0.5, 0.7  # Metres from another person, and from the robot's lane.
_LEAST_GAP = 0.1  # Metres. No person steps any nearer to the robot or to its lane.
_LANE_SECONDS = 1.5  # The lane is the robot's path over that time, as it is moving now.
_SIDESTEP = 0.5  # Of each push, the share that goes to the right, so that two can pass.
# The cosine and sine of the turns that are tried when a step is barred.
_DETOURS = ((1.0, 0.0), (0.77, -0.64), (0.77, 0.64), (0.26, -0.97), (0.26, 0.97))


class _Lane(NamedTuple):
    footprint: Footprint
    robot: Frame
    length: float  # Negative if the robot reverses.


@compiled
def _gap_to_lane(lane: _Lane, x: float, y: float, radius: float) -> tuple[float, float, float]:
    """The gap, and the direction that leads away from the lane."""
    ahead, left = to_local(lane.robot, x, y)
    ahead -= min(max(ahead, min(lane.length, 0.0)), max(lane.length, 0.0))
    distance = max(math.sqrt(ahead * ahead + left * left), 1e-9)
    if distance > lane.footprint.reach + radius + _WARY_WITHIN:
        return math.inf, 0.0, 0.0
    gap = min(distance_to_outline(lane.footprint, ahead, left), distance) - radius
    cos, sin = lane.robot.cos / distance, lane.robot.sin / distance
    return gap, cos * ahead - sin * left, sin * ahead + cos * left


@compiled
def _push(crowd: Crowd, index: int, lane: _Lane) -> tuple[float, float, bool]:
    """Away from those nearby, in units of the person's pace; and whether anyone is nearby."""
    x, y, radius = crowd.circles[index, 0], crowd.circles[index, 1], crowd.circles[index, 2]
    gap, away_x, away_y = _gap_to_lane(lane, x, y, radius)
    strength, has_company = 2 * max(0.0, 1 - gap / _WARY_WITHIN), False
    push_x, push_y = strength * away_x, strength * away_y
    for other in range(crowd_size(crowd)):
        dx, dy = x - crowd.circles[other, 0], y - crowd.circles[other, 1]
        touching = radius + crowd.circles[other, 2]
        if other != index and dx * dx + dy * dy < (touching + _PERSONAL_SPACE) ** 2:
            distance, has_company = max(math.sqrt(dx * dx + dy * dy), 1e-9), True
            strength = 1.5 * (1 - (distance - touching) / _PERSONAL_SPACE) / distance
            push_x, push_y = push_x + strength * dx, push_y + strength * dy
    return push_x - _SIDESTEP * push_y, push_y + _SIDESTEP * push_x, has_company


@compiled
def _bumps_into_another(crowd: Crowd, index: int, x: float, y: float) -> bool:
    own = crowd.circles[index]
    for other in range(crowd_size(crowd)):
        circle = crowd.circles[other]
        after = (x - circle[0]) ** 2 + (y - circle[1]) ** 2
        before = (own[0] - circle[0]) ** 2 + (own[1] - circle[1]) ** 2
        if other != index and after < min(before, (own[2] + circle[2]) ** 2):
            return True
    return False


@compiled
def _try_step(
    scene: Scene, crowd: Crowd, index: int, lane: _Lane, has_company: bool, dx: float, dy: float
) -> bool:
    circle, walker = crowd.circles[index], crowd.walkers[index]
    x, y, radius = circle[0] + dx, circle[1] + dy, circle[2]
    gap = _gap_to_lane(lane, x, y, radius)[0]
    if gap < _LEAST_GAP and gap < _gap_to_lane(lane, circle[0], circle[1], radius)[0]:
        return False
    if has_company and _bumps_into_another(crowd, index, x, y):
        return False
    # The walls are looked at again only when the space that was known to be free is used up.
    free = walker[FREE] - math.sqrt(dx * dx + dy * dy)
    if free < 0:
        free = gap_around(scene, x, y, radius + 1.0) - radius - WALL_GAP
    if free >= 0:
        circle[0], circle[1], walker[FREE] = x, y, free
    return bool(free >= 0)


@compiled
def _walk(scene: Scene, crowd: Crowd, index: int, lane: _Lane, seconds: float) -> bool:
    """Move a person. Return whether it is time for a new waypoint."""
    circle, walker = crowd.circles[index], crowd.walkers[index]
    to_x, to_y = walker[TO_X] - circle[0], walker[TO_Y] - circle[1]
    distance, pace = max(math.sqrt(to_x * to_x + to_y * to_y), 1e-9), walker[PACE]
    push_x, push_y, has_company = _push(crowd, index, lane)
    x, y = to_x / distance + push_x, to_y / distance + push_y
    scale = pace / max(1.0, math.sqrt(x * x + y * y))
    x, y = scale * x - walker[VX], scale * y - walker[VY]
    scale = min(1.0, _ACCELERATION * seconds / max(math.sqrt(x * x + y * y), 1e-9))
    x, y = walker[VX] + scale * x, walker[VY] + scale * y
    walker[VX], walker[VY] = 0.0, 0.0
    for cos, sin in _DETOURS:
        vx, vy = cos * (cos * x - sin * y), cos * (sin * x + cos * y)
        if _try_step(scene, crowd, index, lane, has_company, vx * seconds, vy * seconds):
            walker[VX], walker[VY] = vx, vy
            break
    if walker[VX] * to_x + walker[VY] * to_y < 0.3 * pace * distance:
        walker[HELD_UP] += seconds
    return bool(distance < _NEAR_ENOUGH or walker[HELD_UP] > _PATIENCE)


@compiled
def _glide(crowd: Crowd, index: int, seconds: float) -> bool:
    """Move a blind obstacle. Return whether it has reached its waypoint."""
    circle, walker = crowd.circles[index], crowd.walkers[index]
    to_x, to_y = walker[TO_X] - circle[0], walker[TO_Y] - circle[1]
    share = min(1.0, walker[PACE] * seconds / max(math.sqrt(to_x * to_x + to_y * to_y), 1e-9))
    circle[0], circle[1] = circle[0] + share * to_x, circle[1] + share * to_y
    return bool(share == 1)


@compiled
def move_crowd(
    plan: CrowdPlan,
    scene: Scene,
    crowd: Crowd,
    footprint: Footprint,
    robot: Pose,
    speed: float,
    seconds: float,
) -> None:
    """Advance by at most 0.1 s, around a robot that has that pose and speed."""
    lane = _Lane(footprint, frame_at(robot), speed * _LANE_SECONDS)
    for index in range(crowd_size(crowd)):
        walker = crowd.walkers[index]
        walker[LAST_X], walker[LAST_Y] = crowd.circles[index, 0], crowd.circles[index, 1]
        if plan.groups[int(walker[GROUP]), IS_PERSON]:
            is_done = _walk(scene, crowd, index, lane, seconds)
        else:
            is_done = _glide(crowd, index, seconds)
        if is_done:
            choose_waypoint(plan, scene, crowd, index)
