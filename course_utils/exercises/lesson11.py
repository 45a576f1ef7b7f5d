"""Checks and hints for lesson 11: files as memory."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from langchain.agents.middleware import AgentMiddleware
from langchain_core.messages import ToolCall, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.base import Op, PutOp, Result

from course_utils.checking.spec import Check, Wrong, trying
from course_utils.checking.trials import (
    Context,
    FreshStore,
    built,
    call,
    contents,
    shown,
    store_with,
)
from course_utils.exercises.reading import WatchedStore
from course_utils.models.scripted import ScriptedChatModel, tool_call

# deepagents is slow to import, so the checks import it when they run, and `hint` does not.

OTHER_FILES = ("/draft.md", "/notes/plan.md", "/work/memories/old.md")


@dataclass(frozen=True)
class Member(Context):
    org_id: str = "apiary"


@dataclass(frozen=True)
class Turn:
    prompt: str  # the system prompt of the first model call
    results: list[str]  # of the tool calls, in their order


def files_of(user: str) -> tuple[str, ...]:
    return ("users", user, "files")


def write(path: str, content: str) -> ToolCall:
    return tool_call("write_file", file_path=path, content=content)


def read(path: str) -> ToolCall:
    return tool_call("read_file", file_path=path)


def play(agent: Any, model: ScriptedChatModel, who: Context, thread: str, *calls: ToolCall) -> Turn:
    """One turn in which the agent's model makes these calls, all at once."""
    model.replies[:] = [list(calls), "Done."] if calls else ["Done."]
    model.requests.clear()
    asked = ", ".join(f"`{each['name']}` on {each['args']['file_path']}" for each in calls)
    tried = f"I ran a turn for {who.user_id}" + (f", with {asked}." if calls else ".")
    with trying(tried):
        config = {"configurable": {"thread_id": thread}}
        result = agent.invoke({"messages": "Go."}, config, context=who)
    if not model.requests:
        raise Wrong("The agent never called the model that I gave it. Is it built on `model`?")
    if result.get("__interrupt__"):
        raise Wrong(f"{tried} The agent paused to ask for approval, and did not finish the turn.")
    results = [str(each.text) for each in result["messages"] if isinstance(each, ToolMessage)]
    return Turn(_system_prompt(model.requests[0]), results)


def _system_prompt(request: Iterable[Any]) -> str:
    return "\n".join(each.text for each in request if each.type == "system")


def _changes(before: dict[Any, Any], after: dict[Any, Any]) -> list[Any]:
    return sorted(at for at in before | after if before.get(at) != after.get(at))


def _lasting(
    agent: Any, model: ScriptedChatModel, who: Context, paths: Iterable[str]
) -> tuple[dict[str, bool], dict[str, str]]:
    """Write these files. Which can be read in a new thread, and what did each write reply?"""
    paths = list(paths)
    writes = play(agent, model, who, "writes", *(write(path, "three hives") for path in paths))
    reads = play(agent, model, who, "reads", *map(read, paths))
    lasted = {path: "three hives" in got for path, got in zip(paths, reads.results, strict=True)}
    return lasted, dict(zip(paths, writes.results, strict=True))


class _TuplesOnly(FreshStore):
    """The library takes a string for a namespace, and no search then finds what is in it."""

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        ops = list(ops)
        for op in ops:
            if isinstance(op, PutOp) and isinstance(op.namespace, str):
                raise Wrong(
                    f"Your namespace is the string {shown(op.namespace)}, and has to be a tuple. "
                    "A single label needs a comma: `(label,)`."
                )
        return super().batch(ops)


def route_memory_files(make_backend: Any) -> str:
    from deepagents import create_deep_agent
    from deepagents.backends.protocol import BackendProtocol

    if not isinstance(backend := call(make_backend), BackendProtocol):
        raise Wrong(f"I expected a backend, and got {shown(backend)}.")
    model, store = ScriptedChatModel(replies=[]), _TuplesOnly()
    agent = create_deep_agent(model, backend=backend, store=store)
    routes = [route.rstrip("/") + "/" for route in getattr(backend, "routes", ())]
    routed = [f"{route}plan.md" for route in routes if route.startswith("/")]
    note = "/memories/bees.md"
    paths = dict.fromkeys([note, "/memories/hives/yield.csv", *OTHER_FILES, *routed])

    lasting, _ = _lasting(agent, model, Context("kofi"), paths)
    for path, lasted in lasting.items():
        route = next((route for route in routes if path.startswith(route)), None)
        if path.startswith("/memories/") and not lasted:
            evidence = f"The store holds {shown(sorted(contents(store)))}."
            if routes and not route:
                evidence = f"That path does not start with your route, {shown(routes[0])}."
            raise Wrong(f"Kofi wrote {path}, and could not read it in a new thread. {evidence}")
        if lasted and not path.startswith("/memories/"):
            cause = (
                f"Your route {shown(route)} took it." if route else "Which backend is the default?"
            )
            raise Wrong(f"Kofi wrote {path}, and it was still there in a new thread. {cause}")
    if not contents(store):
        raise Wrong(f"Kofi's {note} lasted, but it is not in the store that I gave the agent.")
    for user in ("mei", "kofi2"):
        if "three hives" in play(agent, model, Context(user), user, read(note)).results[0]:
            raise Wrong(
                f"Kofi's {note} now outlives the thread, but the user {user} can read it too. It "
                f"is kept in {shown(min(contents(store))[0])}. How does that differ between users?"
            )
    return "Memory files last and are private, and other files end with the thread."


def append_to_memory_file(add_line: Any) -> str:
    store = store_with({(files_of("mei"), f"/{n}.md"): {"content": "Other"} for n in range(12)})
    for user, key, old, line in [
        ("kofi", "/bees.md", None, "Buy a smoker"),
        ("mei", "/bees.md", "Two hives", "Order a queen"),
        # The key repeats the route's name, which `replace` and `strip` would damage.
        ("mei", "/more/memories/list.md", "Wax\nHoney\n", "Candles"),
        ("mei", "/jobs.txt", "  - Feed\n\n  - Inspect\n", "  - Feed"),
    ]:
        if old is not None:
            store.put(files_of(user), key, {"content": old, "encoding": "utf-8"})
        before, place = contents(store), (files_of(user), key)
        was = "There was no such file." if old is None else f"The file held {old!r}."
        with trying(was):
            call(add_line, store, user, f"/memories{key}", line)
        after = contents(store)
        tried = f"I added {line!r} to /memories{key} for {user}. {was}"
        if not (changed := _changes(before, after)):
            raise Wrong(f"{tried} Nothing in the store changed.")
        if changed != [place]:
            raise Wrong(
                f'{tried} The agent looks under the key "{key}" in {files_of(user)}, and you '
                f"changed {shown(changed)}."
            )
        if not isinstance(text := after.get(place, {}).get("content"), str):
            raise Wrong(
                f'{tried} The value needs the text as one string, under "content", and is '
                f"{shown(after.get(place))}."
            )
        if text.splitlines() != (expected := [*(old or "").splitlines(), line]):
            raise Wrong(
                f"{tried} Expected the lines {shown(expected)}, got {shown(text.splitlines())}."
            )
    return "Files are created and extended where the agent will find them."


def shared_handbook(make_agent: Any) -> str:
    model, store, checkpointer = ScriptedChatModel(replies=[]), WatchedStore({}), InMemorySaver()
    handbook = ("orgs", "apiary", "files")
    texts = {
        files_of("kofi"): "Kofi keeps bees",
        files_of("mei"): "Mei flies gliders",
        handbook: "Veils are compulsory",
        ("orgs", "airfield", "files"): "Log every landing",
    }
    for namespace, text in texts.items():
        store.put(namespace, "/AGENTS.md", {"content": text})
    for key in ("/pay/rates.md", "/old.md", "/leave.md"):
        store.put(handbook, key, {"content": "Overtime is double"})
    agent = built(make_agent, model, store, checkpointer)
    for name, given in [("store", store), ("checkpointer", checkpointer)]:
        if getattr(agent, name) is not given:
            raise Wrong(f"The agent lacks the {name} that I gave you. Is it passed on?")

    for who in (Member("kofi", "apiary"), Member("mei", "airfield")):
        state = f"{who.user_id} of {who.org_id} began a thread."
        prompt = store.read(state, partial(play, agent, model, who, who.user_id)).prompt
        places = [files_of(who.user_id), ("orgs", who.org_id, "files")]
        expected = [texts[place] for place in places]
        if (got := [text for text in texts.values() if text in prompt]) != expected:
            missed = "".join(store.missed(place, "/AGENTS.md") for place in places)
            raise Wrong(
                f"{state} Expected {shown(expected)} in the prompt, and found {shown(got)}.{missed}"
            )

    before = contents(store)
    calls = [
        *(
            write(f"/handbook/{name}", "No rules")
            for name in ("AGENTS.md", "pay/new.md", "rota.csv")
        ),
        tool_call("edit_file", file_path="/handbook/leave.md", old_string="double", new_string="x"),
        tool_call("delete", file_path="/handbook/old.md"),
        read("/handbook/pay/rates.md"),
    ]
    rates = play(agent, model, Member("kofi"), "kofi-2", *calls).results[-1]
    if changed := [f"/handbook{key}" for _, key in _changes(before, contents(store))]:
        raise Wrong(
            f"The model tried to write, edit and delete in the handbook, and changed "
            f"{shown(changed)}. What denies writes to everything below that folder?"
        )
    if "Overtime" not in rates:
        raise Wrong(f"The model read /handbook/pay/rates.md, which exists, and got {shown(rates)}.")

    keys = ["/hives.md", "/hives/yield.csv"]
    paths = [*(f"/memories{key}" for key in keys), *OTHER_FILES]
    lasted, replies = _lasting(agent, model, Member("kofi"), paths)
    if kept := [path for path in OTHER_FILES if lasted[path]]:
        raise Wrong(f"Kofi wrote {kept[0]}, and it was still there in a new thread.")
    for key in keys:
        if (files_of("kofi"), key) not in contents(store):
            raise Wrong(
                f"Kofi's agent wrote /memories{key}, and it is not in {files_of('kofi')}. The tool "
                f"replied {shown(replies[f'/memories{key}'])}."
            )
        if not lasted[f"/memories{key}"]:
            raise Wrong(f"Kofi's agent saved /memories{key}, and could not read it back.")
    return "Each prompt has the right two files, and the handbook can be read but not changed."


def reload_memory_file(fresh_memory: Any) -> str:
    from deepagents import create_deep_agent
    from deepagents.backends import CompositeBackend, StateBackend, StoreBackend

    if not isinstance(fresh_memory, AgentMiddleware):
        raise Wrong("`fresh_memory` is not middleware. Is `@dynamic_prompt` above it?")
    model, store = ScriptedChatModel(replies=[]), WatchedStore({})
    files = StoreBackend(namespace=lambda runtime: files_of(runtime.context.user_id))
    own = ["Answer in rhyme.", "Never mention wasps."]
    agent = create_deep_agent(
        model,
        system_prompt="\n\n".join(own),
        backend=CompositeBackend(default=StateBackend(), routes={"/memories/": files}),
        middleware=[fresh_memory],
        checkpointer=InMemorySaver(),
        store=store,
    )

    def prompt_for(user: str, state: str, *calls: ToolCall) -> str:
        """The system prompt of a turn's last model call."""
        with trying(state):
            play(agent, model, Context(user), user, *calls)
        prompt = _system_prompt(model.requests[-1])
        if not all(line in prompt for line in own):
            raise Wrong(
                f"{state} The agent's own system prompt is gone, or part of it: the model got "
                f"{shown(prompt)}. What you return replaces it, so include `request.system_prompt`."
            )
        return prompt

    lines = ["Keeps bees", *(f"Hive {number:03} is doing well" for number in range(200))]
    store.put(files_of("kofi"), "/diary.md", {"content": "Stung on Tuesday"})
    store.put(files_of("kofi"), "/AGENTS.md", {"content": "\n".join(lines), "encoding": "utf-8"})
    state = 'Kofi\'s /memories/AGENTS.md begins with "Keeps bees".'
    if "Keeps bees" not in (got := prompt_for("kofi", state)):
        missed = store.missed(files_of("kofi"), "/AGENTS.md")
        raise Wrong(f"{state} The prompt was {shown(got)}.{missed}")
    if "'content':" in got or '"content":' in got:
        raise Wrong(f"The prompt holds a whole dictionary: {shown(got)}. Which field is the text?")
    if missing := [line for line in lines if line not in got]:
        raise Wrong(f"{state} Of its {len(lines)} lines, {len(missing)} are not in the prompt.")
    if "Stung" in got:
        raise Wrong("Kofi also has /memories/diary.md, and its text was in the prompt too.")
    if "Keeps" in prompt_for("mei", "Mei has no /memories/AGENTS.md."):
        raise Wrong("Mei has no file, and was sent Kofi's.")

    store.put(files_of("kofi"), "/AGENTS.md", {"content": "Keeps goats"})
    state = 'Between two turns I changed Kofi\'s file to "Keeps goats".'
    if "Keeps goats" not in (got := prompt_for("kofi", state)) or "Keeps bees" in got:
        raise Wrong(f"{state} Expected that and not the old text, got {shown(got)}.")
    state = 'In the middle of a turn the agent changed Kofi\'s file to "Keeps hens".'
    got = prompt_for("kofi", state, write("/memories/AGENTS.md", "Keeps hens"))
    if "Keeps hens" not in got or "Keeps goats" in got:
        raise Wrong(f"{state} The turn's next model call was sent {shown(got)}.")
    store.delete(files_of("kofi"), "/AGENTS.md")
    if "Keeps" in (got := prompt_for("kofi", "I deleted Kofi's file.")):
        raise Wrong(f"I deleted Kofi's file, and the next prompt was still {shown(got)}.")
    return "Each model call gets the agent's own prompt and that user's file as it is now."


CHECKS = {
    "route-memory-files": Check(
        route_memory_files,
        hints=(
            "What is the first character of every path? And which part of this backend knows who "
            "the user is?",
            "A route is compared with the start of the path, character for character. The "
            "namespace function gets the runtime so that it can read the context.",
            'The shape:\n\n    StoreBackend(namespace=lambda runtime: ("users", ..., "files"))\n'
            '    routes={"/.../": memories}',
        ),
    ),
    "append-to-memory-file": Check(
        append_to_memory_file,
        hints=(
            "In the store's table above, what became of the path `/memories/trip.md`?",
            'The key is the path without "/memories" at its front. Get the item, which may be '
            '`None`, add to its "content", and put it back. `splitlines` copes with both endings.',
            "The shape:\n\n    key = path.removeprefix(...)\n    item = store.get(..., key)\n"
            "    lines = ... if item else []\n"
            '    store.put(..., key, {"content": "\\n".join(...)})',
        ),
    ),
    "shared-handbook": Check(
        shared_handbook,
        hints=(
            "Which argument of `create_deep_agent` deals with each column of the table?",
            "`routes` can hold two `StoreBackend`s, each with its own namespace function. `memory` "
            "lists both files by the paths that the agent sees. One permission denies writes.",
            "The shape:\n\n    return create_deep_agent(\n        model,\n"
            "        backend=CompositeBackend(default=..., routes={...: ..., ...: ...}),\n"
            "        memory=[..., ...],\n        permissions=[FilesystemPermission(...)],\n"
            "        context_schema=Member, checkpointer=..., store=...,\n    )",
        ),
    ),
    "reload-memory-file": Check(
        reload_memory_file,
        hints=(
            "How did `with_memories` reach the store in lesson 07? What is this file's key?",
            "`request.runtime` has the store and the context. Get the item, and return the old "
            "prompt with the item's content after it.",
            "The shape:\n\n    item = request.runtime.store.get(..., ...)\n"
            '    notes = ... if item else ""\n    return f"{...}\\n\\n{notes}"',
        ),
    ),
}
