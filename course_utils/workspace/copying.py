"""A learner's own copy of the notebooks: make it, and reset one lesson of it."""

import os
from dataclasses import dataclass
from pathlib import Path

from course_utils.catalog import Lesson, lessons, material
from course_utils.errors import CourseError
from course_utils.pasting import command
from course_utils.workspace import backups, versions
from course_utils.workspace.changes import Changes, apply, taking_turns, writing_to
from course_utils.workspace.layout import BACKUPS, DEFAULT, STATE, find, locate
from course_utils.workspace.versions import REFERENCE, is_pristine, notebook_of

__all__ = [
    "BACKUPS",
    "DEFAULT",
    "REFERENCE",
    "STATE",
    "Prepared",
    "find",
    "is_pristine",
    "locate",
    "prepare",
    "reset",
]


@dataclass(frozen=True)
class Prepared:
    added: tuple[Lesson, ...]
    outdated: tuple[Lesson, ...]  # the course has changed them since they were copied
    references: tuple[Path, ...] = ()  # the solutions and pages that are outdated
    problem: str = ""  # why something that is missing could not be added


def prepare(workspace: Path) -> Prepared:
    """Copy in whatever the workspace lacks. No file that exists is touched."""
    if not lessons():
        raise CourseError(f"There are no lessons in {material()}: install the course again.")
    if workspace == material().resolve():
        return Prepared((), ())
    missing = [each for each in lessons() if not os.path.lexists(workspace / notebook_of(each))]
    added, problem = [], ""
    try:
        with writing_to(workspace):
            for lesson in missing:
                name = notebook_of(lesson)
                apply(_new_record(lesson, workspace) | versions.fresh(name, workspace))
                added.append(lesson)
            _complete(workspace)
    except CourseError as error:
        if len(missing) == len(lessons()):
            raise
        problem = str(error)  # the lessons that are there can still be opened
    outdated = tuple(lesson for lesson in lessons() if versions.is_outdated(lesson, workspace))
    return Prepared(tuple(added), outdated, tuple(versions.outdated_references(workspace)), problem)


def reset(lesson: Lesson, workspace: Path) -> list[Path]:
    """Put back the course's lesson and solution, and return the backups of what they replace."""
    if workspace == material().resolve():
        raise CourseError(
            "These are the course's own notebooks, so there is no clean copy to put back. "
            f"Restore the file with git, or work in a copy made by: {command('start')}"
        )
    names = [notebook_of(lesson, kind) for kind in ("lessons", "solutions")]
    with taking_turns(workspace):
        marks = [file for file in backups.progress_files(lesson, workspace) if file.exists()]
        # A lesson that was solved and never saved has only its passes to keep.
        kept = [
            backups.plan(name, workspace)
            for name in names
            if (workspace / name).exists()
            and (not is_pristine(name, workspace) or (marks and name == names[0]))
        ]
        changes = versions.record(lesson, workspace)
        for backup in kept:
            changes |= backup.changes
        for name in names:
            changes |= versions.fresh(name, workspace) if (material() / name).exists() else {}
        apply(changes | dict.fromkeys(marks))
    return [backup.path for backup in kept]


def _complete(workspace: Path) -> None:
    """Add the missing references, and note what is known to be current for the next upgrade."""
    for name in versions.references():
        if not os.path.lexists(workspace / name):
            apply(versions.fresh(name, workspace))
    for name in (*map(notebook_of, lessons()), *versions.references()):
        if not versions.stamp_file(name, workspace).exists() and is_pristine(name, workspace):
            apply(versions.stamp(name, workspace))
    for lesson in lessons():
        if versions.has_current_stamp(notebook_of(lesson), workspace):
            apply(_new_record(lesson, workspace))


def _new_record(lesson: Lesson, workspace: Path) -> Changes:
    is_there = versions.record_file(lesson, workspace).exists()
    return {} if is_there else versions.record(lesson, workspace)
