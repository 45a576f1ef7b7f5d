"""Tell from a tool's name, description and schema what it is for."""

import re
from dataclasses import dataclass, field
from typing import Any

from course_utils.models.rules.words import ATTRIBUTES, content, is_general, meanings, senses, split

Schema = dict[str, Any]

KEEP = "save|remember|store|record|memori[sz]e|keep|upsert|jot|stash|persist|note|retain|learn"
ACTIONS = {
    "delete": "forget|delete|remove|erase|drop|discard|clear|wipe|reset|purge",
    "write": f"{KEEP}|set|put|add|update|write|log|commit|insert|append|capture|file|register",
    "read": "get|recall|read|search|find|look|lookup|list|fetch|load|retrieve|show|query|return"
    "|check|consult|recollect|view|browse",
}
# Signs that a tool deals in memories: what it holds, whom that is about, and when it is for.
MEMORY = (
    r"memor|remember|recall|forget|fact|profile|preference|note|saved|stored|\bkeys?\b|journal|diary"
    r"|(?:about|concerning|regarding) (?:the|this|an?|our) \w+(?:[eo]r|[ae]nt|on|ee|est)\b"
    r"|said|told|later|earlier|long term|future|next time|written|kept|recorded|\bknown?\b"
)
ANYTHING = r"\b(?:detail|info|fact|note|entry|text|content|line|thing|snippet|statement|sentence)"
# Whatever else such a tool says, calling it would do something to the world.
OUTWARD = r"(?:send|e?mail|post|publish|share|book|order|buy|pay|notify|message|translate|ask)s?\b"
DOCUMENTS = r"\bdoc|article|report|\bweb|research|corpus|librar|wiki|paper|filing|news|archive"


@dataclass(frozen=True)
class Tool:
    name: str = ""
    description: str = ""
    schema: Schema = field(default_factory=dict)
    role: str = ""  # or "read", "write", "delete", "search documents", "read document", "unsure"

    @property
    def fields(self) -> dict[str, Schema]:
        return self.schema.get("properties", {})

    @property
    def lists_keys(self) -> bool:
        text = " ".join(split(f"{self.name} {self.description}"))
        return not self.fields and "value" not in text and bool(re.search("keys|topics", text))

    @property
    def subject(self) -> str:
        """What the tool is named for, if it is for one thing alone: `get_address`."""
        return " ".join(w for w in split(self.name)[1:] if senses(w) & ATTRIBUTES)

    def suits(self, text: str) -> int:
        """How many of a text's words the tool's name, description and arguments mention."""
        mine = meanings(f"{self.name} {self.description} {' '.join(self.fields)}")
        words = [w for w in content(text) if not is_general(w) or senses(w) & {"like", "name"}]
        return sum(bool(meanings(word) & mine) for word in words)


def describe(function: Schema) -> Tool:
    parameters = function.get("parameters") or {}
    schema = simplify(parameters, parameters)
    name, description = function["name"], function.get("description") or ""
    return Tool(name, description, schema, _role(name, description, schema.get("properties", {})))


def _role(name: str, description: str, arguments: Schema) -> str:
    title, summary = " ".join(split(name)), " ".join(split(description.partition("\n\n")[0]))
    inputs = " ".join(split(" ".join(arguments)))
    words = [*title.split(), *summary.split()[:8]]
    words.sort(key=lambda word: word.startswith(("note", "file", "record")))  # often nouns
    verbs = [a for w in words for a in ACTIONS if re.fullmatch(f"(?:{ACTIONS[a]})(?:e?s)?", w)]
    action = verbs[0] if verbs else "read" if "research" in title else ""
    if re.search(r"\b(?:path|todos?|command|subagent)\b|. file\b", f"{title} {inputs}"):
        return "unsure" if action == "write" else ""
    is_memory = bool(re.search(MEMORY, f"{title} {summary} {inputs}"))
    is_personal = bool(re.search(r"user|personal|client|customer|detail|research", title + summary))
    if action == "delete":  # "the user's account" is no job for memory
        return action if is_memory or (arguments and "detail" in title + summary) else ""

    # "Search the documents" is research, but "Search your saved research" is memory.
    is_own = re.search(MEMORY, title) or re.search(r"saved|memor|earlier|notes?\b", summary)
    about = title.replace("research", "") if is_own else f"{title} {summary}"
    if action == "read" and arguments and re.search(DOCUMENTS, about):
        by_id = re.search(r"\b(?:id|url|slug|ref)\b", inputs) or re.match("read|open", title)
        return "read document" if by_id else "search documents"
    if action == "read" or not arguments:  # with no verb: "Everything known about ..."
        return "read" if is_memory or (action == "read" and is_personal) else ""
    keeps = any(re.fullmatch(f"(?:{KEEP})s?", word) for word in words)
    if re.match(OUTWARD, summary) or (re.match(OUTWARD, title) and not keeps):
        return ""
    # No one sign makes a writer: not the verb of `add_to_cart`, nor the text of `spell_check`.
    is_shaped = meanings(inputs) & {"name", *ATTRIBUTES} or "properties" in str(arguments)
    takes_it = (
        re.search(ANYTHING, inputs) or (action and is_shaped) or (is_memory and inputs in summary)
    )
    signs = 2 * is_memory + keeps + bool(action) + is_personal + bool(takes_it)
    return (
        "write" if signs + bool(re.search(r". value|\b(?:detail|fact)\b", inputs)) > 2 else "unsure"
    )


def simplify(schema: Any, root: Schema, depth: int = 0) -> Schema:
    """A JSON schema with its references followed and each union cut down to its first branch."""
    if not isinstance(schema, dict) or depth > 8:  # a schema may contain itself
        return {"type": "null"} if depth > 8 else {}
    if "$ref" in schema:
        target: Any = root
        for step in schema["$ref"].split("/")[1:]:
            target = target.get(step, {})
        rest = {name: value for name, value in schema.items() if name != "$ref"}
        return simplify(target, root, depth + 1) | rest
    schema = dict(schema)
    branches = schema.pop("anyOf", None) or schema.pop("oneOf", None) or schema.pop("allOf", None)
    if isinstance(schema.get("type"), list):
        branches = [{**schema, "type": each} for each in schema.pop("type")]
        schema = {}
    if branches:
        real = [b for b in branches if not isinstance(b, dict) or b.get("type") != "null"]
        first = simplify((real or branches)[0], root, depth)
        return first | schema | {"nullable": len(real) < len(branches)}
    if "const" in schema:
        schema["enum"] = [schema["const"]]
    if "properties" in schema:
        fields = schema["properties"].items()
        schema["properties"] = {name: simplify(each, root, depth + 1) for name, each in fields}
    if schema.get("type") == "array":
        schema["items"] = simplify(schema.get("items"), root, depth + 1)
    return schema
