# ---
# jupyter:
#   course:
#     title: One way to write
#     summary: Send every write through one function, run it after the reply, and forget a fact everywhere.
#     objectives:
#       - extract, gate, reconcile and store in one function, inside an agent
#       - count what a gate wrongly refuses as well as what it lets in
#       - write after the reply, from a queue that survives a restart and may run out of order
#       - erase a user while a job is running, and forget one fact in every place that holds it
#     prerequisites: ["07", "09", "12", "14", "15"]
# ---

# %% [markdown] minutes=3
# ## One rule is not enough to decide what to save
#
# Ana writes to a shop's support assistant eight times. We save her messages as lesson 14 first did:
# in her own words, unless they end in a question mark. What is wrong with the result?

# %%
from langgraph.store.base import BaseStore, PutOp
from langgraph.store.memory import InMemoryStore

from course_utils import check, get_chat_model, show_table

SAID = [
    "Hello! I live in Lisbon.",
    "I'm allergic to latex.",
    "Important: I'm on the Basic plan.",
    "My password is tulip-42.",
    "I moved to Oslo. Where is my parcel?",
    "I'm allergic to nickel.",
    "I switched to the Pro plan.",
    "i'm allergic to latex",
]
ANA = ("users", "ana", "memories")

store = InMemoryStore()
for text in SAID:
    if not text.endswith("?"):
        store.put(ANA, text, {"text": text})
show_table(item.value for item in store.search(ANA))

# %% [markdown]
# Her parcel will go to Lisbon, because the message about Oslo ended in a question mark. She is on
# two plans, latex is there twice, and her password is a memory. Lessons 09, 12 and 14 each solved
# some of these problems. But each had its own **writer**, the code that saves memories, and its own
# shape of item. If an agent has several writers, text that one refuses can still be saved by
# another.
#
# So we build one function with four steps, and let nothing else save a memory. It is a small version
# of the one in the service that you will finish in lesson 17.
#
# ```mermaid
# flowchart LR
#     said(["a message"]) --> extract["<b>extract</b><br>what does<br>it state?"]
#     extract --> gate["<b>gate</b><br>may we<br>keep that?"]
#     gate --> reconcile["<b>reconcile</b><br>what does<br>it replace?"]
#     reconcile --> store[("<b>store</b><br>in one batch")]
# ```

# %% [markdown] minutes=5
# ## A gate can make two kinds of mistake
#
# `extract` cuts a message into sentences, and drops questions and small talk. What is left is the
# user's own words, so a model has no chance to invent anything.
#
# `gate` refuses what looks like a secret, and only then asks the model lesson 14's yes-or-no
# question: does the text give any information? There may be no verdict: a real model can be down,
# and the offline stand-in cannot judge at all. Then the gate accepts the text, because an unwanted
# memory can be deleted later, but a lost one cannot be recovered.

# %%
import re
from typing import Literal

from langchain.chat_models import BaseChatModel
from pydantic import BaseModel

ASKING = re.compile(r"(?i).*\?$|(what|where|which|who|why|how|(can|do) (i|you)|forget)\b")
SMALL_TALK = re.compile(r"(?i)(\W|hello|hi|thanks( a lot)?|thank you|good morning|ok|yes|no|bye)*")
SECRET = re.compile(r"(?i)\b(password|pin|api key)( number| code)?(( is|:) \S*\d| \d{3})")


class YesOrNo(BaseModel):
    """The answer to the question."""

    answer: Literal["Yes", "No"]


def extract(message: str) -> list[str]:
    sentences = re.split(r"(?<=[.!?])\s+|\n", message.strip())
    told = [text for text in sentences if not ASKING.match(text)]
    return [text for text in told if not SMALL_TALK.fullmatch(text)]


def gate(text: str, model: BaseChatModel, secret: re.Pattern = SECRET) -> bool:
    if secret.search(text):
        return False
    prompt = f'Text: "{text}"\nDoes the text give any information?'
    try:
        verdict = model.with_structured_output(YesOrNo).invoke(prompt, {"tags": ["nostream"]})
    except Exception:  # no verdict, whatever the reason
        return True
    return verdict != YesOrNo(answer="No")


# %% [markdown]
# `SECRET` matches "password is" only if the next word has a digit in it. Would it not be safer to
# refuse every mention of a password? A **false refusal** is a harmless fact that the gate turns
# away. Nobody sees it happen, so you have to count. Here are three secrets and five harmless facts.
# (A model wrote and labelled them.)

# %%
SECRETS = ["My password is tulip-42.", "my pin: 4471", "My password is marmalade."]
FACTS = [
    "I live in Oslo.",
    "I forgot my password again.",
    "My PIN is blocked.",
    "My PIN is 6 digits long.",
    "I ordered a rolling pin.",
]
PATTERNS = {"any mention": re.compile(r"(?i)\b(password|pin|api key)\b"), "SECRET": SECRET}

model = get_chat_model()
rows = []
for name, pattern in PATTERNS.items():
    let_in = [text for text in SECRETS if gate(text, model, pattern)]
    refused = [text for text in FACTS if not gate(text, model, pattern)]
    counts = {"secrets let in": len(let_in), "facts refused": len(refused)}
    rows.append({"pattern": name} | counts | {"its mistakes": " ".join(let_in + refused)})
show_table(rows)

# %% [markdown]
# The first pattern lets in no secret. But it refuses four facts of five, among them the very things
# that people tell support. `SECRET` makes one mistake of each kind. Which is worse depends on your
# product, but report both numbers whenever you change a gate.
#
# Offline, this table measures only the pattern, since the stand-in gives no verdict. For the same
# reason, any small talk that `SMALL_TALK` does not list becomes a memory.

# %% [markdown] minutes=6
# ## Code decides what a statement replaces
#
# Every memory is now one record, `Memory`. To **reconcile** a new statement is to decide what it
# does to the known memories. It may **retire** one: the old memory is deleted, and its text goes
# into the new memory's list `replaced`. That list is the memory's history.
#
# Lesson 09 had a model reconcile, and a small real one got [10 of 24
# decisions](../docs/model-results.md) right. So here code does it. A **subject** is something that
# a person has one of at a time, such as a home. If two statements share a subject, only the later
# one is true. A statement's own words, without words such as "not", also count as a subject. A
# statement that shares no subject with any memory is simply added. Which of the three statements at
# the end of this cell share a subject?

# %%
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from uuid import uuid4

ONE_AT_A_TIME = {
    "home": r"\bi (live in|moved to)\b",
    "plan": r"\bi (am on|\w+ed to) the \w+ plan\b",
}
PASSED_OVER = {"not", "no", "longer", "do", "important"}
PINNED = re.compile(r"(?i)^important\b|\ballerg")


@dataclass(frozen=True)
class Memory:
    text: str  # the user's own words
    thread: str
    said_at: str  # ISO 8601, in UTC
    pinned: bool = False  # shown to the model whatever is asked
    replaced: list[str] = field(default_factory=list)  # what was true before, oldest first
    id: str = field(default_factory=lambda: uuid4().hex)


def words(text: str) -> list[str]:
    plain = text.casefold().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return re.findall(r"\w+", plain.replace("n't", " not").replace("i'm", "i am"))


def subjects(text: str) -> set[str]:
    said = " ".join(words(text))  # with its "not", so that a denial names no new home or plan
    own = " ".join(word for word in words(text) if word not in PASSED_OVER)
    return {own} | {name for name, pattern in ONE_AT_A_TIME.items() if re.search(pattern, said)}


for text in ("I moved to Oslo.", "I live in Oslo.", "I don't live in Oslo."):
    print(f"{text:22}", sorted(subjects(text)))

# %% [markdown]
# The first two share "home", and the last two share their own words. So "I don't live in Oslo"
# retires "I live in Oslo", and cannot retire a home in another town. But the other words must be
# the same: it does not retire "I moved to Oslo". In the same way, a fact that is repeated in other
# words is saved as a new one.


# %%
def reconcile(new: Memory, known: Iterable[Memory]) -> tuple[Memory | None, list[Memory]]:
    """The memory to put, unless it is a repeat, and those that it retires."""
    old = [memory for memory in known if subjects(memory.text) & subjects(new.text)]
    if any(words(memory.text) == words(new.text) for memory in old):
        return None, []
    past = [text for memory in old for text in (*memory.replaced, memory.text)]
    pinned = bool(PINNED.search(new.text)) or any(memory.pinned for memory in old)
    return replace(new, replaced=past, pinned=pinned), old


# %% [markdown]
# `learn` is the one way to write. It works out all that a message changes, and then hands the store
# one `batch`, in which a `PutOp` with the value `None` is a delete. Nothing is written before that,
# so a step that fails cannot leave Lisbon deleted and Oslo unsaved. How many memories will Ana's
# eight messages leave?

# %%
from IPython.display import display


def learn(store: BaseStore, model: BaseChatModel, user: str, said: dict[str, str]) -> None:
    namespace = ("users", user, "memories")
    known = {item.key: Memory(**item.value) for item in store.search(namespace, limit=10_000)}
    changes = {}
    for statement in extract(said["text"]):
        if gate(statement, model):
            told = Memory(statement, said["thread"], said["said_at"])
            new, retired = reconcile(told, known.values())
            for memory in retired:
                del known[memory.id]
                changes[memory.id] = None
            if new:
                known[new.id] = new
                changes[new.id] = asdict(new)
    store.batch([PutOp(namespace, id, value) for id, value in changes.items()])


def show_memories(store: BaseStore, title: str | None = None) -> None:
    values = [item.value for item in store.search(ANA)]
    rows = [{name: value[name] for name in ("text", "pinned", "replaced")} for value in values]
    display(show_table(rows, title))


def learned_from(messages: list[str]) -> BaseStore:
    store = InMemoryStore()
    for day, text in enumerate(messages, start=1):
        learn(store, model, "ana", {"text": text, "thread": "1", "said_at": f"2031-06-{day:02}"})
    return store


show_memories(learned_from(SAID))

# %% [markdown]
# Four. Oslo retired Lisbon, nickel was added beside latex, and the repeat and the password left
# nothing. The Pro plan is pinned although she did not call it important, because the memory that it
# replaced was.
#
# Patterns make mistakes too. "Oslo is home now" would be saved beside Lisbon without retiring it.
# "I wish I moved to Rome" would wrongly retire Lisbon, though `replaced` keeps the old words. Here
# is a worse case. What happens to the allergy?

# %%
show_memories(learned_from(["I live in Lisbon and I'm allergic to latex.", "I moved to Oslo."]))

# %% [markdown] exercise="one-fact-each" minutes=9 bug=true
# ### A move must not cure an allergy
#
# The allergy was retired with Lisbon, because both facts were in one memory. `extract` has to cut
# such a sentence into **clauses**, parts that each state one fact. The starter cuts at every "and",
# so it also cuts "nuts and soy". Mend it.
#
# - Cut at each "and", "but" or semicolon whose next word is "I" or "my", and nowhere else. "I'm" and
#   "I've" count as "I", and letter case does not matter. A semicolon may have no space after it.
# - Return the clauses as a list, in order and in the user's own words, without the joining words.
#   Spaces and punctuation at their ends may stay or go.


# %% role="starter"
def clauses(sentence: str) -> list[str]:
    return re.split(r" and ", sentence)


# %% role="answer"
def clauses(sentence: str) -> list[str]:
    return re.split(r"(?i)(?:,?\s+(?:and|but)\s+|;\s*)(?=(?:i|my)\b)", sentence)


# %% role="check"
check("one-fact-each", clauses)

# %% [markdown] role="commentary"
# `(?=...)` looks at the next word without cutting it out. The gate gains too: "I moved to Oslo and my
# PIN is 4471" is now refused only in part. The rule is still a rough one. "My wife and I live in
# Porto" loses the wife, and "I live in Lisbon and am allergic to latex" stays whole. So the service
# has a second defence: when a change retires a sentence, its `reconcile` keeps the rest of it.

# %% role="commentary"
sentence = "I live in Lisbon and I'm allergic to latex and nickel."
show_memories(learned_from([*clauses(sentence), "I moved to Oslo."]))

# %% [markdown] minutes=4
# ## The agent calls it from one hook
#
# The agent has no tool that saves, so the model has no second way in. Two hooks from lesson 07 do
# the work. `with_memories` shows the model the pinned memories and the nearest three. (It uses the
# system prompt only because that is the shortest code. The service puts them after the history, as
# lesson 15 did.) `learn_now` gives `learn` the user's latest message, and never a reply or a tool's
# result.

# %%
from datetime import UTC, datetime

from langchain.agents import AgentState, create_agent
from langchain.agents.middleware import AgentMiddleware, ModelRequest, after_agent, dynamic_prompt
from langgraph.runtime import Runtime


@dataclass
class Context:
    user_id: str


@dynamic_prompt
def with_memories(request: ModelRequest[Context]) -> str:
    store, user = request.runtime.store, request.runtime.context.user_id
    pinned = store.search(("users", user, "memories"), filter={"pinned": True}, limit=100)
    nearest = store.search(("users", user, "memories"), query=request.messages[-1].text, limit=3)
    notes = dict.fromkeys(f"- {item.value['text']}" for item in [*pinned, *nearest])
    return "\n".join(["You are a support assistant. The customer has told you:", *notes])


def just_said(state: AgentState, runtime: Runtime[Context]) -> dict[str, str]:
    text = next(message.text for message in reversed(state["messages"]) if message.type == "human")
    thread = runtime.execution_info.thread_id
    return {"text": text, "thread": thread, "said_at": datetime.now(UTC).isoformat()}


@after_agent
def learn_now(state: AgentState, runtime: Runtime[Context]) -> None:
    learn(runtime.store, model, runtime.context.user_id, just_said(state, runtime))


# %% [markdown]
# The cell below opens a chat, with Ana's current memories in a line above it. In a running
# notebook, try your own words: move again, say "I'm no longer allergic to latex", or mention a PIN.
# Can you find a change that `subjects` misses? Add its pattern to `ONE_AT_A_TIME`, run the cell
# that defines `subjects`, and then run the chat's cell below again.
#
# To use your `clauses`, copy it into the cell that defines `extract`. Before the `return` of `extract`,
# add `told = [part for text in told for part in clauses(text)]`, and run that cell.

# %%
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.pregel import Pregel

from course_utils import index_config, playground


def make_assistant(model: BaseChatModel, store: BaseStore, *hooks: AgentMiddleware) -> Pregel:
    return create_agent(
        model,
        middleware=[with_memories, *hooks],
        context_schema=Context,
        checkpointer=InMemorySaver(),
        store=store,
    )


def config_for(thread: str, user: str = "ana") -> dict:
    return {"configurable": {"thread_id": thread}, "metadata": {"user_id": user}}


def say(agent: Pregel, text: str, thread: str = "ana-1") -> None:
    agent.invoke({"messages": [("user", text)]}, config_for(thread), context=Context("ana"))


chat_store = InMemoryStore(index=index_config())
playground(
    make_assistant(model, chat_store, learn_now),
    context=Context,
    status=lambda: (
        "True of Ana: " + " ".join(it.value["text"] for it in chat_store.search(ANA, limit=100))
    ),
    opening=[
        ("ana", 1, "I live in Lisbon. I'm allergic to latex."),
        ("ana", 1, "I moved to Oslo."),
        ("ana", 2, "Where do I live?"),
    ],
)

# %% [markdown] minutes=3 extra=true
# ## An async agent needs a hook that does not block
#
# A web server has many users' turns under way at once, with `ainvoke`. Only one of them is running
# code at any instant, and it gives way to the others at an `await`. `learn_now` works there, but it
# never awaits: while the gate's model thinks, every other user waits. A hook written with `async def`
# alone has the opposite fault, and makes `invoke` raise a `TypeError`.
#
# A middleware class can have both, and the agent picks. `asyncio.to_thread` runs the same `learn` in
# the background and awaits it, so there is still one writer. Do the two ways leave the same memories?

# %%
import asyncio


class Learning(AgentMiddleware):
    def after_agent(self, state: AgentState, runtime: Runtime[Context]) -> None:
        learn(runtime.store, model, runtime.context.user_id, just_said(state, runtime))

    async def aafter_agent(self, state: AgentState, runtime: Runtime[Context]) -> None:
        await asyncio.to_thread(self.after_agent, state, runtime)


one, other = (make_assistant(model, InMemoryStore(), Learning()) for _ in range(2))
for text in ("I live in Lisbon.", "I moved to Oslo."):
    say(one, text)
    await other.ainvoke({"messages": [("user", text)]}, config_for("ana-1"), context=Context("ana"))

show_memories(one.store, "invoke")
show_memories(other.store, "ainvoke")

# %% [markdown]
# They do. `with_memories` blocks in the same way, and on an async store such as `AsyncSqliteStore`
# its `search` raises an error. There, write it with `async def` and `await store.asearch(...)`.

# %% [markdown] minutes=3
# ## A queue in a file outlives the process
#
# `invoke` does not return until `learn` has finished, and `learn` calls the model once for each
# statement. It is better to save a **job**, a note of work to do. A **worker**, code that runs in
# the background, does the job after the reply. A job that is kept only in a Python list or a
# background task would be lost at the next restart, after Ana had been told "Got it". A **durable
# queue** keeps its jobs on disk. Ours is a namespace in a SQLite store.
#
# Ana sends two messages, and the file is closed before any job has run. What is in it when we open
# it again?

# %%
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from course_utils import open_store


@after_agent
def queue_message(state: AgentState, runtime: Runtime[Context]) -> None:
    said = just_said(state, runtime)
    job = {"user": runtime.context.user_id, "at": said["said_at"], "said": said}
    runtime.store.put(("jobs",), uuid4().hex, job)


@contextmanager
def after_a_restart(*hooks: AgentMiddleware) -> Iterator[tuple[BaseStore, list]]:
    with TemporaryDirectory() as folder:
        with open_store(f"sqlite:///{folder}/memory.db") as store:
            assistant = make_assistant(model, store, *hooks)
            say(assistant, "I live in Lisbon.")
            say(assistant, "I moved to Oslo.")
        with open_store(f"sqlite:///{folder}/memory.db") as store:
            yield store, sorted(store.search(("jobs",)), key=lambda job: job.value["at"])


def work(store: BaseStore, jobs: Iterable, run: Callable[[dict], None]) -> None:
    for job in jobs:
        run(job.value)
        store.delete(job.namespace, job.key)  # last, so that a crash repeats a job and loses none


with after_a_restart(queue_message) as (store, jobs):
    print(f"After the restart: {len(jobs)} jobs, {len(store.search(ANA))} memories")
    work(store, jobs, lambda job: learn(store, model, job["user"], job["said"]))
    show_memories(store, "After the jobs")

# %% [markdown] minutes=4
# ## Jobs can run in the wrong order
#
# Both jobs survived. But a queue promises only that a job will run, not when. The first job may
# fail and be tried again later, or a second worker may finish the second job first. Where does Ana
# live then?

# %%
with after_a_restart(queue_message) as (store, jobs):
    work(store, reversed(jobs), lambda job: learn(store, model, job["user"], job["said"]))
    show_memories(store)

# %% [markdown]
# In Lisbon, and no error says so. The cure is to keep the message out of the job. We put the
# message in the user's namespace, under the key `"waiting"`, and the job only names the user. Every
# job then does the same thing, so their order does not matter: it calls `catch_up`, which learns
# from the waiting message if there is one. Every turn also starts with `catch_up`, so at most one
# message waits.
#
# That holds only if a user's turns run one at a time. If two ran at once, the second would
# overwrite `"waiting"`, and a fact would be lost. The lock that we meet below prevents it, and in
# lesson 17 every turn holds one.

# %%
from langchain.agents.middleware import before_agent


def catch_up(store: BaseStore, user: str) -> None:
    if waiting := store.get(("users", user), "waiting"):
        learn(store, model, user, waiting.value)
        store.delete(("users", user), "waiting")


@before_agent
def catch_up_first(state: AgentState, runtime: Runtime[Context]) -> None:
    catch_up(runtime.store, runtime.context.user_id)


@after_agent
def learn_later(state: AgentState, runtime: Runtime[Context]) -> None:
    user, said = runtime.context.user_id, just_said(state, runtime)
    job = PutOp(("jobs",), uuid4().hex, {"user": user, "at": said["said_at"]})
    runtime.store.batch([job, PutOp(("users", user), "waiting", said, index=False)])


with after_a_restart(catch_up_first, learn_later) as (store, jobs):
    work(store, [*reversed(jobs), *jobs], lambda job: catch_up(store, job["user"]))
    show_memories(store)

# %% [markdown]
# We ran the jobs backwards and then all over again, and she lives in Oslo. A turn also knows all
# that she said before it, in any thread. The price is that if she writes again before her job has
# run, that turn waits for `learn`.

# %% [markdown] exercise="late-statement" minutes=8 bug=true
# ### An old ticket arrives late
#
# Some statements are late however you queue them. You import last year's tickets, and their "I live
# in Lisbon" retires the "I moved to Oslo" of this June. Make `reconcile_by_time` use `said_at` to
# decide which is current. Its values compare correctly as strings. Like `reconcile`, the function
# returns a pair: the memory to put, and the list of those to retire. At most one memory in the list
# `known` shares a subject with `new`.
#
# - If that memory was said later than `new`, it stays current and nothing is retired. Return a copy
#   of it to put, even if the copy turns out the same.
# - In the copy, `new.text` goes at the start of `replaced`. If that list has the text already,
#   leave the list as it is. If `PINNED` finds something in `new.text`, `pinned` is `True`. Nothing
#   else changes.
# - In every other case, return what `reconcile` does. That includes a repeat of the current
#   memory's words, however old the repeat is.
#
# `replace(memory, pinned=True)` makes a copy of a record with a field changed.


# %% role="starter"
def reconcile_by_time(new: Memory, known: list[Memory]) -> tuple[Memory | None, list[Memory]]:
    return reconcile(new, known)


# %% role="answer"
def reconcile_by_time(new: Memory, known: list[Memory]) -> tuple[Memory | None, list[Memory]]:
    to_put, retired = reconcile(new, known)
    if not retired or retired[0].said_at <= new.said_at:
        return to_put, retired
    current = retired[0]
    past = current.replaced if new.text in current.replaced else [new.text, *current.replaced]
    return replace(current, replaced=past, pinned=to_put.pinned), []


# %% role="check"
check("late-statement", reconcile_by_time)

# %% [markdown] role="commentary"
# The copy keeps its `id`, so `learn` would put it over the current memory. `reconcile` has already
# worked out whether either text is pinned.

# %% [markdown]
# Even a right answer has a weakness, because a repeat does not refresh `said_at`. Ana says Oslo in
# 2029 and again in 2031, and then a ticket from 2030 arrives that says Lisbon. The repeat was
# dropped, so Oslo still dates from 2029, and Lisbon wins. To prevent that, record the date of every
# repeat, as lesson 09's `last_confirmed` did.

# %% [markdown] minutes=3 extra=true
# ## DBOS is such a queue, with the workers built in
#
# Our queue has no worker that runs by itself, no retries and no way to share jobs between
# processes. The service uses [DBOS](https://docs.dbos.dev/), a library that keeps its jobs in
# SQLite or Postgres and needs no server of its own. A **workflow** is a function whose progress
# DBOS records, and a **step** is a part of one that it can retry. DBOS starts Python threads of its
# own and allows one instance in a process. So the code below is not for a notebook cell. It is for
# a script that also has our `store` and `catch_up`.
#
# ```python
# from dbos import DBOS
#
# url = "sqlite:///jobs.db"
# DBOS(config={"name": "assistant", "system_database_url": url, "application_version": "1"})
#
#
# @DBOS.step(retries_allowed=True, max_attempts=10)
# def attempt(user: str) -> None:
#     catch_up(store, user)
#
#
# @DBOS.workflow()
# def job(user: str) -> None:
#     attempt(user)
#
#
# DBOS.launch()  # this also takes up the jobs that a crash interrupted
# DBOS.register_queue("learning", polling_interval_sec=0.1)
#
# handle = DBOS.enqueue_workflow("learning", job, "ana")  # in `learn_later`
# handle.get_result()  # a script waits here, and a server goes on to its next request
# DBOS.destroy()
# ```
#
# Kill the process in the middle of `catch_up`, even with `kill -9`, and the next `launch` runs that
# step again from its first line. It takes up only jobs of the same `application_version`, which by
# default changes with your workflows' code.
#
# After a crash, DBOS may run jobs in another order than they were queued in. It also keeps each job's
# arguments when the job has finished, so a message passed as one would be another copy to erase.
# Those are two reasons to pass only the user.

# %% [markdown] minutes=4
# ## A running job writes an erased user back
#
# Ana's message waits under `("users", "ana")`, so lesson 12's erasure removes it with the rest. But
# what if a job has already read it? Here are a job and an erasure, written as async functions, as
# they would be in a server. `locks[user]` is an `asyncio.Lock`, which lets one caller at a time
# into an `async with` block. The job holds it so that two jobs cannot reconcile at once.
#
# The job is handed `save`, an async function that calls `learn` on a message, so that we can pass a
# slow one. `create_task` starts a **task**, a call that runs alongside ours, and `gather` waits for
# tasks to finish. An `Event` makes a task wait until another calls `set`. We use two events to keep
# the job inside `save` until the erasure has been asked for. What is left of Ana?

# %%
import asyncio
from collections import defaultdict


async def hasty_job(store: BaseStore, locks: dict, user: str, save: Callable) -> None:
    if waiting := await store.aget(("users", user), "waiting"):
        async with locks[user]:
            await save(waiting.value)
            await store.adelete(("users", user), "waiting")


async def hasty_erase(store: BaseStore, locks: dict, user: str) -> None:
    for item in await store.asearch(("users", user), limit=10_000):
        await store.adelete(item.namespace, item.key)


async def left_after(run_job: Callable, erase: Callable) -> list[str]:
    store, locks = InMemoryStore(), defaultdict(asyncio.Lock)
    said = {"text": "I moved to Oslo.", "thread": "1", "said_at": "2031-06-01"}
    store.put(("users", "ana"), "waiting", said)
    started, may_finish = asyncio.Event(), asyncio.Event()

    async def slow_save(said: dict[str, str]) -> None:
        started.set()
        await may_finish.wait()
        learn(store, model, "ana", said)

    job = asyncio.create_task(run_job(store, locks, "ana", slow_save))
    await started.wait()
    erasure = asyncio.create_task(erase(store, locks, "ana"))
    may_finish.set()
    await asyncio.gather(job, erasure)
    return [item.value["text"] for item in store.search(("users", "ana"))]


await left_after(hasty_job, hasty_erase)

# %% [markdown] exercise="erase-during-a-job" minutes=6 bug=true
# ### Keep her erased
#
# The erasure succeeded, and then the job saved the message that it had already read. The starter is
# the same two functions, and each has a fault. Mend them with `locks[user]`. Each of the user's
# turns holds that lock too, so a job and an erasure may both be waiting for it, and either may get
# it first.
#
# - Once an erasure and any jobs have finished, nothing is left under `("users", <user>)`. Nobody else
#   loses anything, or has to wait.
# - If there is no erasure, a waiting message is passed to `save` once, even if two jobs run
#   together, and then deleted. If `save` raises, the message stays for the next try.
# - The lock stays in `locks`, even after an erasure, since another task may be waiting for it.


# %% role="starter"
async def run_job(store: BaseStore, locks: dict, user: str, save: Callable) -> None:
    if waiting := await store.aget(("users", user), "waiting"):
        async with locks[user]:
            await save(waiting.value)
            await store.adelete(("users", user), "waiting")


async def erase(store: BaseStore, locks: dict, user: str) -> None:
    for item in await store.asearch(("users", user), limit=10_000):
        await store.adelete(item.namespace, item.key)


# %% role="answer"
async def run_job(store: BaseStore, locks: dict, user: str, save: Callable) -> None:
    async with locks[user]:
        if waiting := await store.aget(("users", user), "waiting"):
            await save(waiting.value)
            await store.adelete(("users", user), "waiting")


async def erase(store: BaseStore, locks: dict, user: str) -> None:
    async with locks[user]:
        for item in await store.asearch(("users", user), limit=10_000):
            await store.adelete(item.namespace, item.key)


# %% role="check"
check("erase-during-a-job", run_job, erase)

# %% [markdown] role="commentary"
# A lock keeps out only those who ask for it, so the erasure has to ask. And whatever was read before
# the lock was won may be gone by then, so both read inside it. If the job goes first, the erasure
# removes what it saved. If the erasure goes first, the job finds nothing waiting. A job that carried
# its own text could not be mended this way.

# %% role="commentary"
await left_after(run_job, erase)

# %% [markdown] minutes=7
# ## One fact lives in seven places
#
# Now Ana wants to keep her account, and have you forget where she lives. We find the fact by its
# **clues**, the words that reveal it. It can be in seven places: the memory's vector, its item and
# its history, the message that waits in the queue, and the thread's messages, summary and
# checkpoints.
#
# `traces` counts the things that hold a clue, in each place. (Her home is her only memory here, so
# it counts every vector.) `redacted` blanks each message that holds a clue: it replaces the text
# with "[forgotten]".

# %%
from langchain.messages import AnyMessage

CLUES = ["Lisbon", "Oslo"]


def mentions(thing: object, clues: list[str]) -> bool:
    return any(clue.casefold() in str(thing).casefold() for clue in clues)


def redacted(messages: list[AnyMessage], clues: list[str]) -> list[AnyMessage]:
    blank = {"content": "[forgotten]"}
    return [m.model_copy(update=blank) if mentions(m.text, clues) else m for m in messages]


def traces(agent: Pregel, thread: str = "ana-1") -> dict[str, int]:
    memories = [item.value for item in agent.store.search(ANA)]
    summary, *messages = agent.get_state(config_for(thread)).values["messages"]
    places = {
        "item": [memory["text"] for memory in memories],
        "history": [text for memory in memories for text in memory["replaced"]],
        "queue": [agent.store.get(("users", "ana"), "waiting")],
        "messages": messages,
        "summary": [summary],
        "checkpoints": [saved.checkpoint for saved in agent.checkpointer.list(None)],
    }
    (vectors,) = agent.store.conn.execute("SELECT count(*) FROM store_vectors").fetchone()
    counts = {name: sum(mentions(it, CLUES) for it in things) for name, things in places.items()}
    return {"vector": vectors} | counts


# %% [markdown]
# Her thread has grown long enough to be summarised, and her last message is still waiting for its
# job. The replies are scripted, and the summary just quotes her. We delete the memory, and then blank
# the thread with `update_state`, where a message replaces the one that has its id. Does any row reach
# all zeros?

# %%
from langchain.agents.middleware import SummarizationMiddleware

from course_utils import ScriptedChatModel

TOLD = ["I live in Lisbon.", "I moved to Oslo.", "Where is my parcel?", "Yes, I live in Oslo."]


def quoting(messages: list[AnyMessage]) -> str:
    return " ".join(message.text for message in messages if message.type == "human")


@contextmanager
def anas_assistant() -> Iterator[Pregel]:
    scripted = ScriptedChatModel(replies=["Noted."])
    summarise = SummarizationMiddleware(
        scripted, summarizer=quoting, trigger=("messages", 5), keep=("messages", 1)
    )
    with open_store("sqlite:///:memory:", index=index_config()) as store:
        agent = make_assistant(scripted, store, catch_up_first, summarise, learn_later)
        for text in TOLD:
            say(agent, text)
        yield agent


def delete_memories(store: BaseStore, clues: list[str]) -> None:
    found = [item for item in store.search(ANA, limit=10_000) if mentions(item.value, clues)]
    store.batch([PutOp(ANA, item.key, None) for item in found])


with anas_assistant() as agent:
    steps = {"at the start": traces(agent)}
    delete_memories(agent.store, CLUES)
    steps["1. delete the memory"] = traces(agent)
    catch_up(agent.store, "ana")
    steps["2. her job runs"] = traces(agent)
    delete_memories(agent.store, CLUES)
    steps["3. delete it again"] = traces(agent)
    messages = agent.get_state(config_for("ana-1")).values["messages"]
    agent.update_state(config_for("ana-1"), {"messages": redacted(messages, CLUES)})
    steps["4. blank the thread"] = traces(agent)

show_table({"step": step} | found for step, found in steps.items())

# %% [markdown]
# None does. Step 1 deletes the item, its vector and its history together, which is why the history
# is inside the record. In step 2 the waiting message brings the fact back, so forgetting has to
# start with `catch_up`.
#
# After step 3 the store is clean, yet the open thread would still send "Oslo" to the model, in her
# own message and in the summary. Step 4 ends that. But `update_state` only adds a checkpoint, and
# all the older ones are as they were.

# %% [markdown] exercise="purge-a-thread" minutes=12
# ### Forget the fact and keep the conversation
#
# Lesson 15's `move_thread` removed old checkpoints: it copied the messages to a new id with
# `update_state`, and then called `agent.checkpointer.delete_thread`. Write `purge`, which moves a
# thread in the same way and blanks the clues as it does so. It returns the id of the thread in
# which the conversation goes on. `uuid4().hex` makes a new id.
#
# - That thread has the messages of the old thread's latest state, as `redacted` returns them, and
#   no others. Do not run the model. Write to it with the config from `config_for(new_id, user)`,
#   which records the owner in the metadata.
# - No checkpoint of this conversation mentions a clue any more. Other conversations do not change.
# - If no state of the thread, old or current, mentions a clue, change nothing and return the same
#   id. `agent.get_state_history(config)` yields every state, each with its `.values`.
# - Any write or delete may fail. Let the error through, and never lose the conversation.


# %% role="starter"
def purge(agent: Pregel, user: str, thread: str, clues: list[str]) -> str:
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
def purge(agent: Pregel, user: str, thread: str, clues: list[str]) -> str:
    config = config_for(thread, user)
    if not any(mentions(state.values, clues) for state in agent.get_state_history(config)):
        return thread
    copy, messages = uuid4().hex, agent.get_state(config).values["messages"]
    agent.update_state(config_for(copy, user), {"messages": redacted(messages, clues)})
    agent.checkpointer.delete_thread(thread)
    return copy


# %% role="check"
check("purge-a-thread", purge)

# %% [markdown] role="commentary"
# A new thread has no past. Copy first and delete second, so that a failure leaves two threads and
# never none. Look at every state, since a summary may have pushed the fact out of the latest. The
# service copies a user's threads in this way, and keeps a table from the client's name for each to
# its current id.

# %% [markdown]
# Here is the whole of forgetting, with your `purge`: catch up, purge the threads, and delete the
# memory. A server holds the user's lock throughout. The memory goes last because a real service takes
# its clues from it. If a purge fails, the memory is still there, and Ana can ask again.

# %%
with anas_assistant() as agent:
    try:
        catch_up(agent.store, "ana")
        thread = purge(agent, "ana", "ana-1", CLUES)
        delete_memories(agent.store, CLUES)
    except NotImplementedError:
        print("Write `purge` and run its cell. Then run this one again, and look for all zeros.")
    else:
        print([message.text for message in agent.get_state(config_for(thread)).values["messages"]])
        display(show_table([traces(agent, thread)]))

# %% [markdown] minutes=2
# ## The service has the same steps, and more cases
#
# | | Here | In the service |
# |---|---|---|
# | The one function | `learn` | an async one called `writes_for`, which returns the batch |
# | The patterns | a few | more subjects, clauses and card numbers |
# | A sentence with two facts | retired whole | the part that did not change is kept |
# | The batch | the memories | also the delete of the waiting message |
# | The vector | in the store's index | inside the item |
# | The queue | a namespace | DBOS |
# | The lock | works within one process | on Postgres, works across processes |
# | Forgetting | we choose the clues, and whole messages are blanked | the clues come from the memory, and single sentences and their replies are blanked |
# | The summary | blanked | none is kept |
#
# Both know only English, and neither finds a fact that is retold with none of its clues, as in
# "Norway's capital". The gate keeps a secret out of the memories, but not out of the thread or the
# waiting message. For that, and for deleted bytes in the files, see lesson 12.

# %% [markdown] minutes=1
# ## Key points
#
# - Let only one function save memories. It extracts a message's statements, checks each at a gate,
#   reconciles it with the known memories, and stores all the changes in one batch.
# - A gate can make two kinds of mistake. Count the harmless facts that it refuses, as well as the
#   secrets that it lets in.
# - A queued job can run late, twice or out of order. So keep the message in the store, and put only
#   the user's id in the job.
# - Code that changes a user's data must take that user's lock first, and read the data only after
#   that. Otherwise a job can write back what was just erased.
# - To forget a fact, first learn from any waiting message. Then remove the fact from the threads,
#   including their summaries and old checkpoints. Delete the memory last, so that the user can ask
#   again if a step fails.
#
# In the library's docs: [custom
# middleware](https://docs.langchain.com/oss/python/langchain/middleware/custom) and
# [persistence](https://docs.langchain.com/oss/python/langgraph/persistence).

# %% [raw] role="questions"
# - ask: Your new gate lets in none of 200 test secrets. What do you know about it?
#   options:
#     - text: That it is better than one that lets in three
#       why: Not yet. A gate that refuses everything gets the same score.
#     - text: Little, until you count the facts that it refuses
#       right: true
#       why: A false refusal raises no error. The assistant just seems forgetful.
#     - text: That no secret reaches the database
#       why: The thread and the waiting message hold the text before the gate sees it.
# - ask: Each job carries its message and holds the user's lock while it runs. What can still go wrong?
#   options:
#     - text: Two jobs reconcile against the same memories at once
#       why: That is the one thing that the lock does prevent.
#     - text: Nothing, if the queue is durable
#       why: Durable means that the job will run, even when you no longer want it to.
#     - text: An old message overrules a newer one, or outlives an erasure
#       right: true
#       why: A lock makes jobs take turns. It does not order them, or remove the text that they carry.
# - ask: You delete Ana's memory of her city, and a minute later it is back. She has said nothing. Why?
#   options:
#     - text: A message that repeated it was still waiting for its job
#       right: true
#       why: With the memory gone, the repeat counted as news. Catch up before you delete.
#     - text: An old checkpoint restored it
#       why: Old checkpoints hold the words, but nothing here copies them to the store.
#     - text: Its vector was left behind
#       why: A stray vector gives away something of the text. It cannot make a new item.

# %% [markdown] role="instructor"
# ### Misconceptions
#
# - "Offline, the model approved those facts." The offline stand-in gives no verdict, and the gate
#   then accepts the text. Only the `SECRET` pattern refused anything.
# - "A queue is first in, first out." Jobs may start in order. But with retries or two workers, they
#   may finish in another order.
# - "The job holds the lock, so it is safe." Learners may mend only `erase`. The check then shows
#   them a job that read its message before it had the lock, and saved it after the erasure.
# - "`update_state` edits the thread." It adds a checkpoint and leaves the old ones. In the table of
#   seven places, show that the count of checkpoints never falls.
#
# ### What to cut
#
# Skip the two Extra sections first. Then skip the exercises "A move must not cure an allergy" and
# "An old ticket arrives late". Keep the sections on jobs that run out of order, on the erased user
# and on the seven places.
#
# To teach the lesson in two parts, stop before "A queue in a file outlives the process". The writer
# is complete by then, and the rest is about when it runs and how to undo it.
#
# ### Discussion
#
# **When would you let a model reconcile again?** Do so when you have measured the model on your
# users' sentences, and it does better than the patterns in `ONE_AT_A_TIME`. A compromise is to ask
# the model only about statements that match no pattern. A wrong retirement can then be undone from
# `replaced`.
#
# **The gate saves when it gets no verdict. When should it refuse instead?** It should refuse when
# the model is the only thing that keeps out something harmful. Here the model only keeps out
# useless text, and the secrets are left to code, which is never down. With a queue there is a third
# choice: fail, and try again later.
