"""Open a SQLite file so that threads and processes can share it, with vector search."""

import os
import sqlite3
import time
from array import array
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import orjson
from langgraph.store.sqlite import SqliteStore

from course_utils.errors import CourseError
from course_utils.stores.indexing import SAMPLES, StoredVector, index_for
from course_utils.stores.sqlite_errors import CURES, ExplainingConnection, FileError, error_name
from course_utils.stores.sqlite_vectors import VectorConnection

BUSY_SECONDS = 15
HEADER_BYTES = 100


def connect_sqlite(path: str | Path) -> sqlite3.Connection:
    """A connection for `SqliteStore`, `SqliteSaver` or your own SQL. The caller closes it.

    Any thread may use it, each statement commits at once, a writer waits for its turn, deleting
    an item deletes its vectors, and vector search works on a Python that cannot load extensions.
    A file that is locked, damaged or cannot be written raises a `CourseError` at any later use too.
    """
    connection = _connect(path)
    try:
        _use_wal(connection)
    except sqlite3.Error:
        connection.close()
        raise
    return connection


@contextmanager
def open_sqlite(path: str, index: Any) -> Iterator[SqliteStore]:
    with closing(_connect(path)) as connection:
        # Both checks come before the first write, so that a refused file stays as it was.
        _require_store_layout(connection, path)
        index = index_for(_stored_vectors(connection, path), index, path)
        _use_wal(connection)
        _migrate(connection, "store_migrations", SqliteStore.MIGRATIONS)
        if index:
            _migrate(connection, "vector_migrations", SqliteStore.VECTOR_MIGRATIONS)
        store = SqliteStore(connection, index=index, deserializer=partial(_value, path))
        store.setup()
        yield store


def _connect(path: str | Path) -> sqlite3.Connection:
    file = Path(path).expanduser()
    if not file.parent.is_dir():
        raise CourseError(f"The folder {file.parent.absolute()} does not exist: create it first.")
    # SQLite takes a file of one byte for an empty database, and writes over it.
    if file.is_file() and 0 < file.stat().st_size < HEADER_BYTES:
        raise CourseError(f"{path} {CURES['SQLITE_NOTADB']}.")
    # SQLite would open it, and fail only at the first write.
    if file.is_file() and not os.access(file, os.W_OK):
        raise CourseError(f"{path} {CURES['SQLITE_READONLY']}.")
    # SqliteStore compares expiry times as text, in this form. Importing nbformat swaps the space
    # for a "T" in the whole process, after which nothing expires before midnight.
    sqlite3.register_adapter(datetime, lambda moment: moment.isoformat(" "))
    loads_extensions = hasattr(sqlite3.Connection, "enable_load_extension")
    connection = sqlite3.connect(
        file,
        timeout=BUSY_SECONDS,
        check_same_thread=False,
        isolation_level=None,
        factory=ExplainingConnection if loads_extensions else VectorConnection,
    )
    connection.execute("PRAGMA foreign_keys=ON")
    return connection


def _use_wal(connection: sqlite3.Connection) -> None:
    # When two processes switch at once, SQLite fails one of them without the usual wait.
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            return
        except sqlite3.OperationalError as error:
            if error_name(error) != "SQLITE_BUSY" or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def _migrate(connection: sqlite3.Connection, table: str, steps: Sequence[str]) -> None:
    """Do what `setup()` would, in one transaction.

    `setup()` commits each step apart from its record, so a second process or a kill between the
    two makes it add a column twice.
    """
    count = f"SELECT count(*) FROM {table}"
    if _columns(connection, table) and connection.execute(count).fetchone()[0] >= len(steps):
        return
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        connection.execute(f"CREATE TABLE IF NOT EXISTS {table} (v INTEGER PRIMARY KEY)")
        for version in range(connection.execute(count).fetchone()[0], len(steps)):
            connection.execute(steps[version])
            connection.execute(f"INSERT INTO {table} (v) VALUES (?)", (version,))


def _require_store_layout(connection: sqlite3.Connection, path: str) -> None:
    columns = _columns(connection, "store")
    if columns and not columns >= {"prefix", "key", "value", "updated_at"}:
        raise CourseError(
            f'{path} is another program\'s database, with a "store" table of its own: '
            "name a new file."
        )


def _stored_vectors(connection: sqlite3.Connection, path: str) -> list[StoredVector]:
    if not _columns(connection, "store_vectors"):
        return []
    rows = connection.execute(
        "SELECT s.value, v.field_name, v.embedding FROM store_vectors v JOIN store s "
        "USING (prefix, key) WHERE v.updated_at >= s.updated_at ORDER BY v.rowid DESC LIMIT ?",
        (SAMPLES,),
    )
    return [StoredVector(_value(path, text), field, array("f", blob)) for text, field, blob in rows]


def _value(path: str, stored: Any) -> dict[str, Any]:
    """SQLite checks its own structure, and not the bytes of a value."""
    try:
        return orjson.loads(stored)
    except orjson.JSONDecodeError:
        raise FileError(f"{path} {CURES['SQLITE_CORRUPT']}. (An item is not JSON.)") from None


def _columns(connection: sqlite3.Connection, table: str) -> set[str]:
    rows = connection.execute("SELECT name FROM pragma_table_info(?)", (table,))
    return {name for (name,) in rows}
