"""Open a pooled `PostgresStore`, with pgvector when there is an index."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from langgraph.store.postgres import PostgresStore
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import ConnectionPool

from course_utils.errors import CourseError
from course_utils.stores.indexing import SAMPLES, StoredVector, index_for, require_dims

CONNECT_SECONDS = 3
SETUP_WAIT_SECONDS = 30
SETUP_LOCK = 0x6D656D6F7279  # any number that all processes agree on
WHERE = "This Postgres database"
# The driver's own messages quote parts of the URL, so they are matched and never shown.
# A failure to connect has no SQLSTATE to go by.
REFUSALS = {
    "password": "Postgres refused the user name or the password: correct them in the URL.",
    'role "': "Postgres does not let that user in: correct the user name in the URL.",
    "pg_hba.conf": "Postgres does not let that user in from here: see its pg_hba.conf.",
    'database "': "Postgres has no such database for this user: create it, or correct the URL.",
    "ssl": "Postgres and the URL disagree about SSL: correct sslmode in the URL.",
    "too many": "Postgres has no free connection: close some, or raise max_connections.",
}
DOWN = (
    "Postgres is not answering at the host and port in the URL: start it "
    "(lesson 08 has the command), or correct the URL."
)


def connection_options(url: str) -> dict[str, Any]:
    try:
        return {"connect_timeout": CONNECT_SECONDS, **conninfo_to_dict(url)}
    except (psycopg.Error, ValueError):
        raise CourseError(
            "The Postgres URL cannot be read: write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
            "with %25 for a % in the password."
        ) from None


@contextmanager
def open_postgres(url: str, index: Any) -> Iterator[PostgresStore]:
    options = connection_options(url)
    # A pool keeps retrying in the background, so a plain connection goes first and fails fast.
    with _connect(options) as connection:
        index = _set_up(connection, index)
    with ConnectionPool(
        kwargs={**options, "autocommit": True, "prepare_threshold": 0},
        min_size=1,
        max_size=10,
        timeout=10,
        check=ConnectionPool.check_connection,  # a notebook can sit idle for hours
    ) as pool:
        yield PostgresStore(pool, index=index)  # type: ignore[arg-type]


def _connect(options: dict[str, Any]) -> psycopg.Connection[Any]:
    try:
        return psycopg.connect(**options, autocommit=True)
    except psycopg.Error as error:
        said = str(error).lower()
        raise CourseError(
            next((cure for sign, cure in REFUSALS.items() if sign in said), DOWN)
        ) from None


def _set_up(connection: psycopg.Connection[Any], index: Any) -> Any:
    """Check the database, create what is missing, and return the index to open it with."""
    _wait_for_turn(connection)
    try:
        columns = _columns(connection, "store")
        if columns and not columns.keys() >= {"prefix", "key", "value", "updated_at"}:
            raise CourseError(f'{WHERE} has another program\'s "store" table: use a new database.')
        if dims := _columns(connection, "store_vectors").get("embedding"):
            if index:
                require_dims(dims, index, WHERE)  # the column is fixed even while it is empty
            index = index_for(_stored_vectors(connection), index, WHERE)
        if index:
            _require_pgvector(connection)
            # The library's default, HNSW, picks the nearest rows of all users before it looks at
            # the namespace, and so can miss all of one user's. It also stops at 2,000 dimensions.
            index = {"ann_index_config": {"kind": "flat"}, **index}
        PostgresStore(connection, index=index).setup()
    except (psycopg.errors.InsufficientPrivilege, psycopg.errors.ReadOnlySqlTransaction):
        raise CourseError(
            "This Postgres user may not create or read the store's tables: "
            "connect as the owner of a database that can be written."
        ) from None
    return index


def _wait_for_turn(connection: psycopg.Connection[Any]) -> None:
    """Let one process run `setup()` at a time. Closing the connection ends the turn."""
    # A blocking wait would deadlock with the other's CREATE INDEX CONCURRENTLY.
    deadline = time.monotonic() + SETUP_WAIT_SECONDS
    while connection.execute(f"SELECT pg_try_advisory_lock({SETUP_LOCK})").fetchone() != (True,):
        if time.monotonic() > deadline:
            raise CourseError(f"{WHERE} is being set up by another process: try again later.")
        time.sleep(0.05)


def _require_pgvector(connection: psycopg.Connection[Any]) -> None:
    try:
        connection.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except (psycopg.errors.FeatureNotSupported, psycopg.errors.UndefinedFile):
        raise CourseError(
            "This Postgres lacks pgvector, which an index needs: use the pgvector/pgvector image, "
            "or install the extension on the server."
        ) from None
    except psycopg.errors.InsufficientPrivilege:
        raise CourseError(
            "This Postgres user may not switch pgvector on: have an administrator run "
            "CREATE EXTENSION vector in this database."
        ) from None


def _columns(connection: psycopg.Connection[Any], table: str) -> dict[str, int]:
    """Each column's type modifier, which for a vector is its length."""
    query = "SELECT attname, atttypmod FROM pg_attribute WHERE attrelid = to_regclass(%s)"
    return dict(connection.execute(query, (table,)).fetchall())


def _stored_vectors(connection: psycopg.Connection[Any]) -> list[StoredVector]:
    rows = connection.execute(
        "SELECT s.value, v.field_name, v.embedding::text FROM store_vectors v JOIN store s "
        "USING (prefix, key) WHERE v.updated_at >= s.updated_at LIMIT %s",
        (SAMPLES,),
    )
    return [StoredVector(value, field, json.loads(vector)) for value, field, vector in rows]
