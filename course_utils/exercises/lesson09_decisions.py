"""The check of lesson 09's `apply_decision`, and the records that the lesson's checks share."""

from typing import Any

from pydantic import BaseModel

from course_utils.checking.spec import Wrong, trying
from course_utils.checking.trials import Contents, FreshStore, call, contents, shown, store_with

TODAY = "2033-09-09"
HOME, JOB, MOVE = "I live in Cusco.", "I work as a pilot.", "I moved to Quito."
ACCRA, HENS, FORGET = "I live in Accra.", "I keep hens.", "Forget where I live."


class Decision(BaseModel):
    """Takes the place of the lesson's `Decision`."""

    action: str
    key: str


def memories_of(user: str) -> tuple[str, ...]:
    return ("users", user, "memories")


def history_of(user: str) -> tuple[str, ...]:
    return ("users", user, "history")


def memory(text: str, day: str = "2033-01-01") -> dict[str, Any]:
    """A value as the lesson's `save` writes it."""
    return {"text": text, "valid_from": day, "last_confirmed": day}


def _before_a_decision(user: str = "kofi", stamps: int = 1) -> FreshStore:
    current = {f"stamp-{number}": memory(f"I own stamp {number}.") for number in range(stamps)}
    current["son"] = memory("My son thinks I ski.")
    current["home"] = memory(HOME, "2033-02-02") | {"pinned": True}
    current["job"] = memory(JOB, "2033-03-03")
    return store_with(
        {(memories_of(user), key): value for key, value in current.items()}
        | {(history_of(user), "accra"): memory(ACCRA, "2030-01-01") | {"valid_to": "2033-02-02"}}
        | {(memories_of("noor"), "theirs"): memory(MOVE, "2033-04-04")}
    )


def _added(text: str, day: str = TODAY) -> list[str]:
    return [f'memories gained "{text}" (from {day})']


def _retired(text: str, since: str, day: str = TODAY) -> list[str]:
    return [f'memories lost "{text}"', f'history gained "{text}" (from {since} to {day})']


def _changes(before: Contents, after: Contents, user: str) -> list[str]:
    """What a decision did, in words, leaving aside which keys the new items were given."""
    changes = []
    for place in before | after:
        old, new = before.get(place, {}), after.get(place, {})
        where = {memories_of(user): "memories", history_of(user): "history"}.get(place[0], place[0])
        if old and new and all(old.get(name) == new.get(name) for name in ("text", "valid_from")):
            # A field that is false says the same as one that is absent.
            fields = [name for name in old | new if old.get(name, False) != new.get(name, False)]
            changes += [f"{name} of {shown(old['text'])} became {new.get(name)}" for name in fields]
            continue
        if old:
            changes.append(f"{where} lost {shown(old.get('text'))}")
        if new:
            end = f" to {new['valid_to']}" if new.get("valid_to") else ""
            dates = f"from {new.get('valid_from')}{end}"
            changes.append(f"{where} gained {shown(new.get('text'))} ({dates})")
    return sorted(changes)


def _decide(
    apply: Any,
    store: FreshStore,
    said: tuple[str, str, str],
    expected: list[str],
    reason: str,
    *,
    user: str = "kofi",
    day: str = TODAY,
) -> None:
    """Apply (action, key, text). Raise unless the changes are those expected."""
    action, key, text = said
    before = contents(store)
    tried = f'The user {user} said "{text}", and the decision was {action} with the key "{key}".'
    with trying(f"{tried} {reason}"):
        call(apply, store, user, Decision(action=action, key=key), text, day)
    got = _changes(before, contents(store), user)

    # The task allows, and does not demand, what is done about a repeat besides not saving it.
    current = {at[1]: value for at, value in before.items() if at[0] == memories_of(user)}
    same = [value for value in current.values() if value["text"].lower() == text.lower()]
    named = current.get(key)
    confirmed = [*same, named] if named and action == "ignore" else same
    allowed = [f'last_confirmed of "{each["text"]}" became {day}' for each in confirmed]
    if same and named and action == "update" and named not in same:
        retired = _retired(named["text"], named["valid_from"], day)
        allowed += retired if set(retired) <= set(got) else []
        allowed += [f'pinned of "{same[0]["text"]}" became True'] if named.get("pinned") else []
    if [change for change in got if change not in allowed] != sorted(expected):
        raise Wrong(
            f"{tried} {reason}\n\nExpected: {'; '.join(sorted(expected)) or 'no change'}."
            f"\n\nGot: {'; '.join(got[:4]) or 'no change'}."
        )
    inherits = named and action == "update" and named.get("pinned")
    if not same and not inherits and _current(store, text, user)[1].get("pinned"):
        raise Wrong(f"{tried} The new memory is pinned, though it replaces none that was.")


def _current(store: FreshStore, text: str, user: str = "kofi") -> tuple[str, dict[str, Any]]:
    """The key and value of the current memory with this text, or empty ones."""
    items = store.search(memories_of(user), filter={"text": text})
    return (items[0].key, items[0].value) if items else ("", {})


def _one_decision_at_a_time(apply: Any) -> None:
    moved = _retired(HOME, "2033-02-02") + _added(MOVE)
    gone, denial = [f'memories lost "{HOME}"'], f"Nobody believes {JOB}"
    cases: list[tuple[tuple[str, str, str], list[str], str]] = [
        (("add", "", HENS), _added(HENS), "It is a new fact."),
        (("update", "home", MOVE), moved, "The old fact moves to the history."),
        (("delete", "home", FORGET), gone, "A delete removes it, and saves nothing."),
        (("ignore", "job", "I fly planes."), [], "That key exists, so the model may be right."),
        (("ignore", "m7", HENS), _added(HENS), "There is no such key, so it repeats nothing."),
        (("ignore", "", HENS), _added(HENS), "An empty key names no memory."),
        (("update", "m7", MOVE), _added(MOVE), "There is no such key, so it replaces nothing."),
        (("delete", "m7", FORGET), [], "There is no such key, and a request is not a fact."),
        (("add", "home", HENS), _added(HENS), "An add leaves the memory that it names alone."),
        (("add", "", JOB), [], "A current memory already has that text."),
        (("add", "", "i OWN stamp 0."), [], "It differs from a memory only in letter case."),
        (("add", "", "I ski."), _added("I ski."), "It is only part of a memory, so not a repeat."),
        (("add", "", denial), _added(denial), "It only contains a memory, so is not a repeat."),
        (("update", "job", JOB), [], "The text repeats the very memory that the key names."),
        (("update", "home", JOB), [], "It repeats another. The one named may go to the history."),
        (("update", "m7", JOB), [], "The key is unknown, but the text is a repeat."),
        (("ignore", "m7", JOB), [], "The key is unknown, but the text is a repeat."),
        (("add", "", HOME), [], "It repeats a pinned memory."),
        (("delete", "home", HOME), gone, "A delete goes ahead even when its text is a repeat."),
        (("delete", "m7", HOME), [], "There is no such key, whatever the text is."),
        (("add", "", ACCRA), _added(ACCRA), "That text is only in the history, so it is news."),
    ]
    for key, reason in [("theirs", "another user's"), ("accra", "only in the history")]:
        for action in ("update", "ignore", "delete"):
            expected = [] if action == "delete" else _added(HENS)
            cases.append(((action, key, HENS), expected, f"That key is {reason}."))
    for case in cases:
        _decide(apply, _before_a_decision(), *case)
    for case in cases[:4]:
        _decide(apply, _before_a_decision("mei"), *case, user="mei")
    crowded = "That went right with 4 memories. This time there were 100."
    for said, expected in [
        (("add", "", JOB), []),
        (("ignore", "job", "I fly planes."), []),
        (("update", "home", MOVE), moved),
    ]:
        _decide(apply, _before_a_decision(stamps=97), said, expected, crowded)


def _there_and_back(apply: Any) -> None:
    """Decisions on one store, where each can overwrite what an earlier one wrote."""
    store, city, since = _before_a_decision(), HOME, "2033-02-02"
    for text, day in [(MOVE, "2034-01-01"), (HOME, "2035-01-01"), (MOVE, "2036-01-01")]:
        expected = _retired(city, since, day) + _added(text, day)
        said = "update", _current(store, city)[0], text
        _decide(apply, store, said, expected, f"It is one of several moves, on {day}.", day=day)
        city, since = text, day
    for said in [("add", "", HENS), ("add", "", "I ski.")]:
        _decide(apply, store, said, _added(said[2]), "It is one of two new facts on one day.")
    said = "update", "job", "I work as a chef."
    expected = _retired(JOB, "2033-03-03") + _added(said[2])
    _decide(apply, store, said, expected, "The old fact, which has no pin, moves to the history.")


def _gaps(apply: Any) -> list[str]:
    """What an answer that meets the two rules still loses."""

    def after(action: str, key: str, text: str) -> FreshStore:
        store = _before_a_decision()
        store.put(memories_of("kofi"), "quito", memory(MOVE, "2033-05-05"))
        with trying(f'The decision was {action} with the key "{key}".'):
            call(apply, store, "kofi", Decision(action=action, key=key), text, TODAY)
        return store

    gaps = []
    _, new = _current(after("update", "home", ACCRA), ACCRA)
    if not new.get("pinned"):
        gaps.append(f'"{HOME}" was pinned, and the memory that replaced it is not.')
    if "last_confirmed" not in new:
        gaps.append("A new memory has no `last_confirmed`, which `strength` needs.")
    repeats = [after("ignore", "job", "I fly planes."), after("add", "", JOB)]
    if any(_current(store, JOB)[1].get("last_confirmed") != TODAY for store in repeats):
        gaps.append(f'A repeat of "{JOB}" did not move its `last_confirmed`, so it fades.')
    if _current(after("update", "quito", HOME), MOVE)[0]:
        gaps.append(
            f'Cusco and Quito were both current. Kofi said "{HOME}", the decision was update '
            "with Quito's key, and Quito is still current."
        )
    return gaps


def apply_decision(apply: Any) -> str:
    _one_decision_at_a_time(apply)
    _there_and_back(apply)
    met = "Both rules hold: unknown keys lose no statement, and repeats are not saved twice."
    if gaps := _gaps(apply):
        return "\n\n".join([f"{met} Beyond the rules, this is still worth mending:", *gaps])
    return f"{met} Pins and confirmations are kept too, and a move back retires the other city."
