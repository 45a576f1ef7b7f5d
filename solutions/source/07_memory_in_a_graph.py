# ---
# jupyter:
#   course:
#     title: Memory in a graph
#     summary: Read and write memory on every turn, as steps of a graph or as middleware.
#     objectives:
#       - build a `StateGraph` that retrieves memories, answers, and saves new facts
#       - extract facts with structured output, and save them without losing earlier ones
#       - do the same with `create_agent` middleware, and choose when to save
#     prerequisites: ["04", "05"]
# ---

# %% [markdown] minutes=2
# ## A tool runs only if the model calls it
#
# This assistant has a working `remember` tool. Its model is scripted to do what real models
# sometimes do: promise, and call nothing. What does the store hold afterwards?

# %%
from dataclasses import dataclass

from langchain.agents import create_agent
from langchain.tools import ToolRuntime, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.pregel import Pregel
from langgraph.store.memory import InMemoryStore

from course_utils import ScriptedChatModel, check, get_chat_model, show_store, show_table


@dataclass
class Context:
    user_id: str


def say(agent: Pregel, text: str, *, thread: str, user: str = "ana") -> str:
    result = agent.invoke(
        {"messages": [{"role": "user", "content": text}]},
        {"configurable": {"thread_id": thread}},
        context=Context(user_id=user),
    )
    return result["messages"][-1].text


# %%
@tool
def remember(key: str, value: str, runtime: ToolRuntime[Context]) -> str:
    """Save one fact about the user. The key is its topic in lower case, such as 'city'."""
    runtime.store.put(("users", runtime.context.user_id, "facts"), key, {"value": value})
    return "Saved."


careless = ScriptedChatModel(replies=["Noted. I'll remember that."])
assistant = create_agent(careless, [remember], context_schema=Context, store=InMemoryStore())
print(say(assistant, "I'm allergic to nuts.", thread="monday"))
show_store(assistant.store)

# %% [markdown]
# Nothing, and no error either. If reading and writing memory must happen on every turn, they
# cannot be the model's choice. They have to be steps in your program.

# %% [markdown] minutes=6
# ## A graph runs your steps in your order
#
# A LangGraph **graph** has three parts. The **state** is a dictionary that the steps share. A
# **node** is one step: a function that takes the state and returns the fields it wants to change.
# An **edge** says which node runs next, and `START` and `END` mark where a run begins and ends.
# `create_agent` has been building graphs for you all along. We will build one by hand. `retrieve`
# searches the store, `answer` calls the model, and `save` stores any new facts:
#
# ```mermaid
# flowchart LR
#     question(["message"]) --> retrieve --> answer --> save
#     store[("Store<br>users / ana / memories")] -. search .-> retrieve
#     save -. put .-> store
# ```
#
# We start with the first two nodes. A node that has a parameter named `runtime` is handed a
# `Runtime`, with the same `store` and `context` that a tool finds on its `ToolRuntime`.

# %%
from langchain.messages import SystemMessage
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.runtime import Runtime

model = get_chat_model()


class State(MessagesState):  # MessagesState supplies the field `messages`
    memories: list[str]


def prompt_with(memories: list[str]) -> str:
    known = "\n".join(f"- {text}" for text in memories) or "(nothing)"
    return f"Answer the user's question from these memories. Never guess.\n\nMemories:\n{known}"


def retrieve(state: State, runtime: Runtime[Context]) -> dict:
    namespace = ("users", runtime.context.user_id, "memories")
    hits = runtime.store.search(namespace, query=state["messages"][-1].text, limit=3)
    return {"memories": [hit.value["text"] for hit in hits]}


def answer(state: State) -> dict:
    reply = model.invoke([SystemMessage(prompt_with(state["memories"])), *state["messages"]])
    return {"messages": [reply]}


# %% [markdown]
# A returned field replaces the old value, so `memories` is fresh on each turn. `messages` is the
# exception: `MessagesState` appends to it. That is why `answer` returns only the reply. If it
# returned the system message too, every turn would leave one more out-of-date copy in the thread.
#
# `compile` turns the plan into something that you can `invoke`, and it is where the checkpointer
# and the store go in. The same question is asked three times below. Who gets an answer?

# %%
from course_utils import index_config


def new_store() -> InMemoryStore:
    return InMemoryStore(index=index_config())


builder = StateGraph(State, context_schema=Context)
builder.add_node("retrieve", retrieve)
builder.add_node("answer", answer)
builder.add_edge(START, "retrieve")
builder.add_edge("retrieve", "answer")
builder.add_edge("answer", END)

store = new_store()
store.put(("users", "ana", "memories"), "home", {"text": "The user lives in Oslo."})
graph = builder.compile(checkpointer=InMemorySaver(), store=store)
blank = builder.compile(checkpointer=InMemorySaver(), store=new_store())

print("Ana:             ", say(graph, "Where do I live?", thread="ana-1"))
print("Ben:             ", say(graph, "Where do I live?", thread="ben-1", user="ben"))
print("Ana, empty store:", say(blank, "Where do I live?", thread="ana-1"))

# %% [markdown]
# Only Ana, and only with the store that holds her memory. The model has no tools here. It knows
# what `retrieve` found, and nothing else.

# %% [markdown] exercise="pinned-memories" minutes=10
# ### A graph that never misses the allergy
#
# A search for "Book me a table" may not find an allergy. So some memories are **pinned**, which
# means that they go into every prompt. Their value is `{"text": ..., "pinned": True}`. A user has
# any number of memories, and at most ten pinned.
#
# Return a compiled graph that uses the given store and checkpointer. It runs a node of your own and
# then the given `answer` node. Your node sets `memories` to a list of texts from
# `("users", <user id>, "memories")`: all the pinned ones and the three closest to the latest
# message, with no text twice.

# %% role="starter"
from collections.abc import Callable

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.store.base import BaseStore


def make_graph(answer: Callable, store: BaseStore, checkpointer: BaseCheckpointSaver) -> Pregel:
    def retrieve_with_pinned(state: State, runtime: Runtime[Context]) -> dict:
        namespace = ("users", runtime.context.user_id, "memories")
        raise NotImplementedError(f"search {namespace} and return the update")

    raise NotImplementedError("build the graph, compile it and return it")


# %% role="answer"
from collections.abc import Callable

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.store.base import BaseStore


def make_graph(answer: Callable, store: BaseStore, checkpointer: BaseCheckpointSaver) -> Pregel:
    def retrieve_with_pinned(state: State, runtime: Runtime[Context]) -> dict:
        namespace = ("users", runtime.context.user_id, "memories")
        pinned = runtime.store.search(namespace, filter={"pinned": True})
        closest = runtime.store.search(namespace, query=state["messages"][-1].text, limit=3)
        return {"memories": list(dict.fromkeys(hit.value["text"] for hit in pinned + closest))}

    builder = StateGraph(State, context_schema=Context)
    builder.add_node("retrieve", retrieve_with_pinned)
    builder.add_node("answer", answer)
    builder.add_edge(START, "retrieve")
    builder.add_edge("retrieve", "answer")
    return builder.compile(checkpointer=checkpointer, store=store)


# %% role="check"
check("pinned-memories", make_graph)

# %% [markdown] role="commentary"
# It takes two searches, because `filter` and `query` in one call would rank the pinned memories
# only. `dict.fromkeys` drops repeats and keeps the order. The edge to `END` is optional: a run
# ends when no node is left to run.

# %% [markdown] minutes=5
# ## Structured output turns a message into facts
#
# The third node, `save`, needs to know which facts a message states. It asks a model, in a separate
# call. This is called **extraction**.
#
# **Structured output** makes a model reply in the shape of a class that you give it, so you get an
# object and have no prose to parse. The class extends `BaseModel` from the Pydantic library: like a
# dataclass, but it checks its fields' types. `Field` adds a description for the model.
#
# The code catches only the two errors that mean "the reply did not fit the class". If it caught
# every error, a failed connection would look like a message with no facts.
#
# What should it find in the second message?

# %%
from langchain.chat_models import BaseChatModel
from langchain.messages import HumanMessage
from langchain_core.exceptions import OutputParserException
from pydantic import BaseModel, Field, ValidationError

EXTRACT = (
    """If the user's message is a question, a request or small talk, reply {"facts": []}. """
    """If it states facts about the user, copy them word for word: {"facts": ["..."]}."""
)


class Facts(BaseModel):
    """Lasting facts about the user."""

    facts: list[str] = Field(description="One short sentence per fact. Empty if there are none.")


def extract_facts(model: BaseChatModel, text: str) -> list[str]:
    extractor = model.with_structured_output(Facts)
    try:
        found = extractor.invoke([SystemMessage(EXTRACT), HumanMessage(text)])
    except (OutputParserException, ValidationError):  # the reply did not fit the class
        return []
    return found.facts if found else []  # None if the model answered in words


print(extract_facts(model, "I live in Oslo and I'm allergic to nuts."))
print(extract_facts(model, "Where do I live?"))

# %% [markdown]
# Nothing. The prompt shows exactly what an empty reply looks like, because a model that believes it
# has to find a fact will invent one. It is not enough to say this in the field's description. A
# model that runs on your own computer is forced to follow the class's shape, but is not shown the
# descriptions.
#
# The offline stand-in finds facts only in plain statements. To find a fact that is only implied
# takes judgement, and for such steps the course uses `scripted_when_offline`. It gives you the real
# model if you have selected one. Otherwise it plays back the reply that is written in the cell.

# %%
from course_utils import scripted_when_offline

reader = scripted_when_offline(Facts(facts=["The user has a cat.", "The user works nights."]))
extract_facts(reader, "Sorry, just off another night shift, and the cat is yelling for breakfast.")

# %% [markdown] minutes=4
# ## Numbered keys overwrite earlier facts
#
# Here is `save` as tutorials often write it. It reads only the user's latest message: the
# assistant's reply may be wrong, and should not come back tomorrow as a fact. `add_sequence` adds
# several nodes with the edges between them, and names each after its function. The edge to `END`
# can be left out: a turn ends when no node is left to run.
#
# Ana gives two facts on Monday and one on Tuesday. How many does the store hold?


# %%
def save_facts(store: BaseStore, user_id: str, facts: list[str]) -> None:
    for i, fact in enumerate(facts):
        store.put(("users", user_id, "memories"), f"fact-{i}", {"text": fact})


def last_said(messages: list) -> str:
    return next(message.text for message in reversed(messages) if message.type == "human")


def save(state: State, runtime: Runtime[Context]) -> None:
    facts = extract_facts(model, last_said(state["messages"]))
    save_facts(runtime.store, runtime.context.user_id, facts)


def new_graph(*nodes: Callable) -> Pregel:
    builder = StateGraph(State, context_schema=Context).add_sequence(nodes)
    builder.add_edge(START, nodes[0].__name__)
    return builder.compile(checkpointer=InMemorySaver(), store=new_store())


graph = new_graph(retrieve, answer, save)
say(graph, "I'm allergic to nuts and I live in Oslo.", thread="monday")
say(graph, "My sister is Maya.", thread="tuesday")
show_store(graph.store)

# %% [markdown]
# Two. The count starts again at zero on every turn, so the sister went into `fact-0`, on top of
# the allergy. A demo that saves once and asks once never shows this.

# %% [markdown] exercise="lasting-fact-keys" minutes=6 bug=true
# ### Keys that do not collide
#
# Change `save_facts` so that a new fact never replaces a different one, however many there are
# and whichever have been deleted. Saving exactly the same sentence again must leave one copy, even
# after a restart: people repeat themselves, and a node that failed halfway gets run again.


# %% role="starter"
def save_facts(store: BaseStore, user_id: str, facts: list[str]) -> None:
    for i, fact in enumerate(facts):
        store.put(("users", user_id, "memories"), f"fact-{i}", {"text": fact})


# %% role="answer"
import hashlib


def save_facts(store: BaseStore, user_id: str, facts: list[str]) -> None:
    for fact in facts:
        key = hashlib.sha256(fact.encode()).hexdigest()[:16]
        store.put(("users", user_id, "memories"), key, {"text": fact})


# %% role="check"
check("lasting-fact-keys", save_facts)

# %% [markdown] role="commentary"
# The key is a hash of the text, as in lesson 05. It catches exact repeats only, and cannot tell
# that "lives in Bergen" should replace "lives in Oslo". Lesson 09 solves that.

# %% [markdown]
# `save` calls whichever `save_facts` was run last, which should now be yours. Here are the same two
# days and a question on the third. Once your keys no longer collide, the store holds all three
# facts, and the assistant knows about the allergy. Open **Sent to the model** to see what
# `retrieve` put in the prompt, then switch to Ben and ask again. Try facts of your own too.

# %%
from course_utils import playground
from course_utils.exercises.waiting import waits_for

waits_for("lasting-fact-keys", save_facts)
playground(
    new_graph(retrieve, answer, save),
    context=Context,
    opening=[
        ("ana", "monday", "I'm allergic to nuts and I live in Oslo."),
        ("ana", "tuesday", "My sister is Maya."),
        ("ana", "wednesday", "What am I allergic to?"),
    ],
)

# %% [markdown] minutes=3
# ## A default user id makes users share one memory
#
# Much published code uses an older style of node, which still works. In place of `runtime`, the
# node has parameters named `config` and `store`, which LangGraph fills in. The caller puts the user
# id in the config, beside the thread id:
#
# ```python
# graph.invoke(inputs, {"configurable": {"thread_id": "monday", "user_id": "ana"}})
# ```
#
# Nothing forces a caller to pass `user_id`, so such code often has a default for it. Our `say`
# leaves it out: it passes the user in `context`, and not in the config. What is Ben told?

# %%
from langchain_core.runnables import RunnableConfig


def user_of(config: RunnableConfig) -> str:
    return config["configurable"].get("user_id", "anonymous")


def retrieve_by_config(state: State, config: RunnableConfig, store: BaseStore) -> dict:
    namespace = ("users", user_of(config), "memories")
    hits = store.search(namespace, query=state["messages"][-1].text, limit=3)
    return {"memories": [hit.value["text"] for hit in hits]}


def save_by_config(state: State, config: RunnableConfig, store: BaseStore) -> None:
    save_facts(store, user_of(config), extract_facts(model, last_said(state["messages"])))


older = new_graph(retrieve_by_config, answer, save_by_config)
say(older, "I live in Oslo.", thread="ana-1", user="ana")
print("Ben:", say(older, "Where do I live?", thread="ben-1", user="ben"))
show_store(older.store)

# %% [markdown]
# He is told where Ana lives. The default turned a caller's mistake into a leak: everybody who
# arrives without an id shares one memory.

# %% [markdown] exercise="no-default-user" minutes=4 bug=true
# ### Refuse to guess who is asking
#
# Make `user_of` return the `user_id` in `config["configurable"]`, and raise `ValueError` if it is
# missing, `None` or empty.


# %% role="starter"
def user_of(config: RunnableConfig) -> str:
    return config["configurable"].get("user_id", "anonymous")


# %% role="answer"
def user_of(config: RunnableConfig) -> str:
    user_id = config["configurable"].get("user_id")
    if not user_id:
        raise ValueError('Pass the user as {"configurable": {"user_id": ...}}.')
    return user_id


# %% role="check"
check("no-default-user", user_of)

# %% [markdown] role="commentary"
# The mistake now stops the first call that makes it, and a caller who passes the id gets that
# user's memories only. In new code prefer `Runtime[Context]`, where the id is a declared field.

# %% role="commentary"
from course_utils import expect_error

with expect_error():
    say(older, "Where do I live?", thread="ben-2", user="ben")

config = {"configurable": {"thread_id": "ben-3", "user_id": "ben"}}
print(older.invoke({"messages": [HumanMessage("Where do I live?")]}, config)["messages"][-1].text)

# %% [markdown] minutes=4
# ## Middleware adds the same steps to an agent
#
# Our graph cannot call tools. To keep the tool loop of `create_agent`, attach the two steps to it
# as middleware. Lesson 06 wrapped tool calls that way. Each decorator below is a **hook**: a point
# in the agent's loop at which your function is run.
#
# | Hook | Runs | Use for memory |
# |---|---|---|
# | `@before_agent` | once, at the start of a turn | load something into the state |
# | `@dynamic_prompt` | for each model call, and returns its system prompt | retrieve |
# | `@before_model`, `@after_model` | around each model call | shorten a long thread |
# | `@after_agent` | once, after the final reply | save |
#
# We need two of them, `@dynamic_prompt` and `@after_agent`. Both use `last_said` to find the user's
# message, because when they run, the last message may be a tool's result or the model's reply.

# %%
from langchain.agents import AgentState
from langchain.agents.middleware import ModelRequest, after_agent, dynamic_prompt


@dynamic_prompt
def with_memories(request: ModelRequest[Context]) -> str:
    namespace = ("users", request.runtime.context.user_id, "memories")
    hits = request.runtime.store.search(namespace, query=last_said(request.messages), limit=3)
    return prompt_with([hit.value["text"] for hit in hits])


@after_agent
def save_turn(state: AgentState, runtime: Runtime[Context]) -> None:
    facts = extract_facts(model, last_said(state["messages"]))
    save_facts(runtime.store, runtime.context.user_id, facts)


assistant = create_agent(
    model,
    middleware=[with_memories, save_turn],
    context_schema=Context,
    checkpointer=InMemorySaver(),
    store=new_store(),
)
say(assistant, "I work as a nurse.", thread="ana-1")
print("Ana:", say(assistant, "What is my job?", thread="ana-2"))
print("Ben:", say(assistant, "What is my job?", thread="ben-1", user="ben"))

# %% [markdown]
# It behaves as the graph did, and you can add `tools=` as usual. Start with middleware. Write your
# own graph when the work has steps or branches that are not a model calling tools.

# %% [markdown] minutes=2
# ## Saving can happen during the turn or after it
#
# Extraction is a second model call on every turn, and `invoke` returns only when it is done. The
# alternative is to leave `save` out. The checkpointer has the messages, so a background job can
# read them later and save the facts then.
#
# | Saving | The user waits for it | A new thread knows the fact | If the connection to the model fails |
# |---|---|---|---|
# | During the turn | yes | at once | the user's request raises an error |
# | After it, in a job | no | once the job has run | the job tries again |

# %% [markdown] minutes=3 extra=true
# ## The reply need not wait for the save
#
# `stream` hands you each node's update as that node finishes. Is the fact saved when the reply
# arrives?

# %%
graph = new_graph(retrieve, answer, save)
updates = graph.stream(
    {"messages": [HumanMessage("I live in Oslo.")]},
    {"configurable": {"thread_id": "monday"}},
    context=Context(user_id="ana"),
    stream_mode="updates",
)
show_table(
    {"finished": node, "memories in the store": len(graph.store.search(("users", "ana")))}
    for update in updates
    for node in update
)

# %% [markdown]
# Not yet, so you can show the reply while `save` runs. Keep reading the stream, though: if your
# loop stops at the reply, `save` never runs.
#
# A background job needs no `save` node at all. It reads a thread's messages with
# `graph.get_state(config).values["messages"]`.

# %% [markdown] exercise="save-after-the-turn" minutes=12
# ### A job that catches up
#
# Write that background job, `learn_from_thread`. You are given `learn(text)`, which extracts and
# saves the facts of one message, at the cost of a model call. Call it once with the text of each of
# the **user's** messages in the thread, in order. Skip the messages that an earlier run has
# handled. If the user says "Yes." twice, those are two messages.
#
# - The job runs again and again while threads grow, each time in a new process. Record what is
#   done in `graph.store`, under `("users", user_id)` but not among the memories.
# - If `learn` raises, let the error through. The next run starts with the message that failed.
#
# Each message has a `.type` (`"human"` for the user's), a `.text` and an `.id` of its own.


# %% role="starter"
def learn_from_thread(
    graph: Pregel, user_id: str, thread_id: str, learn: Callable[[str], None]
) -> None:
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
def learn_from_thread(
    graph: Pregel, user_id: str, thread_id: str, learn: Callable[[str], None]
) -> None:
    done = ("users", user_id, "learned")
    state = graph.get_state({"configurable": {"thread_id": thread_id}})
    for message in state.values.get("messages", []):
        if message.type == "human" and graph.store.get(done, message.id) is None:
            learn(message.text)
            graph.store.put(done, message.id, {"thread": thread_id})


# %% role="check"
check("save-after-the-turn", learn_from_thread)

# %% [markdown] role="commentary"
# Learn first and record second. A crash between the two repeats one message, which at worst leaves
# a near-duplicate. The other order would lose it. A count per thread also works, until something
# removes old messages. Here is a graph with no `save`, before and after the job:

# %% role="commentary"
graph = new_graph(retrieve, answer)
say(graph, "I live in Oslo.", thread="monday")
print("Before:", say(graph, "Where do I live?", thread="tuesday"))

learn_from_thread(
    graph, "ana", "monday", lambda text: save_facts(graph.store, "ana", extract_facts(model, text))
)
print("After: ", say(graph, "Where do I live?", thread="wednesday"))

# %% [markdown] minutes=5 extra=true
# ## A long thread is trimmed or summarised
#
# A thread grows with every turn, and all of it is sent to the model. **Trimming** sends only the
# end. You would call `trim_messages` in `answer`, on the way to the model, so the checkpoint still
# keeps everything. A model's input is measured in **tokens**, pieces of text of about four
# characters. With room for 45 of them, does the allergy reach the model?

# %%
from langchain.messages import AIMessage, trim_messages
from langchain_core.messages.utils import count_tokens_approximately

from course_utils import show_steps

history = [
    HumanMessage("I'm allergic to nuts."),
    AIMessage("I'll keep that in mind."),
    HumanMessage("Help me plan a weekend in Bergen."),
    AIMessage("Take the morning train, and pack a raincoat."),
    HumanMessage("Is the funicular worth it?"),
    AIMessage("Yes, on a clear day."),
    HumanMessage("What am I allergic to?"),
]
recent = trim_messages(
    history,
    max_tokens=45,
    token_counter=count_tokens_approximately,
    start_on="human",  # never begin with a reply, or with a tool result cut off from its call
)
show_steps(recent, whole=True)

# %% [markdown]
# It does not. **Summarising** has a model rewrite the old messages as one short one.
# `SummarizationMiddleware` does so when the thread reaches `trigger`, and leaves the last `keep`
# messages as they are. Writing a summary takes judgement, so offline it is scripted.

# %%
from langchain.agents.middleware import SummarizationMiddleware

summariser = scripted_when_offline("The user is allergic to nuts. They plan a weekend in Bergen.")
shorten = SummarizationMiddleware(summariser, trigger=("messages", 6), keep=("messages", 3))
assistant = create_agent(model, middleware=[shorten], checkpointer=InMemorySaver())
show_steps(
    assistant.invoke({"messages": history}, {"configurable": {"thread_id": "1"}}), whole=True
)

# %% [markdown]
# This time the thread itself changed: the summary took the place of its first four messages. It has
# the user's role, so a job like `learn_from_thread` would mistake it for something that Ana said.
# The allergy survived because the summary happened to mention it, and only in this thread. Neither
# technique is long-term memory. Save the facts first, and then it is safe to shorten the thread.

# %% [markdown] minutes=2 extra=true
# ## Memory libraries package the same two steps
#
# [Mem0](https://docs.mem0.ai/core-concepts/how-it-works) and
# [LangMem](https://langchain-ai.github.io/langmem/reference) are libraries that retrieve and save
# memories for you. The course uses neither. This table, which follows their documentation, matches
# their names to the parts of our graph.
#
# | Here | Mem0 | LangMem |
# |---|---|---|
# | `retrieve` | `search`, before the model call | `store.search`, or `create_search_memory_tool` |
# | `save` | `add`, which extracts facts from messages | `create_memory_store_manager` |
# | Whose memory | `user_id`, `agent_id`, `run_id` | a namespace |
# | Where it is kept | its own databases, hosted or yours | a LangGraph store |
#
# LangMem's `ReflectionExecutor` saves after the turn, once no new message has come for a while.
# With either library, you still have to pass the right user id.

# %% [markdown] minutes=1
# ## A real model makes extraction the weak step
#
# With these steps Granite 350M, a tiny real model, [saved 27 of 30
# facts](../docs/model-results.md) and recalled 17. It also extracted "facts" from 13 of 53 questions,
# such as "I am a language model". Lesson 14 saves the user's own words instead. With any model:
#
# - It puts one fact in different words on different days. Each wording gets its own key, so the
#   fact is saved more than once.
# - A short answer such as "Yes, since May" means nothing alone. To extract its fact, the model
#   needs the assistant's last question too.
# - A reply that does not fit the class loses that message's facts. Log it, or ask again.
# - The connection can fail. `add_node(save, retry_policy=RetryPolicy())` runs the node again.
#   `RetryPolicy` is in `langgraph.types`.
# - If you stream the reply as it is written, the extraction is streamed as well, unless that call
#   has `config={"tags": ["nostream"]}`.

# %% [markdown] minutes=2
# ## Key points
#
# - A tool runs only when the model chooses to call it. To read and write memory on every turn, use
#   the nodes of a graph, or middleware.
# - Pass the checkpointer and the store to `compile`. A node then finds the store in
#   `runtime.store`.
# - Put retrieved memories in the system prompt of one model call. If you add them to the thread's
#   messages, old copies are sent again on every turn.
# - Do not make a key from a fact's position in a list, because the next turn's facts will overwrite
#   it.
# - Raise an error when the user id is missing. With a default id, different users share one memory.
#
# In the library's docs: [memory in LangGraph](https://docs.langchain.com/oss/python/langgraph/add-memory)
# and [custom middleware](https://docs.langchain.com/oss/python/langchain/middleware/custom).

# %% [raw] role="questions"
# - ask: "`retrieve` returns its memories as a system message in `messages`. What happens over ten turns?"
#   options:
#     - text: Each turn's memories replace the last
#       why: That is true of an ordinary field such as `memories`. New messages are appended.
#     - text: The thread collects ten system messages, some out of date
#       right: true
#       why: They are checkpointed and sent again on every turn, even after a memory is deleted.
#     - text: They are written to the store
#       why: What a node returns goes into the state. Only `put` writes to the store.
# - ask: A caller forgets to pass the user id. What should the graph do?
#   options:
#     - text: Use "anonymous"
#       why: Then everybody whose id was forgotten shares one memory.
#     - text: Use the thread id
#       why: That hides the mistake, and scatters one person's facts where nobody will find or erase them.
#     - text: Raise an error
#       right: true
#       why: The mistake is found on the first call. If you do serve guests, skip memory for them on purpose.
# - ask: Facts are saved by a job that runs every ten minutes. Ana gives her address and asks for it a minute later. When is she told?
#   options:
#     - text: In the same thread, but not yet in a new one
#       right: true
#       why: The thread's messages hold the address. The store does not until the job has run.
#     - text: In any thread
#       why: A new thread has only what `retrieve` finds, and nothing is saved yet.
#     - text: In no thread
#       why: The checkpointer still supplies the messages of the thread that she said it in.

# %% [markdown] role="instructor"
# ### Misconceptions
#
# - "A node returns the new state." A node returns only the fields that change, or `None` if none
#   does.
# - "`memories` in the state is the long-term memory." That field holds only what was retrieved for
#   this turn, and it is saved with the thread. The long-term memory is the store.
# - "`context` and `configurable` are the same thing." They are separate, and LangGraph copies
#   neither to the other. That is why the older nodes find no user id and use `"anonymous"`. Ask the
#   class to predict the namespace before you run that cell.
# - Some learners number the keys with `len(store.search(...))`. That count stops at 10, which is
#   the default limit. After a delete, it can also give a number that is already in use.
#
# ### What to cut
#
# Skip the section on the default user id if nobody has older code to read. Keep the section on
# middleware, because most people will use middleware in their own applications. The exercise on the
# background job is an extra, and makes good homework.
#
# ### Discussion
#
# **Tools or fixed steps?** Fixed steps always run, so every turn pays for a search and a second
# model call. Tools cost something only when they are used, and they let the user say "forget that".
# Many assistants retrieve on every turn and keep tools for explicit requests.
#
# **Why does `save` come after `answer`?** The reply does not need it, because the new fact is still
# in the messages. Saving first would only delay the reply.
