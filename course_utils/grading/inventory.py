"""List everything in the folders and zips that were handed in, before asking whose it is."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path
from typing import TypeVar

from course_utils.catalog import Lesson, find_lesson, lessons
from course_utils.errors import CourseError
from course_utils.grading.archives import Unpacker, is_junk
from course_utils.grading.handed_in import NotALesson, read_notebook
from course_utils.project.template import (
    LESSON,
    code_in,
    files,
    is_project,
    is_the_finished_one,
)
from course_utils.workspace.layout import BACKUPS, STATE

RESULTS = ".grades"  # marks a folder in which grading wrote the next three
GRADEBOOK, OUTCOMES, FEEDBACK = "gradebook.csv", "outcomes.csv", "feedback"
NOTEBOOK = re.compile(r"\.ipynb(\.txt|\.json)?$", re.IGNORECASE)  # browsers add the second ending
ARCHIVE = re.compile(r"\.(zip|7z|rar|tar|tgz|tar\.\w+)$", re.IGNORECASE)
Key = TypeVar("Key")


class Kind(Enum):
    NOTEBOOK = auto()
    PROJECT = auto()
    FOLDER = auto()  # or a zip: listed only if it is empty or cannot be opened
    OTHER = auto()


@dataclass(frozen=True)
class Entry:
    parts: tuple[str, ...]  # from the folder that was named down, with each zip as a folder
    path: Path
    kind: Kind
    lesson: Lesson | None = None
    given: bool = False  # it is as the course ships it
    problem: str = ""  # why it may be work, and yet cannot be graded

    def __str__(self) -> str:
        return "/".join(self.parts)

    @property
    def is_work(self) -> bool:
        return bool(self.lesson or self.problem)

    @property
    def folders(self) -> tuple[str, ...]:
        return self.parts if self.kind in (Kind.PROJECT, Kind.FOLDER) else self.parts[:-1]


def grouped(entries: Iterable[Entry], key: Callable[[Entry], Key]) -> dict[Key, list[Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[key(entry)].append(entry)
    return dict(groups)


def list_entries(
    path: Path, parts: tuple[str, ...], unpacker: Unpacker, zips: int = 0
) -> Iterator[Entry]:
    """What is at `path`, which is itself inside this many zips."""
    kind = Kind.FOLDER if ARCHIVE.search(path.name) or "." not in path.name else Kind.OTHER
    try:
        # An instructor may link to each learner's folder. A deeper link could lead anywhere.
        if path.is_symlink() and (not path.exists() or (len(parts) > 2 and path.is_dir())):
            raise CourseError("is a link, which was not followed.")
        if path.is_dir():
            kind = Kind.FOLDER
            yield from _in_folder(path, parts, unpacker, zips)
        elif not path.is_file():  # reading a pipe would never end
            return
        elif path.suffix.lower() == ".zip":
            yield from _in_folder(unpacker.unpack(path, zips + 1), parts, unpacker, zips + 1)
        elif ARCHIVE.search(path.name):
            raise CourseError("is an archive that is not a zip: unpack it first.")
        elif NOTEBOOK.search(path.name) or (not path.suffix and lesson_in(path.name)):
            yield notebook_entry(path, parts)
        else:
            yield Entry(parts, path, Kind.OTHER)
    except CourseError as error:
        yield Entry(parts, path, kind, problem=str(error))
    except OSError as error:
        yield Entry(parts, path, kind, problem=f"cannot be read ({error.strerror}).")


def lesson_in(name: str) -> str:
    """The name of the lesson that a file is called after, if any."""
    return next((lesson.name for lesson in lessons() if lesson.name in name.lower()), "")


def notebook_entry(path: Path, parts: tuple[str, ...]) -> Entry:
    entry = Entry(parts, path, Kind.NOTEBOOK)
    try:
        notebook = read_notebook(path)
    except NotALesson:
        return entry
    except CourseError as error:
        return replace(entry, problem=str(error))
    given = (
        notebook.is_untouched_lesson or notebook.has_no_answers or notebook.is_untouched_solution
    )
    return replace(entry, lesson=notebook.lesson, given=given)


def _in_folder(
    folder: Path, parts: tuple[str, ...], unpacker: Unpacker, zips: int
) -> Iterator[Entry]:
    names = sorted(os.listdir(folder))
    if len(parts) > 1 and "pyvenv.cfg" in names:
        return
    if is_project(folder):
        given = (
            is_the_finished_one(folder) or code_in(folder).items() <= files(finished=False).items()
        )
        yield Entry(parts, folder, Kind.PROJECT, find_lesson(LESSON), given)
    ours = set()
    if {"lessons", STATE} & set(names):
        ours = {"solutions", BACKUPS, "docs"}
    if "course_utils" in names:  # the whole course was handed in
        ours |= {"course_utils", "tests", "benchmarks", "scripts", "hub"}
    if RESULTS in names:
        ours |= {GRADEBOOK, OUTCOMES, FEEDBACK}
    wanted = [name for name in names if not is_junk(name) and name not in ours]
    if not wanted and RESULTS not in names:
        yield Entry(parts, folder, Kind.FOLDER)
    for name in wanted:
        yield from list_entries(folder / name, (*parts, name), unpacker, zips)
