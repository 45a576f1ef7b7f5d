"""Show progress and grades in the terminal."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from rich import box
from rich.table import Column, Table

from course_utils.catalog import find_lesson, lessons
from course_utils.cli.terminal import console, say
from course_utils.grading.marks import Grades
from course_utils.grading.spreadsheets import require_writable, write_csv
from course_utils.outcome import Status
from course_utils.progress import next_exercise

__all__ = ["print_grades", "print_progress", "require_writable", "write_csv"]


def print_progress(progress: Mapping[str, Status]) -> None:
    table = _table(("Lesson",), ("Core", "Extra"))
    for lesson in lessons():
        counts = []
        for extra in (False, True):
            statuses = [progress[each.id] for each in lesson.exercises if each.extra is extra]
            counts.append(f"{statuses.count(Status.CORRECT)}/{len(statuses)}" if statuses else "")
        table.add_row(f"{lesson.number} {lesson.title}", *counts)
    console().print(table)
    say(f"{list(progress.values()).count(Status.CORRECT)} of {len(progress)} exercises passed.")
    if exercise := next_exercise(progress):
        notebook = find_lesson(exercise.lesson).file_name
        say(f"Next: {exercise.title} ({exercise.id}), in lessons/{notebook}")


def print_grades(grades: Grades) -> None:
    """The exercises, those that most people tried and failed first, then the notes."""
    tallies: dict[tuple[str, str], Counter[Status]] = defaultdict(Counter)
    for mark in grades.marks:
        tallies[mark.lesson, mark.exercise][mark.outcome] += 1

    def stuck(key: tuple[str, str]) -> int:
        return tallies[key][Status.WRONG] + tallies[key][Status.CRASHED]

    begun = {mark.lesson for mark in grades.marks if mark.outcome is not Status.NOT_ATTEMPTED}
    ranked = sorted((key for key in tallies if key[0] in begun), key=lambda k: (-stuck(k), k[0]))
    if ranked:
        order = (Status.CORRECT, Status.WRONG, Status.CRASHED, Status.NOT_ATTEMPTED)
        table = _table(("Lesson", "Exercise"), [status.capitalize() for status in order])
        for key in ranked:
            table.add_row(key[0][:2], key[1], *(str(tallies[key][status]) for status in order))
        console().print(table)
    if untouched := sorted({lesson[:2] for lesson, _ in tallies if lesson not in begun}):
        say(f"Handed in, and attempted by nobody: lesson {', '.join(untouched)}.")
    missing = [report.learner for report in grades.reports if report.ungraded]
    if hardest := list(filter(stuck, ranked[:3])):
        worst = (f"{key[1]} ({stuck(key)} of {tallies[key].total()})" for key in hardest)
        say(f"Most stuck on: {', '.join(worst)}")
    elif ranked and not missing:
        say("Nobody is stuck on an exercise.")
    for note in grades.notes:
        say(note)
    if missing:
        count = f"{len(missing)} of {len(grades.reports)} learners"
        say(f"Not graded, or not in full: {', '.join(missing)} ({count}).", style="yellow")


def _table(words: Sequence[str], numbers: Sequence[str]) -> Table:
    return Table(
        *(Column(heading, overflow="fold") for heading in words),
        *(Column(heading, overflow="fold", justify="right") for heading in numbers),
        box=box.SIMPLE_HEAD,
        show_edge=False,
    )
