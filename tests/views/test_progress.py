"""The progress view."""

from datetime import datetime

from course_utils import show_progress
from course_utils.catalog import lessons
from course_utils.outcome import Outcome, Status
from course_utils.progress import record
from course_utils.settings import SEALED

EXERCISES = [exercise for lesson in lessons() for exercise in lesson.exercises]
FIRST, SECOND = [exercise for exercise in EXERCISES if not exercise.extra][:2]


def test_it_counts_passes_and_links_to_the_next_exercise(tmp_path):
    progress = show_progress()
    record(Outcome(FIRST.id, Status.CORRECT, ""), tmp_path)
    record(Outcome(SECOND.id, Status.WRONG, ""), tmp_path)
    html = progress.table().html
    assert f"1 of {len(EXERCISES)} exercises passed." in html
    assert html.split('href="')[1].startswith(f'{SECOND.lesson}.ipynb#cell-id={SECOND.cell_id}"')
    assert html.count("not passed yet") == 1


def test_a_finished_course_has_no_next_exercise(tmp_path):
    for exercise in EXERCISES:
        record(Outcome(exercise.id, Status.CORRECT, ""), tmp_path)
    html = show_progress().table().html
    assert "#cell-id" not in html and html.count(">done<") == len(lessons())


def test_a_build_shows_no_ones_progress(tmp_path, monkeypatch):
    record(Outcome(FIRST.id, Status.CORRECT, ""), tmp_path)
    monkeypatch.setenv(SEALED, "1")
    assert repr(show_progress().table()).startswith("0 of ")


def test_it_says_when_it_was_made():
    days = [f"{datetime.now():%d %B}"]
    html = show_progress().table().html
    days.append(f"{datetime.now():%d %B}")
    assert "how it stood on" in html and any(day in html for day in days)
