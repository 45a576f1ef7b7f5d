"""What `open_store` does on a real Postgres, beyond what it does everywhere."""

from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import psycopg
import pytest

from course_utils import CourseError, StubEmbeddings, open_store
from tests.support.servers import new_postgres_database

STUB = {"embed": StubEmbeddings(), "dims": 256, "fields": ["text"]}


@pytest.fixture
def url():
    with new_postgres_database() as url:
        yield url


def sql(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def assert_refused(url, cause, index=None):
    with pytest.raises(CourseError, match=cause) as caught, open_store(url, index=index):
        pass
    assert urlsplit(url).password not in str(caught.value)


def tables(url):
    return sql(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")


def test_a_wrong_password_and_a_missing_database(url):
    assert_refused(url.replace(urlsplit(url).password, "hunter2"), "user name or the password")
    assert_refused(f"{url}_missing", "no such database")


def test_a_server_without_pgvector(url):
    assert_refused(f"{url}?options=-cextension_control_path%3D/none", "lacks pgvector", STUB)
    assert tables(url) == []


def test_a_user_without_the_rights(url):
    weak = f"{url}?options=-crole%3Dpg_monitor"
    assert_refused(weak, "have an administrator", STUB)
    assert_refused(weak, "may not create")
    assert tables(url) == []


def test_another_programs_store_table(url):
    sql(url, "CREATE TABLE store (address text)")
    assert_refused(url, "another program's")
    assert tables(url) == [("store",)]


def test_the_vector_column_keeps_its_length_while_it_is_empty(url):
    with open_store(url, index=STUB):
        pass
    assert_refused(url, "256 dimensions, not 8", {"embed": StubEmbeddings(8)})


def test_vectors_longer_than_hnsw_allows(url):
    with open_store(url, index={"embed": StubEmbeddings(3072)}) as store:
        store.put(("a",), "b", {"text": "green tea"})
        assert store.search(("a",), query="tea")[0].score > 0


def test_eight_first_opens_at_once(url):
    def write(number):
        with open_store(url, index=STUB) as store:
            store.put(("all",), str(number), {"text": "here"})

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(8)))
    assert sql(url, "SELECT count(*) FROM store_vectors") == [(8,)]


def test_the_pool_replaces_a_dropped_connection_and_closes_with_the_block(url):
    with open_store(url) as store:
        store.put(("a",), "b", {"c": 1})
        with store.conn.connection() as connection:
            backend = connection.info.backend_pid
        sql(url, f"SELECT pg_terminate_backend({backend}, 5000)")
        assert store.get(("a",), "b")
    assert store.conn.closed
