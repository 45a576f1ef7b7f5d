import csv
from pathlib import Path

import pytest

from course_utils.cli.reports import print_grades, require_writable, write_csv
from course_utils.errors import CourseError
from course_utils.grading.grader import Grades, Mark
from course_utils.outcome import Status


def written(learner):
    write_csv([Mark(learner, "04_tools", "an-id", Status.NOT_ATTEMPTED)], Path("grades.csv"))
    with open("grades.csv", encoding="utf-8-sig", newline="") as file:
        header, row = csv.reader(file)
    assert header == ["learner", "lesson", "exercise", "outcome"]
    assert row[1:] == ["04_tools", "an-id", "not attempted"]
    return row[0]


@pytest.mark.parametrize(
    "name", ["=1+1", "+1", "-2", "@SUM(A1)", " =1", "\t1", "007", "3-4", "1e5"]
)
def test_a_name_that_a_spreadsheet_would_change_is_marked_as_text(name):
    assert written(name) == f"'{name}"


@pytest.mark.parametrize("name", ["ana-maria", 'Lee, "Sam"', "20311234", "a;=1", "José", "李"])
def test_other_names_are_kept(name):
    assert written(name) == name
    assert Path("grades.csv").read_bytes().startswith(b"learner") == name.isascii()


@pytest.mark.parametrize("name", ["missing/grades.csv", ".", "ana.ipynb"])
def test_a_bad_csv_path_is_refused(name):
    with pytest.raises(CourseError, match="name"):
        require_writable(Path(name))


def test_the_exercise_that_most_people_fail_comes_first(capsys):
    results = {"easy": ["correct", "correct"], "hard": ["wrong", "crashed"], "mixed": ["wrong"]}
    marks = [Mark("x", "04", id, Status(each)) for id in results for each in results[id]]
    print_grades(Grades(marks, ["[/bold]\x1b[2J: a note"]))
    shown = capsys.readouterr().out
    assert shown.index("hard") < shown.index("mixed") < shown.index("easy")
    assert "Most stuck on: hard (2 of 2), mixed (1 of 1)\n" in shown
    assert "[/bold]\\x1b[2J: a note" in shown
