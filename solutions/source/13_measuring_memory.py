# ---
# jupyter:
#   course:
#     title: Measuring memory
#     summary: Put numbers on what a memory finds, misses and gets wrong, and use them to improve it.
#     objectives:
#       - measure how often a search finds the answer, returns an outdated one or rightly returns nothing
#       - build a search from keywords, vectors and neighbouring turns, one measured step at a time
#       - choose settings on one conversation, score them on another, and test that the score stays up
#     prerequisites: ["05", "09"]
# ---

# %% [markdown] minutes=3
# ## One good answer proves very little
#
# So far we have judged a memory by asking it something and reading the reply. Here is a year of
# conversation between Noor and her assistant, with every turn saved for semantic search as in
# lesson 05. In this lesson a **turn** is a single message, from either speaker. A turn's key is its
# position, because people say the same thing twice.
#
# All three questions below were answered during that year. How many does the best hit get right?

# %%
from collections.abc import Callable

import numpy as np
from langgraph.store.memory import InMemoryStore

from course_utils import bar_chart, check, get_embeddings, index_config, show_table
from course_utils.evaluation.conversation import Conversation, Question
from course_utils.evaluation.shipped import load_conversation

noor = load_conversation("tune")
memories = ("users", "noor", "memories")

store = InMemoryStore(index=index_config())
for n, text in enumerate(noor.turns):
    store.put(memories, str(n), {"text": text})

show_table(
    {"question": query, "best hit": hit.value["text"]}
    for query in [
        "Which antibiotic is Noor allergic to?",
        "Which city does Noor live in?",
        "How long are Noor's shifts?",
    ]
    for hit in store.search(memories, query=query, limit=1)
)

# %% [markdown]
# Only the first is right. Noor left Bristol in June, and the last hit says nothing about the length
# of her shifts at work. If we had asked only the first question, we would have trusted this search.
# We need many questions, and a way to score the results without reading each one.

# %% [markdown] minutes=3
# ## Labelled questions let you score a search
#
# A question's **evidence** is the turns that answer it. A **labelled** question comes with a list
# of those turns. Scoring a search is then only counting, and needs no chat model.
#
# ```mermaid
# flowchart LR
#     question["Question"] --> search["Search<br>the turns"] --> top["Best k turns"] --> recall["Recall@k"]
#     question -- "label" --> evidence["Evidence turns"] --> recall
# ```
#
# The course includes two conversations with labelled questions. They are fiction, model-written and
# model-labelled: good for learning the method, and no proof of how your own users talk. Here is one
# question of each kind.

# %%
kinds = list(dict.fromkeys(question.kind for question in noor.questions))
examples = [next(q for q in noor.questions if q.kind == kind) for kind in kinds]

show_table(
    [
        {
            "kind": example.kind,
            "question": example.text,
            "evidence": " ".join(noor.turns[n] for n in sorted(example.evidence)),
        }
        for example in examples
    ],
    title=f"{len(noor.turns)} turns in {len(set(noor.dates))} sessions, "
    f"{len(noor.questions)} questions",
)

# %% [markdown]
# A `direct` question shares words with its evidence, and a `paraphrase` shares only the name
# "Noor". A `changed` fact had another answer earlier in the year. For `neighbours`, the evidence is
# a reply whose subject was named in the turn before. An `unanswerable` question has no evidence,
# because Noor never said the answer.
#
# **Recall@k** is the share of a question's evidence that is among the best `k` results. If one of
# two evidence turns is among the best five, recall@5 is 0.5. Low recall means poor answers, because
# a model cannot use a turn that it was never shown.

# %% [markdown] exercise="recall-at-k" minutes=4 bug=true
# ### A recall that flatters
#
# `ranking` lists the positions of turns, best first and without repeats. `evidence` is a set of at
# least one position. The function below gives nearly every search a perfect score. Find its two
# mistakes, and make it return recall@k, from 0 to 1.


# %% role="starter"
def recall_at_k(ranking: list[int], evidence: set[int], k: int) -> float:
    found = evidence & set(ranking)
    return 1.0 if found else 0.0


# %% role="answer"
def recall_at_k(ranking: list[int], evidence: set[int], k: int) -> float:
    found = evidence & set(ranking[:k])
    return len(found) / len(evidence)


# %% role="check"
check("recall-at-k", recall_at_k)

# %% [markdown] role="commentary"
# A full ranking holds every turn, so without the cut nothing is ever missed. And "found at least
# one" is another measure, the hit rate. It would give full marks for naming one of the two
# countries that Noor has visited.

# %% [markdown] minutes=4
# ## Keywords and vectors miss different questions
#
# To try ideas quickly we leave the store and work on arrays. Every method will return a table of
# scores, with a row for each question and a column for each turn.
#
# The first is **BM25**, the classic keyword search. It counts the words that a turn shares with
# the question, and rare words count most. We drop **stop words** such as "the", and cut the rest to
# their **stems** so that "shifts" matches "shift". The second is the cosine from lesson 05.

# %%
import bm25s
import Stemmer

embeddings = get_embeddings()


def content_words(texts: list[str]) -> list[list[str]]:
    return bm25s.tokenize(texts, stopwords="en_plus", return_ids=False, show_progress=False)


def keyword_scores(turns: list[str], queries: list[str]) -> np.ndarray:
    stem = Stemmer.Stemmer("english").stemWords
    index = bm25s.BM25()
    index.index([stem(words) for words in content_words(turns)], show_progress=False)
    asked = [index.get_tokens_ids(stem(words)) for words in content_words(queries)]
    return np.array([index.get_scores_from_ids(ids) for ids in asked])


def unit_vectors(texts: list[str]) -> np.ndarray:
    vectors = np.array(embeddings.embed_documents(texts))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def vector_scores(turns: list[str], queries: list[str]) -> np.ndarray:
    return unit_vectors(queries) @ unit_vectors(turns).T


# %% [markdown]
# A **hybrid** search adds the two. Their scales differ, so we first **standardise** each row: a
# score becomes its distance above the row's mean, in standard deviations.
#
# `mean_recall` is recall@k, as in the exercise, averaged over the questions that have evidence.
# Which method do you expect to win on paraphrases?

# %%
from course_utils.evaluation.recall import mean_recall


def standardise(scores: np.ndarray) -> np.ndarray:
    spread = np.maximum(scores.std(axis=1, keepdims=True), 0.05)  # a flat row stays flat
    return (scores - scores.mean(axis=1, keepdims=True)) / spread


def best(scores: np.ndarray, k: int = 5) -> list[list[int]]:
    return np.argsort(-scores, axis=1, kind="stable")[:, :k].tolist()


def recall_by_kind(scores: np.ndarray) -> dict[str, str]:
    row = {}
    for kind in dict.fromkeys([*(q.kind for q in noor.answerable), "all"]):
        chosen = [n for n, q in enumerate(noor.questions) if kind in (q.kind, "all")]
        row[kind] = f"{mean_recall(best(scores[chosen]), [noor.questions[n] for n in chosen]):.0%}"
    return row


def show_recall(methods: dict[str, np.ndarray]) -> object:
    rows = [{"method": name} | recall_by_kind(scores) for name, scores in methods.items()]
    return show_table(rows, title="Recall@5 on Noor's conversation")


queries = [question.text for question in noor.questions]
keywords = keyword_scores(noor.turns, queries)
vectors = vector_scores(noor.turns, queries)
hybrid = standardise(keywords) + standardise(vectors)
show_recall({"keywords": keywords, "vectors": vectors, "hybrid": hybrid})

# %% [markdown]
# Keywords find no paraphrase at all, and vectors find half. Keywords do better on the changed
# facts. The hybrid keeps most of each one's strength, yet overall it barely beats vectors alone.
# The columns show where to work next: all three fail on `neighbours`.

# %% [markdown] minutes=2
# ## A reply needs the turns around it
#
# "Twelve and a half hours" does not mention shifts. The assistant's question just before it does.
# So let each turn be searched as a **passage**: itself and `reach` turns on either side. A hit
# still returns only the turn in the middle. A **signal** is one score that goes into the sum.
# Keyword search over passages now replaces keyword search over single turns, and we multiply this
# signal by 2. Which columns might get worse?


# %%
def passages(turns: list[str], reach: int) -> list[str]:
    return [" ".join(turns[max(0, n - reach) : n + reach + 1]) for n in range(len(turns))]


in_passages = keyword_scores(passages(noor.turns, reach=2), queries)
with_neighbours = 2 * standardise(in_passages) + standardise(vectors)
show_recall({"hybrid": hybrid, "+ neighbours": with_neighbours})

# %% [markdown]
# Recall on `neighbours` rises from 8% to 88%, but it drops for every other kind. One matching turn
# also raises the scores of its four neighbours, and together they can fill all five places. The
# `all` column hides both the gain and the loss.

# %% [markdown] minutes=3
# ## Two more signals pick the turn out of its passage
#
# So far we have two signals, passages and vectors. A turn's vector mixes all of its words together,
# so the third signal compares **word by word**: each word of the question scores its cosine with
# the closest word of the turn, and rare words count most. The fourth is the **speaker**. A question
# that names Noor is probably answered by something that Noor said, so her turns get 3 more points.


# %%
def word_scores(turns: list[str], queries: list[str]) -> np.ndarray:
    said, asked = content_words(turns), content_words(queries)
    vocabulary = sorted({word for words in said + asked for word in words})
    place = {word: n for n, word in enumerate(vocabulary)}
    word_vectors = unit_vectors(vocabulary)
    cosines = word_vectors @ word_vectors.T
    # A row for each turn: how close its closest word is to each word of the vocabulary.
    closest = np.array([cosines[[place[w] for w in words]].max(0, initial=0) for words in said])
    matches = closest * np.log1p(len(turns) / (1 + (closest**2).sum(axis=0)))  # times rarity
    return np.array([matches[:, [place[w] for w in words]].sum(axis=1) for words in asked])


def speaker_scores(turns: list[str], queries: list[str]) -> np.ndarray:
    speakers = [turn.partition(": ")[0].lower() for turn in turns]
    return np.array([[name in words for name in speakers] for words in content_words(queries)])


by_word = standardise(word_scores(noor.turns, queries))
by_speaker = 3 * speaker_scores(noor.turns, queries)
recipe = with_neighbours + by_word + by_speaker
show_recall(
    {"+ neighbours": with_neighbours, "+ words": with_neighbours + by_word, "+ speaker": recipe}
)

# %% [markdown]
# `direct` and `changed` recover most of their loss. Paraphrases do not, and vectors alone did
# better on them. They need a better embedding model. From here on, we call the sum of these four
# signals the **recipe**.
#
# The speaker's gain comes from how these questions are worded: nearly all name Noor. A real user
# says "I", and then this signal adds nothing.

# %% [markdown] minutes=3
# ## Choose on one conversation, report on another
#
# Why a reach of 2? Trying values and keeping the best is called **tuning**. The reach and the
# weights were tuned on a larger public set, which appears at the end of the lesson. Do Noor's
# questions agree?

# %%
other_signals = standardise(vectors) + by_word + by_speaker
show_recall(
    {
        f"reach {reach}": other_signals
        + 2 * standardise(keyword_scores(passages(noor.turns, reach), queries))
        for reach in range(5)
    }
)

# %% [markdown]
# A reach of 0 is much worse than any other, but 1, 2 and 3 have the same total. One question moves
# the total by about two percentage points, so a gap of that size means nothing.
#
# We have now judged every step by Noor's questions. A step that did well on them was partly lucky,
# so her score is now probably too high. The figure to report comes from a conversation that played
# no part in any choice. Will the order of the methods hold for Tomas, a baker?


# %%
def all_methods(turns: list[str], queries: list[str]) -> dict[str, np.ndarray]:
    keywords = standardise(keyword_scores(turns, queries))
    vectors = standardise(vector_scores(turns, queries))
    neighbours = 2 * standardise(keyword_scores(passages(turns, reach=2), queries)) + vectors
    words = standardise(word_scores(turns, queries))
    return {
        "keywords": keywords,
        "vectors": vectors,
        "hybrid": keywords + vectors,
        "+ neighbours": neighbours,
        "+ words": neighbours + words,
        "+ speaker": neighbours + words + 3 * speaker_scores(turns, queries),
    }


def compare(conversations: list[Conversation], k: int) -> dict[str, float]:
    found, questions = {}, []
    for talk in conversations:
        questions += talk.questions
        for name, scores in all_methods(talk.turns, [q.text for q in talk.questions]).items():
            found.setdefault(name, []).extend(best(scores, k))
    return {name: 100 * mean_recall(turns, questions) for name, turns in found.items()}


tomas = load_conversation("report")
results = {"Noor (tuning)": compare([noor], k=5), "Tomas (reporting)": compare([tomas], k=5)}
bar_chart(results, title="Recall@5 as the recipe grows", unit="% of the evidence found")

# %% [markdown]
# Tomas is harder for every method, and the full recipe finds 59% of his evidence against 74% of
# Noor's. Her figure would have promised too much. The recipe is still far ahead of vectors alone,
# which find 39%. The small gains disappear: here the hybrid is behind vectors alone, and the
# speaker adds nothing.

# %% [markdown] exercise="tune-then-report" minutes=4 bug=true
# ### An honest figure
#
# `measure(setting, conversation)` returns a recall. `tune` and `report` are two conversations. The
# function below uses `report` both to pick the best setting and to score it. Make it choose on
# `tune` alone, and return that setting with its recall on `report`. Measure no other setting on
# `report`.


# %% role="starter"
def tune_then_report(settings: list, measure: Callable, tune: object, report: object) -> tuple:
    recalls = {setting: measure(setting, report) for setting in settings}
    chosen = max(recalls, key=recalls.get)
    return chosen, recalls[chosen]


# %% role="answer"
def tune_then_report(settings: list, measure: Callable, tune: object, report: object) -> tuple:
    recalls = {setting: measure(setting, tune) for setting in settings}
    chosen = max(recalls, key=recalls.get)
    return chosen, measure(chosen, report)


# %% role="check"
check("tune-then-report", tune_then_report)

# %% [markdown] role="commentary"
# The best of many noisy scores is partly the luckiest. On a second conversation a real gain
# remains, but the luck does not. If you go back and change the recipe after seeing it, that
# conversation has become tuning data too.

# %% [markdown] minutes=2
# ## Good recall can still give a stale answer
#
# For each changed fact, the labels also mark the **stale** turn, whose answer is no longer true.
# Recall takes no notice of it. How often does the recipe put it above the current one?

# %%
changed = [(q, found) for q, found in zip(noor.questions, best(recipe), strict=True) if q.stale]


def place_of(wanted: frozenset[int], found: list[int]) -> int | str:
    return next((place for place, n in enumerate(found, 1) if n in wanted), "not found")


show_table(
    [
        {"question": q.text, "stale": place_of(q.stale, top), "current": place_of(q.evidence, top)}
        for q, top in changed
    ],
    title="Place among the best 5",
)

# %% [markdown]
# The stale turn is higher every time. None of our signals uses dates, and Noor tends to state a
# fact in full once and mention the change only briefly. Where both turns are found, dates in the
# prompt let a model choose. Where only the stale one is found, the model has no way to know. Lesson
# 09 has the fix: when you save the new fact, move the old one out of the memories that you search.

# %% [markdown] minutes=2
# ## More results raise recall, and cost more tokens
#
# We could skip the search and send the whole history with every question. What would that cost?
# Models charge by the **token**, a piece of text of about four characters.

# %%
from langchain_core.messages.utils import count_tokens_approximately

rows = []
for k in (1, 5, 10, 20, len(noor.turns)):
    found = best(recipe, k)
    prompts = ["\n".join(f"{noor.dates[n]} {noor.turns[n]}" for n in sorted(top)) for top in found]
    tokens = round(count_tokens_approximately(prompts) / len(prompts))
    rows.append({"k": k, "recall": f"{mean_recall(found, noor.questions):.0%}", "tokens": tokens})
show_table(rows, title="Recall and approximate prompt size; the last row is the whole history")

# %% [markdown]
# Five turns bring about three quarters of the evidence for about 3% of the tokens. After that, each
# extra point of recall costs more tokens than the one before. The whole history misses nothing.
# While it is this short, sending it all is a reasonable choice, but it grows with every session and
# the best five do not.

# %% [markdown] minutes=2
# ## A threshold trades wrong answers for refusals
#
# Noor never gave her blood type, yet a search for it returns five turns. **Abstaining** means
# returning nothing instead. Standardised scores cannot tell us when, because some turn is always
# above the mean. So try a threshold on the best raw cosine. Is there one that refuses all the
# unanswerable questions and no others?

# %%
closest = list(zip(noor.questions, vectors.max(axis=1).tolist(), strict=True))
answerable = [score for question, score in closest if question.evidence]
unanswerable = [score for question, score in closest if not question.evidence]


def refusals(scores: list[float], threshold: float) -> str:
    return f"{sum(score < threshold for score in scores)} of {len(scores)}"


show_table(
    {
        "threshold": threshold,
        "unanswerable refused": refusals(unanswerable, threshold),
        "answerable refused": refusals(answerable, threshold),
    }
    for threshold in (0.3, 0.35, 0.4, 0.45, 0.5, 0.6)
)

# %% [markdown]
# No. "Who teaches Noor's pottery class?" is close to the turn about that class, which names no
# teacher. Always report both counts. A memory that refuses every question looks perfect if you
# count only the unanswerable ones.

# %% [markdown] exercise="pick-threshold" minutes=6
# ### Pick the threshold with the fewest mistakes
#
# You get the best score of each answerable question, and of each unanswerable one. A question is
# refused when its score is below the threshold. Refusing an answerable question is one mistake, and
# so is not refusing an unanswerable one. Try each score in the two lists as the threshold, and
# return one that makes the fewest mistakes.


# %% role="starter"
def pick_threshold(answerable: list[float], unanswerable: list[float]) -> float:
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
def pick_threshold(answerable: list[float], unanswerable: list[float]) -> float:
    def mistakes(threshold: float) -> int:
        refused = sum(score < threshold for score in answerable)
        let_through = sum(score >= threshold for score in unanswerable)
        return refused + let_through

    return min([*answerable, *unanswerable], key=mistakes)


# %% role="check"
check("pick-threshold", pick_threshold)

# %% [markdown] role="commentary"
# A threshold is a setting like any other. We chose it on Noor, so we judge it on Tomas.

# %% role="commentary"
threshold = pick_threshold(answerable, unanswerable)
no_answer = [question.text for question in tomas.questions if not question.evidence]
refused = vector_scores(tomas.turns, no_answer).max(axis=1) < threshold
print(f"A threshold of {threshold:.2f} refuses {refused.sum()} of {len(refused)} unanswerable.")

# %% [markdown] role="commentary"
# It does not carry over. Treat a threshold as a coarse filter, and also tell the model that it may
# say it does not know.

# %% [markdown] minutes=2
# ## A test catches a drop in recall
#
# The course includes the recipe as `rank_memories`, which also handles empty and unusual input.
# Here is a **regression test** for it, one that fails if a later change makes things worse. Copy it
# into your own project with your own search and questions, and set the floor, the lowest recall
# that passes, just under today's figure.

# %%
from course_utils.retrieval import rank_memories


def test_recall_stays_above_the_floor() -> None:
    talk = load_conversation("report")
    found = rank_memories(talk.turns, [question.text for question in talk.questions], k=5)
    recall = mean_recall(found, talk.questions)
    print(f"Recall@5 is {recall:.0%}.")
    assert recall >= 0.55


test_recall_stays_above_the_floor()
same = rank_memories(noor.turns, queries, k=5, embeddings=embeddings) == best(recipe)
print("Ranks Noor's turns as our recipe does:", same)

# %% [markdown] exercise="find-regressions" minutes=6
# ### Name the questions that got worse
#
# Mean recall can rise while an important question gets worse. `before` and `after` hold the turns
# found for each question by an old search and a new one, in the order of `questions`. Each is a
# list of positions for each question, already cut to the best `k`. Return the `.text` of every
# question whose own recall went down, in that order. A question's `.evidence` is a set, which is
# empty if it is unanswerable.


# %% role="starter"
def regressions(questions: list[Question], before: list[list], after: list[list]) -> list[str]:
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
def regressions(questions: list[Question], before: list[list], after: list[list]) -> list[str]:
    return [
        question.text
        for question, old, new in zip(questions, before, after, strict=True)
        if len(question.evidence & set(new)) < len(question.evidence & set(old))
    ]


# %% role="check"
check("find-regressions", regressions)

# %% [markdown] role="commentary"
# Both recalls have the same divisor, so comparing counts is enough, and nothing is divided by zero.
# Our recipe is far ahead of vectors on average. This is what it lost on the way:

# %% role="commentary"
regressions(noor.questions, before=best(vectors), after=best(recipe))

# %% [markdown] minutes=3 extra=true
# ## Search time follows the size of the namespace
#
# `InMemoryStore` compares the query with every vector under the prefix. We give more and more users
# a copy of Noor's turns, then time a search of one user and a search of them all. (The bundled
# embeddings are named here so that the cell never calls a paid service.)

# %%
from functools import partial
from timeit import repeat

from course_utils import BundledEmbeddings

crowd = InMemoryStore(index={"embed": BundledEmbeddings(), "dims": 256, "fields": ["text"]})
prefixes = {"one user": ("users", "1"), "all users": ("users",)}
timings = {name: {} for name in prefixes}

for user in range(1, 17):
    for n, text in enumerate(noor.turns):
        crowd.put(("users", str(user), "memories"), str(n), {"text": text})
    if user in (1, 4, 16):
        for name, prefix in prefixes.items():
            seconds = min(repeat(partial(crowd.search, prefix, query="cat"), number=1, repeat=3))
            timings[name][f"{user * len(noor.turns):,} items"] = 1000 * seconds

bar_chart(timings, title="One search as the store grows", unit="milliseconds")

# %% [markdown]
# Searching everyone takes longer as the store grows, while one user's search stays about level.
# A namespace per user is good for speed as well as for privacy.
#
# `rank_memories` keeps no index: each call embeds every text again. That suits an experiment. In an
# agent, keep the vectors and the BM25 index between questions.

# %% [markdown] minutes=5 extra=true
# ## The same comparison runs on a public benchmark
#
# LoCoMo (Maharana and others, ACL 2024) has ten long conversations with labelled questions. Its
# licence, CC BY-NC 4.0, rules out commercial use, so the course does not include it. Download
# `data/locomo10.json` from [snap-research/locomo](https://github.com/snap-research/locomo) and put
# its path below. With a paid embedding model, this embeds every turn.

# %%
from IPython.display import display

from course_utils.evaluation.locomo import load_locomo

LOCOMO_FILE = ""  # such as "~/Downloads/locomo10.json"

if LOCOMO_FILE:
    recalls = compare(load_locomo(LOCOMO_FILE), k=10)
    display(bar_chart({"LoCoMo": recalls}, title="Recall@10 on LoCoMo", unit="%"))
else:
    print("Set LOCOMO_FILE to run the comparison on your own copy.")

# %% [markdown]
# The recipe's signals and weights were chosen on the first three of those conversations, so only
# the other seven are a fair test. On their 1,149 questions, the recipe's recall@10 is 76.6%,
# against 59.8% for BM25 alone. The cell above scores all ten together.
# [The retrieval page](../docs/retrieval.md#recall-on-locomo) has more figures.

# %% [markdown] minutes=1
# ## A real model adds a second thing to measure
#
# The text above describes the bundled embeddings. Set `COURSE_EMBEDDINGS` as in lesson 05 and run
# the notebook again to see how another embedding model does. With a real chat model, also score its
# final answers, as a separate figure. If an answer is wrong although its evidence was found, the
# model failed and the search did not.
#
# The best questions come from your own users. Label each one that goes wrong, and add it to the
# test. [The retrieval page](../docs/retrieval.md#your-own-conversation) shows how to put a
# conversation of your own in place of Noor's.

# %% [markdown] minutes=2
# ## Key points
#
# - To measure a search, collect many questions and label the turns that answer each one. Recall@k
#   is the share of those turns among the best `k` results. Look at it for each kind of question, as
#   well as in total.
# - Keyword search, vector search and the turns around a message each find answers that the others
#   miss, so combine them.
# - Choose settings on one set of questions, and report the score on another. The score on the first
#   set is usually too high.
# - Recall does not show outdated answers, wrong refusals, the size of the prompt or the time that a
#   search takes. Measure each of those separately.
#
# You have measured what search finds. Lesson 14 measures what a real model does with it.
#
# In the library's docs: [evaluation concepts](https://docs.langchain.com/langsmith/evaluation-concepts).

# %% [raw] role="questions"
# - ask: A question has four evidence turns. The best five results hold one of them. What is recall@5?
#   options:
#     - text: 20%
#       why: That divides by the number of results, which is precision.
#     - text: 25%
#       right: true
#       why: One of the four evidence turns was found.
#     - text: 100%
#       why: That is the hit rate, which asks only whether anything was found.
# - ask: >-
#     You try 200 combinations of weights on 50 questions, and the best reaches 80%. What should you
#     expect on new questions?
#   options:
#     - text: About 80%
#       why: The winner of 200 tries was helped by luck, and the luck stays with those 50 questions.
#     - text: More than 80%, because the weights are now tuned
#       why: The 80% already includes all that tuning gained, and some that it only seemed to.
#     - text: Probably less, by an amount that only other questions can show
#       right: true
#       why: That is why some questions are kept out of every choice.
# - ask: Recall on changed facts is 100%. Can the assistant still give Noor's old address?
#   options:
#     - text: Yes, if the stale turn is found as well
#       right: true
#       why: Recall counts the evidence that was found, and ignores whatever came with it.
#     - text: No, the current turn is always in the prompt
#       why: So may the stale one be, and often in a higher place.
#     - text: Only if k is too small
#       why: A larger k makes it more likely that the stale turn is included.

# %% [markdown] role="instructor"
# ### Misconceptions
#
# - "Vectors replace keyword search." Before the first recall table, ask learners which method will
#   win. Then compare the columns: keywords do better on changed facts.
# - "A method that scores two points more is better." Two percentage points is about one question
#   here, so the gap can be luck.
# - "High recall means right answers." Show the table of stale turns, where the outdated answer is
#   above the current one every time.
# - "The drop from Noor to Tomas is all overfitting." Overfitting means that settings suit only the
#   questions that they were tuned on. But keywords were never tuned, and they drop too.
#   Conversations differ, which is another reason to report on more than one.
#
# ### What to cut
#
# If time is short, do not explain the code of `word_scores`: say what it does, and run it. Next,
# skip the section on tokens, and then the exercise on thresholds. If you want to use the LoCoMo
# benchmark, ask learners to download it before the class.
#
# ### Discussion
#
# **Which is worse, refusing a question that has an answer or answering one that has none?** It
# depends on the product. An invented allergy costs more than a forgotten film. In `pick_threshold`,
# multiply each kind of mistake by its cost.
#
# **What is wrong with questions that a model wrote?** They reflect its idea of how people talk, the
# mix of kinds decides which method wins, and the labels may miss a turn. They make a useful start.
# Replace them with real failures as those arrive.
