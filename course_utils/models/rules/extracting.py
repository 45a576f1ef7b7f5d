"""Restate what the user said, as structured output or in place of a summary, or refuse."""

import html
import re
from collections.abc import Iterator
from typing import Any

from course_utils.errors import CourseError
from course_utils.models.rules import intents
from course_utils.models.rules.arguments import asked_by, blank, fill, is_text
from course_utils.models.rules.facts import Fact
from course_utils.models.rules.matching import best
from course_utils.models.rules.toolbox import Schema, Tool
from course_utils.models.rules.turn import MAX_MESSAGE, Turn
from course_utils.models.rules.words import is_known, meanings, split

EXTRACT = "The offline model cannot summarise. It kept only these facts, in the user's own words:"


def extract(prompt: str) -> str:
    """The user's statements in the transcript that `SummarizationMiddleware` sends, if any."""
    if not re.search(r'(?m)^<message type="\w+">', prompt):
        return ""
    typed = re.findall(r'(?s)<message type="human">(.*?)</message>', prompt)
    text = re.sub(r"(?m)^(?:- |Here is a summary.*)", "", "\n".join(typed).replace(EXTRACT, ""))
    told = [each.text for each in intents.read(html.unescape(text)) if each.kind == "tell"]
    return "\n- ".join([EXTRACT, *told]) if told else f"{EXTRACT}\n(none)"


def structured(turn: Turn, output: Tool, reply: str) -> dict[str, Any]:
    """The facts that the user stated in the shape of a schema, and the reply if there is room."""
    typed = [message.text for message in turn.messages if message.type == "human"]
    if any(len(text) > MAX_MESSAGE for text in typed):
        raise refusal(output, f"It reads at most {MAX_MESSAGE:,} characters a message.")
    facts = [fact for text in typed for fact in intents.quoted(text)]
    args, used = fill(output.schema, facts)
    args = args if isinstance(args, dict) else {}
    spoken = [n for n in output.fields if n in ("answer", "reply", "response")]
    args |= {name: reply for name in spoken if is_text(output.fields[name])}
    left = [fact for fact in facts if fact.sentence not in {each.sentence for each in used}]
    said = meanings(" ".join(fact.sentence for fact in used))
    if gaps := [name for name in _gaps(output.schema, args, left, said) if name not in spoken]:
        raise refusal(output, f"It cannot tell what belongs in {', '.join(gaps)}.")
    return args


def _gaps(schema: Schema, value: Any, left: list[Fact], said: set[str]) -> Iterator[str]:
    """The fields whose value would be made up, or that one of the facts left over may belong in."""
    for name, field in schema.get("properties", {}).items():
        held = value.get(name)
        if "properties" in field and held:
            yield from _gaps(field, held, left, said)
        elif not held and left and best(asked_by(name), left)[0]:
            yield name
        elif held in (None, []):
            is_strange = field.get("type") == "array" and not any(map(is_known, split(name)))
            yield from [name] * bool(left and is_strange)
        elif held == blank(field) and not meanings(str(held)) & said:
            yield name


def refusal(output: Tool, reason: str) -> CourseError:
    return CourseError(
        f"The offline model cannot fill {output.name}. {reason} "
        "Use ScriptedChatModel or a real model for this step."
    )
