"""Turn Markdown that was written for GitHub and JupyterLab into the site's."""

import re

from course_utils.site.blocks import fenced

CODE = r"(?P<fence>`+)(?!`)[\s\S]*?(?<!`)(?P=fence)(?!`)"  # a span or a block, which stays as it is
DIAGRAM = r"^```mermaid\n(?P<diagram>[\s\S]*?)^```$"
LINK = r"\]\((?P<target>(?!https?:)[^)\s]+)\)"
# JupyterLab needs one above a heading that is linked to. Sphinx gives headings those ids itself.
ANCHOR = r'(?P<anchor>^<a id="[^"]+"></a>$)'
PIECES = re.compile("|".join([DIAGRAM, CODE, LINK, ANCHOR]), re.MULTILINE)
IN_OUTPUT = re.compile(r'(href="\d\d_\w+)\.ipynb(?:(#)cell-id=)?')


def for_the_site(markdown: str) -> str:
    return IN_OUTPUT.sub(r"\1.html\2", PIECES.sub(_converted, markdown))


def _converted(found: re.Match[str]) -> str:
    if found["diagram"]:
        return fenced("{md-mermaid}", found["diagram"])
    if found["target"]:
        return f"]({_page(found['target'])})"
    return "" if found["anchor"] else found[0]


def _page(target: str) -> str:
    """A lesson and its solution are one page, and the README is the home page."""
    target = re.sub(r"solutions/(?=\d\d_)", "lessons/", target)
    target = re.sub(r"\.ipynb$", ".md", target)
    return re.sub(r"^((?:\.\./)*)README\.md", r"\1index.md", target)
