"""Answer a question from what is in view, after looking in memory if a tool can do that."""

import re

from langchain_core.messages import ToolMessage

from course_utils.models.base import tool_call
from course_utils.models.rules.arguments import category, lookup_field
from course_utils.models.rules.evidence import HEADING
from course_utils.models.rules.facts import FIRST_PERSON, Fact, may_be_a_name, say
from course_utils.models.rules.listings import listed_keys
from course_utils.models.rules.matching import SURE, best, closest_keys
from course_utils.models.rules.questions import Question, key_to_try
from course_utils.models.rules.toolbox import Tool
from course_utils.models.rules.turn import Turn
from course_utils.models.rules.words import content, is_general, is_someone, meanings, senses
from course_utils.models.rules.writing import relay

UNKNOWN = "I don't know."


def answer(turn: Turn, asked: Question) -> str:
    # Memory may be newer than the thread, so a question about the user always goes to the tools.
    in_view = not asked.personal and best(asked, turn.known())[1] >= SURE
    # A step that has called a tool must work through the same calls again.
    lookups = [] if in_view and not turn.made else _look_up(turn, asked)
    facts, fresh = turn.known(), [fact for lookup in lookups for fact in _facts(turn, *lookup)]
    found, points = best(asked, [fact for fact in facts if not fact.quote])
    quotes, fit = best(asked, [fact for fact in facts if fact.quote])
    if fit > points or fit >= SURE:  # a quotation is left out only when it adds nothing
        found = found if points >= SURE else []
        found += [q for q in quotes if not any(q.value in fact.sentence for fact in found)]
    is_broad = not found and all(HEADING.search(word) for word in asked.words)
    if asked.about_everything or is_broad:
        found = [fact for fact in facts if _is_personal(fact) and not fact.quote]
        found += [q for q in fresh if not any(q.value in fact.sentence for fact in found)]
        if not found:
            return "I don't know anything about you from what I can see."
    elif found and max(points, fit) < SURE:
        return f"This may be it: {_recite(found)}"
    if found:
        prompts = " ".join(message.text for message in turn.messages if message.type == "system")
        stored = " ".join([prompts, *(fact.sentence for fact in fresh)])
        is_old = lookups and not any(fact.value in stored for fact in found)
        return _recite(found) + " That is from earlier in this conversation." * bool(is_old)
    if [*map(senses, asked.words)] == [senses("name")] and (
        maybe := [*filter(may_be_a_name, facts)]
    ):
        return f'I can\'t tell whether "{maybe[-1].sentence}" gives a name. Say "My name is ...".'

    for tool, args, result in lookups:
        if result.status == "error":
            return f"{UNKNOWN} {relay(result)}"
        hits = _facts(turn, tool, args, result) if lookup_field(tool)[1] == "query" else []
        if hits and _may_be_a_paraphrase(asked, hits[0]):
            closest = hits[0].quote or f'The closest memory is: "{hits[0].sentence}"'
            return f"I found no direct answer. {closest}"
    return UNKNOWN


def _is_personal(fact: Fact) -> bool:
    return bool(fact.topic or (FIRST_PERSON.search(fact.sentence) and not fact.source))


def _recite(facts: list[Fact]) -> str:
    said = list(dict.fromkeys(map(say, facts)))
    return " ".join(said[:30] + [f"There are {len(said) - 30} more."] * (len(said) > 30))


def _may_be_a_paraphrase(asked: Question, hit: Fact) -> bool:
    """A hit that shares words with the question was understood, and found not to answer it."""
    shared = [word for word in asked.words if senses(word) & meanings(hit.sentence)]
    is_on_someone = any(map(is_someone, [*asked.words, *content(hit.topic)]))
    return not (shared or is_on_someone or asked.names)


def _facts(turn: Turn, tool: Tool, args: dict, result: ToolMessage) -> list[Fact]:
    return turn.facts_in(tool_call(tool.name, **args), result)


def _look_up(turn: Turn, asked: Question) -> list[tuple[Tool, dict, ToolMessage]]:
    """Try the likeliest readers, then the others, then the closest of the keys that they listed."""
    lookups: list[tuple[Tool, dict, ToolMessage]] = []

    def answered(plan: list[tuple[Tool, dict]]) -> bool:
        lookups.extend((*step, result) for step, result in zip(plan, turn.run(plan), strict=False))
        found = [fact for lookup in lookups for fact in _facts(turn, *lookup)]
        return best(asked, [fact for fact in found if not fact.quote])[1] >= SURE

    def rank(tool: Tool) -> tuple[int, bool]:
        return tool.suits(" ".join(asked.words)), bool(
            lookup_field(tool)[0]
        ) != asked.about_everything

    readers = turn.having("read")
    top = max(map(rank, readers), default=None)
    for group in ([t for t in readers if rank(t) == top], [t for t in readers if rank(t) != top]):
        if answered([(tool, args) for tool in group for args in _arguments(tool, asked)]):
            return lookups

    keyed = [tool for tool in readers if lookup_field(tool)[1] in ("key", "category")]
    retries = []
    for tool, args, result in lookups:
        is_clear = any(not fact.quote for fact in _facts(turn, tool, args, result))
        if keyed and (tool.lists_keys or (tool in keyed and not is_clear)):
            reader = tool if tool in keyed else keyed[0]
            keys = closest_keys(asked, listed_keys(result.text, bare=tool.lists_keys))
            retries += [
                (reader, {lookup_field(reader)[0]: key}) for key in keys if key not in args.values()
            ]
    answered(retries)
    return lookups


def _arguments(tool: Tool, asked: Question) -> list[dict]:
    name, role = lookup_field(tool)
    if not name or (asked.about_everything and name not in tool.schema.get("required", ())):
        return [{}]
    if role == "query":
        by_word = re.search(r"(?i)word|contain|substring", f"{name} {tool.description}")
        keywords = " ".join(word for word in asked.words if not is_general(word))
        return [{name: keywords if by_word and keywords else asked.text}]
    if role == "category":
        field = tool.fields[name]
        found = category(" ".join(asked.words), field)
        return [
            {name: each} for each in ([found] if found else field.get("enum", [key_to_try(asked)]))
        ]
    return [{name: key_to_try(asked)}]
