"""The playground, driven through its controls, with real agents, stores and checkpointers."""

import asyncio
from dataclasses import dataclass

import pytest
from deepagents import create_deep_agent
from langchain.agents import create_agent
from langchain.tools import ToolRuntime, tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.memory import InMemoryStore
from langgraph.store.sqlite import SqliteStore
from langgraph.store.sqlite.aio import AsyncSqliteStore
from langgraph.types import interrupt
from pydantic import BaseModel

from course_utils import CourseError, ScriptedChatModel, playground, tool_call
from tests.support.chat_server import chat_server
from tests.support.playgrounds import press_enter


@dataclass
class Context:
    user_id: str


@tool
def save(key: str, value: str, runtime: ToolRuntime[Context]) -> str:
    """Save a fact, or delete it if the value is empty."""
    runtime.store.put(("users", runtime.context.user_id), key, {"text": value} if value else None)
    return "Saved."


@tool
async def save_later(key: str, value: str, runtime: ToolRuntime[Context]) -> str:
    """Save a fact."""
    await runtime.store.aput(("users", runtime.context.user_id), key, {"text": value})
    return f"Saved on loop {id(asyncio.get_running_loop())}."


@tool
def broken() -> str:
    """Fail."""
    raise KeyError("no such shelf")


def build(*replies, tools=(save, broken), make=create_agent, **overrides):
    model = ScriptedChatModel(replies=list(replies))
    parts = {"store": InMemoryStore(), "checkpointer": InMemorySaver()} | overrides
    return model, make(model, list(tools), context_schema=Context, **parts)


def graph(node):
    builder = StateGraph(MessagesState).add_node("step", node).add_edge(START, "step")
    return builder.compile(checkpointer=InMemorySaver())


def heard(model):
    return [message.text for message in model.requests[-1] if message.type != "system"]


def panel(chat, name):
    chat.tabs.value = name
    return chat.detail.value


def test_a_turn_shows_in_every_panel():
    _, agent = build(tool_call("save", key="pet", value="乌龟"), "Done.", system_prompt="Be brief.")
    chat = playground(agent, Context)
    press_enter(chat.message, "My pet is 乌龟")
    calls, sent, checkpoint = (panel(chat, name) for name in chat.tabs.options)
    assert chat.message.value == ""
    assert "My pet is 乌龟" in chat.transcript.value and "Done." in chat.transcript.value
    assert "save(key='pet', value='乌龟')" in calls and "Saved." in calls
    assert "Be brief." in sent and "broken" in sent and "Request 2 of 2" in sent
    assert "4 messages" in checkpoint and "Be brief." not in checkpoint
    assert "added" in chat.store_panel.value and "乌龟" in chat.store_panel.value


def test_leaving_the_field_does_not_send():
    model, agent = build("Hi.")
    playground(agent, Context).message.value = "half a thou"
    assert model.requests == []


def test_only_this_turns_changes_are_marked():
    def saves(**facts):
        return [tool_call("save", key=key, value=value) for key, value in facts.items()]

    _, agent = build(saves(a="1", b="1", c="1"), "Ok.", saves(a="2", b="", d="1"), "Ok.")
    chat = playground(agent, Context, opening=[("ana", 1, "one"), ("ana", 1, "two")])
    assert repr(chat.static()).split("[store]\n")[1].splitlines() == [
        "('users', 'ana')",
        '  d: {"text": "1"} (added)',
        '  a: {"text": "2"} (changed) was {"text": "1"}',
        '  b: {"text": "1"} (deleted)',
        '  c: {"text": "1"}',
    ]
    chat.new_thread()
    assert "added" not in chat.store_panel.value


def test_a_change_shows_first_in_a_crowded_store():
    _, agent = build(tool_call("save", key="zebra", value="1"), "Ok.")
    for number in range(100):
        agent.store.put(("a",), str(number), {})
    panel = playground(agent, Context, opening=[("ana", 1, "hi")]).store_panel.value
    assert "zebra" in panel and "And 71 more" in panel


def test_threads_are_never_shared():
    model, agent = build("Hi.")
    chat = playground(agent, Context, opening=[("ana", 1, "first"), ("ben", 1, "second")])
    assert heard(model) == ["second"]
    chat.user_menu.value = "ana"
    chat.new_thread()
    chat.say("third")
    assert heard(model) == ["third"]
    chat.thread_menu.value = "thread 1"
    chat.say("fourth")
    assert heard(model) == ["first", "Hi.", "fourth"]
    playground(agent, Context, opening=[("ana", 1, "again")])
    assert heard(model) == ["again"]


def test_a_new_user_reaches_the_context_and_the_config():
    class Named(BaseModel):
        user_id: str

    def node(state, config, runtime):
        return {"messages": [("ai", f"{config['configurable']['user_id']}/{runtime.context!r}")]}

    chat = playground(graph(node), Named)
    chat.switch_user("李雷")
    chat.say("hi")
    assert chat.user_menu.value == "李雷"
    assert "assistant: 李雷/Named(user_id='李雷')" in repr(chat.static())


@pytest.mark.parametrize("make", [create_agent, create_deep_agent])
@pytest.mark.parametrize("earlier", [[], ["before"]])
def test_a_thread_survives_failures_with_no_dangling_call(make, earlier):
    both = [tool_call("save", key="k", value="v"), tool_call("broken")]
    model, agent = build(*["Hi." for _ in earlier], both, both, "Fine.", "Still.", make=make)
    chat = playground(agent, Context, opening=[("ana", 1, text) for text in [*earlier, "x", "y"]])
    assert chat.transcript.value.count("KeyError") == 4  # each names it and quotes the line
    chat.say("after")
    chat.say("later")
    assert heard(model) == [*(earlier and ["before", "Hi."]), "after", "Fine.", "later"]


def test_a_provider_accepts_the_thread_after_a_tool_has_failed():
    @tool
    def remember(key: str, value: str) -> str:
        """Save one fact about the user."""
        if value == "Lima":
            raise KeyError(value)
        return "Saved."

    with chat_server() as server:
        model = ChatOpenAI(model="any", base_url=server.base_url, api_key="test")
        agent = create_agent(model, [remember], checkpointer=InMemorySaver())
        turns = [("ana", 1, f"I live in {city}.") for city in ("Oslo", "Lima", "Riga")]
        chat = playground(agent, opening=turns)
    assert [type(turn.error) for turn in chat.turns] == [type(None), KeyError, type(None)]
    assert server.rejected == []
    assert chat.turns[-1].requests[-1].tools == ["remember"]


def test_an_unsolved_starter_shows_in_the_static_view():
    def node(state):
        raise NotImplementedError

    text = repr(playground(graph(node), opening=[("ana", 1, "hi")]).static())
    assert "NotImplementedError: Some code is still to be written." in text
    assert "In `node`" in text


def test_an_agent_that_loops_is_stopped():
    _, agent = build(tool_call("save", key="k", value="v"), checkpointer=None)
    chat = playground(agent, Context, opening=[("ana", 1, "hi")])
    assert "GraphRecursionError" in chat.transcript.value


def test_an_agent_with_no_memory_says_so():
    model, agent = build("Hi.", store=None, checkpointer=None)
    chat = playground(agent, opening=[("ana", 1, "one"), ("ana", 1, "two")])
    assert heard(model) == ["two"]
    assert "no store" in chat.store_panel.value
    assert "no checkpointer" in panel(chat, "Checkpoint")


def test_the_next_message_answers_an_interrupt():
    chat = playground(graph(lambda state: {"messages": [("ai", f"Got {interrupt('Sure?')!r}")]}))
    chat.say("do it")
    assert "Sure?" in chat.transcript.value
    chat.say("true")
    assert repr(chat.static()).count("assistant: Got True") == 1


def test_sync_only_sqlite_works_inside_an_event_loop_and_reports_being_closed():
    async def cell():
        with (
            SqliteSaver.from_conn_string(":memory:") as saver,
            SqliteStore.from_conn_string(":memory:") as store,
        ):
            store.setup()
            call = tool_call("save", key="k", value="v")
            _, agent = build(call, "Ok.", store=store, checkpointer=saver)
            chat = await playground(agent, Context, opening=[("ana", 1, "hi")])
            assert "added" in chat.store_panel.value
        chat.say("again")
        assert "closed database" in chat.transcript.value
        assert "cannot be read" in chat.store_panel.value

    asyncio.run(cell())


def test_async_tools_store_and_checkpointer_run_on_the_callers_loop():
    async def cell():
        async with (
            AsyncSqliteSaver.from_conn_string(":memory:") as saver,
            AsyncSqliteStore.from_conn_string(":memory:") as store,
        ):
            await store.setup()
            call = tool_call("save_later", key="k", value="v")
            model, agent = build(call, "Ok.", tools=[save_later], store=store, checkpointer=saver)
            chat = playground(agent, Context, opening=[("ana", 1, "one")])
            assert "await playground" in repr(chat.static())
            chat.say("two")  # while the first turn is still running
            await asyncio.wait_for(chat, 120)
            here = f"Saved on loop {id(asyncio.get_running_loop())}."
            assert heard(model) == ["one", "", here, "Ok.", "two", "", here]
            assert "8 messages" in panel(chat, "Checkpoint")

    asyncio.run(cell())


def test_an_async_tool_is_noticed_before_the_model_is_called():
    model, agent = build(tool_call("save_later", key="k", value="v"), "Ok.", tools=[save_later])
    chat = playground(agent, Context, opening=[("ana", 1, "hi")])
    assert len(model.requests) == 2 and "added" in chat.store_panel.value


def test_the_status_is_read_at_the_start_and_after_each_turn():
    model, agent = build("Hi.")
    chat = playground(agent, Context, status=lambda: f"<Calls>: {len(model.requests)}")
    assert "&lt;Calls&gt;: 0" in chat.status.value
    chat.say("hi")
    assert "&lt;Calls&gt;: 1" in chat.status.value and chat.status.value in chat.static().html
    assert repr(chat.static()).startswith("[status] <Calls>: 1\n")


@pytest.mark.parametrize("tools", [[save], [save_later]])
def test_an_async_status_is_awaited_on_the_callers_loop(tools):
    async def cell():
        model, agent = build("Hi.", tools=tools)
        loop = asyncio.get_running_loop()

        async def status():
            return f"{len(model.requests)} {asyncio.get_running_loop() is loop}"

        chat = await playground(agent, Context, opening=[("ana", 1, "hi")], status=status)
        assert "1 True" in chat.status.value

    asyncio.run(cell())


def test_a_status_that_fails_is_shown_and_the_chat_goes_on():
    chat = playground(build("Hi.")[1], Context, opening=[("ana", 1, "hi")], status=lambda: 1 / 0)
    assert "The status failed. ZeroDivisionError" in repr(chat.static())
    assert "assistant: Hi." in repr(chat.static())


def test_the_bundle_has_the_widget_and_the_same_static_view_every_time():
    def bundle():
        _, agent = build(tool_call("save", key="k", value="<script>$1$"), "<img onerror=x>")
        chat = playground(agent, Context, opening=[("<i>", "<u>", "<script>")])
        return chat._repr_mimebundle_()

    first, second = bundle(), bundle()
    assert first.pop("application/vnd.jupyter.widget-view+json")
    assert first == {name: second[name] for name in ("text/plain", "text/html")}
    assert not any(raw in first["text/html"] for raw in ("<script", "<img", "<i>", "<u>", "$1$"))


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        ({"agent": StateGraph(MessagesState)}, "compile"),
        ({"context": Context("ana")}, "context=Context"),
        ({"opening": ["hi!"]}, "user, thread, message"),
        ({"status": "3 calls"}, "status is a function"),
        ({"users": []}, "needs a user"),
    ],
)
def test_bad_arguments_name_the_cure(arguments, cure):
    with pytest.raises(CourseError, match=cure):
        playground(**{"agent": build("Hi.")[1]} | arguments)
