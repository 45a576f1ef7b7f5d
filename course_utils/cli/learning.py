"""A learner's commands for their workspace."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from course_utils.catalog import find_lesson, lessons
from course_utils.cli.shared import Workspace, plain_errors
from course_utils.cli.terminal import say
from course_utils.errors import CourseError
from course_utils.progress import read_progress
from course_utils.workspace import backups, copying, lab, layout, messages
from course_utils.workspace.tabs import StillOpen, Tabs
from course_utils.workspace.upgrade import upgrade as upgrade_workspace
from course_utils.workspace.versions import is_outdated, notebook_of

commands = typer.Typer()


@commands.command()
@plain_errors()
def start(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="DIR",
            help="The workspace (./my-course), then JupyterLab's options, as in -- --port=8900.",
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
    folder = layout.locate(named)
    prepared = copying.prepare(folder)
    lab.trust_notebooks(folder)
    say(f"Your workspace is {folder}")
    if prepared.added:
        say(f"Lessons added: {', '.join(lesson.number for lesson in prepared.added)}")
    if prepared.problem:
        say(f"Some files could not be added. {prepared.problem}", stderr=True)
    if prepared.outdated or prepared.references:
        say(messages.newer_versions(prepared.outdated, folder))
    by_path = (each for each in lessons() if named and named.name == each.file_name)
    lesson = next(by_path, None) or lab.lesson_to_open(folder)
    say(f"Next: lessons/{lesson.file_name}")
    if launch:
        say("Starting JupyterLab. Ctrl-C stops it.")
        lab.launch(folder, lesson, options)


@commands.command()
@plain_errors()
def progress(folder: Workspace = None) -> None:
    """Show the exercises passed, and the next one."""
    from course_utils.cli.reports import print_progress

    print_progress(read_progress(layout.find(folder) / "lessons"))


@commands.command()
@plain_errors()
def reset(
    lesson: Annotated[str, typer.Argument(help="A number, such as 04, or a file name.")],
    folder: Workspace = None,
) -> None:
    """Get a clean copy of a lesson. Yours is kept as a backup."""
    chosen = find_lesson(lesson)
    root = _workspace_of(lesson, folder)
    paths = [root / notebook_of(chosen, kind) for kind in ("lessons", "solutions")]
    with _once_closed(paths, root, "reset", chosen.number):
        saved = copying.reset(chosen, root)
    lab.trust_notebooks(root)
    say(f"{chosen.name} is as new.")
    for backup in saved:
        say(messages.saved_as(backup))
    say(messages.STALE_TAB)


@commands.command()
@plain_errors()
def restore(
    backup: Annotated[
        str, typer.Argument(help="A file in backups/, or a lesson's number for its latest backup.")
    ],
    folder: Workspace = None,
) -> None:
    """Put a backup back, with its passes. What it replaces is backed up."""
    root = _workspace_of(backup, folder)
    chosen = backups.choose(backup, root)
    name = backups.original(chosen, root)
    with _once_closed([root / name], root, "restore", chosen):
        replaced = backups.restore(chosen, root)
    say(f"{name.as_posix()} is restored from {chosen.name}.")
    if replaced:
        say(messages.saved_as(replaced))
    if outdated := [
        each for each in lessons() if notebook_of(each) == name and is_outdated(each, root)
    ]:
        say(messages.newer_versions(outdated, root))
    if name.suffix == ".ipynb":
        say(messages.STALE_TAB)


@commands.command()
@plain_errors()
def upgrade(
    folder: Workspace = None,
    lesson: Annotated[
        list[str] | None,
        typer.Option(metavar="NUMBER", help="Only this lesson. It can be given more than once."),
    ] = None,
) -> None:
    """Get the newer lessons, and keep your answers and progress."""
    only = [find_lesson(each) for each in lesson or []]
    root = layout.find(folder)
    done = upgrade_workspace(root, only)
    if done.lessons or done.refreshed or done.added:
        lab.trust_notebooks(root)
    for line in messages.upgraded(done, root):
        say(line)
    for problem in dict.fromkeys(map(str, done.skipped)):
        say(problem, stderr=True)
    if done.is_waiting_for_tabs:
        options = [word for each in only for word in ("--lesson", each.number)]
        say(messages.close_and_repeat(root, "upgrade", *options), stderr=True)
    if done.skipped:
        raise typer.Exit(1)


def _workspace_of(file: str, folder: Path | None) -> Path:
    """A file's path names its own workspace, wherever the command is typed."""
    path = Path(file).expanduser()
    is_path = folder is None and len(path.parts) > 1 and path.parent.is_dir()
    return layout.find(layout.enclosing(path.parent.resolve()) if is_path else folder)


@contextmanager
def _once_closed(paths: list[Path], root: Path, *words: str | Path) -> Iterator[None]:
    try:
        with Tabs(root).closed(*paths):
            yield
    except StillOpen as error:
        raise CourseError(f"{error}\n{messages.close_and_repeat(root, *words)}") from None
