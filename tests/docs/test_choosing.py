"""Every figure in docs/choosing.md is shown by a page or a saved notebook that it links to.

A small number is somewhere on almost any page. So the figures of one sentence or row must stand
together in one paragraph or row of the linked section, or in one line of a notebook's outputs.
"""

import re

import nbformat
import pytest

from course_utils.catalog import material
from tests.support.links import id_on_github
from tests.support.pages import page

LINK = re.compile(r"\]\(([^)\s]+)\)")
NOT_A_FIGURE = re.compile(rf"{LINK.pattern}|\blesson\s+\d+|^\d+\. ", re.IGNORECASE | re.MULTILINE)
NUMBER = r"\d+(?:[.,]\d+)*"
FIGURE = re.compile(rf"(?<![\w@.]){NUMBER}(?:%| of {NUMBER})?")


def figures(text):
    plain = " ".join(NOT_A_FIGURE.sub(" ", text).replace("*", "").split())
    return {figure.replace(",", "") for figure in FIGURE.findall(plain)}


def blocks(markdown):
    """Each paragraph and table row. Under the heading "Saved, of 30", 19 becomes "19 of 30"."""
    for block in markdown.split("\n\n"):
        if not block.startswith("|"):
            yield block
            continue
        header, _, *rows = (line.split("|") for line in block.splitlines())
        totals = ["".join(re.findall(r", (of \d+)", heading)) for heading in header]
        for row in rows:
            yield "|".join(f"{cell} {total}" for cell, total in zip(row, totals, strict=True))


def section(markdown, anchor):
    for part in re.split(r"^#+ ", markdown, flags=re.MULTILINE):
        heading, _, text = part.partition("\n")
        if id_on_github(heading) == anchor:
            return text
    raise AssertionError(f"No heading has the anchor #{anchor}.")


def shown_at(link):
    name, _, anchor = link.partition("#")
    if name.endswith(".md"):
        return list(blocks(section(page(name), anchor) if anchor else page(name)))
    cells = nbformat.read(material() / "docs" / name, as_version=4).cells
    outputs = [output for cell in cells for output in cell.get("outputs", ())]
    texts = [each.get("text") or each.get("data", {}).get("text/plain", "") for each in outputs]
    return "\n".join(texts).splitlines()


def unsupported(guide):
    """The sentences and rows whose figures no link of the same paragraph or row shows."""
    found = []
    for block in blocks(guide):
        sources = [figures(text) for link in LINK.findall(block) for text in shown_at(link)]
        for sentence in re.split(r"(?<=\.)\s+(?=[A-Z\[])", NOT_A_FIGURE.sub(" ", block)):
            quoted = figures(sentence)
            if quoted and not any(quoted <= source for source in sources):
                found.append(sentence)
    return found


def test_every_figure_is_shown_where_the_guide_links():
    assert unsupported(page("choosing.md")) == []


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("76.6%", "77.6%"),
        ("3,790", "3,970"),
        ("74%", "84%"),  # the next row of the same output
        ("14 of 30", "17 of 30"),  # the next row of the same table
        ("10 of 24", "10 of 30"),
        ("service.md#speed-and-size", "service.md#what-it-stores"),
        ("[lesson 15](../solutions/15_long_threads.ipynb)", "lesson 15"),
    ],
)
def test_a_wrong_figure_or_link_is_caught(right, wrong):
    guide = page("choosing.md")
    assert len(unsupported(guide.replace(right, wrong))) > len(unsupported(guide))
