"""The questions at the end of a lesson."""

from course_utils import quiz
from course_utils.catalog import Option, Question, find_lesson
from course_utils.views.quiz import Quiz

QUESTION = Question("Is `a < b`?", (Option("No", "Look again."), Option("Yes", "It is.", True)))


def test_each_option_unfolds_its_own_verdict():
    asked, no, yes = Quiz((QUESTION,))._repr_html_().split("<details")
    assert "a &lt; b" in asked and "Right" not in asked
    assert "A. No</summary>" in no and "<b>Wrong.</b> Look again." in no
    assert "B. Yes</summary>" in yes and "<b>Right.</b> It is." in yes


def test_as_text_the_answers_come_last():
    assert repr(Quiz((QUESTION,))).endswith("   B. Yes\nAnswer 1: B. It is.")


def test_a_lesson_is_named_by_its_number():
    assert quiz(4).questions == find_lesson("04").questions
