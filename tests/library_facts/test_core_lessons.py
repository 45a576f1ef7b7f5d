"""What lessons 01 to 05 say of the libraries without showing it in an output."""

import sys
import typing
from contextlib import closing

import pytest
from langchain.agents import create_agent
from langchain.tools import ToolRuntime, tool
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore
from langgraph.store.sqlite import SqliteStore

from course_utils import ScriptedChatModel, StubEmbeddings, connect_sqlite, open_store, tool_call
from course_utils.checking.trials import Context
from tests.support.servers import new_database

HELLO = {"messages": ["Hello"]}
THREAD = {"configurable": {"thread_id": "1"}}


def test_a_checkpointer_without_a_thread_id_raises():
    agent = create_agent(ScriptedChatModel(replies=["Hi"]), checkpointer=InMemorySaver())
    with pytest.raises(ValueError, match="thread_id"):
        agent.invoke(HELLO)


def test_debug_prints_every_step(capsys):
    create_agent(ScriptedChatModel(replies=["Hi there"]), debug=True).invoke(HELLO)
    assert "Hi there" in capsys.readouterr().out


def test_a_checkpointer_does_not_save_the_context():
    @tool
    def who(runtime: ToolRuntime[Context | None]) -> str:
        """Say who is calling."""
        return repr(runtime.context)

    model = ScriptedChatModel(replies=[tool_call("who"), "Done"])
    agent = create_agent(model, [who], context_schema=Context, checkpointer=InMemorySaver())
    assert "ana" in agent.invoke(HELLO, THREAD, context=Context("ana"))["messages"][-2].text
    assert agent.invoke(HELLO, THREAD)["messages"][-2].text == "None"


def test_typings_typed_dict_is_refused_in_a_tool_only_before_python_3_12():
    class Profile(typing.TypedDict):
        name: str

    def save(profile: Profile) -> str:
        """Save a profile."""

    try:
        refusal = not convert_to_openai_tool(tool(save))
    except Exception as error:
        refusal = "typing_extensions.TypedDict" in str(error)
    assert refusal == (sys.version_info < (3, 12))


def test_the_stock_fake_model_cannot_take_tools():
    with pytest.raises(NotImplementedError):
        GenericFakeChatModel(messages=iter(["Hi"])).bind_tools([])


def test_search_has_no_wildcard_no_or_and_keeps_case():
    store = InMemoryStore()
    store.put(("users", "ana", "facts"), "a.key.with.dots", {"n": 1})
    assert store.search(("users", "*", "facts")) == store.search(("users", "Ana")) == []
    with pytest.raises(ValueError, match="Unsupported operator"):
        store.search(("users",), filter={"n": {"$in": [1]}})


@pytest.mark.parametrize(
    ("operator", "kept"),
    [("$gt", [3]), ("$gte", [2, 3]), ("$lt", [1]), ("$lte", [1, 2]), ("$ne", [1, 3])],
)
def test_filters_compare(operator, kept):
    store = InMemoryStore()
    for number in (1, 2, 3):
        store.put(("n",), str(number), {"n": number})
    assert [item.value["n"] for item in store.search((), filter={"n": {operator: 2}})] == kept


def test_every_comparison_but_ne_fails_on_an_item_without_the_field():
    store = InMemoryStore()
    store.put(("n",), "bare", {})
    for operator in ("$gt", "$gte", "$lt", "$lte"):
        with pytest.raises(TypeError):
            store.search((), filter={"n": {operator: 2}})
    assert [item.key for item in store.search((), filter={"n": {"$ne": 2}})] == ["bare"]


def test_list_namespaces_stops_at_100():
    store = InMemoryStore()
    for number in range(101):
        store.put((str(number),), "key", {})
    assert len(store.list_namespaces()) == 100


def keys_after_putting(store, keys):
    for key in keys:
        store.put(("notes",), key, {})
    return "".join(item.key for item in store.search(("notes",)))


def test_the_in_memory_store_returns_the_oldest_item_first():
    assert keys_after_putting(InMemoryStore(), "bcab") == "bca"


def test_postgres_returns_the_most_recently_updated_item_first(tmp_path):
    with new_database("postgres", tmp_path) as url, open_store(url) as store:
        assert keys_after_putting(store, "bcab") == "bac"


def test_sqlite_returns_the_latest_second_first_and_the_oldest_item_first_within_it():
    with closing(connect_sqlite(":memory:")) as connection:
        store = SqliteStore(connection)
        store.put(("clock",), "key", {})
        assert store.get(("clock",), "key").updated_at.microsecond == 0

        connection.create_function("current_timestamp", 0, lambda: "2030-01-01 00:00:01")
        assert keys_after_putting(store, "bca") == "bca"
        connection.create_function("current_timestamp", 0, lambda: "2030-01-01 00:00:02")
        assert keys_after_putting(store, "zxy") == "zxybca"


def test_the_in_memory_store_lists_a_namespace_that_was_only_read_from():
    store = InMemoryStore()
    store.get(("users", "nobody"), "key")
    assert store.list_namespaces() == [("users", "nobody")]


def test_the_in_memory_store_ignores_dims():
    store = InMemoryStore(index={"embed": StubEmbeddings(), "dims": 3, "fields": ["text"]})
    store.put(("notes",), "key", {"text": "tea"})
    assert store.search(("notes",), query="tea")[0].score == pytest.approx(1)
