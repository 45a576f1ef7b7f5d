"""Show the outputs that a solution saved."""

from collections.abc import Sequence
from html import escape

from nbformat import NotebookNode

from course_utils.site.blocks import raw
from course_utils.views.resuming import asleep

STILL = "This is a static copy. In JupyterLab it is live, and you can type in it."


def outputs(parts: Sequence[str]) -> str:
    """One cell's outputs, which are HTML already, as a block of the page."""
    html, kind = "".join(parts), "course-output"
    if asleep().html in parts:  # it goes before every widget
        html = html.replace(asleep().html, f'<p class="course-caption">{STILL}</p>')
        kind += " course-still"
    return raw(f'<div class="{kind}">{html}</div>') if parts else ""


def as_html(output: NotebookNode) -> str:
    data = output.get("data", {})
    if "text/html" in data:
        return data["text/html"]
    if "image/png" in data:
        facts = output.metadata.get("image/png", {})
        attributes = "".join(f' {name}="{escape(str(value))}"' for name, value in facts.items())
        return f'<img src="data:image/png;base64,{data["image/png"].strip()}"{attributes}>'
    return printed(output.get("text") or data["text/plain"])


def printed(text: str) -> str:
    return f'<div class="course-printed">{escape(text.rstrip())}</div>'
