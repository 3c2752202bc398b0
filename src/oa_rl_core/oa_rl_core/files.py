"""Named arrays and a JSON description in one safetensors file: a policy, or a checkpoint."""

import json
import os
from pathlib import Path
from typing import Any

import safetensors
import safetensors.numpy
from numpy.typing import NDArray

# One key, because several are written in any order and equal runs would differ in bytes.
_METADATA_KEY = "oa_rl"
# The errors raised by reading a foreign or truncated file, or by using its description.
MALFORMED = (safetensors.SafetensorError, KeyError, TypeError, ValueError)


def pack_arrays(arrays: dict[str, NDArray[Any]], description: dict[str, Any]) -> bytes:
    return safetensors.numpy.save(arrays, {_METADATA_KEY: json.dumps(description)})


def read_arrays(path: Path) -> tuple[dict[str, NDArray[Any]], dict[str, Any]]:
    with safetensors.safe_open(path, "numpy") as file:
        description = json.loads(file.metadata()[_METADATA_KEY])
        return {name: file.get_tensor(name) for name in file.keys()}, description  # noqa: SIM118


def write_atomically(path: Path, content: bytes, durable: bool = False) -> None:
    """Replace a file in one step. If `durable`, flush the content to disk before that."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)
