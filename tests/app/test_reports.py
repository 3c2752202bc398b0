import json
import re
import shutil
from xml.etree import ElementTree

import numpy as np
from support import train

from oa_rl.cli import main
from oa_rl_core.config.run import load_config
from oa_rl_core.reports.maps import paths_driven
from oa_rl_core.reports.run_report import write_report
from oa_rl_core.runs.folder import RunFolder
from oa_rl_core.runs.measures import describe_run, summarise
from oa_rl_core.runs.tables import read_history
from oa_rl_core.studies.analysis import analyse
from oa_rl_core.studies.report import write_study_report
from oa_rl_core.studies.results import Results, Trial
from oa_rl_core.task.rules import Outcome
from oa_rl_core.training.greedy_score import write_greedy_score


def test_a_run_names_its_learner_and_gives_the_score_that_eval_does(tmp_path, capsys):
    run = train(load_config(learner="qlambda", episodes=8, seed=3), tmp_path)
    greedy, page = summarise(run)["greedy"], run.report.read_text()
    assert main(["eval", str(tmp_path), "--episodes", str(greedy["episodes"]), "--json"]) == 0
    assert greedy == json.loads(capsys.readouterr().out) | {"sim": "embedded", "seed": 0}
    assert "<h1>Thesis task, qlambda, 6 actions</h1>" in page
    assert f"{greedy['goal_pct']:.1f}%</b>greedy success" in page
    training, scored, *_ = describe_run(summarise(run))
    assert "with exploration" in training
    assert re.search(f"without exploration: {greedy['goal_pct']:.1f}% .* embedded", scored)


def test_a_robot_s_run_and_a_stopped_one_keep_no_greedy_score(trained, tmp_path):
    run = RunFolder(shutil.copytree(trained.path, tmp_path / "run"))
    for sim, is_complete in (("gazebo", True), ("robot", True), ("embedded", False)):
        shutil.copy(trained.greedy_score, run.greedy_score)
        write_greedy_score(run, run.read_config().model_copy(update={"sim": sim}), is_complete)
        assert summarise(run)["greedy"] == (
            summarise(trained)["greedy"] if sim == "gazebo" else None
        )
    write_report(run)
    assert "greedy success" not in run.report.read_text()
    assert "Greedy" not in "".join(describe_run(summarise(run)))


def test_a_stray_path_does_not_widen_the_frame():
    paths = {1: np.array([[0.0, 0.0], [40.0, -40.0]])}
    figure = paths_driven.__wrapped__(load_config(), paths, np.array([Outcome.TIMEOUT]))
    assert 6 < np.ptp(figure.axes[0].get_xlim()) < 12


def test_a_study_explains_its_names_and_spreads_its_curves(trained, tmp_path):
    names = ["base", "pt", "pr", "pt_pr", "r", "r_pt", "r_pr", "r_pt_pr"]
    trials = {0: Trial(read_history(trained.episodes), 0)}
    results = [Results(n, load_config(transfer=n), {"transfer": n}, trials) for n in names]
    write_study_report(tmp_path, "Eight", results, analyse(results, 70), 70)
    first, second = (
        set(ElementTree.parse(figure).getroot().itertext())
        for figure in sorted(tmp_path.glob("figures/*.svg"))
    )
    assert first >= {"6 actions, without replay", *names[:4]}
    assert second >= {"6 actions, with replay", *names[4:]}
    page = (tmp_path / "report.html").read_text()
    assert re.findall(r"<b>(\w+)</b> (?:adds|is policy)", page) == ["r", "pt", "pr"]
