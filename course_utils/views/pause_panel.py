"""A pause on the screen: its questions as text, and the buttons that answer them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import ipywidgets as widgets

from course_utils.views.live import button, styled
from course_utils.views.markup import RULE, box, escape, prose
from course_utils.views.pauses import Question
from course_utils.views.static import View, as_text, clip

Decide = Callable[[Question, str, Any], None]  # the question, the decision in words, the answer


def pause_view(questions: Sequence[Question], resumable: bool) -> View:
    several = len(questions) > 1
    title = f"The graph paused{f' for {len(questions)} decisions' if several else ''}."
    html, lines = f"<b>{title}</b>", [title]
    for question in questions:
        parts = _readable(question.details)
        rule = f"border-top:{RULE};padding-top:6px;" if several else ""
        html += f'<div style="{rule}margin:6px 0">{"".join(part.html for part in parts)}</div>'
        lines += [part.text for part in parts]
    advice = "It has no checkpointer, so it cannot be resumed."
    if resumable:
        first = "A typed answer is for the first that waits. " if several else ""
        advice = first + questions[0].how_to_answer()
    html += f'<div style="font-size:.92em">{prose(advice)}</div>'
    return View(box(html, "warn"), "\n".join([*lines, advice]))


def _readable(value: Any) -> list[View]:
    """A value as paragraphs, and a dict as labelled ones."""
    if isinstance(value, list):
        return [part for each in value if each != "" for part in _readable(each)]
    if isinstance(value, Mapping):
        return [_paragraph(f"{name}:", each) for name, each in value.items()]
    return [_paragraph("", value)]


def _paragraph(label: str, value: Any) -> View:
    # What is approved is shown exactly: 0.004 is not rounded, and no text is cut.
    text = repr(value) if isinstance(value, float) or value == "" else as_text(value)
    gap = "" if not label else "\n" if "\n" in text else " "
    html = f"<b>{escape(label)}</b>{escape(gap + text)}"
    return View(f'<div style="white-space:pre-wrap">{html}</div>', f"{label}{gap}{text}")


class PauseButtons(widgets.VBox):
    """A row of buttons for each question that waits."""

    def __init__(self, decide: Decide) -> None:
        super().__init__()
        styled(self, "mc-pauses")
        self._decide = decide
        self._rows: dict[Question, widgets.Box] = {}

    def show(self, questions: Sequence[Question]) -> None:
        # A row that stays is kept, and with it a half-typed reason.
        self._rows = {each: self._rows.get(each) or self._row(each) for each in questions}
        self.children = tuple(self._rows.values())

    def _row(self, question: Question) -> widgets.Box:
        reason = widgets.Text(placeholder="Reason to reject (optional)", continuous_update=False)

        def press(decision: str) -> None:
            if self._rows.get(question) is row:  # the second half of a double click finds it gone
                why = reason.value.strip() if decision == "reject" else ""
                words = f"{decision.capitalize()}{': ' if why else ''}{why}"
                self._decide(question, words, question.answer(decision, why))

        parts = [widgets.HTML(escape(clip(question.summary, 200)))]
        if "approve" in question.allowed:
            parts.append(button("Approve", lambda: press("approve"), button_style="primary"))
        if "reject" in question.allowed:
            parts.append(button("Reject", lambda: press("reject")))
            parts += [] if question.kind == "plain" else [reason]
        row = styled(widgets.HBox(parts), "mc-pause")
        return row
