"""A run that is stopped in any way, at any time, goes on to the result it would have had."""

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
from support import OA_RL, episodes_written, run, running, train, wait_until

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
STOPS = (signal.SIGKILL, signal.SIGINT, signal.SIGKILL, signal.SIGTERM, signal.SIGKILL)
SETTINGS = {
    "sarsa": {"episodes": 4000, "robot": "thesis", "adaptive": {"window": 300}},
    "qlambda": {"episodes": 60, "qlambda": {"updates": 4}, "adaptive": {"window": 5}},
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


def assert_same_files(ours, theirs):
    names = sorted(file.name for file in theirs.iterdir())
    assert sorted(file.name for file in ours.iterdir()) == names
    for name in names:
        assert (ours / name).read_bytes() == (theirs / name).read_bytes(), name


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
    if transfer == "abstract":  # Its wrapper takes SARSA out of the compiled loop.
        settings |= {"episodes": min(settings["episodes"], 400), "source": rules}
    config = load_config(
        **settings,
        replay=transfer == "pt",
        source_training={"seeds": 1, "episodes": 20},
    )
    whole = train(config, tmp_path / "whole")
    (folder := RunFolder(tmp_path / "stopped")).create(config, checked_source(config))
    chance = random.Random(f"{learner} {transfer}")
    for stop in STOPS:
        size, process = episodes_bytes(folder), forked("resume", folder.path)
        # Half of the stops wait for new episodes, so that the run gets on however slow the machine.
        if chance.random() < 0.5 or stop == signal.SIGINT:
            wait_until(
                lambda p=process, s=size: not p.is_alive() or episodes_bytes(folder) > s,
                every=0.002,
            )
        time.sleep(chance.uniform(0, 0.05))
        if process.is_alive():
            os.kill(process.pid, stop)
        process.join(120)
        assert process.exitcode in (0, 130, -stop)
    played = read_checkpoint(folder).played
    assert played > 0
    assert main(["resume", str(folder.path)]) == 0
    assert f"resumed at episode {played}\n" in capsys.readouterr().out
    assert_same_files(folder.path, whole.path)


def episodes_bytes(folder):
    try:
        return folder.episodes.stat().st_size
    except FileNotFoundError:
        return 0


@pytest.mark.parametrize("file_limit", [3_000, 150_000, 500_000])
def test_a_full_disk_loses_nothing(file_limit, tmp_path):
    config = load_config(episodes=8000)
    whole, folder = train(config, tmp_path / "whole"), prepare_run(config, tmp_path / "full")
    (process := forked("resume", folder.path, file_limit=file_limit)).join(120)
    assert process.exitcode == 1
    assert main(["resume", str(folder.path)]) == 0
    assert_same_files(folder.path, whole.path)


def test_a_run_can_be_made_longer_but_not_changed(tmp_path, capsys):
    whole, folder = (train(load_config(episodes=n), tmp_path / str(n)) for n in (300, 100))
    text = folder.config.read_text()
    for old, new, message in [
        ("seed: 0", "seed: 1", "only episodes may be"),
        ("episodes: 100\nseed", "episodes: 50\nseed", "100 have been played"),
    ]:
        folder.config.write_text(text.replace(old, new))
        assert main(["resume", str(folder.path)]) == 2
        assert message in capsys.readouterr().err
    shutil.copy(whole.config, folder.config)
    assert main(["resume", str(folder.path)]) == 0
    assert_same_files(folder.path, whole.path)


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("checkpoint", lambda file: file.unlink(), "missing"),
        ("checkpoint", lambda file: file.write_bytes(file.read_bytes()[:-9]), "cut short"),
        ("episodes", lambda file: file.unlink(), "changed since"),
        ("episodes", lambda file: file.write_text(file.read_text(), newline="\r\n"), "changed"),
        ("config", lambda file: file.unlink(), "not a run's folder"),
    ],
)
def test_a_damaged_run_is_refused_and_left_as_it_is(name, damage, message, tmp_path, capsys):
    folder = train(load_config(episodes=5), tmp_path / "run")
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
    job.agent.mind.learner.network.weights.flat[0] = np.nan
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
