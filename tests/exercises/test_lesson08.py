import pytest

from course_utils import open_store
from drivers.attempts import edit
from tests.support.proofs import Proof, outcome_of, prove

ALLERGIES = '("users", runtime.context.user_id, "allergies")'
RANDOM_KEYS = (", food, {", ", str(uuid.uuid4()), {", "item.key", 'item.value["food"]')
WITHOUT_SYNC = edit(".tasks", ".next", ', durability="sync"', "")
ONE_LIST = '''
import threading
lock = threading.Lock()

@tool
def add_allergy(food: str, runtime: ToolRuntime[Context]) -> str:
    """Add."""
    with lock:
        item = runtime.store.get(("users", runtime.context.user_id), "all")
        foods = [*(item.value["foods"] if item else []), food]
        runtime.store.put(("users", runtime.context.user_id), "all", {"foods": foods})
    return "ok"

@tool
def list_allergies(runtime: ToolRuntime[Context]) -> str:
    """List."""
    item = runtime.store.get(("users", runtime.context.user_id), "all")
    return str(item and item.value)
'''


def unless(known):
    """An edit that makes `add_allergy` skip a food if this holds for a saved item."""
    saved = f"runtime.store.search({ALLERGIES}, limit=99)"
    guard = f"    if not any({known} for item in {saved}):\n"
    return "    runtime.store.put", f"{guard}        runtime.store.put"


TestProofs = prove(
    "08",
    {
        "answer-from-file": Proof(
            right=[
                """
                from course_utils import connect_sqlite, open_store

                def answer_once(model, path, user, thread, text):
                    with open_store(f"sqlite:///{path}") as memory:
                        agent = create_agent(
                            model, tools=[recall, remember], system_prompt=SYSTEM_PROMPT,
                            store=memory, checkpointer=SqliteSaver(connect_sqlite(path)),
                        )
                        config = {"configurable": {"thread_id": thread}}
                        state = agent.invoke({"messages": text}, config, context=Context(user))
                        return state["messages"][-1].content
                """,
                edit('"thread_id": thread', '"thread_id": f"{user}:{thread}"'),
            ],
            wrong={
                "thread is not": edit(", checkpointer=saver", ""),
                "holds no facts": edit("store=store", "store=InMemoryStore()"),
                "has to be inside": edit("        result = ", "    result = "),
                "got {(('users', 'ana'": edit("user_id=user", 'user_id="ana"'),
                "shown Kofi's": edit("user_id=user", 'user_id="kofi"'),
                "in a new thread, and the model": edit('"thread_id": thread', '"thread_id": user'),
                "none of its messages": edit(
                    '"thread_id": thread', '"thread_id": uuid.uuid4().hex'
                ),
                "model that I passed was never": "def answer_once(*arguments): return 'Done.'",
                "got an `AIMessage`": edit("[-1].text", "[-1]"),
                "not sent those words": edit('"content": text', '"content": "Hello."'),
                "not offered the tool `remember`": edit("[remember, recall]", "[recall]"),
                "with another `path`": edit(
                    "def answer_once",
                    "FIRST = {}\ndef answer_once",
                    "    with Sq",
                    "    path = FIRST.setdefault('path', path)\n    with Sq",
                ),
            },
        ),
        "run-or-resume": Proof(
            right=[
                """
                async def run_or_resume(graph, request, config):
                    if (await graph.aget_state(config)).tasks:
                        return await graph.ainvoke(None, config)
                    return await graph.ainvoke(request, config)
                """,
                WITHOUT_SYNC,
                """
                def run_or_resume(graph, request, config):
                    given = request if graph.get_state(config).next == () else None
                    for _ in graph.stream(given, config, durability="sync"):
                        pass
                    return graph.get_state(config).values
                """,
            ],
            wrong={
                "Which input resumes": edit("None if unfinished else request", "request"),
                "is any step waiting": edit(".tasks", ".values"),
                "to a new thread": "def run_or_resume(graph, request, config): return {}",
                "and got None": edit("return graph", "graph"),
                "and got {'messages': [{'role'": edit(
                    "return graph", "graph", '"sync")', '"sync")\n    return request'
                ),
                "and got {'messages': ['<AIMessage>']}": edit(
                    "return graph",
                    'return {"messages": graph',
                    '"sync")',
                    '"sync")["messages"][-1:]}',
                ),
                "was down. Expected the step's": edit(
                    "    return", "    with suppress(Exception):\n        return"
                ),
                "still down. Expected the step's": edit(
                    "    return",
                    "    with suppress(ConnectionError if unfinished else ()):\n        return",
                ),
                "failed in its first step": edit(".tasks", '.next == ("ship",)'),
                "left no error": edit("if unfinished", "if any(t.error for t in unfinished)"),
                "and then ran the request as well": """
                    def run_or_resume(graph, request, config):
                        if graph.get_state(config).next:
                            graph.invoke(None, config)
                        return graph.invoke(request, config)
                """,
                "got ['ship vase']": """
                    def run_or_resume(graph, request, config):
                        if not graph.get_state(config).next:
                            return graph.invoke(request, config)
                        graph.update_state(config, request)
                        return graph.invoke(None, config)
                """,
                "got ['charge vase', 'ship vase']": """
                    failed = set()

                    def run_or_resume(graph, request, config):
                        thread = config["configurable"]["thread_id"]
                        try:
                            return graph.invoke(None if thread in failed else request, config)
                        except ConnectionError:
                            failed.add(thread)
                            raise
                """,
            },
        ),
        "no-lost-allergy": Proof(
            right=[
                '''
                @tool
                def add_allergy(food: str, runtime: ToolRuntime[Context]) -> str:
                    """Add."""
                    runtime.store.put((runtime.context.user_id,), str(uuid.uuid4()), {"f": food})
                    return "ok"

                @tool
                async def list_allergies(runtime: ToolRuntime[Context]) -> list:
                    """List."""
                    found = await runtime.store.asearch((runtime.context.user_id,), limit=500)
                    return list({item.value["f"] for item in found})
                ''',
                edit(
                    ', "allergies"), food, {"food": food}',
                    '), f"allergy:{food}", {"food": food, "kind": "allergy"}',
                    ', "allergies"), limit',
                    '), filter={"kind": "allergy"}, limit',
                    "item.key",
                    'item.value["food"].title()',
                ),
            ],
            wrong={
                "celery and lupin got lost. All three wrote to": ONE_LIST,
                "got lost. Your last `search` stopped at its limit of 2": edit("=50", "=2"),
                "lupin a second time": edit(*RANDOM_KEYS),
                "mustard at the same time": edit(
                    *RANDOM_KEYS, *unless("item.value['food'] == food")
                ),
                "and I saved fish": edit(*unless("food in item.key")),
                "49 are listed": edit(
                    *RANDOM_KEYS[:2],
                    "item.key for item in items",
                    '{item.value["food"] for item in items}',
                ),
                "48 are listed": edit(
                    ', "allergies"), limit',
                    "), limit",
                    "in items",
                    'in items if "food" in item.value',
                ),
                "tell them apart": edit(', "allergies")', ")"),
                "10 are listed": edit(", limit=50", ""),
                'Her list is "celery': edit("runtime.context.user_id", '"ana"'),
                'Her list is "walnut': edit(
                    "runtime.context.user_id", "runtime.context.user_id[:3]"
                ),
                "sesame is not": edit(
                    "@tool\ndef add",
                    "SEEN = set()\n@tool\ndef add",
                    "    runtime.store.put",
                    "    if food in SEEN:\n        return 'Known.'\n    SEEN.add(food)\n"
                    "    runtime.store.put",
                ),
                "while the store holds": edit(f"search({ALLERGIES}", 'search(("allergies",)'),
                "An empty store": edit('"No allergies are saved."', '"sesame"'),
                "The store was empty.": edit('"No allergies are saved."', "items[0].key"),
            },
        ),
        "remember-for-days": Proof(
            right=[
                edit(
                    "ttl=days * 24 * 60 if days else None",
                    '**({"ttl": 1440.0 * days} if days > 0 else {})',
                ),
                edit(
                    "    runtime.store.put",
                    "    runtime.store.delete(namespace, key)\n    runtime.store.put",
                ),
            ],
            wrong={
                "in seconds. What unit": edit("days * 24 * 60", "days * 86400"),
                "in days. What unit": edit("days * 24 * 60", "days"),
                "Confirm the save": edit('f"Saved {key}."', "None"),
                "at once": edit(" if days else None", ""),
                "in the end": edit("else None", "else 10**9"),
                "4320, got None": edit("days * 24 * 60", "None"),
                "1440, got None": edit("if days else", "if days > 1 else"),
                "got 525600": edit("days * 24", "min(days, 365) * 24"),
                "'ana'": edit("runtime.context.user_id", '"ana"'),
                "'days': 3": edit('"value": value', '"value": value, "days": days'),
                "Expected a TTL of 14400": edit("days * 24 * 60", "4320"),
                "'gliding'}}, got {}": edit(
                    "    runtime.store.put",
                    "    if not runtime.store.get(namespace, key):\n        runtime.store.put",
                ),
                "keeps the TTL that it had": edit(
                    "    runtime.store.put",
                    "    old = runtime.store.get(namespace, key)\n"
                    "    if not old or old.value['value'] != value:\n        runtime.store.put",
                ),
            },
        ),
        "copy-store": Proof(
            right=[
                """
                import itertools
                from langgraph.store.base import PutOp

                def copy_store(source, target):
                    seen = set()
                    for namespace in source.list_namespaces(limit=10**9):
                        for offset in itertools.count(0, 10):
                            page = source.search(namespace, offset=offset)
                            target.batch([PutOp(i.namespace, i.key, i.value) for i in page])
                            seen |= {(i.namespace, i.key) for i in page}
                            if len(page) < 10:
                                break
                    return len(seen)
                """,
                """
                def copy_store(source, target):
                    items = []
                    while len(items) % 100 == 0 and (
                        page := source.search((), limit=100, offset=len(items))
                    ):
                        items += page
                    for item in items:
                        target.put(item.namespace, item.key, dict(item.value))
                    return len(items)
                """,
            ],
            wrong={
                "Your last `search` stopped at its limit of 100": edit("while page", "if page"),
                "105 did not arrive": edit("search((),", 'search(("users",),'),
                "`list_namespaces` stopped at its limit of 100": """
                    def copy_store(source, target):
                        copied = 0
                        for namespace in source.list_namespaces():
                            offset = 0
                            while page := source.search(namespace, limit=100, offset=offset):
                                offset += len(page)
                                for item in page:
                                    if item.namespace == namespace:
                                        target.put(namespace, item.key, item.value)
                                        copied += 1
                        return copied
                """,
                "230 did not arrive": "def copy_store(source, target): return 230",
                "at once": edit("limit=100", "limit=10_000"),
                "again and again": edit("offset=copied, ", ""),
                "got {'value': ": edit("item.value", '{"value": item.value}'),
                "without vectors": edit("item.value)", "item.value, index=False)"),
                "Expected 230 back": edit("return copied", "return None"),
                "1,200 items. 200 did not": edit(
                    "while page :=", "while copied < 1000 and (page :=", "False):", "False)):"
                ),
                "which the source has not": edit("item.namespace,", '("copied", *item.namespace),'),
                "an older note": edit(
                    "target.put", "target.get(item.namespace, item.key) or target.put"
                ),
                "already held 2. 1 did not": edit("target.put", "item.value and target.put"),
                "Expected 2 back, got 3": edit(
                    "return copied", "return len(target.search((), limit=9999))"
                ),
                "'kept'), got None": edit(
                    "    copied = 0",
                    "    copied = 0\n    for old in target.search(()):\n"
                    "        target.delete(old.namespace, old.key)",
                ),
                "after 5,000 searches": """
                    import itertools

                    def copy_store(source, target):
                        for offset in itertools.count(0, 100):
                            if source.search((), limit=100, offset=offset) is None:
                                break
                """,
                "your backup": edit(
                    "offset=copied, ",
                    "",
                    "item.value)",
                    "item.value)\n            source.delete(item.namespace, item.key)",
                ),
            },
        ),
    },
)


def test_an_item_put_again_without_a_ttl_is_permanent(tmp_path):
    with open_store(f"sqlite:///{tmp_path / 'memory.db'}") as store:
        for key in ("left alone", "put again"):
            store.put(("facts",), key, {}, ttl=-1)
        store.put(("facts",), "put again", {})
        store.sweep_ttl()
        assert [item.key for item in store.search(())] == ["put again"]


def test_an_answer_without_sync_durability_passes_and_is_told_of_it():
    assert "durability" in outcome_of("08", "run-or-resume", WITHOUT_SYNC).message
    assert "durability" not in outcome_of("08", "run-or-resume", edit()).message


@pytest.mark.parametrize(
    ("exercise", "attempt", "ending"),
    [
        ("remember-for-days", edit("days * 24 * 60", "4320"), "got 4320."),
        ("copy-store", edit("search((),", 'search(("users",),'), "'plan')."),
        (
            "no-lost-allergy",
            edit("item.key for item in items", "i.key for i in items[:1]"),
            "lost.",
        ),
        ("run-or-resume", "def run_or_resume(graph, request, config): return {}", "got []."),
    ],
)
def test_no_cause_is_named_without_evidence(exercise, attempt, ending):
    assert outcome_of("08", exercise, attempt).message.endswith(ending)
