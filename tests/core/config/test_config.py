import pytest
import yaml
from support import MIXED_WORLD

from oa_rl_core.config.run import load_config
from oa_rl_core.errors import InputError
from oa_rl_core.task.environment import OaRlEnv

CLEAN = "actions: 3\ntransfer: pt\nseed: 10\nsarsa:\n  alpha: 0.001\n"


def from_text(folder, text, **flags):
    file = folder / "my séttings.yaml"
    file.write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_config(file, **flags)


def test_episodes_default_to_the_thesis_s():
    assert [load_config(actions=n).episodes for n in (2, 3, 6)] == [3900, 3900, 7000]


@pytest.mark.parametrize(
    ("name", "transfer", "replay"),
    [
        ("base", "none", False),
        ("r", "none", True),
        ("PT_PR", "pt_pr", False),
        ("r_pt_pr", "pt_pr", True),
    ],
)
def test_the_thesis_s_names(name, transfer, replay):
    config = load_config(transfer=name)
    assert (config.transfer, config.replay, config.algorithm) == (transfer, replay, name.lower())


@pytest.mark.parametrize(
    ("text", "flags", "algorithm"),
    [
        ("transfer: pt\nreplay: false", {"transfer": "r_pr"}, "r_pr"),
        ("transfer: r_pt", {"replay": False}, "pt"),
        ("transfer: r_pt", {"transfer": "pr"}, "pr"),
        ("replay: true", {"transfer": "pr", "replay": None}, "r_pr"),
        ("transfer: pt\nsource: run", {"transfer": "base"}, "base"),
    ],
)
def test_flags_override_the_file(tmp_path, text, flags, algorithm):
    assert from_text(tmp_path, text, **flags).algorithm == algorithm


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.upper(),
        CLEAN.replace("10", "1e1") + "episodes: 3.9E+3",
        CLEAN + "rules:\n#  max_steps: 5\n",
        CLEAN.replace("3\n", "'3'  # three\n").replace("0.001", "1e-3").replace("10", "010"),
    ],
)
def test_files_as_people_save_them_read_like_clean_ones(tmp_path, text):
    assert from_text(tmp_path, text) == from_text(tmp_path, CLEAN)


def test_paths_in_a_file_are_relative_to_it(tmp_path):
    (tmp_path / "room.yaml").write_text(yaml.safe_dump(MIXED_WORLD))
    config = from_text(tmp_path, "world: room.yaml\ntransfer: pr\nsource: earlier")
    assert (config.world.name, len(config.world.obstacles)) == ("room", 5)
    assert config.source == tmp_path / "earlier"


def test_a_written_config_reads_back_equal(tmp_path):
    config = load_config(world=MIXED_WORLD | {"name": "null"}, actions=[[1e-5, 1], [-1, 0.3]])
    assert from_text(tmp_path, config.to_yaml()) == config


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("epsiodes: 5", "unknown key 'epsiodes'; did you mean 'episodes'"),
        ("sarsa: {lambda: 2}", "sarsa.lambda: input should be less than or equal to 1"),
        ("sarsa: {gamma: nan}", "sarsa.gamma"),
        ("sarsa:\n  gamma: 0,9", "sarsa.gamma: .* got '0,9'"),
        ("seed: 1\nSeed: 2", "line 2: 'Seed' is given twice"),
        ("seed: [1", "line 1"),
        ("- 1", "key: value"),
        (b"seed: \xe9", "UTF-8"),
        ("a: " + "[" * 5000, "nested too deeply"),
        ("episodes: 7.000", "episodes: write a whole number with digits alone"),
        ("episodes: 7,000", "episodes: write a whole number with digits alone"),
        ("episodes: 1.25e1", "episodes: .*integer"),
        ("seed: !!int abc", "seed: .* got 'abc'"),
        ("replay: !!bool maybe", "replay: .* got 'maybe'"),
        ("sarsa.lambda: 0.5", "nest it, as in sarsa: {lambda"),
        ("lambda: 0.5", "belongs under sarsa or qlambda"),
        ("speed: 1", "option of the command"),
        ("sarsa: {alpha: 0,15}", "a comma ends a value"),
        ("sarsa:\n\tgamma: 1", "line 2: it has a tab"),
        ("seed:\N{NO-BREAK SPACE}1\nactions: 3", "no-break space"),
        ("seed: 1\n---\nseed: 2", "expected a single document"),
        ("actions: 4", "use 2, 3, 6"),
        ("actions: [[0.1, 0.1], [2, 0]]", "actions.1.0"),
        ("perception: {goal_hsv_low: [176, 80, 50]}", "must not exceed"),
        ("perception: {goal_hsv_high: [160, 255, 255]}", "simulated goal"),
        ("episodes: 0", "episodes"),
        ("transfer: pp", "use one of none, pt"),
        ("{transfer: r_pt, replay: no}", "contradicts"),
        ("{actions: 2, transfer: pt}", "no smaller task"),
        ("source: run", "would go unused"),
        ("world: moon", "or one of: crowd, flats, generated, office, random, thesis"),
        ("format_version: 9", "upgrade"),
        ("rules: {goal_distance: 0.3}", "hits the goal"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_is_one_line_that_names_the_file_and_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message) as caught:
        from_text(tmp_path, text)
    assert "séttings.yaml" in str(caught.value)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("obstacle", "message"),
    [
        ({"shape": "box", "at": [3.5, 3.5], "size": [2, 2]}, "0.00 m from an obstacle"),
        ({"shape": "cylinder", "at": [3.5, 3.1], "radius": 0.2}, "0.20 m from an obstacle"),
        ({"shape": "cone", "at": [2, 2]}, "cylinder, box or polygon"),
        ({"shape": "polygon", "corners": [[1, 1], [2, 2], [2, 1], [1, 2]]}, "meets itself"),
    ],
)
def test_a_faulty_world_is_refused(obstacle, message):
    with pytest.raises(InputError, match=message):
        OaRlEnv(world=MIXED_WORLD | {"obstacles": [obstacle]})


def test_a_sensor_s_height_in_centimetres_is_refused(tmp_path):
    robot = load_config().robot.model_dump(mode="json")
    robot["laser"]["height"] = 30
    (tmp_path / "tall.yaml").write_text(yaml.safe_dump(robot))
    with pytest.raises(InputError, match=r"tall\.yaml: laser\.height: give metres"):
        load_config(robot=tmp_path / "tall.yaml")
