"""A pause on the screen: its questions as text, and the buttons that answer them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import ipywidgets as widgets

from course_utils.views.live import button, styled
from course_utils.views.markup import RULE, box, escape, prose
from course_utils.views.pauses import Question
from course_utils.views.static import View, as_text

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
        advice = first + questions[0].how_to_answer(briefly=True)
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
        self._rows: dict[Question, _Row] = {}

    def show(self, waiting: Sequence[Question], busy: bool) -> None:
        for question, row in self._rows.items():
            row.show(question in waiting, busy)
        # A decided row keeps its place, or a double click would land on the row that moved in.
        kept = self._rows if any(each in self._rows for each in waiting) else {}
        self._rows = kept | {
            each: _Row(each, self._decide, busy) for each in waiting if each not in kept
        }
        self.children = tuple(self._rows.values())


class _Row(widgets.HBox):
    def __init__(self, question: Question, decide: Decide, busy: bool) -> None:
        super().__init__()
        styled(self, "mc-pause")
        self._question, self._decide = question, decide
        self._label = widgets.HTML(escape(question.summary))
        self._reason = widgets.Text(placeholder="Why reject? (optional)", continuous_update=False)
        self._decided = widgets.Button(description="Decided", disabled=True)
        self._controls: list[Any] = []
        if "approve" in question.allowed:
            approve = button("Approve", lambda: self._press("approve"), button_style="primary")
            self._controls.append(approve)
        if "reject" in question.allowed:
            self._controls.append(button("Reject", lambda: self._press("reject")))
            self._controls += [] if question.kind == "plain" else [self._reason]
        self.show(True, busy)

    def show(self, waiting: bool, busy: bool) -> None:
        self._armed = waiting and not busy
        for control in self._controls:
            control.disabled = busy
        self.children = (self._label, *(self._controls if waiting else [self._decided]))

    def _press(self, decision: str) -> None:
        if self._armed:
            self._armed = False
            why = self._reason.value.strip() if decision == "reject" else ""
            words = f"{decision.capitalize()}{': ' if why else ''}{why}"
            self._decide(self._question, words, self._question.answer(decision, why))
