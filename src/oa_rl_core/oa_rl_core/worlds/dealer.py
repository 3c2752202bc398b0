"""All that an episode draws, as a function of the seed and the episode's number alone."""

import functools
import math
from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Doubles
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.config.world import Box, World
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import Pose, frame_at, to_world
from oa_rl_core.jit import compiled
from oa_rl_core.simulation.groups import LOOSE
from oa_rl_core.simulation.scene import GOAL, Scene
from oa_rl_core.streams import Stream, Streams, below, seed_streams, seek_episode, uniform
from oa_rl_core.worlds.needs import Needs, needs_of
from oa_rl_core.worlds.places import Places, build_places, draw_places
from oa_rl_core.worlds.scatter import Scatterer, build_scatterer, scatter, shape_pool

UNTIL_IT_FITS = 2**62  # Tries. A task is accepted only if a few are enough.
_SAMPLES_CHECKED, _TRIES_CHECKED = 10, 200
_CORNERS = ((0.5, 0.5), (-0.5, 0.5), (-0.5, -0.5), (0.5, -0.5))


class Dealer(NamedTuple):
    origins: Streams  # As the seed leaves them.
    streams: Streams
    starts: Doubles
    goal: Doubles  # This episode's x and y.
    needs: Needs
    scatterer: Scatterer
    places: Places


def build_dealer(task: TaskConfig, seed: int) -> Dealer:
    world, needs = task.world, needs_of(task)
    if world.changes:
        check_sampling(world, needs)  # Or `deal` might try for ever.
    return _dealer_for(world, needs, seed)


def _can_sample(dealer: Dealer, episodes: int) -> bool:
    return not any(math.isnan(deal(dealer, n, _TRIES_CHECKED).x) for n in range(episodes))


@functools.lru_cache(maxsize=32)
def check_sampling(world: World, needs: Needs) -> None:
    """Refuse a world in which a few tries find no start, goal or obstacles that fit."""
    if needs.nearest <= needs.goal_distance:
        raise InputError(f"distance: must exceed rules.goal_distance, {needs.goal_distance:g}")
    dealer = _dealer_for(world, needs, 0)
    fullest = dealer._replace(scatterer=dealer.scatterer._replace(fewest=dealer.scatterer.most))
    if world.random and not _can_sample(fullest, _SAMPLES_CHECKED):
        raise InputError(
            "random: these obstacles leave the robot no way through; "
            "lower count, size or in_the_way, or raise spread or distance"
        )
    way = f"{dealer.places.nearest:.3g} to {needs.farthest:g} m"
    for start in dealer.starts:
        if not _can_sample(dealer._replace(starts=start[None]), 1):
            raise InputError(
                f"starts: no place for a goal is {way} of driving from {start.tolist()}; "
                "move it, or change distance or area"
            )
    if not _can_sample(dealer, 1):
        raise InputError(
            f"distance: found no start with {needs.turning_room:.2f} m to turn in that is {way} of "
            "driving from a goal; change distance or area, or give starts and goal.at"
        )


def _dealer_for(world: World, needs: Needs, seed: int) -> Dealer:
    return Dealer(
        seed_streams(seed),
        seed_streams(seed),
        np.array(world.starts, np.float64).reshape(-1, 2),
        np.array(world.goal.at or (0, 0), np.float64),
        needs,
        build_scatterer(world.random),
        build_places(world, needs),
    )


@compiled
def deal(dealer: Dealer, episode: int, tries: int) -> Pose:
    """Draw the episode's goal and obstacles, and return its start. Episodes count from 0."""
    streams = dealer.streams
    seek_episode(streams, dealer.origins, episode)
    if dealer.scatterer.most:
        x, y = scatter(dealer.scatterer, dealer.needs, dealer.goal, streams, tries)
    elif len(dealer.places.is_roomy):
        x, y = draw_places(dealer.places, dealer.needs, dealer.starts, dealer.goal, streams, tries)
    else:
        start = dealer.starts[below(streams, Stream.START, len(dealer.starts))]
        x, y = start[0], start[1]
    # A heading in single precision survives the trip through a quaternion unchanged.
    heading = np.float32((2 * uniform(streams, Stream.HEADING) - 1) * math.pi)
    return Pose(x, y, np.float64(heading))


@compiled
def furnish(scene: Scene, dealer: Dealer) -> None:
    """Put what has been dealt into the scene."""
    scene.circles[GOAL, 0], scene.circles[GOAL, 1] = dealer.goal[0], dealer.goal[1]
    scatterer, circles, walls = dealer.scatterer, GOAL + 1, 0
    if not scatterer.most:
        return
    for index in range(scatterer.placed[0]):
        size, pose = scatterer.sizes[scatterer.picked[index]], scatterer.poses[index]
        if not size[1]:
            circle, circles = scene.circles[circles], circles + 1
            circle[0], circle[1], circle[2], circle[3] = pose[0], pose[1], size[0], size[3]
            continue
        frame = frame_at(Pose(pose[0], pose[1], pose[2]))
        for side in range(4):
            wall, a, b = scene.walls[walls + side], _CORNERS[side], _CORNERS[(side + 1) % 4]
            wall[0], wall[1] = to_world(frame, a[0] * size[1], a[1] * size[2])
            wall[2], wall[3] = to_world(frame, b[0] * size[1], b[1] * size[2])
            wall[4] = size[3]
        walls += 4
    scene.members[LOOSE, 1], scene.members[LOOSE, 3] = circles, walls


def dealt_poses(dealer: Dealer) -> dict[int, Pose]:
    """Where this episode's obstacles stand, by their index in the pool."""
    count, picked, poses = dealer.scatterer[-3:]
    return {int(picked[index]): Pose(*poses[index].tolist()) for index in range(count[0])}


def episode_world(task: TaskConfig, seed: int, episode: int) -> World:
    """An episode's world as one in which nothing is left to draw, but for the heading."""
    world = task.world
    if not world.changes:
        return world
    dealer, pool = build_dealer(task, seed), shape_pool(world.random)
    start = deal(dealer, episode, UNTIL_IT_FITS)
    obstacles = list(world.obstacles)
    for index, (x, y, yaw) in dealt_poses(dealer).items():
        turned = {"yaw": math.degrees(yaw)} if isinstance(pool[index], Box) else {}
        obstacles.append(pool[index].model_copy(update={"at": (x, y)} | turned))
    goal = world.goal.model_copy(update={"at": tuple(dealer.goal.tolist())})
    dealt = {"goal": goal, "obstacles": tuple(obstacles), "starts": (start[:2],), "random": None}
    return world.model_copy(update=dealt)
