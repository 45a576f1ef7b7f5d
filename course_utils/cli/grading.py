"""The command that grades a class."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from course_utils.catalog import find_lesson
from course_utils.cli.shared import plain_errors
from course_utils.cli.terminal import say
from course_utils.errors import CourseError

if TYPE_CHECKING:
    from course_utils.grading.marks import Grades

commands = typer.Typer()


@commands.command()
@plain_errors()
def grade(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH", help="Zips, folders, notebooks or projects."),
    ],
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write every outcome.")] = None,
    timeout: Annotated[
        float, typer.Option(metavar="S", help="Seconds that one cell may take.")
    ] = 120,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Notebooks at once: one for each core.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write a gradebook, and a page for each learner."),
    ] = None,
    lesson: Annotated[
        list[str] | None, typer.Option(metavar="N", help="Only this lesson. It can be repeated.")
    ] = None,
    whose: Annotated[
        list[str] | None,
        typer.Option(metavar="PATTERN", help='Where the names are, such as "*/{name}", or a name.'),
    ] = None,
) -> None:
    """For instructors: run learners' notebooks and projects, and judge them.

    Their code runs with your permissions.
    """
    from course_utils.cli import reports
    from course_utils.grading import grader, results, spreadsheets
    from course_utils.grading.submissions import find_submissions

    if not timeout > 0:
        raise CourseError(f"--timeout must be more than 0 seconds, not {timeout:g}.")
    only = [find_lesson(name) for names in lesson or () for name in names.split(",")]
    csv, out = csv and csv.expanduser(), out and out.expanduser()
    with tempfile.TemporaryDirectory(prefix="hand-ins-", ignore_cleanup_errors=True) as scratch:
        remarks: list[str] = []
        submissions = find_submissions(
            paths, whose=whose or (), only=only, scratch=Path(scratch), tell=remarks.append
        )
        if out:
            results.prepare_results(out)
        if csv:
            spreadsheets.require_writable(csv)
        names = ", ".join(submission.learner for submission in submissions)
        _progress(f"Grading {len(submissions)} learner{'s' * (len(submissions) != 1)}: {names}")
        try:
            grades = grader.grade(submissions, seconds=timeout, jobs=jobs, tell=_progress)
        except KeyboardInterrupt:
            _progress("Stopped, and no grades were written.")
            raise
    reports.print_grades(grades)
    for remark in remarks:
        say(remark)
    _write(grades, csv, out)
    if not grades.marks:
        raise CourseError("No notebook could be graded.")
    if not csv and not out:
        say("For a gradebook and a page for each learner, add --out grades to the command.")


def _progress(line: str) -> None:
    say(line, stderr=True)


def _write(grades: "Grades", csv: Path | None, out: Path | None) -> None:
    from course_utils.grading.inventory import FEEDBACK, GRADEBOOK, OUTCOMES
    from course_utils.grading.results import write_results
    from course_utils.grading.spreadsheets import write_outcomes

    def may_write(path: Path) -> bool:
        if path.exists() and not grades.marks:
            say(f"{path} was left as it is.")
        return bool(grades.marks) or not path.exists()

    if csv and may_write(csv):
        write_outcomes(grades, csv)
        say(f"Wrote {len(grades.marks)} outcomes to {csv}")
    if out and may_write(out / GRADEBOOK):
        write_results(grades, out)
        say(f"Wrote {GRADEBOOK}, {OUTCOMES} and each learner's page in {FEEDBACK}/ to {out}")
