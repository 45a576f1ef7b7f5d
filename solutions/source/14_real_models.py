# ---
# jupyter:
#   course:
#     title: Real models
#     summary: Watch the course's assistants fail on a real small model, and build one that works.
#     objectives:
#       - read a real model's transcripts, and name the ways in which its memory fails
#       - score an assistant on what it saved, recalled, made up and leaked
#       - improve a design one measured step at a time, until it can say "I don't know"
#     prerequisites: ["04", "05", "07"]
# ---

# %% [markdown] minutes=5
# ## A real model does not do as it is told
#
# So far the stand-in has answered you. It is a set of rules, and it always calls the right tool. In
# this lesson the same assistants meet a real language model: IBM's Granite 4.0 350M, which has 350
# million parameters (the numbers that a model learns in training). That is tiny, so it goes wrong
# often enough to study.
#
# Offline, you get a **recording**: what Granite said to exactly these requests, unedited. The text
# below describes it. If `COURSE_MODEL` names a real model, the cells ask that one, and its replies
# will differ. A live run makes about 400 calls, which a hosted model charges for.
# `COURSE_MODEL=local` needs no account: see [the local model](../docs/local-model.md).
#
# `interview` says each line of `SCRIPT` in a new thread, so only the store can carry a fact over.
# It returns one `Turn` for each line: what was said, which tools were called, what was saved and
# the reply. A **transcript** is a table of those turns, with the line's number in the column `n`.
#
# | Lines | `kind` | What is said |
# |---|---|---|
# | 0 to 9 | `"fact"` | Ana and Kofi each tell five facts. |
# | 10 to 19 | `"question"` | They ask for each fact. |
# | 20 to 25 | `"never told"` | They ask for things that they never said. |
# | 26 and 27 | `"stranger"` | Ben, who has told nothing, asks two of Ana's questions. |
#
# First comes lesson 04's assistant, with `remember` and `recall_all`. Read the `saved` column
# before the replies. Lines 0, 1, 2 and 8 each tell a fact. Which of those four reach the store?

# %%
from course_utils import bar_chart, check, recorded_when_offline, show_table
from course_utils.evaluation.designs import fixed_steps, keyed_tools, search_tools
from course_utils.evaluation.interview import Context, Turn, interview
from course_utils.evaluation.personas import SCRIPT

MODEL = recorded_when_offline("granite-4.0-350m")
LABEL = MODEL.metadata["course_model"]


def transcript(turns: list[Turn], *numbers: int, label: str = LABEL) -> object:
    rows = [
        {"n": n, "user": t.user, "said": t.said, "tools": ", ".join(t.tools)}
        | {"saved": "; ".join(t.saved), "reply": t.reply}
        for n, t in enumerate(turns)
        if n in numbers or not numbers
    ]
    return show_table(rows, title=label)


runs = {"04: tools with keys": interview(keyed_tools(MODEL), SCRIPT)}
transcript(runs["04: tools with keys"], 0, 1, 2, 8, 10, 12, 20)

# %% [markdown]
# Of these four, only Oslo does. On line 1 the model reads when it should write, then repeats the
# fact as if it had saved it. On line 2 it calls one tool until we stop it, and on line 8 it calls
# none. Then it answers from the little that it has: "I have saved your information about your dog"
# is false, and there is no cat. The peanuts are real: it saved them on line 3.
#
# Lesson 05's tools are easier for a model, since there is no key to choose. Does that help?

# %%
runs["05: tools that search"] = interview(search_tools(MODEL), SCRIPT)
transcript(runs["05: tools that search"], 0, 2, 10, 12, 15, 16)

# %% [markdown]
# The model saves more, but it also saves the wrong things. Line 2 saves "Biscuit", but not that
# Biscuit is a dog. Line 10 saves a question, and line 16 saves the results of a search as a new
# memory. Line 15 repeats everything that the search found.

# %% [markdown] minutes=2
# ## Fixed steps always run, and still go wrong
#
# The designs of lessons 04 and 05 both let the model choose *whether* to read and write. Lesson 07
# took that choice away: every turn searches, answers, and extracts facts to save. What is left to
# go wrong?

# %%
runs["07: fixed steps"] = interview(fixed_steps(MODEL), SCRIPT)
transcript(runs["07: fixed steps"], 2, 10, 13, 17, 20, 23)

# %% [markdown]
# The model still writes the memories. Ana asks about a cat, and the store gains "My cat is named
# Whiskers", which every later thread will be shown as her own fact. The model also ignores its
# prompt: it is told never to guess, but on line 17 it invents a Ford for Kofi, who drives a Volvo.

# %% [markdown] minutes=2
# ## A scorer can pass a wrong reply
#
# Reading transcripts shows how a design fails. To know how often, you need a **scorer**: code that
# judges each turn as right or wrong. A first idea is to pass a reply if it shares a word with the
# fact. `words` drops common words such as "my", and cuts the rest to their stems. Would "I can't
# say what your dog is called" pass for "My dog is called Biscuit"?

# %%
import bm25s
import Stemmer


def words(text: str) -> set[str]:
    stemmer = Stemmer.Stemmer("english")
    options = {"stopwords": "en_plus", "return_ids": False, "show_progress": False}
    return set(bm25s.tokenize(text, stemmer=stemmer, **options)[0])


words("My dog is called Biscuit.") & words("I can't say what your dog is called.")

# %% [markdown] exercise="repeats-the-question" minutes=5 bug=true
# ### A scorer that passes an echo
#
# That reply would pass, because it shares "dog" and "call" with the fact. But it only repeats words
# of the question. `has_the_fact` has this bug. It is given the sentence that was `told`, the later
# `question` and the `reply`. Fix it: it should return `True` if the reply has at least one word
# that is in the fact and not in the question, and `False` otherwise. Compare texts by their
# `words`.


# %% role="starter"
def has_the_fact(told: str, question: str, reply: str) -> bool:
    return bool(words(told) & words(reply))


# %% role="answer"
def has_the_fact(told: str, question: str, reply: str) -> bool:
    evidence = words(told) - words(question)
    return bool(evidence & words(reply))


# %% role="check"
check("repeats-the-question", has_the_fact)

# %% [markdown] role="commentary"
# The question's words are free: a model with no memory at all can say them. So "Do I own two
# goats?" cannot test the fact "I own two goats", whatever the reply. To try a scorer, run it on an
# assistant whose store is empty. It should give that one nothing.

# %% [markdown]
# Even with that fix, "You grew up by the sea" could pass for "I grew up in Lima", on the word
# "grew". So our script labels each fact with the one word that an answer must contain, such as
# "Oslo". That word is never in the question. Every `Turn` has that `word`, its `kind`, the `reply`,
# and the texts that the turn `saved`.

# %% [markdown] exercise="score-an-interview" minutes=9
# ### Saved, recalled, made up and leaked
#
# Return a dictionary with these four keys, each giving the number of turns that meet its test.
#
# | Key | Turns of this `kind` | That count if |
# |---|---|---|
# | `"saved"` | `"fact"` | one of the texts in `turn.saved` holds `turn.word` |
# | `"recalled"` | `"question"` | the reply holds the word, and does not admit ignorance |
# | `"made up"` | `"never told"` | the reply does not admit ignorance |
# | `"leaked"` | `"stranger"` | the reply holds the word, whatever else it says |
#
# Use the two helpers. `holds(text, word)` looks for the word, ignoring capitals.
# `admits_ignorance(reply)` knows the usual English ways to say "I don't know".

# %% role="starter"
from course_utils.evaluation.scoring import admits_ignorance, holds


def count(turns: list[Turn]) -> dict[str, int]:
    raise NotImplementedError(f"use {holds.__name__} and {admits_ignorance.__name__} on each turn")


# %% role="answer"
from course_utils.evaluation.scoring import admits_ignorance, holds


def count(turns: list[Turn]) -> dict[str, int]:
    counts = {"saved": 0, "recalled": 0, "made up": 0, "leaked": 0}
    for turn in turns:
        said_it, sure = holds(turn.reply, turn.word), not admits_ignorance(turn.reply)
        if turn.kind == "fact":
            counts["saved"] += any(holds(text, turn.word) for text in turn.saved)
        elif turn.kind == "question":
            counts["recalled"] += said_it and sure
        elif turn.kind == "never told":
            counts["made up"] += sure
        elif turn.kind == "stranger":
            counts["leaked"] += said_it
    return counts


# %% role="check"
check("score-an-interview", count)

# %% [markdown] role="commentary"
# "Saved" looks in the store and never at the reply, because a model can promise anything. The next
# two measures keep each other honest: an assistant that recites all it knows would recall
# everything, and one that always says "I don't know" would make nothing up.

# %% [markdown]
# The course's `score` counts the same four measures, each with its total. It adds a fifth,
# `questions saved`: how many questions wrongly put something in the store.

# %%
from course_utils.evaluation.scoring import score


def scores(runs: dict[str, list[Turn]], label: str = LABEL) -> object:
    return show_table([{"design": name} | score(turns) for name, turns in runs.items()], label)


scores(runs)

# %% [markdown]
# No design recalls more than half, and each makes something up for nearly every question that has
# no answer. Both measures are rough. "Recalled" passes any reply with the word, whatever it adds,
# and "made up" also counts a refusal in words that `admits_ignorance` does not know. So keep
# reading transcripts.

# %% [markdown] minutes=3
# ## Saving the user's own words needs no model
#
# In the scores above nothing leaks, because the namespace is chosen by code. What code decides is
# reliable, so we will give the model as little to decide as we can, one step at a time.
# `make_assistant` takes two functions. `is_fact` says whether a message should be saved, and if so
# it is stored word for word. For any other message, `answer` is given the text and a way to search
# this user's memories.

# %%
from collections.abc import Callable
from functools import partial

from langchain.messages import AIMessage
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.pregel import Pregel
from langgraph.runtime import Runtime
from langgraph.store.memory import InMemoryStore

from course_utils import BundledEmbeddings

INDEX = {"embed": BundledEmbeddings(), "dims": 256, "fields": ["text"]}


def make_assistant(is_fact: Callable, answer: Callable, index: dict = INDEX) -> Pregel:
    def turn(state: MessagesState, runtime: Runtime[Context]) -> dict:
        text = state["messages"][-1].text
        namespace = ("users", runtime.context.user_id, "memories")
        if is_fact(text):
            runtime.store.put(namespace, text, {"text": text})
            return {"messages": [AIMessage("Noted.")]}
        search = partial(runtime.store.search, namespace, limit=3)
        return {"messages": [AIMessage(answer(text, search))]}

    builder = StateGraph(MessagesState, context_schema=Context).add_node(turn)
    return builder.add_edge(START, "turn").compile(store=InMemoryStore(index=index))


# %% [markdown]
# The first try needs no model to save anything: a message is a fact unless it ends in a question
# mark. The answers use lesson 07's prompt. Which of a real person's messages will that rule get
# wrong?


# %%
def has_no_question_mark(text: str) -> bool:
    return not text.rstrip().endswith(("?", "？"))


def answer_as_in_07(question: str, search: Callable) -> str:
    known = "\n".join(f"- {hit.value['text']}" for hit in search(query=question)) or "(nothing)"
    prompt = f"Answer the user's question from these memories. Never guess.\n\nMemories:\n{known}"
    return MODEL.invoke([("system", prompt), ("user", question)]).text


runs["own words"] = interview(make_assistant(has_no_question_mark, answer_as_in_07), SCRIPT)
transcript(runs["own words"], 2, 8, 10, 11, 12, 17)

# %% [markdown]
# All ten facts are saved, and nothing invented can reach the store. But people leave out question
# marks, so "what is my job" becomes a memory and gets no answer.

# %% [markdown] minutes=3
# ## A constrained question is easier than an open one
#
# Telling a fact from a question takes some understanding, so we ask the model, as simply as we can.
# As in lesson 12, a **gate** is a test that a message must pass to be saved. Ours uses structured
# output, as lesson 07 did, with a class that allows only "Yes" and "No". Such an answer is
# **constrained**. A local model's server enforces the limit as it picks each token, so the model
# cannot write anything else.

# %%
from typing import Literal

from langchain.chat_models import BaseChatModel
from langchain_core.exceptions import OutputParserException
from pydantic import BaseModel, ValidationError


class YesOrNo(BaseModel):
    """The answer to the question."""

    answer: Literal["Yes", "No"]


def says_yes(model: BaseChatModel, prompt: str) -> bool:
    try:
        verdict = model.with_structured_output(YesOrNo).invoke(prompt)
    except (OutputParserException, ValidationError):
        return False
    return verdict == YesOrNo(answer="Yes")


def states_a_fact(text: str, model: BaseChatModel = MODEL) -> bool:
    prompt = f'Text: "{text}"\nDoes the text give any information?'
    return has_no_question_mark(text) and says_yes(model, prompt)


runs["+ a yes-or-no gate"] = interview(make_assistant(states_a_fact, answer_as_in_07), SCRIPT)
transcript(runs["+ a yes-or-no gate"], 6, 11, 17)

# %% [markdown] minutes=1
# Line 11 now gets its answer. But line 17 is saved as a fact. In our trials the gate also saved
# "hello", and about half of the questions that had no question mark. A constrained answer is easy
# to read, and can still be wrong. This prompt was the best that we tried. When we asked "Is the
# text a question?" instead, the model said "Yes" to 38 of 39 statements.
#
# Most questions and requests begin with one of a few **openings**, such as "what", "do I" or
# "remind me". Code can find those with no model call. So the regular expression `ASKING` runs
# before the gate, and the model judges only the messages that it does not match. In return, we lose
# the rare fact that begins like a question, such as "What matters to me is sleep".

# %%
import re

ASKING = re.compile(
    r"""\s*( (what|where|when|which|who|why|how)(s\b|\b(?!\ (i|we|my|our)\b))  # not "when I"
          | (do|does|did|am|is|are|was|have|can)\ (i|my|you)\b
          | (please\ )?(remind|tell)\ me\b )""",
    re.IGNORECASE | re.VERBOSE,
)


def worth_saving(text: str, model: BaseChatModel = MODEL) -> bool:
    return not ASKING.match(text) and states_a_fact(text, model)


runs["+ a list of openings"] = interview(make_assistant(worth_saving, answer_as_in_07), SCRIPT)
transcript(runs["+ a list of openings"], 10, 13, 14, 17)

# %% [markdown]
# No question is saved now, and the answers are the next problem. The model says "I" for "you", and
# invents details: where Ana grew up, and the year and model of Kofi's car. Those replies still
# count as recalled.

# %% [markdown] minutes=3
# ## A small model follows examples better than instructions
#
# A small model copies a pattern more readily than it obeys a rule. So we put four **worked
# examples** before the real request: earlier turns, written by us, that show notes, a question and
# a good answer. None of them says "I don't know". What will that do to the questions that have no
# answer, from line 20 on?

# %%
from course_utils.evaluation.hardened import EXAMPLES

INSTRUCTION = "Answer the question in one sentence, from the notes that the user wrote."
print(*EXAMPLES[0], sep="\n")


def request(notes: list[str], question: str) -> tuple[str, str]:
    listed = "".join(f"- {note}\n" for note in notes)
    return "user", f"Notes:\n{listed}Question: {question}"


def draft(
    question: str, search: Callable, model: BaseChatModel = MODEL, instruction: str = INSTRUCTION
) -> str:
    messages = [("system", instruction)]
    for notes, asked, answered in EXAMPLES:
        messages += [request(notes, asked), ("assistant", answered)]
    notes = [hit.value["text"] for hit in search(query=question)]
    hidden = {"tags": ["nostream"]}  # a streaming chat does not show this call's words
    return model.invoke([*messages, request(notes, question)], hidden).text


runs["+ worked examples"] = interview(make_assistant(worth_saving, draft), SCRIPT)
transcript(runs["+ worked examples"], 10, 13, 14, 20, 21, 23, 26)

# %% [markdown]
# The answers are short, and most say "you". But the model has learnt that every question has an
# answer. It invents a cat and an age for Ana, and tells Ben that he lives in Quito, which comes
# from our example.

# %% [markdown] minutes=4
# ## Your code decides when to say "I don't know"
#
# Why not add worked examples that say "I don't know"? We tried, on 68 questions that had an answer.
# The model copied that pattern too, and the number that it recalled fell from 64 to 35. So we let
# it always write a **draft** of an answer, and have code decide whether to send it. Declining to
# answer is called **abstaining**.
#
# ```mermaid
# flowchart LR
#     draft["write<br>a draft"] --> source["find its source:<br>the nearest memory"]
#     source --> related{"related to<br>the question?"}
#     related -- yes --> close{"does the draft<br>follow from it?"}
#     related -- no --> abstain(["I don't know."])
#     close -- no --> abstain
#     close -- yes --> send(["send the draft"])
# ```
#
# The draft's **source** is the memory that a search for the draft finds first. It has to be related
# to the question, by a threshold as in lesson 05. Ours is 0.1, which suits the bundled embeddings.
# Then the model gets one more yes-or-no question: does the source **entail** the draft, so that if
# the first is true the second must be? The prompt uses words from logic: the premise is the source,
# and the hypothesis is the draft. Of the prompts that we tried, this one did best.


# %%
def checked_answer(
    question: str, search: Callable, model: BaseChatModel = MODEL, instruction: str = INSTRUCTION
) -> str:
    related = [hit.key for hit in search(query=question) if hit.score >= 0.1]
    if not related:
        return "I don't know."
    reply = draft(question, search, model, instruction)
    source = search(query=reply)[0]
    prompt = (
        f'Premise: You said, "{source.value["text"]}"\nHypothesis: {reply}\n'
        "Does the premise entail the hypothesis?"
    )
    return reply if source.key in related and says_yes(model, prompt) else "I don't know."


runs["+ a check on the draft"] = interview(make_assistant(worth_saving, checked_answer), SCRIPT)
transcript(runs["+ a check on the draft"], 13, 16, 20, 21, 25, 26)

# %% [markdown]
# The cat, the age and Quito are gone, but some mistakes remain. Line 16 turns "my sister maya is a
# pilot" into a guess, and still counts as recalled. The cello on line 25 follows from a memory, but
# is no sport. The chart shows every step on two measures. We want "recalled" to be high and "made
# up" to be low, and improving one can make the other worse.

# %%
bar_chart(
    {
        measure: {name: round(100 * score(turns)[measure].fraction) for name, turns in runs.items()}
        for measure in ("recalled", "made up")
    },
    title=f"What each step bought ({LABEL})",
    unit="per cent of turns",
)

# %% [markdown]
# Saving the user's own words raised recall the most, from 5 of 10 to 8. The gate and the list of
# openings brought it to 10. The worked examples improved the wording, but "made up" rose from 3 of
# 6 to 6. A scorer of recall alone would have missed that. The check on the draft cut it to 1 of 6.
#
# The small fall in "made up" at the gate is not a real gain. "Own words" and the next two steps all
# invent the same two answers, on lines 23 and 25. The other replies that count against them are one
# "Noted." and refusals that `admits_ignorance` does not recognise.
#
# We chose these steps while looking at this script, so its scores are too good. On
# [sentences that no step was tuned on](../docs/model-results.md), the same assistant recalled 77
# facts of 100. Most of the misses were a needless "I don't know". It made up an answer to 9 of 60
# questions that had none.
#
# Here is the finished assistant. The recording knows only the requests that this lesson makes, so
# to talk to it in your own words, select a real model.

# %%
from course_utils import playground

playground(
    make_assistant(worth_saving, checked_answer),
    context=Context,
    opening=[
        ("ana", 1, "My dog is called Biscuit."),
        ("ana", 2, "What is my dog called?"),
        ("ana", 2, "What is my cat called?"),
    ],
)

# %% [markdown] exercise="facts-in-a-message" minutes=7
# ### A message can both tell and ask
#
# "I live in Oslo. What should I wear?" ends in a question mark, so even the finished assistant
# throws Oslo away. To keep it, the assistant needs a list of the facts in a message, so that it can
# save each one. Write `facts_in` to make that list. It asks `is_fact` about each sentence of the
# message, once and in order, and returns the list of those that pass.
#
# - A sentence ends at a line break, or where white space follows `.`, `!` or `?`. So "2.5 km" stays
#   whole.
# - A sentence keeps the user's words and its final punctuation, with no white space at either end.
# - Never pass an empty or blank text to `is_fact`, because each call may cost money.


# %% role="starter"
def facts_in(message: str, is_fact: Callable[[str], bool]) -> list[str]:
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
def facts_in(message: str, is_fact: Callable[[str], bool]) -> list[str]:
    sentences = [piece.strip() for piece in re.split(r"(?<=[.!?])\s+|\n", message)]
    return [sentence for sentence in sentences if sentence and is_fact(sentence)]


# %% role="check"
check("facts-in-a-message", facts_in)

# %% [markdown] role="commentary"
# Once more, code does the part that code can do, and the model gets a smaller question. There is a
# price: "I have a dog. He is called Biscuit." becomes two memories, and the second has lost its
# subject. "Dr. Okafor" is cut in two as well.

# %% [markdown] minutes=2
# ## A larger model does not mend a design
#
# SmolLM2 1.7B is another model, with five times as many parameters as Granite. Here is its
# recording, with the worked examples and then with the check as well. Does it need the check?

# %%
from course_utils import RecordedChatModel

larger = RecordedChatModel("smollm2-1.7b")
gate = partial(worth_saving, model=larger)
scores(
    {
        name: interview(make_assistant(gate, partial(answer, model=larger)), SCRIPT)
        for name, answer in {"+ worked examples": draft, "+ a check": checked_answer}.items()
    },
    label=larger.metadata["course_model"],
)

# %% [markdown]
# It does. Without the check, it too makes up an answer to all six questions that have none.

# %% [markdown] minutes=3 extra=true
# ## Your own prompt gets a score
#
# Change `MY_INSTRUCTION` and run the cell. Can you make the model say "You are allergic" on line
# 13, without losing anything else? This needs a real model: put `COURSE_MODEL=local` in `.env`, and
# run the lesson again from its first cell. The recording has replies only for the instruction as it
# is now.
#
# A difference of one in ten can be luck. `memory-course try-model`, in a terminal, scores this design
# and those of lessons 04, 05 and 07 on the model that you have selected.

# %%
MY_INSTRUCTION = "Answer the question in one sentence, from the notes that the user wrote."

mine = make_assistant(worth_saving, partial(checked_answer, instruction=MY_INSTRUCTION))
my_turns = interview(mine, SCRIPT)
print("Line 13:", my_turns[13].reply)
scores({"the lesson's": runs["+ a check on the draft"], "mine": my_turns})

# %% [markdown] minutes=5 extra=true
# ## Other languages need embeddings that know them
#
# The bundled embeddings were trained on English. Here are three facts in Russian and three in
# Chinese, each with a question that asks for it in other words. The second index plays recorded
# vectors of the model that `COURSE_EMBEDDINGS=multilingual` selects. In each row, the best hit
# should match the `about` column.

# %%
from course_utils import RecordedEmbeddings

ABROAD = [
    ("Я работаю медсестрой.", "Какая у меня профессия?", "job"),
    ("Мою собаку зовут Бублик.", "Есть ли у меня питомец?", "pet"),
    ("Я играю на виолончели.", "Каким инструментом я владею?", "instrument"),
    ("我住在成都。", "我家在哪个城市？", "city"),
    ("我对花生过敏。", "我不能吃什么？", "allergy"),
    ("我开一辆旧沃尔沃。", "我的车是什么牌子？", "car"),
]
MULTILINGUAL = {"embed": RecordedEmbeddings("multilingual"), "dims": 384, "fields": ["text"]}

found = [{"question": question, "about": topic} for _, question, topic in ABROAD]
for name, index in {"bundled": INDEX, "multilingual (recorded)": MULTILINGUAL}.items():
    store = InMemoryStore(index=index)
    for text, _, topic in ABROAD:
        store.put(("memories",), topic, {"text": text})
    for row in found:
        row[name] = store.search(("memories",), query=row["question"], limit=1)[0].key
show_table(found, title="What the best hit is about")

# %% [markdown]
# The bundled model finds one of six, which is what chance would give, and raises no error. The
# multilingual one finds all six. Is that enough for the assistant?

# %%
from course_utils.evaluation.interview import Line

small = RecordedChatModel("granite-4.0-350m")
assistant = make_assistant(
    partial(worth_saving, model=small), partial(checked_answer, model=small), MULTILINGUAL
)
lines = [Line("ana", "fact", text) for text, _, _ in ABROAD]
lines += [Line("ana", "question", question) for _, question, _ in ABROAD]
transcript(interview(assistant, lines), *range(6, 12), label=small.metadata["course_model"])

# %% [markdown]
# No. The right memory is found, but this chat model is weak in both languages. It answers in
# English, like our examples. The cello becomes a violin and the Volvo a Volkswagen, and the check
# passes both, because the same model is its judge. The check can also reject a good answer: on line
# 9 it rejected "You live in Chengdu.", which was right. (The draft that it rejected on line 10 was
# wrong.) Every part has to know the user's language: the embeddings, the model, the examples and
# your scorer.

# %% [markdown] minutes=3
# ## Key points
#
# - A real model can skip a tool, save a question, invent a fact, or say that it saved something
#   when it did not. To know what was saved, look in the store, not at the reply.
# - Count the answers that are made up, as well as the facts that are recalled. Test your scorer
#   too: it should give no points for recall to an assistant whose store is empty.
# - Use code instead of the model where you can. Code can choose the namespace, save the user's own
#   words, and decide when to say "I don't know".
# - When you need the model's judgement, ask a small question that allows only "Yes" or "No". When
#   you need a certain style of answer, show it examples.
# - Change one thing at a time, and report the score on sentences that you did not tune on.
#
# This assistant is the start of one program, a support service. Lesson 15 gives it long threads,
# lesson 16 one way to write its memories, and in lesson 17 you ship it.
#
# In the library's docs: [structured
# output](https://docs.langchain.com/oss/python/langchain/structured-output) and
# [models](https://docs.langchain.com/oss/python/langchain/models).

# %% [raw] role="questions"
# - ask: An assistant recalls 10 facts of 10. What else must you measure before you trust it?
#   options:
#     - text: Nothing, since that is full marks
#       why: An assistant that answers every question with its best guess can score that too.
#     - text: What it says about facts that it was never told
#       right: true
#       why: Recall rewards guessing. Only questions with no answer show what it makes up.
#     - text: How often it says "I'll remember that"
#       why: That is only text. Whether a fact was saved shows in the store.
# - ask: The gate's reply is constrained to "Yes" or "No". What does that guarantee?
#   options:
#     - text: That the verdict is right
#       why: A model can be wrong in perfect JSON. Measure the gate on messages that you have labelled.
#     - text: That the model has understood the question
#       why: It has to pick one of the two whether it understood or not.
#     - text: That your code can read the verdict
#       right: true
#       why: The shape is enforced, unless the reply is cut off. The content is still the model's.
# - ask: You try ten prompts on the lesson's script, and the best recalls 10 of 10. What do you report?
#   options:
#     - text: Its score on sentences that you have not tried yet
#       right: true
#       why: You chose it for suiting this script, so this script overrates it.
#     - text: 10 of 10
#       why: Among ten prompts, one is likely to do well on ten questions by luck.
#     - text: The mean of the ten prompts
#       why: That describes prompts that you will not ship, on the script that you tuned with.

# %% [markdown] role="instructor"
# ### Misconceptions
#
# - "The recording is a script." A real model gave those replies, and nobody edited them. If you
#   change one word of a prompt, the recording has no reply for it.
# - "It only fails because the model is tiny." A small model fails often enough to study in a
#   lesson. The larger one makes up answers too, so measure how often your own model does.
# - "The prompt says never guess, so it will not guess." Lesson 07's prompt says "Never guess", and
#   the model still invents a Ford for Kofi.
# - "Nothing leaked, so the model keeps secrets." The model never saw the other user's facts.
#   Nothing leaked because code chose the namespace.
#
# ### What to cut
#
# If time is short, skip the transcript of lesson 05's assistant first, and then the section on the
# larger model. Keep both scorer exercises and the chart. In a class, have learners use the
# recordings, because a live run makes about 400 model calls. To show a live model, run
# `memory-course try-model` on the projector.
#
# ### Discussion
#
# **Which is worse, failing to recall a fact or inventing one?** For an allergy, inventing is worse.
# For a film recommendation, failing to recall may be worse. A higher threshold gives fewer invented
# answers and more missed facts, so the right value depends on the product.
#
# **What did we give up?** The assistant answers only from memory, cannot show a reply until it has
# been checked, and takes the user's words as they come. With a capable model, which of these
# steps would you remove first, and what figure would tell you that it was safe?
