"""The Markdown that Sphinx is given."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from course_utils import CourseError
from course_utils.catalog import lessons, material
from course_utils.site import contents
from course_utils.site.blocks import fenced
from course_utils.site.dialect import for_the_site
from course_utils.site.how_to_run import how_to_run
from course_utils.site.outputs import as_html

AWKWARD = ["`", "```", "````", "\n", "```mermaid\n", "[a](01_b.ipynb)", '<a id="c"></a>', "x "]


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        ("[a](../solutions/04_b.ipynb)", "[a](../lessons/04_b.md)"),
        ("[`a`](04_b.ipynb) and `c`", "[`a`](04_b.md) and `c`"),
        ("[a](../../README.md#limits)", "[a](../../index.md#limits)"),
        ("[a](tests/released/README.md)", None),
        ("[a](solutions/service/SPEC.md)", None),
        ("[a](https://example.org/solutions/04_b.ipynb)", None),
        ("`[a](04_b.ipynb)`", None),
        ('<a id="a"></a>\n\n## A', "\n\n## A"),
        ("```mermaid\na --> b\n```", "```{md-mermaid}\na --> b\n```"),
        ('<a href="04_b.ipynb#cell-id=task-c">', '<a href="04_b.html#task-c">'),
    ],
)
def test_links_and_diagrams_are_converted(written, wanted):
    assert for_the_site(written) == (wanted or written)


@given(st.lists(st.sampled_from(AWKWARD), min_size=1).map("".join))
def test_code_reaches_the_page_as_it_was_written(code):
    (block,) = MarkdownIt().parse(for_the_site(fenced("python", code)))
    assert (block.type, block.content) == ("fence", f"{code.rstrip()}\n")


def test_what_a_cell_printed_stays_text():
    assert "&lt;script&gt;" in as_html({"output_type": "stream", "text": "<script>\n"})


def test_a_lesson_links_to_the_repository_that_published_it(monkeypatch):
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://example.org")
    monkeypatch.setenv("GITHUB_REPOSITORY", "ana/course")
    assert "(https://example.org/ana/course)" in how_to_run(lessons()[4])
    monkeypatch.delenv("GITHUB_REPOSITORY")
    assert "example.org" not in how_to_run(lessons()[4])


def test_the_readme_lists_every_page_of_the_manual_and_no_other(tmp_path):
    assert "docs/glossary.md" in contents.manual(material())["Learning"]
    shutil.copytree(material() / "docs", tmp_path / "docs")
    readme = tmp_path / "README.md"
    readme.write_text("\n## Manual\n\n| All | [a](docs/glossary.md) |\n", encoding="utf-8")
    with pytest.raises(CourseError, match=r"Add docs/adding-a-lesson\.md to the table"):
        contents.manual(tmp_path)
    readme.write_text("\n## Manual\n\n| All | [a](docs/a.md) |\n", encoding="utf-8")
    with pytest.raises(CourseError, match=r"lists docs/a\.md: no such file"):
        contents.manual(tmp_path)
