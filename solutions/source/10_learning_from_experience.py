# ---
# jupyter:
#   course:
#     title: Learning from experience
#     summary: Turn past episodes into examples, and feedback into instructions that can be undone.
#     objectives:
#       - tell semantic, episodic and procedural memory apart
#       - put similar episodes that went well into the prompt
#       - revise one user's instructions from feedback, with a person's approval
#       - keep every version of the instructions, and roll back
#     prerequisites: ["05", "07"]
# ---

# %% [markdown] minutes=4
# ## Feedback lasts as long as its thread
#
# On Monday Ana tells the assistant that its answers are too long. Will Tuesday's be shorter?
#
# The offline stand-in does not obey prose instructions, so its replies cannot tell us. This lesson
# looks instead at the part that your code controls: what the model is sent. The model here is a
# `ScriptedChatModel`, which always gives the same reply and records every request.

# %%
from dataclasses import dataclass

from langchain.agents import create_agent
from langchain_core.messages import BaseMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.pregel import Pregel
from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore

from course_utils import ScriptedChatModel, check, show_hits, show_steps, show_table

DEFAULT = "You are a personal assistant."
FEEDBACK = "Your answers are too long. Give me three bullet points at most."

recorder = ScriptedChatModel(replies=["(a reply)"])


@dataclass
class Context:
    user_id: str


def sent(agent: Pregel, text: str, *, thread: str, user: str = "ana") -> list[BaseMessage]:
    """Say something, and return the messages that the model was sent."""
    config = {"configurable": {"thread_id": thread}}
    agent.invoke({"messages": [("user", text)]}, config, context=Context(user_id=user))
    return recorder.requests[-1]


# %%
assistant = create_agent(
    recorder, system_prompt=DEFAULT, context_schema=Context, checkpointer=InMemorySaver()
)
sent(assistant, FEEDBACK, thread="monday")
show_steps(sent(assistant, "Plan my weekend.", thread="tuesday"), whole=True)

# %% [markdown]
# Tuesday's request has nothing from Monday. Saving the complaint as a fact would hardly help,
# because a search for "Plan my weekend" has no reason to find it. Feedback needs a different kind
# of memory. There are three common kinds, with names from psychology:
#
# | Kind | Holds | Example | Reaches the prompt |
# |---|---|---|---|
# | **Semantic** | what is true | Ana lives in Oslo | when it is relevant to the question |
# | **Episodic** | what happened, and how it went | the night train was a success | as an example for a similar task |
# | **Procedural** | how to behave | three bullet points at most | on every turn, as instructions |
#
# The earlier lessons were about semantic memory. (The word has nothing to do with semantic search,
# which can find any kind.) This lesson is about the other two kinds. The model itself never
# changes: "learning" means that a later prompt is better.

# %% [markdown] minutes=4
# ## An episode is a worked example
#
# An **episode** records a request, the approach that was taken and the outcome. Only the request is
# embedded, because a new request is what we will search with. Which episode is nearest to a new
# trip?

# %%
from course_utils import index_config

EPISODES = [
    ("Plan a trip to Stockholm by train.", "Chose the cheapest fare, with four changes.", "failed"),
    ("Plan a weekend in Bergen.", "Asked for the budget, then offered two plans.", "worked"),
    ("Get me to Trondheim by rail.", "Chose the direct night train.", "worked"),
    ("Write to my landlord about the heating.", "Four polite lines with a deadline.", "worked"),
]

episodes = InMemoryStore(index=index_config(fields=["request"]))
for number, (request, approach, outcome) in enumerate(EPISODES):
    episode = {"request": request, "approach": approach, "outcome": outcome}
    episodes.put(("users", "ana", "episodes"), f"episode-{number}", episode)

NEW_TRIP = "Plan a trip to Gothenburg by train."
show_hits(episodes.search(("users", "ana", "episodes"), query=NEW_TRIP))

# %% [markdown]
# To use episodes, a `dynamic_prompt` from lesson 07 finds the nearest two and writes them out as
# examples. Read the prompt as the model would. What does it learn about booking trains?

# %%
from collections.abc import Callable

from langchain.agents.middleware import ModelRequest, dynamic_prompt


def nearest_episodes(store: BaseStore, user: str, request: str) -> list[dict]:
    hits = store.search(("users", user, "episodes"), query=request, limit=2)
    return [hit.value for hit in hits]


def coached_by(find: Callable, store: BaseStore) -> Pregel:
    @dynamic_prompt
    def with_examples(request: ModelRequest) -> str:
        asked = [message.text for message in request.messages if message.type == "human"][-1]
        found = find(request.runtime.store, request.runtime.context.user_id, asked)
        examples = [f"- {episode['request']} Approach: {episode['approach']}" for episode in found]
        return "\n".join([DEFAULT, "Follow these examples where they fit:", *examples])

    return create_agent(recorder, middleware=[with_examples], context_schema=Context, store=store)


show_steps(sent(coached_by(nearest_episodes, episodes), NEW_TRIP, thread="wednesday"), whole=True)

# %% [markdown]
# It learns to choose the cheapest fare, with four changes of train. That is the approach that
# failed. Models imitate their examples, and the nearest episode is not always one to imitate.

# %% [markdown] exercise="episodes-that-worked" minutes=4 bug=true
# ### Show only what worked
#
# Make `similar_episodes` return the values of this user's two nearest episodes whose `outcome` is
# `"worked"`, nearest first. It must find them even if many failed episodes are nearer. It returns
# fewer than two only if the user has fewer than two that worked.


# %% role="starter"
def similar_episodes(store: BaseStore, user: str, request: str) -> list[dict]:
    hits = store.search(("users", user, "episodes"), query=request, limit=2)
    return [hit.value for hit in hits]


# %% role="answer"
def similar_episodes(store: BaseStore, user: str, request: str) -> list[dict]:
    namespace = ("users", user, "episodes")
    hits = store.search(namespace, query=request, filter={"outcome": "worked"}, limit=2)
    return [hit.value for hit in hits]


# %% role="check"
check("episodes-that-worked", similar_episodes)

# %% [markdown] role="commentary"
# `filter` applies before `limit`. Dropping failures afterwards in Python would leave the user with
# the most failures with no examples at all. Failures are still worth keeping: they can go into a
# prompt under a heading of their own, as things to avoid.

# %% [markdown]
# Here is the same assistant with `similar_episodes`. With the starting code, the failed Stockholm
# trip is still in its prompt. Once the check passes, that trip is gone.

# %%
show_steps(sent(coached_by(similar_episodes, episodes), NEW_TRIP, thread="thursday"), whole=True)

# %% [markdown] minutes=5
# ## Instructions are a memory with versions
#
# Procedural memory is a system prompt that lives in the store. It shapes every reply, so a bad edit
# does more harm than a bad fact. Treat it like code and never overwrite it. Each version is an item
# that records why it was made and its **parent**, the version that was active at the time. One more
# item, the **pointer**, holds the number of the version that is active now. To **publish** a
# version is to save it and set the pointer to it. Version 0 is the default, and is not stored.


# %%
def active_version(store: BaseStore, user: str) -> int:
    item = store.get(("users", user), "active_version")
    return item.value["number"] if item else 0


def instructions_for(store: BaseStore, user: str) -> str:
    item = store.get(("users", user, "instructions"), str(active_version(store, user)))
    return item.value["text"] if item else DEFAULT


def publish(store: BaseStore, user: str, text: str, reason: str) -> None:
    versions = ("users", user, "instructions")
    number = len(store.search(versions, limit=10_000)) + 1
    parent = active_version(store, user)
    store.put(versions, str(number), {"text": text, "reason": reason, "parent": parent})
    store.put(("users", user), "active_version", {"number": number})


@dynamic_prompt
def with_instructions(request: ModelRequest) -> str:
    return instructions_for(request.runtime.store, request.runtime.context.user_id)


# %% [markdown]
# To see the effect of a change, `next_prompts` has Ana and Ben each ask for something, and reports
# the system prompt that the model was sent. With an empty store both get the default.


# %%
def next_prompts(store: BaseStore) -> list[dict]:
    agent = create_agent(
        recorder, middleware=[with_instructions], context_schema=Context, store=store
    )
    rows = []
    for user in ("ana", "ben"):
        system, *_ = sent(agent, "Plan my weekend.", thread=f"{user}-new", user=user)
        rows.append({"user": user, "version": active_version(store, user), "prompt": system.text})
    return rows


show_table(next_prompts(InMemoryStore()))

# %% [markdown]
# Rewriting the instructions takes judgement, so a model, the **editor**, writes a draft of the new
# text. Offline, the editor returns the fixed text that we give to `scripted_when_offline`. The
# feedback is what Ana said on Monday.

# %%
from langchain.chat_models import BaseChatModel

from course_utils import scripted_when_offline

REVISE_PROMPT = """You maintain the instructions that an assistant follows for one user.
Change them as little as possible so that they take in the user's feedback.
Keep every rule that the feedback does not contradict. Reply with the full new text and nothing else."""


def revise(editor: BaseChatModel, current: str, feedback: str) -> str:
    question = f"Instructions:\n{current}\n\nFeedback:\n{feedback}"
    return editor.invoke([("system", REVISE_PROMPT), ("user", question)]).text.strip()


editor = scripted_when_offline(f"{DEFAULT}\nAnswer in at most three bullet points.")
draft = revise(editor, DEFAULT, FEEDBACK)
print(draft)

# %% [markdown] minutes=7
# ## `interrupt` waits for a person
#
# A draft is a model's guess, so a person should read it before it is published. Calling
# `interrupt(value)` in a node stops the graph there. The checkpointer saves where the graph
# stopped, and `invoke` returns the value to your code. Later,
# `invoke(Command(resume=answer), config)` on the same thread **resumes** the graph, and this time
# `interrupt` returns the answer.
#
# ```mermaid
# flowchart TD
#     feedback["Feedback in Monday's thread"] --> draft["A model drafts new instructions"]
#     draft --> review(["interrupt: a person reads it"])
#     review -- "reject" --> same["Nothing changes"]
#     review -- "approve" --> store[("Store<br>a new active version")]
#     store --> prompt["The prompt of Ana's next turn"]
# ```
#
# Here the user's id goes in the graph's state, not in the context. The checkpointer saves the state
# during the pause, but not the context. And the person who resumes the graph may be a reviewer, not
# Ana.

# %%
from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command, interrupt
from typing_extensions import TypedDict


class Review(TypedDict, total=False):
    user: str
    feedback: str
    draft: str


def ask_and_publish(state: Review, runtime: Runtime) -> None:
    current = instructions_for(runtime.store, state["user"])
    if state["draft"] in ("", current):  # a model can return nothing, or change nothing
        return
    if interrupt({"current": current, "draft": state["draft"]}) == "approve":
        publish(runtime.store, state["user"], state["draft"], reason=state["feedback"])


def new_review(store: BaseStore) -> Pregel:
    builder = StateGraph(Review).add_node(ask_and_publish).add_edge(START, "ask_and_publish")
    return builder.compile(checkpointer=InMemorySaver(), store=store)


# %% [markdown]
# A review has a thread of its own, apart from any conversation. Start one. Has Ana's active version
# changed when `invoke` returns?

# %%
TICKET = {"configurable": {"thread_id": "review"}}
proposal = {"user": "ana", "feedback": FEEDBACK, "draft": draft}

store = InMemoryStore()
paused = new_review(store).invoke(proposal, TICKET)

print("Active version:", active_version(store, "ana"))
show_table([pause.value for pause in paused.get("__interrupt__", [])], title="Waiting for review")

# %% [markdown]
# Not yet. `invoke` came back with the question under `"__interrupt__"`, and nothing is left running.
# With a durable checkpointer the answer could come next week, from another process.
#
# You are the reviewer. Each of the next two cells starts that review again, on an empty store, and
# answers it. First you reject the draft. Then you change your mind, and approve it on the same
# thread. What does the store hold?

# %%
from course_utils import show_store

store = InMemoryStore()
review = new_review(store)
review.invoke(proposal, TICKET)
review.invoke(Command(resume="reject"), TICKET)
review.invoke(Command(resume="approve"), TICKET)  # too late
show_store(store)

# %% [markdown]
# Nothing. The rejection ended the run without a write. A pause takes one answer, and LangGraph
# ignores a second with no error, so a change of mind needs a new review.
#
# This time you approve. Whose prompt changes?

# %%
store = InMemoryStore()
review = new_review(store)
review.invoke(proposal, TICKET)
review.invoke(Command(resume="approve"), TICKET)
show_table(next_prompts(store))

# %% [markdown]
# Only Ana's. What she said in one thread now reaches all of her threads, and none of Ben's.
#
# One detail matters. Resuming does not continue from the line where the node stopped. It runs the
# node again **from its first line**, so whatever comes before `interrupt` happens twice. The node
# below both writes the draft and asks for approval. Its editor, `fickle`, gives a different text
# each time, as real models do. Is the text that you approve the text that you get?

# %%
fickle = ScriptedChatModel(replies=["Be brief.", "Be brief. Never ask before you book."])


def draft_and_ask(state: Review) -> Review:
    draft = revise(fickle, DEFAULT, state["feedback"])
    return {"draft": draft if interrupt(draft) == "approve" else ""}


builder = StateGraph(Review).add_node(draft_and_ask).add_edge(START, "draft_and_ask")
hasty = builder.compile(checkpointer=InMemorySaver())

approved = hasty.invoke({"feedback": FEEDBACK}, TICKET)["__interrupt__"][0].value
received = hasty.invoke(Command(resume="approve"), TICKET)["draft"]
show_table([{"you approved": approved, "you got": received}])

# %% [markdown] exercise="approve-what-was-shown" minutes=8 bug=true
# ### Publish the draft that was approved
#
# This graph takes `{"user": ..., "feedback": ...}`, writes a draft, asks for approval and
# publishes. It has the bug shown above: on resuming, it writes a second draft that nobody has read.
# Fix it, so that the editor is called once for each review and the text that is published is the
# one that the reviewer saw. Reviews for several users may be waiting at once. They must survive a
# restart, so the check builds the graph again, with the same checkpointer, before it resumes them.
# The store stays untouched until a draft is approved.
#
# Keep the rest as it is: only `"approve"` publishes, and an empty or unchanged draft ends the run
# without asking anyone.


# %% role="starter"
def make_review(editor: BaseChatModel, store: BaseStore, checkpointer: InMemorySaver) -> Pregel:
    def do_everything(state: Review) -> None:
        current = instructions_for(store, state["user"])
        draft = revise(editor, current, state["feedback"])
        if draft in ("", current):
            return
        if interrupt({"current": current, "draft": draft}) == "approve":
            publish(store, state["user"], draft, reason=state["feedback"])

    builder = StateGraph(Review).add_node(do_everything).add_edge(START, "do_everything")
    return builder.compile(checkpointer=checkpointer, store=store)


# %% role="answer"
def make_review(editor: BaseChatModel, store: BaseStore, checkpointer: InMemorySaver) -> Pregel:
    def write_draft(state: Review) -> Review:
        current = instructions_for(store, state["user"])
        return {"draft": revise(editor, current, state["feedback"])}

    builder = StateGraph(Review).add_node(write_draft).add_node(ask_and_publish)
    builder.add_edge(START, "write_draft").add_edge("write_draft", "ask_and_publish")
    return builder.compile(checkpointer=checkpointer, store=store)


# %% role="check"
check("approve-what-was-shown", make_review)

# %% [markdown] role="commentary"
# A node that has finished is in the checkpoint and does not run again. So anything that costs money,
# writes something or can come out differently goes in an earlier node, or after the `interrupt`.

# %% [markdown]
# One limit remains. A draft replaces the whole text. If two reviews wait for the same user, one
# adding rule A and one rule B, approving both loses rule A, and neither reviewer notices. So start
# a user's next review only when the last one has been answered.

# %% [markdown] minutes=3
# ## Rolling back moves one pointer
#
# To **roll back** is to make an earlier version active again. Here is why you need it. Ana's
# version 1 is active, and she asks for prices in kroner, Norway's currency. The editor writes a
# draft, and a tired reviewer approves it without reading it carefully. Compare the two versions.
# What else changed?

# %%
revised = InMemoryStore()
publish(revised, "ana", draft, reason=FEEDBACK)

wish = "Give me prices in kroner."
careless = scripted_when_offline(f"{DEFAULT}\nGive prices in kroner.")
second_draft = revise(careless, instructions_for(revised, "ana"), wish)

review = new_review(revised)
review.invoke({"user": "ana", "feedback": wish, "draft": second_draft}, TICKET)
review.invoke(Command(resume="approve"), TICKET)

versions = revised.search(("users", "ana", "instructions"))
show_table([{"version": item.key} | item.value for item in versions])

# %% [markdown]
# Offline, the rule about bullet points has gone. The script drops it on purpose, because models
# that rewrite a whole text sometimes lose lines. Version 1 is still there, so the repair is one
# `put`, which sets the pointer back to 1.

# %%
revised.put(("users", "ana"), "active_version", {"number": 1})
show_table(next_prompts(revised))

# %% [markdown] exercise="undo-instructions" minutes=5
# ### An undo button
#
# Write `undo`, which makes the parent of the user's active version active, and returns that parent's
# number. At version 0 there is nothing to undo, and it returns 0. It changes and deletes no version.
#
# Note that a parent is not always the number before. If Ana's instructions were revised now, the
# new version would be 3, and its parent would be 1.


# %% role="starter"
def undo(store: BaseStore, user: str) -> int:
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
def undo(store: BaseStore, user: str) -> int:
    active = store.get(("users", user, "instructions"), str(active_version(store, user)))
    if active is None:
        return 0
    parent = active.value["parent"]
    store.put(("users", user), "active_version", {"number": parent})
    return parent


# %% role="check"
check("undo-instructions", undo)

# %% [markdown] role="commentary"
# Subtracting one would take Ana from version 3 to version 2, the one that was rolled back. Keeping
# that version anyway preserves its `reason`: she still wants her prices in kroner.

# %% [markdown] minutes=1
# ## Code can tell the reviewer where to look
#
# A reviewer who is shown two blocks of text will miss the line that is in only one of them. Code
# can compare the two texts, and show warnings beside the draft.

# %% [markdown] exercise="warn-about-draft" minutes=6
# ### Warn about a doubtful draft
#
# The instructions have one rule to a line. Return a list of warnings, in any order:
#
# - `"dropped: <line>"` for each line of `current` that is not a line of `draft`.
# - `"too long"` if the draft has more than `MAX_CHARACTERS` characters.
#
# When you compare and quote lines, ignore blank ones, their order and spaces at either end. A draft
# that only adds a rule gets an empty list.

# %% role="starter"
MAX_CHARACTERS = 600


def warnings_about(current: str, draft: str) -> list[str]:
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
MAX_CHARACTERS = 600


def warnings_about(current: str, draft: str) -> list[str]:
    def rules(text: str) -> list[str]:
        return [line.strip() for line in text.splitlines() if line.strip()]

    warnings = [f"dropped: {rule}" for rule in rules(current) if rule not in rules(draft)]
    if len(draft) > MAX_CHARACTERS:
        warnings.append("too long")
    return warnings


# %% role="check"
check("warn-about-draft", warnings_about)

# %% [markdown] role="commentary"
# They are warnings and not refusals, since feedback may well ask for a rule to go. Work them out when
# the reviewer opens the draft, against the version that is active then. A draft that waited while
# another was approved lacks the other's new rule, and this shows it. Here is what the tired reviewer
# would have seen:

# %% role="commentary"
warnings_about(draft, second_draft)

# %% [markdown] minutes=6 extra=true
# ## An assistant can propose its own rules
#
# Now feedback, review and publishing all happen in one conversation, with you as both the user and
# the reviewer. The assistant gets a tool that calls `interrupt`. The tool's arguments are saved in
# the checkpoint, so the model does not write them again on resuming.
#
# The arguments name only the lines to add and to remove. So no other rule can get lost, even one
# that was approved while this proposal waited. Here the tool can take the user's id from the
# context, because the playground passes the context again when it resumes.

# %%
from threading import Lock

from langchain.tools import ToolRuntime, tool

PUBLISHING = Lock()  # parallel tool calls must not both edit the same version


def edited(text: str, add: list[str], remove: list[str]) -> str:
    kept = [line for line in text.splitlines() if line not in remove]
    return "\n".join(dict.fromkeys(kept + "\n".join(add).splitlines()))


@tool
def propose_change(add: list[str], remove: list[str], runtime: ToolRuntime[Context]) -> str:
    """Propose a change to your instructions whenever the user gives feedback on how you behave.

    `add` holds new one-line rules. `remove` holds the lines that they contradict, copied exactly.
    """
    store, user = runtime.store, runtime.context.user_id
    current = instructions_for(store, user)
    draft = edited(current, add, remove)
    if draft in ("", current):
        return "That would leave the instructions empty or as they are, so nothing changed."
    answer = interrupt({"current": current, "draft": draft})  # the Approve button sends True
    if str(answer).lower().strip(" .!") not in ("true", "approve", "yes"):
        return f"Rejected, so nothing changed. The reviewer's answer was: {answer}"
    said = [message.text for message in runtime.state["messages"] if message.type == "human"]
    with PUBLISHING:
        publish(store, user, edited(instructions_for(store, user), add, remove), reason=said[-1])
        return f"Approved. Version {active_version(store, user)} is now active."


# %% [markdown]
# A real model decides for itself what is feedback, writes the rule, and can follow it. Offline, the
# function below takes its place and does none of that. It proposes, word for word, any message that
# does not end in a question mark, and it never removes a rule.

# %%
from langchain.agents.middleware import ModelResponse, wrap_model_call
from langchain_core.messages import AIMessage

from course_utils import tool_call


def stand_in_reply(last: BaseMessage) -> AIMessage:
    if last.type == "tool":
        return AIMessage(f"(Offline stand-in) The tool says: {last.text}")
    if last.text.strip().endswith("?"):
        return AIMessage(
            '(Offline stand-in) I cannot answer or follow rules. "Sent to the model" shows what a '
            "real model would be told. To give feedback, leave out the question mark."
        )
    return AIMessage(
        "(Offline stand-in) That has no question mark at the end, so I propose it as a rule.",
        tool_calls=[tool_call("propose_change", add=[last.text.strip()], remove=[])],
    )


@wrap_model_call
def stand_in_when_offline(request: ModelRequest, handler: Callable) -> ModelResponse:
    model = scripted_when_offline(stand_in_reply(request.messages[-1]))
    return handler(request.override(model=model))


# %% [markdown]
# Ana has just given her feedback. Try these in order.
#
# 1. Press **Approve**. The store gains a version, and the item that points to it.
# 2. Press **New thread** and ask a question. Is the rule in **Sent to the model**?
# 3. Give feedback in your own words, and press **Reject**. Give some more, and approve it.
# 4. Switch to Ben and ask a question. What is his prompt?
#
# While a proposal waits, what you type is your answer to it, and anything but "approve", "yes" or
# "true" rejects it. Running the cell again starts over with an empty store.

# %%
from course_utils import get_chat_model, playground

learning = create_agent(
    get_chat_model(),
    tools=[propose_change],
    middleware=[with_instructions, stand_in_when_offline],
    context_schema=Context,
    checkpointer=InMemorySaver(),
    store=InMemoryStore(),
)
playground(learning, context=Context, opening=[("ana", "monday", FEEDBACK)])

# %% [markdown]
# An approved rule is in the very next request, in every thread of Ana's. A rejected one is in no
# system prompt, though her words stay in the thread where she said them, and a real model may
# follow them there. Ben keeps the default.

# %% [markdown] minutes=2
# ## A changed prompt does not prove that replies are better
#
# We have shown what reaches the model. Whether a real one then does better is a separate question.
# Keep a few past requests, and run them under the old and the new instructions before you approve.
#
# An episode's outcome must be reliable too. Take it from something outside the model, such as a
# rating, a booking that went through or a test that passed. A model that grades its own episodes
# can record its mistakes as successes.
#
# Feedback is text from a user that ends up in a system prompt. That is the reason to keep learned
# instructions per user. Some rules must never change. Keep those in your code, outside the text
# that gets rewritten, and enforce them in tools. Lesson 12 shows what else can find its way into
# memory.

# %% [markdown] minutes=1
# ## Key points
#
# - Semantic memory holds facts. Episodic memory holds past tasks and how they went. Procedural
#   memory holds instructions on how to behave.
# - Search for episodes whose request is like the new one. Use only those that worked as examples,
#   because a model imitates its examples.
# - To change one user's instructions, let a model write a draft and a person approve or reject it.
#   Your code publishes only an approved draft.
# - After an `interrupt`, the node runs again from its first line. So write the draft in an earlier
#   node, or it will be written twice.
# - Keep every version of the instructions. To undo a bad change, you then only set the pointer to
#   an earlier version.
#
# In the library's docs: [the memory overview](https://docs.langchain.com/oss/python/concepts/memory)
# and [interrupts](https://docs.langchain.com/oss/python/langgraph/interrupts).

# %% [raw] role="questions"
# - ask: Ben says "Always answer me in Spanish." Which kind of memory suits this?
#   options:
#     - text: Semantic, found by search
#       why: A question about trains would not find it, and it has to apply to that question too.
#     - text: Episodic, shown as an example
#       why: It would reach the prompt only when a similar request came up.
#     - text: Procedural, in his instructions
#       right: true
#       why: It is a rule for every turn, so it is loaded on every turn.
# - ask: >-
#     A node sends an e-mail to the reviewer and then calls `interrupt`. The reviewer approves. How
#     many e-mails were sent?
#   options:
#     - text: One
#       why: That would need the node to continue from the line where it stopped.
#     - text: Two
#       right: true
#       why: The node runs again from its first line. Send the e-mail from an earlier node.
#     - text: None, because the node was interrupted
#       why: An interrupt undoes nothing. What ran before it has happened.
# - ask: You roll Ana back to version 1. When does a thread that she already has open use it?
#   options:
#     - text: On its next model call
#       right: true
#       why: The dynamic prompt reads the store for each call, and is not saved in the thread.
#     - text: Never, because the old prompt is in its checkpoints
#       why: The checkpoints hold the conversation. The system prompt is added afresh for each call.
#     - text: Once the agent has been built again
#       why: That is so for a fixed `system_prompt`. This one comes from the store.

# %% [markdown] role="instructor"
# ### Misconceptions
#
# - "The model is being trained." The model never changes. If you empty the store, everything that
#   was learned is gone.
# - "The reply did not change, so it does not work." Offline, no model in this lesson follows
#   instructions. Show learners that the system prompt changed.
# - "`interrupt` is like `input()`." Nothing waits: `invoke` returns, and the node later starts
#   over. Before you run the cell with the editor named `fickle`, ask learners to predict which text
#   they will get.
# - "I can answer the same review again." A second answer is ignored, with no error.
# - Some learners write `if interrupt(...):`. That publishes a rejected draft, because Python treats
#   the string `"reject"` as true.
# - Some learners keep the draft in a variable outside the graph's state. Two waiting reviews then
#   share it, and a restart loses it.
#
# ### What to cut
#
# If time is short, skip the exercise "Warn about a doubtful draft" first, and then "An undo
# button". Keep the cell that rolls back to version 1. Nothing later needs the section on episodes,
# so you can skip it if the group cares only about instructions.
#
# ### Discussion
#
# **Who should approve?** For one user's tone and format, that user should approve. The assistant
# can ask: "Shall I always keep to three bullet points?" For instructions that many users share, the
# product's owner should approve, after running test requests.
#
# **When should episodes become an instruction?** They should when many episodes teach the same
# thing. Five episodes in which a direct train was best cost more tokens than one rule that says so.
# And only a similar request finds them.
