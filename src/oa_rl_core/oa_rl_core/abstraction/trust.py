"""Choose whether the rules or the learner acts in an episode of guided learning."""

import math
from typing import NamedTuple

import numpy as np

from oa_rl_core.arrays import Doubles, Integers
from oa_rl_core.jit import compiled
from oa_rl_core.learning.reuse import SOURCE, TARGET
from oa_rl_core.streams import Stream, Streams, uniform

_MEMORY = 20  # Each acting policy's score averages about this many episodes.
_DECISIVE_LEAD = 0.05


class Trust(NamedTuple):
    half_life: float
    chance: float  # The score of an untrained policy. Rules that do no better are not followed.
    scores: Doubles  # How well the learner and the rules have lately done, from 0 to 1.
    episodes: Integers  # How many episodes each has acted in.


def build_trust(half_life: float, chance: float, best: float) -> Trust:
    """Until the rules have acted, they are assumed to score `best`."""
    scores = np.zeros(2)
    scores[SOURCE] = best
    return Trust(float(half_life), float(chance), scores, np.zeros(2, np.int64))


@compiled
def rules_share(trust: Trust) -> float:
    """Return the chance that the rules act. It fades with time, and drops if they fall behind."""
    age = (trust.episodes[SOURCE] + trust.episodes[TARGET]) / trust.half_life
    fading = 1 / (1 + age * age)
    lead = trust.scores[SOURCE] - max(trust.scores[TARGET], trust.chance)
    return float(fading / (1 + math.exp(-lead / _DECISIVE_LEAD)))


@compiled
def sample_acting_policy(trust: Trust, streams: Streams) -> int:
    return SOURCE if uniform(streams, Stream.REUSE_CHOICE) < rules_share(trust) else TARGET


@compiled
def record_score(trust: Trust, acting: int, score: float) -> None:
    trust.episodes[acting] += 1
    weight = 1 / min(trust.episodes[acting] + 1, _MEMORY)  # The first guess counts as an episode.
    trust.scores[acting] += weight * (score - trust.scores[acting])
