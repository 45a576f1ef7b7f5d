import pytest

from course_utils.outcome import Status
from drivers.attempts import edit
from tests.support.proofs import Proof, outcome_of, prove

FILTER = 'filter={"outcome": "worked"}, '


def with_second_node(*lines):
    """The solution, with its own `ask_and_publish` made of these lines."""
    body = "".join(f"        {line}\n" for line in lines)
    node = f"    def ask_and_publish(state):\n{body}\n    builder = "
    return edit("    builder = ", node)


def filtered_afterwards(limit, test='hit.value["outcome"] == "worked"'):
    return edit(FILTER + "limit=2", f"limit={limit}", "in hits]", f"in hits if {test}][:2]")


def when_asked(test, action):
    """A second node that skips an empty or unchanged draft, and otherwise asks."""
    return with_second_node(
        'if state["draft"] in ("", instructions_for(store, state["user"])): return',
        'answer = interrupt(state["draft"])',
        f"if {test}: {action}",
    )


PUBLISH = 'publish(store, state["user"], state["draft"], state["feedback"])'
APPROVED = 'answer == "approve"'

PROOFS = {
    "episodes-that-worked": Proof(
        right=[
            """
                def similar_episodes(store, user, request):
                    found, offset, namespace = [], 0, ("users", user, "episodes")
                    while page := store.search(namespace, query=request, limit=500, offset=offset):
                        found += [hit.value for hit in page if hit.value["outcome"] == "worked"]
                        offset += len(page)
                    return found[:2]
                """,
            edit("limit=2", "limit=50", "in hits]", "in hits[:2]]"),
            filtered_afterwards(10_000),
        ],
        wrong={
            "looked only at the nearest 100.": filtered_afterwards(100),
            "looked only at the nearest 1,000.": filtered_afterwards(1000),
            "looked only at the nearest 1,024.": filtered_afterwards(1024),
            "with a score of -0.99": edit("in hits]", "in hits if hit.score > 0]"),
            "searched ('users', 'mei')": edit(', "episodes")', ")"),
            "(abandoned)": edit('"worked"', '{"$ne": "failed"}'),
            "['Task 36 (partly worked)'": filtered_afterwards(
                10**9, '"worked" in hit.value["outcome"]'
            ),
            "searched ('users', 'kofi', 'episodes')": edit('"users", user,', '"users", "kofi",'),
            "as its `query`": edit("query=request, ", ""),
            "with the nearest last": edit("in hits]", "in hits[::-1]]"),
            "got ['Task 40 (worked)'].": edit("limit=2", "limit=1"),
            "'Task 90 (worked)']": edit("limit=2", "limit=3"),
            "as it is stored": edit("hit.value for", 'hit.value | {"score": 1} for'),
            "episodes' values": edit("hit.value for", "hit for"),
        },
    ),
    "approve-what-was-shown": Proof(
        right=[
            """
                def make_review(editor, store, checkpointer):
                    def write(state):
                        current = instructions_for(store, state["user"])
                        draft = revise(editor, current, state["feedback"])
                        if not draft or draft == current:
                            return None
                        return Command(update={"draft": draft}, goto="ask")

                    def ask(state):
                        if interrupt("Is this right? " + state["draft"]) == "approve":
                            publish(store, state["user"], state["draft"], state["feedback"])

                    builder = StateGraph(Review).add_node(write).add_node(ask)
                    return builder.add_edge(START, "write").compile(checkpointer=checkpointer)
                """
        ],
        wrong={
            "called again": with_second_node(
                'write_draft(state) if interrupt(state["draft"]) else None', PUBLISH
            ),
            "one call to the editor, and it got 2": edit(
                "        return {", "        revise(editor, current, '')\n        return {"
            ),
            "before anyone had answered": with_second_node(PUBLISH, 'interrupt(state["draft"])'),
            'I answered "reject"': when_asked("answer", PUBLISH),
            'I answered "later"': when_asked('answer != "reject"', PUBLISH),
            'I answered "do not approve"': when_asked('"approve" in answer', PUBLISH),
            "I answered True": when_asked('answer in ("approve", True)', PUBLISH),
            "draft was empty": with_second_node(
                f'if interrupt(state["draft"]) == "approve": {PUBLISH}'
            ),
            "draft was unchanged": with_second_node(
                f'if state["draft"] and interrupt(state["draft"]) == "approve": {PUBLISH}'
            ),
            'are now "Rule 1 for mei."': when_asked(
                APPROVED, PUBLISH.replace('state["user"]', '"kofi"')
            ),
            "'reason': ''": when_asked(APPROVED, PUBLISH.replace('state["feedback"]', '""')),
            "'parent': 2}.": when_asked(APPROVED, f"{PUBLISH}; {PUBLISH}"),
            "the store changed too": when_asked(
                APPROVED, f'{PUBLISH}; publish(store, "ben", state["draft"], "")'
            ),
            "no pause": with_second_node("pass"),
            "got ['Approve?']": with_second_node('interrupt("Approve?")'),
            "given `checkpointer`": edit("checkpointer=checkpointer, ", ""),
            "instructions of kofi": edit("revise(editor, current", "revise(editor, DEFAULT"),
            "instructions of mei": edit('state["user"]', '"kofi"'),
            "feedback of kofi": edit('current, state["feedback"]', "current, FEEDBACK"),
            "in a variable, `DRAFTS`": """
                DRAFTS = {}

                def make_review(editor, store, checkpointer):
                    def review(state, config):
                        thread = config["configurable"]["thread_id"]
                        current = instructions_for(store, state["user"])
                        if thread not in DRAFTS:
                            DRAFTS[thread] = revise(editor, current, state["feedback"])
                        draft = DRAFTS[thread]
                        if draft not in ("", current) and interrupt(draft) == "approve":
                            publish(store, state["user"], draft, state["feedback"])
                        del DRAFTS[thread]

                    builder = StateGraph(Review).add_node(review).add_edge(START, "review")
                    return builder.compile(checkpointer=checkpointer)
                """,
            'are now "Reply in Quechua."': """
                LATEST = {}

                def make_review(editor, store, checkpointer):
                    def write(state):
                        current = instructions_for(store, state["user"])
                        LATEST["draft"] = revise(editor, current, state["feedback"])

                    def ask(state):
                        if interrupt(LATEST["draft"]) == "approve":
                            publish(store, state["user"], LATEST["draft"], state["feedback"])

                    builder = StateGraph(Review).add_sequence([write, ask]).add_edge(START, "write")
                    return builder.compile(checkpointer=checkpointer)
                """,
        },
    ),
    "undo-instructions": Proof(
        right=[
            """
                def undo(store, user):
                    items = store.search(("users", user, "instructions"), limit=1000)
                    parents = {int(item.key): item.value["parent"] for item in items}
                    number = parents.get(active_version(store, user), 0)
                    value = {"number": number} if number else None
                    store.put(("users", user), "active_version", value)
                    return number
                """
        ],
        wrong={
            "the number before": edit('active.value["parent"]', "int(active.key) - 1"),
            "the key \"4\" in ('users', 'kofi', 'instructions')": edit(
                "    return parent",
                "    store.delete(active.namespace, active.key)\n    return parent",
            ),
            "'number': '2'": edit('{"number": parent}', '{"number": str(parent)}'),
            "got {'version': 2}": edit('{"number": parent}', '{"version": parent}'),
            'returned "2"': edit("return parent", "return str(parent)"),
            "returned 4": edit("return parent", "return int(active.key)"),
            "returned None": edit("return 0", "return None"),
            "was at version 3, whose parent is 0. I called `undo`. Expected": edit(
                'active.value["parent"]', 'active.value["parent"] or int(active.key) - 1'
            ),
            "The user ravi": """
                def undo(store, user):
                    items = store.search(("users", user, "instructions"))
                    parents = {int(item.key): item.value["parent"] for item in items}
                    number = parents.get(active_version(store, user), 0)
                    store.put(("users", user), "active_version", {"number": number})
                    return number
                """,
            "Nothing moved": "def undo(store, user): return 2",
            "should return 2": edit("return parent", "return True"),
            "The user mei": edit('("users", user)', '("users", "kofi")'),
            "active.value": edit("    if active is None:\n        return 0\n", ""),
        },
    ),
    "warn-about-draft": Proof(
        right=[
            """
                def warnings_about(current, draft):
                    old, new = ({line.strip() for line in t.split("\\n")} for t in (current, draft))
                    long = ["too long"] if len(draft) > 600 else []
                    return long + ["dropped: " + line for line in old - new - {""}]
                """
        ],
        wrong={
            "A longer line": edit("not in rules(draft)", "not in draft"),
            "A shorter line": edit(
                "rule not in rules(draft)", "not any(new in rule for new in rules(draft))"
            ),
            "in capitals": edit(
                "rule not in rules(draft)", "rule.lower() not in rules(draft.lower())"
            ),
            "A line of spaces": edit(" if line.strip()", " if line"),
            "exactly 600": edit("> MAX", ">= MAX"),
            "It has 601 characters. ": edit("len(draft)", "len(current)"),
            "counting its spaces": edit("len(draft)", "len(draft.strip())"),
            "and no old rule": edit('warnings.append("too long")', 'return ["too long"]'),
            "drops every rule": edit("return warnings", "return warnings[:1]"),
            "got ['dropped: Be brief.']": edit(
                "in rules(current) if rule not in rules(draft)",
                "in rules(draft) if rule not in rules(current)",
            ),
            "pay. ']": edit("[line.strip() for", "[line.lstrip() for"),
            "Expected a list": edit("return warnings", "return set(warnings)"),
            "got []": "def warnings_about(current, draft): return []",
            "'dropped: '": edit(" if line.strip()", ""),
        },
    ),
}
TestProofs = prove("10", PROOFS)


@pytest.mark.parametrize(
    ("id", "attempt", "advice"),
    [
        ("episodes-that-worked", edit("limit=2", "limit=1"), "all failed"),
        ("episodes-that-worked", edit("limit=2", "limit=3"), "`query`"),
        ("episodes-that-worked", edit("in hits]", "in hits[::-1]]"), "`query`"),
        (
            "approve-what-was-shown",
            edit("        return {", "        revise(editor, current, '')\n        return {"),
            "resumes",
        ),
        ("undo-instructions", edit('active.value["parent"]', "1"), "number before"),
    ],
)
def test_no_cause_is_named_that_the_answer_does_not_have(id, attempt, advice):
    outcome = outcome_of("10", id, attempt)
    assert outcome.status is Status.WRONG and advice not in outcome.message


@pytest.mark.parametrize(
    ("id", "attempt", "input"),
    [
        ("approve-what-was-shown", when_asked(APPROVED, "1 / 0"), 'approved "Use metric units."'),
        (
            "approve-what-was-shown",
            when_asked(APPROVED, f"{PUBLISH}\n        else: 1 / 0"),
            'answered "reject"',
        ),
        ("undo-instructions", PROOFS["undo-instructions"].wrong["active.value"], "at version 0"),
    ],
)
def test_a_later_crash_names_its_input(id, attempt, input):
    outcome = outcome_of("10", id, attempt)
    assert outcome.status is Status.CRASHED and input in outcome.message
