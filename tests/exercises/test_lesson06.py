from drivers.attempts import edit
from tests.support.proofs import Proof, prove

NOTES = '("users", runtime.context.user_id, "notes")'
IN_WORD = 'unicodedata.category(c)[0] in "LMN"'
BY_KEY = "store.get(namespace, topic_key(query))"
NAMED = "any(mentions(query, name) for name in names)"
SAVED = 'f"Saved a note on {topic}."'
FINDING = "find_note(runtime.store, runtime.context.user_id, topic)"
IS_SEARCH = 'call["name"] == "search_documents"'

TestProofs = prove(
    "06",
    {
        "topic-key": Proof(
            right=[
                """
                def topic_key(topic):
                    def in_word(c):
                        return c.isalnum() or unicodedata.category(c).startswith("M")

                    spaced = "".join(c if in_word(c) else " " for c in topic.lower())
                    return "-".join(spaced.split())
                """,
                """
                from itertools import groupby

                def topic_key(topic):
                    text = unicodedata.normalize("NFC", topic).lower()
                    runs = groupby(text, lambda c: unicodedata.category(c)[0] not in "PSZC")
                    return "-".join("".join(run) for is_word, run in runs if is_word)
                """,
            ],
            wrong={
                'got "korvane-robotics"': 'def topic_key(topic): return "korvane-robotics"',
                "got None.": edit("return ", ""),
                'got "tarnwick-shipping-of".': edit(".split()", ".split()[:3]"),
                "Letter case": edit(".casefold()", ""),
                "Extra spaces": 'def topic_key(topic): return topic.lower().replace(" ", "-")',
                "drop the punctuation": 'def topic_key(t): return "-".join(t.lower().split())',
                "between words separates": edit('else " "', 'else " " * c.isspace()'),
                "Digits belong": edit('"LMN"', '"LM"'),
                "between a and z": edit(IN_WORD, f"c.isascii() and {IN_WORD}"),
                "stay as they are": edit("topic.casefold()", 'topic.lower().replace("é", "e")'),
                "Any other sign": edit('"LMN"', '"LMNS"'),
                "The underscore": edit(IN_WORD, f'c == "_" or {IN_WORD}'),
                'Hindi, and both got the key "द-ल"': r"""
                    def topic_key(topic):
                        return "-".join(re.findall(r"[^\W_]+", topic.casefold()))
                    """,
                'Hindi, and both got the key "दल"': edit(
                    "topic.casefold()]", 'topic.casefold() if unicodedata.category(c)[0] != "M"]'
                ),
                "in Thai": edit(IN_WORD, 'c.isalnum() or unicodedata.category(c) == "Mc"'),
                "in Tamil": edit(IN_WORD, 'c.isalnum() or "ऀ" <= c <= "ॿ" or "ก" <= c <= "๛"'),
                "in every script": edit(IN_WORD, 'c.isalnum() or "ऀ" <= c <= "๛"'),
            },
        ),
        "find-note": Proof(
            right=[
                """
                def find_note(store, user_id, query):
                    notes = ("users", user_id, "notes")
                    exact = store.get(notes, topic_key(query))
                    named = (
                        hit.value for hit in store.search(notes, query=query)[:5]
                        for name in hit.value["aliases"] + [hit.value["topic"]]
                        if mentions(query, name)
                    )
                    return exact.value if exact else next(named, None)
                """,
                edit("def ", "async def ", "store.get", "await store.aget"),
            ],
            wrong={
                "did not try the key": "def find_note(store, user_id, query): return None",
                "the key is its key. Your code did not try": edit(BY_KEY, "None"),
                "item's `.value`": edit("return hit.value", "return hit"),
                "fields changed": edit("return hit.value", 'return hit.value | {"score": 1}'),
                "with a similar name": edit(NAMED, "True"),
                "mentions that note's topic": edit("(query, name)", "(name, query)"),
                "hold the whole name": edit(NAMED, f"{NAMED} or mentions(names[0], query)"),
                "second of two aliases": edit('["aliases"]]', '["aliases"][:1]]'),
                "first of her": edit('["aliases"]]', '["aliases"][1:]]'),
                "fifth most similar. Your search had a limit of 4": edit("limit=5", "limit=4"),
                "tested. Your search had a limit of 10": edit(", limit=5", ""),
                "however low the score": edit("if any(", "if hit.score > 0.3 and any("),
                "had no `query=`": edit("query=query, limit=5", "limit=5"),
                "the more similar": edit("limit=5)", "limit=5)[::-1]"),
                "whole words": edit("mentions(query, name)", "name.lower() in query.lower()"),
                "looked in ('users',)": edit("search(namespace", 'search(("users",)'),
                "looked in ('users', 'noor')": edit("search(namespace", "search(namespace[:2]"),
                "with that key. Your code looked in ('users', 'kofi', 'notes')": edit(
                    "get(namespace", 'get(("users", "kofi", "notes")'
                ),
            },
        ),
        "note-tools": Proof(
            right=[
                edit(
                    "runtime.context.today.isoformat()",
                    "str(runtime.context.today)",
                    """f"{', '.join([topic, *aliases])}. {summary}\"""",
                    'f"{summary} {topic} {aliases}".lower()',
                ),
                edit(SAVED, '"ok"', "describe(note)", '"Found. " + describe(note)'),
                edit(
                    "@tool\ndef recall",
                    "def describe(n): return str([*n.values()])\n@tool\ndef recall",
                ),
            ],
            wrong={
                'it has "nothing"': edit(
                    "@tool\ndef save_note",
                    "SAVED = {}\n@tool\ndef save_note",
                    f"runtime.store.put({NOTES}, topic_key(topic), note)",
                    "SAVED[topic] = note",
                ),
                "'Oddny  Cider!')": edit("topic_key(topic), note", "topic, note"),
                "('users', 'ana', 'notes')": edit(NOTES, '("users", "ana", "notes")'),
                "(('users', 'kofi'), ": edit(NOTES, '("users", runtime.context.user_id)'),
                "'bramble-press')": edit(
                    "    runtime.store.put",
                    "    for name in [topic, *aliases]: runtime.store.put",
                    "topic_key(topic), note",
                    "topic_key(name), note",
                ),
                "the context's `today`": edit("runtime.context.today", "TODAY"),
                "an empty one": edit("aliases = aliases or []", "", "*aliases", "*(aliases or [])"),
                "got ['Bramble Press', 'OCL']": edit("aliases or []", "sorted(aliases or [])"),
                'in its "topic"': edit('"topic": topic', '"topic": topic_key(topic)'),
                'in its "summary"': edit('"summary": summary', '"summary": summary[:200]'),
                'in its "sources"': edit('"sources": sources', '"sources": sources[:1]'),
                "the index embeds": edit("[topic, *aliases]", "[topic]"),
                "also has ['user']": edit('"topic": topic', '"user": "me", "topic": topic'),
                "left out of the index": edit("(topic), note)", "(topic), note, index=False)"),
                'told "null". Confirm': edit(SAVED, "None"),
                'told "true". Confirm': edit(SAVED, "True"),
                'words it, got "Presses pears too."': edit("describe(note)", 'note["summary"]'),
                'words it, got "{': edit("describe(note)", "note"),
                "It is an alias": edit(
                    FINDING, f'getattr(runtime.store.get({NOTES}, topic_key(topic)), "value", None)'
                ),
                "each have a note": edit("runtime.context.user_id, topic", '"kofi", topic'),
                "Kofi has a note on it. The reply gives away": edit(
                    "describe(note)",
                    f"str([describe(i.value) for i in runtime.store.search({NOTES})])",
                ),
                "Only Kofi has a note on it. The reply": edit(
                    FINDING, f'{FINDING} or find_note(runtime.store, "kofi", topic)'
                ),
                "in a sentence": edit('f"No note on {topic} was found."', "None"),
            },
        ),
        "make-analyst": Proof(
            right=[
                """
                def make_analyst(model, tools, store, checkpointer, middleware=()):
                    return create_agent(
                        model, [recall_note, save_note] + tools, context_schema=Context,
                        system_prompt="recall_note first, save_note last.",
                        store=store, checkpointer=checkpointer, middleware=list(middleware),
                    )
                """,
                edit("middleware=middleware", "middleware=[*middleware] if middleware else []"),
            ],
            wrong={
                "would not reach it": edit("store=store", "store=InMemoryStore()"),
                "a follow-up question": edit("checkpointer=checkpointer,", ""),
                "is `None`, and should be": edit("context_schema=Context,", ""),
                "is `dict`, and should be": edit("context_schema=Context", "context_schema=dict"),
                "never called": edit(
                    "        model,", '        ScriptedChatModel(replies=["Hi"]),'
                ),
                "lacks ['open_report', 'search_archive']": edit("*research_tools, ", ""),
                "lacks ['open_report']": edit("*research_tools", "research_tools[0]"),
                "lacks ['recall_note']": edit(", recall_note]", "]"),
                "before any research": edit("Call recall_note. ", ""),
                "`save_note` afterwards": edit("Call save_note", "Save"),
                "neither ran": edit("middleware=middleware,", ""),
                "['first'] ran": edit("middleware=middleware", "middleware=middleware[:1]"),
                "['second', 'first'] ran": edit("=middleware", "=middleware[::-1]"),
                "I passed in no middleware": edit(
                    "=middleware", "=[middleware[0], *middleware[1:]]"
                ),
                "Build a new list": edit(
                    "    return create",
                    "    research_tools += [save_note, recall_note]\n    return create",
                    "[*research_tools, save_note, recall_note]",
                    "research_tools",
                ),
            },
        ),
        "memory-first": Proof(
            right=[
                """
                from langchain.agents.middleware import AgentMiddleware

                class MemoryFirst(AgentMiddleware):
                    async def awrap_tool_call(self, request, handler):
                        call, rt = request.tool_call, request.runtime
                        if call["name"] != "search_documents" or "query" not in call["args"]:
                            return await handler(request)
                        note = find_note(rt.store, rt.context.user_id, call["args"]["query"])
                        if note is None:
                            return await handler(request)
                        return ToolMessage("Known. " + describe(note), tool_call_id=call["id"])

                memory_first = MemoryFirst()
                """,
                edit('.get("query")', '.get("query", "")', " and isinstance(query, str)", ""),
            ],
            wrong={
                "`handler` was called as well": edit(
                    "    if call[", "    await handler(request)\n    if call["
                ),
                "which mei has a note": edit("runtime.context.user_id", '"kofi"'),
                "an alias in kofi's note": edit(
                    "find_note(runtime.store, runtime.context.user_id, query)",
                    f'getattr(runtime.store.get({NOTES}, topic_key(query)), "value", None)',
                ),
                'got "I know."': edit("describe(note)", '"I know."'),
                "got \"{'topic'": edit("describe(note)", "str(note)"),
                "Leave `status` out": edit('name=call["name"]', 'status="error"'),
                "`tool_call_id`": edit('call["id"]', '"1"'),
                "Every path": edit(
                    'ToolMessage(describe(note), tool_call_id=call["id"], name=call["name"])',
                    "describe(note)",
                ),
                'counted 0, and got "No note."': edit(
                    "await handler(request)", 'ToolMessage("No note.", tool_call_id=call["id"])'
                ),
                "only kofi has that note": edit(
                    "query)\n", 'query) or find_note(runtime.store, "kofi", query)\n'
                ),
                "called `search_diary`": edit(IS_SEARCH, '"search" in call["name"]'),
                "count of 1, and counted 2": edit(
                    "    return await",
                    f"    if not {IS_SEARCH}: await handler(request)\n    return await",
                ),
                "misnamed the argument": edit(
                    '.get("query")', f'["query"] if {IS_SEARCH} else None'
                ),
                "the tool's own error": edit(
                    "    if call[",
                    f"    if {IS_SEARCH} and not query:\n"
                    '        return ToolMessage("Nothing.", tool_call_id=call["id"])\n    if call[',
                ),
                "`async def`": edit("async def", "def", "await ", ""),
                "Is `await` before": edit("await ", ""),
                "is not middleware": edit("@wrap_tool_call\n", ""),
                "the notebook's own store": edit("runtime.store", "store"),
            },
        ),
        "cite-sources": Proof(
            right=[
                """
                @wrap_tool_call
                async def cite_sources(request, handler):
                    call = request.tool_call
                    if call["name"] == "save_note":
                        asked, read = {}, set()
                        for message in request.state["messages"]:
                            for each in getattr(message, "tool_calls", []):
                                if each["name"] == "read_document":
                                    asked[each["id"]] = each["args"]["document_id"]
                            if isinstance(message, ToolMessage) and message.status != "error":
                                read.add(asked.get(message.tool_call_id))
                        kept = list(read & set(call["args"]["sources"]))
                        if not kept:
                            return ToolMessage("Read something first.", tool_call_id=call["id"])
                        arguments = {**call["args"], "sources": kept}
                        request = request.override(tool_call={**call, "args": arguments})
                    return await handler(request)
                """,
                edit(" or not isinstance(cited, list)", "", "in cited if", "in cited or [] if"),
            ],
            wrong={
                "go through untouched": edit('call["name"] != "save_note" or ', ""),
                "two documents at once": edit("in m.tool_calls", "in m.tool_calls[:1]"),
                "one after the other": edit('state["messages"]', 'state["messages"][-4:]'),
                "and got none": edit("if not sources:", "if True:"),
                "previous turn": edit("request.override(tool_call=vetted)", "request"),
                "failed to read gone.md": edit(' and m.status == "success"', ""),
                "only printed": edit('call["name"] == "read_document"', "True"),
                "the profile twice": edit(
                    "in cited if source in read", "in read if source in cited"
                ),
                "cited ['profile.md'": edit("source in read", "source in str(read)"),
                "topic: Field required": edit('call["args"] | {"sources"', '{"sources"'),
                "['aliases'] changed": edit(
                    '{"sources": sources}', '{"sources": sources, "aliases": []}'
                ),
                "read two documents, then": edit('{"sources": sources}', '{"sources": read}'),
                "got one with []": edit("if not sources:", "if not read:"),
                "an empty message": edit("ToolMessage(refusal", 'ToolMessage(""'),
                'model was told "Saved."': edit(
                    "    return await handler(request.override(tool_call=vetted))",
                    "    await handler(request.override(tool_call=vetted))\n"
                    '    return ToolMessage("Saved.", tool_call_id=call["id"])',
                ),
            },
        ),
    },
)
