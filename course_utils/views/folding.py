"""Long text: its start is shown, and all of it is a click away."""

from collections.abc import Callable

from course_utils.views.markup import Tone, box, escape, folded, muted, prose
from course_utils.views.static import LONGEST, View, count, steady


def fold(text: str, render: Callable[[str], str] = escape, longest: int = LONGEST) -> str:
    """Text as HTML, made by `render`."""
    if len(text) > longest:
        text = steady(text)  # first, because half a uuid or half a time would escape it
    if len(text) <= longest:
        return render(text)
    label = muted(f"Show all {count(len(text), 'character')}")
    return render(f"{text[:longest]}…") + folded(label, render(text))


def long_notice(heading: str, text: str, tone: Tone) -> View:
    """A notice whose text, such as an error's, may be of any length."""
    return View(box(f"<b>{escape(heading)}</b> {fold(text, prose)}", tone), f"{heading} {text}")
