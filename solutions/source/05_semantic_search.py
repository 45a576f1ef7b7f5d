# ---
# jupyter:
#   course:
#     title: Semantic search
#     summary: Find a memory by what it means, when nobody knows its key.
#     objectives:
#       - explain what an embedding is, and judge whether one is any good
#       - give a store an index, and spot the three ways in which that silently fails
#       - build tools that save free text and search it by meaning
#     prerequisites: ["02", "04"]
# ---

# %% [markdown] minutes=2
# ## A key has to be guessed exactly
#
# In lesson 04 the model saved a fact under a key, and had to come up with the same key in another
# thread. Here a fact is saved under `colour`, and looked up under `color`. Is it found?

# %%
from IPython.display import display
from langchain.embeddings import Embeddings
from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore

from course_utils import check, show_hits, show_table

keyed = InMemoryStore()
keyed.put(("users", "ana", "facts"), "colour", {"value": "green"})

print(keyed.get(("users", "ana", "facts"), "color"))

# %% [markdown]
# No: the key has to match exactly. Lesson 04's fix was to read every fact, which works until there
# are too many to send to the model. Better spelling of keys is not enough, because "Do I have any
# pets?" shares no word with "My dog is called Biscuit". To connect those two we need to compare
# meanings, which is called **semantic search**.

# %% [markdown] minutes=4
# ## An embedding turns a text into a direction
#
# An **embedding model** turns a text into a list of numbers, its **vector**, so that texts with
# similar meanings point in similar directions. The **cosine** of the angle between two vectors
# measures that: 1 for the same direction, and about 0 for unrelated texts.
#
# The course comes with a small real embedding model, WordLlama, which we call the **bundled**
# model. In LangChain, every embedding model has two methods: `embed_query` returns the vector of
# one text, and `embed_documents` returns a vector for each text in a list. The picture draws each
# text as an arrow, at its true angle from the first text. (You can skip the drawing code.) Which
# will lie closest to "I have a dog"?

# %%
import numpy as np
from matplotlib.figure import Figure

from course_utils import BundledEmbeddings, show_figure


def cosine(a: list[float], b: list[float]) -> float:
    return float(np.dot(a, b) / (np.linalg.norm(a) * np.linalg.norm(b)))


bundled = BundledEmbeddings()
texts = ["I have a dog", "I own a puppy", "We adopted a kitten", "The rent is due"]
vectors = bundled.embed_documents(texts)
print(f"Each vector has {len(vectors[0])} numbers.")
scores = {text: cosine(vectors[0], vector) for text, vector in zip(texts, vectors, strict=True)}

figure = Figure(figsize=(6, 3), facecolor="white", layout="constrained")
axes = figure.subplots()
for text, score in scores.items():
    tip = (score, np.sqrt(max(0, 1 - score**2)))
    axes.annotate("", tip, (0, 0), arrowprops={"arrowstyle": "->"})
    axes.text(*tip, f" {text}: {score:.2f}", ha="left" if score > 0.1 else "right", va="bottom")
axes.set(xlim=(-0.8, 1.7), ylim=(-0.05, 1.15), aspect="equal")
axes.axis("off")
in_words = "; ".join(f"{text}: {score:.2f}" for text, score in scores.items())
show_figure(figure, alt=f"Four arrows, each with its cosine to the first. {in_words}")

# %% [markdown]
# The puppy is closest, although "dog" and "puppy" are spelt quite differently. The rent is at about
# a right angle, which means that it is unrelated. A search is just this: embed the question, and
# sort the memories by their cosine with it.

# %% [markdown] minutes=6
# ## Any function can return vectors, but few mean anything
#
# To judge an embedding model, ask it questions whose answers you know. Here are twenty memories,
# and ten questions with the key of the memory that answers each.

# %%
MEMORIES = {
    "colour": "My favourite colour is green",
    "spicy": "I love spicy food",
    "meeting": "I have a meeting tonight",
    "dog": "My dog is called Biscuit",
    "job": "I work as a nurse",
    "nuts": "I am allergic to peanuts",
    "city": "I live in Oslo",
    "sister": "My sister Maya is a pilot",
    "piano": "I play the piano",
    "jogging": "I go jogging every morning",
    "coffee": "I drink espresso with no sugar",
    "car": "I drive an old Volvo",
    "spanish": "I am learning Spanish",
    "seat": "I prefer an aisle seat on flights",
    "novels": "I enjoy reading crime novels",
    "birthday": "My birthday is on 3 May",
    "tomatoes": "I grow tomatoes on the balcony",
    "laptop": "My laptop runs Linux",
    "film": "My favourite film is Alien",
    "rent": "The rent is due on the first of the month",
}

# %%
QUESTIONS = {
    "When is my birthday?": "birthday",
    "What color do I like?": "colour",
    "Which allergies do I have?": "nuts",
    "Do I have any pets?": "dog",
    "Which musical instrument do I know?": "piano",
    "What exercise do I do?": "jogging",
    "Which vehicle do I own?": "car",
    "How do I take my coffee?": "coffee",
    "What kind of books do I read?": "novels",
    "What should I have for dinner?": "spicy",
}

# %% [markdown]
# We compare three ways to make vectors. The first takes its numbers from an MD5 hash of the text, a
# trick that tutorials use to avoid needing an API key. The second, the **stub** (`StubEmbeddings`),
# is a stand-in that counts groups of three neighbouring letters, so it sees only spelling. The
# third is the bundled model. How often will each put the right memory in its top three?

# %%
import hashlib

from course_utils import StubEmbeddings


class HashEmbeddings(Embeddings):
    def embed_query(self, text: str) -> list[float]:
        return [byte - 127.5 for byte in hashlib.md5(text.encode()).digest()]

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [self.embed_query(text) for text in texts]


def place(embeddings: Embeddings, question: str) -> int:
    """Where the right memory comes when all twenty are sorted by cosine. 1 is best."""
    wanted = embeddings.embed_query(question)
    vectors = dict(zip(MEMORIES, embeddings.embed_documents(list(MEMORIES.values())), strict=True))
    ranking = sorted(MEMORIES, key=lambda key: cosine(wanted, vectors[key]), reverse=True)
    return ranking.index(QUESTIONS[question]) + 1


embedders = {"MD5 hash": HashEmbeddings(), "stub": StubEmbeddings(), "bundled": bundled}
rows = [
    {"question": question} | {name: place(each, question) for name, each in embedders.items()}
    for question in QUESTIONS
]
hits = {name: f"{sum(row[name] <= 3 for row in rows)} of 10" for name in embedders}
show_table([*rows, {"question": "In the top three"} | hits], "The place of the right memory")

# %% [markdown]
# Each number is the position of the right memory among the twenty, so 1 is best. The hash is no
# better than chance, which would get one or two of the ten. It is harmful because it raises no
# error, and its scores can look high. The stub succeeds where the question and the memory share
# spelling. Only the bundled model connects "pets" with "dog".
#
# These are easy questions, and it still makes one mistake: for dinner, the right memory came
# second. The search lab below shows the best matches for that question. What came first? In a
# running notebook you can also type questions of your own. The lab's slider sets a lowest score,
# the threshold, and memories below it are marked as dropped. We return to thresholds later.

# %%
from course_utils import search_lab

search_lab(list(MEMORIES.values()), embedders, query="What should I have for dinner?")

# %% [markdown]
# The bundled model prefers "I have a meeting tonight" to "I love spicy food". It averages the
# vectors of single words, and to it "dinner" is as close to "meeting" as to "food". It cannot
# reason that choosing a dinner depends on the food that you like. Larger models make fewer
# mistakes, but all of them measure how related a text is, and not whether it answers the question.
# So fetch a few results and let the chat model choose.

# %% [markdown] minutes=3
# ## A store needs an index before `query=` means anything
#
# A store can do the embedding and sorting for you: `search` takes a `query`. Try it on a store like
# those we have used so far.

# %%
ana = ("users", "ana", "memories")

plain = InMemoryStore()
for key, text in MEMORIES.items():
    plain.put(ana, key, {"text": text})

show_hits(plain.search(ana, query="Do I have any pets?", limit=3))

# %% [markdown]
# Those are simply the first three items, with no scores. The query was ignored, without a warning.
# The store needs an **index**, which you describe with three settings: `embed` is the embedding
# model, `dims` is the length of its vectors, and `fields` lists the fields of each value to embed.
# `InMemoryStore` ignores `dims`, but a Postgres database refuses vectors of any other length.
#
# ```mermaid
# flowchart LR
#     put["put: the text field"] --> e1["embed"] --> vectors[("A vector<br>for each item")]
#     query["search: the query"] --> e2["embed"] --> rank["sort by cosine"]
#     vectors --> rank --> hits["items with<br>a score"]
# ```

# %%
store = InMemoryStore(index={"embed": bundled, "dims": 256, "fields": ["text"]})
for key, text in MEMORIES.items():
    kind = "diet" if key in ("spicy", "nuts", "coffee") else "other"
    store.put(ana, key, {"text": text, "kind": kind})

show_hits(store.search(ana, query="Do I have any pets?", limit=3))

# %% [markdown]
# Now the dog comes first. Each result has a `.score`, which is its cosine with the query. The
# prefix and the filter from lesson 02 still apply, and only the items that match them are ranked.
# So a filter can fix the dinner question:

# %%
show_hits(
    store.search(ana, query="What should I have for dinner?", filter={"kind": "diet"}, limit=2)
)

# %% [markdown] minutes=3
# ## `fields` decides what is embedded
#
# Each of these two notes records the chat in which it came up. We ask about pets on three stores:
# one with no `fields`, one that names a field that the notes do not have, and one that is right.

# %%
notes = {
    "car": {"text": "I drive an old Volvo", "source": "chat about pets"},
    "dog": {"text": "My dog is called Biscuit", "source": "vehicle insurance chat"},
}

for fields in ({}, {"fields": ["content"]}, {"fields": ["text"]}):
    trial = InMemoryStore(index={"embed": bundled, "dims": 256} | fields)
    for key, note in notes.items():
        trial.put(ana, key, note)
    display(show_hits(trial.search(ana, query="Do I have any pets?"), str(fields or "No fields")))

# %% [markdown]
# With no `fields`, the whole value is embedded as JSON, including `source`. So the car comes first,
# because its source is "chat about pets". With a field that does not exist, nothing is embedded and
# there are no scores. You have now seen three mistakes that raise no error: no index, no `fields`,
# and a wrong field name. So test a new index with a question whose answer you know.

# %% [markdown] exercise="index-the-field" minutes=5 bug=true
# ### An index copied from another project
#
# This store is for recipes such as `{"dish": "Lentil soup with cumin", "added_by": "ana"}`, to be
# searched by the dish alone. Two entries of the index are wrong. Fix them, so that the index is
# right for any embedding model, whatever the length of its vectors.


# %% role="starter"
def make_recipe_store(embeddings: Embeddings) -> InMemoryStore:
    return InMemoryStore(index={"embed": embeddings, "dims": 1536, "fields": ["text"]})


# %% role="answer"
def make_recipe_store(embeddings: Embeddings) -> InMemoryStore:
    dims = len(embeddings.embed_query("any text"))
    return InMemoryStore(index={"embed": embeddings, "dims": dims, "fields": ["dish"]})


# %% role="check"
check("index-the-field", make_recipe_store)

# %% [markdown] role="commentary"
# A wrong `dims` would have gone unnoticed until the move to a database. Embedding models have no
# standard attribute for it, but measuring one vector cannot be wrong.

# %% [markdown] minutes=4
# ## A search always returns something
#
# Ana has never mentioned Peru, or a song. What comes back?

# %%
best = {
    question: store.search(ana, query=question, limit=1)[0]
    for question in (
        "Which allergies do I have?",
        "What is my favourite song?",
        "Which vehicle do I own?",
        "What is the capital of Peru?",
    )
}
show_table(
    {"question": q, "best": hit.value["text"], "score": hit.score} for q, hit in best.items()
)

# %% [markdown]
# The nearest memory comes back, even when it is not related. A **threshold** is the lowest score
# that you accept. Here a threshold of 0.2 would drop the wrong answer about Peru. But it would also
# drop the dog, which scored 0.19 for the question about pets. And the wrong answer about the song
# scores higher than the right one about the vehicle. No threshold gets them all right. Scores also
# differ between embedding models, so choose a threshold on your own questions.
#
# Some items should not be searched by meaning at all. `index=False` saves one without a vector,
# which also keeps its text from being sent to an embedding service.

# %%
store.put(("users", "ben", "memories"), "cat", {"text": "My cat is called Miso"})
store.put(("users", "ben", "memories"), "locker", {"text": "My locker is number 41"}, index=False)

show_hits(store.search(("users", "ben", "memories"), query="Which locker is mine?"))

# %% [markdown]
# The locker was not ranked. `InMemoryStore` still returns such items last, with a score of `None`,
# if there are fewer ranked items than `limit`. So `index=False` does not hide anything.

# %% [markdown] exercise="score-threshold" minutes=6
# ### Only what is relevant
#
# Search `("users", <user id>, "memories")` for the query. Return the texts of the best matches, best
# first: at most three, and only those that score `threshold` or more. Leave out items with no score.


# %% role="starter"
def relevant(store: BaseStore, user_id: str, query: str, threshold: float) -> list[str]:
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
def relevant(store: BaseStore, user_id: str, query: str, threshold: float) -> list[str]:
    hits = store.search(("users", user_id, "memories"), query=query, limit=3)
    return [hit.value["text"] for hit in hits if hit.score is not None and hit.score >= threshold]


# %% role="check"
check("score-threshold", relevant)

# %% [markdown] role="commentary"
# An empty list is a useful result: it lets the assistant say that it does not know, instead of
# building an answer on a memory that is not related.

# %% [markdown] minutes=2
# ## The assistant no longer needs to guess keys
#
# With an index, the model can save a plain sentence and search with a plain question. Items still
# need keys, but now your code chooses them.

# %% [markdown] exercise="search-by-meaning" minutes=8
# ### `save_memory` and `search_memories`
#
# Write both tools, keeping items such as `{"text": ...}` in `("users", <user id>, "memories")`. The
# agent's store has an index on `"text"`.
#
# - `save_memory(text)` never replaces a different memory, and saving the very same text twice
#   leaves one item. Choose the item's key so that both are true.
# - `search_memories(query)` returns the texts of the caller's three best matches, best first, as
#   one string with a line for each. It uses no threshold. If the caller has no memories, it says so.

# %% role="starter"
from dataclasses import dataclass

from langchain.tools import ToolRuntime, tool


@dataclass
class Context:
    user_id: str


@tool
def save_memory(text: str, runtime: ToolRuntime[Context]) -> str:
    """Save one fact about the user, as a short sentence that makes sense alone."""
    raise NotImplementedError("replace this line with your code")


@tool
def search_memories(query: str, runtime: ToolRuntime[Context]) -> str:
    """Find the answer to any question that the user asks: what, where, who, when or how."""
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
from dataclasses import dataclass

from langchain.tools import ToolRuntime, tool


@dataclass
class Context:
    user_id: str


@tool
def save_memory(text: str, runtime: ToolRuntime[Context]) -> str:
    """Save one fact about the user, as a short sentence that makes sense alone."""
    key = hashlib.sha256(text.encode()).hexdigest()[:16]
    runtime.store.put(("users", runtime.context.user_id, "memories"), key, {"text": text})
    return "Saved."


@tool
def search_memories(query: str, runtime: ToolRuntime[Context]) -> str:
    """Find the answer to any question that the user asks: what, where, who, when or how."""
    hits = runtime.store.search(
        ("users", runtime.context.user_id, "memories"), query=query, limit=3
    )
    return "\n".join(hit.value["text"] for hit in hits) or "Nothing is saved."


# %% role="check"
check("search-by-meaning", save_memory, search_memories)

# %% [markdown] role="commentary"
# A hash is useless as an embedding, but good as a key: equal texts get equal keys. The text itself
# also works as a key. Neither notices that "I moved to Bergen" makes "I live in Oslo" false, which
# is the subject of lesson 09.

# %% [markdown]
# The chat below uses your two tools. In a running notebook, tell it a few facts in your own words,
# press **New thread** and ask. If Ana says that she lives in Oslo and later in Bergen, both
# memories stay. Unlike the key `city`, these keys cannot tell that a fact has changed. Lesson 09
# fixes that.
#
# The course's `index_config()` returns an index dictionary like the one above, with the right
# `dims` for the embedding model. We use it from now on.

# %%
from langchain.agents import create_agent
from langgraph.checkpoint.memory import InMemorySaver

from course_utils import get_chat_model, index_config, playground
from course_utils.exercises.waiting import waits_for

assistant = create_agent(
    get_chat_model(),
    tools=[save_memory, search_memories],
    system_prompt=(
        "Save what the user tells you about themselves. Search before you answer a question about "
        "them. A result may be irrelevant: if none answers the question, say that you do not know."
    ),
    context_schema=Context,
    checkpointer=InMemorySaver(),
    store=InMemoryStore(index=index_config()),
)
waits_for("search-by-meaning", save_memory, search_memories)
playground(
    assistant,
    context=Context,
    opening=[
        ("ana", 1, "I play the piano and I drive an old Volvo."),
        ("ana", 2, "Which vehicle do I own?"),
    ],
)

# %% [markdown] minutes=1
# ## Real models change the index, and may skip the search
#
# To use OpenAI's embedding model in your own project, put your API key in `OPENAI_API_KEY` and
# write:
#
# ```python
# from langchain_openai import OpenAIEmbeddings
#
# embeddings = OpenAIEmbeddings(model="text-embedding-3-small")
# store = InMemoryStore(index={"embed": embeddings, "dims": 1536, "fields": ["text"]})
# ```
#
# In this course, `COURSE_EMBEDDINGS=openai:text-embedding-3-small` in `.env` makes `index_config()`
# use it. Every `put` and every query is then a paid call. Vectors from different models cannot be
# compared, so changing the model means embedding every memory again. The bundled model knows only
# English, and `COURSE_EMBEDDINGS=multilingual` selects [one that knows more](../docs/embeddings.md).
#
# A good search does not make a chat model use it. Granite 350M, a tiny real model, [saved 23 of 30
# facts](../docs/model-results.md) with these tools and recalled 14. It saved some questions as
# memories, and some search results too. In lessons 07 and 14, your code decides when to save and
# when to search.

# %% [markdown] minutes=3
# ## Key points
#
# - An embedding model turns a text into a vector. Texts with similar meanings get vectors with
#   similar directions, and the cosine measures how similar they are.
# - Test an embedding model on questions whose answers you know. A useless model raises no error, so
#   only a test reveals it.
# - `search(query=...)` works only if the store has an index, and `fields` should name the field
#   that holds the text. If the results have no scores, the store did not search by meaning.
# - A search returns the nearest memories even when none is relevant. A threshold removes some wrong
#   results, but it can remove right ones too.
#
# In the library's docs: [long-term memory](https://docs.langchain.com/oss/python/langchain/long-term-memory)
# and [adding memory to a graph](https://docs.langchain.com/oss/python/langgraph/add-memory).

# %% [raw] role="questions"
# - ask: A search returns the same items for every query, each with a score of `None`. Why?
#   options:
#     - text: The embedding model is too weak
#       why: Even a hash gives scores. `None` means that no vectors were compared.
#     - text: There is no index, or `fields` matches nothing
#       right: true
#       why: Either way nothing was embedded, and the store falls back to listing items.
#     - text: The threshold is too high
#       why: A store has no threshold. That is your own code, applied to the scores.
# - ask: The best match scores 0.40. Is it the answer?
#   options:
#     - text: Yes, that is a high score
#       why: The favourite colour scored 0.40 for a question about a song.
#     - text: No, that is less than a half
#       why: The Volvo was the right answer at 0.26. A score is not a probability.
#     - text: The score alone cannot say
#       right: true
#       why: It measures how related two texts are, on a scale that depends on the model.
# - ask: You need the user's time zone on every turn. How should you fetch it?
#   options:
#     - text: With `get` and a fixed key
#       right: true
#       why: When you know the key, `get` is exact and needs no embedding.
#     - text: With `search` and the query "time zone"
#       why: That costs an embedding, and returns something else when no time zone is saved.

# %% [markdown] role="instructor"
# ### Misconceptions
#
# - "A score says how likely the answer is to be right." It does not. The wrong answer about the
#   song scores 0.40, and the right answer about the vehicle scores 0.26.
# - "It returned results, so the index works." A store with no index, no `fields` or a wrong field
#   name still returns results. Teach people to look at the scores, and to test with a question
#   whose answer they know.
# - "The chat model makes the embeddings." They are two separate models. Here the embedding model is
#   real and the chat model is the stand-in.
# - "Texts with a high score agree with each other." In the search lab, type "I hate spicy food".
#   The best match is "I love spicy food".
#
# ### What to cut
#
# If time is short, skip the exercise "Only what is relevant". Next, skip the picture of the arrows.
# Keep the comparison of the three ways to make vectors, and leave two minutes for the search lab.
#
# ### Discussion
#
# **When are keys better than search?** Keys are better when a fact has one current value that must
# be replaced or fetched exactly. Many assistants use both: a profile by key, and notes by search.
#
# **Is "I am allergic to peanuts" found for "suggest a dessert"?** Often it is not, although it is
# the most important memory for that request. Facts that must never be missed belong in the prompt
# on every turn.
