import numpy as np
import pytest
import shapely
from navigation_support import WALLS, box

from oa_rl_core.config.task import TaskConfig
from oa_rl_core.errors import InputError
from oa_rl_core.geometry import Pose
from oa_rl_core.simulation.interface import Episode
from oa_rl_core.task.controller import Command
from oa_rl_core.task.embedded import EmbeddedSimulator
from oa_rl_core.task.navigate.driving import NavigationEnvironment
from oa_rl_core.task.navigate.environments import RobotBatch
from oa_rl_core.task.rules import Outcome
from oa_rl_core.worlds.checks import check_world

FAR_AWAY = Pose(-50.0, -50.0, 0.0)


def task_with(moving, robot="jackal", **world):
    world = {"starts": [[0, 0]], "goal": {"at": [30, 0]}, "moving": moving} | world
    return TaskConfig(task="navigate", robot=robot, world=world)


def watch(task, steps, episode=0, pose=FAR_AWAY, speed=0.0):
    simulator = EmbeddedSimulator(task)
    simulator.switch_off_gate_rule()
    first = simulator.reset(pose, Episode(3, episode))
    return [first, *(simulator.step(speed, 0.0) for _ in range(steps))]


def tracks_in(task, steps, episode=0):
    return np.array([readings.moving for readings in watch(task, steps, episode)])


@pytest.mark.parametrize("kind", ["person", "blind"])
def test_sampled_paths_respect_the_walls_and_lead_through_the_office(kind):
    office = TaskConfig(task="navigate", world="office").world
    group = {"kind": kind, "count": 20, "radius": [0.15, 0.3], "speed": [0.5, 2.5]}
    tracks = tracks_in(TaskConfig(task="navigate", world=office.with_changes(moving=group)), 600)
    walls = shapely.union_all([shapely.Polygon(shape.outline) for shape in office.obstacles])
    for track in tracks.transpose(1, 0, 2):
        assert shapely.LineString(track[:, :2]).distance(walls) > track[0, 2] - 0.06
        assert shapely.distance(shapely.points(track[:, :2]), walls).min() >= track[0, 2]
    assert np.median(np.ptp(tracks[..., :2], axis=0).max(axis=1)) > 8
    apart = np.linalg.norm(tracks[:, :, None, :2] - tracks[:, None, :, :2], axis=3)
    overlaps = (apart < tracks[:, :, None, 2] + tracks[:, None, :, 2] - 1e-9).sum() - 20 * len(
        tracks
    )
    assert (overlaps == 0) == (kind == "person")


def test_the_crowd_is_as_its_file_describes():
    task = TaskConfig(task="navigate", world="crowd")
    counts = {len(readings.moving) for n in range(150) for readings in watch(task, 0, n)}
    assert counts == set(range(5, 25))
    tracks = tracks_in(task, 1000)
    speeds = 10 * np.linalg.norm(np.diff(tracks[..., :2], axis=0), axis=2)
    assert 8.7 < np.abs(tracks[..., :2]).max() <= 9
    assert (tracks[..., 2] == 0.5).all()
    assert 1.9 < speeds.max() <= 2
    assert np.mean(speeds < 0.5) < 0.02  # Only the step that ends on a waypoint is shorter.


def test_an_episode_depends_on_its_seed_and_number_alone_and_training_has_the_same():
    task = TaskConfig(task="navigate", robot="jackal", world="crowd")
    simulator = EmbeddedSimulator(task)
    for number in (7, 2):
        simulator.reset(Pose(11.0, 0.0, 0.0), Episode(3, number))
        later = [simulator.step(0.0, 1.0).moving for _ in range(40)]
    alone = watch(task, 40, 2, Pose(11.0, 0.0, 0.0))
    np.testing.assert_array_equal(later, [readings.moving for readings in alone[1:]])
    (batch := RobotBatch(task, 1)).reset(3, 2)
    for _ in range(40):
        batch.step([[0, 0]])
    np.testing.assert_array_equal(batch.robots.crowd.circles[0, : len(later[-1]), :3], later[-1])


def test_given_waypoints_are_visited_in_turn_and_again():
    task = task_with({"kind": "blind", "waypoints": [[0, 3], [2, 3], [2, 4]], "speed": 2.5})
    places = tracks_in(task, 21)[:, 0, :2]
    np.testing.assert_allclose(places[[0, 8, 12, 21]], [[0, 3], [2, 3], [2, 4], [0, 3]], atol=1e-9)


@pytest.mark.parametrize("phase", np.linspace(0, 0.45, 6).tolist())
@pytest.mark.parametrize(("aside", "touches"), [(0.36, True), (0.37, False)])
def test_nothing_slips_past_between_two_steps(phase, aside, touches):
    line = [[8 + phase, aside], [-9, aside]]
    task = task_with({"kind": "blind", "waypoints": line, "speed": 2.5, "radius": 0.15})
    assert watch(task, 40, pose=Pose(0.0, 0.0, 0.0), speed=2.0)[-1].bumped == touches


def test_people_never_walk_into_a_robot_and_step_out_of_its_way():
    task = task_with({"count": 12}, obstacles=WALLS, goal={"at": [2, 0]})
    assert not watch(task, 600, pose=Pose(0.0, 0.0, 0.0))[-1].bumped
    oncoming = task_with({"waypoints": [[6, 0], [-6, 0]], "speed": 1.4})
    passed = watch(oncoming, 60, pose=Pose(0.0, 0.0, 0.0), speed=0.4)[-1]
    assert not passed.bumped
    assert passed.moving[0, 0] < passed.pose.x


@pytest.mark.parametrize(
    ("line", "speed", "obstacles", "is_caused"),
    [
        ([[6, 0], [-6, 0]], 0.5, [], True),
        ([[6, 0], [-6, 0]], 0.0, [], False),
        ([[-3, 0], [9, 0]], 0.5, [], False),  # From behind.
        ([[6, 5], [9, 5]], 0.5, [box(2, 0, 0.2, 1)], True),  # The robot meets a wall.
        # It comes out from behind a wall, too late for the robot to stop.
        ([[4.2, 7], [4.2, -5]], 2.0, [box(1.5, 0.45, 5, 0.1), box(3.95, 4, 0.1, 7.2)], False),
    ],
)
def test_who_caused_a_contact(line, speed, obstacles, is_caused):
    group = {"kind": "blind", "waypoints": line, "speed": 2.5, "radius": 0.15}
    task = task_with(group, obstacles=obstacles)
    environment = NavigationEnvironment(task, EmbeddedSimulator(task))
    environment.start_of = lambda episode: environment._setup.begin_episode(episode)._replace(
        heading=0.0
    )
    step = environment.begin_episode(Episode(0, 0))
    while step.outcome == Outcome.RUNNING:
        step = environment.advance(Command(speed))
    assert step.outcome == Outcome.COLLISION
    assert environment.encounters.has_caused_contact == is_caused
    assert (environment.encounters.least_distance == 0) == (line[0][1] != 5)


@pytest.mark.parametrize(
    ("moving", "message"),
    [
        ({"waypoints": [[2, 0], [5, 0]]}, "passes within 0.27 m of an obstacle"),
        ({"waypoints": [[2, 0]]}, "at least two"),
        ({"radius": 2}, "no place has room"),
        ({"radius": 25}, "radius"),
        ([{"count": 150}, {"count": 60}], "limit of 200"),
    ],
)
def test_what_cannot_move_is_refused(moving, message):
    with pytest.raises((InputError, ValueError), match=message):
        check_world(task_with(moving, obstacles=WALLS, goal={"at": [2, 0]}))


def test_the_thesis_task_refuses_a_world_that_moves():
    with pytest.raises((InputError, ValueError), match="only for the navigate task"):
        TaskConfig(world="office")


def test_one_line_says_so_if_some_have_no_place_to_start():
    (remark,) = check_world(task_with({"waypoints": [[0.5, 1], [1, 0.5]]}))
    assert remark.startswith("1 of the moving obstacles are left out")


def test_a_batch_has_room_for_one_world_s_crowd_and_not_for_all():
    assert RobotBatch(TaskConfig(task="navigate"), 1).robots.crowd.circles.shape == (1, 22, 4)
