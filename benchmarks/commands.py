"""`oa-rl` as users call it: its start-up, its overhead on a long run, and its memory."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from oa_rl_core.config.run import load_config
from oa_rl_core.learning.loops import CompiledLoop
from oa_rl_core.learning.sarsa.agent import SarsaAgent

OA_RL = [sys.executable, "-m", "oa_rl"]
LONG_RUN = 3_000_000
# A child's peak memory begins at its parent's, so the parent must be a small process.
METER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # Of the largest process.


def cost(*command: object) -> Cost:
    metered = [sys.executable, "-c", METER, *map(str, command)]
    done = subprocess.run(metered, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return Cost(*map(float, done.stdout.split()))


def train(episodes: int, *options: object) -> tuple[Cost, int]:
    """Also the report's size in kilobytes."""
    with tempfile.TemporaryDirectory() as out:
        used = cost(*OA_RL, "train", "--episodes", episodes, "--out", out, *options)
        return used, Path(out, "report.html").stat().st_size // 1000


def start_up() -> None:
    train(1)
    rounds = [
        (cost(sys.executable, "-c", "import torch"), cost(*OA_RL, "--help"), train(100)[0])
        for _ in range(5)
    ]
    torch, *ours = (
        statistics.median(c.seconds for c in side) for side in zip(*rounds, strict=True)
    )
    for name, seconds in zip(("--help", "A warm 100-episode run"), ours, strict=True):
        print(
            f"{name}: {seconds:.2f} s against {torch:.2f} s to import torch: {seconds / torch:.2f}x"
        )


def loop_seconds(episodes: int) -> float:
    config = load_config()
    loop = CompiledLoop(config, SarsaAgent(config))
    loop.play(0)
    began = time.perf_counter()
    for chunk in range(episodes // loop.chunk):
        loop.play(loop.chunk, first=chunk * loop.chunk)
    return time.perf_counter() - began


def growth() -> None:
    for episodes in (7000, 150_000, LONG_RUN):
        (seconds, megabytes), report = train(episodes)
        alone = loop_seconds(episodes)
        print(
            f"train, {episodes:,} episodes: {seconds:.1f} s against {alone:.1f} s for the loop "
            f"alone: {alone / seconds:.0%}. {megabytes:.0f} MB; report {report} kB",
            flush=True,
        )


if __name__ == "__main__":
    start_up()
    growth()
