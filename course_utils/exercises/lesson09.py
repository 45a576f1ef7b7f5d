"""Checks and hints for lesson 09: keeping memory true."""

import copy
import math
from typing import Any

from langgraph.store.base import PutOp

from course_utils.checking.spec import Check, Wrong, trying
from course_utils.checking.trials import FreshStore, call, shown
from course_utils.exercises.lesson09_decisions import (
    ACCRA,
    HOME,
    MOVE,
    TODAY,
    apply_decision,
    history_of,
    memories_of,
    memory,
)


def _texts(answer: Any, tried: str) -> list[str]:
    if not isinstance(answer, list) or not all(isinstance(text, str) for text in answer):
        raise Wrong(f"{tried} Expected a list of texts, got {shown(answer)}.")
    return sorted(answer)


def _on_a_circle(texts: Any) -> list[list[float]]:
    """Facts are as near as their numbers are, whichever embedder is selected."""
    numbers = (text.removeprefix("Fact ").removesuffix(".") for text in texts)
    angles = [math.radians(float(each) if each[:1].isdigit() else 90) for each in numbers]
    return [[math.cos(angle), math.sin(angle)] for angle in angles]


def _shortlist_fault(got: dict[Any, Any], own: dict[str, str], expected: dict[str, str]) -> str:
    """What a wrong shortlist itself shows about its cause, if anything."""
    if set(got) == set(expected):
        return "The keys are right. Each value should be that memory's text."
    if not set(got) <= set(own):
        strange = next(key for key in got if key not in own)
        return f"{shown(strange)} is not the key of one of this user's memories."
    if len(got) > 5:
        return f"That is {len(got)} memories, and five are wanted."
    if list(got) == list(own)[:5]:
        return "Those are the first five that were saved, as a search without a `query` returns."
    if set(got) < set(expected):
        return f"That leaves out {len(expected) - len(got)} of them."
    return ""


def shortlist_for_judge(shortlist: Any) -> str:
    store = FreshStore(index={"embed": _on_a_circle, "dims": 2, "fields": ["text"]})
    numbers = {"kofi": [150, 45, 95, 70, 125, 25, 85], "mei": [179, 120], "noor": []}
    own = {user: {f"{user}-{n}": f"Fact {n}." for n in numbers[user]} for user in numbers}
    for user, memories in own.items():
        for key, text in memories.items():
            store.put(memories_of(user), key, memory(text))

    def ask(user: str, number: int, clutter: str = "") -> None:
        nearest = sorted(numbers[user], key=lambda n: abs(n - number))[:5]
        expected = {f"{user}-{n}": f"Fact {n}." for n in nearest}
        scores = ", ".join(f"{math.cos(math.radians(n - number)):.2f}" for n in nearest)
        tried = f'I asked for the shortlist of {user} for "Fact {number}."'
        got = call(shortlist, store, user, f"Fact {number}.")
        if not isinstance(got, dict):
            raise Wrong(f"{tried} Expected a dictionary from key to text, got {shown(got)}.")
        if got != expected:
            scoring = f", which score {scores}" if scores else ""
            raise Wrong(
                f"{tried} Expected {shown(expected)}{scoring}. Got {shown(got)}. "
                + (clutter or _shortlist_fault(got, own[user], expected))
            )

    for user, number in [("kofi", 0), ("kofi", 180), ("mei", 0), ("noor", 0)]:
        ask(user, number)
    for namespace, many in [(history_of("kofi"), 150), (("users", "kofi", "notes"), 1)]:
        texts = [f"Fact {n / 100}." for n in range(many)]
        store.batch(PutOp(namespace, f"{namespace[2]}-{t}", memory(t)) for t in texts)
        cause = f"It was right until I put nearer items in {namespace}."
        with trying(f"There were also items in {namespace}."):
            ask("kofi", 0, f"{cause} Which namespaces does your prefix match?")
    return "It offers the five nearest current memories of that user, however low they score."


def _true_on_fault(got: list[str], expected: list[str], day: str, stays: list[Any]) -> str:
    """Which date a wrong list is on the wrong side of, if the list shows it."""
    if got.count(ACCRA) > 1:
        return "Accra is there twice, and his two stays there do not overlap."
    for stay in stays:
        if stay.get("valid_to") == day and stay["text"] in got:
            return f'"{stay["text"]}" ended that day, and the `valid_to` day does not count.'
        if stay["valid_from"] == day and set(got) < set(expected):
            return f'"{stay["text"]}" began that day, and the `valid_from` day counts.'
    if not got and day > stays[-1]["valid_from"]:
        return f"The current memory was {stays[-1]}."
    return ""


def true_on_day(true_on: Any) -> str:
    store = FreshStore()
    stays = [
        memory(ACCRA, "2030-01-01") | {"valid_to": "2032-05-05"},
        memory(HOME, "2032-05-05") | {"valid_to": "2033-08-08", "last_confirmed": "2033-01-01"},
        memory(ACCRA, "2033-08-08") | {"last_confirmed": "2034-06-06"},
    ]
    for number, stay in enumerate(stays):
        store.put((history_of if "valid_to" in stay else memories_of)("kofi"), f"k{number}", stay)

    def ask(user: str, day: str, state: str) -> tuple[str, list[str]]:
        tried = f"{state} I asked about {user} on {day}."
        with trying(state):
            return tried, _texts(call(true_on, store, user, day), tried)

    life = "Kofi lived in Accra from 2030-01-01, Cusco from 2032-05-05 and Accra from 2033-08-08."
    for day, expected in [
        ("2034-01-01", [ACCRA]),
        ("2031-01-01", [ACCRA]),
        ("2032-12-12", [HOME]),
        ("2032-05-04", [ACCRA]),
        ("2032-05-05", [HOME]),
        ("2033-08-08", [ACCRA]),
        ("2029-01-01", []),
    ]:
        tried, got = ask("kofi", day, life)
        if got != expected:
            cause = _true_on_fault(got, expected, day, stays)
            raise Wrong(f"{tried} Expected {expected}, got {shown(got)}. {cause}")

    notes = ("users", "kofi", "notes")
    store.put(notes, "note", memory(MOVE, "2020-01-01"))
    tried, got = ask("kofi", "2034-01-01", f'I put "{MOVE}" in {notes}.')
    if got != [ACCRA]:
        raise Wrong(f"{tried} Expected {[ACCRA]}, got {shown(got)}. Search just the two.")

    tried, got = ask("mei", "2034-01-01", "Nothing was stored about Mei.")
    if got:
        raise Wrong(f"{tried} Expected [], got {shown(got)}.")
    wanted = []
    for number in range(100):
        stamp, coin = f"I own stamp {number}.", f"I own coin {number}."
        store.put(memories_of("mei"), str(number), memory(stamp))
        store.put(history_of("mei"), str(number), memory(coin) | {"valid_to": "2041-01-01"})
        wanted += [stamp, coin]
    tried, got = ask("mei", "2040-06-06", "Mei had 100 current and 100 past memories, all true.")
    if got != sorted(wanted):
        now, past = (sum(word in text for text in got) for word in ("stamp", "coin"))
        cause = "Unless it is given a `limit`, `search` returns ten." if 10 in (now, past) else ""
        raise Wrong(
            f"{tried} Expected all 200, got {len(got)}: {now} current and {past} past. {cause}"
        )
    return "It finds what was true on any day, with one city on the day of a move."


def _within(memories: list[dict[str, Any]], budget: int, got: list[str]) -> tuple[list[str], str]:
    """The texts that the task asks for, and the first step at which `got` parts from them."""
    expected, faults = [], []
    # Strength falls with age, so the dates alone give the order.
    ranked = sorted(memories, key=lambda m: (m.get("pinned", False), m["last_confirmed"]))
    for each in reversed(ranked):
        text = each["text"]
        fits = len(text) <= budget
        if fits != (text in got):
            faults.append(
                f'When the turn of "{text}"{" (pinned)" if each.get("pinned") else ""} comes, '
                f"{budget} characters are left and it has {len(text)}, so it is "
                f"{'taken' if fits else 'skipped'}."
            )
        if fits:
            expected.append(text)
            budget -= len(text)
    return expected, faults[0] if faults else ""


def fit_memory_budget(within_budget: Any) -> str:
    chess = memory("I play chess.", "2033-03-01")
    hens = memory("I keep hens.", "2031-01-01") | {"last_confirmed": "2033-08-01"}
    long = memory("I am reading a very long history of the Andes.", "2033-09-01")
    cafe = memory("I run a café.", TODAY)
    asthma = memory("I have asthma.", "2029-01-01") | {"pinned": True}
    ramp = memory("I use a ramp.", "2030-01-01") | {"pinned": True}
    unpinned = memory("I ski.", "2028-01-01") | {"pinned": False}
    stamps = [memory(f"I own stamp {day}.", f"2033-01-{day}") for day in range(10, 22)]
    for memories, budget in [
        ([chess, hens], 100),
        ([chess, hens], 20),
        ([hens, chess], 25),
        ([chess, hens, long], 30),
        ([chess, hens, long], 50),
        ([cafe, asthma, hens], 15),
        ([chess, asthma, ramp, hens], 15),
        ([ramp, asthma, cafe], 27),
        ([asthma, hens], 12),
        ([unpinned, hens], 12),
        ([cafe], 13),
        ([unpinned, hens], 18),
        ([hens], 0),
        ([], 50),
        (stamps, 500),
    ]:
        tried = f"I gave it a budget of {budget}."
        listed = "".join(f"\n    {each}" for each in memories)
        given = f" The memories were:\n{listed}" if memories else " There were no memories."
        got = _texts(call(within_budget, copy.deepcopy(memories), TODAY, budget), tried)
        expected, fault = _within(memories, budget, got)
        if got != sorted(expected):
            raise Wrong(f"{tried} Expected {shown(expected)}, got {shown(got)}. {fault}{given}")
    return "Pinned memories come first, then the strongest, and the budget is never exceeded."


CHECKS = {
    "shortlist-for-judge": Check(
        shortlist_for_judge,
        hints=(
            'What did Lisbon score against Oslo? Which namespaces start with `("users", user)`?',
            "The limit already keeps the list short, so no score need be tested. A prefix matches "
            "every namespace below it, so name the one that you mean.",
            "The shape:\n\n    hits = store.search((..., ..., ...), query=text, limit=5)\n"
            "    return {...: ... for hit in hits}",
        ),
    ),
    "apply-decision": Check(
        apply_decision,
        hints=(
            "There are two questions. Is the statement already there? Is an old memory outdated?",
            "Deal with `delete` first. Then read the current memories with `search`, minding its "
            "limit, and compare their texts in one letter case. An `ignore` or an `update` stands "
            "only if its key is among them. Save unless the statement is a repeat.",
            'The shape:\n\n    if decision.action == "delete":\n        ...\n        return\n'
            "    current = {item.key: item.value for item in store.search(memories, limit=...)}\n"
            "    same = [...]  # the keys that have this text, or else the key of a good ignore\n"
            "    if ... and decision.key not in same:\n        ...  # to the history\n"
            "    for key in same:\n        ...  # confirm it\n    if not same:\n        save(...)",
        ),
    ),
    "true-on-day": Check(
        true_on_day,
        hints=(
            "What must hold of a current memory's one date? And of a past memory's two?",
            "Search both namespaces, minding the limit. A memory counts if it began on or before "
            "the day and, if it has a `valid_to`, the day is before that.",
            "The shape:\n\n    items = store.search(..., limit=...) + store.search(..., limit=...)"
            '\n    for item in items:\n        end = item.value.get("valid_to", "9999-12-31")\n'
            "        if ... <= day < ...:\n            ...",
        ),
    ),
    "fit-memory-budget": Check(
        fit_memory_budget,
        hints=(
            "If the memories were already in the right order, what would the loop look like?",
            "Sort by a tuple: whether the memory is pinned, then its `strength`. Walk the result "
            "from the highest, and subtract each text that you take from the budget.",
            "The shape:\n\n    ranked = sorted(memories, key=lambda m: (..., ...), reverse=True)\n"
            "    chosen = []\n    for memory in ranked:\n        if ... <= budget:\n"
            "            ...\n    return chosen",
        ),
    ),
}
