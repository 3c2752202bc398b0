"""The obstacles that move: their state, where they start, and how the robot meets them."""

import math
from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Doubles, Integers
from oa_rl_core.config.world import MOVING_HEIGHT
from oa_rl_core.geometry import Pose, frame_at, to_local
from oa_rl_core.jit import compiled
from oa_rl_core.simulation.motion import CONTACT_GAP, Footprint, distance_to_outline, gap_around
from oa_rl_core.simulation.scene import Scene
from oa_rl_core.streams import Stream, Streams, below, between, seed_streams, seek_episode

# The columns of a group's row. Those of a range hold its least value, and the next its most.
IS_PERSON, HAS_WAYPOINTS, COUNT, RADIUS, SPEED, XS, YS, POINTS = 0, 1, 2, 4, 6, 8, 10, 12
GROUP_COLUMNS = 14
# The columns of a walker's row.
GROUP, WAYPOINT, TO_X, TO_Y, PACE, VX, VY, LAST_X, LAST_Y, FREE, HELD_UP = range(11)

WALL_GAP = 0.02  # Metres that they keep from walls.
_ROOM_AT_THE_START = 1.2  # Metres that they leave around the robot.
_TRIES = 12
_GOLDEN_RATIO = (1 + 5**0.5) / 2
_SHORTEST_STEP = 0.002  # Metres. It bounds the work on a path that grazes something.
_OWN_EPISODES = 2**31  # Added to the episode, so that they share no random numbers with the robot.


class CrowdPlan(NamedTuple):
    """What is constant."""

    groups: Doubles
    points: Doubles  # Each group's given waypoints; or else free places, at which it may start.


class Crowd(NamedTuple):
    circles: Doubles  # As in a scene.
    members: Integers  # As in a scene: `members[0, 1]` counts them.
    walkers: Doubles
    streams: Streams


def empty_crowd(capacity: int) -> Crowd:
    circles, walkers = np.zeros((capacity, 4)), np.zeros((capacity, HELD_UP + 1))
    return Crowd(circles, np.zeros((1, 4), np.int64), walkers, seed_streams(0))


@compiled
def has_blind_group(plan: CrowdPlan) -> bool:
    return bool(len(plan.groups) and not plan.groups[:, IS_PERSON].all())


@compiled
def crowd_size(crowd: Crowd) -> int:
    return int(crowd.members[0, 1])


@compiled
def crowd_scene(crowd: Crowd, scene: Scene) -> Scene:
    """A scene of the crowd alone, for a laser."""
    return Scene(crowd.circles, scene.walls, scene.bounds[:1], crowd.members)


@compiled
def free_share(
    scene: Scene, start: tuple[float, float], end: tuple[float, float], radius: float
) -> float:
    """The share of a straight line that a disc can follow before it nears a wall."""
    dx, dy = end[0] - start[0], end[1] - start[1]
    length, done = max(math.hypot(dx, dy), 1e-9), 0.0
    while done < length:
        x, y = start[0] + dx * done / length, start[1] + dy * done / length
        gap = gap_around(scene, x, y, radius + 2.0) - radius
        if gap < WALL_GAP:
            return done / length
        done += gap - WALL_GAP / 2
    return 1.0


@compiled
def _sample(crowd: Crowd, group: Doubles, column: int) -> float:
    return between(crowd.streams, Stream.WORLD, group[column], group[column + 1])


@compiled
def choose_waypoint(plan: CrowdPlan, scene: Scene, crowd: Crowd, index: int) -> None:
    """The next of those given; or a random point, if there is a straight path to one of a few
    tried; or else the end of the longest path toward one.
    """
    walker, circle = crowd.walkers[index], crowd.circles[index]
    group = plan.groups[int(walker[GROUP])]
    walker[PACE], walker[HELD_UP] = _sample(crowd, group, SPEED), 0.0
    if group[HAS_WAYPOINTS]:
        is_last = walker[WAYPOINT] + 1 == group[POINTS + 1]
        walker[WAYPOINT] = group[POINTS] if is_last else walker[WAYPOINT] + 1
        point = plan.points[int(walker[WAYPOINT])]
        walker[TO_X], walker[TO_Y] = point[0], point[1]
        return
    x, y, longest = circle[0], circle[1], -1.0
    for _ in range(_TRIES):
        to_x, to_y = _sample(crowd, group, XS), _sample(crowd, group, YS)
        share = free_share(scene, (x, y), (to_x, to_y), circle[2])
        length = share * math.hypot(to_x - x, to_y - y)
        if share < 1:  # It stops short, so that it can leave in any direction.
            share *= max(0.0, 1 - 0.3 / max(length, 1e-9))
        if share == 1 or length > longest:
            walker[TO_X], walker[TO_Y] = x + share * (to_x - x), y + share * (to_y - y)
            longest = length
        if share == 1:
            return


@compiled
def member_radius(least: float, most: float, member: int) -> float:
    """The same in each episode, since Gazebo cannot resize a model. They spread over the range."""
    return least + (most - least) * ((0.5 + member * _GOLDEN_RATIO) % 1)


@compiled
def _has_room(crowd: Crowd, x: float, y: float, radius: float, is_person: bool) -> bool:
    for other in crowd.circles[: crowd_size(crowd) if is_person else 0]:
        if math.hypot(other[0] - x, other[1] - y) < radius + other[2]:
            return False
    return True


@compiled
def place_crowd(
    plan: CrowdPlan,
    scene: Scene,
    crowd: Crowd,
    origins: Streams,
    episode: int,
    footprint: Footprint,
    robot: Pose,
) -> None:
    """Sample an episode's crowd. One for whom there is no place away from the robot stays out."""
    seek_episode(crowd.streams, origins, episode + _OWN_EPISODES)
    crowd.members[0, 1] = 0
    for number, group in enumerate(plan.groups):
        first, places = int(group[POINTS]), int(group[POINTS + 1] - group[POINTS])
        spread = int(group[COUNT + 1] - group[COUNT]) + 1
        count = int(group[COUNT]) + below(crowd.streams, Stream.WORLD, spread)
        for member in range(count if places else 0):
            radius, index = (
                member_radius(group[RADIUS], group[RADIUS + 1], member),
                crowd_size(crowd),
            )
            sampled = below(crowd.streams, Stream.WORLD, places)
            for tried in range(places):
                place = member * places // count if group[HAS_WAYPOINTS] else sampled
                row = first + (place + tried) % places
                x, y = plan.points[row, 0], plan.points[row, 1]
                gap = math.hypot(x - robot.x, y - robot.y) - radius - footprint.reach
                if gap > _ROOM_AT_THE_START and _has_room(
                    crowd, x, y, radius, group[IS_PERSON] > 0
                ):
                    circle, walker = crowd.circles[index], crowd.walkers[index]
                    circle[0], circle[1], circle[2], circle[3] = x, y, radius, MOVING_HEIGHT
                    walker[:] = 0
                    walker[GROUP], walker[WAYPOINT] = number, row
                    walker[LAST_X], walker[LAST_Y] = x, y
                    crowd.members[0, 1] += 1
                    choose_waypoint(plan, scene, crowd, index)
                    break


@compiled
def gap_to_crowd(
    crowd: Crowd, footprint: Footprint, before: Pose, after: Pose, horizon: float
) -> float:
    """The gap around the outline after a step of the crowd and the robot, up to `horizon`.

    It is 0 if they touched on the way: as seen from the robot, each one is advanced in stages that
    are too short to cross its gap.
    """
    first, last, least = frame_at(before), frame_at(after), horizon
    for index in range(crowd_size(crowd)):
        circle, walker = crowd.circles[index], crowd.walkers[index]
        bx, by = to_local(last, circle[0], circle[1])
        if bx * bx + by * by > (footprint.reach + circle[2] + max(least, 1.0)) ** 2:
            continue
        ax, ay = to_local(first, walker[LAST_X], walker[LAST_Y])
        length, share = math.hypot(bx - ax, by - ay), 0.0
        while share < 1:
            x, y = ax + share * (bx - ax), ay + share * (by - ay)
            gap = distance_to_outline(footprint, x, y) - circle[2]
            if gap <= CONTACT_GAP:
                return 0.0
            share += max(gap, _SHORTEST_STEP) / length
        least = min(least, distance_to_outline(footprint, bx, by) - circle[2])
    return least if least > CONTACT_GAP else 0.0
