"""Fresh stores, and ways to run a learner's tools and agents on them."""

import asyncio
import copy
import inspect
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import AIMessage
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.pregel import Pregel
from langgraph.store.base import BaseStore, Item, Op, PutOp, Result, SearchItem
from langgraph.store.memory import InMemoryStore

from course_utils.checking.spec import Wrong, trying
from course_utils.learner_code import outside_values

EVERYTHING = 100_000
PLAIN = str | int | float | list | tuple | dict | set | None

Contents = dict[tuple[tuple[str, ...], str], dict[str, Any]]


@dataclass(frozen=True)
class Context:
    """Like a lesson's, and with its name, which appears in the errors that learners read."""

    user_id: str


class FreshStore(InMemoryStore):
    """Keeps and returns copies, as a database does, so changing a value without `put` is lost."""

    def put(self, namespace: Any, key: str, value: Any, *args: Any, **kwargs: Any) -> None:
        allowed = isinstance(value, dict | None)
        if not allowed:  # the library's own error names no cause
            raise Wrong(
                f"Your code passed {shown(value)} to `put`. That is not a dictionary, which a "
                'stored value has to be. Wrap it, as in `{"value": ...}`.'
            )
        super().put(namespace, key, value, *args, **kwargs)

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return [_detached(result) for result in super().batch(map(_detached, ops))]

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return self.batch(ops)


def _detached(thing: Any) -> Any:
    """An operation or a result with its own copy of each value, the only part that can change."""
    if isinstance(thing, PutOp):
        return thing._replace(value=copy.deepcopy(thing.value))
    if isinstance(thing, list):
        return [_detached(part) for part in thing]
    if isinstance(thing, Item):
        if not isinstance(thing, SearchItem):  # `get` returns the store's own item, `search` not
            thing = copy.copy(thing)
        thing.value = copy.deepcopy(thing.value)
    return thing


def contents(store: BaseStore) -> Contents:
    """Every value in a store, by namespace and key."""
    return {(item.namespace, item.key): item.value for item in store.search((), limit=EVERYTHING)}


def store_with(items: Contents) -> FreshStore:
    store = FreshStore()
    for (namespace, key), value in items.items():
        store.put(namespace, key, value)
    return store


def copy_of(store: BaseStore) -> FreshStore:
    """Another store with the same items, as after a restart."""
    return store_with(contents(store))


def call(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Call a learner's function, whether it is `def` or `async def`."""
    with trying(f"I called {_call_text(function, args, kwargs)}."):
        return _finished(function(*args, **kwargs))


async def acall(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """`call`, for a check that is `async def` itself."""
    with trying(f"I called {_call_text(function, args, kwargs)}."):
        result = function(*args, **kwargs)
        return await result if inspect.isawaitable(result) else result


def _finished(result: Any) -> Any:
    return asyncio.run(result) if inspect.iscoroutine(result) else result


def _call_text(function: Any, args: Iterable[Any], kwargs: dict[str, Any]) -> str:
    def brief(value: Any) -> str:
        if isinstance(value, BaseStore):
            return "store"
        return shown(value) if isinstance(value, PLAIN) else f"<{type(value).__name__}>"

    name = getattr(function, "__name__", None) or getattr(function, "name", "your code")
    given = [*map(brief, args), *(f"{key}={brief(value)}" for key, value in kwargs.items())]
    return f"`{name}({', '.join(given)})`"


def model_arguments(tool: Any) -> dict[str, Any]:
    """The schema of each argument that a model is offered for a learner's tool."""
    if not isinstance(tool, BaseTool):
        name = getattr(tool, "__name__", "Your answer")
        raise Wrong(f"`{name}` is not a tool, so no agent can offer it. Is `@tool` above it?")
    return convert_to_openai_tool(tool)["function"]["parameters"].get("properties", {})


class ToolTrial:
    """Runs a learner's tool as an agent would, with a real runtime and no model."""

    def __init__(self, tool: Any, *arguments: str) -> None:
        offered = model_arguments(tool)
        if set(offered) != set(arguments):
            raise Wrong(
                f"The model should fill in {_listed(arguments)} for `{tool.name}`, but it is "
                f"asked for {_listed(offered)}. Only a parameter annotated `ToolRuntime[...]` is "
                "hidden from it."
            )
        self.tool = tool
        builder = StateGraph(MessagesState)
        builder.add_node("tools", ToolNode([tool], handle_tool_errors=False))
        self.graph = builder.add_edge(START, "tools").compile()

    def __call__(self, store: BaseStore, context: Any, /, **arguments: Any) -> str:
        """The text that the model would get back. `context` is a user id or a context object."""
        request = {"name": self.tool.name, "args": copy.deepcopy(arguments), "id": "call-1"}
        state: Any = {"messages": [AIMessage("", tool_calls=[request])]}
        self.graph.store = store
        only_async = getattr(self.tool, "func", True) is None
        run: Any = self.graph.ainvoke if only_async else self.graph.invoke
        context = Context(context) if isinstance(context, str) else context
        who = f" for the user {context.user_id}" if hasattr(context, "user_id") else ""
        with trying(f"I called {_call_text(self.tool, (), arguments)}{who}."):
            result = _finished(run(state, context=context))
        reply = str(result["messages"][-1].text)
        if reply.startswith("Item(namespace="):
            raise Wrong(f"`{self.tool.name}` returned a whole item. The data is in its `.value`.")
        return reply


def refuse_builtin_hash(*answers: Any) -> None:
    """It passes any test made in one process, so it has to be looked for."""
    if any(value is hash for _, value in outside_values(answers)):
        raise Wrong(
            "Python's `hash` gives another number in every process, so this would change after "
            "a restart. The digests in `hashlib` do not."
        )


@contextmanager
def refuse_kept_variable(answer: Any, cure: str) -> Iterator[None]:
    """Fails if the block changes a collection that the answer takes from the notebook.

    Give the answer input that it has never seen, or a second run of the check changes nothing.
    """

    def kept() -> dict[str, str]:
        return {name: repr(it) for name, it in outside_values([answer]) if isinstance(it, Sized)}

    before = kept()
    yield
    for name, value in kept().items():
        if value != before.get(name):
            raise Wrong(
                f"Your code keeps data in a variable, `{name}`, which is gone after a restart. "
                f"{cure}"
            )


def built(factory: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Pregel:
    """The agent or compiled graph that a learner's factory returns."""
    agent = call(factory, *args, **kwargs)
    if not isinstance(agent, Pregel):
        cause = "Did you call `compile`?" if isinstance(agent, StateGraph) else "Is it returned?"
        raise Wrong(f"I expected an agent that I can invoke, and got {shown(agent)}. {cause}")
    return agent


def say(agent: Any, text: str, *, user: str, thread: str) -> str:
    """An agent's reply to one message."""
    with trying(f"The user {user} said {shown(text)}."):
        result = agent.invoke(
            {"messages": [{"role": "user", "content": text}]},
            {"configurable": {"thread_id": thread, "user_id": user}, "recursion_limit": 50},
            context=Context(user),
        )
    return str(result["messages"][-1].text)


def shown(value: Any) -> str:
    """A value as a check's message quotes it: short, and with no memory address."""
    if not isinstance(value, PLAIN):
        name = type(value).__name__
        return f"{'an' if name[0] in 'AEIOaeio' else 'a'} `{name}`"
    text = value if isinstance(value, str) else repr(value)
    text = text if len(text) <= 200 else f"{text[:200]}..."
    return f'"{text}"' if isinstance(value, str) else text


def _listed(names: Iterable[str]) -> str:
    return " and ".join(f"`{name}`" for name in names) or "nothing"
