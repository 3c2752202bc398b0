import json
import math

import numpy as np
import pytest
import yaml
from navigation_support import OPEN_SCAN, TWO_ROOMS, write_barn_clone

from oa_rl.cli import main
from oa_rl.scoring import barn, evaluate, evaluate_together
from oa_rl_core.actor import Actor
from oa_rl_core.errors import InputError
from oa_rl_core.navigation import Navigator
from oa_rl_core.runs.tables import read_rows


def untimed(result):
    return {key: value for key, value in result.items() if key != "command_ms"}


def test_the_shipped_policy_scores_the_same_as_a_function_and_by_name(tmp_path, capsys):
    (world := tmp_path / "rooms.yaml").write_text(yaml.safe_dump(TWO_ROOMS))
    clone, act = write_barn_clone(tmp_path), Actor("navigate-jackal").act

    def printed(*command):
        assert main([*map(str, command), "--seed", "3", "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    by_name = printed("eval", "navigate-jackal", "--world", world, "--episodes", 2, "--no-map")
    as_function = evaluate(act, "jackal", episodes=2, has_map=False, world=world, seed=3)
    assert untimed(as_function) == untimed(by_name)
    assert by_name["goal_pct"] == 100
    by_name = printed("barn", "navigate-jackal", "--data", clone)["navigate-jackal"]
    assert untimed(barn(act, clone, seed=3)) == untimed(by_name)


def test_a_function_gets_the_command_s_page_and_table_beside_named_controllers(tmp_path):
    (world := tmp_path / "rooms.yaml").write_text(yaml.safe_dump(TWO_ROOMS))
    act, settings = Actor("navigate-jackal").act, {"world": world, "episodes": 2}
    controllers = {"mine": act, "navigate-jackal": "navigate-jackal"}
    scores = evaluate_together(controllers, out=tmp_path / "both", **settings)
    alone = evaluate(act, "jackal", out=tmp_path / "alone", **settings)
    assert untimed(scores["mine"]) == untimed(scores["navigate-jackal"]) == untimed(alone)

    flags = [f"--{name}={value}" for name, value in settings.items()]
    assert main(["eval", "navigate-jackal", *flags, f"--out={tmp_path / 'command'}"]) == 0
    expected = read_rows(tmp_path / "command/episodes.csv")
    for folder, names in {"both": controllers, "alone": ["act"]}.items():
        rows = [row | {"controller": name} for row in expected for name in names]
        assert read_rows(tmp_path / folder / "episodes.csv") == rows
    assert ">mine<" in (tmp_path / "both/report.html").read_text()


def navigator_of(function):
    (navigator := Navigator(function, robot="jackal")).set_goal(3, 0)
    return navigator, lambda now=0.0: navigator.command(OPEN_SCAN, (0, 0, 0), (0, 0), now)


@pytest.mark.parametrize(
    "returned",
    [None, 1.0, (1, math.nan), [math.inf, 0], (1, 0, 0), ("1", "0"), (np.ones(2), None), np.eye(2)],
)
def test_a_function_s_wrong_action_is_an_error_and_no_motion(returned):
    navigator, command = navigator_of(lambda _: returned)
    with pytest.raises(
        InputError, match=r"^controller: it must return two finite numbers; got .*$"
    ):
        command()
    assert not navigator.state.commands.any()


def test_a_controller_with_memory_is_reset_and_may_keep_its_observations():
    class Remembering:
        def reset(self):
            self.seen = []

        def __call__(self, observation):
            self.seen.append(observation)
            return 1, 0

    navigator, command = navigator_of(controller := Remembering())
    assert command(0.0)[0] > 0
    command(0.1)
    first, second = controller.seen
    assert (first != second).any()
    navigator.set_goal(4, 0)
    assert controller.seen == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Navigator(abs), "robot: name the one"),
        (lambda: evaluate(abs), "robot: name the one"),
        (lambda: Navigator(object(), robot="jackal"), "a name, a path or a function"),
        (lambda: evaluate("dwa", episodes=0), "episodes"),
        (lambda: evaluate("pioneer3dx"), "it is for the thesis task"),
        (lambda: evaluate_together({}), "at least one"),
        (lambda: evaluate_together(["dwa", abs]), "give each a name"),
        (lambda: barn("dwa", ".", every=0), "every: give a whole number"),
    ],
)
def test_what_cannot_be_scored_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
