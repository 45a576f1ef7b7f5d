"""Judge code that saves texts as memories, each one once and none on top of another."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from langgraph.store.base import BaseStore

from course_utils.checking.spec import Wrong, trying
from course_utils.checking.trials import contents, shown

_TRIP = "Goes to the coast with the whole family in the last week of the school holidays"
_UNLESS = "unless the rains have closed the road or the old bus has broken down on the hill again"
# Different texts that get the same key if it is made from only a part of each.
ALIKE = [
    *(f"{_TRIP}, as everybody there does, in {month}, {_UNLESS}" for month in ("May", "July")),
    *("住在北京", "喜欢喝茶"),
    *("Codes in C", "Codes in C++"),
    *("Prefers tea to coffee", "Prefers coffee to tea"),
]


def memories_of(user: str) -> tuple[str, ...]:
    return ("users", user, "memories")


@contextmanager
def saving(store: BaseStore, user: str, texts: Sequence[str], when: str = "") -> Iterator[str]:
    """Fails unless the block adds these texts to the user's memories. Yields what was tried."""
    mine, before = memories_of(user), contents(store)
    had = [value.get("text") for (namespace, _), value in before.items() if namespace == mine]
    held = f"{when} The store held {len(had)} of {user}'s memories.".lstrip()
    tried = f"{held} I saved {shown(list(texts))}."
    with trying(held):
        yield tried
    after = contents(store)
    for place, old in before.items():
        text = old.get("text")
        if text not in (None, *texts) and after.get(place, {}).get("text") != text:
            how = "was used again" if place in after else "was deleted"
            raise Wrong(f"{tried} That erased {shown(text)}, whose key {shown(place[1])} {how}.")
    now = Counter(str(value.get("text")) for (where, _), value in after.items() if where == mine)
    if missing := [text for text in texts if text not in now]:
        written = {place: value for place, value in after.items() if value != before.get(place)}
        found = "; ".join(f"{shown(written[at])} in {at[0]}" for at in list(written)[:2])
        raise Wrong(
            f"{tried} Expected {shown({'text': missing[0]})} as an item in {mine}. "
            f"Your code wrote {found or 'nothing to the store'}."
        )
    if twice := [text for text in [*texts, *had] if now[str(text)] > 1]:
        raise Wrong(f"{tried} Now {shown(twice[0])} is stored twice, under different keys.")
