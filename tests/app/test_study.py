import contextlib
import json
import signal
import sys
from xml.etree import ElementTree

import psutil
import pytest
from support import OA_RL, run, running, train, wait_until

from oa_rl.cli import main
from oa_rl_core.config.run import load_config
from oa_rl_core.learning.policy import load_policy
from oa_rl_core.runs.measures import summarise
from oa_rl_core.runs.tables import read_rows

STUDY = """
name: <b>small</b>
scenarios: 6
base: {actions: 3, episodes: 1200, source_training: {seeds: 2, episodes: 300}}
grid: {transfer: [r, r_pt_pr, adaptive]}
"""


def trials_in(out):
    return list(out.glob("trials/*/*.npz"))


def outputs(out):
    files = [*out.glob("*.csv"), *out.glob("*.html"), *out.glob("trials/*/*.safetensors")]
    return {file.relative_to(out): file.read_bytes() for file in files}


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("study") / "small.yaml"
    path.write_text(STUDY)
    return path


@pytest.fixture(scope="module")
def local(file):
    assert main(["study", str(file), "--out", str(file.parent / "out"), "--workers", "1"]) == 0
    return file.parent / "out"


def test_a_trial_is_the_run_with_that_seed(local, tmp_path):
    config = load_config(
        actions=3,
        episodes=1200,
        transfer="r_pt_pr",
        seed=4,
        source=local / "sources/1/source.safetensors",
    )
    alone = train(config, tmp_path)
    row = next(
        r
        for r in read_rows(local / "trials.csv")
        if (r["algorithm"], r["seed"]) == ("r_pt_pr", "4")
    )
    assert float(row["final_pct"]) == pytest.approx(summarise(alone)["final_pct"], abs=0.01)
    assert row["source_episodes"] == "300"
    assert (local / "trials/2/4.safetensors").read_bytes() == alone.policy.read_bytes()


def test_the_report_and_its_files(local):
    assert "&lt;b&gt;small" in (local / "report.html").read_text()
    assert ElementTree.parse(local / "figures/curves_3_actions.svg").getroot().tag.endswith("svg")
    assert [row["algorithm"] for row in read_rows(local / "summary.csv")] == [
        "r",
        "r_pt_pr",
        "adaptive",
    ]
    facing = [(row["episode_a"], row["episode_b"]) for row in read_rows(local / "comparisons.csv")]
    assert facing[:4] == [("100", "100"), ("1200", "1200"), ("100", "400"), ("900", "1200")]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_study_goes_on_with_other_workers_to_the_same_results(
    stop, file, local, tmp_path
):
    command = [*OA_RL, "study", file, "--out", tmp_path, "--workers", 2]
    with running(command) as process:
        wait_until(lambda: len(trials_in(tmp_path)) >= 2)
        workers = process.children()
        process.send_signal(stop)
        _, err = process.communicate(timeout=60)
    assert "Traceback" not in err
    assert not psutil.wait_procs(workers, 10)[1]
    kept = {trial: trial.stat().st_mtime_ns for trial in trials_in(tmp_path)}
    assert 2 <= len(kept) < 18
    assert f"{len(kept)} of 18 trials are already done" in run(command).stderr
    assert kept == {trial: trial.stat().st_mtime_ns for trial in kept}
    assert outputs(tmp_path) == outputs(local)


def test_a_dask_cluster_that_loses_a_worker_gives_the_local_results(file, local, tmp_path):
    dask, contact, out = (
        [sys.executable, "-m", "dask"],
        tmp_path / "scheduler.json",
        tmp_path / "out",
    )
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    (elsewhere := tmp_path / "elsewhere").mkdir()
    with contextlib.ExitStack() as stack:
        log = stack.enter_context((tmp_path / "dask.log").open("w"))

        def start(*arguments):
            return stack.enter_context(
                running([*dask, *arguments, *loopback], stderr=log, cwd=elsewhere)
            )

        start("scheduler", "--port", 0, "--scheduler-file", contact)
        wait_until(lambda: contact.exists() and contact.read_text().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        workers = [start("worker", address, "--nthreads", 1, "--no-nanny") for _ in range(2)]
        wait_until(lambda: (tmp_path / "dask.log").read_text().count("Registered to") == 2)
        # A relative folder, which the workers could not find if they tried to use it.
        study = [*OA_RL, "study", file, "--out", "out", "--cluster", address]
        with running(study, cwd=tmp_path) as process:
            wait_until(lambda: len(trials_in(out)) >= 2)
            workers[0].kill()
            assert len(trials_in(out)) < 16
            _, err = process.communicate(timeout=180)
        assert process.returncode == 0, err
    assert outputs(out) == outputs(local)
    assert not list(elsewhere.iterdir())


def test_a_folder_with_anything_else_in_it_is_refused(file, local, capsys):
    before = outputs(local)
    assert main(["study", "sweep_gamma", "--out", str(local)]) == 2
    assert "other settings" in capsys.readouterr().err
    assert main(["study", str(file), "--out", str(file.parent)]) == 2
    assert "not an empty folder" in capsys.readouterr().err
    assert outputs(local) == before


def test_the_thesis_study_gives_no_verdict_on_two_scenarios(tmp_path, capsys):
    assert main(["study", "thesis", "--scenarios", "2", "--out", str(tmp_path), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    summary = read_rows(tmp_path / "summary.csv")
    assert len(summary) == 18
    assert {"actions", "algorithm", "initial_pct", "final_pct", "final_episode"} <= set(summary[0])
    gaps = [
        abs(float(row[n]) - float(row[f"published_{n}"]))
        for row in summary
        for n in ("initial_pct", "final_pct")
    ]
    assert result["distance"] == pytest.approx(sum(gaps) / 36, abs=1e-3)
    verdicts = [(row["verdict"], row["agreeing"]) for row in result["verdicts"]]
    assert verdicts == [("too few scenarios to decide", None)] * 5
    assert {row["final_low"] for row in result["summary"]} == {None}
    page = (tmp_path / "report.html").read_text()
    assert "too few scenarios to decide" in page
    assert not any(text in page for text in ("findings agree", "not reproduced", "<tr class="))
    assert len(read_rows(tmp_path / "thesis_tables.csv")) == 37
    # Two scenarios can show nothing, so no finding may be claimed or denied.
    assert {row["here"] for row in read_rows(tmp_path / "findings.csv")} == {""}
    assert [load_policy(f"{tmp_path}/sources/{n}/source.safetensors").episodes for n in (1, 2)] == [
        900,
        1500,
    ]


@pytest.mark.gazebo
def test_a_study_runs_on_gazebo(tmp_path):
    (tmp_path / "both.yaml").write_text(
        "{scenarios: 2, base: {episodes: 2}, grid: {sim: [embedded, gazebo]}}"
    )
    done = run([*OA_RL, "study", tmp_path / "both.yaml", "--out", tmp_path / "out", "--json"])
    assert done.returncode == 0, done.stderr
    embedded, gazebo = json.loads(done.stdout)["summary"]
    assert (gazebo["sim"], gazebo["scenarios"]) == ("gazebo", 2)
    assert gazebo["mean_steps"] == pytest.approx(embedded["mean_steps"], rel=0.5)


def test_names_stay_text_in_figures(tmp_path):
    names = r'["$\\x$ <b>", "実験室\a"]'
    (file := tmp_path / "names.yaml").write_text(
        f"{{scenarios: 1, base: {{episodes: 5}}, grid: {{world.name: {names}}}}}", "utf-8"
    )
    assert main(["study", str(file), "--out", str(tmp_path / "out"), "--workers", "1"]) == 0
    figure = ElementTree.parse(tmp_path / "out/figures/curves_6_actions.svg")
    texts = set(figure.getroot().itertext())
    assert {r"world.name=$\x$ <b>", "world.name=実験室"} <= texts


def test_experiments_that_cannot_be_paired_are_refused_before_any_trial(tmp_path, capsys):
    (file := tmp_path / "apart.yaml").write_text(
        "experiments: [{scenarios: [1]}, {transfer: r, scenarios: [2]}]"
    )
    assert main(["study", str(file), "--out", str(tmp_path / "out")]) == 2
    assert "no seed in common" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
