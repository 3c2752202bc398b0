"""Paired random streams: one for each thing that is sampled, all fixed by one seed.

Two algorithms given the same seed meet the same starts and headings in the same episodes, however
differently they use the other streams. Each stream is a SplitMix64 generator (Steele, Lea and
Flood, 2014), whose whole state is one integer that compiled code can advance and a file can hold.
"""

import math
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from oa_rl_core.jit import compiled

Streams = NDArray[np.uint64]


class Stream(IntEnum):
    WEIGHTS = 0
    START = 1
    HEADING = 2
    EXPLORE = 3
    RANDOM_ACTION = 4
    REPLAY_CHOICE = 5
    REPLAY_REPLACEMENT = 6
    REUSE_CHOICE = 7
    SOURCE_SEEDS = 8
    ROBOT = 9
    NOISE = 10
    WORLD = 11


_INCREMENT = 0x9E3779B97F4A7C15
# The streams that the environment samples from, and how many numbers each episode reserves.
_SAMPLES_PER_EPISODE = (
    (Stream.START.value, 1),
    (Stream.HEADING.value, 1),
    (Stream.ROBOT.value, 4),
    (Stream.NOISE.value, 2**32),
    (Stream.WORLD.value, 2**32),
)


def seed_streams(seed: int) -> Streams:
    return np.asarray(
        np.random.SeedSequence(seed).generate_state(len(Stream), np.uint64), np.uint64
    )


@compiled
def seek_episode(streams: Streams, origins: Streams, episode: int) -> None:
    """Jump to an episode's random numbers. `origins` holds the freshly seeded streams."""
    for stream, samples in _SAMPLES_PER_EPISODE:
        skipped = np.uint64(episode) * np.uint64(samples)
        streams[stream] = origins[stream] + skipped * np.uint64(_INCREMENT)


@compiled
def uniform(streams: Streams, stream: Stream) -> float:
    """Sample uniformly from [0, 1)."""
    streams[stream.value] += np.uint64(_INCREMENT)
    bits = streams[stream.value]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return float(bits >> np.uint64(11)) * 2.0**-53


@compiled
def between(streams: Streams, stream: Stream, low: float, high: float) -> float:
    return low + (high - low) * uniform(streams, stream)


@compiled
def normal(streams: Streams, stream: Stream) -> float:
    """Sample a standard normal value by the Box-Muller transform."""
    radius = math.sqrt(-2 * math.log(1 - uniform(streams, stream)))
    return radius * math.cos(2 * math.pi * uniform(streams, stream))


@compiled
def rough_normal(streams: Streams, stream: Stream) -> float:
    """The sum of four uniform values, cut from one sample. It is several times as quick."""
    bits, total = int(uniform(streams, stream) * 2**52), 0
    for part in range(4):
        total += (bits >> 13 * part) & 8191
    return (total - 2 * 8191) * (math.sqrt(3) / 8192)


@compiled
def below(streams: Streams, stream: Stream, count: int) -> int:
    """Sample uniformly from 0 to `count` - 1."""
    return int(uniform(streams, stream) * count)
