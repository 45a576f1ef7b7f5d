"""Checks and hints for lesson 04: writing memory from tools."""

import re
from typing import Any

from course_utils.checking.spec import Check, Wrong, trying
from course_utils.checking.trials import (
    FreshStore,
    ToolTrial,
    contents,
    copy_of,
    shown,
    store_with,
)
from course_utils.exercises.wording import NO_WORDS, require_words

MANY = 101  # more facts than a `search` with the default limit or a round 100 returns


def facts_of(user: str) -> tuple[str, ...]:
    return ("users", user, "facts")


def merge_profile(update_profile: Any) -> str:
    update, store = ToolTrial(update_profile, "profile"), FreshStore()
    store.put(("users", "mei"), "profile", {"name": "Mei", "city": "Cusco"})

    for user, fields in [
        ("mei", {"job": "pilot"}),
        ("mei", {"city": "Quito"}),
        ("kofi", {"name": "Kofi"}),
        ("kofi", {"name": "Kofi Annor", "city": "Tema", "job": "welder"}),
    ]:
        place, others = (("users", user), "profile"), contents(store)
        old = others.pop(place, {})
        held = (
            f"The profile of {user} was {shown(old)}."
            if old
            else f"The user {user} had no profile."
        )
        with trying(held):
            reply = update(store, user, profile=fields)
        tried, after = f"{held} I saved {shown(fields)}.", contents(store)
        got = after.pop(place, None)
        if after != others:
            raise Wrong(
                f'{tried} Only the key "profile" in {place[0]} should change, and the rest of the '
                f"store went from {shown(others)} to {shown(after)}."
            )
        if got != old | fields:
            raise Wrong(
                f"{tried} Expected {shown(old | fields)}, got {shown(got)}."
                + _merge_mistake(old, fields, got)
            )
        require_words(reply, tried, "a confirmation")
    return "A first profile is created, new fields are added, and changed fields are replaced."


def _merge_mistake(old: dict[str, Any], fields: dict[str, str], got: Any) -> str:
    if not old:
        return ""
    if got is None:
        return " The item was deleted. Putting `None`, which `dict.update` returns, does that."
    if got == fields:
        return " The new field replaced the whole profile. What was there before the `put`?"
    if got == old and fields.keys() & old.keys():
        return " The old value stayed. When both dictionaries have a field, which one wins?"
    return " Nothing changed in the store. Only a `put` changes it." if got == old else ""


def forget_fact(forget: Any) -> str:
    run = ToolTrial(forget, "key")
    store = store_with({(facts_of("kofi"), f"topic_{n}"): {"value": "x"} for n in range(MANY)})
    for user, key in [("mei", "pet"), ("mei", "pet_name"), ("mei", "team"), ("kofi", "pet")]:
        store.put(facts_of(user), key, {"value": f"the {key} of {user}"})
    store.put(("users", "mei", "notes"), "pet", {"value": "a note, not a fact"})

    for user, key in [("mei", "pet"), ("mei", "pet"), ("mei", "team"), ("kofi", "pet")]:
        place, expected = (facts_of(user), key), contents(store)
        count = sum(namespace == place[0] for namespace, _ in expected)
        exists = expected.pop(place, None) is not None
        held = f"Of {user}'s {count} facts, {'one' if exists else 'none'} had the key {key}."
        with trying(held):
            reply = run(store, user, key=key)
        tried, after = f"{held} I asked to forget {key}.", contents(store)
        if place in after:
            raise Wrong(f"{tried} I got {shown(reply)}, and the key is still in {place[0]}.")
        if changed := [at for at in expected | after if expected.get(at) != after.get(at)]:
            raise Wrong(f"{tried} Other items changed: {shown(changed)}.")
        wanted = "Forgotten." if exists else "Nothing to forget."
        if reply.strip(" .!\n").lower() != wanted.strip(".").lower():
            done = " It was deleted." if exists else ""
            raise Wrong(f'{tried}{done} Expected "{wanted}", got {shown(reply)}.')
    return "It deletes one fact of one user, and says so only when there was one."


class FactTrial:
    """Runs `remember` and `recall`, and knows what each user should be told."""

    def __init__(self, remember: Any, recall: Any) -> None:
        self.remember, self.recall = ToolTrial(remember, "key", "value"), ToolTrial(recall, "key")
        self.store = FreshStore()
        self.facts: dict[tuple[str, str], str] = {}
        self.saves: list[tuple[str, str, str]] = []

    def story(self) -> str:
        told = [f"{key} = {value} for {user}" for user, key, value in self.saves]
        if len(told) > 6:
            told = [f"{len(told) - 1} facts", told[-1]]
        return f"I saved {', then '.join(told)}." if told else "The store was empty."

    def save(self, user: str, key: str, value: str) -> None:
        before = contents(self.store)
        with trying(self.story()):
            reply = self.remember(self.store, user, key=key, value=value)
        self.saves.append((user, key, value))
        after = contents(self.store)
        written = {place[0] for place in after if after[place] != before.get(place)}
        if not written:
            raise Wrong(f"{self.story()} The last save changed nothing in `runtime.store`.")
        if written != {facts_of(user)}:
            places = " and ".join(map(str, sorted(written)))
            raise Wrong(f"{self.story()} Expected a write to {facts_of(user)}, got {places}.")
        if (user, key) in self.facts and len(after) > len(before):
            raise Wrong(f"{self.story()} The last save added an item. It should replace one.")
        require_words(reply, self.story(), "a short confirmation from `remember`")
        self.facts[user, key] = value

    def ask(self, user: str, key: str) -> None:
        with trying(self.story()):
            got = self.recall(self.store, user, key=key)
        tried, wanted = f"{self.story()} I asked for {key} as {user}.", self.facts.get((user, key))
        if wanted and wanted not in got:
            kept = wanted in str(contents(self.store))
            raise Wrong(
                f'{tried} Expected "{wanted}", got {shown(got)}. '
                + ("The value is in the store." if kept else "The store does not hold that value.")
            )
        for owner, topic, value in self.saves:
            if value != wanted and value in got:
                whose = "an old value" if (owner, topic) == (user, key) else f"{owner}'s {topic}"
                raise Wrong(f"{tried} I got {shown(got)}, which gives away {whose}.")
        if not wanted:
            require_words(got, f"{tried} It was never saved.", "a sentence that says so")


def remember_recall(remember: Any, recall: Any) -> str:
    trial = FactTrial(remember, recall)
    trial.ask("kofi", "drink")
    for user, key, value in [
        ("kofi", "drink", "rooibos"),
        ("kofi", "sport", "fencing"),
        ("kofi", "drink", "lassi"),
        ("mei", "drink_shop", "Cafe Andino"),
        ("mei", "drink", "horchata"),
        ("mei", "dessert", "horchata"),
    ]:
        trial.save(user, key, value)
        trial.store = copy_of(trial.store)
        for fact in dict.fromkeys([*trial.facts, ("kofi", "sport"), ("mei", "drink")]):
            trial.ask(*fact)

    saved, trial.store = trial.store, FreshStore()
    if "lassi" in trial.recall(trial.store, "kofi", key="drink"):
        raise Wrong('`recall` still gave "lassi" on an empty store. Where does it read from?')
    trial.store = saved
    for number in range(MANY):
        trial.save("mei", f"topic_{number:03}", f"detail {number:03}")
    for key in ("drink", f"topic_{MANY - 1}"):
        trial.ask("mei", key)
    return "Facts are kept side by side, replaced by key, and private to each user."


def list_keys_on_miss(recall_or_list: Any) -> str:
    look_up = ToolTrial(recall_or_list, "key")
    facts = {
        "kofi": {f"topic_{number:03}": f"secret {number:03}" for number in range(100)},
        "mei": {"gecko_name": "Pixel", "home_town": "Cusco"},
        "noor": {},
    }
    items = {(facts_of(u), key): {"value": facts[u][key]} for u in facts for key in facts[u]}
    items[("users", "mei", "notes"), "shopping_list"] = {"value": "crickets"}
    store = store_with(items)

    for user, key in [
        ("mei", "home_town"),
        ("kofi", "topic_099"),
        ("mei", "hobby"),
        ("mei", "gecko"),
        ("kofi", "hobby"),
        ("noor", "hobby"),
    ]:
        mine = facts[user]
        held = f"Of {user}'s {len(mine)} facts, {'one' if key in mine else 'no'} key is {key}."
        with trying(held):
            got = look_up(store, user, key=key)
        tried = f"{held} I asked for it and got {shown(got)}."
        named = [place for place in items if place[1] in got and place[1] != key]
        values = [each["value"] for each in items.values() if each["value"] in got]
        if key in mine:
            if values != [mine[key]] or named:
                raise Wrong(f'{tried} Expected "{mine[key]}" and nothing about other facts.')
            continue
        if strays := [place for place in named if place[0] != facts_of(user)]:
            raise Wrong(f"{tried} The key {strays[0][1]} is from {strays[0][0]}.")
        if values:
            raise Wrong(f'{tried} That holds the value "{values[0]}". A miss names only keys.')
        if len(named) < len(mine):
            limit = " That is the default limit of `search`." if len(named) == 10 else ""
            raise Wrong(f"{tried} Expected all {len(mine)} keys, and found {len(named)}.{limit}")
        a_key = "|".join(place[1] for place in items)
        if re.search(f"(?:{a_key}){{2}}", got):
            raise Wrong(f"{tried} The keys run together, so the model cannot tell them apart.")
        if NO_WORDS.fullmatch(re.sub(a_key, "", got)):
            raise Wrong(f"{tried} The model could take that for the value. Say that it is a miss.")
    return "A hit returns the value, and a miss names all of that user's keys and nobody else's."


CHECKS = {
    "merge-profile": Check(
        merge_profile,
        hints=(
            "`put` stores exactly what you hand it. What must you hand it to lose nothing?",
            "Read the old profile with `get`, which returns `None` for a new user. Combine its "
            "`.value` with the new fields, and `put` the result.",
            "The shape:\n\n    item = runtime.store.get(...)\n    old = ... if item else {}\n"
            '    runtime.store.put(namespace, "profile", {**..., **...})',
        ),
    ),
    "forget-fact": Check(
        forget_fact,
        hints=(
            "`delete` returns `None` whatever happens. How else can you tell if a key exists?",
            "`get` returns `None` for a missing key. Ask it first, and delete only on a hit.",
            'The shape:\n\n    namespace = ("users", ..., "facts")\n'
            "    if runtime.store.get(...) is None:\n        return ...\n"
            "    runtime.store.delete(...)\n    return ...",
        ),
    ),
    "remember-recall": Check(
        remember_recall,
        hints=(
            "An item has a namespace, a key and a value. Which comes from the model, and which "
            "from `runtime`?",
            "Both tools build the same namespace from `runtime.context.user_id`, and use the "
            "model's `key` as the item's key. A stored value is a dictionary, and `get` returns "
            "an item or `None`.",
            'The shape:\n\n    # remember\n    runtime.store.put(("users", ..., "facts"), ..., '
            '{"value": ...})\n    return "Saved."\n    # recall\n'
            "    item = runtime.store.get(..., ...)\n    return ... if item else ...",
        ),
    ),
    "list-keys-on-miss": Check(
        list_keys_on_miss,
        hints=(
            "Which method from lesson 02 returns the items of a namespace?",
            "On a miss, `search` the user's namespace and take each item's `.key`. Mind its limit.",
            "The shape:\n\n    item = runtime.store.get(...)\n    if item:\n        return ...\n"
            "    keys = [... for item in runtime.store.search(..., limit=...)]\n"
            '    return "Not found. Saved keys: " + ", ".join(keys)',
        ),
    ),
}
