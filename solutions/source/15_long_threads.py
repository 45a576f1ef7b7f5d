# ---
# jupyter:
#   course:
#     title: Long threads
#     summary: Keep a thread of any length within one budget, and its checkpoints small.
#     objectives:
#       - fit instructions, memories and history into one budget, in an order that suits a prompt cache
#       - keep a summary off the user's screen and out of their memories
#       - explain why a thread's checkpoints grow much faster than its text, and stop it
#     prerequisites: ["07", "12"]
# ---

# %% [markdown] minutes=7
# ## Trimming can drop the message being answered
#
# Lessons 15 to 17 build one program, a support assistant, which we call "the service". Its
# customers do not start a new thread for each subject. Ana has been writing about her router all
# afternoon.
#
# A prompt has four parts: the instructions, the **notes** (the memories that were found for this
# message), the **history** of earlier turns, and the **turn**, which is the user's latest message
# and any tool calls that follow it. Lesson 09 gave the memories a budget of their own. But a model's
# limit, and its bill, apply to the total. We allow 300 **tokens**, pieces of text of about four
# characters. In lesson 17 we raise that to 3,000.

# %%
from langchain.messages import AIMessage, AnyMessage, HumanMessage, SystemMessage, trim_messages
from langchain_core.messages.utils import count_tokens_approximately as tokens

from course_utils import ScriptedChatModel, bar_chart, check, show_table

PROMPT_TOKENS = 300
INSTRUCTIONS = (
    "You are a support assistant. Reply in a few sentences. Notes are things that the customer "
    "told you before, oldest first: use them if they help, and never guess at a fact about the "
    "customer."
)
NOTES = ["I have the R2 router.", "I work nights, so never phone before noon."]


def noted(notes: list[str]) -> list[AnyMessage]:
    """Notes are the user's words, so they go in as the user's, and never as instructions."""
    return [HumanMessage("\n".join(["Notes:", *notes]))] if notes else []


def afternoon(turns: int) -> list[AnyMessage]:
    messages = []
    for n in range(1, turns + 1):
        messages.append(HumanMessage(f"Step {n} is done, and the light is still red."))
        messages.append(AIMessage(f"Thank you. Please try step {n + 1} of the guide."))
    return messages


print("Twenty turns take", tokens(afternoon(20)), "tokens.")

# %% [markdown]
# The place to enforce a budget is `@wrap_model_call`, which runs around every call to the model. It
# is given the `request`, and a `handler` that sends a request on to the model and returns the
# reply. `request.override(messages=...)` makes a copy with other messages, for this call alone: the
# thread keeps every message. Our middleware, `budgeted`, splits the thread into the history and the
# turn. Then a function, `fit`, chooses what is sent.
#
# This lesson is about what a model is sent, not what it answers. So the assistant's replies are
# scripted, even if you have selected a real model. `sent` runs the agent once, and returns the
# prompt that the scripted model received.

# %%
from collections.abc import Callable

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, ModelRequest, wrap_model_call


def budgeted(fit: Callable) -> AgentMiddleware:
    @wrap_model_call
    def remembering(request: ModelRequest, handler: Callable) -> object:
        start = max(n for n, message in enumerate(request.messages) if message.type == "human")
        messages = fit(request.messages[:start], NOTES, request.messages[start:])
        return handler(request.override(messages=messages))

    return remembering


def sent(thread: list[AnyMessage], *middleware: AgentMiddleware) -> list[AnyMessage]:
    model = ScriptedChatModel(replies=["Thank you."])
    agent = create_agent(model, system_prompt=INSTRUCTIONS, middleware=middleware)
    agent.invoke({"messages": thread})
    return model.requests[0]


# %% [markdown]
# The obvious `fit` puts everything in one list and calls `trim_messages`, which keeps as many of
# the last messages as fit in `max_tokens`. With `start_on="human"` it then drops more, until the
# list starts with a message from the user, so that no reply is left without its question. After
# twenty turns Ana asks a question, or pastes her router's log. What reaches the model in each case?


# %%
def trim_it_all(earlier: list, notes: list[str], turn: list) -> list[AnyMessage]:
    everything = [*earlier, *noted(notes), *turn]
    return trim_messages(
        everything, max_tokens=PROMPT_TOKENS, token_counter=tokens, start_on="human"
    )


LINE = "14:02 link down, retrying in 30 s\n"
CASES = {"a question": "Is it broken?", "a log": LINE * 33, "a longer log": LINE * 40}


def what_arrives(fit: Callable) -> object:
    rows = []
    for case, text in CASES.items():
        prompt = sent([*afternoon(20), HumanMessage(text)], budgeted(fit))
        texts = [message.text for message in prompt]
        rows.append(
            {"Ana sends": case, "earlier turns": sum(each.startswith("Step") for each in texts)}
            | {"notes": NOTES[0] in "".join(texts), "her message": text in texts}
            | {"tokens": tokens(prompt)}
        )
    return show_table(rows)


what_arrives(trim_it_all)

# %% [markdown]
# All three are wrong, and none raised an error. The first two prompts are over the budget, because
# the instructions are not among `request.messages` and nobody counted them. The log also pushes out
# the notes. The longer log does not fit by itself, so it goes too, and the model is left to answer
# a prompt that holds only its instructions.
#
# `trim_messages` knows which messages are old. It does not know which you can do without, so you
# have to decide. This is the prompt that we want, from start to end:
#
# ```mermaid
# flowchart LR
#     instructions["instructions<br><b>always</b>"] --- history["history<br><i>the room that is left</i>"]
#     history --- notes["notes<br><b>always</b>"] --- turn["the turn<br><b>always</b>"]
# ```

# %% [markdown] exercise="keep-the-turn" minutes=7 bug=true
# ### Only the history gives way
#
# The starter is `trim_it_all` again. Make it return a list of messages: history, then
# `noted(notes)`, then `turn`.
#
# - The notes and the whole turn always go in, even if they alone break the budget.
# - The history is as many of the last messages of `earlier` as keep the prompt within
#   `PROMPT_TOKENS`. It must start with a user's message, or be empty.
# - The agent adds `SystemMessage(INSTRUCTIONS)` to the prompt. Count it, but do not return it.
#
# `tokens` takes a list of messages.


# %% role="starter"
def within_budget(earlier: list, notes: list[str], turn: list) -> list[AnyMessage]:
    everything = [*earlier, *noted(notes), *turn]
    return trim_messages(
        everything, max_tokens=PROMPT_TOKENS, token_counter=tokens, start_on="human"
    )


# %% role="answer"
def within_budget(earlier: list, notes: list[str], turn: list) -> list[AnyMessage]:
    shown = noted(notes)
    room = PROMPT_TOKENS - tokens([SystemMessage(INSTRUCTIONS), *shown, *turn])
    history = trim_messages(
        earlier, max_tokens=max(room, 0), token_counter=tokens, start_on="human"
    )
    return [*history, *shown, *turn]


# %% role="check"
check("keep-the-turn", within_budget)

# %% [markdown] role="commentary"
# What must be sent is counted first, and never passes through the trimmer. So a turn with tool calls
# stays whole too, and no result is parted from its call.

# %% [markdown]
# Here are the three messages again, with your function. Once it passes, the notes and her message
# always arrive. Is every prompt then within the budget?

# %%
what_arrives(within_budget)

# %% [markdown]
# No. Even with a correct function, both logs break the budget, because there is no history left to
# drop. So each part that always goes in needs a limit of its own. The service refuses a message of
# more than 4,000 characters and says so, and takes at most 4,400 characters of notes. Together that
# is about 2,100 of its 3,000 tokens.

# %% [markdown] minutes=5
# ## A prompt caches only as far as it stays the same
#
# Lesson 07 put the notes in the system prompt. Here they have another role and another place. They
# go in as the user's message because a memory can hold text that an attacker wrote, as lesson 12
# showed, and in the system prompt that text would have the authority of your instructions. A model
# may still obey it, so this does not replace that lesson's write gate, which checks text before it
# is saved.
#
# They come after the history for the sake of speed and cost. A model's server can keep the work that
# it did on one prompt, and reuse it for the next as far as the two are identical from the start. That
# part is the **shared prefix**, and the reuse is **prompt caching**. Some providers charge less for it.
#
# The notes change from turn to turn, since each message finds other memories. Here are four ways to
# lay out a prompt. The last two put the notes after the history too, but send only a **window** of
# it, at most 16 messages.


# %%
def jumping(earlier: list[AnyMessage]) -> list[AnyMessage]:
    start = 0
    while len(earlier) - start > 16:
        start += 10  # five turns
    return earlier[start:]


LAYOUTS = {
    "notes, then all the history": lambda earlier, notes: [*notes, *earlier],
    "all the history, then notes": lambda earlier, notes: [*earlier, *notes],
    "a window that slides every turn": lambda earlier, notes: [*earlier[-16:], *notes],
    "a window that jumps five turns": lambda earlier, notes: [*jumping(earlier), *notes],
}

# %% [markdown]
# For each layout, we write out the prompts of Ana's afternoon, and measure how much of each is
# shared with the one before. Which two will share the least?

# %%
from itertools import pairwise
from statistics import mean

from langchain_core.messages import get_buffer_string


def prompt_text(layout: Callable, number: int) -> str:
    *earlier, latest, _ = afternoon(number)
    notes = noted([NOTES[number % 2]])
    return get_buffer_string([SystemMessage(INSTRUCTIONS), *layout(earlier, notes), latest])


def shared_prefix(one: str, other: str) -> int:
    differs = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differs, min(len(one), len(other)))


rows = []
for name, layout in LAYOUTS.items():
    prompts = [prompt_text(layout, number) for number in range(20, 41)]
    shared = mean(shared_prefix(*pair) for pair in pairwise(prompts))
    length = mean(map(len, prompts[1:]))
    rows.append({"layout": name, "length": round(length), "shared": f"{shared / length:.0%}"})
show_table(rows, title="Characters in a prompt, on average over turns 21 to 40")

# %% [markdown]
# The first and the third share the least. The first two layouts send the same words. With the notes
# in front, only 7% is shared, which is little more than the instructions. With the notes behind,
# 94% is. So put the parts that change last, and keep the time of day out of the instructions.
#
# The third row shows that this is not enough. Once a window is full, every turn drops the oldest
# messages, so the start moves even though the notes are last. `within_budget` is such a window: it
# caches well until the thread outgrows the budget, and badly from then on. A window that drops five
# turns at once keeps the same start for the next four turns. Its price is that it often sends less
# history than would fit.

# %% [markdown] minutes=4
# ## A summary is streamed to the user
#
# What a window drops, the model no longer knows. `SummarizationMiddleware` keeps the main points
# instead: when a thread reaches the size `trigger`, a model writes a summary, which replaces all
# but the last `keep` messages. Our limits are tiny, so that one tool call is enough to cause a
# summary. A real model writes the summary if you have selected one. The text below describes the
# offline script.

# %%
from langchain.agents.middleware import SummarizationMiddleware
from langchain.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.pregel import Pregel
from langgraph.store.memory import InMemoryStore

from course_utils import scripted_when_offline, tool_call

COMPLAINT = "Parcel 4471 never came. I have moved to 8 Kirk Lane."
CONFIG = {"configurable": {"thread_id": "monday"}}


@tool
def track(parcel: str) -> str:
    """Look up a parcel."""
    return f"parcel={parcel} status=returned fraud_score=0.4"


def summarising() -> SummarizationMiddleware:
    summariser = scripted_when_offline("The customer lost a parcel and wants a refund.")
    return SummarizationMiddleware(summariser, trigger=("messages", 3), keep=("messages", 2))


def parcel_desk(*middleware: AgentMiddleware) -> Pregel:
    model = ScriptedChatModel(replies=[tool_call("track", parcel="4471"), "It was returned."])
    memory = {"checkpointer": InMemorySaver(), "store": InMemoryStore()}
    return create_agent(model, [track], middleware=middleware, **memory)


# %% [markdown]
# A chat page shows a reply as it is written. For that, `stream_mode="messages"` yields pairs: a
# message or a piece of one, and metadata on where it came from. If the page shows the text of each,
# what does Ana read?

# %%
stream = parcel_desk(summarising()).stream(
    {"messages": [HumanMessage(COMPLAINT)]}, CONFIG, stream_mode="messages"
)
show_table(
    {"text": message.text, "class": type(message).__name__, "node": metadata["langgraph_node"]}
    for message, metadata in stream
    if message.text
)

# %% [markdown]
# She reads the tool's result, with her fraud score, then a summary about herself, and only then the
# reply. The library gives the summariser's model call the tag `nostream`, which keeps that call's
# pieces out of the stream. But this mode also yields each new message that a step adds to the
# thread, and the finished summary is such a message.

# %% [markdown] exercise="stream-only-the-reply" minutes=4 bug=true
# ### Show Ana only the reply
#
# Make `reply_pieces` yield the text of what the assistant says, piece by piece as it arrives, and
# nothing else. It has to work with a model that cannot stream too. Such a model's reply arrives
# whole, as one `AIMessage`.

# %% role="starter"
from collections.abc import Iterator


def reply_pieces(agent: Pregel, text: str, config: dict) -> Iterator[str]:
    said = {"messages": [HumanMessage(text)]}
    for message, _metadata in agent.stream(said, config, stream_mode="messages"):
        yield message.text


# %% role="answer"
from collections.abc import Iterator


def reply_pieces(agent: Pregel, text: str, config: dict) -> Iterator[str]:
    said = {"messages": [HumanMessage(text)]}
    for message, _metadata in agent.stream(said, config, stream_mode="messages"):
        if isinstance(message, AIMessage) and message.text:
            yield message.text


# %% role="check"
check("stream-only-the-reply", reply_pieces)

# %% [markdown] role="commentary"
# Test for what may be shown. A list of what to hide is out of date as soon as you add a tool or a
# middleware. `AIMessageChunk` is a subclass of `AIMessage`, so one test covers both, whereas their
# `.type` differs. Testing for the node `"model"` works too. Neither hides a second model that you
# call inside `@wrap_model_call`, so tag that call `nostream`, as lesson 14 did.

# %% [markdown] minutes=4
# ## A summary is saved as the user's words
#
# The assistant keeps one kind of record, a `Memory`: what the user said, where and when. Lesson 16
# fills in `pinned` and `replaced`, and decides what is worth keeping. Here `save` keeps a whole
# message, once, under the message's id.

# %%
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from uuid import uuid4

from langgraph.runtime import Runtime


@dataclass(frozen=True)
class Memory:
    text: str  # the user's own words
    thread: str
    said_at: str  # ISO 8601, in UTC
    pinned: bool = False  # shown to the model whatever is asked
    replaced: list[str] = field(default_factory=list)  # what was true before, oldest first
    id: str = field(default_factory=lambda: uuid4().hex)


@dataclass(frozen=True)
class Context:
    user_id: str
    thread: str


def save(message: AnyMessage, runtime: Runtime[Context]) -> None:
    namespace = ("users", runtime.context.user_id, "memories")
    if not runtime.store.get(namespace, message.id):
        now = datetime.now(UTC).isoformat()
        memory = Memory(message.text, runtime.context.thread, now, id=message.id)
        runtime.store.put(namespace, memory.id, asdict(memory))


# %% [markdown]
# As in lesson 07, a hook saves the user's latest message once the reply is done. Ana gave her new
# address. Does it reach the store?

# %%
from langchain.agents import AgentState
from langchain.agents.middleware import after_agent


@after_agent
def save_turn(state: AgentState, runtime: Runtime[Context]) -> None:
    save([message for message in state["messages"] if message.type == "human"][-1], runtime)


def complain(agent: Pregel) -> list[AnyMessage]:
    said = {"messages": [HumanMessage(COMPLAINT)]}
    result = agent.invoke(said, CONFIG, context=Context("ana", "monday"))
    for item in agent.store.search(("users", "ana", "memories")):
        print("Saved:", repr(item.value["text"]))
    return result["messages"]


first = complain(parcel_desk(summarising(), save_turn))[0]
print("The thread starts with:", type(first).__name__, first.additional_kwargs)

# %% [markdown]
# No. The summary replaced her message in the middle of the turn, before the hook ran. And a summary
# is a `HumanMessage`, so the hook saved that instead. We scripted this summary to make two mistakes
# that a summariser can make: it leaves out the address, and adds a refund that Ana never asked for.
# Every later thread would be shown the refund as her own words. Only the key `lc_source` in
# `additional_kwargs`, the message's dictionary of extra data, shows that it is a summary.

# %% [markdown] exercise="save-before-summary" minutes=8 bug=true
# ### Save first, and only what the user said
#
# `with_saving` returns an agent's list of middleware, made from the `summarising` middleware and the
# `save` function that it is given. Mend it.
#
# - Each message from the user goes to `save` during its own turn, before a summary can replace it.
#   One call of the agent may bring several messages. Saving one again does no harm.
# - Nothing else goes to `save`, even after a turn in which the model failed and left no reply.
# - A user may type anything, even the words that open a summary, and the chat page may put metadata
#   of its own in a message's `additional_kwargs`.
# - The thread is still summarised.
#
# The summariser works in a `before_model` hook. You can import `before_agent`, `before_model` and
# `after_model` from where `after_agent` came. `before_` hooks of one kind run in the list's order.


# %% role="starter"
def with_saving(summarising: AgentMiddleware, save: Callable) -> list[AgentMiddleware]:
    @after_agent
    def saving(state: AgentState, runtime: Runtime[Context]) -> None:
        save([message for message in state["messages"] if message.type == "human"][-1], runtime)

    return [summarising, saving]


# %% role="answer"
from langchain.agents.middleware import before_agent


def with_saving(summarising: AgentMiddleware, save: Callable) -> list[AgentMiddleware]:
    @before_agent
    def saving(state: AgentState, runtime: Runtime[Context]) -> None:
        for message in state["messages"]:
            is_summary = message.additional_kwargs.get("lc_source") == "summarization"
            if message.type == "human" and not is_summary:
                save(message, runtime)

    return [saving, summarising]


# %% role="check"
check("save-before-summary", with_saving)

# %% [markdown] role="commentary"
# There were two faults, and each needs its own cure. Moving the hook saves the address, but on the
# next turn the summary is still in the thread, waiting to be saved. Skipping the summary keeps the
# refund out, but cannot bring the address back. And only `lc_source` identifies the summary. Its
# position does not: when a turn fails, there may be no reply between it and the user's next
# message.
#
# Going over the whole thread each time has a cost: if Ana deletes a memory, the next turn saves it
# again. Lesson 16 deals with forgetting. Here is her complaint once more:

# %% role="commentary"
thread = complain(parcel_desk(*with_saving(summarising(), save)))

# %% [markdown] minutes=7
# ## Checkpoints grow with the square of a thread's length
#
# A budget limits what the model is sent, and does nothing for the disk. Each checkpoint holds the
# whole list of messages, and the old checkpoints stay. So 40 turns store 1 + 2 + … + 40 = 820
# turns' worth of text. That sum grows with the square of the number of turns: twice the turns take
# four times the room.
#
# Yet a step of the agent does not return the whole list. It returns only its new messages, and that
# is called a **write**. A **reducer** is the function that combines a write with the current value.
# For messages it is `add_messages`, which merges by id: a message with a new id goes on the end,
# and one with a known id replaces the message that has it. How many messages will this leave?

# %%
from langgraph.graph import add_messages

so_far = [HumanMessage("It is red.", id="1"), AIMessage("Restart it.", id="2")]
write = [AIMessage("Please restart it.", id="2"), HumanMessage("Done.", id="3")]
[message.text for message in add_messages(so_far, write)]

# %% [markdown]
# Three, since the second was replaced. So the writes and the reducer are enough to rebuild a thread,
# and the cure is to store only the writes.
#
# Each field of the state has a **channel**, which decides what a checkpoint stores for it. The
# default channel stores the whole value. A `DeltaChannel` stores the writes, or deltas, and replays
# them through your reducer when the thread is loaded. Our reducer, `appended`, joins the writes
# into one list for `add_messages`.
#
# A long thread has many writes to replay. So the channel sometimes stores a **snapshot**, a copy of
# the whole value, and loading starts from the latest one. `snapshot_frequency` is the number of
# updates between two snapshots.

# %%
from collections.abc import Sequence
from typing import Annotated

from langgraph.channels import DeltaChannel


def appended(messages: list[AnyMessage], writes: Sequence) -> list[AnyMessage]:
    batches = (write if isinstance(write, list) else [write] for write in writes)
    return add_messages(list(messages), [message for batch in batches for message in batch])


class Thread(AgentState):
    messages: Annotated[list[AnyMessage], DeltaChannel(appended, snapshot_frequency=5_000)]


class OftenSnapped(AgentState):
    messages: Annotated[list[AnyMessage], DeltaChannel(appended, snapshot_frequency=10)]


# %% [markdown]
# `appended` gets one write while a turn runs, and many when a thread is loaded, and must build the
# same list either way.
#
# Each turn below adds 600 characters to a thread in SQLite, so 40 turns are 24 kB of text.
# `durability="exit"` writes one checkpoint, at the end of the turn, where the default would write
# three here. When the thread doubles in length, what happens to each size?

# %%
from langgraph.checkpoint.sqlite import SqliteSaver

BYTES = """SELECT (SELECT total(length(checkpoint) + length(metadata)) FROM checkpoints)
                + (SELECT total(length(value)) FROM writes)"""


def growth(schema: type) -> dict[str, int]:
    model, sizes = ScriptedChatModel(replies=["y" * 300]), {}
    with SqliteSaver.from_conn_string(":memory:") as saver:
        agent = create_agent(model, state_schema=schema, checkpointer=saver)
        for number in range(1, 41):
            agent.invoke({"messages": [HumanMessage("x" * 300)]}, CONFIG, durability="exit")
            if number in (10, 20, 40):
                sizes[f"{number} turns"] = round(saver.conn.execute(BYTES).fetchone()[0] / 1000)
    return sizes


SCHEMAS = {"whole lists": AgentState, "deltas, snapshot every 10": OftenSnapped, "deltas": Thread}
bar_chart(
    {name: growth(schema) for name, schema in SCHEMAS.items()},
    title="What one thread's checkpoints take",
    unit="kB",
)

# %% [markdown]
# With whole lists, twice the turns take nearly four times the room, and 24 kB of text ends as
# almost 900 kB. With deltas, twice the turns take twice the room, and the thread ends at about 70
# kB. Each snapshot is a whole list, so with frequent snapshots the size grows with the square
# again. With rare ones, each load has more writes to replay. The default is a snapshot every 100
# updates, which is 50 turns without tools. `Thread`, which the service uses, takes one every 5,000.
#
# `DeltaChannel` is in **beta**: its API and what it stores may change, so install exact versions
# and try an upgrade on a copy of real threads.
#
# The other cure is to delete old checkpoints. The Postgres checkpointer's `prune([thread_id])`
# keeps only the latest, and SQLite's does not implement it. Do not use both cures together. With
# deltas, the old checkpoints hold the only copy of the old messages. So Postgres refuses to prune
# such a thread, and if your own code deletes them, messages are lost without an error.

# %% [markdown] exercise="move-a-thread" minutes=10
# ### Shrink a thread that has already grown
#
# Switching to `Thread` does not shrink the checkpoints that are already there. To remove them, move
# the messages to a new thread. Write `move_thread`, which must work with any checkpointer and
# either kind of channel. Afterwards the thread `new_id` has the messages that `old_id` has now,
# with their ids, and no checkpoint of `old_id` is left. The two thread ids always differ.
#
# - Do not run the model. `agent.update_state(config, values, as_node="model")` writes to a thread
#   as if the model had returned `values`. Without `as_node`, the values count as new input: the
#   state's `next` is `("model",)`, so the thread looks unfinished, and resuming it would run the
#   model.
# - The database may fail at any step. Let the error through, and lose no message.
# - `move_thread` may be called again with the same ids. That call must finish the move, or change
#   nothing if the move was finished already. Note that `update_state` adds a checkpoint even if you
#   give it no messages.
#
# You have met `agent.get_state` and `agent.checkpointer.delete_thread`. For a thread that does not
# exist, the state's `values` is an empty dictionary. Nobody chats during a move.


# %% role="starter"
def move_thread(agent: Pregel, old_id: str, new_id: str) -> None:
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
def move_thread(agent: Pregel, old_id: str, new_id: str) -> None:
    old, new = ({"configurable": {"thread_id": id}} for id in (old_id, new_id))
    if messages := agent.get_state(old).values.get("messages"):
        agent.update_state(new, {"messages": messages}, as_node="model")
    agent.checkpointer.delete_thread(old_id)


# %% role="check"
check("move-a-thread", move_thread)

# %% [markdown] role="commentary"
# Copy first and delete second, so that the messages are always in at least one thread. A second copy
# does no harm, because `add_messages` merges by id: each message replaces itself. Once the old thread
# is gone there is nothing to copy, and the `if` keeps a rerun from adding a checkpoint.
#
# The thread's id changes, so something has to map the name that the user knows to the current id.
# The service keeps that map in the store. It moves a thread in this way to forget a fact, editing
# the messages on the way, since the old checkpoints would still hold it.
#
# Here is a thread of ten turns in whole lists, before and after a move:

# %% role="commentary"
with SqliteSaver.from_conn_string(":memory:") as saver:
    agent = create_agent(ScriptedChatModel(replies=["y" * 300]), checkpointer=saver)
    for _ in range(10):
        agent.invoke({"messages": [HumanMessage("x" * 300)]}, CONFIG, durability="exit")
    print("Before:", round(saver.conn.execute(BYTES).fetchone()[0] / 1000), "kB")
    move_thread(agent, "monday", "monday, moved")
    print("After:", round(saver.conn.execute(BYTES).fetchone()[0] / 1000), "kB")

# %% [markdown] minutes=4 extra=true
# ## Old tool results are the first thing to clear
#
# In an agent with tools, most of the history can be results that the model has already used. A window
# drops whole turns to make room for them. `ContextEditingMiddleware` makes room another way: past
# `trigger` tokens, it swaps all but the last `keep` results for a placeholder.
#
# Ana has asked about four parcels. The first middleware in a list sees the request first. In which
# of these orders does the model still see all four of her questions? (`trim_it_all` will do for a
# window here, since her message is short.)

# %%
from langchain.agents.middleware import ClearToolUsesEdit, ContextEditingMiddleware
from langchain.messages import ToolMessage

parcels = []
for parcel in ("4471", "4472", "4473", "4474"):
    parcels += [
        HumanMessage(f"Where is {parcel}?"),
        AIMessage("", tool_calls=[{"name": "track", "args": {"parcel": parcel}, "id": parcel}]),
        ToolMessage("scanned at the depot; " * 30, tool_call_id=parcel),
        AIMessage("At the depot."),
    ]
parcels.append(HumanMessage("Which did I ask about first?"))

clearing = ContextEditingMiddleware(edits=[ClearToolUsesEdit(trigger=200, keep=0)])
window = budgeted(trim_it_all)
orders = {"trim": [window], "trim, clear": [window, clearing], "clear, trim": [clearing, window]}

rows = []
for name, middleware in orders.items():
    prompt = sent(parcels, *middleware)
    asked = [message.text for message in prompt if message.text.startswith("Where")]
    results = [message.text[:20] for message in prompt if message.type == "tool"]
    rows.append({"order": name, "questions": " ".join(asked), "results": ", ".join(results)})
show_table(rows)

# %% [markdown]
# Only when clearing comes first. Afterwards is too late, since the window has already dropped the
# turns. Each tool call still has a result, the placeholder, so the conversation is still well
# formed, and the model can call the tool again if it needs the details.
#
# We set `keep=0` to fit our small budget. In a real agent keep at least as many results as one turn
# needs, or the model never sees what it has just asked for. Like the window, clearing changes only
# the request: the checkpoints keep every result. And like the window, it changes old messages, so
# the shared prefix ends at the result that was cleared last.

# %% [markdown] minutes=3 extra=true
# ## Past conversations need an index of their own
#
# "What happened with my last ticket about the router?" asks for no fact about Ana, and half of the
# answer is in the assistant's words, which never become memories. The checkpointer has it, but
# cannot search by meaning. So after each turn, also put the **exchange**, the user's message with
# its reply, in the store, in a namespace of its own. Here are three old threads and today's. Will
# the best hit say what happened?

# %%
from langgraph.store.base import BaseStore

from course_utils import index_config

EXCHANGES = [
    ("march", "2031-03-02T09:00", "I want to open a ticket about my router.", "What is wrong?"),
    ("march", "2031-03-02T09:05", "It is slow.", "I have raised your speed."),
    ("may", "2031-05-11T18:00", "The router's light is red.", "Please restart it."),
    ("may", "2031-05-11T18:10", "That did not help.", "A new one is on its way."),
    ("june", "2031-06-20T12:00", "I was billed twice.", "I have refunded one payment."),
    ("today", "2031-07-01T08:00", "Hello, it's about my router.", "How can I help?"),
]
archive = InMemoryStore(index=index_config())
for thread, said_at, said, replied in EXCHANGES:
    exchange = {"text": f"Customer: {said} Assistant: {replied}"}
    exchange |= {"thread": thread, "said_at": said_at}
    archive.put(("users", "ana", "exchanges"), f"{thread} {said_at}", exchange)

QUESTION = "What happened with my last ticket about the router?"
hits = archive.search(("users", "ana", "exchanges"), query=QUESTION)
show_table({"score": hit.score} | hit.value for hit in hits)

# %% [markdown]
# No, for two reasons. The best hit is from March, not May, because "last" depends on dates and a
# similarity score ignores them. And the outcome, "A new one is on its way", scores low, because it
# never names the router. A search can find the conversation. Your code has to choose the latest,
# and fetch the rest of it. (The scores are those of the bundled embeddings.)

# %% [markdown] exercise="last-conversation" minutes=10
# ### What happened last time?
#
# An exchange is related to `query` if it scores at least `threshold`. Find the user's latest
# related exchange that is not in the thread `current`. Return the texts of all the exchanges in the
# same thread as that exchange, oldest first, or an empty list if there is none.
#
# The exchanges are in `("users", <user>, "exchanges")`, in the shape above. A user has up to 200,
# in no particular order, and the times compare correctly as strings.


# %% role="starter"
def last_conversation(
    store: BaseStore, user: str, query: str, current: str, threshold: float
) -> list[str]:
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
def last_conversation(
    store: BaseStore, user: str, query: str, current: str, threshold: float
) -> list[str]:
    hits = store.search(("users", user, "exchanges"), query=query, limit=200)
    past = [hit for hit in hits if hit.value["thread"] != current]
    past.sort(key=lambda hit: hit.value["said_at"])
    related = [hit.value["thread"] for hit in past if hit.score >= threshold]
    return [hit.value["text"] for hit in past if related and hit.value["thread"] == related[-1]]


# %% role="check"
check("last-conversation", last_conversation)

# %% [markdown] role="commentary"
# The score only says which threads qualify. Today's has to be left out, or the latest conversation
# about the router would be the one that asks. What this returns goes into a prompt, so it needs a
# share of the budget. It is also one more copy of Ana's words, which forgetting and erasure must reach.

# %% role="commentary"
last_conversation(archive, "ana", QUESTION, current="today", threshold=0.25)

# %% [markdown] minutes=2
# ## The service uses the budget and the deltas
#
# | From this lesson | In the service |
# |---|---|
# | `within_budget`, with the notes after the history | Yes, with a window that slides. A question about the customer is answered as in lesson 14 instead, with a draft that is checked against a memory. |
# | `appended`, `Thread` and `durability="exit"` | Yes. |
# | Streaming only the assistant's words | Yes. |
# | A summary | No. Facts are saved in the user's own words after every turn, so old turns can simply leave the prompt. |
# | Clearing tool results, searching past conversations | No. It has no tools, and searches only memories. |
#
# So the service cannot say what it advised fifty turns ago. If your users need that, add a search
# or a summary.
#
# With a real model, leave a margin: `tokens` only divides characters by four, and we did not count
# the tools' schemas or the reply. We also measured a shared prefix, and no real cache. Providers
# differ in the shortest prompt that they cache, and some cache only if you ask. If a provider
# reports how many tokens it reused, the number is in a reply's
# `usage_metadata["input_token_details"]["cache_read"]`.

# %% [markdown] minutes=2
# ## Key points
#
# - Set one token budget for the whole prompt. Count the instructions, the notes and the current
#   turn first, and give the history the room that is left.
# - A prompt cache reuses only the start of a prompt that has not changed, so put the parts that
#   change last. Dropping the oldest message on every turn changes the start too.
# - A summary is a `HumanMessage`, although a model wrote it. Save the user's messages before a
#   summary replaces them. Do not show the summary to the user, or save it as a memory.
# - Trimming a prompt does not make the thread's checkpoints smaller. Either store only each step's
#   new messages, with a `DeltaChannel`, or delete old checkpoints. Never do both.
#
# In the library's docs: [short-term
# memory](https://docs.langchain.com/oss/python/langchain/short-term-memory) and
# [`DeltaChannel`](https://reference.langchain.com/python/langgraph/channels/delta).

# %% [raw] role="questions"
# - ask: Your middleware trims every prompt to 3,000 tokens. A thread doubles in length. What happens
#     to its checkpoints, with the default channel?
#   options:
#     - text: They stop growing once the prompt is full
#       why: Overriding a request changes what the model is sent. The thread keeps every message.
#     - text: They take twice the room
#       why: That is so with deltas. By default each checkpoint holds the whole list again.
#     - text: They take about four times the room
#       right: true
#       why: There are twice as many, and on average each is twice as long.
# - ask: The notes come last, yet on long threads few of your tokens are read from the cache. Why?
#   options:
#     - text: The window drops its oldest turn every time
#       right: true
#       why: The prompt then differs just after the instructions, and nothing later can be reused.
#     - text: The notes differ from turn to turn
#       why: They do, but that spoils only what comes after them, which is the turn.
#     - text: The checkpointer stores deltas
#       why: That changes how a thread is stored, and not the messages that are loaded from it.
# - ask: A job saves every `HumanMessage` of a thread once a night. You add summaries. What goes wrong?
#   options:
#     - text: Nothing, since the summary holds the same facts
#       why: It holds what its writer chose, in its writer's words, and perhaps something untrue.
#     - text: It misses the replaced messages, and saves the summary as the user's
#       right: true
#       why: Save before anything is summarised, and skip the message that `lc_source` marks.
#     - text: It saves the old messages twice
#       why: They are no longer in the thread's latest state, so it does not see them at all.

# %% [markdown] role="instructor"
# ### Misconceptions
#
# - "Trimming deletes old messages." Trimming in `@wrap_model_call` changes only one request to the
#   model. A summary does change the thread, and even then the old checkpoints keep what it
#   replaced.
# - "The model has a huge context, so we need no budget." Every turn sends the whole prompt again,
#   so a long prompt costs time and money on every turn.
# - "A cache remembers the conversation, so we can send less." The whole prompt is still sent, and
#   still counts against the limit. Only the work on its start is reused.
# - "`message.type == "human"` means that the user wrote it." A summary and the lesson's notes have
#   that type too, and the user sent neither.
# - "With deltas, old checkpoints can be deleted." They hold the only copy of the old messages, so
#   deleting them loses part of the thread.
#
# ### What to cut
#
# Skip the two Extra sections first. Then skip the exercise "Shrink a thread that has already
# grown", and then the table of four prompt layouts. Keep the exercise on the budget, both exercises
# on summaries, and the chart of checkpoint sizes.
#
# ### Discussion
#
# **Ana pastes a log that is larger than the whole budget. What should happen?** The service can
# refuse the log and say why, shorten it and say so, or store it and give the model a tool to search
# it. Any of them is better than an answer to a message that the model never saw.
#
# **When is a summary worth its risks?** It is worth them when the progress of a long task matters
# and is not a fact about the user, such as which steps were tried and what was ruled out. It costs
# a model call, and it is one more place where a forgotten fact can live on.
