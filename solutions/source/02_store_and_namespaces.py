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
# This lesson has no model and no agent. Most memory bugs are mistakes in using the store, and they
# are easier to see without a model. We save Ana's profile with `put`, and read it back with `get`.
# What will be printed?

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
# `load_language` returns `"en"`, no matter what was saved. Other code already reads what
# `save_language` writes, so leave the data where it is. Fix `load_language`: it should return the
# saved language code, such as `"nb"`, and `"en"` for a user who has not chosen a language.
# (`BaseStore` is the type of every store.)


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
# There were two bugs, and the default `"en"` hid both: the labels were in another order, and
# `.value` is the whole dictionary. Swapping the labels is enough for the first. Building the
# namespace in one function means that the two sides cannot disagree again.

# %% [markdown] minutes=4 essential=true
# ## `search` returns everything under a prefix
#
# You design the namespaces. A good layout puts the owner of the data first and the category last.
# Here the owners are three users, and an organisation whose policies they share.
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
# `get` needs the whole namespace. `search` takes a **prefix**, which is the first labels of a
# namespace. It returns the items at or below that point in the tree, and each result is called a
# **hit**. Will `("users", "ana")` match Anatole too?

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
# No: a prefix matches whole labels, and capital letters count as different. Because the owner comes
# first, this one prefix means "everything about Ana". The shorter prefix `("users",)` returns every
# user's items. The store has no idea who is asking, so only the namespace that your code builds
# keeps users apart. (Scores come in lesson 05, with searching by meaning.)

# %% [markdown] minutes=2
# ## `filter` looks inside the values
#
# A **filter** is a dictionary of conditions on the fields of a value. It keeps the items that meet
# all of them. A plain value means "equal to". To compare, use `$gt` (>), `$gte` (>=), `$lt` (<),
# `$lte` (<=) or `$ne` (!=). Which of Ana's three trips is left?

# %%
long_work_trips = {"purpose": "work", "nights": {"$gt": 3}}
show_hits(store.search(("users", "ana", "trips"), filter=long_work_trips))

# %% [markdown]
# Riga is left: Rome was too short and Lima was a holiday. A filter cannot say "or", and cannot test
# keys. On `InMemoryStore`, every comparison except `$ne` raises an error if an item under the
# prefix lacks the field. So keep items that have the same fields in a namespace of their own, as we
# did with the trips.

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
# forget at a user's eleventh fact. To get more, read one **page** of results at a time: `limit`
# sets the size of the page, and `offset` says how many items to skip.

# %% [markdown] exercise="page-through" minutes=6
# ### Fetch them all
#
# Make `all_items` return every item under a prefix, however many there are. To keep each request
# small, ask for no more than 100 at a time.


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
# change afterwards: deleting between two pages moves the remaining items, and you skip some.

# %% [markdown] minutes=3
# ## A label is a string with no dots
#
# In Python it is the comma that makes a tuple, so `("orgs")` is just the string `"orgs"`. Does the
# store raise an error?

# %%
scratch = InMemoryStore()
scratch.put(("orgs"), "acme", {"plan": "free"})  # the comma is missing

print("With the comma, search finds:", scratch.search(("orgs",)))
show_store(scratch)

# %% [markdown]
# No. It used each letter as a label. Write `("orgs",)`.
#
# Two other mistakes do raise an error, and real user ids often cause them: a label that is a
# number, and a label with a dot. The course's `expect_error` shows an error's message and lets the
# notebook carry on.

# %%
for user_id in (1042, "ana.berg@example.com"):
    with expect_error():
        scratch.put(("users", user_id), "profile", {"name": "Ana"})

# %% [markdown]
# Databases join the labels with dots, so a label cannot contain a dot. A key can contain dots.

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
# the same memories. A hash from `hashlib`, also called a digest, avoids that.
# `str(user_id).encode().hex()` does too, and can be reversed. Best of all is an internal id that
# never changes, because e-mail addresses do.

# %% [markdown] minutes=3
# ## `list_namespaces` shows the tree
#
# You never create a namespace: it appears when an item is put there. `list_namespaces` finds
# namespaces by their first labels (`prefix`), their last labels (`suffix`) or both. In these, `"*"`
# matches any one label. `max_depth=2` keeps only the first two labels of each namespace, and lists
# each result once. Try to predict each line.

# %%
print("Owners:       ", store.list_namespaces(max_depth=2))
print("Ana's:        ", store.list_namespaces(prefix=("users", "ana")))
print("End in facts: ", store.list_namespaces(suffix=("facts",)))
print("Owned by acme:", store.list_namespaces(prefix=("*", "acme")))

# %% [markdown]
# `"*"` works only here, not in `search`. One surprise: `InMemoryStore` also lists a namespace that
# has been emptied, or that was only ever passed to `get`.
#
# The explorer below is built on `list_namespaces` and `search`. In a running notebook, you can pick
# a namespace, read Ben's diary page by page, and try a filter.

# %%
explore_store(store)

# %% [markdown] exercise="users-with-category" minutes=5
# ### Who has any trips?
#
# The layout is `("users", <user id>, <category>)`. Make `users_with` return the sorted ids of the
# users who have a namespace for the given category. Organisations do not count. There may be up to
# 1,000 users, so look at the defaults in `help(store.list_namespaces)` first.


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
# `list_namespaces` also has a default limit, of 100, and gives no warning when it stops there.
# Whenever a store returns a list, check whether a limit cut it short.

# %% [markdown] minutes=1
# ## Databases agree on the methods, not on the details
#
# These methods are the same on SQLite and Postgres. The order of results is not. Within a
# namespace, `InMemoryStore` returns the oldest item first and Postgres returns the most recently
# updated first. SQLite uses the same order as Postgres, but its clock counts whole seconds, so
# items written within one second come back oldest first. When order matters, save a number or a
# time in the value and sort by that. Comparisons in filters differ as well. Lesson 08 tests the
# differences.

# %% [markdown] minutes=3
# ## Key points
#
# - An item is a dictionary saved under a namespace and a key. If either is wrong, `get` returns
#   `None` and raises no error.
# - Put the owner first in a namespace, so that one prefix finds all of a user's items. Build the
#   namespace in one function, so that reading and writing always use the same one.
# - `search` returns the items whose namespace starts with the labels that you give. It stops at 10
#   items unless you pass a `limit`.
# - A label is a non-empty string with no dots. A namespace with one label needs a comma, as in
#   `("orgs",)`.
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
# - "A prefix is a string prefix." A prefix matches whole labels. Show that the search for
#   `("users", "ana")` does not return Anatole's item.
# - "A namespace is a permission." The store does not check who is asking. Run
#   `store.search(("users",))` to show that it returns several users' items.
# - People return the item, or its whole `.value`, when they need one field of the value. This is
#   the second bug in the first exercise.
# - In "A label for any user id", people replace the dot with another character, and then two ids
#   get the same label. Let the check show them those two ids before you suggest a hash from
#   `hashlib`.
#
# ### What to cut
#
# If time is short, skip `list_namespaces` and its exercise. Next, skip filters. Keep the section
# that shows `search` stopping at 10 items.
#
# ### Discussion
#
# **Should "work or holiday" be a label or a field?** Make it a field if it can change, or if you
# sometimes want both kinds of trip. Make it a label if you always read one kind alone. Moving an
# item to another namespace takes a `put` and a `delete`.
#
# **Where does a fact shared by a team go?** Save it once, under the team, as in
# `("orgs", org_id, ...)`. If each user has a copy, the copies soon differ. In lesson 03, one tool
# reads both the user's settings and the organisation's.
