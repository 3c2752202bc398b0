"""The manual's commands and options, and the facts in `--help`, agree with the code."""

import functools
import re
from pathlib import Path

import pytest
import typer

from oa_rl import cli
from oa_rl.navigator_plans import USUAL_MAX_SPEED
from oa_rl.options import HELP, LAUNCH_OPTIONS
from oa_rl.plans import Wiring
from oa_rl_core.config.abstraction import AbstractionSettings
from oa_rl_core.config.files import DATA, shipped_policies
from oa_rl_core.config.run import THESIS_NAMES, TRANSFERS, RunConfig

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
REFERENCE = (ROOT / "docs/commands.md").read_text()
OPTION = r"(?<![\w-])--[a-z][\w-]*"


@functools.cache
def parameters(command):
    return typer.main.get_command(cli._build_app(command)).commands[command].params


def options(command):
    """By each of their spellings."""
    named = [one for one in parameters(command) if one.param_type_name == "option"]
    return {flag: one for one in named for flag in (*one.opts, *one.secondary_opts)}


def reference_rows(first_heading):
    (table,) = re.findall(rf"(?m)^\| {first_heading} \|.*\n.*\n((?:\|.*\n)+)", REFERENCE)
    return [row.strip("| ").split(" | ") for row in table.splitlines()]


def quoted(text):
    return re.findall(r"`([^`]+)`", text)


def all_options():
    return {flag for command in cli._COMMANDS for flag in options(command)}


def test_the_reference_gives_each_command_its_arguments_and_options():
    rows = {row[0].strip("`").split()[1]: row for row in reference_rows("Command")}
    assert list(rows) == list(cli._COMMANDS)
    for command, (usage, _, listed) in rows.items():
        assert sorted(quoted(listed)) == sorted(options(command)), command
        required = [flag for flag, option in options(command).items() if option.required]
        assert re.findall(r"\*\*`(.+?)`", listed) == required, command
        takes_several = [
            p.nargs == -1 for p in parameters(command) if p.param_type_name != "option"
        ]
        assert [word.endswith("...") for word in usage.strip("`").split()[2:]] == takes_several


def test_the_reference_explains_each_option_once():
    explained = [flag for row in reference_rows("Option") for flag in re.findall(OPTION, row[0])]
    assert sorted(explained) == sorted(all_options())


def test_the_reference_gives_each_launch_file_its_arguments():
    listed = {row[0].strip("`"): sorted(quoted(row[2])) for row in reference_rows("Launch file")}
    assert listed == {f"{name}.launch.py": sorted(names) for name, names in LAUNCH_OPTIONS.items()}
    assert set(listed) == {file.name for file in ROOT.glob("launch/*.launch.py")}
    arguments = {name for names in LAUNCH_OPTIONS.values() for name in names}
    their_own = {name for name in arguments if f"--{name.replace('_', '-')}" not in all_options()}
    assert {row[0].strip("`") for row in reference_rows("Argument")} == their_own


def test_the_reference_names_the_shipped_policies():
    assert [name for name in shipped_policies() if f"`{name}`" not in REFERENCE] == []


def command_lines(text):
    """Each line of a code block and each span of inline code, split into single commands."""
    for index, part in enumerate(re.split(r"(?m)^ *```.*$", text.replace("\\\n", " "))):
        lines = part.splitlines() if index % 2 else quoted(part)
        for line in lines:
            yield from re.split(r"&&|;| \| ", " ".join(line.split()).partition(" #")[0])


def unknown_words(text):
    without_placeholders = re.sub(r"--name value|name:=value", "", text)
    for line in command_lines(without_placeholders):
        if found := re.search(r"(?:(?:^|[ /])oa-rl|python3? -m oa_rl) ([a-z][\w-]*)(.*)", line):
            command, rest = found.groups()
            if command not in cli._COMMANDS:
                yield f"oa-rl {command}"
                continue
            known = {*options(command), "--help"}
            yield from (f"{command} {f}" for f in re.findall(OPTION, rest) if f not in known)
        elif found := re.search(r"(?:ros2 launch oa_rl |^ *)(\w+)\.launch\.py(.*)", line):
            launch, rest = found.groups()
            if launch not in LAUNCH_OPTIONS:
                if "oa_rl" in line:  # Otherwise it is another package's.
                    yield f"{launch}.launch.py"
                continue
            known = LAUNCH_OPTIONS[launch]
            yield from (f"{launch} {n}:=" for n in re.findall(r"(\w+):=", rest) if n not in known)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_commands_and_options_on_a_page_exist(page):
    assert list(unknown_words(page.read_text())) == []


def test_unknown_commands_and_options_are_noticed():
    text = (
        "Run `oa-rl fly`, or `oa-rl eval\nrun --steps 1`.\n"
        "```sh\n.venv/bin/oa-rl train --seed 1 \\\n  --fast  # or --slow\n"
        "ros2 launch oa_rl train.launch.py seed:=1 task:=navigate\n```\n"
    )
    assert list(unknown_words(text)) == [
        "oa-rl fly",
        "eval --steps",
        "train --fast",
        "train task:=",
    ]


@pytest.mark.parametrize("command", cli._COMMANDS)
def test_every_argument_and_option_has_help(command):
    assert [one.name for one in parameters(command) if not one.help] == []


def test_help_gives_the_real_defaults():
    from oa_rl.cli.doctor import _Listening

    run, wiring = RunConfig(), Wiring()
    defaults = [
        *((HELP[name], getattr(run, name)) for name in ("task", "transfer", "learner", "sim")),
        (HELP["seed"], run.seed),
        (HELP["actions"], len(run.actions)),
        (HELP["replay"], "on" if run.replay else "off"),
        (HELP["steps"], f"{run.steps / 1e6:g} million"),
        (HELP["max_speed"], USUAL_MAX_SPEED),
        (HELP["progress_timeout"], f"{wiring.progress_timeout:g}"),
        (HELP["watchdog"], str(wiring.watchdog).lower()),
        (
            options("train")["--episodes"].help,
            f"{run.episodes} with six actions, and otherwise {RunConfig(actions=3).episodes}",
        ),
        (options("abstract")["--prototypes"].help, AbstractionSettings().prototypes),
        (options("doctor")["--seconds"].help, f"{_Listening().seconds:g}"),
    ]
    for text, default in defaults:
        assert re.search(rf"Default: {re.escape(str(default))}(?![.,]?\w)", text)


@pytest.mark.parametrize(
    ("option", "folder"), [("world", "worlds"), ("robot", "models"), ("driver", "drivers")]
)
def test_help_names_all_that_is_shipped(option, folder):
    shipped = {file.stem for file in (DATA / folder).glob("*.yaml")}
    assert shipped
    assert shipped <= set(re.findall(r"\w+", HELP[option]))


def test_help_names_every_transfer():
    assert {*TRANSFERS, *THESIS_NAMES} <= set(re.findall(r"\w+", HELP["transfer"]))
