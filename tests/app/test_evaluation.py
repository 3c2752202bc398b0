"""`eval` with several controllers or a report, and the episodes that `show` picks."""

import json
import shutil

import numpy as np
import pytest
import yaml
from navigation_support import SWEPT_CORRIDOR
from PIL import Image

from oa_rl.cli import main
from oa_rl.lineup import plan_lineup
from oa_rl_core.config.world import MOVING_RGB
from oa_rl_core.reports.maps import moving_at_start, world_figure
from oa_rl_core.runs.tables import read_rows

CORRIDOR = "--world corridor.yaml --robot jackal"


@pytest.fixture
def printed(tmp_path, monkeypatch, capsys, trained):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "corridor.yaml").write_text(yaml.safe_dump(SWEPT_CORRIDOR))
    shutil.copy(trained.policy, "six")
    shutil.copy(trained.source, "three")

    def run(command, status=0):
        assert main(command.split()) == status
        out, err = capsys.readouterr()
        if status:
            assert (out, err.count("\n")) == ("", 1)
        return err if status else out

    return run


@pytest.mark.parametrize(
    ("names", "options"),
    [("six three", "--episodes 30"), ("navigate-jackal mppi", f"{CORRIDOR} --episodes 4")],
)
def test_neither_recording_nor_company_changes_a_score(names, options, printed, tmp_path):
    together = json.loads(printed(f"eval {names} {options} --out out --json"))
    rows = read_rows(tmp_path / "out/episodes.csv")
    assert list(together) == [row["controller"] for row in rows[:2]] == names.split()
    for name, result in together.items():
        alone = json.loads(printed(f"eval {name} {options} --json"))
        assert result | {"command_ms": 0} == alone | {"command_ms": 0}
        outcomes = [row["outcome"] for row in rows if row["controller"] == name]
        assert 100 * outcomes.count("goal") / len(outcomes) == pytest.approx(
            alone["goal_pct"], 1e-4
        )
    places = [[row[key] for key in ("episode", "start_x", "start_y", "goal_x")] for row in rows]
    assert places[::2] == places[1::2]


def test_several_are_printed_in_columns_and_one_as_without_a_report(printed):
    _, names, goals, *_ = printed("eval six three --episodes 5").splitlines()
    assert (names.split(), goals.count(" to ")) == (["six", "three"], 2)
    assert printed("eval six --episodes 5 --out out") == printed("eval six --episodes 5")


def test_a_classical_planner_takes_the_task_of_the_policy_beside_it():
    configs = plan_lineup(["dwa", "navigate-turtlebot4"], {}, True).configs
    assert configs["dwa"].task_alone() == configs["navigate-turtlebot4"].task_alone()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("eval six dwa", "the first is for the thesis task"),
        ("eval six pioneer3dx", "their worlds differ; give one with --world"),
        ("eval navigate-jackal navigate-turtlebot4 --world corridor.yaml", "their robots differ"),
        ("eval dwa dwa", "given twice"),
        ("eval a b c d e f g h i", "at most 8"),
        ("show six --episode 0", "--episode"),
        ("show six --episode 2 --failures", "it picks one episode"),
    ],
)
def test_wrong_input_is_refused_and_writes_nothing(command, message, printed, tmp_path):
    assert message in printed(f"{command} --out out.gif", 2)
    assert not (tmp_path / "out.gif").exists()


@pytest.mark.parametrize("file", ["config.yaml", "episodes.csv", "report.html"])
def test_a_file_of_another_s_is_found_before_any_episode_is_played(file, printed, tmp_path):
    (out := tmp_path / "out").mkdir()
    (out / file).write_text("mine")
    assert file in printed("eval six --episodes 10000000 --out out", 2)
    assert [path.read_text() for path in out.iterdir()] == ["mine"]
    assert "cannot write" in printed(f"eval six --episodes 10000000 --out out/{file}", 2)


def test_it_replaces_its_own_files_unless_the_table_was_edited(printed, tmp_path):
    table = tmp_path / "out/episodes.csv"
    for episodes in (1, 2):
        printed(f"eval six --episodes {episodes} --out out")
        assert len(read_rows(table)) == episodes
    table.write_text(edited := table.read_text() + "a note\n")
    printed("eval six --out out", 2)
    assert table.read_text() == edited


def last_picture(path):
    with Image.open(path) as gif:
        gif.seek(gif.n_frames - 1)
        return np.array(gif.convert("RGB"), int)


def test_show_picks_the_failures_or_an_episode_of_the_table(printed, tmp_path):
    printed(f"eval dwa {CORRIDOR} --episodes 3 --out out")
    rows = read_rows(tmp_path / "out/episodes.csv")
    failed = [row["episode"] for row in rows if row["outcome"] != "goal"]
    printed(f"show dwa {CORRIDOR} --failures --episodes 3")
    printed(f"show dwa {CORRIDOR} --episode {failed[-1]} --out one.gif")
    picture = last_picture("one.gif")
    assert (picture == last_picture("dwa.gif")).all()
    assert (np.abs(picture - MOVING_RGB).max(axis=2) < 10).sum() > 500


def test_show_says_when_nothing_fails(printed, tmp_path):
    (tmp_path / "open.yaml").write_text("{starts: [[0, 0]], goal: {at: [1, 0]}}")
    said = printed("show dwa --robot jackal --world open.yaml --no-map --failures --episodes 2")
    assert "None of the first 2 episodes fails" in said
    assert not list(tmp_path.glob("*.gif"))


def test_a_world_s_picture_has_what_moves_as_the_simulator_places_it():
    world = SWEPT_CORRIDOR | {"moving": [SWEPT_CORRIDOR["moving"] | {"count": 1}]}
    world["moving"].append({"count": 2, "radius": 0.15, "area": [[-5, -0.5], [5, 0.5]]})
    lineup = plan_lineup(["dwa"], {"world": world, "robot": "jackal", "seed": 5}, True)
    config, starts = lineup.config, [one.frames[0].moving for (one,) in lineup.record(range(2))]
    assert np.array_equal(moving_at_start(config, config.world, 1), starts[1])
    (axes,) = world_figure(config).axes
    centres = [
        path.get_extents().get_points().mean(axis=0) for path in axes.collections[-1].get_paths()
    ]
    assert np.allclose(centres, starts[0][:, :2])
    assert [[-4, 0], [4, 0], [-4, 0]] in [line.get_xydata().tolist() for line in axes.lines]
    assert 0.5 in [circle.radius for circle in axes.patches]
