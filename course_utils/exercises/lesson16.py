"""Checks and hints for lesson 16: one way to write."""

import copy
from dataclasses import asdict, dataclass, field, is_dataclass, replace
from typing import Any

from course_utils.checking.spec import Check, Wrong, trying
from course_utils.checking.trials import call, shown
from course_utils.exercises.lesson16_forgetting import erase_during_a_job, purge_a_thread

# A sentence, its clauses, and the rule that it tries.
SENTENCES = [
    (
        "I moved to Cork and I work nights.",
        ["I moved to Cork", "I work nights"],
        'An "and" before "I" is a cut.',
    ),
    (
        "I ordered salt and pepper mills.",
        ["I ordered salt and pepper mills"],
        'The word after this "and" is neither "I" nor "my".',
    ),
    (
        "I use Linux and my printer is old.",
        ["I use Linux", "my printer is old"],
        '"my" starts a clause too.',
    ),
    (
        "The lamp came, but I'm missing the bulb.",
        ["The lamp came", "I'm missing the bulb"],
        '"but" joins clauses too, and "I\'m" counts as "I".',
    ),
    (
        "I paid on Monday; my bank agrees.",
        ["I paid on Monday", "my bank agrees"],
        "A semicolon joins clauses too.",
    ),
    (
        "I rang twice;I got no answer.",
        ["I rang twice", "I got no answer"],
        "A semicolon may have no space after it.",
    ),
    (
        "i rent AND i've a cat But My landlord objects",
        ["i rent", "i've a cat", "My landlord objects"],
        "Letter case does not matter, and there can be more than one cut.",
    ),
    (
        "I react to wool and iodine and myrrh.",
        ["I react to wool and iodine and myrrh"],
        '"iodine" and "myrrh" only begin like "I" and "my".',
    ),
    (
        "In Poland I had a debut I regret.",
        ["In Poland I had a debut I regret"],
        '"Poland" and "debut" only end like "and" and "but".',
    ),
    (
        "If it is late, I want a refund; nothing but cash.",
        ["If it is late, I want a refund; nothing but cash"],
        'A comma is no cut, and nor is a semicolon or a "but" before any other word.',
    ),
]


def one_fact_each(clauses: Any) -> str:
    for sentence, expected, rule in SENTENCES:
        got = call(clauses, sentence)
        if not isinstance(got, list) or not all(isinstance(part, str) for part in got):
            raise Wrong(f'From "{sentence}" I expected a list of strings, got {shown(got)}.')
        parts = [part.strip(" ,;.") for part in got]
        if parts == expected:
            continue
        if [part.casefold() for part in parts] == [part.casefold() for part in expected]:
            rule = "The cuts are right, but the user's capitals have changed."
        elif [part for part in parts if part not in ("", "and", "but")] == expected:
            rule = "The list holds more than clauses. `re.split` also returns each `(...)` group."
        elif len(parts) == len(expected):
            rule = "Each clause keeps all of its own words, and not the word that joined it."
        raise Wrong(f'From "{sentence}" I expected {expected}, got {shown(got)}. {rule}')
    return "Each fact gets a clause of its own, and a list of things stays whole."


@dataclass(frozen=True)
class Memory:
    """Like the lesson's."""

    text: str
    thread: str
    said_at: str
    pinned: bool = False
    replaced: list[str] = field(default_factory=list)
    id: str = "late"


MORNING, NOON, EVENING = (f"2032-03-09T{hour}:00:00+00:00" for hour in ("08", "12", "19"))
HOME = Memory("I moved to Cork.", "t-2", NOON, replaced=["I live in Accra."], id="home")
PLAN = Memory("I am on the Team plan.", "t-3", NOON, pinned=True, id="plan")
PET = Memory("I have a parrot.", "t-4", "2033-01-01T00:00:00+00:00", id="pet")


def _late_cases() -> list[tuple[Memory, Memory | None, list[Memory], str]]:
    """A statement, what to put, what to retire, and the rule that it tries."""

    def late(text: str, current: Memory, **changes: Any) -> tuple[Memory, Memory, list[Memory]]:
        changes = {"replaced": [text, *current.replaced]} | changes
        return Memory(text, "t-1", MORNING), replace(current, **changes), []

    def on_time(at: str) -> tuple[Memory, Memory, list[Memory]]:
        new = Memory("I moved to Quito.", "t-1", at)
        return new, replace(new, replaced=[*HOME.replaced, HOME.text]), [HOME]

    cello = Memory("I play the cello.", "t-1", MORNING)
    return [
        (*late("I live in Riga.", HOME), "The later memory stays, with the late text in its past."),
        (*on_time(EVENING), "This statement is the later one, so it goes as in `reconcile`."),
        (*on_time(NOON), "At the same instant, the known memory was not said later."),
        (cello, cello, [], "No memory shares a subject with it, so their times do not matter."),
        (
            *late("I live in Accra.", HOME, replaced=HOME.replaced),
            "That text is in the history already, so return a copy whose `replaced` is as it was.",
        ),
        (*late("I am on the Solo plan.", PLAN), "A pinned memory stays pinned."),
        (
            *late("Important: I live in Riga.", HOME, pinned=True),
            "`PINNED` finds something in the late text.",
        ),
        (*late("I no longer have a parrot.", PET), "A denial shares a subject, and can be late."),
        (Memory("i moved to cork", "t-1", MORNING), None, [], "That repeats the current words."),
    ]


def _fields(memory: Any) -> Any:
    return asdict(memory) if is_dataclass(memory) and not isinstance(memory, type) else memory


def _difference(expected: Memory | None, got: Any) -> str:
    want, have = _fields(expected), _fields(got)
    if want == have:
        return ""
    if not isinstance(want, dict) or not isinstance(have, dict) or not is_dataclass(got):
        texts = [shown(getattr(memory, "text", memory)) for memory in (expected, got)]
        return "As the memory to put I expected {}, and got {}.".format(*texts)
    name = next((name for name in want if want[name] != have.get(name)), "text")
    return (
        f"In the memory to put I expected `{name}` to be {shown(want[name])}, and got "
        f"{shown(have.get(name))}."
    )


def _slip(expected: Memory | None, got: Any) -> str:
    """A known cause of a difference, which says more than the rule does."""
    want, have = _fields(expected), _fields(got)
    if not isinstance(want, dict) or not isinstance(have, dict) or want["text"] != have.get("text"):
        return ""
    if not isinstance(have.get("pinned"), bool):
        return "`PINNED.search` returns a match or `None`. Wrap it in `bool(...)`."
    past = want["replaced"]
    if have.get("replaced") != past and have.get("replaced") == past[1:] + past[:1]:
        return "`replaced` is oldest first, and the late text goes at its start, not its end."
    return ""


def late_statement(reconcile_by_time: Any) -> str:
    for new, to_put, retired, rule in _late_cases():
        known = copy.deepcopy([PET, HOME, PLAN])
        about = next((it for it in known if to_put and it.id == to_put.id), HOME)
        tried = (
            f'Among the known memories was "{about.text}", said at {about.said_at[:16]}. '
            f'I passed "{new.text}", said at {new.said_at[:16]}.'
        )
        with trying(tried):
            got = call(reconcile_by_time, copy.deepcopy(new), known)
        if not (isinstance(got, tuple | list) and len(got) == 2 and isinstance(got[1], list)):
            raise Wrong(f"{tried} Expected a memory or `None`, and a list. Got {shown(got)}.")
        if known != [PET, HOME, PLAN]:
            raise Wrong(f"{tried} Your code changed what it was given in `known`. Return a copy.")
        if difference := _difference(to_put, got[0]):
            raise Wrong(f"{tried} {difference} {_slip(to_put, got[0]) or rule}")
        if list(map(_fields, got[1])) != list(map(_fields, retired)):
            texts = [[getattr(it, "text", it) for it in each] for each in (retired, got[1])]
            raise Wrong(f"{tried} Expected it to retire {texts[0]}, got {shown(texts[1])}. {rule}")
    return "A late statement goes into the history, and one that is on time still takes over."


CHECKS = {
    "one-fact-each": Check(
        one_fact_each,
        hints=(
            "What has to follow a joining word for it to be a cut, and should that be cut out too?",
            "A lookahead, `(?=...)`, tests what comes next and leaves it in place. `\\b` marks the "
            "edge of a word, `(?:a|b)` is a choice that `re.split` does not return, and `(?i)` at "
            "the start ignores case.",
            'The shape:\n\n    re.split(r"(?i)(?: ... | ... |;\\s*)(?=(?:...|...)\\b)", sentence)',
        ),
    ),
    "late-statement": Check(
        late_statement,
        hints=(
            "`reconcile` already finds the memory that shares a subject. Where does it return it?",
            "Call `reconcile` first. If it would retire nothing, or a memory that is not later "
            "than `new`, its answer stands. Otherwise return a changed copy of that memory, and "
            "an empty list.",
            "The shape:\n\n    to_put, retired = reconcile(new, known)\n"
            "    if not retired or ...:\n        return to_put, retired\n"
            "    past = ...\n    return replace(retired[0], replaced=past, pinned=...), []",
        ),
    ),
    "erase-during-a-job": Check(
        erase_during_a_job,
        hints=(
            "Who does a lock keep out? And what can happen while a task waits for one?",
            "Both functions need the lock, and both must win it before they read. What was read "
            "earlier may have been deleted or added to in the meantime.",
            "The shape of both:\n\n    async with ...:\n        ...  # read\n        ...  # write",
        ),
    ),
    "purge-a-thread": Check(
        purge_a_thread,
        hints=(
            "In which order did lesson 15 copy and delete? And can a clue be in an old state only?",
            "`update_state` also works on an id that has never been used. Put the redacted "
            "messages there, and only then delete the old thread.",
            "The shape:\n\n    if not any(... for state in agent.get_state_history(...)):\n"
            "        return thread\n    copy = uuid4().hex\n"
            '    agent.update_state(..., {"messages": ...})\n    ...\n    return copy',
        ),
    ),
}
