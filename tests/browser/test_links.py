"""Links to a section of the manual, followed in JupyterLab."""

import pytest
from playwright.sync_api import expect

from tests.support.links import headings, id_in_jupyterlab, links

pytestmark = pytest.mark.browser

FRONT = ".jp-MarkdownViewer:visible"


def test_every_link_to_a_section_scrolls_to_its_heading(course):
    """Each is put in a notebook and clicked, as a learner clicks the ones in the lessons."""
    wanted = sorted({(to, part) for _, to, part in links() if part and to.parent.name == "docs"})
    assert len(wanted) > 20
    listed = "\n".join(f"- [{to.stem} {part}](../docs/{to.name}#{part})" for to, part in wanted)
    path = course.write("links", f"from IPython.display import Markdown\nMarkdown({listed!r})")
    with course.open(path) as notebook:
        page = notebook.page
        notebook.run_all()
        for to, part in wanted:
            page.get_by_role("tab", name="links.ipynb").click()
            page.get_by_role("link", name=f"{to.stem} {part}", exact=True).click()
            id = id_in_jupyterlab(headings(to)[part])
            heading = page.locator(FRONT).locator(f':is(h2, h3, h4)[data-jupyter-id="{id}"]').first
            expect(heading, f"{to.name}#{part}").to_be_in_viewport(timeout=20_000)


def test_the_map_shows_in_the_first_lesson(course):
    with course.open() as notebook:
        picture = notebook.cell("map.svg").locator("img")
        expect(picture).to_have_js_property("naturalWidth", 800)
