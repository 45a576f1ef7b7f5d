"""The playground's panels as HTML: the conversation, and what went on behind it."""

import time
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from langchain_core.messages import convert_to_messages

from course_utils.errors import CourseError
from course_utils.learner_code import learner_frame
from course_utils.stopping import Stopped
from course_utils.views.chat import Chat, Thread, Turn
from course_utils.views.folding import fold, long_notice
from course_utils.views.markup import (
    GREY,
    MUTED,
    RULE,
    WASHES,
    Tone,
    badge,
    box,
    code,
    escape,
    folded,
    muted,
    prose,
)
from course_utils.views.notice import notice
from course_utils.views.pause_panel import pause_view
from course_utils.views.pauses import Question
from course_utils.views.reading import MOST_READ, Namespace
from course_utils.views.static import View, as_text, count
from course_utils.views.steps import CALL, FAILED, RESULT, steps_html, to_steps

MOST_ITEMS = 30
LONGEST_SENT = 20_000  # memories often sit at the very end of a long system prompt
TONES: dict[str, Tone] = {"added": "good", "changed": "warn", "deleted": "bad"}
REJECTED = "User rejected the tool call"  # how the approval middleware begins its message
NO_TURN = muted("Nothing has been said in this thread yet.")
DRAFT_GOES_HERE = '<div class="mc-working"></div>'  # ends each turn that is not over


def conversation(turns: list[Turn], current: Thread, resumable: bool) -> View:
    """Every turn so far, with a line wherever the thread changes."""
    runs = [(thread, list(run)) for thread, run in groupby(turns, lambda turn: turn.thread)]
    if not runs or runs[-1][0] is not current:
        runs.append((current, []))
    html, lines = "", []
    for thread, run in runs:
        title = f"{thread.user} · {thread.name}"
        parts = [part for turn in run for part in _turn(turn, resumable)]
        body = "".join(part.html for part in parts) or _invitation(thread, turns)
        html += _divider(title, thread is current) + body
        lines += [f"[{title}]", *(part.text for part in parts)]
    return View(html, "\n".join(lines))


def draft(turn: Turn) -> str:
    """The reply so far, and a sign of life."""
    text, doing = (turn.draft.text, turn.draft.doing) if turn.draft else ("", "Working")
    seconds = int(time.monotonic() - turn.began) if turn.began else 0
    html = _balloon("mc-draft", "assistant", escape(text)) if text else ""
    return html + _aside(f"{doing}… {seconds} s" if seconds else f"{doing}…", "").html


def opening_title(turns: list[Turn], turn: Turn) -> str:
    title = f"Opening turn {turns.index(turn) + 1} of {len(turns)}:"
    return f"<div><b>{title}</b> {escape(turn.said)}</div>"


def model_line(turns: list[Turn], built_with: list[str]) -> View:
    """The model that answered last, or before any call those that the agent refers to."""
    by_turn = [list(turn.draft.calls.values()) for turn in turns if turn.draft and turn.draft.calls]
    if by_turn:
        replies = [call for calls in by_turn for call in calls if call.is_reply]
        name = (replies or by_turn[-1])[-1].model
        others = dict.fromkeys(call.model for call in by_turn[-1] if call.model != name)
        note = f"also called: {', '.join(others)}" if others else ""
    elif built_with:
        name, note = ", ".join(built_with), "not called yet"
    else:
        name, note = "not known until the agent calls one", ""
    note = note and f" · {note}"
    html = f"<div><b>Model:</b> {escape(name)}{note and muted(note)}</div>"
    return View(html, f"[model] {name}{note}\n")


def _divider(title: str, current: bool) -> str:
    line = f'<span style="flex:1;min-width:12px;border-top:{RULE}"></span>'
    label = f"<b>{escape(title)}</b>" if current else muted(title)
    style = "display:flex;align-items:center;gap:8px;margin:10px 0 6px;font-size:.92em"
    return f'<div class="mc-thread" style="{style}">{line}{label}{line}</div>'


def _invitation(thread: Thread, turns: list[Turn]) -> str:
    known = any(turn.thread is thread for turn in turns)
    text = "Back in this thread." if known else "A new thread: it has no messages yet."
    return f'<div style="text-align:center;margin:8px 0">{muted(text)}</div>'


def _turn(turn: Turn, resumable: bool) -> Iterator[View]:
    yield _bubble(turn.thread.user, turn.said, mine=True)
    if turn.question:
        yield _answer(turn.question, turn.answer)
    for step in to_steps(turn.messages):
        if step.who == "assistant":
            yield _bubble(step.who, step.text or "(empty)", mine=False)
        elif step.who == CALL:
            yield _aside(f"calls {fold(step.text, code, 200)}", f"{CALL}: {step.text}")
        elif step.who == FAILED and step.text.startswith(REJECTED):
            yield long_notice("Not run. The model is told:", step.text, "neutral")
        elif step.who == FAILED:
            yield long_notice("The tool reported an error.", step.text, "bad")
    if turn.held:
        yield notice("Still paused.", turn.held, "warn")
    if turn.questions:
        yield pause_view(turn.questions, resumable)
    if turn.error:
        yield _failure(turn, turn.error)
    if not turn.done:
        yield View(DRAFT_GOES_HERE, "Working…")


def _answer(question: Question, answer: Any) -> View:
    """What an answer was taken to mean, and for which question."""
    if question.kind != "plain":
        words, shown = f"{answer.get('type', 'decides')}:", question.summary
        return _aside(f"{escape(words)} {fold(shown, code, 200)}", f"{words} {shown}")
    caution = ""
    if answer and isinstance(answer, str):
        caution = ", as text, which is for the graph to read. (To an `if`, any text is true.)"
    html = f"resumes with {code(repr(answer))}{prose(caution)}"
    return _aside(html, f"resumes with {answer!r}{caution}")


def _aside(html: str, text: str) -> View:
    return View(f'<div style="{MUTED};font-size:.92em;margin:4px 2px">{html}</div>', text)


def _bubble(who: str, text: str, mine: bool) -> View:
    return View(_balloon("mc-said" if mine else "mc-reply", who, fold(text)), f"{who}: {text}")


def _balloon(kind: str, who: str, html: str) -> str:
    look = (
        f"margin:4px 0 4px auto;background:{WASHES['neutral']};border-radius:12px 12px 3px 12px"
        if kind == "mc-said"
        else f"margin:4px auto 4px 0;background:{GREY};border-radius:12px 12px 12px 3px"
    )
    # Where styles are stripped, and to a screen reader, the name tells the speakers apart.
    name = f'<b class="mc-speaker">{escape(who)}: </b>'
    style = f"{look};width:fit-content;max-width:86%;padding:5px 11px;white-space:pre-wrap"
    return f'<div class="{kind}" style="{style}">{name}{html}</div>'


def _failure(turn: Turn, error: BaseException) -> View:
    if isinstance(error, CourseError):  # it names the cause and the cure
        return View(box(fold(str(error), prose), "bad"), str(error))
    after = (
        "The thread is back at the pause, so you can answer again."
        if turn.question
        else "The model will not see this turn in the thread."
    )
    after += " Whatever had already run, such as a write to the store, is not undone."
    if isinstance(error, Stopped):
        return notice("Stopped.", after, "warn")
    frame = learner_frame(error)
    where = f"\nIn `{frame.name}`:\n    {frame.line}" if frame and frame.line else ""
    said = str(error) or (
        "Some code is still to be written." if isinstance(error, NotImplementedError) else ""
    )
    heading, rest = f"{type(error).__name__}:", f"{where}\n{after}"
    html = f"<b>{escape(heading)}</b> {fold(said, prose, 600)}<div>{prose(rest)}</div>"
    return View(box(html, "bad"), f"{heading} {said}{rest}")


def tool_calls(turn: Turn | None) -> str:
    if turn is None:
        return NO_TURN
    steps = [step for step in to_steps(turn.messages) if step.who in (CALL, RESULT, FAILED)]
    return steps_html(steps) if steps else muted("No tool was called in the last turn.")


def requests(turn: Turn | None) -> str:
    """All that the model knew: the last request, with the turn's earlier ones folded."""
    if turn is None:
        return NO_TURN
    html = ""
    for number, request in enumerate(turn.requests, 1):
        title = (
            f"Request {number} of {len(turn.requests)}: {count(len(request.messages), 'message')}"
        )
        tools = ", ".join(map(code, request.tools)) or "none"
        body = steps_html(to_steps(request.messages), LONGEST_SENT)
        body += f"<div>{muted('Tools offered:')} {tools}</div>"
        body += f"<div>{muted('Model:')} {escape(request.model)}</div>"
        last = number == len(turn.requests)
        html += f"<div><b>{title}</b></div>{body}" if last else folded(muted(title), body)
    return html or muted("No model was called in the last turn.")


def checkpoint(chat: Chat, thread: Thread) -> str:
    if not chat.has_checkpointer:
        return muted("This agent has no checkpointer, so every message starts from nothing.")
    if not thread.state:
        return muted("This thread has no checkpoint yet.")
    messages = convert_to_messages(thread.state.get("messages", []))
    others = "".join(
        f"<div><b>{escape(name)}</b> {fold(as_text(value), code, 400)}</div>"
        for name, value in thread.state.items()
        if name != "messages"
    )
    title = f"Short-term memory: {count(len(messages), 'message')}, in this thread only"
    return f"<div><b>{title}</b></div>{steps_html(to_steps(messages))}{others}"


def store(chat: Chat, mark: bool) -> View:
    """The store by namespace. With `mark`, what the latest turn did to it comes first."""
    if chat.store is None:
        return _note("This agent has no store, so nothing outlives a thread.")
    if chat.store_error:
        return long_notice("The store cannot be read.", str(chat.store_error), "bad")
    now = chat.contents
    before = chat.before if mark and chat.complete else now
    marks = {key: "added" for key in now if key not in before}
    marks |= {key: "changed" for key in now if before.get(key, now[key]) != now[key]}
    marks |= {key: "deleted" for key in before if key not in now}
    keys = [*marks, *(key for key in now if key not in marks)]
    groups: dict[Namespace, list[View]] = {}
    for key in keys[:MOST_ITEMS]:
        row = _item(key[1], before.get(key), now.get(key), marks.get(key))
        groups.setdefault(key[0], []).append(row)
    parts = []
    for namespace, rows in groups.items():
        parts += [View(f'<div style="margin-top:6px">{code(namespace)}</div>', f"{namespace}")]
        parts += rows
    if not chat.complete:
        parts.append(_note(f"Over {MOST_READ:,} items: {MOST_ITEMS} are shown, with no marks."))
    elif keys[MOST_ITEMS:]:
        parts.append(_note(f"And {len(keys) - MOST_ITEMS:,} more. explore_store shows them all."))
    elif not now:
        parts.append(_note("The store is empty."))
    return View("".join(part.html for part in parts), "\n".join(part.text for part in parts))


def _item(key: str, old: Any, new: Any, mark: str | None) -> View:
    was, value = as_text(old), as_text(new)
    was_html, value_html = fold(was, code, 300), fold(value, code, 300)
    html, text = f"<b>{escape(key)}</b> {value_html}", f"  {key}: {value}"
    if mark == "deleted":
        html, text = f"<del><b>{escape(key)}</b> {was_html}</del>", f"  {key}: {was}"
    if mark:
        html, text = f"{badge(mark, TONES[mark])} {html}", f"{text} ({mark})"
    if mark == "changed":
        html, text = f'{html}<div style="{MUTED}">was {was_html}</div>', f"{text} was {was}"
    wash = f"background:{WASHES[TONES[mark]]};" if mark else ""
    style = f"{wash}margin:1px 0 1px 6px;padding:2px 8px;border-left:{RULE}"
    return View(f'<div style="{style}">{html}</div>', text)


def _note(text: str) -> View:
    return View(f'<div style="margin-top:6px">{muted(text)}</div>', text)
