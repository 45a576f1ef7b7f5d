"""Tables of rows, stores and hits are complete, honest about caps, and the same on every run."""

import asyncio
import subprocess
import sys
import uuid
from datetime import UTC, datetime

import pytest
from langgraph.store.memory import InMemoryStore
from langgraph.store.sqlite.aio import AsyncSqliteStore

from course_utils import CourseError, StubEmbeddings, open_store, show_hits, show_store, show_table
from course_utils.settings import SEALED


def filled(count):
    store = InMemoryStore()
    for number in range(count):
        store.put(("notes",), f"{number:04}", {"n": number})
    return store


def test_a_table_has_a_column_for_every_key_and_rounds_scores():
    view = show_table([{"a": 0.126, "b": {"x": "龟"}}, {"a": -0.001, "c": {2, 1}}], title="T")
    assert repr(view) == 'T\na | b | c\n0.13 | {"x": "龟"} | \n0.00 |  | {1, 2}'


def test_a_long_value_is_folded():
    start, whole = show_table([{"a": "x" * 2500}]).html.split("Show all 2,500 characters")
    assert f">{'x' * 2000}…<details>" in start and f">{'x' * 2500}</details>" in whole


def test_a_digest_and_a_made_up_date_are_not_masked(monkeypatch):
    monkeypatch.setenv(SEALED, "1")
    row = {"md5": "5d41402abc4b2a76b9719d911017c592", "day": "2031-03-02T09:00:00"}
    assert all(value in repr(show_table([row])) for value in row.values())


def test_empty_things_say_so():
    assert repr(show_table([])) == "No rows."
    assert repr(show_hits([])) == "No hits."
    assert repr(show_store(filled(0))) == "The store is empty."
    assert repr(show_store(filled(1), ("users",))) == "Nothing under ('users',)."


@pytest.mark.parametrize(
    ("count", "title", "rows"),
    [(23, "23 items", 23), (2000, "2,000 items", 50), (2001, "More than 2,000 items", 50)],
)
def test_a_store_is_counted_past_one_page_and_a_cap_is_stated(count, title, rows):
    text = repr(show_store(filled(count)))
    assert text.startswith(f"{title} in the store")
    assert text.count("('notes',)") == rows
    assert ("Only 50 are shown" in text) == (rows < count)


def test_random_keys_clocks_and_backends_do_not_change_a_sealed_view(monkeypatch):
    monkeypatch.setenv(SEALED, "1")

    def view(url, words):
        with open_store(url) as store:
            for word in words:
                value = {"at": datetime.now(UTC).isoformat(timespec="microseconds"), "text": word}
                store.put(("a",), str(uuid.uuid4()), value)
                store.put(("b",), f"fact-{uuid.uuid4().hex}", value)
            return show_store(store)

    one, other = view("memory://", "abcdef"), view("sqlite:///s.db", "fedcba")
    assert one._repr_html_() == other._repr_html_()
    assert """('a',) | ‹uuid 2› | {"at": "‹time›", "text": "b"}""" in repr(one)


@pytest.mark.parametrize("url", ["memory://", "sqlite:///s.db"])
def test_an_item_under_a_namespace_with_no_comma_is_shown(url):
    with open_store(url) as store:
        store.put(("org"), "k", {})
        store.put(("users",), "k", {})
        assert repr(show_store(store)).splitlines()[2:] == [
            "('o', 'r', 'g') | k | {}",
            "('users',) | k | {}",
        ]


def test_looking_does_not_keep_an_item_alive():
    with open_store("sqlite:///s.db") as store:
        store.put(("a",), "k", {}, ttl=60)
        store.conn.execute("UPDATE store SET expires_at = '2999-01-01 00:00:00'")
        show_store(store)
        assert store.conn.execute("SELECT expires_at FROM store").fetchone()[0].startswith("2999")


def test_hits_keep_their_order_and_show_a_missing_score():
    embed = StubEmbeddings()
    store = InMemoryStore(index={"embed": embed, "dims": 1, "fields": ["text"]})
    store.put(("a",), "hidden", {"text": "green tea"}, index=False)
    store.put(("a",), "tea", {"text": "green tea"})
    lines = repr(show_hits(store.search(("a",), query="green tea"))).splitlines()
    assert [line.split(" | ")[0] for line in lines] == ["score", "1.00", "none"]
    assert repr(show_hits(store.search(("a",)))).endswith("2 hits, without scores.")


def test_an_async_store_is_refused_with_the_cure_and_does_not_hang():
    async def cell():
        async with AsyncSqliteStore.from_conn_string(":memory:") as store:
            with pytest.raises(CourseError, match="await explore_store"):
                show_store(store)

    asyncio.run(cell())


@pytest.mark.parametrize(
    ("call", "cure"),
    [
        (lambda: show_store(filled(1), "notes"), "is a tuple"),
        (lambda: show_store(open_store("memory://")), "with ... as store"),
        (lambda: show_table({"a": 1}), "list of dicts"),
        (lambda: show_hits(["tea"]), "store.search"),
    ],
)
def test_bad_input_names_the_cure(call, cure):
    with pytest.raises(CourseError, match=cure):
        call()


def test_static_views_load_neither_widgets_nor_matplotlib():
    script = (
        "import sys\n"
        "from course_utils import bar_chart, expect_error, show_steps, show_store\n"
        "print({'ipywidgets', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
