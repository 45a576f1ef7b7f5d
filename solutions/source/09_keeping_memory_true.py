# ---
# jupyter:
#   course:
#     title: Keeping memory true
#     summary: Handle repeats, changes and old age, so that what the assistant recalls is still so.
#     objectives:
#       - explain why no similarity threshold can tell a change from a new fact
#       - let a model choose add, update, delete or ignore, and survive its bad choices
#       - keep a dated history, and say what was true on any day
#       - choose the memories that fit a prompt's budget
#     prerequisites: ["05", "07"]
# ---

# %% [markdown] minutes=4
# ## A collection keeps whatever it is told
#
# Over half a year Ana says five things. We save each one as its own item of free text. Memory of
# this kind is called a **collection**. The key is made from the day and the text, so a write that
# is retried does no harm.
#
# Every memory in this lesson has the same fields: its `text`, the day that it became true
# (`valid_from`) and the day that she last said it (`last_confirmed`). A few also have
# `"pinned": True`. As in lesson 07, this **pin** marks a memory that must never be left out of a
# prompt.
#
# In June, what does a search for her home find?

# %%
from datetime import date
from hashlib import sha256
from typing import Literal

from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore

from course_utils import check, index_config, show_hits, show_store, show_table

SAID = [
    ("I live in Lisbon.", "2031-01-10"),
    ("I like tea.", "2031-01-12"),
    ("I like coffee.", "2031-02-03"),
    ("I like tea.", "2031-03-20"),
    ("I moved to Oslo.", "2031-06-01"),
]
ANA = ("users", "ana", "memories")


def key_for(text: str, day: str) -> str:
    return f"{day}-{sha256(text.encode()).hexdigest()[:6]}"


def save(store: BaseStore, user: str, text: str, day: str, pinned: bool = False) -> None:
    namespace, key = ("users", user, "memories"), key_for(text, day)
    memory = {"text": text, "valid_from": day, "last_confirmed": day}
    if pinned:
        memory["pinned"] = True
    if earlier := store.get(namespace, key):  # a retry keeps the pin and any later confirmation
        memory |= earlier.value
    store.put(namespace, key, memory)


# %%
index = index_config()
untended = InMemoryStore(index=index)
for text, day in SAID:
    save(untended, "ana", text, day)

show_hits(untended.search(ANA, query="Where do I live?"))

# %% [markdown]
# The best match is the city that she left. Tea is there twice, and will take two places in every
# prompt about drinks. The search did its job: it ranks texts by similarity, and cannot know which
# are still true.
#
# Lesson 04 had no such trouble, because a new city went under the key `city` and replaced the old
# one. That is a **profile**: a set of named slots, each with one value. A collection has no slots,
# so nothing is replaced.
#
# | | Profile | Collection |
# |---|---|---|
# | Holds | what has a slot | anything |
# | Is read | whole, or by key | by search |
# | A change | replaces the slot's value | sits beside the old statement |
# | Goes wrong by | overwriting: coffee takes tea's slot | piling up repeats and contradictions |
#
# Use a profile for whatever has one value at a time and is known in advance, such as a time zone.
# The rest needs a collection, and your code has to keep a collection up to date.

# %% [markdown] minutes=5
# ## No threshold tells a change from a new fact
#
# The obvious way to do that uses the scores. Before each write, find the nearest memory. If it
# scores above some threshold, take it to be an older version of the same fact and replace it.
#
# We want three things: Oslo without Lisbon, both drinks, and tea only once. Which of these
# thresholds gives all three?


# %%
def kept_with(threshold: float) -> list[str]:
    store = InMemoryStore(index=index)
    for text, day in SAID:
        for nearest in store.search(ANA, query=text, limit=1):
            if nearest.score >= threshold:
                store.delete(ANA, nearest.key)
        save(store, "ana", text, day)
    return [item.value["text"] for item in store.search(ANA)]


THRESHOLDS = (0.1, 0.2, 0.5, 0.9)
show_table([{"threshold": each, "kept": " ".join(kept_with(each))} for each in THRESHOLDS])

# %% [markdown]
# None does. A high threshold removes the second tea and leaves Ana in two cities. By the time it is
# low enough to replace Lisbon, it already throws coffee away. The scores below, from the course's
# bundled embedding model, show why.


# %%
def similarity(old: str, new: str) -> float:
    store = InMemoryStore(index=index)
    store.put(ANA, "old", {"text": old})
    return store.search(ANA, query=new)[0].score


PAIRS = [
    ("I like tea.", "I don't like tea.", "replace the old one"),
    ("I like tea.", "I'm fond of tea.", "keep one"),
    ("I like tea.", "I like coffee.", "keep both"),
    ("I live in Lisbon.", "I moved to Oslo.", "replace the old one"),
]
show_table(
    [
        {"score": similarity(old, new), "old": old, "new": new, "what should happen": action}
        for old, new, action in PAIRS
    ]
)

# %% [markdown]
# In two rows the new sentence should replace the old one. One of them has the highest score, and
# the other has the lowest. A better embedding model gives other numbers, but it still measures only
# how alike two sentences are. What decides the matter is knowledge of the world: people have one
# home and like many drinks.
#
# A chat model has that knowledge. So a search finds a **shortlist** of the nearest memories, a
# model that we call the **judge** decides what to do, and your code carries the decision out. This
# is called **reconciling** a new statement with memory.
#
# ```mermaid
# flowchart TD
#     said["I moved to Oslo."] --> search["Search: the nearest memories"]
#     search --> decide{"Model"}
#     decide -- "new fact" --> add["add<br>save it"]
#     decide -- "a change" --> update["update<br>old one to history,<br>save the new one"]
#     decide -- "forget it" --> delete["delete<br>remove it"]
#     decide -- "a repeat" --> ignore["ignore<br>confirm the old one"]
# ```

# %% [markdown] exercise="shortlist-for-judge" minutes=4 bug=true
# ### Let the model see Lisbon
#
# The model can only update a memory that it is shown, and this function would leave Lisbon out when
# Ana says "I moved to Oslo." It has a second fault too. Make it return, as a dictionary from key to
# text, the five items in `("users", <user>, "memories")` that are nearest to `text`, however low
# they score. Nothing else that is stored about the user belongs in it.


# %% role="starter"
def shortlist(store: BaseStore, user: str, text: str) -> dict[str, str]:
    hits = store.search(("users", user), query=text, limit=5)
    return {hit.key: hit.value["text"] for hit in hits if hit.score > 0.5}


# %% role="answer"
def shortlist(store: BaseStore, user: str, text: str) -> dict[str, str]:
    hits = store.search(("users", user, "memories"), query=text, limit=5)
    return {hit.key: hit.value["text"] for hit in hits}


# %% role="check"
check("shortlist-for-judge", shortlist)

# %% [markdown] role="commentary"
# A needless candidate costs one line of the prompt, and a missing one leaves a contradiction in the
# store permanently. So it is better to show too many. Among hundreds of memories, one that scores
# as low as Lisbon did can miss the top five as well. Raise the limit, or tag each memory with a
# topic and add that topic's items.

# %% [markdown] minutes=7
# ## A model decides, and your code writes
#
# The decision is structured output, as in lesson 07. Its **schema**, the shape that the reply must
# have, is the class `Decision`. Our code treats a reply that does not fit as `add`. That loses
# nothing, but it can still be wrong: "Forget that I like coffee" would be saved as a memory, and
# the coffee kept. In a real assistant, retry such a reply or tell the user. As in lesson 07, we do
# not catch other errors, such as a failed connection.

# %%
from langchain.chat_models import BaseChatModel
from langchain_core.exceptions import OutputParserException
from pydantic import BaseModel, Field, ValidationError

RECONCILE_PROMPT = """Compare the user's new statement with their saved memories, and choose one action.
- "delete" if the statement says to forget, erase or delete a memory.
- "ignore" if the statement repeats a memory, in any words.
- "update" if the statement replaces a memory, as a new job does an old job.
- "add" if the statement is about something else. People can like many things.
Give the action, and the key of the memory that is most like the statement."""


class Decision(BaseModel):
    """What to do about a new statement."""

    action: Literal["add", "update", "delete", "ignore"]
    key: str = Field(description="The key of the memory concerned, copied exactly. Unused for add.")


# %% [markdown]
# Ana has so few memories that `decide` can show the model all of them. For a user with many, pass
# your own function as `find=shortlist`.

# %%
from collections.abc import Callable


def every_memory(store: BaseStore, user: str, text: str) -> dict[str, str]:
    items = store.search(("users", user, "memories"), limit=100)
    return {item.key: item.value["text"] for item in items}


def decide(
    judge: BaseChatModel, store: BaseStore, user: str, text: str, find: Callable = every_memory
) -> Decision:
    listed = "\n".join(f"{key}: {memory}" for key, memory in find(store, user, text).items())
    question = f"Memories:\n{listed or '(none)'}\n\nNew statement: {text}"
    try:
        decision = judge.with_structured_output(Decision).invoke(
            [("system", RECONCILE_PROMPT), ("user", question)]
        )
    except (OutputParserException, ValidationError):  # the reply did not fit the schema
        decision = None
    return decision or Decision(action="add", key="")


# %% [markdown]
# Now the writes. An update does not destroy the old memory, since Ana did once live in Lisbon. It
# moves it to a `history` namespace with a `valid_to` date, the day that it stopped being true. A
# search of `memories` then finds only current facts, and needs no filter to leave out the old ones.
#
# If the old memory was pinned, the new one is pinned too. Otherwise an allergy would lose its pin
# when it changed. A repeat shows that a fact still holds, so `ignore` moves `last_confirmed`
# forward.
#
# A model can name a key that does not exist, so the code looks before it touches anything.


# %%
def carry_out(store: BaseStore, user: str, decision: Decision, text: str, day: str) -> None:
    memories, history = ("users", user, "memories"), ("users", user, "history")
    old, pinned = store.get(memories, decision.key), False
    if old and decision.action == "ignore":
        store.put(memories, old.key, old.value | {"last_confirmed": day})
    if old and decision.action == "update":
        store.put(history, old.key, old.value | {"valid_to": day})
        pinned = old.value.get("pinned", False)
    if old and decision.action in ("update", "delete"):
        store.delete(memories, old.key)
    if decision.action in ("add", "update"):
        save(store, user, text, day, pinned)


# %% [markdown]
# The offline stand-in cannot make this judgement, so offline the five decisions come from the
# script below, which fits `SAID` as written and no other sentences. With a real model selected,
# the script is unused and the prompt does the work.
# Before you run the cell: how many items will the store hold?

# %%
from course_utils import scripted_when_offline

judge = scripted_when_offline(
    Decision(action="add", key=""),
    Decision(action="add", key=""),
    Decision(action="add", key=""),
    Decision(action="ignore", key=key_for("I like tea.", "2031-01-12")),
    Decision(action="update", key=key_for("I live in Lisbon.", "2031-01-10")),
)

store = InMemoryStore(index=index)
for text, day in SAID:
    decision = decide(judge, store, "ana", text)
    carry_out(store, "ana", decision, text, day)
    print(f"{decision.action:7}{text}")

show_store(store)

# %% [markdown]
# Four. Oslo is current and Lisbon is history. Tea and coffee both stayed, and tea is there once,
# confirmed in March.
#
# The fourth action, `delete`, is for a user who asks you to forget. "I gave up coffee" would be an
# update, with a past worth keeping. "Forget that I like coffee" must not move it to the history.

# %%
judge = scripted_when_offline(
    Decision(action="delete", key=key_for("I like coffee.", "2031-02-03"))
)
text = "Forget that I like coffee."
carry_out(store, "ana", decide(judge, store, "ana", text), text, "2031-06-15")
show_store(store)

# %% [markdown]
# The coffee is gone, but `delete` removes only the current version. If Ana had first said "I gave
# up coffee", that update would have moved "I like coffee" to `history`, and `delete` would leave it
# there. Lesson 12 erases everything about a user.

# %% [markdown] minutes=2
# ## Some decisions will be wrong
#
# Every scripted decision so far was correct. A real model makes mistakes, and a `Decision` that
# fits the schema can still be wrong. Here are two that we made up. The first says that a new
# allergy repeats a memory, and gives a key that does not exist. The second says that "I like tea."
# is new, although it is already saved. What do they do to the store?

# %%
damaged = InMemoryStore()
save(damaged, "ana", "I like tea.", "2031-01-12")

carry_out(damaged, "ana", Decision(action="ignore", key="m1"), "I can't eat nuts.", "2031-07-01")
carry_out(damaged, "ana", Decision(action="add", key=""), "I like tea.", "2031-07-02")
show_store(damaged)

# %% [markdown]
# The allergy was not saved, and no error said so. Tea is stored twice again. Code cannot tell
# whether a judgement is wise, but it could have caught both of these.

# %% [markdown] exercise="apply-decision" minutes=8 bug=true
# ### Trust a decision only as far as you can check it
#
# The starter is `carry_out` again. Keep what it does with good decisions, and add two rules.
#
# - If a current memory already has this text, apart from letter case, it is a repeat. That memory
#   stays and no second copy is saved, whatever the decision says. The one exception is `delete`,
#   which goes ahead.
# - Otherwise, if the key is not one of this user's current memories, then `update` and `ignore` both
#   become `add`, and `delete` changes nothing.
#
# A user has up to 100 memories. The store may have no index, like `damaged`, so do not rely on
# `query` to find a repeat.
#
# The two rules are enough to pass. If you want more, the check also gives advice on three optional
# points:
#
# - An update keeps the old memory's pin.
# - A repeat moves `last_confirmed` forward.
# - A repeat can also end another memory. Suppose that Oslo was saved with `add` by mistake, so both
#   cities are current. Ana moves back and says "I live in Lisbon.", and the decision is `update`
#   with Oslo's key. Her words are a repeat, but Oslo should still move to the history.


# %% role="starter"
def apply_decision(store: BaseStore, user: str, decision: Decision, text: str, day: str) -> None:
    memories, history = ("users", user, "memories"), ("users", user, "history")
    old, pinned = store.get(memories, decision.key), False
    if old and decision.action == "ignore":
        store.put(memories, old.key, old.value | {"last_confirmed": day})
    if old and decision.action == "update":
        store.put(history, old.key, old.value | {"valid_to": day})
        pinned = old.value.get("pinned", False)
    if old and decision.action in ("update", "delete"):
        store.delete(memories, old.key)
    if decision.action in ("add", "update"):
        save(store, user, text, day, pinned)


# %% role="answer"
def apply_decision(store: BaseStore, user: str, decision: Decision, text: str, day: str) -> None:
    memories, history = ("users", user, "memories"), ("users", user, "history")
    if decision.action == "delete":
        store.delete(memories, decision.key)
        return
    current = {item.key: item.value for item in store.search(memories, limit=100)}
    same = [key for key in current if current[key]["text"].casefold() == text.casefold()]
    if not same and decision.action == "ignore" and decision.key in current:
        same = [decision.key]  # a repeat in other words

    pinned = False
    if decision.action == "update" and decision.key in current and decision.key not in same:
        store.put(history, decision.key, current[decision.key] | {"valid_to": day})
        store.delete(memories, decision.key)
        pinned = current[decision.key].get("pinned", False)
    for key in same:
        pin = {"pinned": True} if pinned else {}
        store.put(memories, key, current[key] | {"last_confirmed": day} | pin)
    if not same:
        save(store, user, text, day, pinned)


# %% role="check"
check("apply-decision", apply_decision)

# %% [markdown] role="commentary"
# When in doubt, the code adds: a spare memory can be tidied later, and a lost one cannot.
#
# It asks two separate questions: is an old memory out of date, and is the statement already there?
# Returning as soon as the text is a repeat would leave Ana in Oslo after she has moved back. Here
# is that case, with her home pinned:

# %% role="commentary"
muddled = InMemoryStore()
save(muddled, "ana", "I live in Lisbon.", "2031-01-10")
save(muddled, "ana", "I moved to Oslo.", "2031-06-01", pinned=True)

back = Decision(action="update", key=key_for("I moved to Oslo.", "2031-06-01"))
apply_decision(muddled, "ana", back, "I live in Lisbon.", "2031-11-01")
show_store(muddled)

# %% [markdown] role="commentary"
# Only Lisbon is current. It still dates from January, since nothing recorded that she had left.
#
# A real key with the wrong judgement still gets through. If coffee updates tea, the history has tea
# and you can put it back. A wrong `delete` or `ignore` leaves nothing to restore, so tell the user
# what was forgotten, and log what was ignored.

# %% [markdown] minutes=2
# ## Two dates say when a fact was true
#
# A memory is true from its `valid_from` day up to, but not including, its `valid_to` day. On the
# day of the move Ana therefore has exactly one city. A current memory has no end yet.
#
# Keep these dates in the value. The store gives each item a `created_at` time, but that says only
# when the item was written. Lisbon's history item was written on the day that the fact stopped
# being true.
#
# In November Ana moves back, and uses the very words that she used in January. Is that a repeat?

# %%
judge = scripted_when_offline(
    Decision(action="update", key=key_for("I moved to Oslo.", "2031-06-01"))
)
text = "I live in Lisbon."
carry_out(store, "ana", decide(judge, store, "ana", text), text, "2031-11-01")

timeline = [item.value for item in store.search(("users", "ana"), limit=100)]
show_table(sorted(timeline, key=lambda value: value["valid_from"]))

# %% [markdown]
# No: only a current memory can be repeated. Lisbon has two rows, one for each stay.

# %% [markdown] exercise="true-on-day" minutes=6
# ### What was true on that day?
#
# "Which city was I in last March?" needs the history. Return a list of the texts that were true of
# the user on `day`, in any order. Look in their `memories` and `history`, each of up to 100 items,
# and in none of their other namespaces. Days are written like `"2031-03-01"`, so they compare
# correctly as strings. Compare them in Python, and not in a `filter`: on `InMemoryStore`, `$lt`,
# `$lte`, `$gt` and `$gte` work only with numbers.


# %% role="starter"
def true_on(store: BaseStore, user: str, day: str) -> list[str]:
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
def true_on(store: BaseStore, user: str, day: str) -> list[str]:
    current = store.search(("users", user, "memories"), limit=100)
    past = store.search(("users", user, "history"), limit=100)
    not_ended = current + [item for item in past if day < item.value["valid_to"]]
    return [item.value["text"] for item in not_ended if item.value["valid_from"] <= day]


# %% role="check"
check("true-on-day", true_on)

# %% [markdown] role="commentary"
# Only a past memory has an end to test. Here are the day before the first move, the day itself and
# the day of her return.

# %% role="commentary"
for day in ("2031-05-31", "2031-06-01", "2031-11-01"):
    print(day, true_on(store, "ana", day))

# %% [markdown] minutes=3
# ## Old memories fade, and some must not
#
# Most facts are never contradicted. Nobody announces that they are no longer looking for a sofa.
# **Decay** handles these: each memory gets a **strength**, which is 1 on the day that the user says
# it and then falls. It halves in a fixed time, called the **half-life**, which here is 90 days.
# Ranking by strength deletes nothing, unlike the TTL of lesson 08.
#
# This is what `last_confirmed` is for. Below is another year of Ana's, in which her allergy changes
# in February and she mentions tea again in October. If a prompt in December has room for the three
# strongest memories, what is left out?

# %%
HALF_LIFE_DAYS = 90


def strength(memory: dict, today: str) -> float:
    age = date.fromisoformat(today) - date.fromisoformat(memory["last_confirmed"])
    return 0.5 ** (age.days / HALF_LIFE_DAYS)


def a_year_of_memories() -> list[dict]:
    store = InMemoryStore()
    save(store, "ana", "I can't eat nuts.", "2031-01-05", pinned=True)
    save(store, "ana", "I like tea.", "2031-01-12")
    changed = Decision(action="update", key=key_for("I can't eat nuts.", "2031-01-05"))
    carry_out(store, "ana", changed, "I can't eat nuts or eggs.", "2031-02-14")
    save(store, "ana", "I'm looking for a sofa.", "2031-07-04")
    repeated = Decision(action="ignore", key=key_for("I like tea.", "2031-01-12"))
    carry_out(store, "ana", repeated, "I'm fond of tea.", "2031-10-02")
    save(store, "ana", "I'm training for a spring half marathon.", "2031-12-20")
    return [item.value for item in store.search(ANA)]


AGEING = a_year_of_memories()
show_table([{"strength": strength(each, "2031-12-31")} | each for each in AGEING])

# %% [markdown]
# The allergy is left out, while the sofa, which she has probably bought by now, gets in. Tea is
# older than both, but it is strong because she repeated it. Age helps to guess what is out of date,
# but it does not tell you what is important. That is why the allergy is pinned. It kept its pin
# through February's update. `strength` ignores pins, so the code that chooses the memories has to
# look at them.

# %% [markdown] exercise="fit-memory-budget" minutes=6
# ### Fit the memories to a budget
#
# A **budget** is a limit on the space that memories may take in a prompt. Return a list of the
# memories' texts, in any order, whose lengths add up to at most `budget` characters.
#
# - Consider the pinned memories first and then the others, each group from strongest to weakest.
#   Most memories have no `pinned` field.
# - Take each one that fits in the room that is left. Skip one that does not, and carry on.


# %% role="starter"
def within_budget(memories: list[dict], today: str, budget: int) -> list[str]:
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
def within_budget(memories: list[dict], today: str, budget: int) -> list[str]:
    def priority(memory: dict) -> tuple[bool, float]:
        return memory.get("pinned", False), strength(memory, today)

    chosen = []
    for memory in sorted(memories, key=priority, reverse=True):
        if len(memory["text"]) <= budget:
            chosen.append(memory["text"])
            budget -= len(memory["text"])
    return chosen


# %% role="check"
check("fit-memory-budget", within_budget)

# %% [markdown] role="commentary"
# Tuples compare from the left, so a pin outranks any strength. To favour what is relevant to the
# current question, multiply strength by the search score. With 80 characters, the sofa is left out:

# %% role="commentary"
within_budget(AGEING, "2031-12-31", budget=80)

# %% [markdown] minutes=2
# ## A real judge costs a call, and can be wrong
#
# Granite 350M, a tiny real model, got [10 of 24 decisions](../docs/model-results.md) right with
# this prompt. It chose `update` for most things, so "I speak Italian" replaced a memory about
# speaking Polish, and twice it deleted the wrong memory. Measure a judge before you let it delete
# anything.
#
# Reconcile after the reply has been sent, as lesson 07 describes. Take one user's statements one at
# a time: if two are judged at once, neither decision takes the other statement into account. Log
# every decision with the shortlist that led to it. The wrong ones become test cases for the prompt.
#
# Two things are simplified here. First, one statement can make several memories out of date, and
# then the judge has to return a list of decisions. Second, "I moved last year" became true before
# the day that it was said, so have the model extract that date.

# %% [markdown] minutes=1
# ## Key points
#
# - In a profile, a new value replaces the old one. A collection keeps both, so you have to
#   reconcile each new statement: compare it with the saved memories, and decide what changes.
# - A search finds the memories that are like a new statement. Its scores cannot tell you whether
#   the statement is a repeat, a change or a new fact.
# - A model chooses to add, update, delete or ignore, and your code checks that choice. If an
#   `update` or `ignore` names no real memory, save the statement, so that it is not lost.
# - An update moves the old memory to the history, with the dates when it was true. If it was
#   pinned, the new memory is pinned too. A delete removes only the current version, and leaves the
#   history as it is.
# - When not all memories fit in the prompt, prefer those that the user said most recently. Pin the
#   ones that must come first however old they are, such as an allergy.
#
# In the library's docs: [the memory overview](https://docs.langchain.com/oss/python/concepts/memory),
# which compares profiles and collections.

# %% [raw] role="questions"
# - ask: >-
#     A new statement scores 0.95 against a stored memory. What do you know?
#   options:
#     - text: It is a repeat, and can be dropped
#       why: A sentence and its denial share nearly every word. Dropping one keeps the stale fact.
#     - text: It replaces the stored memory
#       why: Two near-identical sentences can both be true, such as one about each of two children.
#     - text: Only that the model should see the two together
#       right: true
#       why: The score says that they are about the same thing, and not whether they agree.
# - ask: The model answers `update`, with a key that is not in the store. What should your code do?
#   options:
#     - text: Save the statement as a new memory
#       right: true
#       why: At worst there is a contradiction to tidy later. Nothing is lost.
#     - text: Update the nearest memory instead
#       why: That is the threshold rule again, and the nearest memory to coffee is tea.
#     - text: Do nothing
#       why: Then the newest thing that the user said is the one thing that you do not know.
# - ask: Ana says "Forget that I was ever married." Where does that memory go?
#   options:
#     - text: To the history, with today as `valid_to`
#       why: That suits a fact that stopped being true. She asked you not to keep this one.
#     - text: Nowhere. It is deleted
#       right: true
#       why: Earlier versions in the history should go too. Lesson 12 finds the other copies.
#     - text: It stays, and decays
#       why: Decay only lowers its rank. It is still stored, and can still be found.

# %% [markdown] role="instructor"
# ### Misconceptions
#
# - "We only need the right threshold." Let people edit `THRESHOLDS` for two minutes, and then show
#   the table of pairs. Lisbon and Oslo score lower than tea and coffee. So any threshold that lets
#   Oslo replace Lisbon also lets one drink replace the other.
# - "The script proves that reconciling works." The scripted decisions prove only that the code
#   carries them out correctly. How good the decisions are depends on the model, and has to be
#   measured with that model.
# - "Structured output is validated, so it is right." The schema checks that `key` is a string. It
#   does not know which keys exist.
# - "A repeat means that there is nothing to do." A repeat moves a memory's `last_confirmed`
#   forward. It can also make another memory out of date, as the move back to Lisbon does.
# - "Decay deletes old memories." In this lesson it only changes their order. They all stay in the
#   store.
#
# ### What to cut
#
# Cut the exercise "What was true on that day?" first, and then the section on decay with its
# exercise on the budget. Keep the sections on thresholds and on wrong decisions.
#
# ### Discussion
#
# **Why not save everything with its date, and let the model sort it out when it answers?** Writes
# are then cheap and nothing is lost. But it works only if the search returns the newer statement
# along with the older, and the lesson's first search shows how different their scores can be.
#
# **Who sets `pinned`?** Either the user does, or a rule in your code pins a few categories, such as
# health and accessibility needs. If the model may pin anything, pinned memories fill the budget,
# and a pin no longer protects the important ones.
