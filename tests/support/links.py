"""The course's links to its own pages, and the ids that GitHub and JupyterLab give headings."""

import re
from urllib.parse import unquote

from course_utils.catalog import lessons, material
from drivers.notebooks import read

PAGES = ("README.md", "CONTRIBUTING.md", "docs/*.md", "solutions/service/*.md", "tests/*/README.md")


def without_code(text):
    return re.sub(r"(?ms)^ *(```+).*?^ *\1$", "", text)


def texts():
    for path in sorted(path for pattern in PAGES for path in material().glob(pattern)):
        yield path, path.read_text(encoding="utf-8")
    for folder in ("lessons", "solutions"):
        for lesson in lessons():
            cells = read(folder, lesson).cells
            prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
            yield material() / folder / lesson.file_name, prose


def links():
    """Each link as the page that has it, the file that it names, and its section if any."""
    for path, text in texts():
        prose = re.sub(r"`[^`\n]+`", "", without_code(text))
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose):
            name, _, section = link.partition("#")
            yield path, (path.parent / unquote(name)).resolve() if name else path, section


def headings(path):
    """Each heading's text, by its id on GitHub."""
    found = re.findall(r"(?m)^#+ (.+)$", without_code(path.read_text(encoding="utf-8")))
    return {id_on_github(text): text for text in found[::-1]}


def id_on_github(heading):
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def id_in_jupyterlab(heading):
    return heading.replace("`", "").replace(" ", "-")
