"""The README's and the tutorials' commands, read from the pages and run in shortened form."""

import contextlib
import io
import json
import re
import runpy
import shlex
import shutil
import sys
import textwrap
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml
from navigation_support import write_barn_clone
from support import ROOT, episodes_written

from oa_rl.cli import main
from oa_rl.options import LAUNCH_OPTIONS
from oa_rl_core.config.files import find_description
from oa_rl_core.config.run import load_config
from oa_rl_core.learning.policy import load_policy
from oa_rl_core.runs.tables import read_rows

README = ROOT / "README.md"
TUTORIALS = ROOT / "docs/tutorials"
PAGES = [README, *sorted(TUTORIALS.glob("*.md"))]

# Any other command must be run by `Reader`, or have its plan checked.
NOT_RUN = {
    "make test": "It runs this test.",
    "source .venv/bin/activate": "The tests run in that environment.",
    "source /opt/ros/jazzy/setup.bash": "It needs a stock ROS 2.",
    "rosdep install --from-paths src --ignore-src -y": "It needs a stock ROS 2.",
    "python3 -m venv --system-site-packages .venv": "It would change the tests' environment.",
    ".venv/bin/pip install --constraint constraints.txt --editable .": "`make test` does the same.",
    "pip install --constraint constraints.txt --editable '.[ros]'": "`make test` installs it.",
    "pip install --constraint constraints.txt stable-baselines3": "`make test` installs it.",
    "colcon build": "test_workspace.py runs it.",
    "source install/setup.bash": "test_workspace.py runs it.",
    "ros2 service call /stop std_srvs/srv/Trigger": "The tests of the gate's node call it.",
    "ros2 service call /start std_srvs/srv/Trigger": "The tests of the gate's node call it.",
}
# These start or listen to ROS nodes in real time, which tests/app does. Here they are planned.
PLANNED = ("ros2 launch oa_rl ", "oa-rl rehearse ", "oa-rl doctor ")

EPISODES = 2  # Of each evaluation.
# Full-sized batches and worlds would take most of a navigator's shortened training.
SMALL_PPO = "{ppo: {robots: 16, rollout: 8, batch: 64}, world: {generate: [halls]}}"


class Block(NamedTuple):
    language: str
    text: str


def blocks(page):
    fenced = re.findall(r"^ *```(\w*)\n(.*?)^ *```", page.read_text(), re.MULTILINE | re.DOTALL)
    return [Block(language, textwrap.dedent(text)) for language, text in fenced]


def commands_in(block):
    lines = re.sub(r"\s*\\\n\s*", " ", block.text).splitlines() if block.language == "sh" else []
    return [command for line in lines if (command := re.sub(r"(^|\s+)#.*", "", line))]


def commands(page):
    return [command for block in blocks(page) for command in commands_in(block)]


def shown_output(page):
    """A block of text is what the command before it prints."""
    shown, last = {}, None
    for block in blocks(page):
        last = (last, *commands_in(block))[-1]
        if block.language == "text":
            shown[last] = [line for line in block.text.splitlines() if line != "..."]
    return shown


def wording(line):
    """Shortening changes the figures and the study's verdicts, and nothing else."""
    line = re.sub(r"(?<=\?) (The thesis is|There are) .*", "", line)
    return re.sub(r"\d[\d,.]*|\bNone\b", "#", line).split()


def with_options(words, **options):
    """Give each option this value, whether or not the command has it."""
    words = list(words)
    for name, value in options.items():
        if f"--{name}" in words:
            words[words.index(f"--{name}") + 1] = str(value)
        else:
            words += [f"--{name}", str(value)]
    return words


class StoppedAtThePlanError(Exception):
    pass


class Reader:
    """Types a page's commands in the working folder, and in this process."""

    def __init__(self, page, patch):
        self.page, self.patch, self.printed = page, patch, {}
        self.folder = Path.cwd()
        (self.folder / "examples").symlink_to(ROOT / "examples")
        # Worker processes would repeat the slow imports. test_study.py tests them.
        patch.setattr("oa_rl.cli.studies.local_workers", lambda _: ThreadPoolExecutor(1))
        patch.setattr("oa_rl_core.worlds.route_pool._GENERATED_WORLDS", 4)

    def follow(self):
        for command in commands(self.page):
            if command not in NOT_RUN and not command.startswith(PLANNED):
                output = io.StringIO()
                with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
                    status = self.run(shlex.split(command))
                assert not status, f"{command}\n{output.getvalue()}"
                self.printed[command] = output.getvalue()

    def output_of(self, beginning):
        (output,) = (text for typed, text in self.printed.items() if typed.startswith(beginning))
        return output

    def run(self, words):
        match words:
            case ["make", "train"]:
                recipe = re.search(r"^train:.*\n\t(.*)", (ROOT / "Makefile").read_text(), re.M)
                return self.run(shlex.split(recipe[1].removeprefix(".venv/bin/")))
            case ["oa-rl", *arguments]:
                return main(self.shortened(arguments))
            case ["python", script, *arguments]:
                return self.run_example(Path(script), arguments)
            case ["cp", "-r", source, target]:
                shutil.copytree(source, target)
            case ["pip", "install", "--editable", package]:
                self.install(Path(package).absolute())
            case _:
                pytest.fail(f"run {shlex.join(words)!r} here, or give the reason in NOT_RUN")
        return 0

    def shortened(self, words):
        match words:
            case ["train", *_] if "navigate" in words:
                Path("small.yaml").write_text(SMALL_PPO)
                return with_options(words, steps=256, config="small.yaml")
            case ["train", *_]:
                return with_options(words, episodes=20 if "qlambda" in words else 400)
            case ["eval", *_]:
                return with_options(words, episodes=EPISODES)
            case ["study", name, *options]:
                return ["study", self.shortened_study(name), *options]
        return words

    def shortened_study(self, name):
        study = yaml.safe_load(find_description(name, "studies").read_text())
        if "published" in study:  # It must keep its numbers of episodes, so each is cut short.
            study["base"] |= {"source_training.seeds": 1, "rules.max_steps": 1}
            study["base"] |= {"adaptive.max_source_episodes": 300}
        else:
            study["base"]["episodes"] = 30
        for part in (study, *study["experiments"]):
            part["scenarios"] = 1
        Path("study.yaml").write_text(yaml.safe_dump(study))
        return "study.yaml"

    def run_example(self, script, arguments):
        arguments = with_options(arguments, episodes=EPISODES)
        if script.name == "navigate_sac.py":
            arguments = with_options(arguments, steps=160, episodes=1)
        elif script.name == "score_function.py":
            arguments = with_options(arguments, barn=write_barn_clone(self.folder))
        self.patch.setattr(sys, "argv", [str(script), *arguments])
        self.patch.syspath_prepend(script.parent.absolute())
        runpy.run_path(str(script), run_name="__main__")

    def install(self, package):
        """Write what pip would, from the package's own project file."""
        project = tomllib.loads((package / "pyproject.toml").read_text())["project"]
        (info := self.folder / f"site/{project['name']}-1.dist-info").mkdir(parents=True)
        (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: 1\n")
        with (info / "entry_points.txt").open("w") as file:
            for group, points in project["entry-points"].items():
                print(f"[{group}]", *map(" = ".join, points.items()), sep="\n", file=file)
        for folder in (info.parent, package):
            self.patch.syspath_prepend(folder)

    def plans(self):
        """Yield each planned command's plan, having started nothing."""
        self.patch.setattr("oa_rl.plans._has_rviz", lambda: True)
        self.patch.setattr("oa_rl.plans.has_display", lambda: True)
        for command in commands(self.page):
            if command.startswith(PLANNED):
                words = shlex.split(command)
                yield self.plan_launch(*words[3:]) if words[0] == "ros2" else self.plan(words[1:])

    def plan_launch(self, file, *arguments):
        """Ask for the graph as `oa_rl.launching` does, and return its nodes by name."""
        assert (ROOT / "launch" / file).is_file()
        launch = file.removesuffix(".launch.py")
        options = dict(argument.split(":=") for argument in arguments)
        if "sim" in LAUNCH_OPTIONS[launch]:
            options |= {"sim": "embedded", "episodes": str(EPISODES)}
        (request := self.folder / launch / "graph.json").parent.mkdir()
        request.write_text(
            json.dumps({"launch": launch, "options": options, "arguments": arguments})
        )
        assert main(["plan-launch", str(request)]) == 0
        if launch == "train":  # Play the run that has been prepared, for the commands that follow.
            assert main(["resume", options["out"]]) == 0
        return {node["name"]: node for node in json.loads(request.read_text())["nodes"]}

    def plan(self, words):
        """Return the arguments with which the command would have started its nodes."""

        def stop(*arguments):
            raise StoppedAtThePlanError(*arguments)

        self.patch.setattr("oa_rl.cli.robot.rehearsal_graph", stop)
        self.patch.setattr("oa_rl.cli.doctor._listen", stop)
        with pytest.raises(StoppedAtThePlanError) as stopped:
            main(words)
        return stopped.value.args


class Page:
    """Each subclass follows its page once, and then looks at what that has left."""

    page: Path

    @pytest.fixture(scope="class")
    @classmethod
    def reader(cls, tmp_path_factory):
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(tmp_path_factory.mktemp(cls.page.stem))
            (reader := Reader(cls.page, patch)).follow()
            yield reader

    def test_the_commands_print_what_the_page_shows(self, reader):
        for command, lines in shown_output(self.page).items():
            if not command.startswith(PLANNED):
                printed = list(map(wording, reader.printed[command].splitlines()))
                missing = [line for line in lines if wording(line) not in printed]
                assert not missing, reader.printed[command]

    def test_the_files_that_the_page_names_are_there(self, reader):
        for name in re.findall(r"`((?:runs|my_robot|examples)/[^`]+)`", self.page.read_text()):
            assert Path(name).exists()


class TestReadme(Page):
    page = README

    def test_both_tasks_are_trained_and_scored(self, reader):
        report = re.search(r"Report: (.*)", reader.output_of("make train"))[1]
        assert load_config(Path(report).with_name("config.yaml")).algorithm == "pt_pr"
        assert load_policy("runs/quick").kind == "qlambda"
        assert load_policy("runs/jackal").kind == "ppo"
        assert "goal_pct" in reader.output_of("oa-rl eval runs/quick")
        assert Path(re.search(r"\S+\.html", reader.output_of("oa-rl abstract"))[0]).is_file()
        scored = read_rows(Path("runs/jackal/office/episodes.csv"))
        assert [(row["world"], row["robot"]) for row in scored] == [("office", "jackal")] * EPISODES

    def test_the_launch_files_take_the_arguments(self, reader):
        training, evaluation = reader.plans()
        config = load_config("runs/first/config.yaml")
        assert (len(config.actions), config.algorithm) == (6, "pt_pr")
        assert episodes_written("runs/first") == EPISODES
        assert {"simulator", "control_agent"} <= training.keys() & evaluation.keys()


class TestThesis(Page):
    page = TUTORIALS / "thesis.md"

    def test_transfer_and_reuse_give_the_better_start(self, reader):
        outputs = (
            reader.output_of(f"oa-rl train --actions 6 --transfer {name}")
            for name in ("base", "pt_pr")
        )
        base, helped = (float(re.search(r"([\d.]+)% in the first", text)[1]) for text in outputs)
        assert helped > base + 25

    def test_the_study_has_every_experiment_and_question(self, reader):
        tables = (Path(f"runs/thesis/{name}.csv") for name in ("summary", "verdicts", "framework"))
        assert [len(read_rows(table)) for table in tables] == [18, 5, 3]


class TestYourRobot(Page):
    page = TUTORIALS / "your-robot.md"

    def test_the_transferred_navigator_and_dwa_cross_the_laboratory(self, reader):
        scored = read_rows(Path("runs/rover/lab/episodes.csv"))
        assert {row["controller"] for row in scored} == {"runs/rover", "dwa"}
        assert {(row["world"], row["robot"]) for row in scored} == {("lab", "rover")}
        assert {row["outcome"] for row in scored} == {"goal"}

    @pytest.mark.ros
    def test_the_rehearsal_the_doctor_and_the_launch_take_the_same_files(self, reader):
        (rehearsal, _), (examined, driver, *_), nodes = reader.plans()
        robot = load_policy("runs/rover").task.robot
        assert rehearsal.config.robot == examined.robot == robot
        assert (rehearsal.config.world.name, rehearsal.config.sim) == ("lab", "embedded")
        assert driver.robot == robot.name
        assert {"safety_gate", "control_agent", "rviz"} <= nodes.keys()
        parameters = yaml.safe_load(Path(nodes["safety_gate"]["parameters_file"]).read_text())
        deployed = load_config(parameters["/**"]["ros__parameters"]["config"])
        assert deployed.navigation.max_speed == 0.2


class TestYourAlgorithm(Page):
    page = TUTORIALS / "your-algorithm.md"

    def test_the_scripts_and_eval_play_the_same_episodes(self, reader):
        rows = map(str.split, reader.output_of("python examples/compare").splitlines()[2:])
        compared = {name: float(spl) for name, *_, spl, _ in rows}
        scored = read_rows(Path("runs/crowd/episodes.csv"))
        for name in ("navigate-jackal", "dwa", "mppi"):
            spl = sum(float(row["spl"]) for row in scored if row["controller"] == name) / EPISODES
            assert compared[name] == pytest.approx(spl, abs=0.006)
        assert compared["navigate-jackal"] > 0
        own = json.loads(reader.output_of("python examples/score_function.py"))
        assert compared["follow_route"] == pytest.approx(own["eval"]["spl"], abs=0.006)
        assert own["barn"]["goal_pct"] == 100

    def test_the_sac_example_trains_and_saves(self, reader):
        from stable_baselines3.common.save_util import load_from_zip_file

        assert load_from_zip_file("runs/sac.zip")[0]["num_timesteps"] == 160

    def test_the_study_compares_the_learner_with_sarsa(self, reader):
        compared = read_rows(Path("runs/linear/comparisons.csv"))
        assert {(row["a"], row["b"]) for row in compared} == {("learner=linear", "learner=sarsa")}


def test_every_page_is_followed_and_every_excuse_is_needed():
    assert {tests.page for tests in Page.__subclasses__()} == set(PAGES)
    assert NOT_RUN.keys() <= {command for page in PAGES for command in commands(page)}
    planning = [page for page in PAGES if any(c.startswith(PLANNED) for c in commands(page))]
    assert planning == [TestReadme.page, TestYourRobot.page]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_any_other_block_quotes_an_example(page):
    def unindented(text):
        return "\n".join(line.strip() for line in text.splitlines())

    files = (file for kind in ("py", "yaml", "toml") for file in ROOT.glob(f"examples/**/*.{kind}"))
    examples = [unindented(file.read_text()) for file in files]
    for language, text in blocks(page):
        if language not in ("sh", "text"):
            assert any(unindented(text) in example for example in examples), text
