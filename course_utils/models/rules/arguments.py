"""Fill a tool's arguments, or a structured output, from its JSON schema."""

import re
from typing import Any

from course_utils.models.rules.evidence import KEY_FIELDS, TEXT_FIELDS
from course_utils.models.rules.facts import Fact
from course_utils.models.rules.matching import SURE, best, score
from course_utils.models.rules.questions import Question, question
from course_utils.models.rules.toolbox import Schema, Tool
from course_utils.models.rules.words import ATTRIBUTES, SORTS, content, meanings, senses, split

# What an argument is for, by the last telling word of its name.
PARTS = {
    "sources": "sources?|citations|references|urls",
    "query": "query|q|question|search|keywords|terms",
    "category": "category|kind|type|section|group|area",
    "key": "|".join(KEY_FIELDS),
    "value": "value|val",
    "text": "|".join([*TEXT_FIELDS, "info|information|details|other|extra|notes|facts|memories"]),
}


def part(name: str, field: Schema) -> str:
    if "enum" in field and not is_attribute(name):
        return "category"
    return next((p for w in split(name)[::-1] for p in PARTS if re.fullmatch(PARTS[p], w)), "")


def is_attribute(name: str) -> bool:
    attributes = ATTRIBUTES | SORTS | {"name", "diet", "hobby"}
    return any(senses(word) & attributes for word in content(name))


def is_text(field: Schema) -> bool:
    return field.get("type", "string") == "string"


def blank(schema: Schema) -> Any:
    """The emptiest value that a schema allows."""
    if schema.get("nullable"):
        return None
    if schema.get("enum"):
        return schema["enum"][0]
    if "properties" in schema:
        return complete(schema, {})
    if schema.get("type") in ("integer", "number"):
        above = schema.get("exclusiveMinimum", -1)
        return schema.get("minimum", min(above + 1, schema.get("maximum", above + 1)))
    if schema.get("type") == "array":
        return [blank(schema["items"]) for _ in range(schema.get("minItems", 0))]
    empty = {"boolean": False, "object": {}, "null": None}
    return empty.get(schema.get("type", ""), "-" * schema.get("minLength", 0))


def complete(schema: Schema, values: dict[str, Any]) -> dict[str, Any]:
    """The values, plus a blank for each required field that they leave out."""
    fields = schema.get("properties", {})
    missing = [name for name in schema.get("required", ()) if name not in values]
    return values | {name: blank(fields.get(name, {})) for name in missing}


def category(text: str, field: Schema) -> Any:
    """The option that a text belongs to, if any. Without options, the sort of thing it is about."""
    if "enum" not in field:
        return min(meanings(text) & SORTS, default=None)
    about = meanings(text)
    return next((o for o in field["enum"] if any(senses(w) & about for w in content(str(o)))), None)


def record_parts(schema: Schema) -> dict[str, str]:
    """For a schema that holds one fact, what goes in each field. Empty for a profile."""
    fields = schema.get("properties", {})
    parts = {name: part(name, field) for name, field in fields.items() if is_text(field)}
    required = schema.get("required", parts)
    unnamed = [name for name in parts if not parts[name] and name in required]
    if "name" in unnamed and "value" in parts.values():
        parts[unnamed.pop(unnamed.index("name"))] = "key"
    if len(unnamed) > 2 or any(is_attribute(name) and not parts.get(name) for name in fields):
        return {}
    # Fields whose names say nothing take the parts that are left, in order.
    taken = set(parts.values())
    if taken & {"value", "text"}:
        left = ["key"]
    elif len(unnamed) == 2:
        left = ["key", "value"]
    else:
        left = ["value" if taken & {"key", "category"} else "text"]
    parts |= dict(zip(unnamed, left, strict=False))
    return parts if {"value", "text"} & set(parts.values()) else {}


def _fill_record(schema: Schema, fact: Fact) -> dict[str, Any]:
    known = {"key": fact.key, "value": fact.value, "text": fact.sentence}
    values = {}
    for name, role in record_parts(schema).items():
        field = schema["properties"][name]
        if role in known:
            values[name] = known[role]
        elif role == "category":
            options = field.get("enum") or [fact.key]
            catch_all = [each for each in options if re.match("other|general|misc|fact", str(each))]
            found = category(f"{fact.key} {fact.sentence}", field)
            values[name] = found or [*catch_all, *options][0]
    return complete(schema, values)


def fill(schema: Schema, facts: list[Fact]) -> tuple[Any, list[Fact]]:
    """A value that holds as many of the facts as it can, and the facts that it holds."""
    if not facts:
        return blank(schema), []
    if schema.get("type") == "array":
        filled = [fill(schema["items"], [fact]) for fact in facts]
        values = [value for value, used in filled if used]
        unique = [value for i, value in enumerate(values) if value not in values[:i]]
        return unique, [fact for _, used in filled for fact in used]
    if record_parts(schema):
        return _fill_record(schema, facts[0]), facts[:1]
    if schema.get("properties"):
        return _fill_profile(schema, facts)
    if schema.get("type") == "object":
        return {fact.key: fact.value for fact in facts}, facts
    if is_text(schema) and "enum" not in schema:
        return ". ".join(dict.fromkeys(fact.sentence for fact in facts)), facts
    return blank(schema), []


def asked_by(field_name: str) -> Question:
    return question("my " + re.sub(r"(?i)^(?:user|first|full|home)_?(?=.)", "", field_name))


def _fill_profile(schema: Schema, facts: list[Fact]) -> tuple[dict[str, Any], list[Fact]]:
    values: dict[str, Any] = {}
    used: list[Fact] = []
    fields = schema["properties"]
    for name, field in fields.items():
        found, points = best(asked := asked_by(name), facts)
        if field.get("type") == "array":  # a list takes all that fit, and tastes are interests
            is_taste = meanings(name) & {"hobby", "like"} and not meanings(name) & SORTS
            liked = [fact for fact in facts if is_taste and fact.topic == "likes"]
            found, points = [f for f in facts if f in liked or score(asked, f) >= SURE], SURE
        if points >= SURE and (value := _convert(field, [fact.value for fact in found])):
            values[name] = value
            used += found
    # What is left goes to a nested object, or to a field that can hold anything.
    for name, field in fields.items():
        is_nested = field.get("items", field).get("type") == "object"
        is_open = part(name, field) == "text" or (len(fields) == 1 and not is_attribute(name))
        if name not in values and (is_nested or is_open):
            value, placed = fill(field, [fact for fact in facts if fact not in used])
            if placed:
                values[name] = value
                used += placed
    return complete(schema, values), used


def _convert(field: Schema, values: list[str]) -> Any:
    if field.get("type") == "array":
        return [item for value in values if (item := _convert(field["items"], [value]))]
    if "enum" in field:
        return category(values[-1], field)
    if field.get("type") in ("integer", "number"):
        number = re.search(r"\d{1,18}" if field["type"] == "integer" else r"\d+\.?\d*", values[-1])
        return number and (int if field["type"] == "integer" else float)(number[0])
    return re.sub("^(?:an?|to) ", "", values[-1]) if is_text(field) else None


def lookup_field(tool: Tool) -> tuple[str, str]:
    """The argument that says what to read or delete, and whether it is a query, key or category."""
    required = tool.schema.get("required", ())
    texts = [name for name, field in tool.fields.items() if is_text(field) and "user" not in name]
    if not texts:
        return "", ""
    name = min(texts, key=lambda n: (n not in required, part(n, tool.fields[n]) == "category"))
    role = part(name, tool.fields[name])
    searches = re.match(r"(?i)search", tool.name) or re.match(r"(?i)search", tool.description)
    if role in ("query", "text") or (searches and role != "category" and name != "key"):
        return name, "query"
    return name, "category" if role == "category" else "key"
