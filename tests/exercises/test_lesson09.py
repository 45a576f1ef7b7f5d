import textwrap

import pytest

from course_utils.outcome import Status
from drivers.attempts import edit
from tests.support.proofs import Proof, outcome_of, prove

# It meets the task's two rules and does no more: it drops pins and confirms nothing.
TWO_RULES = textwrap.dedent(
    """
    def apply_decision(store, user, decision, text, day):
        memories, history = ("users", user, "memories"), ("users", user, "history")
        old = store.get(memories, decision.key)
        if decision.action == "delete":
            store.delete(memories, decision.key)
            return
        known = {item.value["text"].casefold() for item in store.search(memories, limit=100)}
        if text.casefold() in known or (old and decision.action == "ignore"):
            return
        if old and decision.action == "update":
            store.put(history, old.key, old.value | {"valid_to": day})
            store.delete(memories, old.key)
        save(store, user, text, day)
    """
)
SAVE, GET = "save(store, user, text, day)", "store.get(memories, decision.key)"
BY_HAND = '{"text": text, "valid_from": day}'
RANK = 'memory.get("pinned", False), strength(memory, today)'


def two_rules(*old_and_new):
    return edit(*old_and_new)(TWO_RULES)


PROOFS = {
    "shortlist-for-judge": Proof(
        right=[
            """
            def shortlist(store, user, text):
                hits = store.search(("users", user, "memories"), query=text, limit=50)
                return dict((hit.key, hit.value["text"]) for hit in reversed(hits[:5]))
            """,
            """
            async def shortlist(store, user, text):
                hits = await store.asearch(("users", user, "memories"), query=text)
                best = sorted(hits, key=lambda hit: -hit.score)[:5]
                return {hit.key: hit.value["text"] for hit in best}
            """,
        ],
        wrong={
            "leaves out 1 of them": edit("in hits}", "in hits if hit.score > 0}"),
            "leaves out 3 of them": edit("in hits}", "in hits if hit.score > 0.5}"),
            'shortlist of mei for "Fact 0."': edit("in hits}", "in hits if hit.score > -0.6}"),
            "'history-Fact 0.0.'": edit(', "memories")', ")"),
            "Got {}. It was right until": edit(
                ', "memories")', ")", "in hits}", 'in hits if hit.namespace[2] == "memories"}'
            ),
            "nearer items in ('users', 'kofi', 'notes')": """
                def shortlist(store, user, text):
                    hits = store.search(("users", user), query=text, limit=1000)
                    hits = [hit for hit in hits if hit.namespace[2] != "history"][:5]
                    return {hit.key: hit.value["text"] for hit in hits}
                """,
            '"kofi-25" is not the key': edit('"users", user,', '"users", "kofi",'),
            "That is 7 memories": edit(", limit=5", ""),
            "That is 6 memories": edit("limit=5", "limit=6"),
            "without a `query`": edit("query=text, ", ""),
            '"Fact 180."': edit("query=text", 'query="Fact 0."'),
            "that memory's text": edit('hit.value["text"]', "hit.value"),
            '"Fact 25." is not the key': edit(
                'hit.key: hit.value["text"]', 'hit.value["text"]: hit.key'
            ),
            "Expected a dictionary": "def shortlist(store, user, text): return []",
        },
    ),
    "apply-decision": Proof(
        right=[
            TWO_RULES,
            two_rules(SAVE, f"store.put(memories, day + text, {BY_HAND})"),
            """
            def apply_decision(store, user, decision, text, day):
                items = store.search(("users", user, "memories"), limit=500)
                if decision.action != "delete":
                    if any(item.value["text"].lower() == text.lower() for item in items):
                        return
                    if decision.key not in [item.key for item in items]:
                        decision = Decision(action="add", key="")
                carry_out(store, user, decision, text, day)
            """,
            edit(
                '{"pinned": True} if pinned else {}',
                '{"pinned": pinned or current[key].get("pinned", False)}',
            ),
        ],
        wrong={
            "it repeats nothing": two_rules(
                '(old and decision.action == "ignore")', "decision.action == 'ignore'"
            ),
            "An empty key": two_rules(
                "(old and decision", "((old or not decision.key) and decision"
            ),
            "may be right": two_rules(' or (old and decision.action == "ignore")', ""),
            "only in letter case": two_rules(".casefold()", ""),
            "This time there were 100": two_rules("limit=100", "limit=99"),
            "only part of a memory": two_rules(
                "text.casefold() in known", "any(text.casefold() in each for each in known)"
            ),
            "only contains a memory": two_rules(
                "text.casefold() in known", "any(each in text.casefold() for each in known)"
            ),
            "so it is news": two_rules("search(memories", 'search(("users", user)'),
            "That key is only in the history": two_rules(
                GET, f"{GET} or store.get(history, decision.key)"
            ),
            "moves to the history": two_rules(' | {"valid_to": day}', ""),
            "is not a fact": two_rules(
                'if decision.action == "delete"', 'if old and decision.action == "delete"'
            ),
            "A delete goes ahead": two_rules(
                '"delete":\n', '"delete":\n        if old and old.value["text"] == text: return\n'
            ),
            "leaves the memory that it names alone": two_rules(
                'old and decision.action == "update"', "old"
            ),
            "the very memory": two_rules(
                "text.casefold() in known",
                '(text.casefold() in known and decision.action != "update")',
            ),
            "old.key": two_rules(
                'old and decision.action == "update"', 'decision.action == "update"'
            ),
            "The user mei": two_rules("save(store, user", 'save(store, "kofi"'),
            "on 2034-01-01": two_rules('"valid_to": day', '"valid_to": "2033-09-09"'),
            "on 2035-01-01": two_rules("history, old.key", 'history, "last"'),
            "two new facts on one day": two_rules(SAVE, f"store.put(memories, day, {BY_HAND})"),
            "replaces none that was": two_rules(
                SAVE, f'store.put(memories, day + text, {BY_HAND} | {{"pinned": True}})'
            ),
            'pinned of "I live in Cusco." became None': edit(
                'current[key] | {"last_confirmed": day} | pin',
                '{name: current[key][name] for name in ("text", "valid_from", "last_confirmed")}',
            ),
            'memories gained "I work as a pilot." (from 2033-09-09)': edit(
                '{"last_confirmed": day}', '{"valid_from": day}'
            ),
            "Got: no change": "def apply_decision(store, user, decision, text, day): pass",
        },
    ),
    "true-on-day": Proof(
        right=[
            """
            def true_on(store, user, day):
                return [
                    item.value["text"]
                    for kind in ("history", "memories")
                    for item in store.search(("users", user, kind), limit=1000)
                    if item.value["valid_from"] <= day < item.value.get("valid_to", "9999")
                ]
            """,
            edit("return [", "return sorted({", "<= day]", "<= day})"),
        ],
        wrong={
            "`valid_to` day does not count": edit("day < item", "day <= item"),
            "`valid_from` day counts": edit("<= day]", "< day]"),
            "on 2031-01-01. Expected ['I live in Accra.'], got []": edit(
                "current + [", "current or ["
            ),
            "Accra is there twice": edit("<= day]", '<= day or "valid_to" not in item.value]'),
            "'last_confirmed': '2034-06-06'": edit(
                'value["valid_from"]', 'value.get("last_confirmed", item.value["valid_from"])'
            ),
            "100 current and 10 past. Unless": edit('"history"), limit=100', '"history")'),
            "99 current and 99 past.": edit("limit=100", "limit=99"),
            "got 100: 100 current and 0 past": edit(
                "not_ended if", "{i.key: i for i in not_ended[::-1]}.values() if"
            ),
            "Nothing was stored about Mei": edit('"users", user,', '"users", "kofi",'),
            "Search just the two": """
                def true_on(store, user, day):
                    values = [item.value for item in store.search(("users", user), limit=500)]
                    true = [v for v in values if v["valid_from"] <= day < v.get("valid_to", "9")]
                    return [value["text"] for value in true]
                """,
            "a list of texts, got [{": edit('item.value["text"] for', "item.value for"),
            "a list of texts, got {": edit("return [", "return {", "<= day]", "<= day}"),
        },
    ),
    "fit-memory-budget": Proof(
        right=[
            """
            def within_budget(memories, today, budget):
                memories.sort(key=lambda m: -strength(m, today) - 2 * bool(m.get("pinned")))
                taken = []
                for memory in memories:
                    if len("".join(taken) + memory["text"]) <= budget:
                        taken.insert(0, memory["text"])
                return taken
            """,
            edit("strength(memory, today)", 'memory["last_confirmed"]'),
        ],
        wrong={
            "budget of 20. Expected ['I keep hens.'], got ['I play chess.']": edit(
                ", reverse=True", ""
            ),
            "got ['I keep hens.', 'I play chess.']": edit(
                '            budget -= len(memory["text"])\n', ""
            ),
            "13 characters are left and it has 13": edit("<= budget", "< budget"),
            "budget of 30": edit(
                "    return chosen", "        else:\n            break\n    return chosen"
            ),
            "budget of 50": edit("strength(memory, today)", '-len(memory["text"])'),
            '"I have asthma." (pinned) comes, 15': edit(RANK, "strength(memory, today)"),
            '"I have asthma." (pinned) comes, 2': edit(
                "if len(", 'if memory.get("pinned") or len('
            ),
            '"I use a ramp." (pinned)': edit(
                RANK, '(1, 0) if memory.get("pinned") else (0, strength(memory, today))'
            ),
            "got ['I ski.']": edit('memory.get("pinned", False)', '"pinned" in memory'),
            '"I run a café." comes, 13': edit(
                'len(memory["text"])', 'len(memory["text"].encode())'
            ),
            '"I ski." comes': edit("<= budget:", "<= budget and max(priority(memory)) > 0.01:"),
            "budget of 500": edit("return chosen", "return chosen[:10]"),
            "a list of texts": edit("return chosen", "return tuple(chosen)"),
            "KeyError": edit('.get("pinned", False)', '["pinned"]'),
            "got []": "def within_budget(memories, today, budget): return []",
        },
    ),
}
TestProofs = prove("09", PROOFS)


@pytest.mark.parametrize(
    ("attempt", "gap"),
    [
        (edit("text, day, pinned)", "text, day)"), "the memory that replaced it is not"),
        (edit('{"last_confirmed": day}', "{}"), "did not move its `last_confirmed`"),
        (edit("decision.key not in same", "not same"), "Quito is still current"),
        (
            edit(
                "save(store, user, text, day, pinned)",
                f'store.put(memories, day + text, {BY_HAND} | {{"pinned": pinned}})',
            ),
            "has no `last_confirmed`",
        ),
    ],
)
def test_an_answer_that_meets_the_rules_passes_and_is_told_its_one_gap(attempt, gap):
    outcome = outcome_of("09", "apply-decision", attempt)
    assert outcome.status is Status.CORRECT
    _, only = outcome.message.split("\n\n")
    assert gap in only


def test_the_solution_leaves_no_gap():
    assert "worth mending" not in outcome_of("09", "apply-decision", edit()).message


@pytest.mark.parametrize(
    ("id", "attempt", "advice"),
    [
        ("shortlist-for-judge", edit("query=text", 'query="Fact 0."'), "`query`"),
        ("shortlist-for-judge", edit("limit=5", "limit=4"), "prefix"),
        ("true-on-day", edit("limit=100", "limit=99"), "returns ten"),
        ("true-on-day", edit("current + [", "current or ["), "that day"),
    ],
)
def test_no_cause_is_named_that_the_answer_does_not_have(id, attempt, advice):
    outcome = outcome_of("09", id, attempt)
    assert outcome.status is Status.WRONG and advice not in outcome.message


def test_a_crash_names_the_decision():
    attempt = PROOFS["apply-decision"].wrong["old.key"]
    assert 'update with the key "m7"' in outcome_of("09", "apply-decision", attempt).message
