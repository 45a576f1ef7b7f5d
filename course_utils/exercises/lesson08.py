"""Checks and hints for lesson 08: durable stores."""

import re
from collections.abc import Iterable
from typing import Any

from langgraph.store.base import ListNamespacesOp, Op, PutOp, Result, SearchOp

from course_utils.checking.spec import Check, Wrong, trying
from course_utils.checking.trials import FreshStore, ToolTrial, call, shown
from course_utils.embeddings.stub import StubEmbeddings
from course_utils.exercises.lesson08_restarts import answer_from_file, run_or_resume

PAGE = 100


class _Watched(FreshStore):
    """Starts with some items, and notes what is done to it, as the evidence for advice."""

    supports_ttl = True

    def __init__(self, items: Any = (), **options: Any) -> None:
        super().__init__(**options)
        super().batch([PutOp(at, key, value) for (at, key), value in dict(items).items()])
        self.puts: list[PutOp] = []
        self.searches: list[SearchOp] = []
        self.cut_short = ""  # says so if the latest search returned as much as it asked for

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        ops = list(ops)
        results = super().batch(ops)
        for op, result in zip(ops, results, strict=True):
            self.note(op, result)
        return results

    def note(self, op: Op, result: Any) -> None:
        if isinstance(op, PutOp):
            self.puts.append(op)
        elif isinstance(op, SearchOp):
            self.searches.append(op)
            stopped = f" Your last `search` stopped at its limit of {op.limit}."
            self.cut_short = stopped if len(result) == op.limit else ""

    def held(self) -> dict[Any, Any]:
        """`contents`, without being noted."""
        items: Any = super().batch([SearchOp((), limit=10**9)])[0]
        return {(item.namespace, item.key): item.value for item in items}


def no_lost_allergy(add_allergy: Any, list_allergies: Any) -> str:
    adding, listing = ToolTrial(add_allergy, "food"), ToolTrial(list_allergies)
    store = _Watched()

    def add_at_once(user: str, *foods: str) -> list[_Watched]:
        """Each call reads what was there before any of them began, as in another process."""
        views = [_Watched(store.held()) for _ in foods]
        for food, view in zip(foods, views, strict=True):
            adding(view, user, food=food)
        for view in views:
            for put in view.puts:
                store.batch([put])
        return views

    def times(food: str, listed: str) -> int:
        return len(re.findall(rf"(?<![a-z]){food}(?![a-z])", listed.replace("\\n", " ").lower()))

    adding(store, "kofi", food="sesame")
    with trying("Kofi had saved sesame."):
        got = listing(_Watched(store.held()), "kofi")
    if not times("sesame", got):
        raise Wrong(
            f"I saved sesame and asked for the list. Got {shown(got)}, while the store holds "
            f"{shown(store.held())}."
        )
    with trying("The store was empty."):
        if "sesame" in listing(FreshStore(), "kofi"):
            raise Wrong(
                "An empty store still listed sesame. Where does `list_allergies` read from?"
            )

    foods = ["celery", "lupin", "shellfish"]
    views = add_at_once("kofi", *foods)
    got = listing(store, "kofi")
    if lost := [food for food in ["sesame", *foods] if not times(food, got)]:
        shared = set.intersection(*({put[:2] for put in view.puts} for view in views))
        advice = f" All three wrote to {shown(min(shared))}. Do they have to?" if shared else ""
        raise Wrong(
            "Kofi had sesame. Three processes then added celery, lupin and shellfish, and each "
            f"read before any had written. The list is {shown(got)}, so {' and '.join(lost)} got "
            f"lost.{advice or store.cut_short}"
        )
    for tried, food, calls in [
        ("I saved lupin a second time.", "lupin", 1),
        ("Two processes saved mustard at the same time.", "mustard", 2),
        ("Kofi had shellfish, and I saved fish.", "fish", 1),
    ]:
        with trying(tried):
            add_at_once("kofi", *[food] * calls)
            got = listing(store, "kofi")
        if times(food, got) != 1:
            raise Wrong(f"{tried} Expected it in the list once, got {shown(got)}.")

    for user in ("kofi", "mei"):
        store.put(("users", user), "profile", {"name": "Mensah"})
        store.put(("users", user, "facts"), "hometown", {"value": "Kumasi"})
    with trying("The store also held Kofi's profile and one of his facts."):
        got = listing(store, "kofi")
    if any(other in got for other in ("profile", "Mensah", "hometown", "Kumasi")):
        raise Wrong(
            f"Kofi also has a profile and a fact, and his allergies are now {shown(got)}. "
            "How can `list_allergies` tell them apart?"
        )

    with trying("Kofi and Meilin had saved allergies."):
        adding(store, "meilin", food="walnut")
        got = listing(store, "mei")
    if times("sesame", got) or times("walnut", got):
        raise Wrong(
            f"Kofi and Meilin saved allergies and Mei saved none. Her list is {shown(got)}."
        )

    many = ["sesame", *(f"food{number:02}" for number in range(49))]
    with trying("Mei had a profile and a fact, and was saving 50 foods."):
        for food in [many[1], *many]:
            adding(store, "mei", food=food)
        got = listing(store, "mei")
    if missing := [food for food in many if not times(food, got)]:
        raise Wrong(
            f"Mei has a profile and a fact. She saved 50 foods, one of them twice, and "
            f"{50 - len(missing)} are listed: {missing[0]} is not.{store.cut_short}"
        )
    if not times("sesame", got := listing(store, "kofi")) or "food0" in got:
        raise Wrong(f"Mei saved sesame and other foods, and Kofi's list changed to {shown(got)}.")
    return "Overlapping calls lose nothing, repeats are listed once, and users stay apart."


def remember_for_days(remember_for: Any) -> str:
    save, store = ToolTrial(remember_for, "key", "value", "days"), _Watched()
    for user, key, value, days in [
        ("kofi", "ward", "B4", 3),
        ("mei", "course", "diving", 10),
        ("noor", "birthplace", "Multan", 0),
        ("kofi", "locker", "17", 1),
        ("mei", "course", "gliding", 800),
        ("mei", "course", "gliding", 0),
    ]:
        place = ("users", user, "facts"), key
        before = store.held()
        state = f"It was already saved as {shown(before[place])}." if place in before else ""
        tried = f"I saved {key} = {value} for {user}, with days = {days}. {state}".strip()
        store.puts.clear()
        with trying(state or f"Nothing was saved for {user} under that key."):
            reply = save(store, user, key=key, value=value, days=days)
        after, expected = store.held(), {place: {"value": value}}
        if after != before | expected:
            changed = {
                at: after.get(at) for at in before | after if before.get(at) != after.get(at)
            }
            raise Wrong(f"{tried} Expected the change {shown(expected)}, got {shown(changed)}.")
        if not (ttls := [put.ttl for put in store.puts if put[:2] == place]):
            raise Wrong(f"{tried} Nothing was written, so it keeps the TTL that it had.")
        if ttls[-1] != (minutes := days * 24 * 60 or None):
            advice = _ttl_advice(ttls[-1], days)
            raise Wrong(f"{tried} Expected a TTL of {minutes}, got {shown(ttls[-1])}.{advice}")
        if reply.strip() in ("", "null", "None"):
            raise Wrong(f"{tried} The model would be told {shown(reply)}. Confirm the save.")
    return "Days become minutes, and a fact with 0 days never expires."


def _ttl_advice(ttl: Any, days: int) -> str:
    if ttl is None:
        return " With None it never expires."
    if not days:
        return " 0 runs out at once." if ttl == 0 else " Any number runs out in the end."
    for unit, per_day in [("days", 1), ("hours", 24), ("seconds", 24 * 60 * 60)]:
        if ttl == days * per_day:
            return f" That is the time in {unit}. What unit is `ttl` in?"
    return ""


class _Source(_Watched):
    """Refuses a page that is too large, and a reader that never gets to the end."""

    namespaces_cut_short = ""

    def note(self, op: Op, result: Any) -> None:
        super().note(op, result)
        if isinstance(op, ListNamespacesOp):
            stopped = f" `list_namespaces` stopped at its limit of {op.limit}."
            self.namespaces_cut_short = stopped if len(result) == op.limit else ""
        elif isinstance(op, SearchOp):
            if op.limit > PAGE:
                raise Wrong(f"You asked for {op.limit} items at once. Read {PAGE} at a time.")
            if self.searches[-20:] == [op] * 20 and not self.puts:
                raise Wrong(
                    f"You made the same search again and again, with offset={op.offset}. "
                    "How does it get to the next page?"
                )
            if len(self.searches) > 5000:
                raise Wrong(
                    f"You are still reading after 5,000 searches. The last had offset={op.offset} "
                    f"and returned {len(result)} items."
                )


def copy_store(answer: Any) -> str:
    # More than a page of items in one namespace, and more than a page of namespaces.
    places = [
        *((("users", "kofi", "memories"), f"key{n}") for n in range(110)),
        *((("users", "kofi"), f"key{n}") for n in range(15)),
        *((("orgs", f"firm{n}"), "plan") for n in range(105)),
        *(((f"archive{n % 10}",), f"key{n}") for n in range(970)),
    ]
    notes = {place: {"text": f"note {n}", "n": n} for n, place in enumerate(places)}
    _try_copying(answer, dict(list(notes.items())[:230]), {})
    _try_copying(answer, {}, {})
    there = {places[0]: {"text": "an older note"}, (("other",), "kept"): {"text": "not yours"}}
    _try_copying(answer, {places[0]: notes[places[0]], places[1]: {}}, there)
    _try_copying(answer, notes, {})
    return "Every item arrives, a page at a time, and the new store embeds it."


def _try_copying(answer: Any, items: dict[Any, Any], there: dict[Any, Any]) -> None:
    source = _Source(items)
    target = _Watched(there, index={"embed": StubEmbeddings(8), "dims": 8, "fields": ["text"]})
    tried = f"I gave you a store with {len(items):,} items"
    tried += f", and a target that already held {len(there)}." if there else "."
    with trying(tried):
        returned = call(answer, source, target)
    copied = target.held()
    if source.held() != items or source.puts:
        raise Wrong(f"{tried} You wrote to the source, and it is your backup.")
    if missing := [place for place in items if place not in copied]:
        strays = [place for place in copied if place not in items | there]
        advice = f" The target has {shown(strays[0])}, which the source has not." if strays else ""
        raise Wrong(
            f"{tried} {len(missing)} did not arrive, such as {missing[0]}."
            f"{advice or source.namespaces_cut_short or source.cut_short}"
        )
    expected = there | items
    for place in expected | copied:
        if copied.get(place) != expected.get(place):
            raise Wrong(
                f"{tried} In the target, expected {shown(expected.get(place))} at {place}, "
                f"got {shown(copied.get(place))}."
            )
    hits = target.search((), query="note", limit=len(copied))
    if any(hit.score is None for hit in hits if hit.value):
        raise Wrong(f"{tried} They arrived without vectors. Let `put` embed them.")
    if returned != len(items):
        raise Wrong(f"{tried} All arrived. Expected {len(items)} back, got {shown(returned)}.")


CHECKS = {
    "answer-from-file": Check(
        answer_from_file,
        hints=(
            "What does `from_conn_string` return? And which object keeps a thread's messages?",
            "Open a `SqliteStore` and a `SqliteSaver` on `path` in a `with` statement. Give the "
            "agent both, and run it before the block ends.",
            "The shape:\n\n    with ... as store, ... as saver:\n        store.setup()\n"
            "        assistant = create_agent(..., store=..., checkpointer=...)\n"
            "        result = assistant.invoke(...)\n    return ...",
        ),
    ),
    "run-or-resume": Check(
        run_or_resume,
        hints=(
            "How did the first table of retries know which step was waiting?",
            "`graph.get_state(config).tasks` has the unfinished steps. It is empty for a new "
            "thread and for a finished one. The input `None` resumes.",
            "The shape:\n\n    unfinished = graph.get_state(...).tasks\n"
            '    return graph.invoke(... if unfinished else ..., config, durability="sync")',
        ),
    ),
    "no-lost-allergy": Check(
        no_lost_allergy,
        hints=(
            "The calls collide because they write to one key. Do they have to?",
            "Store each food as its own item, so that adding needs no `get`. Listing becomes a "
            "`search`, which has a limit.",
            'The shape:\n\n    # add_allergy\n    runtime.store.put(("users", ..., "allergies"), '
            "..., {...})\n    # list_allergies\n    items = runtime.store.search(..., limit=...)\n"
            '    return ", ".join(...)',
        ),
    ),
    "remember-for-days": Check(
        remember_for_days,
        hints=(
            "What unit does `ttl` use, and what would a TTL of 0 do?",
            "`put` takes `ttl` in minutes. `ttl=None` means that the item never expires.",
            "The shape:\n\n    minutes = ... if days else ...\n"
            '    runtime.store.put(("users", ..., "facts"), ..., {"value": ...}, ttl=minutes)\n'
            '    return "Saved."',
        ),
    ),
    "copy-store": Check(
        copy_store,
        hints=(
            "How do you ask for the second hundred, and how do you know when to stop?",
            "`search` with the prefix `()` and a growing `offset`, until a page comes back empty. "
            "Each item knows its own namespace, key and value.",
            "The shape:\n\n    copied = 0\n    while page := source.search((), limit=..., "
            "offset=...):\n        for item in page:\n            target.put(...)\n"
            "        copied += ...\n    return copied",
        ),
    ),
}
