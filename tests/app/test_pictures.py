"""The commands that write or read a picture."""

import json

import cv2
import numpy as np
import pytest
from PIL import Image

from oa_rl.cli import main
from oa_rl_core.config.driver import load_driver


def test_show_makes_an_animation(trained, tmp_path, capsys):
    assert (
        main(["show", str(trained.path), "--episodes", "1", "--out", str(tmp_path / "a.gif")]) == 0
    )
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.n_frames > 7
    assert main(["show", str(trained.path), "--out", str(trained.policy)]) == 2
    assert ".gif" in capsys.readouterr().err


def test_colour_prints_lines_for_a_preset(tmp_path, capsys):
    cv2.imwrite(str(tmp_path / "goal.png"), np.full((40, 40, 3), (40, 180, 20), np.uint8))
    assert main(["colour", str(tmp_path / "goal.png")]) == 0
    (tmp_path / "lab.yaml").write_text("extends: rosaria2\n" + capsys.readouterr().out)
    goal = load_driver(tmp_path / "lab.yaml").goal
    assert goal.hsv_low[0] < 64 < goal.hsv_high[0]
    assert main(["colour", str(tmp_path / "lab.yaml")]) == 2


@pytest.mark.parametrize("kind", ["png", "svg", "pdf"])
def test_world_replaces_its_own_picture_and_no_other_file(kind, tmp_path, capsys):
    picture = tmp_path / f"lab.{kind}"
    for world in ("thesis", "random"):
        assert main(["world", world, "--out", str(picture)]) == 0
    assert "starts: 10" in capsys.readouterr().out
    assert picture.stat().st_size > 5000
    picture.write_bytes(b"a map")
    assert main(["world", "thesis", "--out", str(picture)]) == 2
    assert picture.read_bytes() == b"a map"


def test_world_counts_what_moves_and_keeps_the_words_of_its_json(tmp_path, capsys):
    (world := tmp_path / "lab.yaml").write_text(
        "{goal: {at: [0, 0]}, area: [[-5, -5], [5, 5]],"
        " moving: [{count: 2}, {count: [1, 3]}, {kind: blind}]}"
    )
    command = ["world", str(world), "--task", "navigate", "--out", str(tmp_path / "lab.png")]
    assert main(command) == 0
    lines = {"starts: sampled", "people: 3 to 5", "moving obstacles that never give way: 1"}
    assert lines <= set(capsys.readouterr().out.splitlines())
    assert main([*command, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["starts"] == "drawn"
