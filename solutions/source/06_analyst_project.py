# ---
# jupyter:
#   course:
#     title: "Project: an analyst that remembers its research"
#     summary: Build an analyst that never researches the same company twice, and count the server's calls to prove it.
#     objectives:
#       - give an agent the tools of an MCP server, and run it with `await`
#       - keep dated, sourced notes, and find them again without mixing up look-alike names
#       - enforce "look in memory first" with middleware, whatever the model does
#     prerequisites: ["04", "05"]
# ---

# %% [markdown] minutes=6
# ## The analyst's tools live in another process
#
# Ana studies companies for an investment fund. She wants an analyst: an agent that searches
# documents, reads them and reports back. Research is slow and every call costs money, so her one
# demand is that it never does the same research twice. You will build it in six steps, called
# **milestones**.

# %%
import re
import sys
import tempfile
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from langchain.agents import create_agent
from langchain.agents.middleware import ToolCallRequest, wrap_tool_call
from langchain.chat_models import BaseChatModel
from langchain.messages import ToolMessage
from langchain.tools import ToolRuntime, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.pregel import Pregel
from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore

from course_utils import ScriptedChatModel, check, get_chat_model, index_config, tool_call
from course_utils.exercises.lesson06_catch_up import catch_up

model = get_chat_model()

# %% [markdown]
# You will not write the research tools. They come from a server that speaks the **Model Context
# Protocol** (MCP), a standard way for one program to offer tools to another. Search engines and
# databases are often offered like this. Ours is a real MCP server with a small library: 24
# documents on 12 companies, all of them invented.
#
# A **transport** is the way in which messages reach a server. `StdioTransport` starts the server as
# a subprocess and talks to it over its standard input and output. `MCPAdapter` turns the server's
# tools into LangChain tools.
#
# Talking to another process means waiting for it, so these calls are **asynchronous**: they let
# other work go on in the meantime. Two rules cover this lesson. Put `await` before such a call to
# get its result. Declare any function that contains `await` with `async def`, and put `await`
# before calls to that function too. A notebook cell may use `await` directly.

# %%
import warnings

from fastmcp.client.transports import StdioTransport

from course_utils import bar_chart, expect_error, playground, show_steps, show_store, show_table

with warnings.catch_warnings():  # langchain.mcp warns that its API may still change
    warnings.filterwarnings("ignore", message="`langchain.mcp` is in beta")
    from langchain.mcp import MCPAdapter

if "research" not in globals():  # running this cell again must not start a second server
    transport = StdioTransport(
        sys.executable,
        ["-m", "course_utils.analyst.server"],
        keep_alive=True,  # one connection stays open until the kernel stops
        log_file=Path(tempfile.mkdtemp()) / "server.log",  # a notebook's stderr may not be a file
    )
    research = MCPAdapter(transport)

research_tools = await research.list_tools()
show_table([{"tool": each.name, "description": each.description} for each in research_tools])

# %% [markdown]
# The names and descriptions came from the server. To `create_agent` these are tools like any
# others, with one difference. Try calling the agent as we always have.

# %%
eager_model = ScriptedChatModel(replies=[tool_call("search_documents", query="robots"), "Done."])

with expect_error():
    create_agent(eager_model, research_tools).invoke({"messages": "Research robots."})

# %% [markdown]
# `StructuredTool` is LangChain's class for a tool, and "sync invocation" is a call with no `await`.
# MCP tools are asynchronous only. An agent that has them is run with `await agent.ainvoke(...)`,
# which takes the same arguments as `invoke`.

# %% [markdown] minutes=4
# ## Without memory, every thread repeats the research
#
# An agent can be wrong about what it did, so we measure the cost at the server. The server counts
# every search and every read, and publishes the count as a **resource**: data for our program to
# read, which the model is not offered. `ask` reads the count before and after a turn. In this
# lesson the difference is the turn's **cost**, and a turn is **free** if it makes no research call.
#
# The context has a new field, `today`. It is a simulated clock, so that we can skip ahead later.

# %%
TODAY = date(2031, 3, 3)


@dataclass
class Context:
    user_id: str
    today: date = TODAY


async def calls_so_far(server: "MCPAdapter") -> int:
    async with server:  # borrows the open connection
        contents = await server.client.read_resource("research://calls")
    return int(contents[0].text)


async def ask(agent: Pregel, text: str, thread: str, user: str = "ana", on: date = TODAY) -> dict:
    """The agent's result for one turn, with the turn's research calls added under "cost"."""
    before = await calls_so_far(research)
    result = await agent.ainvoke(
        {"messages": [{"role": "user", "content": text}]},
        {"configurable": {"thread_id": f"{user}-{thread}"}},
        context=Context(user_id=user, today=on),
    )
    return result | {"cost": await calls_so_far(research) - before}


forgetful = create_agent(model, research_tools, context_schema=Context)
monday = await ask(forgetful, "Research Korvane Robotics.", "monday")
show_steps(monday)

# %% [markdown]
# It searched, read what it found and reported. On Tuesday Ana asks the same in a new thread. What
# does that cost?

# %%
tuesday = await ask(forgetful, "Research Korvane Robotics.", "tuesday")
print(f"Research calls on Monday: {monday['cost']}, on Tuesday: {tuesday['cost']}")

# %% [markdown]
# Three calls again, for documents that have not changed. Your job is to make Tuesday's number zero.

# %% [markdown] minutes=2
# ## The plan: look in the notes before going to the server
#
# ```mermaid
# flowchart TB
#     model["The model (4)"] -- "search_documents" --> first{{"memory_first (5)"}}
#     model -- "save_note (3)" --> cite{{"cite_sources (6)"}}
#     first -- "find_note (2)" --> store[("Store<br>users / ana / notes<br>one key per topic (1)")]
#     first -- "only if there is no note" --> server["MCP server<br>counts every call"]
#     cite -- "put" --> store
# ```
#
# The numbers are the milestones. Each builds on those before it, so each ends with a **catch-up
# cell**, which you should always run. If your code passes, the project goes on with your code. If
# not, the cell loads the solution's version without showing it, and you can come back later.

# %% [markdown] minutes=2
# ## Milestone 1: one topic needs one key
#
# The analyst will keep one note for each company, under a key made from its name. But the name is
# typed by a person and passed on by a model. How many notes do these three writes leave?

# %%
store = InMemoryStore()
for name in ["Korvane Robotics", "korvane  robotics", "Korvane-Robotics."]:
    store.put(("users", "ana", "notes"), name, {"summary": "Builds robot arms."})
show_store(store)

# %% [markdown]
# Three notes, and the research would have been paid for three times. So a key should drop case and
# punctuation. It can also drop too much. The next cell has the Hindi words for "heart" and
# "lentils". In a regular expression, `\w` matches what Python calls a letter or a digit. Each line
# shows a word, what `\w` keeps of it, and the kind of each of its characters. Can `\w` tell the two
# words apart?

# %%
for word in ["दिल", "दाल"]:
    print(word, re.findall(r"\w", word), [unicodedata.category(c) for c in word])

# %% [markdown]
# No. It keeps the same two letters of each, so both words would get the same key. Unicode gives
# every character a **category**, which starts with `L` for a letter, `N` for a number and `M` for a
# **mark**, such as the vowel signs here (`Mc` in the output). Thai, Tamil and many other scripts
# need their marks too.

# %% [markdown] exercise="topic-key" minutes=6
# ### Keys that survive typing
#
# `topic_key` returns the topic's words in lower case, joined by single hyphens, so that all three
# names above become `"korvane-robotics"`. A word is an unbroken sequence of letters, digits and
# marks, in any alphabet. Everything else, the underscore included, only separates words.


# %% role="starter"
def topic_key(topic: str) -> str:
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
import unicodedata


def topic_key(topic: str) -> str:
    kept = [c if unicodedata.category(c)[0] in "LMN" else " " for c in topic.casefold()]
    return "-".join("".join(kept).split())


# %% role="check"
check("topic-key", topic_key)

# %% [markdown] role="commentary"
# `str.isalnum` drops marks, as `\w` does. The tempting `[a-z0-9]` would give every Russian or
# Chinese name the same empty key, so each such note would replace the last. Any rule like this
# merges some things that differ: ours cannot tell `C++` from `C#`. For companies that is a fair
# price.

# %%
catch_up("topic-key", globals())

# %% [markdown] minutes=5
# ## Milestone 2: search by meaning, then check the name
#
# Your key handles case and punctuation. It does not handle "Korvane Robotics Ltd" or "Pickwell",
# the firm's former name. Such other names are **aliases**. Lesson 05 has the tool for inexact
# matches, so we index each note's `text` and search by meaning.
#
# Below is a whole note, in a store that holds nothing else. Korvale Robotics, one letter away, is
# an unrelated firm that cleans ships. Will it get the lowest score?

# %%
KORVANE = {
    "topic": "Korvane Robotics",
    "aliases": ["KVR", "Pickwell"],
    "summary": "Builds robot arms for warehouses.",
    "sources": ["korvane-robotics/profile.md"],
    "date": "2031-03-03",
    "text": "Korvane Robotics, KVR, Pickwell. Builds robot arms for warehouses.",
}

store = InMemoryStore(index=index_config(fields=["text"]))
store.put(("users", "ana", "notes"), "korvane-robotics", KORVANE)

rows = []
for query, same_firm in [
    ("Korvane Robotics Ltd", "yes"),
    ("Korvale Robotics", "no"),
    ("KVR", "yes"),
    ("news about Pickwell", "yes"),
]:
    (hit,) = store.search(("users", "ana", "notes"), query=query)
    rows.append({"query": query, "same firm?": same_firm, "score": hit.score})
show_table(rows)

# %% [markdown]
# No. The wrong firm scores higher than two true names of the right one. A threshold low enough to
# accept "Pickwell" hands Ana a report on the wrong company, and one high enough to refuse Korvale
# loses the aliases. Similarity measures what a text is about. It cannot tell who it is about.
#
# It is still good at narrowing a thousand notes to five. So let the search find a few candidates,
# and accept one only if the query names it. `mentions` does that test. It puts hyphens around both
# keys, so that only whole words match. The order of its arguments matters: the query may have extra
# words, but it has to contain the whole name.


# %%
def mentions(query: str, name: str) -> bool:
    return f"-{topic_key(name)}-" in f"-{topic_key(query)}-"


mentions("News about PICKWELL?", "Pickwell"), mentions("Pickwellington Tea", "Pickwell")

# %% [markdown] exercise="find-note" minutes=8 bug=true
# ### The note on the wrong company
#
# `find_note` returns the value of one of this user's notes, or `None`. It tries the key first, and
# that part is right. If the key finds nothing, it searches by meaning and trusts a threshold. That
# is the bug.
#
# Make the search look at the five most similar notes, and return the first whose topic, or one of
# whose aliases, the query mentions. If there is none, return `None`, however high the scores.


# %% role="starter"
def find_note(store: BaseStore, user_id: str, query: str) -> dict | None:
    namespace = ("users", user_id, "notes")
    if item := store.get(namespace, topic_key(query)):
        return item.value
    for hit in store.search(namespace, query=query, limit=1):
        if hit.score > 0.5:
            return hit.value
    return None


# %% role="answer"
def find_note(store: BaseStore, user_id: str, query: str) -> dict | None:
    namespace = ("users", user_id, "notes")
    if item := store.get(namespace, topic_key(query)):
        return item.value
    for hit in store.search(namespace, query=query, limit=5):
        names = [hit.value["topic"], *hit.value["aliases"]]
        if any(mentions(query, name) for name in names):
            return hit.value
    return None


# %% role="check"
check("find-note", find_note)

# %% [markdown] role="commentary"
# The function no longer looks at the score. The two possible mistakes are not equal: a missed note
# costs a few research calls, while a wrong note costs Ana's trust, and nothing tells her that it
# was wrong. So when it is in doubt, this function returns `None`.

# %%
catch_up("find-note", globals())

# %% [markdown] minutes=1
# ## Milestone 3: the model writes the note, your code files it
#
# The model needs a tool to save a note and a tool to look one up. What comes back from a lookup
# should say how old the note is and which documents it came from, so that Ana can judge it.
# `describe` puts a note into such words.


# %%
def describe(note: dict) -> str:
    sources = ", ".join(note["sources"])
    return f"Saved note on {note['topic']} ({note['date']}): {note['summary']} Sources: {sources}"


print(describe(KORVANE))

# %% [markdown] exercise="note-tools" minutes=9
# ### `save_note` and `recall_note`
#
# `save_note` stores a note in `("users", <user id>, "notes")` under the topic's key, and returns a
# short confirmation. The note has the same six fields as `KORVANE`:
#
# - `topic`, `summary` and `sources` as given, and `aliases` as given or else an empty list
# - `date`, which is `runtime.context.today.isoformat()`, because a model does not know the date
# - `text`, one string that holds the topic, the aliases and the summary, for the index
#
# `recall_note` looks with `find_note` and returns `describe(note)`. If there is no note, it says so
# in a sentence.


# %% role="starter"
@tool
def save_note(
    topic: str,
    summary: str,
    sources: list[str],
    runtime: ToolRuntime[Context],
    aliases: list[str] | None = None,
) -> str:
    """Save a note after researching a company. The topic is the company's name alone, the sources
    are the ids of the documents you read, and the aliases are its other names."""
    raise NotImplementedError("replace this line with your code")


@tool
def recall_note(topic: str, runtime: ToolRuntime[Context]) -> str:
    """Look up your saved note on a company, by its name or an alias."""
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
@tool
def save_note(
    topic: str,
    summary: str,
    sources: list[str],
    runtime: ToolRuntime[Context],
    aliases: list[str] | None = None,
) -> str:
    """Save a note after researching a company. The topic is the company's name alone, the sources
    are the ids of the documents you read, and the aliases are its other names."""
    aliases = aliases or []
    note = {
        "topic": topic,
        "aliases": aliases,
        "summary": summary,
        "sources": sources,
        "date": runtime.context.today.isoformat(),
        "text": f"{', '.join([topic, *aliases])}. {summary}",
    }
    runtime.store.put(("users", runtime.context.user_id, "notes"), topic_key(topic), note)
    return f"Saved a note on {topic}."


@tool
def recall_note(topic: str, runtime: ToolRuntime[Context]) -> str:
    """Look up your saved note on a company, by its name or an alias."""
    note = find_note(runtime.store, runtime.context.user_id, topic)
    return describe(note) if note else f"No note on {topic} was found."


# %% role="check"
check("note-tools", save_note, recall_note)

# %% [markdown] role="commentary"
# The date is stored as a string because a database keeps values as JSON, which has no dates. The
# aliases go into `text` because an alias that was never embedded may not bring its note into the
# top five, and then `find_note` never gets to test it.

# %%
catch_up("note-tools", globals())

# %% [markdown] minutes=1
# ## Milestone 4: one agent holds both kinds of tool
#
# The research tools run in the server and know nothing of Ana. The note tools run here, beside the
# store. The model sees one list, and only the system prompt tells it which to use first.

# %% [markdown] exercise="make-analyst" minutes=7
# ### Assemble the analyst
#
# Make `make_analyst` return an agent that is built from all five of its arguments. The agent has
# `save_note` and `recall_note` as well as the research tools, and its context is a `Context`. Leave
# the `research_tools` list itself unchanged. Pass `middleware` straight on to `create_agent`: it is
# empty until the next milestone.
#
# Write the system prompt yourself. It should name `recall_note` as the thing to try before any
# research, and `save_note` as the thing to do afterwards.


# %% role="starter"
def make_analyst(
    model: BaseChatModel,
    research_tools: list,
    store: BaseStore,
    checkpointer: InMemorySaver,
    middleware: Sequence,
) -> Pregel:
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
def make_analyst(
    model: BaseChatModel,
    research_tools: list,
    store: BaseStore,
    checkpointer: InMemorySaver,
    middleware: Sequence,
) -> Pregel:
    return create_agent(
        model,
        tools=[*research_tools, save_note, recall_note],
        system_prompt=(
            "You are a research analyst. Follow these steps in order.\n"
            "1. Call recall_note. If there is a note, answer from it, give its date, and stop.\n"
            "2. Call search_documents.\n"
            "3. Call read_document for each match.\n"
            "4. Call save_note.\n"
            "5. Answer. Never guess."
        ),
        middleware=middleware,
        context_schema=Context,
        checkpointer=checkpointer,
        store=store,
    )


# %% role="check"
check("make-analyst", make_analyst)

# %% [markdown] role="commentary"
# The checkpointer carries a conversation from one turn to the next, and the store carries the
# notes from one conversation to the next. Taking both as arguments is what will let the same
# function run on a database.

# %%
catch_up("make-analyst", globals())

# %% [markdown]
# Ana asks the analyst to research Korvane, and the cell shows the note that it saves. Each
# `new_analyst` starts with an empty store.


# %%
def new_analyst(*middleware: object, using: BaseChatModel | None = None) -> Pregel:
    store = InMemoryStore(index=index_config(fields=["text"]))
    return make_analyst(using or model, research_tools, store, InMemorySaver(), middleware)


prompted = new_analyst()
await ask(prompted, "Research Korvane Robotics.", "monday")

note = find_note(prompted.store, "ana", "Korvane Robotics")
show_table([{"field": name, "value": note[name]} for name in note or {} if name != "text"])

# %% [markdown] minutes=5
# ## Milestone 5: a prompt asks, middleware enforces
#
# The note is there, and the prompt says to look for it. Is Tuesday free now?

# %%
tuesday = await ask(prompted, "Research Korvane Robotics.", "tuesday")
print(f"Research calls on Tuesday: {tuesday['cost']}")

# %% [markdown]
# No. The offline stand-in does not follow the instructions in a prompt, and starts every research
# request with a search. A capable real model would probably have looked at its notes first. But it
# too skips that step sometimes, for example in a long thread, and you notice only when the bill
# arrives. If a rule must always be followed, put it in code.
#
# **Middleware** is code that the agent runs around its own steps. A function decorated with
# `@wrap_tool_call` runs in place of every tool call, and is given two things:
#
# | Argument | What it holds |
# |---|---|
# | `request` | `.tool_call`, a dictionary with `"name"`, `"args"` and `"id"`, and `.runtime`, the same runtime that a tool gets |
# | `handler` | the rest of the work: `await handler(request)` runs the tool and returns its `ToolMessage` |
#
# Middleware need not call the handler. It can return a `ToolMessage` of its own, and the model
# treats that as the tool's result. The middleware below blocks every call to the server. What will
# the turn cost?


# %%
@wrap_tool_call
async def no_budget(request: ToolCallRequest, handler: Callable) -> ToolMessage:
    call = request.tool_call
    if call["name"] in ("search_documents", "read_document"):
        refusal = "Nothing was found, because the research budget is spent. Do not try again."
        return ToolMessage(refusal, tool_call_id=call["id"], name=call["name"], status="error")
    return await handler(request)


result = await ask(new_analyst(no_budget), "Research Korvane Robotics.", "monday")
print(f"Research calls: {result['cost']}")
show_steps(result)

# %% [markdown]
# Nothing. The model asked for a search, but the call never reached the server. `tool_call_id` is
# what ties the message to the call that it answers. The function is `async def` because the agent
# runs under `ainvoke`.

# %% [markdown] exercise="memory-first" minutes=8
# ### Memory first, whatever the model does
#
# When the model calls `search_documents`, look for this user's note on the call's `"query"`. If
# there is one, answer the call with a `ToolMessage` that holds `describe(note)`, and do not call
# the server. Its `status` must be `"success"`, which is the default. Let a search with no note, and
# every other tool call, go ahead.
#
# Middleware sees the arguments as the model wrote them, before anything has validated them. So a
# search may have no `"query"`, for example because the model wrote `"q"`. Let that call go ahead
# too. The tool then returns an error that tells the model what to correct. An exception in your
# code would end the run instead.
#
# The check uses a model that always searches, and counts the calls at a server of its own.


# %% role="starter"
@wrap_tool_call
async def memory_first(request: ToolCallRequest, handler: Callable) -> ToolMessage:
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
@wrap_tool_call
async def memory_first(request: ToolCallRequest, handler: Callable) -> ToolMessage:
    call, runtime = request.tool_call, request.runtime
    query = call["args"].get("query")
    if call["name"] == "search_documents" and isinstance(query, str):
        note = find_note(runtime.store, runtime.context.user_id, query)
        if note:
            return ToolMessage(describe(note), tool_call_id=call["id"], name=call["name"])
    return await handler(request)


# %% role="check"
check("memory-first", memory_first)

# %% [markdown] role="commentary"
# `isinstance` covers a query that is missing, and one that is `null` or a list. Reads are let
# through on purpose: a model that wants a detail which the note left out can still open one of its
# sources. Keep the prompt too. A model that obeys it gets the same note by a more direct route.

# %%
catch_up("memory-first", globals())

# %% [markdown]
# The same two days again, with the middleware in place.

# %%
analyst = new_analyst(memory_first)
await ask(analyst, "Research Korvane Robotics.", "monday")
tuesday = await ask(analyst, "Research Korvane Robotics.", "tuesday")
print(f"Research calls on Tuesday: {tuesday['cost']}")
show_steps(tuesday)

# %% [markdown]
# Zero. The model did exactly what it did before, and the store answered.
#
# The stand-in does not copy aliases from a document into its note. So to try milestone 2 as well,
# we put the `KORVANE` note in the store ourselves. Ana then asks for the firm by its old name, and
# that is free too.

# %%
analyst.store.put(("users", "ana", "notes"), "korvane-robotics", KORVANE)
wednesday = await ask(analyst, "Research Pickwell.", "wednesday")
print(f"Research calls on Wednesday: {wednesday['cost']}")
show_steps(wednesday)

# %% [markdown] minutes=2
# ## Milestone 6: a note may cite only documents that were read
#
# Your analyst now trusts its notes completely, so a bad note is repeated for ever. And `sources`
# is just an argument that the model fills in. Here is a scripted model that reads nothing, makes
# up a finding and cites a document for it. Does anything stop it?

# %%
invention = tool_call(
    "save_note",
    topic="Zephrun Aerospace",
    summary="Its airships are approved and in service.",
    sources=["zephrun-aerospace/profile.md"],
)
careless_model = ScriptedChatModel(replies=[invention, "Done."])

analyst = new_analyst(memory_first, using=careless_model)
await ask(analyst, "Research Zephrun Aerospace.", "monday")
show_store(analyst.store)

# %% [markdown]
# Nothing does. The note has a date and a source, and it is false: that document says that no
# regulator has approved the design. Worse, `memory_first` will now answer every search for Zephrun
# Aerospace with this note, so no new research will correct it. We can refuse such a note, because
# the thread's messages record which documents were really read.

# %% [markdown] exercise="cite-sources" minutes=11
# ### Cite only what was read
#
# Write middleware that checks each `save_note` call and lets every other call through.
#
# - Keep only those of the call's `sources` that `read_document` has read successfully in this
#   thread, and go on to save the note with them.
# - If none is left, do not save. Answer the call with a `ToolMessage` that says why.
#
# You need three things that the lesson has not used:
#
# - `request.state["messages"]` is the thread so far.
# - A message whose `.type` is `"ai"` has a list of `.tool_calls`. A read's `"args"` hold its
#   `"document_id"`. The result comes in a message of type `"tool"`, with the call's id as its
#   `.tool_call_id` and a `.status` of `"success"` or `"error"`.
# - `request.override(tool_call=...)` makes a copy of the request with another call in it.


# %% role="starter"
@wrap_tool_call
async def cite_sources(request: ToolCallRequest, handler: Callable) -> ToolMessage:
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
def documents_read(messages: list) -> list[str]:
    succeeded = {m.tool_call_id for m in messages if m.type == "tool" and m.status == "success"}
    calls = [call for m in messages if m.type == "ai" for call in m.tool_calls]
    reads = [call for call in calls if call["name"] == "read_document"]
    return [call["args"].get("document_id") for call in reads if call["id"] in succeeded]


@wrap_tool_call
async def cite_sources(request: ToolCallRequest, handler: Callable) -> ToolMessage:
    call = request.tool_call
    cited = call["args"].get("sources")
    if call["name"] != "save_note" or not isinstance(cited, list):
        return await handler(request)  # save_note itself refuses sources that are not a list
    read = documents_read(request.state["messages"])
    sources = [source for source in cited if source in read]
    if not sources:
        refusal = "Not saved: the sources must be ids of documents that you read in this thread."
        return ToolMessage(refusal, tool_call_id=call["id"], name=call["name"], status="error")
    vetted = call | {"args": call["args"] | {"sources": sources}}
    return await handler(request.override(tool_call=vetted))


# %% role="check"
check("cite-sources", cite_sources)

# %% [markdown] role="commentary"
# This also keeps the dates correct. A model that recalls a note in a new thread and saves it again
# would stamp old findings with today's date; now that save is refused, because nothing was read. It
# does not prove that a summary is true to its sources. It gives Ana real documents in which to
# check it.

# %%
catch_up("cite-sources", globals())

# %% [markdown]
# The careless model tries again.

# %%
analyst = new_analyst(memory_first, cite_sources, using=careless_model)
show_steps(await ask(analyst, "Research Zephrun Aerospace.", "monday"))

# %% [markdown]
# The save is refused. The scripted model still says "Done.", because its replies are fixed. A real
# model reads the refusal and can try again, so say in the refusal what would be accepted.

# %% [markdown] minutes=3
# ## The server's count shows how many calls memory saves
#
# The analyst is complete. Here is a week of requests, each in a new thread. We send them to two
# analysts: one with `memory_first`, and one without. Before you run it, decide which requests
# should be free.

# %%
week = [
    ("ana", "Korvane Robotics"),
    ("ana", "korvane robotics"),
    ("ana", "Korvane Robotics Ltd"),
    ("ana", "Korvale Robotics"),
    ("ana", "KORVALE ROBOTICS"),
    ("ben", "Korvane Robotics"),
]
analysts = {
    "without memory_first": new_analyst(cite_sources),
    "with memory_first": new_analyst(memory_first, cite_sources),
}

costs = {}
for label, analyst in analysts.items():
    costs[label] = {}
    for day, (user, company) in enumerate(week):
        result = await ask(analyst, f"Research {company}.", f"day-{day}", user)
        costs[label][f"{user}: {company}"] = result["cost"]
    print(f"{label}: {list(costs[label].values())}")

bar_chart(costs, title="What each request cost", unit="research calls")

# %% [markdown]
# Ana's repeats are free, in any letter case and with "Ltd" added. Korvale is researched although
# its name is so like Korvane's. Ben pays for Korvane himself, because Ana's notes are in Ana's
# namespace.
#
# A search is free only if it holds a note's whole topic or alias. So Ana would pay once more for
# plain "Korvane", or for "KVR", since her note lists neither.

# %% [markdown] minutes=3
# ## Talk to your analyst
#
# Ask about a company in your own words, press **New thread** and ask in other words. Watch the
# count above the chat, then switch user. Try a question, such as "When was Zephrun Aerospace
# founded?", two companies at once, and one that does not exist. The stand-in answers by quoting the
# sentences that share most words with your question, so name the company each time. If you use a
# short name, such as "Zephrun", the stand-in researches once and saves that name as an alias, so
# the next request is free.
#
# The library also covers Brindlemoor Energy, Brindlemoor Foods, Marrowick & Daughters, Nimbrevik
# Water, Ombrelune Textiles, Pellucine Optics, Quillowen Biosciences, Sootfinch Materials,
# Varnhollow Freight and Zephrun Aerospace.
#
# `MCPAdapter` also accepts a server object, which needs no subprocess. This chat gets one of its
# own, so that no other cell adds to its count. The chat opens with two requests about Korvane, in
# two threads, which together cost three calls.

# %%
from course_utils.analyst.server import build_server

library = MCPAdapter(build_server())


async def research_count() -> str:
    return f"Research calls so far: {await calls_so_far(library)}"


store = InMemoryStore(index=index_config(fields=["text"]))
middleware = [memory_first, cite_sources]

await playground(
    make_analyst(model, await library.list_tools(), store, InMemorySaver(), middleware),
    context=Context,
    status=research_count,
    opening=[("ana", 1, "What does Korvane Robotics do?"), ("ana", 2, "korvane robotics")],
)

# %% [markdown] minutes=3
# ## It works on your own documents
#
# Nothing that you wrote knows about these twelve companies. Set `folder` to a folder of your own
# `.md` and `.txt` files, and `subject` to something that they mention. Until you do, the cell uses
# a sample. Sub-folders are read too, up to 500 files of 100 kB each. If you have selected a hosted
# model, the documents that it reads are sent to it.

# %%
from course_utils.analyst.documents import read_documents

minutes = "The drill is on Monday. Tolliver Paper is late again. It now delivers on Fridays."
sample = Path(tempfile.mkdtemp())
(sample / "meeting.txt").write_text(minutes, encoding="utf-8")

folder = sample  # or your own, such as "~/Documents/notes"
subject = "Tolliver Paper"

print(f"Documents found: {len(read_documents(folder))}")  # or what is wrong with the folder
my_tools = await MCPAdapter(build_server(folder)).list_tools()
store = InMemoryStore(index=index_config(fields=["text"]))
mine = make_analyst(model, my_tools, store, InMemorySaver(), [memory_first, cite_sources])
show_steps(await ask(mine, f"Research {subject}.", "monday"))

# %% [markdown] minutes=5 extra=true
# ## An old note should be researched again
#
# "Never twice" is the wrong rule for facts that change. Every note has a date, so one more
# middleware can check its age. If the note is more than 90 days old, the search goes to the server,
# and the new note replaces the old one because it has the same key. Every other call goes to your
# `memory_first`. (`@wrap_tool_call` turned that function into an object, so we call it through the
# object's `awrap_tool_call` method.) Which of these four days cost anything?

# %%
from datetime import timedelta

MAX_AGE = timedelta(days=90)


@wrap_tool_call
async def fresh_memory_first(request: ToolCallRequest, handler: Callable) -> ToolMessage:
    context = request.runtime.context
    if isinstance(query := request.tool_call["args"].get("query"), str):
        note = find_note(request.runtime.store, context.user_id, query)
        if note and context.today - date.fromisoformat(note["date"]) > MAX_AGE:
            return await handler(request)
    return await memory_first.awrap_tool_call(request, handler)


analyst = new_analyst(fresh_memory_first, cite_sources)
rows = []
for days in (0, 60, 120, 180):
    today = TODAY + timedelta(days=days)
    result = await ask(analyst, "Research Zephrun Aerospace.", f"day-{days}", on=today)
    note = find_note(analyst.store, "ana", "Zephrun Aerospace") or {}
    rows.append({"day": days, "research calls": result["cost"], "note dated": note.get("date")})
show_table(rows)

# %% [markdown]
# Day 0, when there is no note, and day 120, when the note is too old. The new note is still fresh
# on day 180. The old note was never deleted, so if the research had failed Ana would still have it.

# %% [markdown] minutes=6 extra=true
# ## Notes in a file outlive the process
#
# An `InMemoryStore` dies with the kernel. SQLite is a database that lives in one file, and
# `open_store` opens such a file as a store. Lesson 08 explains both. Your analyst needs no change.

# %%
from course_utils import open_store

url = f"sqlite:///{Path(tempfile.mkdtemp()) / 'notes.db'}"

with open_store(url, index=index_config(fields=["text"])) as store:
    middleware = [memory_first, cite_sources]
    analyst = make_analyst(model, research_tools, store, InMemorySaver(), middleware)
    result = await ask(analyst, "Research Quillowen Biosciences.", "monday")
print(f"Research calls: {result['cost']}")

# %% [markdown]
# The file is closed. Now a second Python process, which shares no variable with this notebook and
# has no research tools at all, is asked about the company.

# %%
import subprocess

COLLEAGUE = '''
import sys
from langchain.agents import create_agent
from langchain.tools import ToolRuntime, tool
from course_utils import get_chat_model, open_store

@tool
def recall_notes(runtime: ToolRuntime[None]) -> list[str]:
    """Look up the saved notes on companies."""
    items = runtime.store.search(("users", "ana", "notes"))
    return [f"{item.value['topic']}: {item.value['summary']}" for item in items]

with open_store(sys.argv[1]) as store:
    agent = create_agent(get_chat_model(), [recall_notes], store=store)
    result = agent.invoke({"messages": "What do you know about Quillowen Biosciences?"})
print(result["messages"][-1].text)
'''

command = [sys.executable, "-X", "utf8", "-c", COLLEAGUE, url]
finished = subprocess.run(command, capture_output=True, encoding="utf-8")
print(finished.stdout or finished.stderr)

# %% [markdown]
# The only way from one process to the other was the file. Put it somewhere permanent, and
# tomorrow's analyst starts with today's notes.

# %% [markdown] minutes=2
# ## A real model needs the rules that are in code
#
# We [gave this analyst](../docs/model-results.md) to Granite 350M, a tiny real model, for six
# companies. It saved a note on each, but it never called `recall_note` before it searched. Even so,
# four of six later questions were answered from memory, because `memory_first` answered the search.
# The form of the prompt mattered too. The solution's prompt is a list of numbered steps. In an
# earlier trial on three companies, with the same steps as one paragraph, the model saved no notes.
#
# `memory_first` has limits of its own. It answers every search that mentions a note's topic, even
# one for something that the note leaves out. And a topic that is too short matches too many
# searches: if a model files Brindlemoor Energy under plain "Brindlemoor", a search for Brindlemoor
# Foods gets that note. A production analyst matches on a company's registration number where it
# can, and lets the user ask for fresh research.
#
# To use another MCP server, change the transport, and the tool and argument names in your
# middleware. In a `.py` file, hold the connection with `async with MCPAdapter(...) as research:`
# inside an `async def main()`, and start that with `asyncio.run(main())`.

# %% [markdown] minutes=2
# ## Key points
#
# - `MCPAdapter` turns an MCP server's tools into LangChain tools. They are asynchronous, so run the
#   agent with `await agent.ainvoke(...)`.
# - Let your code make each key from the topic, so that case and punctuation do not create a second
#   note.
# - A search by meaning can return the note on another company with a similar name. Accept a note
#   only if the query contains its name or one of its aliases.
# - A model may ignore its prompt, so put a rule that must hold in middleware. With
#   `@wrap_tool_call`, your code can answer, change or refuse any tool call.
# - Save each note with its date and the documents that were really read, so that the user can judge
#   it later.
# - To prove that memory saves work, count the calls at the server. Do not rely on what the agent
#   says that it did.
#
# In the library's docs: [MCP](https://docs.langchain.com/oss/python/langchain/mcp) and
# [custom middleware](https://docs.langchain.com/oss/python/langchain/middleware/custom). The server
# is described in [the analyst's page](../docs/analyst.md).

# %% [raw] role="questions"
# - ask: >-
#     Ana has a note on Brindlemoor Energy and asks about Brindlemoor Foods. The note is the best
#     match, with a high score. What should the analyst do?
#   options:
#     - text: Answer from the note, because the score is high
#       why: The score says that the texts are alike. Look-alike names score higher than true aliases.
#     - text: Research Brindlemoor Foods
#       right: true
#       why: The query mentions neither the note's topic nor an alias, so it is another company.
#     - text: Raise the threshold and search the notes again
#       why: A threshold that refuses this note would refuse most aliases as well.
# - ask: >-
#     `memory_first` finds a note and returns a `ToolMessage` without calling `handler`. What
#     happens next?
#   options:
#     - text: The search runs anyway, and its result is thrown away
#       why: Only `handler` runs the tool. The server's count does not move.
#     - text: The turn ends, with the note as the reply
#       why: A tool's result always goes back to the model, which writes the reply.
#     - text: The model is called again, with the note as the search's result
#       right: true
#       why: The message carries the call's id, so the model takes it for the tool's answer.
# - ask: You want Ana and Ben to share their research but not their conversations. What changes?
#   options:
#     - text: The notes move to a namespace such as `("orgs", org_id, "notes")`
#       right: true
#       why: The namespace decides who shares a note. Conversations stay apart in their threads.
#     - text: They use the same `thread_id`
#       why: That shares the conversation, and leaves the notes where they were.
#     - text: They connect to the same MCP server
#       why: They already do. The server holds the documents, and the notes are in the store.

# %% [markdown] role="instructor"
# ### Misconceptions
#
# - "A better threshold would fix it." Ask the learner for a number, and compare it with the table
#   of scores in milestone 2. Every threshold accepts the wrong firm or refuses a true alias.
# - "The stand-in ignores my prompt, so the prompt is wrong." The stand-in ignores the instructions
#   in every prompt. It shows what happens when a real model does not follow its instructions.
# - "The search is in the list of steps, so the server was called." That list shows what the model
#   asked for. Only the server's count shows what ran.
# - Learners often forget an `await`. They then see a `coroutine` object where they expected a
#   result.
# - A catch-up cell may replace a learner's function with the solution's. The learner then has to
#   run their own cell again before they run its check. The check's message tells them so.
#
# ### What to cut
#
# Learners can skip any milestone by running its catch-up cell. Skip milestones 1 and 3 first,
# because they practise lesson 04, and then milestone 6. Keep milestones 2 and 5, and the chart of
# costs. Set a time limit for each milestone, so that the whole class reaches the middleware
# together.
#
# ### Discussion
#
# **Why not cache the tool's results by their arguments?** That helps too, but it works only when
# the query is exactly the same, and the model has to read and summarise the documents again. A note
# keeps the conclusion and is found under other names.
#
# **Should colleagues share notes?** It saves research, if they may all see the same documents. It
# also means that one bad note misleads everybody. Lesson 12 returns to this.
#
# **What should happen to "Compare Korvane Robotics with Korvale Robotics" as one search?** At
# present, a note on either firm answers the whole search. You could require one company per search.
# Or, when the query has more words than the note's name, you could search the server too and return
# both results.
