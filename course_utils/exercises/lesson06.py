"""Checks and hints for lesson 06: the analyst project."""

from course_utils.checking.spec import Check
from course_utils.exercises import lesson06_agent as agent
from course_utils.exercises import lesson06_finding as finding
from course_utils.exercises import lesson06_middleware as middleware
from course_utils.exercises import lesson06_notes as notes
from course_utils.exercises.lesson06_catch_up import own_work

CHECKS = {
    "topic-key": Check(
        own_work(finding.topic_key),
        hints=(
            "Is it easier to list everything that should go, or to pick out what should stay?",
            "Put the topic in lower case, turn every character that is not part of a word into a "
            "space, and join what `split` finds. The first letter of `unicodedata.category(c)` "
            "says whether `c` is a letter, a mark or a number.",
            "The shape:\n\n    def in_word(c):\n"
            "        return unicodedata.category(c)[0] in ...\n\n"
            '    spaced = "".join(c if ... else " " for c in topic.lower())\n'
            '    return "-".join(...)',
        ),
    ),
    "find-note": Check(
        own_work(finding.find_note),
        hints=(
            "Which two fields of a note say who it is about?",
            "Drop the score. Ask `search` for five candidates, and test each one's topic and "
            "aliases with `mentions(query, name)`. Give up only after the last candidate.",
            "The shape:\n\n    for hit in store.search(namespace, query=query, limit=...):\n"
            "        names = [..., *...]\n        if any(... for name in names):\n"
            "            return hit.value",
        ),
    ),
    "note-tools": Check(
        own_work(notes.note_tools),
        hints=(
            "Which of the six fields come from the model, and which does your code add?",
            "Build a dictionary like `KORVANE` and `put` it under `topic_key(topic)`. `aliases` "
            "may be `None`. `find_note` takes the store and the user id, both found in `runtime`.",
            "The shape:\n\n    # save_note\n    aliases = aliases or []\n"
            '    note = {"topic": topic, ..., "text": " ".join([topic, *aliases, summary])}\n'
            "    runtime.store.put(..., ..., note)\n    return ...\n"
            "    # recall_note\n    note = find_note(..., ..., topic)\n"
            "    return ... if note else ...",
        ),
    ),
    "make-analyst": Check(
        own_work(agent.make_analyst),
        hints=(
            "Which argument of `create_agent` does each of your five arguments go to?",
            "It is one call to `create_agent`. `tools` is a single flat list. Besides your five "
            "arguments it needs `system_prompt` and `context_schema`.",
            "The shape:\n\n    return create_agent(\n        model,\n"
            '        tools=[*research_tools, ..., ...],\n        system_prompt="...",\n'
            "        middleware=..., context_schema=..., checkpointer=..., store=...,\n    )",
        ),
    ),
    "memory-first": Check(
        own_work(middleware.memory_first),
        hints=(
            "`no_budget` answers some calls itself. Which should yours answer, and with what?",
            'The query is in `request.tool_call["args"]`, unless the model misnamed it. The store '
            "and the user id are in `request.runtime`. Every path that has no note ends in "
            "`await handler(request)`.",
            'The shape:\n\n    call = request.tool_call\n    query = call["args"].get(...)\n'
            '    if call["name"] == ... and isinstance(query, str):\n'
            "        note = find_note(request.runtime.store, ..., ...)\n        if note:\n"
            "            return ToolMessage(..., tool_call_id=...)\n    return await ...",
        ),
    ),
    "cite-sources": Check(
        own_work(middleware.cite_sources),
        hints=(
            "A read leaves two messages in the thread. Which one names the document, which one "
            "says whether it worked, and what links them?",
            "Collect the `tool_call_id` of each successful tool message. Then collect the "
            "`document_id` of each `read_document` call whose id is among them. Filter the "
            "sources by those, and hand `handler` an overridden request.",
            'The shape, for a `save_note` call:\n\n    messages = request.state["messages"]\n'
            '    worked = {m.tool_call_id for m in messages if m.type == "tool" and ...}\n'
            '    calls = [c for m in messages if m.type == "ai" for c in m.tool_calls]\n'
            "    read = [... for c in calls if ... and ...]\n    sources = [...]\n"
            "    if not sources:\n        return ToolMessage(...)\n"
            '    vetted = call | {"args": call["args"] | {"sources": sources}}\n'
            "    return await handler(request.override(...))",
        ),
    ),
}
