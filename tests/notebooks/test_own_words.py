"""The playgrounds of lessons 04, 05 and 07, in words that the lessons do not use."""

import uuid

import pytest

from benchmarks.persona import LESSONS, SHIPPED, playground_agent, read_rows, replies
from course_utils.authoring.running import source_of
from course_utils.catalog import find_exercise
from course_utils.checking.trials import say
from course_utils.exercises import waiting
from drivers.attempts import answers_from, edit
from tests.support.proofs import outcome_of
from tests.support.solution_cells import SolutionRun

# Right answers that store other shapes and word their replies in other ways.
OWN_WAYS = {
    "the key as the field": edit(
        *('{"value": value}', "{key: value}", '["value"]', "[key]"),
        *('f"Saved {key}."', '"Got it, I won\'t forget."'),
    ),
    "a sentence and a date": edit(
        *('{"value": value}', '{"text": f"{key}: {value}", "saved_at": "May"}'),
        *('["value"]', '["text"]', 'f"Saved {key}."', '"No problem!"'),
    ),
}


SOLUTION = next(cell.source for cell in source_of("04").cells if 'f"Saved {key}."' in cell.source)


@pytest.fixture(params=["the solution", *OWN_WAYS])
def keyed_agent(request):
    answer = OWN_WAYS.get(request.param, edit())(SOLUTION)
    assert outcome_of("04", "remember-recall", answer).status == "correct"
    return playground_agent("04", {"remember-recall": answer})


def last_reply(agent, *messages, user="kofi"):
    return [say(agent, text, user=user, thread=str(uuid.uuid4())) for text in messages][-1]


def share_recalled(agent):
    asked = replies(agent, read_rows(SHIPPED))
    return sum(row.is_in(reply) for row, reply in asked) / len(asked)


def test_04_recalls_persona_sentences_whoever_wrote_remember(keyed_agent):
    assert share_recalled(keyed_agent) >= 0.88


@pytest.mark.parametrize("number", ["05", "07"])
def test_a_searching_playground_recalls_persona_sentences(number):
    assert share_recalled(playground_agent(number)) >= 0.88


def test_04_replaces_a_city_and_keeps_a_second_allergy(keyed_agent):
    allergies = ["I'm allergic to nuts", "I'm allergic to shellfish", "What am I allergic to?"]
    reply = last_reply(keyed_agent, *allergies)
    assert "nuts" in reply and "shellfish" in reply
    reply = last_reply(keyed_agent, "I live in Oslo", "I moved to Bergen", "Where do I live?")
    assert "Bergen" in reply and "Oslo" not in reply


def test_04_forgets_one_fact_and_no_other():
    agent = playground_agent("04")
    last_reply(agent, "I live in Oslo", "I'm allergic to nuts", "I'm allergic to shellfish")
    last_reply(agent, "Forget my city", "Forget that I'm allergic to nuts")
    reply = last_reply(agent, "What do you know about me?")
    assert "shellfish" in reply and "nuts" not in reply and "Oslo" not in reply


@pytest.mark.parametrize("number", LESSONS)
def test_a_fact_reaches_a_new_thread_but_not_another_user(number):
    agent = playground_agent(number)
    assert "Lagos" in last_reply(agent, "I grew up in Lagos", "Where did I grow up?")
    assert "Lagos" not in last_reply(agent, "Where did I grow up?", user="mei")


def test_04_shows_one_key_guessed_again_and_three_missed():
    lesson = SolutionRun("04").through("def key_for")
    same = [lesson.key_for(fact) == lesson.key_for(asked) for fact, asked in lesson.PAIRS]
    assert same == [True, False, False, False]


@pytest.mark.parametrize(
    ("number", "id"),
    [("04", "remember-recall"), ("05", "search-by-meaning"), ("07", "lasting-fact-keys")],
)
def test_a_playground_names_its_exercise_until_that_is_solved(number, id, monkeypatch):
    exercise, shown = find_exercise(id), []
    monkeypatch.setattr(waiting, "display", shown.append)
    waiting.waits_for(id, *answers_from(number, id, edit()))
    assert shown == []
    waiting.waits_for(id, *answers_from(number, id, exercise.starter))
    assert exercise.title in shown[0].text
