"""Find what moves, from scans and odometry alone, and follow each thing as a disc.

A track begins where several beams end in space that an earlier scan showed to be free. Each scan
then refits its disc to the returns that are near it and new, and corrects its velocity.
"""

import math
from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Doubles, Integers, Singles
from oa_rl_core.geometry import Frame, Pose, frame_at, rough_bearing, to_local, to_world
from oa_rl_core.jit import compiled
from oa_rl_core.perception.surroundings import LaserView, beam_toward, reading_of

TRACKED_RANGE = 7.0  # Metres.
X, Y, RADIUS, VX, VY, SIGHTINGS, EVIDENCE, UNSEEN_FOR = range(8)  # The columns of a track.
_TRACKS, _SCANS = range(2)  # The two counts.
_MOST_TRACKS = 24
_BINS = 240  # All round. Any laser is thinned to these, so that all behave alike.
_KEPT_SCANS = 4  # The newest is compared with the oldest.
_SAME_PLACE, _INTRUSION = 0.04, 0.1  # Metres.
_SMALLEST, _LARGEST = 0.12, 0.65  # Radii.
_SAME_THING = 0.3  # Metres between the returns of two neighbouring beams.
_ON_IT = 0.06  # Metres from a disc's edge, within which a return is its own.
_SLOWEST, _FASTEST = 0.2, 3.0  # Metres a second.
# Returns in space that was free, of which one scan gives at most so many. A corner that was
# between two beams gives them for one scan only.
_ENOUGH_EVIDENCE, _EVIDENCE_IN_A_SCAN = 5, 3
_LONGEST_MISSED, _LONGEST_UNSEEN = 0.25, 1.6  # Seconds.
# The columns of a bin's return, and the kinds that it may be of.
_KIND = 2
_NONE, _STILL, _NEW, _INTRUDING, _CLAIMED = range(5)


class Tracker(NamedTuple):
    """In the frame of the poses. All zeros is a tracker that has seen nothing."""

    tracks: Doubles
    counts: Integers
    scanned_at: Doubles  # One value, in seconds.
    scans: Singles  # For each kept scan and bin, the range; or NaN if that is not known.
    lasers: Doubles  # For each kept scan, the laser's frame.
    returns: Doubles  # Workspace: for each bin, its return's x, y and kind.


def empty_tracker() -> Tracker:
    return Tracker(
        tracks=np.zeros((_MOST_TRACKS, UNSEEN_FOR + 1)),
        counts=np.zeros(2, np.int64),
        scanned_at=np.zeros(1),
        scans=np.zeros((_KEPT_SCANS, _BINS), np.float32),
        lasers=np.zeros((_KEPT_SCANS, 4)),
        returns=np.zeros((_BINS, 3)),
    )


@compiled
def reset_tracker(tracker: Tracker) -> None:
    tracker.counts[:] = 0


@compiled
def track_count(tracker: Tracker) -> int:
    return int(tracker.counts[_TRACKS])


@compiled
def is_moving(track: Doubles) -> bool:
    return bool(
        track[EVIDENCE] >= _ENOUGH_EVIDENCE and track[VX] ** 2 + track[VY] ** 2 > _SLOWEST**2
    )


@compiled
def _list_moving(tracker: Tracker, frame: Pose, discs: Doubles) -> int:
    count = 0
    for track in tracker.tracks[: track_count(tracker)]:
        if is_moving(track):
            discs[count, X], discs[count, Y] = to_world(frame_at(frame), track[X], track[Y])
            discs[count, RADIUS], count = track[RADIUS], count + 1
    return count


def moving_discs(tracker: Tracker, frame: Pose) -> Doubles:
    """Rows of x, y and radius, in coordinates in which the poses' frame is at `frame`."""
    discs = np.empty((_MOST_TRACKS, 3))
    return discs[: _list_moving(tracker, frame, discs)]


@compiled
def _look_up(tracker: Tracker, scan: int, x: float, y: float) -> tuple[float, float, float]:
    """A place's distance in a kept scan, and the readings to each side of it."""
    laser = tracker.lasers[scan]
    x, y = to_local(Frame(laser[0], laser[1], laser[2], laser[3]), x, y)
    right = min(int((rough_bearing(x, y) + math.pi) * (_BINS / math.tau)), _BINS - 1)
    left = right + 1 if right + 1 < _BINS else 0
    return math.sqrt(x * x + y * y), tracker.scans[scan, right], tracker.scans[scan, left]


@compiled
def _kind_of(tracker: Tracker, earlier: int, x: float, y: float) -> int:
    distance, one, other = _look_up(tracker, earlier, x, y)
    if min(one, other) > distance + _INTRUSION and not math.isnan(one + other):
        return _INTRUDING
    is_at_a_return = abs(one - distance) < _SAME_PLACE or abs(other - distance) < _SAME_PLACE
    is_between_two = abs(one - other) < _SAME_THING and (one < distance) != (other < distance)
    return _STILL if is_at_a_return or is_between_two else _NEW


@compiled
def _keep_scan(tracker: Tracker, view: LaserView, laser: Frame) -> int:
    """Store the scan, sort its returns by kind, and return the row that it is kept in."""
    seen = int(tracker.counts[_SCANS])
    row, earlier = seen % _KEPT_SCANS, max(seen + 1 - _KEPT_SCANS, 0) % _KEPT_SCANS
    tracker.lasers[row, 0], tracker.lasers[row, 1] = laser.x, laser.y
    tracker.lasers[row, 2], tracker.lasers[row, 3] = laser.cos, laser.sin
    farthest = min(view.range_max, TRACKED_RANGE)
    for index in range(_BINS):
        beam = beam_toward(view, index * (math.tau / _BINS) - math.pi)
        reading, point = reading_of(view, beam), tracker.returns[index]
        tracker.scans[row, index] = farthest if reading > farthest else reading
        point[_KIND] = _NONE
        if reading < farthest:
            direction = view.directions[beam if beam < len(view.ranges) else 0]
            point[X], point[Y] = to_world(laser, reading * direction[0], reading * direction[1])
            point[_KIND] = _kind_of(tracker, earlier, point[X], point[Y]) if seen else _STILL
    tracker.counts[_SCANS] += 1
    return row


@compiled
def _bins_around(laser: Frame, x: float, y: float, radius: float) -> range:
    """Those that point at a disc. They may run past either end."""
    ahead, left = to_local(laser, x, y)
    sine = min(radius / max(math.sqrt(ahead * ahead + left * left), 1e-9), 1.0)
    half = (sine + (math.pi / 2 - 1) * sine**3) * (_BINS / math.tau)
    middle = (rough_bearing(ahead, left) + math.pi) * (_BINS / math.tau)
    return range(math.ceil(middle - half), math.floor(middle + half) + 1)


@compiled
def _fit_disc(
    tracker: Tracker, laser: Frame, guess: tuple[float, float, float], slack: float, trust: float
) -> tuple[float, float, float, int]:
    """Fit a disc to the new returns within `slack` of a guess, by Gauss-Newton, and claim them.

    `trust` is the weight of the guessed radius. The last value counts the returns that
    intrude, or is -1 if the disc does not fit.
    """
    x, y, radius = guess
    bins, count, offered = _bins_around(laser, x, y, radius + slack), 0, 0
    for allowed in (slack, max(0.6 * slack, _ON_IT), max(0.3 * slack, _ON_IT), _ON_IT):
        # The normal equations, which begin as those of the guess.
        xx, xy, yy, sx, sy, weight = 0.02, 0.0, 0.02, 0.0, 0.0, trust
        gx, gy, gr = xx * (guess[0] - x), yy * (guess[1] - y), trust * (guess[2] - radius)
        offered, count = max(offered, count), 0
        for index in bins:
            point = tracker.returns[index % _BINS]
            dx, dy = point[X] - x, point[Y] - y
            distance = max(math.sqrt(dx * dx + dy * dy), 1e-9)
            error, nx, ny = distance - radius, dx / distance, dy / distance
            if _NEW <= point[_KIND] <= _INTRUDING and abs(error) < allowed:
                xx, xy, yy, sx, sy = xx + nx * nx, xy + nx * ny, yy + ny * ny, sx + nx, sy + ny
                gx, gy, gr, weight = gx + nx * error, gy + ny * error, gr + error, weight + 1
                count += 1
        if count < 2:
            return x, y, radius, -1
        xx, xy, yy = xx - sx * sx / weight, xy - sx * sy / weight, yy - sy * sy / weight
        gx, gy, determinant = gx - sx * gr / weight, gy - sy * gr / weight, xx * yy - xy * xy
        dx, dy = (yy * gx - xy * gy) / determinant, (xx * gy - xy * gx) / determinant
        radius = min(max(radius + (gr - sx * dx - sy * dy) / weight, _SMALLEST), _LARGEST)
        x, y = x + dx, y + dy
    if 2 * count < offered or math.hypot(x - guess[0], y - guess[1]) > 1.5 * slack:
        return x, y, radius, -1
    intruding = 0
    for index in bins:
        point = tracker.returns[index % _BINS]
        if point[_KIND] and (point[X] - x) ** 2 + (point[Y] - y) ** 2 < (radius + _ON_IT) ** 2:
            point[_KIND], intruding = _CLAIMED, intruding + (point[_KIND] == _INTRUDING)
    return x, y, radius, min(intruding, _EVIDENCE_IN_A_SCAN)


@compiled
def _follow(tracker: Tracker, scan: int, laser: Frame, track: Doubles, seconds: float) -> bool:
    """Move a track on to the new scan. Return whether it lives on."""
    x, y = track[X] + track[VX] * seconds, track[Y] + track[VY] * seconds
    elapsed, sightings = track[UNSEEN_FOR] + seconds, track[SIGHTINGS]
    guess, trust = (x, y, track[RADIUS]), min(0.1 * sightings, 2.0)
    # A narrow search comes first, because a wide one may take in a neighbour's returns.
    slack = min(0.05 + elapsed * (2.8 if sightings == 1 else 0.6), 0.5)
    fit_x, fit_y, radius, evidence = _fit_disc(tracker, laser, guess, slack, trust)
    if evidence < 0 and sightings > 1 and not track[UNSEEN_FOR]:  # It may have turned.
        guess, slack = (track[X], track[Y], track[RADIUS]), min(0.05 + 2.2 * seconds, 0.5)
        fit_x, fit_y, radius, evidence = _fit_disc(tracker, laser, guess, slack, trust)
        sightings = 1 if evidence >= 0 else sightings
    if evidence < 0:
        track[X], track[Y], track[UNSEEN_FOR] = x, y, elapsed
        distance, one, other = _look_up(tracker, scan, x, y)
        is_gone = one > distance and other > distance
        # If its near side should be in view, it has stopped or turned.
        is_in_view = min(one, other) > distance - track[RADIUS] - _SAME_THING
        patience = _LONGEST_MISSED if is_in_view else min(_LONGEST_UNSEEN, 0.25 * sightings)
        return bool(track[EVIDENCE] >= _ENOUGH_EVIDENCE and elapsed < patience and not is_gone)
    # A larger radius puts the centre farther off, which is no motion.
    grown = (radius - track[RADIUS]) / max(math.hypot(x - laser.x, y - laser.y), 1e-9)
    gain = max(1 / sightings, 0.5) / elapsed
    track[VX] += gain * (fit_x - x - grown * (x - laser.x))
    track[VY] += gain * (fit_y - y - grown * (y - laser.y))
    track[X], track[Y], track[RADIUS] = fit_x, fit_y, radius
    track[SIGHTINGS], track[UNSEEN_FOR] = sightings + 1, 0.0
    track[EVIDENCE] += evidence
    return bool(track[VX] ** 2 + track[VY] ** 2 < _FASTEST**2)


@compiled
def _end_of_thing(tracker: Tracker, index: int, step: int) -> int:
    """The last bin on one side that holds a new return of the same surface."""
    start = tracker.returns[index]
    for _ in range(_BINS // 4):
        one, other = tracker.returns[index % _BINS], tracker.returns[(index + step) % _BINS]
        is_joined = math.hypot(other[X] - one[X], other[Y] - one[Y]) < _SAME_THING
        is_in_reach = math.hypot(other[X] - start[X], other[Y] - start[Y]) < 2 * _LARGEST
        if not (_NEW <= other[_KIND] <= _INTRUDING and is_joined and is_in_reach):
            break
        index += step
    return index


@compiled
def _begin_track(tracker: Tracker, laser: Frame, index: int) -> None:
    first, last = _end_of_thing(tracker, index, -1), _end_of_thing(tracker, index, 1)
    one, other = tracker.returns[first % _BINS], tracker.returns[last % _BINS]
    middle = tracker.returns[(first + last) // 2 % _BINS]
    distance = max(math.hypot(middle[X] - laser.x, middle[Y] - laser.y), 1e-9)
    width = math.hypot(one[X] - other[X], one[Y] - other[Y]) + distance * math.tau / _BINS
    radius = min(max(width / 2, _SMALLEST), _LARGEST)
    scale = 1 + radius / distance
    x, y = laser.x + scale * (middle[X] - laser.x), laser.y + scale * (middle[Y] - laser.y)
    x, y, radius, evidence = _fit_disc(tracker, laser, (x, y, radius), 0.3, 0.05)
    if evidence > 0 and last > first:
        track = tracker.tracks[tracker.counts[_TRACKS]]
        track[:], tracker.counts[_TRACKS] = 0, tracker.counts[_TRACKS] + 1
        track[X], track[Y], track[RADIUS], track[SIGHTINGS] = x, y, radius, 1
        track[EVIDENCE] = evidence


@compiled
def track_scan(tracker: Tracker, view: LaserView, laser: Frame, now: float) -> None:
    seconds, tracker.scanned_at[0] = max(now - tracker.scanned_at[0], 1e-3), now
    scan, kept = _keep_scan(tracker, view, laser), 0
    for track in tracker.tracks[: track_count(tracker)]:
        if _follow(tracker, scan, laser, track, seconds):
            for column in range(len(track)):
                tracker.tracks[kept, column] = track[column]
            kept += 1
    tracker.counts[_TRACKS] = kept
    for index in range(_BINS):
        # One beam alone may have met a thin leg that the earlier scan missed.
        kinds = tracker.returns[index - 1, _KIND], tracker.returns[index, _KIND]
        if kinds[0] == kinds[1] == _INTRUDING and tracker.counts[_TRACKS] < _MOST_TRACKS:
            _begin_track(tracker, laser, index)
