import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from scipy.special import softmax

from oa_rl_core.config.abstraction import TableSettings
from oa_rl_core.errors import InputError
from oa_rl_core.maze.camera import COLUMNS, view
from oa_rl_core.maze.layouts import LAYOUTS, MAX_STEPS, build_maze, steps_to_goal
from oa_rl_core.maze.operations import abstract_table, adapt, common_rules, sharpened
from oa_rl_core.maze.table import boltzmann, learn_table
from oa_rl_core.streams import seed_streams

TABLE = TableSettings()


def arrives(maze, actions):
    return np.isfinite(steps_to_goal(maze, actions))


@pytest.fixture(scope="module")
def books():
    mazes, rng = map(build_maze, "ab"), np.random.default_rng(0)
    return [abstract_table(maze, learn_table(maze, TABLE, 0).actions, rng) for maze in mazes]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_gymnasium_accepts_it(layout):
    environment = gymnasium.make("oa_rl_core:Maze-v0", layout=layout, render_mode="rgb_array")
    check_env(environment.unwrapped)


def test_the_camera_sees_near_things_taller_and_the_left_first():
    cells = np.array([list(row) for row in ("G....", ".....", "..#..", ".....")])
    obstacles, goal = np.split(view(cells, 3, 2, 1), 2)  # Facing north, behind the block.
    assert obstacles[[0, COLUMNS // 2, -1]] == pytest.approx([0.2, 1, 0.2])
    assert goal[: COLUMNS // 2].any()
    assert not goal[COLUMNS // 2 :].any()
    assert not view(cells, 3, 2, 3)[COLUMNS:].any()


@pytest.mark.parametrize("selection", ["epsilon_greedy", "boltzmann"])
def test_a_learned_table_drives_the_environment_as_predicted(selection):
    maze = build_maze("b")
    actions = learn_table(maze, TABLE.with_changes(selection=selection), 1).actions
    assert arrives(maze, actions).mean() > 0.97
    for start in np.flatnonzero(arrives(maze, actions))[::25]:
        environment = gymnasium.make("oa_rl_core:Maze-v0", layout="b", start=start)
        (_, info), steps, arrived = environment.reset(seed=0), 0, False
        while not arrived:
            _, reward, arrived, timed_out, info = environment.step(actions[info["state"]])
            steps += 1
            assert not timed_out
        assert (steps, reward) == (steps_to_goal(maze, actions)[start], 1)


def test_turning_for_ever_times_out():
    environment = gymnasium.make("oa_rl_core:Maze-v0")
    environment.reset(seed=0)
    assert [environment.step(1)[3] for _ in range(MAX_STEPS)].index(True) == MAX_STEPS - 1
    maze = build_maze("a")
    assert not arrives(maze, np.ones(len(maze.views), int)).any()


@pytest.mark.parametrize("settings", [{"layout": "d"}, {"start": 999}])
def test_a_wrong_setting_is_named(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        gymnasium.make("oa_rl_core:Maze-v0", **settings)


def test_boltzmann_draws_by_the_softmax():
    values, streams = np.array([0.0, 0.1, 0.25]), seed_streams(0)
    counts = np.bincount([boltzmann(values, 0.1, streams) for _ in range(5000)])
    assert counts / 5000 == pytest.approx(softmax(values / 0.1), abs=0.02)


def test_few_rules_arrive_wherever_the_table_does(books):
    for maze, book in zip(map(build_maze, "ab"), books, strict=True):
        table = arrives(maze, learn_table(maze, TABLE, 0).actions)
        assert len(book.actions) <= len(maze.views) / 4
        assert arrives(maze, book.decide(maze.views))[table].all()


def test_guidance_halves_the_early_steps_and_bad_guidance_fades(books):
    maze = build_maze("c")
    advice = books[0].decide(maze.views)
    scratch, guided, misled = (
        learn_table(maze, TABLE, 2, each) for each in (None, advice, (advice + 1) % 3)
    )
    assert guided.steps[:50].sum() < scratch.steps[:50].sum() / 2
    assert misled.by_rules[0]
    assert misled.by_rules[100:].mean() < 0.02
    assert arrives(maze, misled.actions).mean() > 0.95
    with pytest.raises(InputError, match="advice"):
        learn_table(maze, TABLE, 2, advice + 3)


def test_the_common_policy_keeps_what_its_sources_agree_on(books):
    mazes = list(map(build_maze, "ab"))
    views = np.concatenate([maze.views for maze in mazes])
    first, second = (book.decide(views) for book in books)
    common = common_rules(mazes, books, np.random.default_rng(0)).decide(views)
    assert np.mean((common == first)[first == second]) > 0.97


def test_adaptation_mends_rules_for_a_new_maze(books):
    maze, rng = build_maze("a"), np.random.default_rng(0)
    adapted = adapt(maze, books[1], 200, sharpened, rng)
    before, after = (arrives(maze, b.decide(maze.views)).mean() for b in (books[1], adapted))
    assert after > before
