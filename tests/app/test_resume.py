"""A run that is stopped in any way, at any time, goes on to the result it would have had."""

import contextlib
import csv
import multiprocessing
import os
import random
import resource
import shutil
import signal
import sys
import time

import numpy as np
import pytest
import yaml
from support import OA_RL, assert_same_files, episodes_written, run, running, train, wait_until

from oa_rl.cli import main
from oa_rl_core.abstraction.distillation import abstract
from oa_rl_core.config.abstraction import AbstractionSettings
from oa_rl_core.config.run import TRANSFERS, load_config
from oa_rl_core.errors import RunError
from oa_rl_core.learning.policy import load_policy
from oa_rl_core.runs.checkpoint import read_checkpoint
from oa_rl_core.runs.folder import RunFolder
from oa_rl_core.training.job import play
from oa_rl_core.training.recording import TrainingJob
from oa_rl_core.training.run import checked_source, prepare_run

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork")
STOPS = (*[signal.SIGKILL] * 5, signal.SIGINT, signal.SIGTERM)
ENDLESS = 654_321
SETTINGS = {
    "sarsa": {"adaptive": {"window": 300, "max_source_episodes": 300}},
    "qlambda": {
        "qlambda": {"updates": 4},
        "rules": {"max_steps": 30},
        "adaptive": {"window": 5, "max_source_episodes": 5},
    },
}


def forked(*arguments, file_limit=None):
    """`oa-rl`, in a process that has its imports and compiled code already."""

    def command():
        if file_limit:
            resource.setrlimit(resource.RLIMIT_FSIZE, (file_limit, file_limit))
        sys.exit(main(list(map(str, arguments))))

    process = multiprocessing.get_context("fork").Process(target=command)
    process.start()
    return process


@pytest.fixture(scope="module")
def rules(trained, tmp_path_factory):
    file = tmp_path_factory.mktemp("rules") / "rules.safetensors"
    policy = abstract([load_policy(trained.source)], AbstractionSettings(rounds=1), seed=0)
    file.write_bytes(policy.to_bytes())
    return file


@pytest.mark.parametrize("transfer", TRANSFERS)
@pytest.mark.parametrize("learner", SETTINGS)
def test_stops_at_random_times_change_nothing(learner, transfer, rules, tmp_path, capsys):
    settings = SETTINGS[learner] | {"learner": learner, "transfer": transfer}
    settings |= {"episodes": ENDLESS, "source": rules if transfer == "abstract" else None}
    extra = 1000 if learner == "sarsa" and transfer != "abstract" else 20
    config = load_config(
        **settings,
        replay=transfer == "pt",
        source_training={"seeds": 1, "episodes": 20},
    )
    (folder := RunFolder(tmp_path / "stopped")).create(config, checked_source(config))
    chance = random.Random(f"{learner} {transfer}")
    for stop in chance.sample(STOPS, len(STOPS)):
        size, process = episodes_bytes(folder), forked("resume", folder.path)
        # Most stops wait for new episodes, so that the run gets on however slow the machine.
        if chance.random() < 0.7 or stop != signal.SIGKILL:
            wait_until(lambda s=size: episodes_bytes(folder) > s, every=0.002)
        time.sleep(chance.uniform(0, 0.03))
        os.kill(process.pid, stop)
        process.join(120)
        assert process.exitcode == (-stop if stop == signal.SIGKILL else 130)
    played = read_checkpoint(folder).played
    assert played > 0
    # The run had no end that a stop could come after. Now it gets one.
    ending = f"episodes: {played + extra}"
    folder.config.write_text(folder.config.read_text().replace(f"episodes: {ENDLESS}", ending))
    whole = train(config.with_changes(episodes=played + extra), tmp_path / "whole")
    assert main(["resume", str(folder.path)]) == 0
    assert f"resumed at episode {played}\n" in capsys.readouterr().out
    assert_same_files(folder.path, whole.path)


def episodes_bytes(folder):
    total = 0
    for table in (folder.source_episodes, folder.episodes):
        with contextlib.suppress(FileNotFoundError):
            total += table.stat().st_size
    return total


@pytest.mark.parametrize(
    ("file_limit", "settings"),
    [
        (3_000, {"episodes": 2000}),
        (150_000, {"episodes": 8000}),
        (500_000, {"episodes": 8000, "transfer": "adaptive"}),
        (300_000, {"episodes": 60, "learner": "qlambda", "qlambda": {"updates": 4}}),
    ],
)
def test_a_full_disk_loses_nothing(file_limit, settings, tmp_path):
    config = load_config(**settings)
    whole, folder = train(config, tmp_path / "whole"), prepare_run(config, tmp_path / "full")
    (process := forked("resume", folder.path, file_limit=file_limit)).join(120)
    assert process.exitcode == 1
    assert main(["resume", str(folder.path)]) == 0
    assert_same_files(folder.path, whole.path)


def test_a_run_can_be_made_longer_but_not_changed(tmp_path, capsys):
    whole, folder = (train(load_config(episodes=n), tmp_path / str(n)) for n in (300, 100))
    text = folder.config.read_text()
    for old, new, message in [
        ("seed: 0", "seed: 1", "only its length may be"),
        ("episodes: 100\nseed", "episodes: 50\nseed", "100 have been played"),
    ]:
        folder.config.write_text(text.replace(old, new))
        assert main(["resume", str(folder.path)]) == 2
        assert message in capsys.readouterr().err
    shutil.copy(whole.config, folder.config)
    assert main(["resume", str(folder.path)]) == 0
    assert_same_files(folder.path, whole.path)


@pytest.mark.parametrize(
    "edit",
    [
        lambda rows: rows,
        lambda rows: [rows[0], *sorted(rows[1:], key=lambda row: row[1])],
        lambda rows: [[number, *row] for number, row in enumerate(rows)],
        lambda rows: [*rows, [""] * 9, ["mean", "", "35"]],
    ],
    ids=["saved again", "sorted", "with a column", "with totals"],
)
@pytest.mark.parametrize(("encoding", "ending"), [("utf-8-sig", "\r\n"), ("utf-8", "\n")])
def test_a_run_goes_on_after_a_spreadsheet_saved_its_table(edit, encoding, ending, tmp_path):
    whole, folder = (train(load_config(episodes=n), tmp_path / str(n)) for n in (30, 20))
    written = folder.episodes.read_bytes()
    with folder.episodes.open("w", encoding=encoding, newline="") as file:
        rows = list(csv.reader(written.decode().splitlines()))
        csv.writer(file, lineterminator=ending).writerows(edit(rows))
    saved = folder.episodes.read_bytes()
    shutil.copy(whole.config, folder.config)
    assert main(["resume", str(folder.path)]) == 0
    if saved != written:
        kept = folder.path / "episodes.edited_1.csv"
        assert kept.read_bytes() == saved
        kept.unlink()
    assert_same_files(folder.path, whole.path)


@pytest.mark.parametrize(
    "tail",
    [b"21,go", b"\0" * 200_000, b"20,,35.2,,,,,,\n", b"r\xe9sum\xe9\n"],
    ids=["a cut row", "a power cut's zeros", "totals", "a note"],
)
def test_nothing_after_the_checkpoint_s_rows_matters(tail, tmp_path):
    whole, folder = (train(load_config(episodes=n), tmp_path / str(n)) for n in (30, 20))
    folder.episodes.write_bytes(folder.episodes.read_bytes() + tail)
    shutil.copy(whole.config, folder.config)
    assert main(["resume", str(folder.path)]) == 0
    assert folder.episodes.read_bytes() == whole.episodes.read_bytes()
    kept = [file.read_bytes().endswith(tail) for file in folder.path.glob("*.edited_*")]
    assert kept == ([] if tail == b"21,go" else [True])


def replace_in(file, old, new):
    file.write_bytes(file.read_bytes().replace(old, new))


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("checkpoint", lambda file: file.unlink(), "missing"),
        ("checkpoint", lambda file: file.write_bytes(file.read_bytes()[:-9]), "cut short"),
        ("episodes", lambda file: file.unlink(), "missing"),
        ("episodes", lambda file: replace_in(file, b",", b";"), "commas"),
        ("episodes", lambda file: replace_in(file, b"\n3,", b"\n9,"), "3 is"),
        (
            "episodes",
            lambda file: replace_in(file, b"\n4,", b"\n2,"),
            "2 is missing, or given twice",
        ),
        ("source", lambda file: shutil.copy(file.with_stem("policy"), file), "replaced"),
        (
            "checkpoint",
            lambda file: replace_in(file, b'version\\": 1', b'version\\": 9'),
            "upgrade",
        ),
        ("config", lambda file: file.unlink(), "not a run's folder"),
    ],
)
def test_a_damaged_run_is_refused_and_left_as_it_is(
    name, damage, message, trained, tmp_path, capsys
):
    folder = train(load_config(episodes=5, transfer="pr", source=trained.source), tmp_path / "run")
    damage(getattr(folder, name))
    shutil.copytree(folder.path, tmp_path / "before")
    assert main(["resume", str(folder.path)]) == 2
    assert message in capsys.readouterr().err
    assert_same_files(folder.path, tmp_path / "before")


def test_a_run_that_is_going_cannot_be_resumed(tmp_path, capsys):
    job = TrainingJob(prepare_run(load_config(), tmp_path))
    assert main(["resume", str(tmp_path)]) == 2
    job.finish()
    assert "another process" in capsys.readouterr().err


def test_diverging_weights_stop_the_run_and_the_last_good_ones_are_kept(tmp_path):
    folder = train(load_config(episodes=50), tmp_path)
    good = folder.policy.read_bytes(), folder.checkpoint.read_bytes()
    folder.config.write_text(
        yaml.safe_dump(yaml.safe_load(folder.config.read_text()) | {"episodes": 99})
    )
    job = TrainingJob(folder)
    job.agent.sarsa.learner.network.weights.flat[0] = np.nan
    with pytest.raises(RunError, match="diverged after episode 50"):
        play(job)
    assert (folder.policy.read_bytes(), folder.checkpoint.read_bytes()) == good
    assert load_policy(tmp_path).episodes == episodes_written(tmp_path) == 50


@pytest.mark.ros
def test_a_killed_graph_leaves_no_node_and_goes_on_to_the_same_run(tmp_path):
    config = load_config(robot="pioneer3dx", world="random", episodes=25)
    whole, out = train(config, tmp_path / "whole"), tmp_path / "killed"
    with running([*OA_RL, "train", "--ros", "--config", whole.config, "--out", out]) as process:
        wait_until(lambda: episodes_written(out) > 2)
        process.kill()
        process.communicate(timeout=60)  # Ends when the last node has closed the pipe.
    assert episodes_written(out) < config.episodes
    assert "resumed at episode" in run([*OA_RL, "resume", "--ros", out]).stdout
    assert_same_files(out, whole.path)
