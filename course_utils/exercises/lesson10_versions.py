"""The checks of lesson 10 that publish and undo versions of a user's instructions."""

import uuid
from typing import Any

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from course_utils.checking.spec import Wrong, trying
from course_utils.checking.trials import (
    Contents,
    FreshStore,
    built,
    call,
    contents,
    refuse_kept_variable,
    shown,
)
from course_utils.models.scripted import ScriptedChatModel

ACTIVE = "active_version"


def versions_of(user: str) -> tuple[str, ...]:
    return ("users", user, "instructions")


def _active_number(store: FreshStore, user: str) -> Any:
    return contents(store).get((("users", user), ACTIVE), {}).get("number", 0)


def _active(store: FreshStore, user: str) -> dict[str, Any]:
    return contents(store).get((versions_of(user), str(_active_number(store, user))), {})


def _all_but_the_pointer(store: FreshStore, user: str) -> Contents:
    return {at: value for at, value in contents(store).items() if at != (("users", user), ACTIVE)}


def _with_versions(store: FreshStore, user: str, parents: list[int]) -> None:
    """Versions 1, 2, ... with these parents, of which the last is active."""
    for number, parent in enumerate(parents, start=1):
        value = {"text": f"Rule {number} for {user}.", "reason": "Asked.", "parent": parent}
        store.put(versions_of(user), str(number), value)
    store.put(("users", user), ACTIVE, {"number": len(parents)})


class Reviews:
    """Starts and answers reviews with a learner's graph, on one store and one checkpointer."""

    def __init__(self, make_review: Any, *drafts: str) -> None:
        self.make_review = make_review
        self.editor = ScriptedChatModel(replies=[*drafts, "A draft that nobody read."])
        self.store, self.saver = FreshStore(), InMemorySaver()
        for user in ("kofi", "mei"):
            _with_versions(self.store, user, [0])
        self.restart()

    def restart(self) -> None:
        """Only the checkpointer and the store carry over."""
        self.graph = built(self.make_review, self.editor, self.store, self.saver)
        if self.graph.checkpointer is not self.saver:
            raise Wrong("The graph is not compiled with the given `checkpointer`.")

    def start(self, user: str, thread: str) -> list[Any]:
        """What the reviewer is asked."""
        before, calls = contents(self.store), len(self.editor.requests)
        current, feedback = _active(self.store, user)["text"], f"A wish of {user}."
        tried = f'I started a review for {user}, with the feedback "{feedback}".'
        with trying(f"{tried} The editor's draft was {shown(self.editor.replies[calls])}."):
            result = self.graph.invoke({"user": user, "feedback": feedback}, _ticket(thread))
        if contents(self.store) != before:
            raise Wrong(f"{tried} The store changed before anyone had answered.")
        if (made := len(self.editor.requests) - calls) != 1:
            raise Wrong(f"{tried} Expected one call to the editor, and it got {made}.")
        prompt = " ".join(message.text for message in self.editor.requests[-1])
        for name, text in [("instructions", current), ("feedback", feedback)]:
            if text not in prompt:
                raise Wrong(f'{tried} The editor was not sent the {name} of {user}, "{text}".')
        return [pause.value for pause in result.get("__interrupt__", [])]

    def show(self, user: str, thread: str, draft: str) -> None:
        if draft not in str(asked := self.start(user, thread)):
            raise Wrong(
                f'The editor drafted "{draft}" for {user}. Expected the graph to pause and show '
                f"that, got {shown(asked) if asked else 'no pause'}."
            )

    def answer(self, thread: str, answer: Any, tried: str) -> None:
        calls = len(self.editor.requests)
        with trying(tried):
            self.graph.invoke(Command(resume=answer), _ticket(thread))
        if len(self.editor.requests) > calls:
            raise Wrong(
                f"{tried} The editor was called again. What runs a second time when a node resumes?"
            )

    def approve(self, user: str, thread: str, draft: str, story: str) -> None:
        before, parent = _all_but_the_pointer(self.store, user), _active_number(self.store, user)
        tried = f'{story} I approved "{draft}" for {user}.'
        self.answer(thread, "approve", tried)
        if (got := _active(self.store, user).get("text")) != draft:
            raise Wrong(f"{tried} That user's active instructions are now {shown(got)}.")
        version = {"text": draft, "reason": f"A wish of {user}.", "parent": parent}
        if not version.items() <= _active(self.store, user).items():
            raise Wrong(
                f"{tried} Expected the version that the starter would publish, {version}, got "
                f"{shown(_active(self.store, user))}."
            )
        after = _all_but_the_pointer(self.store, user)
        if len(after) != len(before) + 1 or not before.items() <= after.items():
            raise Wrong(f"{tried} Besides one new version and its pointer, the store changed too.")


def _ticket(thread: str) -> Any:
    return {"configurable": {"thread_id": f"review-{thread}"}}


def approve_what_was_shown(make_review: Any) -> str:
    drafts = {"kofi": "Use metric units.", "mei": "Reply in Quechua."}
    reviews = Reviews(make_review, *drafts.values(), "Never use slang.")
    for user, draft in drafts.items():
        reviews.show(user, user, draft)
    for user, draft in drafts.items():
        reviews.restart()
        reviews.approve(user, user, draft, "I started two reviews and built the graph anew.")
    reviews.show("mei", "again", "Never use slang.")
    reviews.approve("mei", "again", "Never use slang.", "I started a second review for one user.")

    for answer in ("reject", "later", "do not approve", True):
        draft = f"Sign off with {uuid.uuid4()}."
        reviews = Reviews(make_review, draft)
        before = contents(reviews.store)
        with refuse_kept_variable(make_review, "Return the draft, so that it is in the state."):
            reviews.show("kofi", "kofi", draft)
        tried = f"I answered {shown(answer)} to a review for kofi."
        reviews.answer("kofi", answer, tried)
        if contents(reviews.store) != before:
            raise Wrong(f'{tried} The store changed, and only "approve" may change it.')

    for kind, draft in [("empty", " \n"), ("unchanged", "Rule 1 for kofi.")]:
        if Reviews(make_review, draft).start("kofi", "kofi"):
            raise Wrong(
                f"The editor's draft was {kind}. Expected the run to end without asking anyone, "
                "and it paused."
            )
    return "The editor runs once, and a user gets exactly the draft that was approved for them."


def undo_instructions(undo: Any) -> str:
    store = FreshStore()
    _with_versions(store, "kofi", [0, 1, 2, 2])
    _with_versions(store, "mei", [0, 1, 0])
    _with_versions(store, "ravi", [*range(119), 7])
    for user, start, expected in [
        ("kofi", 4, 2),
        ("mei", 3, 0),
        ("kofi", 2, 1),
        ("kofi", 1, 0),
        ("kofi", 0, 0),
        ("noor", 0, 0),
        ("ravi", 120, 7),
    ]:
        before = _all_but_the_pointer(store, user)
        parent = f", whose parent is {expected}" if start else ""
        state = f"The user {user} was at version {start}{parent}."
        with trying(state):
            returned = call(undo, store, user)
        tried = f"{state} I called `undo`."
        if (after := _all_but_the_pointer(store, user)) != before:
            namespace, key = next(at for at in before | after if before.get(at) != after.get(at))
            raise Wrong(
                f'{tried} Something changed besides the key "{ACTIVE}" in {("users", user)}: '
                f"the key {shown(key)} in {namespace}."
            )
        pointer = contents(store).get((("users", user), ACTIVE), {"number": 0})
        if (got := pointer.get("number")) != expected:
            cause = ""
            if got == start:
                cause = "Nothing moved."
            elif got == start - 1 and start:
                cause = "That is the number before, which need not be the parent."
            raise Wrong(
                f"{tried} Expected the \"{ACTIVE}\" item to be {{'number': {expected}}}, got "
                f"{shown(pointer)}. {cause}"
            )
        if returned != expected:
            raise Wrong(f"{tried} It should return {expected}, and returned {shown(returned)}.")
    return "It follows the parents back to the default, stops there, and keeps every version."
