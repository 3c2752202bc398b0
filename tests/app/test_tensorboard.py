import shlex
import shutil
import sys

import pytest
from support import ROOT, assert_same_files, episodes_written
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from oa_rl.cli import main
from oa_rl.plans import plan_training
from oa_rl_core.runs.tables import read_rows
from oa_rl_core.training.recording import TrainingJob


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def curve(folder, tag="goal_pct"):
    events = EventAccumulator(str(folder)).Reload()
    return [(point.step, point.value) for point in events.Scalars(f"training/{tag}")]


def lengthen(run, before, after):
    config = run / "config.yaml"
    config.write_text(config.read_text().replace(f"\n{before}\n", f"\n{after}\n"))


def test_curves_follow_the_table_and_change_no_other_file(tmp_path):
    for options in ("--out plain", "--out logged --tensorboard"):
        assert main(f"train --episodes 1025 {options}".split()) == 0
    points = curve("logged/tensorboard")
    goals = [row["outcome"] == "goal" for row in read_rows(tmp_path / "logged/episodes.csv")]
    assert [step for step, _ in points] == [*range(1, 1001), 1010, 1020, 1025]
    assert points[99:] == [(step, sum(goals[step - 100 : step])) for step, _ in points[99:]]
    shutil.rmtree("logged/tensorboard")
    assert_same_files(tmp_path / "logged", tmp_path / "plain")


def test_a_resumed_run_continues_its_curves_from_its_checkpoint(tmp_path):
    assert main(shlex.split("train --episodes 30 --out run --tensorboard")) == 0
    checkpoint = (tmp_path / "run/checkpoint.safetensors").read_bytes()
    lengthen(tmp_path / "run", "episodes: 30", "episodes: 50")
    assert main(["resume", "run"]) == 0
    whole = curve("run/tensorboard")
    assert [step for step, _ in whole] == list(range(1, 51))
    (tmp_path / "run/checkpoint.safetensors").write_bytes(checkpoint)  # As after a kill.
    assert main(["resume", "run", "--tensorboard"]) == 0
    assert curve("run/tensorboard") == whole


@pytest.mark.parametrize(
    ("learner", "before", "after"),
    [("qlambda", "episodes: 3", "episodes: 5"), ("ppo", "steps: 4000", "steps: 8000")],
)
def test_curves_that_begin_at_a_resume_hold_the_whole_run(learner, before, after, tmp_path):
    run = shutil.copytree(ROOT / "tests/data/format1" / learner, tmp_path / "run")
    lengthen(run, before, after)
    assert main(["resume", "run", "--tensorboard"]) == 0
    steps = [step for step, _ in curve(run / "tensorboard", "reward")]
    assert steps == list(range(1, episodes_written(run) + 1))


def test_a_source_task_has_curves_of_its_own(tmp_path):
    (tmp_path / "short.yaml").write_text("{transfer: adaptive, adaptive: {window: 5}, episodes: 4}")
    assert main(shlex.split("train --config short.yaml --out run --tensorboard")) == 0
    assert len(curve("run/tensorboard")) == 4
    source_episodes = read_rows(tmp_path / "run/source_episodes.csv")
    assert len(curve("run/tensorboard/source_task")) == len(source_episodes)


def test_without_the_extra_the_option_is_refused_and_a_logged_run_goes_on(
    tmp_path, monkeypatch, capsys, caplog
):
    as_launch_gives_it = {"tensorboard": "true", "out": "logged"}
    folder = plan_training(as_launch_gives_it, "embedded", print).folder
    monkeypatch.setitem(sys.modules, "torch.utils.tensorboard", None)
    assert main(shlex.split("train --out run --tensorboard")) == 2
    assert "pip install '.[tensorboard]'" in capsys.readouterr().err
    assert not (tmp_path / "run").exists()
    TrainingJob(folder).finish()
    assert "No curves are logged" in caplog.text
