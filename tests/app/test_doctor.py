"""The preset that the doctor prints, from findings that are given to it."""

import pytest

from oa_rl.cli import main
from oa_rl_core.config.driver import load_driver

pytestmark = pytest.mark.ros


@pytest.fixture
def printed(monkeypatch, capsys):
    def printed(driver, changes, messages=1):
        found = dict.fromkeys(("is_localised", "has_map", "has_keep_out", "needs_watchdog"), False)
        scan = dict.fromkeys(("rate", "age", "frames", "encoding")) | {"topic": "/scan"}
        topics = [scan | {"messages": messages}]
        found |= {"topics": topics, "laser": {}, "blockers": [], "changes": changes}
        monkeypatch.setattr("oa_rl.cli.doctor._listen", lambda *_: found)
        assert main(["doctor", "--driver", str(driver)]) == 0
        return capsys.readouterr().out.rpartition("\n\n")[2]

    return printed


@pytest.mark.parametrize("is_own", [False, True])
def test_the_preset_can_be_saved_over_the_user_s_file(is_own, printed, tmp_path):
    (file := tmp_path / "lab.yaml").write_text("{extends: turtlebot4, laser: {y: 0.05}}")
    given = load_driver(driver := file if is_own else "turtlebot4")
    file.write_text(printed(driver, {"odometry": "wheels", "laser": {"topic": "front"}}))
    laser = given.laser.with_changes(topic="front")
    assert load_driver(file) == given.with_changes(odometry="wheels", laser=laser)


def test_a_preset_that_fits_is_not_printed_again(printed):
    assert printed("turtlebot4", {}) == "The preset fits the topics that were found.\n"


def test_silence_is_not_taken_for_a_fit(printed):
    assert printed("turtlebot4", {}, messages=0).startswith("No robot was heard.")
