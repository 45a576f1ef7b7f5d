"""Progress and databases that the first release stored, opened as they are, with no upgrade."""

import re
from contextlib import closing
from pathlib import Path

import pytest
from langchain.agents import create_agent
from langgraph.checkpoint.sqlite import SqliteSaver
from typer.testing import CliRunner

from course_utils import (
    check,
    connect_sqlite,
    get_chat_model,
    index_config,
    open_store,
    show_progress,
)
from course_utils.cli import app
from course_utils.progress import read_progress
from tests.support.released import exercise_ids, listing, unpack, unpack_databases

READINGS = listing("databases")
INDEXED = [path for path, reading in READINGS.items() if reading["fields"]]
NOT_PASSED = {"users-with-category": "wrong", "search-by-meaning": "not attempted"}


@pytest.fixture(autouse=True)
def home(tmp_path):
    unpack_databases(tmp_path)
    return unpack(tmp_path)


def test_every_exercise_has_the_outcome_that_was_saved(home):
    expected = dict.fromkeys(exercise_ids(home), "correct") | NOT_PASSED
    progress = read_progress(home / "lessons")
    assert {id: progress[id] for id in expected} == expected
    assert {progress[id] for id in progress.keys() - expected} <= {"not attempted"}


def test_the_command_and_the_table_count_the_passes(home, monkeypatch):
    printed = CliRunner().invoke(app, ["progress"], catch_exceptions=False).output
    monkeypatch.chdir(home / "lessons")
    for text in (printed, repr(show_progress().table())):
        assert re.search(r"\b52 of \d+ exercises passed", text), text


def test_new_checks_are_recorded_beside_the_old_ones(home, monkeypatch):
    def users_with(store, category):
        found = store.list_namespaces(prefix=("users", "*", category), limit=1000)
        return sorted({namespace[1] for namespace in found})

    monkeypatch.chdir(home / "lessons")
    before = read_progress(Path())
    files = {path: path.read_bytes() for path in Path(".progress").iterdir()}
    assert check("users-with-category", users_with).status == "correct"
    assert check("safe-label", lambda text: text).status == "wrong"  # which had passed
    assert read_progress(Path()) == before | {"users-with-category": "correct"}
    assert {path: path.read_bytes() for path in files} == files


@pytest.fixture
def opened(monkeypatch):
    """Open a database with the index that it was made with."""

    def opened(path):
        fields = READINGS[path]["fields"]
        monkeypatch.setenv("COURSE_EMBEDDINGS", READINGS[path]["embeddings"])
        return open_store(f"sqlite:///{path}", index=index_config(fields) if fields else None)

    return opened


def items(store):
    found = store.search((), limit=100, refresh_ttl=False)
    return sorted((item.dict() for item in found), key=lambda item: item["key"])


@pytest.mark.parametrize("path", READINGS)
def test_every_item_is_whole_with_its_index_and_without(path, opened):
    expected = READINGS[path]["items"]
    with open_store(f"sqlite:///{path}") as store:
        assert items(store) == expected
    with opened(path) as store:
        assert items(store) == expected
        assert set(store.list_namespaces()) == {tuple(item["namespace"]) for item in expected}
        for item in expected:
            assert store.get(tuple(item["namespace"]), item["key"]).value == item["value"]


@pytest.mark.parametrize("path", INDEXED)
def test_a_search_gives_the_scores_that_it_gave(path, opened):
    with opened(path) as store:
        for query, scores in READINGS[path]["scores"].items():
            hits = store.search((), query=query)
            assert {hit.key: hit.score or 0 for hit in hits} == pytest.approx(scores, abs=1e-4)


@pytest.mark.parametrize("path", READINGS)
def test_items_can_be_added_replaced_and_deleted(path, opened):
    deleted, replaced, *others = READINGS[path]["items"]
    texts = {"added": "I keep bees on the roof.", replaced["key"]: "I row every Sunday."}
    with opened(path) as store:
        store.delete(tuple(deleted["namespace"]), deleted["key"])
        for key, text in texts.items():
            store.put(tuple(replaced["namespace"]), key, {"text": text})
    with opened(path) as store:
        now = items(store)
        assert [item for item in now if item["key"] not in texts] == others
        assert {item["key"]: item["value"]["text"] for item in now if item not in others} == texts
        if path in INDEXED:
            for key, text in texts.items():
                best = store.search((), query=text)[0]
                assert (best.key, best.score) == (key, pytest.approx(1, abs=1e-4))


def test_only_the_item_whose_time_is_up_is_swept(opened):
    path = "databases/bundled.db"
    with opened(path) as store:
        store.sweep_ttl()
        assert items(store) == [
            item for item in READINGS[path]["items"] if item["key"] != "expired"
        ]


def test_a_saved_thread_goes_on():
    with closing(connect_sqlite("databases/threads.db")) as connection:
        agent = create_agent(get_chat_model(), checkpointer=SqliteSaver(connection))
        result = agent.invoke(
            {"messages": "What is my name?"}, {"configurable": {"thread_id": "monday"}}
        )
    first, _, _, reply = result["messages"]
    assert first.text == "My name is Ana." and "Ana" in reply.text
