"""The troubleshooting page's mistakes with stores, each beside its cure."""

import sqlite3
from contextlib import closing
from datetime import date

from deepagents.backends import StoreBackend
from langchain.messages import HumanMessage
from langgraph.store.base import PutOp
from langgraph.store.memory import InMemoryStore
from langgraph.store.sqlite import AsyncSqliteStore, SqliteStore

from course_utils import StubEmbeddings, connect_sqlite, open_store

ANA = ("users", "ana")
TRIPS = (*ANA, "trips")
INDEX = {"embed": StubEmbeddings(), "dims": 256, "fields": ["text"]}
SQLITE = "sqlite:///m.db"


def saved(store, value, namespace=ANA, **options):
    store.put(namespace, "key", value, **options)
    return store.get(namespace, "key").value == value


def saved_under(namespace):
    return saved(InMemoryStore(), {"text": "tea"}, namespace)


def in_memory(use, index=None):
    store = InMemoryStore(index=index)
    store.put(ANA, "note", {"text": "tea"})
    store.put(TRIPS, "rome", {"nights": 2})
    return use(store)


def in_sqlite(use):
    with SqliteStore.from_conn_string(":memory:") as store:
        store.setup()
        return use(store)


def filtered_by(field):
    return in_sqlite(lambda s: saved(s, {field: "Oslo"}) and s.search(ANA, filter={field: "Oslo"}))


def serialised(case):
    """On SQLite, or where `InMemoryStore` embeds the whole value."""
    where, thing = case
    if where == "sqlite":
        return in_sqlite(lambda store: saved(store, {"thing": thing}))
    assert saved(InMemoryStore(), {"thing": thing})
    return saved(InMemoryStore(index=INDEX | {"fields": ["$"]}), {"thing": thing})


def best_hit_is_close(index):
    return in_memory(lambda store: store.search(ANA, query="tea")[0].score > 0.5, index)


def twice(store, together=False, fields=("text",)):
    value = {"text": "tea", "title": "tea"}
    ops = [PutOp(("twins",), key, value, index=list(fields)) for key in "ab"]
    for batch in [ops] if together else [[op] for op in ops]:
        store.batch(batch)
    return [hit.score > 0.99 for hit in store.search(("twins",), query="tea")] == [True, True]


def indexed_on(connect):
    with closing(connect(":memory:")) as connection:
        return saved(SqliteStore(connection, index=INDEX), {"text": "tea"})


class WithoutExtensions(sqlite3.Connection):
    """As on a Python that was built without them."""

    @property
    def enable_load_extension(self):
        return object().enable_load_extension


async def on_sync_store():
    with SqliteStore.from_conn_string(":memory:") as store:
        return await store.aget(ANA, "key")


async def on_async_store(method):
    async with AsyncSqliteStore.from_conn_string(":memory:") as store:
        await store.aput(ANA, "key", {})
        return await getattr(store, method)(ANA, "key")


def expiring(url):
    with open_store(url) as store:
        return saved(store, {"text": "tea"}, ttl=5)


def files_of(user):
    return StoreBackend(store=InMemoryStore(), namespace=lambda _: (user,)).write("/a.md", "tea")


def do(action):
    return action()


MISTAKES = {
    "periods": (saved_under, ("ana@example.com",), ("u17",)),
    "must be strings": (saved_under, (7,), ("7",)),
    "empty strings": (saved_under, ("users", ""), ANA),
    "unhashable": (saved_under, list(ANA), ANA),
    "'Item'": (
        in_memory,
        lambda store: store.get(ANA, "note")["text"],
        lambda store: store.get(ANA, "note").value["text"] == "tea",
    ),
    "'list' object": (
        in_memory,
        lambda store: store.search(ANA).value,
        lambda store: [item.value for item in store.search(ANA)],
    ),
    "search() takes": (
        in_memory,
        lambda store: store.search(ANA, "tea"),
        lambda store: store.search(ANA, query="tea"),
    ),
    "Unsupported operator": (
        in_memory,
        lambda store: store.search(TRIPS, filter={"nights": {"$in": [1, 2]}}),
        lambda store: [
            i for n in (1, 2) for i in store.search(TRIPS, filter={"nights": {"$eq": n}})
        ],
    ),
    "float()": (
        lambda prefix: in_memory(lambda store: store.search(prefix, filter={"nights": {"$gt": 1}})),
        ANA,
        TRIPS,
    ),
    "filter key": (filtered_by, "home city", "$or", "città", "home_city"),
    "JSON": (
        lambda cases: all(map(serialised, cases)),
        [("sqlite", {"tea"})],
        [("sqlite", HumanMessage("Hello"))],
        [("memory", date(2030, 1, 1))],
        [
            (where, thing)
            for where in ("sqlite", "memory")
            for thing in (sorted({"tea"}), HumanMessage("Hello").text, date(2030, 1, 1).isoformat())
        ],
    ),
    "dictionary update": (lambda value: saved(InMemoryStore(), value), "Oslo", {"value": "Oslo"}),
    "embed must": (best_hit_is_close, {"dims": 256}, INDEX),
    "'NoneType' and 'float'": (best_hit_is_close, None, INDEX | {"fields": ["content"]}, INDEX),
    "indices": (
        lambda options: twice(InMemoryStore(index=INDEX), **options),
        {"together": True},
        {"fields": ("text", "title")},
        {},
    ),
    "ContextManager": (
        do,
        lambda: SqliteStore.from_conn_string(":memory:").setup(),
        lambda: in_sqlite(lambda store: saved(store, {})),
    ),
    "closed database": (
        do,
        lambda: saved(in_sqlite(lambda store: store), {}),
        lambda: in_sqlite(lambda store: saved(store, {})),
    ),
    "enable_load_extension": (
        indexed_on,
        lambda path: sqlite3.connect(path, factory=WithoutExtensions),
        connect_sqlite,
    ),
    "async methods": (do, on_sync_store, lambda: on_async_store("aget")),
    "Synchronous calls": (on_async_store, "get", "aget"),
    "TTL": (expiring, "memory://", SQLITE),
    "disallowed": (files_of, "zoë", "ana berg", "u17"),
}
