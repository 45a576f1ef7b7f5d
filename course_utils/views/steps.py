"""An agent's messages as the steps that it took."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    SystemMessage,
    ToolMessage,
    convert_to_messages,
)

from course_utils.errors import CourseError
from course_utils.views.folding import fold
from course_utils.views.markup import BODY, MUTED, code, escape
from course_utils.views.static import LONGEST, View, as_text

CALL, RESULT, FAILED = "tool call", "tool result", "tool error"


@dataclass(frozen=True)
class Step:
    who: str
    text: str


def show_steps(result: Any, whole: bool = False) -> View:
    """The last turn of an agent's result or of a list of messages; with `whole`, every turn."""
    messages = _messages(result)
    steps = to_steps(messages if whole else last_turn(messages))
    text = "\n".join(f"{step.who}: {step.text}" for step in steps)
    return View(steps_html(steps), text or "No messages.")


def last_turn(messages: list[BaseMessage]) -> list[BaseMessage]:
    """The user's last message and all that followed it."""
    starts = [index for index, each in enumerate(messages) if isinstance(each, HumanMessage)]
    return messages[max(starts, default=0) :]


def to_steps(messages: Iterable[BaseMessage]) -> list[Step]:
    steps = []
    for message in messages:
        # `.text` leaves out the random ids that MCP results carry.
        text = message.text or _other_content(message)
        if isinstance(message, AIMessage):
            if text or not message.tool_calls:
                steps.append(Step("assistant", text))
            steps += [
                Step(CALL, call_text(call["name"], call["args"])) for call in message.tool_calls
            ]
        elif isinstance(message, ToolMessage):
            steps.append(Step(FAILED if message.status == "error" else RESULT, text))
        elif isinstance(message, SystemMessage):
            steps.append(Step("system", text))
        else:
            steps.append(Step("user" if isinstance(message, HumanMessage) else message.type, text))
    return steps


def steps_html(steps: Iterable[Step], longest: int = LONGEST) -> str:
    cell = "text-align:left;vertical-align:top;padding:2px 8px"
    rows = "".join(
        f'<tr style="background:none"><th align="left" style="{cell};white-space:nowrap;width:1%;'
        f'{MUTED if step.who in (CALL, RESULT) else ""}">{escape(step.who)}</th>'
        f'<td align="left" style="{cell};white-space:pre-wrap">'
        f"{_text_html(step, longest)}"
        "</td></tr>"
        for step in steps
    )
    style = f"{BODY};table-layout:auto;width:100%;margin:4px 0;font-size:inherit"
    return f'<table style="{style}">{rows}</table>' if rows else "No messages."


def _text_html(step: Step, longest: int) -> str:
    render = code if step.who in (CALL, RESULT, FAILED) else escape
    return fold(step.text or "(empty)", render, longest)


def call_text(name: str, arguments: Mapping[str, Any]) -> str:
    return f"{name}({', '.join(f'{key}={value!r}' for key, value in arguments.items())})"


def _other_content(message: BaseMessage) -> str:
    """What a message without text holds instead, such as a picture or a list."""
    if isinstance(message, AIMessage) or isinstance(message.content, str):
        return ""
    return " ".join(
        f"[{part['type']}]" if isinstance(part, dict) and "type" in part else as_text(part)
        for part in message.content
    )


def _messages(result: Any) -> list[BaseMessage]:
    if hasattr(result, "next") and hasattr(result, "values"):  # what get_state returns
        result = result.values.get("messages", [])
    elif isinstance(result, Mapping):
        result = result.get("messages")
    elif isinstance(result, BaseMessage):
        result = [result]
    try:
        if isinstance(result, list | tuple):
            return convert_to_messages(result)
    except (ValueError, NotImplementedError):
        pass
    raise CourseError(
        "show_steps takes what agent.invoke(...) returns, or a list of messages. "
        "If you called ainvoke, put `await` before it."
    )
