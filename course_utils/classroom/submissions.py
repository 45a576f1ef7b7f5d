"""Find the notebooks and projects that were handed in, and whose each one is."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from course_utils.classroom.workspace import BACKUPS, DEFAULT, STATE
from course_utils.errors import CourseError
from course_utils.project.template import PROJECT, is_project

LAYOUT = ("lessons", DEFAULT, PROJECT)  # every learner has these folders, so they name nobody


@dataclass(frozen=True)
class Submission:
    learner: str
    notebooks: tuple[Path, ...]
    projects: tuple[Path, ...] = ()  # the folders of lesson 17

    @property
    def work(self) -> tuple[Path, ...]:
        return self.notebooks + self.projects


def find_submissions(paths: Sequence[Path]) -> list[Submission]:
    """One submission for each learner's folder, even an empty one, in order of name.

    Each of several paths is one learner's. A folder given alone may be a class's, in which case
    the folders inside it are the learners'.
    """
    paths = [Path(os.path.abspath(path.expanduser())) for path in paths]
    found: dict[Path, set[Path]] = {}
    for path in paths:
        if not path.exists():
            raise CourseError(f"{path} does not exist: name notebooks, or learners' folders.")
        if not path.is_dir():
            found.setdefault(_owner(path.parent), set()).add(path)
            continue
        inner = _learner_folders(path) if len(paths) == 1 else []
        for folder in inner:
            found[folder] = set(_work(folder))
        own = set(_work(path, skip=inner))
        if own or not inner:
            found.setdefault(_owner(path), set()).update(own)
    if not any(found.values()):
        raise CourseError("There are no notebooks there: name .ipynb files, or learners' folders.")
    namesakes = Counter(folder.name for folder in found)
    submissions = [
        Submission(
            folder.name if namesakes[folder.name] == 1 else str(folder),
            tuple(sorted(path for path in own if not is_project(path))),
            tuple(sorted(filter(is_project, own))),
        )
        for folder, own in found.items()
    ]
    return sorted(submissions, key=lambda submission: submission.learner)


def _owner(folder: Path) -> Path:
    while folder.name in LAYOUT:
        folder = folder.parent
    return folder


def _learner_folders(folder: Path) -> list[Path]:
    """The folders inside a class's folder, and none inside a learner's."""
    if folder.name in LAYOUT or is_project(folder):
        return []
    if any((folder / name).is_dir() for name in (*LAYOUT, STATE)):
        return []
    return [path for path in folder.glob("*") if path.is_dir() and not _is_ignored(path)]


def _work(folder: Path, skip: Sequence[Path] = ()) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        here = Path(parent)
        folders[:] = [n for n in folders if here / n not in skip and not _is_ignored(here / n)]
        if is_project(here):
            yield here
        for name in files:
            if name.lower().endswith(".ipynb") and not _is_ignored(here / name):
                yield here / name


def _is_ignored(path: Path) -> bool:
    # Hidden names include .ipynb_checkpoints, and the ._ files that macOS adds to an archive.
    if path.name.startswith(".") or path.name == "__MACOSX":
        return True
    in_workspace = (path.parent / "lessons").is_dir() or (path.parent / STATE).is_dir()
    return in_workspace and path.name in ("solutions", BACKUPS)
