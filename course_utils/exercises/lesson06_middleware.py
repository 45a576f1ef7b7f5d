"""Checks for the last two milestones of lesson 06: the middleware."""

import inspect
import warnings
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, wrap_tool_call
from langchain.tools import tool
from langchain_core.messages import ToolMessage
from langgraph.checkpoint.memory import InMemorySaver

from course_utils.analyst.server import CALLS, build_server
from course_utils.checking.spec import Wrong, trying
from course_utils.checking.trials import shown
from course_utils.exercises.lesson06_setting import (
    described,
    file_note,
    last_result,
    note_store,
)
from course_utils.models.scripted import ScriptedChatModel, tool_call

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", message="`langchain.mcp` is in beta")
    from langchain.mcp import MCPAdapter

PROFILE, UPDATE = "nimbrevik-water/profile.md", "nimbrevik-water/update.md"


async def memory_first(middleware: Any) -> str:
    stack = _supervised(middleware, "memory_first")
    store = note_store()
    water = file_note(store, "kofi", "Nimbrevik Water", "Hears leaks at night.", "Dripsleuth")
    cider = file_note(store, "kofi", "Oddny Cider", "Presses pears.")
    energy = file_note(store, "mei", "Brindlemoor Energy", "Runs on the tides.")

    @tool
    def search_diary(query: str) -> str:
        """Search the user's diary."""
        return "Dentist at nine."

    async with MCPAdapter(build_server()) as server:
        tools = [*await server.list_tools(), search_diary]

        async def attempt(tried: str, user: str, call: Any) -> tuple[ToolMessage, int]:
            """What the model is told when it makes this call, and what the server counted."""
            model = ScriptedChatModel(replies=[call, "Done."])
            agent = create_agent(model, tools, middleware=stack, store=store)
            before = await _calls(server)
            with trying(tried):
                return await last_result(agent, user), await _calls(server) - before

        for user, query, note, where in [
            ("kofi", "Nimbrevik Water", water, "on which kofi has a note"),
            ("kofi", "Dripsleuth news", water, "which mentions an alias in kofi's note"),
            ("mei", "Brindlemoor Energy", energy, "on which mei has a note"),
        ]:
            tried = f"The model searched for {shown(query)}, {where}."
            told, cost = await attempt(tried, user, tool_call("search_documents", query=query))
            if cost:
                also = " The model got the note, but `handler` was called as well."
                raise Wrong(
                    f"{tried} Expected no research call, and counted {cost}."
                    + also * (note["summary"] in told.text)
                )
            if described(note, middleware) not in told.text or cider["summary"] in told.text:
                raise Wrong(f"{tried} Expected `describe(note)`, got {shown(told.text)}.")
            if told.status == "error":
                raise Wrong(
                    f'{tried} It got the note with `status="error"`, which says that the search '
                    "failed and invites another try. Leave `status` out."
                )

        for user, query, found, where in [
            ("kofi", "Pellucine Optics", "pellucine-optics/", "on which kofi has no note"),
            ("kofi", "Pellucine Optics", "pellucine-optics/", "a second time, still with no note"),
            ("mei", "Brindlemoor Foods", "brindlemoor-foods/", "and mei's note is on another firm"),
            ("mei", "Nimbrevik Water", PROFILE, "for mei, and only kofi has that note"),
        ]:
            tried = f"The model searched for {shown(query)}, {where}."
            told, cost = await attempt(tried, user, tool_call("search_documents", query=query))
            if cost != 1 or found not in told.text:
                raise Wrong(
                    f"{tried} Expected one research call and its result. I counted {cost}, and got "
                    f"{shown(told.text)}."
                )

        for name, arguments, expected, price in [
            ("read_document", {"document_id": PROFILE}, "fire hydrants", 1),
            ("search_diary", {"query": "Nimbrevik Water"}, "Dentist", 0),
        ]:
            tried = f"The model called `{name}` with {arguments}."
            told, cost = await attempt(tried, "kofi", tool_call(name, **arguments))
            if expected not in told.text:
                raise Wrong(f"{tried} Expected that tool's own result, got {shown(told.text)}.")
            if cost != price:
                raise Wrong(f"{tried} Expected a research count of {price}, and counted {cost}.")

    await _misnamed(stack, store)
    return "A search with a note never reached the server, and every other call went ahead."


async def _misnamed(stack: list[Any], store: Any) -> None:
    @tool
    def search_documents(query: str) -> str:
        """Search the documents."""
        return "Nothing."

    model = ScriptedChatModel(replies=[tool_call("search_documents", q="Pellucine"), "Done."])
    tried = 'The model misnamed the argument: it called `search_documents(q="Pellucine")`.'
    with trying(tried):
        agent = create_agent(model, [search_documents], middleware=stack, store=store)
        told = await last_result(agent, "kofi")
    if told.status != "error" and "query" not in told.text:
        raise Wrong(f"{tried} Expected the tool's own error, got {shown(told.text)}.")


async def cite_sources(middleware: Any) -> str:
    stack = _supervised(middleware, "cite_sources")
    note = {"topic": "Nimbrevik", "summary": "Finds leaks.", "aliases": ["Dripsleuth"]}
    saved = []

    @tool
    def save_note(
        topic: str, summary: str, sources: list[str], aliases: list[str] | None = None
    ) -> str:
        """Save a note."""
        saved.append({"topic": topic, "summary": summary, "aliases": aliases, "sources": sources})
        return "Filed."

    @tool
    def print_documents(document_id: str, sources: list[str]) -> str:
        """Print a document, and a list of its sources."""
        return f"Printed {sources}."

    def read(*names: str) -> list[Any]:
        return [tool_call("read_document", document_id=name) for name in names]

    search = tool_call("search_documents", query="Nimbrevik Water")
    printing = tool_call("print_documents", document_id=UPDATE, sources=["atlas.md"])
    both = [PROFILE, UPDATE]
    async with MCPAdapter(build_server()) as server:
        tools = [*await server.list_tools(), save_note, print_documents]

        async def attempt(tried: str, *replies: Any) -> str:
            """What the model is told last, in a new thread of these replies. Text ends a turn."""
            saved.clear()
            model = ScriptedChatModel(replies=[*replies, "Done."])
            agent = create_agent(model, tools, middleware=stack, checkpointer=InMemorySaver())
            with trying(tried):
                for _ in range(1 + sum(isinstance(reply, str) for reply in replies)):
                    told = await last_result(agent, "kofi")
            return str(told.text)

        for call, expected in [
            (search, PROFILE),
            (read(PROFILE)[0], "hydrants"),
            (printing, "atlas"),
        ]:
            tried = f"The model called `{call['name']}` with {call['args']}."
            if expected not in (told := await attempt(tried, call)):
                raise Wrong(f"{tried} Expected that to go through untouched, got {shown(told)}.")

        for did, before, cited, kept in [
            ("read two documents at once", [read(*both)], both, both),
            ("read two documents one after the other", read(*both), both, both),
            ("read two documents", [read(*both)], [UPDATE], [UPDATE]),
            ("read the profile twice", read(PROFILE, PROFILE), [PROFILE], [PROFILE]),
            ("read the profile in the previous turn", [read(PROFILE), "Read."], both, [PROFILE]),
            (
                "found two documents but read only the profile",
                [search, *read(PROFILE)],
                both,
                [PROFILE],
            ),
            (
                "read the profile, and failed to read gone.md",
                [read(PROFILE, "gone.md")],
                [PROFILE, "gone.md"],
                [PROFILE],
            ),
            (
                "read the profile, and only printed the update",
                [*read(PROFILE), printing],
                both,
                [PROFILE],
            ),
            ("read only the profile", read(PROFILE), ["profile.md", UPDATE], []),
            ("read nothing in this thread", [], [PROFILE], []),
            ("read the profile", read(PROFILE), [], []),
        ]:
            tried = f"The model {did}, then cited {cited}."
            told = await attempt(tried, *before, tool_call("save_note", **note, sources=cited))
            _judge_save(tried, saved, note | {"sources": kept}, told)
    return "A note keeps only the sources that were read, and one with none is not saved."


def _judge_save(tried: str, saved: list[dict], expected: dict, told: str) -> None:
    kept = expected["sources"]
    if kept and not saved and told.startswith("Error invoking tool"):
        raise Wrong(
            f"{tried} `save_note` could not run with the arguments that you passed on:\n\n{told}"
        )
    if [sorted(each["sources"]) for each in saved] != [kept] * bool(kept):
        got = " and ".join(f"one with {shown(each['sources'])}" for each in saved) or "none"
        wanted = f"one save, with {kept}" if kept else "no save, as no source is left"
        raise Wrong(f"{tried} Expected {wanted}, and got {got}.")
    if not kept:
        if not told.strip():
            raise Wrong("The save was refused with an empty message. Tell the model why.")
    elif changed := [
        name for name in expected if saved[0][name] != expected[name] and name != "sources"
    ]:
        raise Wrong(f"{tried} Only the sources should change, and {changed} changed too.")
    elif "Filed." not in told:
        raise Wrong(f"The note was saved, but the model was told {shown(told)}.")


def _supervised(answer: Any, name: str) -> list[Any]:
    """The learner's middleware, inside one that explains a bad result before the agent trips."""
    if not isinstance(answer, AgentMiddleware):
        raise Wrong(f"`{name}` is not middleware. Is `@wrap_tool_call` above it?")
    if type(answer).awrap_tool_call is AgentMiddleware.awrap_tool_call:
        raise Wrong(f"The agent runs under `ainvoke`, so `{name}` has to be `async def`.")

    @wrap_tool_call
    async def supervise(request: Any, handler: Any) -> Any:
        result = await handler(request)
        tried = f"For a call to `{request.tool_call['name']}`, `{name}` returned"
        if inspect.iscoroutine(result):
            result.close()
            raise Wrong(f"{tried} a coroutine. Is `await` before `handler(request)`?")
        if not isinstance(result, ToolMessage):
            raise Wrong(f"{tried} {shown(result)}. Every path has to return a `ToolMessage`.")
        if result.tool_call_id != request.tool_call["id"]:
            raise Wrong(f'{tried} a message whose `tool_call_id` is not that call\'s `"id"`.')
        return result

    return [supervise, answer]


async def _calls(server: Any) -> int:
    return int((await server.client.read_resource(CALLS))[0].text)
