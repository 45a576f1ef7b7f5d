"""The probe reports what a store does, good or bad, and leaves no trace."""

import asyncio
from contextlib import closing
from threading import Thread

import pytest
from langgraph.store.base import BaseStore, SearchOp
from langgraph.store.base.batch import AsyncBatchedBaseStore
from langgraph.store.memory import InMemoryStore
from langgraph.store.redis import AsyncRedisStore
from langgraph.store.sqlite import AsyncSqliteStore, SqliteStore

from course_utils import CourseError, StubEmbeddings, open_store, probe_store
from course_utils.stores import probe, trials
from course_utils.stores.sqlite import connect_sqlite
from tests.support.servers import new_database

STUB = {"embed": StubEmbeddings(), "dims": 256, "fields": ["text"]}
WARNINGS = {
    "memory": {"vector after put(index=False)": "still there"},
    "sqlite": {"item past its TTL": "readable until swept"},
    "postgres": {
        "filter $gt 5 over 2, 9, 10": "finds 9",
        "vector after put(index=False)": "still there",
        "item past its TTL": "readable until swept",
    },
    "redis": {
        "users user-1 and user-10": "one sees the other's item",
        "users ann and ANN": "one user's item is lost",
        "filter with limit=1": "misses matches",
        "filter $gt 5 over 2, 9, 10": "finds nothing",
    },
}
ORDER = {"memory": "oldest", "sqlite": "newest", "postgres": "newest", "redis": "oldest"}


@pytest.fixture
def no_pause(monkeypatch):
    monkeypatch.setattr(trials, "PAUSE_SECONDS", 0)


def results(rows, *verdicts):
    return {r["trial"]: r["result"] for r in rows if not verdicts or r["verdict"] in verdicts}


@pytest.mark.parametrize("backend", WARNINGS)
def test_each_backend_gets_its_own_findings_and_is_left_as_it_was(backend, tmp_path):
    with new_database(backend, tmp_path) as url, open_store(url, index=STUB) as store:
        store.put(("users", "ann"), "key", {"text": "mine"})
        before = [item.dict() for item in store.search(())]
        rows = probe_store(store)
        assert [item.dict() for item in store.search(())] == before
        assert store.list_namespaces() == [("users", "ann")]
    assert results(rows, "careful", "unsafe") == WARNINGS[backend]
    assert results(rows)["order without a query"] == f"{ORDER[backend]} first"


def test_a_vector_that_outlives_its_item_is_unsafe(no_pause):
    with closing(connect_sqlite(":memory:")) as connection:
        connection.execute("PRAGMA foreign_keys=OFF")
        rows = probe_store(SqliteStore(connection, index=STUB))
    assert results(rows, "unsafe") == {"vector after delete": "still there"}


def test_other_peoples_expired_items_are_not_swept(no_pause):
    with open_store("sqlite:///:memory:") as store:
        store.put(("old",), "key", {"n": 1}, ttl=-5)
        assert results(probe_store(store))["vector after delete"] == "no index"
        assert store.get(("old",), "key")


def test_a_store_that_ignores_case_is_caught(no_pause):
    class Folding(InMemoryStore):
        def put(self, namespace, *args, **options):
            super().put(tuple(label.lower() for label in namespace), *args, **options)

    assert list(results(probe_store(Folding()), "unsafe")) == ["users ann and ANN"]


@pytest.mark.parametrize("error", [RuntimeError, KeyboardInterrupt])
def test_a_trial_that_raises_is_a_finding_and_an_interrupt_still_cleans_up(no_pause, error):
    touched = set()

    class NoFilters(InMemoryStore):
        def batch(self, ops):
            for op in ops:
                touched.add((op.namespace_prefix if isinstance(op, SearchOp) else op.namespace)[0])
                if isinstance(op, SearchOp) and op.filter:
                    raise error
            return super().batch(ops)

    store = NoFilters()
    if error is RuntimeError:
        assert results(probe_store(store))["filter with limit=1"] == "raises RuntimeError"
    else:
        with pytest.raises(KeyboardInterrupt):
            probe_store(store)
    assert len(touched) == 1
    assert InMemoryStore.batch(store, [SearchOp(())]) == [[]]


def test_a_store_with_only_abatch_is_probed_inside_a_running_loop(no_pause):
    inner = InMemoryStore()

    class OnlyAsync(BaseStore):
        def batch(self, ops):
            raise NotImplementedError

        async def abatch(self, ops):
            return inner.batch(ops)

    async def cell():
        return probe_store(OnlyAsync())

    assert asyncio.run(cell()) == probe_store(InMemoryStore())
    assert inner.search(()) == []


def test_a_store_on_the_notebooks_loop_says_how_instead_of_hanging(no_pause):
    async def cell():
        async with AsyncSqliteStore.from_conn_string(":memory:") as store:
            with pytest.raises(CourseError, match=r"await asyncio\.to_thread"):
                probe_store(store)
            rows = await asyncio.to_thread(probe_store, store)
            assert results(rows)["users ann and ANN"] == "kept apart"
            assert await store.asearch(()) == []
        return store

    left_over = asyncio.run(cell())
    with pytest.raises(CourseError, match="While the store is open"):
        probe_store(left_over)


@pytest.mark.filterwarnings("ignore:get_async_redis_connection")
def test_an_async_store_that_does_not_name_its_loop(no_pause, tmp_path):
    async def cell(url):
        async with AsyncRedisStore.from_conn_string(url) as store:
            await store.setup()
            with pytest.raises(CourseError, match=r"await asyncio\.to_thread"):
                probe_store(store)
            rows = await asyncio.to_thread(probe_store, store)
            assert results(rows)["users jo_b and joeb"] == "kept apart"
            assert await store.alist_namespaces() == []

    with new_database("redis", tmp_path) as url:
        asyncio.run(cell(url))


def test_a_store_on_another_threads_loop_is_probed_from_a_cell(no_pause):
    loop = asyncio.new_event_loop()
    opening = AsyncSqliteStore.from_conn_string(":memory:")
    store = loop.run_until_complete(opening.__aenter__())
    thread = Thread(target=loop.run_forever, daemon=True)
    thread.start()

    async def cell():
        await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(store.setup(), loop))
        return probe_store(store)

    try:
        assert results(asyncio.run(cell()))["get after put"] == "returns the item"
    finally:
        asyncio.run_coroutine_threadsafe(opening.__aexit__(None, None, None), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        for task in asyncio.all_tasks(loop):
            task.cancel()
        loop.run_until_complete(asyncio.sleep(0))
        loop.close()


def test_an_async_store_that_never_answers_is_given_up_on(monkeypatch):
    class Silent(AsyncBatchedBaseStore):
        async def abatch(self, ops):
            await asyncio.Event().wait()

    async def cell():
        with pytest.raises(CourseError, match="TimeoutError"):
            await asyncio.to_thread(probe_store, Silent())

    monkeypatch.setattr(probe, "ANSWER_SECONDS", 0.05)
    asyncio.run(cell())


def test_what_is_not_an_open_store():
    with pytest.raises(CourseError, match="inside `with"):
        probe_store(open_store("memory://"))
    with open_store("sqlite:///:memory:") as store:
        pass
    with pytest.raises(CourseError, match="still open"):
        probe_store(store)
