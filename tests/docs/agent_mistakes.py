"""The troubleshooting page's mistakes with agents, tools and graphs, each beside its cure."""

import asyncio
import contextlib
import io
import sys
import typing
import warnings
from pathlib import Path
from types import SimpleNamespace

import typing_extensions
from deepagents import create_deep_agent
from deepagents.backends import StateBackend
from fastmcp.client.transports import StdioTransport
from langchain.agents import create_agent
from langchain.agents.middleware import wrap_tool_call
from langchain.tools import ToolRuntime, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command, interrupt

from course_utils import ScriptedChatModel, tool_call
from course_utils.checking.trials import Context, store_with

HELLO, THREAD = {"messages": "Hello"}, {"configurable": {"thread_id": "1"}}
ANA = Context("ana")
STORE = store_with({(("users", "ana"), "profile"): {"city": "Oslo"}})
RUNTIME = SimpleNamespace(store=STORE, context=ANA)


@tool
def look(runtime: ToolRuntime[Context | dict | str | None]) -> str:
    """Look."""
    user = runtime.context.user_id
    return runtime.store.get(("users", user), "profile").value["city"]


@tool("look")
def look_with_care(runtime: ToolRuntime[Context]) -> str:
    """Look."""
    item = runtime.store.get(("users", runtime.context.user_id), "profile")
    return item.value["city"] if item else "Nothing is saved."


@tool("look")
def look_bare(runtime: ToolRuntime) -> str:
    """Look."""
    return "Seen."


@tool("look")
async def look_async() -> str:
    """Look."""
    return "Seen."


def agent(the_tool=look, **options):
    model = ScriptedChatModel(replies=[tool_call("look"), "Done."])
    usual = {"tools": [the_tool], "context_schema": Context, "store": STORE}
    return create_agent(model, **usual | options)


def run(the_tool=look, request=HELLO, config=THREAD, context=ANA, **options):
    """The state after a run in which the tool gave its result."""
    state = agent(the_tool, **options).invoke(request, config, context=context)
    assert state["messages"][-2].status == "success"
    return state


def run_with(name, **fixed):
    return lambda value: run(**fixed, **{name: value})


def state_of(config, checkpointer):
    return agent(checkpointer=checkpointer).get_state(config)


def without_warnings(the_tool):
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        return run(the_tool)


def profile_tool(module):
    def save(profile: module.TypedDict("Profile", {"city": str})) -> str:
        """Save."""

    return run(tools=[look, tool(save)])


async def passes_on(request, handler):
    return await handler(request)


def under_ainvoke(middleware):
    return agent(look_async, middleware=[wrap_tool_call(middleware)]).ainvoke(HELLO)


async def in_a_running_loop(awaited):
    with contextlib.closing(asyncio.sleep(0, "Done.")) as waiting:
        return await waiting if awaited else asyncio.run(waiting)


async def mcp_tools(log_file):
    from langchain.mcp import MCPAdapter

    with contextlib.redirect_stderr(io.StringIO()):
        arguments = ["-m", "course_utils.analyst.server"]
        transport = StdioTransport(sys.executable, arguments, log_file=log_file, keep_alive=False)
        return await MCPAdapter(transport).list_tools()


def graph(node, first="node"):
    builder = StateGraph(MessagesState).add_node("node", node)
    return builder.add_edge(START, first) if first else builder


def node_with_store(annotation):
    def node(state: MessagesState, store: annotation): ...

    return graph(node).compile(store=STORE).invoke(HELLO)


def resumed(checkpointer):
    asking = graph(lambda state: {"messages": interrupt("OK?")}).compile(checkpointer=checkpointer)
    asking.invoke(HELLO, THREAD)
    return asking.invoke(Command(resume="yes"), THREAD)["messages"][-1].text == "yes"


def undocumented(city: str): ...


def documented(city: str):
    """Look."""


def apply_to(make):
    """For a mistake in using a value, not in making it."""
    return lambda use: use(make())


MISTAKES = {
    "Checkpointer requires": (run_with("config", checkpointer=InMemorySaver()), None, THREAD),
    "No checkpointer": (lambda saver: state_of(THREAD, saver), None, InMemorySaver()),
    "Invalid checkpointer": (
        run_with("checkpointer"),
        InMemorySaver,
        InMemoryStore(),
        SqliteSaver.from_conn_string(":memory:"),
        InMemorySaver(),
    ),
    "Expected dict": (run_with("request"), "Hello", [("user", "Hello")], HELLO),
    "Message dict": (
        lambda key: run(request={"messages": [{"role": "user", key: "Hello"}]}),
        "text",
        "content",
    ),
    "'items'": (run_with("config", checkpointer=InMemorySaver()), "1", THREAD),
    "KeyError: 'configurable'": (
        lambda config: state_of(config, InMemorySaver()),
        {"thread_id": "1"},
        THREAD,
    ),
    "KeyError: 'messages'": (
        apply_to(lambda: state_of(THREAD, InMemorySaver()).values),
        lambda values: values["messages"],
        lambda values: values.get("messages", []) == [],
    ),
    "'HumanMessage'": (
        apply_to(lambda: run()["messages"][0]),
        lambda message: message["content"],
        lambda message: (message.type, message.text) == ("human", "Hello"),
    ),
    "attribute 'text'": (
        apply_to(run),
        lambda result: result.text,
        lambda result: result["messages"][-1].text == "Done.",
    ),
    "'get'": (run_with("store"), None, STORE),
    "'NoneType' object has no attribute 'user_id'": (run_with("context"), None, ANA),
    "'NoneType' object has no attribute 'value'": (
        run_with("the_tool", store=InMemoryStore()),
        look,
        look_with_care,
    ),
    "'str' object has no attribute 'user_id'": (run_with("context"), "ana", ANA),
    "'dict' object has no attribute 'user_id'": (
        run_with("context_schema", context={"user_id": "ana"}),
        None,
        Context,
    ),
    "argument: 'key'": (
        apply_to(lambda: STORE),
        lambda store: run(store=InMemoryStore),
        lambda store: store.get(("users", "ana")),
        lambda store: run(store=store),
    ),
    "first argument": (run_with("tools"), look, [look]),
    "not callable": (lambda function: function(runtime=RUNTIME) == "Oslo", look, look.func),
    "Field required": (
        apply_to(lambda: look),
        lambda it: it.invoke({}),
        lambda it: it.func(runtime=RUNTIME) == run(it)["messages"][-2].text == "Oslo",
    ),
    "docstring": (tool, undocumented, documented),
    "serializer": (without_warnings, look_bare, look_with_care),
    "TypedDict": (profile_tool, typing, typing_extensions),
    "sync invocation": (lambda how: getattr(agent(look_async), how)(HELLO), "invoke", "ainvoke"),
    "awrap_tool_call": (under_ainvoke, lambda request, handler: handler(request), passes_on),
    "asyncio.run": (in_a_running_loop, False, True),
    "fileno": (mcp_tools, None, Path("server.log")),
    "entrypoint": (lambda first: graph(lambda state: None, first).compile(), None, "node"),
    "'store'": (node_with_store, InMemoryStore, BaseStore),
    "resume": (resumed, None, InMemorySaver()),
    "factories": (
        lambda backend: create_deep_agent(ScriptedChatModel(replies=[]), backend=backend),
        lambda runtime: StateBackend(),
        StateBackend(),
    ),
}
