"""Whose each file is, in the layouts that instructors receive."""

import json
import os
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course_utils.catalog import find_lesson, material
from course_utils.errors import CourseError
from course_utils.grading.marks import report_on
from course_utils.grading.running import Run, Verdict
from course_utils.grading.submissions import find_submissions
from course_utils.outcome import Status
from course_utils.workspace.copying import prepare
from tests.support import released
from tests.support.handins import hand_in, save, spelled

# Where one learner's lesson 02 lies, with their name as {who} and their number as {n}.
LAYOUTS = {
    "folders": "{who}/@02.ipynb",
    "workspaces": "{who}/my-course/lessons/@02.ipynb",
    "a wrapper": "Week 2/{who}/@02.ipynb",
    "wrappers in another language": "Curso/Semana 2/{who}/@02.ipynb",
    "a wrapper for each section": "Section {n}/{who}/@02.ipynb",
    "zips": "{who}.zip/@02.ipynb",
    "zips of workspaces in folders": "{who}/my-course.zip/my-course/lessons/@02.ipynb",
    "a zip in a folder": "export.zip/Week 2/{who}/homework.zip/@02.ipynb",
    "Canvas": "{who}_10{n}_900{n}_@02.ipynb",
    "Canvas, late": "{who}_LATE_10{n}_900{n}_@02-1.ipynb",
    "Canvas, zips": "{who}_10{n}_900{n}_my-course.zip/lessons/@02.ipynb",
    "Moodle": "{who}_55{n}_assignsubmission_file_/@02.ipynb",
    "Moodle, flat": "{who}_55{n}_assignsubmission_file_@02.ipynb",
    "Blackboard": "Week 2_{who}_attempt_2026-03-01-10-00-0{n}_@02.ipynb",
    "Brightspace": "7{n}-4412 - {who} - Mar 1, 2026 1005 AM/@02.ipynb",
    "Brightspace, flat": "7{n}-4412 - {who}- Mar 1, 2026 1005 AM - @02.ipynb",
    "a name before": "{who}_@02.ipynb",
    "a name after": "Copy of @02 - {who}.ipynb",
    "only a name": "{who}.IPYNB",
}


def run_of(path):
    lesson = find_lesson(path.name)
    return Run(lesson, [], {each.id: Verdict(Status.CORRECT) for each in lesson.exercises})


def found(*paths, **options):
    submissions = find_submissions([Path(path) for path in paths], **options)
    return {each.learner: len(each.work) for each in submissions}


@pytest.mark.parametrize("root", ["submissions", "Biology.zip"])
@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_each_learner_is_told_apart(layout, root):
    names = ("Ana Silva-Ruiz", "ben", "李雷")
    hand_in(*(f"{root}/{layout.format(who=who, n=n)}" for n, who in enumerate(names)))
    assert found(root) == dict.fromkeys(names, 1)


@pytest.mark.parametrize("layout", ["folders", "zips", "Canvas", "Canvas, zips", "Moodle"])
def test_a_shells_wildcard_changes_nothing(layout):
    hand_in(*(f"class/{LAYOUTS[layout].format(who=w, n=n)}" for n, w in enumerate(("ana", "ben"))))
    Path("class/grades.csv").touch()
    assert found(*Path("class").iterdir()) == found("class") == {"ana": 1, "ben": 1}


@settings(max_examples=60)
@given(
    names=st.lists(st.sampled_from(["ana", "Ben Lee", "20311234", "o'neil", "José", "Mark"]),
                   min_size=2, max_size=4, unique=True),
    layouts=st.lists(st.sampled_from(list(LAYOUTS.values())), min_size=4, max_size=4),
    wrapper=st.sampled_from(["", "Semana/", "hw 2/", "all.zip/"]),
)  # fmt: skip
def test_no_mixture_of_layouts_makes_two_people_one(names, layouts, wrapper):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        hand_in(*(f"c/{wrapper}{layouts[n].format(who=w, n=n)}" for n, w in enumerate(names)))
        try:
            counts = list(found("c", scratch=Path(folder)).values())
        except CourseError as error:
            assert "cannot be told" in str(error)
        else:
            assert counts == [1] * len(names)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ("Week 1/ana/@02 | Week 2/ana/@03 | Week 2/ben/@03", {"ana": 2, "ben": 1}),
        ("Week 2/ana/@02 | Week 2/ben/@03", {"ana": 1, "ben": 1}),
        ("Section A/ana/@02 | Section B/ana/@02", {"Section A/ana": 1, "Section B/ana": 1}),
        ("ana_@02 | Ana_@03 | ben_@03", {"Ana": 2, "ben": 1}),
        ("lee_1_7_@02 | lee_2_8_@03", {"lee (1)": 1, "lee (2)": 1}),
        ("student_1_@02 | student_2_@02", {"student_1": 1, "student_2": 1}),
        ("A_ana_lee_attempt_2026-03-01-10-00-00_x | A_bo_lee_attempt_2026-03-01-10-00-00_x",
         {"ana_lee": 1, "bo_lee": 1}),
        ("Section A/ana/@02 | Section B/ana/@03", {"Section A/ana": 1, "Section B/ana": 1}),
        ("第1周/ana/@02 | 第1周/ben/@02 | 第2周/ana/@03 | 第2周/ben/@03", {"ana": 2, "ben": 2}),
        ("Groupe A/ana/@02 | Groupe A/ben/@03 | Groupe B/cy/@02 | Groupe B/ana/@03",
         {"Groupe A/ana": 1, "Groupe B/ana": 1, "ben": 1, "cy": 1}),
        ("Week 2-20260301T100000Z-001.zip/ana/@02 | Week 2-20260301T100000Z-002.zip/ben/@02",
         {"ana": 1, "ben": 1}),
        ("Ana A - @02 | Ana - @03 | li_my_@02 | Tom New @03 final",
         {"Ana A": 1, "Ana": 1, "li_my": 1, "Tom New": 1}),
        ("ana_02 | ana_03 | ben_02", {"ana": 2, "ben": 1}),
        ("W_ana_Versuch_2026-03-01-10-00-00_@02", {"ana": 1}),
        ("ana/@02 | cy_@02", {"ana": 1, "cy": 1}),
        ("1/@02 | 2/@02", {"1": 1, "2": 1}),
        ("copy/@02 | late/@03", {"copy": 1, "late": 1}),
        ("ana/draft/@02 | ana/final/@02 | ben/@02", {"ana": 2, "ben": 1}),
        ("ana/@02 | ana/@02 (1) | ana/foo | ben/@02", {"ana": 3, "ben": 1}),
        ("ana/lessons/@02_foo | ana/lessons/@02_bar | ben/@02", {"ana": 2, "ben": 1}),
        ("ana/foo_1_2_x | ben/foo_1_2_x", {"ana": 1, "ben": 1}),
        ("ana/@02 | ana/@02-Copy1", {"ana": 2}),
    ],
)  # fmt: skip
def test_a_class(files, expected):
    hand_in(*(f"class/{name}.ipynb" for name in files.split(" | ")))
    assert found("class") == expected


@pytest.mark.parametrize(
    "files",
    [
        "@02 | @03",
        "@02 | copy",
        "@02 | old/@02",
        "week 1/@02 | week 2/@03",
        "lessons/@02 | lessons/@02 (1) | lessons/experiment",
        "my-course/lessons/@02 | my-course/stuff/@02",
    ],
)
def test_one_learners_folder(files):
    hand_in(*(f"ana/{name}.ipynb" for name in files.split(" | ")))
    assert found("ana") == {"ana": files.count("|") + 1}


@pytest.mark.parametrize(
    ("files", "whose", "expected"),
    [
        ("ana/@02 | ben/@02 | my-course/lessons/@02", "{name}", ["ana", "ben", "my-course"]),
        ("ana/@02 | ben/@02 | cy", "{name}", ["ana", "ben", "cy"]),
        ("ana/@02 | Spät/ben/@02 | Spät/cy/@02", "Spät/{name} {name}", ["ana", "ben", "cy"]),
        ("Rot/ana/@02 | Rot/ben/@02 | Blau/cy/@02", "*/{name}", ["ana", "ben", "cy"]),
        ("Semana/ana/@02 | Semana/ben/@03", "semana/{name}/", ["ana", "ben"]),
        ("Rot/ana_@02 | Rot/ben_@02 | Blau/cy_@02", "*/{name}_*", ["ana", "ben", "cy"]),
        ("ana#2 | ben#3", "{name}#*", ["ana", "ben"]),
        ("@02 | @02 (1)", "ana", ["ana"]),
        ("@02 | @02_ben", "ana", ["ana"]),
        ("my-course/lessons/@02 | my-course (1)/lessons/@02", "{name}",
         ["my-course", "my-course (1)"]),
        ("lessons/ana/@02 | lessons/ben/@02", "lessons/{name}", ["ana", "ben"]),
    ],
)  # fmt: skip
def test_doubt_stops_the_run_until_the_instructor_says(files, whose, expected):
    hand_in(*(f"Biology/{name}.ipynb" for name in files.split(" | ")))
    with pytest.raises(CourseError, match=r"cannot be told, so nothing was graded\. Biology/"):
        found("Biology")
    assert list(found("Biology", whose=whose.split())) == expected


@pytest.mark.parametrize(
    ("whose", "cause"),
    [("x_{name}", "no name in ana/"), ("*/{name}", "no name in ana/"), ("*/{who}", "exactly once")],
)
def test_a_pattern_that_would_leave_work_out_is_refused(whose, cause):
    hand_in("class/ana/@02.ipynb")
    with pytest.raises(CourseError, match=cause):
        found("class", whose=[whose])


def test_an_untouched_workspace_among_the_learners_is_left_out_and_said_to_be():
    hand_in("class/ana/@02.ipynb", "class/ben/@02.ipynb")
    prepare(Path("class/my-course").resolve())
    older = released.unpack(Path("old")) / "lessons" / find_lesson("05").file_name
    data = json.loads(older.read_bytes())
    starters = {f"work-{e['id']}": e["starter"] for e in data["metadata"]["course"]["exercises"]}
    for cell in data["cells"]:
        cell["source"] = starters.get(cell["id"], cell["source"])
    save(data, Path("class/my-course/lessons"), older.name)
    said = []
    assert found("class", tell=said.append) == {"ana": 1, "ben": 1}
    assert "Left out" in said[0] and "my-course" in said[0]


def test_whoever_handed_in_the_wrong_kind_of_file_is_listed():
    hand_in("c/ana_1_7_@02.ipynb", "c/ben_2_8_@02.pdf", "c/cy_3_text.html", "c/di_4_9_a.rar")
    hand_in("c/index.html", "c/ed_5_6_@02.ipynb.txt")
    assert found("c") == {"ana": 1, "ben": 0, "cy": 0, "di": 0, "ed": 1}


def test_a_loose_document_gets_a_row_and_another_file_a_line():
    hand_in("Biology/ana_@02.ipynb", "Biology/ben_@02.pdf")
    assert found("Biology") == {"ana": 1, "ben": 0}
    hand_in("c/ana/Copy of @02", "c/ben/@02.ipynb", "c/cy.pdf", "c/eve.py", "c/README.txt")
    said = []
    assert found("c", tell=said.append) == {"ana": 1, "ben": 1, "cy": 0}
    assert said == ["Left out, as not a learner's work: eve.py"]


def test_a_guess_that_two_hand_ins_are_one_persons_is_noted():
    hand_in("c/Week 1/ana/@02.ipynb", "c/Week 2/ana/@03.ipynb")
    hand_in("c/ben/foo/@02.ipynb", "c/ben/bar/@03.ipynb")
    ana, ben = find_submissions([Path("c")])
    assert "c/Week 1 and c/Week 2" in ana.guess and "bar and foo" in ben.guess
    report = report_on(ben, {path: run_of(path) for path in ben.work})
    assert all(mark.cause == ben.guess for mark in report.marks) and "--whose" in report.notes[0]
    assert not any(each.guess for each in find_submissions([Path("c/ben")], whose=["ben"]))


def test_a_notebook_gets_its_owners_modules_under_their_own_names():
    hand_in("c/ana_1_7_@02.ipynb", "c/ana_1_8_helper-1.py")
    hand_in("c/ben_2_5_@02.ipynb", "c/ben_2_6_helper.py", "c/ben_2_7_other.py")
    for paths in (["c"], [spelled("c/ana_1_7_@02.ipynb")]):
        ana = find_submissions([Path(path) for path in paths])[0]
        beside = ana.files_beside(ana.notebooks[0])
        assert beside == {Path("helper.py"): Path("c/ana_1_8_helper-1.py").resolve()}


def test_a_folder_named_like_a_platforms_file_moves_nothing():
    hand_in("c/ana/@02.ipynb", "c/ana/a_1_2_/etc/x.txt", "c/ana/data_1_2_x.csv", "c/ben/@02.ipynb")
    ana = find_submissions([Path("c")])[0]
    assert set(ana.files_beside(ana.notebooks[0])) == {
        Path("a_1_2_/etc/x.txt"),
        Path("data_1_2_x.csv"),
    }


def test_a_notebook_that_is_no_lesson_is_never_passed_over_in_silence():
    hand_in("flat/ana.ipynb", "flat/cy.ipynb", "ana/@02.ipynb")
    for name in ("flat/ben.ipynb", "flat/Untitled.ipynb", "ana/scrap.ipynb"):
        Path(name).write_text('{"cells": []}')
    said = []
    assert found("flat", tell=said.append) == {"ana": 1, "ben": 1, "cy": 1}
    assert "Untitled.ipynb" in said[0]
    (ana,) = find_submissions([Path("ana")])
    lesson, scrap = ana.work
    report = report_on(ana, {lesson: run_of(lesson), scrap: Run(None, ["is not a lesson."])})
    assert (report.notes, report.ungraded) == (["scrap.ipynb is not a lesson."], [])


def test_the_whole_course_with_its_environment_is_one_learners_lessons():
    hand_in(*(f"c/ana/agent-memory-course-main/{name}.ipynb" for name in (
        "my-course/lessons/@02", "course_utils/x", "tests/@02", "env/lib/@02", ".venv/@02",
    )))  # fmt: skip
    Path("c/ana/agent-memory-course-main/env/pyvenv.cfg").touch()
    assert found("c") == {"ana": 1}


def test_only_the_lessons_asked_for():
    hand_in("c/ana/@02.ipynb", "c/ana/@03.ipynb", "c/ben/@02.ipynb")
    assert found("c", only=[find_lesson("3")]) == {"ana": 1, "ben": 0}


def test_a_link_to_a_learners_folder_is_followed_and_a_deeper_one_reported():
    hand_in("home/a/@02.ipynb", "c/ben/@02.ipynb")
    shutil.copytree(material() / "lessons", "elsewhere")
    os.symlink(Path("home/a").resolve(), "c/ana")
    os.symlink(Path("elsewhere").resolve(), "c/ben/loop")
    ana, ben = find_submissions([Path("c")])
    assert (len(ana.work), len(ben.work), ana.unopened) == (1, 1, [])
    assert [entry.problem for entry in ben.unopened] == ["is a link, which was not followed."]
