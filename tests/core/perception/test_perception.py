import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oa_rl_core.config.driver import GoalObject
from oa_rl_core.config.task import Perception, TaskConfig
from oa_rl_core.config.world import GOAL_RGB, OBSTACLE_RGB
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import Pose
from oa_rl_core.perception import NOT_SEEN, count_goal_pixels, fill_state, goal_strip, sector_ranges
from oa_rl_core.perception.blob import goal_blob, pick_colour
from oa_rl_core.perception.goal import bearing_strip
from oa_rl_core.perception.state import state_format, strip_edges
from oa_rl_core.simulation.camera import paint
from oa_rl_core.task.embedded import EmbeddedSimulator
from oa_rl_core.task.environment import perceive

HALF_DEGREE = math.radians(0.5)
COLOUR = Perception().goal_hsv_low, Perception().goal_hsv_high


def sectors(ranges, range_max=8.0):
    return sector_ranges(ranges, -math.pi / 2, HALF_DEGREE, 0.05, range_max).tolist()


def test_sectors_run_from_the_left_and_include_the_end_beams():
    ranges = np.full(361, np.inf)
    ranges[[0, 180, 360]] = 1.0, 2.0, 3.0
    assert sectors(ranges) == [3, 8, 8, 8, 8, 2, 8, 8, 8, 8, 1]


def test_each_sector_is_the_minimum_of_about_33_beams():
    ranges = np.random.default_rng(0).uniform(0.1, 7.9, 361).astype(np.float32)
    from_left = ranges[::-1]
    firsts = [0, 33, 66, 99, 131, 164, 197, 230, 262, 295, 328]
    assert sectors(ranges) == np.minimum.reduceat(from_left, firsts).tolist()


def test_an_upside_down_laser_gives_the_same_sectors():
    ranges = np.random.default_rng(1).uniform(0.1, 9, 361)
    reversed_ = sector_ranges(ranges[::-1], math.pi / 2, -HALF_DEGREE, 0.05, 8.0)
    assert reversed_.tolist() == sectors(ranges)


def test_a_full_circle_from_zero_is_binned_by_angle():
    ranges = np.full(360, 5.0)
    ranges[[90, 180, 359]] = 1.0, 0.3, 2.0
    assert sector_ranges(ranges, 0, math.radians(1), 0.1, 12).tolist() == [1, *[5] * 4, 2, *[5] * 5]


@pytest.mark.parametrize("invalid", [math.nan, 0.0, -1.0, 0.01])
def test_invalid_readings_are_ignored_alone_but_are_never_a_free_road(invalid):
    ranges = np.full(361, np.inf)
    ranges[::7] = invalid
    assert sectors(ranges) == [8] * 11
    ranges[165:] = invalid
    assert sectors(ranges) == [0] * 6 + [8] * 5


@pytest.mark.parametrize(("reading", "expected"), [(81.91, 8), (math.inf, 8), (-math.inf, 0.05)])
def test_readings_out_of_range(reading, expected):
    assert sectors(np.full(361, reading), range_max=30) == pytest.approx([expected] * 11)


def test_sectors_that_no_beam_covers_are_blocked():
    assert sector_ranges([5.0] * 3, -0.01, 0.01, 0.1, 8).tolist() == [0] * 5 + [5] + [0] * 5
    assert sectors([]) == [0] * 11


@pytest.mark.parametrize("fields", [(math.nan, 0.1, 0, 8), (0, 0.1, 0, 0), (0, 0.1, 0, math.nan)])
def test_a_scan_with_senseless_fields_is_refused(fields):
    with pytest.raises(InputError):
        sector_ranges([1.0], *fields)


@given(st.lists(st.integers(0, 240), min_size=320, max_size=320))
def test_opencv_counts_exactly_what_was_painted(counts):
    assert count_goal_pixels(paint(np.array(counts), 240), *COLOUR).tolist() == counts


def test_only_pink_counts():
    colours = [GOAL_RGB, (128, 52, 90), OBSTACLE_RGB, (255, 0, 0), (255, 255, 255), (0, 0, 0)]
    assert count_goal_pixels(np.array([colours], np.uint8), *COLOUR).tolist() == [1, 1, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("pixels", "strip"),
    [
        ({0: 100}, 0),
        ({319: 100}, 10),
        ({160: 99}, NOT_SEEN),
        ({10: 150, 160: 151}, 5),
        ({40: 120, 300: 120}, 1),
    ],
)
def test_the_fullest_strip_wins_if_it_has_100_pixels(pixels, strip):
    counts = np.zeros(320, np.int64)
    counts[list(pixels)] = list(pixels.values())
    assert goal_strip(counts, 11, 100) == strip


@pytest.mark.parametrize("goal_from", ["camera", "odometry"])
def test_a_goal_between_two_edges_sets_their_strip(goal_from):
    world = {"goal": {"at": [0, 0], "radius": 0.1}, "starts": [[3, 0]]}
    task = TaskConfig.parse({"world": world, "perception": {"goal_from": goal_from}})
    simulator, edges = EmbeddedSimulator(task), np.radians(strip_edges(task))
    for strip, bearing in enumerate((edges[:-1] + edges[1:]) / 2):
        state = perceive(task, simulator.reset(Pose(-3.0, 0.0, -bearing)), (0, 0))
        assert np.flatnonzero(state[11:22]).tolist() == [strip]


def test_the_state_is_sectors_then_strips_then_powers():
    state = np.full(7, np.nan, np.float32)
    form = state_format(Perception(sectors=2, strips=len(state) - 4))
    fill_state(state, form, np.array([2, 8], np.float32), 2, (0.5, 0.25))
    assert state.tolist() == [0.25, 1, 0, 0, 1, 0.5, 0.25]


@given(st.floats(-3.1, 3.1), st.floats(-3, 3), st.integers(1, 30))
def test_the_bearing_s_strips_mirror_and_run_from_the_left(bearing, heading, strips):
    def strip(angle):
        goal = np.array([1 + math.cos(heading + angle), 2 + math.sin(heading + angle)])
        return bearing_strip(Pose(1.0, 2.0, heading), goal, strips)

    assert strip(3.14) == 0
    assert strip(bearing + 0.01) <= strip(bearing - 0.01)
    assert strip(bearing + 1e-3) <= strips - 1 - strip(-bearing) <= strip(bearing - 1e-3)


@given(
    st.lists(st.floats(width=32), max_size=100),
    st.floats(-3.2, 0),
    st.floats(0.01, 0.2),
)
def test_any_scan_gives_sectors_within_range_and_none_beyond_a_return(ranges, first, increment):
    found = sector_ranges(ranges, first, increment, 0.05, 30.0)
    assert ((found >= 0) & (found <= 8)).all()
    for beam, reading in enumerate(ranges):
        from_left = (0.5 - math.remainder(first + beam * increment, math.tau) / math.pi) * 11
        if 0 < from_left < 11 and 0.01 < from_left % 1 < 0.99 and reading > 0.051:
            assert found[int(from_left)] <= reading


LIGHTS = {"white": (1, 1, 1), "warm": (1, 0.85, 0.65), "cool": (0.75, 0.85, 1)}
NOT_PINK = {
    "crimson": (220, 20, 60),
    "matt crimson": (180, 40, 65),
    "burgundy": (128, 0, 32),
    "matt burgundy": (110, 25, 50),
    "purple": (128, 0, 128),
    "matt purple": (130, 30, 120),
}


def goal_beside(other, light, low, high):
    """The columns that are taken for the goal, which fills 40 to 69 beside a larger thing."""
    rgb = np.full((240, 320, 3), 150.0)
    rgb[80:160, 40:70], rgb[40:200, 150:280] = GOAL_RGB, other
    noisy = rgb * light + np.random.default_rng(0).normal(0, 3, rgb.shape)
    mask = goal_blob(noisy.clip(0, 255).astype(np.uint8), low, high, TaskConfig())
    return np.flatnonzero(mask.any(axis=0))[[0, -1]].tolist()


@pytest.mark.parametrize("brightness", [1, 0.3])
@pytest.mark.parametrize("light", LIGHTS)
def test_the_default_range_finds_pink_beside_larger_reds_and_purples(light, brightness):
    goal, gains = GoalObject(), np.multiply(LIGHTS[light], brightness)
    for name, other in NOT_PINK.items():
        found = goal_beside(other, gains, goal.hsv_low, goal.hsv_high)
        assert found == pytest.approx([40, 69], abs=2), name


def test_so_does_a_range_picked_from_a_photo():
    picked = pick_colour(np.full((50, 50, 3), GOAL_RGB, np.uint8))
    for name, other in NOT_PINK.items():
        assert goal_beside(other, 1, *picked) == pytest.approx([40, 69], abs=2), name
