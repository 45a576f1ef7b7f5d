"""Checks and hints for lesson 10: learning from experience."""

import math
from collections.abc import Iterable
from typing import Any

from langgraph.store.base import Op, PutOp, Result, SearchOp

from course_utils.checking.spec import Check, Wrong, trying
from course_utils.checking.trials import FreshStore, call, shown
from course_utils.exercises.lesson10_versions import approve_what_was_shown, undo_instructions

# Enough to fail an answer that filters after a search with a limit of up to about 1,000. One with
# a larger limit passes, though more failures would defeat it too. That keeps the check quick.
FAILURES = 1_100


def _on_a_circle(texts: Any) -> list[list[float]]:
    """Tasks are as near as their numbers are, whichever embedder is selected."""
    numbers = (text.removeprefix("Task ") for text in texts)
    angles = [float(each) / 100 if each[:1].isdigit() else 3 for each in numbers]
    return [[math.cos(angle), math.sin(angle)] for angle in angles]


def _episode(number: float, outcome: str = "worked") -> dict[str, str]:
    return {"request": f"Task {number:g}", "approach": "Some way.", "outcome": outcome}


class Episodes(FreshStore):
    """Kofi's three successes behind many nearer failures, and Mei's one. It notes each search."""

    def __init__(self) -> None:
        super().__init__(index={"embed": _on_a_circle, "dims": 2, "fields": ["request"]})
        self.searches: list[SearchOp] = []
        self.own = {
            "kofi": [
                *map(_episode, (90, 40, 60)),
                _episode(35, "abandoned"),
                _episode(36, "partly worked"),
                *(_episode(number / 1000, "failed") for number in range(FAILURES)),
            ],
            "mei": [_episode(50)],
            "noor": [],
        }
        for user, episodes in self.own.items():
            self.batch(PutOp(("users", user, "episodes"), e["request"], e) for e in episodes)
        self.put(("users", "mei", "plans"), "plan", _episode(51))

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        ops = list(ops)
        self.searches += [op for op in ops if isinstance(op, SearchOp)]
        return super().batch(ops)


def _episodes_fault(store: Episodes, user: str, request: str, got: Any, expected: Any) -> str:
    """What a wrong list and the searches behind it show about its cause, if anything."""
    for search in store.searches:
        if search.namespace_prefix != ("users", user, "episodes") and any(
            each not in store.own[user] for each in got
        ):
            return f"It searched {search.namespace_prefix}, which holds other things."
    if any(each not in store.own[user] for each in got):
        return f"Return each episode's value as it is stored, not {shown(got[0])}."
    if any(each["outcome"] != "worked" for each in got):
        return 'An episode whose outcome is not "worked" would be held up as an example.'
    if store.searches and all(search.query != request for search in store.searches):
        return "No search had the request as its `query`."
    if got == expected[::-1]:
        return "Those are the right two, with the nearest last."
    if len(got) < len(expected) and store.searches and not any(s.filter for s in store.searches):
        read = max(search.offset + search.limit for search in store.searches)
        if user == "kofi" and read <= FAILURES + 3:
            return (
                f"The nearest {FAILURES:,} all failed, and it looked only at the nearest "
                f"{read:,}. Can the store leave them out before the limit?"
            )
    return ""


def episodes_that_worked(similar_episodes: Any) -> str:
    store = Episodes()
    for user, request, numbers, about in [
        ("kofi", "Task 0", [40, 60], ""),
        ("kofi", "Task 99", [90, 60], ""),
        ("mei", "Task 50", [50], ""),
        ("mei", "Task 350", [50], " Her only episode is far from that, with a score of -0.99."),
        ("noor", "Task 50", [], ""),
    ]:
        store.searches.clear()
        expected = [_episode(number) for number in numbers]
        tried = f'I asked for episodes of {user} like "{request}".{about}'
        with trying(f"The user {user} had {len(store.own[user]):,} episodes."):
            got = call(similar_episodes, store, user, request)
        if not isinstance(got, list) or not all(isinstance(each, dict) for each in got):
            raise Wrong(f"{tried} Expected a list of the episodes' values, got {shown(got)}.")
        if got != expected:
            summary = [f"{each.get('request')} ({each.get('outcome')})" for each in got]
            raise Wrong(
                f"{tried} Expected {[each['request'] for each in expected]}, got {shown(summary)}. "
                + _episodes_fault(store, user, request, got, expected)
            )
    return f"It finds that user's two nearest successes, even behind {FAILURES:,} failures."


def warn_about_draft(warnings_about: Any) -> str:
    units, ask = "Use metric units.", "Ask first. Then pay."
    usual = f"{units}\n\n  {ask} "
    lost_units, lost_ask, long = f"dropped: {units}", f"dropped: {ask}", "too long"
    for current, draft, expected, about in [
        (usual, f"{usual}\nBe brief.", [], "This draft only adds a rule."),
        (usual, f"{units}\n", [lost_ask], "This draft lacks one line."),
        (usual, f"{ask} \n {units}", [], "Only the order, a blank line and outer spaces differ."),
        (usual, f"{units}\n{ask} Or do not.", [lost_ask], "A longer line is another line."),
        (usual, f"{ask}\nUse metric", [lost_units], "A shorter line is another line."),
        (usual, f"{ask}\n{units.upper()}", [lost_units], "A line in capitals is another line."),
        (usual, "", [lost_units, lost_ask], "An empty draft drops every rule."),
        (f"{units}\n  \n{ask}", f"{units}\n{ask}", [], "A line of spaces is blank."),
        ("", "Be brief.", [], "There was no rule to drop."),
        ("Say café.", "Be brief.", ["dropped: Say café."], "This draft replaces the only rule."),
        (usual, f"{usual}\n".ljust(600, "é"), [], "It has exactly 600 characters."),
        (usual, f"{usual}\n".ljust(601, "x"), [long], "It has 601 characters."),
        (usual, usual.ljust(601), [long], "It has 601 characters, counting its spaces."),
        (usual, "x" * 601, [lost_units, lost_ask, long], "It has 601 characters and no old rule."),
    ]:
        got = call(warnings_about, current, draft)
        quoted = repr(draft) if len(draft) < 80 else f"{draft[:50]!r} and so on"
        tried = f"The instructions were {current!r} and the draft was {quoted}. {about}"
        if not isinstance(got, list):
            raise Wrong(f"{tried} Expected a list, got {shown(got)}.")
        if sorted(map(str, got)) != sorted(expected):
            raise Wrong(f"{tried} Expected {expected}, got {shown(got)}.")
    return "It names each dropped rule, flags a draft that is too long, and passes a good one."


CHECKS = {
    "episodes-that-worked": Check(
        episodes_that_worked,
        hints=(
            "If you drop the failures from the nearest two, how many might be left?",
            "Let the store leave them out. `search` takes a `filter` together with a `query`, "
            "and applies it before the limit.",
            "The shape:\n\n    store.search(namespace, query=..., filter={...: ...}, limit=2)",
        ),
    ),
    "approve-what-was-shown": Check(
        approve_what_was_shown,
        hints=(
            "A resumed node runs again from its first line. Which nodes do not run again?",
            "Use two nodes. The first calls `revise` and returns the draft, which puts it in the "
            "state and so in the checkpoint. The second is `ask_and_publish`, from above.",
            'The shape:\n\n    def write_draft(state):\n        return {"draft": revise(...)}\n\n'
            "    builder = StateGraph(Review).add_node(write_draft).add_node(...)\n"
            '    builder.add_edge(START, "write_draft").add_edge(..., ...)',
        ),
    ),
    "undo-instructions": Check(
        undo_instructions,
        hints=(
            "Where did `publish` write down which version was active before?",
            "Get the active version's item, whose key is its number as a string. Version 0 has no "
            'item. Write its `parent` to the "active_version" item, as the rollback cell did.',
            "The shape:\n\n    item = store.get(..., str(active_version(store, user)))\n"
            '    if item is None:\n        return 0\n    store.put(..., ..., {"number": ...})\n'
            "    return ...",
        ),
    ),
    "warn-about-draft": Check(
        warn_about_draft,
        hints=(
            "How would you turn either text into a clean list of its rules?",
            "Use `splitlines`, `strip` each line and leave out the empty ones. Look for each old "
            "rule in the new list: `in` on the whole text would also match part of a line.",
            "The shape:\n\n    old = [... for line in current.splitlines() if ...]\n    new = ...\n"
            '    warnings = [f"dropped: {rule}" for rule in old if ...]\n    if ...:\n'
            '        warnings.append("too long")',
        ),
    ),
}
