"""Upgrading the workspace that the first release made. tests/released/README.md describes it."""

import json
import shutil
import sysconfig
from os import pathsep
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from typer.testing import CliRunner

from course_utils.catalog import find_lesson, lessons, material
from course_utils.cli import app
from course_utils.progress import read_progress
from course_utils.workspace import versions
from course_utils.workspace.cells import NAMED, is_as_built, parse
from course_utils.workspace.copying import prepare
from course_utils.workspace.upgrade import upgrade
from tests.support.handins import LESSON, insert, notebook, save
from tests.support.released import unpack

STRAYED = find_lesson("02")


@pytest.fixture
def home(tmp_path):
    return unpack(tmp_path)


def invoke(*words):
    return CliRunner().invoke(app, words, catch_exceptions=False)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def path_of(lesson, home):
    return home / "lessons" / lesson.file_name


def texts(lesson, home):
    return parse(path_of(lesson, home).read_bytes()).texts


def edit(path, change):
    data = json.loads(path.read_bytes())
    change(data)
    path.write_text(json.dumps(data), encoding="utf-8")


def test_every_cell_that_the_build_makes_is_recognised():
    for lesson in lessons():
        for cell in versions.shipped(lesson).cells:
            assert NAMED.fullmatch(cell.id) or is_as_built(cell)


def test_start_changes_no_file_and_gives_one_command(home):
    before = contents(home)
    output = invoke("start", "--no-launch").output
    assert before.items() <= contents(home).items()
    assert output.count("newer") == output.count(" upgrade\n") == 1 and " reset" not in output


def test_answers_and_progress_are_kept_and_the_rest_is_new(home):
    released = lessons()[:14]
    old = {lesson: texts(lesson, home) for lesson in released}
    before, passes = contents(home), read_progress(home / "lessons")
    done = upgrade(home)
    assert [each.lesson for each in done.lessons] == list(released) and not done.skipped
    assert read_progress(home / "lessons") == passes
    for each in done.lessons:
        nbformat.validate(nbformat.read(path_of(each.lesson, home), as_version=4))
        new, now = versions.shipped(each.lesson).texts, texts(each.lesson, home)
        answers = {f"work-{id}": old[each.lesson][f"work-{id}"] for id in each.tally.answers}
        assert {id: text for id, text in now.items() if id in new} == new | answers
        assert len(now) - len(new) == {"02": 4, "08": 1}.get(each.lesson.number, 0)
        assert each.tally.left == 0
    assert sum(len(each.tally.answers) for each in done.lessons) == 52
    assert all(versions.is_pristine(name, home) for name in versions.references())
    kept = set(contents(home).values())
    assert [p for p, data in before.items() if data not in kept and p.suffix != ".version"] == []


@pytest.mark.parametrize(
    ("number", "others"),
    [("02", [("page-through", "not attempted"), ("users-with-category", "wrong")]), ("09", [])],
)
def test_the_kept_answers_pass_when_the_lesson_is_run(home, monkeypatch, number, others):
    lesson = find_lesson(number)
    upgrade(home, [lesson])
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=pathsep)
    ran = NotebookClient(nbformat.read(path_of(lesson, home), as_version=4)).execute()
    outputs = [each.get("metadata", {}) for cell in ran.cells for each in cell.get("outputs", [])]
    checks = [each["course_check"] for each in outputs if "course_check" in each]
    outcomes = [(each["exercise"], each["outcome"]) for each in checks]
    assert [each for each in outcomes if each[1] != "correct"] == others
    assert {id for id, _ in outcomes} == {exercise.id for exercise in lesson.exercises}


def test_with_nothing_to_do_nothing_changes(home):
    invoke("upgrade")
    before = contents(home)
    again = invoke("upgrade")
    assert (again.exit_code, again.output) == (0, "Nothing to upgrade.\n")
    assert contents(home) == before


def test_one_lesson_can_be_named(home):
    prepare(home)
    done = upgrade(home, [LESSON])
    assert [each.lesson for each in done.lessons] == [LESSON]
    assert list(done.refreshed) == [Path("solutions", LESSON.file_name)]


@pytest.mark.parametrize("content", [b"", b'{"cells": [', b"[]", b'{"cells": [1]}', b"\xff\xfe\0"])
def test_a_file_that_is_no_notebook_is_backed_up_and_replaced(home, content):
    path_of(LESSON, home).write_bytes(content)
    result = invoke("upgrade", "--lesson", "4")
    assert result.exit_code == 0 and "only in the backup" in result.output
    assert (home / "backups" / "lessons" / f"{LESSON.name}.1.ipynb").read_bytes() == content
    assert versions.is_pristine(versions.notebook_of(LESSON), home)


def test_a_lesson_that_cannot_be_read_stops_no_other(home):
    path_of(STRAYED, home).unlink()
    path_of(STRAYED, home).mkdir()
    result = invoke("upgrade")
    assert result.exit_code == 1 and STRAYED.name in result.stderr
    assert prepare(home).outdated == (STRAYED,)
    assert not versions.is_pristine(versions.notebook_of(STRAYED, "solutions"), home)


def lose_ids(data):
    for cell in data["cells"]:
        del cell["id"]


@pytest.mark.parametrize(
    "accident",
    [
        pytest.param(lambda home: shutil.rmtree(home / ".course"), id="no stamps"),
        pytest.param(lambda home: shutil.rmtree(home / "solutions"), id="no solutions"),
        pytest.param(lambda home: edit(path_of(LESSON, home), lose_ids), id="no ids"),
        pytest.param(
            lambda home: edit(path_of(LESSON, home), lambda data: data["metadata"].clear()),
            id="no metadata",
        ),
    ],
)
def test_the_result_is_the_same_with_less_to_go_on(home, tmp_path, accident):
    whole = unpack(tmp_path / "whole")
    upgrade(whole, [LESSON])
    accident(home)
    upgrade(home, [LESSON])
    assert texts(LESSON, home) == texts(LESSON, whole)


@pytest.mark.parametrize("lesson", [STRAYED, find_lesson("03")], ids=["02", "03"])
def test_an_old_tab_that_overwrites_the_upgrade_is_upgraded_again(home, lesson):
    stale = path_of(lesson, home).read_bytes()
    upgrade(home, [lesson])
    upgraded = path_of(lesson, home).read_bytes()
    path_of(lesson, home).write_bytes(stale)
    assert lesson in prepare(home).outdated
    upgrade(home, [lesson])
    assert path_of(lesson, home).read_bytes() == upgraded


def test_a_second_upgrade_keeps_as_much_and_spares_untouched_pages(home, shipped):
    upgrade(home)
    before = texts(STRAYED, home)
    reworded = {"task-safe-label": "### A new task", "work-page-through": "# a new starter"}

    def reword(data):
        for cell in data["cells"]:
            cell["source"] = reworded.get(cell["id"], cell["source"])

    edit(path_of(STRAYED, shipped), reword)
    for name in ("design.md", "commands.md"):
        (shipped / "docs" / name).write_text("newer", encoding="utf-8")
    for name in ("design.md", "install.md"):
        (home / "docs" / name).write_text("mine", encoding="utf-8")
    done = upgrade(home)
    assert list(texts(STRAYED, home).items()) == list((before | reworded).items())
    assert done.refreshed == {
        Path("docs/commands.md"): None,
        Path("docs/design.md"): home / "backups/docs/design.2.md",
    }
    assert (home / "docs/install.md").read_text(encoding="utf-8") == "mine"


def test_work_on_the_current_lesson_is_never_called_outdated(tmp_path):
    prepare(tmp_path)
    worked = insert(notebook("lessons", work_0="mine", check_1=None), "helper", before="work_2")
    save(worked, tmp_path / "lessons")
    assert prepare(tmp_path).outdated == ()


def test_a_checkout_is_never_upgraded(home):
    (home / "solutions" / "source").mkdir()
    before = contents(home)
    assert not upgrade(home).lessons and not upgrade(material().resolve()).lessons
    assert contents(home) == before
