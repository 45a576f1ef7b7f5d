"""Lesson 06 goes on with the learner's code when it passes, and the solution's when it does not."""

import pytest
from langgraph.store.memory import InMemoryStore

from course_utils import CourseError
from course_utils.authoring.running import run_cell
from course_utils.checking.notebook import assess
from course_utils.exercises import lesson06_catch_up
from course_utils.exercises.lesson06_catch_up import catch_up
from course_utils.outcome import Status

OWN_KEY = """
import unicodedata

asked = []

def topic_key(topic):
    asked.append(topic)
    kept = (c if c.isalnum() or unicodedata.category(c)[0] == "M" else " " for c in topic.lower())
    return "-".join("".join(kept).split())
"""


def notebook(*cells):
    names = {}
    for cell in ("import re\nfrom langgraph.store.base import BaseStore", *cells):
        run_cell(cell, names)
    return names


def test_an_answer_that_passes_is_kept():
    names = notebook(OWN_KEY)
    own = names["topic_key"]
    assert catch_up("topic-key", names).text.startswith("Using your code.")
    assert names["topic_key"] is own


@pytest.mark.parametrize("cell", ["", "def topic_key(t): return t", "def topic_key(t): 1 / 0"])
def test_any_other_is_replaced_without_showing_the_answer_or_giving_credit(cell):
    names = notebook(cell)
    for _ in range(2):
        said = catch_up("topic-key", names).text
        assert said.startswith("Using supplied code.")
        assert "category" not in said
    assert names["topic_key"]("Oddny  Cider!") == "oddny-cider"
    outcome = assess("topic-key", names["topic_key"])
    assert outcome.status is Status.NOT_ATTEMPTED
    assert "Run your own cell" in outcome.message


def test_a_learner_can_come_back_to_a_milestone_and_supplied_code_then_calls_theirs():
    names = notebook()
    catch_up("topic-key", names)
    catch_up("find-note", names)
    run_cell(OWN_KEY, names)
    assert catch_up("topic-key", names).text.startswith("Using your code.")
    assert names["find_note"](InMemoryStore(), "kofi", "Tolliver") is None
    assert names["asked"][-1] == "Tolliver"


def test_a_missing_solution_is_explained(tmp_path, monkeypatch):
    monkeypatch.setattr(lesson06_catch_up, "material", lambda: tmp_path)
    with pytest.raises(CourseError, match="missing or damaged"):
        catch_up("topic-key", notebook())
