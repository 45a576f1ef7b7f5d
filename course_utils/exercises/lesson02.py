"""Checks and hints for lesson 02: the store and its namespaces."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import Any

from langgraph.store.base import Item, ListNamespacesOp, Op, Result, SearchOp

from course_utils.checking.spec import Check, Wrong
from course_utils.checking.trials import Contents, FreshStore, call, contents, shown
from course_utils.exercises.lesson02_labels import safe_label
from course_utils.exercises.reading import WatchedStore

PAGE = 100
USERS = 1000


def settings(user: str) -> tuple[str, ...]:
    return ("users", user, "settings")


def namespace_mismatch(save_language: Any, load_language: Any) -> str:
    written = FreshStore()
    saved: Contents = {}
    for user, code in [("kofi", "ee"), ("mei", "zh"), ("kofi", "tw")]:
        call(save_language, written, user, code)
        saved[settings(user), "language"] = {"code": code}
        if contents(written) != saved:
            raise Wrong(
                f"I saved {code} for {user}. Other code expects {saved}, and the store holds "
                f"{shown(contents(written))}. Leave the writing side as it was."
            )

    store = WatchedStore(
        {(settings(user), "currency"): {"code": "EUR"} for user in ("mei", "omar")}
        | saved
        | {(settings("ines"), "language"): {"code": "pt-BR"}}
        | {(settings("mei"), "region"): {"code": "CN"}}
    )
    for user, code in [("kofi", "tw"), ("mei", "zh"), ("ines", "pt-BR")]:
        state = f"The user {user} has chosen {code}."
        got = store.read(state, partial(call, load_language, store, user))
        if got != code:
            cause = store.missed(settings(user), "language")
            if got == {"code": code}:
                cause = " You found the item. Its `.value` is the whole dictionary."
            elif got in ("EUR", "CN"):
                cause = ' That is another of the user\'s settings. Only the key "language" counts.'
            raise Wrong(f'{state} Expected "{code}", got {shown(got)}.{cause}')
    for user, what in [("noor", "has saved nothing"), ("omar", "has chosen only a currency")]:
        state = f"The user {user} {what}."
        if (got := store.read(state, partial(call, load_language, store, user))) != "en":
            raise Wrong(f'{state} Expected the default "en", got {shown(got)}.')
    return "Both sides use one namespace, and a new user gets the default."


class PagedStore(WatchedStore):
    """Objects to a page that is too large, and to paging that never ends."""

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        ops = list(ops)
        results = super().batch(ops)
        for op, page in zip(ops, results, strict=True):
            if not isinstance(op, SearchOp):
                continue
            tried = f"I asked for the items under {op.namespace_prefix}."
            if op.limit > PAGE:
                raise Wrong(
                    f"{tried} You asked for {op.limit} at once. Fetch pages of at most {PAGE}."
                )
            if not page and len(self.ops) > len(self.found) + 400:
                raise Wrong(f"{tried} You kept searching after the last one. What ends the loop?")
            if page and self.ops[-20:] == [op] * 20:
                raise Wrong(
                    f"{tried} You fetched the page at offset {op.offset} again and again. Does "
                    "`offset` move on?"
                )
        return results


def page_through(all_items: Any) -> str:
    sizes = {
        ("users", "kofi", "log"): 3,
        ("users", "mei", "log"): 120,
        ("users", "mei", "notes"): 85,  # with the same keys as her log
        ("users", "meike", "log"): 1,
        ("users", "noor"): 100,
        ("orgs", "bakery", "log"): 101,
    }
    items: Contents = {(place, str(n)): {} for place, size in sizes.items() for n in range(size)}
    prefixes = [("users", user) for user in ("kofi", "mei", "noor", "new")]
    store = PagedStore(items)
    for prefix in [*prefixes, ("users", "mei", "notes"), ("orgs",)]:
        fetch_all(all_items, store, items, prefix)

    # More pages than a loop with a round number for its end will fetch, whatever their size.
    size = 101 * max((op.limit for op in store.ops if isinstance(op, SearchOp)), default=PAGE) + 1
    items = {(("users", "omar", "log"), str(n)): {} for n in range(size)}
    fetch_all(all_items, PagedStore(items), items, ("users", "omar"))
    return f"It fetched 0, 3, 100, 205 and {size:,} items, a page at a time."


def fetch_all(all_items: Any, store: PagedStore, items: Contents, prefix: tuple[str, ...]) -> None:
    expected = {(namespace, key) for namespace, key in items if namespace[: len(prefix)] == prefix}
    state = f"The prefix {prefix} has {len(expected):,} items."
    got = store.read(state, partial(call, all_items, store, prefix))
    if not isinstance(got, list):
        raise Wrong(f"{state} Expected a list of them, got {shown(got)}.")
    for each in got:
        if not isinstance(each, Item):
            cause = " `extend` adds a page's items, and `append` the page." * isinstance(each, list)
            raise Wrong(
                f"{state} Expected one flat list of items, and yours holds a "
                f"`{type(each).__name__}`.{cause}"
            )
    searches = [op for op in store.ops if isinstance(op, SearchOp)]
    returned = Counter((item.namespace, item.key) for item in got)
    if strays := sorted(returned.keys() - expected):
        cause = " Your code did not fetch it in this call, so it is left over from an earlier one."
        if strays[0] in store.found:
            cause = (
                f" Your code searched {shown(searches[0].namespace_prefix)}." if searches else ""
            )
        raise Wrong(f"{state} I also got an item from {strays[0][0]}.{cause}")
    if len(got) == len(returned) == len(expected):
        return
    offsets = [str(op.offset) for op in searches]
    offsets[3:-1] = ["..."] if offsets[4:] else []
    evidence = f" Your searches had the offsets {', '.join(offsets)}." if searches else ""
    if len(got) > len(returned):
        raise Wrong(f"{state} Some came twice.{evidence}")
    if expected <= store.found:
        evidence = " Your code fetched them all, and left some out of its result."
    raise Wrong(f"{state} I got {len(got):,}.{evidence}")


def users_with_category(users_with: Any) -> str:
    namespaces = [
        ("users", "mei", "recipes"),
        ("users", "kofi", "recipes"),
        ("users", "noor", "books"),
        ("users", "omar", "cookbooks"),
        ("users", "ines", "books-lent"),
        ("users", "art", "recipes"),
        ("orgs", "bakery", "recipes"),
    ]
    store = WatchedStore({(place, key): {} for place in namespaces for key in ("first", "second")})
    for category in ("recipes", "books", "art"):
        expected = sorted(n[1] for n in namespaces if (n[0], n[2]) == ("users", category))
        expect_users(users_with, store, len(namespaces) - 1, category, expected)

    everyone = [f"reader{number:03}" for number in range(USERS)]
    store = WatchedStore(
        {(("users", user, name), "first"): {} for user in everyone for name in ("books", "poems")}
    )
    expect_users(users_with, store, USERS, "poems", everyone)
    return f"It finds the users of a category, even when there are {USERS:,} of them."


def expect_users(
    users_with: Any, store: WatchedStore, users: int, category: str, expected: list[str]
) -> None:
    state = f"I asked who has {category}, among {users:,} users."
    got = store.read(state, partial(call, users_with, store, category))
    if got == expected:
        return
    compared = f"{state} Expected {shown(expected)}, got {shown(got)}."
    if not isinstance(got, list):
        raise Wrong(f"{compared} That is not a list.")
    if not all(isinstance(user, str) for user in got):
        raise Wrong(f"{compared} A user's id is one string, the second label of a namespace.")
    if "bakery" in got:
        raise Wrong(f"{compared} The bakery is an organisation. What should the first label be?")
    if set(got) == set(expected):
        fault = "comes more than once" if len(got) > len(expected) else "is out of order"
        raise Wrong(f"{compared} The users are right, but an id {fault}.")
    if others := sorted(set(got) - set(expected)):
        theirs = [place for place in store.list_namespaces() if place[1] == others[0]]
        raise Wrong(compared + f' The user "{others[0]}" has only {shown(theirs)}.' * bool(theirs))
    raise Wrong(f"{state} Expected {len(expected):,} ids, got {len(got):,}.{fell_short(store)}")


def fell_short(store: WatchedStore) -> str:
    """What the answer's last call to the store shows of why ids are missing, if anything."""
    if not store.ops or not isinstance(last := store.ops[-1], ListNamespacesOp | SearchOp):
        return ""
    first, rest = store.batch(last._replace(offset=at) for at in (0, last.offset + last.limit))
    if rest:
        return f" Your last call to the store stopped at `limit={last.limit}`, with more left."
    if first or isinstance(last, SearchOp):
        return ""
    asked = ", ".join(f"{each.match_type}={each.path!r}" for each in last.match_conditions or ())
    return f" No namespace matches your `{asked}`."


CHECKS = {
    "namespace-mismatch": Check(
        namespace_mismatch,
        hints=(
            "Read the two namespaces aloud, label by label. Are they the same?",
            "The order of labels matters. Once the item is found, look at what was stored in it: "
            "the caller wants a string.",
            'The shape:\n\n    item = store.get(("users", ..., ...), "language")\n'
            '    return item.value[...] if item else "en"',
        ),
    ),
    "page-through": Check(
        page_through,
        hints=(
            "How do you know that you have had the last page?",
            "Search in a loop with `limit=100`. The offset is the number of items that you have "
            "already. Stop when a page is empty.",
            "The shape:\n\n    items = []\n    while True:\n"
            "        page = store.search(prefix, limit=..., offset=...)\n"
            "        if not page:\n            return items\n        items.extend(...)",
        ),
    ),
    "safe-label": Check(
        safe_label,
        hints=(
            "If you replace each dot with `_`, what happens to an id that has a `_` there already?",
            "Encode the whole id instead of repairing it. Hexadecimal digits are always a valid "
            "label: bytes have `.hex()`, and the digests in `hashlib` have `.hexdigest()`.",
            "The shape:\n\n    import hashlib\n\n    data = str(...).encode()\n"
            "    return hashlib.sha256(...).hexdigest()",
        ),
    ),
    "users-with-category": Check(
        users_with_category,
        hints=(
            "Which label of the layout is fixed, which is given, and which may be anything?",
            "Use a prefix with a wildcard for the user. Like `search`, `list_namespaces` has a "
            "`limit` with a default.",
            "The shape:\n\n    found = store.list_namespaces(prefix=(..., ..., ...), limit=...)\n"
            "    return sorted(... for namespace in found)",
        ),
    ),
}
