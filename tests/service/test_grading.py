"""`grade` on handed-in projects."""

import csv
import shutil

from typer.testing import CliRunner

from course_utils.catalog import find_lesson, material
from course_utils.cli import app
from course_utils.grading.submissions import find_submissions
from course_utils.project.template import files, write_project

LESSON = find_lesson("17")


def hand_in(folder, *solved):
    write_project(folder, finished=False)
    for name in solved:
        (folder / name).write_text(files(finished=True)[name], encoding="utf-8", newline="\r\n")


def test_each_learner_gets_the_marks_of_their_own_project(tmp_path):
    everyone = tmp_path / "class"
    hand_in(everyone / "ana/my-course/lessons/my-service", "assistant/identity.py")
    write_project(everyone / "ana/my-course/reference", finished=True)
    (everyone / "ana/my-course/lessons/my-service/tests/test_streaming.py").write_text("")
    hand_in(everyone / "ben")
    (everyone / "ben/assistant/identity.py").write_text("def label(:\n")
    (everyone / "cy").mkdir()
    for folder in ("ana/my-course/lessons", "cy"):
        shutil.copy(material() / "lessons" / LESSON.file_name, everyone / folder)

    result = CliRunner().invoke(app, ["grade", str(everyone), "--csv", "marks.csv"])

    with open("marks.csv", encoding="utf-8-sig") as file:
        marks = {(r["learner"], r["exercise"]): r["outcome"] for r in csv.DictReader(file)}
    expected = {
        (who, it.id): "not attempted" for who in ("ana", "ben", "cy") for it in LESSON.exercises
    }
    assert marks == expected | {("ana", "identity"): "correct", ("ben", "identity"): "crashed"}
    said = " ".join(result.output.split())
    assert "ana: reference is the course's finished project" in said
    assert "cy: 17_ship_it came without a project" in said
    assert "copies" not in said and "ana: 17_ship_it" not in said


def test_a_project_is_its_learners_however_it_is_named(tmp_path):
    hand_in(tmp_path / "ana" / "my-service")
    hand_in(tmp_path / "ben")
    for path, learner, project in [
        ("ana", "ana", "ana/my-service"),
        ("ana/my-service", "ana", "ana/my-service"),
        ("ben", "ben", "ben"),
    ]:
        (found,) = find_submissions([tmp_path / path])
        assert (found.learner, found.projects) == (learner, (tmp_path / project,))
