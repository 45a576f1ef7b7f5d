"""Hints and then the solution, each folded inside the one before."""

import textwrap
from collections.abc import Sequence

from course_utils.views.markup import BODY, folded, prose
from course_utils.views.static import View

Steps = Sequence[tuple[str, str]]  # each has a heading and a text


def ladder(hints: Sequence[str], solution: str | None) -> list[tuple[str, str]]:
    steps = [(f"Hint {number} of {len(hints)}", text) for number, text in enumerate(hints, 1)]
    if solution:
        why = "This lesson's notebook in `solutions/` explains it."
        steps.append(("The solution", f"{textwrap.indent(solution, '    ')}\n\n{why}"))
    return steps


def with_ladder(message: View, steps: Steps) -> View:
    """A check's message with the steps under it. They open on a click, with no kernel."""
    html = ""
    for heading, text in reversed(steps):
        html = folded(heading, f'<div style="margin:2px 0 8px 16px">{prose(text)}</div>{html}')
    return View(f'{message.html}<div style="{BODY};margin-left:4px">{html}</div>', message.text)
