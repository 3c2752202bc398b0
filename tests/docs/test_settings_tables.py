"""The manual's tables of settings name the keys that the code has, with its defaults.

A table of settings is one whose second column is headed "Default". It is matched with the schema
that has most of its keys, within the section that its first heading names, if any. A row may hold
several keys, and `.b` after `x.a` means `x.b`. A Default cell begins with the value, or with one
for each key. Words may stand there instead only if the code has no plain value either.
"""

import functools
import re
import typing
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml

from oa_rl.deployment import RobotOptions
from oa_rl.navigator_plans import USUAL_MAX_SPEED
from oa_rl.options import HELP
from oa_rl.plans import Wiring
from oa_rl_core.config.driver import Driver
from oa_rl_core.config.navigation import LAYOUT
from oa_rl_core.config.robot import Robot, ShortRobot
from oa_rl_core.config.run import RunConfig
from oa_rl_core.config.settings import Settings
from oa_rl_core.config.study import AbstractionFile, StudyFile
from oa_rl_core.config.world import MovingGroup, World
from oa_rl_core.config.world_files.loading import _SdfSource
from oa_rl_core.simulation.interface import View

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
REQUIRED, IN_WORDS = "<required>", "<in words>"
VALUE = r"`[^`]+`|-?\d{1,3}(?:,\d{3})+|-?\d+(?:\.\d+)?(?: million)?|(?:true|false|on|off)\b"


def defaults_of(model, whole=()):
    """By dotted key. The sections that are named in `whole` are not looked into."""
    defaults = {}
    for name, field in model.model_fields.items():
        key, kinds = field.alias or name, (field.annotation, *typing.get_args(field.annotation))
        sections = [kind for kind in kinds if type(kind) is type(Settings)]
        if sections and key not in whole and typing.get_origin(field.annotation) is not tuple:
            defaults |= {f"{key}.{k}": value for k, value in defaults_of(sections[0]).items()}
        elif field.is_required():
            defaults[key] = REQUIRED
        else:
            defaults[key] = field.get_default(call_default_factory=True, validated_data={})
    return defaults


@functools.cache
def schemas():
    """The default of each key, for each kind of file. A file's own name is its default `name`."""
    run, named = RunConfig(), {"name": IN_WORDS}
    run_defaults = defaults_of(RunConfig, whole=("world", "robot"))
    run_defaults |= {"actions": len(run.actions), "episodes": run.episodes}
    filled_in = ShortRobot(radius=0.2, max_speed=1).whole()
    del filled_in["laser"]["height"]  # It follows `height`.
    # Most options default to something different in each command.
    options = dict.fromkeys([*HELP, "json", "ros", "prototypes"], IN_WORDS)
    options |= defaults_of(Wiring) | defaults_of(RobotOptions) | defaults_of(View)
    options |= {key: run_defaults[key] for key in ("task", "actions", "replay", "steps", "seed")}
    options |= {"max_speed": USUAL_MAX_SPEED, "prototypes": run.abstraction.prototypes}
    return {
        "run": run_defaults,
        "robot": defaults_of(Robot) | named,
        "short robot": defaults_of(ShortRobot, whole=("laser", "drive"))
        | {key: filled_in[key] for key in ("laser", "drive")}
        | named,
        "world": defaults_of(World, whole=("map", "cut"))
        | defaults_of(_SdfSource)
        | {"sdf": None}
        | named,
        "moving": defaults_of(MovingGroup),
        "driver": defaults_of(Driver) | {"extends": None},
        "study": defaults_of(StudyFile) | {"scenarios": len(StudyFile(name="a").scenarios)} | named,
        "abstraction study": defaults_of(AbstractionFile) | {"scenarios": IN_WORDS} | named,
        "options": options | {"namespace": "/"},
    }


def below(section, defaults):
    prefix = f"{section}." if section else ""
    return {key.removeprefix(prefix): v for key, v in defaults.items() if key.startswith(prefix)}


def sections_of(defaults):
    parts = [key.split(".") for key in defaults]
    return sorted({".".join(part[:depth]) for part in parts for depth in range(len(part))})


class Row(NamedTuple):
    keys: list[str]
    default: str
    text: str


class Table(NamedTuple):
    heading: str
    schema: str
    section: str
    rows: list[Row]

    @property
    def defaults(self):
        return below(self.section, schemas()[self.schema])

    def full_key(self, key):
        return f"{self.section}.{key}".lstrip(".")


def read_row(line):
    first, default, *rest = (cell.strip() for cell in line.strip().strip("|").split("|"))
    keys = []
    for word in re.findall(r"`([^` ]+)[^`]*`", first):
        key = word.removeprefix("--").removesuffix(":=").replace("-", "_")
        keys.append(keys[-1].rpartition(".")[0] + key if key.startswith(".") and keys else key)
    return Row(keys, default, " ".join([default, *rest]))


def read_tables(text):
    pattern = r"(?m)^\|([^|\n]*)\| Default \|.*\n\|[-| :]+\n((?:\|.*\n?)+)"
    for heading, body in re.findall(pattern, text):
        rows = [read_row(line) for line in body.splitlines()]
        keys = {key for row in rows for key in row.keys}
        named = re.search(r"under `([\w.]+)`", heading)
        candidates = []
        for schema, defaults in schemas().items():
            for section in sections_of(defaults):
                inside = below(section, defaults)
                known = keys & {*inside, *sections_of(inside)}
                is_named = bool(named and f".{section or schema}".endswith(f".{named[1]}"))
                rank = is_named, len(known), -len(inside)
                candidates.append((rank, Table(heading.strip(), schema, section, rows)))
        yield max(candidates, key=lambda candidate: candidate[0])[1]


def read_value(text):
    if text.endswith(" million"):
        return float(text.split()[0]) * 1e6
    if text.startswith("`"):
        return yaml.safe_load(text.strip("`"))
    return yaml.safe_load(text.replace(",", ""))


def is_plain(default):
    return default not in (None, REQUIRED, (), {}, ({},))


def agrees(cell, default):
    """Whether the part of a Default cell that is about one key is true."""
    leading = re.match(VALUE, cell)
    written = read_value(leading[0]) if leading else None
    if default == IN_WORDS:
        return True
    if isinstance(default, dict) and default and not isinstance(written, dict):
        # A section that is described in words. A fraction may be in per cent or in centimetres.
        values = [value for value in default.values() if isinstance(value, int | float)]
        numbers = {*values, *(round(100 * value, 6) for value in values)}
        return all(float(number) in numbers for number in re.findall(r"\b\d[\d.]*\b", cell))
    if not leading:
        return default == REQUIRED if cell == "required" else not is_plain(default)
    if isinstance(default, tuple):
        # A single number stands for a range that holds only that number.
        return written == list(default) or (written, written) == default
    return default in (written, leading[0].strip("`"))


def row_faults(row, table):
    defaults = table.defaults
    parts = re.findall(r"(?:`[^`]*`|[^,;`]|,(?=\d))+", row.default)
    has_one_each = 1 < len(row.keys) <= len(parts)
    for index, key in enumerate(row.keys):
        cell = parts[index].strip() if has_one_each else row.default
        default = defaults[key] if key in defaults else below(key, defaults)
        if key not in defaults and not default:
            yield f"there is no key {key}"
        elif (cell or table.schema != "options") and not agrees(cell, default):
            yield f"the default of {key} is {default!r}, not {cell!r}"


def faults(text):
    return [
        f"{table.heading} ({table.schema}): {fault}"
        for table in read_tables(text)
        for row in table.rows
        for fault in row_faults(row, table)
    ]


def missing_keys(text, schema, section=""):
    """A section's row covers the keys that it mentions, as in `{start: 1}` or `start`."""
    covered = set()
    for table in (table for table in read_tables(text) if table.schema == schema):
        covered |= set(map(table.full_key, re.findall(r"`(\w+)`", table.heading)))
        for row in table.rows:
            words = re.findall(r"\w+", " ".join(re.findall(r"`[^`]+`", row.text)))
            for key in map(table.full_key, row.keys):
                covered |= {key, *(f"{key}.{word}" for word in words)}
    keys = [key for key in schemas()[schema] if f"{key}.".startswith(section)]
    return [key for key in keys if key not in covered]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_tables_of_settings_give_real_keys_and_defaults(page):
    assert faults(page.read_text()) == []


@pytest.mark.parametrize(
    ("page", "schema"),
    [
        ("configuration", "run"),
        ("configuration", "robot"),
        ("configuration", "short robot"),
        ("worlds", "world"),
        ("people", "moving"),
        ("robot", "driver"),
        ("studies", "study"),
        ("studies", "abstraction study"),
    ],
)
def test_a_page_lists_every_key(page, schema):
    text = (ROOT / f"docs/{page}.md").read_text()
    # These are about the file as a whole, and may be explained outside the tables.
    in_prose = [key for key in ("extends", "protocol", "name", "scenarios") if f"`{key}" in text]
    assert [key for key in missing_keys(text, schema) if key not in in_prose] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_table_of_one_section_lists_all_of_it(page):
    text = page.read_text()
    for table in read_tables(text):
        if table.section and page.parent.name != "tutorials":
            assert missing_keys(text, table.schema, f"{table.section}.") == []


def test_the_navigate_tasks_other_defaults_are_given():
    text, run = (ROOT / "docs/configuration.md").read_text(), RunConfig(task="navigate")
    written = dict(re.findall(r"(?m)^\| `(\w+)` \| [^|]*`(\w+)` for navigate \|", text))
    assert written == {"learner": run.learner, "world": run.world.name, "robot": run.robot.name}
    assert f"otherwise {RunConfig(actions=3).episodes:,} |" in text


def test_wrong_tables_are_noticed():
    text = (
        "| Key under `adaptive` | Default | Meaning |\n| --- | --- | --- |\n"
        "| `window` | -1 | A wrong value |\n"
        "| `window` | short | Words in place of a value |\n"
        "| `door` | 1 | An unknown key |\n"
    )
    assert len(faults(text)) == 3
    assert missing_keys(text, "run", "adaptive.") == ["adaptive.max_source_episodes"]


def test_the_table_of_the_observation_has_its_parts_in_order():
    section = (ROOT / "docs/navigation.md").read_text().split("## The observation")[1]
    rows = re.findall(r"^\| `(\w+)` \| (\d+) \|", section.split("\n## ")[0], re.MULTILINE)
    names = [name for name, size in rows for _ in range(int(size))]
    assert len(names) == LAYOUT.size
    assert all(names[LAYOUT[name]] == [name] * int(size) for name, size in rows)
