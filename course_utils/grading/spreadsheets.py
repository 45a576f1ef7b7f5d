"""Write grades as CSV: every outcome, or a gradebook with one row for each learner."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

from course_utils.catalog import Lesson, lessons
from course_utils.errors import CourseError
from course_utils.grading.marks import Grades, Mark, Report
from course_utils.grading.running import SOLUTION
from course_utils.outcome import Status
from course_utils.saving import replacing

COLUMNS = ("learner", "lesson", "exercise", "outcome")
NOT_GRADED = "not graded"
# A spreadsheet would run these as formulas, drop their zeros, or turn them into dates and powers.
NOT_TEXT = re.compile(r"\s*[=+\-@]|[\t\r\n]|0\d+$|\d+([-.:eE]\d+)+$|\d{12,}$")


def require_writable(path: Path) -> None:
    """Refuse a CSV that cannot be written now, not after the whole class has been run."""
    if path.suffix.lower() in (".ipynb", ".zip"):
        raise CourseError(f"--csv would overwrite {path}: give it a name such as grades.csv.")
    try:
        existed = path.exists()
        path.open("ab").close()
        if not existed:
            path.unlink()
    except OSError as error:
        raise unwritable(path, error) from None


def write_outcomes(grades: Grades, path: Path) -> None:
    """A row for each mark, and one for each thing that could not be graded."""
    rows: list[Sequence[str]] = []
    for report in grades.reports:
        rows += ((*_columns(mark), _one_line(mark.cause)) for mark in report.marks)
        rows += (
            (report.learner, each.lesson, "", NOT_GRADED, _one_line(each.cause))
            for each in report.ungraded
        )
    _write(path, (*COLUMNS, "cause"), rows)


def write_csv(marks: Sequence[Mark], path: Path) -> None:
    """The marks alone, without their causes."""
    _write(path, COLUMNS, [_columns(mark) for mark in marks])


def write_gradebook(reports: Sequence[Report], path: Path) -> None:
    """Totals are out of every lesson that anybody began, so that they can be compared."""
    counted = counted_lessons(reports)
    exercises = [exercise for lesson in counted for exercise in lesson.exercises]
    core = sum(not exercise.extra for exercise in exercises)
    header = ["learner", "id", "passed", "out of", "core passed", "core out of"]
    header += [*(f"{lesson.name} (of {len(lesson.exercises)})" for lesson in counted), "notes"]
    rows = []
    for report in reports:
        correct = {mark.exercise for mark in report.marks if mark.outcome is Status.CORRECT}
        passed = [exercise for exercise in exercises if exercise.id in correct]
        core_passed = sum(not exercise.extra for exercise in passed)
        totals = (len(passed), len(exercises), core_passed, core) if report.marks else ("",) * 4
        by_lesson = [_lesson_cell(report, lesson) for lesson in counted]
        rows.append((report.learner, report.id, *totals, *by_lesson, _all_notes(report)))
    _write(path, header, rows)


def counted_lessons(reports: Sequence[Report]) -> list[Lesson]:
    """A workspace holds all the lessons, and most were never set."""
    marks = [mark for report in reports for mark in report.marks]
    own = [mark for mark in marks if SOLUTION not in mark.cause]
    begun = {mark.lesson for mark in own if mark.outcome is not Status.NOT_ATTEMPTED}
    handed_in = {mark.lesson for mark in marks}
    return [lesson for lesson in lessons() if lesson.name in (begun or handed_in)]


def replace_file(path: Path, data: bytes) -> None:
    """In one step, so that a full disk leaves the earlier grades."""
    try:
        if path.exists() and not path.is_file():  # such as /dev/stdout
            path.write_bytes(data)
            return
        with replacing(path.resolve()) as draft:
            draft.write_bytes(data)
            if path.exists():
                draft.chmod(path.stat().st_mode)
    except OSError as error:
        raise unwritable(path, error) from None


def unwritable(path: Path, error: OSError) -> CourseError:
    return CourseError(
        f"{path} cannot be written ({error.strerror}): close it, or name another place."
    )


def _columns(mark: Mark) -> tuple[str, ...]:
    return mark.learner, mark.lesson, mark.exercise, mark.outcome


def _lesson_cell(report: Report, lesson: Lesson) -> int | str:
    """Blank if it was not handed in, which is not the same as none passed."""
    if marks := [mark for mark in report.marks if mark.lesson == lesson.name]:
        return sum(mark.outcome is Status.CORRECT for mark in marks)
    return NOT_GRADED if any(each.lesson in ("", lesson.name) for each in report.ungraded) else ""


def _all_notes(report: Report) -> str:
    doubtful = [m.exercise for m in report.marks if m.cause and m.outcome is not Status.CORRECT]
    causes = [f"See the cause given for: {', '.join(doubtful)}."] if doubtful else []
    return _one_line(" | ".join([*report.notes, *causes]))


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _write(path: Path, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    text = io.StringIO(newline="")
    plain, quoted = csv.writer(text), csv.writer(text, quoting=csv.QUOTE_ALL)
    plain.writerow(header)
    for row in rows:
        cells = [f"'{cell}" if NOT_TEXT.match(str(cell)) else str(cell) for cell in row]
        # Some spreadsheets also split a row at these, unless they are inside quotes.
        (quoted if re.search(r"[;\t]", "".join(cells)) else plain).writerow(cells)
    # Excel needs a byte order mark to read José. Some scripts trip on one, so it is not the rule.
    encoding = "utf-8" if all(str(row[0]).isascii() for row in rows) else "utf-8-sig"
    replace_file(path, text.getvalue().encode(encoding, "backslashreplace"))
