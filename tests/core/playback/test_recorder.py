import numpy as np
import pytest

from oa_rl_core.geometry import Pose
from oa_rl_core.playback.recording import LAST_FRAMES, SPREAD_FRAMES, Frame, Recorder


def recorded(steps, slowed_at=None):
    recorder = Recorder()
    for step in range(steps + 1):
        pose = Pose(step / 10, 0.0, 0.0)
        recorder.add(Frame(step, pose, pose, np.zeros(0), slowed=float(step == slowed_at)))
    return recorder


@pytest.mark.parametrize("steps", [0, 1, SPREAD_FRAMES + LAST_FRAMES - 1])
def test_a_short_episode_keeps_every_frame(steps):
    assert [frame.step for frame in recorded(steps).frames()] == list(range(steps + 1))


@pytest.mark.parametrize("steps", [SPREAD_FRAMES + LAST_FRAMES, 777, 20_000])
def test_a_long_one_is_thinned_evenly_and_keeps_its_end_and_its_length(steps):
    recorder = recorded(steps)
    kept = [frame.step for frame in recorder.frames()]
    spread, last = kept[:-LAST_FRAMES], kept[-LAST_FRAMES:]
    assert SPREAD_FRAMES / 2 <= len(spread) <= SPREAD_FRAMES
    assert spread == list(range(0, last[0], spread[1]))
    assert last == list(range(steps + 1 - LAST_FRAMES, steps + 1))
    assert recorder.length == pytest.approx(steps / 10)


@pytest.mark.parametrize("step", [1, 302, 1001, 1969])
def test_the_gate_s_intervention_outlives_its_frame(step):
    frames = recorded(2000, slowed_at=step).frames()
    assert [f.step for f in frames if f.slowed] == [min(f.step for f in frames if f.step >= step)]
