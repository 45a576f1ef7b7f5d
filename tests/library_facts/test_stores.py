"""What LangGraph's durable stores do, where lesson 08 or `course_utils.stores` relies on it."""

import asyncio
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.store.base import PutOp
from langgraph.store.memory import InMemoryStore
from langgraph.store.sqlite import SqliteStore

from course_utils import StubEmbeddings, open_store
from course_utils.stores.sqlite import connect_sqlite
from tests.support.servers import emptied_redis, new_database, new_postgres_database

STUB = {"embed": StubEmbeddings(), "dims": 256, "fields": ["text"]}
ANA = ("users", "ana")


@pytest.fixture(params=["sqlite", "postgres"])
def url(request, tmp_path):
    with new_database(request.param, tmp_path) as url:
        yield url


@pytest.fixture
def connection():
    with closing(connect_sqlite(":memory:")) as connection:
        yield connection


def test_from_conn_string_returns_a_context_manager_not_a_store():
    with pytest.raises(AttributeError, match="'_GeneratorContextManager' object has no"):
        SqliteStore.from_conn_string(":memory:").put(ANA, "a", {})


def test_rows_from_before_the_index_are_never_found_by_a_query(url):
    with open_store(url) as store:
        store.put(ANA, "a", {"text": "green tea"})
    with open_store(url, index=STUB) as store:
        assert store.get(ANA, "a") and store.search(ANA, query="green tea") == []


def test_an_expired_item_is_readable_until_it_is_swept(url):
    with open_store(url) as store:
        store.put(ANA, "a", {"n": 1}, ttl=-1)
        assert store.get(ANA, "a", refresh_ttl=False)
        assert store.sweep_ttl() == 1
        assert store.get(ANA, "a") is None


def test_a_ttl_of_zero_runs_out_at_once(connection):
    store = SqliteStore(connection)
    store.put(ANA, "a", {"n": 1}, ttl=0)
    ((expiry,),) = connection.execute("SELECT expires_at FROM store")
    assert datetime.fromisoformat(expiry) <= datetime.now(UTC)


def test_in_memory_store_has_no_ttl_and_lists_an_emptied_namespace():
    store = InMemoryStore()
    with pytest.raises(NotImplementedError):
        store.put(ANA, "a", {"n": 1}, ttl=1)
    store.put(ANA, "a", {"n": 1})
    store.delete(ANA, "a")
    assert store.list_namespaces() == [ANA]


def test_sqlite_ignores_fields_and_embeds_the_whole_value(connection):
    store = SqliteStore(connection, index=STUB)
    store.put(ANA, "a", {"text": "green tea"})
    assert connection.execute("SELECT field_name FROM store_vectors").fetchall() == [("$",)]


def test_an_update_with_no_index_drops_sqlites_vector(connection):
    SqliteStore(connection, index=STUB).put(ANA, "a", {"text": "green tea"})
    SqliteStore(connection).put(ANA, "a", {"text": "coffee"})
    assert connection.execute("SELECT * FROM store_vectors").fetchall() == []


def test_the_sync_sqlite_classes_have_no_async_methods(connection):
    with pytest.raises(NotImplementedError):
        asyncio.run(SqliteStore(connection).aget(ANA, "a"))
    with pytest.raises(NotImplementedError):
        asyncio.run(SqliteSaver(connection).aget({"configurable": {"thread_id": "1"}}))


def test_on_postgres_a_read_revives_an_expired_item_unless_omit_expired():
    with new_postgres_database() as url, open_store(url) as store:
        store.put(ANA, "a", {"n": 1}, ttl=60)
        with store.conn.connection() as connection:
            connection.execute("UPDATE store SET expires_at = now() - interval '1 hour'")
        assert type(store)(store.conn, ttl={"omit_expired": True}).get(ANA, "a") is None
        assert store.get(ANA, "a")
        assert store.sweep_ttl() == 0


@pytest.mark.parametrize(
    ("chosen", "found"), [({"ann_index_config": {"kind": "hnsw"}}, 0), ({}, 1)]
)
def test_hnsw_can_miss_all_of_one_users_items(chosen, found):
    with new_postgres_database() as url:
        # Without sorting, the planner uses the index on a small table as it may on a large one.
        url += "?options=-cenable_sort%3Doff"
        with open_store(url, index=STUB | chosen) as store:
            store.batch([PutOp(("ben",), str(n), {"text": f"tea {n}"}) for n in range(200)])
            store.put(ANA, "a", {"text": "I drink green tea every morning"})
            assert len(store.search(ANA, query="tea")) == found


def test_on_redis_get_misses_a_namespace_of_two_labels_because_of_the_query_dialect():
    with emptied_redis() as url:
        from langgraph.store.redis import RedisStore
        from redis.commands.search.query import Query

        with RedisStore.from_conn_string(url) as store:
            store.setup()
            store.put(ANA, "a", {"n": 1})
            assert store.get(ANA, "a") is None
            asked = r'(@prefix:("users\.ana") @key:{a})'
            totals = [store.store_index.search(Query(asked).dialect(n)).total for n in (1, 2)]
            assert totals == [1, 0]


def test_redis_has_no_from_url_and_a_stop_word_namespace_deletes_other_items():
    with emptied_redis() as url, open_store(url) as store:
        assert not hasattr(store, "from_url")
        store.put(ANA, "key", {"n": 1})
        store.put(("a",), "key", {"n": 2})
        assert store.get(ANA, "key") is None


def test_on_redis_a_single_plain_label_works_with_the_async_store_as_it_comes():
    async def use(url):
        from langgraph.store.redis import AsyncRedisStore

        async with AsyncRedisStore.from_conn_string(url, index=STUB) as store:
            await store.setup()
            for user in ("u0001", "u0010"):
                await store.aput((f"facts_{user}",), "drink", {"text": f"tea for {user}"})
            place = ("facts_u0001",)
            await store.aput(place, "code", {"text": "a door code"}, ttl=1 / 60)
            await asyncio.sleep(1.2)
            assert (await store.aget(place, "drink")).value == {"text": "tea for u0001"}
            assert [hit.key for hit in await store.asearch(place, query="tea")] == ["drink"]

    with emptied_redis() as url:
        asyncio.run(use(url))


def test_on_postgres_paging_over_one_batch_repeats_and_skips_items():
    with new_postgres_database() as url, open_store(url) as store:
        store.batch([PutOp(ANA, str(n), {"n": n}) for n in range(2000)])
        pages = [store.search((), limit=100, offset=at) for at in range(0, 2000, 100)]
        assert len({item.key for page in pages for item in page}) < sum(map(len, pages)) == 2000


def test_on_postgres_setup_is_not_optional_and_needs_autocommit():
    with new_postgres_database() as url:
        import psycopg
        from langgraph.store.postgres import PostgresStore

        with (
            PostgresStore.from_conn_string(url) as store,
            pytest.raises(psycopg.errors.UndefinedTable),
        ):
            store.get(ANA, "a")
        with psycopg.connect(url) as plain, pytest.raises(psycopg.errors.ActiveSqlTransaction):
            PostgresStore(plain).setup()


def test_the_sweeper_deletes_expired_items_in_the_background(connection):
    store = SqliteStore(connection, ttl={"sweep_interval_minutes": 0.0005})
    store.put(ANA, "a", {"n": 1}, ttl=-1)
    store.start_ttl_sweeper()
    deadline = time.monotonic() + 30
    while store.get(ANA, "a") and time.monotonic() < deadline:
        time.sleep(0.02)
    assert store.stop_ttl_sweeper() and store.get(ANA, "a") is None
