"""What lesson 09's own cells do, alone and together on one store."""

from datetime import date, timedelta
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langgraph.store.memory import InMemoryStore

from course_utils import ScriptedChatModel, StubEmbeddings
from tests.support.solution_cells import SolutionRun

LISBON, OSLO, TEA, COFFEE = "I live in Lisbon.", "I moved to Oslo.", "I like tea.", "I like coffee."
NUTS, EGGS = "I can't eat nuts.", "I can't eat nuts or eggs."
either_writer = pytest.mark.parametrize("writer", ["carry_out", "apply_decision"])


@cache
def solution():
    return SolutionRun("09").through("budget=80")


def values(store, kind):
    return [item.value for item in store.search(("users", "ana", kind))]


def texts(store, kind):
    return sorted(value["text"] for value in values(store, kind))


@pytest.fixture
def run():
    return SolutionRun("09")


def test_without_upkeep_the_old_city_is_the_best_match(run):
    lesson = run.through("Where do I live?")
    assert lesson.untended.search(lesson.ANA, query="Where do I live?")[0].value["text"] == LISBON


def test_every_threshold_gets_something_wrong(run):
    lesson = run.through("def similarity")
    low, *_, high = map(lesson.kept_with, lesson.THRESHOLDS)
    assert LISBON not in low and COFFEE not in low
    assert sorted(high) == sorted([LISBON, OSLO, TEA, COFFEE])
    for hundredths in range(-10, 101, 5):
        assert sorted(lesson.kept_with(hundredths / 100)) != sorted([OSLO, TEA, COFFEE])
    scores = [lesson.similarity(old, new) for old, new, _ in lesson.PAIRS]
    assert scores == sorted(scores, reverse=True)


def test_reconciling_keeps_one_city_both_drinks_and_no_repeat(run):
    lesson = run.through('decide(judge, store, "ana", text)')
    assert texts(lesson.store, "memories") == sorted([OSLO, TEA, COFFEE])
    (past,) = values(lesson.store, "history")
    assert (past["text"], past["valid_from"], past["valid_to"]) == (
        LISBON,
        "2031-01-10",
        "2031-06-01",
    )
    # A real model could have made the scripted decisions: each key was in its prompt.
    for decision, request in zip(lesson.judge.replies, lesson.judge.requests, strict=True):
        assert decision.key in request[-1].text

    lesson = run.through("Forget that I like coffee.")
    assert texts(lesson.store, "memories") == sorted([OSLO, TEA])
    assert texts(lesson.store, "history") == [LISBON]


@pytest.mark.parametrize(
    "reply", ["No idea.", {"action": "merge", "key": ""}, {}, {"action": "update", "key": "m1"}]
)
def test_an_unusable_reply_still_saves_the_statement(run, reply):
    lesson, store = run.through("def carry_out"), InMemoryStore()
    decision = lesson.decide(ScriptedChatModel(replies=[reply]), store, "ana", OSLO)
    lesson.carry_out(store, "ana", decision, OSLO, "2031-06-01")
    assert texts(store, "memories") == [OSLO]


def test_the_in_memory_store_cannot_filter_on_these_dates(run):
    lesson = run.through("Where do I live?")
    with pytest.raises(ValueError, match="could not convert"):
        lesson.untended.search(lesson.ANA, filter={"valid_from": {"$lte": "2031-02-01"}})


def test_the_allergy_is_weakest_and_the_budget_keeps_it_and_not_the_sofa():
    lesson = solution()
    assert min(lesson.AGEING, key=lambda each: lesson.strength(each, "2031-12-31"))["text"] == EGGS
    chosen = lesson.within_budget(lesson.AGEING, "2031-12-31", budget=80)
    assert EGGS in chosen and len(chosen) == 3 and "sofa" not in str(chosen)


@either_writer
def test_an_update_keeps_the_pin_even_when_it_is_retried(writer):
    lesson, store = solution(), InMemoryStore()
    lesson.save(store, "ana", NUTS, "2031-01-01", pinned=True)
    decision = lesson.Decision(action="update", key=lesson.key_for(NUTS, "2031-01-01"))
    for _ in range(2):
        getattr(lesson, writer)(store, "ana", decision, EGGS, "2031-02-02")
        assert [(each["text"], each["pinned"]) for each in values(store, "memories")] == [
            (EGGS, True)
        ]


@pytest.mark.parametrize("first_move", ["update", "add"])
def test_moving_back_retires_oslo_however_oslo_was_saved(first_move):
    lesson, store = solution(), InMemoryStore()
    for action, key, text, day in [
        ("add", "", LISBON, "2031-01-10"),
        (first_move, lesson.key_for(LISBON, "2031-01-10"), OSLO, "2031-06-01"),
        ("update", lesson.key_for(OSLO, "2031-06-01"), LISBON, "2031-11-01"),
    ]:
        lesson.apply_decision(store, "ana", lesson.Decision(action=action, key=key), text, day)
    assert texts(store, "memories") == lesson.true_on(store, "ana", "2031-11-01") == [LISBON]
    assert OSLO in lesson.true_on(store, "ana", "2031-10-31")


def days(gaps):
    today = date(2031, 1, 1)
    for gap in gaps:
        today += timedelta(gap)
        yield today.isoformat()


TOPICS = {"home": [LISBON, OSLO, "Я живу в Риге."], "diet": [NUTS, EGGS], "drink": [TEA, COFFEE]}
SAYINGS = [(topic, text) for topic in TOPICS for text in [*TOPICS[topic], None]]
GAPS = st.sampled_from([0, 0, 1, 200])


@either_writer
@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(SAYINGS), GAPS), max_size=12))
def test_with_a_good_judge_every_piece_agrees_with_what_was_said(writer, steps):
    """Each topic has one true text at a time, None forgets it, and the diet is pinned."""
    lesson = solution()
    store = InMemoryStore(index={"embed": StubEmbeddings(), "dims": 256, "fields": ["text"]})
    now, said_on, stays = {}, {}, []
    for ((topic, text), _), day in zip(steps, days(gap for _, gap in steps), strict=True):
        old = now.get(topic)
        keys = {memory: key for key, memory in lesson.shortlist(store, "ana", topic).items()}
        if topic == "diet" and text and not old:
            lesson.save(store, "ana", text, day, pinned=True)
        else:
            action = "ignore" if text == old else "update" if old else "add"
            reply = {"action": action if text else "delete", "key": keys.get(old, "")}
            judge, words = ScriptedChatModel(replies=[reply]), text or f"Forget my {topic}."
            decision = lesson.decide(judge, store, "ana", words, find=lesson.shortlist)
            assert decision.key in judge.requests[0][-1].text
            getattr(lesson, writer)(store, "ana", decision, words, day)

        if old and text != old:
            stay = next(each for each in stays if each["text"] == old and "end" not in each)
            stay["end"] = day if text else stay["start"]  # what is forgotten was never true
        if text and text != old:
            stays.append({"text": text, "start": day})
        now[topic], said_on[text] = text, day

        current = values(store, "memories")
        assert {each["text"]: each["last_confirmed"] for each in current} == {
            each: said_on[each] for each in now.values() if each
        }
        assert sorted(lesson.within_budget(current, day, 1000)) == texts(store, "memories")
        if diet := now.get("diet"):
            assert lesson.within_budget(current, "2050-01-01", len(diet)) == [diet]

    for day in days(gap for _, gap in steps):
        true = [each["text"] for each in stays if each["start"] <= day < each.get("end", "9")]
        assert sorted(lesson.true_on(store, "ana", day)) == sorted(true)


ANY_DECISION = st.tuples(
    st.sampled_from(["add", "update", "delete", "ignore"]),
    st.integers(0, 5),
    st.sampled_from([LISBON, LISBON.upper(), OSLO, TEA, NUTS]),
    GAPS,
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(ANY_DECISION, max_size=12))
def test_with_any_judge_nothing_is_doubled_and_only_a_delete_removes_a_pin(steps):
    lesson, store = solution(), InMemoryStore()
    lesson.save(store, "ana", NUTS, "2031-01-01", pinned=True)
    for (action, pick, text, _), day in zip(steps, days(step[3] for step in steps), strict=True):
        before = {item.key: item.value for item in store.search(lesson.ANA)}
        key = [*before, *["unknown"] * 6][pick]
        lesson.apply_decision(store, "ana", lesson.Decision(action=action, key=key), text, day)

        current = values(store, "memories")
        known = [each["text"].casefold() for each in current]
        assert len(set(known)) == len(known)
        if action != "delete":
            assert text.casefold() in known or (action == "ignore" and key in before)
            pins = [sum("pinned" in each for each in side) for side in (before.values(), current)]
            assert pins[0] == pins[1]
        if action == "update" and key in before:
            assert before[key]["text"].casefold() not in set(known) - {text.casefold()}
        assert sorted(lesson.true_on(store, "ana", day)) == texts(store, "memories")
        assert all(0 < lesson.strength(each, day) <= 1 for each in values(store, "history"))
        assert sorted(lesson.within_budget(current, day, 1000)) == texts(store, "memories")
