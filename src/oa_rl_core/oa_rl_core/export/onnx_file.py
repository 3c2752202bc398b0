"""Convert a policy to ONNX with torch's exporter, and write it without losing another file."""

import contextlib
import logging
import os
import warnings
from collections.abc import Iterator
from pathlib import Path

import torch

from oa_rl_core.actor import Actor
from oa_rl_core.errors import InputError, naming, needing_extra
from oa_rl_core.export.metadata import describe
from oa_rl_core.export.networks import NETWORKS
from oa_rl_core.files import write_atomically
from oa_rl_core.learning.policy import RULES, Policy, load_policy

with needing_extra("onnx"):
    import onnx
    import onnxscript  # noqa: F401  Torch's exporter needs it.

_OPSET = 18


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """The exporter warns of its own internals, and of packages that no policy needs."""
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)


def _convert(policy: Policy) -> bytes:
    if policy.kind not in NETWORKS:
        what = "it holds rules" if policy.kind == RULES else f"its learner is {policy.kind!r}"
        raise InputError(f"{what}, and only a network ({', '.join(NETWORKS)}) can be exported")
    actor, network = Actor(policy), NETWORKS[policy.kind](policy).eval()
    sizes, outputs = {"observation": actor.layout.size}, ["action"]
    if network.memory_size:
        sizes["memory"] = network.memory_size
        outputs.append("next_memory")
    with _quietly():
        program = torch.onnx.export(
            network,
            tuple(torch.zeros(2, size) for size in sizes.values()),
            input_names=list(sizes),
            output_names=outputs,
            dynamic_shapes=[{0: "batch"} for _ in sizes],
            opset_version=_OPSET,
            verbose=False,
        )
    assert program
    model = program.model_proto
    for node in model.graph.node:
        node.ClearField("metadata_props")  # Stack traces, with the paths of this installation.
    onnx.helper.set_model_props(model, describe(actor, network.memory_size))
    return bytes(model.SerializeToString())


def _is_onnx(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        onnx.checker.check_model(path)
    except (onnx.checker.ValidationError, ValueError):
        return False
    return True


def export_policy(policy_or_run: str | Path, out: Path) -> None:
    if out.suffix.lower() != ".onnx":
        raise InputError(f"out: give a file that ends in .onnx; got {str(out)!r}")
    if os.path.lexists(out) and not _is_onnx(out):
        raise InputError(f"out: {out} exists and is not ONNX; choose another --out")
    policy = load_policy(policy_or_run)
    with naming(policy_or_run):
        content = _convert(policy)
    write_atomically(out, content)
