import pytest
from support import ROOT

from oa_rl_core.config.study import load_study
from oa_rl_core.errors import InputError
from oa_rl_core.runs.tables import read_rows, write_rows
from oa_rl_core.studies.comparisons import against_baselines
from oa_rl_core.studies.reproduction import check_is_reproduction
from oa_rl_core.studies.results import Results


def from_text(folder, text):
    (folder / "mine.yaml").write_text(text)
    return load_study(folder / "mine.yaml")


@pytest.mark.parametrize("file", sorted(ROOT.glob("config/studies/*.yaml")), ids=lambda f: f.stem)
def test_each_shipped_study_has_distinct_experiments(file):
    configs = load_study(file.stem).configs
    assert len(set(configs)) == len(configs) > 1


def test_the_thesis_has_252_trials_and_the_framework_ten():
    study = load_study("thesis")
    check_is_reproduction(study)
    assert [len(experiment.scenarios) for experiment in study.experiments] == [14] * 18 + [10]
    with pytest.raises(InputError, match="18 experiments"):
        check_is_reproduction(study._replace(experiments=study.experiments[1:]))


def test_experiments_are_crossed_with_the_grid_over_the_base(tmp_path):
    study = from_text(
        tmp_path,
        """
        scenarios: [5, 9]
        base: {sarsa: {gamma: 0.5}, robot.camera.field_of_view: 70}
        experiments: [{actions: 3}, {Actions: 6, sarsa: {gain: 0.3}, scenarios: 1}]
        grid: {sarsa.lambda: [0.1, 2e-1]}
        """,
    )
    configs = [experiment.config for experiment in study.experiments]
    assert [(c.episodes, c.sarsa.gain, c.sarsa.trace_decay) for c in configs] == [
        (3900, 0.2, 0.1),
        (3900, 0.2, 0.2),
        (7000, 0.3, 0.1),
        (7000, 0.3, 0.2),
    ]
    assert {
        (c.sarsa.gamma, c.robot.camera.field_of_view, c.robot.camera.rows) for c in configs
    } == {(0.5, 70, 240)}
    assert [experiment.scenarios for experiment in study.experiments] == [
        (5, 9),
        (5, 9),
        (0,),
        (0,),
    ]
    assert study.experiments[0].name == "actions=3, sarsa.lambda=0.1"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("grid: {sarsa.lamda: [1]}", "did you mean 'lambda'"),
        ("grid: {sarsa.lambda: [1, 7]}", "sarsa.lambda=7: sarsa.lambda"),
        ("grid: {sarsa.lambda: 1}", "grid.sarsa.lambda: .*list"),
        ("grid: {seed: [1, 2]}", "under scenarios"),
        ("grid: {actions: [3, 3]}", "given twice"),
        ("{base: {sarsa.alpha: 0.1}, grid: {sarsa.alpha.start: [1]}}", "has no parts"),
        ("scenarios: [1, 1]", "given twice"),
        ("", "nothing to study"),
        ("base: {sarsa.gain: 1, sarsa: {gain: 2}}", "sarsa.gain is given twice"),
        ("{base: {learner: qlambda}, grid: {sarsa.lambda: [0, 1]}}", "no experiment uses it"),
        ("grid: {experience_replay.capacity: [1, 9]}", "for sarsa with replay"),
        ("scenarios: 0", "a count from 1"),
        ("base: {episodes: 10000000}\nscenarios: 100", "limit"),
        ("grid: {" + ", ".join(f"k{n}: [1, 2]" for n in range(60)) + "}", "limit of 1,000"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_names_the_file_and_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=f"mine.yaml: .*{message}"):
        from_text(tmp_path, text)


@pytest.mark.parametrize(
    "text",
    [
        "grid: {robot.full_speed: [1, 2], robot: [pioneer3dx]}",
        "experiments: [robot.full_speed: 1, robot.full_speed: 2]\ngrid: {robot: [pioneer3dx]}",
        "{base: {robot: pioneer3dx}, grid: {robot.full_speed: [1, 2]}}",
    ],
)
def test_a_whole_robot_does_not_undo_a_change_to_its_part(tmp_path, text):
    robots = [config.robot for config in from_text(tmp_path, text).configs]
    assert [(r.name, r.full_speed) for r in robots] == [("pioneer3dx", 1), ("pioneer3dx", 2)]


def test_a_later_inline_world_keeps_what_it_spells_out(tmp_path):
    base = "base: {world.starts: [[3, 3]], world.goal.radius: 0.3}\n"
    own = "experiments: [world: {goal: {at: [0, 0]}, starts: [[4, 4]]}]"
    world = from_text(tmp_path, base + own).configs[0].world
    assert (world.starts, world.goal.radius) == (((4, 4),), 0.3)


def test_a_blank_section_takes_its_defaults(tmp_path):
    text = "scenarios: 1e1\nbase: {sarsa: {lambda: 0.5}, rules: }\ngrid: {rules.max_steps: [5]}\n"
    study = from_text(tmp_path, text + "experiments: [{}, {sarsa: }]")
    assert [(c.sarsa.trace_decay, c.rules.max_steps) for c in study.configs] == [(0.5, 5), (0.9, 5)]
    assert len(study.experiments[0].scenarios) == 10


def test_a_baseline_differs_in_the_algorithm_alone_if_one_does(tmp_path):
    study = from_text(tmp_path, "grid: {sarsa.gamma: [1, 0.9], transfer: [base, r]}")
    results = [Results(e.name, e.config, e.changes, {}) for e in study.experiments]
    pairs = [(results.index(a), results.index(b)) for a, b in against_baselines(results)]
    assert pairs == [(1, 0), (2, 0), (3, 2)]


def test_text_in_a_table_is_never_a_formula(tmp_path):
    write_rows(tmp_path / "t.csv", [{"name": "=1+1", "gain": -2.5, "none": float("nan"), "e": ""}])
    assert read_rows(tmp_path / "t.csv") == [{"name": "'=1+1", "gain": "-2.5", "none": "", "e": ""}]


def test_a_negative_setting_stays_a_number_in_a_table(tmp_path):
    write_rows(tmp_path / "t.csv", [{"reward": "-0.5", "name": "-1+1"}])
    assert read_rows(tmp_path / "t.csv") == [{"reward": "-0.5", "name": "'-1+1"}]
