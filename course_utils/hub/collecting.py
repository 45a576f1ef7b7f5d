"""Copy every learner's work into one new folder, which appears whole or not at all."""

import itertools
import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePath

from course_utils.errors import CourseError
from course_utils.hub.accounts import Account
from course_utils.hub.homes import File, Link, Missed, NoWorkspace, work_in


@dataclass(frozen=True)
class Collected:
    learner: str
    home: Path
    has_workspace: bool
    files: tuple[PurePath, ...]
    missed: tuple[Missed, ...]
    links: tuple[Link, ...]


def grades_folder(destination: Path) -> Path:
    return destination.with_name(f"{destination.name}-grades")


def collect(
    homes: Mapping[str, Path], workspace: PurePath, destination: Path, owner: Account | None
) -> list[Collected]:
    """Also make an empty folder for the grades. Only `owner`, or else we, can open either."""
    _require_new(destination, homes)
    try:
        for folder in reversed(destination.parents):
            if not folder.exists():
                folder.mkdir()
                folder.chmod(0o755)  # whatever the umask, the owner must get through
        with (
            _whole_folder(grades_folder(destination), owner),
            _whole_folder(destination, owner) as into,
        ):
            return [_copy(name, homes[name], workspace, into, owner) for name in sorted(homes)]
    except OSError as error:
        raise CourseError(
            f"{destination} cannot be written ({error.strerror}), so nothing was collected."
        ) from None


def _require_new(destination: Path, homes: Mapping[str, Path]) -> None:
    if not destination.name:
        raise CourseError(f"{destination} is in use: name a new folder.")
    for name, home in homes.items():
        if Path(os.path.realpath(destination)).is_relative_to(os.path.realpath(home)):
            raise CourseError(f"{destination} is in {name}'s home: name a folder outside it.")
    if taken := _in_the_way(destination):
        others = (destination.with_name(f"{destination.name}-{n}") for n in itertools.count(2))
        free = next(other for other in others if not _in_the_way(other))
        raise CourseError(
            f"{taken} is in use, and was left as it is. Each collection has a folder of its own: "
            f"name a new one, such as {free}"
        )


def _in_the_way(destination: Path) -> Path | None:
    for path in (destination, grades_folder(destination)):
        with suppress(OSError):
            if not path.is_symlink() and not any(path.iterdir()):
                continue
        if os.path.lexists(path):
            return path
    return None


@contextmanager
def _whole_folder(path: Path, owner: Account | None) -> Iterator[int]:
    """A folder to fill, which stays ours alone, under another name, until it is full."""
    draft = f".collecting-{uuid.uuid4().hex}"
    with ExitStack() as stack:
        stack.callback(os.close, parent := os.open(path.parent, os.O_RDONLY | os.O_DIRECTORY))
        os.mkdir(draft, 0o700, dir_fd=parent)
        stack.callback(shutil.rmtree, draft, ignore_errors=True, dir_fd=parent)
        folder = os.open(draft, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=parent)
        stack.callback(os.close, folder)
        if os.fstat(folder).st_uid != os.geteuid():
            raise CourseError(f"{path.parent} does not keep our files ours: name another place.")
        yield folder
        _give(PurePath(), folder, owner)
        os.rename(draft, path.name, src_dir_fd=parent, dst_dir_fd=parent)


def _copy(
    learner: str, home: Path, workspace: PurePath, into: int, owner: Account | None
) -> Collected:
    files, missed, links, has_workspace = [], [], [], True
    try:
        for found in work_in(home, workspace):
            if isinstance(found, File):
                _write(learner / found.path, found.content, into, owner)
                files.append(found.path)
            elif isinstance(found, Missed):
                missed.append(found)
            else:
                links.append(found)
    except NoWorkspace:
        has_workspace = False
    _make_folders(PurePath(learner), into, owner)
    for gap in missed:
        _mark_unreadable(learner / gap.path, gap.is_folder, into, owner)
    return Collected(learner, home, has_workspace, tuple(files), tuple(missed), tuple(links))


def _mark_unreadable(path: PurePath, is_folder: bool, into: int, owner: Account | None) -> None:
    """Leave something that cannot be opened, or grading would take the gap for work not done."""
    if is_folder:
        _make_folders(path, into, owner)
    else:
        _write(path, b"", into, owner)
    os.chmod(path, 0, dir_fd=into)


def _write(path: PurePath, content: bytes, into: int, owner: Account | None) -> None:
    _make_folders(path.parent, into, owner)
    with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600, dir_fd=into), "wb") as file:
        file.write(content)
    _give(path, into, owner)


def _make_folders(path: PurePath, into: int, owner: Account | None) -> None:
    for folder in (*reversed(path.parents), path):
        with suppress(FileExistsError):
            os.mkdir(folder, 0o700, dir_fd=into)
            _give(folder, into, owner)


def _give(path: PurePath, into: int, owner: Account | None) -> None:
    if owner:
        os.chown(path, owner.pw_uid, owner.pw_gid, dir_fd=into)
