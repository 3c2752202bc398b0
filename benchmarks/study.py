"""`oa-rl study thesis`, against the time that torch autograd would need for its updates alone."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch

from benchmarks.autograd_agent import AutogradAgent
from benchmarks.table import rate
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


def main() -> None:
    with tempfile.TemporaryDirectory() as out:
        began = time.perf_counter()
        command = [sys.executable, "-m", "oa_rl", "study", "thesis", "--out", out]
        subprocess.run(command, check=True, capture_output=True)
        seconds = time.perf_counter() - began
        rows = [*read_rows(Path(out, "trials.csv")), *read_rows(Path(out, "sources.csv"))]
    updates = sum(int(row["updates"]) for row in rows)
    needed = updates / autograd_updates_per_second()
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
    print(
        f"Thesis study: {seconds:.0f} s for {updates:,} updates, against {needed:,.0f} s in "
        f"autograd on one core: {needed / seconds:,.0f}x. Largest process: {peak:.2f} GB"
    )


if __name__ == "__main__":
    main()
