"""Save and forget facts through whatever tools are on offer, and report honestly how it went."""

import re
from dataclasses import replace

from langchain_core.messages import ToolMessage

from course_utils.models.rules.arguments import fill, is_text, lookup_field, record_parts
from course_utils.models.rules.facts import Fact, parse, recite, slug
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


def relay(result: ToolMessage) -> str:
    text = result.text.strip()[:300]
    return f"The tool said: {text}" if text not in ("", "null") else "The tool returned nothing."


def save(turn: Turn, facts: list[Fact]) -> str:
    writers = turn.having("write")
    if not writers:
        names = [t.name for t in turn.having("unsure") if any(map(is_text, t.fields.values()))]
        why = f" I saved nothing: I can't tell that {' or '.join(names)} is for keeping facts."
        return f"Got it. {recite(facts)}{why if names else ''}"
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
        tried = " or ".join(tool.name for tool in writers)
        why = "That was too much at once." if plan[len(results) :] else f"It does not fit {tried}."
        others.append(f"I found no way to save this: {recite(left)} {why}")
    return " ".join([f"Saved. {recite(saved)}"] * bool(saved) + list(dict.fromkeys(others)))


def _look(turn: Turn, key: str, read_all: bool = False) -> tuple[str, list[Fact]]:
    """What a reader says under a key, and the facts in that. One with no key reads them all."""
    for reader in sorted(turn.having("read"), key=lambda tool: not tool.fields):
        name, role = lookup_field(reader)
        if role == "key" or (read_all and not reader.fields):
            [result] = turn.run([(reader, args := {name: key} if name else {})])
            return result.text, turn.facts_in(reader, args, result)
    return "", []


def _held(turn: Turn, fact: Fact) -> list[str] | None:
    """The values under the key that a fact shares with others. None if it needs no such key."""
    text, found = _look(turn, fact.shared, fact.shared == "name") if fact.shared else ("", [])
    found = [each for each in found if fact.shared in (each.key, each.shared)]
    # A value, or a miss in the tool's own words? A key that is not in use will show which.
    unused = f"other_{fact.key}"
    if found and not (
        found[0].quote and _look(turn, unused)[0].replace(unused, fact.shared) == text
    ):
        return found[0].value.split(", ")
    return [] if text and ":" not in text else None  # a reader that lists keys finds any key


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


def forget(turn: Turn, text: str) -> str:
    asked = question(text)
    earlier = " ".join(m.text for m in turn.messages[: turn.start] if m.type != "system")
    in_view = [fact for fact in turn.known() if not fact.quote and fact.value in earlier]
    is_held = bool(in_view) if asked.about_everything else best(asked, in_view)[1] >= SURE
    still = " I can still see it in this conversation, which I cannot erase." * is_held
    # A tool with no argument deletes everything, so it is only for a request to do that.
    tools = [t for t in turn.having("delete") if asked.about_everything != bool(lookup_field(t)[0])]
    if not tools:
        return f"I deleted nothing, because I see no tool that deletes just that.{still}"
    tool = max(tools, key=lambda tool: tool.suits(text))
    name, role = lookup_field(tool)
    is_statement = (stated := parse(text)[0]).value != text or re.match(r"(?i)i\b", text)
    key = text if role == "query" else stated.key if is_statement else key_to_try(asked)
    key = stated.shared if role == "key" and _held(turn, stated) == [stated.value] else key
    results, keys = turn.run([(tool, {name: key} if name else {})]), [key]
    several = not is_statement and parse(f"my {key} is X")[0].shared
    if role == "key" and (several or is_miss(results[0].text)):
        listing, found = _look(turn, key, read_all=True)
        listed = [*listed_keys(results[0].text), *listed_keys(listing), *(f.key for f in found)]
        own = [each for each in listed if several and each.startswith(f"{key}_")]
        # Deleting is for good, so a guess or a tie is not close enough.
        close = {*closest_keys(asked, listed, sure=True)} if not several else set()
        keys = [*dict.fromkeys(own)] or ([*close] if len(close) == 1 else keys)
    results = results if keys == [key] else turn.run([(tool, {name: each}) for each in keys])
    what = " and ".join(f'"{each}"' for each in keys) if name else "everything"
    said = " ".join(dict.fromkeys(map(relay, results)))
    return f"I asked {tool.name} to delete {what}. {said}{still}"
