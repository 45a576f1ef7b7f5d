"""Checks and hints for lesson 12: safe memory."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise, permutations
from typing import Any

from course_utils.checking.spec import Check, Wrong, trying
from course_utils.checking.trials import call, shown
from course_utils.exercises.lesson12_gate import tighten_write_gate
from course_utils.exercises.lesson12_user_data import erase_user, export_user

# Whether a reader sees an owner's text, given the users in the order of their saves.
Visibility = Callable[[str, str, list[str]], bool]
FAULTS: dict[str, Visibility] = {
    "every user loads everybody's texts": lambda reader, owner, order: True,
    "`load` always returns an empty list": lambda reader, owner, order: False,
    "the first user's texts reach everybody else": (
        lambda reader, owner, order: owner == reader or owner in order[:1]
    ),
    "the first user to save loads everybody's texts": (
        lambda reader, owner, order: owner == reader or [reader] == order[:1]
    ),
    "an id loads the texts of any longer id that starts with it": (
        lambda reader, owner, order: owner.startswith(reader)
    ),
    "an id loads the texts of any shorter id that it starts with": (
        lambda reader, owner, order: reader.startswith(owner)
    ),
    "users get each other's texts in place of their own": (
        lambda reader, owner, order: (reader, owner) in pairwise([*order, *order[:1]])
    ),
}


@dataclass
class Memory:
    """A `save` and a `load` that record how a learner's test uses them."""

    sees: Visibility
    saved: list[tuple[str, str]] = field(default_factory=list)
    loads: list[tuple[str, list[str]]] = field(default_factory=list)
    returned: object = None

    def save(self, user: str, text: str) -> None:
        self.saved.append((user, text))

    def load(self, user: str) -> list[str]:
        order = [owner for owner, _ in self.saved]
        texts = [text for owner, text in self.saved if self.sees(user, owner, order)]
        self.loads.append((user, texts))
        return list(texts)

    def objection(self, test: Any) -> Exception | None:
        """What a learner's test says about this memory, if it fails."""
        try:
            self.returned = call(test, self.save, self.load)
        except (AssertionError, IndexError) as error:  # `load(user)[0]` fails a test just as well
            return error
        except ValueError as error:
            if "to unpack" not in str(error):  # and so does `[text] = load(user)`
                raise
            return error
        return None

    def usage(self) -> str:
        loaded = ", ".join(f"{shown(texts)} for {shown(user)}" for user, texts in self.loads[:6])
        more = ", and more" if len(self.loads) > 6 else ""
        return f"It saved {shown(self.saved) if self.saved else 'nothing'}, and loaded " + (
            f"{loaded or 'nothing'}{more}."
        )


def isolation_test(assert_isolated: Any) -> str:
    sound = Memory(lambda reader, owner, order: reader == owner)
    with trying("The memory was the correct one."):
        error = sound.objection(assert_isolated)
    if error:
        raise Wrong(f"Your test failed on the correct memory, with {error!r}. {sound.usage()}")
    ids = {str(user) for user, _ in [*sound.saved, *sound.loads]}
    has_prefix = any(one.startswith(other) for one, other in permutations(ids, 2))
    for fault, sees in FAULTS.items():
        memory = Memory(sees)
        with trying(f"The memory was one in which {fault}."):
            error = memory.objection(assert_isolated)
        if not error:
            needs_prefix = "starts with" in fault and not has_prefix
            cause = "None of your ids starts with another." if needs_prefix else memory.usage()
            if memory.returned is False:
                cause = "It returned False, and a test fails only by raising. Use `assert`."
            raise Wrong(f"Your test passed on a memory in which {fault}. {cause}")
    return f"It passes the correct memory and catches all {len(FAULTS)} faulty ones."


CHECKS = {
    "isolation-test": Check(
        isolation_test,
        hints=(
            "How many users does it take to see a leak, and what should their ids look like?",
            "Save a different text for each user, with one id that starts with another. Only when "
            "all have saved, assert that each loads their own text and nothing else.",
            "The shape:\n\n    texts = {...: ..., ...: ...}\n    for user, text in texts.items():\n"
            "        ...\n    for user, text in texts.items():\n        assert ... == [...]",
        ),
    ),
    "tighten-write-gate": Check(
        tighten_write_gate,
        hints=(
            "Which text should go into the value: the model's, or the user's?",
            "Make a list of the user's sentences and whole messages for which `holds` is true. "
            "`min` with `key=len` picks the shortest. Search that for a secret, and save that.",
            "The shape:\n\n"
            "    found = [part for text in typed for part in [*sentences(text), text] if ...]\n"
            '    if not found:\n        return "Not saved: ..."\n    said = ...\n'
            '    if ...:\n        return "Not saved: ..."',
        ),
    ),
    "erase-user": Check(
        erase_user,
        hints=(
            "How many items does one `search` return? And how can you learn a user's thread ids?",
            "Search and delete until a search comes back empty. Then collect the thread ids from "
            "`checkpointer.list` in a set, and only afterwards call `delete_thread` on each.",
            "The shape:\n\n    while items := store.search(...):\n        ...\n"
            "    ids = {... for saved in checkpointer.list(None, filter=...)}\n"
            "    for thread_id in ids:\n        ...",
        ),
    ),
    "export-user": Check(
        export_user,
        hints=(
            "Nothing is deleted this time, so how do you get past the first page?",
            "Page with `offset` until a page is empty. Collect the thread ids as for erasure, then "
            "go through each thread's states, oldest first, and keep the messages that you have "
            "not met yet. Items and messages are not JSON: copy their fields.",
            "The shape:\n\n    while page := agent.store.search(..., offset=len(items)):\n"
            "        items += [{...} for item in page]\n    for thread_id in {...}:\n"
            "        texts = {}\n"
            "        for state in reversed(list(agent.get_state_history(...))):\n"
            '            for message in state.values.get("messages", []):\n'
            "                texts[message.id] = ...\n"
            "        threads[thread_id] = ...",
        ),
    ),
}
