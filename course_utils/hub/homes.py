"""Read the work in a learner's home, as root may have to, trusting nothing that is in it.

The learner can change their folders at any moment. So each is held open while it is read, each
name is opened relative to it without following links, and what was opened is what gets judged.
"""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePath

from course_utils.grading.archives import INSTALLED
from course_utils.project.template import PROJECT
from course_utils.workspace.layout import BACKUPS, STATE

FILE_MEGABYTES = 50
LEARNER_MEGABYTES = 200
NAMES = 10_000  # of files and folders, in all the folders that are searched for one learner
DEPTH = 12
PROJECT_FILES = (".py", ".html", ".css", ".js", ".md", ".txt", ".toml", ".json", ".yaml", ".yml")
MARKS_OF_AN_ENVIRONMENT = {"pyvenv.cfg", "conda-meta"}
PARTS_OF_AN_ENVIRONMENT = (
    *("bin", "conda-meta", "envs", "etc", "include", "lib", "lib64", "libexec", "man", "pkgs"),
    *("sbin", "share", "ssl"),
)


@dataclass(frozen=True)
class File:
    path: PurePath  # from the home
    content: bytes


@dataclass(frozen=True)
class Missed:
    """Work, or what may hold work, that could not be read."""

    path: PurePath
    reason: str
    is_folder: bool


@dataclass(frozen=True)
class Link:
    """A link whose name does not suggest work."""

    path: PurePath


Found = File | Missed | Link


class NoWorkspace(Exception):
    """The home can be read, and has no workspace."""


class _TooMuch(Exception):
    pass


@dataclass
class _Allowance:
    owner: int
    names: int
    size: int


def work_in(home: Path, workspace: PurePath) -> Iterator[Found]:
    try:
        # The home's own path is the administrator's, so it may be a link.
        folder = os.open(home, os.O_RDONLY | os.O_DIRECTORY)
    except OSError as error:
        yield Missed(PurePath(), _why(error), is_folder=True)
        return
    left = _Allowance(os.fstat(folder).st_uid, NAMES, LEARNER_MEGABYTES * 1_000_000)
    try:
        yield from _descend(folder, PurePath(), workspace.parts, left)
    except _TooMuch as limit:
        yield Missed(workspace / "the rest", f"over the limit of {limit}", is_folder=True)
    finally:
        os.close(folder)


def _descend(
    folder: int, path: PurePath, steps: tuple[str, ...], left: _Allowance
) -> Iterator[Found]:
    try:
        if not steps:
            yield from _search(folder, path, left, depth=0, in_project=False)
            return
        path /= steps[0]
        if stat.S_ISLNK(os.lstat(path.name, dir_fd=folder).st_mode):
            yield Missed(path, "it is a link", is_folder=True)
            return
        with _opened(path.name, folder, os.O_DIRECTORY) as inner:
            yield from _descend(inner, path, steps[1:], left)
    except FileNotFoundError:
        raise NoWorkspace from None
    except OSError as error:
        yield Missed(path, _why(error), is_folder=True)


def _search(
    folder: int, path: PurePath, left: _Allowance, depth: int, in_project: bool
) -> Iterator[Found]:
    with os.scandir(folder) as listing:
        entries = list(islice(listing, left.names + 1))
    names = {entry.name for entry in entries}
    if names & MARKS_OF_AN_ENVIRONMENT:
        # After `python -m venv .`, the work and the environment share a folder.
        entries = [entry for entry in entries if entry.name not in PARTS_OF_AN_ENVIRONMENT]
    left.names -= len(entries)
    if left.names < 0:
        raise _TooMuch(f"{NAMES:,} files and folders")
    in_project = in_project or _is_project(folder, path)
    has_notebooks = any(map(_is_notebook, names))
    is_workspace = not depth or bool(names & {"lessons", STATE})
    passed_over = (*INSTALLED, *(("solutions", BACKUPS) if is_workspace else ()))
    # What is most surely work comes first, in case a limit is reached.
    entries.sort(key=lambda e: (_is_folder(e), e.name not in ("lessons", PROJECT), e.name))
    for entry in entries:
        name = entry.name
        if name.startswith(".") or name in passed_over:
            continue
        wanted = (
            _is_notebook(name)
            or (has_notebooks and name.endswith(".py"))
            or (in_project and (name.endswith(PROJECT_FILES) or name == "Dockerfile"))
        )
        try:
            if entry.is_symlink():
                holds_work = name in ("lessons", PROJECT, "assistant")
                missed = Missed(path / name, "it is a link", holds_work)
                yield missed if wanted or holds_work else Link(path / name)
            elif _is_folder(entry) and depth == DEPTH:
                yield Missed(path / name, f"over {DEPTH} folders deep", is_folder=True)
            elif _is_folder(entry):
                with _opened(name, folder, os.O_DIRECTORY) as inner:
                    yield from _search(inner, path / name, left, depth + 1, in_project)
            elif wanted:
                yield _read(folder, path / name, left)
        except OSError as error:
            yield Missed(path / name, _why(error), _is_folder(entry))


def _read(folder: int, path: PurePath, left: _Allowance) -> File | Missed:
    limit = FILE_MEGABYTES * 1_000_000
    with _opened(path.name, folder, os.O_NOCTTY) as file:
        facts = os.fstat(file)
        if not stat.S_ISREG(facts.st_mode):
            return Missed(path, "it is not an ordinary file", is_folder=False)
        # A hard link can bring in a file that the learner could not read.
        if facts.st_uid != left.owner and not facts.st_mode & stat.S_IROTH:
            return Missed(path, "it is another account's private file", is_folder=False)
        if facts.st_size > limit:
            return Missed(path, f"over {FILE_MEGABYTES} MB", is_folder=False)
        left.size -= facts.st_size
        if left.size < 0:
            raise _TooMuch(f"{LEARNER_MEGABYTES} MB")
        with open(file, "rb", closefd=False) as reader:
            content = reader.read(facts.st_size + 1)
    if len(content) != facts.st_size:
        return Missed(path, "it was being written", is_folder=False)
    return File(path, content)


@contextmanager
def _opened(name: str, folder: int, flags: int) -> Iterator[int]:
    handle = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | flags, dir_fd=folder)
    try:
        yield handle
    finally:
        os.close(handle)


def _is_project(folder: int, path: PurePath) -> bool:
    try:
        with _opened("assistant", folder, os.O_DIRECTORY) as package:
            os.lstat("app.py", dir_fd=package)
    except OSError:
        return path.name == PROJECT
    return True


def _is_notebook(name: str) -> bool:
    return name.lower().endswith(".ipynb") and not name.startswith(".")


def _is_folder(entry: os.DirEntry[str]) -> bool:
    return entry.is_dir(follow_symlinks=False)


def _why(error: OSError) -> str:
    return f"unreadable ({error.strerror})"
