# ---
# jupyter:
#   course:
#     title: Short-term and long-term memory
#     summary: A checkpointer remembers a conversation, and a store remembers a person.
#     objectives:
#       - give an agent a conversation history, and look inside it
#       - explain how a thread differs from a user, and a checkpointer from a store
#       - build an agent that has both kinds of memory
#     prerequisites: ["00"]
# ---

# %% [markdown] minutes=3 essential=true
# ## An agent has no memory of its own
#
# An **agent** is a loop around a chat model. It sends the model a list of messages. If the reply
# asks for a **tool**, which is a Python function that you have offered, the agent runs it, adds the
# result to the list and calls the model again. It stops when the model answers in words.
#
# `create_agent` builds that loop. It takes messages in, and returns them with the new ones added.
# Will the second call below know Ana's name?

# %%
from langchain.agents import create_agent

from course_utils import check, get_chat_model, show_steps, show_store, show_table

model = get_chat_model()
agent = create_agent(model)

agent.invoke({"messages": [{"role": "user", "content": "My name is Ana."}]})
result = agent.invoke({"messages": [{"role": "user", "content": "What is my name?"}]})
show_steps(result, whole=True)

# %% [markdown]
# The first question and its reply are not in the result, so the model never saw the name. Something
# has to keep the list between calls.
#
# A **turn** is one message from the user and all that the agent does to answer it. `show_steps`
# lists a result's latest turn, or with `whole=True` all its messages. Like the course's other
# `show_` functions, it shows something only when it is a cell's last line. Elsewhere, wrap it in
# `display(...)`.
#
# (Later lessons use two short forms. The pair `("user", text)` is one message from the user, and
# `{"messages": text}` is a whole input with only that message.)

# %% [markdown] minutes=3 essential=true
# ## A checkpointer keeps the conversation
#
# A **checkpointer** saves the agent's messages after every step of the loop, and loads them at the
# start of the next call. It keeps a separate list for each **thread**, which is one conversation.
# You name the thread with a `thread_id` in the call's second argument, the **config**. This is
# **short-term memory**.
#
# Each call below still sends only one message. How many will the result hold?

# %%
from langgraph.checkpoint.memory import InMemorySaver

chatbot = create_agent(model, checkpointer=InMemorySaver())
monday = {"configurable": {"thread_id": "monday"}}

chatbot.invoke({"messages": [{"role": "user", "content": "My name is Ana."}]}, monday)
result = chatbot.invoke({"messages": [{"role": "user", "content": "What is my name?"}]}, monday)
show_steps(result, whole=True)

# %% [markdown]
# Four. The checkpointer put the first two in front of the new question, and the model read the
# name there.
#
# You need both the checkpointer and the `thread_id`. With a checkpointer and no `thread_id`, you
# get an error. What happens with a `thread_id` and no checkpointer?

# %%
forgetful = create_agent(model)

forgetful.invoke({"messages": [{"role": "user", "content": "My name is Ana."}]}, monday)
result = forgetful.invoke({"messages": [{"role": "user", "content": "What is my name?"}]}, monday)
show_steps(result, whole=True)

# %% [markdown]
# The agent forgets, and there is no error. A `thread_id` is only a name. Without a checkpointer,
# nothing saves the messages under that name.

# %% [markdown] exercise="keep-the-thread" minutes=3 bug=true
# ### A chatbot that ignores its threads
#
# The application creates one checkpointer and hands it to `make_chatbot`, yet the chatbot forgets
# each message. Fix it, so that a conversation continues even when the chatbot is built again with
# the same checkpointer. (`Pregel` is LangGraph's name for the type of an agent. A **system prompt**
# is a text of instructions that the model is sent before the messages.)

# %% role="starter"
from langchain.chat_models import BaseChatModel
from langgraph.pregel import Pregel


def make_chatbot(model: BaseChatModel, checkpointer: InMemorySaver) -> Pregel:
    return create_agent(model, system_prompt="You are a friendly assistant.")


# %% role="answer"
from langchain.chat_models import BaseChatModel
from langgraph.pregel import Pregel


def make_chatbot(model: BaseChatModel, checkpointer: InMemorySaver) -> Pregel:
    return create_agent(
        model, system_prompt="You are a friendly assistant.", checkpointer=checkpointer
    )


# %% role="check"
check("keep-the-thread", make_chatbot)

# %% [markdown] role="commentary"
# The messages live in the checkpointer, not in the agent. An `InMemorySaver()` made inside the
# function would pass a quick test, and then lose everything in a web server that builds an agent
# for each request.

# %% [markdown] minutes=3
# ## A checkpoint is the messages, saved
#
# The data that an agent carries from step to step is its **state**, and one saved copy of the state
# is a **checkpoint**. `get_state` returns a thread's latest checkpoint. Is there anything in it
# like "name = Ana"?

# %%
checkpoint = chatbot.get_state(monday)

print("The state holds:", list(checkpoint.values))
print("Checkpoints in this thread:", len(list(chatbot.get_state_history(monday))))
show_table(
    {"type": message.type, "text": message.text} for message in checkpoint.values["messages"]
)

# %% [markdown]
# No. Nothing was understood or extracted: it holds only the messages, word for word. The
# dictionaries that we sent have become message objects, whose `type` is `"human"` for the user and
# `"ai"` for the model. There are more checkpoints than turns, because one is saved at every step of
# the loop.

# %% [markdown] exercise="read-a-thread" minutes=5
# ### Read a conversation back
#
# Make `said_in` return the text of each of the user's messages in a thread, oldest first, without
# calling the model. For a thread that was never used, return an empty list. (Try `get_state` on
# such a thread to see what it holds.)


# %% role="starter"
def said_in(agent: Pregel, thread_id: str) -> list[str]:
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
def said_in(agent: Pregel, thread_id: str) -> list[str]:
    checkpoint = agent.get_state({"configurable": {"thread_id": thread_id}})
    messages = checkpoint.values.get("messages", [])
    return [message.text for message in messages if message.type == "human"]


# %% role="check"
check("read-a-thread", said_in)

# %% [markdown] role="commentary"
# An unknown thread raises no error: its state is an empty dictionary. Notice that `get_state` did
# not ask who you are. Whoever has a thread's id can read it.

# %% [markdown] minutes=2 essential=true
# ## A new thread starts from nothing
#
# On Tuesday Ana opens a new chat. It is the same chatbot, with the same checkpointer.

# %%
tuesday = {"configurable": {"thread_id": "tuesday"}}
show_steps(chatbot.invoke({"messages": [{"role": "user", "content": "What is my name?"}]}, tuesday))

# %% [markdown]
# The name is in Monday's thread, and Tuesday's thread is empty. A thread is a conversation, and a
# **user** is a person who has many of them. The checkpointer knows nothing about users. You could
# keep Ana in one thread for ever, but then every word she has said is sent, and paid for, on every
# turn.

# %% [markdown] minutes=5 essential=true
# ## A store is shared by all threads
#
# A **store** is a small database that sits beside the threads. Your code decides what goes in it,
# and for which user. This is **long-term memory**.
#
# ```mermaid
# flowchart TB
#     subgraph checkpointer["Checkpointer: threads"]
#         a1["Ana on Monday"]
#         a2["Ana on Tuesday"]
#         b1["Ben on Tuesday"]
#     end
#     ana[("Ana's facts,<br>in the store")]
#     ben[("Ben's facts,<br>in the same store")]
#     a1 -- saves --> ana
#     a2 -- reads --> ana
#     b1 -- reads --> ben
# ```
#
# The agent reaches the store through tools. Lessons 02 to 04 explain every line of the two tools
# below. For now, notice that both use a `user_id`, and neither mentions a thread.

# %%
from dataclasses import dataclass

from langchain.tools import ToolRuntime, tool


@dataclass
class Context:
    user_id: str


@tool
def save_memory(text: str, runtime: ToolRuntime[Context]) -> str:
    """Save one fact that the user has told you about themselves."""
    runtime.store.put(("users", runtime.context.user_id, "memories"), text, {"text": text})
    return "Saved."


@tool
def read_memories(runtime: ToolRuntime[Context]) -> str:
    """Look up everything that is saved about the user."""
    items = runtime.store.search(("users", runtime.context.user_id, "memories"), limit=100)
    return "\n".join(item.value["text"] for item in items) or "Nothing is saved."


# %% [markdown]
# The **context** is a small object that says which user is calling: here, `Context(user_id="ana")`.
# Like the `thread_id`, you pass it with every call.
#
# To be sure that the name can travel only through the store, we build two agents, neither with a
# checkpointer. One can only save and the other can only read. The store is all that they share.

# %%
from langgraph.store.memory import InMemoryStore

SYSTEM_PROMPT = (
    "You are a personal assistant. Save what the user tells you about themselves. "
    "Look it up before you answer a question about them."
)

store = InMemoryStore()
shared = {"system_prompt": SYSTEM_PROMPT, "context_schema": Context, "store": store}
writer = create_agent(model, [save_memory], **shared)
reader = create_agent(model, [read_memories], **shared)


def say(agent: Pregel, text: str, *, thread: str, user: str = "ana") -> dict:
    return agent.invoke(
        {"messages": [{"role": "user", "content": text}]},
        {"configurable": {"thread_id": thread}},
        context=Context(user_id=user),
    )


show_steps(say(writer, "My name is Ana.", thread="monday"))

# %% [markdown]
# The model asked for `save_memory`, and the agent ran it. Now Ana asks the question that failed
# before. She asks in a new thread, and she asks the other agent, which never saw her message:

# %%
show_steps(say(reader, "What is my name?", thread="tuesday"))

# %% [markdown]
# The name came back through a tool. What will Ben get, from the same agent and the same store?

# %%
show_steps(say(reader, "What is my name?", thread="ben-1", user="ben"))

# %% [markdown]
# Nothing, because the only item in the store is saved under Ana's id:

# %%
show_store(store)

# %% [markdown] minutes=3
# ## The two are independent, and you want both
#
# A checkpointer works without a store, and a store works without a checkpointer. Neither does the
# other's job. With each kind of memory, Ana gives her name, then asks for it in the same thread and
# in a new one. Where will the table say `True`?

# %%
setups = {  # the agent that she tells, and the one that she asks
    "none": (forgetful, forgetful),
    "a checkpointer": (chatbot, chatbot),
    "a store": (writer, reader),
}

rows = []
for memory, (told, asked) in setups.items():
    say(told, "My name is Ana.", thread="thursday")
    same = say(asked, "What is my name?", thread="thursday")["messages"]
    new = say(asked, "What is my name?", thread="friday")["messages"]
    rows.append(
        {
            "memory": memory,
            "sees earlier turns": same[0].text == "My name is Ana.",
            "name, same thread": "Ana" in same[-1].text,
            "name, new thread": "Ana" in new[-1].text,
        }
    )
show_table(rows)

# %% [markdown]
# With only a store, an agent knows Ana's name but not what was said a moment ago, so "make that
# shorter" would mean nothing to it. With only a checkpointer, it follows the conversation, but
# knows nothing about her in the next one. No row has `True` in all three columns. In the next
# exercise you build an agent that does.

# %% [markdown] minutes=2
# ## Eight arguments of `create_agent` matter for memory
#
# | Argument | What it gives the agent |
# |---|---|
# | `model` | The chat model. |
# | `tools` | Functions that the model may ask for, such as those that use the store. |
# | `system_prompt` | Instructions, sent ahead of the messages on every call. |
# | `context_schema` | The class of what you pass as `context=`, such as the user's id. |
# | `checkpointer` | Short-term memory. |
# | `store` | Long-term memory. It does nothing until a tool or other code of yours uses it. |
# | `middleware` | Your own code around each model call or tool call. Lesson 06 uses it. |
# | `debug` | If `True`, prints every step. Try it when an agent surprises you. |

# %% [markdown] exercise="both-memories" minutes=4
# ### An assistant with both
#
# Build an assistant from the model, checkpointer and store that you are given, with the tools
# `save_memory` and `read_memories`. The table of arguments has all that you need.


# %% role="starter"
def make_assistant(
    model: BaseChatModel, checkpointer: InMemorySaver, store: InMemoryStore
) -> Pregel:
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
def make_assistant(
    model: BaseChatModel, checkpointer: InMemorySaver, store: InMemoryStore
) -> Pregel:
    return create_agent(
        model,
        tools=[save_memory, read_memories],
        system_prompt=SYSTEM_PROMPT,
        context_schema=Context,
        checkpointer=checkpointer,
        store=store,
    )


# %% role="check"
check("both-memories", make_assistant)

# %% [markdown] role="commentary"
# This is the missing row: one agent that follows a conversation, and knows Ana in the next one.
# Taking the three as arguments is a habit worth keeping. A test can pass in empty ones, and
# production can pass in databases, with no change to the function.

# %% [markdown] exercise="thread-per-user" minutes=6
# ### Two users, both in chat number 1
#
# Your web app numbers each user's chats from 1, so Ana and Ben both have a chat 1. Make `reply_to`
# send one message to the agent, with that user in the context, and return the text of the reply. A
# chat continues where it left off, and no two chats ever share their messages.


# %% role="starter"
def reply_to(agent: Pregel, user_id: str, chat_number: int, text: str) -> str:
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
def reply_to(agent: Pregel, user_id: str, chat_number: int, text: str) -> str:
    result = agent.invoke(
        {"messages": [{"role": "user", "content": text}]},
        {"configurable": {"thread_id": f"{user_id}:{chat_number}"}},
        context=Context(user_id=user_id),
    )
    return result["messages"][-1].text


# %% role="check"
check("thread-per-user", reply_to)

# %% [markdown] role="commentary"
# The checkpointer never looks at the context, so the user has to be part of the thread's id. The
# colon between the two parts matters too: without it, chat 11 of `user1` and chat 1 of `user11` are
# both `user111`.

# %% [markdown] minutes=1
# ## In production both live in a database
#
# `InMemorySaver` and `InMemoryStore` are Python dictionaries, and a kernel restart empties both.
# "Short-term" and "long-term" say where the data can be read: in one thread, or in all of them.
# They do not say how long it lasts. Lesson 08 replaces both with databases that have the same
# methods.
#
# A real model also has a choice that the stand-in does not: it may answer without calling a tool.
# That is why our system prompt tells it to save facts and to look them up.

# %% [markdown] minutes=3
# ## Key points
#
# - A model knows only the messages that it is sent.
# - A checkpointer is short-term memory: it saves each thread's messages automatically. Give the
#   agent a checkpointer, and pass a `thread_id` with every call.
# - A store is long-term memory: it holds what your code puts there, and any thread can read it.
# - A thread is one conversation, and one user can have many threads. You pass the user's id in the
#   context, with every call.
#
# In the library's docs: [short-term memory](https://docs.langchain.com/oss/python/langchain/short-term-memory)
# and the [memory overview](https://docs.langchain.com/oss/python/concepts/memory).

# %% [raw] role="questions"
# - ask: A user says "translate that into French". What tells the agent what "that" is?
#   options:
#     - text: The checkpointer
#       right: true
#       why: It is the previous message of this thread, which the checkpointer loads.
#     - text: The store
#       why: A store holds the facts that your code chose to save, not the last few messages.
#     - text: The context
#       why: The context says who is calling. It holds no messages.
# - ask: >-
#     You move the checkpointer to a database, so that it survives restarts. Does a new thread now
#     know the user's name?
#   options:
#     - text: Yes, because the memory is now long-term
#       why: Old threads now last longer, but each call still loads only its own thread.
#     - text: No, because each thread loads only its own messages
#       right: true
#       why: To carry a fact from one thread to another, you need a store.
# - ask: Ana and Ben call one agent with the same `thread_id` and their own contexts. What happens?
#   options:
#     - text: Each gets a private conversation
#       why: The checkpointer uses only the `thread_id`, and never reads the context.
#     - text: The second call raises an error
#       why: Nothing in the library knows who owns a thread.
#     - text: They share one conversation
#       right: true
#       why: The model is sent Ana's messages when it answers Ben. Keeping ids apart is your job.

# %% [markdown] role="instructor"
# ### Misconceptions
#
# - "Short-term means in RAM, and long-term means on disk." Both are in RAM here, and both can be on
#   disk. Short-term memory belongs to one thread, and long-term memory is shared by all threads.
# - "The `thread_id` is the user's id." This works in a demo. Ask the class how many messages the
#   model would be sent on each turn after a year.
# - "The checkpoint has learned the name." Show the table of the checkpoint's messages. It holds
#   only what was said.
# - "Saving and reading take two agents." The lesson splits them only to show that the store carries
#   the name. The exercise "An assistant with both" builds one agent that does both, which is the
#   usual design.
# - People try to understand every line of the two tools. Tell them that lessons 02 to 04 do that.
#
# ### What to cut
#
# If time is short, skip the table that compares the kinds of memory. Next, skip the exercise "Read
# a conversation back".
#
# ### Discussion
#
# **Which of these belong in the store: an allergy, a draft being edited, today's mood?** The
# allergy belongs there, since it will be true and useful in other conversations. The draft belongs
# to its thread. The mood would be false by next week, and saving it would make the assistant worse.
#
# **What should "delete this chat" delete?** It should certainly delete the thread's checkpoints.
# Facts saved from that chat stay in the store unless you delete them too, which surprises users.
# Lesson 12 shows how to erase all of a user's threads and facts.
