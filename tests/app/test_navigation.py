import json

import numpy as np
import pytest
import yaml
from navigation_support import TWO_ROOMS, write_barn_clone

from oa_rl.cli import main
from oa_rl_core.navigation.barn import BarnWorld, barn_score
from oa_rl_core.navigation.evaluation import Drive
from oa_rl_core.task.rules import Outcome


@pytest.fixture
def result_of(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rooms.yaml").write_text(yaml.safe_dump(TWO_ROOMS))

    def run(command):
        assert main([*command.split(), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_a_short_robot_file_trains_and_is_scored(result_of, tmp_path):
    (tmp_path / "mine.yaml").write_text("radius: 0.22\nmax_speed: 0.6\nlaser: {field_of_view: 270}")
    transfer = "--transfer pt --source navigate-turtlebot4"
    result_of(
        f"train --task navigate --robot mine.yaml --world rooms.yaml --steps 1 {transfer} --out run"
    )
    assert "Navigate task, ppo" in (tmp_path / "run/report.html").read_text()
    summary = result_of("resume run")
    assert summary["episodes"] > 0
    assert (summary["greedy"]["goal_pct"], summary["greedy"]["sim"]) == (100, "embedded")
    result = result_of("eval run --episodes 3")
    assert result["goal_pct"] == 100
    assert 0.8 < result["spl"] <= 1
    assert 8 < result["mean_seconds"] < 25


@pytest.mark.parametrize("controller", ["navigate-jackal", "dwa --robot jackal"])
def test_eval_in_generated_flats_without_a_map(controller, result_of):
    result = result_of(f"eval {controller} --world flats --episodes 3 --no-map")
    assert (result["goal_pct"], result["collision_pct"]) == (100, 0)


def test_a_study_and_compare_take_navigators(result_of, tmp_path):
    base = "task: navigate, robot: jackal, world: rooms.yaml, steps: 6000, ppo: {robots: 16}"
    (tmp_path / "base.yaml").write_text(f"{{{base}}}")
    experiments = "[{}, {transfer: pt, source: navigate-jackal}]"
    (tmp_path / "study.yaml").write_text(
        f"{{scenarios: 1, base: {{{base}}}, experiments: {experiments}}}"
    )
    studied = result_of("study study.yaml --workers 1 --out study")["summary"]
    assert studied[1]["final_pct"] == 100
    assert studied[0]["mean_steps"] > 1.2 * studied[1]["mean_steps"]
    result_of("train --config base.yaml --out runs/a")
    result_of("train --config base.yaml --transfer pt --source navigate-jackal --out runs/b")
    compared = result_of("compare runs")["summary"]
    for measure in ("final_pct", "mean_steps"):
        assert [row[measure] for row in compared] == [row[measure] for row in studied]


def test_barn_reads_a_clone_and_scores_each_controller(result_of, tmp_path):
    write_barn_clone(tmp_path)
    result = result_of("barn navigate-jackal dwa --data clone")
    assert [(row["goal_pct"], row["score"]) for row in result.values()] == [(100, 0.5)] * 2


@pytest.mark.parametrize(
    ("outcome", "seconds", "score"),
    [
        (Outcome.GOAL, 6, 0.5),
        (Outcome.GOAL, 20, 0.25),
        (Outcome.GOAL, 90, 0.125),
        (Outcome.COLLISION, 6, 0),
    ],
)
def test_the_barn_score(outcome, seconds, score):
    waiting, driving = [(-2.25, 3, 0)] * 30, [(-2.25, 5, 0)] * (10 * seconds)
    played = Drive(outcome, np.array(waiting + driving), 10.0, 0.0)
    assert barn_score(BarnWorld(0, None, 5.0), played) == pytest.approx(score)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("eval navigate-jackal --robot pioneer3dx", "for the robot jackal"),
        ("eval pioneer3dx --no-map", "only a navigator"),
        ("train --task navigate --speed 1", "as a batch"),
        ("show pioneer3dx --no-map", "only a navigator"),
        ("abstract navigate-jackal", "it is a navigator"),
        ("barn dwa --data .", "has no world_N.world"),
    ],
)
def test_what_cannot_work_is_refused_in_one_line(command, message, result_of, capsys):
    assert main(command.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
