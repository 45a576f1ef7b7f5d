"""What a paused graph asks, and how a click or a typed message answers it."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from langgraph.types import Interrupt

from course_utils.views.static import as_text
from course_utils.views.steps import call_text

APPROVAL = re.compile(r"(?:approve|yes)[.!]*", re.IGNORECASE)
REFUSAL = re.compile(r"(?:reject|no|false)[.!]*", re.IGNORECASE)
WITH_MESSAGE = re.compile(r"(reject|respond)[\s:,]+(\S.*)", re.IGNORECASE | re.DOTALL)
HOW_TO_TYPE = {
    "approve": "`approve`",
    "reject": "`reject` (or `reject: your reason`)",
    "respond": "`respond: your answer`",
    "edit": '`{"type": "edit", "edited_action": {"name": ..., "args": ...}}`',
}
NOT_JSON = object()

Kind = Literal["plain", "batched", "per_call"]  # the last two are the middleware's modes


class NotAnAnswer(Exception):
    """A message that cannot resume the graph. The text says what can."""


@dataclass(frozen=True)
class Question:
    """One thing to decide: a plain `interrupt`, or a tool call held by the approval middleware."""

    interrupt_id: str
    place: int  # among the calls of one interrupt
    kind: Kind = field(compare=False)
    summary: str = field(compare=False)
    details: Any = field(compare=False)
    allowed: Sequence[str] = field(default=("approve", "reject"), compare=False)

    def answer(self, decision: str, message: str = "") -> Any:
        """What stands for a decision in `Command(resume=...)`."""
        if self.kind == "plain":
            return decision == "approve"
        return {"type": decision} | ({"message": message} if message else {})

    def how_to_answer(self, briefly: bool = False) -> str:
        if self.kind == "plain":
            return (
                "Approve resumes with `True` and Reject with `False`. "
                "Or type an answer: JSON is passed on as a value, and anything else as text."
            )
        usual = [each for each in self.allowed if each in ("approve", "reject")]
        ways = [HOW_TO_TYPE[each] for each in (usual if briefly and usual else self.allowed)]
        return f"You can type {' or '.join(ways)}."


class Pause:
    """The questions that a thread waits on, and the decisions that have not been sent yet."""

    def __init__(self, interrupts: Iterable[Interrupt]) -> None:
        self.questions = [question for each in interrupts for question in _questions(each)]
        self.decided: dict[Question, Any] = {}

    @property
    def waiting(self) -> list[Question]:
        return [each for each in self.questions if each not in self.decided]

    def decide(self, question: Question, answer: Any) -> dict[str, Any]:
        """The value to resume with, by interrupt id. Empty while a batch lacks decisions."""
        if question.kind != "batched" or "decisions" in answer:
            return {question.interrupt_id: answer}
        self.decided[question] = answer
        batch = [each for each in self.questions if each.interrupt_id == question.interrupt_id]
        if not all(each in self.decided for each in batch):
            return {}
        return {question.interrupt_id: {"decisions": [self.decided.pop(each) for each in batch]}}


def read_answer(question: Question, typed: str) -> Any:
    """The answer that a typed message stands for."""
    text = typed.strip()
    try:
        value = json.loads(text)
    except ValueError:
        value = NOT_JSON
    if question.kind == "plain":
        # Even "no" stays text: the graph may have asked a question, and may call `.lower()`.
        return typed if value is NOT_JSON else value
    if APPROVAL.fullmatch(text) or value is True:
        value = question.answer("approve")
    elif REFUSAL.fullmatch(text):
        value = question.answer("reject")
    elif found := WITH_MESSAGE.fullmatch(text):
        value = question.answer(found[1].lower(), found[2])
    if isinstance(value, dict) and (
        value.get("type") in question.allowed or (question.kind, *value) == ("batched", "decisions")
    ):
        return value
    raise NotAnAnswer(f"That does not answer it. {question.how_to_answer()}")


def _questions(interrupt: Interrupt) -> list[Question]:
    match interrupt.value, interrupt.response_schema:
        case {"action_requests": [_, *_] as actions, "review_configs": [*configs]}, _:
            return [
                _about_call(interrupt.id, place, "batched", action, config["allowed_decisions"])
                for place, (action, config) in enumerate(zip(actions, configs, strict=True))
            ]
        case {"type": "tool_approval", "name": _, "args": _} as action, dict(schema):
            return [_about_call(interrupt.id, 0, "per_call", action, _decisions_in(schema))]
    value = interrupt.value
    fields = value.items() if isinstance(value, Mapping) else ()
    summary = " · ".join(f"{name}: {each}" for name, each in fields) or as_text(value)
    return [Question(interrupt.id, 0, "plain", " ".join(summary.split()), value)]


def _about_call(
    interrupt_id: str,
    place: int,
    kind: Kind,
    action: Mapping[str, Any],
    allowed: Sequence[str],
) -> Question:
    name, arguments = action["name"], action["args"]
    # The stock description ends by repeating the call.
    note = action.get("description", "").partition(f"\n\nTool: {name}\nArgs:")[0]
    details = [note, {"tool": name}, arguments]
    in_order = [each for each in HOW_TO_TYPE if each in allowed]
    return Question(interrupt_id, place, kind, call_text(name, arguments), details, in_order)


def _decisions_in(schema: Mapping[str, Any]) -> list[str]:
    """The decisions that the JSON schema of a per-call answer allows."""
    if "discriminator" in schema:
        return list(schema["discriminator"]["mapping"])
    return [schema["properties"]["type"]["const"]]
