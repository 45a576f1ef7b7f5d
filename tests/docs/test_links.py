"""Links lead to their page and their section, on GitHub and in JupyterLab."""

import re

from course_utils.catalog import material
from course_utils.workspace.versions import REFERENCE
from tests.support.links import headings, id_in_jupyterlab, links, texts

ANCHOR = re.compile(r'(?m)^<a id="(.+)"></a>$(?:\n\n#+ (.+))?')


def sections():
    return {(target, section) for _, target, section in links() if section}


def test_every_link_leads_to_a_file():
    assert [f"{page.name}: {target}" for page, target, _ in links() if not target.exists()] == []


def test_what_is_copied_to_a_workspace_links_only_to_what_is_copied_too():
    patterns = (*REFERENCE, "lessons/*.ipynb", "solutions/*.ipynb")
    copied = {path for pattern in patterns for path in material().glob(pattern)}
    left = [f"{page.name}: {to}" for page, to, _ in links() if page in copied and to not in copied]
    assert left == []


def test_every_link_to_a_section_finds_its_heading_on_github():
    lost = [
        f"{page.name}: {target.name}#{section}"
        for page, target, section in links()
        if section and not (target == page and section.startswith("cell-id="))
        if target.suffix != ".md" or section not in headings(target)
    ]
    assert lost == []


def test_every_link_to_a_section_finds_its_heading_in_jupyterlab():
    to_add = []
    for target, section in sorted(sections()):
        heading = headings(target).get(section) if target.suffix == ".md" else None
        anchored = (section, heading) in ANCHOR.findall(target.read_text(encoding="utf-8"))
        if heading and id_in_jupyterlab(heading) != section and not anchored:
            to_add.append(f'{target.name}: put <a id="{section}"></a> above "{heading}"')
    assert to_add == []


def test_no_anchor_is_left_over():
    anchors = {(path, id) for path, text in texts() for id, _ in ANCHOR.findall(text)}
    assert anchors and anchors - sections() == set()
