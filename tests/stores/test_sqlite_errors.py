"""What goes wrong with a SQLite file after it was opened, through every operation."""

import os
import pickle
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from langgraph.checkpoint.base import empty_checkpoint
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.base import GetOp, PutOp
from langgraph.store.sqlite import SqliteStore

from course_utils import CourseError, StubEmbeddings, connect_sqlite, open_store, probe_store
from course_utils.stores import sqlite

FILE, ANA, PAGE = "memory.db", ("users", "ana"), 4096
INDEX = {"embed": StubEmbeddings(8), "dims": 8, "fields": ["text"]}
THREAD = {"configurable": {"thread_id": "1", "checkpoint_ns": "", "checkpoint_id": "1"}}
LARGE = "x" * 100_000


def run_a_graph(db):
    builder = StateGraph(MessagesState).add_node("idle", lambda _: None).add_edge(START, "idle")
    graph = builder.compile(checkpointer=db.saver)
    graph.invoke({"messages": LARGE}, {"configurable": {"thread_id": "2"}})


READS = {
    "get": lambda db: db.store.get(ANA, "a", refresh_ttl=False),
    "get, on a store made by hand": lambda db: db.by_hand.get(ANA, "a", refresh_ttl=False),
    "search": lambda db: db.store.search(ANA),
    "filter": lambda db: db.store.search(ANA, filter={"text": "tea"}),
    "query": lambda db: db.store.search(ANA, query="tea"),
    "list_namespaces": lambda db: db.store.list_namespaces(),
    "saver.get": lambda db: db.saver.get(THREAD),
    "saver.list": lambda db: list(db.saver.list(None)),
    "select": lambda db: db.sql.execute("SELECT * FROM store").fetchall(),
}
GROWS = {
    "put": lambda db: db.store.put(ANA, "b", {"text": LARGE}),
    "put, on a store made by hand": lambda db: db.by_hand.put(ANA, "b", {"text": LARGE}),
    "batch": lambda db: db.store.batch([GetOp(ANA, "a"), PutOp(ANA, "b", {"text": LARGE})]),
    "saver.put": lambda db: db.saver.put(THREAD, empty_checkpoint(), {"note": LARGE}, {}),
    "saver.put_writes": lambda db: db.saver.put_writes(THREAD, [("channel", LARGE)], "task"),
    "a graph": run_a_graph,
    "executemany": lambda db: db.sql.executemany("UPDATE store SET value = ?", [(LARGE,)]),
    "executescript": lambda db: db.sql.executescript(f"UPDATE store SET value = '{LARGE}'"),
}
WRITES = GROWS | {
    "delete": lambda db: db.store.delete(ANA, "a"),
    "sweep_ttl": lambda db: db.store.sweep_ttl(),
    "saver.delete_thread": lambda db: db.saver.delete_thread("1"),
}
EVERYTHING = READS | WRITES


@pytest.fixture
def db(monkeypatch):
    """An open file, with all of its data in the file itself and none in a cache."""
    monkeypatch.setattr(sqlite, "BUSY_SECONDS", 0.01)
    with (
        open_store(f"sqlite:///{FILE}", index=INDEX) as store,
        closing(connect_sqlite(FILE)) as sql,
    ):
        db = SimpleNamespace(store=store, sql=sql, saver=SqliteSaver(sql), by_hand=SqliteStore(sql))
        db.by_hand.setup()
        store.put(ANA, "a", {"text": "tea"}, ttl=60)
        db.saver.put(THREAD, empty_checkpoint(), {}, {})
        empty_the_caches(db)
        yield db


def on_both_connections(db, pragma):
    for connection in (db.sql, db.store.conn):
        connection.execute(f"PRAGMA {pragma}").fetchall()


def empty_the_caches(db):
    on_both_connections(db, "wal_checkpoint(TRUNCATE)")
    on_both_connections(db, "shrink_memory")


def overwrite(start, data):
    with open(FILE, "r+b") as file:
        file.seek(start)
        file.write(data)


def assert_explained(operation, db, cause, kind=sqlite3.OperationalError):
    for _ in range(2):  # a failure leaves nothing behind that would change the next one
        with pytest.raises(CourseError, match=f"^{FILE} .*{cause}.*: ") as caught:
            operation(db)
        assert isinstance(caught.value, kind)


@pytest.mark.parametrize("name", WRITES)
def test_a_lock_is_named_and_the_write_works_once_it_is_gone(db, name):
    with closing(sqlite3.connect(FILE, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert_explained(WRITES[name], db, "locked by another program")
    WRITES[name](db)


def test_a_read_that_restarts_a_ttl_meets_the_lock_too(db):
    store = SqliteStore(db.sql, ttl={"refresh_on_read": True})
    with closing(sqlite3.connect(FILE, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert_explained(lambda _: store.get(ANA, "a"), db, "locked by another program")
    assert store.get(ANA, "a")


DAMAGE = {
    "emptied": lambda: os.truncate(FILE, 0),
    "cut short": lambda: os.truncate(FILE, PAGE + 900),
    "replaced": lambda: overwrite(0, b"x" * os.path.getsize(FILE)),
    "overwritten": lambda: overwrite(PAGE, b"\xff" * (os.path.getsize(FILE) - PAGE)),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_named_by_every_operation(db, damage):
    DAMAGE[damage]()
    for operation in EVERYTHING.values():
        assert_explained(operation, db, "(damaged|not a) SQLite database", sqlite3.DatabaseError)


@pytest.mark.parametrize(
    "fetch",
    [list, lambda rows: rows.fetchall(), lambda rows: rows.fetchmany(99), "one by one"],
    ids=["iterate", "fetchall", "fetchmany", "fetchone"],
)
def test_damage_that_turns_up_among_the_rows(db, fetch):
    db.sql.execute("CREATE TABLE notes (text)")
    db.sql.executemany("INSERT INTO notes VALUES (?)", [("x" * 1000,)] * 50)
    empty_the_caches(db)
    overwrite(os.path.getsize(FILE) - PAGE, b"\xff" * PAGE)
    rows = db.sql.execute("SELECT * FROM notes")
    with pytest.raises(CourseError, match="damaged"):
        fetch(rows) if callable(fetch) else list(iter(rows.fetchone, None))


def test_damage_inside_a_value(db):
    overwrite(Path(FILE).read_bytes().index(b'{"text":"tea"}'), b"????")
    for name in ("get", "search", "query"):
        assert_explained(READS[name], db, "damaged", sqlite3.DatabaseError)
    with pytest.raises(CourseError, match="damaged"), open_store(f"sqlite:///{FILE}"):
        pass


def test_a_write_ahead_log_that_was_cut_short(db):
    db.store.put(ANA, "a", {"text": "coffee"})
    on_both_connections(db, "shrink_memory")
    os.truncate(f"{FILE}-wal", 0)
    assert_explained(READS["get"], db, "could not be read or written")


def test_a_database_that_can_only_be_read(db):
    on_both_connections(db, "query_only=ON")  # chmod does not reach a file that is open
    for operation in WRITES.values():
        assert_explained(operation, db, "cannot be written")
    assert db.store.get(ANA, "a")


@pytest.mark.parametrize("name", GROWS)
def test_no_room_is_named_and_the_write_works_once_there_is(db, name):
    on_both_connections(db, "max_page_count=1")  # no more pages than it has
    assert_explained(GROWS[name], db, "no room")
    on_both_connections(db, "max_page_count=100000")
    assert db.store.get(ANA, "a").value == {"text": "tea"}
    GROWS[name](db)


DISK_REFUSES = """
import resource
from course_utils import CourseError, open_store

def with_block(store):
    with store.conn:
        store.conn.execute("BEGIN")
        store.conn.execute("UPDATE store SET value = zeroblob(500000)")

def commit(store):
    store.conn.execute("BEGIN")
    store.conn.execute("UPDATE store SET value = zeroblob(500000)")
    store.conn.commit()

with open_store("sqlite:///memory.db") as store:
    store.put(("a",), "kept", {"n": 1})
    resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))
    for write in (lambda store: store.put(("a",), "b", {"t": "x" * 500_000}), with_block, commit):
        try:
            write(store)
        except CourseError as error:
            print(error)
    print([item.value for item in store.search(())])
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it has no limit on a file's size")
def test_a_write_that_the_operating_system_refuses_at_the_commit():
    done = subprocess.run([sys.executable, "-c", DISK_REFUSES], capture_output=True, text=True)
    *errors, left = done.stdout.splitlines() or [done.stderr]
    assert left == "[{'n': 1}]"
    assert [line.startswith(FILE) and "room" in line for line in errors] == [True] * 3


def test_code_written_for_sqlites_own_error_keeps_working(db):
    assert type(db.store) is SqliteStore and isinstance(db.sql, sqlite3.Connection)
    db.sql.execute("BEGIN IMMEDIATE")
    with pytest.raises(sqlite3.OperationalError, match="database is locked") as caught:
        WRITES["put"](db)
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert error.sqlite_errorname == "SQLITE_BUSY"
        assert error.sqlite_errorcode == sqlite3.SQLITE_BUSY


def test_a_handler_can_commit_the_transaction_that_was_in_the_way(db):
    db.sql.execute("BEGIN")
    db.sql.execute("DELETE FROM store")
    try:
        WRITES["put"](db)
    except sqlite3.OperationalError:
        db.sql.execute("COMMIT")
    assert db.store.search(ANA) == []


def test_the_probe_passes_the_explanation_on(db):
    db.sql.execute("BEGIN IMMEDIATE")
    with pytest.raises(CourseError, match="locked by another program"):
        probe_store(db.store)


@pytest.mark.parametrize(
    ("mistake", "kind"),
    [
        ("SELEC 1", sqlite3.OperationalError),
        ("SELECT * FROM nowhere", sqlite3.OperationalError),
        ("COMMIT", sqlite3.OperationalError),
        ("SELECT ?", sqlite3.ProgrammingError),
        ("INSERT INTO store SELECT * FROM store", sqlite3.IntegrityError),
        ("ATTACH 'notes.txt' AS notes", sqlite3.DatabaseError),
        ("VACUUM INTO 'no/such.db'", sqlite3.OperationalError),
    ],
)
def test_a_mistake_in_sql_is_not_blamed_on_the_file(db, mistake, kind):
    Path("notes.txt").write_text("some notes\n" * 500)
    with pytest.raises(kind) as caught:
        db.sql.execute(mistake)
    assert type(caught.value) is kind


def test_a_bad_filter_and_a_closed_connection_are_not_disguised(db):
    with pytest.raises(ValueError, match="Invalid filter key") as caught:
        db.store.search(ANA, filter={"no spaces": 1})
    assert type(caught.value) is ValueError
    db.store.conn.close()
    with pytest.raises(sqlite3.ProgrammingError, match="closed database"):
        db.store.get(ANA, "a")
