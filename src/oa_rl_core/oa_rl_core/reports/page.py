"""The look that all reports share, and how figures and pages are rendered."""

import functools
import importlib.resources
import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, ParamSpec

import jinja2
import matplotlib
from markupsafe import Markup
from matplotlib.figure import Figure

from oa_rl_core.config.world import GOAL_RGB, MOVING_RGB, OBSTACLE_RGB
from oa_rl_core.description import pioneer
from oa_rl_core.files import write_atomically
from oa_rl_core.runs.tables import write_rows

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED = "#0072b2", "#e69f00", "#009e73", "#d55e00"
GREY = "#8a8f98"
PALETTE = ("#000000", ORANGE, "#56b4e9", GREEN, BLUE, RED, "#cc79a7", GREY)
GOAL, OBSTACLE, MOVING, ROBOT = (
    "#" + bytes(rgb).hex() for rgb in (GOAL_RGB, OBSTACLE_RGB, MOVING_RGB, pioneer.RED)
)
SCAN, ROUTE, GATE = "#000000", "#2f9be0", "#8e44ad"

_STYLE: Any = {
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "font.size": 10,
    "grid.color": "#e6e8eb",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "oa_rl",
    "text.parse_math": False,
}
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("oa_rl_core.reports"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)

Arguments = ParamSpec("Arguments")


def as_svg(draw: Callable[Arguments, Figure]) -> Callable[Arguments, Markup]:
    """Make a function that draws a figure return it as SVG, in the common style."""

    @functools.wraps(draw)
    def render(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Markup:
        text = io.StringIO()
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")  # The reader's own fonts draw the text.
            draw(*args, **kwargs).savefig(text, format="svg", metadata=_NO_METADATA)
        return Markup(text.getvalue()[text.getvalue().index("<svg") :])

    return render


def write_parts(
    folder: Path, tables: Mapping[str, Sequence[Mapping[str, object]]], figures: dict[str, Markup]
) -> None:
    """Write a page's tables as CSV, and its figures as SVG."""
    for name, rows in tables.items():
        if rows:
            write_rows(folder / f"{name}.csv", rows)
    for name, svg in figures.items():
        write_atomically(folder / "figures" / f"{name}.svg", svg.encode())


def read_script(name: str) -> Markup:
    """Return one of the package's scripts, to stand inside a page."""
    return Markup((importlib.resources.files(__package__) / "scripts" / name).read_text("utf-8"))


def write_page(path: Path, template: str, **content: Any) -> None:
    write_atomically(path, _TEMPLATES.get_template(template).render(content).encode())
