import base64
import io

import numpy as np
from PIL import Image

from oa_rl_core.config.grid import Grid, pack
from oa_rl_core.config.run import load_config
from oa_rl_core.config.world import World
from oa_rl_core.geometry import Pose
from oa_rl_core.playback.recording import Frame, Recording
from oa_rl_core.reports import clips
from oa_rl_core.reports.backdrop import backdrop
from oa_rl_core.reports.evaluation_folder import EvaluationFolder
from oa_rl_core.reports.evaluation_report import EvaluationReport
from oa_rl_core.reports.failure_maps import failure_of
from oa_rl_core.task.rules import Outcome

BARE = World.parse({"starts": [[0, 0]], "goal": {"at": [0, 4]}})


def recording(episode, outcome, frames=()):
    ends = [
        Frame(n, pose, pose, np.zeros(0)) for n, pose in enumerate([Pose(0, 0, 0), Pose(-1, 3, 0)])
    ]
    return Recording(episode, BARE, (0, 4), np.zeros(0), [*frames] or ends, outcome, 3.0, {})


def test_late_and_rare_failures_push_others_out(monkeypatch):
    monkeypatch.setattr(clips, "MOST_CLIPS", 6)
    library = clips.ClipLibrary()
    outcomes = [Outcome.GOAL] * 7 + [Outcome.COLLISION] * 7 + [Outcome.TIMEOUT]
    for episode, outcome in enumerate(outcomes, 1):
        library.offer([recording(episode, outcome)])
    assert [clip.episode for clip in library.failures_first()] == [8, 9, 10, 15, 1, 2]


def test_a_thousand_long_failures_that_do_not_compress_stay_under_10_mb(tmp_path):
    random, pose = np.random.default_rng(0).uniform, Pose(1.0, 1.0, 0.0)
    frames = [
        Frame(step, pose, pose, random(0, 30, 181), moving=random(0, 900, (200, 3)))
        for step in range(330)
    ]
    config = load_config(task="navigate", world=BARE, episodes=1000)
    report, folder = EvaluationReport({"dwa": config}, True), EvaluationFolder(tmp_path)
    for episode in range(1, 1001):
        report.add([recording(episode, Outcome.COLLISION, frames)])
    shares = {f"{name}_pct": 0 for name in ("goal", "collision", "timeout")}
    report.write(folder, {"dwa": shares | {k[:-3] + "ci95": [0, 0] for k in shares}}, [])
    page = folder.page.read_text()
    assert 5e6 < len(page) < 1e7
    held = page.count('id="clip-')
    assert f"The player holds {held} of the 1,000 episodes" in page


def test_in_worlds_that_differ_a_failure_is_placed_against_the_line_to_the_goal():
    failed = recording(1, Outcome.COLLISION)
    assert np.allclose(failure_of(load_config(world="random"), failed).place, (0.75, 1))
    assert failure_of(load_config(), failed).place == (-1, 3)


def test_the_backdrop_places_a_turned_map_and_the_shapes_on_it():
    solid = np.zeros((2, 4), bool)
    solid[0, 3] = True
    grid = Grid(at=(5, 1), yaw=90, resolution=1, columns=4, rows=2, cells=pack(solid))
    post = {"shape": "cylinder", "at": [3.5, 1.5], "radius": 0.2}
    box = {"shape": "box", "at": [3.5, 3], "size": [0.2, 0.2]}
    picture = backdrop(
        World.parse({"map": grid, "obstacles": [post, box]}), np.array([(2, 0), (6, 6)])
    )
    image = Image.open(io.BytesIO(base64.b64decode(picture["address"].split(",")[1])))
    assert np.allclose(picture["place"], [2, 6, 4, 6])
    taken, free = [(4.5, 4.5), (3.5, 1.5), (3.5, 3), (5.5, 3)], [(3.5, 4.5), (4.5, 1.5)]
    found = [image.getpixel((round(100 * (x - 2)), round(100 * (6 - y)))) for x, y in taken + free]
    assert found == [1, 1, 1, 1, 0, 0]
