# ---
# jupyter:
#   course:
#     title: The store and its namespaces
#     summary: Save, find and organise memories by hand, before any model is involved.
#     objectives:
#       - use `put`, `get`, `delete` and `search`, with filters and paging
#       - lay out namespaces for users, organisations and categories
#       - recognise the mistakes that a store does not report
#     prerequisites: ["01"]
# ---

# %% [markdown] minutes=4 essential=true
# ## An item is found by its namespace and its key
#
# This lesson has no model and no agent. Most memory bugs are store bugs, and they are easier to
# see alone. We save Ana's profile and read it straight back. What will be printed?

# %%
from langgraph.store.base import BaseStore, Item
from langgraph.store.memory import InMemoryStore

from course_utils import check, expect_error, explore_store, show_hits, show_store

first_store = InMemoryStore()

first_store.put(("users", "ana"), "profile", {"name": "Ana", "city": "Oslo"})
print(first_store.get(("user", "ana"), "profile"))

# %% [markdown]
# `None`, and no error. We wrote to `"users"` and read from `"user"`, and a store cannot tell a typo
# from a fact that was never saved. In an agent this looks like a model that forgets.
#
# Each **item** in a store has three parts:
#
# - a **namespace**, a tuple of strings that works like the path of a folder. Each string is a **label**.
# - a **key**, which works like a file's name in that folder.
# - a **value**, which is a dictionary of things that JSON can hold.
#
# With the right namespace, `get` returns the item, and your data is in its `.value`.

# %%
item = first_store.get(("users", "ana"), "profile")

print("namespace:", item.namespace)
print("key:      ", item.key)
print("value:    ", item.value)
print("It also has:", [name for name in item.dict() if name.endswith("_at")])

# %% [markdown]
# `delete` takes the same two arguments as `get`. Afterwards the item is `None`, like one that never
# existed, so code that reads a store always needs a branch for `None`.

# %%
first_store.put(("users", "ana"), "draft", {"text": "Dear Ben,"})
print("Before:", first_store.get(("users", "ana"), "draft").value)

first_store.delete(("users", "ana"), "draft")
print("After: ", first_store.get(("users", "ana"), "draft"))

# %% [markdown] exercise="namespace-mismatch" minutes=5 bug=true
# ### Saved, and never found
#
# `load_language` says `"en"` whatever was saved. Other code already reads what `save_language`
# writes, so leave the data where it is. Fix the reading side: it should return the saved code, such
# as `"nb"`, and `"en"` for a user who has not chosen. (`BaseStore` is the type of every store.)


# %% role="starter"
def save_language(store: BaseStore, user_id: str, code: str) -> None:
    store.put(("users", user_id, "settings"), "language", {"code": code})


def load_language(store: BaseStore, user_id: str) -> str:
    item = store.get(("users", "settings", user_id), "language")
    return item.value if item else "en"


# %% role="answer"
def settings_of(user_id: str) -> tuple[str, ...]:
    return ("users", user_id, "settings")


def save_language(store: BaseStore, user_id: str, code: str) -> None:
    store.put(settings_of(user_id), "language", {"code": code})


def load_language(store: BaseStore, user_id: str) -> str:
    item = store.get(settings_of(user_id), "language")
    return item.value["code"] if item else "en"


# %% role="check"
check("namespace-mismatch", save_language, load_language)

# %% [markdown] role="commentary"
# There were two bugs, and the default hid both: the labels were in another order, and `.value` is
# the whole dictionary. Swapping the labels is enough for the first. Building the namespace in one
# function means that the two sides cannot disagree again.

# %% [markdown] minutes=4 essential=true
# ## `search` returns everything under a prefix
#
# You design the namespaces. A layout that lasts puts the owner first and the category last: here,
# three users and an organisation whose policies they share.
#
# ```mermaid
# flowchart TB
#     users --> ana
#     users --> anatole
#     users --> ben
#     orgs --> acme
#     ana --> f1["facts"]
#     ana --> t1["trips"]
#     anatole --> f2["facts"]
#     ben --> diary
#     acme --> policies
# ```
#
# `get` needs the whole namespace. `search` takes a **prefix**, the first labels of one, and returns
# the items at or below that point in the tree. Will `("users", "ana")` match Anatole too?

# %%
store = InMemoryStore()
store.put(("users", "ana", "facts"), "city", {"value": "Oslo"})
store.put(("users", "ana", "trips"), "rome", {"purpose": "work", "nights": 2})
store.put(("users", "ana", "trips"), "lima", {"purpose": "holiday", "nights": 14})
store.put(("users", "ana", "trips"), "riga", {"purpose": "work", "nights": 6})
store.put(("users", "anatole", "facts"), "city", {"value": "Lyon"})
store.put(("orgs", "acme", "policies"), "flights", {"value": "economy only"})
for day in range(1, 26):
    store.put(("users", "ben", "diary"), f"day-{day}", {"steps": 400 * day})

show_hits(store.search(("users", "ana")))

# %% [markdown]
# No: a prefix matches whole labels, with their case. It is also why the owner goes first, since one
# prefix then means "everything about Ana". The shorter prefix `("users",)` returns every user's
# items. The store has no idea who is asking, so the namespace that your code builds is the only
# wall between them. (Scores come in lesson 05, with searching by meaning.)

# %% [markdown] minutes=2
# ## `filter` looks inside the values
#
# A filter keeps the items whose value has the given fields. All of its conditions must hold, and
# `$gt`, `$gte`, `$lt`, `$lte` and `$ne` compare. Which of Ana's three trips is left?

# %%
long_work_trips = {"purpose": "work", "nights": {"$gt": 3}}
show_hits(store.search(("users", "ana", "trips"), filter=long_work_trips))

# %% [markdown]
# Rome was too short and Lima was a holiday. There is no "or" and no filter on keys. And on
# `InMemoryStore`, all the comparisons but `$ne` raise an error if an item under the prefix lacks the
# field. So give items of one shape a label of their own, as the trips have.

# %% [markdown] minutes=2
# ## `search` stops at 10
#
# Ben's diary has 25 items. How many does a search for all of them return?

# %%
diary = ("users", "ben", "diary")

print("With no limit given:", len(store.search(diary)))
print("The third page of 10:", [item.key for item in store.search(diary, limit=10, offset=20)])

# %% [markdown]
# Ten, with no sign that more exist. An assistant built on that works in every demo, and starts to
# forget at a user's eleventh fact. `limit` sets the size of a page, and `offset` says how many
# items to skip.

# %% [markdown] exercise="page-through" minutes=6
# ### Fetch them all
#
# Make `all_items` return every item under a prefix, however many there are. To spare the database,
# ask for no more than 100 at a time.


# %% role="starter"
def all_items(store: BaseStore, prefix: tuple[str, ...]) -> list[Item]:
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
def all_items(store: BaseStore, prefix: tuple[str, ...]) -> list[Item]:
    items = []
    while page := store.search(prefix, limit=100, offset=len(items)):
        items.extend(page)
    return items


# %% role="check"
check("page-through", all_items)

# %% [markdown] role="commentary"
# The number of items so far is the next offset, and an empty page is the end. Collect first and
# change afterwards: deleting while you page moves the remaining items, and you skip some.

# %% [markdown] minutes=3
# ## A label is a string with no dots
#
# In Python it is the comma that makes a tuple, so `("orgs")` is just the string `"orgs"`. Does the
# store object?

# %%
scratch = InMemoryStore()
scratch.put(("orgs"), "acme", {"plan": "free"})  # the comma is missing

print("With the comma, search finds:", scratch.search(("orgs",)))
show_store(scratch)

# %% [markdown]
# It took each letter for a label. Write `("orgs",)`.
#
# Two other mistakes do raise an error, but only once you meet real user ids. The course's
# `expect_error` shows an error's message and lets the notebook carry on.

# %%
for user_id in (1042, "ana.berg@example.com"):
    with expect_error():
        scratch.put(("users", user_id), "profile", {"name": "Ana"})

# %% [markdown]
# Databases join the labels with dots, so a label cannot contain one. Keys can.

# %% [markdown] exercise="safe-label" minutes=6
# ### A label for any user id
#
# Make `label_for` turn a user id, either a number or a non-empty string, into a valid label. The
# same id always gives the same label, even after a restart. Two different ids never share one,
# or one person would read another's memories. (`7` and `"7"` count as the same id.)


# %% role="starter"
def label_for(user_id: str | int) -> str:
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
import hashlib


def label_for(user_id: str | int) -> str:
    return hashlib.sha256(str(user_id).encode()).hexdigest()


# %% role="check"
check("safe-label", label_for)

# %% [markdown] role="commentary"
# `replace(".", "_")` is the tempting answer, and it gives `a.b@example.com` and `a_b@example.com`
# the same memories. A digest avoids that. `str(user_id).encode().hex()` does too, and can be
# reversed. Best of all is an internal id that never changes, because e-mail addresses do.

# %% [markdown] minutes=3
# ## `list_namespaces` shows the tree
#
# You never create a namespace: it appears when an item is put there. `list_namespaces` finds
# them by `prefix`, by `suffix` or both, with `"*"` for any one label. `max_depth` cuts them short
# and drops the repeats. Try to predict each line.

# %%
print("Owners:       ", store.list_namespaces(max_depth=2))
print("Ana's:        ", store.list_namespaces(prefix=("users", "ana")))
print("End in facts: ", store.list_namespaces(suffix=("facts",)))
print("Owned by acme:", store.list_namespaces(prefix=("*", "acme")))

# %% [markdown]
# The wildcard works only here, not in `search`. One quirk: `InMemoryStore` also lists a namespace
# that has been emptied, or that was only ever passed to `get`.
#
# The explorer below is built on `list_namespaces` and `search`. Pick a namespace, page through
# Ben's diary, and try a filter.

# %%
explore_store(store)

# %% [markdown] exercise="users-with-category" minutes=5
# ### Who has any trips?
#
# With the layout `("users", <user id>, <category>)`, return the sorted ids of the users who have
# a namespace for a category. Organisations do not count. There may be up to 1,000 users, so look at the
# defaults in `help(store.list_namespaces)` first.


# %% role="starter"
def users_with(store: BaseStore, category: str) -> list[str]:
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
def users_with(store: BaseStore, category: str) -> list[str]:
    namespaces = store.list_namespaces(prefix=("users", "*", category), limit=1000)
    return sorted({namespace[1] for namespace in namespaces})


# %% role="check"
check("users-with-category", users_with)

# %% [markdown] role="commentary"
# `list_namespaces` has a silent limit too, of 100. Whenever a store returns a list, ask where it
# stopped.

# %% [markdown] minutes=1
# ## Databases agree on the methods, not on the details
#
# These methods are the same on SQLite and Postgres. The order of results is not. Within a namespace,
# `InMemoryStore` returns the oldest item first and Postgres the most recently updated. SQLite aims
# for the same as Postgres, but its clock counts whole seconds, and items written within one second
# come back oldest first. When order matters, save a number or a time in the value and sort by that.
# Comparisons in filters differ as well. Lesson 08 tests the differences.

# %% [markdown] minutes=3
# ## Key points
#
# - An item is a dictionary under a namespace and a key. A wrong address gives `None`, not an error.
# - Put the owner first in a namespace, and build it in one place.
# - `search` matches whole labels from the left, and returns 10 items unless told otherwise.
# - A label is a non-empty string with no dots, and a one-label tuple needs its comma.
#
# In the library's docs: [long-term memory](https://docs.langchain.com/oss/python/langchain/long-term-memory)
# and [persistence](https://docs.langchain.com/oss/python/langgraph/persistence).

# %% [raw] role="questions"
# - ask: An item is in `("users", "ana", "facts")` under the key `"city"`. Which call finds it?
#   options:
#     - text: '`get(("users", "ana"), "city")`'
#       why: '`get` needs the whole namespace. Only `search` takes a prefix.'
#     - text: '`search(("users", "ana"))`'
#       right: true
#       why: Those are the first two labels of its namespace.
#     - text: '`search(("ana", "facts"))`'
#       why: A prefix has to start at the first label.
# - ask: Why is `("users", user_id, "facts")` a better layout than `("facts", user_id)`?
#   options:
#     - text: One prefix covers everything about a user
#       right: true
#       why: Showing, exporting or deleting a user's data then needs no list of categories.
#     - text: The store keeps other users out of it
#       why: The store checks nothing. Either layout is as private as the code that builds it.
#     - text: Longer namespaces are faster to search
#       why: The reason is what a prefix can select, not speed.
# - ask: An assistant knows a user's first few facts and none of the later ones. What do you check first?
#   options:
#     - text: The namespace that it writes to
#       why: A mismatch would lose every fact, not only the later ones.
#     - text: The `limit` of its `search`
#       right: true
#       why: The default is 10, and nothing tells you that there were more.

# %% [markdown] role="instructor"
# ### Misconceptions
#
# - "A prefix is a string prefix." It is whole labels. The Anatole cell settles it.
# - "A namespace is a permission." Run `store.search(("users",))` in front of the class.
# - Using the item where its `.value` is meant. The first exercise has this as its second bug.
# - In `safe-label`, nearly any replacement for the dot collides with some other id. Let people meet
#   the check's counter-example before you suggest a digest.
#
# ### What to cut
#
# `list_namespaces` and its exercise, then filters. Keep the limit of 10.
#
# ### Discussion
#
# **Should "work or holiday" be a label or a field?** A field, if it can change or you sometimes want
# both. A label, if you always read one kind alone. Moving an item to another namespace takes a `put`
# and a `delete`.
#
# **Where does a fact shared by a team go?** Under the team, as in `("orgs", org_id, ...)`, once.
# Copies under each user drift apart. Lesson 03 reads both levels.
