"""The pieces of MyST Markdown that a page is made of."""

import re


def fenced(kind: str, text: str) -> str:
    """Text in a fence that nothing inside it can close."""
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    return f"{fence}{kind}\n{text.rstrip()}\n{fence}"


def raw(html: str) -> str:
    return fenced("{raw} html", html)


def joined(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))


def folded(summary: str, *blocks: str) -> str:
    """Blocks that open on a click, with no script."""
    start = raw(f'<details class="course-fold"><summary>{summary}</summary>')
    return joined(start, *blocks, raw("</details>"))
