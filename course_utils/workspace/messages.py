"""What `start`, `upgrade`, `reset` and `restore` say. A command has a line of its own."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from course_utils.catalog import Lesson
from course_utils.errors import CourseError
from course_utils.pasting import command
from course_utils.workspace.layout import BACKUPS, find
from course_utils.workspace.upgrade import Upgrade, Upgraded

STALE_TAB = (
    "If a tab still shows the old notebook, its unsaved edits are in no backup, so do not reload "
    "or overwrite. Choose Kernel > Shut Down Kernel, then File > Save Notebook As with another "
    "name, then Discard if it asks. Now open the lesson again."
)


def newer_versions(outdated: Sequence[Lesson], workspace: Path) -> str:
    numbers = ", ".join(lesson.number for lesson in outdated)
    what = f"lesson{'s' * (len(outdated) > 1)} {numbers}" if outdated else "the manual or solutions"
    return (
        f"There is a newer version of {what}. To get it, and keep your answers and progress:\n"
        f"  {_command_for(workspace, 'upgrade')}"
    )


def saved_as(backup: Path) -> str:
    return f"Your version is saved as {backup}. To put it back:\n  {command('restore', backup)}"


def close_and_repeat(workspace: Path, *words: str | Path) -> str:
    return (
        "Save what is open (File > Save Notebook) and close its tab, in every window. Then run:\n"
        f"  {_command_for(workspace, *words)}"
    )


def upgraded(done: Upgrade, workspace: Path) -> Iterator[str]:
    if not (done.added or done.lessons or done.refreshed or done.skipped):
        yield "Nothing to upgrade."
    if done.added:
        yield f"Lessons added: {', '.join(lesson.number for lesson in done.added)}"
    for each in done.lessons:
        first, *rest = _about(each)
        yield f"{each.lesson.name} is upgraded. {first}"
        yield from (f"  {line}" for line in rest)
        yield f"  To undo: {command('restore', each.backup)}"
    if done.lessons:
        yield (
            "Your progress is kept. The old notebooks, with their outputs, are in "
            f"{workspace / BACKUPS / 'lessons'}"
        )
    if done.refreshed:
        yield f"Updated {_count(len(done.refreshed), 'file')} in the solutions and the manual."
    if saved := [name for name, backup in done.refreshed.items() if backup]:
        which = ", ".join(map(Path.as_posix, saved)) if len(saved) <= 3 else "any of them"
        yield f"In case you had changed {which}, your copies are in {workspace / BACKUPS}"
    if done.lessons:
        yield STALE_TAB


def _about(upgraded: Upgraded) -> Iterator[str]:
    tally = upgraded.tally
    if tally is None:
        yield "Your file could not be read as a notebook, so all of it is only in the backup."
        return
    counts = {"answer": len(tally.answers), "added cell": tally.own, "other edit": tally.edits}
    kept = ", ".join(_count(number, noun) for noun, number in counts.items() if number)
    yield f"Kept: {kept}." if kept else "It had no answers to keep."
    if tally.left:
        yield f"Only in the backup: any edits to {_count(tally.left, 'rewritten cell')}."
    for id in tally.restarted:
        yield f"{id} has a new starter. Your answer is in its place: run the check again."
    for id in tally.changed:
        yield f"The check of {id} has changed. Your answer is below the new starter."
    for id in tally.gone:
        yield f"{id} is no longer in this lesson. Your answer stays as a cell of your own."


def _command_for(workspace: Path, *words: str | Path) -> str:
    """The workspace is named unless the command would find it from here."""
    with suppress(CourseError):
        if find(None) == workspace:
            return command(*words)
    return command(*words, workspace)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
