"""Save and forget facts through whatever tools are on offer, and report honestly how it went."""

import re
from dataclasses import replace

from langchain_core.messages import ToolMessage

from course_utils.models.base import tool_call
from course_utils.models.rules.arguments import fill, is_text, lookup_field, record_parts
from course_utils.models.rules.facts import Fact, parse, say, slug
from course_utils.models.rules.listings import is_miss, listed_keys
from course_utils.models.rules.matching import SURE, best, closest_keys
from course_utils.models.rules.questions import key_to_try, question
from course_utils.models.rules.toolbox import Tool
from course_utils.models.rules.turn import Turn
from course_utils.models.rules.words import meanings, split


def says_saved(result: ToolMessage, args: object) -> bool:
    """Whether the tool said just "Saved" or "ok", and otherwise only echoed what it was sent."""
    first, *rest = split(result.text) or [""]
    echo = {*split(f"{args} {result.name} a the as for on to under")}
    is_plain = first in ("saved", "ok") and echo.issuperset(rest) and "?" not in result.text
    return is_plain and result.status != "error"


def went_wrong(result: ToolMessage, args: object) -> bool:
    return not says_saved(result, args)


def relay(result: ToolMessage) -> str:
    text = result.text.strip()[:300]
    return f"The tool said: {text}" if text not in ("", "null") else "The tool returned nothing."


def save(turn: Turn, facts: list[Fact]) -> str:
    writers = turn.having("write")
    if not writers:
        names = [t.name for t in turn.having("unsure") if any(map(is_text, t.fields.values()))]
        why = f" I saved nothing: I can't tell that {' or '.join(names)} is for keeping facts."
        return f"Got it. {_repeat(facts)}{why if names else ''}"
    shares: dict[str, list[Fact]] = {tool.name: [] for tool in writers}
    for fact in facts:
        # `add_allergy` is for nothing but allergies.
        able = [t for t in writers if not t.subject or meanings(t.subject) & meanings(fact.key)]
        if able := [tool for tool in able if _calls(tool, [fact])]:
            shares[max(able, key=lambda t: t.suits(f"{fact.key} {fact.topic}")).name].append(fact)
    plan = [(t, *call) for t in writers for call in _calls(t, _placed(turn, t, shares[t.name]))]
    results = turn.run([(tool, args) for tool, args, _ in plan])

    saved, others = [], []
    for (tool, args, held), result in zip(plan, results, strict=False):
        if says_saved(result, args):
            saved += held
        elif result.status == "error":
            others.append(f"I couldn't save that. {relay(result)}")
        else:
            sent = " and ".join(f'"{fact.sentence}"' for fact in held)
            others.append(f"I passed {sent} to {tool.name}. {relay(result)}")
    done = {fact.sentence for _, _, held in plan[: len(results)] for fact in held}
    if left := [fact for fact in facts if fact.sentence not in done]:
        names = " or ".join(tool.name for tool in writers)
        why = "That was too much at once." if plan[len(results) :] else f"It does not fit {names}."
        others.append(f"I found no way to save this: {_repeat(left)} {why}")
    return " ".join([f"Saved. {_repeat(saved)}"] * bool(saved) + list(dict.fromkeys(others)))


def _held(turn: Turn, fact: Fact) -> list[str] | None:
    """The values under the key that a fact shares with others. None if it needs no such key."""
    readers = [tool for tool in turn.having("read") if lookup_field(tool)[1] == "key"]
    if not (fact.shared and readers):
        return None
    reader, name = readers[0], lookup_field(readers[0])[0]
    [result] = turn.run([(reader, {name: fact.shared})])
    found = turn.facts_in(tool_call(reader.name, **{name: fact.shared}), result)
    if not (values := [each.value for each in found if fact.shared in (each.key, each.shared)]):
        return None if ":" in result.text else []  # a reader that lists its keys finds any key
    # A value, or a miss in the tool's own words? A key that is not in use will show which.
    [blank] = turn.run([(reader, {name: (unused := f"other_{fact.key}")})])
    if blank.text.replace(unused, fact.shared) != result.text:
        return values[0].split(", ")
    return None if ":" in result.text else []


def _placed(turn: Turn, tool: Tool, facts: list[Fact]) -> list[Fact]:
    """The facts under keys where a question will find them, and where they replace no other."""
    if "value" not in record_parts(tool.schema).values() or tool.subject:
        return facts
    values: dict[str, list[str]] = {}
    placed = []
    for fact in facts:
        held = _held(turn, fact)
        if fact.shared == "name" and held and held != [fact.value]:  # "I'm Yoruba"
            fact = Fact(slug(fact.value), fact.sentence, fact.sentence)
        elif held is not None:
            values.setdefault(fact.shared, held).append(fact.value)
            fact = replace(fact, key=fact.shared)
        placed.append(fact)
    joined = {key: ", ".join(dict.fromkeys(each)) for key, each in values.items()}
    return [replace(fact, value=joined.get(fact.key, fact.value)) for fact in placed]


def _calls(tool: Tool, facts: list[Fact]) -> list[tuple[dict, list[Fact]]]:
    """One call for all the facts if the tool can take them at once, else one for each."""
    calls = []
    while facts:
        args, held = fill(tool.schema, facts)
        if not held and tool.subject and [*map(is_text, tool.fields.values())] == [True]:
            args, held = dict.fromkeys(tool.fields, facts[0].value), facts[:1]
        if not held:
            break
        calls.append((args, held))
        keeps_values = "value" in record_parts(tool.schema).values()
        same = {fact.sentence for fact in held if not keeps_values}
        facts = [fact for fact in facts if fact not in held and fact.sentence not in same]
    return calls


def _repeat(facts: list[Fact]) -> str:
    return " ".join(dict.fromkeys(map(say, facts)))


def forget(turn: Turn, text: str) -> str:
    asked = question(text)
    in_thread = [fact for fact in turn.known() if not fact.quote]
    is_held = bool(in_thread) if asked.about_everything else best(asked, in_thread)[1] >= SURE
    still = " It is still in this conversation, which I cannot erase." * is_held
    # A tool with no argument deletes everything, so it is only for a request to do that.
    tools = [t for t in turn.having("delete") if asked.about_everything != bool(lookup_field(t)[0])]
    if not tools:
        return f"I deleted nothing, because I see no tool that deletes just that.{still}"
    tool = max(tools, key=lambda tool: tool.suits(text))
    name, role = lookup_field(tool)
    stated = parse(text)[0]
    is_statement = stated.value != text or re.match(r"(?i)i\b", text)
    key = text if role == "query" else stated.key if is_statement else key_to_try(asked)
    if role != "query" and _held(turn, stated) == [stated.value]:
        key = stated.shared
    [result] = turn.run([(tool, {name: key} if name else {})])
    # Deleting is for good, so a guess or a tie is not close enough.
    close = closest_keys(asked, listed_keys(result.text), sure=True)
    if role == "key" and is_miss(result.text) and len(close) == 1 and close != [key]:
        [result] = turn.run([(tool, {name: (key := close[0])})])
    what = f'"{key}"' if name else "everything"
    return f"I asked {tool.name} to delete {what}. {relay(result)}{still}"
