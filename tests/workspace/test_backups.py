import itertools
from contextlib import suppress
from pathlib import Path

import pytest

from course_utils.errors import CourseError
from course_utils.outcome import Outcome, Status
from course_utils.progress import read_progress, record
from course_utils.workspace.backups import choose, restore
from course_utils.workspace.copying import prepare, reset
from course_utils.workspace.upgrade import upgrade
from tests.support.handins import IDS, LESSON
from tests.support.released import unpack

MINE = Path("lessons", LESSON.file_name)


@pytest.fixture
def home(tmp_path):
    home = unpack(tmp_path)
    prepare(home)
    return home


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != "lock")
    return {path: path.read_bytes() for path in files}


def test_restore_undoes_a_reset_and_keeps_what_was_done_since(home):
    before, passes = (home / MINE).read_bytes(), read_progress(home / "lessons")
    reset(LESSON, home)
    assert read_progress(home / "lessons") != passes
    (home / MINE).write_text("since", encoding="utf-8")
    record(Outcome(IDS[0], Status.WRONG, ""), home / "lessons")
    replaced = restore(choose("4", home), home)
    assert (home / MINE).read_bytes() == before and read_progress(home / "lessons") == passes
    assert replaced.read_text(encoding="utf-8") == "since"
    assert LESSON in prepare(home).outdated


def test_passes_come_back_to_a_lesson_that_was_never_saved(home):
    reset(LESSON, home)
    record(Outcome(IDS[0], Status.CORRECT, ""), home / "lessons")
    (backup,) = reset(LESSON, home)
    assert restore(backup, home) is None
    assert read_progress(home / "lessons")[IDS[0]] is Status.CORRECT


def test_a_backup_made_by_the_first_release_is_restored_and_then_upgraded(home):
    upgrade(home)
    backup = choose("00_start_here.1.ipynb", home)
    restore(backup, home)
    assert (home / "lessons/00_start_here.ipynb").read_bytes() == backup.read_bytes()
    (again,) = upgrade(home).lessons
    assert (again.tally.answers, again.tally.own, again.tally.left) == (["first-message"], 0, 0)


@pytest.mark.parametrize("name", ["docs/cheat-sheet.md", ".env.example"])
def test_a_page_is_restored_and_stays(home, name):
    (home / name).write_text("mine", encoding="utf-8")
    restore(choose(str(upgrade(home).refreshed[Path(name)]), home), home)
    upgrade(home)
    assert (home / name).read_text(encoding="utf-8") == "mine"


def test_the_latest_backup_is_the_highest_number(home):
    for number in (9, 10):
        (home / "backups" / "lessons" / f"{LESSON.name}.{number}.ipynb").touch()
    assert reset(LESSON, home)[0] == choose("04", home)
    assert choose("04", home).name == f"{LESSON.name}.11.ipynb"


@pytest.mark.parametrize("wanted", ["04", "00_start_here.7.ipynb", "../../outside.1.ipynb"])
def test_only_a_backup_can_be_restored(home, wanted):
    (home.parent / "outside.1.ipynb").touch()
    with pytest.raises(CourseError, match="no backup"):
        choose(wanted, home)


@pytest.mark.parametrize("at", ["fsync", "replace"])
@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda home: reset(LESSON, home), id="reset"),
        pytest.param(lambda home: restore(choose("00", home), home), id="restore"),
        pytest.param(lambda home: upgrade(home, [LESSON]).lessons, id="upgrade"),
    ],
)
def test_wherever_the_disk_fills_nothing_has_changed(home, full_disk, change, at):
    (home / "lessons" / "00_start_here.ipynb").write_text("mine", encoding="utf-8")
    before = contents(home)
    for written in itertools.count():
        with full_disk(written, at), suppress(CourseError):
            if change(home):
                break
        assert contents(home) == before
    assert written >= 3
