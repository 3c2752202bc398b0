"""Every relative link, picture and anchor in the manual leads somewhere."""

import collections
import functools
import re
from pathlib import Path
from urllib.parse import unquote

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
TARGETS = (
    r"\]\(\s*<?([^)\s>]+)",  # [text](target) and ![text](target)
    r"(?m)^\[[^\]^]+\]:\s*(\S+)",  # [name]: target
    r"\b(?:src|href)=\"([^\"]+)\"",
)


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text())


@functools.cache
def anchors(page):
    """As GitHub makes them from the headings."""
    found, seen = set(), collections.Counter()
    for heading in re.findall(r"(?m)^#+ +(.+?) *$", prose(page)):
        text = re.sub(r"\]\([^)]*\)", "", heading).lower()
        anchor = re.sub(r"[^\w\- ]", "", text).replace(" ", "-")
        found.add(f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
        seen[anchor] += 1
    return found


def resolves(page, link):
    path, _, anchor = unquote(link).partition("#")
    target = (page.parent / path).resolve() if path else page
    return target.exists() and (not anchor or target.suffix != ".md" or anchor in anchors(target))


def broken_links(page):
    text = re.sub(r"`[^`\n]*`", "code", prose(page))
    links = [link for pattern in TARGETS for link in re.findall(pattern, text)]
    return [link for link in links if not re.match(r"[a-z]+:", link) and not resolves(page, link)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_resolve(page):
    assert broken_links(page) == []


def test_broken_links_are_noticed(tmp_path):
    (page := tmp_path / "page.md").write_text(
        "# Q(λ), `again`\n"
        "```sh\n# comment\n[x](in_code.md)\n```\n"
        "[a](#qλ-again) [b](page.md#comment) ![c](gone.png) [d](https://example.org) `e[0](f)`\n"
    )
    assert broken_links(page) == ["page.md#comment", "gone.png"]
