"""The command that grades a class."""

from pathlib import Path
from typing import Annotated

import typer

from course_utils.classroom.terminal import progress_bar, say
from course_utils.cli.shared import plain_errors
from course_utils.errors import CourseError

commands = typer.Typer()


@commands.command()
@plain_errors()
def grade(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", help="Notebooks, projects, or their folders."),
    ],
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write every outcome.")] = None,
    timeout: Annotated[
        float, typer.Option(metavar="S", help="Seconds that one cell may take.")
    ] = 120,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Notebooks at once: one for each core.")
    ] = None,
) -> None:
    """For instructors: run learners' notebooks and projects, and judge them.

    Their code runs with your permissions.
    """
    from course_utils.classroom import grading, reports
    from course_utils.classroom.submissions import find_submissions

    if not timeout > 0:
        raise CourseError(f"--timeout must be more than 0 seconds, not {timeout:g}.")
    submissions = find_submissions(paths)
    if csv:
        reports.require_writable(csv)
    with progress_bar("Grading", sum(len(each.work) for each in submissions)) as advance:
        grades = grading.grade(submissions, seconds=timeout, jobs=jobs, on_done=advance)
    reports.print_grades(grades)
    if csv:
        reports.write_csv(grades.marks, csv)
        say(f"Wrote {len(grades.marks)} outcomes to {csv}")
    if not grades.marks:
        raise CourseError("No notebook could be graded.")
