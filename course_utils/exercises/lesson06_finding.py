"""Checks for the first two milestones of lesson 06: a topic's key, and finding a note."""

import math
import re
from collections.abc import Iterable
from typing import Any

from langgraph.store.base import GetOp, Item, Op, Result, SearchOp

from course_utils.checking.spec import Wrong, trying
from course_utils.checking.trials import FreshStore, call, shown
from course_utils.embeddings.choice import index_config
from course_utils.exercises.lesson06_setting import file_note, notes_of

# The two words of each pair differ only in a mark.
MARKED = [("Hindi", "दिल", "दाल"), ("Thai", "ข้าว", "ข่าว"), ("Tamil", "கிளி", "கோளி")]


def topic_key(make_key: Any) -> str:
    def expect(topic: str, expected: str, rule: str) -> None:
        if (got := call(make_key, topic)) != expected:
            raise Wrong(
                f"For {shown(topic)} I expected {shown(expected)}, got {shown(got)}. {rule}"
            )

    # Each case differs from the first in one way, so its rule is the one that was broken.
    for case in [
        ("tarnwick shipping", "tarnwick-shipping", ""),
        ("tarnwick shipping of old leith docks", "tarnwick-shipping-of-old-leith-docks", ""),
        ("TARNWICK Shipping", "tarnwick-shipping", "Letter case should make no difference."),
        (
            " oddny \t cider ",
            "oddny-cider",
            "Extra spaces should leave no trace, even at the ends.",
        ),
        ("tarn & weller, ltd.", "tarn-weller-ltd", "Keep the words, and drop the punctuation."),
        ("oddny-cider/o'perry", "oddny-cider-o-perry", "Punctuation between words separates them."),
        ("foundry 42 b2b", "foundry-42-b2b", "Digits belong to words, as letters do."),
        ("Завод Заря", "завод-заря", "Not every letter is between a and z."),
        ("café 星河", "café-星河", "Letters of every alphabet stay as they are."),
        ("«tarn»–weller+€", "tarn-weller", "Any other sign only separates words."),
        ("oddny_cider", "oddny-cider", "The underscore separates words too."),
    ]:
        expect(*case)
    for language, one, other in MARKED:
        if (key := call(make_key, one)) == call(make_key, other):
            raise Wrong(
                f"{shown(one)} and {shown(other)} are different words in {language}, and both got "
                f"the key {shown(key)}, so a note on one would replace the note on the other. "
                'They differ in a mark: a character whose `unicodedata.category` starts with "M".'
            )
    for word in ["दिल", "ข้าว", "கிளி", "বাংলা", "తెలుగు", "مُحَمَّد"]:
        expect(f"{word} 7", f"{word}-7", "A mark is part of its word, in every script.")
    return "Case, spacing and punctuation make no difference, and every script keeps its words."


class WatchedStore(FreshStore):
    """Records what it is asked, so that advice can rest on what an answer did."""

    def __init__(self, index: Any) -> None:
        super().__init__(index=index)
        self.asked: list[Op] = []

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        ops = list(ops)
        self.asked += ops
        return super().batch(ops)


def find_note(find: Any) -> str:
    _by_name(find)
    _by_rank(find)
    return "Names and aliases find their note, and a look-alike finds nothing."


def _by_name(find: Any) -> None:
    store = WatchedStore(index_config())
    for number in range(12):
        file_note(store, "kofi", f"Bakery {number}", "Bakes bread.")
    tarnwell = file_note(store, "kofi", "Tarnwell Shipping", "Ships freight.")
    long = "Carries timber and paper across the Baltic, and has ordered two methanol ferries."
    tarnwick = file_note(store, "kofi", "Tarnwick Shipping", long, "TWS", "Northgate Lines")
    cider = file_note(store, "mei", "Oddny Cider", "Makes cider.", "Bramble Press", "Number 9")
    store.put(("users", "noor", "drafts"), "oddny-cider", cider)

    for user, query, expected, situation in [
        ("kofi", "TARNWICK shipping", tarnwick, "The query's key is that note's key."),
        ("kofi", "Tarnwood Shipping", None, "That is another firm, with a similar name."),
        ("kofi", "Tarnwell Shipping Ltd", tarnwell, "The query mentions that note's topic."),
        ("kofi", "news about northgate lines", tarnwick, "It mentions the second of two aliases."),
        ("mei", "Bramble Press", cider, "It is the first of her note's aliases."),
        (
            "mei",
            "why staff at Number 9 went on strike over pensions",
            cider,
            "The query mentions an alias, and that is enough, however low the score.",
        ),
        ("mei", "Bramble Pressure Systems", None, "An alias has to match as whole words."),
        ("mei", "Oddny", None, "The query has to hold the whole name."),
        ("mei", "Tarnwick Shipping", None, "Only Kofi has a note with that key."),
        ("mei", "Northgate Lines", None, "Only Kofi has a note with that alias."),
        ("noor", "Oddny Cider", None, "Noor has a draft on it, but no notes."),
    ]:
        _expect(find, store, user, query, expected, situation)


def _by_rank(find: Any) -> None:
    """Whatever the query, the notes come back in the order of their numbers."""

    def embed(texts: list[str]) -> list[list[float]]:
        ranks = (re.search(r"Rank (\d)", text) for text in texts)
        angles = [int(rank[1]) / 10 if rank else 0 for rank in ranks]
        return [[math.cos(angle), math.sin(angle)] for angle in angles]

    store = WatchedStore({"embed": embed, "dims": 2, "fields": ["text"]})
    names = {6: "Fir", 5: "Elm", 4: "Dogwood", 3: "Cedar", 2: "Birch", 1: "Ash"}
    notes = {
        name: file_note(store, "kofi", f"{name} Mills", f"Rank {rank}.", f"{name}ton")
        for rank, name in names.items()
    }
    for query, name, situation in [
        ("Elm Mills Ltd", "Elm", "That note is the fifth most similar."),
        ("Fir Mills Ltd", "", "That note is the sixth most similar, and five are to be tested."),
        ("Fir Mills", "Fir", "That note is only the sixth most similar, but the key is its key."),
        ("Cedar Mills buys Birchton", "Birch", "It mentions two, and that is the more similar."),
    ]:
        _expect(find, store, "kofi", query, notes.get(name), situation)


def _expect(
    find: Any, store: WatchedStore, user: str, query: str, expected: dict | None, situation: str
) -> None:
    store.asked.clear()
    with trying(f"I expected {_named(expected)}."):
        got = call(find, store, user, query)
    if got != expected:
        raise Wrong(
            f"I looked for {shown(query)} as {user}. Expected {_named(expected)}, got "
            f"{'a whole item' if isinstance(got, Item) else _named(got, expected)}. {situation} "
            f"{_seen(store.asked, user, got)}"
        )


def _seen(asked: list[Op], user: str, got: Any) -> str:
    """What an answer did that the task does not ask for, if it can be told."""
    if isinstance(got, Item):
        return "The note is in the item's `.value`."
    searches = [op for op in asked if isinstance(op, SearchOp)]
    gets = [op for op in asked if isinstance(op, GetOp)]
    for namespace in [*(op.namespace for op in gets), *(op.namespace_prefix for op in searches)]:
        if namespace != notes_of(user):
            return f"Your code looked in {namespace}, and the notes are in {notes_of(user)}."
    if any(not op.query for op in searches):
        return "Your search had no `query=`, so its results were not the most similar."
    if limits := [op.limit for op in searches if op.limit != 5]:
        return f"Your search had a limit of {limits[0]}."
    return "" if gets else "Your code did not try the key."


def _named(note: Any, expected: dict | None = None) -> str:
    if not (isinstance(note, dict) and "topic" in note):
        return shown(note)
    is_altered = expected is not None and note["topic"] == expected["topic"]
    return f"the note on {note['topic']}" + " with its fields changed" * is_altered
