"""Policy files that cannot be used."""

import dataclasses

import numpy as np
import pytest
import safetensors.numpy

from oa_rl_core.errors import InputError
from oa_rl_core.learning.policy import load_policy


def test_broken_and_foreign_policies_are_refused(trained, tmp_path):
    good, policy = trained.policy.read_bytes(), load_policy(trained.path)
    diverged = dataclasses.replace(policy, tensors={"gain": np.array(np.nan, np.float32)})
    for content, message in [
        (good[:-8], "cut short"),
        (b"", "not an oa_rl policy"),
        (safetensors.numpy.save(policy.tensors), "not an oa_rl policy"),
        (good.replace(b'version\\": 1', b'version\\": 9'), "not 9; upgrade"),
        (diverged.to_bytes(), "not all finite"),
    ]:
        (tmp_path / "policy.safetensors").write_bytes(content)
        with pytest.raises(InputError, match=message):
            load_policy(tmp_path)
