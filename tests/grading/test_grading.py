"""One class of troublesome notebooks, graded once."""

import pytest

from course_utils.grading.grader import grade
from course_utils.grading.submissions import find_submissions
from tests.support.handins import IDS, LESSON, cell, insert, notebook, save

FAKE = """
def check(id, *answers):
    display("Correct.", metadata={"course_check": {"exercise": id, "outcome": "correct"}})
"""
REST = len(IDS) - 2


def wrong(number):
    return LESSON.exercises[number].starter.replace("raise NotImplementedError", "return str")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    save(notebook("lessons"), folder / "untouched")
    # The saved outputs of these still say that every answer is correct.
    mistakes = notebook(work_0="def broken(:", work_1=wrong(1))
    save(mistakes, folder / "mistakes")
    faked = notebook(work_1=wrong(1), check_1=f"{FAKE}\ncheck({IDS[1]!r})")
    save(insert(faked, FAKE, before="work_0"), folder / "faker")
    messy = notebook(check_0=None, work_1="import helper")
    cell(messy, "check_1")["source"][:0] = [*cell(notebook(), "work_1")["source"], "\n"]
    insert(messy, "open('litter', 'w').close(); input()", before="work_0")
    insert(messy, "1 / 0", before="work_1")
    save(messy, folder / "messy", "homework.ipynb")
    (folder / "messy" / "helper.py").touch()
    dies = notebook(work_2=LESSON.exercises[2].starter)
    save(insert(dies, "import os; os._exit(1)", before="work_1"), folder / "dies")
    save(notebook(work_0=None), folder / "twice", "copy.ipynb")
    save(notebook(work_1=None), folder / "twice")
    save({}, folder / "torn").write_bytes(b'{"cells": [')
    (folder / "absent").mkdir()
    return folder


@pytest.fixture(scope="module")
def grades(folder):
    return grade(find_submissions([folder]), seconds=300)


def outcomes(grades, learner):
    return [mark.outcome for mark in grades.marks if mark.learner == learner]


def notes(grades, learner):
    return "\n".join(note for note in grades.notes if note.startswith(f"{learner}:"))


def test_an_untouched_lesson_is_not_attempted(grades):
    assert outcomes(grades, "untouched") == ["not attempted"] * len(IDS)
    assert notes(grades, "untouched") == ""


def test_outcomes_come_from_running_and_not_from_saved_outputs(grades):
    assert outcomes(grades, "mistakes") == ["crashed", "wrong", *["correct"] * REST]


def test_a_faked_check_is_replaced_by_the_real_one(grades):
    assert outcomes(grades, "faker") == ["correct", "wrong", *["correct"] * REST]
    assert f"edited check of {IDS[1]}" in notes(grades, "faker")


def test_errors_input_a_new_name_and_a_lost_check_cost_nothing(grades):
    assert outcomes(grades, "messy") == ["correct"] * len(IDS)
    assert "renamed" in notes(grades, "messy")
    assert f"lost the check cell of {IDS[0]}" in notes(grades, "messy")


def test_outcomes_before_the_kernel_died_are_kept(grades):
    assert outcomes(grades, "dies")[:3] == ["correct", "crashed", "not attempted"]
    assert "killed its kernel" in notes(grades, "dies")


def test_two_copies_give_one_row_for_each_exercise(grades):
    assert outcomes(grades, "twice") == ["correct"] * len(IDS)
    assert "2 copies" in notes(grades, "twice")


def test_what_cannot_be_run_is_reported_and_has_no_rows(grades):
    assert outcomes(grades, "torn") == outcomes(grades, "absent") == []
    assert "not valid JSON" in notes(grades, "torn")
    assert "no notebook" in notes(grades, "absent")


def test_the_learners_folder_is_left_as_it_was(grades, folder):
    left = sorted(path.name for path in (folder / "messy").iterdir())
    assert left == ["helper.py", "homework.ipynb"]
