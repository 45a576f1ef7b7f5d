"""Embedding takes memory in proportion to the text, and gives the library's own vectors."""

import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from course_utils import BundledEmbeddings
from course_utils.embeddings import minilm
from course_utils.evaluation.shipped import load_conversation

TURNS = load_conversation("tune").turns


def prose(characters):
    once = " ".join(TURNS)
    return (once * (characters // len(once) + 1))[:characters]


@pytest.fixture(scope="module")
def library():
    BundledEmbeddings().embed_query("Import wordllama without its change to logging.")
    import wordllama

    folder = Path(wordllama.__file__).parent
    return wordllama.WordLlama.load(cache_dir=folder, disable_download=True)


@settings(max_examples=40, derandomize=True)
@given(st.lists(st.text() | st.sampled_from(TURNS), max_size=6))
@example(TURNS * 2)
@example(["tea", prose(12_000), "", prose(12_000), "tea"])
def test_the_vectors_are_those_that_stored_databases_hold(library, texts):
    expected = library.embed([text or " " for text in texts], norm=True).tolist()
    assert BundledEmbeddings().embed_documents(texts) == expected


@pytest.mark.parametrize(
    "texts",
    [[prose(30_000), *TURNS[:63]], [prose(300_000)], [prose(3_000)] * 64, ["🙂" * 10_000]],
    ids=["long among short", "very long", "many long", "four tokens a character"],
)
def test_memory_follows_the_text(texts):
    embeddings = BundledEmbeddings()
    embeddings.embed_query("Load the model first.")
    tracemalloc.start()
    try:
        embeddings.embed_documents(texts)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 4_000_000 + 50 * len("".join(texts).encode())


def test_minilm_pads_no_text_to_a_long_one_and_keeps_the_order(monkeypatch):
    batches = []

    class Recorder:
        def embed(self, texts, batch_size=256):
            for start in range(0, len(texts), batch_size):
                batches.append(texts[start : start + batch_size])
                yield from (np.array([len(text)]) for text in batches[-1])

    monkeypatch.setattr(minilm, "_model", Recorder)
    texts = [*TURNS[:30], prose(30_000), *TURNS[30:63], prose(2_000)]
    assert minilm.MiniLMEmbeddings().embed_documents(texts) == [[len(text)] for text in texts]
    assert batches == [TURNS[:63], [prose(30_000)], [prose(2_000)]]
