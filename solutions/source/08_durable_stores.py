# ---
# jupyter:
#   course:
#     title: Durable stores
#     summary: Keep memories and threads in a database, so that they outlive the process.
#     objectives:
#       - keep a store and a checkpointer in SQLite, and find your own fact after a restart
#       - resume a run that failed or was killed, and say which steps can still happen twice
#       - write tools that lose nothing when they run at the same time
#       - let memories expire, and move to Postgres
#     prerequisites: ["04", "05", "07"]
# ---

# %% [markdown] minutes=2
# ## An in-memory store ends with its process
#
# Every store so far has been a dictionary inside this kernel. Here are an assistant's two tools,
# much as in lesson 04, and a store with one fact in it.

# %%
from dataclasses import dataclass

from langchain.agents import create_agent
from langchain.tools import ToolRuntime, tool
from langgraph.store.memory import InMemoryStore

from course_utils import check, expect_error, get_chat_model, show_hits, show_steps

model = get_chat_model()
FACTS = ("users", "ana", "facts")
SYSTEM_PROMPT = (
    "You are a personal assistant. When the user tells you something about themselves, save it "
    "with a tool. Before you answer a question about them, look it up with a tool. Never guess."
)


@dataclass
class Context:
    user_id: str


@tool
def remember(key: str, value: str, runtime: ToolRuntime[Context]) -> str:
    """Save one fact about the user. The key is its topic in lower case, such as 'city'."""
    runtime.store.put(("users", runtime.context.user_id, "facts"), key, {"value": value})
    return f"Saved {key}."


@tool
def recall(runtime: ToolRuntime[Context]) -> dict | str:
    """Look up everything that is saved about the user."""
    items = runtime.store.search(("users", runtime.context.user_id, "facts"), limit=100)
    return dict(sorted((item.key, item.value["value"]) for item in items)) or "Nothing is saved."


in_memory = InMemoryStore()
in_memory.put(FACTS, "city", {"value": "Oslo"})

# %% [markdown]
# A new Python process starts whenever you deploy a new version, restart after a crash or add a
# second copy of your server. `in_new_process` starts a real one, runs some code in it and returns
# what it printed. What will it find?

# %%
import subprocess
import sys


def in_new_process(code: str, *arguments: str) -> str:
    command = [sys.executable, "-X", "utf8", "-c", code, *arguments]
    done = subprocess.run(command, input="", capture_output=True, encoding="utf-8")
    return (done.stderr if done.returncode else done.stdout).strip()


LOOK_FOR_FACTS = """
from langgraph.store.memory import InMemoryStore
print(InMemoryStore().search(("users", "ana", "facts")))
"""
print("This process:", [item.value for item in in_memory.search(FACTS)])
print("A new process:", in_new_process(LOOK_FOR_FACTS))

# %% [markdown]
# Nothing. The memory was long-term only in the sense that it crossed threads. To cross processes
# it has to be **durable**: written to a disk before `put` returns.

# %% [markdown] minutes=3
# ## SQLite keeps facts and threads in a file
#
# SQLite is a database in one file, with no server to run. `SqliteStore` has the methods that you
# know. `SqliteSaver` is the matching checkpointer, which opens in the same way and can share the
# file. Many tutorials open the store as the next cell does. Does that work?
#
# (`new_file` gives a fresh path in a temporary folder, so that each experiment starts empty
# however often you run it. In the next section you get a file that stays.)

# %%
import atexit
import shutil
import tempfile
import uuid
from pathlib import Path

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.store.sqlite import SqliteStore

folder = tempfile.mkdtemp()
atexit.register(shutil.rmtree, folder, ignore_errors=True)


def new_file() -> str:
    return str(Path(folder, f"{uuid.uuid4()}.db"))


with expect_error():
    SqliteStore.from_conn_string(new_file()).put(FACTS, "city", {"value": "Oslo"})

# %% [markdown]
# No. `from_conn_string` does not return a store. It returns a context manager, which connects when
# a `with` block starts and disconnects when it ends. The store works inside that block and nowhere
# else. `setup()` creates its tables, and does nothing if they are there already. If you leave it
# out, `SqliteStore` calls it on first use.
#
# The tools do not change at all, only what is passed as `store=`. Ana speaks in one block, and
# asks in another, on a new connection. Does the assistant know?

# %%
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.store.base import BaseStore


def say(text: str, thread: str, store: BaseStore, saver: BaseCheckpointSaver | None = None) -> dict:
    assistant = create_agent(
        model,
        tools=[remember, recall],
        system_prompt=SYSTEM_PROMPT,
        context_schema=Context,
        store=store,
        checkpointer=saver,
    )
    return assistant.invoke(
        {"messages": [{"role": "user", "content": text}]},
        {"configurable": {"thread_id": thread}},
        context=Context(user_id="ana"),
    )


anas_file = new_file()
with SqliteStore.from_conn_string(anas_file) as store:
    store.setup()
    say("I live in Oslo.", "monday", store)

with SqliteStore.from_conn_string(anas_file) as store:
    result = say("Where do I live?", "tuesday", store)
show_steps(result)

# %% [markdown]
# It does. The second store is a new object, and all that it shares with the first is the file.

# %% [markdown] minutes=3
# ## Your own fact survives a restart
#
# Now try it with a process that really ends: this kernel. **Replace the sentence in the next cell
# with one of your own**, and run it. It goes into `my_memory.db`, beside this notebook. That file is
# yours. The lesson only ever adds to it, and a sentence that is already there is left as it is.

# %%
my_fact = "I am learning to play the cello."

# A random name that lasts as long as this kernel, to tell afterwards which kernel saved what.
this_kernel = globals().get("this_kernel") or uuid.uuid4().hex

with SqliteStore.from_conn_string("my_memory.db") as store:
    if store.get(("me",), my_fact):
        print("Already in my_memory.db:", my_fact)
    else:
        store.put(("me",), my_fact, {"saved_by": this_kernel})
        print("Saved in my_memory.db:", my_fact)

# %% [markdown]
# 1. Choose **Kernel > Restart Kernel**. Every variable is now gone, `my_fact` among them.
# 2. Run the next cell and no other. It needs nothing from the cells above, and saves nothing.
#
# ```mermaid
# flowchart LR
#     before["This kernel"] -- "put" --> file[("my_memory.db")]
#     file -- "search" --> after["The kernel after<br>the restart"]
#     before -. "variables are lost" .-x after
# ```

# %%
from langgraph.store.sqlite import SqliteStore

with SqliteStore.from_conn_string("my_memory.db") as store:
    mine = store.search(("me",), limit=1000)

for item in sorted(mine, key=lambda item: item.key):
    if item.value["saved_by"] == globals().get("this_kernel"):
        print("Saved by this kernel, so restart it and look again:", item.key)
    else:
        print("Saved by an earlier kernel, and still here:", item.key)
if not mine:
    print("my_memory.db is empty. Choose Run > Run All Above Selected Cell, then restart again.")

# %% [markdown]
# Before a restart, or if you are only reading, the output says "this kernel". After a restart it
# says "an earlier kernel": your sentence has outlived the process that wrote it, and it will be
# there tomorrow too. To start afresh, delete `my_memory.db` in the file browser.
#
# **To carry on, click this paragraph and choose Run > Run All Above Selected Cell.** That brings back
# the tools and imports that the rest of the lesson needs, and leaves your fact as it is.

# %% [markdown] exercise="answer-from-file" minutes=5 bug=true
# ### One turn, from a file
#
# `answer_once` is the main function of a command-line assistant that starts a new process for every
# message. Fix it, so that both the facts and the threads are kept in the file at `path`.


# %% role="starter"
def answer_once(model: object, path: str, user: str, thread: str, text: str) -> str:
    store = SqliteStore.from_conn_string(path)
    store.setup()
    assistant = create_agent(model, [remember, recall], context_schema=Context, store=store)
    result = assistant.invoke(
        {"messages": [{"role": "user", "content": text}]},
        {"configurable": {"thread_id": thread}},
        context=Context(user_id=user),
    )
    return result["messages"][-1].text


# %% role="answer"
def answer_once(model: object, path: str, user: str, thread: str, text: str) -> str:
    with SqliteStore.from_conn_string(path) as store, SqliteSaver.from_conn_string(path) as saver:
        store.setup()
        assistant = create_agent(
            model, [remember, recall], context_schema=Context, store=store, checkpointer=saver
        )
        result = assistant.invoke(
            {"messages": [{"role": "user", "content": text}]},
            {"configurable": {"thread_id": thread}},
            context=Context(user_id=user),
        )
    return result["messages"][-1].text


# %% role="check"
check("answer-from-file", answer_once)

# %% [markdown] role="commentary"
# There were two bugs: the missing `with`, which crashed, and the missing checkpointer, which did
# not. `invoke` has to be inside the block as well, because the agent's connections are closed when
# the block ends. A web server opens the block once, at start-up, and stays in it.

# %% [markdown] minutes=3
# ## `invoke(None, config)` resumes a failed run
#
# A checkpoint is saved after every step, so a run that fails has not lost its finished steps. This
# graph books a table and then sends a confirmation. The mail server is down on the first try.
#
# We retry in two ways, each on a new connection, as after a restart. How many tables are booked?

# %%
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.pregel import Pregel

from course_utils import show_table


def booking_graph(saver: BaseCheckpointSaver, log: list[str], mail_is_up: bool) -> Pregel:
    def book(state: MessagesState) -> None:
        log.append("booked")

    def confirm(state: MessagesState) -> None:
        if not mail_is_up:
            raise ConnectionError("The mail server is down.")
        log.append("confirmed")

    builder = StateGraph(MessagesState).add_sequence([book, confirm]).add_edge(START, "book")
    return builder.compile(checkpointer=saver)


# %%
from contextlib import suppress

request = {"messages": [{"role": "user", "content": "A table for two, please."}]}
config = {"configurable": {"thread_id": "dinner"}}
rows = []
for name, retry_input in [("invoke(request, config)", request), ("invoke(None, config)", None)]:
    bookings, log = new_file(), []
    with SqliteSaver.from_conn_string(bookings) as saver, suppress(ConnectionError):
        booking_graph(saver, log, mail_is_up=False).invoke(request, config)
    with SqliteSaver.from_conn_string(bookings) as saver:
        graph = booking_graph(saver, log, mail_is_up=True)
        waiting = [task.name for task in graph.get_state(config).tasks]
        graph.invoke(retry_input, config)
    rows.append({"waiting to run": waiting, "retry": name, "what happened": log})
show_table(rows)

# %% [markdown]
# Sending the request again starts the graph again, and Ana gets two tables. `None` means "no new
# input, carry on", so the run continues at the unfinished step. `get_state(config).tasks` lists the
# unfinished steps, and gave us the table's first column.

# %% [markdown] minutes=3
# ## A killed process needs `durability="sync"`
#
# An exception is a gentle failure: the graph finishes saving before you see it. A process that is
# killed, or runs out of memory, gets no such chance. And by default, `durability="async"`, a step's
# checkpoint is written in the background while the next step is already running.
#
# A **worker** is a process that handles requests. Here is the same graph as a worker that dies in
# the step that you name. Its disk has an **artificial delay**, so that the unlucky timing happens
# on every run.

# %%
WORKER = """
import os, sys, time
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph

path, durability, dies_in = sys.argv[1:]

class SlowSaver(SqliteSaver):
    def cursor(self, transaction=True):
        time.sleep(0.4 if transaction else 0)  # ARTIFICIAL DELAY before each write
        return super().cursor(transaction)

def book(state):
    print("booked", flush=True)
    if dies_in == "book":
        os._exit(0)  # ends the process at once, with no clean-up, as a kill does

def confirm(state):
    os._exit(0)

builder = StateGraph(MessagesState).add_sequence([book, confirm]).add_edge(START, "book")
with SlowSaver.from_conn_string(path) as saver:
    graph = builder.compile(checkpointer=saver)
    graph.invoke(None, {"configurable": {"thread_id": "dinner"}}, durability=durability)
"""

# %% [markdown]
# Three workers each take Ana's request from a file, book her table and die. Each time this kernel
# resumes properly, with `None`. In which rows does she get one table? (It takes a few seconds.)

# %%
rows = []
for durability, dies_in in [("async", "confirm"), ("sync", "confirm"), ("sync", "book")]:
    bookings, log = new_file(), []
    with SqliteSaver.from_conn_string(bookings) as saver:
        graph = booking_graph(saver, log, mail_is_up=True)
        graph.invoke(request, config, interrupt_before=["book"])  # saves the request, and stops
        log += in_new_process(WORKER, bookings, durability, dies_in).splitlines()
        graph.invoke(None, config, durability="sync")
    rows.append({"worker's durability": durability, "died in": dies_in, "what happened": log})
show_table(rows)

# %% [markdown]
# Only in the second. The first worker had finished `book`, but it died before that step's
# checkpoint was written. This can happen on a fast disk too, if the process dies early in the next
# step. With `"sync"` a step does not start until the one before it is saved, so each step waits for
# one write. Pass `durability="sync"` to every `invoke` whose steps change something outside the
# graph. An agent's `invoke` accepts it too.
#
# No setting can fix the third row. The table was booked, and the process died before the step
# ended, so the step runs again from its first line. A step runs **at least once**, and not exactly
# once. To make a repeat harmless, send an id with the booking that is the same on every try, and
# have the restaurant ignore an id that it has seen. That is called an **idempotency key**.

# %% [markdown] exercise="run-or-resume" minutes=5
# ### Resume if there is something to resume
#
# A **job queue** gives requests to workers, and sends a request again if it failed. So a worker
# does not know whether its request is new or half done. If the thread has unfinished work,
# `run_or_resume` should finish that and ignore `request`. Otherwise it should run `request`. Return
# the graph's result, and let errors through.
#
# (A queue can also send a finished request again, and this function would run it again. To prevent
# that, a real worker gives each request an id and records the ids that are done.)


# %% role="starter"
def run_or_resume(graph: Pregel, request: dict, config: dict) -> dict:
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
def run_or_resume(graph: Pregel, request: dict, config: dict) -> dict:
    unfinished = graph.get_state(config).tasks
    return graph.invoke(None if unfinished else request, config, durability="sync")


# %% role="check"
check("run-or-resume", run_or_resume)

# %% [markdown] role="commentary"
# `tasks` is empty both for a new thread and for one that finished, and those are the two cases that
# need the request. Asking whether the thread has any state would confuse finished with failed.
#
# You will often see `get_state(config).next` used for this. It leaves out a task whose result is
# already saved, so it is also empty if a worker died between saving a step's result and saving the
# checkpoint after it. That thread would be taken for finished, and booked again.

# %% [markdown] minutes=3
# ## Parallel calls that change one item lose facts
#
# A model can ask for several tool calls in one reply, and the agent runs them at the same time. The
# tool below reads a list with `get`, adds one food, and writes the list back with `put`. With a
# database, time passes between the `get` and the `put`. The tool has an **artificial delay** there,
# so that the unlucky timing happens on every run.
#
# A scripted model saves three allergies in one reply. How many are stored?

# %%
from threading import Barrier

from course_utils import ScriptedChatModel, tool_call

all_have_read = Barrier(3, timeout=10)


@tool
def add_slowly(food: str, runtime: ToolRuntime[Context]) -> str:
    """Save one food that the user is allergic to."""
    namespace = ("users", runtime.context.user_id)
    item = runtime.store.get(namespace, "allergies")
    foods = item.value["foods"] if item else []
    all_have_read.wait()  # ARTIFICIAL DELAY: until the other two calls have read as well
    runtime.store.put(namespace, "allergies", {"foods": [*foods, food]})
    return "Saved."


calls = [tool_call("add_slowly", food=food) for food in ("nuts", "kiwi", "soy")]
script = ScriptedChatModel(replies=[calls, "I have saved all three."])
with SqliteStore.from_conn_string(new_file()) as store:
    agent = create_agent(script, [add_slowly], context_schema=Context, store=store)
    agent.invoke({"messages": "I'm allergic to nuts, kiwi and soy."}, context=Context("ana"))
    print("Stored:", len(store.get(("users", "ana"), "allergies").value["foods"]), "of 3")

# %% [markdown]
# All three calls read an empty list, each added one food, and the last `put` won. This is called a
# **lost update**. Without the delay it happens on some turns and not on others, and almost never
# with `InMemoryStore`, so your tests pass. A store cannot join the `get` and the `put` in one
# **transaction**, a step that nothing can interrupt. A `threading.Lock` in your code is not enough
# either, because it does not stop a second process.

# %% [markdown] exercise="no-lost-allergy" minutes=6 bug=true
# ### Lose no allergy
#
# Change both tools so that calls which overlap lose nothing, even if they run in different
# processes. Each user has up to 50 allergies of their own, and a food that is saved twice is listed
# once. You may store them however you like, but the store also holds the user's profile and facts,
# which must stay out of the list.


# %% role="starter"
@tool
def add_allergy(food: str, runtime: ToolRuntime[Context]) -> str:
    """Save one food that the user is allergic to, in lower case."""
    namespace = ("users", runtime.context.user_id)
    item = runtime.store.get(namespace, "allergies")
    foods = item.value["foods"] if item else []
    runtime.store.put(namespace, "allergies", {"foods": sorted({*foods, food})})
    return "Saved."


@tool
def list_allergies(runtime: ToolRuntime[Context]) -> str:
    """List every food that the user is allergic to."""
    item = runtime.store.get(("users", runtime.context.user_id), "allergies")
    return ", ".join(item.value["foods"]) if item else "No allergies are saved."


# %% role="answer"
@tool
def add_allergy(food: str, runtime: ToolRuntime[Context]) -> str:
    """Save one food that the user is allergic to, in lower case."""
    runtime.store.put(("users", runtime.context.user_id, "allergies"), food, {"food": food})
    return "Saved."


@tool
def list_allergies(runtime: ToolRuntime[Context]) -> str:
    """List every food that the user is allergic to."""
    items = runtime.store.search(("users", runtime.context.user_id, "allergies"), limit=50)
    return ", ".join(sorted(item.key for item in items)) or "No allergies are saved."


# %% role="check"
check("no-lost-allergy", add_allergy, list_allergies)

# %% [markdown] role="commentary"
# It is lesson 04's cure again: one key per fact. The writer no longer reads, so it cannot overwrite
# what another call has just saved. The list is put together when somebody asks for it.

# %% [markdown] minutes=3
# ## A query misses items that were saved before the index
#
# From here on we open stores with the course's `open_store(url)`. Use it in a `with` block: it
# gives you the library's own store, with `setup()` done. For SQLite it also lets several processes
# share the file, and makes vector search work on a Python that cannot load SQLite extensions.
#
# The data in a file stays the same when your code changes. Here the first version of an app saves a
# memory with no index, and the second version adds semantic search. What does a query about pets
# find?

# %%
from course_utils import index_config, open_store

MEMORIES = ("users", "ana", "memories")
index = index_config()
url = f"sqlite:///{new_file()}"

with open_store(url) as store:
    store.put(MEMORIES, "dog", {"text": "My dog is called Rex."})

with open_store(url, index=index) as store:
    store.put(MEMORIES, "job", {"text": "I work as a nurse."})
    hits = store.search(MEMORIES, query="Do I have a pet?")
show_hits(hits)

# %% [markdown]
# Only the job. A vector is made during `put` and at no other time, and a query skips items that
# have none. The dog is still in the file. To embed it, put it again. Take care with an item that is
# meant to expire (see the next section). If you put it again without `ttl=`, it never expires.

# %%
with open_store(url, index=index) as store:
    for item in store.search(MEMORIES, limit=100):
        store.put(item.namespace, item.key, item.value)
    hits = store.search(MEMORIES, query="Do I have a pet?")
show_hits(hits)

# %% [markdown] minutes=2
# ## An expired memory stays until it is swept
#
# Some facts should not last, such as the hotel that Ana is in this week. `ttl` (time to live) is
# the number of **minutes** until an item expires. So that we need not wait, the parking space below
# gets `ttl=-1`: it expired a minute ago. Can it still be read?

# %%
with open_store(f"sqlite:///{new_file()}") as store:
    store.put(FACTS, "city", {"value": "Oslo"})
    store.put(FACTS, "hotel", {"value": "The Harbour Inn"}, ttl=7 * 24 * 60)
    store.put(FACTS, "parking", {"value": "level 3"}, ttl=-1)

    print("Before the sweep:", sorted(item.key for item in store.search(FACTS)))
    print("Swept:", store.sweep_ttl())
    print("After the sweep: ", sorted(item.key for item in store.search(FACTS)))

# %% [markdown]
# It can. An expired item stays until a **sweep** deletes it, and `sweep_ttl()` runs one sweep. To
# sweep regularly in an app, create the store with `ttl={"sweep_interval_minutes": 5}` and call
# `start_ttl_sweeper()`.
#
# On Postgres, reading an item starts its TTL again. That happens even to an expired item, unless
# that dictionary also holds `"omit_expired": True`. `InMemoryStore` has no TTL, and raises an error
# if you give it one.

# %% [markdown] exercise="remember-for-days" minutes=4
# ### Let the model say how long a fact holds
#
# Save the fact and confirm it, as `remember` does, but make it expire after `days` days. With 0 days
# it never expires.


# %% role="starter"
@tool
def remember_for(key: str, value: str, days: int, runtime: ToolRuntime[Context]) -> str:
    """Save one fact about the user for this many days. Use 0 days for a fact that stays true."""
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
@tool
def remember_for(key: str, value: str, days: int, runtime: ToolRuntime[Context]) -> str:
    """Save one fact about the user for this many days. Use 0 days for a fact that stays true."""
    namespace = ("users", runtime.context.user_id, "facts")
    runtime.store.put(namespace, key, {"value": value}, ttl=days * 24 * 60 if days else None)
    return f"Saved {key}."


# %% role="check"
check("remember-for-days", remember_for)

# %% [markdown] role="commentary"
# "Never" is `ttl=None`, while `ttl=0` means "now". The tool takes days because that is how people
# speak, and the arithmetic is safer in your code than in the model.

# %% [markdown] minutes=5
# ## Postgres shares memory between machines
#
# A SQLite file serves one machine, and one writer at a time. Beyond that the usual choice is
# Postgres, with its **pgvector** extension for semantic search. The next two cells run when
# `POSTGRES_URL` is set. Without a server, read them and move on. To start one:
#
# ```sh
# docker run -d -p 127.0.0.1:5432:5432 -e POSTGRES_PASSWORD=course pgvector/pgvector:pg18
# ```
#
# Then install the course's optional `postgres` packages
# ([how](../docs/databases.md#starting-a-server)) and add the line below to `.env`. Use a database
# that you can throw away, since the cells create tables in it.
#
# ```
# POSTGRES_URL=postgresql://postgres:course@127.0.0.1:5432/postgres
# ```

# %%
from course_utils import setting

if postgres_url := setting("POSTGRES_URL"):
    with open_store(postgres_url, index=index) as store:
        store.put(MEMORIES, "dog", {"text": "My dog is called Rex."})
        store.put(MEMORIES, "job", {"text": "I work as a nurse."})
        for hit in store.search(MEMORIES, query="Do I have a pet?"):
            print(f"{type(store).__name__}: {hit.score:.2f} {hit.value['text']}")
else:
    print("POSTGRES_URL is not set. The text above says how to start a server.")

# %% [markdown]
# Only the URL differs from the SQLite version. In your own project you open it as below. A **pool**
# keeps a few connections open, lends them to the store and the checkpointer, and replaces those
# that break. The SQLite classes call `setup()` for you, but the Postgres classes do not: run it
# once when you deploy.

# %%
if postgres_url := setting("POSTGRES_URL"):
    from langgraph.checkpoint.postgres import PostgresSaver
    from langgraph.store.postgres import PostgresStore
    from psycopg_pool import ConnectionPool

    # setup() builds indexes in a way that Postgres allows only outside a transaction.
    with ConnectionPool(postgres_url, max_size=10, kwargs={"autocommit": True}) as pool:
        store = PostgresStore(pool, index=index | {"ann_index_config": {"kind": "flat"}})
        saver = PostgresSaver(pool)
        store.setup()
        saver.setup()
        say("I live in Oslo.", "monday", store, saver)
        result = say("Where do I live?", "tuesday", store, saver)
    print("From Postgres:", result["messages"][-1].text)
else:
    print("POSTGRES_URL is not set, so this cell did nothing.")

# %% [markdown]
# `ann_index_config` chooses how Postgres searches the vectors. `"flat"` compares the query with
# every vector in the namespace, which is exact and suits one user's memories. The default,
# `"hnsw"`, is approximate. It can pick the nearest vectors of all users first and apply the
# namespace afterwards, which may leave Ana with none.

# %% [markdown] minutes=2 extra=true
# ## An async store needs `await`
#
# An async web server must go on with other requests while the database works. So each **backend**,
# or kind of database behind a store, has an async class, and each method has an async version:
# `aput`, `aget`, `asearch` and `adelete`. What happens if you forget, and call the plain `get`?

# %%
from langgraph.store.sqlite import AsyncSqliteStore

async with AsyncSqliteStore.from_conn_string(new_file()) as async_store:
    await async_store.setup()
    await async_store.aput(FACTS, "city", {"value": "Oslo"})
    print("aget:   ", (await async_store.aget(FACTS, "city")).value)
    print("asearch:", [item.key for item in await async_store.asearch(FACTS)])
    with expect_error():
        async_store.get(FACTS, "city")

# %% [markdown]
# Here you get a clear error. An agent with an async store, run with a plain `invoke`, can just
# hang. So do not mix the two styles. Use either `SqliteStore`, `SqliteSaver` and `invoke`, or
# `AsyncSqliteStore`, `AsyncSqliteSaver` and `await agent.ainvoke`.

# %% [markdown] minutes=4 extra=true
# ## Probe a backend before you trust it
#
# All stores have the same methods, and they do not all behave the same. `probe_store` runs a few
# experiments on any store, in namespaces of its own, and removes what it wrote. Which of its
# results for SQLite will get the verdict "careful"?

# %%
from course_utils import probe_store

with open_store(f"sqlite:///{new_file()}", index=index) as store:
    findings = probe_store(store)
show_table(findings, title="SQLite")

# %% [markdown]
# The TTL: as you saw above, an expired item can be read until it is swept. "Noted" marks a
# difference that is not a fault. `InMemoryStore` lists the oldest item first, and its filter on a
# nested field is written `{"a": {"b": 1}}`. Code that depends on either detail behaves differently
# when you change the store.
#
# Postgres has a worse surprise. Asked for numbers greater than 5, it finds 9 and misses 10, because
# the store compares them as text.
# [The databases page](../docs/databases.md#how-the-backends-differ) has the results for all four
# backends.

# %%
from IPython.display import display

if postgres_url := setting("POSTGRES_URL"):
    with open_store(postgres_url, index=index) as store:
        display(show_table(probe_store(store), title="Postgres"))
else:
    print("POSTGRES_URL is not set, so this cell did nothing.")

# %% [markdown] minutes=6 extra=true
# ## Redis needs its namespaces chosen with care
#
# Redis keeps its data in memory and removes expired items by itself, with no sweep. The store needs
# its search and JSON modules, which the official image includes:
#
# ```sh
# docker run -d -p 127.0.0.1:6379:6379 redis:8 redis-server --appendonly yes
# ```
#
# Install the course's optional `redis` packages and add `REDIS_URL=redis://127.0.0.1:6379` to
# `.env`. Then probe it before you store anything that matters.

# %%
if redis_url := setting("REDIS_URL"):
    with open_store(redis_url, index=index) as store:
        display(show_table(probe_store(store), title="Redis"))
else:
    print("REDIS_URL is not set. The text above says how to start a server.")

# %% [markdown]
# On the Redis that this course is tested on (version 8.8, with the search and JSON modules of 7.4),
# the probe marks two results as unsafe. A search for `user-1` also returns the items of `user-10`,
# and writing for `ANN` replaces `ann`'s item. `RedisStore` looks a namespace up as text to search
# in, not as an exact name. If you open it without `open_store`, its `get` also finds nothing in a
# namespace with two labels.
#
# The safe namespace is a single lower-case label that ends in an id of fixed width, so that no name
# is the start of another. Here it is with the sync class and the async one. Neither has the
# `from_url` that some tutorials show.

# %%
if redis_url := setting("REDIS_URL"):
    from langgraph.store.redis import AsyncRedisStore, RedisStore

    namespace = ("memories_u0001",)
    with RedisStore.from_conn_string(redis_url, index=index) as store:
        store.setup()
        store.put(namespace, "dog", {"text": "My dog is called Rex."}, ttl=60)
        print("RedisStore:", store.get(namespace, "dog").value)

    async with AsyncRedisStore.from_conn_string(redis_url, index=index) as async_redis:
        await async_redis.setup()
        await async_redis.aput(namespace, "job", {"text": "I work as a nurse."}, ttl=60)
        hits = await async_redis.asearch(namespace, query="Do I have a pet?")
        print("AsyncRedisStore:", [hit.key for hit in hits])
else:
    print("REDIS_URL is not set, so this cell did nothing.")

# %% [markdown] minutes=2 extra=true
# ## A new embedder means a new database
#
# **Embedder** is short for embedding model. Vectors from two embedders cannot be compared, even
# when they have the same length. The library does not notice, and returns scores that mean nothing.
# `open_store` does notice: it embeds a stored text again, and compares the result with the stored
# vector. Here a file is written with one embedder and opened with another.

# %%
import textwrap

from course_utils import BundledEmbeddings, CourseError, StubEmbeddings

old_file = new_file()
with open_store(f"sqlite:///{old_file}", index={"embed": StubEmbeddings(), "dims": 256}) as store:
    store.put(MEMORIES, "dog", {"text": "My dog is called Rex."})

try:
    with open_store(f"sqlite:///{old_file}", index={"embed": BundledEmbeddings(), "dims": 256}):
        print("Opened.")
except CourseError as error:
    print(textwrap.fill(str(error).replace(old_file, "The file"), 90))

# %% [markdown]
# Moving to another embedder and moving to another backend are the same job. Read every item from
# the old store and put it into a new one, which makes its own vectors. The old one is your backup.
# An item that you read does not tell you its TTL, so the copies are permanent unless you pass
# `ttl=` again.

# %% [markdown] exercise="copy-store" minutes=8
# ### Copy a store of any size
#
# Copy every item of `source` into `target`, under the same namespace and key, and return how many
# you copied. Leave `source` as it is. It may be large, so page through it as in lesson 02, at most
# 100 items at a time. The empty prefix, `()`, matches every namespace.


# %% role="starter"
def copy_store(source: BaseStore, target: BaseStore) -> int:
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
def copy_store(source: BaseStore, target: BaseStore) -> int:
    copied = 0
    while page := source.search((), limit=100, offset=copied, refresh_ttl=False):
        for item in page:
            target.put(item.namespace, item.key, item.value)
        copied += len(page)
    return copied


# %% role="check"
check("copy-store", copy_store)

# %% [markdown] role="commentary"
# `refresh_ttl=False` keeps the read from starting any item's TTL again. Timestamps, like TTLs, are
# not copied. Stop the app first, because a write reorders the pages, and compare the two databases'
# row counts afterwards: on Postgres, items that were written in one batch have no fixed order, so
# paging can repeat some and skip others.
#
# Here we copy the file from above into a new database, with the embedder that `open_store` refused.

# %% role="commentary"
bundled = {"embed": BundledEmbeddings(), "dims": 256, "fields": ["text"]}
with (
    open_store(f"sqlite:///{old_file}") as source,
    open_store(f"sqlite:///{new_file()}", index=bundled) as target,
):
    print("Copied:", copy_store(source, target))
    hits = target.search(MEMORIES, query="Do I have a pet?")
show_hits(hits)

# %% [markdown] minutes=1
# ## A real database keeps your mistakes too
#
# The databases in this lesson are real. With a real model they work the same, and parallel tool
# calls happen without a script. The important change is that a restart no longer removes your old
# data. Next year's code has to work with the fields, the namespaces and the embedding model that
# you choose today. Checkpoints grow with every step until you call
# `saver.delete_thread(thread_id)`. Both the store and the checkpoints need backups, and a way to
# erase one user, which lesson 12 builds.

# %% [markdown] minutes=2
# ## Key points
#
# - To keep facts and threads after a restart, put both the store and the checkpointer in a
#   database. Your tools do not change.
# - Use `from_conn_string` in a `with` statement, and run the agent inside that block.
# - After a failure, `invoke(None, config)` continues from the unfinished step. If you send the
#   request again, the graph starts from the beginning.
# - With `durability="sync"`, each step is saved before the next one starts. If the process is
#   killed, only the step that was running is repeated, so make each step safe to repeat.
# - When two calls read, change and write the same item at the same time, one change is lost. Give
#   each fact its own key.
# - Only `put` makes an item's vector. After you add an index, put the old items again.
# - A TTL is given in minutes. On SQLite and Postgres, an expired item can by default still be read
#   until a sweep deletes it.
#
# In the library's docs: [memory in production](https://docs.langchain.com/oss/python/langgraph/add-memory)
# and [store backends](https://docs.langchain.com/oss/python/integrations/long-term-memory).

# %% [raw] role="questions"
# - ask: >-
#     An assistant has a `SqliteStore` and an `InMemorySaver`. After a restart, Ana writes in her
#     old thread. What does it still have?
#   options:
#     - text: Her saved facts, and not the thread's messages
#       right: true
#       why: Each is only as durable as its own backend, and the messages were in the checkpointer.
#     - text: Both, because the thread's id is the same
#       why: The id now names an empty thread. The checkpoints ended with the old process.
#     - text: Neither
#       why: The facts are in the file, and any process that opens it can read them.
# - ask: >-
#     A graph charges a card and then fails while sending the receipt. You call `invoke` with the
#     same request and the same thread. What happens?
#   options:
#     - text: Only the receipt is sent
#       why: That is what `invoke(None, config)` does. Any other input starts from the top.
#     - text: The card is charged again
#       right: true
#       why: New input starts a new run, whatever the last one left unfinished.
#     - text: It raises an error, because the thread is unfinished
#       why: Nothing warns you. Look at `get_state(config).tasks` first.
# - ask: You add `index=` to a store with a year of memories in it. Which can a query find?
#   options:
#     - text: All of them, once `setup()` has run
#       why: "`setup()` creates the table for vectors. It does not fill it."
#     - text: All of them, the old ones with low scores
#       why: SQLite and Postgres leave out a row that has no vector.
#     - text: Those that are put from now on
#       right: true
#       why: Only `put` embeds, so the old ones have to be put again.

# %% [markdown] role="instructor"
# ### Misconceptions
#
# - "Long-term memory is durable." "Long-term" means only that threads share it. Ask what a restart
#   would have done to the stores of the earlier lessons.
# - "A durable store saves the conversation too." The store and the checkpointer are separate, even
#   in one file. Most people fix only the `with` in the first exercise.
# - "With a checkpointer every step runs exactly once." A step can run twice. Show the first and
#   third rows of the table of killed workers, where the table is booked twice.
# - "A lock fixes the lost update." A lock works only inside one process. Ask the learners how many
#   processes their own server runs.
# - "A TTL is in seconds, and deletes the item." It is in minutes. On SQLite and Postgres, the item
#   stays until a sweep deletes it.
#
# ### What to cut
#
# Cut the section on expiry (TTL) first. Keep the kernel restart. After it, have everyone choose
# **Run > Run All Above Selected Cell** together. A `NameError` further down means that somebody
# missed that step. Do not ask a whole class to download Postgres, but show that section from your
# own machine. Every exercise runs without a server.
#
# ### Discussion
#
# **When is SQLite enough?** When everything runs on one machine with a disk that lasts, and writes
# can wait for each other. A container that is replaced on every deployment has no such disk unless
# you mount one.
#
# **What would you use as the booking's idempotency key?** Use something that is the same on a retry
# and differs between requests, such as an id that arrives with the request and is kept in the
# state. A `uuid4()` made inside the step is new on every try, so it does not work. Nor does the
# thread's id alone: Ana's next booking in that thread would be ignored as a repeat.
