import csv
import re
import shutil

import numpy as np
import pytest
from support import MIXED_WORLD, train

from oa_rl_core.config.run import load_config
from oa_rl_core.errors import InputError
from oa_rl_core.learning.policy import load_policy
from oa_rl_core.runs.measures import summarise
from oa_rl_core.runs.tables import read_history, read_paths, read_rows
from oa_rl_core.task.environment import OaRlEnv
from oa_rl_core.training.recording import TrainingJob
from oa_rl_core.training.run import prepare_run


def test_the_episode_table_can_be_driven_again(trained):
    rows, paths, env = read_rows(trained.episodes), read_paths(trained), OaRlEnv(actions=6)
    assert [int(row["episode"]) for row in rows] == list(range(1, 7001))
    assert {row["policy"] for row in rows} == {"source", "target"}
    assert sorted(paths) == [*range(1, 51), *range(6951, 7001)]
    for number, row in enumerate(rows[:50], 1):
        env.reset(seed=0 if number == 1 else None)
        infos = [env.step(int(action))[-1] for action in row["actions"].split()]
        assert (len(infos), infos[-1]["outcome"]) == (int(row["steps"]), row["outcome"])
        np.testing.assert_allclose(paths[number][1:], [info["pose"] for info in infos], atol=1e-3)


def test_the_summary_has_the_thesis_s_measures(trained):
    goals = [row["outcome"] == "goal" for row in read_rows(trained.episodes)]
    summary = summarise(trained)
    assert summary["initial_pct"] == sum(goals[:100])
    assert summary["final_pct"] == pytest.approx(sum(goals[-300:]) / 3, abs=0.01)


def test_the_best_source_is_chosen_and_the_rest_are_reported(trained):
    rows = read_rows(trained.source_candidates)
    assert [row["training_episodes"] for row in rows] == ["1500"] * 4
    assert [row for row in rows if row["chosen"] == "1"] == [
        max(rows, key=lambda row: float(row["goal_pct"]))
    ]
    assert len(load_policy(trained.source).task.actions) == 3


def test_a_run_s_config_repeats_it(trained, tmp_path):
    again = train(load_config(trained.config), tmp_path)
    for file in ("config", "episodes", "policy", "report", "checkpoint"):
        assert getattr(again, file).read_bytes() == getattr(trained, file).read_bytes()


def test_a_run_keeps_its_own_copy_of_a_given_source(trained, tmp_path):
    source = shutil.copy(trained.source, tmp_path / "given.safetensors")
    first = train(load_config(transfer="pt", source=source, episodes=20), tmp_path / "first")
    source.unlink()
    again = train(load_config(first.config), tmp_path / "again")
    assert again.episodes.read_text() == first.episodes.read_text()


def test_the_report_is_self_contained(trained):
    page = trained.report.read_text()
    assert page.count("<svg") == 4
    assert f"{summarise(trained)['final_pct']:.1f}%" in page
    assert not re.search(r'<script|<link|src=|href="(?!#)', page)


@pytest.mark.parametrize("episodes", [1, 2, 7])
def test_a_tiny_run_has_a_report_in_which_names_stay_text(tmp_path, episodes):
    world = MIXED_WORLD | {"name": "<script>$x$"}
    page = train(load_config(world=world, episodes=episodes), tmp_path).report.read_text()
    assert "&lt;script&gt;$x$" in page
    assert "<script" not in page


def test_a_run_that_played_nothing_leaves_no_policy(tmp_path):
    job = TrainingJob(prepare_run(load_config(), tmp_path))
    job.finish()
    assert not job.folder.policy.exists()


def test_a_table_reads_the_same_sorted_quoted_and_with_blank_rows(trained, tmp_path):
    heading, *rows = csv.reader(trained.episodes.read_text().splitlines())
    with (tmp_path / "saved.csv").open("w", encoding="utf-8-sig", newline="") as file:
        shuffled = [row[::-1] for row in [heading, *sorted(rows, key=lambda row: row[1])]]
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(shuffled)
        file.write(",,,,,,,,\r\n")
    np.testing.assert_equal(read_history(tmp_path / "saved.csv"), read_history(trained.episodes))


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda table: table.replace(b",", b";"), "no commas"),
        (lambda table: table.decode().encode("utf-16"), "decode"),
        (lambda table: table.replace(b"steps", b"length"), "no column steps"),
        (lambda table: table.replace(b"\n7,", b"\n8,"), "missing, or given twice"),
        (lambda table: table + b"mean,,35,,\n", "mean"),
        (lambda table: table.partition(b"\n")[0], "no rows"),
    ],
)
def test_a_table_that_cannot_be_read_is_named(edit, message, trained, tmp_path):
    (tmp_path / "saved.csv").write_bytes(edit(trained.episodes.read_bytes()))
    with pytest.raises(InputError, match=f"saved.csv: .*{message}"):
        read_history(tmp_path / "saved.csv")


def test_settings_that_go_unused_are_named(tmp_path):
    said = []
    prepare_run(load_config(qlambda={"gamma": 0.5}, sarsa={"gamma": 0.5}), tmp_path, said.append)
    assert said == ["The settings under qlambda go unused: they are for learner qlambda"]
