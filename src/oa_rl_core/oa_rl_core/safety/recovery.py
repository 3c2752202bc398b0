"""Free a robot that has got stuck: move it a little, in the way that gains most room."""

import math

from oa_rl_core.arrays import Doubles
from oa_rl_core.geometry import Pose, Velocity, along_arc, frame_at, to_local
from oa_rl_core.jit import compiled
from oa_rl_core.perception.surroundings import RETURNS, Body, Surroundings
from oa_rl_core.safety.limit import Limiter, stays_in_seen_space
from oa_rl_core.simulation.motion import distance_to_outline

_STUCK_STEPS = 15  # For which the outline has moved by less than:
_STUCK_METRES = 0.08
_SPEED, _SECONDS = 0.15, 0.6  # Of the outline's fastest point in a trial move, and its length.
_STEPS_PER_ATTEMPT, _MOST_ATTEMPTS = 7, 4  # Each attempt at one place goes on for longer.
_ENOUGH_ROOM, _SOFTNESS = 0.3, 0.03  # Metres.
_MOVES = (
    (-1.0, 0.0),
    (-0.7, 0.5),
    (-0.7, -0.5),
    (0.0, 1.0),
    (0.0, -1.0),
    (0.7, 0.5),
    (0.7, -0.5),
    (1.0, 0.0),
)

# The values that a recovery keeps.
_X, _Y, _HEADING, _STILL_FOR, _STEPS_LEFT, _ATTEMPTS, _STUCK_X, _STUCK_Y = range(8)
RECOVERY_SIZE = 8


@compiled
def is_recovering(recovery: Doubles, body: Body, pose: Pose, speed_limit: float) -> bool:
    """Call it once a step while the robot should be moving."""
    turned = abs(math.sin((pose.heading - recovery[_HEADING]) / 2)) * 2 * body.reach
    if math.hypot(pose.x - recovery[_X], pose.y - recovery[_Y]) + turned > min(
        _STUCK_METRES, 0.3 * speed_limit
    ):
        recovery[_X], recovery[_Y], recovery[_HEADING] = pose
        recovery[_STILL_FOR] = 0
    recovery[_STILL_FOR] += 1
    recovery[_STEPS_LEFT] -= 1
    if recovery[_STILL_FOR] > _STUCK_STEPS and recovery[_STEPS_LEFT] <= 0:
        is_same_place = math.hypot(pose.x - recovery[_STUCK_X], pose.y - recovery[_STUCK_Y]) < 0.5
        recovery[_ATTEMPTS] = recovery[_ATTEMPTS] % _MOST_ATTEMPTS + 1 if is_same_place else 1
        recovery[_STEPS_LEFT], recovery[_STILL_FOR] = _STEPS_PER_ATTEMPT * recovery[_ATTEMPTS], 0
        recovery[_STUCK_X], recovery[_STUCK_Y] = pose.x, pose.y
    return bool(recovery[_STEPS_LEFT] > 0)


@compiled
def _room(limiter: Limiter, around: Surroundings, pose: Pose) -> float:
    """A smooth minimum of the gaps, so that moving away from one of two near things counts."""
    frame, crowding = frame_at(pose), math.exp(-_ENOUGH_ROOM / _SOFTNESS)
    for index in range(around.counts[RETURNS]):
        x, y = to_local(frame, around.returns[index, 0], around.returns[index, 1])
        if x * x + y * y < (limiter.footprint.reach + _ENOUGH_ROOM) ** 2:
            crowding += math.exp(-distance_to_outline(limiter.footprint, x, y) / _SOFTNESS)
    return -_SOFTNESS * math.log(crowding)


@compiled
def escape(
    limiter: Limiter, body: Body, around: Surroundings, pose: Pose, toward: tuple[float, float]
) -> Velocity:
    """Of moves that gain as much room, the best leaves the robot facing `toward` a point."""
    best, most = (0.0, 0.0), -math.inf
    for forward, turn in _MOVES:
        move = forward * _SPEED, turn * _SPEED / body.reach
        end = along_arc(pose, *move, _SECONDS)
        x, y = to_local(frame_at(end), *toward)
        worth = min(
            _room(limiter, around, end),
            _room(limiter, around, along_arc(pose, *move, _SECONDS / 3)) + 0.03,
        )
        worth -= 0.03 * abs(math.atan2(y, x))
        if worth > most and stays_in_seen_space(limiter, around, body, pose, move):
            best, most = move, worth
    return best
