"""The pages, in a real browser."""

import contextlib
import shutil
from pathlib import Path

import pytest
import yaml
from navigation_support import SWEPT_CORRIDOR

from oa_rl.cli import main
from oa_rl_core.learning.policy import find_policy
from oa_rl_core.runs.tables import read_rows

pytestmark = pytest.mark.browser

POLICY = "=1+1<img src=x onerror=alert(1)>$x^$\r@2"
WORLD = "@SUM(1)</script><script>alert(2)</script><!--"
ROBOT = "+<i id=injected>{{ 7 * 7 }}"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    with contextlib.chdir(home := tmp_path_factory.mktemp("pages")):
        shutil.copy(policy := find_policy("navigate-jackal"), POLICY)
        profile = yaml.safe_load((policy.parent.parent / "models/jackal.yaml").read_text())
        Path("robot.yaml").write_text(yaml.safe_dump(profile | {"name": ROBOT}))
        Path("world.yaml").write_text(yaml.safe_dump(SWEPT_CORRIDOR | {"name": WORLD}))
        options = "--world world.yaml --robot robot.yaml --episodes 6 --out out"
        assert main(["eval", POLICY, "dwa", *options.split()]) == 0
    return home / "out"


def wait_for_episode(page, episode):
    page.wait_until(lambda: page.find("#panels").get_attribute("data-episode") == str(episode))


def listed(page):
    return [option.get_attribute("value") for option in page.find_all("#episode option")]


def pictures(page):
    return page.driver.execute_script(
        "return [...document.querySelectorAll('.scene')].map((canvas) => canvas.toDataURL())"
    )


def step(page):
    return int(page.find("#time").get_property("value"))


@pytest.fixture
def page(browser, folder):
    """Whatever a test does, the console must stay empty and nothing may be requested."""
    browser.open(folder / "report.html")
    wait_for_episode(browser, listed(browser)[0])
    yield browser
    assert browser.complaints() == []


def test_failures_come_first_and_their_marks_play_them(page, folder):
    rows = read_rows(folder / "episodes.csv")
    failed = sorted({row["episode"] for row in rows if row["outcome"] != "goal"})
    assert listed(page)[: len(failed)] == failed
    assert listed(page) != sorted(listed(page))
    assert "holds 6 of the 6 episodes" in page.find("#held").text
    mark = page.find_all("#failures .playable")[-1]
    mark.click()
    wait_for_episode(page, mark.get_attribute("id").split("-")[-1])
    assert page.find("#episode").get_property("value") != failed[0]


def test_the_slider_the_keys_and_playing_change_the_picture(page):
    from selenium.webdriver import Keys

    slider, start = page.find("#time"), pictures(page)
    slider.click()
    assert all(now != before for now, before in zip(pictures(page), start, strict=True))
    slider.send_keys(Keys.HOME)
    assert pictures(page) == start
    slider.send_keys(Keys.RIGHT, Keys.RIGHT, Keys.LEFT)
    assert step(page) == 1
    slider.send_keys(Keys.SPACE)
    page.wait_until(lambda: page.find("#play").text == "Play")
    assert step(page) == int(slider.get_attribute("max"))
    assert page.find(".status").text.startswith("Collided after")
    slider.send_keys("n")
    wait_for_episode(page, listed(page)[1])


def test_two_controllers_are_side_by_side(page):
    left, right = (canvas.rect for canvas in page.find_all(".scene"))
    assert left["y"] == right["y"]
    assert left["x"] + left["width"] <= right["x"]
    assert [cell.text for cell in page.find_all("#outcomes thead th")][1:] == ["dwa"]


def test_hostile_names_stay_text(page, folder):
    names = POLICY.replace("\r", "?"), WORLD, ROBOT
    assert page.find("#panels h3").text == names[0]
    assert names[0] in page.find("#failures").text
    assert all(name in page.find("body").text for name in names)
    assert not page.find_all("img, #injected")
    first = read_rows(folder / "episodes.csv")[0]
    assert [first[key] for key in ("controller", "world", "robot")] == [f"'{n}" for n in names]


def test_the_thesis_task_s_page_plays(browser, tmp_path):
    assert main(["eval", "pioneer3dx", "--episodes", "2", "--out", str(tmp_path)]) == 0
    browser.open(tmp_path / "report.html")
    wait_for_episode(browser, listed(browser)[0])
    start = pictures(browser)
    browser.find("#time").click()
    assert pictures(browser) != start
    assert "wheel powers" in browser.find(".status").text
    assert browser.complaints() == []


def test_a_run_s_report_loads_cleanly(browser, trained):
    browser.open(trained.report)
    assert browser.find_all("svg")
    assert browser.complaints() == []


def test_the_check_notices_an_error_and_a_request(browser, tmp_path):
    (tmp_path / "bad.html").write_text("<img src='other.png'><script>missing()</script>")
    browser.open(tmp_path / "bad.html")
    complaints = browser.complaints()
    assert (tmp_path / "other.png").as_uri() in complaints
    assert any("missing is not defined" in one for one in complaints)
