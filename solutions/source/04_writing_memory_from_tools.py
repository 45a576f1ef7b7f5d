# ---
# jupyter:
#   course:
#     title: Writing memory from tools
#     summary: Let the assistant save what it is told, without erasing what it already knows.
#     objectives:
#       - write a tool that saves structured arguments to the store
#       - explain why a second `put` can erase the first, and choose keys so that it does not
#       - build `remember`, `recall` and `forget`, private to each user
#       - read facts back without guessing their keys
#     prerequisites: ["02", "03"]
# ---

# %% [markdown] minutes=3 essential=true
# ## Nothing is saved unless your code saves it
#
# In lessons 02 and 03 we filled the store ourselves. Here is an assistant with a store, a
# checkpointer and a tool that reads the user's profile. This time the store starts empty.

# %%
from dataclasses import dataclass

from langchain.agents import create_agent
from langchain.tools import ToolRuntime, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.pregel import Pregel
from langgraph.store.memory import InMemoryStore

from course_utils import check, get_chat_model, playground, show_steps, show_store, show_table

model = get_chat_model()

SYSTEM_PROMPT = (
    "You are a personal assistant. When the user tells you something about themselves, save it "
    "with a tool. Before you answer a question about them, look it up with a tool. Never guess."
)


@dataclass
class Context:
    user_id: str


@tool
def get_profile(runtime: ToolRuntime[Context]) -> dict | str:
    """Look up everything that is saved about the user."""
    item = runtime.store.get(("users", runtime.context.user_id), "profile")
    return item.value if item else "Nothing is saved about this user."


# %% [markdown]
# We will build several assistants, so two short helpers save typing. Each assistant gets an empty
# store of its own, which we can read through its `.store` attribute.
#
# Ana says where she lives, then asks about it in a new thread. Will the assistant know?


# %%
def new_assistant(*tools: object, prompt: str = SYSTEM_PROMPT) -> Pregel:
    return create_agent(
        model,
        tools=tools,
        system_prompt=prompt,
        context_schema=Context,
        checkpointer=InMemorySaver(),
        store=InMemoryStore(),
    )


def say(agent: Pregel, text: str, *, thread: str, user: str = "ana") -> dict:
    return agent.invoke(
        {"messages": [{"role": "user", "content": text}]},
        {"configurable": {"thread_id": thread}},
        context=Context(user_id=user),
    )


reader = new_assistant(get_profile)
say(reader, "I live in Oslo.", thread="monday")
show_steps(say(reader, "Where do I live?", thread="tuesday"))

# %% [markdown]
# It looked, and there was nothing to find. A checkpointer saves messages by itself, but a store
# only ever holds what some code has `put` there. The system prompt asks for facts to be saved,
# and the assistant has no tool to save them with.

# %% [markdown] minutes=5 essential=true
# ## A writing tool is a form that the model fills in
#
# A tool that writes looks like one that reads, with one addition: arguments for the model to
# fill in. Their names and types, and the docstring, are all that the model knows about the tool.
#
# A `TypedDict` describes a dictionary's fields, and `total=False` makes each of them optional.
# Import it from `typing_extensions`: on Python 3.11, a tool that uses `typing.TypedDict` raises an
# error.

# %%
from typing_extensions import TypedDict


class Profile(TypedDict, total=False):
    name: str
    city: str
    job: str


@tool
def save_profile(profile: Profile, runtime: ToolRuntime[Context]) -> str:
    """Save what the user just said about themselves. Leave out fields they did not mention."""
    runtime.store.put(("users", runtime.context.user_id), "profile", dict(profile))
    return "Saved."


assistant = new_assistant(get_profile, save_profile)
show_steps(say(assistant, "My name is Ana and I live in Oslo.", thread="monday"))

# %% [markdown]
# The work was split in two. The model turned a sentence into fields. Your code decided where they
# go, using a user id that the model never sees.
#
# ```mermaid
# flowchart LR
#     monday["Thread monday<br>I live in Oslo."] -- "save_profile<br>put" --> store[("Store<br>users / ana<br>profile")]
#     store -- "get_profile<br>get" --> tuesday["Thread tuesday<br>Where do I live?"]
# ```
#
# Tuesday's thread has none of Monday's messages. Does it need them?

# %%
show_steps(say(assistant, "Where do I live?", thread="tuesday"))

# %% [markdown]
# No: the answer came out of the tool's result, and that came out of the store.

# %% [markdown] minutes=3 essential=true
# ## `put` replaces the whole value
#
# With a new assistant, Ana again gives her name and her city on Monday. On Wednesday she mentions
# her job. The model fills in the one field that she spoke of, as the docstring asks. What does her
# profile hold afterwards?

# %%
forgetful = new_assistant(get_profile, save_profile)
say(forgetful, "My name is Ana and I live in Oslo.", thread="monday")
say(forgetful, "I work as a nurse.", thread="wednesday")
show_store(forgetful.store)

# %% [markdown]
# Her name and her city are gone. `put` does not merge: it stores the new value in place of whatever
# that key held. Nothing raised an error and the tool said "Saved.", so you will not notice this bug
# in a demo that saves only once. (A real model sometimes hides it by reading the profile first and
# sending every field again. You cannot rely on that.)

# %% [markdown] exercise="merge-profile" minutes=5 bug=true
# ### Keep the fields that were not mentioned
#
# Make `update_profile` change the fields it is given and keep the rest. It also has to work for a
# user who has no profile yet.


# %% role="starter"
@tool
def update_profile(profile: Profile, runtime: ToolRuntime[Context]) -> str:
    """Save what the user just said about themselves. Leave out fields they did not mention."""
    namespace = ("users", runtime.context.user_id)
    runtime.store.put(namespace, "profile", dict(profile))
    return "Saved."


# %% role="answer"
@tool
def update_profile(profile: Profile, runtime: ToolRuntime[Context]) -> str:
    """Save what the user just said about themselves. Leave out fields they did not mention."""
    namespace = ("users", runtime.context.user_id)
    item = runtime.store.get(namespace, "profile")
    old = item.value if item else {}
    runtime.store.put(namespace, "profile", {**old, **profile})
    return "Saved."


# %% role="check"
check("merge-profile", update_profile)

# %% [markdown] role="commentary"
# Get, merge, put. The order inside the braces matters: the later dictionary wins, so the new
# fields go last. The pattern has a weakness that lesson 08 shows: when two calls run at once, both
# read the same old value, and the second `put` erases the work of the first.

# %% [markdown] minutes=2
# ## A catch-all field holds one fact
#
# People say more about themselves than any form has fields for. A common quick fix is a
# **catch-all** field: one more field, often called `extra_info`, for everything else. The tool
# below keeps it in a separate item, so it cannot erase the profile. Ana tells it two things. How
# many does it keep?


# %%
@tool
def save_extra_info(extra_info: str, runtime: ToolRuntime[Context]) -> str:
    """Save any other fact about the user."""
    runtime.store.put(("users", runtime.context.user_id), "extra_info", {"text": extra_info})
    return "Saved."


catch_all = new_assistant(save_extra_info)
say(catch_all, "I'm allergic to nuts.", thread="monday")
say(catch_all, "My favourite colour is green.", thread="tuesday")
show_store(catch_all.store)

# %% [markdown]
# One: the colour replaced the allergy. It is the same bug again, because two different facts share
# one key.

# %% [markdown] minutes=4 essential=true
# ## Each fact needs a key of its own
#
# The fix is to store each fact as its own item, under a key that says what the fact is about. Below
# are four writes to three keys. Which values are left?

# %%
store = InMemoryStore()
facts = ("users", "ana", "facts")

store.put(facts, "city", {"value": "Oslo"})
store.put(facts, "city", {"value": "Bergen"})
store.put(facts, "allergy_nuts", {"value": "nuts"})
store.put(facts, "allergy_shellfish", {"value": "shellfish"})
show_store(store)

# %% [markdown]
# Now it is useful that `put` replaces. Ana lives in one city at a time, so Bergen should replace
# Oslo, and there is nothing to merge. But a second allergy does not end the first. Under the plain
# key `allergy`, shellfish would have erased nuts with no warning, so these keys include the value
# too. Your choice of key decides which writes count as the same fact:
#
# | Key | A second write | Good for |
# |---|---|---|
# | Fixed, such as `"profile"` | replaces everything | a few fields that you know in advance |
# | The fact's topic, such as `"city"` | replaces that one fact | topics with one current value |
# | The topic and the value, such as `"allergy_nuts"` | adds a fact, unless it is a repeat | topics with several values at once |
# | Random, such as `str(uuid.uuid4())` | never replaces, so repeats are all kept | notes that you find by searching |

# %% [markdown] minutes=2
# ## Forgetting is a write too
#
# With one key per fact, "forget my city" is a single `delete`. Here the first key is misspelt.
# Does the store complain?

# %%
store.delete(facts, "alergy_nuts")
store.delete(facts, "city")
show_store(store)

# %% [markdown]
# It does not: deleting a key that is not there raises no error. The nut allergy is still stored, so
# a tool that answered "Forgotten." would have misled the model, which would then mislead the user.

# %% [markdown] exercise="forget-fact" minutes=6
# ### A `forget` that tells the truth
#
# Facts live in the namespace `("users", <user id>, "facts")`, as above. Make `forget` delete the
# current user's fact with that key and return `"Forgotten."`. If there is no such fact, return
# `"Nothing to forget."` instead.


# %% role="starter"
@tool
def forget(key: str, runtime: ToolRuntime[Context]) -> str:
    """Delete one saved fact about the user. The key is its topic, such as 'city'."""
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
@tool
def forget(key: str, runtime: ToolRuntime[Context]) -> str:
    """Delete one saved fact about the user. The key is its topic, such as 'city'."""
    namespace = ("users", runtime.context.user_id, "facts")
    if runtime.store.get(namespace, key) is None:
        return "Nothing to forget."
    runtime.store.delete(namespace, key)
    return "Forgotten."


# %% role="check"
check("forget-fact", forget)

# %% [markdown] role="commentary"
# What a tool returns is the model's only evidence of what happened. `delete` returns `None`
# either way, so the tool has to look first.

# %% [markdown] minutes=1 essential=true
# ## Two tools can remember anything
#
# Until now you have chosen the keys. Let the model choose them, and the assistant can keep facts
# that you never planned a field for.

# %% [markdown] exercise="remember-recall" minutes=9
# ### `remember` and `recall`
#
# Write both tools, keeping facts in the namespace `("users", <user id>, "facts")`.
#
# - `remember(key, value)` saves one fact and returns a short confirmation. Saving under the same
#   key again replaces that fact and no other.
# - `recall(key)` returns that fact's value. If there is none, it says so in words.
# - One user never sees another's facts.


# %% role="starter"
@tool
def remember(key: str, value: str, runtime: ToolRuntime[Context]) -> str:
    """Save one fact about the user. The key is its topic in lower case, such as 'city'."""
    raise NotImplementedError("replace this line with your code")


@tool
def recall(key: str, runtime: ToolRuntime[Context]) -> str:
    """Look up one fact about the user. The key is its topic in lower case, such as 'city'."""
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
@tool
def remember(key: str, value: str, runtime: ToolRuntime[Context]) -> str:
    """Save one fact about the user. The key is its topic in lower case, such as 'city'."""
    runtime.store.put(("users", runtime.context.user_id, "facts"), key, {"value": value})
    return f"Saved {key}."


@tool
def recall(key: str, runtime: ToolRuntime[Context]) -> str:
    """Look up one fact about the user. The key is its topic in lower case, such as 'city'."""
    item = runtime.store.get(("users", runtime.context.user_id, "facts"), key)
    return item.value["value"] if item else f"Nothing is saved under {key}."


# %% role="check"
check("remember-recall", remember, recall)

# %% [markdown] role="commentary"
# The model picks the key and your code picks the namespace, so no wording can make these tools
# reach another user's facts. Here are two facts saved in one thread, asked for in two more, and
# then asked for by somebody else.

# %% role="commentary"
keyed = new_assistant(remember, recall)
for user, thread, text in [
    ("ana", "ana-1", "My sister is Maya and I live in Oslo."),
    ("ana", "ana-2", "Who is my sister?"),
    ("ana", "ana-3", "Where do I live?"),
    ("ben", "ben-1", "Who is my sister?"),
]:
    reply = say(keyed, text, thread=thread, user=user)["messages"][-1].text
    print(f"{thread}: {text}\n    {reply}")

# %% [markdown] minutes=2 essential=true
# ## To find a fact, the model must guess its key again
#
# The model that calls `recall` cannot see the call that saved the fact, because that was in
# another thread. It has to come up with the same key again, from the question alone.
#
# `bind_tools` offers tools to a model without running them, so we can look at the keys that it
# picks. (This works even if you have not written the two tools yet.) For how many of these facts
# does it pick the same key to save the fact and to look it up?


# %%
def key_for(text: str) -> str:
    reply = model.bind_tools([remember, recall]).invoke([("system", SYSTEM_PROMPT), ("user", text)])
    return ", ".join(call["args"].get("key", "") for call in reply.tool_calls) or "(no call)"


PAIRS = [
    ("My sister is Maya.", "Who is my sister?"),
    ("I swim on Fridays.", "When do I swim?"),
    ("I keep bees on the roof.", "What do I keep on the roof?"),
    ("I have a meeting with Omar.", "Who am I meeting?"),
]
show_table(
    {"told": fact, "saved as": key_for(fact), "asked": question, "looked up as": key_for(question)}
    for fact, question in PAIRS
)

# %% [markdown]
# The stand-in picks the same key only for the sister. The other three facts would be in the store,
# but even a correct `recall` would not find them, and Ana would hear "I don't know." Most of what
# people say is like those three.

# %% [markdown] minutes=3 essential=true
# ## A reader that returns every fact needs no key
#
# One person usually has few facts, so the simplest fix is to give the model all of them and let it
# find the answer. Keys still decide what replaces what, but nobody has to guess one in order to
# read.


# %%
@tool
def recall_all(runtime: ToolRuntime[Context]) -> list[dict] | str:
    """Look up everything that is saved about the user."""
    items = runtime.store.search(("users", runtime.context.user_id), limit=1000)
    return [{"key": item.key, "value": item.value} for item in items] or "Nothing is saved."


# %% [markdown]
# The next cell opens a chat with your `remember` and your `forget`, and with `recall_all` in place
# of `recall`. Until those exercises pass, `waits_for` shows a reminder and the chat can fail.
# We add two rules to the system prompt: how to choose a key, and how to choose a tool. They are for
# a real model, because the stand-in follows only its built-in rules.
#
# The chat starts with the swimming example: Ana tells the fact in thread 1, and asks for it in
# thread 2. In a running notebook, tell it a fact in your own words, press **New thread** and ask
# for the fact. Then switch to the other user and ask again. As Ana, mention two allergies, and say
# that you live in one city and then in another: which items does the store keep? `forget` still
# needs an exact key, as in "Forget my city".

# %%
from course_utils.exercises.waiting import waits_for

KEY_RULE = (
    "If a topic has one value at a time, reuse its key, such as 'city'. If it can have several, "
    "add the value to the key, such as 'allergy_nuts'."
)
TOOL_RULE = "If the message is a question, call recall_all. Otherwise call remember."

waits_for("remember-recall", remember, recall)
waits_for("forget-fact", forget, what="Forgetting")
playground(
    new_assistant(remember, recall_all, forget, prompt=f"{SYSTEM_PROMPT} {KEY_RULE} {TOOL_RULE}"),
    context=Context,
    opening=[("ana", "1", "I swim on Fridays."), ("ana", "2", "When do I swim?")],
)

# %% [markdown] minutes=2 extra=true
# ## A miss can say which keys exist
#
# `recall_all` sends every fact to the model for every question, which costs more as the number of
# facts grows. It also shows the model facts that it does not need. There is a compromise: look up
# one key, and on a **miss**, when that key is not there, say which keys exist. After "not found"
# the model gives up, but with a list it can try again.

# %% [markdown] exercise="list-keys-on-miss" minutes=7
# ### List the keys on a miss
#
# Facts are stored as `{"value": ...}` in `("users", <user id>, "facts")`. Return the value if the
# key exists. Otherwise return a sentence that names all of this user's keys, but not their values.
# A user may have up to 100 facts.


# %% role="starter"
@tool
def recall_or_list(key: str, runtime: ToolRuntime[Context]) -> str:
    """Look up one fact about the user by key. On a miss, lists the keys that exist."""
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
@tool
def recall_or_list(key: str, runtime: ToolRuntime[Context]) -> str:
    """Look up one fact about the user by key. On a miss, lists the keys that exist."""
    namespace = ("users", runtime.context.user_id, "facts")
    if item := runtime.store.get(namespace, key):
        return item.value["value"]
    keys = sorted(item.key for item in runtime.store.search(namespace, limit=100))
    return f"Nothing is saved under {key}. Saved keys: {', '.join(keys) or 'none'}."


# %% role="check"
check("list-keys-on-miss", recall_or_list)

# %% [markdown] role="commentary"
# Without `limit`, `search` stops at 10 and the eleventh fact can never be found this way. Watch
# the second try:

# %% role="commentary"
lister = new_assistant(recall_or_list)
lister.store.put(("users", "ana", "facts"), "home_city", {"value": "Oslo"})
show_steps(say(lister, "Which city do I live in?", thread="monday"))

# %% [markdown] minutes=1
# ## A real model chooses what to save
#
# The offline stand-in saves every statement that it understands. A real model decides for itself,
# and the docstring and the prompt guide it but cannot force it. We [gave this
# assistant](../docs/model-results.md) to Granite 350M, a tiny real model. Of 30 facts, it saved 19,
# and later gave the right answer for only 9. It sometimes called the reading tool when it should
# have saved, and said that it had saved facts when it had not. Asked for a brother's name that it
# was never told, it saved "John". Lesson 14 builds a design that works with this small model.
# Before that, lesson 05 lets your code choose the keys, so that the model does not have to.

# %% [markdown] minutes=3
# ## Key points
#
# - A store holds only what your code puts there. A writing tool lets the model ask your code to
#   save something.
# - The model chooses what to save. Your code chooses whose namespace it goes in, from
#   `runtime.context`.
# - `put` replaces the whole value, so give each fact its own key. A new city should reuse the key
#   `city`, to replace the old one. A second allergy needs a new key, so that both are kept.
# - In a new thread, a model often cannot guess the key that it used before. Give it a tool that
#   shows what is stored.
# - The model learns what happened only from a tool's return value. So a tool should report success
#   only when it really did the work.
#
# In the library's docs: [long-term memory](https://docs.langchain.com/oss/python/langchain/long-term-memory)
# and [tools](https://docs.langchain.com/oss/python/langchain/tools).

# %% [raw] role="questions"
# - ask: >-
#     The key `"prefs"` holds `{"tea": "green"}`. You `put` `{"seat": "aisle"}` under the same key.
#     What does it hold now?
#   options:
#     - text: Both preferences
#       why: A store never merges. To keep both, merge them yourself or use two keys.
#     - text: Only the seat
#       right: true
#       why: The new value takes the place of the old one, whole.
#     - text: Only the tea, because the key was taken
#       why: Writing to a key that exists raises no error. The new value replaces the old.
# - ask: >-
#     `remember` uses a random key for every call. Ana says that she lives in Oslo, and later that
#     she lives in Bergen. What is in the store?
#   options:
#     - text: Two items that contradict each other
#       right: true
#       why: Random keys never repeat, so nothing is lost and nothing is ever corrected.
#     - text: One item, with Bergen
#       why: That needs both writes to use the same key, such as `city`.
#     - text: One item, with both cities
#       why: Each `put` under a new key makes a new item. The store does not read the values.
# - ask: The assistant replies "I'll remember that." What does this prove?
#   options:
#     - text: The fact is in the store
#       why: A model can say so without calling any tool. Look for the call, or at the store.
#     - text: The next thread will know the fact
#       why: A new thread starts with no messages, and finds only what a tool put in the store.
#     - text: Nothing about the store
#       right: true
#       why: It is only text. A fact is saved when a tool runs `put`.

# %% [markdown] role="instructor"
# ### Misconceptions
#
# - "The agent has a store, so it remembers." The first section shows that this is false. Ask the
#   class which code would have called `put`.
# - "`put` is like `dict.update`." It is like `d[key] = value`. Before you run the cell in which Ana
#   mentions her job, ask the class what her profile will hold.
# - People ask for a fact in the same thread in which they told it. There the model finds it in the
#   earlier messages, even if the store is broken. Make them press **New thread** first.
# - "One key per topic is enough." Ask what happens to the first allergy when a second one is saved
#   under the key `allergy`.
# - People pass a plain string to `put`. A value has to be a dictionary.
#
# ### What to cut
#
# If time is short, skip the section on the catch-all field. Next, skip the section on forgetting.
# Keep the chat: it is where people first see their own code remember something.
#
# ### Discussion
#
# **When is one profile better than one key per fact?** One profile is better when the fields are
# few, known in advance and wanted on every turn, such as language and time zone. One `get` loads
# them all, and the fixed list of fields keeps the model from inventing keys.
#
# **Should the assistant ask before it saves?** It usually should for health, money and other
# people's details. At the least it should say what it saved and offer a way to forget it.
