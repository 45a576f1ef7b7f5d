"""Tell whether an agent has a part that runs only under `ainvoke`.

LangChain has no call that says so. Nor can every agent be run that way: `SqliteSaver` and plain
`wrap_*` middleware work only under `invoke`.
"""

from collections.abc import Iterator
from contextlib import suppress
from traceback import walk_tb
from types import FunctionType, MethodType
from typing import Any

from langchain.agents.middleware import AgentMiddleware
from langchain_core.runnables import Runnable, RunnableBinding, RunnableSequence
from langgraph.graph.state import CompiledStateGraph
from langgraph.prebuilt import ToolNode
from langgraph.pregel import Pregel

from course_utils.views.background import belongs_to_a_loop
from course_utils.views.failure import root_cause

LIBRARIES = {"langchain", "langsmith", "deepagents"}


def is_async(agent: Pregel) -> bool:
    """As far as can be seen before it runs."""
    return (
        belongs_to_a_loop(agent.store)
        or belongs_to_a_loop(agent.checkpointer)
        or any(map(_is_async_only, _all_parts(agent, {})))
    )


def is_refusal_to_run_sync(error: BaseException) -> bool:
    """Whether an async-only part raised this error or its cause, on being called without await."""
    seen: list[BaseException] = []
    cause: BaseException | None = error
    while cause is not None and (cause := root_cause(cause)) not in seen:
        seen.append(cause)
        for frame, _ in list(walk_tb(cause.__traceback__))[-1:]:
            if _is_async_only(frame.f_locals.get("self")):
                return isinstance(cause, NotImplementedError | TypeError)
        cause = cause.__cause__ or cause.__context__
    return False


def _is_async_only(part: object) -> bool:
    if isinstance(part, AgentMiddleware):  # its other hooks become nodes
        hooks = ("wrap_model_call", "wrap_tool_call")
        return any(_defines(part, f"a{hook}") and not _defines(part, hook) for hook in hooks)
    return _async_function(part) is not None and getattr(part, "func", None) is None


def _defines(middleware: AgentMiddleware, hook: str) -> bool:
    return getattr(type(middleware), hook) is not getattr(AgentMiddleware, hook)


def _async_function(part: object) -> object:
    """A node's or a tool's."""
    if not isinstance(part, Runnable):
        return None
    return getattr(part, "afunc", None) or getattr(part, "coroutine", None)


def _all_parts(part: object, seen: dict[int, object]) -> Iterator[object]:
    if id(part) not in seen:
        seen[id(part)] = part  # kept, so that nothing else is given its id
        yield part
        for inner in _parts(part):
            yield from _all_parts(inner, seen)


def _parts(part: Any) -> list[Any]:
    if isinstance(part, Pregel):
        edges = part.builder.branches.values() if isinstance(part, CompiledStateGraph) else []
        routers = [branch.path for branches in edges for branch in branches.values()]
        return [*(node.bound for node in part.nodes.values()), *routers]
    if isinstance(part, ToolNode):
        return list(part.tools_by_name.values())
    if isinstance(part, RunnableBinding):
        return [part.bound]
    if isinstance(part, RunnableSequence):
        return part.steps
    if isinstance(part, MethodType):
        return [part.__self__]
    if isinstance(part, FunctionType):
        return _enclosed_by(part)
    if isinstance(part, dict):  # Deep Agents' subagents, by name
        return [each for each in part.values() if isinstance(each, Runnable)]
    return [_async_function(part)]


def _enclosed_by(function: FunctionType) -> list[Any]:
    """An agent has no public list of its middleware or subagents: only closures hold them.

    A learner's function is not looked into, as it decides for itself how to call what it uses.
    """
    values = []
    if function.__globals__.get("__name__", "").partition(".")[0] in LIBRARIES:
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # a variable that was never assigned
                values.append(cell.cell_contents)
    return values
