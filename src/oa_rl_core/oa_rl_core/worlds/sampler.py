"""Sample an episode's start, goal and obstacles, as a function of the seed and its number."""

import contextlib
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
from oa_rl_core.simulation.groups import UNINDEXED
from oa_rl_core.simulation.scene import GOAL, Scene
from oa_rl_core.streams import Stream, Streams, below, seed_streams, seek_episode, uniform
from oa_rl_core.worlds.clearances import Clearances, clearances_of
from oa_rl_core.worlds.generators import generate
from oa_rl_core.worlds.places import SamplingArea, build_sampling_area, sample_places
from oa_rl_core.worlds.scatter import ObstacleSampler, build_obstacle_sampler, scatter, shape_pool

UNTIL_IT_FITS = 2**62  # Tries. A task is accepted only if a few are enough.
_SAMPLES_CHECKED, _TRIES_CHECKED = 10, 200
_CORNERS = ((0.5, 0.5), (-0.5, 0.5), (-0.5, -0.5), (0.5, -0.5))


class EpisodeSampler(NamedTuple):
    origins: Streams  # As the seed leaves them.
    streams: Streams
    starts: Doubles
    goal: Doubles  # This episode's x and y.
    clearances: Clearances
    obstacles: ObstacleSampler
    places: SamplingArea


def build_sampler(task: TaskConfig, seed: int) -> EpisodeSampler:
    world, clearances = task.world, clearances_of(task)
    if world.is_sampled:
        check_sampling(world, clearances)  # Or `sample_episode` might try for ever.
    return _sampler_for(world, clearances, seed)


def _can_sample(sampler: EpisodeSampler, episodes: int) -> bool:
    starts = (sample_episode(sampler, episode, _TRIES_CHECKED) for episode in range(episodes))
    return not any(math.isnan(start.x) for start in starts)


@functools.lru_cache(maxsize=32)
def check_sampling(world: World, clearances: Clearances) -> None:
    """Refuse a world in which a few tries find no start, goal or obstacles that fit."""
    if clearances.nearest <= clearances.goal_distance:
        raise InputError(f"distance: must exceed rules.goal_distance, {clearances.goal_distance:g}")
    sampler = _sampler_for(world, clearances, 0)
    fullest = sampler._replace(obstacles=sampler.obstacles._replace(fewest=sampler.obstacles.most))
    if world.random and not _can_sample(fullest, _SAMPLES_CHECKED):
        raise InputError(
            "random: these obstacles leave the robot no way through; "
            "lower count, size or in_the_way, or raise spread or distance"
        )
    lengths = f"{sampler.places.nearest:.3g} to {clearances.farthest:g} m"
    for start in sampler.starts:
        if not _can_sample(sampler._replace(starts=start[None]), 1):
            raise InputError(
                f"starts: no place for a goal is {lengths} of driving from {start.tolist()}; "
                "move it, or change distance or area"
            )
    if not _can_sample(sampler, 1):
        raise InputError(
            f"distance: found no start with {clearances.turning_room:.2f} m to turn in "
            f"that is {lengths} of driving from a goal; change distance or area, "
            "or give starts and goal.at"
        )


def _sampler_for(world: World, clearances: Clearances, seed: int) -> EpisodeSampler:
    return EpisodeSampler(
        seed_streams(seed),
        seed_streams(seed),
        np.array(world.starts, np.float64).reshape(-1, 2),
        np.array(world.goal.at or (0, 0), np.float64),
        clearances,
        build_obstacle_sampler(world.random),
        build_sampling_area(world, clearances),
    )


@compiled
def sample_heading(streams: Streams) -> float:
    """In single precision, which survives the trip through a quaternion unchanged."""
    return np.float64(np.float32((2 * uniform(streams, Stream.HEADING) - 1) * math.pi))


@compiled
def sample_episode(sampler: EpisodeSampler, episode: int, tries: int) -> Pose:
    """Sample the episode's goal and obstacles, and return its start. Episodes count from 0."""
    streams, clearances, goal = sampler.streams, sampler.clearances, sampler.goal
    seek_episode(streams, sampler.origins, episode)
    if sampler.obstacles.most:
        x, y = scatter(sampler.obstacles, clearances, goal, streams, tries)
    elif len(sampler.places.can_sample):
        x, y = sample_places(sampler.places, clearances, sampler.starts, goal, streams, tries)
    else:
        start = sampler.starts[below(streams, Stream.START, len(sampler.starts))]
        x, y = start[0], start[1]
    return Pose(x, y, sample_heading(streams))


@compiled
def place_obstacles(scene: Scene, sampler: EpisodeSampler) -> None:
    """Put the sampled goal and obstacles into the scene."""
    scene.circles[GOAL, 0], scene.circles[GOAL, 1] = sampler.goal[0], sampler.goal[1]
    obstacles, circles, walls = sampler.obstacles, GOAL + 1, 0
    if not obstacles.most:
        return
    for index in range(obstacles.placed[0]):
        size, pose = obstacles.sizes[obstacles.picked[index]], obstacles.poses[index]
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
    scene.members[UNINDEXED, 1], scene.members[UNINDEXED, 3] = circles, walls


def obstacle_poses(sampler: EpisodeSampler) -> dict[int, Pose]:
    """Where this episode's obstacles stand, by their index in the pool."""
    count, picked, poses = sampler.obstacles[-3:]
    return {int(picked[index]): Pose(*poses[index].tolist()) for index in range(count[0])}


def _generated_world(task: TaskConfig, seed: int, episode: int) -> World:
    """A few of the worlds that are generated are too crowded for a path of the length asked for."""
    for attempt in range(_TRIES_CHECKED):
        world = generate(task.world, task.robot, seed, episode, attempt)
        with contextlib.suppress(InputError):
            return episode_world(task.model_copy(update={"world": world}), seed, episode)
    raise InputError("distance: the generated worlds have no path of that length; lower it")


def episode_world(task: TaskConfig, seed: int, episode: int) -> World:
    """Return a fixed world with the episode's sampled start, goal and obstacles."""
    world = task.world
    if world.generate:
        return _generated_world(task, seed, episode)
    if not world.is_sampled:
        return world
    sampler, pool = build_sampler(task, seed), shape_pool(world.random)
    start = sample_episode(sampler, episode, UNTIL_IT_FITS)
    obstacles = list(world.obstacles)
    for index, (x, y, yaw) in obstacle_poses(sampler).items():
        turned = {"yaw": math.degrees(yaw)} if isinstance(pool[index], Box) else {}
        obstacles.append(pool[index].model_copy(update={"at": (x, y)} | turned))
    goal = world.goal.model_copy(update={"at": tuple(sampler.goal.tolist())})
    sampled = {"goal": goal, "obstacles": tuple(obstacles), "starts": (start[:2],), "random": None}
    return world.model_copy(update=sampled)
