"""Checks and hints for lesson 03: reading memory in tools."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from course_utils.checking.spec import Check, Wrong
from course_utils.checking.trials import Contents, ToolTrial, shown
from course_utils.exercises.reading import Place, WatchedStore


def expect_value(
    tried: str, got: str, value: str, meanings: dict[str, str], where: str = ""
) -> None:
    """The reply holds the value, with or without words around it, and no other known text.

    `meanings` says what each known text is, and `where` how the answer missed the item.
    """
    reply = got.casefold()
    others = [text for text in meanings if text and text != value and text.casefold() in reply]
    if value in got and not others:
        return
    cause = where
    if others and value and value in got:
        cause = f" It should not also hold {meanings[others[0]]}."
    elif others:
        cause = f" That is {meanings[others[0]]}.{where}"
    raise Wrong(f'{tried} Expected "{value}", got {shown(got)}.{cause}')


def expect_sentence(tried: str, got: str, sentence: str, meanings: dict[str, str]) -> None:
    """The reply is the task's sentence for a miss, give or take capitals and the full stop."""
    if got.strip().rstrip(".").casefold() != sentence.rstrip(".").casefold():
        held = [what for text, what in meanings.items() if text and text in got]
        cause = f" That holds {held[0]}." if held else ""
        raise Wrong(f'{tried} Expected "{sentence}", got {shown(got)}.{cause}')


def user_from_context(get_address: Any) -> str:
    look_up = ToolTrial(get_address)
    streets = {"kofi": "4 Palm Road", "mei": "88 Canal Street", "meike": "2 Dune Lane"}
    items: Contents = {(("users", user), "profile"): {"job": "pilot"} for user in ("mei", "omar")}
    items |= {(("users", user), "address"): {"street": text} for user, text in streets.items()}
    meanings = {text: f"{user}'s address" for user, text in streets.items()}
    meanings |= {"pilot": "part of the profile", "No address": "the reply for a missing address"}
    store = WatchedStore(items)
    for user, street in streets.items():
        tried = f"The caller, {user}, has an address."
        got = store.read(tried, partial(look_up, store, user))
        expect_value(tried, got, street, meanings, store.missed(("users", user), "address"))
    for user in ("noor", "omar"):
        tried = f"The caller, {user}, has no address."
        got = store.read(tried, partial(look_up, store, user))
        if any(street in got for street in streets.values()):
            raise Wrong(f"{tried} The tool gave somebody else's: {shown(got)}.")
    return "The model has no say in whose address is read."


NO_PREFERENCE = "No preference is saved."


def read_preference(get_preference: Any) -> str:
    look_up = ToolTrial(get_preference, "topic")
    saved = {
        "kofi": {"music": "Highlife", "hotel": "quiet room"},
        "mei": {"music": "opera", "carpet": "wool", "car": "electric"},
    }
    items: Contents = {(("users", user), "profile"): {"hotel": "Ritz"} for user in ("mei", "omar")}
    items |= {(("users", user), "preferences"): dict(each) for user, each in saved.items()}
    meanings = {
        value: f"{user}'s preference for {topic}"
        for user, preferences in saved.items()
        for topic, value in preferences.items()
    } | {"Ritz": "a field of the profile", "No preference": "the reply for a miss"}
    store = WatchedStore(items)

    for user, preferences in saved.items():
        for topic, value in preferences.items():
            tried = f"The caller, {user}, asks for {topic} and has saved it."
            got = store.read(tried, partial(look_up, store, user, topic=topic))
            expect_value(tried, got, value, meanings, store.missed(("users", user), "preferences"))
    del meanings["No preference"]
    for user, topic, why in [
        ("mei", "hotel", "has other preferences only"),
        ("mei", "pet", "has other preferences only"),
        ("noor", "hotel", "has saved nothing"),
        ("omar", "hotel", "has only a profile"),
    ]:
        tried = f"The caller, {user}, asks for {topic} and {why}."
        got = store.read(tried, partial(look_up, store, user, topic=topic))
        expect_sentence(tried, got, NO_PREFERENCE, meanings)
    return "It returns one preference of the caller's, and survives both kinds of miss."


@dataclass(frozen=True)
class WorkContext:
    user_id: str
    org_id: str


def setting(kind: str, owner: str, name: str) -> Place:
    return (kind, owner, "settings"), name


SETTINGS = {
    (("users", "mei", "drafts"), "units"): "stones",
    (("orgs", "bakery", "drafts"), "units"): "bushels",
    setting("orgs", "bakery", "oven_timer"): "bell",
    setting("orgs", "bakery", "units"): "grams",
    setting("orgs", "bakery", "oven"): "wood-fired",
    setting("orgs", "bakery", "signature"): "Baked with love",
    setting("orgs", "diner", "units"): "ounces",
    setting("users", "kofi", "units"): "cups",
    setting("users", "kofi", "theme"): "dark",
    setting("users", "kofi", "signature"): "",
    **{setting("orgs", "diner", f"table{n}"): f"{n} chairs" for n in range(10, 20)},
    setting("orgs", "diner", "opens"): "at dawn",
}
# Who asks for what, and how things stand.
CASES = [
    ("mei", "bakery", "units", "Only the bakery has set it."),
    ("mei", "diner", "units", "Only the diner has set it."),
    ("kofi", "bakery", "units", "Both have set it."),
    ("kofi", "bakery", "oven", "He has overridden other settings, but not this one."),
    ("kofi", "bakery", "theme", "Only he has set it."),
    ("kofi", "bakery", "signature", "He has overridden it with an empty text."),
    ("noor", "diner", "opens", "It is one of the diner's twelve settings."),
    ("noor", "diner", "oven", "Neither has set it."),
    ("mei", "bakery", "theme", "Neither has set it."),
    ("noor", "kiosk", "units", "Neither has any settings."),
]


def organisation_default(get_setting: Any) -> str:
    look_up = ToolTrial(get_setting, "name")
    store = WatchedStore({place: {"value": value} for place, value in SETTINGS.items()})
    meanings = {value: f"the value of {key} in {at}" for (at, key), value in SETTINGS.items()}
    for user, org, name, state in CASES:
        tried = f"The caller, {user} of the {org}, asks for {name}. {state}"
        got = store.read(tried, partial(look_up, store, WorkContext(user, org), name=name))
        places = [setting("users", user, name), setting("orgs", org, name)]
        place = next((each for each in places if each in SETTINGS), None)
        if place is None:
            expect_sentence(tried, got, "Not set.", meanings)
            continue
        value, miss = SETTINGS[place], {"Not set": "the reply for a miss"}
        expect_value(tried, got, value, meanings | miss, store.missed(*place))
        if got.replace("'", '"') == f'{{"value": "{value}"}}':
            raise Wrong(f'{tried} Expected "{value}", and got the dictionary around it: {got}.')
    return "A user's own setting wins, and each organisation sees only its own defaults."


CHECKS = {
    "user-from-context": Check(
        user_from_context,
        hints=(
            "Where does `get_profile` get the user's id from?",
            "Every ordinary parameter is filled in by the model. Remove `user_id`, and read it "
            "from the runtime.",
            "The shape:\n\n    def get_address(runtime: ToolRuntime[Context]) -> str:\n"
            '        item = runtime.store.get(("users", ...), "address")',
        ),
    ),
    "read-preference": Check(
        read_preference,
        hints=(
            "What does `get` return for Ben, who has no preferences? And what if Ana is asked "
            "about a topic that she never mentioned?",
            'The key is always `"preferences"`, and the topic is a field in the value. A '
            "dictionary's own `.get` takes a default.",
            'The shape:\n\n    item = runtime.store.get(("users", ...), "preferences")\n'
            "    preferences = ... if item else {}\n    return preferences.get(..., ...)",
        ),
    ),
    "organisation-default": Check(
        organisation_default,
        hints=(
            "Which three things made `get_preference` a tool with access to the store?",
            "It needs `@tool`, a docstring and a `ToolRuntime[WorkContext]` parameter beside "
            "`name`. Then try two namespaces, the more specific first.",
            "The shape:\n\n    @tool\n"
            "    def get_setting(name: str, runtime: ToolRuntime[WorkContext]) -> str:\n"
            '        """..."""\n        item = runtime.store.get(...) or runtime.store.get(...)\n'
            "        return ... if item else ...",
        ),
    ),
}
