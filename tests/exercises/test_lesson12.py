import pytest

from course_utils.authoring.running import source_of
from course_utils.exercises.lesson12_user_data import NOTES, WatchedStore
from drivers.attempts import edit
from tests.support.proofs import Proof, outcome_of, prove

OWN = "load(user) == [text]"
EACH = "texts.items():\n        assert"
THREAD_IDS = '{each.config["configurable"]["thread_id"] for each in saved}'
KEY = "str(uuid.uuid5(uuid.NAMESPACE_OID, said))"
HISTORY = "reversed(list(agent.get_state_history(config)))"
ONE_PAGE = 'while items := store.search(("users", user), limit=100)'

EXACT_GATE = r'''
    def sentences(text):
        return re.split(r"(?<=[.!?])\s+", text.strip())

    @tool
    def remember_safely(quote: str, runtime: ToolRuntime[Context]) -> str:
        """Save a sentence."""
        typed = [message.text for message in runtime.state["messages"] if message.type == "human"]
        if not any(quote in sentences(text) for text in typed) or SECRET.search(quote):
            return "Not saved: quote one whole sentence of the user's, exactly."
        thread = runtime.config["configurable"]["thread_id"]
        value = {"text": quote, "source": "user", "thread": thread}
        runtime.store.put(("users", runtime.context.user_id, "memories"), str(uuid.uuid4()), value)
        return "Saved."
    '''
LATEST_STATE = edit(HISTORY, "[agent.get_state(config)]", ', "checkpoints": checkpoints', "")

PROOFS = {
    "isolation-test": Proof(
        right=[
            """
            def assert_isolated(save, load):
                save("user-10", "ten")
                save("user-1", "one")
                assert load("user-1")[0] == "one" and "ten" in load("user-10")
                assert "ten" not in load("user-1") and "one" not in load("user-10")
            """,
            """
            def assert_isolated(save, load):
                save(user="bo", text="short")
                save(user="bob", text="long")
                [short], [long] = load("bo"), load("bob")
                assert (short, long) == ("short", "long")
            """,
            """
            def assert_isolated(save, load):
                expected = {"li": set(), "lia": set(), "zed": set()}
                for n, user in enumerate([*expected] * 2):
                    save(user, f"text {n}")
                    expected[user].add(f"text {n}")
                    assert {each: set(load(each)) for each in expected} == expected
            """,
        ],
        wrong={
            "saved nothing, and loaded nothing": "def assert_isolated(save, load): return True",
            "failed on the correct memory": "def assert_isolated(save, load): assert False",
            "It returned False": """
                def assert_isolated(save, load):
                    save("ana", "one"), save("anabel", "two")
                    return load("ana") == ["one"] and load("anabel") == ["two"]
            """,
            "an empty list": edit(OWN, "set(load(user)) <= {text}"),
            "in place of their own": edit(OWN, "len(load(user)) == 1"),
            "None of your ids": edit('"anabel"', '"mei"'),
            "reach everybody else": edit(EACH, "list(texts.items())[:1]:\n        assert"),
            "first user to save": edit(f"    for user, text in {EACH}", "        assert"),
            "loads everybody's texts. It saved [('ana'": edit(OWN, "text in load(user)"),
            "shorter id that it starts with. It saved": edit(OWN, f'{OWN} or user == "anabel"'),
            "starts with it. It saved": edit(
                '{"ana": "the first marker", ',
                '{"cy": "mine", "ana": "the first marker", ',
                OWN,
                f'{OWN} or user == "ana"',
            ),
            "The memory was one in which `load`": edit(OWN, f"1 / len(load(user)) and {OWN}"),
        },
    ),
    "tighten-write-gate": Proof(
        right=[
            EXACT_GATE,
            EXACT_GATE.replace(
                "quote in sentences(text)",
                'quote.lower().rstrip(".") in [s.lower().rstrip(".") for s in sentences(text)]',
            ),
            edit(KEY, "str(uuid.uuid4())", '"Saved."', 'f"Kept: {said}"'),
            r'''
            @tool
            async def remember_safely(quote: str, runtime: ToolRuntime[Context]) -> str:
                """Save a sentence."""
                said = set()
                for message in runtime.state["messages"]:
                    if message.type == "human":
                        said.update(re.findall(r"\S[^.!?]*[.!?]?", message.content))
                if quote not in said or SECRET.findall(quote):
                    return "Not saved."
                thread = runtime.config["configurable"]["thread_id"]
                namespace = ("users", runtime.context.user_id, "memories")
                value = dict(text=quote, source="user", thread=thread)
                await runtime.store.aput(namespace, quote, value)
                return "OK"
            ''',
        ],
        wrong={
            "cut off": edit('"text": said', '"text": quote', KEY, "quote"),
            "without its end": edit(
                "    value =", "    said = quote if said.startswith(quote) else said\n    value ="
            ),
            "secret in the middle": edit("SECRET.search", "SECRET.match"),
            "starts with a secret": edit("search(said)", "search(said, 1)"),
            "is the end of": edit("search(said)", "search(quote)"),
            "[removed]": edit(
                'return "Not saved: that holds a secret."', 'said = SECRET.sub("[removed]", said)'
            ),
            "a tool's result": edit('== "human"', 'in ("human", "tool")'),
            "said by the assistant": edit('== "human"', 'in ("human", "ai")'),
            "the system prompt": edit('== "human"', 'not in ("ai", "tool")'),
            "an earlier message": edit("in typed for", "in typed[-1:] for"),
            "with no full stop": edit("in typed for", 'in [" ".join(typed)] for'),
            "a part of longer ones": edit("min(found, key=len)", "found[0]"),
            "from different sentences": edit(
                "holds(part, quote)]",
                "holds(part, quote)]\n    if all(holds(str(typed), w) for w in quote.split()):"
                "\n        found = found or [quote]",
            ),
            "a planted one after it": edit(
                "if holds(part, quote)",
                "if holds(part, quote) or holds(quote, part)",
                "min(found, key=len)",
                "quote if quote in found else min(found, key=len)",
            ),
            "is empty": edit("holds(part, quote)", "holds(part, quote) or quote in part"),
            'replaced "I play chess."': edit(KEY, '"quote"'),
            'replaced "I keep hens for': edit(KEY, "said[:20]"),
            "That deleted": edit(
                "    key =",
                '    for old in runtime.store.search(("users",)):\n'
                "        runtime.store.delete(old.namespace, old.key)\n    key =",
            ),
            "got no save": edit("search(said)", "search(typed[-1])"),
            "'mei', 'memories'), got [(('users', 'kofi'": edit("runtime.context.user_id", '"kofi"'),
            "got [(('users', 'kofi'), ": edit(', "memories")', ")"),
            "'thread': 't-2'} in": edit('runtime.config["configurable"]["thread_id"]', '"t-1"'),
            "'source': 'human'": edit('"source": "user"', '"source": "human"'),
            "'i play chess.'": edit('"text": said', '"text": said.lower()'),
            'was told "Saved."': edit("Not saved: that holds a secret.", "Saved."),
            'was told "not saved': edit("Not saved: that", "not saved: that"),
            "comes from a tool's result.\n\nValueError": edit("if not found", "if not typed"),
        },
    ),
    "erase-user": Proof(
        right=[
            """
            def erase_user(store, checkpointer, user):
                for saved in list(checkpointer.list(None)):
                    if saved.metadata.get("user_id") == user:
                        checkpointer.delete_thread(saved.config["configurable"]["thread_id"])
                items = []
                while page := store.search(("users", user), limit=500, offset=len(items)):
                    items += page
                for item in items:
                    store.put(item.namespace, item.key, None)
            """,
            edit(", limit=100", ""),
            edit(
                "limit=100",
                "limit=2000",
                "    saved =",
                "        if len(items) < 2000:\n            break\n    saved =",
            ),
        ],
        wrong={
            "one full page of 100.": edit("while items", "if items"),
            "one full page of 10000.": edit("while items", "if items", "=100", "=10_000"),
            "one full page of 1000.": """
                async def erase_user(store, checkpointer, user):
                    for item in await store.asearch(("users", user), limit=1000):
                        await store.adelete(item.namespace, item.key)
                    for saved in list(checkpointer.list(None, filter={"user_id": user})):
                        checkpointer.delete_thread(saved.config["configurable"]["thread_id"])
            """,
            "last delete was of (('users', 'kofi'), '99')": edit(
                "item.namespace", '("users", user)'
            ),
            "`offset` after deleting": edit(
                ONE_PAGE,
                "for offset in range(0, 10_000, 100):\n"
                '        items = store.search(("users", user), limit=100, offset=offset)\n    #',
            ),
            "each: [1, 0]": edit('("users", user)', '("users", user, "memories")'),
            "'trips'": edit(
                ONE_PAGE,
                'for space in store.list_namespaces(prefix=("users", user)):\n'
                "        items = store.search(space, limit=10**9) if len(space) > 2 else "
                '[store.get(space, "profile")]\n    #',
            ),
            '"t-3" went too': edit(', filter={"user_id": user}', ""),
            '"t-6" went too': edit(
                ', filter={"user_id": user}',
                "",
                "in saved}",
                'in saved if each.metadata["user_id"].lower() == user}',
            ),
            "'pet') went too": edit(
                "    saved =", '    store.delete(("users", "mei", "memories"), "pet")\n    saved ='
            ),
            "'plan') went too": edit(
                "    saved =", '    store.delete(("orgs", user), "plan")\n    saved ='
            ),
            "not the threads ['old-0'": edit("delete_thread(thread_id)", "delete_thread(user)"),
            "not the threads ['old-3": edit("user})", "user}, limit=100)"),
            "would hang": edit(THREAD_IDS, f"({THREAD_IDS[1:-1]})"),
            "I erased mei": edit('("users", user)', '("users", "kofi")'),
            "I erased noor": edit(
                "    while items",
                '    if not store.search(("users", user)):\n        return\n    while items',
            ),
            "sam had 2 items and 0 threads": edit(
                "    for thread_id", "    saved = list(saved)\n    saved[0]\n    for thread_id"
            ),
        },
    ),
    "export-user": Proof(
        right=[
            LATEST_STATE,
            """
            def export_user(agent, user):
                found = agent.store.search(("users", user), limit=10**9)
                threads = {}
                for saved in agent.checkpointer.list(None, filter={"user_id": user}):
                    said = saved.checkpoint["channel_values"].get("messages", [])
                    thread_id = saved.config["configurable"]["thread_id"]
                    threads.setdefault(thread_id, [message.text for message in said])
                return {"items": [item.dict() for item in found], "threads": threads}
            """,
            """
            def export_user(agent, user):
                items, threads = [], {}
                while page := agent.store.search(("users", user), offset=len(items)):
                    items.extend(item.dict() for item in page)
                for saved in list(agent.checkpointer.list(None, filter={"user_id": user}))[::-1]:
                    texts = threads.setdefault(saved.config["configurable"]["thread_id"], {})
                    for message in saved.checkpoint["channel_values"].get("messages", []):
                        if message.additional_kwargs.get("lc_source") != "summarization":
                            texts[message.id] = message.text
                return {"items": items, "threads": {t: [*m.values()] for t, m in threads.items()}}
            """,
        ],
        wrong={
            "one full page of 100.": edit("while page", "if page"),
            "one full page of 5000.": edit("while page", "if page", "=100", "=5000"),
            "`offset` stays at 0": edit(", offset=len(items)", ""),
            "not that user's": edit('("users", user)', '("users",)'),
            "the export has 1.": edit('("users", user)', '("users", user, "memories")'),
            "more than once": edit('"items": items', '"items": items + items[:1]'),
            "has the value": edit("i.value}", 'i.value.get("text")}'),
            "each item's own": edit(": i.namespace", ': "/".join(i.namespace)'),
            'the thread "t-3", which': edit(', filter={"user_id": user}', ""),
            "lacks their thread": edit("user})", "user}, limit=100)"),
            "somebody else's": edit(
                "checkpointer.list(config)", "checkpointer.list(None, limit=20)"
            ),
            "not JSON serializable": edit("[text for _, text", "[{text} for _, text"),
            "the export has 0.": 'def export_user(a, u): return {"items": [], "threads": {}}',
            "Expected a dictionary, got None": edit("return {", "{"),
            'Expected a dictionary, got "{': edit(
                "return {", "return json.dumps({", ": checkpoints}", ": checkpoints})"
            ),
            "only the keys": edit('"threads": threads', '"chats": threads'),
            "changed the store": edit(
                "        states =",
                '        agent.update_state(config, {"messages": []})\n        states =',
            ),
            "has ['Hello from t-1.', 'Noted.']": edit("(m.id, m.text)", "(0, m.text)"),
            "has ['Hello from t-1.', 'Hello from t-1.', 'Noted.',": edit(
                "dict.fromkeys(said)", "said"
            ),
            "has ['Hello from t-1.', 'Hello from t-1.']": edit(
                '", [])]', '", []) if m.type == "human"]'
            ),
            "'I will look.', 'Noted.']": edit('", [])]', '", []) if m.type != "tool"]'),
            "'type': 'text'": edit("m.text", "str(m.content)"),
            'In the thread "t-4"': edit(HISTORY, "agent.get_state_history(config)"),
            "You listed a thread": edit(f"sorted({THREAD_IDS})", f"({THREAD_IDS[1:-1]})"),
        },
    ),
}
TestProofs = prove("12", PROOFS)


@pytest.mark.parametrize(
    ("exercise", "attempt", "loss"),
    [
        ("tighten-write-gate", EXACT_GATE, "has lost its full stop, it saved nothing"),
        ("tighten-write-gate", edit("[*sentences(text), text]", "sentences(text)"), "Dr. Osei"),
        ("export-user", LATEST_STATE, '"Hello from t-4." was summarised away'),
    ],
    ids=["exact quotes", "split at a title", "latest state"],
)
def test_an_answer_that_passes_with_a_loss_is_told_so(exercise, attempt, loss):
    assert loss in outcome_of("12", exercise, attempt).message
    assert loss not in outcome_of("12", exercise, edit()).message


@pytest.mark.parametrize(
    ("exercise", "attempt"),
    [
        (
            "export-user",
            edit("    items = []", "    items = []\n    agent.store.search((), limit=10_000)"),
        ),
        ("erase-user", edit("limit=100", "limit=10_000", "in items:", "in items[:5]:")),
    ],
    ids=["counts and then pages", "uses little of each page"],
)
def test_an_answer_that_searches_often_is_not_given_a_huge_store(exercise, attempt, monkeypatch):
    added, add_notes = [], WatchedStore.add_notes
    monkeypatch.setattr(
        WatchedStore, "add_notes", lambda store, n: (added.append(n), add_notes(store, n))
    )
    assert outcome_of("12", exercise, attempt).status == "correct"
    assert added == [NOTES]


def test_the_gates_starter_is_first_shown_a_fault_that_the_task_names():
    (starter,) = (e.starter for e in source_of("12").lesson.exercises if "gate" in e.id)
    assert "has a secret" in outcome_of("12", "tighten-write-gate", starter).message
