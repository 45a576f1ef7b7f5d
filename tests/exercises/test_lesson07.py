from drivers.attempts import edit
from tests.support.proofs import Proof, prove

KEY = "hashlib.sha256(fact.encode()).hexdigest()[:16]"
COUNT = 'len(store.search(("users", user_id, "memories"){}))'
LEARN = "            learn(message.text)\n"
RECORD = '            graph.store.put(done, message.id, {"thread": thread_id})'
PINS = 'runtime.store.search(namespace, filter={"pinned": True})'
ALL = "runtime.store.search(namespace, limit={})"
DONE = "graph.store.get(done, message.id) is None"
COUNTING_JOB = """
def learn_from_thread(graph, user_id, thread_id, learn):
    config = {"configurable": {"thread_id": thread_id}}
    said = [m.content for m in graph.get_state(config).values["messages"] if m.type == "human"]
    mark = graph.store.get(("users", user_id), thread_id)
    for position in range(mark.value["count"] if mark else 0, len(said)):
        learn(said[position])
        graph.store.put(("users", user_id), thread_id, {"count": position + 1})
"""
BY_SEARCH = """
import uuid

def save_facts(store, user_id, facts):
    mine = ("users", user_id, "memories")
    for fact in facts:
        if not store.search(mine, filter={"text": fact}):
            store.put(mine, uuid.uuid4().hex, {"text": fact})
"""

TestProofs = prove(
    "07",
    {
        "pinned-memories": Proof(
            right=[
                """
                def make_graph(answer, store, checkpointer):
                    def load(state, config, store):
                        mine = ("users", config["configurable"]["user_id"], "memories")
                        said = state["messages"][-1].content
                        ranked = store.search(mine, query=said, limit=1_000_000)
                        keep = ranked[:3] + [hit for hit in ranked if hit.value.get("pinned")]
                        return {"memories": sorted({hit.value["text"] for hit in keep})}

                    builder = StateGraph(State).add_sequence([load, answer])
                    return builder.set_entry_point("load").compile(checkpointer, store=store)
                """,
                edit(
                    '{"pinned": True})',
                    '{"pinned": True}, limit=10)',
                    "pinned + closest",
                    "closest + pinned",
                ),
            ],
            wrong={
                "lacks the store": edit(", store=store)", ")"),
                "lacks the checkpointer": edit("checkpointer=checkpointer, ", ""),
                "ran 0 times": edit('    builder.add_edge("retrieve", "answer")\n', ""),
                "ran 2 times": edit(
                    "    return builder",
                    '    builder.add_edge(START, "answer")\n    return builder',
                ),
                "did not wait for your node": edit('("retrieve", "answer")', '(START, "answer")'),
                "has no such field": edit("StateGraph(State", "StateGraph(MessagesState"),
                "`memories` was None": edit('{"memories":', '{"memory":'),
                "not arrive: ['Is colour-blind']": edit("runtime.context.user_id", '"kofi"'),
                "pinned memories did not arrive: ['Takes insulin'": edit(
                    "pinned + closest", "closest"
                ),
                "not arrive: ['Must avoid drug E']": edit("True})", "True}, limit=9)"),
                "pinned memories did not arrive: ['Uses a wheelchair'": edit(
                    PINS, f'[h for h in {ALL.format(1000)} if h.value.get("pinned")]'
                ),
                "arrived: ['Had a cold']": edit(
                    PINS, f'[h for h in {ALL.format(9999)} if "pinned" in h.value]'
                ),
                'said "garden". Of the three': edit('["messages"][-1]', '["messages"][0]'),
                'said "cello". Of the three': edit("limit=3", "limit=2"),
                'said "cello". These are not': edit("limit=3", "limit=4"),
                'said "insulin". These are not': edit(
                    "limit=3", 'limit=3, filter={"pinned": {"$ne": True}}'
                ),
                "twice or more: ['Is colour-blind']": edit("list(dict.fromkeys(", "list(list("),
                "twice or more: ['Takes insulin']": edit(
                    "list(dict.fromkeys(",
                    "list(list(",
                    "pinned + closest",
                    "{each.key: each for each in pinned + closest}.values()",
                ),
                "A note, not a memory": edit(', "memories")', ")"),
                "`compile`?": edit(".compile(checkpointer=checkpointer, store=store)", ""),
            },
        ),
        "lasting-fact-keys": Proof(
            right=[
                edit(KEY, "fact"),
                edit(KEY, "str(uuid.uuid5(uuid.NAMESPACE_OID, fact))", "hashlib", "uuid"),
                BY_SEARCH,
            ],
            wrong={
                'Now "Collects maps" is stored twice': edit(
                    KEY, "str(uuid.uuid4())", "hashlib", "uuid"
                ),
                "in July": edit(KEY, "fact[:40]"),
                "喜欢喝茶": edit(
                    KEY, '"-".join(re.findall("[a-z0-9]+", fact.lower()))', "hashlib", "re"
                ),
                "in a variable, `KEYS`": edit(
                    KEY, "KEYS.setdefault(fact, str(uuid.uuid4()))", "hashlib", "uuid\nKEYS = {}"
                ),
                "held 11 of kofi's": edit(KEY, f"str({COUNT.format('')})"),
                "deleted an older fact": edit(KEY, f"str({COUNT.format(', limit=999')})"),
                'erased "Has been to the top of hill 0"': edit(KEY, "fact[:20]"),
                "every process": edit(KEY, 'f"fact-{hash(fact)}"'),
                "Kofi had said the same": edit('("users", user_id,', '("users", "kofi",'),
                "Expected {'text': 'Keeps bees'}": edit(KEY, '"fact"'),
                "in ('users', 'kofi').": edit(', "memories")', ")"),
                "Has read book": edit("[:16]", "[:3]"),
                'Now "Rides a tandem" is stored twice': edit(KEY, 'f"{facts.index(fact)}-{fact}"'),
                'erased "Prefers tea to coffee"': edit(KEY, '" ".join(sorted(fact.split()))'),
                "saved this fact before, and deleted it": edit(
                    "        store.put(",
                    '        if store.get(("seen", user_id), key):\n            continue\n'
                    '        store.put(("seen", user_id), key, {})\n        store.put(',
                ),
                'Now "Has read book': BY_SEARCH.replace(
                    'not store.search(mine, filter={"text": fact})',
                    'fact not in [item.value["text"] for item in store.search(mine, limit=100)]',
                ),
            },
        ),
        "no-default-user": Proof(
            right=[
                """
                def user_of(config):
                    match config.get("configurable"):
                        case {"user_id": str(name)} if name.strip():
                            return name
                    raise ValueError("Who is this?")
                """,
                edit("if not user_id", 'if user_id in (None, "")'),
            ],
            wrong={
                "`KeyError`": edit('.get("user_id")', '["user_id"]'),
                'got "thread-7"': edit(
                    '.get("user_id")', '.get("user_id", config["configurable"]["thread_id"])'
                ),
                "'user_id': ''": edit("if not user_id", "if user_id is None"),
                "Use `raise`": edit("raise ValueError", "return ValueError"),
                'got "kofi"': edit("return user_id", 'return "kofi"'),
                'got "mei-07"': edit("return user_id", "return user_id.lower()"),
                "'user_id': None": edit(
                    '.get("user_id")', '.get("user_id", "")', "not user_id", 'user_id == ""'
                ),
                "RuntimeError": edit("ValueError", "RuntimeError"),
            },
        ),
        "save-after-the-turn": Proof(
            right=[
                COUNTING_JOB,
                edit('"learned")', '"jobs", thread_id)', "message.text", "message.content"),
            ],
            wrong={
                "A Leo, then.": edit('message.type == "human" and ', ""),
                "'Be brief.', 'Sunny.'": edit('== "human"', '!= "ai"'),
                "got ['I keep bees.', 'I row.']": edit(
                    '("messages", [])', '("messages", [])[::-1]'
                ),
                "no new message": edit(f" and {DONE}", ""),
                "same words again": edit("message.id", "message.text"),
                "began a second thread": COUNTING_JOB.replace("), thread_id", '), "count"'),
                "122 messages": edit(
                    DONE, "message.id not in [i.key for i in graph.store.search(done, limit=100)]"
                ),
                "got ['I dive.']": edit(LEARN, "", RECORD, f"{RECORD}\n{LEARN}"),
                "three messages. The job learned": COUNTING_JOB.replace(
                    "        graph.store.put", "    graph.store.put"
                ).replace("position + 1", "len(said)"),
                "every process": edit("message.id", "str(hash(message.id))"),
                "hid the error": edit(
                    LEARN,
                    f"            try:\n    {LEARN}            except Exception:\n"
                    "                return\n",
                ),
                "wrote to ('learned',)": edit('("users", user_id, "learned")', '("learned",)'),
                "'kofi', 'memories'": edit('"learned"', '"memories"'),
                "two messages. The job learned": edit(
                    "def learn_from_thread",
                    "DONE = set()\ndef learn_from_thread",
                    DONE,
                    "message.id not in DONE",
                    RECORD,
                    "            DONE.add(message.id)",
                ),
            },
        ),
    },
)
