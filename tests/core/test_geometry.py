"""Plane geometry against Shapely, and against small steps."""

import math

import numpy as np
import pytest
import shapely
from hypothesis import assume, given
from hypothesis import strategies as st

from oa_rl_core import geometry
from oa_rl_core.geometry import Pose

lengths = st.integers(-10_000, 10_000).map(lambda millimetres: millimetres / 1000)
angles = st.floats(-math.pi, math.pi)
points = st.tuples(lengths, lengths)
poses = st.builds(Pose, lengths, lengths, angles)


def ray(angle):
    return shapely.LineString([(0, 0), (100 * math.cos(angle), 100 * math.sin(angle))])


@given(poses, points)
def test_a_frame_turns_and_shifts_a_point_and_back(pose, point):
    frame = geometry.frame_at(pose)
    turned = shapely.affinity.rotate(shapely.Point(point), pose.heading, (0, 0), use_radians=True)
    placed = geometry.to_world(frame, *point)
    assert placed == pytest.approx((turned.x + pose.x, turned.y + pose.y), abs=1e-9)
    assert geometry.to_local(frame, *placed) == pytest.approx(point, abs=1e-9)


@given(points, points, points)
def test_the_distance_to_a_segment(point, a, b):
    assume(a != b)
    expected = shapely.LineString([a, b]).distance(shapely.Point(point))
    assert geometry.distance_to_segment(*point, *a, *b) == pytest.approx(expected, abs=1e-9)


@given(angles, points, points)
def test_a_ray_meets_a_segment(angle, a, b):
    assume(a != b and shapely.MultiPoint([a, b]).distance(ray(angle)) > 1e-6)
    assume(shapely.LineString([a, b]).distance(shapely.Point(0, 0)) > 1e-6)
    met = ray(angle).intersection(shapely.LineString([a, b]))
    expected = math.inf if met.is_empty else math.hypot(met.x, met.y)
    found = geometry.ray_to_segment(math.cos(angle), math.sin(angle), *a, *b)
    assert found == pytest.approx(expected, abs=1e-6)


@given(angles, points, st.floats(0.1, 5))
def test_a_ray_enters_and_leaves_a_circle_on_its_rim(angle, centre, radius):
    gap = ray(angle).distance(shapely.Point(centre))
    assume(math.hypot(*centre) > radius and abs(gap - radius) > 1e-6)
    direction = np.array([math.cos(angle), math.sin(angle)])
    enters, leaves = geometry.ray_to_circle(*direction, *centre, radius)
    assert (enters < leaves) == (gap < radius)
    for distance in filter(math.isfinite, (enters, leaves)):
        assert math.dist(distance * direction, centre) == pytest.approx(radius)


@given(poses, st.floats(-2, 2), st.floats(-4, 4))
def test_an_arc_is_the_limit_of_small_steps(pose, speed, turn_rate):
    headings = pose.heading + turn_rate * (np.arange(1000) + 0.5) / 1000
    moved = speed * np.array([np.cos(headings), np.sin(headings)]).mean(axis=1)
    end = geometry.along_arc(pose, speed, turn_rate, 1.0)
    assert end[:2] == pytest.approx(pose[:2] + moved, abs=1e-5)
    assert abs(math.remainder(end.heading - pose.heading - turn_rate, math.tau)) < 1e-9


@given(points)
def test_a_rough_bearing_is_as_near_as_it_says(point):
    assume(any(point))
    error = abs(geometry.rough_bearing(*point) - math.atan2(*point[::-1]))
    assert error <= geometry.BEARING_ERROR
