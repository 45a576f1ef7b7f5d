"""What `grade` prints and writes, from an export to a gradebook."""

import csv
import errno
import json
import os
from pathlib import Path

import pytest
from typer.testing import CliRunner

from course_utils.cli import app
from course_utils.errors import CourseError
from course_utils.grading.marks import Grades, Mark, Report
from course_utils.grading.results import prepare_results, write_results
from course_utils.outcome import Status
from tests.support.handins import IDS, LESSON, honest, notebook, save, zipped

COLUMN = f"{LESSON.name} (of {len(IDS)})"


def invoke(*words):
    return CliRunner().invoke(app, ["grade", *words], catch_exceptions=False)


def rows(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def written(*learners, cause=""):
    mark = (LESSON.name, IDS[0], Status.WRONG, cause, cause)
    reports = [Report(who, "", [Mark(who, *mark)], [], [cause]) for who in learners]
    prepare_results(Path("out"))
    write_results(Grades.of(reports), Path("out"))


def test_an_export_becomes_a_gradebook_with_a_row_for_everyone():
    wrong = LESSON.exercises[1].starter.replace("raise NotImplementedError", "return str")
    export = {
        f"silvaana_101_9001_{LESSON.file_name}": json.dumps(honest(work_1=wrong)),
        "leeben_LATE_102_9002_work.zip": zipped({"a/b.ipynb": json.dumps(notebook("lessons"))}),
        f"roycy_103_9003_{LESSON.file_name}": '{"cells": [',
        f"wudi_104_9004_{LESSON.name}.pdf": "%PDF",
    }
    Path("export.zip").write_bytes(zipped(export))

    result = invoke("export.zip", "--out", "out", "--csv", "all.csv")

    assert result.exit_code == 0
    assert f"silvaana: {LESSON.file_name}: 3 of 4 correct" in result.stderr
    assert "Not graded, or not in full: roycy, wudi (2 of 4 learners)" in result.stdout
    book = rows("out/gradebook.csv")
    assert [(row["learner"], row["id"], row["passed"], row[COLUMN]) for row in book] == [
        ("leeben", "102", "0", "0"),
        ("roycy", "103", "", "not graded"),
        ("silvaana", "101", "3", "3"),
        ("wudi", "104", "", "not graded"),
    ]
    assert "late" in book[0]["notes"] and book[2]["notes"] == ""
    outcomes = rows("all.csv")
    assert outcomes == rows("out/outcomes.csv")
    assert list(outcomes[0]) == ["learner", "lesson", "exercise", "outcome", "cause"]
    causes = {row["learner"]: row["cause"] for row in outcomes if row["outcome"] == "not graded"}
    assert "not valid JSON" in causes["roycy"] and "not a notebook" in causes["wudi"]
    page = Path("out/feedback/silvaana.html").read_text(encoding="utf-8")
    assert page.count("<b>Correct.</b>") == 3 and "<b>Not yet.</b>" in page
    assert "leeben" not in page


def test_an_unreadable_folder_has_a_row_and_silences_the_good_news(monkeypatch):
    save(honest(), Path("class/ana"))
    save(honest(), Path("class/ben"))
    listdir = os.listdir

    def closed(folder="."):  # permissions do not bind root, nor work on Windows
        if str(folder).endswith("ben"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return listdir(folder)

    monkeypatch.setattr(os, "listdir", closed)
    said = invoke("class", "--csv", "all.csv").stdout
    assert "Nobody is stuck" not in said and "ben cannot be read (Permission denied)" in said
    assert "Permission denied" in rows("all.csv")[-1]["cause"]
    assert "Permission denied" in invoke("class/ben").stderr


def test_a_run_that_grades_nothing_keeps_the_earlier_files():
    written("ana")
    before = {path: path.read_bytes() for path in Path("out").rglob("*.*")}
    save({}, Path("class/ben"))
    result = invoke("class", "--out", "out", "--csv", "out/outcomes.csv")
    assert result.exit_code == 1
    assert {path: path.read_bytes() for path in Path("out").rglob("*.*")} == before
    assert invoke("class", "--csv", "new.csv").exit_code == 1
    assert [row["outcome"] for row in rows("new.csv")] == ["not graded"]


def test_a_kernel_that_cannot_start_gives_no_marks(monkeypatch):
    save(honest(), Path("class/ana"))
    monkeypatch.setattr("sys.executable", str(Path("no-python").resolve()))
    result = invoke("class", "--csv", "all.csv")
    assert result.exit_code == 1 and "Traceback" not in result.output
    (row,) = rows("all.csv")
    assert row["outcome"] == "not graded" and "kernel could not start" in row["cause"]


def test_results_kept_among_the_hand_ins_are_not_a_learner():
    save(notebook("lessons"), Path("class/ana"))
    for _ in range(2):
        invoke("class", "--out", "class/marks")
    assert [row["learner"] for row in rows("class/marks/gradebook.csv")] == ["ana"]


def test_a_learners_text_stays_text():
    written("=<i>ana", cause="=1+1 <script>\nalert()</script>")
    (page,) = Path("out/feedback").iterdir()
    assert "<script>" not in page.read_text("utf-8") and "<i>" not in page.read_text("utf-8")
    for name, column in (("gradebook", "notes"), ("outcomes", "cause")):
        (row,) = rows(f"out/{name}.csv")
        assert row["learner"] == "'=<i>ana" and row[column].startswith("'=1+1 <script> alert")


def test_each_learner_has_a_page_of_their_own_and_no_old_one_lingers():
    written("gone")
    Path("out/feedback/mine.html").touch()
    written("Ana", "ana", "../a/b", "nul")
    names = sorted(path.stem for path in Path("out/feedback").iterdir())
    assert names == ["Ana", "_a_b", "ana (2)", "mine", "nul (2)"]


def test_a_full_disk_leaves_the_earlier_gradebook(monkeypatch):
    written("ana")

    def full(path, data):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(CourseError, match="No space"):
        written("ben")
    assert [row["learner"] for row in rows("out/gradebook.csv")] == ["ana"]
    assert not list(Path("out").glob("*.tmp"))
