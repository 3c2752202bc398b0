import json
import signal
import sys

import pytest
from support import OA_RL, episodes_written, run, running, wait_until

from oa_rl.cli import main
from oa_rl_core.learning.policy import load_policy


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_training_says_that_it_trains_a_source_and_where_the_report_is(capsys, tmp_path):
    assert main(["train", "--actions", "3", "--transfer", "r_pt_pr", "--episodes", "40"]) == 0
    out, err = capsys.readouterr()
    (report,) = tmp_path.glob("runs/*-3-r_pt_pr-*/report.html")
    assert str(report.relative_to(tmp_path)) in out
    assert "No source given" in err
    assert "episode 40/40, success" in err


def test_eval_prints_json_alone_and_repeats(capsys, trained):
    results = []
    for target, seed in ((trained.path, "1"), (trained.policy, "1"), (trained.path, "2")):
        assert main(["eval", str(target), "--episodes", "400", "--seed", seed, "--json"]) == 0
        results.append(json.loads(capsys.readouterr().out))
    first = results[0]
    assert first == results[1] != results[2]
    assert first["goal_pct"] + first["collision_pct"] + first["timeout_pct"] == pytest.approx(100)
    assert 70 < first["goal_ci95"][0] < first["goal_pct"] < first["goal_ci95"][1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train --actions 5", "actions: use 2, 3, 6"),
        ("train --transfer magic", "transfer: use one of"),
        ("train --episodes many", "episodes:"),
        ("train --learner dqn", "learner:"),
        ("train --speed -1", "speed:"),
        ("train --gui", "only Gazebo"),
        ("train --sim gazebo --gui", "sim: Gazebo|no display"),
        ("train --action 6", "No such option"),
        ("train --config nowhere.yaml", "nowhere.yaml: No such file"),
        ("train --world nowhere.yaml", "nowhere.yaml"),
        ("train --transfer pt --source nowhere", "nowhere: no such file"),
        ("train --transfer pt --actions 3 --source {run}", "6 actions, more than"),
        ("train --transfer pr --source {run}/config.yaml", "not an oa_rl policy"),
        ("train --out {run}", "already holds a run"),
        ("train --out {run}/config.yaml", "cannot create"),
        ("train --out=", "empty after --out"),
        ("train --transfer pt --source {unset}", "empty after --source"),
        ("eval nowhere", "nowhere: no such file"),
        ("eval {run} --episodes 0", "episodes:"),
        ("eval ~nobody-here", "no such file"),
        ("eval", "Missing argument"),
    ],
)
def test_wrong_input_gets_one_line_before_anything_starts(
    arguments, message, trained, capsys, tmp_path
):
    assert main([word.format(run=trained.path, unset="") for word in arguments.split()]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert any(option in err for option in message.split("|"))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_run_leaves_a_policy_and_a_report(stop, tmp_path):
    command = [*OA_RL, "train", "--episodes", 5_000_000, "--out", "run"]
    # The tests themselves may be under nohup.
    with running(command, preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL)) as process:
        wait_until(lambda: episodes_written("run"))
        process.send_signal(stop)
        _, err = process.communicate(timeout=60)
    assert (process.returncode, "Traceback" in err) == (130, False)
    assert len(load_policy("run").task.actions) == 6
    assert "stopped before" in (tmp_path / "run/report.html").read_text()


def test_no_command_s_help_imports_torch():
    code = (
        "import sys, oa_rl.cli as cli; [cli.main([name, '--help']) for name in cli._COMMANDS]; "
        "print('torch' in sys.modules)"
    )
    assert run([sys.executable, "-c", code]).stdout.endswith("False\n")


def test_help_needs_no_heavy_import():
    code = (
        "import sys, oa_rl.cli as cli; cli.main([]); print({'torch', 'numba'} & set(sys.modules))"
    )
    out = run([sys.executable, "-c", code]).stdout
    assert "train" in out
    assert out.endswith("set()\n")
