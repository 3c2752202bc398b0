"""The examples that no tutorial runs in this way. tests/docs/test_tutorials.py runs the rest."""

import json
import os
import sys
import tomllib

import pytest
from support import OA_RL, ROOT, assert_same_files, run

from oa_rl.cli import main
from oa_rl_core.learning.policy import load_policy

OWN_LEARNER = ROOT / "examples/own_learner"


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """What pip would write for the example, from its own project file."""
    groups = tomllib.loads((OWN_LEARNER / "pyproject.toml").read_text())["project"]["entry-points"]
    (info := tmp_path / "site/linear-1.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: linear\nVersion: 1.0\n")
    ((group, points),) = groups.items()
    (info / "entry_points.txt").write_text(f"[{group}]\nlinear = {points['linear']}\n")
    for folder in (info.parent, OWN_LEARNER):
        monkeypatch.syspath_prepend(folder)
        monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)


def test_a_user_s_learner_trains_transfers_and_is_studied(installed, tmp_path, capsys):
    assert main(["train", "--learner", "linear", "--episodes", "1500", "--out", "run"]) == 0
    capsys.readouterr()
    assert main(["eval", "run", "--episodes", "200", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["goal_pct"] > 30
    (tmp_path / "study.yaml").write_text(
        "scenarios: 2\nbase: {learner: linear, episodes: 30, transfer: pt_pr, source: run}\n"
        "grid: {own.alpha: [0.001, 0.05]}"
    )
    assert main(["study", "study.yaml", "--out", "study", "--workers", "1"]) == 0
    slow, fast = (load_policy(f"study/trials/{number}/0.safetensors") for number in (1, 2))
    assert (slow.kind, slow.episodes) == ("linear", 1530)
    assert slow.to_bytes() != fast.to_bytes()


@pytest.mark.ros
@pytest.mark.parametrize("learner", ["linear", "qlambda"])
def test_the_agent_node_runs_any_learner_to_the_same_result(learner, installed, tmp_path):
    arguments = ["train", "--learner", learner, "--episodes", "6", "--out"]
    assert main([*arguments, "direct"]) == 0
    assert run([*OA_RL, *arguments, "graph", "--ros"]).returncode == 0
    assert_same_files(tmp_path / "graph", tmp_path / "direct")


def test_the_stable_baselines_example_trains_and_scores():
    done = run([sys.executable, ROOT / "examples/stable_baselines.py", 50_000])
    assert done.returncode == 0, done.stderr
    name, value = done.stdout.split()
    assert name == "goal_pct"
    assert float(value) > 60  # An untrained network scores under 10.
