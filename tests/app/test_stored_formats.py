"""What each released format version wrote must still open, whole."""

import shutil

import pytest
from support import ROOT, episodes_written

from oa_rl.cli import main
from oa_rl_core.abstraction.rollouts import goal_pct
from oa_rl_core.learning.policy import load_policy

FORMAT_1 = ROOT / "tests/data/format1"


@pytest.mark.parametrize(
    ("name", "length", "longer", "episodes"),
    [
        ("sarsa", "episodes: 3", "episodes: 5", 5),
        ("qlambda", "episodes: 3", "episodes: 5", 5),
        ("ppo", "steps: 4000", "steps: 12000", None),
    ],
)
def test_a_stored_run_goes_on_from_its_checkpoint(name, length, longer, episodes, tmp_path):
    stored, run = FORMAT_1 / name, shutil.copytree(FORMAT_1 / name, tmp_path / name)
    assert main(["resume", str(run)]) == 0
    for key, tensor in load_policy(stored).tensors.items():
        assert (load_policy(run).tensors[key] == tensor).all()
    config = run / "config.yaml"
    config.write_text(config.read_text().replace(f"\n{length}\n", f"\n{longer}\n"))
    assert main(["resume", str(run)]) == 0
    assert (run / "episodes.csv").read_text().startswith((stored / "episodes.csv").read_text())
    assert episodes_written(run) > episodes_written(stored)
    assert episodes in (None, episodes_written(run))
    assert main(["eval", str(stored), "--episodes", "2"]) == 0


@pytest.mark.parametrize(
    "file", ["format1/sarsa", "format1/rules.safetensors", "pioneer3dx.safetensors"]
)
def test_a_stored_policy_still_drives(file):
    assert goal_pct(load_policy(ROOT / "tests/data" / file), episodes=200, seed=0) > 70
