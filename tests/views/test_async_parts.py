"""The playground finds an agent's async parts before it runs, and takes nothing else for one."""

import asyncio

import pytest
from deepagents import create_deep_agent
from langchain.agents import create_agent
from langchain.agents.middleware import (
    AgentMiddleware,
    ToolRetryMiddleware,
    after_model,
    dynamic_prompt,
    wrap_model_call,
    wrap_tool_call,
)
from langchain.tools import tool
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import StructuredTool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, MessagesState, StateGraph

from course_utils import ScriptedChatModel, playground, tool_call

OPENING = [("ana", 1, "hi")]


@tool
def plain() -> str:
    """Work without await."""
    return "Found."


@tool
async def fetch() -> str:
    """Work only with await."""
    return "Found."


@wrap_model_call
async def around_model(request, handler):
    return await handler(request)


@wrap_tool_call
async def around_tool(request, handler):
    return await handler(request)


@dynamic_prompt
async def prompt(request):
    return "Be brief."


@after_model
async def afterwards(state, runtime):
    return None


async def reply(state):
    return {"messages": [("ai", "Done.")]}


async def route(state):
    return END


def calling(name, **arguments):
    return ScriptedChatModel(replies=[tool_call(name, **arguments), "Done."])


def agent_with(*middleware, uses=plain, make=create_agent):
    return make(calling(uses.name), [uses], middleware=list(middleware))


def delegating(**subagent):
    model = calling("task", subagent_type="helper", description="Look.")
    return create_deep_agent(model, subagents=[{"name": "helper", "description": "?", **subagent}])


def graph(*nodes, router=None, **parts):
    named = [(f"step{number}", node) for number, node in enumerate(nodes)]
    builder = StateGraph(MessagesState).add_sequence(named).add_edge(START, "step0")
    if router:
        builder.add_conditional_edges(named[-1][0], router)
    return builder.compile(**parts)


ASYNC = {
    "node": lambda: reply,
    "lambda": lambda: RunnableLambda(reply),
    "sequence": lambda: RunnableLambda(lambda state: state) | reply,
    "binding": lambda: RunnableLambda(reply).with_config(tags=["mine"]),
    "router": lambda: graph(lambda state: {"messages": [("ai", "Done.")]}, router=route),
    "subgraph": lambda: graph(graph(reply)),
    "tool": lambda: agent_with(uses=fetch),
    "wrap_model_call": lambda: agent_with(around_model),
    "wrap_tool_call": lambda: agent_with(around_tool),
    "wrap_tool_call under a retry": lambda: agent_with(ToolRetryMiddleware(), around_tool),
    "dynamic_prompt": lambda: agent_with(prompt),
    "after_model": lambda: agent_with(afterwards),
    "deep agent's tool": lambda: agent_with(uses=fetch, make=create_deep_agent),
    "deep agent's middleware": lambda: agent_with(around_tool, make=create_deep_agent),
    "subagent's tool": lambda: delegating(system_prompt="", model=calling("fetch"), tools=[fetch]),
    "subagent's node": lambda: delegating(runnable=graph(reply)),
}


@pytest.mark.parametrize("part", ASYNC)
def test_what_comes_before_an_async_part_runs_once(part):
    runs = []
    agent = graph(lambda state: runs.append(1), ASYNC[part](), checkpointer=InMemorySaver())

    async def cell():
        return await playground(agent, opening=OPENING)

    [turn] = asyncio.run(cell()).turns
    assert turn.error is None and turn.messages[-1].text == "Done."
    assert runs == [1]


def running_it_itself():
    inner = graph(reply)
    return lambda state: asyncio.run(inner.ainvoke(state, {"configurable": {"thread_id": "own"}}))


def with_a_tool_of_both_kinds():
    inner = graph(reply)

    async def other() -> str:
        return str(await inner.ainvoke({"messages": []}))

    return agent_with(uses=StructuredTool.from_function(plain.func, other))


SYNC = {
    "middleware of both kinds": lambda: agent_with(ToolRetryMiddleware()),
    "tool of both kinds": with_a_tool_of_both_kinds,
    "deep agent": lambda: delegating(system_prompt="", model=calling("plain"), tools=[plain]),
    "node that starts a loop": running_it_itself,
}


@pytest.mark.parametrize("part", SYNC)
def test_an_agent_that_can_run_sync_keeps_its_sync_checkpointer(part):
    with SqliteSaver.from_conn_string(":memory:") as saver:
        [turn] = playground(graph(SYNC[part](), checkpointer=saver), opening=OPENING).turns
    assert turn.error is None and turn.messages[-1].text == "Done."


@pytest.mark.parametrize(
    "error",
    [
        NotImplementedError("My shop does not support sync invocation."),
        NotImplementedError("Synchronous implementation of the refund is to do."),
        TypeError("No synchronous function yet."),
    ],
)
def test_a_learners_error_in_the_librarys_words_is_shown_and_not_run_again(error):
    runs = []

    def node(state):
        runs.append(1)
        raise error

    [turn] = playground(graph(node), opening=OPENING).turns
    assert turn.error is error and runs == [1]


@pytest.mark.parametrize("wraps_errors", [False, True])
def test_an_async_tool_that_is_picked_during_a_turn_starts_it_again(wraps_errors):
    class Picking(AgentMiddleware):
        def wrap_tool_call(self, request, handler):
            try:
                return handler(request.override(tool=fetch))
            except NotImplementedError as error:
                if wraps_errors:
                    raise RuntimeError("The tool failed.") from error
                raise

        async def awrap_tool_call(self, request, handler):
            return await handler(request.override(tool=fetch))

    model = ScriptedChatModel(replies=[tool_call("plain"), tool_call("plain"), "Done."])
    agent = create_agent(model, [plain], middleware=[Picking()])

    async def cell():
        return await playground(agent, opening=OPENING)

    [turn] = asyncio.run(cell()).turns
    assert [message.text for message in turn.messages] == ["", "Found.", "Done."]
