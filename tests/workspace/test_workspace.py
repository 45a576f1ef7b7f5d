from pathlib import Path

import pytest

from course_utils.catalog import lessons, material
from course_utils.errors import CourseError
from course_utils.outcome import Outcome, Status
from course_utils.progress import read_progress, record
from course_utils.workspace.copying import prepare, reset
from course_utils.workspace.layout import find, locate
from tests.support.handins import IDS, LESSON

MINE = Path("lessons", LESSON.file_name)


@pytest.fixture
def home(tmp_path):
    return tmp_path / "мой курс"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def upgrade(shipped):
    with (shipped / MINE).open("a", encoding="utf-8") as file:
        file.write("\n")


def test_a_new_workspace_has_the_material_but_not_its_sources(home):
    assert prepare(home).added == lessons()
    for name in (MINE, Path("solutions", LESSON.file_name), ".env.example", "docs/commands.md"):
        assert (home / name).read_bytes() == (material() / name).read_bytes()
    assert not (home / "solutions" / "source").exists()


def test_edits_are_kept_and_are_not_called_outdated(home):
    prepare(home)
    for path in contents(home):
        if ".course" not in path.parts:
            path.write_text("mine", encoding="utf-8")
    before = contents(home)
    again = prepare(home)
    assert (again.added, again.outdated) == ((), ())
    assert contents(home) == before


def test_a_deleted_lesson_comes_back(home):
    prepare(home)
    (home / MINE).unlink()
    assert prepare(home).added == (LESSON,)


def test_a_checkout_that_lost_a_solution_still_starts(home, shipped):
    (shipped / "solutions" / LESSON.file_name).unlink()
    assert LESSON in prepare(home).added


def test_an_upgrade_is_announced_until_the_lesson_is_reset(home, shipped):
    prepare(home)
    (home / MINE).write_text("mine", encoding="utf-8")
    upgrade(shipped)
    assert prepare(home).outdated == prepare(home).outdated == (LESSON,)
    assert (home / MINE).read_text(encoding="utf-8") == "mine"
    reset(LESSON, home)
    assert prepare(home).outdated == ()
    assert (home / MINE).read_bytes() == (shipped / MINE).read_bytes()


def test_each_reset_keeps_its_own_backup(home):
    prepare(home)
    backups = []
    for text in ("first", "second"):
        (home / MINE).write_text(text, encoding="utf-8")
        backups += reset(LESSON, home)
    assert reset(LESSON, home) == []
    assert [path.read_text(encoding="utf-8") for path in backups] == ["first", "second"]


def test_a_workspace_that_cannot_be_completed_still_opens(home, full_disk):
    prepare(home)
    (home / MINE).unlink()
    before = contents(home)
    with full_disk(after=0):
        assert "No space left" in prepare(home).problem
    assert contents(home) == before


def test_reset_clears_the_lessons_progress(home):
    prepare(home)
    record(Outcome(IDS[0], Status.CORRECT, ""), home / "lessons")
    reset(LESSON, home)
    assert read_progress(home / "lessons")[IDS[0]] is Status.NOT_ATTEMPTED


def test_reset_changes_nothing_if_it_cannot_keep_a_backup(home):
    prepare(home)
    (home / MINE).write_text("mine", encoding="utf-8")
    (home / "backups").touch()
    with pytest.raises(CourseError, match="cannot be written"):
        reset(LESSON, home)
    assert (home / MINE).read_text(encoding="utf-8") == "mine"


def test_the_courses_own_folder_is_used_as_it_is_and_never_reset(shipped):
    before = contents(shipped)
    prepare(shipped)
    with pytest.raises(CourseError, match="no clean copy"):
        reset(LESSON, shipped)
    assert contents(shipped) == before


def test_a_workspace_is_found_from_inside(home, monkeypatch):
    prepare(home)
    monkeypatch.chdir(home / "lessons")
    assert locate(None) == find(None) == find(Path(".")) == home


def test_a_checkout_that_was_worked_in_can_still_hold_a_workspace(tmp_path):
    for name in (".course", "solutions/source"):
        (tmp_path / name).mkdir(parents=True)
    assert locate(Path("my-course")) == tmp_path / "my-course"


def test_a_missing_workspace_is_not_replaced_by_its_parent(home):
    prepare(home)
    with pytest.raises(CourseError, match="no workspace"):
        find(home / "typo")
