"""Checks and hints for lesson 05: semantic search."""

import math
import uuid
from typing import Any

from langgraph.store.base import ensure_embeddings
from langgraph.store.memory import InMemoryStore

from course_utils.checking.spec import Check, Wrong, trying
from course_utils.checking.trials import (
    FreshStore,
    ToolTrial,
    call,
    contents,
    refuse_builtin_hash,
    refuse_kept_variable,
    shown,
)
from course_utils.embeddings.stub import StubEmbeddings
from course_utils.exercises.saving_texts import ALIKE, memories_of, saving
from course_utils.exercises.wording import require_words

MUSIC, TRAVEL = "What music do I make?", "Where do I travel?"
# Each text's vector: how far it points towards music, and how far towards travel. Real
# embeddings would never give a score of exactly 0.
KOFI = {
    "My passport expires in June": (0, 1),
    "I sing in a choir": (4, 3),
    "I take the night train": (5, 12),
    "I play the trumpet in a jazz band": (12, 5),
    "I busk on my holidays": (3, 4),
}
MEI = {"I fly to Lima often": (0, 1), "I like silence": (-3, 4), "I teach the flute": (1, 0)}
DRAFT, UNSCORED = "I might write a song", "My PIN is 0000"
VECTORS = KOFI | MEI | {DRAFT: (24, 7)}


def _vector(text: str) -> list[float]:
    if text in ALIKE:  # close to each other, but no two the same
        angle = ALIKE.index(text) / 10
        return [math.cos(angle), math.sin(angle)]
    return [*VECTORS.get(text, (0, 1) if "travel" in text.lower() else (1, 0))]


class MemoryStore(FreshStore):
    """Has an index on "text", and notes what it was asked to embed."""

    def __init__(self) -> None:
        self.embedded: list[str] = []

        def embed(texts: Any) -> list[list[float]]:
            self.embedded += texts
            return [_vector(text) for text in texts]

        super().__init__(index={"embed": embed, "dims": 2, "fields": ["text"]})

    def scores(self, user: str, query: str) -> dict[str, float]:
        """The user's memories that have a score, best first."""
        hits = self.search(memories_of(user), query=query, limit=100)
        self.embedded.clear()
        return {hit.value["text"]: hit.score for hit in hits if hit.score is not None}


def index_the_field(make_recipe_store: Any) -> str:
    for length in (64, 100):
        _try_recipe_store(make_recipe_store, length)
    return "Only the dish is embedded, and `dims` fits whichever model is given."


def _try_recipe_store(make_recipe_store: Any, length: int) -> None:
    embedded: list[str] = []

    def embed(texts: Any) -> list[list[float]]:
        embedded.extend(texts)
        return StubEmbeddings(dims=length).embed_documents(texts)

    # As with most models, no attribute gives the length away.
    store = call(make_recipe_store, ensure_embeddings(embed))
    if not isinstance(store, InMemoryStore) or not store.index_config:
        raise Wrong(f"I expected an `InMemoryStore` with an index, and got {shown(store)}.")
    embedded.clear()
    recipe = {"dish": "Plum pie", "added_by": "kofi"}
    tried = f"I saved {recipe} in your store and searched for it."
    with trying(tried):
        store.put(("recipes",), "pie", recipe)
        saved = set(embedded)
        hit = store.search(("recipes",), query="pie")[0]
    named = store.index_config.get("fields")
    fields = f"`fields` is {shown(named)}."
    if isinstance(named, str):
        fields += " It has to be a list, even for one field."
    if hit.score is None:
        raise Wrong(f"{tried} It has no score, so nothing in it was embedded. {fields}")
    if not saved:
        raise Wrong(f"{tried} It was embedded by another model than the one that I passed in.")
    if saved != {recipe["dish"]}:
        raise Wrong(f"{tried} Expected only its dish to be embedded, got {sorted(saved)}. {fields}")
    if (dims := store.index_config.get("dims")) != length:
        raise Wrong(
            f"The search works. But I passed a model whose vectors have {length} "
            f"numbers, and `dims` is {dims}. How can you find the length for any model?"
        )


def _ranking_fault(
    got: list[str], expected: list[str], scores: dict[str, float], store: MemoryStore
) -> str:
    """One way in which the texts differ from those expected, as the store bears out."""
    places = {value["text"]: namespace for (namespace, _), value in contents(store).items()}
    if not store.embedded:
        return "No search was given a `query`."
    for text in got:
        if text not in places:
            return f"{shown(text)} is not the text of a memory."
        if text not in scores:
            return f'"{text}" ' + (
                "has no score." if text == UNSCORED else f"is in {places[text]}."
            )
    for text in scores:
        if (text in got) != (text in expected):
            place = list(scores).index(text) + 1
            fault = "should not be there" if text in got else "is missing"
            return (
                f'"{text}" comes in place {place} with a score of {scores[text]:.3f}, and {fault}.'
            )
    return "Each should come once, with the best first."


def score_threshold(relevant: Any) -> str:
    store = MemoryStore()
    for user, texts in [("kofi", KOFI), ("mei", MEI), ("noor", ["I like silence"])]:
        for number, text in enumerate(texts):
            store.put(memories_of(user), str(number), {"text": text})
    store.put(memories_of("noor"), "pin", {"text": UNSCORED}, index=False)
    store.put(("users", "kofi", "drafts"), "song", {"text": DRAFT})
    unusual = {"noor": "One of noor's memories has no score.", "tomas": "Tomas has no memories."}

    for user, query, threshold in [
        ("kofi", MUSIC, 0.3),
        ("kofi", MUSIC, 0.7),
        ("kofi", MUSIC, store.scores("kofi", MUSIC)["I sing in a choir"]),
        ("kofi", MUSIC, 0.922),
        ("kofi", MUSIC, 0.99),
        ("kofi", TRAVEL, 0.3),
        ("mei", MUSIC, 0.0),
        ("noor", MUSIC, -1.0),
        ("tomas", MUSIC, 0.3),
    ]:
        scores = store.scores(user, query)
        expected = [text for text in scores if scores[text] >= threshold][:3]
        held = unusual.get(user, "")
        tried = f'{held} I asked "{query}" as {user}, with the threshold {threshold:.3f}.'.lstrip()
        with trying(held):
            got = call(relevant, store, user, query, threshold)
        if not isinstance(got, list) or not all(isinstance(text, str) for text in got):
            raise Wrong(f"{tried} Expected a list of strings, got {shown(got)}.")
        if got != expected:
            fault = _ranking_fault(got, expected, scores, store)
            raise Wrong(f"{tried} Expected {expected}, got {shown(got)}. {fault}")
    return "It returns the best three that clear the threshold, or nothing."


def search_by_meaning(save_memory: Any, search_memories: Any) -> str:
    save, search = ToolTrial(save_memory, "text"), ToolTrial(search_memories, "query")
    refuse_builtin_hash(save_memory)
    store = MemoryStore()
    saves = [("kofi", KOFI), ("mei", MEI), ("noor", ["I like silence"] * 2), ("tomas", ALIKE * 2)]
    for user, texts in saves:
        for text in texts:
            with saving(store, user, [text]) as tried:
                reply = save(store, user, text=text)
            require_words(reply, tried, "a confirmation")
    with refuse_kept_variable(save_memory, "Work the key out from the text alone."):
        save(MemoryStore(), "kofi", text=uuid.uuid4().hex)
    store.put(("users", "kofi", "drafts"), "song", {"text": DRAFT})

    for user, query in [
        ("kofi", MUSIC),
        ("kofi", TRAVEL),
        ("mei", MUSIC),
        ("noor", MUSIC),
        ("ravi", MUSIC),
    ]:
        scores = store.scores(user, query)
        held = f"The store held {len(scores)} of {user}'s memories."
        with trying(held):
            reply = search(store, user, query=query)
        tried, expected = f'{held} I searched for "{query}".', list(scores)[:3]
        lines = [[text for text in VECTORS if text in line] for line in reply.splitlines()]
        if any(len(line) > 1 for line in lines):
            raise Wrong(f"{tried} Expected a line for each memory, got {shown(reply)}.")
        if (got := [line[0] for line in lines if line]) != expected:
            fault = _ranking_fault(got, expected, scores, store)
            raise Wrong(f"{tried} Expected the texts {expected}, got {shown(reply)}. {fault}")
        if reply.startswith(("{'text'", '{"text"', '["', "['")):
            raise Wrong(f"{tried} Expected plain lines of text, got {shown(reply)}.")
        require_words(reply, tried, "a sentence that says there are none")
    return "Memories are stored once each, and the caller's three best matches come back in order."


CHECKS = {
    "index-the-field": Check(
        index_the_field,
        hints=(
            "Compare the index with the example recipe. And does every model make 1,536 numbers?",
            "`fields` names fields of the stored value. `dims` is the length of any vector that "
            "the model returns, so embed something and measure it.",
            "The shape:\n\n    dims = len(embeddings.embed_query(...))\n"
            '    return InMemoryStore(index={"embed": embeddings, "dims": ..., "fields": [...]})',
        ),
    ),
    "score-threshold": Check(
        score_threshold,
        hints=(
            "Which part of the job does `search` do already, and which is left to you?",
            "`search` sorts and limits. You compare each hit's `.score` with the threshold, after "
            "making sure that it is not `None`.",
            "The shape:\n\n    hits = store.search(..., query=..., limit=...)\n"
            "    return [... for hit in hits if hit.score is not None and ...]",
        ),
    ),
    "search-by-meaning": Check(
        search_by_meaning,
        hints=(
            "A fixed key replaces too much, and a random one never replaces. What is the same "
            "exactly when two texts are the same?",
            "Make the key from the text: the text itself, or a hash of it. The search is the "
            "one from the last exercise, on `runtime.store` and with no threshold.",
            'The shape:\n\n    # save_memory\n    runtime.store.put(..., ..., {"text": text})\n'
            '    return "Saved."\n    # search_memories\n'
            "    hits = runtime.store.search(..., query=..., limit=...)\n"
            '    return "\\n".join(...) or ...',
        ),
    ),
}
