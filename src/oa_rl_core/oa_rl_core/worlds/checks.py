"""Refuse a world in which a task's robot cannot start, or cannot arrive."""

import functools
import math

import numpy as np

from oa_rl_core.config.world import World
from oa_rl_core.errors import InputError
from oa_rl_core.worlds.dealer import Dealer, deal, dealer_for
from oa_rl_core.worlds.floor import build_floor, cell_at, extent, flood, gap_at, grown
from oa_rl_core.worlds.needs import Needs

_SAMPLES, _TRIES = 10, 200
_CELLS = 250_000


def _check_given_places(world: World, needs: Needs) -> None:
    goal = world.goal.at
    if goal and not gap_at(world, *goal, 1.0):
        raise InputError(f"goal.at: {list(goal)} is inside an obstacle; move it into free space")
    for start in world.starts:
        to_goal = math.dist(start, goal) if goal else math.inf
        if to_goal <= needs.goal_distance:
            raise InputError(f"starts: {list(start)} is already at the goal; move it farther off")
        gap = min(gap_at(world, *start, 2 * needs.reach), to_goal - needs.goal_radius)
        if gap <= needs.reach:
            raise InputError(
                f"starts: {list(start)} is {gap:.2f} m from an obstacle; "
                f"move it to where the robot has {needs.reach:.2f} m to face every way"
            )


def _check_way_exists(world: World, needs: Needs) -> None:
    """Each rounding favours the world, so that none with a way is refused."""
    assert world.goal.at
    corners = grown(extent(world), needs.goal_distance + 2 * needs.passage)
    cell = math.sqrt(np.ptp(corners, axis=0).prod() / _CELLS)
    slack = cell / math.sqrt(2)
    if slack >= needs.narrowest:
        return
    floor = build_floor(world, corners, cell, needs.narrowest)
    disc = (*world.goal.at, needs.goal_distance + slack)
    _, count = flood(floor, disc, needs.narrowest - slack, (0.0, math.inf))
    floor.is_reached[floor.reached[:count]] = True
    for start in world.starts:
        if not floor.is_reached[cell_at(floor, *start)]:
            raise InputError(
                f"goal.at: {list(world.goal.at)} cannot be reached from the start {list(start)}; "
                f"move one of them, or open a way over {2 * needs.narrowest:.2f} m wide"
            )


def _draws(dealer: Dealer, samples: int) -> bool:
    return not any(math.isnan(deal(dealer, episode, _TRIES).x) for episode in range(samples))


def _check_draws(world: World, needs: Needs) -> None:
    if needs.nearest <= needs.goal_distance:
        raise InputError(f"distance: must exceed rules.goal_distance, {needs.goal_distance:g}")
    dealer = dealer_for(world, needs, 0)
    fullest = dealer._replace(scatterer=dealer.scatterer._replace(fewest=dealer.scatterer.most))
    if world.random and not _draws(fullest, _SAMPLES):
        raise InputError(
            "random: these obstacles leave the robot no way through; "
            "lower count, size or in_the_way, or raise spread or distance"
        )
    way = f"{needs.nearest:g} to {needs.farthest:g} m"
    for start in dealer.starts:
        if not _draws(dealer._replace(starts=start[None]), 1):
            raise InputError(
                f"starts: no place for a goal is {way} of driving from {start.tolist()}; "
                "move it, or change distance or area"
            )
    if not _draws(dealer, 1):
        raise InputError(
            f"distance: found no start with {needs.turning_room:.2f} m to turn in that is {way} of "
            "driving from a goal; change distance or area, or give starts and goal.at"
        )


@functools.lru_cache(maxsize=32)
def check_world(world: World, needs: Needs) -> None:
    _check_given_places(world, needs)
    (_check_draws if world.changes else _check_way_exists)(world, needs)
