"""Answer a question from what is in view, after looking in memory if a tool can do that."""

import re

from langchain_core.messages import ToolMessage

from course_utils.models.rules.arguments import category, lookup_field
from course_utils.models.rules.evidence import HEADING
from course_utils.models.rules.facts import FIRST_PERSON, may_be_a_name, recite
from course_utils.models.rules.listings import is_miss, listed_keys
from course_utils.models.rules.matching import SURE, best, closest_keys
from course_utils.models.rules.questions import Question, key_to_try
from course_utils.models.rules.toolbox import Tool
from course_utils.models.rules.turn import Turn
from course_utils.models.rules.words import is_general, is_someone, meanings, split
from course_utils.models.rules.writing import relay


def answer(turn: Turn, asked: Question) -> str:
    # Memory may be newer than the thread, so a question about the user always goes to the tools.
    in_view = not asked.personal and best(asked, turn.known())[1] >= SURE
    # A step that has called a tool must work through the same calls again.
    lookups = [] if in_view and not turn.made else _look_up(turn, asked)
    if lookups and "profile" in asked.text and not asked.personal:  # it may be someone else's
        return relay(lookups[0][2])
    facts, fresh = turn.known(), [fact for lookup in lookups for fact in turn.facts_in(*lookup)]
    found, points = best(asked, [fact for fact in facts if not fact.quote])
    hits = [fact for fact in fresh if fact.quote and not is_miss(fact.value)]
    quotes, fit = best(asked, hits or [fact for fact in facts if fact.quote])
    is_settled = points >= SURE and any(fact in fresh for fact in found)
    if not is_settled and (fit > points or fit >= SURE):  # memory may be newer than the thread
        found = found if points >= SURE else []
        found += [q for q in quotes if not any(q.value in fact.sentence for fact in found)]
    is_broad = not found and all(HEADING.search(word) for word in asked.words)
    if asked.about_everything or is_broad:
        found = [f for f in facts if (f.topic or FIRST_PERSON.search(f.sentence)) and not f.quote]
        found += [q for q in fresh if not any(q.value in fact.sentence for fact in found)]
        if not found:
            return "I don't know anything about you from what I can see."
    elif found and max(points, fit) < SURE:
        return f"This may be it: {recite(found)}"
    if found:
        prompts = " ".join(message.text for message in turn.messages if message.type == "system")
        stored = " ".join([prompts, *(fact.sentence for fact in fresh)])
        is_old = lookups and not any(fact.value in stored for fact in found)
        return recite(found) + " That is from earlier in this conversation." * bool(is_old)
    maybe = [fact.sentence for fact in facts if may_be_a_name(fact)]
    if maybe and key_to_try(asked) == "name":
        return f'I can\'t tell whether "{maybe[-1]}" gives a name. Say "My name is ...".'
    is_open = not (asked.names or any(map(is_someone, asked.words)))
    for tool, args, result in lookups:
        if result.status == "error":
            return f"I don't know. {relay(result)}"
        if fresh and not lookup_field(tool)[0] and {*split(tool.name)[1:]} & {*asked.words}:
            return relay(result)  # "Show my settings", and this is `get_settings`
        hits = turn.facts_in(tool, args, result) if lookup_field(tool)[1] == "query" else []
        hits = [hit for hit in hits if FIRST_PERSON.search(hit.sentence)]
        # A hit that shares words with the question was understood, and found not to answer it.
        if hits and is_open and not meanings(" ".join(asked.words)) & meanings(hits[0].sentence):
            closest = hits[0].quote or f'The closest memory is: "{hits[0].sentence}"'
            return f"I found no direct answer. {closest}"
    return "I don't know."


def _look_up(turn: Turn, asked: Question) -> list[tuple[Tool, dict, ToolMessage]]:
    """Try the likeliest readers, then the others, then the closest of the keys that they listed."""
    lookups: list[tuple[Tool, dict, ToolMessage]] = []

    def answered(plan: list[tuple[Tool, dict]]) -> bool:
        plan = [(tool, _whose(turn, tool, asked) | args) for tool, args in plan]
        lookups.extend((*step, result) for step, result in zip(plan, turn.run(plan), strict=False))
        found = [fact for lookup in lookups for fact in turn.facts_in(*lookup)]
        return best(asked, [fact for fact in found if not fact.quote])[1] >= SURE

    readers, about = turn.having("read"), " ".join(asked.words)
    ranks = [(t.suits(about), bool(lookup_field(t)[0]) != asked.about_everything) for t in readers]
    likeliest = [tool for tool, rank in zip(readers, ranks, strict=True) if rank == max(ranks)]
    for group in (likeliest, [tool for tool in readers if tool not in likeliest]):
        if answered([(tool, args) for tool in group for args in _arguments(tool, asked)]):
            return lookups

    keyed = [tool for tool in readers if lookup_field(tool)[1] in ("key", "category")]
    for tool, args, result in [*lookups]:
        bare = {name: str(key).removeprefix("favourite_") for name, key in args.items()}
        if bare != args and is_miss(result.text) and ":" not in result.text:
            answered([(tool, bare)])  # "Which seat do I prefer?" may be under "seat"
        told = turn.facts_in(tool, args, result)  # a list of keys looks like a value with a colon
        is_list = tool in keyed and all(fact.quote and ":" in fact.value for fact in told)
        if keyed and (tool.lists_keys or is_list):
            reader = tool if tool in keyed else keyed[0]
            keys = [k for k in listed_keys(result.text, tool.lists_keys) if k not in args.values()]
            # A key tells only so much of its value, so what no key answers needs them all.
            for some in (closest_keys(asked, keys), keys):
                if answered([(reader, {lookup_field(reader)[0]: key}) for key in some]):
                    return lookups
    return lookups


def _whose(turn: Turn, tool: Tool, asked: Question) -> dict:
    """For a tool that asks whose memory to read: the one named, or else the id in the prompt."""
    ids = [fact.value for fact in turn.known() if fact.key == "id" and not fact.quote]
    named = ids if asked.personal else asked.words
    return {name: named[-1] for name in tool.fields if name.startswith("user") and named}


def _arguments(tool: Tool, asked: Question) -> list[dict]:
    name, role = lookup_field(tool)
    if not name or (asked.about_everything and name not in tool.schema.get("required", ())):
        return [{}]
    if role == "query":
        by_word = re.search(r"(?i)word|contain|substring", f"{name} {tool.description}")
        keywords = " ".join(word for word in asked.words if not is_general(word))
        return [{name: keywords if by_word and keywords else asked.text}]
    if role == "category":
        found = category(" ".join(asked.words), field := tool.fields[name])
        options = [found] if found else field.get("enum", [key_to_try(asked)])
        return [{name: option} for option in options]
    return [{name: key_to_try(asked)}]
