import contextlib
import dataclasses
import io
import itertools
import json
import shutil
from pathlib import Path

import pytest

from oa_rl.cli import main
from oa_rl_core.learning.policy import load_policy
from oa_rl_core.runs.tables import read_rows

STUDY = """
name: <b>small</b>
protocol: abstraction
scenarios: 1
pioneer:
  source: {actions: 3, episodes: 200}
  target: {world: yard, episodes: 120, abstraction.rounds: 1}
maze: {table: {episodes: 300}, adaptation_episodes: 20}
"""


def printed(*arguments):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        assert main([*map(str, arguments), "--json"]) == 0
    return json.loads(out.getvalue())


@pytest.fixture(scope="module")
def made(trained, tmp_path_factory):
    source = tmp_path_factory.mktemp("rules") / "<i>source.safetensors"
    shutil.copy(trained.source, source)
    return printed("abstract", source, "--prototypes", 12)


def test_eval_scores_the_rules_as_abstract_did(made):
    assert len(made["rules"]) == made["prototypes"] <= 12
    assert printed("eval", made["policy"])["goal_pct"] == made["goal_pct"]


def test_the_page_shows_every_rule(made):
    page = Path(made["page"]).read_text()
    assert all(sentence in page for sentence in made["rules"])
    assert page.count("<svg") == made["prototypes"] + 1
    assert "&lt;i&gt;source" in page


@pytest.mark.browser
def test_the_page_loads_cleanly_in_a_browser(made, browser):
    browser.open(Path(made["page"]))
    assert len(browser.find_all(".rules svg")) == made["prototypes"]
    assert browser.complaints() == []


def test_wrong_input_gets_one_line_and_writes_nothing(made, trained, tmp_path, capsys):
    rules, out = load_policy(made["policy"]), ["--out", tmp_path / "new.safetensors"]
    damaged, other = tmp_path / "damaged", tmp_path / "other"
    damaged.write_bytes(dataclasses.replace(rules, tensors={}).to_bytes())
    task = rules.task.with_changes(robot="pioneer3dx")
    other.write_bytes(dataclasses.replace(rules, task=task).to_bytes())
    (tmp_path / "taken.html").touch()
    before = sorted(tmp_path.iterdir())
    for arguments, message in [
        (["abstract", trained.path, "--out", made["policy"]], "exists"),
        (["abstract", trained.path, "--out", tmp_path / "taken.safetensors"], "taken.html exists"),
        (["abstract", trained.path, "--out", tmp_path], "name a file"),
        (["abstract", trained.path, "--out", damaged / "rules"], "cannot write"),
        (["abstract", trained.path, *out, "--prototypes", "1"], "prototypes"),
        (["abstract", trained.path, *out, "--seed", "-1"], "seed"),
        (["abstract", trained.path, other, *out], "other: its robot differs"),
        (["abstract", tmp_path / "absent", *out], "no such file"),
        (["abstract", damaged, *out], "damaged: the policy's rules"),
        (["eval", damaged], "damaged: the policy's rules"),
        (["train", "--transfer", "abstract", "--source", damaged, *out], "the policy's rules"),
    ]:
        assert main(list(map(str, arguments))) == 2
        (line,) = capsys.readouterr().err.splitlines()
        assert message in line
    assert sorted(tmp_path.iterdir()) == before


def test_the_study_reports_every_target_and_goes_on_from_its_trials(tmp_path, capsys):
    (file := tmp_path / "small.yaml").write_text(STUDY)
    command = ["study", file, "--out", out := tmp_path / "out", "--workers", 1]
    result = printed(*command)
    means = {(r["task"], r["measure"]): float(r["mean"]) for r in read_rows(out / "summary.csv")}
    ratio = next(r for r in result["targets"] if r["target"] == "Guided over unguided early steps")
    expected = means["maze", "guided_steps"] / means["maze", "scratch_steps"]
    assert (ratio["value"], ratio["met"]) == (pytest.approx(expected, rel=1e-4), None)
    assert {row["answer"] for row in result["comparisons"]} == {"too few scenarios to decide"}
    assert "&lt;b&gt;small" in (out / "report.html").read_text()

    # The same trial five times over is enough scenarios for the targets to be judged.
    for trial, seed in itertools.product(list(out.glob("trials/*/0.json")), range(1, 5)):
        shutil.copy(trial, trial.with_stem(str(seed)))
    targets = printed(*command, "--scenarios", 5)["targets"]
    assert [row["met"] for row in targets] == [round(r["value"], 9) <= r["limit"] for r in targets]

    assert printed(*command) == result
    assert "2 of 2 trials are already done" in capsys.readouterr().err
    (out / "trials/maze/0.json").write_text("{")
    assert main(list(map(str, command))) == 2
    assert "0.json: damaged" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("protocol: other", "protocol"),
        ("{protocol: abstraction, pioneer: {target: {transfer: pt}}}", "pioneer.target: transfer"),
        ("{protocol: abstraction, pioneer: {target: {actions: 3}}}", "more than the task's 3"),
        ("{protocol: abstraction, maze: {early_episodes: 9999}}", "early_episodes"),
    ],
)
def test_a_wrong_study_is_refused_before_it_starts(text, message, tmp_path, capsys):
    (tmp_path / "mine.yaml").write_text(text)
    assert main(["study", str(tmp_path / "mine.yaml"), "--out", str(tmp_path / "out")]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
