"""What lesson 15 says about budgets, summaries and checkpoints, and does not show."""

import inspect
from typing import Annotated, get_args, get_type_hints

import pytest
from langchain.agents import AgentState, create_agent
from langchain.agents.middleware import (
    ClearToolUsesEdit,
    ContextEditingMiddleware,
    SummarizationMiddleware,
    before_model,
    wrap_model_call,
)
from langchain_core.messages import AIMessage, AIMessageChunk, HumanMessage
from langchain_core.messages.ai import InputTokenDetails
from langchain_core.messages.utils import count_tokens_approximately as tokens
from langchain_core.tools import tool
from langgraph.channels import DeltaChannel
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver

from course_utils import ScriptedChatModel, tool_call
from tests.support.servers import new_postgres_database
from tests.support.solution_cells import SolutionRun

CONFIG = {"configurable": {"thread_id": "1"}}


@pytest.fixture(scope="module")
def lesson():
    return SolutionRun("15").through("def move_thread")


@pytest.fixture
def saver():
    with SqliteSaver.from_conn_string(":memory:") as saver:
        yield saver


def chat(saver, turns, durability=None, **options):
    agent = create_agent(ScriptedChatModel(replies=["Noted."]), checkpointer=saver, **options)
    for number in range(turns):
        agent.invoke({"messages": [HumanMessage(f"Turn {number}")]}, CONFIG, durability=durability)
    return agent


def texts(agent, config=CONFIG):
    return [message.text for message in agent.get_state(config).values.get("messages", [])]


def deltas(reducer, **options):
    class State(AgentState):
        messages: Annotated[list, DeltaChannel(reducer, **options)]

    return State


@tool
def track() -> str:
    """Look up the parcel."""
    return "At the depot."


def test_overriding_a_request_leaves_the_thread_whole(saver):
    @wrap_model_call
    def last_only(request, handler):
        return handler(request.override(messages=request.messages[-1:]))

    assert len(texts(chat(saver, 3, middleware=[last_only]))) == 6


def test_the_estimate_is_four_characters_a_token_in_any_script():
    def size(text):
        return tokens([HumanMessage(text * 800)]) - tokens([HumanMessage(text * 400)])

    assert size("a") == size("字") == 100


def test_a_reply_has_a_place_for_cache_hits():
    assert "cache_read" in InputTokenDetails.__annotations__


def test_the_summariser_is_hidden_and_its_summary_is_not():
    summariser = ScriptedChatModel(replies=["The gist."])
    summarise = SummarizationMiddleware(summariser, trigger=("messages", 2), keep=("messages", 1))
    agent = create_agent(ScriptedChatModel(replies=["Noted."]), middleware=[summarise])
    stream = agent.stream({"messages": ["One.", "Two."]}, stream_mode="messages")
    assert [type(message) for message, _ in stream if "gist" in message.text] == [HumanMessage]


def test_a_chunk_is_an_ai_message_of_another_type():
    assert isinstance(AIMessageChunk(""), AIMessage)
    assert AIMessageChunk("").type != AIMessage("").type


@pytest.mark.parametrize("tags", [[], ["nostream"]])
def test_only_a_tag_hides_a_second_model_in_the_model_node(tags):
    @wrap_model_call
    def asking(request, handler):
        ScriptedChatModel(replies=["Aside."]).invoke("Well?", {"tags": tags})
        return handler(request)

    agent = create_agent(ScriptedChatModel(replies=["Noted."]), middleware=[asking])
    passed = [
        message.text
        for message, metadata in agent.stream({"messages": ["Hi."]}, stream_mode="messages")
        if isinstance(message, AIMessage) and metadata["langgraph_node"] == "model"
    ]
    assert ("Aside." in passed) == (not tags)


def test_before_hooks_run_in_the_order_of_the_list():
    ran = []
    hooks = [before_model(lambda *_, name=name: ran.append(name), name=name) for name in "ba"]
    chat(InMemorySaver(), 1, middleware=hooks)
    assert ran == ["b", "a"]


@pytest.mark.parametrize(("keep", "seen"), [(0, "[cleared]"), (1, "At the depot.")])
def test_clearing_can_hide_a_new_result_and_never_changes_the_thread(keep, seen):
    model = ScriptedChatModel(replies=[tool_call("track"), "Noted."])
    clearing = ContextEditingMiddleware(edits=[ClearToolUsesEdit(trigger=1, keep=keep)])
    result = create_agent(model, [track], middleware=[clearing]).invoke({"messages": ["Where?"]})
    assert model.requests[-1][-1].text == seen
    assert result["messages"][2].text == "At the depot."


@pytest.mark.parametrize(("durability", "each_turn"), [(None, 3), ("exit", 1)])
def test_how_many_checkpoints_a_turn_writes(saver, durability, each_turn):
    chat(saver, 4, durability)
    assert len(list(saver.list(CONFIG))) == 4 * each_turn


def test_the_sizes_that_the_chart_shows(lesson):
    whole, snapped, delta = map(lesson.growth, lesson.SCHEMAS.values())
    assert 3.6 < whole["40 turns"] / whole["20 turns"] < 4
    assert 850 < whole["40 turns"] < 900
    assert 2.7 < snapped["40 turns"] / snapped["20 turns"] < 4
    assert 1.9 < delta["40 turns"] / delta["20 turns"] < 2.1


def test_the_channel_is_in_beta():
    assert "`DeltaChannel` is in beta" in inspect.getdoc(DeltaChannel)


def test_by_default_the_fiftieth_turn_has_the_first_snapshot(lesson, saver):
    chat(saver, 51, "exit", state_schema=deltas(lesson.appended))
    newest_first = [each.checkpoint["channel_values"] for each in saver.list(CONFIG)]
    assert [n for n, values in enumerate(newest_first) if "messages" in values] == [1]


def test_a_reducer_gets_one_write_in_a_turn_and_many_on_loading(lesson, saver):
    batches = []

    def counting(messages, writes):
        batches.append(len(writes))
        return lesson.appended(messages, writes)

    agent = chat(saver, 1, state_schema=deltas(counting))
    assert set(batches) == {1}
    texts(agent)
    assert batches[-1] == 2


@pytest.mark.parametrize("write", [[HumanMessage("Hi.")], HumanMessage("Hi."), "Hi."])
def test_a_write_need_not_be_a_list(lesson, saver, write):
    agent = chat(saver, 0, state_schema=lesson.Thread)
    agent.invoke({"messages": write}, CONFIG)
    assert texts(agent) == ["Hi.", "Noted."]


def test_the_lessons_reducer_is_the_services(lesson):
    from assistant.agent import appended

    writes = [[HumanMessage("a", id="1")], AIMessage("b", id="2"), [HumanMessage("c", id="1")]]
    assert lesson.appended([], writes) == appended([], writes)
    assert [message.text for message in appended([], writes)] == ["c", "b"]


@pytest.mark.parametrize(("as_node", "waiting"), [(None, ("model",)), ("model", ())])
def test_a_write_as_no_node_leaves_a_new_thread_waiting_for_the_model(saver, as_node, waiting):
    agent = chat(saver, 0)
    assert agent.get_state(CONFIG).values == {}
    agent.update_state(CONFIG, {"messages": [HumanMessage("Hi.")]}, as_node=as_node)
    assert agent.get_state(CONFIG).next == waiting
    agent.invoke(None, CONFIG)
    assert ("Noted." in texts(agent)) == bool(waiting)


def test_the_lessons_thread_is_the_services(lesson):
    from assistant.agent import Thread

    def channel(schema):
        return get_args(get_type_hints(schema, include_extras=True)["messages"])[1]

    assert channel(lesson.Thread).snapshot_frequency == channel(Thread).snapshot_frequency


def test_a_thread_of_whole_lists_goes_on_as_deltas_and_shrinks_only_when_moved(lesson, saver):
    def size():
        return saver.conn.execute(lesson.BYTES).fetchone()[0]

    before = texts(chat(saver, 20))
    grown = size()
    agent = chat(saver, 1, state_schema=lesson.Thread)
    assert texts(agent) == [*before, "Turn 0", "Noted."]
    assert size() > grown
    lesson.move_thread(agent, "1", "2")
    assert size() < grown / 10
    moved = {"configurable": {"thread_id": "2"}}
    agent.invoke({"messages": [HumanMessage("Again")]}, moved)
    assert texts(agent, moved) == [*before, "Turn 0", "Noted.", "Again", "Noted."]


def test_deleting_old_checkpoints_silently_loses_a_thread_of_deltas(lesson, saver):
    agent = chat(saver, 3, state_schema=lesson.Thread)
    latest = agent.get_state(CONFIG).config["configurable"]["checkpoint_id"]
    for table in ("checkpoints", "writes"):
        saver.conn.execute(f"DELETE FROM {table} WHERE checkpoint_id != ?", [latest])
    assert texts(agent) == []


def test_sqlite_cannot_prune(saver):
    with pytest.raises(NotImplementedError):
        saver.prune(["1"])


def test_postgres_prunes_whole_lists_and_refuses_deltas(lesson):
    with new_postgres_database() as url:
        from langgraph.checkpoint.postgres import PostgresSaver

        with PostgresSaver.from_conn_string(url) as saver:
            saver.setup()
            agent = chat(saver, 3)
            saver.prune(["1"])
            assert (len(list(saver.list(CONFIG))), len(texts(agent))) == (1, 6)
            saver.delete_thread("1")
            chat(saver, 3, state_schema=lesson.Thread)
            with pytest.raises(NotImplementedError):
                saver.prune(["1"])
