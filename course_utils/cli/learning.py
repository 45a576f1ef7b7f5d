"""A learner's commands for their workspace."""

from pathlib import Path
from typing import Annotated

import typer

from course_utils.catalog import find_lesson
from course_utils.checking.progress import read_progress
from course_utils.classroom import lab, workspace
from course_utils.classroom.terminal import say
from course_utils.cli.shared import Workspace, plain_errors
from course_utils.errors import CourseError

commands = typer.Typer()


@commands.command()
@plain_errors()
def start(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[DIR] [-- JUPYTERLAB OPTIONS]",
            help="The workspace (./my-course), then options such as -- --port=8900.",
        ),
    ] = None,
    launch: Annotated[bool, typer.Option(help="Open JupyterLab.")] = True,
) -> None:
    """Copy the lessons to a workspace and open the next one."""
    # One list, because a separate DIR would swallow the first option after `--`.
    options = list(words or [])
    named = Path(options.pop(0)) if options and not options[0].startswith("-") else None
    if options and not options[0].startswith("-"):
        raise CourseError(f"Unexpected {options[0]!r}: put quotes around a name with spaces.")
    folder = workspace.locate(named)
    prepared = workspace.prepare(folder)
    lab.trust_notebooks(folder)
    say(f"Your workspace is {folder}")
    if prepared.added:
        say(f"Lessons added: {', '.join(lesson.number for lesson in prepared.added)}")
    where = "" if folder == workspace.locate(None) else f' "{folder}"'
    for lesson in prepared.outdated:
        say(
            f"{lesson.name} has a newer version. To get it, and keep yours as a backup: "
            f"memory-course reset {lesson.number}{where}"
        )
    lesson = lab.lesson_to_open(folder)
    say(f"Next: lessons/{lesson.file_name}")
    if launch:
        say("Starting JupyterLab. Ctrl-C stops it.")
        lab.launch(folder, lesson, options)


@commands.command()
@plain_errors()
def progress(folder: Workspace = None) -> None:
    """Show the exercises passed, and the next one."""
    from course_utils.classroom.reports import print_progress

    print_progress(read_progress(workspace.find(folder) / "lessons"))


@commands.command()
@plain_errors()
def reset(
    lesson: Annotated[str, typer.Argument(help="A number, such as 04, or a file name.")],
    folder: Workspace = None,
) -> None:
    """Get a clean copy of a lesson. Yours is kept as a backup."""
    chosen = find_lesson(lesson)
    root = workspace.find(folder)
    for backup in workspace.reset(chosen, root):
        say(f"Your version is saved as {backup}")
    lab.trust_notebooks(root)
    say(f"{chosen.name} is as new. If it is open, choose File > Reload Notebook from Disk.")
