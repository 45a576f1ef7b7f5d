"""The store explorer reaches every item, on every backend, and says what it leaves out."""

import asyncio
import re

import pytest
from langgraph.store.base import PutOp
from langgraph.store.memory import InMemoryStore
from langgraph.store.sqlite.aio import AsyncSqliteStore

from course_utils import explore_store, index_config, open_store
from course_utils.views import explorer as module
from tests.support.playgrounds import click


def fill(store, count):
    for number in range(count):
        user = "ana" if number % 2 else "ben"
        store.put(("users", user), f"key{number:03}", {"text": f"note {number}", "n": number})
    return store


@pytest.mark.parametrize("url", ["memory://", "sqlite:///s.db"])
@pytest.mark.parametrize("query", ["", "note"])
@pytest.mark.parametrize("count", [20, 105])
def test_paging_shows_each_item_once(url, query, count, monkeypatch):
    monkeypatch.setenv("COURSE_EMBEDDINGS", "stub")
    monkeypatch.setattr(module, "MOST_COUNTED", 20)
    with open_store(url, index=index_config()) as store:
        explorer = explore_store(fill(store, count))
        explorer.query.value = query
        assert f"1 to 10 of {20 if count == 20 else 'more than 20'} in" in explorer.items.value
        keys = re.findall(r"key\d+", explorer.items.value)
        while not explorer.next.disabled:
            explorer.next.click()
            keys += re.findall(r"key\d+", explorer.items.value)
        assert sorted(keys) == [f"key{number:03}" for number in range(count)]
        assert f"to {count} of {count} in" in explorer.items.value


def keys_on(explorer):
    return re.findall(r"key\d+", explorer.items.value)


@pytest.mark.parametrize("url", ["memory://", "sqlite:///s.db"])
@pytest.mark.parametrize(("count", "last_page"), [(1000, "991 to 1,000"), (2503, "2,501 to 2,503")])
def test_the_ends_and_any_key_are_one_step_away(url, count, last_page):
    with open_store(url) as store:
        store.batch([PutOp(("a",), f"key{n}", {"odd": n % 2}) for n in reversed(range(count))])
        explorer = explore_store(store)
        start = keys_on(explorer)
        click(explorer, "Last")
        assert f"Items {last_page} of {count:,} in" in explorer.items.value
        assert explorer.last.disabled and explorer.next.disabled
        click(explorer, "First")
        assert keys_on(explorer) == start and explorer.first.disabled

        for key in ("key0", "key99", f"key{count - 1}"):
            explorer.key.value = key
            assert keys_on(explorer)[0] == key
        explorer.key.value, explorer.filter.value = " EY99", '{"odd": 0}'
        assert keys_on(explorer) == ["key990", "key992", "key994", "key996", "key998"]
        explorer.key.value = "odd"
        assert "Nothing in the store matches." in explorer.items.value


def test_the_tree_and_the_filter_narrow_the_items():
    explorer = explore_store(fill(InMemoryStore(), 30))
    assert [label.strip(" └") for label, _ in explorer.tree.options] == [
        "all",
        "users",
        "ana",
        "ben",
    ]
    explorer.tree.value = ("users", "ana")
    assert "of 15 under ('users', 'ana')" in explorer.items.value
    for written in ('{"n": {"$gt": 25}}', " {'n': {'$gt': 25}} "):
        explorer.filter.value = written
        assert re.findall(r"key\d+", explorer.items.value) == ["key027", "key029"]


@pytest.mark.parametrize(
    ("field", "text", "answer"),
    [
        ("filter", "n=3", "Write the filter as a dict"),
        ("filter", '{"n": {"$in": [3]}}', "Unsupported operator"),
        ("filter", '{"n": 99}', "Nothing in the store matches"),
        ("query", "tea", "The query was ignored"),
    ],
)
def test_a_search_that_goes_wrong_says_why_and_can_be_undone(field, text, answer):
    explorer = explore_store(fill(InMemoryStore(), 3))
    getattr(explorer, field).value = text
    assert answer in explorer.items.value
    getattr(explorer, field).value = ""
    assert "Items 1 to 3 of 3 in the store<" in explorer.items.value


def test_refresh_finds_new_items_and_a_long_tree_states_its_cap():
    store = InMemoryStore()
    explorer = explore_store(store)
    assert repr(explorer.static()) == "Nothing in the store."
    for number in range(301):
        store.put((f"user{number}",), "k", {})
    explorer.refresh()
    assert "Only the first 300" in explorer.tree_note.value
    assert "of 1 under ('user99',)" in explore_store(store, ("user99",)).items.value


def test_an_async_store_is_read_without_blocking_its_loop():
    async def cell():
        async with AsyncSqliteStore.from_conn_string(":memory:") as store:
            await store.setup()
            await store.aput(("a",), "k", {"text": "tea"})
            explorer = await asyncio.wait_for(explore_store(store), 120)
            assert "tea" in explorer._repr_mimebundle_()["text/html"]

    asyncio.run(cell())


@pytest.mark.parametrize("others", [0, 3])
def test_a_namespace_without_its_comma_is_named(others):
    store = fill(InMemoryStore(), others)
    store.put(("orgs"), "acme", {"plan": "free"})
    assert "needs a comma: ('orgs',)" in explore_store(store).static().text
