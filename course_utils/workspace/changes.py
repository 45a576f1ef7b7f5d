"""Change several files of a workspace together, so that a full disk changes none of them."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from course_utils.errors import CourseError
from course_utils.workspace.layout import STATE

Changes = dict[Path, bytes | None]  # each file's new content, or None to delete it
LOCK_SECONDS = 30


def read(path: Path) -> bytes | None:
    """None only for a file that is not there: one that cannot be read must not be replaced."""
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None


def apply(changes: Mapping[Path, bytes | None]) -> None:
    """Write every draft, and only then put them in place, in order. Backups therefore go first."""
    before = {path: read(path) for path in changes}
    wanted = {path: data for path, data in changes.items() if data != before[path]}
    done: list[Path] = []
    try:
        for path, data in wanted.items():
            _write_draft(path, data)
        for path, data in wanted.items():
            _put_in_place(path, data)
            done.append(path)
    except BaseException:
        with suppress(OSError):  # stopping here keeps the backup of what could not be put back
            for path in reversed(done):
                _write_draft(path, before[path])
                _put_in_place(path, before[path])
        raise
    finally:
        for path in wanted:
            with suppress(OSError):
                _draft(path).unlink()


@contextmanager
def writing_to(workspace: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = ": ".join(str(part) for part in (error.strerror, error.filename) if part)
        raise CourseError(
            f"The workspace {workspace} cannot be written ({cause}): fix that, and try again."
        ) from None


@contextmanager
def taking_turns(workspace: Path) -> Iterator[None]:
    """Two commands at once could give their backups the same name."""
    from filelock import FileLock, Timeout

    with writing_to(workspace):
        (workspace / STATE).mkdir(exist_ok=True)
        try:
            with FileLock(workspace / STATE / "lock", timeout=LOCK_SECONDS):
                yield
        except Timeout:
            raise CourseError(f"Another command is changing {workspace}: try again.") from None


def _draft(path: Path) -> Path:
    return path.with_name(f".{path.name}.{os.getpid()}.tmp")


def _write_draft(path: Path, data: bytes | None) -> None:
    if data is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with _draft(path).open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())  # a network disk reports a full quota only now


def _put_in_place(path: Path, data: bytes | None) -> None:
    if data is None:
        path.unlink(missing_ok=True)
    else:
        _draft(path).replace(path)
