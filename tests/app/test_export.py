import json
import shutil
import sys

import numpy as np
import onnxruntime
import pytest
from support import ROOT

from oa_rl.cli import main
from oa_rl_core.actor import Actor
from oa_rl_core.config.run import load_config
from oa_rl_core.training.agents import build_agent

FORMAT_1 = ROOT / "tests/data/format1"


def exported(policy, out):
    assert main(["export", str(policy), "--out", str(out)]) == 0
    assert str(ROOT).encode() not in out.read_bytes()
    # From bytes, so that weights in another file could not be found.
    session = onnxruntime.InferenceSession(out.read_bytes())
    return session, session.get_modelmeta().custom_metadata_map


def observations(actor, *shape):
    low, high = actor.layout.bounds()
    return np.random.default_rng(0).uniform(low, high, (*shape, len(low))).astype(np.float32)


def test_onnxruntime_takes_our_actions_and_an_export_replaces_another(tmp_path):
    plain = tmp_path / "plain.safetensors"
    plain.write_bytes(build_agent(load_config(learner="qlambda")).policy().to_bytes())
    for policy in (FORMAT_1 / "sarsa", plain, "navigate-jackal"):
        actor, (session, metadata) = Actor(policy), exported(policy, tmp_path / "policy.onnx")
        batch = observations(actor, 200)
        (actions,) = session.run(["action"], {"observation": batch})
        np.testing.assert_allclose(actions, list(map(actor.act, batch)), atol=1e-4)
        assert len(np.unique(actions)) > 1
        assert len(session.run(None, {"observation": batch[:1]})[0]) == 1
        assert json.loads(metadata["observation"]) == actor.layout.describe()
        action = json.loads(metadata["action"])
        if actor.task.navigates:
            assert action["max_speed"] == actor.task.speed_limit > action["max_reverse_speed"] > 0
        else:
            assert [tuple(row["powers"]) for row in action["table"]] == list(actor.task.actions)


def test_memory_is_carried_from_one_decision_to_the_next(tmp_path):
    config = load_config(learner="qlambda", qlambda={"memory": [0.5, 0.9]})
    (policy := tmp_path / "policy.safetensors").write_bytes(build_agent(config).policy().to_bytes())
    actor, (session, metadata) = Actor(policy), exported(policy, tmp_path / "policy.onnx")
    steps, theirs = observations(actor, 10, 30), []
    memory = np.zeros((30, json.loads(metadata["memory"])["size"]), np.float32)
    for batch in steps:
        actions, memory = session.run(None, {"observation": batch, "memory": memory})
        theirs.append(actions)
    for episode, actions in zip(steps.swapaxes(0, 1), np.transpose(theirs), strict=True):
        actor.reset()
        assert list(map(actor.act, episode)) == actions.tolist()
    assert len(np.unique(theirs)) > 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("rules.safetensors --out new.onnx", "only a network"),
        ("nowhere --out new.onnx", "no such file"),
        ("pioneer3dx --out rules.safetensors", "ends in .onnx"),
        ("pioneer3dx --out policy.onnx", "is not ONNX"),
        ("pioneer3dx --out empty.onnx", "is not ONNX"),
        ("pioneer3dx", "Missing option"),
    ],
)
def test_a_refusal_is_one_line_and_loses_nothing(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("rules.safetensors", "policy.onnx"):
        shutil.copy(FORMAT_1 / "rules.safetensors", name)
    (tmp_path / "empty.onnx").touch()
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert main(["export", *arguments.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_a_missing_extra_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "oa_rl_core.export.onnx_file", raising=False)
    monkeypatch.setitem(sys.modules, "onnx", None)
    assert main(["export", "pioneer3dx", "--out", str(tmp_path / "new.onnx")]) == 2
    assert "pip install '.[onnx]'" in capsys.readouterr().err
