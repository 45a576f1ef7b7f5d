"""Keep what a command replaces, with the progress that goes with it, and put it back."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from course_utils import progress
from course_utils.catalog import Lesson, find_lesson, lessons
from course_utils.errors import CourseError
from course_utils.workspace import versions
from course_utils.workspace.changes import Changes, apply, read, taking_turns
from course_utils.workspace.layout import BACKUPS, STATE

NUMBERED = re.compile(r"(?P<stem>.+)\.(?P<number>\d+)(?P<suffix>\.\w+)")


@dataclass(frozen=True)
class Backup:
    path: Path
    changes: Changes  # what makes it


def plan(name: Path, workspace: Path) -> Backup:
    """The next backup of a file. A lesson's also notes its version and its progress."""
    number = max(_numbered(name, workspace), default=0) + 1
    path = workspace / BACKUPS / name.with_name(f"{name.stem}.{number}{name.suffix}")
    changes: Changes = {path: (workspace / name).read_bytes()}
    if lesson := _lesson_at(name):
        marks = {file.name: read(file) for file in progress_files(lesson, workspace)}
        note = {
            "format": 1,
            "version": _text(read(versions.stamp_file(name, workspace))),
            "progress": {file: _text(mark) for file, mark in marks.items() if mark},
        }
        changes[_note_file(path, workspace)] = json.dumps(note).encode()
    return Backup(path, changes)


def progress_files(lesson: Lesson, workspace: Path) -> list[Path]:
    """Where the lesson's progress is, or would be."""
    notebooks = workspace / "lessons"
    return [file for each in lesson.exercises for file in progress.files_of(notebooks, each.id)]


def choose(wanted: str, workspace: Path) -> Path:
    """The backup with this path or file name, or the latest of this lesson."""
    folder, typed = workspace / BACKUPS, Path(wanted).expanduser()
    places = (Path.cwd(), workspace, folder, folder / "lessons")
    for path in (place / typed for place in places):
        is_backup = path.is_file() and NUMBERED.fullmatch(path.name)
        if is_backup and path.resolve().is_relative_to(folder.resolve()):
            return folder / path.resolve().relative_to(folder.resolve())
    if NUMBERED.fullmatch(typed.name):
        raise CourseError(f"There is no backup {wanted!r} in {folder}.")
    lesson = find_lesson(wanted)
    if found := _numbered(versions.notebook_of(lesson), workspace):
        return found[max(found)]
    raise CourseError(f"There is no backup of {lesson.name} in {folder}.")


def original(backup: Path, workspace: Path) -> Path:
    """The file, from the workspace's root, that this is a backup of."""
    name = backup.relative_to(workspace / BACKUPS)
    return name.with_name(NUMBERED.sub(r"\g<stem>\g<suffix>", name.name))


def restore(backup: Path, workspace: Path) -> Path | None:
    """Put a backup in its place, and return the backup of what was there, if that differed."""
    name = original(backup, workspace)
    with taking_turns(workspace):
        content = backup.read_bytes()
        replaced = None if read(workspace / name) in (None, content) else plan(name, workspace)
        changes = dict(replaced.changes) if replaced else {}
        changes[workspace / name] = content
        if lesson := _lesson_at(name):
            changes |= _noted(lesson, backup, workspace)
        apply(changes)
    return replaced.path if replaced else None


def _noted(lesson: Lesson, backup: Path, workspace: Path) -> Changes:
    """The version and progress of a backup. The first release noted neither."""
    stamp = versions.stamp_file(versions.notebook_of(lesson), workspace)
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        note = json.loads(_note_file(backup, workspace).read_bytes())
        changes: Changes = {stamp: note["version"].encode() or None}
        for file in progress_files(lesson, workspace):
            if file.name in note["progress"] and not file.exists():
                changes[file] = note["progress"][file.name].encode()
        return changes
    return {stamp: None}


def _numbered(name: Path, workspace: Path) -> dict[int, Path]:
    folder = workspace / BACKUPS / name.parent
    return {
        int(parts["number"]): path
        for path in (folder.iterdir() if folder.is_dir() else ())
        if (parts := NUMBERED.fullmatch(path.name)) and parts["stem"] + parts["suffix"] == name.name
    }


def _note_file(backup: Path, workspace: Path) -> Path:
    return workspace / STATE / BACKUPS / f"{backup.stem}.json"


def _lesson_at(name: Path) -> Lesson | None:
    return next((lesson for lesson in lessons() if versions.notebook_of(lesson) == name), None)


def _text(content: bytes | None) -> str:
    return (content or b"").decode(errors="replace")
