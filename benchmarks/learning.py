"""The compiled loop against the same algorithm in torch autograd, on one core."""

import functools

import torch

from benchmarks.autograd_agent import AutogradAgent
from benchmarks.timing import compare, rate
from oa_rl_core.config.run import RunConfig, load_config
from oa_rl_core.learning.loops import CompiledLoop, PythonLoop
from oa_rl_core.learning.sarsa.agent import SarsaAgent


def compiled_rate(config: RunConfig) -> float:
    loop = CompiledLoop(config, SarsaAgent(config))
    loop.play(0)
    return rate(lambda: loop.play(config.episodes).steps.sum())


def autograd_rate(config: RunConfig) -> float:
    """The baseline steps the same compiled simulator, so the gap is the learner's alone."""
    loop = PythonLoop(config, agent := AutogradAgent(config))
    if not config.replay:
        loop.play(1)
        return rate(lambda: loop.play(200).steps.sum())
    # Start with the store full, as it is for all but the first 100 episodes of a run.
    agent.config = config.with_changes(experience_replay={"every": 10**9})
    loop.play(config.experience_replay.capacity)
    agent.config = config
    return rate(lambda: loop.play(30).steps.sum())


def main() -> None:
    torch.set_num_threads(1)
    for algorithm in ("base", "r"):
        config = load_config(actions=6, transfer=algorithm)
        ours, theirs = (functools.partial(run, config) for run in (compiled_rate, autograd_rate))
        compare(f"Compiled loop against autograd, {algorithm}", ours, theirs, "decisions/s")


if __name__ == "__main__":
    main()
