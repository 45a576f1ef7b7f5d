"""Every view shows a user's text whole and unchanged."""

import html

import pytest
from langchain.agents import create_agent
from langchain_core.messages import HumanMessage
from langgraph.store.memory import InMemoryStore

from course_utils import (
    ScriptedChatModel,
    StubEmbeddings,
    expect_error,
    explore_store,
    playground,
    search_lab,
    show_hits,
    show_steps,
    show_store,
    show_table,
)
from course_utils.settings import SEALED
from course_utils.views import failure

ADDRESS = "It crashed at 0xDEADBEEF today"
TEXTS = {
    "address": ADDRESS,
    "repr": "It printed <Job object at 0x7f3a12bc90d0> twice",
    "uuid": "My order is 3f2b8c1e-9d4a-4e7b-8a61-0c5d2e7f9b13 or 3f2b8c1e9d4a4e7b8a610c5d2e7f9b13",
    "time": "The alarm rang at 2031-03-02T09:00:00.125Z",
    "long": "word " * 6000 + "end",
}


def views_of(text, monkeypatch):
    store = InMemoryStore()
    store.put(("notes",), "k", {"text": text})
    agent = create_agent(ScriptedChatModel(replies=["Hi."]), store=store)
    chat = playground(agent, opening=[("ana", 1, text)])
    errors = []
    monkeypatch.setattr(failure, "display", errors.append)
    with expect_error():
        raise ValueError(text)
    return [
        show_store(store),
        show_hits(store.search(())),
        show_table([{"text": text}]),
        show_steps([HumanMessage(text)]),
        explore_store(store).static(),
        search_lab([text], {"stub": StubEmbeddings()}, query="q").static(),
        chat._conversation(),
        chat._store(),
        *errors,
    ]


@pytest.mark.parametrize("kind", TEXTS)
def test_a_text_is_there_in_full(kind, monkeypatch):
    for view in views_of(TEXTS[kind], monkeypatch):
        assert TEXTS[kind] in repr(view)
        assert TEXTS[kind] in html.unescape(view._repr_html_())
        assert ("<details>" in view.html) == (kind == "long")


def test_a_sealed_run_drops_only_an_objects_address(monkeypatch):
    monkeypatch.setenv(SEALED, "1")
    for view in views_of(f"{ADDRESS}: {object()}", monkeypatch):
        assert f"{ADDRESS}: <object object>" in repr(view)
        assert f"{ADDRESS}: <object object>" in html.unescape(view._repr_html_())
