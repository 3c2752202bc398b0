"""The troubleshooting page has a row for each reason to stop, and quotes only real messages.

Reasons reach the user through return values, constants and exceptions, so following the calls
would miss some. Instead, every phrase in the modules that decide to stop counts as a reason,
unless it is excluded below.
"""

import ast
import functools
import re
from pathlib import Path

import yaml

from oa_rl_core.safety.freshness import DEADLINES, WATCHDOG
from oa_rl_core.task.rules import Outcome

ROOT = Path(__file__).parents[2]
CORE, NODES = ROOT / "src/oa_rl_core/oa_rl_core", ROOT / "src/oa_rl_nodes/oa_rl_nodes"
PAGE = (ROOT / "docs/troubleshooting.md").read_text()
BLANK = "<>"  # Stands for a value in a message. The page writes it as <topic>, <n> and so on.

SEARCHED_FOLDERS = CORE / "safety", CORE / "navigation", NODES
# Modules in those folders that take no part in stopping a robot.
SKIPPED_MODULES = {
    *("barn", "controllers", "evaluation"),
    *("base_node", "control_agent", "episode_supervisor", "goal_detector", "markers", "messages"),
    *("navigation_stand_in", "recorder", "rehearser", "simulator", "stand_in_driver", "visualiser"),
}
# Functions and classes elsewhere, whose errors a gate or the agent passes on as a reason.
PASSED_ON = {
    CORE / "config/driver.py": {"position_on"},
    CORE / "perception/laser.py": {"beam_sectors", "_tally"},
    CORE / "perception/transforms.py": {"mounted_at"},
    CORE / "planning/cell_map.py": {"CellMap"},
    NODES / "messages.py": {"read_grid"},
}
# Functions whose phrases are descriptions, or errors in a Python caller's arguments.
SKIPPED_FUNCTIONS = {"describe", "describe_laser", "set_goal", "set_map"}
SKIPPED_CALLS = {"say", "setting"}
NOT_REASONS = {"clock of <>", "map:", "or", "the preset", "the robot's profile"}
# Even a single word is a reason when it is given to one of these.
CALLS_WITH_A_REASON = {"Stop", "end", "finish"}


@functools.cache
def parse(path):
    return ast.parse(path.read_text())


def text_of(node):
    """A string literal's text, with a blank for each value in it; or None for any other node."""
    if isinstance(node, ast.JoinedStr):
        return "".join(text_of(part) or BLANK for part in node.values)
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def called(node):
    function = getattr(node, "func", None)
    return getattr(function, "id", None) or getattr(function, "attr", None)


def phrases(node):
    is_docstring = isinstance(node, ast.Expr) and text_of(node.value) is not None
    is_skipped = isinstance(node, ast.FunctionDef) and node.name in SKIPPED_FUNCTIONS
    if is_docstring or is_skipped or called(node) in SKIPPED_CALLS:
        return
    if called(node) in CALLS_WITH_A_REASON:
        yield from filter(None, map(text_of, node.args))
    if " " in (text := text_of(node) or ""):
        yield text
    for child in ast.iter_child_nodes(node):
        if not (isinstance(node, ast.JoinedStr) and isinstance(child, ast.Constant)):
            yield from phrases(child)


def reasons_in(tree):
    found = {phrase.strip("; ") for phrase in phrases(tree) if re.search("[a-z]{2}", phrase)}
    return found - NOT_REASONS


def reasons_in_source():
    paths = [path for folder in SEARCHED_FOLDERS for path in folder.rglob("*.py")]
    trees = [parse(path) for path in paths if path.stem not in SKIPPED_MODULES]
    for path, names in PASSED_ON.items():
        found = [node for node in ast.walk(parse(path)) if getattr(node, "name", None) in names]
        assert len(found) == len(names), f"{path.name} no longer defines all of {names}"
        trees += found
    return set().union(*map(reasons_in, trees))


def hazards_in_presets():
    presets = [yaml.safe_load(path.read_text()) for path in ROOT.glob("config/drivers/*.yaml")]
    bumpers = [bumper for preset in presets for bumper in preset.get("bumpers", [])]
    return {hazard for bumper in bumpers for hazard in bumper.get("hazards", {}).values()}


def quoted_messages():
    """What is in backquotes in the first cell of each row, in tables that are headed Message."""
    tables = re.findall(r"^\| Message \|.*\n((?:\|.*\n)+)", PAGE, re.MULTILINE)
    cells = [row.split("|")[1] for table in tables for row in table.splitlines()]
    quotes = [quote for cell in cells for quote in re.findall("`([^`]+)`", cell)]
    return {re.sub("<[^<>]+>", BLANK, quote) for quote in quotes}


def test_every_reason_has_a_row():
    endings = {outcome.label for outcome in Outcome if outcome != Outcome.RUNNING}
    missing = (reasons_in_source() | hazards_in_presets() | endings) - quoted_messages()
    assert not missing, "add a row to docs/troubleshooting.md for each of these"


def test_every_input_that_can_go_stale_is_explained():
    assert not [name for name in [*DEADLINES, WATCHDOG] if f"\n| `{name}` |" not in PAGE]


def test_every_quoted_message_is_in_the_source():
    # Joining adjacent literals in the text is much quicker than parsing every module.
    source = "".join(path.read_text() for path in ROOT.glob("src/*/oa_rl*/**/*.py"))
    source = re.sub(r'"\n\s*f?"', "", source)
    others = quoted_messages() - hazards_in_presets() - {outcome.label for outcome in Outcome}
    assert not {quote for quote in others if any(p not in source for p in quote.split(BLANK))}


def test_a_new_reason_is_found_however_it_is_written():
    module = '''
"""A docstring is no reason."""
TOO_HOT = "the motors are too hot"
def check(node, gate, volts):
    node.say("nor is a line of the log")
    gate.stop(Stop("tilted"))
    return f"the battery is at {volts:.1f} V"
'''
    expected = {"the motors are too hot", "tilted", "the battery is at <> V"}
    assert reasons_in(ast.parse(module)) == expected
