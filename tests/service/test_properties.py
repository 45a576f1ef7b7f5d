"""The service's rules, on any text."""

import numpy as np
from assistant.agent import INSTRUCTIONS, within_budget
from assistant.index import Index
from assistant.language import stems
from assistant.memories import Memory, fitting
from assistant.redacting import without
from assistant.settings import MESSAGE_CHARACTERS, PROMPT_TOKENS
from assistant.writing import extract, reconcile
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.messages.utils import count_tokens_approximately

PIECES = [
    "I",
    "my",
    "live in",
    "Oslo",
    "and",
    "but",
    "is",
    "not",
    "Dr.",
    "dog",
    "7",
    "北京",
    "don't",
]
PIECES += [".", "?", "!", "。", ";", ",", "\n", "\r\n", "  "]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=14).map(" ".join)
SIZES = st.integers(1, MESSAGE_CHARACTERS)


@given(TEXTS)
def test_a_memory_is_always_the_users_own_words(text):
    assert all(statement in text and stems(statement) for statement in extract(text))


@given(TEXTS, TEXTS)
def test_whatever_was_saved_can_be_blanked_where_it_was_said(text, other):
    for fact in extract(text):
        kept = [each for each in extract(other) + extract(text) if each != fact]
        said, reply = without([HumanMessage(text), AIMessage(f"So: {text}")], [fact], kept)
        assert fact not in extract(said.text) and fact not in extract(reply.text)


@given(st.lists(TEXTS, max_size=6))
def test_reconciling_loses_no_text(texts):
    known, added = [], set()
    for text in texts:
        new, retired = reconcile(Memory(text, "t", "now"), known)
        known = [memory for memory in known if memory not in retired] + new
        added |= {text} if new else set()
    assert {text for memory in known for text in (memory.text, *memory.replaced)} >= added


@given(st.lists(SIZES, max_size=12), st.lists(SIZES, max_size=8), SIZES)
def test_a_prompt_keeps_its_budget_and_its_message(history, notes, size):
    earlier = [(HumanMessage, AIMessage)[n % 2]("h" * each) for n, each in enumerate(history)]
    chosen = [memory.text for memory in fitting(Memory("n" * each, "t", "") for each in notes)]
    prompt = within_budget(earlier, chosen, [message := HumanMessage("m" * size)])
    assert prompt[-1] is message
    assert count_tokens_approximately([("system", INSTRUCTIONS), *prompt]) <= PROMPT_TOKENS


@given(st.lists(st.integers(0, 40), max_size=120))
def test_the_index_finds_what_it_holds_and_nothing_that_was_removed(toggles):
    index, held, vectors = Index(), set(), np.eye(41, dtype=np.float32)
    for n in toggles:
        index.remove(str(n)) if n in held else index.add(str(n), f"boat n{n}", vectors[n])
        held ^= {n}
    assert set(index.search("boat", vectors[0], 100)) == set(map(str, held))
    assert all(index.search(f"n{n}", vectors[n], 1) == {str(n): True} for n in held)
