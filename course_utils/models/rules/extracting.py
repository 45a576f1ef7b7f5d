"""Restate what the user said, as structured output or in place of a summary."""

import html
import re
from collections.abc import Iterator
from typing import Any

from course_utils.models.rules import intents
from course_utils.models.rules.arguments import asked_by, blank, fill
from course_utils.models.rules.facts import Fact
from course_utils.models.rules.matching import best
from course_utils.models.rules.toolbox import Schema, Tool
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


def structured(typed: list[str], output: Tool) -> tuple[dict[str, Any], list[str]]:
    """The facts that the user stated in the shape of a schema, and the fields it is unsure of."""
    facts = [fact for text in typed for fact in intents.quoted(text)]
    args, used = fill(output.schema, facts)
    args = args if isinstance(args, dict) else {}
    left = [fact for fact in facts if fact.sentence not in {each.sentence for each in used}]
    said = meanings(" ".join(fact.sentence for fact in used))
    return args, [*_gaps(output.schema, args, left, said)]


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
