"""A playground's turn runs beside the kernel, and Stop ends it wherever it hangs."""

import asyncio
import signal
import sqlite3
import sys
import threading
import time

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, wrap_model_call
from langchain.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.memory import InMemoryStore
from langgraph.store.sqlite import SqliteStore
from langgraph.types import interrupt

from course_utils import ScriptedChatModel, playground, tool_call
from course_utils.views.stop_button import CLICK, StopButton
from tests.support.playgrounds import click, press_enter

PATIENCE = 120  # seconds; nothing waits this long unless it is broken


class Hang:
    """Ways to hang. Each says when it has begun and ended, and writes if it is let go on."""

    def __init__(self, store=None):
        self.store = store or InMemoryStore()
        self.began, self.woken, self.ended = (threading.Event() for _ in range(3))

    def _guard(self, wait):
        try:
            self.began.set()
            wait()
            self.store.put(("late",), "write", {})
        finally:
            self.ended.set()

    def sleeping(self):
        self._guard(lambda: self.woken.wait(PATIENCE))

    def looping(self):
        def spin():
            while True:
                try:  # noqa: SIM105
                    self.store.put(("busy",), "write", {})
                except Exception:
                    pass

        self._guard(spin)

    def swallowing(self):
        while True:
            try:
                self.began.set()
                while True:
                    time.sleep(0.01)
            except BaseException:
                self.ended.set()

    async def awaiting(self):
        try:
            self.began.set()
            await asyncio.sleep(PATIENCE)
            self.store.put(("late",), "write", {})
        finally:
            self.ended.set()

    async def blocking_the_loop(self):
        self.looping()


async def reached(event):
    assert await asyncio.to_thread(event.wait, PATIENCE)


@tool
async def unused() -> str:
    """Make the agent an async one."""


def agent_calling(hang, way, *others, calls=1, **options):
    hanging = tool("hang", description="Hang.")(getattr(hang, way))
    model = ScriptedChatModel(replies=["Hello.", [tool_call("hang")] * calls, "Still here."])
    parts = {"checkpointer": InMemorySaver(), "store": hang.store}
    return model, create_agent(model, [hanging, *others], **parts, **options)


def graph(node, **parts):
    return StateGraph(MessagesState).add_node("step", node).add_edge(START, "step").compile(**parts)


@pytest.mark.parametrize(
    ("way", "others", "calls"),
    [
        *((way, others, 1) for way in ("sleeping", "looping") for others in ([], [unused])),
        ("looping", [], 2),
        ("swallowing", [], 1),
        ("awaiting", [], 1),
        ("blocking_the_loop", [], 1),
    ],
)
def test_stop_ends_a_tool_and_the_thread_goes_on(way, others, calls):
    async def cell():
        hang = Hang()
        model, agent = agent_calling(hang, way, *others, calls=calls)
        chat = await playground(agent, opening=[("ana", 1, "one")])
        assert chat.stop_button.disabled
        press_enter(chat.message, "two")
        press_enter(chat.message, "three")
        assert not chat.stop_button.disabled
        # In a kernel, a click on Stop is heard on a thread of its own.
        await asyncio.to_thread(lambda: hang.began.wait(PATIENCE) and click(chat, "Stop"))
        await asyncio.wait_for(chat, PATIENCE)
        drawn = repr(chat.static())
        assert "Stopped." in drawn and "assistant: Still here." in drawn
        assert [each.text for each in model.requests[-1]] == ["one", "Hello.", "three"]

        hang.woken.set()
        await reached(hang.ended)
        await reached(chat.turns[1].work._halted)
        assert hang.store.get(("late",), "write") is None
        assert repr(chat.static()) == drawn and len(model.requests) == 3

    asyncio.run(cell())


def test_stop_leaves_a_silent_model_behind_and_its_late_reply_is_not_shown():
    hang = Hang()

    @wrap_model_call
    def silent(request, handler):
        if request.messages[-1].text == "one":
            hang.sleeping()
        return handler(request)

    async def cell():
        model = ScriptedChatModel(replies=["Hi."])
        chat = playground(create_agent(model, middleware=[silent], checkpointer=InMemorySaver()))
        press_enter(chat.message, "one")
        await reached(hang.began)
        click(chat, "Stop")
        chat.say("two")
        hang.woken.set()
        await reached(chat.turns[0].work._halted)
        assert [len(turn.messages) for turn in chat.turns] == [0, 1]
        assert [[each.text for each in sent] for sent in model.requests] == [["two"]]

    asyncio.run(cell())


def test_stop_spares_another_playground():
    async def cell():
        hangs = [Hang(), Hang()]
        chats = [playground(graph(lambda state, hang=each: hang.sleeping())) for each in hangs]
        for chat, hang in zip(chats, hangs, strict=True):
            press_enter(chat.message, "go")
            await reached(hang.began)
        click(chats[0], "Stop")
        await chats[0]
        for hang in hangs:
            hang.woken.set()
            await reached(hang.ended)
        assert [len(hang.store.search(("late",))) for hang in hangs] == [0, 1]

    asyncio.run(cell())


def test_a_sqlite_store_is_usable_after_its_writer_is_stopped():
    async def cell():
        with SqliteStore.from_conn_string(":memory:") as store:
            for _ in range(8):
                hang = Hang(store)
                chat = playground(graph(lambda state, hang=hang: hang.looping(), store=store))
                press_enter(chat.message, "go")
                await reached(hang.began)
                click(chat, "Stop")
                await reached(hang.ended)
                await chat
                assert not store.conn.in_transaction and chat.chat.store_error is None

    asyncio.run(cell())


def test_a_stopped_approval_returns_to_the_pause():
    async def cell():
        hang = Hang()
        gate = HumanInTheLoopMiddleware({"hang": True}, interrupt_mode="per_call")
        model, agent = agent_calling(hang, "sleeping", middleware=[gate])
        chat = playground(agent, opening=[("ana", 1, "one"), ("ana", 1, "two")])
        click(chat, "Approve")
        await reached(hang.began)
        click(chat, "Stop")
        click(await chat, "Reject")
        await chat
        hang.woken.set()
        assert "User rejected" in model.requests[-1][-1].text

    asyncio.run(cell())


def test_a_message_sent_before_a_pause_appeared_does_not_answer_it():
    async def cell():
        hang, got = Hang(), []

        def ask(state):
            hang.sleeping()
            got.append(interrupt("Delete everything?"))

        chat = playground(graph(ask, checkpointer=InMemorySaver()))
        press_enter(chat.message, "Tidy up")
        press_enter(chat.message, "Hello?")
        hang.woken.set()
        assert "not taken as an answer" in repr((await chat).static())
        click(chat, "Reject")
        await chat
        assert got == [False]

    asyncio.run(cell())


def test_code_gets_a_sync_agents_turns_done_and_on_its_own_thread():
    async def cell():
        seen = []
        agent = graph(lambda state: seen.append(threading.current_thread()))
        chat = playground(agent, opening=[("ana", 1, "one")])
        chat.say("two")
        assert seen == [threading.current_thread()] * 2
        assert all(turn.done for turn in chat.turns)

    asyncio.run(cell())


@pytest.mark.parametrize("as_store", [False, True])
def test_a_connection_that_is_bound_to_the_cells_thread_works_from_the_field(as_store):
    async def cell():
        connection = sqlite3.connect(":memory:", isolation_level=None)

        def node(state):
            return {"messages": [("ai", f"{connection.execute('SELECT 42').fetchone()}")]}

        store = SqliteStore(connection) if as_store else None
        chat = playground(graph(node, store=store, checkpointer=InMemorySaver()))
        for text in ("one", "two"):
            press_enter(chat.message, text)
            await asyncio.wait_for(chat, PATIENCE)
        assert [each.text for each in chat.current.state["messages"]] == [
            *("one", "(42,)", "two", "(42,)")
        ]
        assert chat.chat.store_error is None
        connection.close()

    asyncio.run(cell())


def test_interrupting_a_cell_that_awaits_the_opening_stops_it():
    async def cell():
        hang = Hang()
        _, agent = agent_calling(hang, "awaiting")
        chat = playground(agent, opening=[("ana", 1, "one"), ("ana", 1, "two")])
        waiting = asyncio.ensure_future(chat)
        await reached(hang.began)
        waiting.cancel()
        await reached(hang.ended)
        assert "Stopped." in repr((await chat).static())

    asyncio.run(cell())


@pytest.mark.skipif(sys.platform == "win32", reason="a signal cannot be sent to a thread")
def test_one_interrupt_stops_a_tool_that_loops_in_an_opening_turn():
    hang, handler = Hang(), signal.getsignal(signal.SIGINT)
    _, agent = agent_calling(hang, "looping")

    def interrupt_the_cell():
        if hang.began.wait(PATIENCE):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            # Python sleeps through a signal that comes just before a wait. Any other wakes it.
            while not hang.ended.wait(0.2):
                signal.pthread_kill(threading.main_thread().ident, signal.SIGURG)

    signal.signal(signal.SIGURG, lambda *_: None)  # which is ignored by default too
    threading.Thread(target=interrupt_the_cell, daemon=True).start()
    chat = playground(agent, opening=[("ana", 1, "one"), ("ana", 1, "two")])
    assert hang.ended.wait(PATIENCE) and "Stopped." in repr(chat.static())
    assert signal.getsignal(signal.SIGINT) is handler


def test_a_click_that_is_heard_early_is_not_counted_again():
    stops = []
    button = StopButton(lambda: stops.append(1))
    assert button.comm._reply_subshell_for(CLICK, "shell") == "shell" and stops == [1]
    button.click()
    assert stops == [1]


def test_a_tool_that_exits_ends_only_its_turn():
    def node(state):
        raise SystemExit("bye")

    assert "SystemExit: bye" in repr(playground(graph(node), opening=[("ana", 1, "hi")]).static())
