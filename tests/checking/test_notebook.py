from pathlib import Path

import pytest

from course_utils import CourseError, check, hint
from course_utils.authoring.running import source_of
from course_utils.authoring.source import role
from course_utils.catalog import lessons, solution_of
from course_utils.outcome import Status
from course_utils.progress import read_progress
from course_utils.settings import sealed_variables


def right(text):
    return {"role": "user", "content": text}


def wrong(text):
    return text


def saved():
    return read_progress(Path.cwd())["first-message"]


def test_a_pass_is_saved_and_outlasts_later_experiments(capsys):
    assert check("first-message", wrong).status is saved() is Status.WRONG
    check("first-message", right)
    check("first-message", wrong)
    assert saved() is Status.CORRECT
    headings = [line.split(".")[0] for line in capsys.readouterr().out.splitlines()]
    assert headings == ["Not yet", "Correct", "Not yet"]


def test_a_folder_that_cannot_be_written_does_not_stop_the_check(capsys):
    Path(".progress").touch()  # unlike permissions, this stops root too
    assert check("first-message", right).status is Status.CORRECT
    assert "Progress was not saved" in capsys.readouterr().out


def test_validation_raises_on_anything_but_correct_and_saves_nothing(monkeypatch):
    for name, value in sealed_variables(must_pass=True).items():
        monkeypatch.setenv(name, value)
    check("first-message", right)
    with pytest.raises(AssertionError, match="first-message is wrong"):
        check("first-message", wrong)
    assert not Path(".progress").exists()


def test_the_wrong_number_of_answers_shows_the_call():
    assert 'check("first-message", user_message)' in check("first-message").message


def test_a_mistyped_id_gets_the_nearest():
    with pytest.raises(CourseError, match="Did you mean 'remember-recall'"):
        check("Remember_Recall", right)


def test_hints_climb_to_the_solution_and_stay_there(capsys):
    shown = []
    for _ in range(5):
        hint("forget-fact")
        shown.append(capsys.readouterr().out)
    assert [text.count("Hint ") for text in shown] == [1, 2, 3, 3, 3]
    assert ["def forget(" in text for text in shown] == [False, False, False, True, True]
    assert ["Run this cell again" in text for text in shown] == [True, True, True, False, False]


def test_hints_are_folded_under_a_check_until_it_passes(monkeypatch):
    views = []
    monkeypatch.setattr("course_utils.checking.notebook.display", lambda v, **_: views.append(v))
    check("first-message", wrong)
    check("first-message", right)
    failed, passed = views
    in_sight, *steps = failed.html.split("<details>")
    assert len(steps) == 4 and "Not yet" in in_sight and "Hint" not in in_sight + failed.text
    assert "def user_message" in steps[-1]
    assert "<details>" not in passed.html


def test_every_exercise_has_its_solution():
    for lesson in lessons():
        answers = [cell.source for cell in source_of(lesson.number).cells if role(cell) == "answer"]
        assert [solution_of(exercise) for exercise in lesson.exercises] == answers


def test_hints_do_not_need_the_solutions(monkeypatch, tmp_path, capsys):
    lessons()
    monkeypatch.setattr("course_utils.catalog.material", lambda: tmp_path)
    monkeypatch.setattr("course_utils.checking.notebook.solution_of", solution_of.__wrapped__)
    for _ in range(4):
        hint("first-message")
    shown = capsys.readouterr().out
    assert "Hint 3 of 3" in shown and "solution" not in shown
