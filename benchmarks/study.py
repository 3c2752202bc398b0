"""`oa-rl study thesis`, against the time that torch autograd would need for its updates alone."""

import os
import tempfile
from pathlib import Path

import numpy as np
import torch

from benchmarks.autograd_agent import AutogradAgent
from benchmarks.commands import OA_RL, Cost, cost
from benchmarks.timing import rate
from oa_rl_core.config.run import load_config
from oa_rl_core.runs.tables import read_rows

SAMPLE = 20_000


def autograd_updates_per_second() -> float:
    """An update and the forward pass for its next value, with no simulator."""
    torch.set_num_threads(1)
    agent = AutogradAgent(load_config())
    states = np.random.default_rng(0).random((SAMPLE, 24), np.float32)

    def learn() -> int:
        for state in states:
            agent.act(state)
        return agent.updates

    return rate(learn)


def study(workers: int) -> tuple[Cost, int]:
    """Also how many updates it made."""
    with tempfile.TemporaryDirectory() as out:
        used = cost(*OA_RL, "study", "thesis", "--out", out, "--workers", workers)
        rows = [*read_rows(Path(out, "trials.csv")), *read_rows(Path(out, "sources.csv"))]
    return used, sum(int(row["updates"]) for row in rows)


def main() -> None:
    (seconds, megabytes), updates = study(workers=2)
    needed = updates / autograd_updates_per_second()
    print(
        f"Thesis study: {seconds:.0f} s for {updates:,} updates, against {needed:,.0f} s in "
        f"autograd on one core: {needed / seconds:,.0f}x. Largest process: {megabytes:.0f} MB",
        flush=True,
    )
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    alone = study(workers=1)[0].seconds
    print(f"Thesis study on one core: {alone:.0f} s; two are {alone / seconds:.2f}x as fast")


if __name__ == "__main__":
    main()
