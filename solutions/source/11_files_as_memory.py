# ---
# jupyter:
#   course:
#     title: Files as memory
#     summary: Give a Deep Agent a folder that outlives the thread and is private to each user.
#     objectives:
#       - route `/memories/` to the store with `CompositeBackend`, one namespace per user
#       - read and write an agent's files from your own code
#       - load memory files into the prompt, and say when that copy goes stale
#     prerequisites: ["04", "07"]
# ---

# %% [markdown] minutes=4
# ## A deep agent's files end with the thread
#
# So far you have designed the memory: its tools, its keys and its fields. Another approach is to
# give the model a folder and let it keep notes as a person would. The Deep Agents library works
# that way. A **deep agent** is what its `create_deep_agent` returns: an agent like those from
# `create_agent`, with middleware already attached. That middleware adds the file tools `ls`,
# `read_file`, `write_file`, `edit_file`, `delete`, `glob` and `grep`.
#
# The files need not be on any disk. A **backend** is the object that decides where they are kept.

# %%
import uuid
from dataclasses import dataclass

from deepagents import create_deep_agent
from langchain.chat_models import BaseChatModel
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.pregel import Pregel
from langgraph.store.memory import InMemoryStore

from course_utils import check, scripted_when_offline, show_steps, show_store, tool_call

SYSTEM_PROMPT = (
    "You are a personal assistant. Keep lasting facts about the user in /memories/AGENTS.md, "
    "and notes on other subjects in other files under /memories/. Never guess."
)
store, checkpointer = InMemoryStore(), InMemorySaver()


@dataclass
class Context:
    user_id: str


def new_agent(model: BaseChatModel, **options: object) -> Pregel:
    return create_deep_agent(
        model,
        system_prompt=SYSTEM_PROMPT,
        context_schema=Context,
        checkpointer=checkpointer,
        store=store,
        **options,
    )


# %% [markdown]
# Choosing a file to open or write takes judgement, so offline those calls come from a script, as in
# lesson 07. The tools really run, so watch the tool results: they do not come from the script. We
# build a new agent for each script, and they all share one store and one checkpointer. A deep agent
# may take up to 9,999 steps of its graph in one turn, so `say` sets a lower `recursion_limit`. That
# stops a model that never finishes calling tools.
#
# On Monday, Ana asks the agent to save a note. The agent has a store, and the folder is even called
# `/memories/`. Is the file there on Tuesday?


# %%
def say(agent: Pregel, text: str, *, thread: str | None = None, user: str = "ana") -> dict:
    """One turn. Unless you name a thread, it is the first of a new one."""
    return agent.invoke(
        {"messages": [{"role": "user", "content": text}]},
        {"configurable": {"thread_id": thread or uuid.uuid4().hex}, "recursion_limit": 50},
        context=Context(user_id=user),
    )


TRIP = "/memories/trip.md"
SAVE_TRIP = f"Note in {TRIP} that my train to Bergen leaves at 08:25."
writer = scripted_when_offline(
    tool_call("write_file", file_path=TRIP, content="Train to Bergen at 08:25."), "Done."
)
reader = scripted_when_offline(tool_call("read_file", file_path=TRIP), "I have looked.")

monday = say(new_agent(writer), SAVE_TRIP, thread="monday")
print("Files in Monday's state:", list(monday.get("files", {})))
show_steps(say(new_agent(reader), f"Read {TRIP}.", thread="tuesday"))

# %% [markdown]
# It is not. The default backend is `StateBackend`, which keeps files in the thread's state, beside
# the messages. They are short-term memory, whatever the folder is called.

# %% [markdown] minutes=5
# ## A route sends a folder to the store
#
# `StoreBackend` keeps files in the store. You seldom want all of them there, because an agent also
# writes drafts and temporary files. `CompositeBackend` picks a backend by the start of the path.
# Each such rule, like "`/memories/` goes to the store", is a **route**.
#
# ```mermaid
# flowchart LR
#     tools["write_file<br>read_file"] --> route{"Composite<br>Backend"}
#     route -- "/memories/..." --> own[("StoreBackend<br>this user's threads")]
#     route -- "/team/..." --> shared[("StoreBackend<br>everyone's threads")]
#     route -- "any other path" --> state["StateBackend<br>this thread"]
# ```
#
# `StoreBackend` takes a function that is given the `Runtime` and returns a namespace. It is called
# for each file operation, so one agent can serve every user. Does the note last this time?

# %%
from deepagents.backends import CompositeBackend, StateBackend, StoreBackend
from langgraph.runtime import Runtime


def user_files(runtime: Runtime[Context]) -> tuple[str, ...]:
    return ("users", runtime.context.user_id, "files")


backend = CompositeBackend(
    default=StateBackend(),
    routes={
        "/memories/": StoreBackend(namespace=user_files),
        "/team/": StoreBackend(namespace=lambda runtime: ("team", "files")),
    },
)
say(new_agent(writer, backend=backend), SAVE_TRIP, thread="wednesday")
show_steps(say(new_agent(reader, backend=backend), f"Read {TRIP}.", thread="thursday"))

# %% [markdown]
# It does, with the same scripts as before. The `@@` line is not in the file: `read_file` adds it to
# tell the model which lines it got. Now Ben asks for the very same path.

# %%
show_steps(say(new_agent(reader, backend=backend), f"Read {TRIP}.", thread="ben-1", user="ben"))

# %% [markdown]
# He has a `/memories/` of his own, and it is empty. The other route's namespace is the same for
# everybody. If Ana leaves a note under `/team/`, can Ben read that?

# %%
LUNCH = "/team/lunch.md"
SAVE_LUNCH = f"Note in {LUNCH} that the team lunch is on Friday."
team_writer = scripted_when_offline(
    tool_call("write_file", file_path=LUNCH, content="Team lunch on Friday."), "Done."
)
team_reader = scripted_when_offline(tool_call("read_file", file_path=LUNCH), "I have looked.")

say(new_agent(team_writer, backend=backend), SAVE_LUNCH)
show_steps(say(new_agent(team_reader, backend=backend), f"Read {LUNCH}.", user="ben"))

# %% [markdown]
# He can. The model chooses the path and your code chooses the namespace, just as with keys in
# lesson 04, and it is the namespace that decides who shares a file.
#
# Older tutorials pass a function as the backend, and give each backend the runtime. That form has
# been removed:

# %%
from course_utils import expect_error

with expect_error():
    new_agent(reader, backend=lambda runtime: StateBackend(runtime))

# %% [markdown] minutes=2
# ## A file is one item in the store
#
# There is no new kind of storage here. What do you expect the key of `/memories/trip.md` to be?

# %%
show_store(store)

# %% [markdown]
# It is `/trip.md`. The route is taken off the front, and a leading slash stays. (That is also why
# Ben's error named `/trip.md`.) The text is the value's `content`, and the other fields are
# optional. So everything from earlier lessons applies: your code can list, export and delete these
# files, and `write_file` replaces a whole file just as `put` replaces a whole value.

# %% [markdown] exercise="append-to-memory-file" minutes=6
# ### Write a file that the agent can find
#
# Your own code may have facts for the assistant, for example from a sign-up form. Write `add_line`,
# which adds a line to the end of one of a user's files, creating the file if it does not exist.
# `path` is the path as the agent sees it, such as `/memories/trips/bergen.md`, and the agent uses
# the `backend` defined above. A file that the agent wrote may or may not end in a newline. Either
# way, the new text must be on a line of its own.

# %% role="starter"
from langgraph.store.base import BaseStore


def add_line(store: BaseStore, user_id: str, path: str, line: str) -> None:
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
from langgraph.store.base import BaseStore


def add_line(store: BaseStore, user_id: str, path: str, line: str) -> None:
    namespace, key = ("users", user_id, "files"), path.removeprefix("/memories")
    item = store.get(namespace, key)
    old = item.value if item else {"content": ""}
    lines = [*old["content"].splitlines(), line]
    store.put(namespace, key, old | {"content": "\n".join(lines) + "\n"})


# %% role="check"
check("append-to-memory-file", add_line)

# %% [markdown] role="commentary"
# With the full path as the key there is no error, but the agent sees the file at
# `/memories/memories/...` and never where it looks. You can also leave the format to the library:
# `StoreBackend(store=store, namespace=lambda _: namespace)` works outside an agent, and its `write`
# method takes the key and the text.

# %% [markdown] minutes=4
# ## Memory files are loaded into the prompt
#
# The trip note helps only if the model thinks of reading it. Files that you list in `memory=` are
# put into the system prompt with no tool call. The usual name for such a file is `AGENTS.md`.
#
# To see what a model is sent, we use a `ScriptedChatModel`, which records its requests. What will
# Ana's prompt hold, and what will Ben's?

# %%
from course_utils import ScriptedChatModel

PROFILE = "/memories/AGENTS.md"
ABOUT_ANA = "- The user lives in Oslo.\n- The user is allergic to nuts.\n"
store.put(("users", "ana", "files"), "/AGENTS.md", {"content": ABOUT_ANA})


def memory_in_prompt(thread: str | None = None, user: str = "ana") -> str:
    recorder = ScriptedChatModel(replies=["Hello."])
    say(new_agent(recorder, backend=backend, memory=[PROFILE]), "Hi.", thread=thread, user=user)
    system_prompt = recorder.requests[0][0].text
    return system_prompt.partition("<agent_memory>")[2].partition("</agent_memory>")[0].strip()


print(f"Ana:\n{memory_in_prompt()}\n")
print(f"Ben:\n{memory_in_prompt(user='ben')}")

# %% [markdown]
# Ana's prompt has the whole file, and not the trip note, which was not listed. Ben has no such
# file, and that is no error. We printed only the part of the prompt between the `<agent_memory>`
# tags. After that part, the library adds a page of instructions that tell the model to keep the
# file up to date with `edit_file`.
#
# With the facts in the prompt, answering needs no script:

# %%
from course_utils import get_chat_model

assistant = new_agent(get_chat_model(), backend=backend, memory=[PROFILE])
for user in ("ana", "ben"):
    result = say(assistant, "Where do I live?", user=user)
    print(f"{user}: {result['messages'][-1].text}")

# %% [markdown]
# A memory file is sent in full with every model call, so keep it short. Put the rest in other
# files, and mention them in the memory file so that the model knows where to look.

# %% [markdown] exercise="route-memory-files" minutes=5 bug=true
# ### Two silent mistakes in one backend
#
# Another assistant lists the user's profile file in `memory=`, but a new thread never finds that
# file. Its backend, below, raises no error, and has two faults. Run the check to see the first, fix
# it, and run the check again. Files under `/memories/` must outlive the thread and be private to
# each user. All other files must end with the thread.


# %% role="starter"
def make_backend() -> CompositeBackend:
    memories = StoreBackend(namespace=lambda runtime: ("assistant", "files"))
    return CompositeBackend(default=StateBackend(), routes={"memories/": memories})


# %% role="answer"
def make_backend() -> CompositeBackend:
    memories = StoreBackend(namespace=lambda runtime: ("users", runtime.context.user_id, "files"))
    return CompositeBackend(default=StateBackend(), routes={"/memories/": memories})


# %% role="check"
check("route-memory-files", make_backend)

# %% [markdown] role="commentary"
# Every path starts with a slash, so the route `"memories/"` matched nothing, and the files went to
# the default backend. That fault hid the worse one: with a fixed namespace, all users share one
# folder. Test memory in a second thread and then as a second user.

# %% [markdown] minutes=2
# ## A permission keeps the agent from writing
#
# The model can change any file that it can reach. For a file that many people rely on, one user's
# "please update that" would change it for all. A `FilesystemPermission` is checked by the file
# tools themselves, whatever the model was told. In its paths, `**` matches everything below,
# except names that start with a dot.

# %%
from deepagents import FilesystemPermission

read_only = FilesystemPermission(operations=["write"], paths=["/team/**"], mode="deny")
guarded = new_agent(team_writer, backend=backend, permissions=[read_only])
show_steps(say(guarded, SAVE_LUNCH, user="ben"))

# %% [markdown]
# The write was refused, and the model was told so. (Our script says "Done." regardless, which is
# one more reason to trust tool results over replies.) `"write"` covers editing and deleting too.

# %% [markdown] exercise="shared-handbook" minutes=8
# ### A handbook for the whole organisation
#
# The context now names the user's organisation too. Return a deep agent, built on the given model,
# store and checkpointer, with two lasting folders:
#
# | Folder | Namespace | The agent may | In every thread's prompt |
# |---|---|---|---|
# | `/memories/` | `("users", <user id>, "files")` | read and write | `/memories/AGENTS.md` |
# | `/handbook/` | `("orgs", <org id>, "files")` | only read | `/handbook/AGENTS.md` |
#
# Any other file ends with the thread.

# %% role="starter"
from langgraph.checkpoint.base import BaseCheckpointSaver


@dataclass
class Member:
    user_id: str
    org_id: str


def make_agent(model: BaseChatModel, store: BaseStore, checkpointer: BaseCheckpointSaver) -> Pregel:
    raise NotImplementedError("call create_deep_agent with context_schema=Member")


# %% role="answer"
from langgraph.checkpoint.base import BaseCheckpointSaver


@dataclass
class Member:
    user_id: str
    org_id: str


def make_agent(model: BaseChatModel, store: BaseStore, checkpointer: BaseCheckpointSaver) -> Pregel:
    routes = {
        "/memories/": StoreBackend(namespace=user_files),
        "/handbook/": StoreBackend(namespace=lambda rt: ("orgs", rt.context.org_id, "files")),
    }
    read_only = FilesystemPermission(operations=["write"], paths=["/handbook/**"], mode="deny")
    return create_deep_agent(
        model,
        backend=CompositeBackend(default=StateBackend(), routes=routes),
        memory=["/handbook/AGENTS.md", "/memories/AGENTS.md"],
        permissions=[read_only],
        context_schema=Member,
        checkpointer=checkpointer,
        store=store,
    )


# %% role="check"
check("shared-handbook", make_agent)

# %% [markdown] role="commentary"
# Both files have the key `/AGENTS.md`, so two routes must never share a namespace. The permission
# binds only the built-in file tools. Your own code can still update the handbook with `put`, and
# so could any tool that you write. And as `**` passes over names that start with a dot, the agent
# can still create `/handbook/.notes`, which is not in `memory=` and so reaches no prompt by itself.

# %% [markdown] minutes=3
# ## A thread loads its memory files once
#
# Ana starts a thread on Friday and leaves it open. In another thread she says that she has moved,
# and the agent changes one line with `edit_file`. What does Friday's thread have in its prompt on
# its next turn?

# %%
# Start from the same place on every run.
store.put(("users", "ana", "files"), "/AGENTS.md", {"content": "- The user lives in Oslo.\n"})
checkpointer.delete_thread("friday")
print(f"Friday's thread, first turn:\n{memory_in_prompt('friday')}\n")

editor = scripted_when_offline(
    tool_call("edit_file", file_path=PROFILE, old_string="Oslo", new_string="Bergen"), "Updated."
)
say(new_agent(editor, backend=backend, memory=[PROFILE]), "I moved to Bergen.")

print(f"A new thread:\n{memory_in_prompt()}\n")
print(f"Friday's thread, next turn:\n{memory_in_prompt('friday')}")

# %% [markdown]
# Still Oslo. The files are read on a thread's first turn and kept in its checkpoint. That keeps the
# prompt the same from turn to turn, so the model's provider can cache it (reuse its work on the
# same text, at a lower price). But the copy can become **stale**, which means out of date. A thread
# that lasts for weeks never sees a correction, and goes on sending a file that you have deleted
# from the store.

# %% [markdown] exercise="reload-memory-file" minutes=6
# ### A memory file that is never stale
#
# Write middleware to use in place of `memory=`, as `create_deep_agent(..., middleware=[fresh_memory])`.
# For every model call it adds the current text of this user's `/memories/AGENTS.md` to the system
# prompt. Keep the prompt that is already there, which is `request.system_prompt`. A user may have
# no such file.
#
# Without `memory=`, the library no longer tells the model to keep the file up to date. An agent's
# own system prompt must then say so, as our `SYSTEM_PROMPT` does. Your middleware need not add
# that.

# %% role="starter"
from langchain.agents.middleware import ModelRequest, dynamic_prompt


@dynamic_prompt
def fresh_memory(request: ModelRequest[Context]) -> str:
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
from langchain.agents.middleware import ModelRequest, dynamic_prompt


@dynamic_prompt
def fresh_memory(request: ModelRequest[Context]) -> str:
    item = request.runtime.store.get(user_files(request.runtime), "/AGENTS.md")
    notes = item.value["content"] if item else "(empty)"
    return f"{request.system_prompt}\n\nYour notes in /memories/AGENTS.md:\n{notes}"


# %% role="check"
check("reload-memory-file", fresh_memory)

# %% [markdown] role="commentary"
# This is lesson 07's `retrieve` with a `get` in place of the search. It costs one read per model
# call. Friday's thread has now heard of the move:

# %% role="commentary"
assistant = new_agent(get_chat_model(), backend=backend, middleware=[fresh_memory])
show_steps(say(assistant, "Where do I live?", thread="friday"))

# %% [markdown] minutes=2
# ## A real model organises the folder itself
#
# A real model picks file names, rewrites notes and sometimes loses a line as it does so. Tell it in
# the system prompt which files to keep. Choose a model that is good at calling tools.
#
# Pass a durable store from lesson 08, and the files survive a restart. Two threads that edit one
# file at once can lose a change, because `edit_file` is a get followed by a put. And `StoreBackend`
# refuses a user id with a space or a letter outside ASCII in it, so use a generated id, such as a
# UUID, and not a person's name.

# %% [markdown] minutes=2
# ## Key points
#
# - By default, a deep agent's files exist only in one thread. To keep a folder across threads, add
#   a route that sends it to a `StoreBackend`.
# - All users see the same paths. Their files are private only if the backend's `namespace` function
#   puts the user's id in the namespace.
# - Each file is one item in the store. `/memories/trip.md` has the key `/trip.md`, and its text is
#   in the value's `content` field.
# - `memory=` puts whole files in the system prompt. A thread reads them on its first turn, and does
#   not see later changes.
#
# In the library's docs: [backends](https://docs.langchain.com/oss/python/deepagents/backends).

# %% [raw] role="questions"
# - ask: With the lesson's backend, the agent writes `/notes/plan.md`. Where can it read that file?
#   options:
#     - text: In any of this user's threads
#       why: Only paths under `/memories/` and `/team/` are routed to the store.
#     - text: In later turns of the same thread
#       right: true
#       why: No route matches, so it goes into the state, which the checkpointer keeps for that thread.
#     - text: Only during this turn
#       why: That would be so without a checkpointer. With one, the state lasts as long as the thread.
# - ask: You delete Ana's `/AGENTS.md` from the store. It is listed in `memory=`. Is its text still sent to the model?
#   options:
#     - text: No, never again
#       why: Threads that have already begun hold a copy in their checkpoints.
#     - text: Yes, in every thread
#       why: A new thread reads the store, and finds no file.
#     - text: Yes, in the threads that had already loaded it
#       right: true
#       why: To erase it you must delete those threads as well. Lesson 12 does that.
# - ask: Ana has 2,000 short notes, and a turn needs two or three. What suits them best?
#   options:
#     - text: One file, listed in `memory=`
#       why: All 2,000 would be sent with every model call.
#     - text: One item each, found by semantic search
#       right: true
#       why: Only the closest reach the prompt. Files suit a short profile and long documents.
#     - text: One file each, found with `grep`
#       why: "`grep` matches exact text, so the model would have to guess each note's wording."

# %% [markdown] role="instructor"
# ### Misconceptions
#
# - "The files are on my disk." No file in this lesson is on a disk. If learners look for a folder,
#   show them the output of `show_store` early.
# - "`/memories/` is a special name." It is special only when a route names it. In the first section
#   there is no route, and the next thread cannot find the file.
# - "`memory=` makes a file last." It only loads the file into the prompt. The backend makes it last.
# - "The script is doing the remembering." The script holds only the tool calls and the last reply.
#   Show that the same script gives Ana her note and gives Ben an error.
#
# ### What to cut
#
# If time is short, skip the section on permissions and its handbook exercise. Keep the section "A
# thread loads its memory files once". People meet that behaviour in production, and think that
# their store is broken.
#
# ### Discussion
#
# **Files or items?** Files need no schema, and a person can read and correct them. Items can be
# filtered, ranked, dated and deleted one fact at a time. A short profile as a file and everything
# else as items is a reasonable mix.
#
# **Who should be able to write a file that reaches every prompt?** Whoever writes that file
# controls the agent for every user who loads it. Keep shared files read-only and change them
# through a review, as lesson 10 did for instructions.
